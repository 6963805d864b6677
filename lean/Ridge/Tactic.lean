/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Ridge.Tactic.Prove
public import Ridge.Tactic.Refute

/-!
# Tactics for formulas about ridge regression

* `ridge` proves a formula for all sizes, and `refute` disproves one by a counterexample. They are
  the proofs that `pyverify decide --lean` writes.
* `spectral` proves an identity between functions of `X`, in the bases of a given SVD.
* `calculus` differentiates a formula in matrices by a number or by a vector.
* `evaluate` decides a relation at matrices of fractions.
* `rational` proves an identity between rational functions.
-/

open Matrix Ridge

variable {n p : Type*} [Fintype n] [DecidableEq n] [Fintype p] [DecidableEq p]

example (X : Matrix n p ℝ) (y : n → ℝ) {l m : ℝ} (hl : 0 < l) (h : l ≤ m) :
    sqNorm (ridgeHat X y m) ≤ sqNorm (ridgeHat X y l) := by
  ridge

example (X : Matrix n p ℝ) {l : ℝ} (hl : 0 < l) (hX : X ≠ 0) :
    deriv (fun t ↦ (hatMatrix X t).trace) l < 0 := by
  ridge

example : ¬∀ (n p : ℕ) (X : Matrix (Fin n) (Fin p) ℝ) (l : ℝ), 0 < l →
    hatMatrix X l * hatMatrix X l = hatMatrix X l := by
  refute [2, 1, !![2; 1], 5]

example (X : Matrix n p ℝ) (y : n → ℝ) {l : ℝ} (hl : 0 < l) :
    Xᵀ *ᵥ (y - X *ᵥ ridgeHat X y l) = l • ridgeHat X y l := by
  obtain ⟨S, hX⟩ := SVD.exists_eq X
  obtain ⟨y₁, y₀, hy⟩ := S.U.exists_vec y
  spectral [ridgeHat, normalMatrix, hX, hy, S.constants]

example (X : Matrix n p ℝ) {l : ℝ} (hl : 0 < l) : HasDerivAt (fun t : ℝ ↦ (Xᵀ * X + t • 1)⁻¹)
    (-((Xᵀ * X + l • 1)⁻¹ * (1 : ℝ) • (1 : Matrix p p ℝ) * (Xᵀ * X + l • 1)⁻¹)) l := by
  calculus []
