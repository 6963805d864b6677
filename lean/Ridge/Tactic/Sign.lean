/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Analysis.Real.Sqrt
public import Mathlib.Tactic.Linarith
public import Mathlib.Tactic.LinearCombination

/-!
# The rules of signs

The tactic `ridge` builds its proofs about real numbers from these lemmas. It knows one kind of
fact, that a number has a `Ridge.Sign`, and it writes each number as a quotient of polynomials.

## Main definitions

* `Ridge.Sign.Holds`: a real number has a sign.
* `Ridge.IsRatio x a b`: `x` is `a / b`, and `b` is not zero.
-/

@[expose] public section

namespace Ridge

/-- What is known of how a number compares with zero. -/
inductive Sign
  /-- It is zero. -/
  | zero
  /-- It is positive. -/
  | pos
  /-- It is not negative. -/
  | nonneg
  /-- It is not zero. -/
  | nonzero
  /-- Nothing is known. -/
  | any
  deriving DecidableEq, Inhabited

namespace Sign

/-- The number has this sign. -/
def Holds : Sign → ℝ → Prop
  | zero, x => x = 0
  | pos, x => 0 < x
  | nonneg, x => 0 ≤ x
  | nonzero, x => x ≠ 0
  | any, _ => True

/-- Every number with the first sign has the second. -/
def implies : Sign → Sign → Bool
  | zero, nonneg | pos, nonneg | pos, nonzero | _, any => true
  | s, t => s = t

/-- The sign of a sum. -/
def add : Sign → Sign → Sign
  | zero, s | s, zero => s
  | pos, pos | pos, nonneg | nonneg, pos => pos
  | nonneg, nonneg => nonneg
  | _, _ => any

/-- The sign of a product. -/
def mul : Sign → Sign → Sign
  | zero, _ | _, zero => zero
  | pos, s | s, pos => s
  | s, t => if s = t then s else any

/-- The sign of a square. -/
def sq : Sign → Sign
  | zero => zero
  | pos | nonzero => pos
  | _ => nonneg

/-- The sign of `x`, from those of `m * x` and of `m`. -/
def div : Sign → Sign → Sign
  | s, pos => s
  | zero, nonzero => zero
  | pos, _ | nonzero, _ => nonzero
  | _, _ => any

/-- The sign of a number that has both signs. -/
def meet : Sign → Sign → Sign
  | nonneg, nonzero | nonzero, nonneg => pos
  | s, t => if s.implies t then s else t

namespace Holds

variable (s t : Sign) (a b : ℝ)

theorem ofNat (k : ℕ) : pos.Holds (OfNat.ofNat (k + 2)) := (Nat.ofNat_pos : (0 : ℝ) < _)

theorem one : pos.Holds 1 := (one_pos : (0 : ℝ) < 1)

theorem of_implies (h : s.implies t) (ha : s.Holds a) : t.Holds a := by
  cases s <;> cases t <;> simp_all [implies, Holds, le_of_lt, ne_of_gt]

theorem add (ha : s.Holds a) (hb : t.Holds b) : (s.add t).Holds (a + b) := by
  cases s <;> cases t <;>
    simp_all [Sign.add, Holds, add_pos_of_pos_of_nonneg, add_pos_of_nonneg_of_pos, add_nonneg,
      le_of_lt]

theorem mul (ha : s.Holds a) (hb : t.Holds b) : (s.mul t).Holds (a * b) := by
  cases s <;> cases t <;> simp_all [Sign.mul, Holds, ne_of_gt, mul_nonneg]

theorem meet (ha : s.Holds a) (hb : t.Holds a) : (s.meet t).Holds a := by
  cases s <;> cases t <;> first | exact ha | exact hb | exact lt_of_le_of_ne' ‹0 ≤ a› ‹a ≠ 0›

theorem sq (ha : s.Holds a) : s.sq.Holds (a * a) := by
  cases s <;> simp_all [Sign.sq, Holds, mul_self_nonneg]

theorem div (x : ℝ) (ha : s.Holds a) (hb : t.Holds b) (h : b * x = a) : (s.div t).Holds x := by
  subst h
  cases s <;> cases t <;>
    simp_all [Sign.div, Holds, ne_of_gt, fun h : 0 < b * x ↦ right_ne_zero_of_mul h.ne']

theorem zero_of_neg (ha : nonneg.Holds a) (hb : nonneg.Holds (-a)) : zero.Holds a :=
  le_antisymm (neg_nonneg.1 hb) ha

/-- If `a` is the larger in size, it gives `a + b` its sign. -/
theorem nonneg_add (ha : nonneg.Holds a) (h : nonneg.Holds (a * a - b * b)) : 0 ≤ a + b := by
  linarith [(abs_le_of_sq_le_sq' (a := b) (by linarith [show (0 : ℝ) ≤ _ from h]) ha).1]

theorem pos_add (ha : nonneg.Holds a) (h : pos.Holds (a * a - b * b)) : 0 < a + b := by
  linarith [(abs_lt_of_sq_lt_sq' (a := b) (by linarith [show (0 : ℝ) < _ from h]) ha).1]

end Holds

end Sign

/-- `x` is the quotient of `a` by `b`, which is not zero. -/
def IsRatio (x a b : ℝ) : Prop := b ≠ 0 ∧ x * b = a

namespace IsRatio

variable (x a b y c d : ℝ)

theorem self : IsRatio x x 1 := ⟨one_ne_zero, mul_one x⟩

theorem of_eq (h : y = x) (hx : IsRatio x a b) : IsRatio y a b := h ▸ hx

theorem add (hx : IsRatio x a b) (hy : IsRatio y c d) : IsRatio (x + y) (a * d + c * b) (b * d) :=
  ⟨mul_ne_zero hx.1 hy.1, by linear_combination d * hx.2 + b * hy.2⟩

theorem mul (hx : IsRatio x a b) (hy : IsRatio y c d) : IsRatio (x * y) (a * c) (b * d) :=
  ⟨mul_ne_zero hx.1 hy.1, by linear_combination y * d * hx.2 + a * hy.2⟩

theorem neg (hx : IsRatio x a b) : IsRatio (-x) (-a) b := ⟨hx.1, by rw [neg_mul, hx.2]⟩

theorem inv (hx : IsRatio x a b) (ha : a ≠ 0) : IsRatio x⁻¹ b a := by
  obtain ⟨-, rfl⟩ := hx
  exact ⟨ha, inv_mul_cancel_left₀ (left_ne_zero_of_mul ha) b⟩

theorem change (hx : IsRatio x a b) (hd : d ≠ 0) (h : a * d = c * b) : IsRatio x c d :=
  ⟨hd, mul_right_cancel₀ hx.1 (by linear_combination d * hx.2 + h)⟩

theorem gap (hx : IsRatio x a b) : Sign.zero.Holds (x * b - a) := sub_eq_zero.2 hx.2

theorem top (s : Sign) (hx : IsRatio x a b) (h : s.Holds (x * b)) : s.Holds a := hx.2 ▸ h

theorem sign (s t : Sign) (hx : IsRatio x a b) (ha : s.Holds a) (hb : t.Holds b) :
    (s.div t).Holds x :=
  .div s t a b x ha hb ((mul_comm b x).trans hx.2)

end IsRatio

theorem atLeastTwo (k : ℕ) : (k + 2).AtLeastTwo := inferInstance

open Lean.Grind in
theorem eq_of_toPoly (values : Lean.RArray ℝ) (a b : CommRing.Expr)
    (h : a.toPoly_k.beq' b.toPoly_k = true) : a.denote values = b.denote values :=
  CommRing.Expr.eq_of_toPoly_eq values a b (by simpa using h)

end Ridge
