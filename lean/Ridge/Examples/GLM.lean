/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
import Ridge.ConvexLoss
import Ridge.GLM.ErrorBound
import Ridge.GLM.Multinomial
import Ridge.Pitfalls.Separation

/-!
# Data that meet the hypotheses of the theorems on logistic and Poisson ridge
-/

open Matrix Real Set

namespace Ridge.Examples

/-! ### A convex loss, which has no minimiser without the penalty -/

example := exists_isMinOn_convex_add_penalty (isCumulant_poisson.convexOn_row 0) (by fun_prop)
  one_pos

/-! ### Two rows, whose classes are separable -/

local notation "X₂" => (!![-1; 1] : Matrix (Fin 2) (Fin 1) ℝ)
local notation "y₂" => (![0, 1] : Fin 2 → ℝ)

example := existsUnique_isMinOn_logistic X₂ 0 zero_le_one one_pos (y := y₂) (by simp) (by simp)
  (by simp)

example := existsUnique_isMinOn_poisson X₂ 0 zero_le_one one_pos (y := y₂) (by simp [Pi.le_def])
  (by simp)

example := Pitfall.separation_no_minimum X₂ 0 (y := y₂) (b := 0) (β := ![1]) zero_le_one (by simp)
  (by simp [dotProduct])

example := isCumulant_logistic.hasDerivAt_glmLoss X₂ y₂ 0 zero_le_one zero_le_one

example := isCumulant_logistic.hasDerivAt_glmGradient X₂ y₂ 0 (w := 1) (Λ := 1)

example := isCumulant_logistic.isMinOn_glmLoss_iff X₂ y₂ 0 zero_le_one zero_le_one (θ := 0)

example := isCumulant_logistic.isMinOn_affineGlmLoss_iff X₂ y₂ 0 zero_le_one zero_le_one (b := 0)
  (β := 0)

example := isCumulant_logistic.newton_step_iff X₂ y₂ 0 zero_le_one (by simp) one_pos

/-! ### The error bound

One count of `3/2`, an intercept alone and no penalty. At `θ = 0` the slope is `-1/2` and the
curvature `1`, so the minimiser `log (3/2)` is within `1`. -/

local notation "I₁" => (1 : Matrix (Fin 1) (Fin 1) ℝ)

private theorem hessian : glmHessian exp I₁ 1 0 0 0 = 1 := by
  ext
  simp [glmHessian]

private theorem slope : glmGradient exp I₁ ![3 / 2] 1 0 0 0 = ![-1 / 2] := by
  norm_num [glmGradient, funext_iff]

private theorem unit {h : Fin 1 → ℝ} (hh : h ⬝ᵥ I₁ *ᵥ h = 1) : |h 0| = 1 := by
  obtain h | h := mul_self_eq_one_iff.1 (show h 0 * h 0 = 1 by simpa [dotProduct] using hh) <;>
    simp [h]

private theorem abs_le_energyNorm (v : Fin 1 → ℝ) : |v 0| ≤ energyNorm I₁ v := by
  simpa using PosDef.abs_apply_le (M := I₁) .one v 0

example := isCumulant_poisson.error_bound I₁ ![3 / 2] 0 (θ := 0) (ν := 1 / 2) (R := 1) zero_le_one
  le_rfl .one (by simpa [hessian] using .zero) (by norm_num) zero_le_one
  (fun h hh ↦ by norm_num [slope, dotProduct, unit hh])
  (Fin.forall_fin_one.2 fun _ h hh ↦ by simp [dotProduct, unit hh]) (by norm_num)

example := isCumulant_poisson.abs_sub_le_radius I₁ ![3 / 2] 0 (θ := 0) (c := 1) zero_le_one le_rfl
  (by simpa only [hessian] using PosDef.one) zero_le_one (by simp) <| by
    simp only [hessian, slope]
    norm_num [energyNorm, dotProduct, inv_lt_one₀, lt_sqrt]

/-- The same with the constraint `θ ≥ 0`. -/
example := (isCumulant_poisson.isSelfConcordant I₁ ![3 / 2] 0 zero_le_one le_rfl
  (r := fun u ↦ 1 * energyNorm I₁ u) (fun u ↦ by simpa using energyNorm_nonneg I₁ u)
  (Fin.forall_fin_one.2 fun _ u ↦ by simpa [dotProduct] using abs_le_energyNorm u)
  ).exists_isMinOn_add (θ := 0) (ν := 1 / 2) .one
  (by simp [hessian]) (convexOn_const 0 (convex_Ici 0)) continuousOn_const isClosed_Ici
  self_mem_Ici zero_le_one (by norm_num) (by norm_num) fun e _ ↦ by
    have := le_of_abs_le (abs_le_energyNorm e)
    simp only [slope, dotProduct, Fin.sum_univ_one, cons_val_zero]
    linarith

/-- Three classes in equal shares, where the first has a penalised coefficient. -/
example : ∃ θ, IsMinOn (multinomialLoss (fun _ : Fin 1 ↦ !![1; 0; 0]) (fun _ _ ↦ 1 / 3) 1 0 I₁ 1)
    univ θ := by
  have hf := isSelfConcordant_multinomialLoss (fun _ : Fin 1 ↦ !![1; 0; 0]) (fun _ _ ↦ 1 / 3) 0 I₁
    (w := 1) (Λ := 1) zero_le_one zero_le_one (r := fun u ↦ |u 0|) (fun _ ↦ abs_nonneg _)
    fun _ _ u a b ↦ by
      fin_cases a <;> fin_cases b <;> simp [mulVec, dotProduct, le_abs_self, neg_le_abs]
  obtain ⟨e, h, -⟩ := multinomial_error_bound (fun _ : Fin 1 ↦ !![1; 0; 0]) (fun _ _ ↦ 1 / 3) 0 I₁
    (w := 1) (Λ := 1) (M := I₁) (ν := 0) (R := 2) zero_le_one zero_le_one 0 .one le_rfl zero_le_two
    (by simp)
    (fun _ _ a v ↦ le_trans (by fin_cases a <;> simp [dotProduct]) (show |v 0| ≤ _ by
      simpa using abs_le_energyNorm v))
    (fun v ↦ by
      rw [funext fun t ↦ (hf.hasDerivAt 0 v t).deriv, (hf.hasDerivAt_slope 0 v 0).deriv]
      simpa [dotProduct] using (isSelfConcordant_multinomial 0).nonneg 0 (!![1; 0; 0] *ᵥ v))
    fun v ↦ by
      rw [(hf.hasDerivAt 0 v 0).deriv]
      simp [classMean, dotProduct, ← Finset.mul_sum, div_eq_inv_mul]
  exact ⟨_, (h _).2 rfl⟩

end Ridge.Examples
