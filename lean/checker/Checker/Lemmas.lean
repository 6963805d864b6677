/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
import Checker.Check

/-!
# Sums, absolute values and embeddings

What the proofs need of finite sums and ordered rings, which Lean's core library does not have.
-/

namespace Checker

open Lean.Grind Std

variable {K : Type} {n : Nat} {f g : Nat → K}

section Ring

variable [CommRing K]

@[simp] theorem sum_zero : sum 0 f = 0 := rfl

theorem sum_succ : sum (n + 1) f = sum n f + f n := by simp [sum]

theorem sum_congr (h : ∀ i < n, f i = g i) : sum n f = sum n g := by
  induction n <;> grind [sum_succ, sum_zero]

theorem sum_add : sum n (fun i ↦ f i + g i) = sum n f + sum n g := by
  induction n <;> grind [sum_succ, sum_zero]

theorem sum_sub : sum n (fun i ↦ f i - g i) = sum n f - sum n g := by
  induction n <;> grind [sum_succ, sum_zero]

theorem mul_sum (a : K) : a * sum n f = sum n fun i ↦ a * f i := by
  induction n <;> grind [sum_succ, sum_zero]

theorem sum_single (j : Nat) :
    sum n (fun k ↦ (if k = j then 1 else 0) * f k) = if j < n then f j else 0 := by
  induction n <;> grind [sum_succ, sum_zero]

/-- `(Zᵀu)ᵀv = uᵀ(Zv)`. -/
theorem sum_transpose (m : Nat) (z : Nat → Nat → K) (u v : Nat → K) :
    sum n (fun j ↦ sum m (fun i ↦ z i j * u i) * v j) =
      sum m fun i ↦ u i * sum n fun j ↦ z i j * v j := by
  induction m with
  | zero => induction n <;> grind [sum_succ, sum_zero]
  | succ m ih =>
    rw [sum_succ, ← ih, mul_sum, ← sum_add]
    exact sum_congr fun j _ ↦ by grind [sum_succ]

end Ring

section Order

variable [CommRing K] [LE K] [LT K] [LawfulOrderLT K] [IsLinearOrder K] [OrderedRing K]
variable {a b c : K}

theorem sum_le_sum (h : ∀ i < n, f i ≤ g i) : sum n f ≤ sum n g := by
  induction n <;> grind [sum_succ, sum_zero]

theorem sum_nonneg (h : ∀ i < n, 0 ≤ f i) : 0 ≤ sum n f := by
  induction n <;> grind [sum_succ, sum_zero]

theorem le_sum (h : ∀ i < n, 0 ≤ f i) {j : Nat} (hj : j < n) : f j ≤ sum n f := by
  induction n with
  | zero => omega
  | succ n ih =>
    have := sum_nonneg (n := n) fun i hi ↦ h i (by omega)
    grind [sum_succ]

omit [LT K] [LawfulOrderLT K] [OrderedRing K] [CommRing K] in
theorem exists_max (f : Nat → K) (hn : 0 < n) : ∃ j < n, ∀ k < n, f k ≤ f j := by
  induction n with
  | zero => omega
  | succ n ih =>
    by_cases h : ∀ k < n, f k ≤ f n
    · exact ⟨n, by grind⟩
    · obtain ⟨j, _⟩ := ih (by grind)
      exact ⟨j, by grind⟩

theorem mul_sq_nonneg (h : 0 ≤ a) : 0 ≤ a * b ^ 2 := OrderedRing.mul_nonneg h OrderedRing.sq_nonneg

variable [DecidableLE K]

theorem abs_nonneg : 0 ≤ abs a := by grind [abs]

theorem abs_le : abs a ≤ b ↔ -b ≤ a ∧ a ≤ b := by grind [abs]

theorem abs_mul_le (h : abs b ≤ c) : abs (a * b) ≤ abs a * c := by
  have h₁ := OrderedRing.mul_le_mul_of_nonneg_left (abs_le.1 h).1 (abs_nonneg (a := a))
  have h₂ := OrderedRing.mul_le_mul_of_nonneg_left (abs_le.1 h).2 (abs_nonneg (a := a))
  have : abs a * -c = -(abs a * c) := by grind only
  have : abs a * b = a * b ∨ abs a * b = -(a * b) := by grind [abs]
  grind only [abs_le]

theorem abs_sum_le (h : ∀ i < n, abs (f i) ≤ g i) : abs (sum n f) ≤ sum n g := by
  induction n <;> grind [sum_succ, sum_zero, abs_le]

theorem sq_le_sq (h : abs a ≤ b) : a ^ 2 ≤ b ^ 2 := by
  have := OrderedRing.mul_nonneg (a := b - a) (b := b + a) (by grind [abs]) (by grind [abs])
  grind

omit [LT K] [LawfulOrderLT K] [IsLinearOrder K] [OrderedRing K] in
theorem sq_abs : abs a ^ 2 = a ^ 2 := by grind [abs]

/-- A term `c * a ^ 2` with a large factor `c` can only be small if `a` is. -/
theorem abs_le_of_mul_sq_le {floor : K} (h₀ : 0 < floor) (hc : floor ≤ c) (hb : 0 ≤ b)
    (h : c * a ^ 2 ≤ floor * b ^ 2) : abs a ≤ b := by
  refine Classical.byContradiction fun hab ↦ ?_
  have h₁ := OrderedRing.mul_le_mul_of_nonneg_right hc (OrderedRing.sq_nonneg (a := a))
  have h₂ := OrderedRing.mul_pos h₀ <|
    OrderedRing.mul_pos (a := abs a - b) (b := abs a + b) (by grind) (by grind)
  have : floor * ((abs a - b) * (abs a + b)) = floor * a ^ 2 - floor * b ^ 2 := by
    have := sq_abs (a := a)
    grind
  grind

end Order

namespace IsEmbedding

variable [CommRing K] [LE K] {φ : Dyadic → K} (hφ : IsEmbedding φ) (a b : Dyadic)
include hφ

theorem map_zero : φ 0 = 0 := by
  have := hφ.map_add 0 0
  rw [Dyadic.add_zero] at this
  grind

theorem map_sub : φ (a - b) = φ a - φ b := by
  have := hφ.map_add (a - b) b
  rw [show a - b + b = a by grind] at this
  grind

theorem map_two : φ 2 = 2 := by
  rw [show (2 : Dyadic) = 1 + 1 by grind, hφ.map_add, hφ.map_one]
  grind

theorem map_sum (f : Nat → Dyadic) : φ (sum n f) = sum n fun i ↦ φ (f i) := by
  induction n <;> simp [sum_succ, hφ.map_zero, hφ.map_add, *]

theorem nonneg_iff : 0 ≤ φ a ↔ 0 ≤ a := by rw [← hφ.le_iff, hφ.map_zero]

theorem map_abs [DecidableLE K] : φ (abs a) = abs (φ a) := by
  have := hφ.map_sub 0 a
  rw [show 0 - a = -a by grind, hφ.map_zero] at this
  have := hφ.nonneg_iff a
  unfold abs
  grind

theorem lt_iff [LT K] [LawfulOrderLT K] : φ a < φ b ↔ a < b := by
  simp only [LawfulOrderLT.lt_iff, hφ.le_iff]

theorem eq_zero_iff [IsLinearOrder K] : φ a = 0 ↔ a = 0 := by
  have := hφ.le_iff a 0
  have := hφ.le_iff 0 a
  have := hφ.map_zero
  grind

end IsEmbedding

theorem getD_table (f : Nat → Dyadic) (i : Nat) :
    (table n f).getD i 0 = if i < n then f i else 0 := by
  by_cases h : i < n <;> simp [table, h]

@[simp] theorem require_eq_ok {p : Prop} [Decidable p] {reason : String} :
    require p reason = .ok () ↔ p := by
  grind [require]

@[simp] theorem require_bind_eq_ok {p : Prop} [Decidable p] {reason : String}
    {rest : Unit → Except String Unit} :
    require p reason >>= rest = .ok () ↔ p ∧ rest () = .ok () := by
  by_cases h : p <;> simp [require, h, bind, Except.bind]

end Checker
