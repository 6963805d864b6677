/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
import Checker.Enclosure

/-!
# The checker is sound

## Main results

Both hold over every ordered field, and are about the functions that the executable runs.

* `Checker.check_sound`: the bounds of an accepted certificate hold for every minimiser.
* `Checker.confirm_sound`: an accepted answer is a minimiser.
-/

namespace Checker

open Lean.Grind Std

variable {K : Type} {φ : Dyadic → K}

/-- The same system, with its numbers read in `K`. -/
def System.map (φ : Dyadic → K) (S : System Dyadic) : System K :=
  { S with z := fun i j ↦ φ (S.z i j), y := φ ∘ S.y, w := φ ∘ S.w, penalty := φ ∘ S.penalty }

/-- The same evidence, with its numbers read in `K`. -/
def Curvature.map (φ : Dyadic → K) (C : Curvature Dyadic) : Curvature K :=
  { C with floor := φ C.floor, ratio := φ C.ratio, inverse := fun a s ↦ φ (C.inverse a s) }

variable [Field K]

/-- `(∑ w)² · variance = ∑ w · ∑ wx² - (∑ wx)²`. -/
theorem Problem.sq_total_mul_variance (P : Problem K) (h : sum P.rows P.w ≠ 0) (j : Nat) :
    sum P.rows P.w * sum P.rows P.w * P.variance j =
      sum P.rows P.w * sum P.rows (fun i ↦ P.w i * P.x i j * P.x i j) -
        sum P.rows (fun i ↦ P.w i * P.x i j) * sum P.rows fun i ↦ P.w i * P.x i j := by
  have expand (m : K) : sum P.rows (fun i ↦ P.w i * (P.x i j - m) ^ 2) =
      sum P.rows (fun i ↦ P.w i * P.x i j * P.x i j) -
        2 * m * sum P.rows (fun i ↦ P.w i * P.x i j) + m * m * sum P.rows P.w := by
    rw [mul_sum, mul_sum, ← sum_sub, ← sum_add]
    exact sum_congr fun _ _ ↦ by grind
  simp only [variance, mean, expand]
  grind -funext

variable [LE K]

theorem System.map_defect [DecidableLE K] (hφ : IsEmbedding φ) (S : System Dyadic)
    (t : Nat → Dyadic) :
    φ (S.defect t) = sum S.size fun j ↦ abs ((S.map φ).gradient (φ ∘ t) j) := by
  simp only [defect, total_eq_sum, hφ.map_sum, hφ.map_abs, hφ.map_sub, hφ.map_mul]
  refine sum_congr fun j _ ↦ congrArg (fun s ↦ abs (s - _)) (sum_congr fun i hi ↦ ?_)
  simp only [getD_table, hi, if_true, hφ.map_sum, hφ.map_sub, hφ.map_mul]
  rfl

theorem Problem.map_predict (hφ : IsEmbedding φ) (P : Problem Dyadic) (θ : Nat → K) (i : Nat) :
    (P.system.map φ).predict θ i = (P.map φ).predict θ i := by
  have : sum P.columns (fun j ↦ φ (if j < P.columns then P.x i j else 1) * θ j) =
      sum P.columns fun j ↦ φ (P.x i j) * θ j := sum_congr fun j hj ↦ by rw [if_pos hj]
  cases h : P.intercept <;>
    simp [System.predict, predict, System.map, map, system, size, h, sum_succ, this, hφ.map_one,
      Semiring.one_mul, Semiring.add_zero]

variable [LT K] [LawfulOrderLT K]

theorem Curvature.Valid.map [DecidableLE K] (hφ : IsEmbedding φ) {C : Curvature Dyadic}
    {S : System Dyadic} (h : C.Valid S) : (C.map φ).Valid (S.map φ) := by
  have same (a : Nat) : (C.map φ).reach (S.map φ) a = φ (C.reach S a) := by
    simp only [reach, leftover, Curvature.map, System.map, Function.comp, hφ.map_add, hφ.map_sum,
      hφ.map_mul, hφ.map_abs, hφ.map_sub, apply_ite φ, hφ.map_one, hφ.map_zero, hφ.le_iff]
    rfl
  simp only [Valid, same]
  rw [← hφ.map_zero, ← hφ.map_one]
  simp only [Curvature.map, System.map, Function.comp, hφ.le_iff, hφ.lt_iff]
  exact h

variable [IsLinearOrder K] [OrderedRing K]

namespace Problem

variable (hφ : IsEmbedding φ) {P : Problem Dyadic} (hP : P.Valid)

/-- How many times the system's objective is the problem's. -/
def factor (P : Problem K) : K := if P.standardize then sum P.rows P.w * sum P.rows P.w else 1

include hφ

omit [LT K] [LawfulOrderLT K] [IsLinearOrder K] [OrderedRing K] in
theorem map_w (i : Nat) : (P.system.map φ).w i = (P.map φ).factor * (P.map φ).w i := by
  simp only [System.map, system, Function.comp, hφ.map_mul, apply_ite φ, hφ.map_sum, hφ.map_one]
  rfl

include hP

omit [IsLinearOrder K] [OrderedRing K] in
theorem total_pos : 0 < sum (P.map φ).rows (P.map φ).w := by
  have := (hφ.lt_iff _ _).2 hP.2.1
  rwa [hφ.map_zero, hφ.map_sum] at this

theorem factor_pos : 0 < (P.map φ).factor := by
  unfold factor
  split
  · exact OrderedRing.mul_pos (total_pos hφ hP) (total_pos hφ hP)
  · exact OrderedRing.zero_lt_one

variable [DecidableEq K]

theorem scale_nonneg (j : Nat) : 0 ≤ (P.map φ).scale j := by
  unfold scale
  split
  · exact OrderedRing.zero_le_one
  rw [variance, mean, Field.div_eq_mul_inv]
  exact OrderedRing.mul_nonneg
    (sum_nonneg fun i hi ↦ mul_sq_nonneg ((hφ.nonneg_iff _).2 (hP.1 i hi)))
    (le_of_lt (Field.IsOrdered.inv_pos_iff.2 (total_pos hφ hP)))

theorem map_spread (h : P.standardize) (j : Nat) :
    φ (P.spread (sum P.rows P.w) j) = (P.map φ).factor * (P.map φ).scale j := by
  have total : sum (P.map φ).rows (P.map φ).w ≠ 0 := by have := total_pos hφ hP; grind only
  have key := (P.map φ).sq_total_mul_variance total j
  simp only [spread, total_eq_sum]
  simp only [← hφ.eq_zero_iff, apply_ite φ, hφ.map_sub, hφ.map_mul, hφ.map_sum]
  simp only [factor, scale, mean]
  generalize (P.map φ).variance j = v at key ⊢
  simp only [map, Function.comp_def, h] at total key ⊢
  rw [← key]
  grind -funext

theorem map_penalty (j : Nat) : (P.system.map φ).penalty j =
    if j < P.columns then (P.map φ).factor * ((P.map φ).lam j * (P.map φ).scale j) else 0 := by
  simp only [System.map, system, Function.comp, getD_table, apply_ite φ, hφ.map_mul, hφ.map_zero]
  congr 1
  by_cases h : P.standardize
  · rw [if_pos h, map_spread hφ hP h]
    exact CommSemiring.mul_left_comm ..
  · simp [h, factor, scale, map, hφ.map_one, Semiring.one_mul]

theorem convex : (P.system.map φ).Convex where
  w_nonneg i hi := by
    rw [map_w hφ]
    exact OrderedRing.mul_nonneg (le_of_lt (factor_pos hφ hP)) ((hφ.nonneg_iff _).2 (hP.1 i hi))
  penalty_nonneg j _ := by
    rw [map_penalty hφ hP]
    split
    next hj =>
      exact OrderedRing.mul_nonneg (le_of_lt (factor_pos hφ hP)) <|
        OrderedRing.mul_nonneg ((hφ.nonneg_iff _).2 (hP.2.2 j hj)) (scale_nonneg hφ hP j)
    next => exact le_refl _

theorem map_objective (θ : Nat → K) :
    (P.system.map φ).objective θ = (P.map φ).factor * (P.map φ).objective θ := by
  have drop : sum P.size (fun j ↦ (P.system.map φ).penalty j * θ j ^ 2) =
      sum P.columns fun j ↦ (P.system.map φ).penalty j * θ j ^ 2 := by
    unfold size
    split
    · rw [sum_succ, map_penalty hφ hP P.columns, if_neg (Nat.lt_irrefl _)]
      grind only
    · rfl
  erw [System.objective, drop, objective, Semiring.left_distrib, mul_sum, mul_sum]
  congr 1
  · refine sum_congr fun i _ ↦ ?_
    rw [map_w hφ, map_predict hφ]
    exact Semiring.mul_assoc ..
  · refine sum_congr fun j hj ↦ ?_
    rw [map_penalty hφ hP, if_pos hj]
    exact Semiring.mul_assoc ..

theorem objective_le_iff (θ θ' : Nat → K) :
    (P.system.map φ).objective θ ≤ (P.system.map φ).objective θ' ↔
      (P.map φ).objective θ ≤ (P.map φ).objective θ' := by
  rw [map_objective hφ hP, map_objective hφ hP]
  exact Field.IsOrdered.mul_le_mul_iff_of_pos_left (factor_pos hφ hP)

end Problem

/-- The distance in one slope lies between `nearest` and `farthest`. -/
theorem Certificate.sq_bounds [DecidableLE K] (hφ : IsEmbedding φ) (c : Certificate) {j : Nat}
    {x : K} (h : abs (x - φ (c.point j)) ≤ φ c.radius) :
    φ (c.nearest j * c.nearest j) ≤ (φ (c.bounds.coef j) - x) ^ 2 ∧
      (φ (c.bounds.coef j) - x) ^ 2 ≤ φ (c.farthest j * c.farthest j) := by
  rw [hφ.map_mul, hφ.map_mul, ← Semiring.pow_two, ← Semiring.pow_two]
  constructor
  · rw [← sq_abs (a := _ - x)]
    apply sq_le_sq
    simp only [nearest, ← hφ.nonneg_iff, apply_ite φ, hφ.map_sub, hφ.map_abs, hφ.map_zero]
    grind [abs]
  · apply sq_le_sq
    simp only [farthest, hφ.map_add, hφ.map_sub, hφ.map_abs]
    grind [abs]

variable [DecidableEq K]

/-- **The bounds of an accepted certificate hold for every minimiser of its problem.** -/
theorem check_sound {c : Certificate} (h : check c = .ok ()) (hφ : IsEmbedding φ) {θ : Nat → K}
    (hθ : (c.problem.map φ).IsMinimizer θ) : (c.bounds.map φ).Hold (c.problem.map φ) θ := by
  classical
  simp only [check, require_bind_eq_ok, require_eq_ok] at h
  obtain ⟨hP, hC, ⟨hradius, hdefect⟩, hbox, hlower, hnonneg, hupper⟩ := h
  rw [← hφ.le_iff] at hdefect hlower hupper
  simp only [hφ.map_mul, hφ.map_two, System.map_defect hφ] at hdefect
  rw [hφ.map_mul, ← Semiring.pow_two, hφ.map_sum] at hlower hupper
  have near {j} (hj : j < c.problem.size) : abs (θ j - φ (c.point j)) ≤ φ c.radius :=
    System.abs_sub_le (t := φ ∘ c.point) (Problem.convex hφ hP) (hC.map hφ)
      ((hφ.nonneg_iff _).2 hradius) hdefect ((Problem.objective_le_iff hφ hP ..).2 (hθ _)) hj
  have box {j} (hj : j < c.problem.size) :
      φ (c.bounds.low j) ≤ θ j ∧ θ j ≤ φ (c.bounds.high j) := by
    have := hbox j hj
    rw [← hφ.le_iff, ← hφ.le_iff, hφ.map_sub, hφ.map_add] at this
    have := abs_le.1 (near hj)
    grind only
  have slope {j} (hj : j < c.problem.columns) :=
    c.sq_bounds hφ (near (j := j) (by grind [Problem.size]))
  exact {
    low_le := fun _ hj ↦ (box hj).1
    le_high := fun _ hj ↦ (box hj).2
    upper_nonneg := (hφ.nonneg_iff _).2 hnonneg
    lower_sq_le := le_trans hlower (sum_le_sum fun _ hj ↦ (slope hj).1)
    le_upper_sq := le_trans (sum_le_sum fun _ hj ↦ (slope hj).2) hupper }

/-- **An accepted answer minimises its problem's objective.** -/
theorem confirm_sound {a : Answer} (h : confirm a = .ok ()) (hφ : IsEmbedding φ) :
    (a.problem.map φ).IsMinimizer fun j ↦ φ (a.numerator j) / φ a.denominator := by
  classical
  simp only [confirm, require_bind_eq_ok, require_eq_ok] at h
  obtain ⟨hP, hd, hdefect⟩ := h
  rw [← hφ.lt_iff, hφ.map_zero] at hd
  rw [← hφ.le_iff, hφ.map_zero, System.map_defect hφ] at hdefect
  have hne : φ a.denominator ≠ 0 := by grind only
  refine fun θ ↦ (Problem.objective_le_iff hφ hP ..).1 <|
    System.objective_le (Problem.convex hφ hP) (fun j hj ↦ ?_) θ
  have small := abs_le.1 (le_trans (le_sum (fun _ _ ↦ abs_nonneg) hj) hdefect)
  have scaled := (a.problem.system.map φ).gradient_smul (φ a.denominator)
    (fun j ↦ φ (a.numerator j) / φ a.denominator) j
  have cancel (x : K) : φ a.denominator * (x / φ a.denominator) = x := by grind only
  simp only [System.map, Function.comp_def, hφ.map_mul, cancel] at small scaled ⊢
  rw [scaled] at small
  exact (Field.of_mul_eq_zero (le_antisymm small.2 (by grind only))).resolve_left hne

end Checker
