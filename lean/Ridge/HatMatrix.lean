/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Algebra.Algebra.Spectrum.Basic
public import Mathlib.LinearAlgebra.Matrix.Rank
public import Mathlib.LinearAlgebra.Matrix.ToLinearEquiv
public import Ridge.Basic

/-!
# The hat matrix is a contraction, not a projection

All of this follows from the identity `yᵀHy = ‖Hy‖² + λ‖β̂‖²`, so it holds over any ordered field.

## Main results

* `Ridge.isSymm_hatMatrix`: `H` is symmetric.
* `Ridge.spectrum_hatMatrix_subset`: its eigenvalues lie in `[0, 1)`.
* `Ridge.zero_mem_spectrum_hatMatrix`: `0` is one of them when there are more rows than the rank.
* `Ridge.hatMatrix_mul_self_eq_iff`: `H² = H` only when `X = 0`.
-/

public section

open Matrix

namespace Ridge

variable {n p K : Type*} [Fintype n] [Fintype p] [DecidableEq p] [Field K] (X : Matrix n p K)
  {l : K}

theorem isSymm_hatMatrix (l : K) : (hatMatrix X l).IsSymm := by
  simp only [IsSymm, hatMatrix, transpose_mul, transpose_transpose, transpose_nonsing_inv,
    normalMatrix_transpose, Matrix.mul_assoc]

theorem zero_mem_spectrum_hatMatrix [DecidableEq n] (h : X.rank < Fintype.card n) (l : K) :
    0 ∈ spectrum K (hatMatrix X l) := by
  refine (spectrum.zero_mem_iff K).2 fun hH ↦ h.not_ge ?_
  rw [← rank_of_isUnit _ hH]
  exact (rank_mul_le_left _ _).trans (rank_mul_le_left _ _)

variable [LinearOrder K] [IsStrictOrderedRing K]

theorem dotProduct_hatMatrix_mulVec (y : n → K) (hl : 0 < l) :
    y ⬝ᵥ hatMatrix X l *ᵥ y = sqNorm (hatMatrix X l *ᵥ y) + l * sqNorm (ridgeHat X y l) := by
  rw [hatMatrix_mulVec, ← dotProduct_normalMatrix_mulVec, normalMatrix_mulVec_ridgeHat X y hl,
    dotProduct_transpose_mulVec]

theorem spectrum_hatMatrix_subset [DecidableEq n] (hl : 0 < l) :
    spectrum K (hatMatrix X l) ⊆ Set.Ico 0 1 := by
  intro c hc
  rw [spectrum.mem_iff, isUnit_iff_isUnit_det, isUnit_iff_ne_zero, not_not,
    ← exists_mulVec_eq_zero_iff] at hc
  obtain ⟨y, hy, h⟩ := hc
  rw [sub_mulVec, Algebra.algebraMap_eq_smul_one, smul_mulVec, one_mulVec, sub_eq_zero] at h
  obtain rfl | hc := eq_or_ne c 0
  · simp
  have hβ : ridgeHat X y l ≠ 0 := fun h₀ ↦
    smul_ne_zero hc hy (by rw [h, hatMatrix_mulVec, h₀, mulVec_zero])
  have key := dotProduct_hatMatrix_mulVec X y hl
  rw [← h, dotProduct_smul, sqNorm_smul, ← sqNorm, smul_eq_mul] at key
  have : c ^ 2 < c := lt_of_mul_lt_mul_right
    (by linarith [mul_pos hl (sqNorm_pos hβ)]) (sqNorm_nonneg y)
  constructor <;> nlinarith

theorem hatMatrix_mul_self_eq_iff (hl : 0 < l) :
    hatMatrix X l * hatMatrix X l = hatMatrix X l ↔ X = 0 := by
  refine ⟨fun h ↦ ?_, fun h ↦ by simp [hatMatrix, h]⟩
  refine transpose_eq_zero.1 (ext_iff_mulVec.2 fun y ↦ ?_)
  have key := dotProduct_hatMatrix_mulVec X y hl
  rw [sqNorm_mulVec, isSymm_hatMatrix, h, left_eq_add, mul_eq_zero_iff_left hl.ne',
    sqNorm_eq_zero] at key
  rw [← normalMatrix_mulVec_ridgeHat X y hl, key, mulVec_zero, zero_mulVec]

end Ridge
