/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Data.Real.Basic
public import Mathlib.LinearAlgebra.Matrix.Notation
public import Ridge.Basic

/-!
# One predictor

With a single column `x`, ridge multiplies the least-squares slope `∑ xy / ∑ x²` by
`∑ x² / (∑ x² + λ)`.
-/

public section

open Matrix

namespace Ridge

variable {n p K : Type*} [Fintype n] [Fintype p] [DecidableEq p] [Subsingleton p] [Field K]
  (X : Matrix n p K) (y : n → K) (l : K)

omit [Fintype n] in
private theorem inv_apply_of_subsingleton (A : Matrix p p K) (j : p) : A⁻¹ j j = (A j j)⁻¹ := by
  simp [inv_subsingleton]

theorem ridgeHat_of_subsingleton (j : p) :
    ridgeHat X y l j = (∑ i, X i j * y i) / (∑ i, X i j ^ 2 + l) := by
  rw [ridgeHat, mulVec_apply_eq_sum, Fintype.sum_subsingleton _ j, inv_apply_of_subsingleton]
  simp [normalMatrix, mul_apply, mulVec, dotProduct, sq, div_eq_inv_mul]

theorem hatMatrix_of_subsingleton (j : p) (i k : n) :
    hatMatrix X l i k = X i j * X k j / (∑ i, X i j ^ 2 + l) := by
  simp only [hatMatrix, mul_apply, Fintype.sum_subsingleton _ j, inv_apply_of_subsingleton]
  simp [normalMatrix, mul_apply, sq, div_eq_mul_inv, mul_right_comm]

/-- The ridge slope is the least-squares slope times a shrinkage factor. -/
theorem ridgeHat_eq_slope_mul [LinearOrder K] [IsStrictOrderedRing K] (j : p) :
    ridgeHat X y l j =
      (∑ i, X i j * y i) / (∑ i, X i j ^ 2) * ((∑ i, X i j ^ 2) / (∑ i, X i j ^ 2 + l)) := by
  rw [ridgeHat_of_subsingleton]
  obtain h | h := eq_or_ne (∑ i, X i j ^ 2) 0
  · have hX (i : n) : X i j = 0 :=
      congrFun (sqNorm_eq_zero.1 ((sqNorm_eq_sum fun i ↦ X i j).trans h)) i
    simp [hX]
  · rw [div_mul_div_cancel₀ h]

/-- The path of the slope for `x = (2, 1)` and `y = (4, 1)`. -/
theorem ridgeHat_onePredictor_values :
    let slope (l : ℝ) := ridgeHat !![2; 1] ![4, 1] l 0
    slope 0 = 9 / 5 ∧ slope 1 = 3 / 2 ∧ slope 5 = 9 / 10 ∧ slope 20 = 9 / 25 := by
  norm_num [ridgeHat_of_subsingleton]

end Ridge
