/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
import Ridge.ErrorBounds
import Ridge.Grouping
import Ridge.Kernel
import Ridge.LeastSquares
import Ridge.LeaveOneOut
import Ridge.OnePredictor
import Ridge.PowerPenalty
import Ridge.Standardize

/-!
# The hypotheses can be met

A theorem whose hypotheses contradict each other says nothing. Each example here applies a theorem
that asks for more than `λ > 0` to data that meet its hypotheses, and not trivially.
-/

open Matrix Set WithLp

namespace Ridge.Examples

variable {l : ℝ} (hl : 0 < l)

/-! ### Weights, one of them zero -/

private theorem weights_nonneg : (0 : Fin 3 → ℝ) ≤ ![2, 1, 0] := by
  simp [Pi.le_def, Fin.forall_fin_succ]

private theorem sum_weights_pos : 0 < ∑ i, (![2, 1, 0] : Fin 3 → ℝ) i := by
  norm_num [Fin.sum_univ_succ]

/-- The rows other than the heaviest still have weight, so it can be left out. -/
example (X : Matrix (Fin 3) (Fin 5) ℝ) : affineHatMatrix X ![2, 1, 0] l 0 0 ≠ 1 :=
  (affineLooResidual_eq X 0 weights_nonneg hl <|
    Finset.sum_pos' (fun _ _ ↦ weights_nonneg _) ⟨⟨1, by decide⟩, Finset.mem_univ _, one_pos⟩).1

/-- A column that varies only on a row of weight zero is constant. -/
example (y : Fin 3 → ℝ) : slopes (standardize ![2, 1, 0] !![7; 7; 3]) y ![2, 1, 0] l 0 = 0 :=
  slopes_standardize_eq_zero _ y weights_nonneg sum_weights_pos hl (c := 7) <| by
    simp [Fin.forall_fin_succ]

/-! ### Orthogonal matrices -/

private theorem rotation_orthogonal :
    (!![3 / 5, -4 / 5; 4 / 5, 3 / 5] : Matrix _ _ ℝ)ᵀ * !![3 / 5, -4 / 5; 4 / 5, 3 / 5] = 1 := by
  ext i j
  fin_cases i <;> fin_cases j <;> norm_num [mul_apply]

example (X : Matrix (Fin 3) (Fin 2) ℝ) (y : Fin 3 → ℝ) :
    let Q : Matrix _ _ ℝ := !![3 / 5, -4 / 5; 4 / 5, 3 / 5]
    ridgeHat (X * Q) y l = Qᵀ *ᵥ ridgeHat X y l :=
  ridgeHat_mul_orthogonal X y hl (mul_eq_one_comm.1 rotation_orthogonal)

/-- Soft thresholding keeps one coefficient and sets the other to zero. -/
example : IsMinOn (elasticLoss !![3 / 5, -4 / 5; 4 / 5, 3 / 5] ![3, 4] (2 : ℝ) 1) univ ![2, 0] := by
  rw [isMinOn_elasticLoss_iff_softThreshold _ _ zero_le_two zero_le_one rotation_orthogonal]
  simp only [mulVec_apply_eq_sum]
  norm_num [funext_iff, softThreshold]

/-! ### Full column rank, and a radius inside the least-squares solution -/

example : ∃! l, 0 < l ∧ ‖toLp 2 (ridgeHat (1 : Matrix (Fin 1) (Fin 1) ℝ) 1 l)‖ = 1 / 2 :=
  (isMinNormLeastSquares_ridgeHat_zero 1 1 rank_one).existsUnique_norm_ridgeHat_eq <| by
    norm_num [norm_toLp_eq_sqrt, sqNorm_eq_sum, ridgeHat_of_subsingleton]

/-! ### Equal leverages -/

example (y : Fin 2 → ℝ) :
    gcv (hatMatrix !![-1; 1] l) y = 2⁻¹ * ∑ i, looResidual !![-1; 1] y l i ^ 2 :=
  gcv_hatMatrix_eq _ y hl <| by simp [hatMatrix_of_subsingleton _ _ (0 : Fin 1)]

example (y : Fin 2 → ℝ) :
    gcv (affineHatMatrix !![-1; 1] 1 l) y = 2⁻¹ * ∑ i, affineLooResidual !![-1; 1] y 1 l i ^ 2 :=
  gcv_affineHatMatrix_eq _ y zero_le_one hl (by simp) <| by
    simp [affineHatMatrix, hatMatrix_of_subsingleton _ _ (0 : Fin 1), centerCols, colMeans,
      mean_one]

/-! ### A polynomial kernel -/

open Polynomial in
example (a b : Fin 3 → ℝ) :
    polynomialFeatures (X ^ 2 + 1) a ⬝ᵥ polynomialFeatures (X ^ 2 + 1) b = (a ⬝ᵥ b) ^ 2 + 1 := by
  refine (polynomialFeatures_dotProduct (fun d ↦ ?_) a b).trans (by simp)
  rw [coeff_add, coeff_X_pow, coeff_one]
  positivity

/-! ### The elastic net and the lasso -/

/-- An elastic net with equal columns has a minimiser that is not zero. -/
example : IsMinOn (elasticLoss !![1, 1] ![4] (2 : ℝ) 1) univ ![1, 1] := by
  rw [isMinOn_elasticLoss_iff_isAbsSubgradient _ _ zero_le_two zero_le_one]
  simp only [IsAbsSubgradient, defect, Pi.sub_apply, mulVec_apply_eq_sum]
  norm_num

/-- A feasible dual point whose bound the lasso attains, at `β = (1, 0)`. -/
example (β : Fin 2 → ℝ) :
    elasticLoss !![1, 1] ![2] 2 0 ![1, 0] ≤ elasticLoss !![1, 1] ![2] 2 0 β := by
  refine le_trans ?_ (dual_le_lassoLoss _ _ (θ := ![1]) (by simp [mulVec, dotProduct]) β)
  simp only [elasticLoss, sqNorm_eq_sum, Pi.sub_apply, mulVec_apply_eq_sum]
  norm_num

/-- The square-root penalty sets a nonzero signal to zero. -/
example : IsMinOn (powerLoss (1 / 2) 1 (1 / 2)) univ 0 :=
  (isMinOn_powerLoss_iff_eq_zero (by norm_num) (by norm_num [abs_of_pos]) 0).2 rfl

/-! ### An eigenvalue bound above `λ` -/

example (y β : Fin 2 → ℝ) :
    let X : Matrix _ _ ℝ := !![3 / 5, -4 / 5; 4 / 5, 3 / 5]
    ‖toLp 2 (β - ridgeHat X y l)‖ ≤ ‖toLp 2 (defect X y l β)‖ / (1 + l) := by
  refine norm_sub_ridgeHat_le _ y hl (by positivity) ?_ β
  rw [normalMatrix, rotation_orthogonal, add_smul, one_smul, sub_self]
  exact .zero

end Ridge.Examples
