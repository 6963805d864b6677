/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
import Ridge.Grouping
import Ridge.LassoExists
import Ridge.Nonnegative
import Ridge.PowerPenalty

/-!
# Data that meet the hypotheses of the theorems on the lasso and its kin

Most examples have one row and two equal columns.
-/

open Matrix Set

namespace Ridge.Examples

/-! ### The elastic net -/

/-- An elastic net with equal columns has a minimiser that is not zero. -/
private theorem isMinOn_elasticNet :
    IsMinOn (elasticLoss !![1, 1] ![4] (2 : ℝ) 1) univ ![1, 1] := by
  rw [isMinOn_elasticLoss_iff_isAbsSubgradient _ _ zero_le_two zero_le_one]
  simp only [IsAbsSubgradient, defect, Pi.sub_apply, mulVec_apply_eq_sum]
  norm_num

example := (isMinOn_elasticLoss_iff _ _ zero_le_two zero_le_one).1 isMinOn_elasticNet

example := exists_isMinOn_elasticLoss !![1, 1] ![4] zero_le_two zero_le_one

example := grouping_eq zero_le_two one_pos isMinOn_elasticNet (i := 0) (j := 1) (by ext; simp)

example := grouping_le zero_le_two zero_le_one isMinOn_elasticNet 0 1

example := dual_le_elasticLoss !![1, 1] ![4] (2 : ℝ) one_pos ![2]

/-- A large enough `λ₁` sets every coefficient to zero. -/
example : IsMinOn (elasticLoss !![1, 1] ![4] (8 : ℝ) 1) univ 0 := by
  rw [isMinOn_elasticLoss_zero_iff _ _ (by norm_num) zero_le_one]
  simp only [mulVec_apply_eq_sum]
  norm_num

/-- Soft thresholding keeps one coefficient and sets the other to zero. -/
example : IsMinOn (elasticLoss !![3 / 5, -4 / 5; 4 / 5, 3 / 5] ![3, 4] (2 : ℝ) 1) univ ![2, 0] := by
  rw [isMinOn_elasticLoss_iff_softThreshold _ _ zero_le_two zero_le_one]
  · simp only [mulVec_apply_eq_sum]
    norm_num [funext_iff, softThreshold]
  · ext i j
    fin_cases i <;> fin_cases j <;> norm_num [mul_apply]

/-! ### The lasso -/

/-- All the weight on the first column may be shared equally. -/
example := isMinOn_lasso_split zero_le_two (isMinOn_lasso_segment (t := 1) (by norm_num))
  zero_ne_one (by ext; simp) (t := 1 / 2) (by norm_num)

/-- A feasible dual point whose bound the lasso attains, at `β = (1, 0)`. -/
example (β : Fin 2 → ℝ) :
    elasticLoss !![1, 1] ![2] 2 0 ![1, 0] ≤ elasticLoss !![1, 1] ![2] 2 0 β := by
  refine le_trans ?_ (dual_le_lassoLoss _ _ (θ := ![1]) (by simp [mulVec, dotProduct]) β)
  simp only [elasticLoss, sqNorm_eq_sum, Pi.sub_apply, mulVec_apply_eq_sum]
  norm_num

/-! ### Coefficients that may not be negative -/

/-- Least squares would give `(1, -1)`. -/
example : IsMinOn (elasticLoss (1 : Matrix _ _ ℝ) ![1, -1] 0 0) (Ici 0) ![1, 0] := by
  rw [isMinOn_elasticLoss_Ici_iff _ _ _ le_rfl (by simp [Pi.le_def])]
  simp

example := isMinOn_weightedLoss_Ici_iff !![1, 1] ![4] (2 : ℝ) zero_le_one le_rfl zero_le_one

example := isMinOn_affineLoss_Ici_iff !![1; 2] ![4, 3] (2 : ℝ) (b := 0) zero_le_one (by simp) le_rfl
  le_rfl

/-! ### Power penalties -/

/-- The square-root penalty sets a nonzero signal to zero. -/
example : IsMinOn (powerLoss (1 / 2) 1 (1 / 2)) univ 0 :=
  (isMinOn_powerLoss_iff_eq_zero (by norm_num) (by norm_num [abs_of_pos]) 0).2 rfl

/-- The ridge penalty does not. -/
example : ¬IsMinOn (powerLoss (1 / 2) 1 2) univ 0 :=
  (isMinOn_powerLoss_zero_iff zero_le_one one_lt_two).not.2 (by norm_num)

end Ridge.Examples
