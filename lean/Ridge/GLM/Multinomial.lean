/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Analysis.SpecialFunctions.Log.Deriv
public import Ridge.GLM.Nearness

/-!
# The error of a fit with several classes

A row's loss is `log ∑ exp ηₖ - y ⬝ᵥ η`. Its curvature along `v` is the variance of `v` under the
class probabilities. A step `u` leaves at least `exp (-(max u - min u))` of each probability, and so
of that variance.

## Main results

* `Ridge.isSelfConcordant_multinomial`: that bound on the curvature.
* `Ridge.multinomial_error_bound`: the bound on the distance to the minimiser.
-/

@[expose] public noncomputable section

open Matrix Real Set

namespace Ridge

variable {n q k κ : Type*} [Fintype n] [Fintype q] [Fintype k] [Fintype κ]

/-- The mean of `v` under the class probabilities, which are proportional to `exp η`. -/
def classMean (η v : k → ℝ) : ℝ := (∑ a, exp (η a) * v a) / ∑ a, exp (η a)

/-- The variance of `v` under the class probabilities. -/
def classVariance (η v : k → ℝ) : ℝ := classMean η (v * v) - classMean η v ^ 2

/-- The objective `∑ wᵢ(log ∑ exp ηᵢₐ - yᵢ ⬝ᵥ ηᵢ) + ∑ λⱼ(Cθ)ⱼ²/2`, where `ηᵢ = Zᵢθ + oᵢ`. The matrix
`C` sends the free unknowns to the coefficients, which may for instance sum to zero. -/
def multinomialLoss (Z : n → Matrix k q ℝ) (y : n → k → ℝ) (w : n → ℝ) (o : n → k → ℝ)
    (C : Matrix κ q ℝ) (Λ : κ → ℝ) (θ : q → ℝ) : ℝ :=
  ∑ i, w i * (log (∑ a, exp ((Z i *ᵥ θ + o i) a)) - y i ⬝ᵥ (Z i *ᵥ θ + o i))
    + ∑ j, Λ j * ((C j ⬝ᵥ θ) ^ 2 / 2)

variable [Nonempty k]

private theorem sum_exp_pos (η : k → ℝ) : 0 < ∑ a, exp (η a) :=
  Finset.sum_pos (fun _ _ ↦ exp_pos _) Finset.univ_nonempty

theorem classMean_sub_sq (η v : k → ℝ) (c : ℝ) :
    classMean η (fun a ↦ (v a - c) ^ 2) = classVariance η v + (classMean η v - c) ^ 2 := by
  have h (a : k) : exp (η a) * (v a - c) ^ 2 =
      exp (η a) * (v a * v a) - exp (η a) * v a * (2 * c) + exp (η a) * c ^ 2 := by ring
  have := (sum_exp_pos η).ne'
  simp only [classVariance, classMean, h, Finset.sum_add_distrib, Finset.sum_sub_distrib,
    ← Finset.sum_mul, Pi.mul_apply]
  generalize ∑ a, exp (η a) * (v a * v a) = second
  field_simp
  ring

theorem exp_mul_classMean_le (η : k → ℝ) {u v : k → ℝ} {r : ℝ} (hu : ∀ a b, u a - u b ≤ r)
    (hv : 0 ≤ v) : exp (-r) * classMean η v ≤ classMean (η + u) v := by
  rw [classMean, classMean, ← mul_div_assoc, div_le_div_iff₀ (sum_exp_pos _) (sum_exp_pos _),
    Finset.mul_sum _ _ (exp (-r)), Finset.sum_mul_sum, Finset.sum_mul_sum]
  refine Finset.sum_le_sum fun a _ ↦ Finset.sum_le_sum fun b _ ↦ ?_
  have : exp (-r) * exp (η a) * exp ((η + u) b) ≤ exp ((η + u) a) * exp (η b) := by
    simp only [← exp_add, exp_le_exp, Pi.add_apply]
    linarith [hu b a]
  linarith [mul_le_mul_of_nonneg_right this (hv a)]

theorem isSelfConcordant_multinomial (y : k → ℝ) :
    IsSelfConcordant (fun η ↦ log (∑ a, exp (η a)) - y ⬝ᵥ η) (fun η v ↦ classMean η v - y ⬝ᵥ v)
      classVariance fun u ↦ ⨆ ab : k × k, u ab.1 - u ab.2 := by
  have line (η v : k → ℝ) (t : ℝ) (a : k) : HasDerivAt (fun s : ℝ ↦ (η + s • v) a) (v a) t :=
    (hasDerivAt_mul_const _).const_add _
  have total (η v : k → ℝ) (t : ℝ) := HasDerivAt.fun_sum (u := .univ) fun a _ ↦ (line η v t a).exp
  have centred (η v : k → ℝ) :
      classVariance η v = classMean η fun a ↦ (v a - classMean η v) ^ 2 := by
    simp [classMean_sub_sq]
  refine ⟨?_, fun η v t ↦ ?_, fun η v t ↦ ?_, fun η v ↦ ?_, fun η u v ↦ ?_⟩
  · exact (Continuous.log (by fun_prop) fun η ↦ (sum_exp_pos η).ne').sub
      (by unfold dotProduct; fun_prop)
  · exact ((total η v t).log (sum_exp_pos _).ne').sub
      (.fun_sum fun a _ ↦ (line η v t a).const_mul (y a))
  · refine .sub_const _ (((HasDerivAt.fun_sum fun a _ ↦ (line η v t a).exp.mul_const (v a)).fun_div
      (total η v t) (sum_exp_pos _).ne').congr_deriv ?_)
    have := (sum_exp_pos (η + t • v)).ne'
    simp only [classVariance, classMean, Pi.mul_apply, mul_assoc]
    generalize ∑ a, exp ((η + t • v) a) * (v a * v a) = second
    field_simp
  · rw [centred, classMean]
    positivity
  · rw [centred (η + u)]
    refine le_trans ?_ (exp_mul_classMean_le η (fun a b ↦ le_ciSup
      (f := fun ab : k × k ↦ u ab.1 - u ab.2) (finite_range _).bddAbove (a, b)) fun _ ↦ sq_nonneg _)
    rw [classMean_sub_sq]
    gcongr
    exact le_add_of_nonneg_right (sq_nonneg _)

variable (Z : n → Matrix k q ℝ) (y : n → k → ℝ) {w : n → ℝ} (o : n → k → ℝ) (C : Matrix κ q ℝ)
  {Λ : κ → ℝ}

/-- The curvature falls no faster than the predictors of two classes move apart. -/
theorem isSelfConcordant_multinomialLoss (hw : 0 ≤ w) (hΛ : 0 ≤ Λ) {r : (q → ℝ) → ℝ} (h0 : 0 ≤ r)
    (hr : ∀ i, 0 < w i → ∀ u a b, (Z i *ᵥ u) a - (Z i *ᵥ u) b ≤ r u) :
    IsSelfConcordant (multinomialLoss Z y w o C Λ)
      (fun θ v ↦ ∑ i, w i * (classMean (Z i *ᵥ θ + o i) (Z i *ᵥ v) - y i ⬝ᵥ Z i *ᵥ v)
        + ∑ j, Λ j * ((C j ⬝ᵥ θ) * (C j ⬝ᵥ v)))
      (fun θ v ↦ ∑ i, w i * classVariance (Z i *ᵥ θ + o i) (Z i *ᵥ v)
        + ∑ j, Λ j * ((C j ⬝ᵥ v) * (C j ⬝ᵥ v))) r :=
  (IsSelfConcordant.sum (fun i ↦ (isSelfConcordant_multinomial (y i)).comp_affine
    (Z i).mulVecLin (o i)) hw fun i hi u ↦ ciSup_le fun ab ↦ hr i hi u ab.1 ab.2).add
    (.sum (fun j ↦ .sq_div_two (dotProductBilin ℝ ℝ (C j))) hΛ fun _ _ ↦ h0)

/-- The bound for two classes holds for several, with `R` twice the most that a predictor moves. -/
theorem multinomial_error_bound (hw : 0 ≤ w) (hΛ : 0 ≤ Λ) (θ : q → ℝ) {M : Matrix q q ℝ}
    (hM : M.PosDef) {ν R : ℝ} (hν : 0 ≤ ν) (hR : 0 ≤ R) (hRν : R * ν < 1)
    (hrows : ∀ i, 0 < w i → ∀ a v, |Z i a ⬝ᵥ v| ≤ R / 2 * M.energyNorm v) :
    let along (v : q → ℝ) (s : ℝ) := multinomialLoss Z y w o C Λ (θ + s • v)
    (∀ v, v ⬝ᵥ M *ᵥ v ≤ deriv (deriv (along v)) 0) →
    (∀ v, |deriv (along v) 0| ≤ ν * M.energyNorm v) →
    ∃ e, (∀ x, IsMinOn (multinomialLoss Z y w o C Λ) univ x ↔ x = θ + e) ∧
      M.energyNorm e ≤ ν / (1 - R * ν) := by
  have hf := isSelfConcordant_multinomialLoss Z y o C hw hΛ (r := fun u ↦ R * M.energyNorm u)
    (fun u ↦ mul_nonneg hR (energyNorm_nonneg M u)) fun i hi u a b ↦ by
      change Z i a ⬝ᵥ u - Z i b ⬝ᵥ u ≤ _
      linarith [le_of_abs_le (hrows i hi a u), neg_le_of_abs_le (hrows i hi b u)]
  simp only [fun v ↦ funext fun t ↦ (hf.hasDerivAt θ v t).deriv,
    fun v ↦ (hf.hasDerivAt_slope θ v 0).deriv]
  simp only [zero_smul, add_zero]
  exact fun hH ↦ hf.exists_isMinOn hM hH hR hν hRν

end Ridge
