/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Ridge.Tactic.Search

/-!
# Real numbers as quotients of polynomials

Denominators are kept as lists of factors, each with a proof that it is not zero, and are cancelled
by trial division. A relation between numbers is then the sign of one polynomial.

## Main definitions

* `Ridge.Tactic.ratio`: works out a number.
* `Ridge.Tactic.proveProp`, `Ridge.Tactic.supposeProp`: prove and assume relations between numbers,
  also for each direction of a singular value decomposition.
-/

public meta section

open Lean Meta Qq

namespace Ridge.Tactic

/-- The rules for sums, products and roots, which use those of this file in turn. -/
structure Rules where
  /-- Shows that a polynomial which does not depend on a direction has a sign. -/
  prove : Poly → Sign → SearchM Fact
  /-- Assumes a fact that does not depend on a direction. -/
  suppose : Fact → SearchM Unit
  /-- Works out a number that is not given by arithmetic. -/
  atom : Expr → SearchM Ratio
  deriving Inhabited

namespace Ratio

private def parts (r : Ratio) : Array Expr := #[r.value, r.top.value, r.bottom.value]

/-- A number that is a polynomial as it stands. -/
def ofPoly (value : Expr) (p : Poly) : Ratio :=
  ⟨value, .any value p, .ofNat 1, [], .app (.const ``IsRatio.self []) value⟩

/-- The same ratio, for a number that `proof` equates with this one. -/
def rewrite (r : Ratio) (value proof : Expr) : Ratio :=
  let proof := mkAppN (.const ``IsRatio.of_eq []) (r.parts ++ #[value, proof, r.proof])
  { r with value, proof }

/-- The same number, as another quotient. -/
def change (r : Ratio) (top : Poly) (factors : List Fact) : SearchM Ratio := do
  let (top, bottom) := (← unsigned top, Fact.prod factors)
  let same ← ringEq (times r.top.value bottom.value) (times top.value r.bottom.value)
  let proof := mkAppN (.const ``IsRatio.change [])
    (r.parts ++ #[top.value, bottom.value, r.proof, bottom.as .nonzero, same])
  return { r with top, bottom, factors, proof }

/-- Given that the number is `top` over `factors`, cancels all that it can. -/
private def cancel (r : Ratio) (top : Poly) (factors : List Fact) : SearchM Ratio :=
  let (top, factors) := factors.foldr (init := (top, [])) fun f (top, kept) ↦
    (divide? top f.poly).elim (top, f :: kept) (·, kept)
  if top == r.top.poly && !top.isZero then pure { r with factors } else r.change top factors

private def join (rule : Name) (value : Expr) (top : Fact) (x y : Ratio) : Ratio :=
  ⟨value, top, x.bottom * y.bottom, x.factors ++ y.factors,
    mkAppN (.const rule []) (x.parts ++ y.parts ++ #[x.proof, y.proof])⟩

/-- The sum, over the least common denominator. -/
def add (x y : Ratio) : SearchM Ratio :=
  let without (fs gs : List Fact) := gs.foldl (fun fs g ↦ fs.eraseP (·.poly == g.poly)) fs
  let (ours, theirs) := (without x.factors y.factors, without y.factors x.factors)
  (join ``IsRatio.add (plus x.value y.value) (x.top * y.bottom + y.top * x.bottom) x y).cancel
    (x.top * .prod theirs + y.top * .prod ours).poly (x.factors ++ theirs)

/-- The product. -/
def mul (x y : Ratio) : SearchM Ratio :=
  let r := join ``IsRatio.mul (times x.value y.value) (x.top * y.top) x y
  r.cancel r.top.poly r.factors

/-- The negative. -/
def neg (x : Ratio) : Ratio :=
  { x with
    value := negative x.value, top := .any (negative x.top.value) (-x.top.poly)
    proof := mkAppN (.const ``IsRatio.neg []) (x.parts.push x.proof) }

/-- The same number, over a positive denominator. -/
def overPositive (r : Ratio) : SearchM Ratio :=
  let (positive, others) := r.factors.partition (·.sign == .pos)
  if others.isEmpty then pure r
  else r.change (r.top * .prod others).poly (positive ++ others.map (·.sq))

/-- That `value * bottom - top` is zero, where `value` is the polynomial `p`. -/
def gap (r : Ratio) (p : Poly) : Fact :=
  ⟨minus (times r.value r.bottom.value) r.top.value, p * r.bottom.poly - r.top.poly, .zero,
    mkAppN (.const ``IsRatio.gap []) (r.parts.push r.proof)⟩

end Ratio

variable (rules : Rules)

/-- Shows a sign by all the rules of the present scope. -/
def proveSign (p : Poly) (want : Sign) : SearchM Fact := do
  if (← read).scope = 0 then rules.prove p want else signOf p want

private def inverse (x : Ratio) : SearchM Ratio := do
  let (known, rest) ← knownFactors x.top.poly .nonzero
  let learn : SearchM (List Fact) := do
    let f ← proveSign rules rest .pos <|> proveSign rules (-rest) .pos <|>
      proveSign rules (if rest.lc < 0 then -rest else rest) .nonzero
    note f
    return [f]
  let isGlobal := !(unknowns rest).any (← isLocal)
  let factors := known ++ (← if rest.degree = 0 then guard (!rest.isZero) *> pure []
    else (guard isGlobal *> inScope 0 learn) <|> learn)
  let whole := Fact.prod factors
  let turned := whole.poly != x.top.poly
  let bottom ← (if turned then whole.neg else whole).about x.top.value
  have value : Q(ℝ) := x.value
  let proof := mkAppN (.const ``IsRatio.inv []) (x.parts ++ #[x.proof, bottom.as .nonzero])
  Ratio.change ⟨q($value⁻¹), x.bottom, bottom, factors, proof⟩
    (if turned then -x.bottom.poly else x.bottom.poly) factors

/-- Works out a real number as a quotient of polynomials. -/
partial def ratio (e : Expr) : SearchM Ratio := do
  let { scope, directions, .. } ← read
  if let some r := (← get).ratios[(scope, e)]? then return r
  checkSystem "ridge"
  let r ← if let some (absurd : Q(False)) := (← known).absurd then
      have e : Q(ℝ) := e
      pure <| (Ratio.ofPoly (numeral 0) 0).rewrite e q(False.elim (C := $e = 0) $absurd)
    else (guard (scope != 0 && !directions.any (e.containsFVar ·.fvarId!)) *> inScope 0 (ratio e))
      <|> work e.headBeta.consumeMData
  modify fun s ↦ { s with ratios := s.ratios.insert (scope, e) { r with value := e } }
  return { r with value := e }
where
  /-- By the outermost operation. -/
  work (e : Expr) : SearchM Ratio := do
    let via {a b : Q(ℝ)} (h : Q($a = $b)) := return (← ratio b).rewrite e h
    match e.getAppFnArgs with
    | (``HAdd.hAdd, #[_, _, _, _, a, b]) => (← ratio a).add (← ratio b)
    | (``HMul.hMul, #[_, _, _, _, a, b]) => (← ratio a).mul (← ratio b)
    | (``Neg.neg, #[_, _, a]) => return (← ratio a).neg
    | (``HSub.hSub, #[_, _, _, _, (a : Q(ℝ)), (b : Q(ℝ))]) => via q(sub_eq_add_neg $a $b)
    | (``HDiv.hDiv, #[_, _, _, _, (a : Q(ℝ)), (b : Q(ℝ))]) => via q(div_eq_mul_inv $a $b)
    | (``Inv.inv, #[_, _, x]) =>
      match x.getAppFnArgs with
      | (``HMul.hMul, #[_, _, _, _, (a : Q(ℝ)), (b : Q(ℝ))]) => via q(mul_inv $a $b)
      | (``HPow.hPow, #[_, .const ``Nat _, _, _, (a : Q(ℝ)), (k : Q(ℕ))]) =>
        if k.nat?.isSome then via q((inv_pow $a $k).symm) else inverse rules (← ratio x)
      | _ => inverse rules (← ratio x)
    | (``HPow.hPow, #[_, .const ``Nat _, _, _, (a : Q(ℝ)), k]) =>
      match k.nat? with
      | none => rules.atom e
      | some 0 => via q(pow_zero $a)
      | some (k + 1) =>
        have k : Q(ℕ) := mkNatLit k
        via q(pow_succ $a $k)
    | _ => e.nat?.elim (rules.atom e) fun k ↦ pure (.ofPoly e (.num k))

/-- A proof that a number has the sign, in the usual notation. -/
def proveNumber (e : Expr) (want : Sign) : SearchM Expr := do
  let r ← ratio rules e
  let r ← if want == .zero || want == .nonzero then pure r else r.overPositive
  let top ← (← proveSign rules r.top.poly want).about r.top.value
  let proof := mkAppN (.const ``IsRatio.sign [])
    (r.parts ++ #[signExpr want, signExpr r.bottom.sign, r.proof, top.as want, r.bottom.proof])
  return Fact.as ⟨e, 0, want.div r.bottom.sign, proof⟩ want

/-- For a relation between real numbers, a proof that it is a sign of their difference. -/
private def asSign (p : Expr) : Option (Expr × Sign × Expr) :=
  match p.getAppFnArgs, p.not?.bind (·.eq?) with
  | (``Eq, #[.const ``Real _, (a : Q(ℝ)), (b : Q(ℝ))]), _ =>
    some (minus a b, .zero, q(sub_eq_zero (a := $a) (b := $b)))
  | _, some (.const ``Real _, (a : Q(ℝ)), (b : Q(ℝ))) =>
    some (minus a b, .nonzero, q(sub_ne_zero (a := $a) (b := $b)))
  | (``LE.le, #[.const ``Real _, _, (a : Q(ℝ)), (b : Q(ℝ))]), _ =>
    some (minus b a, .nonneg, q(sub_nonneg (a := $b) (b := $a)))
  | (``LT.lt, #[.const ``Real _, _, (a : Q(ℝ)), (b : Q(ℝ))]), _ =>
    some (minus b a, .pos, q(sub_pos (a := $b) (b := $a)))
  | _, _ => none

/-- The sign of a polynomial, from a proof of a relation between numbers. -/
def factOf (proof : Expr) : SearchM Fact := do
  let p ← whnfR (← inferType proof)
  let (e, sign, same) ← found (asSign p)
  let r ← ratio rules e
  let r ← if sign == .zero || sign == .nonzero then pure r else r.overPositive
  let f := Fact.mk e 0 sign (mkApp4 (.const ``Iff.mpr []) (signProp e sign) p same proof) * r.bottom
  return { r.top with
    sign := f.sign
    proof := mkAppN (.const ``IsRatio.top []) (r.parts ++ #[signExpr f.sign, r.proof, f.proof]) }

/-- Runs `k` on the direction of this type, in its scope. -/
private def atDirection {α : Type} (type : Expr) (k : Expr → SearchM α) : SearchM α := do
  (← read).directions.zipIdx.firstM fun (j, place) ↦ do
    guard (← withReducible <| isDefEq (← inferType j) type)
    inScope (place + 1) (k j)

/-- Assumes as much of what is proved as can be understood. -/
partial def supposeProp (proof : Expr) : SearchM Unit := discard <| optional do
  let p ← whnfR (← inferType proof)
  if let some (a, b) := p.and? then
    supposeProp (mkApp3 (.const ``And.left []) a b proof)
    supposeProp (mkApp3 (.const ``And.right []) a b proof)
  else if p.isForall then atDirection p.bindingDomain! (supposeProp <| proof.app ·)
  else
    let f ← factOf rules proof
    if (← read).scope = 0 then rules.suppose f else assume f

/-- Looks for a proof of a proposition about real numbers. -/
partial def proveProp (goal : Expr) : SearchM Expr := do
  let p ← whnfR goal
  if p.isTrue then return q(trivial)
  if let some (a, b) := p.and? then
    return mkApp4 (.const ``And.intro []) a b (← proveProp a) (← proveProp b)
  if let some (a, b) := p.app2? ``Or then
    return ← mkApp3 (.const ``Or.inl []) a b <$> proveProp a <|>
      mkApp3 (.const ``Or.inr []) a b <$> proveProp b
  if let .forallE name type body _ := p then
    let under (x : Expr) := do mkLambdaFVars #[x] (← proveProp (body.instantiate1 x))
    if type.isAppOf ``Fin then return ← atDirection type under
    return ← briefly <| withLocalDeclD name type fun x ↦ supposeProp rules x *> under x
  let (e, sign, same) ← found (asSign p)
  return mkApp4 (.const ``Iff.mp []) (signProp e sign) p same (← proveNumber rules e sign)

/-- Applies a proof to proofs of its next `count` hypotheses. -/
def discharge (proof : Expr) : (count : Nat := 1) → SearchM Expr
  | 0 => pure proof
  | k + 1 => do
    discharge (proof.app (← proveProp rules (← whnfR (← inferType proof)).bindingDomain!)) k

end Ridge.Tactic
