/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Ridge.Path

/-!
# Ridge regression and least squares

As `λ → 0⁺` the path ends at the least-squares solution of least norm. On the way it solves least
squares on each smaller ball about the origin, once.

## Main results

* `Ridge.existsUnique_isMinNormLeastSquares`: there is one least-squares solution of least norm.
* `Ridge.IsMinNormLeastSquares.tendsto_ridgeHat`: it is the limit of the path.
* `Ridge.isMinNormLeastSquares_ridgeHat_zero`: with full column rank it is `β̂(0)`.
* `Ridge.isMinOn_norm_residual`: `β̂` solves least squares on the ball of radius `‖β̂‖`.
* `Ridge.IsMinNormLeastSquares.existsUnique_norm_ridgeHat_eq`: each radius has one penalty.
-/

@[expose] public section

open Filter Matrix Set Topology WithLp

namespace Ridge

variable {n p r : Type*} [Fintype n] [Fintype p] [Fintype r] [DecidableEq r]

/-- `β` minimises `‖y - Xβ‖`, and has the least Euclidean norm among the vectors that do. -/
def IsMinNormLeastSquares (X : Matrix n p ℝ) (y : n → ℝ) (β : p → ℝ) : Prop :=
  IsMinOn (fun b ↦ sqNorm (y - X *ᵥ b)) univ β ∧
    ∀ γ, IsMinOn (fun b ↦ sqNorm (y - X *ᵥ b)) univ γ → sqNorm β ≤ sqNorm γ

section SVD

variable {X : Matrix n p ℝ} (s : X.ThinSVD r) (y : n → ℝ) {β : p → ℝ}

/-- Least squares fixes the coordinates along the right singular vectors, and nothing else. -/
theorem isMinOn_sqNorm_residual_iff :
    IsMinOn (fun b ↦ sqNorm (y - X *ᵥ b)) univ β ↔ s.Vᵀ *ᵥ β = principalCoef s y 0 := by
  classical
  have hV := Function.LeftInverse.injective (transpose_mulVec_mulVec_cancel s.transpose_V_mul_V)
  have : (fun b ↦ sqNorm (y - X *ᵥ b)) = loss X y 0 := by ext; simp [loss]
  rw [this, isMinOn_loss_iff X y le_rfl, normalMatrix, zero_smul, add_zero, s.transpose_mul_self,
    s.transpose_eq, mul_diagonal_mul_mulVec, mul_diagonal_mul_mulVec, hV.eq_iff]
  simp only [funext_iff, principalCoef, add_zero, div_mul_eq_mul_div,
    eq_div_iff (pow_pos (s.d_pos _) 2).ne', mul_comm (s.d _ ^ 2)]

theorem isMinNormLeastSquares_iff :
    IsMinNormLeastSquares X y β ↔ β = s.V *ᵥ principalCoef s y 0 := by
  have hV := s.transpose_V_mul_V
  have pythagoras {γ : p → ℝ} (h : s.Vᵀ *ᵥ γ = principalCoef s y 0) :
      sqNorm (γ - s.V *ᵥ principalCoef s y 0) = sqNorm γ - sqNorm (s.V *ᵥ principalCoef s y 0) := by
    rw [sqNorm_sub_mulVec hV, sqNorm_mulVec_of_orthonormal hV, h, sub_self, sqNorm_zero, zero_add]
  simp only [IsMinNormLeastSquares, isMinOn_sqNorm_residual_iff s]
  constructor
  · rintro ⟨hβ, hmin⟩
    refine sub_eq_zero.1 (sqNorm_eq_zero.1 (le_antisymm ?_ (sqNorm_nonneg _)))
    rw [pythagoras hβ, sub_nonpos]
    exact hmin _ (transpose_mulVec_mulVec_cancel hV _)
  · rintro rfl
    exact ⟨transpose_mulVec_mulVec_cancel hV _,
      fun γ hγ ↦ sub_nonneg.1 (pythagoras hγ ▸ sqNorm_nonneg _)⟩

theorem strictAntiOn_sqNorm_principalCoef (h : principalCoef s y 0 ≠ 0) :
    StrictAntiOn (fun l ↦ sqNorm (principalCoef s y l)) (Ioi 0) := by
  intro l (hl : 0 < l) m _ hlm
  obtain ⟨j, hj⟩ := Function.ne_iff.1 h
  have hy : (s.Uᵀ *ᵥ y) j ≠ 0 := right_ne_zero_of_mul hj
  have hd := s.d_pos j
  simp only [sqNorm_eq_sum, principalCoef, mul_pow, div_pow]
  exact Finset.sum_lt_sum (fun i _ ↦ by gcongr) ⟨j, Finset.mem_univ j, by gcongr⟩

end SVD

variable (X : Matrix n p ℝ) (y : n → ℝ) {β : p → ℝ} {l : ℝ}

theorem existsUnique_isMinNormLeastSquares : ∃! β, IsMinNormLeastSquares X y β := by
  obtain ⟨s⟩ := X.nonempty_thinSVD
  simp [isMinNormLeastSquares_iff s]

variable [DecidableEq p]

theorem isMinNormLeastSquares_ridgeHat_zero (hX : X.rank = Fintype.card p) :
    IsMinNormLeastSquares X y (ridgeHat X y 0) := by
  obtain ⟨s⟩ := X.nonempty_thinSVD
  rw [isMinNormLeastSquares_iff s,
    ridgeHat_eq_mulVec s y (isUnit_det_normalMatrix_of_rank hX le_rfl)]

/-- The ridge estimator solves least squares on the ball whose radius is its own norm. -/
theorem isMinOn_norm_residual (hl : 0 < l) :
    IsMinOn (fun β ↦ ‖toLp 2 (y - X *ᵥ β)‖ ^ 2) {β | ‖toLp 2 β‖ ≤ ‖toLp 2 (ridgeHat X y l)‖}
      (ridgeHat X y l) := by
  refine isMinOn_iff.2 fun β hβ ↦ ?_
  have hnorm := pow_le_pow_left₀ (norm_nonneg _) hβ 2
  have := ridge_minimizes X y hl β
  simp only [loss, norm_toLp_sq] at this hnorm ⊢
  linarith [mul_le_mul_of_nonneg_left hnorm hl.le]

variable {X y}

/-- As `λ → 0⁺`, the ridge estimator tends to the least-squares solution of least norm. -/
theorem IsMinNormLeastSquares.tendsto_ridgeHat (h : IsMinNormLeastSquares X y β) :
    Tendsto (ridgeHat X y) (𝓝[>] 0) (𝓝 β) := by
  obtain ⟨s⟩ := X.nonempty_thinSVD
  have hc : ContinuousAt (principalCoef s y) 0 := continuousAt_pi.2 fun j ↦
    (continuousAt_const.div (by fun_prop) (by simp [(s.d_pos j).ne'])).mul continuousAt_const
  rw [(isMinNormLeastSquares_iff s y).1 h]
  exact tendsto_nhdsWithin_congr
    (fun l hl ↦ (ridgeHat_eq_mulVec s y (isUnit_det_normalMatrix X hl)).symm)
    ((continuous_const.matrix_mulVec continuous_id).continuousAt.comp hc).continuousWithinAt

/-- Each radius strictly between `0` and the norm of the least-squares solution of least norm is
the norm of the ridge estimator for exactly one penalty. -/
theorem IsMinNormLeastSquares.existsUnique_norm_ridgeHat_eq (h : IsMinNormLeastSquares X y β)
    {t : ℝ} (ht : t ∈ Ioo 0 ‖toLp 2 β‖) : ∃! l, 0 < l ∧ ‖toLp 2 (ridgeHat X y l)‖ = t := by
  have hnorm : Continuous fun b : p → ℝ ↦ ‖toLp 2 b‖ := by fun_prop
  obtain ⟨l, hl, rfl⟩ := isPreconnected_Ioi.intermediate_value_Ioo
    (le_principal_iff.2 (Ioi_mem_atTop 0)) (le_principal_iff.2 self_mem_nhdsWithin)
    (hnorm.comp_continuousOn (contDiffOn_ridgeHat X y (k := 0)).continuousOn)
    ((hnorm.tendsto' 0 0 (by simp)).comp (tendsto_ridgeHat_atTop X y))
    ((hnorm.tendsto β).comp h.tendsto_ridgeHat) ht
  refine ⟨l, ⟨hl, rfl⟩, fun m ⟨hm, hml⟩ ↦ ?_⟩
  obtain ⟨s⟩ := X.nonempty_thinSVD
  have hne : principalCoef s y 0 ≠ 0 := fun h₀ ↦ by
    simpa [(isMinNormLeastSquares_iff s y).1 h, h₀] using ht.1.trans ht.2
  refine (strictAntiOn_sqNorm_principalCoef s y hne).injOn hm hl ?_
  simpa only [Function.comp_apply, norm_toLp_eq_sqrt, Real.sqrt_inj, sqNorm_nonneg,
    sqNorm_mulVec_of_orthonormal s.transpose_V_mul_V,
    ridgeHat_eq_mulVec s y (isUnit_det_normalMatrix X hl),
    ridgeHat_eq_mulVec s y (isUnit_det_normalMatrix X hm)] using hml

end Ridge
