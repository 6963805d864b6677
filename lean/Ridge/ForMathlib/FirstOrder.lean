/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Algebra.Order.Field.Basic
public import Mathlib.Tactic.Linarith

/-!
# The first-order condition for a minimum, over an ordered field

Mathlib's Fermat theorem needs derivatives, hence the real numbers. For a quadratic the same
conclusion holds over any ordered field.
-/

public section

variable {K : Type*} [Field K] [LinearOrder K] [IsStrictOrderedRing K]

/-- A quadratic that vanishes at `0` and is nonnegative on `(0, 1]` has nonnegative slope at `0`. -/
theorem nonneg_of_forall_mul_add_mul_sq_nonneg {a b : K}
    (h : ∀ t, 0 < t → t ≤ 1 → 0 ≤ a * t + b * t ^ 2) : 0 ≤ a := by
  by_contra! ha
  obtain ⟨t, ht, hbt⟩ := exists_pos_mul_lt (neg_pos.2 ha) |b|
  have hpos : 0 < min t 1 := lt_min ht one_pos
  have hlt : b * min t 1 < -a :=
    (mul_le_mul (le_abs_self b) (min_le_left t 1) hpos.le (abs_nonneg b)).trans_lt hbt
  linarith [h _ hpos (min_le_right t 1), mul_lt_mul_of_pos_right hlt hpos]
