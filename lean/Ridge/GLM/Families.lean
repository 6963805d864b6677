/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Analysis.SpecialFunctions.Log.Deriv
public import Ridge.GLM.Intercept

/-!
# Logistic and Poisson ridge

## Main results

* `Ridge.isCumulant_logistic`, `Ridge.isCumulant_poisson`: all that is proved of a
  `Ridge.IsCumulant` holds for these two models.
* `Ridge.existsUnique_isMinOn_logistic`: there is one minimiser if both classes have weight. The
  responses may be proportions.
* `Ridge.existsUnique_isMinOn_poisson`: there is one minimiser if a positive count has weight.
-/

@[expose] public noncomputable section

open Function Matrix Real Set

namespace Ridge

variable {n p : Type*} [Fintype n] [Fintype p] (X : Matrix n p ℝ) {y w : n → ℝ} (o : n → ℝ) {l : ℝ}

/-! ### Logistic regression -/

/-- The cumulant function `log (1 + exp η)` of logistic regression. -/
def softplus (η : ℝ) : ℝ := log (1 + exp η)

theorem softplus_pos (η : ℝ) : 0 < softplus η := log_pos (lt_add_of_pos_right 1 (exp_pos η))

theorem softplus_sub_self (η : ℝ) : softplus η - η = softplus (-η) := by
  refine exp_injective ?_
  rw [exp_sub, softplus, softplus, exp_log (by positivity), exp_log (by positivity), exp_neg]
  field_simp
  ring

theorem isCumulant_logistic :
    IsCumulant softplus (fun η ↦ 1 / (1 + exp (-η))) fun η ↦ exp η / (1 + exp η) ^ 2 where
  hasDerivAt t := (((hasDerivAt_exp t).const_add 1).log (by positivity)).congr_deriv <| by
    rw [exp_neg]
    field_simp
    ring
  hasDerivAt_mean t :=
    ((hasDerivAt_const t 1).fun_div ((hasDerivAt_neg' t).exp.const_add 1)
      (by positivity)).congr_deriv <| by
    rw [exp_neg]
    field_simp
    ring
  pos t := by positivity
  exp_mul_le t s := by
    have inv (t : ℝ) : exp t / (1 + exp t) ^ 2 = (exp (-t) + 2 + exp t)⁻¹ := by
      rw [exp_neg]
      field_simp
      ring
    rw [inv, inv, exp_neg |s|, ← mul_inv, mul_add, mul_add, ← exp_add, ← exp_add]
    gcongr (exp ?_ + ?_ + exp ?_)⁻¹ <;>
      linarith [neg_abs_le s, le_abs_self s, one_le_exp (abs_nonneg s)]

theorem existsUnique_isMinOn_logistic (hw : 0 ≤ w) (hl : 0 < l) (hy : ∀ i, y i ∈ Icc 0 1)
    (h₀ : ∃ i, 0 < w i ∧ y i < 1) (h₁ : ∃ i, 0 < w i ∧ 0 < y i) :
    ∃! θ, IsMinOn (uncurry (affineGlmLoss softplus X y w o l)) univ θ := by
  have above (η : ℝ) : η < softplus η := sub_pos.1 (softplus_sub_self η ▸ softplus_pos _)
  refine isCumulant_logistic.existsUnique_isMinOn_affineGlmLoss X y o hw hl
    (fun i ↦ ⟨0, fun η ↦ ?_⟩)
    (h₀.imp fun i h ↦ ⟨h.1, 1 - y i, sub_pos.2 h.2, 0, fun η ↦ by linarith [above η]⟩)
    (h₁.imp fun i h ↦ ⟨h.1, -y i, neg_lt_zero.2 h.2, 0, fun η ↦ by linarith [softplus_pos η]⟩)
  linarith [mul_le_mul_of_nonneg_left (above η).le (hy i).1,
    mul_nonneg (sub_nonneg.2 (hy i).2) (softplus_pos η).le]

/-! ### Poisson regression -/

theorem isCumulant_poisson : IsCumulant exp exp exp where
  hasDerivAt := hasDerivAt_exp
  hasDerivAt_mean := hasDerivAt_exp
  pos := exp_pos
  exp_mul_le t s := by rw [← exp_add, exp_le_exp]; linarith [neg_abs_le s]

theorem existsUnique_isMinOn_poisson (hw : 0 ≤ w) (hl : 0 < l) (hy : 0 ≤ y)
    (h : ∃ i, 0 < w i ∧ 0 < y i) :
    ∃! θ, IsMinOn (uncurry (affineGlmLoss exp X y w o l)) univ θ := by
  have tangent {a : ℝ} (ha : 0 ≤ a) (y : ℝ) : ∃ c, ∀ η, (a - y) * η + c ≤ exp η - y * η := by
    obtain rfl | ha := ha.eq_or_lt
    · exact ⟨0, fun η ↦ by linarith [exp_pos η]⟩
    refine ⟨a * (1 - log a), fun η ↦ ?_⟩
    have := add_one_le_exp (η - log a)
    rw [exp_sub, exp_log ha, le_div_iff₀ ha] at this
    linarith
  exact isCumulant_poisson.existsUnique_isMinOn_affineGlmLoss X y o hw hl
    (fun i ↦ by simpa using tangent (hy i) (y i))
    (h.imp fun i h ↦ ⟨h.1, _, by simp, tangent (a := y i + 1) (by linarith [h.2]) _⟩)
    (h.imp fun i h ↦ ⟨h.1, _, sub_neg.2 h.2, tangent le_rfl _⟩)

end Ridge
