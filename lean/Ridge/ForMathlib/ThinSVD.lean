/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.LinearAlgebra.Matrix.Rank
public import Ridge.ForMathlib.SqNorm

/-!
# Thin singular value decompositions

A thin SVD of `X` is a factorisation `X = UDVᵀ` in which `U` and `V` have orthonormal columns and
`D` is diagonal with positive entries. Every real matrix has one: see `Matrix.nonempty_thinSVD` in
`Ridge.ForMathlib.ThinSVDExists`.

## Main results

* `Matrix.ThinSVD.rank_eq`: the number of singular values is the rank.
* `Matrix.ThinSVD.V_mul_transpose_V`: with full column rank, `V` is an orthogonal matrix.
* `Matrix.sqNorm_sub_mulVec`: Pythagoras' theorem for a matrix with orthonormal columns.
-/

@[expose] public section

namespace Matrix

variable {n p r K : Type*} [Fintype n] [Fintype p] [Fintype r] [DecidableEq r] [Field K]

section Orthonormal

variable {V : Matrix p r K} (hV : Vᵀ * V = 1)
include hV

theorem transpose_mulVec_mulVec_cancel (c : r → K) : Vᵀ *ᵥ V *ᵥ c = c := by
  rw [mulVec_mulVec, hV, one_mulVec]

theorem transpose_mul_mul_cancel {m : Type*} (M : Matrix r m K) : Vᵀ * (V * M) = M := by
  rw [← Matrix.mul_assoc, hV, Matrix.one_mul]

theorem sqNorm_mulVec_of_orthonormal (c : r → K) : sqNorm (V *ᵥ c) = sqNorm c := by
  rw [sqNorm_mulVec, hV, one_mulVec, sqNorm]

/-- The squared distance from `x` to `Vc` has a part within the span of the columns of `V`, and a
part outside it that does not depend on `c`. -/
theorem sqNorm_sub_mulVec (x : p → K) (c : r → K) :
    sqNorm (x - V *ᵥ c) = sqNorm (Vᵀ *ᵥ x - c) + (sqNorm x - sqNorm (Vᵀ *ᵥ x)) := by
  rw [sqNorm_sub, sqNorm_sub, sqNorm_mulVec_of_orthonormal hV, dotProduct_comm (Vᵀ *ᵥ x),
    dotProduct_transpose_mulVec]
  ring

theorem trace_mul_diagonal_mul_transpose (f : r → K) : (V * diagonal f * Vᵀ).trace = ∑ j, f j := by
  rw [trace_mul_cycle, hV, Matrix.one_mul, trace_diagonal]

theorem mul_diagonal_mul_transpose_mul {m k : Type*} (A : Matrix m r K) (B : Matrix r k K)
    (f g : r → K) :
    A * diagonal f * Vᵀ * (V * diagonal g * B) = A * diagonal (fun j ↦ f j * g j) * B := by
  simp only [← diagonal_mul_diagonal, Matrix.mul_assoc, transpose_mul_mul_cancel hV]

end Orthonormal

theorem transpose_mul_diagonal_mul_transpose {m k : Type*} (A : Matrix m r K) (B : Matrix k r K)
    (f : r → K) : (A * diagonal f * Bᵀ)ᵀ = B * diagonal f * Aᵀ := by
  simp only [transpose_mul, transpose_transpose, diagonal_transpose, Matrix.mul_assoc]

theorem mul_diagonal_mul_mulVec {m : Type*} (A : Matrix m r K) (B : Matrix r n K) (f : r → K)
    (x : n → K) : (A * diagonal f * B) *ᵥ x = A *ᵥ fun j ↦ f j * (B *ᵥ x) j := by
  rw [← mulVec_mulVec, ← mulVec_mulVec, funext (mulVec_diagonal f _)]

variable [LinearOrder K]

/-- A thin singular value decomposition `X = UDVᵀ`, with the singular values indexed by `r`. -/
structure ThinSVD (X : Matrix n p K) (r : Type*) [Fintype r] [DecidableEq r] where
  /-- The left singular vectors, as columns. -/
  U : Matrix n r K
  /-- The singular values. -/
  d : r → K
  /-- The right singular vectors, as columns. -/
  V : Matrix p r K
  /-- The singular values are positive. -/
  d_pos : ∀ j, 0 < d j
  /-- The left singular vectors are orthonormal. -/
  transpose_U_mul_U : Uᵀ * U = 1
  /-- The right singular vectors are orthonormal. -/
  transpose_V_mul_V : Vᵀ * V = 1
  /-- The factors multiply to `X`. -/
  mul_eq : U * diagonal d * Vᵀ = X

namespace ThinSVD

/-- A diagonal matrix with positive entries is its own SVD. -/
@[simps]
def ofDiagonal (d : r → K) (hd : ∀ j, 0 < d j) : (diagonal d).ThinSVD r where
  U := 1
  d := d
  V := 1
  d_pos := hd
  transpose_U_mul_U := by simp
  transpose_V_mul_V := by simp
  mul_eq := by simp

variable {X : Matrix n p K} (s : X.ThinSVD r)

theorem transpose_eq : Xᵀ = s.V * diagonal s.d * s.Uᵀ := by
  rw [← transpose_mul_diagonal_mul_transpose, s.mul_eq]

theorem transpose_mul_self : Xᵀ * X = s.V * diagonal (fun j ↦ s.d j ^ 2) * s.Vᵀ := by
  simp only [sq]
  rw [← mul_diagonal_mul_transpose_mul s.transpose_U_mul_U, s.mul_eq, ← s.transpose_eq]

include s in
theorem rank_eq : X.rank = Fintype.card r := by
  refine le_antisymm ?_ ?_
  · rw [← s.mul_eq]
    exact (rank_mul_le_right _ _).trans (rank_le_card_height _)
  · have h : s.Uᵀ * (s.U * diagonal s.d * s.Vᵀ) * s.V = diagonal s.d := by
      simp [Matrix.mul_assoc, s.transpose_V_mul_V, transpose_mul_mul_cancel s.transpose_U_mul_U]
    calc Fintype.card r = (diagonal s.d).rank := by simp [rank_diagonal, (s.d_pos _).ne']
      _ ≤ X.rank := by
        rw [← h, s.mul_eq]
        exact (rank_mul_le_left _ _).trans (rank_mul_le_right _ _)

include s in
theorem nonempty_of_ne_zero (hX : X ≠ 0) : Nonempty r := by
  contrapose! hX
  rw [← s.mul_eq, Subsingleton.elim s.Vᵀ 0, Matrix.mul_zero]

include s in
theorem nonempty_of_rank_eq [Nonempty p] (hX : X.rank = Fintype.card p) : Nonempty r :=
  Fintype.card_pos_iff.1 (s.rank_eq ▸ hX ▸ Fintype.card_pos)

theorem V_mul_transpose_V [DecidableEq p] (hX : X.rank = Fintype.card p) : s.V * s.Vᵀ = 1 :=
  (mul_eq_one_comm_of_card_eq _ _ _ (s.rank_eq.symm.trans hX)).1 s.transpose_V_mul_V

end ThinSVD

end Matrix
