/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Ridge.Risk.BiasVariance

/-!
# The best penalty at an orthonormal design

When `XᵀX = I`, ridge divides the least-squares estimator by `1 + λ`.

## Main results

* `Ridge.mse_of_orthonormal`: `MSE(λ) = (λ²‖β‖² + pσ²)/(1 + λ)²`.
* `Ridge.isMinOn_mse_iff_of_orthonormal`: for `β ≠ 0` its only minimiser is `λ* = pσ²/‖β‖²`.
* `Ridge.strictAntiOn_mse_of_orthonormal`: for `β = 0` it falls for ever.
-/

public section

open Matrix MeasureTheory ProbabilityTheory Set

namespace Ridge

variable {Ω n p : Type*} [MeasurableSpace Ω] [Fintype n] [Fintype p] [DecidableEq p]

section Field

variable {K : Type*} [Field K] [LinearOrder K] [IsStrictOrderedRing K] {X : Matrix n p K} {l : K}

theorem inv_normalMatrix_of_orthonormal (hX : Xᵀ * X = 1) (hl : 0 ≤ l) :
    (normalMatrix X l)⁻¹ = (1 + l)⁻¹ • 1 := by
  have : normalMatrix X l = (1 + l) • 1 := by rw [normalMatrix, hX, add_smul, one_smul]
  refine inv_eq_left_inv ?_
  rw [this, smul_mul_smul_comm, inv_mul_cancel₀ (by positivity), one_smul, one_mul]

theorem ridgeHat_of_orthonormal (hX : Xᵀ * X = 1) (y : n → K) (hl : 0 ≤ l) :
    ridgeHat X y l = (1 + l)⁻¹ • Xᵀ *ᵥ y := by
  rw [ridgeHat, inv_normalMatrix_of_orthonormal hX hl, smul_mulVec, one_mulVec]

end Field

variable {X : Matrix n p ℝ} {β : p → ℝ} {μ : Measure Ω} [IsProbabilityMeasure μ] {ε : Ω → n → ℝ}
  {σ l : ℝ} (hε : IsWhiteNoise ε σ μ) (hX : Xᵀ * X = 1)
include hε hX

theorem mse_of_orthonormal (hl : 0 ≤ l) :
    mse X β ε μ l = orthonormalMSE (sqNorm β) (Fintype.card p) σ l := by
  have hb : bias X β l = ((1 + l)⁻¹ - 1) • β := by
    simp [bias, inv_normalMatrix_of_orthonormal hX hl, hX, smul_mulVec, sub_smul]
  simp only [mse_eq_bias_add_variance X β hε, hb, sqNorm_smul, varianceMatrix, orthonormalMSE,
    inv_normalMatrix_of_orthonormal hX hl, hX, mul_one, smul_mul_smul_comm, trace_smul, trace_one,
    smul_eq_mul]
  field_simp
  ring

/-- For `β ≠ 0`, every other penalty is worse than `λ* = pσ²/‖β‖²`. -/
theorem mse_optimalPenalty_lt (hβ : β ≠ 0) (hl : 0 ≤ l)
    (h : l ≠ optimalPenalty (sqNorm β) (Fintype.card p) σ) :
    mse X β ε μ (optimalPenalty (sqNorm β) (Fintype.card p) σ) < mse X β ε μ l := by
  rw [mse_of_orthonormal hε hX hl,
    mse_of_orthonormal hε hX (optimalPenalty_nonneg (sqNorm_nonneg β) (Nat.cast_nonneg _))]
  exact orthonormalMSE_optimalPenalty_lt (sqNorm_pos hβ) (Nat.cast_nonneg _) hl h

/-- For `β ≠ 0`, the only minimiser of the mean squared error is `λ* = pσ²/‖β‖²`. -/
theorem isMinOn_mse_iff_of_orthonormal (hβ : β ≠ 0) (hl : 0 ≤ l) :
    IsMinOn (mse X β ε μ) (Ici 0) l ↔ l = optimalPenalty (sqNorm β) (Fintype.card p) σ := by
  refine ⟨fun h ↦ by_contra fun hne ↦ (mse_optimalPenalty_lt hε hX hβ hl hne).not_ge
    (h (optimalPenalty_nonneg (sqNorm_nonneg β) (Nat.cast_nonneg _))),
    fun h ↦ isMinOn_iff.2 fun m hm ↦ ?_⟩
  obtain rfl | hne := eq_or_ne m l
  exacts [le_rfl, h ▸ (mse_optimalPenalty_lt hε hX hβ hm (h ▸ hne)).le]

/-- For `β = 0`, a larger penalty is always better. -/
theorem strictAntiOn_mse_of_orthonormal [Nonempty p] (hσ : σ ≠ 0) :
    StrictAntiOn (mse X 0 ε μ) (Ici 0) := by
  intro l (hl : 0 ≤ l) m (hm : 0 ≤ m) h
  simp only [mse_of_orthonormal hε hX hl, mse_of_orthonormal hε hX hm, orthonormalMSE, sqNorm_zero,
    mul_zero, zero_add]
  gcongr

end Ridge
