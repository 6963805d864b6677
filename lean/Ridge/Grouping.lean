/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Ridge.ForMathlib.Euclidean
public import Ridge.Lasso

/-!
# The grouping effect

With `λ₂ > 0` the elastic net gives close columns close coefficients. The lasso does not.

## Main results

* `Ridge.grouping_le`: `λ₂|βᵢ - βⱼ| ≤ ‖y‖‖xᵢ - xⱼ‖`, whatever the signs of the two coefficients.
* `Ridge.grouping_eq`: equal columns get equal coefficients.
* `Ridge.isMinOn_lasso_split`: the lasso may split the weight of two equal columns in any ratio.
-/

public section

open Function Matrix Set WithLp

namespace Ridge

variable {n p K : Type*} [Fintype n] [Fintype p] [Field K] [LinearOrder K] [IsStrictOrderedRing K]

section OrderedField

variable {X : Matrix n p K} {y : n → K} {l₁ l₂ : K} {β : p → K}

theorem grouping_sq_le (h₁ : 0 ≤ l₁) (h₂ : 0 ≤ l₂) (h : IsMinOn (elasticLoss X y l₁ l₂) univ β)
    (i j : p) : (l₂ * (β i - β j)) ^ 2 ≤ sqNorm y * sqNorm (Xᵀ i - Xᵀ j) := by
  have hkkt := (isMinOn_elasticLoss_iff_isAbsSubgradient X y h₁ h₂).1 h
  have hmono := mul_nonneg h₂ ((hkkt i).sub_mul_sub_nonneg (hkkt j))
  have hdefect (k : p) : defect X y l₂ β k = Xᵀ k ⬝ᵥ (y - X *ᵥ β) - l₂ * β k := rfl
  rw [hdefect, hdefect] at hmono
  -- The minimiser does no worse than `0`.
  have hres : sqNorm (y - X *ᵥ β) ≤ sqNorm y := by
    have h0 : elasticLoss X y l₁ l₂ 0 = sqNorm y := by simp [elasticLoss]
    have hβ := (isMinOn_univ_iff.1 h 0).trans_eq h0
    rw [elasticLoss] at hβ
    have hnorm : 0 ≤ ∑ j, |β j| := Finset.sum_nonneg fun j _ ↦ abs_nonneg (β j)
    linarith [mul_nonneg h₁ hnorm, mul_nonneg h₂ (sqNorm_nonneg β)]
  calc (l₂ * (β i - β j)) ^ 2
    _ ≤ ((y - X *ᵥ β) ⬝ᵥ (Xᵀ i - Xᵀ j)) ^ 2 := by
      rw [dotProduct_comm, sub_dotProduct]
      linarith [sq_nonneg (Xᵀ i ⬝ᵥ (y - X *ᵥ β) - Xᵀ j ⬝ᵥ (y - X *ᵥ β) - l₂ * (β i - β j))]
    _ ≤ sqNorm (y - X *ᵥ β) * sqNorm (Xᵀ i - Xᵀ j) := dotProduct_sq_le ..
    _ ≤ sqNorm y * sqNorm (Xᵀ i - Xᵀ j) := mul_le_mul_of_nonneg_right hres (sqNorm_nonneg _)

theorem grouping_eq (h₁ : 0 ≤ l₁) (h₂ : 0 < l₂) (h : IsMinOn (elasticLoss X y l₁ l₂) univ β)
    {i j : p} (hX : Xᵀ i = Xᵀ j) : β i = β j := by
  simpa [hX, h₂.ne', sub_eq_zero] using grouping_sq_le h₁ h₂.le h i j

omit [LinearOrder K] [IsStrictOrderedRing K] in
private theorem sum_apply_update [DecidableEq p] (f : p → K → K) (β : p → K) (i : p) (a : K) :
    ∑ k, f k (update β i a k) = ∑ k, f k (β k) + (f i a - f i (β i)) := by
  rw [← sub_eq_iff_eq_add', ← Finset.sum_sub_distrib,
    Fintype.sum_eq_single i fun k hk ↦ by simp [hk], update_self]

/-- If two columns are equal, the lasso is free to give one of them any share `t` of their total
weight. -/
theorem isMinOn_lasso_split [DecidableEq p] (h₁ : 0 ≤ l₁)
    (h : IsMinOn (elasticLoss X y l₁ 0) univ β) {i j : p} (hij : i ≠ j) (hX : Xᵀ i = Xᵀ j) {t : K}
    (ht : t ∈ Icc 0 1) :
    IsMinOn (elasticLoss X y l₁ 0) univ
      (update (update β i (t * (β i + β j))) j ((1 - t) * (β i + β j))) := by
  set γ := update (update β i (t * (β i + β j))) j ((1 - t) * (β i + β j))
  have hfit : X *ᵥ γ = X *ᵥ β := by
    ext r
    simp only [mulVec_apply_eq_sum, γ, sum_apply_update (X r · * ·), update_of_ne hij.symm,
      show X r i = X r j from congrFun hX r]
    ring
  have hnorm : ∑ k, |γ k| ≤ ∑ k, |β k| := by
    simp only [γ, sum_apply_update fun _ b ↦ |b|, update_of_ne hij.symm, abs_mul,
      abs_of_nonneg ht.1, abs_of_nonneg (sub_nonneg.2 ht.2)]
    linarith [abs_add_le (β i) (β j)]
  refine isMinOn_univ_iff.2 fun β' ↦ le_trans ?_ (isMinOn_univ_iff.1 h β')
  simpa [elasticLoss, hfit] using mul_le_mul_of_nonneg_left hnorm h₁

end OrderedField

theorem grouping_le {X : Matrix n p ℝ} {y : n → ℝ} {l₁ l₂ : ℝ} {β : p → ℝ} (h₁ : 0 ≤ l₁)
    (h₂ : 0 ≤ l₂) (h : IsMinOn (elasticLoss X y l₁ l₂) univ β) (i j : p) :
    l₂ * |β i - β j| ≤ ‖toLp 2 y‖ * ‖toLp 2 (Xᵀ i - Xᵀ j)‖ := by
  refine le_of_sq_le_sq ?_ (by positivity)
  simpa only [mul_pow, sq_abs, norm_toLp_sq] using grouping_sq_le h₁ h₂ h i j

/-- A lasso problem with a whole segment of minimisers. -/
theorem isMinOn_lasso_segment {t : ℝ} (ht : t ∈ Icc 0 1) :
    IsMinOn (elasticLoss !![1, 1] ![2] 2 0) univ ![t, 1 - t] := by
  rw [isMinOn_elasticLoss_iff_isAbsSubgradient _ _ zero_le_two le_rfl]
  simp only [IsAbsSubgradient, defect, Pi.sub_apply, mulVec_apply_eq_sum]
  norm_num [abs_of_nonneg ht.1, abs_of_nonneg (sub_nonneg.2 ht.2)]

end Ridge
