/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
import Ridge.Bayes.MAP
import Ridge.Bayes.Posterior
import Ridge.Bayes.Process
import Ridge.Bayes.Risk
import Ridge.Pitfalls.Risk
import Ridge.Risk.Comparison
import Ridge.Risk.Optimism

/-!
# Models that meet the hypotheses of the theorems on risk and the Bayesian view

The noise here is standard Gaussian. `ProbabilityTheory.exists_isWhiteNoise` gives one that is not:
it takes finitely many values, and its coordinates are dependent.
-/

open Matrix MeasureTheory ProbabilityTheory WithLp

namespace Ridge.Examples

private theorem noise (n : Type) [Fintype n] [DecidableEq n] :
    IsWhiteNoise ofLp 1 (multivariateGaussian (0 : EuclideanSpace ℝ n) ((1 : ℝ) ^ 2 • 1)) :=
  isWhiteNoise_multivariateGaussian 1

/-! ### Any design -/

section

variable {l : ℝ} (hl : 0 < l) (X : Matrix (Fin 3) (Fin 5) ℝ) (y : Fin 3 → ℝ) (β : Fin 5 → ℝ)

example := integral_ridgeHat X β (noise _) l

example := integral_ridgeHat_sub X β (noise _) l

example := covMatrix_ridgeHat X β (noise _) l

example := integrable_sqNorm_ridgeHat_sub X β (noise _) l

example := mse_eq_bias_add_variance X β (noise _) l

example := posSemidef_varianceMatrix_sub X 1 one_pos one_le_two

example := hasDerivAt_mse β (noise _) X.nonempty_thinSVD.some hl

example := integral_ridgeHat_ne (X := X) 1 (noise _) hl one_ne_zero

/-- The training noise and the fresh noise are the two halves of one white noise. -/
example := optimism ((noise (Fin 3 ⊕ Fin 3)).comp Sum.inl_injective)
  ((noise _).comp Sum.inr_injective) (fun _ _ ↦ (noise _).covariance_eq_zero Sum.inl_ne_inr) X β l

example := optimism_intercept ((noise (Fin 3 ⊕ Fin 3)).comp Sum.inl_injective)
  ((noise _).comp Sum.inr_injective) (fun _ _ ↦ (noise _).covariance_eq_zero Sum.inl_ne_inr) X y
  (w := ![2, 1, 0]) (by norm_num [Fin.sum_univ_succ]) l

example := isMinOn_integral_mse (X := X) (noise _) (noise _) one_ne_zero one_ne_zero

example := isMinOn_integral_mse_gaussian X one_ne_zero two_ne_zero

example := posterior_eq X one_ne_zero two_ne_zero

example := posterior_eq_withDensity_gaussian X one_ne_zero two_ne_zero

example := isMaxOn_posteriorDensity_gaussian_iff X y (β := β) one_ne_zero two_ne_zero

example := posterior_eq_withDensity_laplace X one_ne_zero two_ne_zero

example := isMaxOn_posteriorDensity_laplace_iff X y (β := β) one_ne_zero two_ne_zero

example := continuous_posteriorDensity X y 1 (continuous_laplacePDFReal 2)

end

/-! ### Full column rank -/

/-- The design with the singular values `1` and `2`. -/
private noncomputable def oneTwo : (diagonal ![(1 : ℝ), 2]).ThinSVD (Fin 2) :=
  .ofDiagonal _ (by simp)

example := strictAntiOn_trace_varianceMatrix (diagonal ![1, 2])
  (fun h ↦ one_ne_zero congr($h 0 0)) one_ne_zero

example := mse_eq_sum ![1, 1] (noise _) oneTwo oneTwo.rank_eq zero_le_one

example := hasDerivAt_mseTerm (d := 2) (l := 0) 1 1 (by norm_num)

example := hasDerivAt_mse_zero ![1, 1] (noise _) oneTwo oneTwo.rank_eq

example := deriv_mse_zero_neg ![1, 1] (noise _) oneTwo.rank_eq one_ne_zero

example := exists_mse_lt_mse_zero ![1, 1] (noise _) oneTwo.rank_eq one_ne_zero

/-- `λ = 2` is the largest penalty that the theorem allows here. -/
example := mse_lt_mse_zero ![1, 1] (noise _) oneTwo oneTwo.rank_eq one_ne_zero two_pos <| by
  simp [oneTwo]

/-- Theobald's condition allows only `λ ≤ 1`. -/
example := theobald ![1, 1] (noise _) oneTwo.rank_eq one_pos (by norm_num [sqNorm])

example := integral_ridgeHat_zero ![1, 1] (noise _) oneTwo.rank_eq

/-- Two measurements of one quantity. The first alone is unbiased, and is not least squares. -/
example := gauss_markov (X := !![1; 1]) ![5] (noise _) (C := !![1, 0]) fun b j ↦ by
  simp only [mulVec_add, (noise (Fin 2)).integral_affine]
  simp [mulVec, dotProduct, Subsingleton.elim j 0]

/-! ### An orthonormal design -/

private theorem orthonormal : !![(3 / 5 : ℝ); 4 / 5]ᵀ * !![(3 / 5 : ℝ); 4 / 5] = 1 := by
  ext i j
  norm_num [mul_apply, one_apply, Subsingleton.elim i j]

example := ridgeHat_of_orthonormal orthonormal ![1, 2] zero_le_one

example := mse_of_orthonormal (β := ![2]) (noise _) orthonormal zero_le_one

example := mse_optimalPenalty_lt (β := ![2]) (noise _) orthonormal (by simp) zero_le_one <| by
  norm_num [optimalPenalty, sqNorm]

/-- For `β = 2` and `σ = 1` the best penalty is `1 / 4`. -/
example := (isMinOn_mse_iff_of_orthonormal (β := ![2]) (l := 1 / 4) (noise _) orthonormal (by simp)
  (by norm_num)).2 (by norm_num [optimalPenalty, sqNorm])

example := strictAntiOn_mse_of_orthonormal (noise _) orthonormal one_ne_zero

/-! ### A Gaussian process on two points, the first of which is observed twice -/

example := posterior_process (![0, 0] : Fin 2 → Fin 2) .one .one

example := processCov_diag_mem_Icc (![0, 0] : Fin 2 → Fin 2) .one .one

/-! ### The witnesses of the pitfalls -/

example := Pitfall.derivative_power_witness (noise _) ![1]

example := Pitfall.prior_optimum_witness_fst (noise _)

example := Pitfall.prior_optimum_witness_snd (noise _)

end Ridge.Examples
