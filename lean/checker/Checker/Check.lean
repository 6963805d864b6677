/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
import Checker.Total

/-!
# The checker

`check` and `confirm` are the functions that the executable runs. They only add, multiply and
compare dyadic rationals, so nothing is rounded.

A certificate names a point whose gradient is tiny. The objective's curvature then keeps the
minimiser near that point. A penalised unknown has curvature from its penalty. Each of the others
is recovered, nearly, as a combination of a few *anchor* rows, and has curvature from their
weights. This bound on the curvature is crude, which costs only more digits in the point.
-/

namespace Checker

open Lean.Grind

variable {R : Type}

/-- The absolute value. -/
def abs [Ring R] [LE R] [DecidableLE R] (a : R) : R := if 0 ≤ a then a else -a

/-- Least squares with weights and a diagonal penalty: `∑ wᵢ(yᵢ - zᵢθ)² + ∑ penaltyⱼθⱼ²`. -/
structure System (R : Type) where
  /-- The number of rows. -/
  rows : Nat
  /-- The number of unknowns. -/
  size : Nat
  /-- The design, by row and column. -/
  z : Nat → Nat → R
  /-- The response. -/
  y : Nat → R
  /-- The weight of each row. -/
  w : Nat → R
  /-- The penalty on each unknown. -/
  penalty : Nat → R

/-- Evidence that the objective rises by `floor * ratio ^ 2 * d ^ 2` or more, in its quadratic
part, when some unknown moves by `d`. -/
structure Curvature (R : Type) where
  /-- At most the weight of each anchor row. An unknown with a penalty this large needs no rows. -/
  floor : R
  /-- A number between `0` and `1`. -/
  ratio : R
  /-- The number of anchor rows, and of the unknowns that need them. -/
  anchors : Nat
  /-- The anchor rows. -/
  row : Nat → Nat
  /-- The unknowns that need them. -/
  column : Nat → Nat
  /-- For each of those unknowns, the combination of the anchor rows that nearly gives it. -/
  inverse : Nat → Nat → R

/-- Bounds for a problem, with the evidence for them. -/
structure Certificate where
  /-- The data and the model. -/
  problem : Problem Dyadic
  /-- What is claimed. -/
  bounds : Bounds Dyadic
  /-- A point very near the minimiser. -/
  point : Nat → Dyadic
  /-- How far any one unknown of the minimiser may be from that point. -/
  radius : Dyadic
  /-- Why a small gradient means a small distance. -/
  curvature : Curvature Dyadic

/-- A rational point that is claimed to minimise a problem's objective exactly. -/
structure Answer where
  /-- The data and the model. -/
  problem : Problem Dyadic
  /-- The common denominator of the unknowns. -/
  denominator : Dyadic
  /-- The numerator of each unknown. -/
  numerator : Nat → Dyadic

/-- The values of `f` below `n`, each computed once. -/
def table (n : Nat) (f : Nat → Dyadic) : Array Dyadic := Array.ofFn (n := n) (f ·)

namespace Problem

variable (P : Problem Dyadic)

/-- Weights and penalties are not negative, and some weight is positive. -/
abbrev Valid : Prop :=
  (∀ i < P.rows, 0 ≤ P.w i) ∧ 0 < sum P.rows P.w ∧ ∀ j < P.columns, 0 ≤ P.lam j

/-- `mass ^ 2` times the scale of column `j` in a standardised fit, if the weights sum to `mass`. -/
def spread (mass : Dyadic) (j : Nat) : Dyadic :=
  let first := total P.rows fun i ↦ P.w i * P.x i j
  let spread := mass * total P.rows (fun i ↦ P.w i * P.x i j * P.x i j) - first * first
  if spread = 0 ∧ (P.intercept ∨ first = 0) then mass * mass else spread

/-- The intercept becomes a column of ones. A standardised objective is multiplied by the square
of the total weight, to clear the variances' denominator. -/
def system : System Dyadic :=
  let mass := sum P.rows P.w
  let factor := if P.standardize then mass * mass else 1
  let penalties := table P.columns fun j ↦ P.lam j * if P.standardize then P.spread mass j else 1
  { rows := P.rows, size := P.size, y := P.y
    z := fun i j ↦ if j < P.columns then P.x i j else 1
    w := fun i ↦ factor * P.w i
    penalty := fun j ↦ penalties.getD j 0 }

end Problem

/-- The sum of the absolute values of `ZᵀW(y - Zθ) - penalty * θ`. -/
def System.defect (S : System Dyadic) (θ : Nat → Dyadic) : Dyadic :=
  let weighted := table S.rows fun i ↦ S.w i * (S.y i - total S.size fun j ↦ S.z i j * θ j)
  sum S.size fun j ↦ abs (total S.rows (fun i ↦ S.z i j * weighted.getD i 0) - S.penalty j * θ j)

namespace Curvature

variable [Ring R] [LE R] [LT R] [DecidableLE R] (C : Curvature R) (S : System R)

/-- What is left of unknown `k` when combination `a` of the anchor rows is taken from the unknown
that it stands for. -/
def leftover (a k : Nat) : R :=
  (if k = C.column a then 1 else 0) - sum C.anchors fun s ↦ C.inverse a s * S.z (C.row s) k

/-- How large unknown `C.column a` can be, if all unknowns are at most `1`, and the penalised ones
and the anchor rows' predictions are at most `C.ratio`. -/
def reach (a : Nat) : R :=
  sum C.anchors (fun s ↦ abs (C.inverse a s) * C.ratio) +
    sum S.size fun k ↦ abs (C.leftover S a k) * if C.floor ≤ S.penalty k then C.ratio else 1

/-- The evidence fits the system. -/
abbrev Valid : Prop :=
  0 < C.floor ∧ 0 < C.ratio ∧ C.ratio < 1 ∧
    (∀ s < C.anchors, C.row s < S.rows ∧ C.floor ≤ S.w (C.row s)) ∧
    ∀ j < S.size, C.floor ≤ S.penalty j ∨ ∃ a < C.anchors, C.column a = j ∧ C.reach S a < 1

end Curvature

/-- The least that slope `j` of the fit can be from the minimiser's. -/
def Certificate.nearest (c : Certificate) (j : Nat) : Dyadic :=
  let gap := abs (c.bounds.coef j - c.point j) - c.radius
  if 0 ≤ gap then gap else 0

/-- The most that slope `j` of the fit can be from the minimiser's. -/
def Certificate.farthest (c : Certificate) (j : Nat) : Dyadic :=
  abs (c.bounds.coef j - c.point j) + c.radius

/-- Go on if `p` holds, and otherwise stop with `reason`. -/
def require (p : Prop) [Decidable p] (reason : String) : Except String Unit :=
  if p then .ok () else .error reason

private def invalid := "a weight or a penalty is negative, or all the weights are zero"

/-- Accept a certificate, or say why not. -/
def check (c : Certificate) : Except String Unit := do
  let ⟨P, B, point, radius, C⟩ := c
  require P.Valid invalid
  let S := P.system
  require (C.Valid S) "the anchor rows and the penalties do not show that the minimiser is unique"
  require (0 ≤ radius ∧ 2 * S.defect point ≤ C.floor * C.ratio * C.ratio * radius)
    "the stated point is not shown to be within the stated radius of the minimiser for these data"
  require (∀ j < P.size, B.low j ≤ point j - radius ∧ point j + radius ≤ B.high j)
    "the interval for a coefficient is narrower than the evidence supports"
  require (B.lower * B.lower ≤ sum P.columns fun j ↦ c.nearest j * c.nearest j)
    "the lower bound is larger than the evidence supports"
  require (0 ≤ B.upper ∧ (sum P.columns fun j ↦ c.farthest j * c.farthest j) ≤ B.upper * B.upper)
    "the upper bound is smaller than the evidence supports"

/-- Accept an exact answer, or say why not. -/
def confirm (a : Answer) : Except String Unit := do
  require a.problem.Valid invalid
  require (0 < a.denominator) "the denominator is not positive"
  let S := a.problem.system
  require (System.defect { S with y := fun i ↦ a.denominator * S.y i } a.numerator ≤ 0)
    "the answer does not satisfy the normal equations"

end Checker
