/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Ridge.Basic
public import Ridge.ForMathlib.GaussianKernel

/-!
# Ridge regression as a Gaussian posterior

The model is `β ∼ N(0, τ²I)` and `y ∼ N(Xβ, σ²I)` given `β`. The posterior is Mathlib's
`ProbabilityTheory.posterior`, a Markov kernel that is determined for almost every `y`.

## Main results

* `Ridge.posterior_eq`: the posterior is `N(β̂, σ²A⁻¹)`, with `λ = σ²/τ²`.
-/

public section

open Matrix MeasureTheory ProbabilityTheory WithLp

namespace Ridge

variable {n p : Type*} [Fintype n] [Fintype p] [DecidableEq n] [DecidableEq p] (X : Matrix n p ℝ)
  {σ τ : ℝ}

/-- The posterior is Gaussian, with mean `β̂` and covariance `σ²A⁻¹`, where `λ = σ²/τ²`. -/
theorem posterior_eq (hσ : σ ≠ 0) (hτ : τ ≠ 0) :
    ∀ᵐ y ∂(gaussianKernel X (σ ^ 2 • 1) ∘ₘ multivariateGaussian 0 (τ ^ 2 • 1)),
      posterior (gaussianKernel X (σ ^ 2 • 1)) (multivariateGaussian 0 (τ ^ 2 • 1)) y =
        multivariateGaussian (toLp 2 (ridgeHat X y (σ ^ 2 / τ ^ 2)))
          (σ ^ 2 • (normalMatrix X (σ ^ 2 / τ ^ 2))⁻¹) := by
  have hl : 0 < σ ^ 2 / τ ^ 2 := by positivity
  have hA := isUnit_det_normalMatrix X hl
  have hscale : τ ^ 2 • normalMatrix X (σ ^ 2 / τ ^ 2) = τ ^ 2 • (Xᵀ * X) + σ ^ 2 • 1 := by
    rw [normalMatrix, smul_add, smul_smul, mul_div_cancel₀ _ (by positivity)]
  have hpos : (normalMatrix X (σ ^ 2 / τ ^ 2)).PosDef := ridge_gram_posDef X hl
  have hsymm := normalMatrix_transpose X (σ ^ 2 / τ ^ 2)
  simp only [ridgeHat, mulVec_mulVec]
  generalize normalMatrix X (σ ^ 2 / τ ^ 2) = A at *
  refine (posterior_gaussianKernel X (G := A⁻¹ * Xᵀ) (.smul .one (sq_nonneg τ))
    (.smul .one (sq_nonneg σ)) (hpos.inv.posSemidef.smul (sq_nonneg σ)) ?_ ?_).symm
  · calc _ = A⁻¹ * (τ ^ 2 • A) * Xᵀ := by
          simp [hscale, Matrix.mul_add, Matrix.add_mul, Matrix.mul_assoc]
      _ = _ := by rw [Matrix.mul_smul, nonsing_inv_mul _ hA]
  · calc _ = (τ ^ 2 • A) * A⁻¹ := by
          simp [hscale, Matrix.add_mul, Matrix.mul_assoc, transpose_nonsing_inv, hsymm]
      _ = _ := by rw [Matrix.smul_mul, mul_nonsing_inv _ hA]

end Ridge
