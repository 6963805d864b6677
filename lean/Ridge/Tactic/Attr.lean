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

/-- Moves terms of rank one to the end of a sum, and turns a relation between vectors or matrices
into relations between their coordinates. -/
register_simp_attr relation_simps

/-- Unfolds the library's definitions, and rewrites real powers and products from the left. -/
register_simp_attr algebra_simps

/-- Shows why `ridge` or `refute` left a derivative or a mean as it was. -/
initialize Lean.registerTraceClass `ridge

/-- Drops the zeros that constants leave in a derivative. -/
register_simp_attr calculus_simps
