/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Analysis.SpecialFunctions.Pow.Real
public import Ridge.ForMathlib.Euclidean
public import Ridge.Tactic.Algebra
public import Ridge.Tactic.Moments

/-!
# Derivatives, means and entries as matrix algebra

Both a proof and a refutation start here. A derivative is worked out by the rules of `calculus`, a
mean from the first two derivatives in the noise, and an entry as a product with a unit vector.

## Main definitions

* `Ridge.Tactic.toAlgebra`: rewrites a term, with a proof that it is unchanged.
-/

public section

open Matrix MeasureTheory ProbabilityTheory

namespace Ridge

variable {m n : Type*} [Fintype m] [DecidableEq m]

theorem entry_eq (v : m → ℝ) (i : m) : v i = Pi.single i 1 ⬝ᵥ v := (single_one_dotProduct i v).symm

theorem row_eq (M : Matrix m n ℝ) (i : m) : M i = Mᵀ *ᵥ Pi.single i 1 := by
  rw [mulVec_transpose, single_one_vecMul]
  rfl

omit [DecidableEq m] in
@[algebra_simps]
theorem vecMul_eq (v : m → ℝ) (M : Matrix m n ℝ) : v ᵥ* M = Mᵀ *ᵥ v := (mulVec_transpose M v).symm

omit [Fintype m] [DecidableEq m] in
theorem rank_eq_card {p : ℕ} {X : Matrix m (Fin p) ℝ} (h : (X.rank : ℝ) = p) :
    X.rank = Fintype.card (Fin p) := by
  simpa using h

attribute [algebra_simps] ridgeHat normalMatrix hatMatrix loss defect sqNorm norm_toLp_eq_sqrt
  Real.rpow_eq_pow Real.rpow_add Real.rpow_sub Real.rpow_neg Real.rpow_mul Real.rpow_natCast
  Real.rpow_ofNat Real.rpow_one Matrix.mul_one Matrix.one_mul one_mulVec transpose_one
  transpose_transpose one_smul sub_self Fintype.card_fin gt_iff_lt ge_iff_le

meta section

open Lean Meta Qq

namespace Tactic

/-- Runs a tactic, and returns the goals that are left. -/
def runTactic (goal : MVarId) (tactic : CoreM (TSyntax `tactic)) : MetaM (List MVarId) := do
  let tactic ← tactic
  Elab.Term.TermElabM.run' <| Elab.Term.withoutErrToSorry <|
    Elab.Tactic.run goal <| Elab.Tactic.withoutRecover <| Elab.Tactic.evalTactic tactic

/-- A proof by `evident`. -/
def evidently (p : Expr) : MetaM (Option Expr) := observing? do
  let proof ← mkFreshExprSyntheticOpaqueMVar p
  guard (← runTactic proof.mvarId! `(tactic| evident)).isEmpty
  instantiateMVars proof

private def unchanged (r : Simp.Result) (e : Expr) : MetaM Expr :=
  return mkExpectedPropHint (← r.getProof) (← mkEq e r.expr)

/-- Goes on with a number near `x`, which is positive if `x` evidently is. `k` is also given a way
to turn a proof about that number into one about all that are near `x`. -/
private def near {α : Type} (x : Q(ℝ)) (k : Expr → (Expr → MetaM Expr) → MetaM α) : MetaM α :=
  withLocalDeclDQ `t q(ℝ) fun t ↦ do
    match ← evidently q(0 < $x) with
    | some hx => withLocalDeclD `h q(0 < $t) fun ht ↦ k t fun proof ↦ do
      let property ← mkLambdaFVars #[t] (← inferType proof)
      mkAppOptM ``near_of_pos #[x, property, hx, ← mkLambdaFVars #[t, ht] proof]
    | none => k t fun proof ↦ do mkAppM ``near_of_forall #[x, ← mkLambdaFVars #[t] proof]

section

variable (rewrite : Expr → MetaM Simp.Result) (prove : Expr → MetaM Expr)

/-- The derivative of `f` at `x`, and a proof of `head f _ x`. -/
private def differentiate (head : Name) (f x type : Expr) : MetaM (Expr × Expr) := do
  let slope ← mkFreshExprMVar type
  let claim ← mkAppM head #[f, slope, x]
  let proof ← mkFreshExprSyntheticOpaqueMVar claim
  for goal in ← runTactic proof.mvarId! `(tactic| derivative_rules) do
    let condition ← Core.betaReduce (← instantiateMVars (← goal.getType))
    if condition.hasExprMVar then throwError "there is no rule for the derivative of{indentExpr f}"
    goal.assign (← prove condition)
  let slope ← Core.betaReduce (← instantiateMVars slope)
  let r ← rewrite slope
  let same ← mkCongrFun (← mkCongrArg claim.appFn!.appFn! (← unchanged r slope)) x
  return (r.expr, ← instantiateMVars (← mkEqMP same proof))

private def derivative (f x : Expr) : MetaM Expr := do
  let (g, same, type) ← near x fun t close ↦ do
    let r ← rewrite (f.beta #[t])
    return (← mkLambdaFVars #[t] r.expr, ← close (← unchanged r (f.beta #[t])), ← inferType r.expr)
  let (_, h) ← differentiate rewrite prove ``HasDerivAt g x type
  mkAppM (if type.isAppOf ``Matrix then ``matrix_deriv_of else ``deriv_of) #[same, h]

/-- The gradient of a number, or the Jacobian of a vector, at `x`. -/
private def partials (f x : Expr) : MetaM (Expr × Expr) := do
  let type ← inferType x
  match ← inferType (f.beta #[x]) with
  | .forallE _ rows _ _ =>
    differentiate rewrite prove ``HasJacobian f x
      (← mkAppM ``Matrix #[rows, type.bindingDomain!, q(ℝ)])
  | _ => differentiate rewrite prove ``HasGrad f x type

/-- A function of `z` in matrix algebra, and a proof that `body` is its value for every `z`. -/
private def asFunction (z body : Expr) : MetaM (Expr × Expr) := do
  let r ← rewrite body
  return (← mkLambdaFVars #[z] r.expr, ← mkLambdaFVars #[z] (← unchanged r body))

private def gradient (f x : Expr) : MetaM Expr := do
  let (g, same) ← withLocalDeclD `z (← inferType x) fun z ↦ asFunction rewrite z (f.beta #[z])
  let (_, h) ← partials rewrite prove g x
  mkAppM (if (← inferType h).isAppOf ``HasGrad then ``grad_of else ``jacobian_of) #[same, h]

/-- The mean of a function of the outcome: a number, a vector, or an entry of an outer product. -/
private def mean (f : Expr) : MetaM Expr := do
  let some hε ← (← getLocalHyps).findM? fun h ↦ return (← inferType h).isAppOf ``IsWhiteNoise
    | throwError "there is no white noise"
  let ε := (← inferType hε).appFn!.appFn!.appArg!
  lambdaBoundedTelescope f 1 fun ω body ↦ do
    let noise := mkAppN ε ω
    withLocalDeclD `z (← inferType noise) fun z ↦ do
      let body := body.replace fun e ↦ if e == noise then z else none
      let constantSlope (g : Expr) := do
        let (slope, h) ← partials rewrite prove g z
        if slope.containsFVar z.fvarId! then
          throwError "the mean needs more of the noise than its first two moments"
        mkLambdaFVars #[z] h
      let affine (u : Expr) := do
        let (g, same) ← asFunction rewrite z u
        return #[same, ← constantSlope g]
      if body.isAppOfArity ``vecMulVec 8 && (body.getArg! 6).isFVar then
        mkAppM ``mean_vecMulVec (#[hε] ++ (← (body.getAppArgs.extract 4 6).flatMapM affine))
      else if (← inferType body).isForall then mkAppM ``mean_of_jacobian (#[hε] ++ (← affine body))
      else
        let (g, same) ← asFunction rewrite z body
        let (slope, h) ← partials rewrite prove g z
        mkAppM ``mean_of_hessian
          #[hε, same, ← mkLambdaFVars #[z] h, ← constantSlope (← mkLambdaFVars #[z] slope)]

/-- The function within the integral of `of fun i j ↦ ∫ ω, f ω` or `∀ i j, Integrable f P`. -/
private def entryMean (e : Expr) : MetaM Expr :=
  let inner (_ : Array Expr) (body : Expr) :=
    mean rewrite prove (body.getRevArg! (if e.isForall then 1 else 0))
  if e.isForall then forallBoundedTelescope e (some 2) inner
  else lambdaBoundedTelescope e.appArg! 2 inner

/-- Replaces a derivative, a mean or an entry by its value, and that it exists by `True`. -/
private def step (known : IO.Ref (Std.HashMap (Expr × Expr) Expr)) (e : Expr) :
    MetaM Simp.Step := do
  let cached (f x : Expr) (work : MetaM Expr) : MetaM Expr := do
    if let some h := (← known.get)[(f, x)]? then return h
    let h ← work
    known.modify (·.insert (f, x) h)
    return h
  let equal (h : Expr) : MetaM Simp.Step := do
    let value ← Core.betaReduce (← inferType h).appArg!
    return .visit { expr := value, proof? := mkExpectedPropHint h (← mkEq e value) }
  let holds (h : Expr) : MetaM Simp.Step :=
    return .done { expr := q(True), proof? := mkApp2 (.const ``eq_true []) e h }
  let use (h : Expr) := do
    if ← isProp e then holds (← mkAppM ``And.left #[h]) else equal (← mkAppM ``And.right #[h])
  if let .app array i := e then
    if i.nat?.isSome && (← inferType i).isAppOf ``Fin then
      let isRow := (← inferType array).isAppOf ``Matrix
      return ← equal (← mkAppM (if isRow then ``row_eq else ``entry_eq) #[array, i])
  let last (k : Nat) := e.getRevArg! k
  let explicit := (← getFunInfoNArgs e.getAppFn e.getAppNumArgs).paramInfo.countP (·.isExplicit)
  match e.getAppFn.constName?, explicit with
  | ``deriv, 2 | ``DifferentiableAt, 3 =>
    use (← cached (last 1) (last 0) (derivative rewrite prove (last 1) (last 0)))
  | ``grad, 2 | ``jacobian, 2 | ``HasPartials, 2 =>
    use (← cached (last 1) (last 0) (gradient rewrite prove (last 1) (last 0)))
  | ``integral, 2 => use (← cached (last 0) (last 1) (mean rewrite prove (last 0)))
  | ``Integrable, 2 => use (← cached (last 1) (last 0) (mean rewrite prove (last 1)))
  | ``Filter.Eventually, 2 =>
    let always (t : Expr) := do
      let r ← rewrite ((last 1).beta #[t])
      return mkExpectedPropHint (← r.mkEqMPR (← prove r.expr)) ((last 1).beta #[t])
    if (last 1).bindingDomain!.isConstOf ``Real then
      holds (← near (last 0).appArg! fun t close ↦ do close (← always t))
    else
      let h ← withLocalDeclD `z (last 1).bindingDomain! fun z ↦ do mkLambdaFVars #[z] (← always z)
      holds (← mkAppOptM ``Filter.Eventually.of_forall #[none, last 1, last 0, h])
  | _, _ =>
    let isOfMeans := e.isAppOfArity ``DFunLike.coe 6 && (last 1).isAppOf ``of &&
      (last 0).getLambdaBody.isAppOf ``integral
    if isOfMeans || (e.isForall && e.getForallBody.isAppOf ``Integrable) then
      return ← use (← entryMean rewrite prove e)
    return .continue

end

/-- Rewrites a term as matrix algebra. `prove` shows what the rules assume. A derivative or a mean
that cannot be worked out is left as it is. -/
partial def toAlgebra (prove : Expr → MetaM Expr) (e : Expr) : MetaM Simp.Result := do
  let context ← Simp.mkContext {} (← simpSets [`algebra_simps, `calculus_simps]) {}
  let known ← IO.mkRef {}
  let prove' (p : Expr) := do (← evidently p).getDM (prove p)
  let subtraction ← ({} : Simprocs).add ``Nat.reduceSub true
  let rec rewrite (e : Expr) : MetaM Simp.Result := do
    let methods := Simp.mkMethods #[subtraction] (fun p ↦ liftM (observing? (prove' p))) false
    let pre (e : Expr) : SimpM Simp.Step :=
      try step rewrite prove' known e catch error => do
        trace[ridge] error.toMessageData
        return .done { expr := e }
    return (← Simp.main e context (methods := { methods with pre := pre >> methods.pre })).1
  rewrite e

end Tactic

end

end Ridge
