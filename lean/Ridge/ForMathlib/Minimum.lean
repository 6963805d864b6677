/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Analysis.Calculus.Deriv.MeanValue

/-!
# Bracketing the minimum of a function on a half-line

## Main results

* `exists_isMinOn_Ici_of_hasDerivAt`: a function that falls up to `a` and rises from `b` has a
  minimiser, and all its minimisers lie between `a` and `b`.
-/

public section

open Set

theorem exists_isMinOn_Ici_of_hasDerivAt {f f' : ℝ → ℝ} {c a b : ℝ} (hca : c ≤ a) (hab : a ≤ b)
    (hf : ∀ x ∈ Ici c, HasDerivAt f (f' x) x) (ha : ∀ x ∈ Icc c a, f' x < 0)
    (hb : ∀ x ∈ Ici b, 0 < f' x) :
    (∃ x ∈ Ici c, IsMinOn f (Ici c) x) ∧ ∀ x ∈ Ici c, IsMinOn f (Ici c) x → x ∈ Icc a b := by
  have hcont : ContinuousOn f (Ici c) := HasDerivAt.continuousOn hf
  have hbc : Ici b ⊆ Ici c := Ici_subset_Ici.2 (hca.trans hab)
  have falls : StrictAntiOn f (Icc c a) :=
    strictAntiOn_of_deriv_neg (convex_Icc c a) (hcont.mono Icc_subset_Ici_self) fun x hx ↦
      (hf x (interior_subset hx).1).deriv ▸ ha x (interior_subset hx)
  have rises : StrictMonoOn f (Ici b) :=
    strictMonoOn_of_deriv_pos (convex_Ici b) (hcont.mono hbc) fun x hx ↦
      (hf x (hbc (interior_subset hx))).deriv ▸ hb x (interior_subset hx)
  refine ⟨?_, fun x hx hmin ↦ ⟨not_lt.1 fun h ↦ ?_, not_lt.1 fun h ↦ ?_⟩⟩
  · obtain ⟨x, hx, hmin⟩ := isCompact_Icc.exists_isMinOn (nonempty_Icc.2 (hca.trans hab))
      (hcont.mono Icc_subset_Ici_self)
    refine ⟨x, hx.1, fun z hz ↦ (le_or_gt z b).elim (fun h ↦ hmin ⟨hz, h⟩) fun h ↦ ?_⟩
    exact le_trans (hmin ⟨hca.trans hab, le_rfl⟩) (rises self_mem_Ici h.le h).le
  · exact (falls ⟨hx, h.le⟩ ⟨hca, le_rfl⟩ h).not_ge (hmin hca)
  · exact (rises self_mem_Ici h.le h).not_ge (hmin (hca.trans hab))
