/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Ridge.Tactic.Analysis
public import Ridge.Tactic.Evaluate

/-!
# The tactic `refute`

At matrices of fractions, the kernel works out each part of a formula. Completing squares gives the
certificates for inverses, ranks and definiteness.

## Main definitions

* `refute`: disproves a formula about ridge regression by a counterexample.
-/

public section

open MeasureTheory ProbabilityTheory in
theorem Ridge.false_of_forall_noise (n : Type) [Finite n] [Nonempty n]
    (h : ∀ (Ω : Type) [MeasurableSpace Ω] (P : Measure Ω) [IsProbabilityMeasure P] (ε : Ω → n → ℝ),
      IsWhiteNoise ε 1 P → False) : False := by
  obtain ⟨_, P, ε, _, hε⟩ := exists_isWhiteNoise n 1
  exact h _ P ε hε

theorem Ridge.rpow_eq_of_intCast (a q : ℚ) (k : ℤ) (h : q = k) :
    (a : ℝ) ^ (q : ℝ) = (a ^ k : ℚ) := by
  simp [h]

meta section

open Lean Meta Qq

namespace Ridge.Tactic

/-! ### Fractions -/

private abbrev Rows := List (List Rat)

private def dot (u v : List Rat) : Rat := (u.zipWith (· * ·) v).sum

private def column (M : Rows) (j : Nat) : List Rat := M.map (·.getD j 0)

private def transpose (M : Rows) : Rows := (List.range (M.headD []).length).map (column M)

/-- `A * Bᵀ`. -/
private def products (A B : Rows) : Rows := A.map fun a ↦ B.map (dot a)

private def identity (k : Nat) : Rows :=
  (List.range k).map fun i ↦ (List.range k).map fun j ↦ if i = j then 1 else 0

/-- Rows `b` with the values `bᵀMb`. Either one of those is negative, or `BMBᵀ` is diagonal. -/
private partial def congruence (M : Rows) (basis : Rows := identity M.length) :
    List (List Rat × Rat) := Id.run do
  let b :: others := basis | return []
  let form (u v : List Rat) := dot u (M.map (dot v))
  let less (u : List Rat) (c : Rat) := u.zipWith (· - c * ·) b
  if let some u := others.find? fun u ↦ form b b = 0 && form b u != 0 then
    return [(less u ((form u u + 1) / (2 * form b u)), -1)]
  return (b, form b b) :: congruence M (others.map fun u ↦ less u (form b u / form b b))

/-- `L` and `Rᵀ` such that `LMR = 1` and `MRLM = M`, and the rows that span the null space. -/
private def factors (M : Rows) : Rows × Rows × Rows :=
  let (null, kept) := (congruence (products (transpose M) (transpose M))).partition (·.2 = 0)
  (kept.map fun (b, d) ↦ M.map (dot b · / d), kept.map (·.1), null.map (·.1))

private def inverse (M : Rows) : Rows :=
  let (L, R, _) := factors M
  products (transpose R) (transpose L)

/-! ### Evaluation -/

private def kernelValue (e : Expr) : MetaM Expr := do
  ofExceptKernelException (Kernel.whnf (← getEnv) (← getLCtx) e)

private def natValue (e : Q(ℕ)) : MetaM Nat := do
  (← kernelValue q(Nat.add $e 0)).rawNatLit?.getDM (throwError "not a number:{indentExpr e}")

private def ratValue (e : Q(ℚ)) : MetaM Rat :=
  return mkRat ((← natValue q(($e).num.toNat)) - (← natValue q((-($e).num).toNat)) : Int)
    (← natValue q(($e).den))

/-- The entries of `ofRat M`. -/
private def rowsOf (e : Expr) : MetaM Rows := do
  let_expr ofRat m n M := e | failure
  let indices (type : Expr) := do (List.range (← natValue type.appArg!)).mapM (mkNumeral type)
  let columns ← indices n
  (← indices m).mapM fun i ↦ columns.mapM fun j ↦ ratValue (mkApp2 M i j)

private def fractions (v : List Rat) : Expr := mkApp2 q(ofList) (mkNatLit v.length) (toExpr v)

private def vector (v : List Rat) : MetaM Expr := mkAppM ``ofRatVec #[fractions v]

private def matrix (M : Rows) (k := M.length) (l := M.length) : MetaM Expr :=
  mkAppM ``ofRat #[mkApp3 q(ofRows) (mkNatLit k) (mkNatLit l) (toExpr M)]

/-- Works out an inverse, a rank, a power or a property of a matrix. `prove` checks certificates. -/
private def certify (prove : Expr → MetaM Expr) (e : Expr) : MetaM Simp.Result := do
  let by_ (rule : Name) (data : Array Expr) := do
    let proof ← mkAppM rule data
    return proof.app (← prove (← inferType proof).bindingDomain!)
  let equal (h : Expr) : MetaM Simp.Result :=
    return { expr := (← inferType h).appArg!, proof? := h }
  let holds (h : Expr) := do equal (← mkEqTrue h)
  let fails (h : Expr) := do equal (← mkEqFalse h)
  let .app _ M := e | failure
  match e.getAppFn.constName? with
  | ``Inv.inv | ``IsUnit =>
    let rows ← rowsOf M
    if let x :: _ := (factors rows).2.2 then
      guard (← isProp e)
      return ← fails (← by_ ``not_isUnit_of_vector #[M, ← vector x])
    let both ← by_ ``inverse_of_mul #[M, ← matrix (inverse rows)]
    if ← isProp e then holds (← mkAppM ``And.left #[both]) else equal (← mkAppM ``And.right #[both])
  | ``Matrix.rank =>
    let rows ← rowsOf M
    let (L, R, _) := factors rows
    equal <| ← by_ ``rank_of_factors #[M, ← matrix L L.length rows.length,
      ← matrix (transpose R) (transpose rows).length R.length]
  | ``Matrix.PosSemidef | ``Matrix.PosDef =>
    let (pivots, isStrict) := (congruence (← rowsOf M), e.isAppOf ``Matrix.PosDef)
    if let some (x, _) := pivots.find? fun (_, d) ↦ d < 0 || (isStrict && d = 0) then
      let rule := if isStrict then ``not_posDef_of_vector else ``not_posSemidef_of_vector
      return ← fails (← by_ rule #[M, ← vector x])
    holds <| ← by_ (if isStrict then ``posDef_of_factors else ``posSemidef_of_factors)
      #[M, ← matrix (transpose (inverse pivots.unzip.1)), fractions pivots.unzip.2]
  | ``Real.sqrt =>
    let_expr Rat.cast _ _ a := M | failure
    let square ← ratValue a
    let root := mkRat square.num.toNat.sqrt square.den.sqrt
    guard (root * root = square)
    equal (← by_ ``sqrt_eq_of_sq #[a, toExpr root])
  | ``HPow.hPow =>
    let_expr Rat.cast _ _ exponent := M | failure
    let_expr Rat.cast _ _ a := e.appFn!.appArg! | failure
    equal (← by_ ``rpow_eq_of_intCast #[a, exponent, toExpr (← ratValue exponent).num])
  | _ => failure

private def simpWith (sets : Array SimpTheorems) (methods : Simp.Methods → Simp.Methods)
    (e : Expr) : MetaM Simp.Result := do
  let context ← Simp.mkContext (congrTheorems := {}) {} sets
  let plain := Simp.mkMethods #[] (fun _ ↦ pure none) true
  return (← Simp.main e context (methods := methods plain)).1

/-- Proves a proposition of matrix algebra about fractions and their roots. -/
partial def evaluation (p : Expr) : MetaM Expr := do
  if let some (a, b) := p.app2? ``Or then
    return ← mkApp3 (.const ``Or.inl []) a b <$> evaluation a <|>
      mkApp3 (.const ``Or.inr []) a b <$> evaluation b
  let certificate (e : Expr) : SimpM Simp.Step := do
    let heads := [``Inv.inv, ``IsUnit, ``Matrix.rank, ``Matrix.PosSemidef, ``Matrix.PosDef]
    unless (``Real.sqrt :: ``HPow.hPow :: heads).any e.isAppOf do return .continue
    return (← (observing? (certify evaluation e) : MetaM _)).elim .continue .done
  let sets ← simpSets [`evaluate_simps]
  let r ← simpWith sets (fun m ↦ { m with post := m.post >> certificate }) p
  let proof ← if (r.expr.find? (·.isConstOf ``Real)).isSome then withRoots r.expr else do
    let decision ← mkDecide r.expr
    unless (← kernelValue decision).isConstOf ``true do
      throwError "a step fails at these values{indentExpr p}"
    pure (mkApp3 (.const ``of_decide_eq_true []) r.expr decision.appArg! eagerReflBoolTrue)
  return mkExpectedPropHint (← r.mkEqMPR proof) p
where
  /-- Writes each fraction out, and looks for the sign of what is left. -/
  withRoots (p : Expr) : MetaM Expr := do
    let written (e : Expr) : SimpM Simp.Step := do
      let_expr Rat.cast _ _ a := e | return .continue
      let value ← ratValue a
      let expr := over (numeral value.num) (numeral value.den)
      return .done { expr, proof? := ← evaluation (← mkEq e expr) }
    let negations ← [``not_le, ``not_lt, ``not_not].foldlM (·.addConst ·) ({} : SimpTheorems)
    let r ← simpWith #[negations] (fun m ↦ { m with pre := written }) p
    let some proof ← runSearch (proveProp (rules ()) r.expr)
      | throwError "a part could not be worked out at these values{indentExpr p}"
    r.mkEqMPR proof

/-- Proves a proposition at the numbers of a counterexample. -/
private def byEvaluation (p : Expr) : MetaM Expr := do
  let r ← toAlgebra evaluation p
  r.mkEqMPR (← evaluation r.expr)

/-- Proves `False` from a claim that fails at the values. -/
private partial def refutation (claim : Expr) (values : List Term) : Elab.TermElabM Expr := do
  let type ← whnfR (← Core.betaReduce (← inferType claim))
  if let some (a, b) := type.and? then
    return ← refutation (mkApp3 (.const ``And.left []) a b claim) values <|>
      refutation (mkApp3 (.const ``And.right []) a b claim) values
  let .forallE _ domain _ info := type | return (← byEvaluation (mkNot type)).app claim
  if info.isInstImplicit then return ← refutation (claim.app (← synthInstance domain)) values
  if ← isProp domain then return ← refutation (claim.app (← byEvaluation domain)) values
  if domain.isSort then
    let index ← forallBoundedTelescope type (some 5) fun xs _ ↦
      return (← inferType xs[4]!).bindingBody!.bindingDomain!
    let rule ← mkAppOptM ``false_of_forall_noise #[index, none, none]
    return ← forallBoundedTelescope (← inferType rule).bindingDomain! (some 6) fun noise _ ↦ do
      return rule.app (← mkLambdaFVars noise (← refutation (mkAppN claim noise) values))
  let value :: rest := values | throwError "a value of this type is missing:{indentExpr domain}"
  let ofFractions ← match domain with
    | .const ``Real _ => pure (q(fun a : ℚ ↦ (a : ℝ)) : Expr)
    | .forallE _ index _ _ => mkAppOptM ``ofRatVec #[index]
    | .app (.app (.app (.const ``Matrix _) m) n) _ => mkAppOptM ``ofRat #[m, n]
    | _ => pure (Expr.lam `a domain (.bvar 0) .default)
  let value ← Elab.Term.withSynthesize <|
    Elab.Term.elabTermEnsuringType value (← inferType ofFractions).bindingDomain!
  refutation (claim.app (ofFractions.beta #[← instantiateMVars value])) rest

/-- `refute [2, 1, !![1; 0], ![1, 1], 1 / 2]` proves `¬∀ n p X y l, …` by these values, in which
every entry is a fraction. The formula may have in it all that `ridge` knows. -/
elab "refute" " [" values:term,* "]" : tactic => Elab.Tactic.withMainContext do
  let goal ← Elab.Tactic.getMainGoal
  let some claim := (← zetaReduce (← instantiateMVars (← goal.getType))).not?
    | throwError "the goal is not a negation"
  goal.assign <| ← withLocalDeclD `claim claim fun h ↦ do
    mkLambdaFVars #[h] (← Elab.Term.withoutErrToSorry (refutation h values.getElems.toList))

end Ridge.Tactic
