/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Analysis.InnerProductSpace.PiL2
public import Ridge.ForMathlib.SqNorm

/-!
# The Euclidean norm of a real vector

`‖toLp 2 v‖` is the Euclidean norm of `v : n → ℝ`. This file relates it to `Matrix.sqNorm` and to
the dot product.
-/

public section

open WithLp

namespace Matrix

variable {n : Type*} [Fintype n]

theorem norm_toLp_sq (v : n → ℝ) : ‖toLp 2 v‖ ^ 2 = sqNorm v := by
  simp [EuclideanSpace.norm_sq_eq, sqNorm_eq_sum]

theorem norm_toLp_eq_sqrt (v : n → ℝ) : ‖toLp 2 v‖ = √(sqNorm v) := by
  rw [← norm_toLp_sq, Real.sqrt_sq (norm_nonneg _)]

theorem abs_apply_le_norm_toLp (v : n → ℝ) (i : n) : |v i| ≤ ‖toLp 2 v‖ :=
  PiLp.norm_apply_le (toLp 2 v) i

theorem dotProduct_le_norm_mul_norm (u v : n → ℝ) : u ⬝ᵥ v ≤ ‖toLp 2 u‖ * ‖toLp 2 v‖ := by
  refine le_of_sq_le_sq ?_ (by positivity)
  rw [mul_pow, norm_toLp_sq, norm_toLp_sq]
  exact dotProduct_sq_le u v

end Matrix
