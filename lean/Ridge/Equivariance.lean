/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Ridge.Intercept
public import Ridge.SampleWeights

/-!
# How the estimator follows a change of the data

## Main results

* `Ridge.isLinearMap_ridgeHat`: it is linear in the response.
* `Ridge.ridgeHat_submatrix_equiv`: the order of the rows does not matter.
* `Ridge.ridgeHat_mul_orthogonal`: it follows an orthogonal map of the columns.
* `Ridge.ridgeHat_smul_design`: scaling `X` by `c` and `λ` by `c²` divides it by `c`.
-/

public section

open Matrix

namespace Ridge

variable {m n p K : Type*} [Fintype m] [Fintype n] [Fintype p] [DecidableEq p] [Field K]
  (X : Matrix n p K) (y : n → K)

theorem isLinearMap_ridgeHat (l : K) : IsLinearMap K fun y ↦ ridgeHat X y l where
  map_add y z := by simp only [ridgeHat, mulVec_add]
  map_smul c y := by simp only [ridgeHat, mulVec_smul]

theorem ridgeHat_submatrix_equiv (e : m ≃ n) (l : K) :
    ridgeHat (X.submatrix e id) (y ∘ e) l = ridgeHat X y l := by
  simpa using (mapsWeights_equiv e (1 : n → K)).weightedHat_eq X y l

variable [LinearOrder K] [IsStrictOrderedRing K] {l : K} {Q : Matrix p p K}

theorem ridgeHat_mul_orthogonal (hl : 0 < l) (hQ : Q * Qᵀ = 1) :
    ridgeHat (X * Q) y l = Qᵀ *ᵥ ridgeHat X y l := by
  rw [ridgeHat_eq_iff _ _ hl, mulVec_mulVec, Matrix.mul_assoc, hQ, Matrix.mul_one, transpose_mul,
    ← mulVec_mulVec, transpose_mulVec_residual X y hl, mulVec_smul]

theorem ridgeHat_smul_design (hl : 0 < l) {c : K} (hc : c ≠ 0) :
    ridgeHat (c • X) y (c ^ 2 * l) = c⁻¹ • ridgeHat X y l := by
  rw [ridgeHat_eq_iff _ _ (by positivity), transpose_smul, smul_mulVec, smul_mulVec, mulVec_smul,
    smul_inv_smul₀ hc, transpose_mulVec_residual X y hl, smul_smul, smul_smul]
  congr 1
  field_simp

/-- With an intercept and weights, an orthogonal map of the columns changes no prediction. -/
theorem predict_mul_orthogonal {w : n → K} (hw : 0 ≤ w) (hs : 0 < ∑ i, w i) (hl : 0 < l)
    (hQ : Q * Qᵀ = 1) (x : p → K) : predict (X * Q) y w l (x ᵥ* Q) = predict X y w l x := by
  have hdot (x β : p → K) : x ᵥ* Q ⬝ᵥ Qᵀ *ᵥ β = x ⬝ᵥ β := by
    rw [dotProduct_mulVec, vecMul_vecMul, hQ, vecMul_one]
  obtain ⟨h0, h1⟩ := (affine_normal_equations_iff X y hw hs hl).2 ⟨rfl, rfl⟩
  obtain ⟨hb, hβ⟩ := eq_slopes_of_normal_equations (X * Q) y (b := intercept X y w l)
    (β := Qᵀ *ᵥ slopes X y w l) hw hs hl (by simpa only [mul_apply_eq_vecMul, hdot] using h0)
    (by simp only [mul_apply_eq_vecMul, hdot, transpose_mul, ← mulVec_mulVec, h1, mulVec_smul])
  rw [predict, ← hb, ← hβ, hdot, predict]

end Ridge
