/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Ridge.Tactic.Decomposition
public import Ridge.Tactic.Methods
public import Ridge.Tactic.Relations

/-!
# Proofs of matrix algebra

The matrix and the vectors in the context are written in the bases of a singular value
decomposition. `simp` then leaves relations between real numbers, some of them for each direction.

## Main definitions

* `Ridge.Tactic.algebra`: proves a proposition from the hypotheses in the context.
-/

public meta section

open Lean Meta Qq

namespace Ridge.Tactic

/-- The simp sets with these names. -/
def simpSets (names : List Name) : MetaM (Array SimpTheorems) :=
  names.toArray.mapM fun name ↦ do (← (← getSimpExtension? name).getDM failure).getTheorems

/-- Runs a search for a proof about real numbers. -/
def runSearch (x : SearchM Expr) (svd : Expr := default) (directions : List Expr := [])
    (splitsSums := false) : MetaM (Option Expr) := do
  x.run { state := ← IO.mkRef {}, svd, directions, splitsSums }

/-- Goes on with a witness and the proof of its property. -/
private def obtain (existence : Expr) (k : Expr → Expr → MetaM Expr) : MetaM Expr := do
  let_expr Exists type property := ← whnfR (← inferType existence) | failure
  withLocalDeclD `x type fun x ↦ withLocalDeclD `h (property.beta #[x]) fun h ↦ do
    mkAppM ``Exists.elim #[existence, ← mkLambdaFVars #[x, h] (← k x h)]

private def indexOfVector (e : Expr) : MetaM (Option Expr) := do
  let .forallE _ index entry _ ← inferType e | return none
  return if entry.headBeta.isConstOf ``Real then index else none

/-- The first matrix in the context. If there is none, a zero matrix that fits the vectors. -/
private def design : MetaM Expr := do
  let locals := (← getLCtx).foldl (init := []) fun found d ↦
    if d.isImplementationDetail || d.isLet then found else found ++ [d.toExpr]
  if let some X ← locals.findM? fun x ↦ return (← inferType x).isAppOf ``Matrix then return X
  let sizes ← locals.filterM fun x ↦ return (← inferType x).isConstOf ``Nat
  let indices := (← locals.filterMapM indexOfVector) ++ sizes.map (Expr.app q(Fin)) ++
    [mkConst ``Unit, mkConst ``Bool]
  let type ← mkAppM ``Matrix ((indices.eraseDups.take 2).toArray.push q(ℝ))
  mkNumeral type 0

/-- The variables that are vectors, and the unit vectors. -/
private def vectorsIn (props : List Expr) : MetaM (List Expr) := do
  let seen ← IO.mkRef []
  for p in props do
    p.forEach fun e ↦ do
      if (e.isFVar || e.isAppOfArity ``Pi.single 6) && !e.hasLooseBVars then
        if (← indexOfVector e).isSome then seen.modify (·.insert e)
  List.reverse <$> seen.get

/-- Goes on with an equation that gives the coordinates of each vector. -/
private def withCoordinates (frames : List Expr) (k : List Expr → MetaM Expr) :
    List Expr → MetaM Expr
  | [] => k []
  | x :: xs => do
    let some existence ← frames.findSomeM? fun B ↦ observing? (mkAppM ``Frame.exists_vec #[B, x])
      | withCoordinates frames k xs
    obtain existence fun _ h ↦ obtain h fun _ h ↦ withCoordinates frames (fun hs ↦ k (h :: hs)) xs

/-- Rewrites a proposition in coordinates. An inverse needs a proof that it exists. -/
private def inCoordinates (simps : Simp.Context) (p : Expr) : SearchM Simp.Result := do
  let context ← read
  let discharge (condition : Expr) : SimpM (Option Expr) := do
    let r ← Simp.simp condition
    (← (proveProp (rules ()) r.expr).run context).mapM (r.mkEqMPR ·)
  return (← Simp.main p simps (methods := Simp.mkMethods #[] discharge false)).1

private def search (simps : Simp.Context) (hypotheses : List Expr) (goal : Expr) :
    SearchM Expr := do
  -- A hypothesis can show that a family is empty, which changes what the others say.
  for _ in [0:2] do
    modify ({ · with ratios := {} })
    for h in hypotheses do
      let h ← (← inCoordinates simps (← inferType h)).mkEqMP h
      let isConditional ← (← inferType h).arrow?.elim (pure false) (isProp ·.1)
      supposeProp (rules ()) (← (guard isConditional *> discharge (rules ()) h) <|> pure h)
    if (← get).supposed.any (·.sign == .zero) then
      let single ← [``SVD.single_n, ``SVD.single_p].filterMapM fun rule ↦ optional do
        discharge (rules ()) (← mkAppM rule #[(← read).svd])
      modify ({ · with single })
      (← get).sums.forM (noteSingle (rules ()) ·.1)
  let r ← inCoordinates simps goal
  r.mkEqMPR (← proveProp (rules ()) r.expr)

private def simpContext (S : Expr) (frames equations : List Expr) : MetaM Simp.Context := do
  let add (priority : Nat) (post : Bool) (set : SimpTheorems) (proof : Expr) := do
    set.add (.other (← mkFreshId)) #[] proof (post := post) (prio := priority)
  let sizes ← [``SVD.cast_n, ``SVD.cast_p, ``SVD.pow_n, ``SVD.pow_p, ``SVD.constants].filterMapM
    fun rule ↦ observing? (mkAppM rule #[S])
  let probes ← frames.flatMapM fun B ↦
    [``Frame.eq_iff_mulVec, ``Frame.posSemidef_iff_form, ``Frame.posDef_iff_form].mapM
      (mkAppM · #[B])
  let own ← sizes.foldlM (add 1000 true) (← equations.foldlM (add 1000 false) {})
  let last ← probes.foldlM (add 100 true) {}
  Simp.mkContext { maxDischargeDepth := 8 } (congrTheorems := {})
    (#[own] ++ (← simpSets [`spectral_simps, `relation_simps]) ++ #[last])

/-- That two unit vectors are orthogonal if both exist, or that one has length 1. -/
private def unitProduct (a b : Expr) : MetaM Expr := do
  let index (e : Expr) := e.appFn!.appArg!
  if a == b then return ← mkAppM ``single_dotProduct_self #[index a]
  let (some i, some j) := ((index a).nat?, (index b).nat?) | failure
  let_expr Fin k := ← inferType (index a) | failure
  have k : Q(ℕ) := k
  have last : Q(ℝ) := numeral j
  guard (i < j)
  let ordered ← mkDecideProof (← mkLT (mkNatLit i) (mkNatLit j))
  let proof ← mkAppOptM ``single_dotProduct_single #[k, none, mkNatLit i, mkNatLit j, ordered]
  let isOne ← mkAppOptM ``Nat.cast_one #[q(ℝ), none]
  let isCast ← if j = 1 then pure isOne else mkEqRefl last
  withLocalDeclD `h q($last < $k) fun h ↦ do
    let product ← mkEq (← mkAppM ``dotProduct #[a, b]) (numeral 0)
    let inRange ← mkAppM ``Eq.trans_lt #[isCast, h]
    mkLambdaFVars #[h] (mkExpectedPropHint (proof.app inRange) product)

/-- Proves a proposition in which there is only matrix algebra, from the hypotheses. -/
def algebra (goal : Expr) : MetaM Expr := do
  let hypotheses := (← getLocalHyps).toList
  let hypotheses ← hypotheses.filterM fun h ↦ return (← isClass? (← inferType h)).isNone
  let props := goal :: (← hypotheses.mapM (instantiateMVars =<< inferType ·))
  let vectors ← vectorsIn props
  let mut known := []
  for d in ← getLCtx do
    let_expr NeZero _ _ n := d.type | continue
    let isCast (e : Expr) := e.isAppOfArity ``Nat.cast 3 && e.appArg! == n
    known := known ++ [mkApp2 q(@SVD.size_pos) n d.toExpr]
    if props.any (·.find? isCast |>.isSome) then
      known := known ++ [mkApp2 q(@SVD.one_le_size) n d.toExpr]
  let units := vectors.filter (!·.isFVar)
  known := known ++ (← units.flatMapM fun a ↦ units.filterMapM (observing? <| unitProduct a ·))
  obtain (← mkAppM ``SVD.exists_eq #[← design]) fun S hX ↦ do
    let frames ← [``SVD.U, ``SVD.V].mapM (mkAppM · #[S])
    let families ← [``SVD.r, ``SVD.a, ``SVD.b].mapM fun size ↦
      return (`j, Expr.app q(Fin) (← mkAppM size #[S]))
    withCoordinates frames (fun equations ↦ withLocalDeclsDND families.toArray fun js ↦ do
      let simps ← simpContext S frames (if (← inferType hX).appFn!.appArg!.isFVar
        then hX :: equations else equations)
      let all := (← mkAppM ``SVD.d_pos #[S]) :: known ++ hypotheses
      let attempt (splits : Bool) := runSearch (search simps all goal) S js.toList splits
      let some proof ← [false, true].findSomeM? attempt
        | throwError "no proof was found{indentExpr goal}"
      return mkExpectedPropHint proof goal) vectors

end Ridge.Tactic
