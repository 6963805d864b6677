/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Ridge.Bayes.Density
public import Ridge.Lasso

/-!
# Ridge and the lasso as posterior modes

`Ridge.Bayes.Density` proves that `Ridge.posteriorDensity` is the continuous density of the
posterior. This file finds where it is largest.

## Main results

* `Ridge.isMaxOn_posteriorDensity_gaussian_iff`: with the prior `N(0, τ²I)`, at the ridge estimator
  for `λ = σ²/τ²`, and nowhere else.
* `Ridge.isMaxOn_posteriorDensity_laplace_iff`: with a Laplace prior of scale `s`, exactly at the
  lasso minimisers for `λ₁ = 2σ²/s`.
-/

public section

open Matrix MeasureTheory ProbabilityTheory Real Set
open scoped NNReal

namespace Ridge

variable {n p : Type*} [Fintype n] [Fintype p] (X : Matrix n p ℝ) (y : n → ℝ) {σ τ : ℝ} {s : ℝ≥0}
  {f : ℝ → ℝ} {β : p → ℝ}

/-- Under a prior density proportional to `exp (-g / 2σ²)`, the posterior modes are the minimisers
of least squares with the penalty `∑ g(βⱼ)`. -/
theorem isMaxOn_posteriorDensity_iff (hσ : σ ≠ 0) (hf : Integrable f) {c : ℝ} (hc : 0 < c)
    {g : ℝ → ℝ} (hg : ∀ b, f b = c * exp (-g b / (2 * σ ^ 2))) :
    IsMaxOn (posteriorDensity X y σ f) univ β ↔
      IsMinOn (fun b ↦ sqNorm (y - X *ᵥ b) + ∑ j, g (b j)) univ β := by
  have hZ := integral_jointDensity_pos X y hσ hf fun b ↦ by rw [hg]; positivity
  have h (b : p → ℝ) : jointDensity X y σ f b =
      (√(2 * π * σ ^ 2))⁻¹ ^ Fintype.card n * c ^ Fintype.card p *
        exp (-(sqNorm (y - X *ᵥ b) + ∑ j, g (b j)) / (2 * σ ^ 2)) := by
    simp only [jointDensity_eq, hg, Finset.prod_mul_distrib, Finset.prod_const, Finset.card_univ,
      ← exp_sum, ← Finset.sum_div, Finset.sum_neg_distrib, neg_add, add_div, exp_add]
    ring
  rw [isMaxOn_univ_iff, isMinOn_univ_iff]
  refine forall_congr' fun b ↦ ?_
  rw [posteriorDensity, posteriorDensity, div_le_div_iff_of_pos_right hZ, h, h,
    mul_le_mul_iff_right₀ (by positivity), exp_le_exp, div_le_div_iff_of_pos_right (by positivity),
    neg_le_neg_iff]

/-- With a Gaussian prior, the only posterior mode is the ridge estimator for `λ = σ²/τ²`. -/
theorem isMaxOn_posteriorDensity_gaussian_iff [DecidableEq p] (hσ : σ ≠ 0) (hτ : τ ≠ 0) :
    IsMaxOn (posteriorDensity X y σ (gaussianPDFReal 0 (τ ^ 2).toNNReal)) univ β ↔
      β = ridgeHat X y (σ ^ 2 / τ ^ 2) := by
  rw [← isMinOn_loss_iff_eq X y (by positivity), isMaxOn_posteriorDensity_iff X y hσ
    (integrable_gaussianPDFReal _ _) (c := (√(2 * π * τ ^ 2))⁻¹) (by positivity)
    (g := fun b ↦ σ ^ 2 / τ ^ 2 * b ^ 2)]
  · simp only [← Finset.mul_sum, ← sqNorm_eq_sum]
    rfl
  · intro b
    rw [gaussianPDFReal, sub_zero, coe_toNNReal _ (sq_nonneg τ)]
    congr 2
    field_simp

/-- With a Laplace prior of scale `s`, the posterior modes are the lasso minimisers for
`λ₁ = 2σ²/s`. -/
theorem isMaxOn_posteriorDensity_laplace_iff (hσ : σ ≠ 0) (hs : s ≠ 0) :
    IsMaxOn (posteriorDensity X y σ (laplacePDFReal s)) univ β ↔
      IsMinOn (elasticLoss X y (2 * σ ^ 2 / s) 0) univ β := by
  rw [isMaxOn_posteriorDensity_iff X y hσ (integrable_laplacePDFReal hs) (c := (2 * s : ℝ)⁻¹)
    (by positivity) (g := fun b ↦ 2 * σ ^ 2 / s * |b|)]
  · simp only [isMinOn_univ_iff, elasticLoss, Finset.mul_sum, zero_mul, add_zero]
  · intro b
    rw [laplacePDFReal]
    congr 2
    field_simp

end Ridge
