/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Ridge.Basic
public import Ridge.ForMathlib.Euclidean

/-!
# How far a candidate is from the estimator

The defect `g(β)` in the normal equations can be computed without knowing the estimator, and bounds
the distance to it. Throughout, `μ > 0` is a lower bound on the eigenvalues of the normal matrix;
`μ = λ` always serves.

## Main results

* `Ridge.norm_sub_ridgeHat_le`: the error of `β` is at most `‖g(β)‖ / μ`.
* `Ridge.ridgeHat_enclosure`: a correction `δ` with small `g(β + δ)` pins down that error from both
  sides, and each of its coordinates.
* `Ridge.norm_sub_slopes_le`, `Ridge.slopes_enclosure`: the same with an intercept and weights.
* `Ridge.norm_ridgeHat_add_sub_le`: how far the estimator moves when the data do.
-/

public section

open Matrix WithLp

namespace Ridge

variable {n p : Type*} [Fintype n] [DecidableEq p] (X : Matrix n p ℝ) (y : n → ℝ) {w : n → ℝ}
  {l μ : ℝ}

theorem posSemidef_weightedNormalMatrix_sub [Finite p] (hw : 0 ≤ w) (l : ℝ) :
    (weightedNormalMatrix X w l - l • 1).PosSemidef := by
  have := Fintype.ofFinite p
  refine .of_dotProduct_mulVec_nonneg (.ext fun j k ↦ ?_) fun v ↦ ?_
  · simp [weightedNormalMatrix, mul_apply, mul_comm, mul_left_comm]
  · simpa [sub_mulVec, smul_mulVec, sqNorm] using
      mul_sqNorm_le_dotProduct_weightedNormalMatrix_mulVec X hw l v

theorem posSemidef_normalMatrix_sub [Finite p] (l : ℝ) : (normalMatrix X l - l • 1).PosSemidef :=
  weightedNormalMatrix_one X l ▸ posSemidef_weightedNormalMatrix_sub X zero_le_one l

variable [Fintype p]

private theorem mul_norm_sq_le {A : Matrix p p ℝ} (hA : (A - μ • 1).PosSemidef) (v : p → ℝ) :
    μ * ‖toLp 2 v‖ ^ 2 ≤ v ⬝ᵥ A *ᵥ v := by
  simpa [sub_mulVec, smul_mulVec, norm_toLp_sq, sqNorm] using hA.dotProduct_mulVec_nonneg v

private theorem le_of_sq_le_mul {a b : ℝ} (hb : 0 ≤ b) (h : a ^ 2 ≤ a * b) : a ≤ b := by
  nlinarith

theorem norm_sub_weightedHat_le (hw : 0 ≤ w) (hl : 0 < l) (hμ : 0 < μ)
    (hA : (weightedNormalMatrix X w l - μ • 1).PosSemidef) (β : p → ℝ) :
    ‖toLp 2 (β - weightedHat X y w l)‖ ≤ ‖toLp 2 (weightedDefect X y w l β)‖ / μ := by
  rw [toLp_sub, norm_sub_rev, ← toLp_sub, weightedDefect_eq_mulVec X y hw hl]
  refine le_of_sq_le_mul (by positivity) ?_
  rw [← mul_div_assoc, le_div_iff₀' hμ]
  exact (mul_norm_sq_le hA _).trans (dotProduct_le_norm_mul_norm ..)

/-- The **residual bound**. -/
theorem norm_sub_ridgeHat_le (hl : 0 < l) (hμ : 0 < μ) (hA : (normalMatrix X l - μ • 1).PosSemidef)
    (β : p → ℝ) : ‖toLp 2 (β - ridgeHat X y l)‖ ≤ ‖toLp 2 (defect X y l β)‖ / μ := by
  rw [← weightedHat_one, ← weightedDefect_one]
  exact norm_sub_weightedHat_le X y zero_le_one hl hμ (by rwa [weightedNormalMatrix_one]) β

/-- The residual bound for the slopes of a fit with an intercept and weights. -/
theorem norm_sub_slopes_le (hw : 0 ≤ w) (hl : 0 < l) (hμ : 0 < μ)
    (hA : (weightedNormalMatrix (centerCols w X) w l - μ • 1).PosSemidef) (β : p → ℝ) :
    ‖toLp 2 (β - slopes X y w l)‖ ≤
      ‖toLp 2 (weightedDefect (centerCols w X) (center w y) w l β)‖ / μ :=
  norm_sub_weightedHat_le _ _ hw hl hμ hA β

omit [DecidableEq p] in
/-- If `β + δ` is within `r` of `γ`, then `δ` is the error of `β` to within `r`. -/
theorem enclosure_of_norm_le {β δ γ : p → ℝ} {r : ℝ} (h : ‖toLp 2 (β + δ - γ)‖ ≤ r) :
    |‖toLp 2 (β - γ)‖ - ‖toLp 2 δ‖| ≤ r ∧ ∀ j, |(γ - β) j - δ j| ≤ r := by
  rw [toLp_sub, norm_sub_rev, ← toLp_sub, ← sub_sub] at h
  refine ⟨?_, fun j ↦ (abs_apply_le_norm_toLp (γ - β - δ) j).trans h⟩
  rw [toLp_sub, norm_sub_rev, ← toLp_sub]
  exact (abs_norm_sub_norm_le _ _).trans h

/-- The **error enclosure**. -/
theorem ridgeHat_enclosure (hl : 0 < l) (hμ : 0 < μ) (hA : (normalMatrix X l - μ • 1).PosSemidef)
    (β δ : p → ℝ) :
    let r := ‖toLp 2 (defect X y l (β + δ))‖ / μ
    |‖toLp 2 (β - ridgeHat X y l)‖ - ‖toLp 2 δ‖| ≤ r ∧ ∀ j, |(ridgeHat X y l - β) j - δ j| ≤ r :=
  enclosure_of_norm_le (norm_sub_ridgeHat_le X y hl hμ hA _)

/-- The error enclosure for the slopes of a fit with an intercept and weights. -/
theorem slopes_enclosure (hw : 0 ≤ w) (hl : 0 < l) (hμ : 0 < μ)
    (hA : (weightedNormalMatrix (centerCols w X) w l - μ • 1).PosSemidef) (β δ : p → ℝ) :
    let r := ‖toLp 2 (weightedDefect (centerCols w X) (center w y) w l (β + δ))‖ / μ
    |‖toLp 2 (β - slopes X y w l)‖ - ‖toLp 2 δ‖| ≤ r ∧ ∀ j, |(slopes X y w l - β) j - δ j| ≤ r :=
  enclosure_of_norm_le (norm_sub_slopes_le X y hw hl hμ hA _)

/-- A right-hand side that comes through `Xᵀ` is damped by `√μ`, where any other needs `μ`. -/
theorem norm_le_of_normalMatrix_mulVec_eq (hl : 0 ≤ l) (hμ : 0 < μ)
    (hA : (normalMatrix X l - μ • 1).PosSemidef) {d u : p → ℝ} {e : n → ℝ}
    (h : normalMatrix X l *ᵥ d = u + Xᵀ *ᵥ e) :
    ‖toLp 2 d‖ ≤ ‖toLp 2 u‖ / μ + ‖toLp 2 e‖ / √μ := by
  have hroot : 0 < √μ := Real.sqrt_pos.2 hμ
  -- `s` is the length of `d` in the norm of the normal matrix.
  obtain ⟨s, hs0, hs⟩ : ∃ s, 0 ≤ s ∧ s ^ 2 = d ⬝ᵥ normalMatrix X l *ᵥ d :=
    ⟨_, Real.sqrt_nonneg _, Real.sq_sqrt (le_trans (by positivity) (mul_norm_sq_le hA d))⟩
  have hd : ‖toLp 2 d‖ ≤ s / √μ := by
    refine (le_div_iff₀' hroot).2 (le_of_sq_le_sq ?_ hs0)
    rw [mul_pow, Real.sq_sqrt hμ.le, hs]
    exact mul_norm_sq_le hA d
  have hXd : ‖toLp 2 (X *ᵥ d)‖ ≤ s := by
    refine le_of_sq_le_sq ?_ hs0
    rw [hs, dotProduct_normalMatrix_mulVec, norm_toLp_sq]
    exact le_add_of_nonneg_right (mul_nonneg hl (sqNorm_nonneg d))
  have hbound : s ≤ ‖toLp 2 u‖ / √μ + ‖toLp 2 e‖ := le_of_sq_le_mul (by positivity) <|
    calc s ^ 2
      _ = d ⬝ᵥ u + e ⬝ᵥ X *ᵥ d := by rw [hs, h, dotProduct_add, dotProduct_transpose_mulVec]
      _ ≤ ‖toLp 2 d‖ * ‖toLp 2 u‖ + ‖toLp 2 e‖ * ‖toLp 2 (X *ᵥ d)‖ :=
        add_le_add (dotProduct_le_norm_mul_norm ..) (dotProduct_le_norm_mul_norm ..)
      _ ≤ s / √μ * ‖toLp 2 u‖ + ‖toLp 2 e‖ * s := by gcongr
      _ = s * (‖toLp 2 u‖ / √μ + ‖toLp 2 e‖) := by ring
  calc ‖toLp 2 d‖
    _ ≤ (‖toLp 2 u‖ / √μ + ‖toLp 2 e‖) / √μ := hd.trans (by gcongr)
    _ = ‖toLp 2 u‖ / μ + ‖toLp 2 e‖ / √μ := by rw [add_div, div_div, Real.mul_self_sqrt hμ.le]

/-- The **perturbation bound**. It is exact, not first-order: the changes may be of any size. -/
theorem norm_ridgeHat_add_sub_le (ΔX : Matrix n p ℝ) (Δy : n → ℝ) (hl : 0 < l) (hμ : 0 < μ)
    (hA : (normalMatrix (X + ΔX) l - μ • 1).PosSemidef) :
    ‖toLp 2 (ridgeHat (X + ΔX) (y + Δy) l - ridgeHat X y l)‖ ≤
      ‖toLp 2 (ΔXᵀ *ᵥ (y - X *ᵥ ridgeHat X y l))‖ / μ +
        ‖toLp 2 (Δy - ΔX *ᵥ ridgeHat X y l)‖ / √μ := by
  refine norm_le_of_normalMatrix_mulVec_eq (X + ΔX) hl.le hμ hA ?_
  rw [← defect_eq_mulVec _ _ hl, defect, ← transpose_mulVec_residual X y hl]
  simp only [transpose_add, add_mulVec, mulVec_add, mulVec_sub]
  abel

end Ridge
