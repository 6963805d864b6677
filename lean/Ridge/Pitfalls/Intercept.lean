/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Ridge.ForMathlib.ThinSVDExists
public import Ridge.Leverage
public import Ridge.OnePredictor
public import Ridge.Shrinkage

/-!
# Forgetting the intercept in the degrees of freedom

With an intercept, the degrees of freedom are `1 + ∑ dⱼ²/(dⱼ² + λ)`, where the `dⱼ` are the singular
values of the centred design. Leaving out the `1` is a common slip.

## Main results

* `Ridge.Pitfall.intercept_df`: the two counts differ.
* `Ridge.Pitfall.gcv_without_intercept`: on wide data of full rank, GCV with the slip is positive at
  every `λ > 0` and tends to `0` as `λ` does, so it chooses `λ = 0`.
-/

@[expose] public section

open Filter Matrix Topology

namespace Ridge.Pitfall

theorem intercept_df_witness :
    let X : Matrix (Fin 2) (Fin 1) ℝ := !![-1; 1]
    (affineHatMatrix X 1 2).trace = 3 / 2 ∧ (hatMatrix (centerCols 1 X) 2).trace = 1 / 2 := by
  intro X
  have h : (hatMatrix (centerCols 1 X) 2).trace = 1 / 2 := by
    norm_num [trace, hatMatrix_of_subsingleton _ _ (0 : Fin 1), centerCols, colMeans, mean_one, X]
  rw [trace_affineHatMatrix_one, h]
  norm_num

/-- It is false that the degrees of freedom with an intercept are `∑ dⱼ²/(dⱼ² + λ)`. -/
theorem intercept_df :
    ¬∀ (n p r : ℕ) (X : Matrix (Fin (n + 1)) (Fin p) ℝ) (s : (centerCols 1 X).ThinSVD (Fin r))
      (l : ℝ), 0 < l → (affineHatMatrix X 1 l).trace = ∑ j, s.d j ^ 2 / (s.d j ^ 2 + l) := by
  intro h
  obtain ⟨s⟩ := nonempty_thinSVD (centerCols 1 !![(-1 : ℝ); 1])
  have := (h 1 1 _ !![-1; 1] s 2 two_pos).trans (trace_hatMatrix s two_pos).symm
  rw [intercept_df_witness.1, intercept_df_witness.2] at this
  norm_num at this

/-! ### The effect on generalised cross-validation -/

variable {n p : Type*} [Fintype n] [Fintype p] [DecidableEq p] {X : Matrix n p ℝ} {y : n → ℝ}
  {l : ℝ}

/-- GCV for a fit with an intercept, with the intercept left out of the degrees of freedom. -/
noncomputable def gcvWithoutIntercept (X : Matrix n p ℝ) (y : n → ℝ) (l : ℝ) : ℝ :=
  (Fintype.card n : ℝ)⁻¹ * sqNorm (y - affineHatMatrix X 1 l *ᵥ y) /
    (1 - (hatMatrix (centerCols 1 X) l).trace / Fintype.card n) ^ 2

/-- The slip keeps the denominator away from `0`. -/
private theorem one_div_card_le [Nonempty n] (X : Matrix n p ℝ) (hl : 0 < l) :
    1 / Fintype.card n ≤ 1 - (hatMatrix (centerCols 1 X) l).trace / Fintype.card n := by
  have hn : (0 : ℝ) < Fintype.card n := by positivity
  rw [le_sub_iff_add_le, ← add_div, div_le_one hn, ← trace_affineHatMatrix_one]
  simpa [trace] using Finset.sum_le_sum fun i (_ : i ∈ Finset.univ) ↦
    affineHatMatrix_diag_le_one X zero_le_one (by simpa using hn) hl i

/-- If some `b + Xβ` interpolates `y`, then GCV with the slip is at most a constant times `λ`. -/
theorem gcvWithoutIntercept_le [Nonempty n] {b : ℝ} {β : p → ℝ} (hy : ∀ i, y i = b + X i ⬝ᵥ β)
    (hl : 0 < l) : gcvWithoutIntercept X y l ≤ Fintype.card n * sqNorm β * l := by
  have hs : 0 < ∑ i, (1 : n → ℝ) i := by simp [Fintype.card_pos]
  have hres : sqNorm (y - affineHatMatrix X 1 l *ᵥ y) ≤ l * sqNorm β := by
    have h := affineLoss_slopes_le X y zero_le_one hs hl b β
    simp only [affineLoss, sub_sub, ← hy, sub_self, Pi.one_apply, one_mul, zero_pow two_ne_zero,
      Finset.sum_const_zero, zero_add] at h
    simp only [sqNorm_eq_sum (y - _), Pi.sub_apply, affineHatMatrix_mulVec X y hs.ne', predict]
    linarith [mul_nonneg hl.le (sqNorm_nonneg (slopes X y 1 l))]
  have hden := one_div_card_le X hl
  have := sqNorm_nonneg β
  rw [gcvWithoutIntercept]
  calc _ ≤ (Fintype.card n : ℝ)⁻¹ * (l * sqNorm β) / (1 / Fintype.card n) ^ 2 := by gcongr
    _ = _ := by field_simp

/-- A positive penalty fits no response exactly, unless it is constant. -/
theorem gcvWithoutIntercept_pos {i k : n} (hy : y i ≠ y k) (hl : 0 < l) :
    0 < gcvWithoutIntercept X y l := by
  have : Nonempty n := ⟨i⟩
  have hs : 0 < ∑ i, (1 : n → ℝ) i := by simp [Fintype.card_pos]
  have hres : 0 < sqNorm (y - affineHatMatrix X 1 l *ᵥ y) := sqNorm_pos fun h ↦ hy <| by
    have hfit (i : n) : predict X y 1 l (X i) = y i := by
      rw [← affineHatMatrix_mulVec X y hs.ne', ← sub_eq_zero.1 h]
    have hβ : slopes X y 1 l = 0 := by
      simpa [hfit, hl.ne'] using sum_mul_residual_mul_predict X y zero_le_one hs hl
    simp [← hfit i, ← hfit k, predict, hβ]
  have hden := lt_of_lt_of_le (by positivity) (one_div_card_le X hl)
  rw [gcvWithoutIntercept]
  positivity

/-- If the rows are independent, which needs `p ≥ n`, and the response is not constant, then GCV
with the slip approaches its infimum as `λ → 0⁺`, and no positive penalty attains it. -/
theorem gcv_without_intercept (hX : X.rank = Fintype.card n) {i k : n} (hy : y i ≠ y k) :
    (∀ l > 0, 0 < gcvWithoutIntercept X y l) ∧
      Tendsto (gcvWithoutIntercept X y) (𝓝[>] 0) (𝓝 0) := by
  have : Nonempty n := ⟨i⟩
  have hrange : LinearMap.range X.mulVecLin = ⊤ :=
    Submodule.eq_top_of_finrank_eq (by simpa [rank] using hX)
  obtain ⟨β, hβ⟩ := LinearMap.range_eq_top.1 hrange y
  refine ⟨fun _ ↦ gcvWithoutIntercept_pos hy, squeeze_zero'
    (eventually_nhdsWithin_of_forall fun _ hl ↦ (gcvWithoutIntercept_pos hy hl).le)
    (eventually_nhdsWithin_of_forall fun _ ↦ gcvWithoutIntercept_le (b := 0) (β := β) fun i ↦ ?_)
    (((continuous_const_mul _).tendsto' 0 0 (mul_zero _)).mono_left nhdsWithin_le_nhds)⟩
  rw [zero_add, ← hβ]
  rfl

/-- Width alone is not enough: at the zero design, of any shape, the penalty changes nothing. -/
theorem gcvWithoutIntercept_zero_design (y : n → ℝ) (l m : ℝ) :
    gcvWithoutIntercept (0 : Matrix n p ℝ) y l = gcvWithoutIntercept (0 : Matrix n p ℝ) y m := by
  have : centerCols 1 (0 : Matrix n p ℝ) = 0 := by
    ext
    simp [centerCols, colMeans, mean]
  simp [gcvWithoutIntercept, affineHatMatrix, this, hatMatrix]

end Ridge.Pitfall
