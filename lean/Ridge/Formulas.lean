/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Algebra.Order.Field.Basic
public import Mathlib.Tactic.FieldSimp
public import Mathlib.Tactic.Linarith
public import Mathlib.Tactic.Positivity
public import Mathlib.Tactic.Ring

/-!
# Ridge regression along one principal direction

The singular value decomposition splits ridge regression into scalar problems. This file has their
formulas and inequalities. Here `d` is a singular value, `α` is the true coefficient along its
direction, `σ` is the standard deviation of the noise and `l` is the penalty.

The theorems on risk are stated with them: `Ridge.mse_eq_sum` and `Ridge.mse_of_orthonormal` prove
that they give the mean squared error, as an integral, and `Ridge.hasDerivAt_mse` that they give its
derivative.

## Main results

* `Ridge.mseTerm_lt_mseTerm_zero`: a penalty with `λα² ≤ 2σ²` beats least squares.
* `Ridge.mseTerm_optimum_le`: the best penalty for one direction is `σ²/α²`.
* `Ridge.orthonormalMSE_eq`: the error at an orthonormal design, as a completed square.
-/

@[expose] public section

namespace Ridge

variable {K : Type*} [Field K]

/-- The factor `d²/(d² + λ)` by which ridge shrinks a principal component of the fit. -/
def shrinkage (d l : K) : K := d ^ 2 / (d ^ 2 + l)

/-- The share `(λ²α² + σ²d²)/(d² + λ)²` of one principal direction in the mean squared error. -/
def mseTerm (d α σ l : K) : K := (l ^ 2 * α ^ 2 + σ ^ 2 * d ^ 2) / (d ^ 2 + l) ^ 2

/-- The derivative `2d²(λα² - σ²)/(d² + λ)³` of `Ridge.mseTerm` in the penalty; see
`Ridge.hasDerivAt_mseTerm`. -/
def mseTermDeriv (d α σ l : K) : K := 2 * d ^ 2 * (l * α ^ 2 - σ ^ 2) / (d ^ 2 + l) ^ 3

/-- The mean squared error at an orthonormal design with `p` columns, where `b = ‖β‖²`. -/
def orthonormalMSE (b p σ l : K) : K := (l ^ 2 * b + p * σ ^ 2) / (1 + l) ^ 2

/-- The penalty `λ* = pσ²/‖β‖²` that minimises `Ridge.orthonormalMSE`, where `b = ‖β‖²`. -/
def optimalPenalty (b p σ : K) : K := p * σ ^ 2 / b

variable {b p d α σ l m : K}

theorem one_sub_shrinkage (h : d ^ 2 + l ≠ 0) : 1 - shrinkage d l = l / (d ^ 2 + l) := by
  rw [shrinkage, one_sub_div h, add_sub_cancel_left]

/-- The error of one direction is its squared bias plus its variance. -/
theorem mseTerm_eq (h : d ^ 2 + l ≠ 0) :
    mseTerm d α σ l = ((1 - shrinkage d l) * α) ^ 2 + σ ^ 2 * (d / (d ^ 2 + l)) ^ 2 := by
  rw [one_sub_shrinkage h, mseTerm]
  field_simp

theorem mseTermDeriv_zero (hd : d ≠ 0) : mseTermDeriv d α σ 0 = -2 * σ ^ 2 * (1 / d ^ 4) := by
  rw [mseTermDeriv, zero_mul, zero_sub, add_zero]
  field_simp

variable [LinearOrder K] [IsStrictOrderedRing K]

theorem shrinkage_lt_shrinkage (hd : 0 < d) (hl : 0 ≤ l) (h : l < m) :
    shrinkage d m < shrinkage d l := by
  unfold shrinkage
  gcongr

theorem sq_one_sub_shrinkage_mul_le (hd : 0 < d) (hl : 0 ≤ l) (h : l ≤ m) (α : K) :
    ((1 - shrinkage d l) * α) ^ 2 ≤ ((1 - shrinkage d m) * α) ^ 2 := by
  have : 0 ≤ 1 - shrinkage d l := by rw [one_sub_shrinkage (by positivity)]; positivity
  rw [mul_pow, mul_pow]
  unfold shrinkage at *
  gcongr

theorem mseTerm_lt_mseTerm_zero (hd : 0 < d) (hσ : σ ≠ 0) (hl : 0 < l)
    (h : l * α ^ 2 ≤ 2 * σ ^ 2) : mseTerm d α σ l < mseTerm d α σ 0 := by
  have gain : mseTerm d α σ 0 - mseTerm d α σ l =
      l * (d ^ 2 * (2 * σ ^ 2 - l * α ^ 2) + l * σ ^ 2) / (d ^ 2 * (d ^ 2 + l) ^ 2) := by
    simp only [mseTerm, add_zero]
    field_simp
    ring
  have := sub_nonneg.2 h
  rw [← sub_pos, gain]
  positivity

theorem mseTerm_optimum_le (hσ : σ ≠ 0) (hα : α ≠ 0) (hl : d ^ 2 + l ≠ 0) :
    mseTerm d α σ (σ ^ 2 / α ^ 2) ≤ mseTerm d α σ l := by
  have excess : mseTerm d α σ l - mseTerm d α σ (σ ^ 2 / α ^ 2) =
      d ^ 2 * (l * α ^ 2 - σ ^ 2) ^ 2 / ((d ^ 2 + l) ^ 2 * (d ^ 2 * α ^ 2 + σ ^ 2)) := by
    unfold mseTerm
    field_simp
    ring
  rw [← sub_nonneg, excess]
  positivity

theorem optimalPenalty_nonneg (hb : 0 ≤ b) (hp : 0 ≤ p) : 0 ≤ optimalPenalty b p σ := by
  unfold optimalPenalty
  positivity

theorem orthonormalMSE_eq (hb : 0 < b) (hp : 0 ≤ p) (hl : 0 ≤ l) :
    orthonormalMSE b p σ l = orthonormalMSE b p σ (optimalPenalty b p σ) +
      b ^ 2 / ((1 + l) ^ 2 * (b + p * σ ^ 2)) * (l - optimalPenalty b p σ) ^ 2 := by
  unfold orthonormalMSE optimalPenalty
  field_simp
  ring

theorem orthonormalMSE_optimalPenalty_lt (hb : 0 < b) (hp : 0 ≤ p) (hl : 0 ≤ l)
    (h : l ≠ optimalPenalty b p σ) :
    orthonormalMSE b p σ (optimalPenalty b p σ) < orthonormalMSE b p σ l := by
  have := sub_ne_zero.2 h
  rw [orthonormalMSE_eq hb hp hl, lt_add_iff_pos_right]
  positivity

end Ridge
