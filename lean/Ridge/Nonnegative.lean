/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Ridge.Intercept
public import Ridge.Lasso

/-!
# Coefficients that may not be negative

On `β ≥ 0` the lasso's penalty is linear, so the objective is a quadratic on a cone. The case
`λ₁ = 0` is non-negative ridge, and `λ₁ = λ₂ = 0` is non-negative least squares.

## Main results

* `Ridge.isMinOn_elasticLoss_Ici_iff`: the Karush–Kuhn–Tucker conditions.
* `Ridge.isMinOn_weightedLoss_Ici_iff`, `Ridge.isMinOn_affineLoss_Ici_iff`: the same with weights,
  and with weights and a free intercept.
-/

public section

open Matrix Set

namespace Ridge

variable {n p K : Type*} [Fintype n] [Fintype p] [Field K] [LinearOrder K] [IsStrictOrderedRing K]
  (X : Matrix n p K) (y : n → K) {w : n → K} (l₁ : K) {l₂ b : K} {β : p → K}

theorem isMinOn_weightedLoss_Ici_iff (hw : 0 ≤ w) (h₂ : 0 ≤ l₂) (hβ : 0 ≤ β) :
    IsMinOn (fun γ ↦ weightedLoss X y w l₂ γ + l₁ * ∑ j, |γ j|) (Ici 0) β ↔ ∀ j,
      let g := 2 * weightedDefect X y w l₂ β j
      (0 < β j → g = l₁) ∧ (β j = 0 → g ≤ l₁) := by
  classical
  set F := fun γ ↦ weightedLoss X y w l₂ γ + l₁ * ∑ j, |γ j|
  set A := weightedNormalMatrix X w l₂
  set slope := fun j ↦ l₁ - 2 * weightedDefect X y w l₂ β j with hslope
  have expand (δ : p → K) (hδ : 0 ≤ β + δ) : F (β + δ) = F β + δ ⬝ᵥ slope + δ ⬝ᵥ A *ᵥ δ := by
    have : δ ⬝ᵥ slope = l₁ * ∑ j, δ j - 2 * (δ ⬝ᵥ weightedDefect X y w l₂ β) := by
      simp only [dotProduct, Finset.mul_sum, ← Finset.sum_sub_distrib]
      exact Finset.sum_congr rfl fun j _ ↦ by rw [hslope]; ring
    simp only [F, weightedLoss_add, this, fun j ↦ abs_of_nonneg (hδ j),
      fun j ↦ abs_of_nonneg (hβ j)]
    simp only [Pi.add_apply, Finset.sum_add_distrib]
    ring
  rw [isMinOn_iff]
  refine ⟨fun h j ↦ ?_, fun h γ hγ ↦ ?_⟩
  · -- Move coordinate `j` alone, by any `c` that keeps it nonnegative.
    have move (c : K) (hc : 0 ≤ β j + c) : 0 ≤ c * slope j := by
      let e : p → K := Pi.single j c
      refine nonneg_of_forall_mul_add_mul_sq_nonneg (b := e ⬝ᵥ A *ᵥ e) fun t h0 h1 ↦ ?_
      have hmem : 0 ≤ β + t • e := fun k ↦ by
        obtain rfl | hk := eq_or_ne k j
        · have : 0 ≤ β k + t * c := by
            linarith [mul_nonneg h0.le hc, mul_nonneg (sub_nonneg.2 h1) (hβ k)]
          simpa [e] using this
        · simpa [e, hk] using hβ k
      have ht := h _ hmem
      simp only [expand _ hmem, mulVec_smul, smul_dotProduct, dotProduct_smul, smul_eq_mul] at ht
      rw [single_dotProduct slope] at ht
      linarith
    have up : 0 ≤ 1 * slope j := move 1 (add_nonneg (hβ j) zero_le_one)
    refine ⟨fun hj ↦ ?_, fun _ ↦ by linarith⟩
    have down : slope j ≤ 0 := nonpos_of_mul_nonneg_right (move (-β j) (by simp)) (neg_lt_zero.2 hj)
    linarith
  · obtain ⟨δ, rfl⟩ : ∃ δ, γ = β + δ := ⟨γ - β, (add_sub_cancel β γ).symm⟩
    have linear : 0 ≤ δ ⬝ᵥ slope := Finset.sum_nonneg fun j _ ↦ by
      obtain hj | hj := (show 0 ≤ β j from hβ j).eq_or_lt
      · exact mul_nonneg (by simpa [← hj] using hγ j) (sub_nonneg.2 ((h j).2 hj.symm))
      · simp [hslope, (h j).1 hj]
    linarith [expand δ hγ, mul_sqNorm_le_dotProduct_weightedNormalMatrix_mulVec X hw l₂ δ,
      mul_nonneg h₂ (sqNorm_nonneg δ)]

/-- The **Karush–Kuhn–Tucker conditions** of the elastic net on `β ≥ 0`. -/
theorem isMinOn_elasticLoss_Ici_iff (h₂ : 0 ≤ l₂) (hβ : 0 ≤ β) :
    IsMinOn (elasticLoss X y l₁ l₂) (Ici 0) β ↔ ∀ j,
      let g := 2 * (Xᵀ *ᵥ (y - X *ᵥ β)) j - 2 * l₂ * β j
      (0 < β j → g = l₁) ∧ (β j = 0 → g ≤ l₁) := by
  have : elasticLoss X y l₁ l₂ = fun γ ↦ weightedLoss X y 1 l₂ γ + l₁ * ∑ j, |γ j| :=
    funext fun γ ↦ by rw [weightedLoss_one, loss, elasticLoss, add_right_comm]
  rw [this, isMinOn_weightedLoss_Ici_iff X y l₁ zero_le_one h₂ hβ]
  simp only [weightedDefect_one, defect, Pi.sub_apply, Pi.smul_apply, smul_eq_mul, mul_sub,
    mul_assoc]

/-- With a free intercept, the fit goes through the means and meets the conditions on centred
data. -/
theorem isMinOn_affineLoss_Ici_iff (hw : 0 ≤ w) (hs : 0 < ∑ i, w i) (h₂ : 0 ≤ l₂) (hβ : 0 ≤ β) :
    IsMinOn (fun θ : K × (p → K) ↦ affineLoss X y w l₂ θ.1 θ.2 + l₁ * ∑ j, |θ.2 j|)
        {θ | 0 ≤ θ.2} (b, β) ↔
      b = mean w y - colMeans w X ⬝ᵥ β ∧ ∀ j,
        let g := 2 * weightedDefect (centerCols w X) (center w y) w l₂ β j
        (0 < β j → g = l₁) ∧ (β j = 0 → g ≤ l₁) := by
  rw [← isMinOn_weightedLoss_Ici_iff _ _ l₁ hw h₂ hβ]
  simp only [isMinOn_iff, Prod.forall, affineLoss_eq X y hs.ne']
  have square (a : K) : 0 ≤ (∑ i, w i) * a ^ 2 := by positivity
  refine ⟨fun h ↦ ?_, ?_⟩
  · have hle (γ : p → K) (hγ : 0 ≤ γ) := h (mean w y - colMeans w X ⬝ᵥ γ) γ hγ
    have hsq : (b - (mean w y - colMeans w X ⬝ᵥ β)) ^ 2 ≤ 0 :=
      nonpos_of_mul_nonpos_right (by linarith [hle β hβ]) hs
    obtain rfl := sub_eq_zero.1 ((sq_nonpos_iff _).1 hsq)
    exact ⟨rfl, fun γ hγ ↦ by linarith [hle γ hγ]⟩
  · rintro ⟨rfl, h⟩ a γ hγ
    linarith [h γ hγ, square (a - (mean w y - colMeans w X ⬝ᵥ γ))]

end Ridge
