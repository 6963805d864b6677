/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Ridge.Bayes.ProcessCovariance
public import Ridge.ForMathlib.GaussianKernel

/-!
# Gaussian process regression

On any finite set of points a centred Gaussian process is `N(0, P)`, where `P` is its kernel on
those points. Its values at the points `x i` are observed with independent noise `N(0, S)`.

## Main results

* `Ridge.posterior_process`: the posterior is Gaussian, with mean `Ridge.processGain` times the
  observations and covariance `Ridge.processCov`.
-/

public section

open Matrix MeasureTheory ProbabilityTheory WithLp

namespace Ridge

variable {m n : Type*} [Fintype m] [Fintype n] [DecidableEq m] [DecidableEq n] {P : Matrix m m ℝ}
  (x : n → m) {S : Matrix n n ℝ}

theorem posterior_process (hP : P.PosSemidef) (hS : S.PosDef) :
    let model := gaussianKernel ((1 : Matrix m m ℝ).submatrix x id) S
    ∀ᵐ y ∂(model ∘ₘ multivariateGaussian 0 P), posterior model (multivariateGaussian 0 P) y =
      multivariateGaussian (toLp 2 (processGain P x S *ᵥ ofLp y)) (processCov P x S) := by
  set M := (1 : Matrix m m ℝ).submatrix x id
  have hcross : P * Mᵀ = P.submatrix id x := by ext; simp [M, mul_apply, one_apply]
  have hgram : M * P * Mᵀ = P.submatrix x x := by ext; simp [M, mul_apply, one_apply]
  have hC := posSemidef_processCov x hP hS
  refine (posterior_gaussianKernel M hP hS.posSemidef hC ?_ ?_).symm
  · rw [hgram, hcross, processGain_mul x hP hS]
  · have hPt : Pᵀ = P := hP.1
    rw [hcross, ← show (processCov P x S)ᵀ = _ from hC.1, processCov, transpose_sub, transpose_mul,
      transpose_submatrix, hPt, add_sub_cancel]

end Ridge
