/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Probability.Kernel.Posterior

/-!
# Bayes' formula for a model with densities

Mathlib's `ProbabilityTheory.posterior_eq_withDensity` is stated with a Radon–Nikodym derivative
with respect to the law of the data. Here the model has a density `f θ x` with respect to any fixed
measure, and the posterior is the prior times the likelihood, normalised.

## Main results

* `ProbabilityTheory.comp_eq_withDensity_lintegral`: the data have the density `∫ f θ x dθ`.
* `ProbabilityTheory.posterior_eq_withDensity_div`: Bayes' formula.
-/

public section

open Function MeasureTheory
open scoped ENNReal

namespace ProbabilityTheory

variable {Θ 𝓧 : Type*} [MeasurableSpace Θ] [MeasurableSpace 𝓧] {κ : Kernel Θ 𝓧} (μ : Measure Θ)
  {ρ : Measure 𝓧} [SFinite ρ] {f : Θ → 𝓧 → ℝ≥0∞} (hf : Measurable (uncurry f))
  (hκ : ∀ θ, κ θ = ρ.withDensity (f θ))
include hf hκ

theorem comp_eq_withDensity_lintegral [SFinite μ] :
    κ ∘ₘ μ = ρ.withDensity fun x ↦ ∫⁻ θ, f θ x ∂μ := by
  ext s hs
  simp only [Measure.bind_apply hs κ.aemeasurable, hκ, withDensity_apply _ hs]
  exact lintegral_lintegral_swap hf.aemeasurable

/-- **Bayes' formula**: the density of the posterior with respect to the prior is the likelihood
over its average. -/
theorem posterior_eq_withDensity_div [StandardBorelSpace Θ] [Nonempty Θ] [IsFiniteMeasure μ]
    [IsFiniteKernel κ] :
    ∀ᵐ x ∂(κ ∘ₘ μ), (κ†μ) x = μ.withDensity fun θ ↦ f θ x / ∫⁻ θ', f θ' x ∂μ := by
  let m (x : 𝓧) := ∫⁻ θ, f θ x ∂μ
  have hm : Measurable m := hf.lintegral_prod_left
  have hcomp : κ ∘ₘ μ = ρ.withDensity m := comp_eq_withDensity_lintegral μ hf hκ
  have hfinite : ∀ᵐ x ∂ρ, m x < ∞ :=
    ae_lt_top hm (by simpa [hcomp] using measure_ne_top (κ ∘ₘ μ) .univ)
  have hdiv : Measurable (uncurry fun x θ ↦ f θ x / m x) :=
    (hf.comp measurable_swap).div (hm.comp measurable_fst)
  let η := (Kernel.const 𝓧 μ).withDensity fun x θ ↦ f θ x / m x
  have hη (x : 𝓧) (t : Set Θ) : η x t = (∫⁻ θ in t, f θ x ∂μ) / m x :=
    (Kernel.withDensity_apply' _ hdiv x t).trans (lintegral_mul_const _ hf.of_uncurry_right)
  have : IsFiniteKernel η := ⟨1, ENNReal.one_lt_top, fun x ↦ by
    rw [hη, Measure.restrict_univ]
    exact ENNReal.div_self_le_one⟩
  refine (ae_eq_posterior_of_compProd_eq (η := η) (Measure.ext_prod fun {s t} hs ht ↦ ?_)).mono
    fun x hx ↦ hx.symm.trans (Kernel.withDensity_apply _ hdiv x)
  rw [Measure.map_apply measurable_swap (hs.prod ht), Set.preimage_swap_prod,
    Measure.compProd_apply_prod hs ht, Measure.compProd_apply_prod ht hs, hcomp,
    setLIntegral_withDensity_eq_setLIntegral_mul _ hm (η.measurable_coe ht) hs]
  simp only [hκ, withDensity_apply _ hs, Pi.mul_apply, hη]
  rw [lintegral_lintegral_swap hf.aemeasurable]
  exact lintegral_congr_ae <| ae_restrict_of_ae <| hfinite.mono fun x hx ↦
    ENNReal.mul_div_cancel' (fun h ↦ le_zero_iff.1 ((setLIntegral_le_lintegral ..).trans h.le))
      fun h ↦ absurd h hx.ne

end ProbabilityTheory
