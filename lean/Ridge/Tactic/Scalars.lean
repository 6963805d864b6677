/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Analysis.Real.Sqrt
public import Mathlib.Tactic.FieldSimp
public import Mathlib.Tactic.Linarith
public import Mathlib.Tactic.LinearCombination

/-!
# Certificates for the sign of a real number

A number is shown to be positive by an identity with a formula whose sign `positivity` can see.
Roots and awkward denominators are first given names.

## Main results

* `rational`: a tactic for identities between rational functions.
* `Ridge.nonneg_add_of_sq`, `Ridge.sq_sub_sq_nonneg`: squaring removes a root from an inequality.
-/

public section

namespace Ridge

/-- Proves an identity between rational functions whose denominators are evidently not zero. -/
macro "rational" : tactic =>
  `(tactic| first | with_reducible rfl | (field_simp <;> ring1) | ring1)

variable {a b v : ℝ}

theorem nonneg_of (e : ℝ) (he : 0 ≤ e) (h : v = e) : 0 ≤ v := h ▸ he

theorem pos_of (e : ℝ) (he : 0 < e) (h : v = e) : 0 < v := h ▸ he

theorem ne_zero_of (e : ℝ) (he : e ≠ 0) (h : v = e) : v ≠ 0 := h ▸ he

theorem ne_zero_of_factor (c : ℝ) (hv : v ≠ 0) (h : v = c * a) : a ≠ 0 :=
  right_ne_zero_of_mul (h ▸ hv)

theorem eq_zero_of_nonneg (ha : 0 ≤ a) (hb : 0 ≤ b) (h : b = -a) : a = 0 := by linarith

theorem eq_iff_of_sub {G : Type*} [AddGroup G] {a b v : G} (h : b - a = v) : a = b ↔ v = 0 := by
  rw [← h, sub_eq_zero, eq_comm]

theorem ne_iff_of_sub (h : b - a = v) : a ≠ b ↔ v ≠ 0 := (eq_iff_of_sub h).not

theorem le_iff_of_sub (h : b - a = v) : a ≤ b ↔ 0 ≤ v := by rw [← h, sub_nonneg]

theorem lt_iff_of_sub (h : b - a = v) : a < b ↔ 0 < v := by rw [← h, sub_pos]

theorem div_eq_of_eq (a : ℝ) (h : b = v) : a / b = a * v⁻¹ := h ▸ div_eq_mul_inv a b

theorem exists_name (h : a = v) : ∃ s, a = s ∧ s = v := ⟨a, rfl, h⟩

theorem exists_sqrt (h : a = v) (hv : 0 ≤ v) : ∃ s, √a = s ∧ s ^ 2 = v ∧ 0 ≤ s :=
  ⟨√v, h ▸ rfl, Real.sq_sqrt hv, Real.sqrt_nonneg v⟩

theorem exists_abs (h : a = v) : ∃ s, |a| = s ∧ s ^ 2 = v ^ 2 ∧ 0 ≤ s :=
  ⟨|v|, h ▸ rfl, sq_abs v, abs_nonneg v⟩

theorem sqrt_eq_of_sq (h : 0 ≤ v ∧ a = v ^ 2) : √a = v := h.2 ▸ Real.sqrt_sq h.1

theorem pos_of_sq (ha : 0 ≤ a) (h : a ^ 2 = v) (hv : 0 < v) : 0 < a :=
  ha.lt_of_ne' fun h0 ↦ by simp [← h, h0] at hv

theorem nonneg_add_of_sq (b : ℝ) (ha : 0 ≤ a) (hv : 0 ≤ v) (h : v = a ^ 2 - b ^ 2) : 0 ≤ a + b := by
  linarith [(abs_le_of_sq_le_sq' (a := b) (by linarith) ha).1]

theorem pos_add_of_sq (b : ℝ) (ha : 0 ≤ a) (hv : 0 < v) (h : v = a ^ 2 - b ^ 2) : 0 < a + b := by
  linarith [(abs_lt_of_sq_lt_sq' (a := b) (by linarith) ha).1]

theorem sq_sub_sq_nonneg (a : ℝ) (hb : 0 ≤ b) (hv : 0 ≤ v) (h : v = a - b) : 0 ≤ a ^ 2 - b ^ 2 := by
  nlinarith

theorem sq_sub_sq_pos (a : ℝ) (hb : 0 ≤ b) (hv : 0 < v) (h : v = a - b) : 0 < a ^ 2 - b ^ 2 := by
  nlinarith

end Ridge
