/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Analysis.SpecialFunctions.Pow.Continuity

/-!
# Which power penalties give exact zeros

Bridge regression penalises `|b| ^ q`; ridge is `q = 2` and the lasso is `q = 1`. In one dimension
it minimises `(z - b)² + λ|b| ^ q`.

## Main results

* `Ridge.isMinOn_powerLoss_zero_iff`: for `q > 1`, `0` is a minimiser only when `z = 0`.
* `Ridge.isMinOn_powerLoss_iff_eq_zero`: for `0 < q ≤ 1` and small `z`, `0` is the only minimiser.
-/

@[expose] public section

open Filter Set Topology

namespace Ridge

/-- The one-dimensional objective `(z - b)² + λ|b| ^ q`. -/
noncomputable def powerLoss (z l q b : ℝ) : ℝ := (z - b) ^ 2 + l * |b| ^ q

variable {z l q : ℝ}

theorem powerLoss_zero (hq : q ≠ 0) : powerLoss z l q 0 = z ^ 2 := by simp [powerLoss, hq]

theorem isMinOn_powerLoss_zero_iff (hl : 0 ≤ l) (hq : 1 < q) :
    IsMinOn (powerLoss z l q) univ 0 ↔ z = 0 := by
  rw [isMinOn_univ_iff, powerLoss_zero (by positivity)]
  refine ⟨fun h ↦ ?_, ?_⟩
  · -- At `b = t * z` the fit gains in proportion to `t`, and the penalty only to `t ^ q`.
    have hbound : ∀ t ∈ Ioi (0 : ℝ), 2 * z ^ 2 ≤ t * z ^ 2 + l * |z| ^ q * t ^ (q - 1) := by
      intro t (ht : 0 < t)
      have := h (t * z)
      rw [powerLoss, abs_mul, abs_of_pos ht, Real.mul_rpow ht.le (abs_nonneg z),
        ← div_mul_cancel₀ (t ^ q) ht.ne', ← Real.rpow_sub_one ht.ne'] at this
      exact le_of_mul_le_mul_left (by linarith) ht
    have hpow := Real.continuous_rpow_const (sub_pos.2 hq).le
    have hcont : Continuous fun t : ℝ ↦ t * z ^ 2 + l * |z| ^ q * t ^ (q - 1) := by fun_prop
    have hlimit := ge_of_tendsto ((hcont.tendsto 0).mono_left nhdsWithin_le_nhds)
      (eventually_nhdsWithin_of_forall hbound)
    rw [Real.zero_rpow (sub_pos.2 hq).ne'] at hlimit
    exact (sq_nonpos_iff z).1 (by linarith)
  · rintro rfl b
    rw [powerLoss, zero_pow two_ne_zero]
    positivity

theorem powerLoss_zero_lt (hq : q ∈ Ioc 0 1) (hz : 2 * |z| ≤ min 1 l) {b : ℝ} (hb : b ≠ 0) :
    powerLoss z l q 0 < powerLoss z l q b := by
  obtain ⟨hz1, hzl⟩ := le_min_iff.1 hz
  have hl : 0 ≤ l := le_trans (by positivity) hzl
  have hpos := abs_pos.2 hb
  have hzb : z * b ≤ |z| * |b| := (le_abs_self _).trans_eq (abs_mul z b)
  rw [powerLoss_zero hq.1.ne', powerLoss]
  obtain hsmall | hlarge := le_or_gt |b| 1
  · have hpow : |b| ≤ |b| ^ q := Real.self_le_rpow_of_le_one hpos.le hsmall hq.2
    linarith [mul_le_mul hzl hpow hpos.le hl, show 0 < b ^ 2 by positivity]
  · linarith [mul_lt_mul_of_pos_right (hz1.trans_lt hlarge) hpos, sq_abs b,
      show 0 ≤ l * |b| ^ q by positivity]

theorem isMinOn_powerLoss_iff_eq_zero (hq : q ∈ Ioc 0 1) (hz : 2 * |z| ≤ min 1 l) (b : ℝ) :
    IsMinOn (powerLoss z l q) univ b ↔ b = 0 := by
  rw [isMinOn_univ_iff]
  refine ⟨fun h ↦ by_contra fun hb ↦ (powerLoss_zero_lt hq hz hb).not_ge (h 0), ?_⟩
  rintro rfl b
  obtain rfl | hb := eq_or_ne b 0
  exacts [le_rfl, (powerLoss_zero_lt hq hz hb).le]

end Ridge
