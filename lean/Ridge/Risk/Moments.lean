/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Ridge.Shrinkage

/-!
# The algebra of bias and variance

Formulas for the bias and the covariance of the ridge estimator, and the matrix inequalities
between them. `Ridge.Risk.BiasVariance` proves that they are the moments of the estimator.

## Main results

* `Ridge.sqNorm_bias_add_trace_variance`: in the coordinates of the SVD, the squared bias and the
  total variance add up to `∑ (λ²αⱼ² + σ²dⱼ²)/(dⱼ² + λ)²`.
* `Ridge.sq_dotProduct_bias_add_le`: the inequality behind Theobald's theorem.
* `Ridge.mul_transpose_sub_eq`: the identity behind the Gauss–Markov theorem.
-/

@[expose] public noncomputable section

open Matrix

namespace Ridge

variable {n p r K : Type*} [Fintype n] [Fintype p] [Fintype r] [DecidableEq p] [DecidableEq r]
  [Field K] (X : Matrix n p K) (β : p → K) (σ : K) {l : K}

/-- The bias `A⁻¹XᵀXβ - β` of the ridge estimator; see `Ridge.integral_ridgeHat`. -/
def bias (l : K) : p → K := ((normalMatrix X l)⁻¹ * (Xᵀ * X)) *ᵥ β - β

/-- The covariance matrix `σ²A⁻¹XᵀXA⁻¹` of the ridge estimator; see `Ridge.covMatrix_ridgeHat`. -/
def varianceMatrix (l : K) : Matrix p p K :=
  σ ^ 2 • ((normalMatrix X l)⁻¹ * (Xᵀ * X) * (normalMatrix X l)⁻¹)

theorem varianceMatrix_eq (l : K) : varianceMatrix X σ l =
    σ ^ 2 • ((normalMatrix X l)⁻¹ * Xᵀ * ((normalMatrix X l)⁻¹ * Xᵀ)ᵀ) := by
  simp only [varianceMatrix, transpose_mul, transpose_transpose, transpose_nonsing_inv,
    normalMatrix_transpose, Matrix.mul_assoc]

theorem ridgeHat_mulVec_add (e : n → K) (l : K) : ridgeHat X (X *ᵥ β + e) l =
    ((normalMatrix X l)⁻¹ * (Xᵀ * X)) *ᵥ β + ((normalMatrix X l)⁻¹ * Xᵀ) *ᵥ e := by
  simp only [ridgeHat, mulVec_add, mulVec_mulVec]

theorem ridgeHat_mulVec_add_sub (e : n → K) (l : K) :
    ridgeHat X (X *ᵥ β + e) l - β = bias X β l + ((normalMatrix X l)⁻¹ * Xᵀ) *ᵥ e := by
  rw [ridgeHat_mulVec_add, bias, add_sub_right_comm]

omit [Fintype p] in
@[simp]
theorem normalMatrix_zero : normalMatrix X 0 = Xᵀ * X := by simp [normalMatrix]

variable {X}

theorem normalMatrix_mulVec_bias (hA : IsUnit (normalMatrix X l).det) :
    normalMatrix X l *ᵥ bias X β l = -(l • β) := by
  rw [bias, mulVec_sub, mulVec_mulVec, mul_nonsing_inv_cancel_left _ _ hA, normalMatrix_mulVec,
    mulVec_mulVec, sub_add_cancel_left]

theorem bias_zero (hA : IsUnit (normalMatrix X 0).det) : bias X β 0 = 0 := by
  rw [bias, ← normalMatrix_zero, nonsing_inv_mul _ hA, one_mulVec, sub_self]

theorem varianceMatrix_zero (hA : IsUnit (normalMatrix X 0).det) :
    varianceMatrix X σ 0 = σ ^ 2 • (normalMatrix X 0)⁻¹ := by
  rw [varianceMatrix, ← normalMatrix_zero, nonsing_inv_mul _ hA, Matrix.one_mul]

/-- A left inverse `C` of `X` exceeds the least-squares map `L` by `CCᵀ - LLᵀ = (C - L)(C - L)ᵀ`. -/
theorem mul_transpose_sub_eq (hA : IsUnit (normalMatrix X 0).det) {C : Matrix p n K}
    (hC : C * X = 1) : C * Cᵀ - (normalMatrix X 0)⁻¹ =
      (C - (normalMatrix X 0)⁻¹ * Xᵀ) * (C - (normalMatrix X 0)⁻¹ * Xᵀ)ᵀ := by
  have hC' : Xᵀ * Cᵀ = 1 := by rw [← transpose_mul, hC, transpose_one]
  have hL : (normalMatrix X 0)⁻¹ * Xᵀ * X = 1 := by
    rw [Matrix.mul_assoc, ← normalMatrix_zero, nonsing_inv_mul _ hA]
  rw [transpose_sub, transpose_mul, transpose_transpose, Matrix.mul_sub, ← Matrix.mul_assoc,
    Matrix.sub_mul _ _ X, hC, hL, sub_self, Matrix.zero_mul, sub_zero, Matrix.sub_mul,
    Matrix.mul_assoc, hC', Matrix.mul_one]

variable [LinearOrder K]

section SVD

variable (s : X.ThinSVD r) (hA : IsUnit (normalMatrix X l).det)
include hA

/-- The last term is the part of `β` in the kernel of `X`, which no penalty recovers. -/
theorem sqNorm_bias : sqNorm (bias X β l) =
    ∑ j, ((1 - shrinkage (s.d j) l) * (s.Vᵀ *ᵥ β) j) ^ 2 + (sqNorm β - sqNorm (s.Vᵀ *ᵥ β)) := by
  rw [bias, sqNorm_sub_comm, inv_normalMatrix_mul_gram s hA, mul_diagonal_mul_mulVec,
    sqNorm_sub_mulVec s.transpose_V_mul_V, sqNorm_eq_sum]
  simp only [Pi.sub_apply, one_sub_mul]

theorem varianceMatrix_eq_diagonal : varianceMatrix X σ l =
    σ ^ 2 • (s.V * diagonal (fun j ↦ (s.d j / (s.d j ^ 2 + l)) ^ 2) * s.Vᵀ) := by
  rw [varianceMatrix_eq, inv_normalMatrix_mul_transpose s hA, transpose_mul_diagonal_mul_transpose,
    mul_diagonal_mul_transpose_mul s.transpose_U_mul_U]
  simp only [← sq]

theorem trace_varianceMatrix :
    (varianceMatrix X σ l).trace = ∑ j, σ ^ 2 * (s.d j / (s.d j ^ 2 + l)) ^ 2 := by
  rw [varianceMatrix_eq_diagonal σ s hA, trace_smul,
    trace_mul_diagonal_mul_transpose s.transpose_V_mul_V, smul_eq_mul, Finset.mul_sum]

theorem sqNorm_bias_add_trace_variance : sqNorm (bias X β l) + (varianceMatrix X σ l).trace =
    ∑ j, mseTerm (s.d j) ((s.Vᵀ *ᵥ β) j) σ l + (sqNorm β - sqNorm (s.Vᵀ *ᵥ β)) := by
  rw [sqNorm_bias β s hA, trace_varianceMatrix σ s hA, add_right_comm, ← Finset.sum_add_distrib]
  simp only [mseTerm_eq (sq_add_ne_zero s hA _)]

end SVD

variable [IsStrictOrderedRing K]

theorem bias_ne_zero (hl : 0 < l) (hβ : β ≠ 0) : bias X β l ≠ 0 := fun h ↦ by
  simpa [h, hl.ne', hβ] using normalMatrix_mulVec_bias β (isUnit_det_normalMatrix X hl)

/-- If `λ‖β‖² ≤ 2σ²`, then along every direction `x` the squared bias and the variance of ridge add
up to at most the variance of least squares. -/
theorem sq_dotProduct_bias_add_le (hX : X.rank = Fintype.card p) (hl : 0 < l)
    (h : l * sqNorm β ≤ 2 * σ ^ 2) (x : p → K) :
    (x ⬝ᵥ bias X β l) ^ 2 + x ⬝ᵥ varianceMatrix X σ l *ᵥ x ≤ x ⬝ᵥ varianceMatrix X σ 0 *ᵥ x := by
  have hA := isUnit_det_normalMatrix X hl
  have hG := isUnit_det_normalMatrix_of_rank hX le_rfl
  have solve {m : K} (hm : IsUnit (normalMatrix X m).det) (v : p → K) :
      ∃ u, normalMatrix X m *ᵥ u = v :=
    ⟨(normalMatrix X m)⁻¹ *ᵥ v, by rw [mulVec_mulVec, mul_nonsing_inv _ hm, one_mulVec]⟩
  have swap (m : K) (u v : p → K) : normalMatrix X m *ᵥ u ⬝ᵥ v = u ⬝ᵥ normalMatrix X m *ᵥ v := by
    rw [dotProduct_comm, ← dotProduct_transpose_mulVec, normalMatrix_transpose]
  -- Write `x = Az` and `z = XᵀXu`, so that no inverse is left.
  obtain ⟨z, rfl⟩ := solve hA x
  obtain ⟨u, hu⟩ := solve hG z
  have hb : normalMatrix X l *ᵥ z ⬝ᵥ bias X β l = -(l * (z ⬝ᵥ β)) := by
    rw [swap, normalMatrix_mulVec_bias β hA, dotProduct_neg, dotProduct_smul, smul_eq_mul]
  have hv : normalMatrix X l *ᵥ z ⬝ᵥ varianceMatrix X σ l *ᵥ normalMatrix X l *ᵥ z =
      σ ^ 2 * sqNorm (X *ᵥ z) := by
    simp only [swap, varianceMatrix, smul_mulVec, mulVec_smul, dotProduct_smul, smul_eq_mul]
    rw [mulVec_mulVec, mulVec_mulVec, Matrix.mul_assoc, nonsing_inv_mul_cancel_right _ _ hA,
      mul_nonsing_inv_cancel_left _ _ hA, sqNorm_mulVec]
  have hx : normalMatrix X l *ᵥ z = normalMatrix X 0 *ᵥ (z + l • u) := by
    rw [mulVec_add, mulVec_smul, hu]
    simp only [normalMatrix_mulVec, zero_smul, add_zero]
  have h₀ : normalMatrix X l *ᵥ z ⬝ᵥ varianceMatrix X σ 0 *ᵥ normalMatrix X l *ᵥ z =
      σ ^ 2 * (sqNorm (X *ᵥ z) + 2 * l * sqNorm z + l ^ 2 * sqNorm (X *ᵥ u)) := by
    have : X *ᵥ z ⬝ᵥ X *ᵥ u = sqNorm z := by
      rw [dotProduct_comm, ← dotProduct_transpose_mulVec, mulVec_mulVec, ← normalMatrix_zero, hu,
        sqNorm]
    rw [hx, varianceMatrix_zero σ hG, smul_mulVec, mulVec_mulVec, nonsing_inv_mul _ hG, one_mulVec,
      dotProduct_smul, swap, dotProduct_normalMatrix_mulVec, mulVec_add, sqNorm_add, mulVec_smul,
      dotProduct_smul, this, sqNorm_smul]
    simp only [smul_eq_mul]
    ring
  rw [hb, hv, h₀]
  linarith [mul_le_mul_of_nonneg_left (dotProduct_sq_le z β) (sq_nonneg l),
    mul_le_mul_of_nonneg_left h (mul_nonneg hl.le (sqNorm_nonneg z)),
    mul_nonneg (sq_nonneg (σ * l)) (sqNorm_nonneg (X *ᵥ u))]

end Ridge
