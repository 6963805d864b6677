/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
import Checker
import Mathlib.Data.Real.Basic
import Ridge.Intercept

/-!
# What the certificate checker accepts is true of the estimator

`Checker.check` is the function that `pyverify recheck` runs. Its package, which does not use
Mathlib, proves that accepted bounds hold for every minimiser over any ordered field. This file
reads that theorem in `ℝ`, for the estimators of this library.

## Main results

* `Ridge.check_ridgeHat`: an accepted certificate bounds the distance from its fit to `ridgeHat`.
* `Ridge.check_weightedHat`: the same with weights.
* `Ridge.check_slopes`: the same with weights and an intercept, which it also encloses.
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

/-- The checker's objective is this library's. -/
theorem objective_eq_affineLoss (hc : c.HasPenalty l) (θ : ℕ → ℝ) :
    (c.problem.map Dyadic.toReal).objective θ = affineLoss c.X c.y c.w l
      (if c.problem.intercept then θ c.problem.columns else 0) fun j ↦ θ j := by
  rw [Checker.Problem.objective, sum_eq, sum_eq, affineLoss, sqNorm_eq_sum, Finset.mul_sum]
  refine congrArg₂ (· + ·) (Finset.sum_congr rfl fun i _ ↦ ?_) (Finset.sum_congr rfl fun j _ ↦ ?_)
  · rw [Checker.Problem.predict, sum_eq, sub_sub, add_comm]
    rfl
  · rw [Checker.Problem.scale, if_pos (.inl (ne_true_of_eq_false hc.1)), ← hc.2 j j.2]
    exact congrArg (· * _) (mul_one _)

private theorem weights_of_check (h : check c = .ok ()) : 0 ≤ c.w ∧ 0 < ∑ i, c.w i :=
  have hP : c.problem.Valid := (Checker.require_bind_eq_ok.1 h).1
  ⟨fun i ↦ (isEmbedding_toReal.nonneg_iff _).2 (hP.1 i i.2),
    (Checker.Problem.total_pos isEmbedding_toReal hP).trans_eq (sum_eq ..)⟩

/-- An accepted certificate encloses every minimiser of the objective, also when `l = 0`. -/
theorem check_of_forall_le (h : check c = .ok ()) (hc : c.HasPenalty l) {b : ℝ}
    {β : Fin c.problem.columns → ℝ}
    (hβ : ∀ b' β', affineLoss c.X c.y c.w l (if c.problem.intercept then b else 0) β ≤
      affineLoss c.X c.y c.w l (if c.problem.intercept then b' else 0) β') :
    c.Encloses β ∧ (c.problem.intercept → b ∈ c.interval c.problem.columns) := by
  obtain ⟨θ, rfl, rfl⟩ : ∃ θ : ℕ → ℝ, (fun j : Fin _ ↦ θ j) = β ∧ θ c.problem.columns = b :=
    ⟨fun j ↦ if h : j < c.problem.columns then β ⟨j, h⟩ else b, by simp⟩
  have H := Checker.check_sound h isEmbedding_toReal (θ := θ) fun θ' ↦ by
    rw [objective_eq_affineLoss hc, objective_eq_affineLoss hc]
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
  refine (check_of_forall_le h hc fun b β ↦ ?_).imp_right (· hb)
  rw [if_pos hb, if_pos hb]
  exact affineLoss_slopes_le _ _ (weights_of_check h).1 (weights_of_check h).2 hl b β

/-- An accepted certificate with no intercept encloses the weighted ridge estimator. -/
theorem check_weightedHat (h : check c = .ok ()) (hc : c.HasPenalty l) (hl : 0 < l)
    (hb : c.problem.intercept = false) : c.Encloses (weightedHat c.X c.y c.w l) := by
  refine (check_of_forall_le h hc (b := 0) fun _ β ↦ ?_).1
  simpa [hb, affineLoss, weightedLoss] using
    weightedLoss_weightedHat_le c.X c.y (weights_of_check h).1 hl β

/-- An accepted certificate with no intercept and unit weights encloses `ridgeHat`. -/
theorem check_ridgeHat (h : check c = .ok ()) (hc : c.HasPenalty l) (hl : 0 < l)
    (hb : c.problem.intercept = false) (hw : c.w = 1) : c.Encloses (ridgeHat c.X c.y l) := by
  rw [← weightedHat_one, ← hw]
  exact check_weightedHat h hc hl hb

example : (Checker.onePredictorCertificate 1).Encloses
    (ridgeHat (Checker.onePredictorCertificate 1).X (Checker.onePredictorCertificate 1).y 1) :=
  check_ridgeHat Checker.check_onePredictorCertificate ⟨rfl, fun _ _ ↦ isEmbedding_toReal.map_one⟩
    one_pos rfl (funext fun _ ↦ isEmbedding_toReal.map_one)

end Ridge
