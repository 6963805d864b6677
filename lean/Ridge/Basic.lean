/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.LinearAlgebra.Matrix.PosDef
public import Ridge.Weighted

/-!
# The ridge estimator

For `λ > 0` and any design, be it wide, rank deficient or empty, the ridge objective has exactly one
minimiser, `(XᵀX + λI)⁻¹Xᵀy`.

## Main results

* `ridge_gram_posDef`: `XᵀX + λI` is positive definite.
* `Ridge.isMinOn_loss_iff`: the normal equations.
* `Ridge.loss_sub_loss_ridgeHat`: by how much any other point is worse than the estimator.
* `ridge_minimizes`, `Ridge.isMinOn_loss_iff_eq`: the estimator is the only minimiser.
* `ridge_push_through`: the same estimator from an `n × n` system.
-/

public section

open Matrix Set

namespace Ridge

variable {n p K : Type*} [Fintype n] [Field K]

section Field

variable (X : Matrix n p K) (y : n → K) (l : K)

@[simp]
theorem weightedNormalMatrix_one [DecidableEq p] :
    weightedNormalMatrix X 1 l = normalMatrix X l := by
  simp only [weightedNormalMatrix, Pi.one_apply, one_mul]
  rfl

@[simp]
theorem normalMatrix_transpose [DecidableEq p] : (normalMatrix X l)ᵀ = normalMatrix X l := by
  simp [normalMatrix]

variable [Fintype p]

@[simp]
theorem weightedLoss_one : weightedLoss X y 1 l = loss X y l := by
  ext β
  simp only [weightedLoss, loss, sqNorm_eq_sum (y - _), Pi.one_apply, one_mul]
  rfl

@[simp]
theorem weightedDefect_one : weightedDefect X y 1 l = defect X y l := by
  ext1 β
  rw [weightedDefect, one_mul, defect]

variable [DecidableEq p]

@[simp]
theorem weightedHat_one : weightedHat X y 1 l = ridgeHat X y l := by
  rw [weightedHat, weightedNormalMatrix_one, one_mul, ridgeHat]

theorem normalMatrix_mulVec (v : p → K) : normalMatrix X l *ᵥ v = Xᵀ *ᵥ X *ᵥ v + l • v := by
  simpa using weightedNormalMatrix_mulVec X 1 l v

theorem dotProduct_normalMatrix_mulVec (v : p → K) :
    v ⬝ᵥ normalMatrix X l *ᵥ v = sqNorm (X *ᵥ v) + l * sqNorm v := by
  rw [normalMatrix_mulVec, dotProduct_add, dotProduct_transpose_mulVec, dotProduct_smul]
  rfl

theorem defect_eq (β : p → K) : defect X y l β = Xᵀ *ᵥ y - normalMatrix X l *ᵥ β := by
  simpa using weightedDefect_eq X y 1 l β

theorem hatMatrix_mulVec : hatMatrix X l *ᵥ y = X *ᵥ ridgeHat X y l := by
  rw [hatMatrix, ridgeHat, ← mulVec_mulVec, ← mulVec_mulVec]

omit [DecidableEq p] in
theorem loss_add (β δ : p → K) : loss X y l (β + δ) =
    loss X y l β - 2 * (δ ⬝ᵥ defect X y l β) + (sqNorm (X *ᵥ δ) + l * sqNorm δ) := by
  classical
  simpa [dotProduct_normalMatrix_mulVec] using weightedLoss_add X y 1 l β δ

end Field

variable [DecidableEq p] [LinearOrder K] [IsStrictOrderedRing K] (X : Matrix n p K) (y : n → K)
  {l : K} {β : p → K}

/-- `XᵀX + λI` is positive definite for every `X`. The `star` is there because `Matrix.PosDef` is
stated with one; on `ℝ` and `ℚ` it is the identity. -/
theorem _root_.ridge_gram_posDef [Finite p] [StarRing K] [TrivialStar K] (hl : 0 < l) :
    (Xᵀ * X + l • 1).PosDef := by
  have := Fintype.ofFinite p
  refine .of_dotProduct_mulVec_pos (isHermitian_iff_isSymm.2 (normalMatrix_transpose X l))
    fun v hv ↦ ?_
  have := dotProduct_weightedNormalMatrix_mulVec_pos X zero_le_one hl hv
  rw [star_trivial]
  rwa [weightedNormalMatrix_one] at this

variable [Fintype p]

theorem isUnit_det_normalMatrix (hl : 0 < l) : IsUnit (normalMatrix X l).det :=
  weightedNormalMatrix_one X l ▸ isUnit_det_weightedNormalMatrix X zero_le_one hl

theorem isUnit_normalMatrix (hl : 0 < l) : IsUnit (normalMatrix X l) :=
  (isUnit_iff_isUnit_det _).2 (isUnit_det_normalMatrix X hl)

/-- The **normal equations**. They hold at `λ = 0` too, where they may have many solutions. -/
theorem isMinOn_loss_iff (hl : 0 ≤ l) :
    IsMinOn (loss X y l) univ β ↔ normalMatrix X l *ᵥ β = Xᵀ *ᵥ y := by
  rw [← weightedLoss_one, isMinOn_weightedLoss_iff X y zero_le_one hl, weightedDefect_one,
    defect_eq, sub_eq_zero, eq_comm]

theorem defect_eq_zero_iff (hl : 0 < l) : defect X y l β = 0 ↔ β = ridgeHat X y l := by
  simpa using weightedDefect_eq_zero_iff X y (β := β) zero_le_one hl

theorem defect_eq_mulVec (hl : 0 < l) (β : p → K) :
    defect X y l β = normalMatrix X l *ᵥ (ridgeHat X y l - β) := by
  simpa using weightedDefect_eq_mulVec X y zero_le_one hl β

theorem eq_ridgeHat_iff (hl : 0 < l) : β = ridgeHat X y l ↔ normalMatrix X l *ᵥ β = Xᵀ *ᵥ y := by
  rw [← defect_eq_zero_iff X y hl, defect_eq, sub_eq_zero, eq_comm]

theorem normalMatrix_mulVec_ridgeHat (hl : 0 < l) : normalMatrix X l *ᵥ ridgeHat X y l = Xᵀ *ᵥ y :=
  (eq_ridgeHat_iff X y hl).1 rfl

theorem ridgeHat_eq_iff (hl : 0 < l) : ridgeHat X y l = β ↔ Xᵀ *ᵥ (y - X *ᵥ β) = l • β := by
  rw [eq_comm, ← defect_eq_zero_iff X y hl, defect, sub_eq_zero]

theorem transpose_mulVec_residual (hl : 0 < l) :
    Xᵀ *ᵥ (y - X *ᵥ ridgeHat X y l) = l • ridgeHat X y l :=
  (ridgeHat_eq_iff X y hl).1 rfl

theorem loss_sub_loss_ridgeHat (hl : 0 < l) (β : p → K) :
    loss X y l β - loss X y l (ridgeHat X y l) =
      sqNorm (X *ᵥ (β - ridgeHat X y l)) + l * sqNorm (β - ridgeHat X y l) := by
  have h := loss_add X y l (ridgeHat X y l) (β - ridgeHat X y l)
  rw [add_sub_cancel, (defect_eq_zero_iff X y hl).2 rfl, dotProduct_zero] at h
  linear_combination h

/-- The ridge estimator is the only minimiser of the objective. -/
theorem isMinOn_loss_iff_eq (hl : 0 < l) : IsMinOn (loss X y l) univ β ↔ β = ridgeHat X y l := by
  rw [isMinOn_loss_iff X y hl.le, eq_ridgeHat_iff X y hl]

/-- The ridge estimator minimises `‖y - Xβ‖² + λ‖β‖²`. -/
theorem _root_.ridge_minimizes (hl : 0 < l) (β : p → K) :
    loss X y l (ridgeHat X y l) ≤ loss X y l β :=
  isMinOn_univ_iff.1 ((isMinOn_loss_iff_eq X y hl).2 rfl) β

variable [DecidableEq n]

/-- The **push-through identity**. -/
theorem _root_.ridge_push_through (hl : 0 < l) :
    (Xᵀ * X + l • 1)⁻¹ * Xᵀ = Xᵀ * (X * Xᵀ + l • 1)⁻¹ := by
  have hp : IsUnit (Xᵀ * X + l • 1).det := isUnit_det_normalMatrix X hl
  have hn : IsUnit (X * Xᵀ + l • 1).det := isUnit_det_normalMatrix Xᵀ hl
  have hcomm : Xᵀ * (X * Xᵀ + l • 1) = (Xᵀ * X + l • 1) * Xᵀ := by
    simp [Matrix.mul_add, Matrix.add_mul, Matrix.mul_assoc]
  rw [← mul_nonsing_inv_cancel_right _ (_ * Xᵀ) hn, Matrix.mul_assoc _ Xᵀ, hcomm,
    nonsing_inv_mul_cancel_left _ _ hp]

theorem ridgeHat_eq_dual (hl : 0 < l) : ridgeHat X y l = Xᵀ *ᵥ (X * Xᵀ + l • 1)⁻¹ *ᵥ y := by
  rw [ridgeHat, mulVec_mulVec, normalMatrix, ridge_push_through X hl, mulVec_mulVec]

/-- The fitted values depend on `X` only through `XXᵀ`. -/
theorem mulVec_ridgeHat_eq_dual (hl : 0 < l) :
    X *ᵥ ridgeHat X y l = (X * Xᵀ) *ᵥ (X * Xᵀ + l • 1)⁻¹ *ᵥ y := by
  rw [ridgeHat_eq_dual X y hl, mulVec_mulVec _ X]

end Ridge
