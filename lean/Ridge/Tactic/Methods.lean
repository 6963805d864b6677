/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Ridge.Tactic.Sums

/-!
# The sign of a polynomial in sums, products and roots

A root is squared away. A combination of sums, less a multiple of a hypothesis, is made one sum and
is looked at term by term, and so is a difference of two products. The square of a sum is bounded by
the Cauchy–Schwarz inequality.

## Main definitions

* `Ridge.Tactic.rules`: all these methods, and the use of hypotheses.
-/

public meta section

open Lean Meta Qq
open Grind.CommRing (Mon Var)

namespace Ridge.Tactic

section

variable (rules : Rules) (p : Poly) (want : Sign)

/-- A combination of sums, with a proof that it is one sum. -/
private def collected (parts : List (Poly × Var)) : SearchM (Fact × Expr) := do
  let proof ← collect (← parts.mapM fun (c, x) ↦ return ((← unsigned c).value, x))
  let poly := parts.foldl (fun sum (c, x) ↦ sum + c * .ofVar x) (0 : Poly)
  return (.any (← inferType proof).appFn!.appArg! poly, proof)

/-- Completes a lemma that needs a sum which is not zero, and facts on where its terms are not. -/
private def withWitness (rule : Expr) : SearchM Expr := do
  ((← known).facts ++ (← get).supposed).firstM fun f ↦ do
    let (sum, same) ← collected (weights f.poly (← sumsIn f.poly)).1
    let nonzero ← (← signOf sum.poly .nonzero).about sum.value
    discharge rules (← mkAppM' rule #[same, nonzero.as .nonzero])

/-- A sum that is left as a factor is at least each of its terms, if none is negative. -/
private def boundTerms (x : Var) : SearchM Unit := discard <| optional do
  let rule ← mkAppM ``SVD.term_le #[q(le_refl (0 : ℝ)), ← definition x]
  supposeProp rules (← discharge rules rule)

private def oneSum (sums : List Var) : SearchM Fact := do
  let (parts, constant) := weights p sums
  let weak := if want == .zero then want else .nonneg
  let constant ← signOf constant want <|> signOf constant weak
  let (sum, same) ← collected parts
  let kept := (← parts.flatMapM (sumsIn ·.1)).eraseDups
  let sign := if constant.sign.implies want then weak else want
  let proof ← briefly do
    if want != .zero then kept.forM (boundTerms rules)
    match sign with
    | .zero => discharge rules (← mkAppM ``SVD.total_eq_zero #[same])
    | .pos => withWitness rules (← discharge rules (← mkAppM ``SVD.total_pos #[same]))
    | _ => discharge rules (← mkAppM ``SVD.total_nonneg #[same])
  return { sum with sign, proof } + constant

private def termwise : SearchM Fact := signOf p want <|> do
  let sums ← sumsIn p
  guard !sums.isEmpty
  let isLinear := (coefficients p sums.contains).all (·.1.degree ≤ 1)
  let orders := if isLinear then [sums] else sums.map fun x ↦ sums.erase x ++ [x]
  orders.firstM (oneSum rules p want)

/-- Takes a multiple of a hypothesis away, and looks at the terms of what is left. -/
private def byHypothesis (h : Fact) : SearchM Fact := do
  guard (h.sign == .zero || (want != .zero && h.sign != .nonzero))
  let isSum ← isAtomOf ``SVD.total
  let (ours, theirs) := (coefficients p isSum, coefficients h.poly isSum)
  let cancelling := theirs.filterMap fun (m, b) ↦
    (ours.lookup m).map fun a ↦ if b.lc < 0 then (-b, -a) else (b, a)
  let positive := (← known).facts.filter fun f ↦
    f.poly.degree = 1 && f.poly.numTerms = 1 && f.sign == .pos && !(unknowns f.poly).any isSum
  let sizes : List Poly := if (← sumsIn h.poly).length < 2 then [] else 1 :: positive.map (·.poly)
  let sizes := if h.sign == .zero then sizes ++ sizes.map (-·) else sizes
  (cancelling ++ sizes.map ((1 : Poly), ·)).eraseDups.firstM fun (m, w) ↦ do
    let scale ← signOf m .pos
    let used := h * (← if h.sign == .zero then unsigned w else signOf w .pos <|> signOf w .nonneg)
    let rest ← termwise rules (m * p - used.poly) (if used.sign == .pos then .nonneg else want)
    (rest + used).div scale (← unsigned p)

/-- What the equations in one direction say, such as a bound on an eigenvalue. -/
private def byDirection : SearchM Fact := do
  guard ((← sumsIn p).isEmpty && ((← get).known.drop 1).any (!·.rules.isEmpty))
  let fact ← unsigned p
  let rule ← mkAppM ``SVD.of_total_ne_zero #[(← read).svd, signProp fact.value want]
  return { fact with sign := want, proof := ← withWitness rules rule }

/-- A monomial in products, with a proof that it is one product. -/
private def multiplied (m : Mon) : SearchM Expr := do
  ((powers m).flatMap fun x ↦ List.replicate x.k x.x).foldlM
    (init := ← mkAppM ``SVD.product_nil #[(← read).svd]) fun rest x ↦ do
      mkAppM ``SVD.product_cons #[← definition x, rest]

private def byProducts : SearchM Fact := do
  let valueOf (same : Expr) := return (← inferType same).appFn!.appArg!
  match coefficients p (← isAtomOf ``SVD.product) with
  | [(m, a), (m', b)] =>
    guard (a + b).isZero
    [(m, a, m'), (m', b, m)].firstM fun (upper, weight, lower) ↦ do
      let weight ← if want == .zero then unsigned weight else rules.prove weight want
      let both := #[← multiplied lower, ← multiplied upper]
      let proof ← match want with
        | .zero => discharge rules (← mkAppM ``SVD.product_sub_eq_zero both)
        | .pos => withWitness rules (← discharge rules (← mkAppM ``SVD.product_lt both) 3)
        | _ => discharge rules (← mkAppM ``SVD.product_le both) 2
      let gap := minus (← valueOf both[1]!) (← valueOf both[0]!)
      return weight * ⟨gap, ofTerms [(1, upper), (-1, lower)], want, proof⟩
  | [(m, weight)] =>
    guard (Sign.zero.implies want && m.degree > 0)
    let same ← multiplied m
    let zeros ← (← termsOf rules (← inferType same).appArg!).mapM fun t ↦
      pure (numeral (if t.top.poly.isZero then 1 else 0))
    let count ← totalOf zeros
    let rule ← mkAppM ``SVD.product_eq_zero #[same, ← mkEqRefl count]
    return (← unsigned weight) * ⟨← valueOf same, ofTerms [(1, m)], .zero, ← discharge rules rule 2⟩
  | _ => failure

/-- Bounds the square of the sum `x` by the sum `y` times the sum that is then needed. -/
private def byCauchySchwarz (x y : Var) : SearchM Fact := do
  discard <| (← signOfVariable y).require .nonneg
  let atoms := (← get).atoms
  let pairs := (← termsOf rules atoms[x]!).zip (← termsOf rules atoms[y]!)
  let partner ← totalOf <| ← mapFamilies pairs fun (a, b) ↦ do
    let (factors, rest) ← knownFactors b.top.poly .nonzero
    let top ← unsigned (← found (divide? (a.top.sq * b.bottom).poly rest))
    return (a.factors ++ a.factors ++ factors).foldl (over · ·.value) top.value
  let rule ← mkAppM ``SVD.cauchy_schwarz #[← definition x, ← definition y, ← mkEqRefl partner]
  let bound ← factOf rules (← discharge rules rule 3)
  let (m, q, r) := (← ruleFor bound x).divide p
  guard !q.isZero
  ((← signOf q .nonneg) * bound + (← rules.prove r want)).div m (← unsigned p)

/-- Bounds the product of the sums `y` and `z` from below by the square of the sum `x`. -/
private def bySquare (weight : Poly) (y z x : Var) : SearchM Fact := do
  let rule ← mkAppM ``SVD.cauchy_schwarz (← #[x, y, z].mapM definition)
  let used := (← signOf weight .nonneg) * (← factOf rules (← discharge rules rule 3))
  return used + (← rules.prove (p - used.poly) want)

private def byEstimates : SearchM Fact := do
  let sums ← sumsIn p
  let others := (sums ++ (← (← get).supposed.flatMapM (sumsIn ·.poly))).eraseDups
  (coefficients p sums.contains).firstM fun (m, weight) ↦ match powers m with
    | [⟨x, 2⟩] => (others.erase x).firstM (byCauchySchwarz rules p want x)
    | [⟨y, 1⟩, ⟨z, 1⟩] => ((others.erase y).erase z).firstM (bySquare rules p want weight y z)
    | _ => failure

/-- The latest root in a polynomial. -/
private def rootIn : SearchM Var := do
  let roots := (← get).roots
  found <| (unknowns p).find? fun x ↦ roots.any (·.lead.degreeOf x > 0)

private def byRoot (x : Var) : SearchM Fact := do
  if want == .zero then
    return ← (← rules.prove p .nonneg).squeeze (← rules.prove (-p) .nonneg)
  let (a, b) := divMon p (.ofVar x)
  (return (← rules.prove a .nonneg) * (← signOfVariable x) + (← rules.prove b want)) <|> do
    guard (!b.isZero || want == .pos)
    [(p - b, b), (b, p - b)].firstM fun (greater, other) ↦ do
      let greater ← rules.prove greater .nonneg
      let merged ← asOneSum rules (← unsigned other).value
      guard (merged.bottom.poly == 1)
      let (gap, other) := (merged.gap other, merged.top)
      let squares ← (← rules.prove (greater.sq.poly - other.sq.poly) want).about
        (minus greater.sq.value other.sq.value)
      let rule := if want == .pos then ``Sign.Holds.pos_add else ``Sign.Holds.nonneg_add
      let proof := mkApp4 (.const rule []) greater.value other.value (greater.as .nonneg)
        (squares.as want)
      return { greater + other with sign := want, proof } + gap

private def afterReducing (equations : List Rule) : SearchM Fact := do
  let r ← reduce equations p
  guard (r.rest != p)
  r.lift p (← rules.prove r.rest want)

private def prove : SearchM Fact := signOf p want <|> do
  guard ((← read).depth > 0)
  withReader (fun c ↦ { c with depth := c.depth - 1 }) do
  if want == .nonzero then
    return ← rules.prove p .pos <|> Fact.neg <$> rules.prove (-p) .pos
  let roots := (← get).roots
  if roots.any fun root ↦ !(divMon p root.lead).1.isZero then
    return ← afterReducing rules p want roots
  let (factors, p) ← knownFactors p (if want == .zero then .nonzero else .pos)
  (Fact.prod factors * ·) <$> do
    if let some x ← optional (rootIn p) then return ← byRoot rules p want x
    termwise rules p want <|> byProducts rules p want <|> byDirection rules p want <|>
      (← get).supposed.firstM (byHypothesis rules p want) <|>
      afterReducing rules p want (← known).rules <|> do
        guard (want != .zero)
        byEstimates rules p want <|> (powers (content (terms p))).firstM fun x ↦ do
          guard (p.degree > 1)
          return (← rules.prove (.ofVar x.x) want) * (← rules.prove (divMon p (.ofVar x.x)).1 want)

/-- Assumes a fact, with its square, and with what it says of the terms of sums and products. -/
private def suppose (f : Fact) : SearchM Unit := do
  assume f
  let attempt (x : SearchM Unit) := discard (optional x)
  attempt do
    let (_, b) := divMon f.poly (.ofVar (← rootIn f.poly))
    let conjugate ← if f.sign == .zero then unsigned (f.poly - 2 * b) else
      [f.poly - 2 * b, 2 * b - f.poly].firstM fun c ↦ do
        (f + (← signOf (c - f.poly) .nonneg)).require .nonneg
    let r ← reduce (← get).roots (f * conjugate).poly
    guard (f.sign != .nonzero && (f * conjugate).poly != r.rest)
    rules.suppose (← (r.scale * (f * conjugate) + r.zero.neg).about (← unsigned r.rest).value)
  let sums ← sumsIn f.poly
  unless sums.isEmpty || (← optional (rootIn f.poly)).isSome do
    modify fun s ↦ { s with supposed := f :: s.supposed.filter (·.poly != f.poly) }
    for g in if f.sign == .zero then [f, f.neg] else [f] do attempt do
      let (_, same) ← collected (weights (-g.poly) sums).1
      let rule ← mkAppM ``SVD.term_le #[(← g.require .nonneg).as .nonneg, same]
      supposeProp rules (← discharge rules rule)
  for x in (unknowns f.poly).filter (← isAtomOf ``SVD.product) do attempt do
    supposeProp rules (← discharge rules (← mkAppM ``SVD.term_ne_zero #[← definition x]))

end

/-- All the rules for real numbers. -/
partial def rules (_ : Unit) : Rules where
  prove p want := prove (rules ()) p want
  suppose f := suppose (rules ()) f
  atom e := atom (rules ()) e

end Ridge.Tactic
