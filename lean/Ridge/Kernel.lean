/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Algebra.Polynomial.Eval.Degree
public import Mathlib.Analysis.Real.Sqrt
public import Ridge.Basic

/-!
# Kernel ridge regression

A kernel that is a dot product of explicit features predicts as ridge on those features does.

## Main results

* `Ridge.kernelPredict_dotProduct`: the general statement.
* `Ridge.kernelPredict_linear`, `Ridge.kernelPredict_polynomial`: the linear kernel, and polynomial
  kernels with nonnegative coefficients.
-/

@[expose] public noncomputable section

open Matrix

namespace Ridge

variable {n p α K : Type*} [Fintype n] [DecidableEq n] [Fintype p] [Field K]

/-- The prediction `k(z)ᵀ(K + λI)⁻¹y` at `z`, from training inputs `x` and a kernel `k`. -/
def kernelPredict (k : α → α → K) (x : n → α) (y : n → K) (l : K) (z : α) : K :=
  (fun i ↦ k z (x i)) ⬝ᵥ (of (fun i j ↦ k (x i) (x j)) + l • 1)⁻¹ *ᵥ y

/-- The features of the kernel `P(a ⬝ᵥ b)`: for each degree `d`, every product of `d` coordinates,
times the square root of the coefficient of that degree. -/
def polynomialFeatures (P : Polynomial ℝ) (a : p → ℝ) :
    (Σ d : Fin (P.natDegree + 1), Fin d → p) → ℝ :=
  fun s ↦ √(P.coeff s.1) * ∏ k, a (s.2 k)

theorem polynomialFeatures_dotProduct {P : Polynomial ℝ} (hP : ∀ d, 0 ≤ P.coeff d) (a b : p → ℝ) :
    polynomialFeatures P a ⬝ᵥ polynomialFeatures P b = P.eval (a ⬝ᵥ b) := by
  rw [Polynomial.eval_eq_sum_range, Finset.sum_range, dotProduct, Fintype.sum_sigma]
  refine Finset.sum_congr rfl fun d _ ↦ ?_
  rw [dotProduct, Fintype.sum_pow, Finset.mul_sum]
  refine Finset.sum_congr rfl fun s _ ↦ ?_
  rw [polynomialFeatures, polynomialFeatures, mul_mul_mul_comm, Real.mul_self_sqrt (hP d),
    Finset.prod_mul_distrib]

variable [DecidableEq p] [LinearOrder K] [IsStrictOrderedRing K]

theorem kernelPredict_dotProduct (Φ : α → p → K) (x : n → α) (y : n → K) {l : K} (hl : 0 < l)
    (z : α) :
    kernelPredict (fun a b ↦ Φ a ⬝ᵥ Φ b) x y l z = Φ z ⬝ᵥ ridgeHat (of fun i ↦ Φ (x i)) y l := by
  rw [ridgeHat_eq_dual _ y hl, dotProduct_mulVec (Φ z)]
  rfl

theorem kernelPredict_linear (X : Matrix n p K) (y : n → K) {l : K} (hl : 0 < l) (z : p → K) :
    kernelPredict (· ⬝ᵥ ·) (fun i ↦ X i) y l z = z ⬝ᵥ ridgeHat X y l :=
  kernelPredict_dotProduct id (fun i ↦ X i) y hl z

theorem kernelPredict_polynomial {P : Polynomial ℝ} (hP : ∀ d, 0 ≤ P.coeff d) (x : n → p → ℝ)
    (y : n → ℝ) {l : ℝ} (hl : 0 < l) (z : p → ℝ) :
    kernelPredict (fun a b ↦ P.eval (a ⬝ᵥ b)) x y l z =
      polynomialFeatures P z ⬝ᵥ ridgeHat (of fun i ↦ polynomialFeatures P (x i)) y l := by
  simp only [← kernelPredict_dotProduct _ x y hl, polynomialFeatures_dotProduct hP]

end Ridge
