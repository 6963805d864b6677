/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Probability.Distributions.Gaussian.Multivariate
public import Ridge.ForMathlib.ProductDensity
public import Ridge.ForMathlib.WhiteNoise

import Mathlib.Probability.Distributions.Gaussian.Fernique

/-!
# The Gaussian with covariance `σ²I`

## Main results

* `ProbabilityTheory.multivariateGaussian_smul_one`: its coordinates are independent Gaussians.
* `ProbabilityTheory.multivariateGaussian_eq_withDensity`: so its density is a product.
* `ProbabilityTheory.isWhiteNoise_multivariateGaussian`: with mean `0`, it is white noise.
-/

public section

open Matrix MeasureTheory WithLp

namespace ProbabilityTheory

variable {n : Type*} [Fintype n] [DecidableEq n]

theorem multivariateGaussian_smul_one (c : EuclideanSpace ℝ n) (σ : ℝ) :
    multivariateGaussian c (σ ^ 2 • 1) =
      (Measure.pi fun i ↦ gaussianReal (c i) (σ ^ 2).toNNReal).map (toLp 2) := by
  refine Measure.ext_of_charFun (funext fun t ↦ ?_)
  rw [charFun_multivariateGaussian (.smul .one (sq_nonneg σ)), charFun_pi, smul_mulVec, one_mulVec]
  simp only [charFun_gaussianReal, ← Complex.exp_sum, Real.coe_toNNReal _ (sq_nonneg σ),
    PiLp.inner_apply, dotProduct, Complex.ofReal_sum, Finset.sum_mul, Finset.sum_div,
    ← Finset.sum_sub_distrib]
  refine congrArg _ (Finset.sum_congr rfl fun i _ ↦ ?_)
  simp
  ring

theorem multivariateGaussian_eq_withDensity (c : EuclideanSpace ℝ n) {σ : ℝ} (hσ : σ ≠ 0) :
    multivariateGaussian c (σ ^ 2 • 1) =
      volume.withDensity fun x ↦ .ofReal (∏ i, gaussianPDFReal (c i) (σ ^ 2).toNNReal (x i)) := by
  rw [multivariateGaussian_smul_one]
  exact Measure.map_toLp_pi_eq_withDensity (fun _ ↦ integrable_gaussianPDFReal _ _)
    (fun _ ↦ gaussianPDFReal_nonneg _ _) fun _ ↦ gaussianReal_of_var_ne_zero _ (by simpa)

theorem isWhiteNoise_multivariateGaussian (σ : ℝ) :
    IsWhiteNoise ofLp σ (multivariateGaussian (0 : EuclideanSpace ℝ n) (σ ^ 2 • 1)) := by
  refine isWhiteNoise_iff.2 ⟨fun i ↦ ?_, fun i ↦ ?_, fun i j ↦ ?_⟩
  · exact (EuclideanSpace.proj (𝕜 := ℝ) i).comp_memLp' IsGaussian.memLp_two_id
  · exact ((EuclideanSpace.proj (𝕜 := ℝ) i).integral_comp_id_comm IsGaussian.integrable_id).trans
      (by simp)
  · simp [covariance_eval_multivariateGaussian (.smul .one (sq_nonneg σ)), one_apply]

end ProbabilityTheory
