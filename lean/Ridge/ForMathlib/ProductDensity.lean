/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.MeasureTheory.Integral.Pi
public import Mathlib.MeasureTheory.Measure.Haar.InnerProductSpace

/-!
# The density of a vector with independent coordinates

It is the product of the densities of the coordinates.

## Main results

* `MeasureTheory.Measure.pi_eq_withDensity`: on `ι → ℝ`.
* `MeasureTheory.Measure.map_toLp_pi_eq_withDensity`: on `EuclideanSpace ℝ ι`.
-/

public section

open WithLp

namespace MeasureTheory.Measure

variable {ι : Type*} [Fintype ι] {μ : ι → Measure ℝ} [∀ i, SigmaFinite (μ i)] {f : ι → ℝ → ℝ}
  (hf : ∀ i, Integrable (f i)) (hf₀ : ∀ i x, 0 ≤ f i x)
  (hμ : ∀ i, μ i = volume.withDensity fun x ↦ .ofReal (f i x))
include hf hf₀ hμ

theorem pi_eq_withDensity : Measure.pi μ = volume.withDensity fun x ↦ .ofReal (∏ i, f i (x i)) := by
  refine pi_eq fun s hs ↦ ?_
  rw [withDensity_apply _ (.univ_pi hs), volume_pi, restrict_pi_pi,
    ← ofReal_integral_eq_lintegral_ofReal (.fintype_prod fun i ↦ (hf i).restrict)
      (.of_forall fun x ↦ Finset.prod_nonneg fun i _ ↦ hf₀ i _),
    integral_fintype_prod_eq_prod, ENNReal.ofReal_prod_of_nonneg fun i _ ↦ integral_nonneg (hf₀ i)]
  refine Finset.prod_congr rfl fun i _ ↦ ?_
  rw [hμ, withDensity_apply _ (hs i),
    ofReal_integral_eq_lintegral_ofReal (hf i).restrict (.of_forall (hf₀ i))]

theorem map_toLp_pi_eq_withDensity : (Measure.pi μ).map (toLp 2) =
    volume.withDensity fun x : EuclideanSpace ℝ ι ↦ .ofReal (∏ i, f i (x i)) := by
  ext s hs
  rw [pi_eq_withDensity hf hf₀ hμ, map_apply (by fun_prop) hs, withDensity_apply',
    withDensity_apply', ← (PiLp.volume_preserving_toLp ι).setLIntegral_comp_preimage_emb
      (MeasurableEquiv.toLp 2 _).measurableEmbedding]

end MeasureTheory.Measure
