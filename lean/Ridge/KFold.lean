/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Data.Finset.Max
public import Ridge.Intercept

/-!
# K-fold cross-validation

A fit depends on the rows only through five weighted sums, `Ridge.rowSums`, and these add over any
split of the rows. So the fit without a fold needs no second pass over the data.

## Main results

* `Ridge.weightedHat_without_fold`, `Ridge.predict_without_fold`: subtracting a fold's sums gives
  the refit without its rows, with no intercept and with one. Equal predictions have equal scores.
* `Ridge.rowSums_without_fold_eq_sum`: adding up the other folds' sums gives the same.
* `Ridge.exists_isGreatest_oneStandardError`: the one-standard-error rule picks one penalty.
-/

@[expose] public noncomputable section

open Matrix

namespace Ridge

variable {n p K : Type*} [Fintype n] [Field K]

/-- The sums `(∑ wᵢ, ∑ wᵢxᵢ, ∑ wᵢyᵢ, XᵀWX, XᵀWy)`. -/
def rowSums (X : Matrix n p K) (y w : n → K) : K × (p → K) × K × Matrix p p K × (p → K) :=
  ∑ i, w i • (1, X i, y i, vecMulVec (X i) (X i), y i • X i)

variable (X : Matrix n p K) (y w : n → K) (l : K) (fold : n → Prop) [DecidablePred fold]

theorem rowSums_eq : rowSums X y w =
    (∑ i, w i, w ᵥ* X, w ⬝ᵥ y, Xᵀ * of (fun i j ↦ w i * X i j), Xᵀ *ᵥ (w * y)) := by
  ext <;> simp [rowSums, Prod.fst_sum, Prod.snd_sum, vecMul, mulVec, dotProduct, mul_apply,
    Matrix.sum_apply, vecMulVec_apply, mul_comm, mul_left_comm]

/-- The sums of the rows outside a fold are those of all rows less the fold's. -/
theorem rowSums_without_fold :
    let out : {i // fold i} → n := Subtype.val
    let keep : {i // ¬fold i} → n := Subtype.val
    rowSums (X.submatrix keep id) (y ∘ keep) (w ∘ keep) =
      rowSums X y w - rowSums (X.submatrix out id) (y ∘ out) (w ∘ out) :=
  eq_sub_of_add_eq' <| Fintype.sum_subtype_add_sum_subtype fold
    fun i ↦ w i • ((1 : K), X i, y i, vecMulVec (X i) (X i), y i • X i)

/-- They are also the total of the other folds' sums, which involves no cancellation. -/
theorem rowSums_without_fold_eq_sum {ι : Type*} [Fintype ι] [DecidableEq ι] (label : n → ι)
    (k : ι) :
    let out (a : ι) : {i // label i = a} → n := Subtype.val
    let keep : {i // ¬label i = k} → n := Subtype.val
    rowSums (X.submatrix keep id) (y ∘ keep) (w ∘ keep) =
      ∑ a ∈ Finset.univ.erase k, rowSums (X.submatrix (out a) id) (y ∘ out a) (w ∘ out a) := by
  intro out keep
  rw [Finset.sum_erase_eq_sub (Finset.mem_univ k)]
  refine (rowSums_without_fold X y w (label · = k)).trans (congrArg (· - _) ?_)
  exact (Fintype.sum_fiberwise label
    fun i ↦ w i • ((1 : K), X i, y i, vecMulVec (X i) (X i), y i • X i)).symm

variable [Fintype p] [DecidableEq p]

/-- The prediction at `x` of the fit with an intercept, from the sums alone. -/
def predictFromSums : K × (p → K) × K × Matrix p p K × (p → K) → K → (p → K) → K
  | (s, sx, sy, sxx, sxy), l, x =>
    sy / s + (x - s⁻¹ • sx) ⬝ᵥ (sxx - s⁻¹ • vecMulVec sx sx + l • 1)⁻¹ *ᵥ (sxy - (sy / s) • sx)

/-- Subtracting a fold's share from `XᵀWX` and `XᵀWy` is refitting without its rows. -/
theorem weightedHat_without_fold :
    let out : {i // fold i} → n := Subtype.val
    let keep : {i // ¬fold i} → n := Subtype.val
    weightedHat (X.submatrix keep id) (y ∘ keep) (w ∘ keep) l =
      (weightedNormalMatrix X w l - weightedNormalMatrix (X.submatrix out id) (w ∘ out) 0)⁻¹ *ᵥ
        (Xᵀ *ᵥ (w * y) - (X.submatrix out id)ᵀ *ᵥ (w ∘ out * y ∘ out)) := by
  have h := rowSums_without_fold X y w fold
  simp only [rowSums_eq, Prod.mk_sub_mk, Prod.mk.injEq] at h
  obtain ⟨-, -, -, hxx, hxy⟩ := h
  simp only [weightedHat, weightedNormalMatrix, hxx, hxy, zero_smul, add_zero, sub_add_eq_add_sub]

variable {w}

theorem predict_eq_predictFromSums (hs : ∑ i, w i ≠ 0) :
    predict X y w l = predictFromSums (rowSums X y w) l := by
  have hmean : colMeans w X = (∑ i, w i)⁻¹ • (w ᵥ* X) := funext fun j ↦ div_eq_inv_mul _ _
  have hcov (u v : n → K) : ∑ i, center w u i * (w i * center w v i) =
      ∑ i, u i * (w i * v i) - (∑ i, w i)⁻¹ * ((w ⬝ᵥ u) * (w ⬝ᵥ v)) := by
    have h (i : n) : center w u i * (w i * center w v i) =
        u i * (w i * v i) - w i * u i * mean w v - w i * center w v i * mean w u := by
      simp only [center]
      ring
    have h0 : ∑ i, w i * center w v i = 0 := dotProduct_center v hs
    simp only [h, Finset.sum_sub_distrib, ← Finset.sum_mul, h0]
    simp only [mean, dotProduct]
    ring
  ext x
  rw [predict_eq, rowSums_eq, predictFromSums, hmean, slopes, weightedHat, weightedNormalMatrix]
  congr 3
  · congr 2
    ext j k
    exact hcov (X · j) (X · k)
  · ext j
    refine (hcov (X · j) y).trans (congrArg (_ - ·) ?_)
    change _ = w ⬝ᵥ y / _ * (w ⬝ᵥ (X · j))
    ring

/-- With an intercept too, subtracting a fold's sums is refitting without its rows. -/
theorem predict_without_fold (hs : ∑ i : {i // ¬fold i}, w i ≠ 0) :
    let out : {i // fold i} → n := Subtype.val
    let keep : {i // ¬fold i} → n := Subtype.val
    predict (X.submatrix keep id) (y ∘ keep) (w ∘ keep) l =
      predictFromSums (rowSums X y w - rowSums (X.submatrix out id) (y ∘ out) (w ∘ out)) l :=
  (predict_eq_predictFromSums _ _ l hs).trans <|
    congrArg (predictFromSums · l) (rowSums_without_fold X y w fold)

/-- The **one-standard-error rule**: some penalty of the grid is the largest whose score is within
`se` of that of `best`, and it shrinks at least as much as `best` does. -/
theorem exists_isGreatest_oneStandardError [LinearOrder K] [IsStrictOrderedRing K] {grid : Finset K}
    (score : K → K) {best se : K} (hbest : best ∈ grid) (hse : 0 ≤ se) :
    ∃ l, IsGreatest {l | l ∈ grid ∧ score l ≤ score best + se} l ∧ best ≤ l := by
  have hmem : best ∈ {l ∈ grid | score l ≤ score best + se} := by simp [hbest, hse]
  exact ⟨_, by simpa using Finset.isGreatest_max' _ ⟨best, hmem⟩, Finset.le_max' _ _ hmem⟩

end Ridge
