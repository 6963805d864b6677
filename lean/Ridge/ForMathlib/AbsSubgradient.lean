/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Data.Sign.Basic
public import Mathlib.Tactic.Ring
public import Ridge.ForMathlib.FirstOrder

/-!
# Subgradients of the absolute value

`IsAbsSubgradient l b g` says that `g` is a subgradient of `l * |·|` at `b`, over any ordered field.

## Main results

* `isAbsSubgradient_iff`: `g = l * sign b` away from `0`, and `|g| ≤ l` at `0`.
* `IsAbsSubgradient.mul_le`: the subgradient inequality.
* `isAbsSubgradient_of_forall_le`: that inequality need only hold up to a quadratic term.
-/

@[expose] public section

variable {K : Type*} [Field K] [LinearOrder K] [IsStrictOrderedRing K] {l b g : K}

/-- `g` is a subgradient of `l * |·|` at `b`. -/
def IsAbsSubgradient (l b g : K) : Prop := |g| ≤ l ∧ g * b = l * |b|

theorem isAbsSubgradient_iff (hl : 0 ≤ l) :
    IsAbsSubgradient l b g ↔ (b ≠ 0 → g = l * SignType.sign b) ∧ (b = 0 → |g| ≤ l) := by
  obtain hb | rfl | hb := lt_trichotomy b 0
  · have : g * b = l * |b| ↔ g = -l := by
      rw [abs_of_neg hb, mul_neg, ← neg_mul, mul_left_inj' hb.ne]
    simp +contextual [IsAbsSubgradient, this, hb, hb.ne, abs_of_nonneg hl]
  · simp [IsAbsSubgradient]
  · simp +contextual [IsAbsSubgradient, abs_of_pos hb, hb, hb.ne', abs_of_nonneg hl]

private theorem mul_le_mul_abs (h : |g| ≤ l) (c : K) : g * c ≤ l * |c| :=
  (le_abs_self _).trans (abs_mul g c ▸ mul_le_mul_of_nonneg_right h (abs_nonneg c))

theorem IsAbsSubgradient.mul_le (h : IsAbsSubgradient l b g) (t : K) :
    g * t ≤ l * (|b + t| - |b|) := by
  linarith [mul_le_mul_abs h.1 (b + t), h.2]

/-- Subgradients rise with the point. -/
theorem IsAbsSubgradient.sub_mul_sub_nonneg {b' g' : K} (h : IsAbsSubgradient l b g)
    (h' : IsAbsSubgradient l b' g') : 0 ≤ (g - g') * (b - b') := by
  linarith [mul_le_mul_abs h.1 b', mul_le_mul_abs h'.1 b, h.2, h'.2]

theorem isAbsSubgradient_of_forall_le (hl : 0 ≤ l) {c : K}
    (h : ∀ t, g * t ≤ l * (|b + t| - |b|) + c * t ^ 2) : IsAbsSubgradient l b g := by
  have hstep (t : K) : g * t ≤ l * |t| + c * t ^ 2 := by
    linarith [h t, mul_le_mul_of_nonneg_left (abs_add_le b t) hl]
  have hup : 0 ≤ l - g := nonneg_of_forall_mul_add_mul_sq_nonneg (b := c) fun t ht _ ↦ by
    linarith [abs_of_pos ht ▸ hstep t]
  have hdown : 0 ≤ l + g := nonneg_of_forall_mul_add_mul_sq_nonneg (b := c) fun t ht _ ↦ by
    have := hstep (-t)
    rw [abs_neg, abs_of_pos ht] at this
    linarith
  have hinward : 0 ≤ g * b - l * |b| :=
    nonneg_of_forall_mul_add_mul_sq_nonneg (b := c * b ^ 2) fun t _ ht ↦ by
      have := h (-t * b)
      rw [show b + -t * b = (1 - t) * b by ring, abs_mul, abs_of_nonneg (sub_nonneg.2 ht)] at this
      linarith
  have habs : |g| ≤ l := abs_le.2 ⟨by linarith, by linarith⟩
  exact ⟨habs, (mul_le_mul_abs habs b).antisymm (sub_nonneg.1 hinward)⟩
