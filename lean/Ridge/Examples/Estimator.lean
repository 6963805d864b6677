/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
import Ridge.ErrorBounds
import Ridge.HatMatrix
import Ridge.KFold
import Ridge.LeastSquares
import Ridge.LeaveOneOut
import Ridge.Pitfalls.Intercept
import Ridge.Representer
import Ridge.Standardize

/-!
# Data that meet the hypotheses of the theorems on the estimator

A theorem whose hypotheses contradict each other says nothing. Each example applies a theorem that
asks for more than `λ > 0` to data that meet its hypotheses. What a theorem leaves free stays free.
-/

open Matrix Set WithLp

namespace Ridge.Examples

variable {l : ℝ} (hl : 0 < l) (X : Matrix (Fin 3) (Fin 2) ℝ) (y : Fin 3 → ℝ) (b : ℝ)
  (β δ : Fin 2 → ℝ)

/-! ### One predictor, and a change of scale -/

example := ridgeHat_of_subsingleton !![2; 1; 0] y l 0

example := ridgeHat_eq_slope_mul !![2; 1; 0] y l 0

example := ridgeHat_smul_design X y hl (c := -3) (by norm_num)

/-! ### Weights, one of them zero -/

/-- Uneven weights, of which the last is zero. -/
private abbrev w : Fin 3 → ℝ := ![2, 1, 0]

private theorem w_nonneg : 0 ≤ w := by simp [Pi.le_def, Fin.forall_fin_succ]

private theorem sum_w_pos : 0 < ∑ i, w i := by norm_num [Fin.sum_univ_succ]

example := predict_without_fold X y l (· = 1) (w := w) <| ne_of_gt <|
  Finset.sum_pos' (fun i _ ↦ w_nonneg i) ⟨⟨0, by decide⟩, Finset.mem_univ _, two_pos⟩

example := exists_isGreatest_oneStandardError (· ^ 2) (Finset.mem_insert_self l {1, 2}) zero_le_one

example := isMinOn_weightedLoss_iff X y (β := β) w_nonneg le_rfl

example := isMinOn_weightedLoss_iff_eq X y (β := β) w_nonneg hl

example := isMinOn_affineLoss_iff X y (b := b) (β := β) w_nonneg sum_w_pos hl

example := affine_normal_equations_iff X y (b := b) (β := β) w_nonneg sum_w_pos hl

example := slopes_shift X y l sum_w_pos.ne' δ b

example := intercept_shift X y l sum_w_pos.ne' δ b

example := tendsto_predict_atTop X y w_nonneg δ

example := weightedHat_eq_ridgeHat_sqrt X y w_nonneg l

example := weightedHat_subtype X y (s := (· ≠ 2)) (w := w) (by simp) l

example := fit_subtype X y (s := (· ≠ 2)) (w := w) (by simp) l

example := affineHatMatrix_mulVec X y sum_w_pos.ne' l

example := trace_affineHatMatrix X sum_w_pos.ne' l

example := weightedLooResidual_eq X y w_nonneg hl

/-- The rows other than the heaviest still have weight, so it can be left out. -/
example := affineLooResidual_eq X y w_nonneg hl (i := 0) <|
  Finset.sum_pos' (fun _ _ ↦ w_nonneg _) ⟨⟨1, by decide⟩, Finset.mem_univ _, one_pos⟩

/-! ### Standardised columns -/

example := standardizedPredict_units X y w_nonneg sum_w_pos hl (c := ![1000, -1]) (by simp)

example := isMinOn_standardized X y w_nonneg sum_w_pos hl

/-- A column that varies only on a row of weight zero is constant. -/
example : slopes (standardize w !![7; 7; 3]) y w l 0 = 0 :=
  slopes_standardize_eq_zero _ y w_nonneg sum_w_pos hl (c := 7) (by simp [Fin.forall_fin_succ])

/-! ### A rotation -/

/-- The rotation by the angle whose cosine is `3 / 5`. -/
private noncomputable abbrev Q : Matrix (Fin 2) (Fin 2) ℝ := !![3 / 5, -4 / 5; 4 / 5, 3 / 5]

private theorem Q_orthogonal : Qᵀ * Q = 1 := by
  ext i j
  fin_cases i <;> fin_cases j <;> norm_num [mul_apply]

example := ridgeHat_mul_orthogonal X y hl (mul_eq_one_comm.1 Q_orthogonal)

/-! ### A singular value decomposition -/

/-- The singular values `1` and `2`, and the columns of `Q` as right singular vectors. -/
private noncomputable def svd : (diagonal ![1, 2] * Qᵀ).ThinSVD (Fin 2) :=
  ⟨1, ![1, 2], Q, by simp, by simp, Q_orthogonal, by rw [one_mul]⟩

example := ridgeHat_eq_sum svd ![3, 4] hl

example := mulVec_ridgeHat_eq_sum svd ![3, 4] hl

example := trace_hatMatrix svd hl

example := sign_dotProduct_ridgeHat svd ![3, 4] hl

example := dotProduct_ridgeHat_ne_zero svd ![3, 4] hl (j := 0) (by simp [svd, dotProduct])

example := strictAntiOn_trace_hatMatrix !![1, 1] fun h ↦ one_ne_zero congr($h 0 0)

example := zero_mem_spectrum_hatMatrix X (X.rank_le_width.trans_lt (by simp)) l

/-! ### Least squares -/

example := isMinNormLeastSquares_ridgeHat_zero _ ![3, 4] svd.rank_eq

example := (existsUnique_isMinNormLeastSquares X y).exists.choose_spec.tendsto_ridgeHat

/-- The least-squares solution has norm `1`, so one penalty gives the norm `1 / 2`. -/
example : ∃! l, 0 < l ∧ ‖toLp 2 (ridgeHat (1 : Matrix (Fin 1) (Fin 1) ℝ) 1 l)‖ = 1 / 2 :=
  (isMinNormLeastSquares_ridgeHat_zero 1 1 rank_one).existsUnique_norm_ridgeHat_eq <| by
    norm_num [norm_toLp_eq_sqrt, sqNorm_eq_sum, ridgeHat_of_subsingleton]

/-! ### Equal leverages, and wide data -/

example := gcv_hatMatrix_eq !![-1; 1] ![3, 4] hl <| by
  simp [hatMatrix_of_subsingleton _ _ (0 : Fin 1)]

example := gcv_affineHatMatrix_eq !![-1; 1] ![3, 4] zero_le_one hl (by simp) <| by
  simp [affineHatMatrix, hatMatrix_of_subsingleton _ _ (0 : Fin 1), centerCols, colMeans, mean_one]

example := Pitfall.gcv_without_intercept (X := !![1, 0, 1; 0, 1, 1]) (y := ![3, 4])
  (i := 0) (k := 1)
  (by
    rw [← rank_self_mul_transpose, rank_of_det_ne_zero]
    simp only [det_fin_two, mul_apply, transpose_apply]
    norm_num [Fin.sum_univ_succ])
  (by norm_num)

/-- A straight line interpolates two points, though the rows are dependent. -/
example := Pitfall.gcvWithoutIntercept_le (X := !![-1; 1]) (y := ![1, 3]) (b := 2) (β := ![1])
  (by norm_num [dotProduct]) hl

/-! ### Kernels -/

/-- The features `(t, t²)` of the inputs `t = 1, 2, 3`. -/
example := inner_eq_kernelPredict y (fun t : ℝ ↦ !₂[t, t ^ 2]) ![1, 2, 3] hl
  ((isMinOn_featureLoss_iff _ y hl).2 rfl)

/-- The kernel `(a ⬝ᵥ b)² + 1`. -/
example := kernelPredict_polynomial (P := .X ^ 2 + 1)
  (fun d ↦ by rw [Polynomial.coeff_add, Polynomial.coeff_X_pow, Polynomial.coeff_one]; positivity)
  (fun i ↦ X i) y hl

/-! ### Error bounds -/

/-- At the design `Q`, the eigenvalue bound `μ` may be `1 + λ`, which is better than `λ`. -/
private theorem posSemidef_Q (l : ℝ) : (normalMatrix Q l - (1 + l) • 1).PosSemidef := by
  rw [normalMatrix, Q_orthogonal, add_smul, one_smul, sub_self]
  exact .zero

example := norm_sub_ridgeHat_le Q ![3, 4] hl (by positivity) (posSemidef_Q l) β

example := ridgeHat_enclosure Q ![3, 4] hl (by positivity) (posSemidef_Q l) β δ

/-- The design changes from `1` to `Q`. -/
example := norm_ridgeHat_add_sub_le 1 ![3, 4] (Q - 1) δ hl (μ := 1 + l) (by positivity) <| by
  rw [add_sub_cancel]
  exact posSemidef_Q l

example := norm_sub_slopes_le X y w_nonneg hl hl (posSemidef_weightedNormalMatrix_sub _ w_nonneg l)

example := slopes_enclosure X y w_nonneg hl hl (posSemidef_weightedNormalMatrix_sub _ w_nonneg l)

end Ridge.Examples
