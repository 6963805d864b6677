/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Analysis.SpecialFunctions.ImproperIntegrals
public import Mathlib.MeasureTheory.Measure.Lebesgue.Integral

/-!
# The Laplace distribution

## Main definitions

* `ProbabilityTheory.laplacePDFReal`: the density `exp (-|x| / s) / 2s`.
* `ProbabilityTheory.laplaceReal`: the probability measure with that density.
-/

@[expose] public noncomputable section

open MeasureTheory Real
open scoped NNReal

namespace ProbabilityTheory

variable {s : ℝ≥0}

/-- The density of the Laplace distribution with mean `0` and scale `s`. -/
def laplacePDFReal (s : ℝ≥0) (x : ℝ) : ℝ := (2 * s : ℝ)⁻¹ * exp (-|x| / s)

/-- The Laplace distribution with mean `0` and scale `s`. At `s = 0` it is a point mass. -/
def laplaceReal (s : ℝ≥0) : Measure ℝ :=
  if s = 0 then .dirac 0 else volume.withDensity fun x ↦ .ofReal (laplacePDFReal s x)

theorem laplacePDFReal_pos (hs : s ≠ 0) (x : ℝ) : 0 < laplacePDFReal s x := by
  unfold laplacePDFReal
  positivity

@[fun_prop]
theorem continuous_laplacePDFReal (s : ℝ≥0) : Continuous (laplacePDFReal s) := by
  unfold laplacePDFReal
  fun_prop

theorem integral_laplacePDFReal (hs : s ≠ 0) : ∫ x, laplacePDFReal s x = 1 := by
  have h : -(s : ℝ)⁻¹ < 0 := neg_neg_of_pos (by positivity)
  simp only [laplacePDFReal, integral_const_mul, div_eq_inv_mul, ← neg_mul_comm]
  rw [integral_comp_abs (f := fun x ↦ exp (-(s : ℝ)⁻¹ * x)), integral_exp_mul_Ioi h, mul_zero,
    exp_zero]
  field_simp

theorem integrable_laplacePDFReal (hs : s ≠ 0) : Integrable (laplacePDFReal s) :=
  integrable_of_integral_eq_one (integral_laplacePDFReal hs)

theorem laplaceReal_of_ne_zero (hs : s ≠ 0) :
    laplaceReal s = volume.withDensity fun x ↦ .ofReal (laplacePDFReal s x) := if_neg hs

instance : IsProbabilityMeasure (laplaceReal s) where
  measure_univ := by
    obtain rfl | hs := eq_or_ne s 0
    · simp [laplaceReal]
    rw [laplaceReal_of_ne_zero hs, withDensity_apply _ .univ, Measure.restrict_univ,
      ← ofReal_integral_eq_lintegral_ofReal (integrable_laplacePDFReal hs)
        (.of_forall fun x ↦ (laplacePDFReal_pos hs x).le),
      integral_laplacePDFReal hs, ENNReal.ofReal_one]

end ProbabilityTheory
