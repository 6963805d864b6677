/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Ridge.Leverage
public import Ridge.SampleWeights

/-!
# Leave-one-out and generalised cross-validation

The fit without row `i` is a real refit, on the rows `{k // k ≠ i}`. Its prediction at row `i` is
the one value that, put in place of `y i`, the full fit reproduces. That is a linear equation, and
solving it gives the leave-one-out formula.

## Main results

* `Ridge.looResidual_eq`, `Ridge.weightedLooResidual_eq`, `Ridge.affineLooResidual_eq`: the
  leave-one-out residual is `(yᵢ - ŷᵢ) / (1 - Hᵢᵢ)`, and the denominator is not zero.
* `Ridge.gcv_hatMatrix_eq`, `Ridge.gcv_affineHatMatrix_eq`: with equal leverages, GCV is the
  leave-one-out mean square.
-/

@[expose] public noncomputable section

open Function Matrix

namespace Ridge

variable {n p K : Type*} [Fintype n] [Fintype p] [DecidableEq p] [Field K]

/-- Generalised cross-validation, `n⁻¹‖y - Hy‖² / (1 - tr H / n)²`, for the hat matrix `H`. -/
def gcv (H : Matrix n n K) (y : n → K) : K :=
  (Fintype.card n : K)⁻¹ * sqNorm (y - H *ᵥ y) / (1 - H.trace / Fintype.card n) ^ 2

theorem gcv_eq_of_diag_eq [CharZero K] {H : Matrix n n K} (h : ∀ i k, H i i = H k k) (y : n → K) :
    gcv H y = (Fintype.card n : K)⁻¹ * ∑ i, ((y i - (H *ᵥ y) i) / (1 - H i i)) ^ 2 := by
  rw [gcv, mul_div_assoc, sqNorm_eq_sum, div_eq_mul_inv, Finset.sum_mul]
  refine congrArg _ (Finset.sum_congr rfl fun i _ ↦ ?_)
  have : Nonempty n := ⟨i⟩
  have htrace : H.trace / Fintype.card n = H i i := by simp [trace, ← h i]
  rw [htrace, div_pow, div_eq_mul_inv, Pi.sub_apply]

variable [DecidableEq n]

/-- The inclusion of the rows other than `i`. -/
abbrev others (i : n) : {k // k ≠ i} → n := Subtype.val

/-- The residual of row `i` in the ridge fit of the other rows. -/
def looResidual (X : Matrix n p K) (y : n → K) (l : K) (i : n) : K :=
  y i - X i ⬝ᵥ ridgeHat (X.submatrix (others i) id) (y ∘ others i) l

/-- The residual of row `i` in the weighted fit of the other rows. -/
def weightedLooResidual (X : Matrix n p K) (y w : n → K) (l : K) (i : n) : K :=
  y i - X i ⬝ᵥ weightedHat (X.submatrix (others i) id) (y ∘ others i) (w ∘ others i) l

/-- The residual of row `i` in the weighted fit, with an intercept, of the other rows. -/
def affineLooResidual (X : Matrix n p K) (y w : n → K) (l : K) (i : n) : K :=
  y i - predict (X.submatrix (others i) id) (y ∘ others i) (w ∘ others i) l (X i)

theorem mapsWeights_others (w : n → K) (i : n) :
    MapsWeights (others i) (w ∘ others i) (update w i 0) := by
  have : w ∘ others i = update w i 0 ∘ others i := funext fun k ↦ (update_of_ne k.2 ..).symm
  rw [this]
  exact mapsWeights_subtype fun k hk ↦ by rw [not_not.1 hk, update_self]

/-- The leave-one-out formula for any linear smoother: `z` is the only value that `H` reproduces
when it is put in place of `y i`. -/
theorem sub_eq_div_of_mulVec_update_eq_iff {H : Matrix n n K} {y : n → K} {i : n} {z : K}
    (h : ∀ t, (H *ᵥ update y i t) i = t ↔ t = z) :
    H i i ≠ 1 ∧ y i - z = (y i - (H *ᵥ y) i) / (1 - H i i) := by
  have hline (t : K) : (H *ᵥ update y i t) i = (H *ᵥ y) i + H i i * (t - y i) := by
    have : update y i t = y + Pi.single i (t - y i) := by
      ext k
      obtain rfl | hk := eq_or_ne k i <;> simp [*]
    rw [this, mulVec_add]
    exact congrArg _ (dotProduct_single ..)
  simp only [hline] at h
  have hz := (h z).2 rfl
  have hne : H i i ≠ 1 := fun h1 ↦ by
    simpa using (h (z + 1)).1 (by linear_combination hz + h1)
  exact ⟨hne, eq_div_of_mul_eq (sub_ne_zero.2 hne.symm) (by linear_combination hz)⟩

omit [Fintype n] in
/-- A row that is fitted exactly has the same weighted residual as a row of weight zero. -/
private theorem mul_update_sub (w y f : n → K) (i : n) :
    w * (update y i (f i) - f) = update w i 0 * (y - f) := by
  ext k
  obtain rfl | hk := eq_or_ne k i <;> simp [*]

variable [LinearOrder K] [IsStrictOrderedRing K] (X : Matrix n p K) (y : n → K) {w : n → K} {l : K}

theorem weightedLooResidual_eq (hw : 0 ≤ w) (hl : 0 < l) (i : n) :
    weightedHatMatrix X w l i i ≠ 1 ∧ weightedLooResidual X y w l i =
      (y i - (weightedHatMatrix X w l *ᵥ y) i) / (1 - weightedHatMatrix X w l i i) := by
  have hw' : 0 ≤ update w i 0 := le_update_iff.2 ⟨le_rfl, fun k _ ↦ hw k⟩
  have hsame {β : p → K} {t : K} (ht : (X *ᵥ β) i = t) :
      β = weightedHat X (update y i t) w l ↔ β = weightedHat X y (update w i 0) l := by
    rw [← weightedDefect_eq_zero_iff _ _ hw hl, ← weightedDefect_eq_zero_iff _ _ hw' hl,
      weightedDefect, weightedDefect, ← ht, mul_update_sub]
  rw [weightedLooResidual, (mapsWeights_others w i).weightedHat_eq]
  refine sub_eq_div_of_mulVec_update_eq_iff fun t ↦ ?_
  rw [weightedHatMatrix_mulVec]
  exact ⟨fun ht ↦ by rw [← (hsame ht).1 rfl]; exact ht.symm,
    fun ht ↦ by rw [← (hsame ht.symm).2 rfl]; exact ht.symm⟩

/-- The **leave-one-out formula**. -/
theorem looResidual_eq (hl : 0 < l) (i : n) :
    hatMatrix X l i i ≠ 1 ∧
      looResidual X y l i = (y i - (hatMatrix X l *ᵥ y) i) / (1 - hatMatrix X l i i) := by
  simpa [weightedLooResidual, looResidual] using weightedLooResidual_eq X y zero_le_one hl i

/-- The **leave-one-out formula** with an intercept and weights. -/
theorem affineLooResidual_eq (hw : 0 ≤ w) (hl : 0 < l) {i : n} (hs : 0 < ∑ k, w (others i k)) :
    affineHatMatrix X w l i i ≠ 1 ∧ affineLooResidual X y w l i =
      (y i - predict X y w l (X i)) / (1 - affineHatMatrix X w l i i) := by
  have hw' : 0 ≤ update w i 0 := le_update_iff.2 ⟨le_rfl, fun k _ ↦ hw k⟩
  have hs' : 0 < ∑ k, update w i 0 k := hs.trans_eq (mapsWeights_others w i).sum_eq
  have hall : 0 < ∑ k, w k :=
    hs'.trans_le (Finset.sum_le_sum fun k _ ↦ update_le_self_iff.2 (hw i) k)
  have hsame {b t : K} {β : p → K} (ht : b + X i ⬝ᵥ β = t) :
      b = intercept X (update y i t) w l ∧ β = slopes X (update y i t) w l ↔
        b = intercept X y (update w i 0) l ∧ β = slopes X y (update w i 0) l := by
    have hr : (w * fun k ↦ update y i t k - b - X k ⬝ᵥ β) =
        update w i 0 * fun k ↦ y k - b - X k ⬝ᵥ β := by
      simp only [sub_sub, ← ht]
      exact mul_update_sub w y (fun k ↦ b + X k ⬝ᵥ β) i
    rw [← affine_normal_equations_iff _ _ hw hall hl, ← affine_normal_equations_iff _ _ hw' hs' hl,
      hr]
    exact and_congr_left' (Eq.congr_left (Fintype.sum_congr _ _ (congrFun hr)))
  rw [affineLooResidual, (mapsWeights_others w i).predict_eq,
    ← affineHatMatrix_mulVec X y hall.ne']
  refine sub_eq_div_of_mulVec_update_eq_iff fun t ↦ ?_
  rw [affineHatMatrix_mulVec X _ hall.ne', predict, predict]
  refine ⟨fun ht ↦ ?_, fun ht ↦ ?_⟩
  · obtain ⟨hb, hβ⟩ := (hsame ht).1 ⟨rfl, rfl⟩
    rw [← hb, ← hβ, ht]
  · obtain ⟨hb, hβ⟩ := (hsame ht.symm).2 ⟨rfl, rfl⟩
    rw [← hb, ← hβ, ht]

theorem gcv_hatMatrix_eq (hl : 0 < l) (h : ∀ i k, hatMatrix X l i i = hatMatrix X l k k) :
    gcv (hatMatrix X l) y = (Fintype.card n : K)⁻¹ * ∑ i, looResidual X y l i ^ 2 := by
  simp only [gcv_eq_of_diag_eq h, (looResidual_eq X y hl _).2]

theorem gcv_affineHatMatrix_eq (hw : 0 ≤ w) (hl : 0 < l) (hs : ∀ i, 0 < ∑ k, w (others i k))
    (h : ∀ i k, affineHatMatrix X w l i i = affineHatMatrix X w l k k) :
    gcv (affineHatMatrix X w l) y =
      (Fintype.card n : K)⁻¹ * ∑ i, affineLooResidual X y w l i ^ 2 := by
  rw [gcv_eq_of_diag_eq h]
  refine congrArg _ (Finset.sum_congr rfl fun i _ ↦ ?_)
  have hall : 0 < ∑ k, w k := by
    rw [Fintype.sum_eq_add_sum_subtype_ne w i]
    exact add_pos_of_nonneg_of_pos (hw i) (hs i)
  rw [(affineLooResidual_eq X y hw hl (hs i)).2, affineHatMatrix_mulVec X y hall.ne']

end Ridge
