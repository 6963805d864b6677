/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Analysis.SpecialFunctions.Pow.Real

/-!
# Powers whose exponents are made of the sizes

## Main results

* `Ridge.rpow_of_sizes`: a power such as `λ ^ (n - p)` is a quotient of natural powers.
-/

public section

namespace Ridge

theorem rpow_of_sizes {x e : ℝ} (n p a b c a' b' c' : ℕ) (hx : 0 < x)
    (he : e = (n * a + p * b + c : ℕ) - (n * a' + p * b' + c' : ℕ)) : 0 < x ∧
    Real.rpow x e = (x ^ n) ^ a * (x ^ p) ^ b * x ^ c / ((x ^ n) ^ a' * (x ^ p) ^ b' * x ^ c') := by
  rw [Real.rpow_eq_pow, he, Real.rpow_sub hx, Real.rpow_natCast, Real.rpow_natCast]
  simp only [hx, pow_add, pow_mul, and_self]

end Ridge
