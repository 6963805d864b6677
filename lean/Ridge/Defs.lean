/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.LinearAlgebra.Matrix.NonsingularInverse
public import Ridge.ForMathlib.SqNorm

/-!
# Ridge regression: definitions

Throughout the library the design `X : Matrix n p K` has one row for each observation, `y` is the
response, `l` is the penalty `λ`, and `w` holds the weights of the observations.

## Main definitions

* `Ridge.loss`, `ridgeHat`: the objective `‖y - Xβ‖² + λ‖β‖²` and the estimator `(XᵀX + λI)⁻¹Xᵀy`.
* `Ridge.weightedLoss`, `Ridge.weightedHat`: the same with weights.
* `Ridge.affineLoss`, `Ridge.slopes`, `Ridge.intercept`: the same with weights and an unpenalised
  intercept.

The estimators are defined by their formulas. That they minimise the objectives is proved in
`Ridge.Basic`, `Ridge.Weighted` and `Ridge.Intercept`.
-/

@[expose] public noncomputable section

open Matrix

variable {n p K : Type*} [Fintype n] [Fintype p] [DecidableEq p] [Field K]

/-! ### The plain model -/

/-- The ridge objective `J(β) = ‖y - Xβ‖² + λ‖β‖²`, in the Euclidean norm. -/
def Ridge.loss (X : Matrix n p K) (y : n → K) (l : K) (β : p → K) : K :=
  sqNorm (y - X *ᵥ β) + l * sqNorm β

/-- The matrix `A = XᵀX + λI` of the normal equations. -/
def Ridge.normalMatrix (X : Matrix n p K) (l : K) : Matrix p p K := Xᵀ * X + l • 1

/-- The ridge estimator `(XᵀX + λI)⁻¹Xᵀy`. -/
def ridgeHat (X : Matrix n p K) (y : n → K) (l : K) : p → K :=
  (Ridge.normalMatrix X l)⁻¹ *ᵥ Xᵀ *ᵥ y

namespace Ridge

/-- The hat matrix `H = X(XᵀX + λI)⁻¹Xᵀ`, which sends the response to the fitted values. -/
def hatMatrix (X : Matrix n p K) (l : K) : Matrix n n K := X * (normalMatrix X l)⁻¹ * Xᵀ

/-- The defect `g(β) = Xᵀ(y - Xβ) - λβ` of `β` in the normal equations. -/
def defect (X : Matrix n p K) (y : n → K) (l : K) (β : p → K) : p → K :=
  Xᵀ *ᵥ (y - X *ᵥ β) - l • β

/-! ### Weights -/

/-- The weighted objective `∑ wᵢ(yᵢ - xᵢβ)² + λ‖β‖²`. -/
def weightedLoss (X : Matrix n p K) (y w : n → K) (l : K) (β : p → K) : K :=
  ∑ i, w i * (y i - X i ⬝ᵥ β) ^ 2 + l * sqNorm β

/-- The matrix `XᵀWX + λI` of the weighted normal equations. -/
def weightedNormalMatrix (X : Matrix n p K) (w : n → K) (l : K) : Matrix p p K :=
  Xᵀ * of (fun i j ↦ w i * X i j) + l • 1

/-- The weighted ridge estimator `(XᵀWX + λI)⁻¹XᵀWy`. -/
def weightedHat (X : Matrix n p K) (y w : n → K) (l : K) : p → K :=
  (weightedNormalMatrix X w l)⁻¹ *ᵥ Xᵀ *ᵥ (w * y)

/-- The defect `XᵀW(y - Xβ) - λβ` of `β` in the weighted normal equations. -/
def weightedDefect (X : Matrix n p K) (y w : n → K) (l : K) (β : p → K) : p → K :=
  Xᵀ *ᵥ (w * (y - X *ᵥ β)) - l • β

/-! ### Weights and an intercept -/

/-- The weighted mean `∑ wᵢyᵢ / ∑ wᵢ`. The plain mean is `mean 1`. -/
def mean (w y : n → K) : K := w ⬝ᵥ y / ∑ i, w i

/-- The weighted mean of each column. -/
def colMeans (w : n → K) (X : Matrix n p K) : p → K := fun j ↦ mean w fun i ↦ X i j

/-- A vector less its weighted mean. -/
def center (w y : n → K) : n → K := fun i ↦ y i - mean w y

/-- A matrix less its weighted column means. -/
def centerCols (w : n → K) (X : Matrix n p K) : Matrix n p K :=
  of fun i j ↦ X i j - colMeans w X j

/-- The objective `∑ wᵢ(yᵢ - b - xᵢβ)² + λ‖β‖²`, in which the intercept `b` is not penalised. -/
def affineLoss (X : Matrix n p K) (y w : n → K) (l b : K) (β : p → K) : K :=
  ∑ i, w i * (y i - b - X i ⬝ᵥ β) ^ 2 + l * sqNorm β

/-- The coefficients of a fit with an intercept: weighted ridge on centred data. -/
def slopes (X : Matrix n p K) (y w : n → K) (l : K) : p → K :=
  weightedHat (centerCols w X) (center w y) w l

/-- The fitted intercept: the mean response less the slopes' prediction at the mean row. -/
def intercept (X : Matrix n p K) (y w : n → K) (l : K) : K :=
  mean w y - colMeans w X ⬝ᵥ slopes X y w l

/-- The prediction at `x` of a fit with an intercept. -/
def predict (X : Matrix n p K) (y w : n → K) (l : K) (x : p → K) : K :=
  intercept X y w l + x ⬝ᵥ slopes X y w l

end Ridge
