/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Algebra.Order.Star.Real
public import Mathlib.LinearAlgebra.Matrix.PosDef
public import Ridge.Kernel

/-!
# The posterior mean and covariance of a Gaussian process, as matrices

`P` is the prior covariance on finitely many points. The points `x i`, which may repeat, are
observed with noise of covariance `S`. `Ridge.Bayes.Process` proves that these formulas are those of
the posterior.

## Main results

* `Ridge.processGain_mulVec`: for `S = λI` the mean is the kernel ridge prediction.
* `Ridge.processCov_apply`, `Ridge.processCov_diag_mem_Icc`: the variance is
  `k(z, z) - k(z)ᵀ(K + S)⁻¹k(z)`, which lies between `0` and `k(z, z)`.
-/

@[expose] public noncomputable section

open Matrix Set

namespace Ridge

variable {m n : Type*} [Fintype n] [DecidableEq n]

/-- The matrix that sends the observations to the posterior mean. Row `z` is `k(z)ᵀ(K + S)⁻¹`. -/
def processGain (P : Matrix m m ℝ) (x : n → m) (S : Matrix n n ℝ) : Matrix m n ℝ :=
  P.submatrix id x * (P.submatrix x x + S)⁻¹

/-- The posterior covariance. -/
def processCov (P : Matrix m m ℝ) (x : n → m) (S : Matrix n n ℝ) : Matrix m m ℝ :=
  P - processGain P x S * P.submatrix x id

variable {P : Matrix m m ℝ} (x : n → m) {S : Matrix n n ℝ}

theorem processGain_mulVec (P : Matrix m m ℝ) (y : n → ℝ) (l : ℝ) :
    processGain P x (l • 1) *ᵥ y = kernelPredict (fun a b ↦ P a b) x y l := by
  rw [processGain, ← mulVec_mulVec]
  rfl

theorem processCov_apply (P : Matrix m m ℝ) (S : Matrix n n ℝ) (z z' : m) :
    processCov P x S z z' =
      P z z' - (fun i ↦ P z (x i)) ⬝ᵥ (P.submatrix x x + S)⁻¹ *ᵥ fun i ↦ P (x i) z' := by
  rw [dotProduct_mulVec]
  rfl

theorem processGain_mul (hP : P.PosSemidef) (hS : S.PosDef) :
    processGain P x S * (P.submatrix x x + S) = P.submatrix id x :=
  nonsing_inv_mul_cancel_right _ _ <|
    (isUnit_iff_isUnit_det _).1 (PosDef.posSemidef_add (hP.submatrix x) hS).isUnit

theorem posSemidef_processCov [Finite m] (hP : P.PosSemidef) (hS : S.PosDef) :
    (processCov P x S).PosSemidef := by
  have := Fintype.ofFinite m
  have hK := PosDef.posSemidef_add (hP.submatrix x) hS
  have := hK.isUnit.invertible
  have hPt : (P.submatrix id x)ᴴ = P.submatrix x id := by rw [conjTranspose_submatrix, hP.1.eq]
  -- It is a Schur complement in the joint covariance of the process and the observations.
  rw [processCov, processGain, ← hPt, ← PosDef.fromBlocks₂₂ _ _ hK, hPt]
  let E : Matrix n (m ⊕ n) ℝ := of fun i ↦ Sum.elim 0 (Pi.single i 1)
  refine (congrArg PosSemidef ?_).mp <|
    (hP.submatrix (Sum.elim id x)).add (hS.posSemidef.conjTranspose_mul_mul_same E)
  ext (a | i) (b | j) <;> simp [E, mul_apply, Pi.single_apply]

/-- Observing the process never raises its variance. -/
theorem processCov_diag_mem_Icc [Finite m] (hP : P.PosSemidef) (hS : S.PosDef) (z : m) :
    processCov P x S z z ∈ Icc 0 (P z z) := by
  refine ⟨(posSemidef_processCov x hP hS).diag_nonneg, ?_⟩
  have hsymm (i : n) : P (x i) z = P z (x i) := hP.1.apply z (x i)
  simpa [processCov_apply, hsymm] using
    (PosDef.posSemidef_add (hP.submatrix x) hS).inv.posSemidef.dotProduct_mulVec_nonneg
      fun i ↦ P z (x i)

end Ridge
