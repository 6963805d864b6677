/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
import Checker.Spec

/-!
# Long sums of dyadic rationals

Core's addition aligns its operands with `Int.shiftLeft`, which copies a large number several
times. Multiplying by a stored power of two gives the same sum in a third of the time.
-/

namespace Checker

/-- The powers of two that sums of floats mostly need. -/
def powersOfTwo : Array Int := ((List.range 128).map (2 ^ ·)).toArray

/-- `m * 2 ^ d`. -/
def shift (m : Int) (d : Nat) : Int :=
  if h : d < powersOfTwo.size then m * powersOfTwo[d] else m <<< d

theorem shift_eq (m : Int) (d : Nat) : shift m d = m <<< d := by
  simp [shift, powersOfTwo, Int.shiftLeft_eq]

theorem odd_add_shift {m : Int} (hm : m % 2 = 1) (n : Int) (d : Nat) :
    (m + shift n (d + 1)) % 2 = 1 := by
  simpa [shift_eq, Int.shiftLeft_eq, Int.pow_succ, ← Int.mul_assoc]

/-- The sum of two dyadic rationals. -/
def plus (a b : Dyadic) : Dyadic :=
  match a, b with
  | .ofOdd m k hm, .ofOdd n l hn =>
    match k - l with
    | .ofNat (d + 1) => .ofOdd (m + shift n (d + 1)) k (odd_add_shift hm n d)
    | .negSucc d => .ofOdd (n + shift m (d + 1)) l (odd_add_shift hn m d)
    | .ofNat 0 => a + b
  | _, _ => a + b

theorem plus_eq (a b : Dyadic) : plus a b = a + b := by
  rcases a with _ | ⟨m, k, hm⟩ <;> rcases b with _ | ⟨n, l, hn⟩ <;> try rfl
  simp only [plus, shift_eq]
  split <;> try rfl
  all_goals
    change _ = Dyadic.add _ _
    simp only [Dyadic.add]
    split <;> grind

/-- `sum`, but faster. -/
@[inline] def total (n : Nat) (f : Nat → Dyadic) : Dyadic := n.fold (fun i _ s ↦ plus s (f i)) 0

theorem total_eq_sum (n : Nat) (f : Nat → Dyadic) : total n f = sum n f := by
  simp only [total, plus_eq, sum]

end Checker
