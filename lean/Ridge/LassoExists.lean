/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Ridge.Lasso
public import Ridge.LeastSquares

/-!
# The lasso and the elastic net have a minimiser

`Ridge.Lasso` characterises the minimisers over any ordered field. Over `ℝ` there is always one: by
compactness when `λ₁ > 0`, and otherwise because the problem is ridge or least squares.
-/

public section

open Matrix Set

namespace Ridge

variable {n p : Type*} [Fintype n] [Fintype p]

theorem exists_isMinOn_elasticLoss (X : Matrix n p ℝ) (y : n → ℝ) {l₁ l₂ : ℝ} (h₁ : 0 ≤ l₁)
    (h₂ : 0 ≤ l₂) : ∃ β, IsMinOn (elasticLoss X y l₁ l₂) univ β := by
  classical
  simp only [isMinOn_univ_iff]
  obtain rfl | h₁ := h₁.eq_or_lt
  · obtain rfl | h₂ := h₂.eq_or_lt
    · obtain ⟨β, h, -⟩ := existsUnique_isMinNormLeastSquares X y
      exact ⟨β, by simpa [elasticLoss, isMinOn_univ_iff] using h.1⟩
    · exact ⟨_, by simpa [elasticLoss, loss] using ridge_minimizes X y h₂⟩
  have hcont : Continuous (elasticLoss X y l₁ l₂) := by unfold elasticLoss sqNorm; fun_prop
  refine hcont.exists_forall_le_of_isBounded 0 <| isBounded_iff_forall_norm_le.2
    ⟨sqNorm y / l₁, fun β hβ ↦ ?_⟩
  have hle : elasticLoss X y l₁ l₂ β ≤ sqNorm y := hβ.trans_eq (by simp [elasticLoss])
  calc ‖β‖
    _ ≤ ∑ j, |β j| := (pi_norm_le_iff_of_nonneg (by positivity)).2 fun j ↦
      Finset.single_le_sum (fun k _ ↦ abs_nonneg (β k)) (Finset.mem_univ j)
    _ ≤ sqNorm y / l₁ := by
      rw [elasticLoss] at hle
      rw [le_div_iff₀' h₁]
      linarith [sqNorm_nonneg (y - X *ᵥ β), mul_nonneg h₂ (sqNorm_nonneg β)]

end Ridge
