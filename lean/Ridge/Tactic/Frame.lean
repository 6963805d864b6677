/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Algebra.Order.Star.Real
public import Mathlib.LinearAlgebra.Matrix.PosDef
public import Mathlib.LinearAlgebra.Matrix.Rank
public import Ridge.Tactic.Attr

/-!
# Matrices that are diagonal in the bases of a singular value decomposition

A `Ridge.Frame` is an orthonormal basis with `r` singular directions and `k` null directions. A
function of `X` multiplies each singular direction by a number of its own, and all the null
directions by one number. Such matrices are closed under arithmetic.

## Main definitions

* `Ridge.Frame.vec`: a vector, from its coordinates.
* `Ridge.Frame.square`: a matrix such as `XᵀX + λI`, which maps a space to itself.
* `Ridge.Frame.cross`: a matrix such as `X`, which maps the singular directions of one frame to
  those of another, and the null directions to zero.
-/

@[expose] public section

open Matrix

namespace Ridge

/-- An orthonormal basis that consists of `r` singular directions and `k` null directions. -/
structure Frame (m : Type*) [Fintype m] [DecidableEq m] (r k : ℕ) where
  /-- The directions, as columns. -/
  Q : Matrix m (Fin r ⊕ Fin k) ℝ
  /-- The directions are orthonormal. -/
  transpose_mul : Qᵀ * Q = 1
  /-- The directions span the space. -/
  mul_transpose : Q * Qᵀ = 1

namespace Frame

variable {m n : Type*} [Fintype m] [DecidableEq m] [Fintype n] [DecidableEq n] {r k l : ℕ}
  (B : Frame m r k) (C : Frame n r l) (f g : Fin r → ℝ) (z w : Fin k → ℝ) (c e : ℝ)

/-- The vector with the coordinates `f` along the singular directions, and `z` along the others. -/
def vec : m → ℝ := B.Q *ᵥ Sum.elim f z

/-- The matrix with the eigenvalues `f` on the singular directions, and `c` on the others. -/
def square : Matrix m m ℝ := B.Q * diagonal (Sum.elim f fun _ ↦ c) * B.Qᵀ

/-- The matrix that sends the singular direction `j` of `C` to `f j` times that of `B`. -/
def cross : Matrix m n ℝ := B.Q * fromBlocks (diagonal f) 0 0 (0 : Matrix (Fin k) (Fin l) ℝ) * C.Qᵀ

theorem exists_vec (x : m → ℝ) : ∃ f z, x = B.vec f z :=
  ⟨(B.Qᵀ *ᵥ x) ∘ .inl, (B.Qᵀ *ᵥ x) ∘ .inr, by
    rw [vec, Sum.elim_comp_inl_inr, mulVec_mulVec, B.mul_transpose, one_mulVec]⟩

private theorem cancel {o : Type*} (M : Matrix (Fin r ⊕ Fin k) o ℝ) : B.Qᵀ * (B.Q * M) = M := by
  rw [← Matrix.mul_assoc, B.transpose_mul, Matrix.one_mul]

private theorem conj_mul {o o' : Type*} (M : Matrix o (Fin r ⊕ Fin k) ℝ) {i : Type*} [Fintype i]
    (N : Matrix (Fin r ⊕ Fin k) i ℝ) (R : Matrix i o' ℝ) :
    M * B.Qᵀ * (B.Q * N * R) = M * N * R := by
  simp only [Matrix.mul_assoc, cancel]

private theorem conj_mulVec {o : Type*} (M : Matrix o (Fin r ⊕ Fin k) ℝ) (x : Fin r ⊕ Fin k → ℝ) :
    (M * B.Qᵀ) *ᵥ B.Q *ᵥ x = M *ᵥ x := by
  rw [mulVec_mulVec, Matrix.mul_assoc, B.transpose_mul, Matrix.mul_one]

private theorem conj_eq_zero (M : Matrix (Fin r ⊕ Fin k) (Fin r ⊕ Fin l) ℝ) :
    B.Q * M * C.Qᵀ = 0 ↔ M = 0 :=
  ⟨fun h ↦ by simpa [Matrix.mul_assoc, cancel, C.transpose_mul] using congr(B.Qᵀ * $h * C.Q),
    fun h ↦ by simp [h]⟩

/-! ### Sums and multiples -/

theorem zero_eq_vec : 0 = B.vec (fun _ ↦ 0) fun _ ↦ 0 := by
  rw [vec, Sum.elim_lam_const_lam_const]
  exact (mulVec_zero _).symm

theorem zero_eq_square : 0 = B.square (fun _ ↦ 0) 0 := by simp [square]

theorem zero_eq_cross : 0 = B.cross C fun _ ↦ 0 := by simp [cross]

theorem one_eq_square : 1 = B.square (fun _ ↦ 1) 1 := by simp [square, B.mul_transpose]

@[spectral_simps]
theorem vec_add : B.vec f z + B.vec g w = B.vec (fun j ↦ f j + g j) fun j ↦ z j + w j := by
  simp only [vec, ← mulVec_add]
  congr 1 with (j | j) <;> rfl

@[spectral_simps]
theorem smul_vec : c • B.vec f z = B.vec (fun j ↦ c * f j) fun j ↦ c * z j := by
  simp only [vec, ← mulVec_smul]
  congr 1 with (j | j) <;> rfl

@[spectral_simps]
theorem neg_vec : -B.vec f z = B.vec (fun j ↦ -f j) fun j ↦ -z j := by
  simpa using B.smul_vec f z (-1)

@[spectral_simps]
theorem vec_sub : B.vec f z - B.vec g w = B.vec (fun j ↦ f j - g j) fun j ↦ z j - w j := by
  simp only [sub_eq_add_neg, neg_vec, vec_add]

@[spectral_simps]
theorem square_add : B.square f c + B.square g e = B.square (fun j ↦ f j + g j) (c + e) := by
  simp only [square, ← Matrix.add_mul, ← Matrix.mul_add, diagonal_add]
  congr 3 with (j | j) <;> rfl

@[spectral_simps]
theorem smul_square : e • B.square f c = B.square (fun j ↦ e * f j) (e * c) := by
  rw [square, ← Matrix.smul_mul, ← Matrix.mul_smul, ← diagonal_smul, square]
  congr 3 with (j | j) <;> rfl

@[spectral_simps]
theorem neg_square : -B.square f c = B.square (fun j ↦ -f j) (-c) := by
  simpa using B.smul_square f c (-1)

@[spectral_simps]
theorem square_sub : B.square f c - B.square g e = B.square (fun j ↦ f j - g j) (c - e) := by
  simp only [sub_eq_add_neg, neg_square, square_add]

@[spectral_simps]
theorem cross_add : B.cross C f + B.cross C g = B.cross C fun j ↦ f j + g j := by
  simp only [cross, ← Matrix.add_mul, ← Matrix.mul_add, fromBlocks_add, diagonal_add, add_zero]

@[spectral_simps]
theorem smul_cross : c • B.cross C f = B.cross C fun j ↦ c * f j := by
  rw [cross, ← Matrix.smul_mul, ← Matrix.mul_smul, fromBlocks_smul, ← diagonal_smul]
  simp only [smul_zero]
  rfl

@[spectral_simps]
theorem neg_cross : -B.cross C f = B.cross C fun j ↦ -f j := by
  simpa using B.smul_cross C f (-1)

@[spectral_simps]
theorem cross_sub : B.cross C f - B.cross C g = B.cross C fun j ↦ f j - g j := by
  simp only [sub_eq_add_neg, neg_cross, cross_add]

/-! ### Transposes and products -/

@[spectral_simps]
theorem transpose_square : (B.square f c)ᵀ = B.square f c := by
  simp [square, Matrix.mul_assoc]

@[spectral_simps]
theorem transpose_cross : (B.cross C f)ᵀ = C.cross B f := by
  simp [cross, Matrix.mul_assoc, fromBlocks_transpose]

@[spectral_simps]
theorem square_mul : B.square f c * B.square g e = B.square (fun j ↦ f j * g j) (c * e) := by
  simp only [square]
  rw [conj_mul, Matrix.mul_assoc B.Q, diagonal_mul_diagonal]
  congr 3 with (j | j) <;> rfl

@[spectral_simps]
theorem square_mul_cross : B.square f c * B.cross C g = B.cross C fun j ↦ f j * g j := by
  simp only [square, cross]
  rw [conj_mul, Matrix.mul_assoc B.Q, ← fromBlocks_diagonal, fromBlocks_multiply]
  simp

@[spectral_simps]
theorem cross_mul_square : B.cross C f * C.square g c = B.cross C fun j ↦ f j * g j := by
  simpa only [Matrix.transpose_mul, transpose_cross, transpose_square, mul_comm]
    using congr($(C.square_mul_cross B g f c)ᵀ)

@[spectral_simps]
theorem cross_mul_cross : B.cross C f * C.cross B g = B.square (fun j ↦ f j * g j) 0 := by
  simp only [square, cross]
  rw [conj_mul, Matrix.mul_assoc B.Q, ← fromBlocks_diagonal, fromBlocks_multiply]
  simp

@[spectral_simps]
theorem square_mulVec :
    B.square f c *ᵥ B.vec g z = B.vec (fun j ↦ f j * g j) fun j ↦ c * z j := by
  rw [square, vec, conj_mulVec, ← mulVec_mulVec, vec]
  congr 1 with (j | j) <;> simp [mulVec_diagonal]

@[spectral_simps]
theorem cross_mulVec : C.cross B f *ᵥ B.vec g z = C.vec (fun j ↦ f j * g j) fun _ ↦ 0 := by
  rw [cross, vec, conj_mulVec, ← mulVec_mulVec, vec, fromBlocks_mulVec]
  congr 1 with (j | j) <;> simp [mulVec_diagonal]

/-! ### Numbers -/

theorem vec_dotProduct : B.vec f z ⬝ᵥ B.vec g w = ∑ j, f j * g j + ∑ j, z j * w j := by
  rw [vec, vec, dotProduct_mulVec, ← mulVec_transpose, mulVec_mulVec, B.transpose_mul, one_mulVec]
  simp [dotProduct]

theorem trace_square : (B.square f c).trace = ∑ j, f j + ∑ _ : Fin k, c := by
  rw [square, trace_mul_cycle, B.transpose_mul, Matrix.one_mul, trace_diagonal]
  simp

include B in
theorem card_eq : Fintype.card m = r + k := by
  have := congr(trace $(B.one_eq_square))
  simp only [trace_one, trace_square, Finset.sum_const, Finset.card_fin, nsmul_one] at this
  exact_mod_cast this

theorem det_square : (B.square f c).det = (∏ j, f j) * ∏ _ : Fin k, c := by
  let e : m ≃ Fin r ⊕ Fin k := Fintype.equivOfCardEq (by simp [B.card_eq])
  have h : B.square f c = B.Q.submatrix id e * (diagonal (Sum.elim f fun _ ↦ c)).submatrix e e *
      B.Qᵀ.submatrix e id := by
    rw [submatrix_mul_equiv, submatrix_mul_equiv, submatrix_id_id, square]
  rw [h, det_mul_right_comm, submatrix_mul_equiv, B.mul_transpose, submatrix_id_id, Matrix.one_mul,
    det_submatrix_equiv_self, det_diagonal]
  simp

theorem rank_square : ((B.square f c).rank : ℝ) =
    ∑ j, (if f j = 0 then 0 else 1) + ∑ _ : Fin k, if c = 0 then (0 : ℝ) else 1 := by
  have h : B.Qᵀ * B.square f c * B.Q = diagonal (Sum.elim f fun _ ↦ c) := by
    simp [square, Matrix.mul_assoc, cancel, B.transpose_mul]
  have : (B.square f c).rank = (diagonal (Sum.elim f fun _ : Fin k ↦ c)).rank :=
    le_antisymm ((rank_mul_le_left _ _).trans (rank_mul_le_right _ _))
      (h ▸ (rank_mul_le_left _ _).trans (rank_mul_le_right _ _))
  rw [this, rank_diagonal, Fintype.card_subtype, Finset.card_filter, Fintype.sum_sum_type]
  rw [Nat.cast_add, Nat.cast_sum, Nat.cast_sum]
  congr 1 <;> refine Finset.sum_congr rfl fun j _ ↦ ?_
  · by_cases h0 : f j = 0 <;> simp [h0]
  · by_cases h0 : c = 0 <;> simp [h0]

/-! ### Relations -/

variable {B C f g z w c e}

theorem vec_congr (hf : ∀ j, f j = g j) (hz : ∀ j, z j = w j) : B.vec f z = B.vec g w := by
  rw [funext hf, funext hz]

theorem square_congr (hf : ∀ j, f j = g j) (hc : ∀ _ : Fin k, c = e) :
    B.square f c = B.square g e := by
  rw [square, square, funext hf, funext hc]

theorem cross_congr (hf : ∀ j, f j = g j) : B.cross C f = B.cross C g := by rw [funext hf]

theorem vec_eq_zero : B.vec f z = 0 ↔ (∀ j, f j = 0) ∧ ∀ j, z j = 0 := by
  refine ⟨fun h ↦ ?_, fun h ↦ (vec_congr h.1 h.2).trans B.zero_eq_vec.symm⟩
  simpa [vec, B.transpose_mul, funext_iff] using congr(B.Qᵀ *ᵥ $h)

theorem square_eq_zero : B.square f c = 0 ↔ (∀ j, f j = 0) ∧ ∀ _ : Fin k, c = 0 := by
  rw [square, conj_eq_zero, ← diagonal_zero, diagonal_eq_diagonal_iff, Sum.forall]
  rfl

theorem cross_eq_zero : B.cross C f = 0 ↔ ∀ j, f j = 0 := by
  rw [cross, conj_eq_zero, ← fromBlocks_zero, fromBlocks_inj, ← diagonal_zero,
    diagonal_eq_diagonal_iff]
  simp

variable {M : Matrix m m ℝ}

private theorem unconj : B.Qᵀ * B.square f c * B.Q = diagonal (Sum.elim f fun _ ↦ c) := by
  simp [square, Matrix.mul_assoc, cancel, B.transpose_mul]

theorem posSemidef_iff (h : M = B.square f c) :
    M.PosSemidef ↔ (∀ j, 0 ≤ f j) ∧ ∀ _ : Fin k, 0 ≤ c := by
  refine Iff.trans ?_ ((posSemidef_diagonal_iff (d := Sum.elim f fun _ : Fin k ↦ c)).trans
    Sum.forall)
  subst h
  exact ⟨fun h ↦ unconj (B := B) ▸ h.conjTranspose_mul_mul_same B.Q,
    fun h ↦ h.mul_mul_conjTranspose_same B.Q⟩

theorem posDef_iff (h : M = B.square f c) : M.PosDef ↔ (∀ j, 0 < f j) ∧ ∀ _ : Fin k, 0 < c := by
  refine Iff.trans ?_ ((posDef_diagonal_iff (d := Sum.elim f fun _ : Fin k ↦ c)).trans Sum.forall)
  subst h
  exact ⟨fun h ↦ unconj (B := B) ▸ h.conjTranspose_mul_mul_same (B := B.Q) fun x y hxy ↦ by
      simpa [B.transpose_mul] using congr(B.Qᵀ *ᵥ $hxy),
    fun h ↦ h.conjTranspose_mul_mul_same (B := B.Qᵀ) fun x y hxy ↦ by
      simpa [B.mul_transpose] using congr(B.Q *ᵥ $hxy)⟩

theorem inverse (h : M = B.square f c) (hf : ∀ j, f j ≠ 0) (hc : ∀ _ : Fin k, c ≠ 0) :
    IsUnit M ∧ M⁻¹ = B.square (fun j ↦ (f j)⁻¹) c⁻¹ := by
  have : M * B.square (fun j ↦ (f j)⁻¹) c⁻¹ = 1 := by
    rw [h, square_mul, B.one_eq_square]
    exact square_congr (fun j ↦ mul_inv_cancel₀ (hf j)) fun j ↦ mul_inv_cancel₀ (hc j)
  exact ⟨(isUnit_iff_isUnit_det M).2 (isUnit_det_of_right_inverse this), inv_eq_right_inv this⟩

@[spectral_simps]
theorem inv_square (hf : ∀ j, f j ≠ 0) (hc : ∀ _ : Fin k, c ≠ 0) :
    (B.square f c)⁻¹ = B.square (fun j ↦ (f j)⁻¹) c⁻¹ :=
  (inverse rfl hf hc).2

end Frame

end Ridge
