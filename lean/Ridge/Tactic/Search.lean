/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Ridge.Tactic.Polynomial

/-!
# The search for the sign of a polynomial

A polynomial is reduced by the known equations, and its known factors are taken out. What is left
is divided by the known inequalities, or has a square completed, until the sign of each term is
plain.

## Main definitions

* `Ridge.Tactic.assume`: adds a fact to what is known.
* `Ridge.Tactic.signOf`: looks for a proof of a sign.
-/

public meta section

open Lean Meta Qq
open Grind.CommRing (Mon Var)

namespace Ridge.Tactic

/-- The polynomial of `fact` is `scale * lead` and other terms, so that it can remove `lead`. -/
structure Rule where
  /-- An equation or an inequality. -/
  fact : Fact
  /-- The monomial that is removed. -/
  lead : Mon
  /-- The size of its coefficient, which is positive. -/
  scale : Fact
  /-- Whether that coefficient is negative. -/
  isNegative : Bool

/-- What is known in one scope. -/
structure Knowledge where
  /-- The facts other than equations. -/
  facts : List Fact := []
  /-- The equations, in the order in which they are used. -/
  rules : List Rule := []
  /-- A proof of `False`. -/
  absurd : Option Expr := none
  deriving Inhabited

/-- A number as a polynomial over a product of polynomials. -/
structure Ratio where
  /-- The number. -/
  value : Expr
  /-- The numerator. -/
  top : Fact
  /-- The denominator. -/
  bottom : Fact
  /-- The factors of the denominator, none of which is zero. -/
  factors : List Fact
  /-- A proof of `IsRatio value top.value bottom.value`. -/
  proof : Expr
  deriving Inhabited

/-- What has been found so far. -/
structure State where
  /-- The real number that each variable stands for. -/
  atoms : Array Expr := #[]
  /-- What is known in each scope. -/
  known : Array Knowledge := .replicate 4 {}
  /-- The square of each variable that is a root or an absolute value. -/
  roots : List Rule := []
  /-- The hypotheses on sums. -/
  supposed : List Fact := []
  /-- Lemmas about a sum with one term, for a design with one row or one column. -/
  single : List Expr := []
  /-- The terms of each variable that is a sum or a product. -/
  sums : List (Var × List Ratio) := []
  /-- The numbers that have been worked out, by scope. -/
  ratios : Std.HashMap (Nat × Expr) Ratio := {}
  /-- How many more steps the present search may take. -/
  steps : Nat := 0

/-- Where the search stands. -/
structure Context where
  /-- What has been found so far. -/
  state : IO.Ref State
  /-- The singular value decomposition, if there is one. -/
  svd : Expr := default
  /-- A singular direction, one in the null space of `Xᵀ`, and one in that of `X`. -/
  directions : List Expr := []
  /-- `0` for facts that hold outright, and `k + 1` for those about direction `k`. -/
  scope : Nat := 0
  /-- Whether each sum is split into sums of monomials. -/
  splitsSums : Bool := false
  /-- How many more times a goal may be replaced by others. -/
  depth : Nat := 6

/-- A search, which may fail. What it found on the way is kept. -/
abbrev SearchM := OptionT (ReaderT Context MetaM)

instance : MonadStateOf State SearchM where
  get := do (← read).state.get
  set s := do (← read).state.set s
  modifyGet f := do (← read).state.modifyGet f

/-- Fails at `none`. -/
def found {α : Type} (x : Option α) : SearchM α := OptionT.mk (pure x)

/-- Runs a search in another scope. -/
def inScope {α : Type} (scope : Nat) (x : SearchM α) : SearchM α :=
  withReader ({ · with scope }) x

/-- What may be used in the present scope. -/
def known : SearchM Knowledge := do
  let (all, scope) := ((← get).known, (← read).scope)
  let here : Knowledge := if scope = 0 then {} else all[scope]!
  return ⟨here.facts ++ all[0]!.facts, here.rules ++ all[0]!.rules, here.absurd <|> all[0]!.absurd⟩

/-- Changes what is known in the present scope. -/
def modifyKnown (f : Knowledge → Knowledge) : SearchM Unit := do
  let scope := (← read).scope
  modify fun s ↦ { s with known := s.known.modify scope f }

/-- Forgets afterwards all that was found, since it may rest on an assumption. -/
def briefly (x : SearchM Expr) : SearchM Expr := do
  let before ← get
  let result ← optional x
  set before
  found result

/-- The variable that stands for a number. -/
def variableFor (e : Expr) : SearchM Var := modifyGet fun s ↦
  (s.atoms.idxOf? e).elim (s.atoms.size, { s with atoms := s.atoms.push e }) (·, s)

/-- The polynomial as a real number, of unknown sign. -/
def unsigned (p : Poly) : SearchM Fact := return .any (denote (← get).atoms p) p

/-- Tells whether a variable depends on a direction. -/
def isLocal : SearchM (Var → Bool) := do
  let (atoms, directions) := ((← get).atoms, (← read).directions)
  return fun x ↦ directions.any (atoms[x]!.containsFVar ·.fvarId!)

/-- Fails unless the fact has the sign. -/
def Fact.require (f : Fact) (want : Sign) : SearchM Fact := guard (f.sign.implies want) *> pure f

/-- What is known of a variable by itself. -/
def signOfVariable (x : Var) : SearchM Fact := do
  found ((← known).facts.find? (·.poly == .ofVar x)) <|> unsigned (.ofVar x)

/-- The sign of a polynomial, if no term can be negative. -/
def byTerms (p : Poly) (want : Sign) : SearchM Fact := do
  guard ((terms p).all (·.1 > 0))
  let each ← (terms p).mapM fun (k, m) ↦ do
    let factors ← (powers m).mapM fun x ↦ return (← signOfVariable x.x).pow x.k
    (factors.foldl (· * ·) (Fact.ofNat k.toNat)).require .nonneg
  (each.foldl (· + ·) (Fact.ofNat 0)).require want

/-- The factors of a polynomial that are known to have the sign, and the rest of it. -/
def knownFactors (p : Poly) (want : Sign) : SearchM (List Fact × Poly) := do
  if p.isZero then return ([], p)
  let size := p.gcdCoeffs
  let mut factors := if size = 1 then [] else [Fact.ofNat size]
  let mut rest := p.divConst size
  let own ← (powers (content (terms p))).mapM (signOfVariable ·.x)
  for f in own ++ (← known).facts.filter (·.poly.numTerms > 1) do
    let f := if f.sign.implies want then f else f.sq
    while f.sign.implies want do
      let some quotient := divide? rest f.poly | break
      (factors, rest) := (f :: factors, quotient)
  return (factors, rest)

/-- The rule that removes the highest power of `x`, if its coefficient has a plain sign. -/
def ruleFor (fact : Fact) (x : Var) : SearchM Rule := do
  let lead := monomial [⟨x, fact.poly.maxDegreeOf x⟩]
  let slope := (divMon fact.poly lead).1
  let isNegative := slope.lc < 0
  let (factors, rest) ← knownFactors (if isNegative then -slope else slope) .pos
  return ⟨fact, lead, .prod factors * (← byTerms rest .pos), isNegative⟩

/-- A positive `m`, and `q` and `r` such that `m * p = q * rule.fact + r`. -/
partial def Rule.divide (rule : Rule) (p : Poly) : Fact × Poly × Poly :=
  let a := (divMon p rule.lead).1
  if a.isZero then (.ofNat 1, 0, p) else
    let a := if rule.isNegative then -a else a
    let (m, a) := (divide? a rule.scale.poly).elim (rule.scale, a) (.ofNat 1, ·)
    let (m', q, r) := rule.divide (m.poly * p - a * rule.fact.poly)
    (m' * m, m'.poly * a + q, r)

/-- `scale * p = rest + zero`, for some `p`. -/
structure Reduced where
  /-- A positive factor. -/
  scale : Fact
  /-- What is left. -/
  rest : Poly
  /-- A combination of equations. -/
  zero : Fact

/-- Takes multiples of the equations away. -/
def reduce (rules : List Rule) (p : Poly) : SearchM Reduced :=
  (rules ++ rules).foldlM (init := ⟨.ofNat 1, p, .ofNat 0⟩) fun old rule ↦ do
    let (m, q, r) := rule.divide old.rest
    if q.isZero then return old
    return ⟨m * old.scale, r, m * old.zero + (← unsigned q) * rule.fact⟩

/-- The sign of `p`, from that of what is left of it. -/
def Reduced.lift (r : Reduced) (p : Poly) (rest : Fact) : SearchM Fact := do
  (rest + r.zero).div r.scale (← unsigned p)

/-- Whether one of a few points meets the facts and shows the polynomial to be negative. -/
private def isRefuted (p : Poly) (facts : List Fact) : SearchM Bool := do
  let signed := (← known).facts.filter (·.sign != .nonzero) |>.map (·.poly)
  return (List.range 12).any fun seed ↦
    let point (x : Var) : Int :=
      let h := (mixHash (hash seed) (hash x)).toNat / 64
      #[1, 2, 5, 37, 1000][h % 5]! * if h % 2 = 0 || signed.contains (.ofVar x) then 1 else -1
    valueAt point p < 0 && facts.all (valueAt point ·.poly ≥ 0)

/-- Shows that a polynomial is positive, or not negative, from some of the inequalities. -/
private partial def order (p : Poly) (want : Sign) (facts : List Fact) : SearchM Fact :=
  byTerms p want <|> do
    guard ((← modifyGet fun s ↦ (s.steps, { s with steps := s.steps - 1 })) > 0)
    let (factors, p) ← knownFactors p want
    let rest ← byTerms p want <|> do
      guard !(← isRefuted p facts)
      (unknowns p).firstM (byPowers p) <|> facts.firstM (byDivision p)
    return .prod factors * rest
where
  /-- `a * f + b`, where `f` is not negative and `a` and `b` are shown not to be. -/
  combination (a : Poly) (f : Fact) (b : Poly) (others : List Fact) : SearchM Fact := do
    let last ← order b want others <|> (guard (want == .pos && f.sign == .pos) *>
      order b .nonneg others)
    return (← order a (if last.sign.implies want then .nonneg else want) facts) * f + last
  byPowers (p : Poly) (x : Var) : SearchM Fact := do
    let (k, base) := (p.maxDegreeOf x, ← signOfVariable x)
    guard (k % 2 = 0)
    let (a, lower) := divMon p (monomial [⟨x, k⟩])
    let (b, c) := divMon lower (monomial [⟨x, k / 2⟩])
    (guard (!base.sign.implies .nonneg && b.isZero) *> combination a (base.pow k) c facts) <|> do
      guard (!b.isZero && b.maxDegreeOf x = 0 && c.maxDegreeOf x = 0)
      let scale ← order (4 * a) .pos facts
      let square := (← unsigned (2 * a * (base.pow (k / 2)).poly + b)).sq
      (square + (← order (4 * a * c - b * b) want facts)).div scale (← unsigned p)
  byDivision (p : Poly) (f : Fact) : SearchM Fact :=
    ((unknowns f.poly).filter (p.maxDegreeOf · > 0)).firstM fun x ↦ do
      let (m, q, r) := (← ruleFor f x).divide p
      guard !q.isZero
      (← combination q f r (facts.filter (·.poly != f.poly))).div m (← unsigned p)

private def withoutEquations (p : Poly) (want : Sign) : SearchM Fact := do
  let facts := (← known).facts.filter fun f ↦
    f.sign != .nonzero && (terms f.poly).any (·.1 < 0)
  modify ({ · with steps := 60 })
  match want with
  | .zero => guard p.isZero *> pure (.ofNat 0)
  | .nonzero =>
    let (factors, rest) ← knownFactors p .nonzero
    return .prod factors * (← order rest .pos facts <|> Fact.neg <$> order (-rest) .pos facts)
  | _ => order p want facts

/-- Looks for a proof that the polynomial has the sign, with each variable taken as it is. -/
def signOf (p : Poly) (want : Sign) : SearchM Fact := do
  let known ← known
  if let some (absurd : Q(False)) := known.absurd then
    let fact ← unsigned p
    have goal := signProp fact.value want
    return { fact with sign := want, proof := q(False.elim (C := $goal) $absurd) }
  withoutEquations p want <|> do
    let r ← reduce (known.rules ++ (← get).roots) p
    guard (r.rest != p)
    r.lift p (← withoutEquations r.rest want)

private def contradiction (f : Fact) : SearchM Expr := do
  let apply (a b : Expr) := pure (Expr.app a b)
  match f.sign with
  | .zero => apply ((← (← signOf f.poly .nonzero).about f.value).as .nonzero) f.proof
  | .nonzero => apply f.proof ((← (← signOf f.poly .zero).about f.value).as .zero)
  | sign =>
    let zero ← (f + (← signOf (-f.poly) (if sign == .pos then .nonneg else .pos))).about (numeral 0)
    apply (zero.as .nonzero) q(Eq.refl (0 : ℝ))

/-- Adds a fact to the list, together with what was known of the same polynomial. -/
def note (f : Fact) : SearchM Unit := do
  let other := (← known).facts.find? (·.poly == f.poly)
  let f ← other.elim (pure f) (f.meet ·)
  modifyKnown fun k ↦ { k with facts := f :: k.facts.filter (·.poly != f.poly) }

private def addEquation (f : Fact) : SearchM Unit := do
  let r ← reduce (← known).rules f.poly
  let (factors, p) ← knownFactors r.rest .nonzero
  let f ← (r.scale * f + r.zero.neg).div (.prod factors) (← unsigned p)
  let (locals, globals) := (unknowns p).partition (← isLocal)
  let rule ← (if locals.isEmpty then globals else locals).firstM (ruleFor f) <|>
    pure ⟨f, p.lm, .ofNat p.lc.natAbs, p.lc < 0⟩
  modifyKnown fun k ↦ { k with rules := k.rules ++ [rule] }

/-- A product that is not zero has no factor that is, and those cancel from equations. -/
private def addNonzero (f : Fact) : SearchM Unit := do
  let (factors, p) ← knownFactors f.poly .nonzero
  let m := content (terms p)
  for q in (divMon p m).1 :: (powers m).map (.ofVar ·.x) do
    let q := if q.lc < 0 then -q else q
    let some other := divide? f.poly q | continue
    if q.degree = 0 || factors.any (·.poly == q) then continue
    let nonzero ← f.div (← unsigned other) (← unsigned q)
    note (← (do nonzero.meet (← signOf q .nonneg)) <|> pure nonzero)
  -- An equation such as `v * (d - c) = 0` may now bound `c`, from both sides.
  for rule in (← known).rules do
    let (factors, rest) ← knownFactors rule.fact.poly .nonzero
    if factors.any (·.sign == .nonzero) then
      let zero ← rule.fact.div (.prod factors) (← unsigned rest)
      [zero, zero.neg].forM note

/-- Adds a fact to what is known in the present scope. -/
def assume (f : Fact) : SearchM Unit :=
  discard (signOf f.poly f.sign) <|> do
    if let some absurd ← optional (contradiction f) then
      modifyKnown ({ · with absurd })
    else if f.sign == .zero then addEquation f
    else if f.sign == .nonzero then addNonzero f
    else if let some opposite ← optional (signOf (-f.poly) .nonneg) then
      addEquation (← f.squeeze opposite)
    else
      let (factors, p) ← knownFactors f.poly .pos
      note (← f.div (.prod factors) (← unsigned p))

end Ridge.Tactic
