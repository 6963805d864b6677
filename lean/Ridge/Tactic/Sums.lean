/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Ridge.Tactic.Ratio
public import Ridge.Tactic.Totals

/-!
# Sums and products as variables

Each sum or product over the directions of a singular value decomposition is one variable, shared by
all that have the same terms. A second way splits each sum into partial fractions and monomials,
which brings out the linear relations among them.

## Main definitions

* `Ridge.Tactic.atom`: works out a sum, a product, a root or an absolute value.
* `Ridge.Tactic.collect`: writes a linear combination of sums as one sum.
-/

public meta section

open Lean Meta Qq
open Grind.CommRing (Mon Var)

namespace Ridge.Tactic

variable (rules : Rules)

/-- Tells whether a variable is an application of `head`. -/
def isAtomOf (head : Name) : SearchM (Var → Bool) := do
  let atoms := (← get).atoms
  return (atoms[·]!.isAppOf head)

/-- The proof that a variable is equal to itself, which is how a lemma is told its terms. -/
def definition (x : Var) : SearchM Expr := do mkEqRefl (← get).atoms[x]!

/-- Maps over the three families of directions, each in its scope. -/
def mapFamilies {α β : Type} (xs : List α) (f : α → SearchM β) : SearchM (List β) :=
  xs.zipIdx.mapM fun (x, place) ↦ inScope (place + 1) (f x)

/-- The three terms of a sum or a product. -/
def termsOf (e : Expr) : SearchM (List Ratio) := do
  let functions := e.getAppArgs.toList.drop (e.getAppNumArgs - 3)
  mapFamilies (functions.zip (← read).directions) fun (f, j) ↦ ratio rules (f.beta #[j])

/-- The sum of these three terms. -/
def totalOf (terms : List Expr) : SearchM Expr := do
  let functions ← (terms.zip (← read).directions).mapM fun (t, j) ↦ mkLambdaFVars #[j] t
  mkAppM ``SVD.total ((← read).svd :: functions).toArray

/-- A proof that a linear combination of sums is one sum. -/
def collect (parts : List (Expr × Var)) : SearchM Expr := do
  parts.foldlM (init := ← mkAppM ``SVD.total_nil #[(← read).svd]) fun rest (c, x) ↦ do
    mkAppM ``SVD.total_cons #[c, ← definition x, rest]

/-- The sums in a polynomial. -/
def sumsIn (p : Poly) : SearchM (List Var) := return (unknowns p).filter (← isAtomOf ``SVD.total)

/-- The weight of each sum, and what is left. Of a product of sums, the earliest is taken. -/
def weights (p : Poly) (sums : List Var) : List (Poly × Var) × Poly :=
  sums.foldl (init := ([], p)) fun (parts, rest) x ↦
    let (weight, rest) := divMon rest (.ofVar x)
    (if weight.isZero then parts else (weight, x) :: parts, rest)

/-- Works out a number, with several sums as one, so that its square is plainly that of a sum. -/
def asOneSum (e : Expr) : SearchM Ratio := do
  let r ← ratio rules e
  let (parts, rest) := weights r.top.poly (← sumsIn r.top.poly)
  unless r.factors.isEmpty && rest.isZero && parts.length > 1 && parts.all (·.1.degree = 0) do
    return r
  let sum := (← inferType (← collect (parts.map fun (c, x) ↦ (numeral c.lc, x)))).appArg!
  return (← ratio rules sum).rewrite e (← proveProp rules (← mkEq e sum))

/-- With one row or one column, a sum is its only term. -/
def noteSingle (x : Var) : SearchM Unit := do
  for size in (← get).single do
    discard <| optional do supposeProp rules (← discharge rules (← mkAppM' size #[← definition x]))

/-- The variable for a sum or a product. A new one is given its sign. -/
private def variableWithTerms (e : Expr) : SearchM Var := do
  let (terms, isSum) := (← termsOf rules e, e.isAppOf ``SVD.total)
  let key (terms : List Ratio) := terms.map fun t ↦ (t.top.poly, t.bottom.poly)
  let isAlike ← isAtomOf e.getAppFn.constName!
  if let some (x, _) := (← get).sums.find? fun (x, ts) ↦ isAlike x && key ts == key terms then
    return x
  let x ← variableFor e
  modify fun s ↦ { s with sums := (x, terms) :: s.sums.filter (·.1 != x) }
  let signs := if isSum then [(``SVD.total_nonneg, Sign.nonneg)] else
    [(``SVD.product_pos, .pos), (``SVD.product_nonneg, .nonneg), (``SVD.product_ne_zero, .nonzero)]
  discard <| optional <| signs.firstM fun (rule, sign) ↦ do
    note ⟨e, .ofVar x, sign, ← discharge rules (← mkAppM rule #[← definition x])⟩
  if isSum then noteSingle rules x
  return x

private def quotient (top : Poly) (bottom : List Expr) : SearchM Expr :=
  return bottom.foldl (over · ·) (← unsigned top).value

/-- A sum as one multiple of a sum, whose terms have no other sum as a common factor. -/
private def asMultiple (e : Expr) (ts : List Ratio) : SearchM (List (Expr × Expr)) := do
  let all := ts.flatMap (terms ·.top.poly)
  let (lead, _) :: _ := all | return []
  let isSum ← isAtomOf ``SVD.total
  let common := ofTerms [(lead.sign * all.foldl (fun g t ↦ t.1.gcd g) 0,
    monomial ((powers (content all)).filter (isSum ·.x)))]
  if common == 1 then return [(numeral 1, e)]
  let rest ← ts.mapM fun t ↦ do
    quotient (← found (divide? t.top.poly common)) (t.factors.map (·.value))
  return [((← unsigned common).value, ← totalOf rest)]

/-- `top / (outer * kept * factors)` as partial fractions, each with its `outer` and `kept`. -/
private def fractions (top : Poly) (outer kept : List Expr) :
    List Fact → SearchM (List (Poly × List Expr × List Expr))
  | [] => pure [(top, outer, kept)]
  | f :: factors => do
    let isLocal ← isLocal
    let some x := (unknowns f.poly).find? isLocal | fractions top (f.value :: outer) kept factors
    (do let (m, q, r) := (← ruleFor f x).divide top
        guard (!q.isZero && !(unknowns m.poly).any isLocal)
        return (← fractions q (m.value :: outer) kept factors) ++
          (← fractions r (m.value :: outer) (f.value :: kept) factors))
      <|> fractions top outer (f.value :: kept) factors

/-- A term as a linear combination of sums of monomials, once the equations are used. -/
private def asMonomials (t : Ratio) : SearchM (List (Expr × Expr)) := do
  let scope := (← read).scope
  -- Where the term is not zero, neither are the factors that it shares with an equation.
  let equations ← (← get).known[scope]!.rules.mapM fun rule ↦ do
    let m := content (terms rule.fact.poly)
    let f := { rule.fact with poly := (divMon rule.fact.poly m).1 }
    let usable := m.degree > 0 && m.divides (content (terms t.top.poly))
    ((unknowns f.poly).filter (← isLocal)).firstM (guard usable *> ruleFor f ·) <|> pure rule
  let reduced (p : Poly) := do
    let r ← reduce equations p
    quotient r.rest [r.scale.value]
  let simpler := (← t.factors.mapM (reduced ·.poly)).foldl (over · ·) (← reduced t.top.poly)
  let t ← ratio rules simpler <|> pure t
  (← fractions t.top.poly [] [] t.factors).flatMapM fun (top, outer, kept) ↦ do
    (coefficients top (← isLocal)).mapM fun (m, c) ↦ do
      let term ← quotient (ofTerms [(1, m)]) kept
      return (← quotient c outer, ← totalOf ((List.replicate 3 (numeral 0)).set (scope - 1) term))

private def asVariable (x : Var) : SearchM Ratio := return .ofPoly (← get).atoms[x]! (.ofVar x)

private def total (e : Expr) : SearchM Ratio := do
  let terms ← termsOf rules e
  let pieces ← if (← read).splitsSums then List.flatten <$> mapFamilies terms (asMonomials rules)
    else asMultiple e terms
  let parts ← pieces.mapM fun (c, sum) ↦ return (c, ← variableWithTerms rules sum)
  if let [(c, x)] := parts then
    if c == numeral 1 && (← get).atoms[x]! == e then return ← asVariable x
  let same ← discharge rules (← mkAppM ``SVD.total_eq #[← mkEqRefl e, ← collect parts])
  let whole ← parts.foldlM (init := .ofPoly (numeral 0) 0) fun rest (c, x) ↦ do
    (← (← ratio rules c).mul (← asVariable x)).add rest
  return whole.rewrite e same

private def product (e : Expr) : SearchM Ratio := do
  let x ← variableWithTerms rules e
  if (← get).atoms[x]! == e then return ← asVariable x
  let same ← discharge rules (← mkAppM ``SVD.product_eq #[← mkEqRefl e, ← definition x])
  return (← asVariable x).rewrite e same

/-- A number that is not negative, from the proofs of that and of its square. -/
private def root (e : Expr) (square : Ratio) (nonneg same : Expr) : SearchM Ratio := do
  let r ← square.overPositive
  let x ← variableFor e
  let f : Fact := ⟨e, .ofVar x, .nonneg, nonneg⟩
  note f
  let rule := Rule.mk ((r.rewrite (times e e) same).gap f.sq.poly) f.sq.poly.lm r.bottom false
  modify fun s ↦ { s with roots := rule :: s.roots.filter (·.lead != rule.lead) }
  discard <| optional do note (← (← signOf f.sq.poly .pos).div f (.any e f.poly))
  asVariable x

/-- Works out a number that is not given by arithmetic. -/
def atom (e : Expr) : SearchM Ratio := do
  let outright (x : SearchM Ratio) := do guard ((← read).scope = 0); x
  match e.getAppFnArgs with
  | (``SVD.total, _) => outright (total rules e)
  | (``SVD.product, _) => outright (product rules e)
  | (``Real.sqrt, #[(a : Q(ℝ))]) => outright do
    let h : Q(0 ≤ $a) ← proveNumber rules a .nonneg
    root e (← ratio rules a) q(Real.sqrt_nonneg $a) q(Real.mul_self_sqrt $h)
  | (``abs, #[_, _, _, (a : Q(ℝ))]) => outright do
    let r ← asOneSum rules a
    root e (← r.mul r) q(abs_nonneg $a) q(abs_mul_abs_self $a)
  | (``SVD.counts, #[(a : Q(ℝ))]) =>
    [(0, q(SVD.counts_of_eq $a)), (1, q(SVD.counts_of_ne $a))].firstM fun ((k : Int), (h : Expr)) ↦
      return (Ratio.ofPoly (numeral k) (.num k)).rewrite e (← discharge rules h)
  | _ => asVariable (← variableFor e)

end Ridge.Tactic
