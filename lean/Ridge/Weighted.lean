/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Order.Filter.Extr
public import Mathlib.Tactic.LinearCombination
public import Ridge.Defs
public import Ridge.ForMathlib.FirstOrder

/-!
# Weighted ridge regression

The weighted objective is a quadratic, and everything here follows from its expansion about a
point. `Ridge.Basic` specialises the results to unit weights.

## Main results

* `Ridge.weightedLoss_add`: the expansion.
* `Ridge.isMinOn_weightedLoss_iff`: for `λ ≥ 0` the minimisers are the solutions of the normal
  equations.
* `Ridge.isMinOn_weightedLoss_iff_eq`: for `λ > 0` the only minimiser is `Ridge.weightedHat`.
-/

public section

open Matrix Set

namespace Ridge

variable {n p K : Type*} [Fintype n] [Fintype p] [Field K]

section Field

variable [DecidableEq p] (X : Matrix n p K) (y w : n → K) (l : K)

theorem weightedNormalMatrix_mulVec (v : p → K) :
    weightedNormalMatrix X w l *ᵥ v = Xᵀ *ᵥ (w * X *ᵥ v) + l • v := by
  rw [weightedNormalMatrix, add_mulVec, ← mulVec_mulVec, smul_mulVec, one_mulVec]
  congr 2
  ext i
  simp [mulVec, dotProduct, Finset.mul_sum, mul_assoc]

theorem dotProduct_weightedNormalMatrix_mulVec (v : p → K) :
    v ⬝ᵥ weightedNormalMatrix X w l *ᵥ v = ∑ i, w i * (X i ⬝ᵥ v) ^ 2 + l * sqNorm v := by
  rw [weightedNormalMatrix_mulVec, dotProduct_add, dotProduct_transpose_mulVec, dotProduct_smul]
  congr 1
  exact Finset.sum_congr rfl fun i _ ↦ by rw [sq, ← mul_assoc]; rfl

theorem weightedDefect_eq (β : p → K) :
    weightedDefect X y w l β = Xᵀ *ᵥ (w * y) - weightedNormalMatrix X w l *ᵥ β := by
  rw [weightedDefect, weightedNormalMatrix_mulVec, mul_sub, mulVec_sub, sub_sub]

/-- The objective has gradient `-2 • weightedDefect` and Hessian `2 • weightedNormalMatrix`. -/
theorem weightedLoss_add (β δ : p → K) :
    weightedLoss X y w l (β + δ) = weightedLoss X y w l β - 2 * (δ ⬝ᵥ weightedDefect X y w l β)
      + δ ⬝ᵥ weightedNormalMatrix X w l *ᵥ δ := by
  have hrows : ∑ i, w i * (y i - X i ⬝ᵥ (β + δ)) ^ 2 = ∑ i, w i * (y i - X i ⬝ᵥ β) ^ 2
      - 2 * ∑ i, w i * (y i - X i ⬝ᵥ β) * (X i ⬝ᵥ δ) + ∑ i, w i * (X i ⬝ᵥ δ) ^ 2 := by
    rw [Finset.mul_sum, ← Finset.sum_sub_distrib, ← Finset.sum_add_distrib]
    exact Finset.sum_congr rfl fun i _ ↦ by rw [dotProduct_add]; ring
  have hcross : δ ⬝ᵥ Xᵀ *ᵥ (w * (y - X *ᵥ β)) = ∑ i, w i * (y i - X i ⬝ᵥ β) * (X i ⬝ᵥ δ) :=
    dotProduct_transpose_mulVec ..
  rw [dotProduct_weightedNormalMatrix_mulVec, weightedLoss, weightedLoss, weightedDefect, hrows,
    dotProduct_sub, hcross, sqNorm_add, dotProduct_smul, smul_eq_mul, dotProduct_comm δ β]
  ring

end Field

variable [LinearOrder K] [IsStrictOrderedRing K] (X : Matrix n p K) (y : n → K) {w : n → K} {l : K}
  {β : p → K}

theorem mul_sqNorm_le_dotProduct_weightedNormalMatrix_mulVec [DecidableEq p] (hw : 0 ≤ w) (l : K)
    (v : p → K) : l * sqNorm v ≤ v ⬝ᵥ weightedNormalMatrix X w l *ᵥ v := by
  rw [dotProduct_weightedNormalMatrix_mulVec]
  exact le_add_of_nonneg_left (Finset.sum_nonneg fun i _ ↦ mul_nonneg (hw i) (sq_nonneg _))

/-- The **normal equations**, with weights. -/
theorem isMinOn_weightedLoss_iff (hw : 0 ≤ w) (hl : 0 ≤ l) :
    IsMinOn (weightedLoss X y w l) univ β ↔ weightedDefect X y w l β = 0 := by
  classical
  rw [isMinOn_univ_iff]
  refine ⟨fun h ↦ ?_, fun h γ ↦ ?_⟩
  · -- A short step along a nonzero defect would lower the objective.
    set g := weightedDefect X y w l β with hg
    have : 0 ≤ -2 * sqNorm g := by
      refine nonneg_of_forall_mul_add_mul_sq_nonneg (b := g ⬝ᵥ weightedNormalMatrix X w l *ᵥ g)
        fun t _ _ ↦ ?_
      have := h (β + t • g)
      simp only [weightedLoss_add, ← hg, mulVec_smul, smul_dotProduct, dotProduct_smul,
        smul_eq_mul] at this
      rw [sqNorm]
      linarith
    exact sqNorm_eq_zero.1 (by linarith [sqNorm_nonneg g])
  · have hγ := weightedLoss_add X y w l β (γ - β)
    rw [add_sub_cancel, h, dotProduct_zero] at hγ
    linarith [mul_sqNorm_le_dotProduct_weightedNormalMatrix_mulVec X hw l (γ - β),
      mul_nonneg hl (sqNorm_nonneg (γ - β))]

variable [DecidableEq p]

theorem dotProduct_weightedNormalMatrix_mulVec_pos (hw : 0 ≤ w) (hl : 0 < l) {v : p → K}
    (hv : v ≠ 0) : 0 < v ⬝ᵥ weightedNormalMatrix X w l *ᵥ v :=
  (mul_pos hl (sqNorm_pos hv)).trans_le
    (mul_sqNorm_le_dotProduct_weightedNormalMatrix_mulVec X hw l v)

theorem isUnit_det_weightedNormalMatrix (hw : 0 ≤ w) (hl : 0 < l) :
    IsUnit (weightedNormalMatrix X w l).det := by
  rw [← isUnit_iff_isUnit_det, ← mulVec_injective_iff_isUnit]
  intro u v huv
  by_contra hne
  have := dotProduct_weightedNormalMatrix_mulVec_pos X hw hl (sub_ne_zero.2 hne)
  simp [mulVec_sub, huv] at this

theorem weightedDefect_eq_mulVec (hw : 0 ≤ w) (hl : 0 < l) (β : p → K) :
    weightedDefect X y w l β = weightedNormalMatrix X w l *ᵥ (weightedHat X y w l - β) := by
  rw [weightedDefect_eq, mulVec_sub, weightedHat, mulVec_mulVec _ (weightedNormalMatrix X w l),
    mul_nonsing_inv _ (isUnit_det_weightedNormalMatrix X hw hl), one_mulVec]

theorem weightedDefect_eq_zero_iff (hw : 0 ≤ w) (hl : 0 < l) :
    weightedDefect X y w l β = 0 ↔ β = weightedHat X y w l := by
  have hA := (isUnit_iff_isUnit_det _).2 (isUnit_det_weightedNormalMatrix X hw hl)
  rw [weightedDefect_eq_mulVec X y hw hl, (mulVec_injective_of_isUnit hA).eq_iff' (mulVec_zero _),
    sub_eq_zero, eq_comm]

theorem isMinOn_weightedLoss_iff_eq (hw : 0 ≤ w) (hl : 0 < l) :
    IsMinOn (weightedLoss X y w l) univ β ↔ β = weightedHat X y w l := by
  rw [isMinOn_weightedLoss_iff X y hw hl.le, weightedDefect_eq_zero_iff X y hw hl]

theorem weightedLoss_weightedHat_le (hw : 0 ≤ w) (hl : 0 < l) (β : p → K) :
    weightedLoss X y w l (weightedHat X y w l) ≤ weightedLoss X y w l β :=
  isMinOn_univ_iff.1 ((isMinOn_weightedLoss_iff_eq X y hw hl).2 rfl) β

end Ridge
