/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Analysis.Real.Sqrt
public import Ridge.Basic

/-!
# What weights mean

Every fit is made of weighted sums over the rows. Two data sets that give the same sums therefore
give the same fit, with or without an intercept: this is `Ridge.MapsWeights`.

## Main results

* `Ridge.weightedHat_eq_ridgeHat_sqrt`: weights `w` are rows scaled by `√w`.
* `Ridge.weightedHat_natCast`, `Ridge.fit_natCast`: an integer weight repeats the row.
* `Ridge.weightedHat_subtype`, `Ridge.fit_subtype`: a zero weight drops the row.
-/

@[expose] public section

open Matrix

namespace Ridge

variable {m n p K : Type*} [Fintype m] [Fintype n] [Field K]

/-- `f` sends the weights `v` to the weights `w`: row `i` weighs as much as all its copies
`f ⁻¹' {i}` together. -/
def MapsWeights (f : m → n) (v : m → K) (w : n → K) : Prop :=
  ∀ g : n → K, ∑ k, v k * g (f k) = ∑ i, w i * g i

theorem mapsWeights_equiv (e : m ≃ n) (w : n → K) : MapsWeights e (w ∘ e) w :=
  fun g ↦ e.sum_comp fun i ↦ w i * g i

theorem mapsWeights_repeat (k : n → ℕ) :
    MapsWeights (Sigma.fst : (Σ i, Fin (k i)) → n) 1 fun i ↦ (k i : K) := fun g ↦ by
  simp [Fintype.sum_sigma]

theorem mapsWeights_subtype {s : n → Prop} [DecidablePred s] {w : n → K}
    (h : ∀ i, ¬s i → w i = 0) : MapsWeights (Subtype.val : Subtype s → n) (w ∘ Subtype.val) w :=
  fun g ↦ Fintype.sum_of_injective _ Subtype.val_injective _ _
    (fun i hi ↦ by rw [h i (by simpa using hi), zero_mul]) fun _ ↦ rfl

namespace MapsWeights

variable {f : m → n} {v : m → K} {w : n → K} (h : MapsWeights f v w) (X : Matrix n p K) (y : n → K)
  (l : K)
include h

theorem sum_eq : ∑ k, v k = ∑ i, w i := by simpa using h 1

theorem mean_eq : mean v (y ∘ f) = mean w y := congrArg₂ (· / ·) (h y) h.sum_eq

theorem colMeans_eq : colMeans v (X.submatrix f id) = colMeans w X :=
  funext fun j ↦ h.mean_eq fun i ↦ X i j

variable [Fintype p] [DecidableEq p]

theorem weightedHat_eq : weightedHat (X.submatrix f id) (y ∘ f) v l = weightedHat X y w l := by
  have hA : weightedNormalMatrix (X.submatrix f id) v l = weightedNormalMatrix X w l := by
    ext j k
    simpa [weightedNormalMatrix, mul_apply, mul_left_comm] using h fun i ↦ X i j * X i k
  rw [weightedHat, hA, weightedHat]
  congr 1
  ext j
  simpa [mulVec, dotProduct, mul_left_comm] using h fun i ↦ X i j * y i

theorem slopes_eq : slopes (X.submatrix f id) (y ∘ f) v l = slopes X y w l := by
  rw [slopes, slopes, ← h.weightedHat_eq]
  unfold centerCols center
  rw [h.colMeans_eq, h.mean_eq]
  rfl

theorem intercept_eq : intercept (X.submatrix f id) (y ∘ f) v l = intercept X y w l := by
  rw [intercept, h.slopes_eq, h.colMeans_eq, h.mean_eq, intercept]

theorem predict_eq (x : p → K) :
    predict (X.submatrix f id) (y ∘ f) v l x = predict X y w l x := by
  rw [predict, h.slopes_eq, h.intercept_eq, predict]

end MapsWeights

variable [Fintype p] [DecidableEq p] (X : Matrix n p K) (y : n → K)

/-- The weight `k i` is `k i` copies of row `i`. -/
theorem weightedHat_natCast (k : n → ℕ) (l : K) :
    weightedHat X y (fun i ↦ k i) l =
      ridgeHat (X.submatrix (Sigma.fst : (Σ i, Fin (k i)) → n) id) (y ∘ Sigma.fst) l := by
  rw [← (mapsWeights_repeat k).weightedHat_eq, weightedHat_one]

/-- With an intercept too, the weight `k i` is `k i` copies of row `i`. -/
theorem fit_natCast (k : n → ℕ) (l : K) :
    let copy : (Σ i, Fin (k i)) → n := Sigma.fst
    intercept X y (fun i ↦ k i) l = intercept (X.submatrix copy id) (y ∘ copy) 1 l ∧
      slopes X y (fun i ↦ k i) l = slopes (X.submatrix copy id) (y ∘ copy) 1 l :=
  ⟨((mapsWeights_repeat k).intercept_eq X y l).symm, ((mapsWeights_repeat k).slopes_eq X y l).symm⟩

/-- Rows of weight zero may be dropped. -/
theorem weightedHat_subtype {s : n → Prop} [DecidablePred s] {w : n → K} (h : ∀ i, ¬s i → w i = 0)
    (l : K) :
    let keep : Subtype s → n := Subtype.val
    weightedHat (X.submatrix keep id) (y ∘ keep) (w ∘ keep) l = weightedHat X y w l :=
  (mapsWeights_subtype h).weightedHat_eq X y l

/-- With an intercept too, rows of weight zero may be dropped. -/
theorem fit_subtype {s : n → Prop} [DecidablePred s] {w : n → K} (h : ∀ i, ¬s i → w i = 0) (l : K) :
    let keep : Subtype s → n := Subtype.val
    intercept (X.submatrix keep id) (y ∘ keep) (w ∘ keep) l = intercept X y w l ∧
      slopes (X.submatrix keep id) (y ∘ keep) (w ∘ keep) l = slopes X y w l :=
  ⟨(mapsWeights_subtype h).intercept_eq X y l, (mapsWeights_subtype h).slopes_eq X y l⟩

/-- Weights `w` are rows scaled by `√w`. -/
theorem weightedHat_eq_ridgeHat_sqrt (X : Matrix n p ℝ) (y : n → ℝ) {w : n → ℝ} (hw : 0 ≤ w)
    (l : ℝ) :
    weightedHat X y w l = ridgeHat (of fun i j ↦ √(w i) * X i j) (fun i ↦ √(w i) * y i) l := by
  have hsqrt (i : n) (a b : ℝ) : √(w i) * a * (√(w i) * b) = a * (w i * b) := by
    linear_combination a * b * Real.mul_self_sqrt (hw i)
  have hA : normalMatrix (of fun i j ↦ √(w i) * X i j) l = weightedNormalMatrix X w l := by
    ext j k
    simp [normalMatrix, weightedNormalMatrix, mul_apply, hsqrt]
  rw [ridgeHat, hA, weightedHat]
  congr 1
  ext j
  simp [mulVec, dotProduct, hsqrt]

end Ridge
