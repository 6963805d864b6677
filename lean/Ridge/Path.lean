/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Analysis.Calculus.ContDiff.Operations
public import Ridge.ForMathlib.Euclidean
public import Ridge.ForMathlib.ThinSVDExists
public import Ridge.SampleWeights
public import Ridge.Shrinkage

/-!
# The regularisation path

How the fit changes with the penalty, for any real design.

## Main results

* `Ridge.contDiffOn_ridgeHat`: the estimator is smooth in `λ`.
* `Ridge.antitoneOn_norm_ridgeHat`, `Ridge.monotoneOn_sqNorm_residual`: as `λ` grows, the norm of
  the estimator never rises and the training error never falls.
* `Ridge.tendsto_ridgeHat_atTop`, `Ridge.tendsto_predict_atTop`: as `λ → ∞` the estimator tends to
  `0`, and a fit with an intercept tends to the mean response.
* `Ridge.strictAntiOn_trace_hatMatrix`, `Ridge.tendsto_trace_hatMatrix_zero`,
  `Ridge.tendsto_trace_hatMatrix_atTop`: the degrees of freedom fall from the rank to `0`.
-/

public section

open Filter Matrix Set Topology WithLp

namespace Ridge

variable {n p : Type*} [Fintype n] [Fintype p] [DecidableEq p] (X : Matrix n p ℝ) (y : n → ℝ)

theorem tendsto_div_add_atTop (a b : ℝ) : Tendsto (fun l ↦ a / (b + l)) atTop (𝓝 0) :=
  tendsto_const_nhds.div_atTop (tendsto_atTop_add_const_left _ b tendsto_id)

/-! ### The coefficients -/

/-- The estimator is smooth in the penalty, to every order `k`. -/
theorem contDiffOn_ridgeHat {k : WithTop ℕ∞} : ContDiffOn ℝ k (ridgeHat X y) (Ioi 0) := by
  obtain ⟨s⟩ := X.nonempty_thinSVD
  refine .congr (.sum fun j _ ↦ ?_) fun l hl ↦ ridgeHat_eq_sum s y hl
  have (l : ℝ) (hl : l ∈ Ioi 0) : s.d j ^ 2 + l ≠ 0 :=
    (add_pos_of_nonneg_of_pos (sq_nonneg _) hl).ne'
  fun_prop (disch := assumption)

theorem antitoneOn_norm_ridgeHat : AntitoneOn (fun l ↦ ‖toLp 2 (ridgeHat X y l)‖) (Ioi 0) := by
  intro l (hl : 0 < l) m (hm : 0 < m) h
  obtain ⟨s⟩ := X.nonempty_thinSVD
  simp only [norm_toLp_eq_sqrt, ridgeHat_eq_mulVec s y (isUnit_det_normalMatrix X hl),
    ridgeHat_eq_mulVec s y (isUnit_det_normalMatrix X hm),
    sqNorm_mulVec_of_orthonormal s.transpose_V_mul_V]
  simp only [sqNorm_eq_sum, principalCoef, mul_pow, div_pow]
  gcongr

theorem monotoneOn_sqNorm_residual :
    MonotoneOn (fun l ↦ sqNorm (y - X *ᵥ ridgeHat X y l)) (Ioi 0) := by
  intro l (hl : 0 < l) m (hm : 0 < m) h
  have hnorm : sqNorm (ridgeHat X y m) ≤ sqNorm (ridgeHat X y l) := by
    simp only [← norm_toLp_sq]
    exact pow_le_pow_left₀ (norm_nonneg _) (antitoneOn_norm_ridgeHat X y hl hm h) 2
  have := ridge_minimizes X y hl (ridgeHat X y m)
  simp only [loss] at this ⊢
  linarith [mul_le_mul_of_nonneg_left hnorm hl.le]

theorem tendsto_ridgeHat_atTop : Tendsto (ridgeHat X y) atTop (𝓝 0) := by
  obtain ⟨s⟩ := X.nonempty_thinSVD
  rw [tendsto_congr' ((eventually_gt_atTop 0).mono fun l ↦ ridgeHat_eq_sum s y)]
  simpa using tendsto_finsetSum Finset.univ fun j _ ↦
    ((tendsto_div_add_atTop (s.d j) (s.d j ^ 2)).mul_const (s.U.col j ⬝ᵥ y)).smul_const (s.V.col j)

/-- As `λ → ∞`, every prediction of a fit with an intercept tends to the mean response. -/
theorem tendsto_predict_atTop {w : n → ℝ} (hw : 0 ≤ w) (x : p → ℝ) :
    Tendsto (fun l ↦ predict X y w l x) atTop (𝓝 (mean w y)) := by
  have hβ : Tendsto (slopes X y w) atTop (𝓝 0) :=
    (tendsto_ridgeHat_atTop _ _).congr fun l ↦ (weightedHat_eq_ridgeHat_sqrt _ _ hw l).symm
  have : Continuous fun β ↦ mean w y - colMeans w X ⬝ᵥ β + x ⬝ᵥ β := by fun_prop
  exact (this.tendsto' 0 _ (by simp)).comp hβ

/-! ### The degrees of freedom -/

theorem strictAntiOn_trace_hatMatrix (hX : X ≠ 0) :
    StrictAntiOn (fun l ↦ (hatMatrix X l).trace) (Ioi 0) := by
  intro l (hl : 0 < l) m (hm : 0 < m) h
  obtain ⟨s⟩ := X.nonempty_thinSVD
  have := s.nonempty_of_ne_zero hX
  simp only [trace_hatMatrix s hl, trace_hatMatrix s hm]
  exact Finset.sum_lt_sum_of_nonempty Finset.univ_nonempty fun j _ ↦
    shrinkage_lt_shrinkage (s.d_pos j) hl.le h

theorem tendsto_trace_hatMatrix_zero :
    Tendsto (fun l ↦ (hatMatrix X l).trace) (𝓝[>] 0) (𝓝 X.rank) := by
  obtain ⟨s⟩ := X.nonempty_thinSVD
  refine tendsto_nhdsWithin_congr (fun l hl ↦ (trace_hatMatrix s hl).symm) ?_
  have (j : Fin X.rank) : ContinuousAt (shrinkage (s.d j)) 0 :=
    continuousAt_const.div (by fun_prop) (by simp [(s.d_pos j).ne'])
  simpa [shrinkage, (s.d_pos _).ne'] using
    tendsto_finsetSum Finset.univ fun j _ ↦ (this j).tendsto.mono_left nhdsWithin_le_nhds

theorem tendsto_trace_hatMatrix_atTop : Tendsto (fun l ↦ (hatMatrix X l).trace) atTop (𝓝 0) := by
  obtain ⟨s⟩ := X.nonempty_thinSVD
  rw [tendsto_congr' ((eventually_gt_atTop 0).mono fun l ↦ trace_hatMatrix s)]
  simpa [shrinkage] using
    tendsto_finsetSum Finset.univ fun j _ ↦ tendsto_div_add_atTop (s.d j ^ 2) (s.d j ^ 2)

end Ridge
