/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Algebra.Order.Star.Real
public import Mathlib.Analysis.Matrix.PosDef
public import Ridge.Basic

/-!
# The penalty improves conditioning

## Main results

* `Ridge.spectrum_normalMatrix`, `Ridge.roots_charpoly_normalMatrix`: the eigenvalues of `XᵀX + λI`
  are those of `XᵀX` plus `λ`, with the same multiplicities.
* `Ridge.antitoneOn_conditionNumber`: so its condition number never rises with `λ`.
-/

@[expose] public section

open Matrix Set

namespace Ridge

variable {n p K : Type*} [Fintype n] [Fintype p] [DecidableEq p] [Field K]

theorem spectrum_normalMatrix (X : Matrix n p K) (l : K) :
    spectrum K (normalMatrix X l) = (· + l) '' spectrum K (Xᵀ * X) := by
  rw [normalMatrix, ← Algebra.algebraMap_eq_smul_one, ← spectrum.add_singleton_eq, add_singleton]

theorem roots_charpoly_normalMatrix (X : Matrix n p K) (l : K) :
    (normalMatrix X l).charpoly.roots = (Xᵀ * X).charpoly.roots.map (· + l) := by
  have : normalMatrix X l = Xᵀ * X - scalar p (-l) := by
    rw [map_neg, sub_neg_eq_add, normalMatrix, smul_one_eq_diagonal, scalar_apply]
  rw [this, charpoly_sub_scalar]
  simpa using (Xᵀ * X).charpoly.roots_comp_C_mul_X_add_C 1 (-l) isUnit_one

/-- The condition number of a positive definite matrix: its largest eigenvalue over its least. -/
noncomputable def conditionNumber (A : Matrix p p ℝ) : ℝ :=
  sSup (spectrum ℝ A) / sInf (spectrum ℝ A)

theorem antitoneOn_conditionNumber (X : Matrix n p ℝ) :
    AntitoneOn (fun l ↦ conditionNumber (normalMatrix X l)) (Ioi 0) := by
  intro l (hl : 0 < l) m (hm : 0 < m) h
  simp only [conditionNumber, spectrum_normalMatrix]
  obtain he | hne := (spectrum ℝ (Xᵀ * X)).eq_empty_or_nonempty
  · simp [he]
  have hfin := (Xᵀ * X).finite_spectrum
  have hG : (Xᵀ * X).PosSemidef := posSemidef_conjTranspose_mul_self X
  have h₀ : 0 ≤ sInf (spectrum ℝ (Xᵀ * X)) := le_csInf hne <| by
    simpa [hG.1.spectrum_real_eq_range_eigenvalues] using hG.eigenvalues_nonneg
  have h₁ := csInf_le_csSup hne hfin.bddBelow hfin.bddAbove
  have hsup (c : ℝ) := (OrderIso.addRight c).map_csSup' hne hfin.bddAbove
  have hinf (c : ℝ) := (OrderIso.addRight c).map_csInf' hne hfin.bddBelow
  simp only [OrderIso.addRight_apply] at hsup hinf
  simp only [← hsup, ← hinf]
  rw [div_le_div_iff₀ (by positivity) (by positivity)]
  linarith [mul_nonneg (sub_nonneg.2 h) (sub_nonneg.2 h₁)]

end Ridge
