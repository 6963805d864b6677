/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Analysis.Calculus.MeanValue
public import Mathlib.MeasureTheory.SpecificCodomains.Pi
public import Ridge.ForMathlib.WhiteNoise
public import Ridge.Tactic.Calculus

/-!
# Means of formulas of degree at most two in white noise

A formula whose Jacobian is constant is affine, and one whose Hessian is constant is quadratic. So
the tactic `calculus` finds all that is needed for their means.

## Main results

* `Ridge.mean_of_jacobian`: an affine `f` has the mean `f 0`.
* `Ridge.mean_of_hessian`: a quadratic `f` with Hessian `M` has the mean `f 0 + tr M / 2`.
* `Ridge.mean_vecMulVec`: the mean of the outer product of two affine formulas.
-/

public section

open Matrix MeasureTheory ProbabilityTheory

namespace Ridge

variable {k l n : Type*} [Fintype n] {a b : (n → ℝ) → ℝ}
  {u u' : (n → ℝ) → k → ℝ} {v v' : (n → ℝ) → l → ℝ} {g : (n → ℝ) → n → ℝ} {J : Matrix k n ℝ}
  {K : Matrix l n ℝ} {M : Matrix n n ℝ}

private theorem along_line (h : ∀ z, HasGrad a (g z) z) (m e : n → ℝ) (t : ℝ) :
    HasDerivAt (fun t : ℝ ↦ a (m + t • e)) (g (m + t • e) ⬝ᵥ e) t := by
  have := HasDerivAt.comp_of_eq t ((h (m + t • e)).1 e) ((hasDerivAt_id' t).sub_const t) (by simp)
  simpa [Function.comp_def, add_assoc, ← add_smul] using this

private theorem taylor (h : ∀ z, HasGrad a (g z) z) (m e : n → ℝ) {c : ℝ}
    (hc : ∀ t : ℝ, g (m + t • e) ⬝ᵥ e = g m ⬝ᵥ e + t * c) :
    a (m + e) = a m + g m ⬝ᵥ e + c / 2 := by
  have key (t : ℝ) :
      HasDerivAt (fun t : ℝ ↦ a (m + t • e) - t * (g m ⬝ᵥ e) - t ^ 2 * (c / 2)) 0 t :=
    (((along_line h m e t).fun_sub (hasDerivAt_mul_const _)).fun_sub
      ((hasDerivAt_pow 2 t).mul_const _)).congr_deriv (by rw [hc]; ring)
  have := is_const_of_deriv_eq_zero (fun t ↦ (key t).differentiableAt) (fun t ↦ (key t).deriv) 1 0
  simp only [one_smul, zero_smul, add_zero] at this
  linear_combination this

theorem affine_of_hasJacobian (h : ∀ z, HasJacobian u J z) (m e : n → ℝ) :
    u (m + e) = u m + J *ᵥ e := by
  ext i
  simpa [mulVec] using taylor (g := fun _ ↦ J i) (fun z ↦ (h z).row i) m e (c := 0) (by simp)

private theorem affine_of_hasJacobian' (h : ∀ z, HasJacobian u J z) (e : n → ℝ) :
    u e = u 0 + J *ᵥ e := by
  rw [← affine_of_hasJacobian h, zero_add]

theorem quadratic_of_hasJacobian (hg : ∀ z, HasGrad a (g z) z) (hM : ∀ z, HasJacobian g M z)
    (m e : n → ℝ) : a (m + e) = a m + g m ⬝ᵥ e + (M *ᵥ e) ⬝ᵥ e / 2 :=
  taylor hg m e fun t ↦ by simp [affine_of_hasJacobian hM, mulVec_smul]

variable {Ω : Type*} [MeasurableSpace Ω] {P : Measure Ω} {ε : Ω → n → ℝ}

theorem integral_eq_pi (h : Integrable ε P) : ∫ ω, ε ω ∂P = fun i ↦ ∫ ω, ε ω i ∂P :=
  funext (eval_integral h.eval)

theorem covMatrix_eq (h : Integrable ε P) : covMatrix ε P =
    of fun i j ↦ ∫ ω, vecMulVec (ε ω - ∫ ω, ε ω ∂P) (ε ω - ∫ ω, ε ω ∂P) i j ∂P := by
  rw [integral_eq_pi h]
  rfl

omit [Fintype n] in
theorem isWhiteNoise_smul (hε : IsWhiteNoise ε 1 P) (σ : ℝ) :
    IsWhiteNoise (fun ω ↦ σ • ε ω) σ P where
  memLp i := (hε.memLp i).const_mul σ
  integral_eq_zero i := by simp [integral_const_mul, hε.integral_eq_zero]
  covariance_self i := by
    simp [covariance_const_mul_left, covariance_const_mul_right, hε.covariance_self, sq]
  covariance_eq_zero i j h := by
    simp [covariance_const_mul_left, covariance_const_mul_right, hε.covariance_eq_zero h]

variable [IsProbabilityMeasure P] (hε : IsWhiteNoise ε 1 P)
include hε

private theorem mean_mul (c d : ℝ) (x y : n → ℝ) :
    Integrable (fun ω ↦ (c + x ⬝ᵥ ε ω) * (d + y ⬝ᵥ ε ω)) P ∧
      ∫ ω, (c + x ⬝ᵥ ε ω) * (d + y ⬝ᵥ ε ω) ∂P = c * d + x ⬝ᵥ y := by
  refine ⟨(hε.memLp_affine ![c, d] (of ![x, y]) 0).integrable_mul
    (hε.memLp_affine ![c, d] (of ![x, y]) 1), ?_⟩
  have := hε.secondMoment_affine ![c, d] (of ![x, y])
  rw [one_pow, one_smul] at this
  exact congrFun₂ this 0 1

theorem mean_of_jacobian [Fintype k] (hu : ∀ z, u z = u' z) (hJ : ∀ z, HasJacobian u' J z) :
    Integrable (fun ω ↦ u (ε ω)) P ∧ ∫ ω, u (ε ω) ∂P = u' 0 := by
  simp only [hu, fun ω ↦ affine_of_hasJacobian' hJ (ε ω)]
  have h (i : k) := (hε.memLp_affine (u' 0) J i).integrable one_le_two
  exact ⟨.of_eval h, funext fun i ↦ (eval_integral h i).trans (hε.integral_affine _ _ i)⟩

theorem mean_vecMulVec (hu : ∀ z, u z = u' z) (hJ : ∀ z, HasJacobian u' J z)
    (hv : ∀ z, v z = v' z) (hK : ∀ z, HasJacobian v' K z) :
    (∀ i j, Integrable (fun ω ↦ vecMulVec (u (ε ω)) (v (ε ω)) i j) P) ∧
      of (fun i j ↦ ∫ ω, vecMulVec (u (ε ω)) (v (ε ω)) i j ∂P) =
        vecMulVec (u' 0) (v' 0) + J * Kᵀ := by
  simp only [hu, hv, fun ω ↦ affine_of_hasJacobian' hJ (ε ω),
    fun ω ↦ affine_of_hasJacobian' hK (ε ω)]
  have h (i j) := mean_mul hε (u' 0 i) (v' 0 j) (J i) (K j)
  exact ⟨fun i j ↦ (h i j).1, Matrix.ext fun i j ↦ (h i j).2⟩

theorem mean_of_hessian (hab : ∀ z, a z = b z) (hg : ∀ z, HasGrad b (g z) z)
    (hM : ∀ z, HasJacobian g M z) :
    Integrable (fun ω ↦ a (ε ω)) P ∧ ∫ ω, a (ε ω) ∂P = b 0 + 1 / 2 * M.trace := by
  classical
  have expand (e : n → ℝ) : a e = (b 0 + g 0 ⬝ᵥ e) * (1 + 0 ⬝ᵥ e) +
      1 / 2 * ∑ i, (0 + M i ⬝ᵥ e) * (0 + Pi.single i 1 ⬝ᵥ e) := by
    have : ∑ i, (M i ⬝ᵥ e) * e i = (M *ᵥ e) ⬝ᵥ e := rfl
    rw [hab, ← congrArg b (zero_add e), quadratic_of_hasJacobian hg hM]
    simp [this]
    ring
  have linear := mean_mul hε (b 0) 1 (g 0) 0
  have term (i : n) := mean_mul hε 0 0 (M i) (Pi.single i 1)
  have terms := (integrable_finsetSum Finset.univ fun i _ ↦ (term i).1).const_mul (1 / 2)
  simp only [expand]
  refine ⟨linear.1.add terms, ?_⟩
  rw [integral_add linear.1 terms, linear.2, integral_const_mul,
    integral_finsetSum _ fun i _ ↦ (term i).1]
  simp only [(term _).2]
  simp [trace]

end Ridge
