/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Analysis.Calculus.Deriv.Add
public import Mathlib.Analysis.Calculus.Deriv.Inv
public import Mathlib.Analysis.Calculus.Deriv.Pow
public import Ridge.Risk.BiasVariance

/-!
# The Hoerl–Kennard theorem

Whatever the true coefficients are, some penalty has a smaller mean squared error than least
squares, if the design has full column rank. Throughout, `α = Vᵀβ`.

## Main results

* `Ridge.hasDerivAt_mse`: `MSE′(λ) = ∑ 2dⱼ²(λαⱼ² - σ²)/(dⱼ² + λ)³`.
* `Ridge.hasDerivAt_mse_zero`, `Ridge.deriv_mse_zero_neg`: `MSE′(0) = -2σ² ∑ 1/dⱼ⁴ < 0`.
* `Ridge.mse_lt_mse_zero`: every `λ > 0` with `λ · max αⱼ² ≤ 2σ²` beats least squares.
* `Ridge.exists_mse_lt_mse_zero`: so some `λ > 0` does.
-/

public section

open Filter Matrix MeasureTheory ProbabilityTheory Topology

namespace Ridge

theorem hasDerivAt_mseTerm {d l : ℝ} (α σ : ℝ) (h : d ^ 2 + l ≠ 0) :
    HasDerivAt (mseTerm d α σ) (mseTermDeriv d α σ l) l := by
  have num := ((hasDerivAt_pow 2 l).mul_const (α ^ 2)).add_const (σ ^ 2 * d ^ 2)
  have den := ((hasDerivAt_id' l).const_add (d ^ 2)).fun_pow 2
  refine (num.fun_div den (pow_ne_zero 2 h)).congr_deriv ?_
  simp only [mseTermDeriv, Nat.cast_ofNat, Nat.reduceSub]
  field_simp
  ring

variable {Ω n p r : Type*} [MeasurableSpace Ω] [Fintype n] [Fintype p] [Fintype r] [DecidableEq p]
  [DecidableEq r] {X : Matrix n p ℝ} (β : p → ℝ) {μ : Measure Ω} [IsProbabilityMeasure μ]
  {ε : Ω → n → ℝ} {σ l : ℝ} (hε : IsWhiteNoise ε σ μ) (s : X.ThinSVD r)
include hε

/-- The derivative is two-sided wherever `XᵀX + λI` is invertible, as it then is nearby. -/
theorem hasDerivAt_mse_of_isUnit (hA : IsUnit (normalMatrix X l).det) :
    HasDerivAt (mse X β ε μ) (∑ j, mseTermDeriv (s.d j) ((s.Vᵀ *ᵥ β) j) σ l) l := by
  have hdet : Continuous fun m ↦ (normalMatrix X m).det := by unfold normalMatrix; fun_prop
  exact ((HasDerivAt.fun_sum fun j _ ↦ hasDerivAt_mseTerm _ σ (sq_add_ne_zero s hA j)).add_const
    _).congr_of_eventuallyEq <| ((hdet.tendsto l).eventually_ne hA.ne_zero).mono fun m hm ↦
      mse_eq_sum_add β hε s hm.isUnit

/-- `MSE′(λ) = ∑ 2dⱼ²(λαⱼ² - σ²)/(dⱼ² + λ)³`, at any design. -/
theorem hasDerivAt_mse (hl : 0 < l) :
    HasDerivAt (mse X β ε μ) (∑ j, mseTermDeriv (s.d j) ((s.Vᵀ *ᵥ β) j) σ l) l :=
  hasDerivAt_mse_of_isUnit β hε s (isUnit_det_normalMatrix X hl)

variable (hX : X.rank = Fintype.card p)
include hX

/-- With full column rank, `MSE′(0) = -2σ² ∑ 1/dⱼ⁴`. -/
theorem hasDerivAt_mse_zero : HasDerivAt (mse X β ε μ) (-2 * σ ^ 2 * ∑ j, 1 / s.d j ^ 4) 0 := by
  simpa only [mseTermDeriv_zero (s.d_pos _).ne', Finset.mul_sum] using
    hasDerivAt_mse_of_isUnit β hε s (isUnit_det_normalMatrix_of_rank hX le_rfl)

variable [Nonempty p] (hσ : σ ≠ 0)
include hσ

theorem deriv_mse_zero_neg : deriv (mse X β ε μ) 0 < 0 := by
  obtain ⟨s⟩ := X.nonempty_thinSVD
  have := s.nonempty_of_rank_eq hX
  rw [(hasDerivAt_mse_zero β hε s hX).deriv]
  exact mul_neg_of_neg_of_pos (mul_neg_of_neg_of_pos (by norm_num) (by positivity))
    (Finset.sum_pos (fun j _ ↦ one_div_pos.2 (pow_pos (s.d_pos j) 4)) Finset.univ_nonempty)

/-- Every `λ > 0` with `λ · max αⱼ² ≤ 2σ²` beats least squares. -/
theorem mse_lt_mse_zero (hl : 0 < l) (h : ∀ j, l * (s.Vᵀ *ᵥ β) j ^ 2 ≤ 2 * σ ^ 2) :
    mse X β ε μ l < mse X β ε μ 0 := by
  have := s.nonempty_of_rank_eq hX
  rw [mse_eq_sum β hε s hX hl.le, mse_eq_sum β hε s hX le_rfl]
  exact Finset.sum_lt_sum_of_nonempty Finset.univ_nonempty fun j _ ↦
    mseTerm_lt_mseTerm_zero (s.d_pos j) hσ hl (h j)

/-- The **Hoerl–Kennard theorem**: some positive penalty beats least squares. -/
theorem exists_mse_lt_mse_zero : ∃ l > 0, mse X β ε μ l < mse X β ε μ 0 := by
  obtain ⟨s⟩ := X.nonempty_thinSVD
  obtain ⟨l, hl, h⟩ := exists_pos_mul_lt (a := 2 * σ ^ 2) (by positivity) (sqNorm (s.Vᵀ *ᵥ β))
  refine ⟨l, hl, mse_lt_mse_zero β hε s hX hσ hl fun j ↦ ?_⟩
  linarith [mul_le_mul_of_nonneg_left (sq_apply_le_sqNorm (s.Vᵀ *ᵥ β) j) hl.le]

end Ridge
