/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Ridge.ForMathlib.IsotropicGaussian
public import Ridge.Risk.BiasVariance

/-!
# The Bayes risk

Average the mean squared error over true coefficients with mean `0` and covariance `τ²I`. The
result is least at `λ = σ²/τ²`, at every design. Neither the prior nor the noise need be Gaussian.

## Main results

* `Ridge.integral_mse`: the averaged error in the coordinates of the SVD.
* `Ridge.isMinOn_integral_mse`: it is least at `λ = σ²/τ²`.
* `Ridge.isMinOn_integral_mse_gaussian`: in particular for a Gaussian prior and Gaussian noise.
-/

public section

open Matrix MeasureTheory ProbabilityTheory Set WithLp

namespace Ridge

variable {Ω Θ n p r : Type*} [MeasurableSpace Ω] [MeasurableSpace Θ] [Fintype n] [Fintype p]
  [Fintype r] [DecidableEq p] [DecidableEq r] {X : Matrix n p ℝ} {μ : Measure Ω} {ν : Measure Θ}
  [IsProbabilityMeasure μ] [IsProbabilityMeasure ν] {ε : Ω → n → ℝ} {β : Θ → p → ℝ} {σ τ l : ℝ}
  (hε : IsWhiteNoise ε σ μ) (hβ : IsWhiteNoise β τ ν)
include hε hβ

/-- Each principal direction has the error of a fixed coefficient `τ`, and each direction in the
kernel of `X` keeps its prior variance. -/
theorem integral_mse (s : X.ThinSVD r) (hA : IsUnit (normalMatrix X l).det) :
    ∫ θ, mse X (β θ) ε μ l ∂ν =
      ∑ j, mseTerm (s.d j) τ σ l + τ ^ 2 * (Fintype.card p - Fintype.card r) := by
  have hb (b : p → ℝ) : bias X b l = 0 + ((normalMatrix X l)⁻¹ * (Xᵀ * X) - 1) *ᵥ b := by
    rw [zero_add, sub_mulVec, one_mulVec, bias]
  have hterm (j : r) : mseTerm (s.d j) τ σ l = σ ^ 2 * (s.d j / (s.d j ^ 2 + l)) ^ 2 +
      τ ^ 2 * (shrinkage (s.d j) l * shrinkage (s.d j) l - 2 * shrinkage (s.d j) l + 1) := by
    rw [mseTerm_eq (sq_add_ne_zero s hA j)]
    ring
  simp only [mse_eq_bias_add_variance X _ hε, hb]
  rw [integral_add (hβ.integrable_sqNorm_affine _ _) (integrable_const _),
    hβ.integral_sqNorm_affine, trace_varianceMatrix σ s hA, inv_normalMatrix_mul_gram s hA,
    transpose_sub, transpose_mul_diagonal_mul_transpose]
  simp only [transpose_one, sub_mul, mul_sub, one_mul, mul_one, trace_sub, trace_one,
    mul_diagonal_mul_transpose_mul s.transpose_V_mul_V,
    trace_mul_diagonal_mul_transpose s.transpose_V_mul_V]
  simp [hterm, Finset.sum_add_distrib, ← Finset.mul_sum]
  ring

/-- No penalty at which the estimator is defined has a smaller Bayes risk than `σ²/τ²`. -/
theorem integral_mse_le (hσ : σ ≠ 0) (hτ : τ ≠ 0) (hA : IsUnit (normalMatrix X l).det) :
    ∫ θ, mse X (β θ) ε μ (σ ^ 2 / τ ^ 2) ∂ν ≤ ∫ θ, mse X (β θ) ε μ l ∂ν := by
  obtain ⟨s⟩ := X.nonempty_thinSVD
  rw [integral_mse hε hβ s hA, integral_mse hε hβ s (isUnit_det_normalMatrix X (by positivity)),
    add_le_add_iff_right]
  exact Finset.sum_le_sum fun j _ ↦ mseTerm_optimum_le hσ hτ (sq_add_ne_zero s hA j)

/-- The mean squared error, averaged over the prior, is least at `λ = σ²/τ²`. -/
theorem isMinOn_integral_mse (hσ : σ ≠ 0) (hτ : τ ≠ 0) :
    IsMinOn (fun l ↦ ∫ θ, mse X (β θ) ε μ l ∂ν) (Ioi 0) (σ ^ 2 / τ ^ 2) :=
  fun _ hl ↦ integral_mse_le hε hβ hσ hτ (isUnit_det_normalMatrix X hl)

omit hε hβ in
/-- In the Gaussian model, the mean squared error averaged over the prior is least at `σ²/τ²`. -/
theorem isMinOn_integral_mse_gaussian [DecidableEq n] (X : Matrix n p ℝ) (hσ : σ ≠ 0)
    (hτ : τ ≠ 0) :
    IsMinOn (fun l ↦ ∫ β, mse X (ofLp β) ofLp (multivariateGaussian 0 (σ ^ 2 • 1)) l
      ∂multivariateGaussian 0 (τ ^ 2 • 1)) (Ioi 0) (σ ^ 2 / τ ^ 2) :=
  isMinOn_integral_mse (isWhiteNoise_multivariateGaussian σ) (isWhiteNoise_multivariateGaussian τ)
    hσ hτ

end Ridge
