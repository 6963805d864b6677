/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Algebra.Order.Star.Real
public import Ridge.ForMathlib.WhiteNoise
public import Ridge.Path
public import Ridge.Risk.Moments

/-!
# Bias, variance and mean squared error

The model is `y = Xβ + ε` on a probability space. Only the first two moments of the noise are
assumed: see `ProbabilityTheory.IsWhiteNoise`.

## Main definitions

* `Ridge.mse`: the integral of `‖β̂(λ) - β‖²`.

## Main results

* `Ridge.integral_ridgeHat`, `Ridge.covMatrix_ridgeHat`: the mean and the covariance of `β̂`.
* `Ridge.mse_eq_bias_add_variance`: the bias–variance decomposition.
* `Ridge.mse_eq_sum`: with full column rank, `MSE(λ) = ∑ (λ²αⱼ² + σ²dⱼ²)/(dⱼ² + λ)²`.
* `Ridge.monotoneOn_sqNorm_bias`, `Ridge.posSemidef_varianceMatrix_sub`,
  `Ridge.tendsto_trace_varianceMatrix`: as `λ` grows, the squared bias never falls and the variance
  falls to `0`.
-/

@[expose] public noncomputable section

open Filter Matrix MeasureTheory ProbabilityTheory Set Topology

namespace Ridge

variable {Ω n p r : Type*} [MeasurableSpace Ω] [Fintype n] [Fintype p] [Fintype r] [DecidableEq p]
  [DecidableEq r] (X : Matrix n p ℝ) (β : p → ℝ)

/-- The mean squared error `E‖β̂(λ) - β‖²` of the ridge estimator when `y = Xβ + ε`. -/
def mse (ε : Ω → n → ℝ) (μ : Measure Ω) (l : ℝ) : ℝ :=
  ∫ ω, sqNorm (ridgeHat X (X *ᵥ β + ε ω) l - β) ∂μ

theorem monotoneOn_sqNorm_bias : MonotoneOn (fun l ↦ sqNorm (bias X β l)) (Ioi 0) := by
  intro l (hl : 0 < l) m (hm : 0 < m) h
  obtain ⟨s⟩ := X.nonempty_thinSVD
  simp only [sqNorm_bias β s (isUnit_det_normalMatrix X hl),
    sqNorm_bias β s (isUnit_det_normalMatrix X hm), add_le_add_iff_right]
  exact Finset.sum_le_sum fun j _ ↦ sq_one_sub_shrinkage_mul_le (s.d_pos j) hl.le h _

/-- As `λ` grows, the variance never rises in any direction. -/
theorem posSemidef_varianceMatrix_sub (σ : ℝ) {l m : ℝ} (hl : 0 < l) (h : l ≤ m) :
    (varianceMatrix X σ l - varianceMatrix X σ m).PosSemidef := by
  obtain ⟨s⟩ := X.nonempty_thinSVD
  rw [varianceMatrix_eq_diagonal σ s (isUnit_det_normalMatrix X hl),
    varianceMatrix_eq_diagonal σ s (isUnit_det_normalMatrix X (hl.trans_le h)), ← smul_sub,
    ← Matrix.sub_mul, ← Matrix.mul_sub, diagonal_sub]
  refine .smul (.mul_mul_conjTranspose_same (.diagonal fun j ↦ sub_nonneg.2 ?_) s.V) (sq_nonneg σ)
  simp only [div_pow]
  gcongr

/-- The total variance falls strictly, unless it is `0` throughout. -/
theorem strictAntiOn_trace_varianceMatrix {σ : ℝ} (hX : X ≠ 0) (hσ : σ ≠ 0) :
    StrictAntiOn (fun l ↦ (varianceMatrix X σ l).trace) (Ioi 0) := by
  intro l (hl : 0 < l) m (hm : 0 < m) h
  obtain ⟨s⟩ := X.nonempty_thinSVD
  have := s.nonempty_of_ne_zero hX
  simp only [trace_varianceMatrix σ s (isUnit_det_normalMatrix X hl),
    trace_varianceMatrix σ s (isUnit_det_normalMatrix X hm), div_pow]
  refine Finset.sum_lt_sum_of_nonempty Finset.univ_nonempty fun j _ ↦ ?_
  have := s.d_pos j
  gcongr

theorem tendsto_trace_varianceMatrix (σ : ℝ) :
    Tendsto (fun l ↦ (varianceMatrix X σ l).trace) atTop (𝓝 0) := by
  obtain ⟨s⟩ := X.nonempty_thinSVD
  rw [tendsto_congr' ((eventually_gt_atTop 0).mono fun l hl ↦
    trace_varianceMatrix σ s (isUnit_det_normalMatrix X hl))]
  simpa using tendsto_finsetSum Finset.univ fun j _ ↦
    ((tendsto_div_add_atTop (s.d j) (s.d j ^ 2)).pow 2).const_mul (σ ^ 2)

variable {μ : Measure Ω} [IsProbabilityMeasure μ] {ε : Ω → n → ℝ} {σ l : ℝ}
  (hε : IsWhiteNoise ε σ μ)
include hε

/-- `E β̂ = A⁻¹XᵀXβ`. -/
theorem integral_ridgeHat (l : ℝ) : (fun j ↦ ∫ ω, ridgeHat X (X *ᵥ β + ε ω) l j ∂μ) =
    ((normalMatrix X l)⁻¹ * (Xᵀ * X)) *ᵥ β := by
  simp only [ridgeHat_mulVec_add, hε.integral_affine]

/-- `Ridge.bias` is the bias of the estimator. -/
theorem integral_ridgeHat_sub (l : ℝ) :
    (fun j ↦ ∫ ω, ridgeHat X (X *ᵥ β + ε ω) l j ∂μ) - β = bias X β l := by
  rw [integral_ridgeHat X β hε, bias]

/-- `Cov β̂ = σ²A⁻¹XᵀXA⁻¹`. -/
theorem covMatrix_ridgeHat (l : ℝ) :
    covMatrix (fun ω ↦ ridgeHat X (X *ᵥ β + ε ω) l) μ = varianceMatrix X σ l := by
  simp only [ridgeHat_mulVec_add, hε.covMatrix_affine, varianceMatrix_eq]

theorem secondMoment_ridgeHat_sub (l : ℝ) :
    secondMoment (fun ω ↦ ridgeHat X (X *ᵥ β + ε ω) l - β) μ =
      vecMulVec (bias X β l) (bias X β l) + varianceMatrix X σ l := by
  simp only [ridgeHat_mulVec_add_sub, hε.secondMoment_affine, varianceMatrix_eq]

/-- The squared error is integrable, so `Ridge.mse` is a true expectation. -/
theorem integrable_sqNorm_ridgeHat_sub (l : ℝ) :
    Integrable (fun ω ↦ sqNorm (ridgeHat X (X *ᵥ β + ε ω) l - β)) μ := by
  simpa only [ridgeHat_mulVec_add_sub] using hε.integrable_sqNorm_affine _ _

/-- The mean squared error is the squared bias plus the total variance. -/
theorem mse_eq_bias_add_variance (l : ℝ) :
    mse X β ε μ l = sqNorm (bias X β l) + (varianceMatrix X σ l).trace := by
  simp only [mse, ridgeHat_mulVec_add_sub, hε.integral_sqNorm_affine, varianceMatrix_eq, trace_smul,
    smul_eq_mul]

variable {X} (s : X.ThinSVD r)

/-- The mean squared error at any design. The last term is the part of `β` in the kernel of `X`. -/
theorem mse_eq_sum_add (hA : IsUnit (normalMatrix X l).det) : mse X β ε μ l =
    ∑ j, mseTerm (s.d j) ((s.Vᵀ *ᵥ β) j) σ l + (sqNorm β - sqNorm (s.Vᵀ *ᵥ β)) := by
  rw [mse_eq_bias_add_variance X β hε, sqNorm_bias_add_trace_variance β σ s hA]

/-- With full column rank, `MSE(λ) = ∑ (λ²αⱼ² + σ²dⱼ²)/(dⱼ² + λ)²`, where `α = Vᵀβ`. -/
theorem mse_eq_sum (hX : X.rank = Fintype.card p) (hl : 0 ≤ l) :
    mse X β ε μ l = ∑ j, mseTerm (s.d j) ((s.Vᵀ *ᵥ β) j) σ l := by
  rw [mse_eq_sum_add β hε s (isUnit_det_normalMatrix_of_rank hX hl),
    sqNorm_mulVec_of_orthonormal (V := s.Vᵀ) (s.V_mul_transpose_V hX), sub_self, add_zero]

end Ridge
