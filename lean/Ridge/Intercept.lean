/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Tactic.FieldSimp
public import Ridge.Basic

/-!
# An unpenalised intercept

Fitting an intercept is ridge on centred data, with the intercept read off from the means. All
results allow weights `w ≥ 0` of positive total, and the means are then weighted; `w = 1` on at
least one row is the unweighted case.

## Main results

* `Ridge.isMinOn_affineLoss_iff`: `Ridge.intercept` and `Ridge.slopes` are the only minimiser.
* `Ridge.affine_normal_equations_iff`: they are the only solution of the normal equations.
* `Ridge.slopes_shift`, `Ridge.intercept_shift`: shifting `y` or a column moves only the intercept.
-/

public section

open Matrix Set

namespace Ridge

variable {n p K : Type*} [Fintype n] [Field K]

/-! ### Means and centring -/

section Field

variable (X : Matrix n p K) (y : n → K) {w : n → K}

theorem mean_one : mean 1 y = (∑ i, y i) / Fintype.card n := by
  simp [mean, one_dotProduct]

theorem mean_const_mul (w : n → K) (c : K) : mean w (fun i ↦ c * y i) = c * mean w y := by
  rw [mean, mean, ← mul_div_assoc, ← smul_eq_mul c, ← dotProduct_smul]
  rfl

theorem mean_add_const (hs : ∑ i, w i ≠ 0) (c : K) : mean w (fun i ↦ y i + c) = mean w y + c := by
  simp only [mean, dotProduct, mul_add, Finset.sum_add_distrib, ← Finset.sum_mul]
  field_simp

theorem center_add_const (hs : ∑ i, w i ≠ 0) (c : K) :
    center w (fun i ↦ y i + c) = center w y := by
  ext i
  simp [center, mean_add_const y hs]

theorem dotProduct_sub_const (hs : ∑ i, w i ≠ 0) (b : K) :
    (w ⬝ᵥ fun i ↦ y i - b) = (∑ i, w i) * (mean w y - b) := by
  simp only [mean, dotProduct, mul_sub, Finset.sum_sub_distrib, ← Finset.sum_mul,
    mul_div_cancel₀ _ hs]

theorem dotProduct_center (hs : ∑ i, w i ≠ 0) : w ⬝ᵥ center w y = 0 :=
  (dotProduct_sub_const y hs _).trans (by rw [sub_self, mul_zero])

/-- The mean square about `b` is that about the mean, plus the squared distance between the two. -/
theorem sum_mul_sub_sq (hs : ∑ i, w i ≠ 0) (b : K) :
    ∑ i, w i * (y i - b) ^ 2 = ∑ i, w i * center w y i ^ 2 + (∑ i, w i) * (b - mean w y) ^ 2 := by
  have h (i : n) : w i * (y i - b) ^ 2 = w i * center w y i ^ 2 + w i * (b - mean w y) ^ 2
      + w i * center w y i * (2 * (mean w y - b)) := by
    rw [center]
    ring
  have h0 : ∑ i, w i * center w y i = 0 := dotProduct_center y hs
  simp only [h, Finset.sum_add_distrib, ← Finset.sum_mul, h0, zero_mul, add_zero]

theorem centerCols_row (w : n → K) (i : n) : centerCols w X i = X i - colMeans w X := rfl

theorem centerCols_transpose_mulVec (w u : n → K) :
    (centerCols w X)ᵀ *ᵥ u = Xᵀ *ᵥ u - (∑ i, u i) • colMeans w X := by
  ext j
  simp [centerCols, mulVec, dotProduct, sub_mul, ← Finset.mul_sum, mul_comm (∑ i, u i)]

theorem colMeans_shift (hs : ∑ i, w i ≠ 0) (a : p → K) :
    colMeans w (of fun i j ↦ X i j + a j) = colMeans w X + a :=
  funext fun j ↦ mean_add_const (fun i ↦ X i j) hs (a j)

theorem centerCols_shift (hs : ∑ i, w i ≠ 0) (a : p → K) :
    centerCols w (of fun i j ↦ X i j + a j) = centerCols w X := by
  ext i j
  simp [centerCols, colMeans_shift X hs]

variable [Fintype p]

theorem mean_residual (w : n → K) (β : p → K) :
    mean w (y - X *ᵥ β) = mean w y - colMeans w X ⬝ᵥ β := by
  have : colMeans w X = (∑ i, w i)⁻¹ • (w ᵥ* X) := funext fun j ↦ div_eq_inv_mul _ _
  rw [this, smul_dotProduct, ← dotProduct_mulVec, mean, mean, dotProduct_sub, smul_eq_mul]
  ring

theorem center_residual (w : n → K) (β : p → K) :
    center w (y - X *ᵥ β) = center w y - centerCols w X *ᵥ β := by
  ext i
  change y i - X i ⬝ᵥ β - mean w (y - X *ᵥ β) = y i - mean w y - centerCols w X i ⬝ᵥ β
  rw [mean_residual, centerCols_row, sub_dotProduct]
  ring

/-- The objective splits into ridge on centred data and a square that the intercept can cancel. -/
theorem affineLoss_eq (hs : ∑ i, w i ≠ 0) (l b : K) (β : p → K) :
    affineLoss X y w l b β = weightedLoss (centerCols w X) (center w y) w l β
      + (∑ i, w i) * (b - (mean w y - colMeans w X ⬝ᵥ β)) ^ 2 := by
  have h := sum_mul_sub_sq (y - X *ᵥ β) hs b
  rw [center_residual, mean_residual] at h
  simp only [affineLoss, weightedLoss, sub_right_comm _ b]
  rw [add_right_comm]
  exact congrArg (· + l * sqNorm β) h

variable [DecidableEq p] (l : K)

/-- Without weights, the slopes are plain ridge on centred data. -/
theorem slopes_one : slopes X y 1 l = ridgeHat (centerCols 1 X) (center 1 y) l :=
  weightedHat_one ..

theorem predict_eq (w : n → K) (x : p → K) :
    predict X y w l x = mean w y + (x - colMeans w X) ⬝ᵥ slopes X y w l := by
  rw [predict, intercept, sub_dotProduct]
  ring

/-- Adding `c` to the response and `a j` to column `j` leaves the slopes as they were. -/
theorem slopes_shift (hs : ∑ i, w i ≠ 0) (a : p → K) (c : K) :
    slopes (of fun i j ↦ X i j + a j) (fun i ↦ y i + c) w l = slopes X y w l := by
  rw [slopes, centerCols_shift X hs, center_add_const y hs, slopes]

theorem intercept_shift (hs : ∑ i, w i ≠ 0) (a : p → K) (c : K) :
    intercept (of fun i j ↦ X i j + a j) (fun i ↦ y i + c) w l =
      intercept X y w l + c - a ⬝ᵥ slopes X y w l := by
  rw [intercept, slopes_shift X y l hs, colMeans_shift X hs, mean_add_const y hs, add_dotProduct,
    intercept]
  ring

end Field

/-! ### The minimiser -/

variable [Fintype p] [DecidableEq p] [LinearOrder K] [IsStrictOrderedRing K] (X : Matrix n p K)
  (y : n → K) {w : n → K} {l b : K} {β : p → K}

theorem affineLoss_slopes_le (hw : 0 ≤ w) (hs : 0 < ∑ i, w i) (hl : 0 < l) (b : K) (β : p → K) :
    affineLoss X y w l (intercept X y w l) (slopes X y w l) ≤ affineLoss X y w l b β := by
  rw [affineLoss_eq X y hs.ne', affineLoss_eq X y hs.ne', intercept, sub_self]
  exact add_le_add (weightedLoss_weightedHat_le _ _ hw hl β)
    (mul_le_mul_of_nonneg_left (by simpa using sq_nonneg _) hs.le)

/-- The objective with an intercept has one minimiser: ridge on centred data, with the intercept
that puts the fit through the means. -/
theorem isMinOn_affineLoss_iff (hw : 0 ≤ w) (hs : 0 < ∑ i, w i) (hl : 0 < l) :
    IsMinOn (Function.uncurry (affineLoss X y w l)) univ (b, β) ↔
      b = intercept X y w l ∧ β = slopes X y w l := by
  simp only [isMinOn_univ_iff, Prod.forall, Function.uncurry_apply_pair]
  refine ⟨fun h ↦ ?_, fun ⟨hb, hβ⟩ ↦ hb ▸ hβ ▸ affineLoss_slopes_le X y hw hs hl⟩
  have hle (γ : p → K) := h (mean w y - colMeans w X ⬝ᵥ γ) γ
  simp only [affineLoss_eq X y hs.ne', sub_self, zero_pow two_ne_zero, mul_zero, add_zero] at hle
  obtain rfl : β = slopes X y w l :=
    (isMinOn_weightedLoss_iff_eq _ _ hw hl).1 <| isMinOn_univ_iff.2 fun γ ↦
      (le_add_of_nonneg_right (mul_nonneg hs.le (sq_nonneg _))).trans (hle γ)
  have hsq : (b - intercept X y w l) ^ 2 ≤ 0 :=
    nonpos_of_mul_nonpos_right ((add_le_iff_nonpos_right _).1 (hle _)) hs
  exact ⟨sub_eq_zero.1 ((sq_nonpos_iff _).1 hsq), rfl⟩

/-- The **normal equations** with an intercept: the weighted residuals sum to zero, and their
products with the uncentred columns are `λβ`. -/
theorem affine_normal_equations_iff (hw : 0 ≤ w) (hs : 0 < ∑ i, w i) (hl : 0 < l) :
    (w ⬝ᵥ fun i ↦ y i - b - X i ⬝ᵥ β) = 0 ∧ Xᵀ *ᵥ (w * fun i ↦ y i - b - X i ⬝ᵥ β) = l • β ↔
      b = intercept X y w l ∧ β = slopes X y w l := by
  have hr : (fun i ↦ y i - b - X i ⬝ᵥ β) = fun i ↦ (y - X *ᵥ β) i - b :=
    funext fun i ↦ sub_right_comm ..
  have hcentred : Xᵀ *ᵥ (w * center w (y - X *ᵥ β)) = l • β ↔ β = slopes X y w l := by
    have h0 : ∑ i, (w * center w (y - X *ᵥ β)) i = 0 := dotProduct_center _ hs.ne'
    rw [slopes, ← weightedDefect_eq_zero_iff _ _ hw hl, weightedDefect, ← center_residual,
      centerCols_transpose_mulVec, h0, zero_smul, sub_zero, sub_eq_zero]
  rw [hr, dotProduct_sub_const _ hs.ne', mul_eq_zero_iff_left hs.ne', sub_eq_zero]
  constructor
  · rintro ⟨rfl, h⟩
    obtain rfl := hcentred.1 h
    exact ⟨mean_residual .., rfl⟩
  · rintro ⟨hb, hβ⟩
    obtain rfl : mean w (y - X *ᵥ β) = b := by rw [hb, hβ, mean_residual, intercept]
    exact ⟨rfl, hcentred.2 hβ⟩

theorem eq_slopes_of_normal_equations (hw : 0 ≤ w) (hs : 0 < ∑ i, w i) (hl : 0 < l)
    (h0 : (w ⬝ᵥ fun i ↦ y i - b - X i ⬝ᵥ β) = 0)
    (h1 : Xᵀ *ᵥ (w * fun i ↦ y i - b - X i ⬝ᵥ β) = l • β) :
    b = intercept X y w l ∧ β = slopes X y w l :=
  (affine_normal_equations_iff X y hw hs hl).1 ⟨h0, h1⟩

/-- A column that is constant on the rows of nonzero weight gets coefficient `0`. -/
theorem slopes_eq_zero_of_const (hw : 0 ≤ w) (hs : 0 < ∑ i, w i) (hl : 0 < l) {j : p} {c : K}
    (hc : ∀ i, w i ≠ 0 → X i j = c) : slopes X y w l j = 0 := by
  obtain ⟨h0, h1⟩ := (affine_normal_equations_iff X y hw hs hl).2 ⟨rfl, rfl⟩
  generalize (fun i ↦ y i - intercept X y w l - X i ⬝ᵥ slopes X y w l) = r at h0 h1
  have hcol : (Xᵀ *ᵥ (w * r)) j = c * (w ⬝ᵥ r) := by
    rw [dotProduct, Finset.mul_sum]
    refine Finset.sum_congr rfl fun i _ ↦ ?_
    by_cases hi : w i = 0 <;> simp [hi, hc]
  simpa [h0, h1, hl.ne'] using hcol

end Ridge
