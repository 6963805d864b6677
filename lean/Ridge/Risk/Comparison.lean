/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Ridge.Risk.BiasVariance

/-!
# Ridge against least squares, in the Loewner order

Least squares is the best linear estimator without bias. Ridge has a bias, and with a small penalty
it is better than least squares for every linear function of `β` at once.

## Main results

* `Ridge.integral_ridgeHat_zero`, `Ridge.gauss_markov`: the Gauss–Markov theorem.
* `Ridge.integral_ridgeHat_ne`: ridge is biased when `β ≠ 0`.
* `Ridge.theobald`: Theobald's theorem.
-/

public section

open Matrix MeasureTheory ProbabilityTheory

namespace Ridge

variable {Ω n p : Type*} [MeasurableSpace Ω] [Fintype n] [Fintype p] [DecidableEq p]
  {X : Matrix n p ℝ} (β : p → ℝ) {μ : Measure Ω} [IsProbabilityMeasure μ] {ε : Ω → n → ℝ} {σ l : ℝ}
  (hε : IsWhiteNoise ε σ μ)
include hε

/-- Least squares is unbiased. -/
theorem integral_ridgeHat_zero (hX : X.rank = Fintype.card p) :
    (fun j ↦ ∫ ω, ridgeHat X (X *ᵥ β + ε ω) 0 j ∂μ) = β := by
  rw [← sub_eq_zero, integral_ridgeHat_sub X β hε,
    bias_zero β (isUnit_det_normalMatrix_of_rank hX le_rfl)]

/-- Ridge is biased, unless `β = 0`. -/
theorem integral_ridgeHat_ne (hl : 0 < l) (hβ : β ≠ 0) :
    (fun j ↦ ∫ ω, ridgeHat X (X *ᵥ β + ε ω) l j ∂μ) ≠ β := by
  rw [← sub_ne_zero, integral_ridgeHat_sub X β hε]
  exact bias_ne_zero β hl hβ

/-- The **Gauss–Markov theorem**: if `Cy` is unbiased whatever the true coefficients are, then its
covariance is at least that of least squares. Such a `C` exists only at full column rank. -/
theorem gauss_markov {C : Matrix p n ℝ} (hC : ∀ b j, ∫ ω, (C *ᵥ (X *ᵥ b + ε ω)) j ∂μ = b j) :
    (covMatrix (fun ω ↦ C *ᵥ (X *ᵥ β + ε ω)) μ -
      covMatrix (fun ω ↦ ridgeHat X (X *ᵥ β + ε ω) 0) μ).PosSemidef := by
  have hCX : C * X = 1 := ext_iff_mulVec.2 fun b ↦ funext fun j ↦ by
    simpa only [mulVec_add, hε.integral_affine, mulVec_mulVec, one_mulVec] using hC b j
  have hX : X.rank = Fintype.card p :=
    X.rank_le_card_width.antisymm (by simpa only [hCX, rank_one] using rank_mul_le_right C X)
  have hG := isUnit_det_normalMatrix_of_rank hX le_rfl
  simp only [mulVec_add C, hε.covMatrix_affine, covMatrix_ridgeHat X β hε]
  rw [varianceMatrix_zero σ hG, ← smul_sub, mul_transpose_sub_eq hG hCX]
  exact (posSemidef_self_mul_conjTranspose _).smul (sq_nonneg σ)

/-- **Theobald's theorem**: if `λ‖β‖² ≤ 2σ²`, then the second moments of the error of least squares
are at least those of ridge. -/
theorem theobald (hX : X.rank = Fintype.card p) (hl : 0 < l) (h : l * sqNorm β ≤ 2 * σ ^ 2) :
    (secondMoment (fun ω ↦ ridgeHat X (X *ᵥ β + ε ω) 0 - β) μ -
      secondMoment (fun ω ↦ ridgeHat X (X *ᵥ β + ε ω) l - β) μ).PosSemidef := by
  refine .of_dotProduct_mulVec_nonneg ?_ fun x ↦ ?_
  · ext i j
    simp [secondMoment, mul_comm]
  · have hG := isUnit_det_normalMatrix_of_rank hX le_rfl
    simpa [secondMoment_ridgeHat_sub X β hε, bias_zero β hG, sub_mulVec, add_mulVec,
      vecMulVec_mulVec, dotProduct_comm (bias X β l), sq] using
      sq_dotProduct_bias_add_le β σ hX hl h x

end Ridge
