/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Data.Matrix.ColumnRowPartitioned
public import Ridge.ForMathlib.WhiteNoise
public import Ridge.Leverage

/-!
# The optimism of the training error

The training error is too small, on average, by `2σ² tr H/n`. The fresh responses are at the same
rows, and their noise `ε'` has the moments of the training noise `ε` and is uncorrelated with it.

## Main results

* `Ridge.optimism_smoother`: the statement for any linear smoother and any mean response.
* `Ridge.optimism`: for ridge regression.
* `Ridge.optimism_intercept`: for ridge regression with an intercept and weights.
-/

public section

open Matrix MeasureTheory ProbabilityTheory

namespace Ridge

variable {Ω n p : Type*} [MeasurableSpace Ω] [Fintype n] [Fintype p] [DecidableEq p]
  {μ : Measure Ω} [IsProbabilityMeasure μ] {ε ε' : Ω → n → ℝ} {σ : ℝ}

variable (hε : IsWhiteNoise ε σ μ) (hε' : IsWhiteNoise ε' σ μ)
  (hc : ∀ i j, cov[fun ω ↦ ε ω i, fun ω ↦ ε' ω j; μ] = 0)
include hε hε' hc

theorem optimism_smoother (S : Matrix n n ℝ) (m : n → ℝ) :
    ∫ ω, sqNorm (m + ε' ω - S *ᵥ (m + ε ω)) / Fintype.card n ∂μ =
      ∫ ω, sqNorm (m + ε ω - S *ᵥ (m + ε ω)) / Fintype.card n ∂μ +
        2 * σ ^ 2 * S.trace / Fintype.card n := by
  classical
  have fresh (ω : Ω) : m + ε' ω - S *ᵥ (m + ε ω) =
      m - S *ᵥ m + fromCols (-S) 1 *ᵥ Sum.elim (ε ω) (ε' ω) := by
    rw [fromCols_mulVec_sumElim, mulVec_add, neg_mulVec, one_mulVec]
    abel
  have train (ω : Ω) : m + ε ω - S *ᵥ (m + ε ω) = m - S *ᵥ m + (1 - S) *ᵥ ε ω := by
    rw [mulVec_add, sub_mulVec, one_mulVec]
    abel
  simp only [integral_div, fresh, train, hε.integral_sqNorm_affine,
    (hε.sumElim hε' hc).integral_sqNorm_affine, transpose_fromCols, fromCols_mul_fromRows,
    transpose_neg, transpose_sub, transpose_one, neg_mul_neg, sub_mul, mul_sub, one_mul, mul_one,
    trace_add, trace_sub, trace_transpose]
  ring

/-- The expected error on fresh responses is the expected training error plus `2σ² tr H/n`. -/
theorem optimism (X : Matrix n p ℝ) (β : p → ℝ) (l : ℝ) :
    ∫ ω, sqNorm (X *ᵥ β + ε' ω - X *ᵥ ridgeHat X (X *ᵥ β + ε ω) l) / Fintype.card n ∂μ =
      ∫ ω, sqNorm (X *ᵥ β + ε ω - X *ᵥ ridgeHat X (X *ᵥ β + ε ω) l) / Fintype.card n ∂μ +
        2 * σ ^ 2 * (hatMatrix X l).trace / Fintype.card n := by
  simpa only [hatMatrix_mulVec] using optimism_smoother hε hε' hc (hatMatrix X l) (X *ᵥ β)

/-- The same for a fit with an intercept and weights, and any mean response `m`. The trace of its
hat matrix counts the intercept. -/
theorem optimism_intercept (X : Matrix n p ℝ) (m : n → ℝ) {w : n → ℝ} (hw : ∑ i, w i ≠ 0) (l : ℝ) :
    ∫ ω, sqNorm (m + ε' ω - fun i ↦ predict X (m + ε ω) w l (X i)) / Fintype.card n ∂μ =
      ∫ ω, sqNorm (m + ε ω - fun i ↦ predict X (m + ε ω) w l (X i)) / Fintype.card n ∂μ +
        2 * σ ^ 2 * (affineHatMatrix X w l).trace / Fintype.card n := by
  simpa only [← affineHatMatrix_mulVec X _ hw] using
    optimism_smoother hε hε' hc (affineHatMatrix X w l) m

end Ridge
