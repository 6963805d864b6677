/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Ridge.Equivariance

/-!
# Standardised columns

Ridge depends on the units of the columns. Centring each column and dividing it by its standard
deviation removes that dependence. Means and variances are weighted, with divisor `∑ w`. A constant
column has standard deviation `0` and becomes the zero column, as `x / 0 = 0`.

## Main results

* `Ridge.standardizedPredict_units`: no change of units `x ↦ c * x + a` changes a prediction.
* `Ridge.slopes_standardize_eq_zero`: a constant column gets coefficient `0`.
* `Ridge.isMinOn_standardized`: in the original units, the penalty is `λ ∑ sⱼ²βⱼ²`.
-/

@[expose] public noncomputable section

open Matrix

namespace Ridge

variable {n p : Type*} [Fintype n] (X : Matrix n p ℝ) (y : n → ℝ) {w : n → ℝ} {l : ℝ}

/-- The weighted standard deviation of each column. -/
def colStdDev (w : n → ℝ) (X : Matrix n p ℝ) (j : p) : ℝ := √(mean w fun i ↦ centerCols w X i j ^ 2)

/-- The point `x` in standard units of the columns of `X`. -/
def zScore (w : n → ℝ) (X : Matrix n p ℝ) (x : p → ℝ) : p → ℝ :=
  fun j ↦ (x j - colMeans w X j) / colStdDev w X j

/-- `X` with its columns standardised. -/
def standardize (w : n → ℝ) (X : Matrix n p ℝ) : Matrix n p ℝ := of fun i ↦ zScore w X (X i)

/-- A change of units changes standard scores by a sign at most. -/
theorem zScore_units (hs : ∑ i, w i ≠ 0) (c a x : p → ℝ) (j : p) :
    zScore w (of fun i j ↦ c j * X i j + a j) (c * x + a) j = zScore w X x j * (c j / |c j|) := by
  have hmean : colMeans w (of fun i j ↦ c j * X i j + a j) j = c j * colMeans w X j + a j :=
    (mean_add_const _ hs _).trans (congrArg (· + a j) (mean_const_mul ..))
  have hdev : colStdDev w (of fun i j ↦ c j * X i j + a j) j = |c j| * colStdDev w X j := by
    simp only [colStdDev, centerCols, of_apply, hmean, add_sub_add_right_eq_sub, ← mul_sub, mul_pow,
      mean_const_mul, Real.sqrt_mul (sq_nonneg (c j)), Real.sqrt_sq_eq_abs]
  simp only [zScore, hmean, hdev, Pi.add_apply, Pi.mul_apply]
  ring

theorem colStdDev_sq (hw : 0 ≤ w) (j : p) :
    colStdDev w X j ^ 2 = mean w fun i ↦ centerCols w X i j ^ 2 :=
  Real.sq_sqrt <| div_nonneg (Finset.sum_nonneg fun i _ ↦ mul_nonneg (hw i) (sq_nonneg _))
    (Finset.sum_nonneg fun i _ ↦ hw i)

/-- A column with standard deviation `0` is constant on the rows of nonzero weight. -/
theorem eq_colMeans_of_colStdDev_eq_zero (hw : 0 ≤ w) {j : p} (h : colStdDev w X j = 0) {i : n}
    (hi : w i ≠ 0) : X i j = colMeans w X j := by
  have hs : ∑ i, w i ≠ 0 := fun h₀ ↦ hi (congrFun ((Fintype.sum_eq_zero_iff_of_nonneg hw).1 h₀) i)
  have hsum : ∑ i, w i * centerCols w X i j ^ 2 = 0 := by
    simpa [h, mean, hs, dotProduct] using (colStdDev_sq X hw j).symm
  rw [Finset.sum_eq_zero_iff_of_nonneg fun i _ ↦ mul_nonneg (hw i) (sq_nonneg _)] at hsum
  simpa [hi, centerCols, sub_eq_zero] using hsum i

variable [Fintype p]

/-- Fitting standardised columns is fitting the original ones with the penalty `λ ∑ sⱼ²βⱼ²`. -/
theorem affineLoss_standardize (hw : 0 ≤ w) (l b : ℝ) (β : p → ℝ) :
    affineLoss (standardize w X) y w l (b + colMeans w X ⬝ᵥ β) (colStdDev w X * β) =
      ∑ i, w i * (y i - b - X i ⬝ᵥ β) ^ 2 + l * ∑ j, colStdDev w X j ^ 2 * β j ^ 2 := by
  have hrow {i : n} (hi : w i ≠ 0) :
      standardize w X i ⬝ᵥ (colStdDev w X * β) = X i ⬝ᵥ β - colMeans w X ⬝ᵥ β := by
    rw [← sub_dotProduct]
    refine Finset.sum_congr rfl fun j _ ↦ ?_
    by_cases h : colStdDev w X j = 0
    · simp [h, eq_colMeans_of_colStdDev_eq_zero X hw h hi]
    · simp [standardize, zScore, ← mul_assoc, h]
  simp only [affineLoss, sqNorm_eq_sum, Pi.mul_apply, mul_pow, add_left_inj]
  refine Finset.sum_congr rfl fun i _ ↦ ?_
  by_cases hi : w i = 0
  · simp [hi]
  · rw [hrow hi, ← sub_sub, sub_sub_sub_cancel_right]

variable [DecidableEq p]

/-- The prediction at `x` of a fit, with an intercept, on standardised columns. -/
def standardizedPredict (X : Matrix n p ℝ) (y w : n → ℝ) (l : ℝ) (x : p → ℝ) : ℝ :=
  predict (standardize w X) y w l (zScore w X x)

/-- Predictions do not depend on the scale, direction or origin of any column. -/
theorem standardizedPredict_units (hw : 0 ≤ w) (hs : 0 < ∑ i, w i) (hl : 0 < l) {c : p → ℝ}
    (hc : ∀ j, c j ≠ 0) (a x : p → ℝ) :
    standardizedPredict (of fun i j ↦ c j * X i j + a j) y w l (c * x + a) =
      standardizedPredict X y w l x := by
  let Q := diagonal fun j ↦ c j / |c j|
  have hQ : Q * Qᵀ = 1 := by simp [Q, div_mul_div_comm, hc]
  have hz (x : p → ℝ) :
      zScore w (of fun i j ↦ c j * X i j + a j) (c * x + a) = zScore w X x ᵥ* Q := by
    ext j
    rw [zScore_units X hs.ne', vecMul_diagonal]
  have hX : standardize w (of fun i j ↦ c j * X i j + a j) = standardize w X * Q :=
    funext fun i ↦ hz (X i)
  rw [standardizedPredict, hz, hX, predict_mul_orthogonal _ y hw hs hl hQ, standardizedPredict]

theorem slopes_standardize_eq_zero (hw : 0 ≤ w) (hs : 0 < ∑ i, w i) (hl : 0 < l) {j : p} {c : ℝ}
    (hc : ∀ i, w i ≠ 0 → X i j = c) : slopes (standardize w X) y w l j = 0 :=
  slopes_eq_zero_of_const _ y hw hs hl (c := (c - colMeans w X j) / colStdDev w X j) fun i hi ↦ by
    rw [← hc i hi]
    rfl

/-- The slopes of a fit on standardised columns, in the original units. -/
def standardizedSlopes (X : Matrix n p ℝ) (y w : n → ℝ) (l : ℝ) : p → ℝ :=
  slopes (standardize w X) y w l / colStdDev w X

/-- The intercept of a fit on standardised columns, in the original units. -/
def standardizedIntercept (X : Matrix n p ℝ) (y w : n → ℝ) (l : ℝ) : ℝ :=
  intercept (standardize w X) y w l - colMeans w X ⬝ᵥ standardizedSlopes X y w l

theorem colStdDev_mul_standardizedSlopes (hw : 0 ≤ w) (hs : 0 < ∑ i, w i) (hl : 0 < l) :
    colStdDev w X * standardizedSlopes X y w l = slopes (standardize w X) y w l :=
  funext fun _ ↦ mul_div_cancel_of_imp' fun h ↦
    slopes_standardize_eq_zero X y hw hs hl fun _ ↦ eq_colMeans_of_colStdDev_eq_zero X hw h

/-- In the original units, a fit on standardised columns is best for the penalty `λ ∑ sⱼ²βⱼ²`. -/
theorem isMinOn_standardized (hw : 0 ≤ w) (hs : 0 < ∑ i, w i) (hl : 0 < l) :
    IsMinOn (fun (b, β) ↦
        ∑ i, w i * (y i - b - X i ⬝ᵥ β) ^ 2 + l * ∑ j, colStdDev w X j ^ 2 * β j ^ 2)
      Set.univ (standardizedIntercept X y w l, standardizedSlopes X y w l) := by
  refine isMinOn_univ_iff.2 fun (b, β) ↦ ?_
  simp only [← affineLoss_standardize X y hw]
  rw [colStdDev_mul_standardizedSlopes X y hw hs hl, standardizedIntercept, sub_add_cancel]
  exact affineLoss_slopes_le _ y hw hs hl _ _

end Ridge
