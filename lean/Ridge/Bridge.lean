/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
import Checker
import Ridge.Standardize

/-!
# What the certificate checker accepts is true of the estimator

`Checker.check` is the function that `pyverify recheck` runs. Its package, which does not use
Mathlib, proves that accepted bounds hold for every minimiser over any ordered field. This file
reads that theorem in `ℝ`, for the estimators of this library.

## Main results

* `Ridge.check_of_forall_le`: an accepted certificate bounds the distance from its fit to every
  minimiser of its objective. This covers all that the checker accepts, `λ = 0` too.
* `Ridge.check_ridgeHat`, `Ridge.check_weightedHat`, `Ridge.check_slopes`: for `λ > 0` that is the
  distance to `ridgeHat`, or to the estimator with weights, or with weights and an intercept.
* `Ridge.check_standardized`: the same for a fit on standardised columns.
* `Ridge.check_rescaled_weightedHat`, `Ridge.check_rescaled_slopes`: any positive penalties, one for
  each column, are ridge on rescaled columns.
-/

open Matrix

noncomputable section

/-- A dyadic rational, such as a float, as a real number. -/
def Dyadic.toReal (d : Dyadic) : ℝ := d.toRat

namespace Checker.Certificate

variable (c : Certificate)

/-- The design that a certificate is about. -/
def X : Matrix (Fin c.problem.rows) (Fin c.problem.columns) ℝ :=
  of fun i j ↦ (c.problem.x i j).toReal

/-- The response that a certificate is about. -/
def y (i : Fin c.problem.rows) : ℝ := (c.problem.y i).toReal

/-- The weights that a certificate is about. -/
def w (i : Fin c.problem.rows) : ℝ := (c.problem.w i).toReal

/-- The slopes whose error a certificate bounds. -/
def coef (j : Fin c.problem.columns) : ℝ := (c.bounds.coef j).toReal

/-- The interval that a certificate gives for unknown `j`. The intercept follows the slopes. -/
def interval (j : ℕ) : Set ℝ := Set.Icc (c.bounds.low j).toReal (c.bounds.high j).toReal

/-- What multiplies `βⱼ²` in a certificate's objective: the `λ` of column `j`, times its variance in
a standardised fit. See `Ridge.penalty_of_standardize`. -/
def penalty (j : Fin c.problem.columns) : ℝ :=
  (c.problem.lam j).toReal * (c.problem.map Dyadic.toReal).scale j

/-- The objective `∑ wᵢ(yᵢ - b - xᵢβ)² + ∑ penaltyⱼβⱼ²` that a certificate is about. Without an
intercept, `b` is ignored. -/
def loss (b : ℝ) (β : Fin c.problem.columns → ℝ) : ℝ :=
  ∑ i, c.w i * (c.y i - (if c.problem.intercept then b else 0) - c.X i ⬝ᵥ β) ^ 2 +
    ∑ j, c.penalty j * β j ^ 2

/-- The design, with each column divided by the square root of its penalty. -/
def rescaledX : Matrix (Fin c.problem.rows) (Fin c.problem.columns) ℝ :=
  of fun i j ↦ c.X i j / √(c.penalty j)

/-- The certificate is about the penalty `l * ‖β‖ ^ 2`. -/
def HasPenalty (l : ℝ) : Prop :=
  c.problem.standardize = false ∧ ∀ j < c.problem.columns, (c.problem.lam j).toReal = l

/-- What a certificate claims of the exact slopes `β`: their Euclidean distance from its fit lies
between its two bounds, and each lies in its interval. -/
def Encloses (β : Fin c.problem.columns → ℝ) : Prop :=
  sqNorm (c.coef - β) ∈ Set.Icc (c.bounds.lower.toReal ^ 2) (c.bounds.upper.toReal ^ 2) ∧
    0 ≤ c.bounds.upper.toReal ∧ ∀ j : Fin c.problem.columns, β j ∈ c.interval j

end Checker.Certificate

namespace Ridge

open Checker (Certificate check)

variable {c : Certificate} {l : ℝ}

theorem isEmbedding_toReal : Checker.IsEmbedding Dyadic.toReal where
  map_one := (congrArg Rat.cast (Dyadic.toRat_natCast 1)).trans Rat.cast_one
  map_add a b := (congrArg Rat.cast (Dyadic.toRat_add a b)).trans (Rat.cast_add ..)
  map_mul a b := (congrArg Rat.cast (Dyadic.toRat_mul a b)).trans (Rat.cast_mul ..)
  le_iff _ _ := Rat.cast_le.trans Dyadic.toRat_le_toRat_iff

private theorem sum_eq (n : ℕ) (f : ℕ → ℝ) : Checker.sum n f = ∑ i : Fin n, f i := by
  induction n with
  | zero => rfl
  | succ n ih => rw [Checker.sum_succ, ih, Fin.sum_univ_castSucc]; rfl

/-- The checker's objective, in this library's terms. -/
theorem objective_eq_loss (θ : ℕ → ℝ) :
    (c.problem.map Dyadic.toReal).objective θ = c.loss (θ c.problem.columns) fun j ↦ θ j := by
  rw [Checker.Problem.objective, sum_eq, sum_eq, Certificate.loss]
  refine congrArg₂ (· + ·) (Finset.sum_congr rfl fun i _ ↦ ?_) rfl
  rw [Checker.Problem.predict, sum_eq, sub_sub, add_comm]
  rfl

theorem penalty_of_not_standardize (hc : c.problem.standardize = false)
    (j : Fin c.problem.columns) : c.penalty j = (c.problem.lam j).toReal := by
  rw [Certificate.penalty, Checker.Problem.scale, if_pos (.inl (ne_true_of_eq_false hc)), mul_one]

/-- The checker's variance is this library's. It leaves the `λ` of a constant column unscaled, if
that column cannot change the fit. -/
theorem penalty_of_standardize (hc : c.problem.standardize) (hw : 0 ≤ c.w)
    (j : Fin c.problem.columns) : c.penalty j = (c.problem.lam j).toReal *
      if colStdDev c.w c.X j = 0 ∧ (c.problem.intercept ∨ colMeans c.w c.X j = 0) then 1
      else colStdDev c.w c.X j ^ 2 := by
  have hmean (f : ℕ → ℝ) : (c.problem.map Dyadic.toReal).mean f = mean c.w fun i ↦ f i := by
    rw [Checker.Problem.mean, sum_eq, sum_eq]
    rfl
  have hvar : (c.problem.map Dyadic.toReal).variance j = colStdDev c.w c.X j ^ 2 := by
    rw [Checker.Problem.variance, hmean, hmean, colStdDev_sq _ hw]
    rfl
  rw [Certificate.penalty, Checker.Problem.scale, hvar, hmean]
  exact congrArg _ (if_congr ((or_iff_right (not_not.2 hc)).trans (and_congr_left' sq_eq_zero_iff))
    rfl rfl)

theorem loss_eq_affineLoss (hc : c.HasPenalty l) (b : ℝ) (β : Fin c.problem.columns → ℝ) :
    c.loss b β = affineLoss c.X c.y c.w l (if c.problem.intercept then b else 0) β := by
  simp only [Certificate.loss, affineLoss, penalty_of_not_standardize hc.1, hc.2 _ (Fin.is_lt _),
    sqNorm_eq_sum, Finset.mul_sum]

/-- Dividing each column by the square root of its penalty makes all the penalties `1`. -/
theorem loss_div_sqrt (hc : ∀ j, 0 < c.penalty j) (b : ℝ) (γ : Fin c.problem.columns → ℝ) :
    c.loss b (fun j ↦ γ j / √(c.penalty j)) =
      affineLoss c.rescaledX c.y c.w 1 (if c.problem.intercept then b else 0) γ := by
  simp only [Certificate.loss, affineLoss, div_pow, Real.sq_sqrt (hc _).le, one_mul, sqNorm_eq_sum,
    mul_div_cancel₀ _ (hc _).ne', Certificate.rescaledX, dotProduct, of_apply, div_mul_eq_mul_div,
    mul_div_assoc]

theorem weights_of_check (h : check c = .ok ()) : 0 ≤ c.w ∧ 0 < ∑ i, c.w i :=
  have hP : c.problem.Valid := (Checker.require_bind_eq_ok.1 h).1
  ⟨fun i ↦ (isEmbedding_toReal.nonneg_iff _).2 (hP.1 i i.2),
    (Checker.Problem.total_pos isEmbedding_toReal hP).trans_eq (sum_eq ..)⟩

/-- An accepted certificate encloses every minimiser of its objective. -/
theorem check_of_forall_le (h : check c = .ok ()) {b : ℝ} {β : Fin c.problem.columns → ℝ}
    (hβ : ∀ b' β', c.loss b β ≤ c.loss b' β') :
    c.Encloses β ∧ (c.problem.intercept → b ∈ c.interval c.problem.columns) := by
  obtain ⟨θ, rfl, rfl⟩ : ∃ θ : ℕ → ℝ, (fun j : Fin _ ↦ θ j) = β ∧ θ c.problem.columns = b :=
    ⟨fun j ↦ if h : j < c.problem.columns then β ⟨j, h⟩ else b, by simp⟩
  have H := Checker.check_sound h isEmbedding_toReal (θ := θ) fun θ' ↦ by
    rw [objective_eq_loss, objective_eq_loss]
    exact hβ _ _
  have mem {j} (hj : j < c.problem.size) : θ j ∈ c.interval j := ⟨H.low_le j hj, H.le_high j hj⟩
  have hsq := (sum_eq c.problem.columns fun j ↦ ((c.bounds.coef j).toReal - θ j) ^ 2).trans
    (sqNorm_eq_sum (c.coef - fun j : Fin c.problem.columns ↦ θ j)).symm
  refine ⟨⟨⟨H.lower_sq_le.trans_eq hsq, hsq.symm.trans_le H.le_upper_sq⟩, H.upper_nonneg,
    fun j ↦ mem ?_⟩, fun hb ↦ mem ?_⟩
  all_goals grind [Checker.Problem.size]

/-- An accepted certificate with an intercept encloses the slopes and the intercept. -/
theorem check_slopes (h : check c = .ok ()) (hc : c.HasPenalty l) (hl : 0 < l)
    (hb : c.problem.intercept) :
    c.Encloses (slopes c.X c.y c.w l) ∧ intercept c.X c.y c.w l ∈ c.interval c.problem.columns := by
  refine (check_of_forall_le h fun b β ↦ ?_).imp_right (· hb)
  simp only [loss_eq_affineLoss hc, if_pos hb]
  exact affineLoss_slopes_le _ _ (weights_of_check h).1 (weights_of_check h).2 hl b β

/-- An accepted certificate with no intercept encloses the weighted ridge estimator. -/
theorem check_weightedHat (h : check c = .ok ()) (hc : c.HasPenalty l) (hl : 0 < l)
    (hb : c.problem.intercept = false) : c.Encloses (weightedHat c.X c.y c.w l) := by
  refine (check_of_forall_le h (b := 0) fun _ β ↦ ?_).1
  simpa [loss_eq_affineLoss hc, hb, affineLoss, weightedLoss] using
    weightedLoss_weightedHat_le c.X c.y (weights_of_check h).1 hl β

/-- An accepted certificate with no intercept and unit weights encloses `ridgeHat`. -/
theorem check_ridgeHat (h : check c = .ok ()) (hc : c.HasPenalty l) (hl : 0 < l)
    (hb : c.problem.intercept = false) (hw : c.w = 1) : c.Encloses (ridgeHat c.X c.y l) := by
  rw [← weightedHat_one, ← hw]
  exact check_weightedHat h hc hl hb

/-- An accepted certificate of a standardised fit with an intercept encloses the fit on standardised
columns, in the original units. -/
theorem check_standardized (h : check c = .ok ()) (hc : c.problem.standardize)
    (hlam : ∀ j < c.problem.columns, (c.problem.lam j).toReal = l) (hl : 0 < l)
    (hb : c.problem.intercept) : c.Encloses (standardizedSlopes c.X c.y c.w l) ∧
      standardizedIntercept c.X c.y c.w l ∈ c.interval c.problem.columns := by
  obtain ⟨hw, hs⟩ := weights_of_check h
  refine (check_of_forall_le h fun b β ↦ ?_).imp_right (· hb)
  simp only [Certificate.loss, penalty_of_standardize hc hw, hlam _ (Fin.is_lt _), hb, if_true,
    true_or, and_true, mul_assoc, ← Finset.mul_sum]
  -- The two penalties differ only on constant columns, where the fit has the coefficient `0`.
  refine le_trans ?_ ((isMinOn_univ_iff.1 (isMinOn_standardized c.X c.y hw hs hl) (b, β)).trans ?_)
  all_goals refine add_le_add le_rfl (mul_le_mul_of_nonneg_left (Finset.sum_le_sum fun j _ ↦ ?_)
    hl.le)
  all_goals split_ifs with hj <;> simp [hj, standardizedSlopes, sq_nonneg]

private theorem exists_eq_div_sqrt (hc : ∀ j, 0 < c.penalty j) (β : Fin c.problem.columns → ℝ) :
    ∃ γ : Fin c.problem.columns → ℝ, β = fun j ↦ γ j / √(c.penalty j) :=
  ⟨fun j ↦ β j * √(c.penalty j), by simp [(Real.sqrt_pos.2 (hc _)).ne']⟩

/-- With an intercept and any positive penalties, an accepted certificate encloses the fit on
rescaled columns, in the original units. -/
theorem check_rescaled_slopes (h : check c = .ok ()) (hc : ∀ j, 0 < c.penalty j)
    (hb : c.problem.intercept) :
    c.Encloses (fun j ↦ slopes c.rescaledX c.y c.w 1 j / √(c.penalty j)) ∧
      intercept c.rescaledX c.y c.w 1 ∈ c.interval c.problem.columns := by
  refine (check_of_forall_le h fun b β ↦ ?_).imp_right (· hb)
  obtain ⟨γ, rfl⟩ := exists_eq_div_sqrt hc β
  simp only [loss_div_sqrt hc, if_pos hb]
  exact affineLoss_slopes_le _ _ (weights_of_check h).1 (weights_of_check h).2 one_pos b γ

/-- With no intercept and any positive penalties, an accepted certificate encloses the fit on
rescaled columns, in the original units. -/
theorem check_rescaled_weightedHat (h : check c = .ok ()) (hc : ∀ j, 0 < c.penalty j)
    (hb : c.problem.intercept = false) :
    c.Encloses fun j ↦ weightedHat c.rescaledX c.y c.w 1 j / √(c.penalty j) := by
  refine (check_of_forall_le h (b := 0) fun _ β ↦ ?_).1
  obtain ⟨γ, rfl⟩ := exists_eq_div_sqrt hc β
  simpa [loss_div_sqrt hc, hb, affineLoss, weightedLoss] using
    weightedLoss_weightedHat_le c.rescaledX c.y (weights_of_check h).1 one_pos γ

end Ridge
