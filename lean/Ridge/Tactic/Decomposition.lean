/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Data.Matrix.ColumnRowPartitioned
public import Ridge.ForMathlib.ThinSVDExists
public import Ridge.Tactic.Spectral

/-!
# Every real matrix has a full singular value decomposition

Orthonormal columns `U` are completed to a basis by the left singular vectors of `I - UUᵀ`.

## Main results

* `Ridge.SVD.exists_eq`: the decomposition that the tactic `spectral` starts from.
-/

public section

open Matrix

namespace Ridge

variable {n p : Type*} [Fintype n] [DecidableEq n] [Fintype p] [DecidableEq p]

theorem Frame.exists_extension {r : ℕ} {U : Matrix n (Fin r) ℝ} (hU : Uᵀ * U = 1) :
    ∃ (k : ℕ) (B : Frame n r k) (W : Matrix n (Fin k) ℝ), B.Q = fromCols U W := by
  obtain ⟨N, hN⟩ : ∃ N, N = 1 - U * Uᵀ := ⟨_, rfl⟩
  obtain ⟨W, d, V, hd, hW, hV, h⟩ := N.nonempty_thinSVD.some
  generalize N.rank = k at *
  have hUN : Uᵀ * N = 0 := by simp [hN, Matrix.mul_sub, ← Matrix.mul_assoc, hU]
  have hWN : W = N * (V * diagonal d⁻¹) := by
    simp [← h, Matrix.mul_assoc, transpose_mul_mul_cancel hV, (hd _).ne']
  have hUW : Uᵀ * W = 0 := by rw [hWN, ← Matrix.mul_assoc, hUN, Matrix.zero_mul]
  have hWU : Wᵀ * U = 0 := by simpa using congr($hUWᵀ)
  have hWW : W * Wᵀ = N :=
    calc W * Wᵀ = W * (Wᵀ * N) := by simp [hN, Matrix.mul_sub, ← Matrix.mul_assoc Wᵀ, hWU]
      _ = N := by simp only [← h, Matrix.mul_assoc, transpose_mul_mul_cancel hW]
  refine ⟨k, ⟨fromCols U W, ?_, ?_⟩, W, rfl⟩
  · rw [transpose_fromCols, fromRows_mul_fromCols, hU, hUW, hWU, hW, fromBlocks_one]
  · rw [transpose_fromCols, fromCols_mul_fromRows, hWW, hN, add_sub_cancel]

theorem SVD.exists_eq (X : Matrix n p ℝ) : ∃ S : SVD n p, X = S.U.cross S.V S.d := by
  obtain ⟨s⟩ := X.nonempty_thinSVD
  obtain ⟨a, U, _, hU⟩ := Frame.exists_extension s.transpose_U_mul_U
  obtain ⟨b, V, _, hV⟩ := Frame.exists_extension s.transpose_V_mul_V
  refine ⟨⟨X.rank, a, b, U, V, s.d, s.d_pos⟩, ?_⟩
  simp [Frame.cross, hU, hV, fromCols_mul_fromBlocks, transpose_fromCols, fromCols_mul_fromRows,
    s.mul_eq]

/-- The push-through identity. -/
example (X : Matrix n p ℝ) {l : ℝ} (hl : 0 < l) :
    (Xᵀ * X + l • 1)⁻¹ * Xᵀ = Xᵀ * (X * Xᵀ + l • 1)⁻¹ := by
  obtain ⟨S, hX⟩ := SVD.exists_eq X
  spectral [hX, S.constants]

end Ridge
