/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Ridge.Basic
public import Ridge.ForMathlib.AbsSubgradient

/-!
# The lasso and the elastic net

The objective is `‖y - Xβ‖² + λ₁‖β‖₁ + λ₂‖β‖²`; the lasso is the case `λ₂ = 0`. Everything here
holds over any ordered field.

## Main results

* `Ridge.isMinOn_elasticLoss_iff`: the Karush–Kuhn–Tucker conditions.
* `Ridge.isMinOn_elasticLoss_zero_iff`: the least `λ₁` at which `0` is a minimiser.
* `Ridge.isMinOn_elasticLoss_iff_softThreshold`: the minimiser at an orthonormal design.
* `Ridge.dual_le_elasticLoss`, `Ridge.dual_le_lassoLoss`: weak duality.
-/

@[expose] public section

open Matrix Set

namespace Ridge

variable {n p K : Type*} [Fintype n] [Fintype p] [Field K] [LinearOrder K]

/-- The elastic-net objective `‖y - Xβ‖² + λ₁‖β‖₁ + λ₂‖β‖²`. -/
def elasticLoss (X : Matrix n p K) (y : n → K) (l₁ l₂ : K) (β : p → K) : K :=
  sqNorm (y - X *ᵥ β) + l₁ * ∑ j, |β j| + l₂ * sqNorm β

/-- `z` moved towards `0` by `t`, stopping at `0`. -/
def softThreshold (t z : K) : K := if t < z then z - t else if z < -t then z + t else 0

variable (X : Matrix n p K) (y : n → K) {l₁ l₂ : K} {β : p → K}

theorem elasticLoss_add (l₁ l₂ : K) (β δ : p → K) :
    elasticLoss X y l₁ l₂ (β + δ) = elasticLoss X y l₁ l₂ β
      + ∑ j, (l₁ * (|β j + δ j| - |β j|) - 2 * defect X y l₂ β j * δ j)
      + (sqNorm (X *ᵥ δ) + l₂ * sqNorm δ) := by
  have h := loss_add X y l₂ β δ
  rw [loss, loss, dotProduct_comm, dotProduct] at h
  simp only [elasticLoss, Finset.sum_sub_distrib, mul_assoc, ← Finset.mul_sum, Pi.add_apply]
  linear_combination h

variable [IsStrictOrderedRing K]

/-! ### Optimality conditions -/

theorem isMinOn_elasticLoss_iff_isAbsSubgradient (h₁ : 0 ≤ l₁) (h₂ : 0 ≤ l₂) :
    IsMinOn (elasticLoss X y l₁ l₂) univ β ↔
      ∀ j, IsAbsSubgradient l₁ (β j) (2 * defect X y l₂ β j) := by
  classical
  rw [isMinOn_univ_iff]
  refine ⟨fun h j ↦ ?_, fun h γ ↦ ?_⟩
  · -- Move coordinate `j` alone.
    let e : p → K := Pi.single j 1
    refine isAbsSubgradient_of_forall_le h₁ (c := sqNorm (X *ᵥ e) + l₂ * sqNorm e) fun t ↦ ?_
    have ht := h (β + t • e)
    rw [elasticLoss_add, Fintype.sum_eq_single j fun k hk ↦ by simp [e, hk], mulVec_smul,
      sqNorm_smul, sqNorm_smul, show (t • e) j = t by simp [e]] at ht
    linarith
  · obtain ⟨δ, rfl⟩ : ∃ δ, γ = β + δ := ⟨γ - β, (add_sub_cancel β γ).symm⟩
    rw [elasticLoss_add, add_assoc, le_add_iff_nonneg_right]
    exact add_nonneg (Finset.sum_nonneg fun j _ ↦ sub_nonneg.2 ((h j).mul_le _))
      (add_nonneg (sqNorm_nonneg _) (mul_nonneg h₂ (sqNorm_nonneg δ)))

/-- The **Karush–Kuhn–Tucker conditions** of the elastic net. -/
theorem isMinOn_elasticLoss_iff (h₁ : 0 ≤ l₁) (h₂ : 0 ≤ l₂) :
    IsMinOn (elasticLoss X y l₁ l₂) univ β ↔ ∀ j,
      let g := 2 * (Xᵀ *ᵥ (y - X *ᵥ β)) j - 2 * l₂ * β j
      (β j ≠ 0 → g = l₁ * SignType.sign (β j)) ∧ (β j = 0 → |g| ≤ l₁) := by
  simp only [isMinOn_elasticLoss_iff_isAbsSubgradient X y h₁ h₂, isAbsSubgradient_iff h₁, defect,
    Pi.sub_apply, Pi.smul_apply, smul_eq_mul, mul_sub, mul_assoc]

/-- `0` is a minimiser exactly when `λ₁ ≥ 2‖Xᵀy‖∞`. -/
theorem isMinOn_elasticLoss_zero_iff (h₁ : 0 ≤ l₁) (h₂ : 0 ≤ l₂) :
    IsMinOn (elasticLoss X y l₁ l₂) univ 0 ↔ ∀ j, 2 * |(Xᵀ *ᵥ y) j| ≤ l₁ := by
  simp [isMinOn_elasticLoss_iff X y h₁ h₂]

private theorem isAbsSubgradient_iff_softThreshold (h₁ : 0 ≤ l₁) {c : K} (hc : 0 < c) (b z : K) :
    IsAbsSubgradient l₁ b (2 * (z - b * c)) ↔ b = softThreshold (l₁ / 2) z / c := by
  rw [isAbsSubgradient_iff h₁, eq_div_iff hc.ne', softThreshold, abs_le]
  obtain hb | rfl | hb := lt_trichotomy b 0
  · have := mul_neg_of_neg_of_pos hb hc
    rw [sign_neg hb, SignType.coe_neg_one]
    grind
  · grind
  · have := mul_pos hb hc
    rw [sign_pos hb, SignType.coe_one]
    grind

/-- At an orthonormal design the only minimiser is `Xᵀy`, soft-thresholded and shrunk. -/
theorem isMinOn_elasticLoss_iff_softThreshold [DecidableEq p] (h₁ : 0 ≤ l₁) (h₂ : 0 ≤ l₂)
    (hX : Xᵀ * X = 1) : IsMinOn (elasticLoss X y l₁ l₂) univ β ↔
      β = fun j ↦ softThreshold (l₁ / 2) ((Xᵀ *ᵥ y) j) / (1 + l₂) := by
  have hdefect (j : p) : defect X y l₂ β j = (Xᵀ *ᵥ y) j - β j * (1 + l₂) := by
    simp only [defect, mulVec_sub, mulVec_mulVec, hX, one_mulVec, Pi.sub_apply, Pi.smul_apply,
      smul_eq_mul]
    ring
  simp only [isMinOn_elasticLoss_iff_isAbsSubgradient X y h₁ h₂, hdefect, funext_iff,
    isAbsSubgradient_iff_softThreshold h₁ (show 0 < 1 + l₂ by positivity)]

/-! ### Weak duality -/

/-- Bounding each coordinate's share `s j` bounds the objective from below. -/
private theorem sub_sum_le_elasticLoss (θ : n → K) {s : p → K}
    (hs : ∀ j, (2 * |(Xᵀ *ᵥ θ) j| - l₁) * |β j| - l₂ * β j ^ 2 ≤ s j) :
    2 * (θ ⬝ᵥ y) - sqNorm θ - ∑ j, s j ≤ elasticLoss X y l₁ l₂ β := by
  have hsquare := sqNorm_nonneg (θ - (y - X *ᵥ β))
  rw [sqNorm_sub, dotProduct_sub, ← dotProduct_transpose_mulVec X β θ] at hsquare
  have hsum : 2 * (β ⬝ᵥ Xᵀ *ᵥ θ) - l₁ * ∑ j, |β j| - l₂ * sqNorm β ≤ ∑ j, s j := by
    simp only [sqNorm_eq_sum, dotProduct, Finset.mul_sum, ← Finset.sum_sub_distrib]
    refine Finset.sum_le_sum fun j _ ↦ ?_
    linarith [hs j, (le_abs_self _).trans_eq (abs_mul (β j) ((Xᵀ *ᵥ θ) j))]
  rw [elasticLoss]
  linarith

/-- **Weak duality** for the elastic net: every `θ` gives a lower bound on the objective. -/
theorem dual_le_elasticLoss (l₁ : K) (h₂ : 0 < l₂) (θ : n → K) (β : p → K) :
    2 * (θ ⬝ᵥ y) - sqNorm θ - ∑ j, max 0 (2 * |(Xᵀ *ᵥ θ) j| - l₁) ^ 2 / (4 * l₂) ≤
      elasticLoss X y l₁ l₂ β := by
  refine sub_sum_le_elasticLoss X y θ fun j ↦ ?_
  generalize 2 * |(Xᵀ *ᵥ θ) j| - l₁ = u
  rw [le_div_iff₀ (by positivity), ← sq_abs (β j)]
  linarith [sq_nonneg (max 0 u - 2 * l₂ * |β j|),
    mul_le_mul_of_nonneg_right (le_max_right 0 u) (mul_nonneg h₂.le (abs_nonneg (β j)))]

/-- **Weak duality** for the lasso: every `θ` with `2‖Xᵀθ‖∞ ≤ λ₁` gives a lower bound. -/
theorem dual_le_lassoLoss {θ : n → K} (hθ : ∀ j, 2 * |(Xᵀ *ᵥ θ) j| ≤ l₁) (β : p → K) :
    2 * (θ ⬝ᵥ y) - sqNorm θ ≤ elasticLoss X y l₁ 0 β := by
  simpa using sub_sum_le_elasticLoss X y θ (l₂ := 0) (β := β) (s := 0) fun j ↦ by
    simpa using mul_nonpos_of_nonpos_of_nonneg (sub_nonpos.2 (hθ j)) (abs_nonneg (β j))

end Ridge
