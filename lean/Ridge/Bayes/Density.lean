/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Ridge.ForMathlib.BayesFormula
public import Ridge.ForMathlib.GaussianKernel
public import Ridge.ForMathlib.IsotropicGaussian
public import Ridge.ForMathlib.Laplace

/-!
# The posterior density

The model is `y ∼ N(Xβ, σ²I)` given `β`, and the coefficients are independent with a density `f`.
Then Mathlib's `ProbabilityTheory.posterior` has the density that Bayes' formula gives. A measure
fixes its density only almost everywhere; this one is the continuous one, so its maxima mean
something.

## Main results

* `Ridge.posterior_eq_withDensity_gaussian`, `Ridge.posterior_eq_withDensity_laplace`: the
  posterior has the density `Ridge.posteriorDensity`, under a Gaussian and under a Laplace prior.
* `Ridge.continuous_posteriorDensity`, `Ridge.posteriorDensity_pos`: that density is continuous and
  positive.
-/

@[expose] public noncomputable section

open Matrix MeasureTheory ProbabilityTheory Real Set WithLp
open scoped NNReal

namespace Ridge

variable {n p : Type*} [Fintype n] [Fintype p] (X : Matrix n p ℝ) (y : n → ℝ) {σ τ : ℝ} {f : ℝ → ℝ}

/-- The likelihood of `y` at `β`, times the prior density of `β`. -/
def jointDensity (σ : ℝ) (f : ℝ → ℝ) (β : p → ℝ) : ℝ :=
  (∏ i, gaussianPDFReal ((X *ᵥ β) i) (σ ^ 2).toNNReal (y i)) * ∏ j, f (β j)

/-- The density of `β` given `y`, by Bayes' formula. -/
def posteriorDensity (σ : ℝ) (f : ℝ → ℝ) (β : p → ℝ) : ℝ :=
  jointDensity X y σ f β / ∫ b, jointDensity X y σ f b

theorem jointDensity_eq (σ : ℝ) (f : ℝ → ℝ) : jointDensity X y σ f = fun β ↦
    (√(2 * π * σ ^ 2))⁻¹ ^ Fintype.card n *
      (exp (-sqNorm (y - X *ᵥ β) / (2 * σ ^ 2)) * ∏ j, f (β j)) := by
  ext β
  simp only [jointDensity, gaussianPDFReal, Finset.prod_mul_distrib, Finset.prod_const,
    Finset.card_univ, ← exp_sum, ← Finset.sum_div, Finset.sum_neg_distrib, sqNorm_eq_sum,
    Pi.sub_apply, coe_toNNReal _ (sq_nonneg σ), mul_assoc]

theorem jointDensity_pos (hσ : σ ≠ 0) (hf₀ : ∀ b, 0 < f b) (β : p → ℝ) :
    0 < jointDensity X y σ f β :=
  mul_pos (Finset.prod_pos fun _ _ ↦ gaussianPDFReal_pos _ _ _ (by simpa))
    (Finset.prod_pos fun _ _ ↦ hf₀ _)

theorem integrable_jointDensity (σ : ℝ) (hf : Integrable f) :
    Integrable (jointDensity X y σ f) := by
  rw [jointDensity_eq]
  refine .const_mul (.bdd_mul (c := 1) (.fintype_prod fun _ ↦ hf) ?_ (.of_forall fun b ↦ ?_)) _
  · exact Continuous.aestronglyMeasurable (by unfold sqNorm; fun_prop)
  · rw [norm_eq_abs, abs_exp, exp_le_one_iff]
    exact div_nonpos_of_nonpos_of_nonneg (neg_nonpos.2 (sqNorm_nonneg _)) (by positivity)

theorem integral_jointDensity_pos (hσ : σ ≠ 0) (hf : Integrable f) (hf₀ : ∀ b, 0 < f b) :
    0 < ∫ b, jointDensity X y σ f b := by
  have hpos := jointDensity_pos X y hσ hf₀
  rw [integral_pos_iff_support_of_nonneg (fun b ↦ (hpos b).le) (integrable_jointDensity X y σ hf),
    Function.support_eq_univ fun b ↦ (hpos b).ne']
  exact isOpen_univ.measure_pos _ univ_nonempty

theorem posteriorDensity_pos (hσ : σ ≠ 0) (hf : Integrable f) (hf₀ : ∀ b, 0 < f b) (β : p → ℝ) :
    0 < posteriorDensity X y σ f β :=
  div_pos (jointDensity_pos X y hσ hf₀ β) (integral_jointDensity_pos X y hσ hf hf₀)

theorem continuous_posteriorDensity (σ : ℝ) (hf : Continuous f) :
    Continuous (posteriorDensity X y σ f) := by
  refine .div_const ?_ _
  rw [jointDensity_eq]
  unfold sqNorm
  fun_prop

variable [DecidableEq n]

/-- For almost every `y`, the posterior has the density `Ridge.posteriorDensity`. -/
theorem posterior_eq_withDensity (hσ : σ ≠ 0) (hfm : Measurable f) (hf : Integrable f)
    (hf₀ : ∀ b, 0 < f b) {prior : Measure (EuclideanSpace ℝ p)} [IsFiniteMeasure prior]
    (h : prior = volume.withDensity fun β ↦ .ofReal (∏ j, f (β j))) :
    ∀ᵐ y ∂(gaussianKernel X (σ ^ 2 • 1) ∘ₘ prior),
      posterior (gaussianKernel X (σ ^ 2 • 1)) prior y =
        volume.withDensity fun β ↦ .ofReal (posteriorDensity X (ofLp y) σ f (ofLp β)) := by
  let L (β : EuclideanSpace ℝ p) (y : EuclideanSpace ℝ n) : ENNReal :=
    .ofReal (∏ i, gaussianPDFReal ((X *ᵥ ofLp β) i) (σ ^ 2).toNNReal (y i))
  have hL : Measurable (Function.uncurry L) :=
    (Continuous.measurable (by unfold gaussianPDFReal; fun_prop)).ennreal_ofReal
  have hprior : Measurable fun β : EuclideanSpace ℝ p ↦ ENNReal.ofReal (∏ j, f (β j)) := by fun_prop
  refine (posterior_eq_withDensity_div prior hL fun β ↦
    multivariateGaussian_eq_withDensity (toLp 2 (X *ᵥ ofLp β)) hσ).mono fun y hy ↦ hy.trans ?_
  have hjoint (β : EuclideanSpace ℝ p) :
      .ofReal (∏ j, f (β j)) * L β y = .ofReal (jointDensity X y σ f β) := by
    rw [jointDensity, ENNReal.ofReal_mul' (Finset.prod_nonneg fun j _ ↦ (hf₀ _).le), mul_comm]
  have hmarginal : ∫⁻ β, L β y ∂prior = .ofReal (∫ b, jointDensity X y σ f b) := by
    rw [h, lintegral_withDensity_eq_lintegral_mul _ hprior hL.of_uncurry_right,
      ofReal_integral_eq_lintegral_ofReal (integrable_jointDensity X y σ hf)
        (.of_forall fun b ↦ (jointDensity_pos X y hσ hf₀ b).le),
      ← (PiLp.volume_preserving_ofLp p).lintegral_comp_emb
        (MeasurableEquiv.toLp 2 _).symm.measurableEmbedding]
    exact lintegral_congr hjoint
  rw [hmarginal, h, ← withDensity_mul _ hprior (hL.of_uncurry_right.div_const _)]
  congr 1 with β
  rw [Pi.mul_apply, ← mul_div_assoc, hjoint, posteriorDensity,
    ENNReal.ofReal_div_of_pos (integral_jointDensity_pos X y hσ hf hf₀)]

/-- The posterior density under the prior `N(0, τ²I)`. -/
theorem posterior_eq_withDensity_gaussian [DecidableEq p] (hσ : σ ≠ 0) (hτ : τ ≠ 0) :
    let model := gaussianKernel X (σ ^ 2 • 1)
    let prior := multivariateGaussian (0 : EuclideanSpace ℝ p) (τ ^ 2 • 1)
    ∀ᵐ y ∂(model ∘ₘ prior), posterior model prior y = volume.withDensity fun β ↦
      .ofReal (posteriorDensity X (ofLp y) σ (gaussianPDFReal 0 (τ ^ 2).toNNReal) (ofLp β)) :=
  posterior_eq_withDensity X hσ (measurable_gaussianPDFReal _ _) (integrable_gaussianPDFReal _ _)
    (fun _ ↦ gaussianPDFReal_pos _ _ _ (by simpa)) (multivariateGaussian_eq_withDensity 0 hτ)

/-- The posterior density when the coefficients are independent Laplace variables of scale `s`. -/
theorem posterior_eq_withDensity_laplace (hσ : σ ≠ 0) {s : ℝ≥0} (hs : s ≠ 0) :
    let model := gaussianKernel X (σ ^ 2 • 1)
    let prior := (Measure.pi fun _ : p ↦ laplaceReal s).map (toLp 2)
    ∀ᵐ y ∂(model ∘ₘ prior), posterior model prior y = volume.withDensity fun β ↦
      .ofReal (posteriorDensity X (ofLp y) σ (laplacePDFReal s) (ofLp β)) :=
  posterior_eq_withDensity X hσ (continuous_laplacePDFReal s).measurable
    (integrable_laplacePDFReal hs) (laplacePDFReal_pos hs) <|
    Measure.map_toLp_pi_eq_withDensity (fun _ ↦ integrable_laplacePDFReal hs)
      (fun _ x ↦ (laplacePDFReal_pos hs x).le) fun _ ↦ laplaceReal_of_ne_zero hs

end Ridge
