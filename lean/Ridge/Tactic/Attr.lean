/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Init

/-!
# The simp sets of the tactics

Lean cannot use an attribute in the file that declares it.
-/

public meta section

/-- Rewrites a formula in matrices of fractions as the cast of a formula over `ℚ`. -/
register_simp_attr evaluate_simps

/-- Carries out matrix arithmetic in the bases of a singular value decomposition. -/
register_simp_attr spectral_simps

/-- Lets a formula in matrices act on a vector, one factor after another. -/
register_simp_attr action_simps

/-- Drops the zeros that constants leave in a derivative. -/
register_simp_attr calculus_simps
