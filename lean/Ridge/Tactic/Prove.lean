/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Ridge.Tactic.Analysis

/-!
# The tactic `ridge`

## Main definitions

* `ridge`: proves a formula about ridge regression for all sizes.
-/

public meta section

open Lean Meta Elab.Tactic

namespace Ridge.Tactic

/-- Unfolds the `let`s, and introduces the variables under the names that they have. -/
private def introduce (goal : MVarId) : MetaM MVarId := goal.withContext do
  let type ← zetaReduce (← instantiateMVars (← goal.getType))
  return (← (← goal.replaceTargetDefEq type).introNP type.getForallArity).2

/-- Proves a proposition from the hypotheses in the context. -/
def proveFormula (goal : MVarId) : MetaM Unit := do
  let rewrite (p : Expr) := do toAlgebra algebra (← zetaReduce (← instantiateMVars p))
  let mut goal := goal
  for h in ← goal.withContext getLocalHyps do
    goal ← goal.withContext do
      let type ← inferType h
      let r ← rewrite type
      if r.expr == type then return goal
      (← goal.note `h (← r.mkEqMP h) r.expr).2.tryClear h.fvarId!
  goal.withContext do
    let r ← rewrite (← goal.getType)
    goal.assign (← r.mkEqMPR (← (← evidently r.expr).getDM (algebra r.expr)))

/-- `ridge` proves equations and inequalities between functions of one real matrix `X`: their
products with vectors, traces, determinants, ranks, norms, updates of rank one, derivatives, and
first two moments under white noise. It uses the hypotheses in the context, and it can fail on a
true statement. `ridge [h₁, h₂]` also uses these facts.

`ridge using e` proves the last part of a conjunction by `e` alone, up to the unfolding of this
library's definitions, and the other parts as usual. The variables of the goal's `∀` may be named in
`e` and the `hᵢ`. -/
syntax "ridge" (" [" term,* "]")? (" using " term)? : tactic

elab_rules : tactic
  | `(tactic| ridge $[[$facts,*]]? $[using $last]?) => focus do
    liftMetaTactic1 fun goal ↦ introduce goal
    for fact in (facts.map (·.getElems)).getD #[] do
      evalTactic (← `(tactic| have := $fact))
    let some last := last | liftMetaFinishingTactic proveFormula
    while (← getMainTarget).isAppOf ``And do
      evalTactic (← `(tactic| (refine (and_iff_left_of_imp fun _ ↦ ?_).2 ?_; swap)))
      proveFormula (← getMainGoal)
    evalTactic (← `(tactic| first
      | exact $last
      | simpa only [algebra_simps, ← Matrix.mulVec_mulVec, one_div] using $last))

end Ridge.Tactic
