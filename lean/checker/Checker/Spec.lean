/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/

/-!
# What a certificate says

The definitions that a reader must agree with in order to trust `Checker.check_sound`. Vectors are
functions on `Nat`, of which only the first so many values matter.
-/

namespace Checker

open Lean.Grind

variable {R K : Type}

/-- `f 0 + ⋯ + f (n - 1)`. -/
@[inline] def sum [Semiring R] (n : Nat) (f : Nat → R) : R := n.fold (fun i _ s ↦ s + f i) 0

/-- A ridge regression. Its unknowns `θ` are the `columns` slopes and then the intercept, if any. -/
structure Problem (R : Type) where
  /-- The number of observations. -/
  rows : Nat
  /-- The number of predictors. -/
  columns : Nat
  /-- The design, by row and column. -/
  x : Nat → Nat → R
  /-- The response. -/
  y : Nat → R
  /-- The weight of each row. -/
  w : Nat → R
  /-- The penalty `λ` of each column. -/
  lam : Nat → R
  /-- Whether there is an unpenalised intercept. -/
  intercept : Bool
  /-- Whether each `λ` is multiplied by its column's variance. -/
  standardize : Bool

namespace Problem

/-- The number of unknowns. -/
def size (P : Problem R) : Nat := if P.intercept then P.columns + 1 else P.columns

variable [Field K] [DecidableEq K] (P : Problem K)

/-- The weighted mean of `f` over the rows. -/
def mean (f : Nat → K) : K := sum P.rows (fun i ↦ P.w i * f i) / sum P.rows P.w

/-- The weighted variance of column `j`. -/
def variance (j : Nat) : K := P.mean fun i ↦ (P.x i j - P.mean (P.x · j)) ^ 2

/-- What multiplies the `λ` of column `j`. A constant column that cannot change the fit is left
unscaled, which gives it the coefficient `0`. -/
def scale (j : Nat) : K :=
  if ¬P.standardize ∨ P.variance j = 0 ∧ (P.intercept ∨ P.mean (P.x · j) = 0) then 1
  else P.variance j

/-- The prediction for row `i`. -/
def predict (θ : Nat → K) (i : Nat) : K :=
  sum P.columns (fun j ↦ P.x i j * θ j) + if P.intercept then θ P.columns else 0

/-- `∑ wᵢ(yᵢ - xᵢβ - b)² + ∑ λⱼsⱼ²βⱼ²`. -/
def objective (θ : Nat → K) : K :=
  sum P.rows (fun i ↦ P.w i * (P.y i - P.predict θ i) ^ 2) +
    sum P.columns fun j ↦ P.lam j * P.scale j * θ j ^ 2

/-- No unknowns have a smaller objective than `θ`. -/
def IsMinimizer [LE K] (θ : Nat → K) : Prop := ∀ θ', P.objective θ ≤ P.objective θ'

end Problem

/-- Bounds on the error of a fit. -/
structure Bounds (R : Type) where
  /-- The fit. -/
  coef : Nat → R
  /-- The low end of the interval for each exact unknown. -/
  low : Nat → R
  /-- The high end of the interval for each exact unknown. -/
  high : Nat → R
  /-- A lower bound on the Euclidean distance from the fit's slopes to the exact ones. -/
  lower : R
  /-- An upper bound on that distance. -/
  upper : R

/-- The bounds are true when `θ` is the exact answer. -/
structure Bounds.Hold [Ring K] [LE K] (B : Bounds K) (P : Problem K) (θ : Nat → K) : Prop where
  /-- No unknown is below its interval. -/
  low_le : ∀ j < P.size, B.low j ≤ θ j
  /-- No unknown is above its interval. -/
  le_high : ∀ j < P.size, θ j ≤ B.high j
  /-- So its square may be compared in its place. -/
  upper_nonneg : 0 ≤ B.upper
  /-- The distance is at least `lower`. -/
  lower_sq_le : B.lower ^ 2 ≤ sum P.columns fun j ↦ (B.coef j - θ j) ^ 2
  /-- The distance is at most `upper`. -/
  le_upper_sq : (sum P.columns fun j ↦ (B.coef j - θ j) ^ 2) ≤ B.upper ^ 2

/-- `φ` is the inclusion of the dyadic rationals, and so of the floats, in an ordered ring. -/
structure IsEmbedding [Ring K] [LE K] (φ : Dyadic → K) : Prop where
  /-- It keeps `1`. -/
  map_one : φ 1 = 1
  /-- It keeps sums. -/
  map_add : ∀ a b, φ (a + b) = φ a + φ b
  /-- It keeps products. -/
  map_mul : ∀ a b, φ (a * b) = φ a * φ b
  /-- It keeps the order. -/
  le_iff : ∀ a b, φ a ≤ φ b ↔ a ≤ b

/-- The same problem, with its numbers read in `K`. -/
def Problem.map (φ : R → K) (P : Problem R) : Problem K :=
  { P with x := fun i j ↦ φ (P.x i j), y := φ ∘ P.y, w := φ ∘ P.w, lam := φ ∘ P.lam }

/-- The same bounds, with their numbers read in `K`. -/
def Bounds.map (φ : R → K) (B : Bounds R) : Bounds K :=
  ⟨φ ∘ B.coef, φ ∘ B.low, φ ∘ B.high, φ B.lower, φ B.upper⟩

end Checker
