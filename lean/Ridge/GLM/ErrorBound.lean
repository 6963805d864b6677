/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Ridge.GLM.Basic
public import Ridge.GLM.Nearness

/-!
# The error of a logistic or Poisson fit

The bound uses the curvature at the point in hand, so it needs no penalty on the intercept, or on
any other unknown. It also proves that there is a minimiser.

## Main results

* `Ridge.IsCumulant.error_bound`: the bound, for any `M` that is at most the Hessian.
* `Ridge.IsCumulant.abs_sub_le_radius`: the radii that `pyverify.exact` computes, from the Hessian's
  inverse and the largest entry of each column.
-/

public section

open Matrix Set

namespace Ridge.IsCumulant

variable {n q : Type*} [Fintype n] [Fintype q] [DecidableEq q] {A m V : ℝ → ℝ}
  (hA : IsCumulant A m V) (Z : Matrix n q ℝ) (y : n → ℝ) {w : n → ℝ} (o : n → ℝ) {Λ θ : q → ℝ}
include hA

theorem error_bound (hw : 0 ≤ w) (hΛ : 0 ≤ Λ) {M : Matrix q q ℝ} (hM : M.PosDef)
    (hH : (glmHessian V Z w o Λ θ - M).PosSemidef) {ν R : ℝ} (hν : 0 ≤ ν) (hR : 0 ≤ R)
    (hslope : ∀ h, h ⬝ᵥ M *ᵥ h = 1 → |glmGradient m Z y w o Λ θ ⬝ᵥ h| ≤ ν)
    (hrows : ∀ i, 0 < w i → ∀ h, h ⬝ᵥ M *ᵥ h = 1 → |Z i ⬝ᵥ h| ≤ R) (hRν : R * ν < 1) :
    let ρ := ν / (1 - R * ν)
    ∃ e, (∀ x, IsMinOn (glmLoss A Z y w o Λ) univ x ↔ x = θ + e) ∧ e ⬝ᵥ M *ᵥ e ≤ ρ ^ 2 ∧
      ∀ a, (a ⬝ᵥ e) ^ 2 ≤ ρ ^ 2 * (a ⬝ᵥ M⁻¹ *ᵥ a) := by
  intro ρ
  obtain ⟨e, hmin, he⟩ := (hA.isSelfConcordant Z y o hw hΛ (r := fun u ↦ R * M.energyNorm u)
    (fun u ↦ mul_nonneg hR (energyNorm_nonneg M u))
    fun i hi ↦ hM.abs_dotProduct_le_of_unit (hrows i hi)).exists_isMinOn (θ := θ) hM
    (fun v ↦ by simpa [sub_mulVec] using hH.dotProduct_mulVec_nonneg v) hR hν hRν
    (hM.abs_dotProduct_le_of_unit hslope)
  have hsq : e ⬝ᵥ M *ᵥ e ≤ ρ ^ 2 := (Real.sqrt_le_iff.1 he).2
  exact ⟨e, hmin, hsq, fun a ↦ (hM.dotProduct_sq_le a e).trans <|
    mul_le_mul_of_nonneg_right hsq (hM.inv.posSemidef.dotProduct_mulVec_nonneg a)⟩

/-- Here `ν` is the Newton decrement, and `c j` bounds column `j` on the rows of positive weight. -/
theorem abs_sub_le_radius (hw : 0 ≤ w) (hΛ : 0 ≤ Λ) (hH : (glmHessian V Z w o Λ θ).PosDef)
    {c : q → ℝ} (h0 : 0 ≤ c) (hc : ∀ i, 0 < w i → ∀ j, |Z i j| ≤ c j) :
    let H := glmHessian V Z w o Λ θ
    let ν := H⁻¹.energyNorm (glmGradient m Z y w o Λ θ)
    let R := ∑ j, c j * √(H⁻¹ j j)
    R * ν < 1 → ∃ best, (∀ x, IsMinOn (glmLoss A Z y w o Λ) univ x ↔ x = best) ∧
      ∀ j, |best j - θ j| ≤ √(H⁻¹ j j) * (ν / (1 - R * ν)) := by
  intro H ν R hRν
  have hR : 0 ≤ R := Finset.sum_nonneg fun j _ ↦ mul_nonneg (h0 j) (Real.sqrt_nonneg _)
  obtain ⟨e, hmin, he⟩ := (hA.isSelfConcordant Z y o hw hΛ (r := fun u ↦ R * H.energyNorm u)
    (fun u ↦ mul_nonneg hR (energyNorm_nonneg H u))
    fun i hi ↦ hH.abs_dotProduct_le_sum (hc i hi)).exists_isMinOn (θ := θ) hH (fun _ ↦ le_rfl) hR
    (energyNorm_nonneg ..) hRν (hH.abs_dotProduct_le _)
  refine ⟨θ + e, hmin, fun j ↦ ?_⟩
  rw [Pi.add_apply, add_sub_cancel_left]
  exact (hH.abs_apply_le e j).trans (mul_le_mul_of_nonneg_left he (Real.sqrt_nonneg _))

end Ridge.IsCumulant
