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
* `Ridge.Pitfall.gcv_without_intercept_le`: on data that can be interpolated, as wide data can, GCV
  with the slip tends to its least possible value, `0`, as `λ` does.
-/

public section

open Matrix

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

/-- If some `b + Xβ` interpolates `y`, then GCV with the slip is at most a constant times `λ`: the
residuals vanish with `λ`, while the denominator stays above `1 / n²`. -/
theorem gcv_without_intercept_le {n p : Type*} [Fintype n] [Nonempty n] [Fintype p] [DecidableEq p]
    {X : Matrix n p ℝ} {y : n → ℝ} {b l : ℝ} {β : p → ℝ} (hy : ∀ i, y i = b + X i ⬝ᵥ β)
    (hl : 0 < l) :
    (Fintype.card n : ℝ)⁻¹ * sqNorm (y - affineHatMatrix X 1 l *ᵥ y) /
      (1 - (hatMatrix (centerCols 1 X) l).trace / Fintype.card n) ^ 2 ≤
        Fintype.card n * sqNorm β * l := by
  have hn : (0 : ℝ) < Fintype.card n := by positivity
  have hs : 0 < ∑ i, (1 : n → ℝ) i := by simpa using hn
  have hres : sqNorm (y - affineHatMatrix X 1 l *ᵥ y) ≤ l * sqNorm β := by
    have h := affineLoss_slopes_le X y zero_le_one hs hl b β
    simp only [affineLoss, sub_sub, ← hy, sub_self, Pi.one_apply, one_mul, zero_pow two_ne_zero,
      Finset.sum_const_zero, zero_add] at h
    simp only [sqNorm_eq_sum (y - _), Pi.sub_apply, affineHatMatrix_mulVec X y hs.ne', predict]
    linarith [mul_nonneg hl.le (sqNorm_nonneg (slopes X y 1 l))]
  have hdf : 1 + (hatMatrix (centerCols 1 X) l).trace ≤ Fintype.card n := by
    rw [← trace_affineHatMatrix_one]
    simpa [trace] using Finset.sum_le_sum fun i (_ : i ∈ Finset.univ) ↦
      affineHatMatrix_diag_le_one X zero_le_one hs hl i
  have hden : 1 / Fintype.card n ≤ 1 - (hatMatrix (centerCols 1 X) l).trace / Fintype.card n := by
    rwa [le_sub_iff_add_le, ← add_div, div_le_one hn]
  have := sqNorm_nonneg β
  calc _ ≤ (Fintype.card n : ℝ)⁻¹ * (l * sqNorm β) / (1 / Fintype.card n) ^ 2 := by gcongr
    _ = _ := by field_simp

end Ridge.Pitfall
