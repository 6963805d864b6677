/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Data.Sign.Basic
public import Ridge.Basic
public import Ridge.ForMathlib.ThinSVD
public import Ridge.Formulas

/-!
# Ridge regression in the coordinates of the SVD

Let `X = UDVᵀ` be a thin SVD. Ridge multiplies the component `uⱼᵀy` of the response by
`dⱼ/(dⱼ² + λ)` to get the coefficient along `vⱼ`, and by `dⱼ²/(dⱼ² + λ)` to get the fit along `uⱼ`.

The matrix identities only ask that `XᵀX + λI` be invertible. So they cover `λ > 0` for every
design, and a neighbourhood of `λ = 0` for a design with full column rank.

## Main results

* `Ridge.ridgeHat_eq_sum`, `Ridge.mulVec_ridgeHat_eq_sum`: the coefficients and the fit.
* `Ridge.trace_hatMatrix`: the degrees of freedom are `∑ dⱼ²/(dⱼ² + λ)`.
* `Ridge.sign_dotProduct_ridgeHat`: ridge sets no principal component to zero.
-/

@[expose] public section

open Matrix

namespace Ridge

variable {n p r K : Type*} [Fintype n] [Fintype p] [Fintype r] [DecidableEq r]
  [Field K] [LinearOrder K] {X : Matrix n p K} (s : X.ThinSVD r) (y : n → K) {l : K}

/-- The coordinates `dⱼ/(dⱼ² + λ) · uⱼᵀy` of the ridge estimator along the right singular vectors.
At `λ = 0` they are those of the least-squares solution of least norm. -/
def principalCoef (l : K) : r → K := fun j ↦ s.d j / (s.d j ^ 2 + l) * (s.Uᵀ *ᵥ y) j

variable [DecidableEq p]

theorem normalMatrix_mul_V (l : K) :
    normalMatrix X l * s.V = s.V * diagonal fun j ↦ s.d j ^ 2 + l := by
  rw [normalMatrix, s.transpose_mul_self, Matrix.add_mul, Matrix.mul_assoc, s.transpose_V_mul_V]
  ext
  simp [mul_add, mul_comm l]

section Invertible

variable (hA : IsUnit (normalMatrix X l).det)
include hA

theorem sq_add_ne_zero (j : r) : s.d j ^ 2 + l ≠ 0 := by
  have h : s.Vᵀ * ((normalMatrix X l)⁻¹ * (normalMatrix X l * s.V)) = 1 := by
    rw [nonsing_inv_mul_cancel_left _ _ hA, s.transpose_V_mul_V]
  replace h := congr($h j j)
  rw [normalMatrix_mul_V, ← Matrix.mul_assoc _ s.V, ← Matrix.mul_assoc, mul_diagonal,
    one_apply_eq] at h
  exact right_ne_zero_of_mul_eq_one h

theorem inv_normalMatrix_mul_transpose :
    (normalMatrix X l)⁻¹ * Xᵀ = s.V * diagonal (fun j ↦ s.d j / (s.d j ^ 2 + l)) * s.Uᵀ := by
  rw [← nonsing_inv_mul_cancel_left _ (s.V * _ * s.Uᵀ) hA, s.transpose_eq]
  congr 1
  simp only [← Matrix.mul_assoc, normalMatrix_mul_V]
  simp only [Matrix.mul_assoc s.V, diagonal_mul_diagonal, mul_div_cancel₀ _ (sq_add_ne_zero s hA _)]

theorem ridgeHat_eq_mulVec : ridgeHat X y l = s.V *ᵥ principalCoef s y l := by
  rw [ridgeHat, mulVec_mulVec, inv_normalMatrix_mul_transpose s hA, mul_diagonal_mul_mulVec]
  rfl

theorem hatMatrix_eq : hatMatrix X l = s.U * diagonal (fun j ↦ shrinkage (s.d j) l) * s.Uᵀ := by
  simp only [shrinkage, sq (s.d _), mul_div_assoc]
  rw [← mul_diagonal_mul_transpose_mul s.transpose_V_mul_V, s.mul_eq, hatMatrix, Matrix.mul_assoc,
    inv_normalMatrix_mul_transpose s hA]
  simp only [sq]

theorem inv_normalMatrix_mul_gram :
    (normalMatrix X l)⁻¹ * (Xᵀ * X) = s.V * diagonal (fun j ↦ shrinkage (s.d j) l) * s.Vᵀ := by
  simp only [shrinkage, sq (s.d _), mul_div_right_comm]
  rw [← mul_diagonal_mul_transpose_mul s.transpose_U_mul_U, s.mul_eq, ← Matrix.mul_assoc,
    inv_normalMatrix_mul_transpose s hA]
  simp only [sq]

end Invertible

variable [IsStrictOrderedRing K]

theorem isUnit_det_normalMatrix_of_rank (hX : X.rank = Fintype.card p) (hl : 0 ≤ l) :
    IsUnit (normalMatrix X l).det := by
  obtain rfl | hl := hl.eq_or_lt
  · rw [normalMatrix, zero_smul, add_zero, ← isUnit_iff_isUnit_det,
      ← linearIndependent_cols_iff_isUnit, linearIndependent_iff_card_eq_finrank_span, ← hX,
      ← rank_transpose_mul_self, rank_eq_finrank_span_cols, Set.finrank]
  · exact isUnit_det_normalMatrix X hl

/-- `β̂ = ∑ vⱼ · dⱼ/(dⱼ² + λ) · uⱼᵀy`. -/
theorem ridgeHat_eq_sum (hl : 0 < l) :
    ridgeHat X y l = ∑ j, (s.d j / (s.d j ^ 2 + l) * (s.U.col j ⬝ᵥ y)) • s.V.col j := by
  simp only [ridgeHat_eq_mulVec s y (isUnit_det_normalMatrix X hl), mulVec_eq_sum _ s.V,
    op_smul_eq_smul]
  rfl

/-- `Xβ̂ = ∑ uⱼ · dⱼ²/(dⱼ² + λ) · uⱼᵀy`. -/
theorem mulVec_ridgeHat_eq_sum (hl : 0 < l) :
    X *ᵥ ridgeHat X y l = ∑ j, (s.d j ^ 2 / (s.d j ^ 2 + l) * (s.U.col j ⬝ᵥ y)) • s.U.col j := by
  simp only [← hatMatrix_mulVec, hatMatrix_eq s (isUnit_det_normalMatrix X hl),
    mul_diagonal_mul_mulVec, mulVec_eq_sum _ s.U, op_smul_eq_smul]
  rfl

/-- The effective degrees of freedom are `tr H = ∑ dⱼ²/(dⱼ² + λ)`. -/
theorem trace_hatMatrix (hl : 0 < l) : (hatMatrix X l).trace = ∑ j, shrinkage (s.d j) l := by
  rw [hatMatrix_eq s (isUnit_det_normalMatrix X hl),
    trace_mul_diagonal_mul_transpose s.transpose_U_mul_U]

/-- Each principal coefficient `vⱼᵀβ̂` has the sign of `uⱼᵀy`. -/
theorem sign_dotProduct_ridgeHat (hl : 0 < l) (j : r) :
    SignType.sign (s.V.col j ⬝ᵥ ridgeHat X y l) = SignType.sign (s.U.col j ⬝ᵥ y) := by
  have := s.d_pos j
  change SignType.sign ((s.Vᵀ *ᵥ _) j) = SignType.sign ((s.Uᵀ *ᵥ y) j)
  rw [ridgeHat_eq_mulVec s y (isUnit_det_normalMatrix X hl),
    transpose_mulVec_mulVec_cancel s.transpose_V_mul_V, principalCoef, sign_mul,
    sign_pos (by positivity), one_mul]

/-- No finite penalty sets a principal coefficient to zero. -/
theorem dotProduct_ridgeHat_ne_zero (hl : 0 < l) {j : r} (h : s.U.col j ⬝ᵥ y ≠ 0) :
    s.V.col j ⬝ᵥ ridgeHat X y l ≠ 0 := by
  rwa [← sign_ne_zero, sign_dotProduct_ridgeHat s y hl, sign_ne_zero]

end Ridge
