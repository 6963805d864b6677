/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public meta import Lean.Meta.Sym.Arith.Poly
public meta import Lean.Meta.Sym.Arith.ToExpr
public meta import Ridge.Tactic.Sign
public import Ridge.Tactic.Sign

/-!
# Polynomials and facts about their signs

The arithmetic is that of Lean's own `Lean.Grind.CommRing.Poly`, and the kernel checks an identity
by running it.

## Main definitions

* `Ridge.Tactic.Fact`: a polynomial with a proof of its sign. Facts can be added and multiplied.
* `Ridge.Tactic.ringEq`: the proof of an identity between polynomials.
-/

public meta section

open Lean Meta Qq Grind.CommRing

namespace Ridge.Tactic

/-- A polynomial with whole coefficients. Its variables are numbered. -/
abbrev Poly := Grind.CommRing.Poly

instance : Add Poly := ⟨Poly.combine⟩
instance : Mul Poly := ⟨Poly.mul⟩
instance : Neg Poly := ⟨Poly.mulConst (-1)⟩
instance : Sub Poly := ⟨fun p q ↦ p + -q⟩
instance (k : Nat) : OfNat Poly k := ⟨.num k⟩

/-- The variables of a monomial, with their exponents. -/
def powers : Mon → List Power
  | .unit => []
  | .mult x m => x :: powers m

/-- The product of the powers of variables. -/
def monomial (xs : List Power) : Mon := xs.foldr (fun x m ↦ if x.k = 0 then m else m.mulPow x) .unit

/-- The terms that are not zero, the leading one first. -/
def terms : Poly → List (Int × Mon)
  | .num k => if k = 0 then [] else [(k, .unit)]
  | .add k m p => (k, m) :: terms p

/-- The sum of the terms. -/
def ofTerms (ts : List (Int × Mon)) : Poly := ts.foldr (fun (k, m) p ↦ p.insert k m) 0

/-- The variables that occur, the latest first. -/
def unknowns (p : Poly) : List Var :=
  ((terms p).flatMap fun t ↦ (powers t.2).map (·.x)).eraseDups.mergeSort (· ≥ ·)

/-- The greatest monomial that divides each term. -/
def content (ts : List (Int × Mon)) : Mon :=
  monomial <| (powers (ts.headD (0, .unit)).2).map fun x ↦
    ⟨x.x, ts.foldl (fun k t ↦ min k (t.2.degreeOf x.x)) x.k⟩

/-- The `a` and `b` such that `p = a * m + b`, and `m` divides no term of `b`. -/
def divMon (p : Poly) (m : Mon) : Poly × Poly :=
  let (a, b) := (terms p).partition (m.divides ·.2)
  (ofTerms (a.map fun t ↦ (t.1, t.2.div m)), ofTerms b)

/-- The quotient, if the division is exact. -/
partial def divide? (p q : Poly) : Option Poly :=
  if p.isZero then some 0 else do
    guard (q.lc != 0 && p.lc % q.lc == 0 && q.lm.divides p.lm)
    let t := ofTerms [(p.lc / q.lc, p.lm.div q.lm)]
    return t + (← divide? (p - t * q) q)

/-- The coefficient of each monomial in the chosen variables. -/
def coefficients (p : Poly) (chosen : Var → Bool) : List (Mon × Poly) :=
  let key (m : Mon) := monomial ((powers m).filter (chosen ·.x))
  ((terms p).map (key ·.2)).eraseDups.map fun m ↦
    (m, ofTerms ((terms p).filterMap fun t ↦ if key t.2 == m then (t.1, t.2.div m) else none))

/-- The value at whole numbers. -/
def valueAt (point : Var → Int) : Poly → Int
  | .num k => k
  | .add k m p => (powers m).foldl (fun a x ↦ a * point x.x ^ x.k) k + valueAt point p

/-! ### As real numbers -/

/-- The sum of two real numbers. -/
def plus (a b : Q(ℝ)) : Lean.Expr := q($a + $b)

/-- The difference of two real numbers. -/
def minus (a b : Q(ℝ)) : Lean.Expr := q($a - $b)

/-- The product of two real numbers. -/
def times (a b : Q(ℝ)) : Lean.Expr := q($a * $b)

/-- The quotient of two real numbers. -/
def over (a b : Q(ℝ)) : Lean.Expr := q($a / $b)

/-- The negative of a real number. -/
def negative (a : Q(ℝ)) : Lean.Expr := q(-$a)

/-- A whole number, as a real one. -/
def numeral (k : Int) : Lean.Expr :=
  let size : Q(ℝ) := match k.natAbs with
    | 0 => q(0)
    | 1 => q(1)
    | k + 2 =>
      have literal : Q(ℕ) := mkRawNatLit (k + 2)
      have _large : Q(Nat.AtLeastTwo $literal) := .app q(atLeastTwo) (mkRawNatLit k)
      q(OfNat.ofNat $literal)
  if k < 0 then negative size else size

/-- The polynomial, with these real numbers for its variables. -/
def denote (atoms : Array Lean.Expr) (p : Poly) : Lean.Expr :=
  let power (x : Power) : Lean.Expr :=
    have a : Q(ℝ) := atoms[x.x]!
    have k : Q(ℕ) := mkNatLit x.k
    if x.k = 1 then a else q($a ^ $k)
  match (terms p).map fun (k, m) ↦ (powers m).foldl (times · <| power ·) (numeral k) with
  | [] => numeral 0
  | t :: ts => ts.foldl (plus · ·) t

private partial def reify (e : Lean.Expr) : StateM (Array Lean.Expr) Grind.CommRing.Expr := do
  let atom : StateM (Array Lean.Expr) Grind.CommRing.Expr := modifyGet fun atoms ↦
    (atoms.idxOf? e).elim (.var atoms.size, atoms.push e) (.var ·, atoms)
  match e.getAppFnArgs with
  | (``HAdd.hAdd, #[_, _, _, _, a, b]) => return .add (← reify a) (← reify b)
  | (``HSub.hSub, #[_, _, _, _, a, b]) => return .sub (← reify a) (← reify b)
  | (``HMul.hMul, #[_, _, _, _, a, b]) => return .mul (← reify a) (← reify b)
  | (``Neg.neg, #[_, _, a]) => return .neg (← reify a)
  | (``HPow.hPow, #[_, .const ``Nat _, _, _, a, k]) =>
    k.nat?.elim atom fun k ↦ return .pow (← reify a) k
  | _ => e.nat?.elim atom (pure <| .num ·)

/-- A proof that two real polynomials are equal. -/
def ringEq (a b : Lean.Expr) : MetaM Lean.Expr := do
  let ((p, q), atoms) := (Prod.mk <$> reify a <*> reify b).run #[numeral 0]
  unless p.toPoly == q.toPoly do throwError "the polynomials differ:{indentExpr a}{indentExpr b}"
  let values ← (RArray.ofFn (n := atoms.size - 1 + 1) (atoms[·.1]!) (by simp)).toExpr q(ℝ) id
  return mkApp4 (.const ``eq_of_toPoly []) values (toExpr p) (toExpr q) eagerReflBoolTrue

/-! ### Facts -/

/-- The sign, as a term. -/
def signExpr : Sign → Lean.Expr
  | .zero => q(Sign.zero) | .pos => q(Sign.pos) | .nonneg => q(Sign.nonneg)
  | .nonzero => q(Sign.nonzero) | .any => q(Sign.any)

/-- That `a` has the sign, in the usual notation. -/
def signProp (a : Q(ℝ)) : Sign → Q(Prop)
  | .zero => q($a = 0) | .pos => q(0 < $a) | .nonneg => q(0 ≤ $a) | .nonzero => q($a ≠ 0)
  | .any => q(True)

/-- A real number with a proof of its sign. -/
structure Fact where
  /-- The number. -/
  value : Lean.Expr
  /-- The number, as a polynomial. -/
  poly : Poly
  /-- Its sign. -/
  sign : Sign
  /-- A proof of `sign.Holds value`. -/
  proof : Lean.Expr
  deriving Inhabited

namespace Fact

/-- Nothing is known of the number. -/
def any (value : Lean.Expr) (poly : Poly) : Fact := ⟨value, poly, .any, q(trivial)⟩

/-- The sign of a whole number that is not negative. -/
def ofNat : Nat → Fact
  | 0 => ⟨numeral 0, 0, .zero, q(Eq.refl (0 : ℝ))⟩
  | 1 => ⟨numeral 1, 1, .pos, q(Sign.Holds.one)⟩
  | k + 2 => ⟨numeral (k + 2), .num (k + 2), .pos, .app q(Sign.Holds.ofNat) (mkRawNatLit k)⟩

private def apply (rule : Name) (f g : Fact) : Lean.Expr :=
  mkApp6 (.const rule []) (signExpr f.sign) (signExpr g.sign) f.value g.value f.proof g.proof

instance : Add Fact where
  add f g := private
    ⟨plus f.value g.value, f.poly + g.poly, f.sign.add g.sign, apply ``Sign.Holds.add f g⟩

instance : Mul Fact where
  mul f g := private
    ⟨times f.value g.value, f.poly * g.poly, f.sign.mul g.sign, apply ``Sign.Holds.mul f g⟩

/-- The sign of the square. -/
def sq (f : Fact) : Fact :=
  ⟨times f.value f.value, f.poly * f.poly, f.sign.sq,
    mkApp3 (.const ``Sign.Holds.sq []) (signExpr f.sign) f.value f.proof⟩

/-- The sign of a power. -/
def pow (f : Fact) : Nat → Fact
  | 0 => ofNat 1
  | 1 => f
  | k + 2 => f.sq * f.pow k

/-- The sign of a product. -/
def prod (fs : List Fact) : Fact := fs.foldl (· * ·) (ofNat 1)

/-- A proof of a sign that this one implies. -/
def as (f : Fact) (s : Sign) : Lean.Expr :=
  mkExpectedPropHint (expectedProp := signProp f.value s) <| mkApp5
    (.const ``Sign.Holds.of_implies []) (signExpr f.sign) (signExpr s) f.value reflBoolTrue f.proof

/-- The sign of `x`, where `m * x` is the same polynomial as `f`. -/
def div (f m x : Fact) : MetaM Fact :=
  return { x with
    sign := f.sign.div m.sign
    proof := mkApp8 (.const ``Sign.Holds.div []) (signExpr f.sign) (signExpr m.sign) f.value m.value
      x.value f.proof m.proof (← ringEq (times m.value x.value) f.value) }

/-- The same fact, about another formula for the polynomial. -/
def about (f : Fact) (value : Lean.Expr) : MetaM Fact := f.div (ofNat 1) (any value f.poly)

/-- Joins two facts about the same polynomial. -/
def meet (f g : Fact) : MetaM Fact :=
  return { f with
    sign := f.sign.meet g.sign
    proof := mkApp5 (.const ``Sign.Holds.meet []) (signExpr f.sign) (signExpr g.sign) f.value
      f.proof (← g.about f.value).proof }

/-- A number is zero if neither it nor its negative is negative. -/
def squeeze (f g : Fact) : MetaM Fact :=
  return { f with
    sign := .zero
    proof := mkApp3 (.const ``Sign.Holds.zero_of_neg []) f.value (f.as .nonneg)
      ((← g.about (negative f.value)).as .nonneg) }

/-- The sign of the negative, if the number is known to be zero or not to be. -/
def neg (f : Fact) : Fact :=
  ⟨numeral (-1), -1, .nonzero, q(neg_ne_zero.2 (one_ne_zero (α := ℝ)))⟩ * f

end Fact

end Ridge.Tactic
