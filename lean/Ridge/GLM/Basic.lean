/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.LinearAlgebra.Matrix.DotProduct
public import Ridge.ForMathlib.SelfConcordant

/-!
# Generalised linear models with a ridge penalty

With the canonical link, a row's negative log-likelihood is `A η - y * η` up to a constant, where
`η` is its linear predictor. Its mean is `m η = A' η`, and its variance is `V η = A'' η`. Each
unknown has its own penalty `Λ j ≥ 0`, so a free intercept is a column of ones with the penalty `0`.

## Main definitions

* `Ridge.IsCumulant`: what is needed of `A`.
* `Ridge.glmLoss`, `Ridge.glmGradient`, `Ridge.glmHessian`: the objective and its derivatives.

## Main results

* `Ridge.IsCumulant.hasDerivAt_glmLoss`, `Ridge.IsCumulant.hasDerivAt_glmGradient`: they are its
  derivatives.
* `Ridge.IsCumulant.isMinOn_glmLoss_iff`: the score equations.
-/

@[expose] public noncomputable section

open Matrix Real Set

namespace Ridge

variable {n q : Type*} [Fintype n] [Fintype q]

/-- `A` has the derivatives `m` and `V > 0`, and a step `s` leaves at least `exp (-|s|)` of `V`. -/
structure IsCumulant (A m V : ℝ → ℝ) : Prop where
  /-- The mean is the derivative of the cumulant function. -/
  hasDerivAt (t : ℝ) : HasDerivAt A (m t) t
  /-- The variance is the derivative of the mean. -/
  hasDerivAt_mean (t : ℝ) : HasDerivAt m (V t) t
  /-- The variance is positive. -/
  pos (t : ℝ) : 0 < V t
  /-- The variance falls at most exponentially. -/
  exp_mul_le (t s : ℝ) : exp (-|s|) * V t ≤ V (t + s)

/-- The objective `∑ wᵢ(A(ηᵢ) - yᵢηᵢ) + ∑ λⱼθⱼ²/2`, where `η = Zθ + o`. -/
def glmLoss (A : ℝ → ℝ) (Z : Matrix n q ℝ) (y w o : n → ℝ) (Λ θ : q → ℝ) : ℝ :=
  ∑ i, w i * (A (Z i ⬝ᵥ θ + o i) - y i * (Z i ⬝ᵥ θ + o i)) + ∑ j, Λ j * (θ j ^ 2 / 2)

/-- The gradient `Λθ - ZᵀW(y - m(η))`. -/
def glmGradient (m : ℝ → ℝ) (Z : Matrix n q ℝ) (y w o : n → ℝ) (Λ θ : q → ℝ) : q → ℝ :=
  Λ * θ - Zᵀ *ᵥ fun i ↦ w i * (y i - m (Z i ⬝ᵥ θ + o i))

/-- The Hessian `ZᵀWV(η)Z + Λ`. -/
def glmHessian [DecidableEq q] (V : ℝ → ℝ) (Z : Matrix n q ℝ) (w o : n → ℝ) (Λ θ : q → ℝ) :
    Matrix q q ℝ :=
  Zᵀ * of (fun i j ↦ w i * V (Z i ⬝ᵥ θ + o i) * Z i j) + diagonal Λ

variable {A m V : ℝ → ℝ} (Z : Matrix n q ℝ) (y : n → ℝ) {w : n → ℝ} (o : n → ℝ) {Λ θ : q → ℝ}

theorem glmGradient_dotProduct (v : q → ℝ) : glmGradient m Z y w o Λ θ ⬝ᵥ v =
    ∑ i, w i * ((m (Z i ⬝ᵥ θ + o i) - y i) * (Z i ⬝ᵥ v)) + ∑ j, Λ j * (θ j * v j) := by
  rw [glmGradient, sub_dotProduct, dotProduct_comm (_ *ᵥ _), dotProduct_transpose_mulVec,
    sub_eq_neg_add, ← neg_dotProduct]
  congr 1 <;> refine Finset.sum_congr rfl fun i _ ↦ ?_
  · change -(w i * _) * (Z i ⬝ᵥ v) = _
    ring
  · exact mul_assoc ..

theorem glmHessian_mulVec [DecidableEq q] (v : q → ℝ) : glmHessian V Z w o Λ θ *ᵥ v =
    (Zᵀ *ᵥ fun i ↦ w i * V (Z i ⬝ᵥ θ + o i) * (Z i ⬝ᵥ v)) + Λ * v := by
  rw [glmHessian, add_mulVec, ← mulVec_mulVec]
  congr 1
  · exact congrArg _ (funext fun i ↦ smul_dotProduct (w i * V (Z i ⬝ᵥ θ + o i)) (Z i) v)
  · exact funext (mulVec_diagonal Λ v)

theorem dotProduct_glmHessian_mulVec [DecidableEq q] (u v : q → ℝ) :
    u ⬝ᵥ glmHessian V Z w o Λ θ *ᵥ v =
      ∑ i, w i * (V (Z i ⬝ᵥ θ + o i) * (Z i ⬝ᵥ v) * (Z i ⬝ᵥ u)) + ∑ j, Λ j * (v j * u j) := by
  rw [glmHessian_mulVec, dotProduct_add, dotProduct_transpose_mulVec, dotProduct_comm u]
  congr 1 <;> refine Finset.sum_congr rfl fun i _ ↦ ?_
  · change w i * _ * _ * (Z i ⬝ᵥ u) = _
    ring
  · exact mul_assoc ..

namespace IsCumulant

variable (hA : IsCumulant A m V)
include hA

theorem isSelfConcordant_row (y : ℝ) : IsSelfConcordant (fun η ↦ A η - y * η)
    (fun η v ↦ (m η - y) * v) (fun η v ↦ V η * v * v) (|·|) :=
  .of_hasDerivAt (fun t ↦ (hA.hasDerivAt t).sub (hasDerivAt_const_mul y))
    (fun t ↦ (hA.hasDerivAt_mean t).sub_const y) (fun t ↦ (hA.pos t).le) hA.exp_mul_le

/-- The loss of a row is convex in its linear predictor. -/
theorem convexOn_row (y : ℝ) : ConvexOn ℝ univ fun η ↦ A η - y * η :=
  (hA.isSelfConcordant_row y).convexOn

/-- The curvature falls no faster than the predictors of the rows of positive weight move. -/
theorem isSelfConcordant [DecidableEq q] (hw : 0 ≤ w) (hΛ : 0 ≤ Λ) {r : (q → ℝ) → ℝ} (h0 : 0 ≤ r)
    (hr : ∀ i, 0 < w i → ∀ u, |Z i ⬝ᵥ u| ≤ r u) :
    IsSelfConcordant (glmLoss A Z y w o Λ) (fun θ v ↦ glmGradient m Z y w o Λ θ ⬝ᵥ v)
      (fun θ v ↦ v ⬝ᵥ glmHessian V Z w o Λ θ *ᵥ v) r := by
  simp only [glmGradient_dotProduct, dotProduct_glmHessian_mulVec]
  exact (IsSelfConcordant.sum (fun i ↦ (hA.isSelfConcordant_row (y i)).comp_affine
    (dotProductBilin ℝ ℝ (Z i)) (o i)) hw hr).add
    (.sum (fun j ↦ .sq_div_two (LinearMap.proj (R := ℝ) (φ := fun _ ↦ ℝ) j)) hΛ fun _ _ ↦ h0)

theorem isSelfConcordant_norm [DecidableEq q] (hw : 0 ≤ w) (hΛ : 0 ≤ Λ) :
    IsSelfConcordant (glmLoss A Z y w o Λ) (fun θ v ↦ glmGradient m Z y w o Λ θ ⬝ᵥ v)
      (fun θ v ↦ v ⬝ᵥ glmHessian V Z w o Λ θ *ᵥ v) fun u ↦ ‖Z *ᵥ u‖ :=
  hA.isSelfConcordant Z y o hw hΛ (fun _ ↦ norm_nonneg _) fun i _ u ↦ norm_le_pi_norm (Z *ᵥ u) i

theorem hasDerivAt_glmLoss (hw : 0 ≤ w) (hΛ : 0 ≤ Λ) (θ v : q → ℝ) :
    HasDerivAt (fun s : ℝ ↦ glmLoss A Z y w o Λ (θ + s • v))
      (glmGradient m Z y w o Λ θ ⬝ᵥ v) 0 := by
  classical
  simpa using (hA.isSelfConcordant_norm Z y o hw hΛ).hasDerivAt θ v 0

theorem hasDerivAt_glmGradient [DecidableEq q] (θ u v : q → ℝ) :
    HasDerivAt (fun s : ℝ ↦ glmGradient m Z y w o Λ (θ + s • v) ⬝ᵥ u)
      (u ⬝ᵥ glmHessian V Z w o Λ θ *ᵥ v) 0 := by
  simp only [glmGradient_dotProduct, dotProduct_glmHessian_mulVec, dotProduct_add, dotProduct_smul]
  refine .add (.fun_sum fun i _ ↦ .const_mul _ (.mul_const (.sub_const _ ?_) _))
    (.fun_sum fun j _ ↦ .const_mul _ (.mul_const ((hasDerivAt_mul_const _).const_add _) _))
  exact (hA.hasDerivAt_mean _).comp_of_eq 0 (((hasDerivAt_mul_const _).const_add _).add_const _)
    (by simp)

theorem convexOn_glmLoss (hw : 0 ≤ w) (hΛ : 0 ≤ Λ) : ConvexOn ℝ univ (glmLoss A Z y w o Λ) := by
  classical
  exact (hA.isSelfConcordant_norm Z y o hw hΛ).convexOn

/-- The **score equations** `ZᵀW(y - m) = Λθ`. -/
theorem isMinOn_glmLoss_iff (hw : 0 ≤ w) (hΛ : 0 ≤ Λ) : IsMinOn (glmLoss A Z y w o Λ) univ θ ↔
    (Zᵀ *ᵥ fun i ↦ w i * (y i - m (Z i ⬝ᵥ θ + o i))) = Λ * θ := by
  classical
  rw [(hA.isSelfConcordant_norm Z y o hw hΛ).isMinOn_iff, dotProduct_eq_zero_iff, glmGradient,
    sub_eq_zero, eq_comm]

end IsCumulant

end Ridge
