/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Analysis.Convex.Function
public import Ridge.Basic

/-!
# The ridge objective is strictly convex

On the segment between two points the objective lies below the chord by a multiple of
`‖X(β - γ)‖² + λ‖β - γ‖²`, which is positive when `λ > 0`.
-/

public section

open Matrix Set

namespace Ridge

variable {n p K : Type*} [Fintype n] [Fintype p] [Field K] [LinearOrder K] [IsStrictOrderedRing K]

theorem strictConvexOn_loss (X : Matrix n p K) (y : n → K) {l : K} (hl : 0 < l) :
    StrictConvexOn K univ (loss X y l) := by
  refine ⟨convex_univ, fun β _ γ _ hne a b ha hb hab ↦ ?_⟩
  obtain ⟨δ, rfl⟩ : ∃ δ, γ = β + δ := ⟨γ - β, (add_sub_cancel β γ).symm⟩
  have hδ : δ ≠ 0 := by simpa using hne
  have hgap : 0 < a * b * (sqNorm (X *ᵥ δ) + l * sqNorm δ) :=
    mul_pos (mul_pos ha hb)
      (add_pos_of_nonneg_of_pos (sqNorm_nonneg _) (mul_pos hl (sqNorm_pos hδ)))
  rw [smul_add, ← add_assoc, ← add_smul, hab, one_smul]
  obtain rfl : a = 1 - b := eq_sub_of_add_eq hab
  simp only [loss_add, mulVec_smul, sqNorm_smul, smul_dotProduct, smul_eq_mul]
  linarith

end Ridge
