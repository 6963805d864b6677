/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Ridge.Intercept

/-!
# Hat matrices with weights and an intercept

The fitted values are linear in the response. The diagonal of the matrix of that map holds the
leverages, and its trace is the degrees of freedom.

## Main results

* `Ridge.affineHatMatrix_mulVec`: `Ridge.affineHatMatrix` sends the response to the fitted values.
* `Ridge.trace_affineHatMatrix`: the intercept counts as one degree of freedom.
* `Ridge.affineHatMatrix_diag_le_one`: no leverage exceeds `1`.
-/

@[expose] public noncomputable section

open Matrix

namespace Ridge

variable {n p K : Type*} [Fintype n] [Fintype p] [DecidableEq p] [Field K]

/-- The hat matrix `X(XᵀWX + λI)⁻¹XᵀW` of a weighted fit without an intercept. -/
def weightedHatMatrix (X : Matrix n p K) (w : n → K) (l : K) : Matrix n n K :=
  of fun i k ↦ w k * (X * (weightedNormalMatrix X w l)⁻¹ * Xᵀ) i k

/-- The hat matrix of a weighted fit with an intercept. -/
def affineHatMatrix (X : Matrix n p K) (w : n → K) (l : K) : Matrix n n K :=
  of (fun _ k ↦ w k / ∑ i, w i) + weightedHatMatrix (centerCols w X) w l

variable (X : Matrix n p K) (y : n → K) {w : n → K}

@[simp]
theorem weightedHatMatrix_one (l : K) : weightedHatMatrix X 1 l = hatMatrix X l := by
  ext i k
  simp [weightedHatMatrix, hatMatrix]

theorem weightedHatMatrix_mulVec (w : n → K) (l : K) :
    weightedHatMatrix X w l *ᵥ y = X *ᵥ weightedHat X y w l := by
  rw [weightedHat, mulVec_mulVec, mulVec_mulVec]
  ext i
  exact Finset.sum_congr rfl fun k _ ↦ (mul_assoc ..).trans (mul_left_comm ..)

/-- The leverage of row `i` is `wᵢ(1/∑w + xᵢᵀA⁻¹xᵢ)`, with `xᵢ` and `A` from the centred design. -/
theorem affineHatMatrix_diag (w : n → K) (l : K) (i : n) :
    affineHatMatrix X w l i i = w i * (1 / ∑ k, w k +
      centerCols w X i ⬝ᵥ (weightedNormalMatrix (centerCols w X) w l)⁻¹ *ᵥ centerCols w X i) := by
  rw [dotProduct_mulVec, mul_add, mul_one_div]
  rfl

theorem affineHatMatrix_mulVec (hs : ∑ i, w i ≠ 0) (l : K) (i : n) :
    (affineHatMatrix X w l *ᵥ y) i = predict X y w l (X i) := by
  have hcols : (centerCols w X)ᵀ *ᵥ w = 0 :=
    funext fun j ↦ (dotProduct_comm ..).trans (dotProduct_center (fun i ↦ X i j) hs)
  have hy : w * center w y = w * y - mean w y • w := by
    ext k
    simp [center, mul_sub, mul_comm]
  have hslopes : slopes X y w l = weightedHat (centerCols w X) y w l := by
    rw [slopes, weightedHat, hy, mulVec_sub, mulVec_smul, hcols, smul_zero, sub_zero, weightedHat]
  rw [affineHatMatrix, add_mulVec, weightedHatMatrix_mulVec, predict_eq, hslopes]
  refine congrArg (· + centerCols w X i ⬝ᵥ weightedHat (centerCols w X) y w l) ?_
  simp [mulVec, dotProduct, mean, div_eq_inv_mul, Finset.mul_sum, mul_assoc]

theorem trace_affineHatMatrix (hs : ∑ i, w i ≠ 0) (l : K) :
    (affineHatMatrix X w l).trace = 1 + (weightedHatMatrix (centerCols w X) w l).trace := by
  rw [affineHatMatrix, trace_add, add_left_inj]
  simp [trace, div_eq_mul_inv, ← Finset.sum_mul, hs]

variable [LinearOrder K] [IsStrictOrderedRing K]

theorem trace_affineHatMatrix_one [Nonempty n] (l : K) :
    (affineHatMatrix X 1 l).trace = 1 + (hatMatrix (centerCols 1 X) l).trace := by
  rw [trace_affineHatMatrix X (by simp), weightedHatMatrix_one]

/-- The residuals are positively aligned with the fitted values. -/
theorem sum_mul_residual_mul_predict (hw : 0 ≤ w) (hs : 0 < ∑ i, w i) {l : K} (hl : 0 < l) :
    ∑ i, w i * (y i - predict X y w l (X i)) * predict X y w l (X i) =
      l * sqNorm (slopes X y w l) := by
  obtain ⟨h0, h1⟩ := (affine_normal_equations_iff X y hw hs hl).2 ⟨rfl, rfl⟩
  have h2 := congrArg (slopes X y w l ⬝ᵥ ·) h1
  simp only [dotProduct_transpose_mulVec, dotProduct_smul] at h2
  simp only [predict, ← sub_sub, mul_add, Finset.sum_add_distrib, ← Finset.sum_mul]
  exact (congrArg₂ (· * intercept X y w l + ·) h0 h2).trans (by rw [zero_mul, zero_add]; rfl)

theorem affineHatMatrix_diag_le_one (hw : 0 ≤ w) (hs : 0 < ∑ i, w i) {l : K} (hl : 0 < l) (i : n) :
    affineHatMatrix X w l i i ≤ 1 := by
  classical
  obtain hi | hi := (show 0 ≤ w i from hw i).eq_or_lt
  · simp [affineHatMatrix_diag, ← hi]
  -- Fit the response that is `1` at `i` and `0` elsewhere: its fitted values are column `i`.
  have hfit := sum_mul_residual_mul_predict X (Pi.single i 1) hw hs hl
  simp only [← affineHatMatrix_mulVec X _ hs.ne', mulVec_single_one, col_apply] at hfit
  by_contra! hlt
  refine (mul_nonneg hl.le (sqNorm_nonneg _)).not_gt (hfit ▸ Finset.sum_neg' (fun k _ ↦ ?_) ?_)
  · obtain rfl | hk := eq_or_ne k i
    · rw [Pi.single_eq_same]
      nlinarith [mul_pos hi (sub_pos.2 hlt)]
    · rw [Pi.single_eq_of_ne hk]
      linarith [mul_nonneg (show 0 ≤ w k from hw k) (sq_nonneg (affineHatMatrix X w l k i))]
  · refine ⟨i, Finset.mem_univ i, ?_⟩
    rw [Pi.single_eq_same]
    nlinarith [mul_pos hi (sub_pos.2 hlt)]

end Ridge
