/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Ridge.Tactic.Decomposition
public import Ridge.Tactic.Evaluate
public import Ridge.Tactic.Moments
public import Ridge.Tactic.Powers
public import Ridge.Tactic.RankOne
public import Ridge.Tactic.Totals

/-!
# Tactics for formulas about ridge regression

These are the tactics and lemmas that the proofs from `pyverify decide --lean` use.

* `spectral` proves an identity between functions of `X`, in the bases of an SVD.
* `calculus` differentiates a formula in matrices by a number or by a vector.
* `evaluate` decides a relation at matrices of fractions.
* `rational` proves an identity between rational functions.
-/

open Matrix Ridge

variable {n p : Type*} [Fintype n] [DecidableEq n] [Fintype p] [DecidableEq p]

example (X : Matrix n p ℝ) (y : n → ℝ) {l : ℝ} (hl : 0 < l) :
    Xᵀ *ᵥ (y - X *ᵥ ridgeHat X y l) = l • ridgeHat X y l := by
  obtain ⟨S, hX⟩ := SVD.exists_eq X
  obtain ⟨y₁, y₀, hy⟩ := S.U.exists_vec y
  spectral [ridgeHat, normalMatrix, hX, hy, S.constants]

example (X : Matrix n p ℝ) {l : ℝ} (hl : 0 < l) : HasDerivAt (fun t : ℝ ↦ (Xᵀ * X + t • 1)⁻¹)
    (-((Xᵀ * X + l • 1)⁻¹ * (1 : ℝ) • (1 : Matrix p p ℝ) * (Xᵀ * X + l • 1)⁻¹)) l := by
  calculus []
