/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Algebra.Order.Star.Real
public import Mathlib.LinearAlgebra.Matrix.PosDef
public import Mathlib.LinearAlgebra.Matrix.Rank
public import Mathlib.LinearAlgebra.Matrix.SchurComplement
public import Mathlib.Tactic.FieldSimp
public import Mathlib.Tactic.Module
public import Ridge.Tactic.Attr

/-!
# Rank-one terms, entries, and matrices as they act on vectors

A matrix with a term `abᵀ` is not diagonal in the bases of a singular value decomposition. But what
it does to a vector can be said with inner products, and so can an entry.

## Main results

* `Ridge.inverse_add_vecMulVec`: the Sherman–Morrison formula.
* `Ridge.det_add_vecMulVec`: the matrix determinant lemma.
* `Ridge.exists_probe_eq`, `Ridge.exists_probe_posSemidef`: one vector decides a relation between
  matrices, namely a counterexample if there is any.
-/

public section

open Matrix

namespace Ridge

variable {m n : Type*} [Fintype n]

@[action_simps]
theorem vecMulVec_mulVec_eq_smul (a : m → ℝ) (b x : n → ℝ) : vecMulVec a b *ᵥ x = (b ⬝ᵥ x) • a := by
  rw [vecMulVec_mulVec, op_smul_eq_smul]

@[action_simps]
theorem mul_mulVec {k : Type*} [Fintype k] (M : Matrix m k ℝ) (N : Matrix k n ℝ) (x : n → ℝ) :
    (M * N) *ᵥ x = M *ᵥ N *ᵥ x :=
  (mulVec_mulVec x M N).symm

attribute [action_simps] add_mulVec sub_mulVec neg_mulVec smul_mulVec transpose_add transpose_sub
  transpose_neg transpose_smul transpose_mul transpose_transpose transpose_vecMulVec

theorem single_one_vecMul_eq [DecidableEq n] (i : n) (M : Matrix n m ℝ) :
    Pi.single i 1 ᵥ* M = M i :=
  single_one_vecMul i M

theorem one_eq_single_dotProduct [DecidableEq n] (i : n) :
    (1 : ℝ) = Pi.single i 1 ⬝ᵥ Pi.single i 1 := by simp

open Lean.Parser.Tactic in
/-- Proves that two formulas agree, when one has products with unit vectors where the other has
entries, and a transpose where the other multiplies by a vector from the left. -/
macro "same_formula" " [" facts:simpLemma,* "]" : tactic => `(tactic|
  simp only [mulVec_transpose, single_one_vecMul_eq, single_one_dotProduct, rank_transpose_mul_self,
    $facts,*])

theorem vec_ne_iff {a b : n → ℝ} : a ≠ b ↔ 0 < (b - a) ⬝ᵥ (b - a) := by
  simpa [sub_eq_zero, eq_comm] using (dotProduct_self_star_pos_iff (v := b - a)).symm

theorem matrix_ne_iff [Fintype m] {A B : Matrix m n ℝ} :
    A ≠ B ↔ 0 < ((B - A)ᵀ * (B - A)).trace := by
  have h : ((B - A)ᵀ * (B - A)).trace = 0 ↔ B - A = 0 :=
    trace_conjTranspose_mul_self_eq_zero_iff (A := B - A)
  have h0 : 0 ≤ ((B - A)ᵀ * (B - A)).trace :=
    (posSemidef_conjTranspose_mul_self (B - A)).trace_nonneg
  rw [h0.lt_iff_ne', Ne, Ne, h, sub_eq_zero, eq_comm]

theorem exists_probe_eq (M N : Matrix m n ℝ) : ∃ x, M *ᵥ x = N *ᵥ x → M = N := by
  by_contra! h
  exact (h 0).2 (ext_iff_mulVec.2 fun x ↦ (h x).1)

variable {M B : Matrix n n ℝ} {a b : n → ℝ}

theorem exists_probe_posSemidef (hM : Mᵀ = M) : ∃ x, 0 ≤ x ⬝ᵥ M *ᵥ x → M.PosSemidef := by
  by_contra! h
  exact (h 0).2 (.of_dotProduct_mulVec_nonneg hM fun x ↦ (h x).1)

theorem exists_probe_posDef [Nonempty n] (hM : Mᵀ = M) :
    ∃ x, (0 < x ⬝ᵥ M *ᵥ x → M.PosDef) ∧ x ≠ 0 := by
  by_cases h : M.PosDef
  · exact ⟨1, fun _ ↦ h, one_ne_zero⟩
  · by_contra hx
    exact h (.of_dotProduct_mulVec_pos hM fun x h0 ↦
      by_contra fun hn ↦ hx ⟨x, fun hp ↦ (hn hp).elim, h0⟩)

omit [Fintype n] in
theorem vecMulVec_of_eq_zero {a : m → ℝ} (h : a = 0 ∨ b = 0) : vecMulVec a b = 0 := by
  ext
  obtain rfl | rfl := h <;> simp [vecMulVec_apply]

theorem trace_add_vecMulVec (h : M = B + vecMulVec a b) : M.trace = B.trace + a ⬝ᵥ b := by
  rw [h, trace_add, trace_vecMulVec]

variable [DecidableEq n]

/-- The **matrix determinant lemma**. -/
theorem det_add_vecMulVec (h : M = B + vecMulVec a b) (hB : IsUnit B) :
    M.det = B.det * (1 + b ⬝ᵥ B⁻¹ *ᵥ a) := by
  have : M = B * (1 + vecMulVec (B⁻¹ *ᵥ a) b) := by
    rw [h, Matrix.mul_add, Matrix.mul_one, mul_vecMulVec, mulVec_mulVec,
      mul_nonsing_inv _ ((isUnit_iff_isUnit_det B).1 hB), one_mulVec]
  rw [this, det_mul, vecMulVec_eq Unit, det_one_add_replicateCol_mul_replicateRow]

/-- The **Sherman–Morrison formula**. -/
theorem inverse_add_vecMulVec (h : M = B + vecMulVec a b) (hB : IsUnit B)
    (hq : 1 + b ⬝ᵥ B⁻¹ *ᵥ a ≠ 0) :
    IsUnit M ∧ M⁻¹ = B⁻¹ - (1 / (1 + b ⬝ᵥ B⁻¹ *ᵥ a)) • (B⁻¹ * vecMulVec a b * B⁻¹) := by
  have cancel (x : n → ℝ) : B *ᵥ B⁻¹ *ᵥ x = x := by
    rw [mulVec_mulVec, mul_nonsing_inv _ ((isUnit_iff_isUnit_det B).1 hB), one_mulVec]
  have : M * (B⁻¹ - (1 / (1 + b ⬝ᵥ B⁻¹ *ᵥ a)) • (B⁻¹ * vecMulVec a b * B⁻¹)) = 1 := by
    refine ext_iff_mulVec.2 fun x ↦ ?_
    simp only [h, action_simps, mulVec_sub, mulVec_smul, cancel, one_mulVec]
    match_scalars <;> field_simp
    ring
  exact ⟨(isUnit_iff_isUnit_det M).2 (isUnit_det_of_right_inverse this), inv_eq_right_inv this⟩

end Ridge
