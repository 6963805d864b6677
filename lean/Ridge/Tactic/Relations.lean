/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.LinearAlgebra.Matrix.SchurComplement
public import Mathlib.Tactic.Module
public import Ridge.Tactic.Spectral

/-!
# Relations between matrices, and terms of rank one

A relation between diagonal matrices is one between their eigenvalues. A term `abᵀ` is not diagonal
in the bases of a singular value decomposition, but what it does to a vector can be said with inner
products. The simp set `relation_simps` moves such terms to the end of a sum, and then removes them.

## Main results

* `Ridge.inverse_add_vecMulVec`: the Sherman–Morrison formula.
* `Ridge.det_add_vecMulVec`: the matrix determinant lemma.
-/

@[expose] public section

open Matrix

namespace Ridge

variable {m n : Type*} [Fintype n]

theorem vecMulVec_mulVec_eq_smul (a : m → ℝ) (b x : n → ℝ) : vecMulVec a b *ᵥ x = (b ⬝ᵥ x) • a := by
  rw [vecMulVec_mulVec, op_smul_eq_smul]

theorem single_dotProduct_self [DecidableEq n] (i : n) :
    Pi.single i 1 ⬝ᵥ Pi.single i 1 = (1 : ℝ) := by simp

theorem single_dotProduct_single {k : ℕ} [NeZero k] (i j : ℕ) (hij : i < j) (h : (j : ℝ) < k) :
    Pi.single (Fin.ofNat k i) 1 ⬝ᵥ Pi.single (Fin.ofNat k j) 1 = (0 : ℝ) := by
  have hj : j < k := Nat.cast_lt.1 h
  have : Fin.ofNat k j ≠ Fin.ofNat k i := Fin.ne_of_val_ne <| by
    rw [Fin.val_ofNat, Fin.val_ofNat, Nat.mod_eq_of_lt hj, Nat.mod_eq_of_lt (hij.trans hj)]
    exact hij.ne'
  rw [single_dotProduct, Pi.single_eq_of_ne this.symm, mul_zero]

theorem vec_ne_iff {a b : n → ℝ} : a ≠ b ↔ 0 < (b - a) ⬝ᵥ (b - a) := by
  simpa [sub_eq_zero, eq_comm] using (dotProduct_self_star_pos_iff (v := b - a)).symm

theorem matrix_ne_iff [Fintype m] {A B : Matrix m n ℝ} :
    A ≠ B ↔ 0 < ((B - A)ᵀ * (B - A)).trace := by
  have h : ((B - A)ᵀ * (B - A)).trace = 0 ↔ B - A = 0 :=
    trace_conjTranspose_mul_self_eq_zero_iff (A := B - A)
  have h0 : 0 ≤ ((B - A)ᵀ * (B - A)).trace :=
    (posSemidef_conjTranspose_mul_self (B - A)).trace_nonneg
  rw [h0.lt_iff_ne', Ne, Ne, h, sub_eq_zero, eq_comm]

section Update

variable [DecidableEq n] {B : Matrix n n ℝ} {a b : n → ℝ}

/-- The **matrix determinant lemma**. -/
@[relation_simps]
theorem det_add_vecMulVec (hB : IsUnit B) :
    (B + vecMulVec a b).det = B.det * (1 + b ⬝ᵥ B⁻¹ *ᵥ a) := by
  have : B + vecMulVec a b = B * (1 + vecMulVec (B⁻¹ *ᵥ a) b) := by
    rw [Matrix.mul_add, Matrix.mul_one, mul_vecMulVec, mulVec_mulVec,
      mul_nonsing_inv _ ((isUnit_iff_isUnit_det B).1 hB), one_mulVec]
  rw [this, det_mul, vecMulVec_eq Unit, det_one_add_replicateCol_mul_replicateRow]

@[relation_simps]
theorem isUnit_add_vecMulVec (hB : IsUnit B) :
    IsUnit (B + vecMulVec a b) ↔ 1 + b ⬝ᵥ B⁻¹ *ᵥ a ≠ 0 := by
  rw [isUnit_iff_isUnit_det, det_add_vecMulVec hB, IsUnit.mul_iff, ← isUnit_iff_isUnit_det,
    and_iff_right hB, isUnit_iff_ne_zero]

/-- The **Sherman–Morrison formula**. -/
@[relation_simps]
theorem inverse_add_vecMulVec (hB : IsUnit B) (hq : 1 + b ⬝ᵥ B⁻¹ *ᵥ a ≠ 0) :
    (B + vecMulVec a b)⁻¹ = B⁻¹ - (1 + b ⬝ᵥ B⁻¹ *ᵥ a)⁻¹ • (B⁻¹ * vecMulVec a b * B⁻¹) := by
  have cancel (x : n → ℝ) : B *ᵥ B⁻¹ *ᵥ x = x := by
    rw [mulVec_mulVec, mul_nonsing_inv _ ((isUnit_iff_isUnit_det B).1 hB), one_mulVec]
  refine inv_eq_right_inv (ext_iff_mulVec.2 fun x ↦ ?_)
  simp only [← mulVec_mulVec, add_mulVec, sub_mulVec, smul_mulVec, vecMulVec_mulVec_eq_smul,
    mulVec_sub, mulVec_smul, cancel, one_mulVec]
  match_scalars <;> field_simp
  ring

end Update

/-- The quadratic form of a matrix. -/
def form (M : Matrix n n ℝ) (x : n → ℝ) : ℝ := x ⬝ᵥ M *ᵥ x

namespace RankOne

variable (M N L : Matrix m n ℝ) (a : m → ℝ) (b : n → ℝ) (c : ℝ)

omit [Fintype n]

@[relation_simps low] theorem sub : M - N = M + -N := sub_eq_add_neg M N
@[relation_simps] theorem assoc : L + (M + N) = L + M + N := (add_assoc L M N).symm
@[relation_simps] theorem neg_add : -(M + N) = -M + -N := _root_.neg_add M N
@[relation_simps] theorem smul_add : c • (M + N) = c • M + c • N := _root_.smul_add c M N

@[relation_simps]
theorem neg : -vecMulVec a b = vecMulVec (-a) b := Matrix.ext fun _ _ ↦ (neg_mul _ _).symm

@[relation_simps]
theorem smul : c • vecMulVec a b = vecMulVec (c • a) b := Matrix.ext fun _ _ ↦ (mul_assoc ..).symm

variable [Fintype n]

@[relation_simps]
theorem mul {k : Type*} (R : Matrix n k ℝ) : vecMulVec a b * R = vecMulVec a (Rᵀ *ᵥ b) := by
  rw [vecMulVec_mul, mulVec_transpose]

@[relation_simps]
theorem form_add (M N : Matrix n n ℝ) : form (M + N) b = form M b + form N b := by
  simp [form, add_mulVec]

@[relation_simps]
theorem form_vecMulVec (a x : n → ℝ) : form (vecMulVec a b) x = (b ⬝ᵥ x) * (x ⬝ᵥ a) := by
  simp [form, vecMulVec_mulVec_eq_smul]

attribute [relation_simps] vecMulVec_mulVec_eq_smul mul_vecMulVec Matrix.mul_add Matrix.add_mul
  add_mulVec transpose_add transpose_vecMulVec trace_add trace_vecMulVec vec_ne_iff matrix_ne_iff

end RankOne

namespace Frame

variable [Fintype m] [DecidableEq m] [DecidableEq n] {r k l : ℕ} (B : Frame n r k) (C : Frame m r l)
  (f g : Fin r → ℝ) (z w : Fin k → ℝ) (c e : ℝ) (M : Matrix n n ℝ) (a b : n → ℝ)

@[relation_simps]
theorem vecMulVec_add_square : vecMulVec a b + B.square f c = B.square f c + vecMulVec a b :=
  add_comm _ _

@[relation_simps]
theorem add_add_square : M + vecMulVec a b + B.square f c = M + B.square f c + vecMulVec a b :=
  add_right_comm _ _ _

@[relation_simps]
theorem form_square (x : n → ℝ) : form (B.square f c) x = x ⬝ᵥ B.square f c *ᵥ x := rfl

@[relation_simps]
theorem vec_inj : B.vec f z = B.vec g w ↔ (∀ j, f j = g j) ∧ ∀ j, z j = w j := by
  rw [← sub_eq_zero, vec_sub, vec_eq_zero]
  simp only [sub_eq_zero]

@[relation_simps]
theorem square_inj : B.square f c = B.square g e ↔ (∀ j, f j = g j) ∧ ∀ _ : Fin k, c = e := by
  rw [← sub_eq_zero, square_sub, square_eq_zero]
  simp only [sub_eq_zero]

@[relation_simps]
theorem cross_inj : B.cross C f = B.cross C g ↔ ∀ j, f j = g j := by
  rw [← sub_eq_zero, cross_sub, cross_eq_zero]
  simp only [sub_eq_zero]

@[relation_simps]
theorem posSemidef_square : (B.square f c).PosSemidef ↔ (∀ j, 0 ≤ f j) ∧ ∀ _ : Fin k, 0 ≤ c :=
  posSemidef_iff rfl

@[relation_simps]
theorem posDef_square : (B.square f c).PosDef ↔ (∀ j, 0 < f j) ∧ ∀ _ : Fin k, 0 < c :=
  posDef_iff rfl

@[relation_simps]
theorem isUnit_square : IsUnit (B.square f c) ↔ (∀ j, f j ≠ 0) ∧ ∀ _ : Fin k, c ≠ 0 := by
  rw [isUnit_iff_isUnit_det, det_square, isUnit_iff_ne_zero, mul_ne_zero_iff,
    Finset.prod_ne_zero_iff, Finset.prod_ne_zero_iff]
  simp only [Finset.mem_univ, forall_const]

@[relation_simps]
theorem rank_cross : (B.cross C f).rank = (C.square (fun j ↦ f j * f j) 0).rank := by
  rw [← rank_transpose_mul_self, transpose_cross, cross_mul_cross]

private theorem forall_vec {P : (n → ℝ) → Prop} : (∀ x, P x) ↔ ∀ f z, P (B.vec f z) :=
  ⟨fun h _ _ ↦ h _, fun h x ↦ by obtain ⟨f, z, rfl⟩ := B.exists_vec x; exact h f z⟩

/-- Matrices that are not diagonal are compared by what they do to a vector. -/
theorem eq_iff_mulVec {m : Type} (M N : Matrix m n ℝ) :
    M = N ↔ ∀ f z, M *ᵥ B.vec f z = N *ᵥ B.vec f z :=
  ext_iff_mulVec.trans B.forall_vec

theorem posSemidef_iff_form : M.PosSemidef ↔ Mᵀ = M ∧ ∀ f z, 0 ≤ form M (B.vec f z) :=
  posSemidef_iff_dotProduct_mulVec.trans (and_congr Iff.rfl B.forall_vec)

theorem posDef_iff_form : M.PosDef ↔ Mᵀ = M ∧ ∀ f z, B.vec f z ≠ 0 → 0 < form M (B.vec f z) :=
  posDef_iff_dotProduct_mulVec.trans (and_congr Iff.rfl B.forall_vec)

end Frame

end Ridge
