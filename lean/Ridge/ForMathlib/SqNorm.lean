/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Algebra.Order.BigOperators.Ring.Finset
public import Mathlib.LinearAlgebra.Matrix.DotProduct
public import Mathlib.Tactic.Linarith

/-!
# The squared Euclidean norm of a vector

Mathlib's `‖·‖` on `n → ℝ` is the sup norm, and `EuclideanSpace` needs square roots. The squared
Euclidean norm `Matrix.sqNorm` makes sense over any ordered ring.

## Main results

* `Matrix.sqNorm_add`, `Matrix.sqNorm_sub`: the binomial expansions.
* `Matrix.dotProduct_sq_le`: the Cauchy–Schwarz inequality.
-/

@[expose] public section

namespace Matrix

variable {m n R : Type*} [Fintype m] [Fintype n] [CommRing R]

/-- The squared Euclidean norm `∑ i, v i ^ 2`. -/
def sqNorm (v : n → R) : R := v ⬝ᵥ v

theorem sqNorm_eq_sum (v : n → R) : sqNorm v = ∑ i, v i ^ 2 := by
  simp only [sqNorm, dotProduct, sq]

@[simp]
theorem sqNorm_zero : sqNorm (0 : n → R) = 0 := dotProduct_zero _

@[simp]
theorem sqNorm_neg (v : n → R) : sqNorm (-v) = sqNorm v := neg_dotProduct_neg v v

theorem sqNorm_sub_comm (u v : n → R) : sqNorm (u - v) = sqNorm (v - u) := by
  rw [← neg_sub, sqNorm_neg]

theorem sqNorm_smul (c : R) (v : n → R) : sqNorm (c • v) = c ^ 2 * sqNorm v := by
  simp only [sqNorm, smul_dotProduct, dotProduct_smul, smul_eq_mul]
  ring

theorem sqNorm_add (u v : n → R) : sqNorm (u + v) = sqNorm u + 2 * (u ⬝ᵥ v) + sqNorm v := by
  simp only [sqNorm, add_dotProduct, dotProduct_add, dotProduct_comm v u]
  ring

theorem sqNorm_sub (u v : n → R) : sqNorm (u - v) = sqNorm u - 2 * (u ⬝ᵥ v) + sqNorm v := by
  rw [sub_eq_add_neg, sqNorm_add, sqNorm_neg, dotProduct_neg]
  ring

theorem sqNorm_mulVec (A : Matrix m n R) (v : n → R) : sqNorm (A *ᵥ v) = v ⬝ᵥ (Aᵀ * A) *ᵥ v := by
  rw [← mulVec_mulVec, dotProduct_transpose_mulVec, sqNorm]

variable [LinearOrder R] [IsStrictOrderedRing R]

theorem sqNorm_nonneg (v : n → R) : 0 ≤ sqNorm v :=
  Finset.sum_nonneg fun i _ ↦ mul_self_nonneg (v i)

@[simp]
theorem sqNorm_eq_zero {v : n → R} : sqNorm v = 0 ↔ v = 0 := dotProduct_self_eq_zero

theorem sqNorm_pos {v : n → R} (hv : v ≠ 0) : 0 < sqNorm v :=
  (sqNorm_nonneg v).lt_of_ne' (sqNorm_eq_zero.not.2 hv)

theorem sq_apply_le_sqNorm (v : n → R) (i : n) : v i ^ 2 ≤ sqNorm v := by
  rw [sqNorm_eq_sum]
  exact Finset.single_le_sum (fun j _ ↦ sq_nonneg (v j)) (Finset.mem_univ i)

/-- The **Cauchy–Schwarz inequality**, without square roots. -/
theorem dotProduct_sq_le (u v : n → R) : (u ⬝ᵥ v) ^ 2 ≤ sqNorm u * sqNorm v := by
  rw [sqNorm_eq_sum, sqNorm_eq_sum]
  exact Finset.sum_mul_sq_le_sq_mul_sq _ u v

end Matrix
