/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Analysis.Real.Sqrt
public import Mathlib.Data.Matrix.ColumnRowPartitioned
public import Ridge.Basic

/-!
# Problems that are ridge regression in another form

## Main results

* `Ridge.isMinOn_target_iff`: shrinking towards `β₀` is ridge on the residuals of `β₀`.
* `Ridge.isMinOn_augmented_iff`: ridge is least squares on `X` stacked over `√λ • 1`.
-/

public section

open Matrix Set

namespace Ridge

variable {n p K : Type*} [Fintype n] [Fintype p] [DecidableEq p] [Field K] [LinearOrder K]
  [IsStrictOrderedRing K]

theorem isMinOn_target_iff (X : Matrix n p K) (y : n → K) {l : K} (hl : 0 < l) (β₀ β : p → K) :
    IsMinOn (fun β ↦ sqNorm (y - X *ᵥ β) + l * sqNorm (β - β₀)) univ β ↔
      β = β₀ + ridgeHat X (y - X *ᵥ β₀) l := by
  have h (γ : p → K) :
      sqNorm (y - X *ᵥ γ) + l * sqNorm (γ - β₀) = loss X (y - X *ᵥ β₀) l (γ - β₀) := by
    rw [loss, mulVec_sub, sub_sub_sub_cancel_right]
  rw [← sub_eq_iff_eq_add', ← isMinOn_loss_iff_eq _ _ hl]
  simp only [isMinOn_univ_iff, h]
  exact (Equiv.subRight β₀).forall_congr_right (q := fun γ ↦ _ ≤ loss X (y - X *ᵥ β₀) l γ)

theorem sqNorm_augmented (X : Matrix n p ℝ) (y : n → ℝ) {l : ℝ} (hl : 0 ≤ l) (β : p → ℝ) :
    sqNorm (Sum.elim y 0 - fromRows X (√l • (1 : Matrix p p ℝ)) *ᵥ β) = loss X y l β := by
  simp [loss, sqNorm_eq_sum, smul_mulVec, mul_pow, Real.sq_sqrt hl, Finset.mul_sum]

theorem isMinOn_augmented_iff (X : Matrix n p ℝ) (y : n → ℝ) {l : ℝ} (hl : 0 < l) (β : p → ℝ) :
    IsMinOn (fun β ↦ sqNorm (Sum.elim y 0 - fromRows X (√l • (1 : Matrix p p ℝ)) *ᵥ β)) univ β ↔
      β = ridgeHat X y l := by
  simp only [sqNorm_augmented X y hl.le, isMinOn_loss_iff_eq X y hl]

end Ridge
