/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Analysis.Matrix.Spectrum
public import Ridge.ForMathlib.ThinSVD

/-!
# Every real matrix has a thin singular value decomposition

The spectral theorem for `XᵀX` gives an orthogonal `Q` such that `XQ` has orthogonal columns. The
nonzero ones, normalised, are the left singular vectors, and their norms are the singular values.

## Main results

* `Matrix.nonempty_thinSVD`: a thin SVD exists, with `X.rank` singular values.
-/

public section

namespace Matrix

variable {n p : Type*} [Fintype n] [Fintype p]

/-- An orthogonal change of basis makes the columns of a real matrix orthogonal. -/
theorem exists_orthogonal_columns [DecidableEq p] (X : Matrix n p ℝ) :
    ∃ (Q : Matrix p p ℝ) (e : p → ℝ), Qᵀ * Q = 1 ∧ (X * Q)ᵀ * (X * Q) = diagonal e := by
  have hG : (Xᵀ * X).IsHermitian := isHermitian_conjTranspose_mul_self X
  refine ⟨hG.eigenvectorUnitary, hG.eigenvalues,
    Unitary.coe_star_mul_self hG.eigenvectorUnitary, ?_⟩
  simpa [Matrix.mul_assoc, star_eq_conjTranspose] using hG.conjStarAlgAut_star_eigenvectorUnitary

private theorem nonempty_thinSVD_of_orthogonal_columns [DecidableEq p] {r : Type*} [Fintype r]
    [DecidableEq r] {Y : Matrix n p ℝ} {Q : Matrix p p ℝ} {e : p → ℝ} (hQ : Qᵀ * Q = 1)
    (hY : Yᵀ * Y = diagonal e) (f : r ≃ {i // e i ≠ 0}) : Nonempty ((Y * Qᵀ).ThinSVD r) := by
  let g (j : r) : p := f j
  have hg : g.Injective := Subtype.val_injective.comp f.injective
  have he (i : p) : e i = sqNorm (Y.col i) := by rw [← diagonal_apply_eq e i, ← hY]; rfl
  have hpos (j : r) : 0 < e (g j) := (he _ ▸ sqNorm_nonneg _ : 0 ≤ e (g j)).lt_of_ne' (f j).2
  let d (j : r) : ℝ := √(e (g j))
  have hd (j : r) : 0 < d j := Real.sqrt_pos.2 (hpos j)
  refine ⟨Y.submatrix id g * diagonal fun j ↦ (d j)⁻¹, d, Q.submatrix id g, hd, ?_, ?_, ?_⟩
  · have : (Y.submatrix id g)ᵀ * Y.submatrix id g = diagonal (e ∘ g) := by
      rw [← submatrix_diagonal e g hg, ← hY]; rfl
    rw [transpose_mul, Matrix.mul_assoc, ← Matrix.mul_assoc _ (Y.submatrix id g), this,
      diagonal_transpose, diagonal_mul_diagonal, diagonal_mul_diagonal, ← diagonal_one]
    congr 1 with j
    field_simp [(hd j).ne']
    exact (Real.sq_sqrt (hpos j).le).symm
  · rw [← submatrix_one g hg, ← hQ]; rfl
  · simp only [Matrix.mul_assoc _ (diagonal _) (diagonal _), diagonal_mul_diagonal,
      inv_mul_cancel₀ (hd _).ne', diagonal_one, Matrix.mul_one]
    ext a b
    refine Fintype.sum_of_injective g hg _ _ (fun i hi ↦ ?_) fun _ ↦ rfl
    have : e i = 0 := by_contra fun h ↦ hi ⟨f.symm ⟨i, h⟩, by simp [g]⟩
    exact mul_eq_zero_of_left (congrFun (sqNorm_eq_zero.1 (he i ▸ this)) a) _

/-- Every real matrix has a thin singular value decomposition. -/
theorem nonempty_thinSVD (X : Matrix n p ℝ) : Nonempty (X.ThinSVD (Fin X.rank)) := by
  classical
  obtain ⟨Q, e, hQ, hY⟩ := X.exists_orthogonal_columns
  have hrank : X.rank = Fintype.card {i // e i ≠ 0} := by
    rw [← rank_diagonal, ← hY, rank_transpose_mul_self,
      rank_mul_eq_left_of_isUnit_det _ _ (isUnit_det_of_left_inverse hQ)]
  have := nonempty_thinSVD_of_orthogonal_columns hQ hY (Fintype.equivFinOfCardEq hrank.symm).symm
  rwa [Matrix.mul_assoc, mul_eq_one_comm.1 hQ, Matrix.mul_one] at this

end Matrix
