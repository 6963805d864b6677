/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.LinearAlgebra.Matrix.Trace
public import Mathlib.Probability.Moments.Covariance
public import Ridge.ForMathlib.SqNorm

/-!
# White noise

A random vector is white noise if it is square integrable, with mean `0` and covariance `σ²I`.
Its coordinates need be neither independent nor Gaussian.

## Main results

For white noise `ε`, a vector `b` and a matrix `M`:

* `ProbabilityTheory.IsWhiteNoise.integral_affine`: `b + Mε` has mean `b`;
* `ProbabilityTheory.IsWhiteNoise.covMatrix_affine`: its covariance is `σ²MMᵀ`;
* `ProbabilityTheory.IsWhiteNoise.integral_sqNorm_affine`: its mean square is `‖b‖² + σ² tr MMᵀ`.

`ProbabilityTheory.exists_isWhiteNoise` gives white noise on a finite probability space.
-/

@[expose] public noncomputable section

open Matrix MeasureTheory

namespace ProbabilityTheory

variable {Ω m n : Type*} [MeasurableSpace Ω] {μ : Measure Ω} {ε : Ω → n → ℝ} {σ : ℝ}

/-- The covariance matrix of a random vector. -/
def covMatrix (Z : Ω → n → ℝ) (μ : Measure Ω) : Matrix n n ℝ :=
  of fun i j ↦ cov[fun ω ↦ Z ω i, fun ω ↦ Z ω j; μ]

/-- The matrix `E[ZZᵀ]` of the second moments of a random vector. -/
def secondMoment (Z : Ω → n → ℝ) (μ : Measure Ω) : Matrix n n ℝ :=
  of fun i j ↦ ∫ ω, Z ω i * Z ω j ∂μ

/-- The random vector `ε` is square integrable, with mean `0` and covariance `σ²I`. -/
structure IsWhiteNoise (ε : Ω → n → ℝ) (σ : ℝ) (μ : Measure Ω) : Prop where
  /-- Each coordinate is square integrable. -/
  memLp (i : n) : MemLp (fun ω ↦ ε ω i) 2 μ
  /-- Each coordinate has mean `0`. -/
  integral_eq_zero (i : n) : ∫ ω, ε ω i ∂μ = 0
  /-- Each coordinate has variance `σ²`. -/
  covariance_self (i : n) : cov[fun ω ↦ ε ω i, fun ω ↦ ε ω i; μ] = σ ^ 2
  /-- The coordinates are uncorrelated. -/
  covariance_eq_zero : Pairwise fun i j ↦ cov[fun ω ↦ ε ω i, fun ω ↦ ε ω j; μ] = 0

theorem isWhiteNoise_iff [DecidableEq n] :
    IsWhiteNoise ε σ μ ↔ (∀ i, MemLp (fun ω ↦ ε ω i) 2 μ) ∧ (∀ i, ∫ ω, ε ω i ∂μ = 0) ∧
      ∀ i j, cov[fun ω ↦ ε ω i, fun ω ↦ ε ω j; μ] = if i = j then σ ^ 2 else 0 := by
  refine ⟨fun h ↦ ⟨h.1, h.2, fun i j ↦ ?_⟩,
    fun ⟨h₁, h₂, h⟩ ↦ ⟨h₁, h₂, by simp [h], fun i j hij ↦ by simp [h, hij]⟩⟩
  split_ifs with hij
  exacts [hij ▸ h.covariance_self i, h.covariance_eq_zero hij]

/-- White noise exists: choose one coordinate at random, and give it a random sign. -/
theorem exists_isWhiteNoise (n : Type*) [Finite n] [Nonempty n] (σ : ℝ) :
    ∃ (k : ℕ) (μ : Measure (Fin k × Bool)) (ε : Fin k × Bool → n → ℝ),
      IsProbabilityMeasure μ ∧ IsWhiteNoise ε σ μ := by
  classical
  obtain ⟨k, ⟨e⟩⟩ := Finite.exists_equiv_fin n
  have hk : k ≠ 0 := (e (Classical.arbitrary n)).pos.ne'
  let μ : Measure (Fin k × Bool) := (k * 2 : ENNReal)⁻¹ • .count
  have hμ : IsProbabilityMeasure μ :=
    ⟨by simpa [μ] using ENNReal.inv_mul_cancel (a := k * 2) (by simpa) (by finiteness)⟩
  let ε (ω : Fin k × Bool) (i : n) : ℝ :=
    if ω.1 = e i then (if ω.2 then 1 else -1) * (σ * √k) else 0
  have hint (f : Fin k × Bool → ℝ) :
      ∫ ω, f ω ∂μ = (k * 2 : ℝ)⁻¹ * (∑ a, f (a, true) + ∑ a, f (a, false)) := by
    simp [μ, Fintype.sum_prod_type, Finset.sum_add_distrib]
  have hmean (i : n) : ∫ ω, ε ω i ∂μ = 0 := by simp [hint, ε]
  refine ⟨k, μ, ε, hμ, isWhiteNoise_iff.2 ⟨fun _ ↦ .of_discrete, hmean, fun i j ↦ ?_⟩⟩
  simp only [covariance, hmean, sub_zero]
  obtain rfl | hij := eq_or_ne i j
  · simp +contextual [hint, ε, ← sq, mul_pow]
    field_simp
    ring
  · simp [hint, ε, hij, hij.symm]

namespace IsWhiteNoise

theorem comp (h : IsWhiteNoise ε σ μ) {f : m → n} (hf : f.Injective) :
    IsWhiteNoise (fun ω i ↦ ε ω (f i)) σ μ :=
  ⟨fun _ ↦ h.1 _, fun _ ↦ h.2 _, fun _ ↦ h.3 _, fun _ _ hij ↦ h.4 (hf.ne hij)⟩

/-- Two uncorrelated white noises of one variance are together white noise. -/
theorem sumElim {ε' : Ω → m → ℝ} (h : IsWhiteNoise ε σ μ) (h' : IsWhiteNoise ε' σ μ)
    (hc : ∀ i j, cov[fun ω ↦ ε ω i, fun ω ↦ ε' ω j; μ] = 0) :
    IsWhiteNoise (fun ω ↦ Sum.elim (ε ω) (ε' ω)) σ μ where
  memLp := Sum.rec h.1 h'.1
  integral_eq_zero := Sum.rec h.2 h'.2
  covariance_self := Sum.rec h.3 h'.3
  covariance_eq_zero
    | .inl _, .inl _, hij => h.4 (ne_of_apply_ne _ hij)
    | .inl i, .inr j, _ => hc i j
    | .inr i, .inl j, _ => (covariance_comm _ _).trans (hc j i)
    | .inr _, .inr _, hij => h'.4 (ne_of_apply_ne _ hij)

variable [Fintype n] (h : IsWhiteNoise ε σ μ) (b : m → ℝ) (M : Matrix m n ℝ)
include h

theorem memLp_mulVec (i : m) : MemLp (fun ω ↦ (M *ᵥ ε ω) i) 2 μ :=
  memLp_finsetSum _ fun j _ ↦ (h.memLp j).const_mul (M i j)

variable [IsProbabilityMeasure μ]

theorem memLp_affine (i : m) : MemLp (fun ω ↦ (b + M *ᵥ ε ω) i) 2 μ :=
  (memLp_const (b i)).add (h.memLp_mulVec M i)

theorem integral_affine (i : m) : ∫ ω, (b + M *ᵥ ε ω) i ∂μ = b i := by
  simp only [Pi.add_apply]
  rw [integral_add (integrable_const _) ((h.memLp_mulVec M i).integrable one_le_two)]
  simp only [mulVec, dotProduct]
  rw [integral_finsetSum _ fun j _ ↦ ((h.memLp j).integrable one_le_two).const_mul _]
  simp [integral_const_mul, h.integral_eq_zero]

theorem covMatrix_affine : covMatrix (fun ω ↦ b + M *ᵥ ε ω) μ = σ ^ 2 • (M * Mᵀ) := by
  classical
  ext i j
  simp only [covMatrix, of_apply, Pi.add_apply]
  rw [covariance_const_add_left ((h.memLp_mulVec M i).integrable one_le_two),
    covariance_const_add_right ((h.memLp_mulVec M j).integrable one_le_two)]
  simp only [mulVec, dotProduct]
  rw [covariance_fun_sum_fun_sum (fun k ↦ (h.memLp k).const_mul _) fun k ↦ (h.memLp k).const_mul _]
  simp only [covariance_const_mul_left, covariance_const_mul_right, (isWhiteNoise_iff.1 h).2.2]
  simp [mul_apply, Finset.mul_sum, mul_comm, mul_left_comm, mul_assoc]

theorem secondMoment_affine :
    secondMoment (fun ω ↦ b + M *ᵥ ε ω) μ = vecMulVec b b + σ ^ 2 • (M * Mᵀ) := by
  ext i j
  rw [← h.covMatrix_affine b, Matrix.add_apply, covMatrix, of_apply,
    covariance_eq_sub (h.memLp_affine b M i) (h.memLp_affine b M j), h.integral_affine,
    h.integral_affine, vecMulVec_apply, add_sub_cancel]
  rfl

variable [Fintype m]

theorem integrable_sqNorm_affine : Integrable (fun ω ↦ sqNorm (b + M *ᵥ ε ω)) μ :=
  integrable_finsetSum _ fun i _ ↦ (h.memLp_affine b M i).integrable_mul (h.memLp_affine b M i)

theorem integral_sqNorm_affine :
    ∫ ω, sqNorm (b + M *ᵥ ε ω) ∂μ = sqNorm b + σ ^ 2 * (M * Mᵀ).trace := by
  have : ∫ ω, sqNorm (b + M *ᵥ ε ω) ∂μ = (secondMoment (fun ω ↦ b + M *ᵥ ε ω) μ).trace :=
    integral_finsetSum _ fun i _ ↦ (h.memLp_affine b M i).integrable_mul (h.memLp_affine b M i)
  rw [this, h.secondMoment_affine, trace_add, trace_smul, trace_vecMulVec, sqNorm, smul_eq_mul]

end IsWhiteNoise

end ProbabilityTheory
