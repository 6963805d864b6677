/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Algebra.Order.Star.Real
public import Mathlib.Analysis.Real.Sqrt
public import Mathlib.LinearAlgebra.Matrix.PosDef

/-!
# The norm of a positive definite matrix

`Matrix.energyNorm M v` is `√(vᵀMv)`. Mathlib has it only as an instance, which would clash with the
sup norm of `n → ℝ`.

## Main results

* `Matrix.PosDef.abs_dotProduct_le`: its dual is the norm of `M⁻¹`.
* `Matrix.PosDef.abs_apply_le`: so it bounds each entry.
-/

@[expose] public noncomputable section

namespace Matrix

variable {n : Type*} [Fintype n] {M : Matrix n n ℝ}

/-- The norm `√(vᵀMv)`. -/
def energyNorm (M : Matrix n n ℝ) (v : n → ℝ) : ℝ := √(v ⬝ᵥ M *ᵥ v)

theorem energyNorm_nonneg (M : Matrix n n ℝ) (v : n → ℝ) : 0 ≤ M.energyNorm v := Real.sqrt_nonneg _

@[simp]
theorem energyNorm_zero (M : Matrix n n ℝ) : M.energyNorm 0 = 0 := by simp [energyNorm]

theorem energyNorm_smul (M : Matrix n n ℝ) {c : ℝ} (hc : 0 ≤ c) (v : n → ℝ) :
    M.energyNorm (c • v) = c * M.energyNorm v := by
  simp only [energyNorm, mulVec_smul, smul_dotProduct, dotProduct_smul, smul_eq_mul, ← mul_assoc]
  rw [Real.sqrt_mul (mul_self_nonneg c), Real.sqrt_mul_self hc]

theorem PosSemidef.energyNorm_sq (hM : M.PosSemidef) (v : n → ℝ) :
    M.energyNorm v ^ 2 = v ⬝ᵥ M *ᵥ v :=
  Real.sq_sqrt (hM.dotProduct_mulVec_nonneg v)

namespace PosDef

variable (hM : M.PosDef)
include hM

theorem energyNorm_pos {v : n → ℝ} (hv : v ≠ 0) : 0 < M.energyNorm v :=
  Real.sqrt_pos.2 (hM.dotProduct_mulVec_pos hv)

/-- A bound on the unit sphere is a bound everywhere. -/
theorem abs_dotProduct_le_of_unit {a : n → ℝ} {c : ℝ} (h : ∀ u, u ⬝ᵥ M *ᵥ u = 1 → |a ⬝ᵥ u| ≤ c)
    (v : n → ℝ) : |a ⬝ᵥ v| ≤ c * M.energyNorm v := by
  obtain rfl | hv := eq_or_ne v 0
  · simp
  have hpos := hM.energyNorm_pos hv
  have := h ((M.energyNorm v)⁻¹ • v) <| by
    rw [← hM.posSemidef.energyNorm_sq, energyNorm_smul _ (by positivity), inv_mul_cancel₀ hpos.ne',
      one_pow]
  rwa [dotProduct_smul, smul_eq_mul, abs_mul, abs_inv, abs_of_pos hpos,
    inv_mul_le_iff₀' hpos] at this

variable [DecidableEq n]

/-- The **Cauchy–Schwarz inequality** between the norms of `M` and `M⁻¹`. -/
theorem dotProduct_sq_le (a v : n → ℝ) : (a ⬝ᵥ v) ^ 2 ≤ (v ⬝ᵥ M *ᵥ v) * (a ⬝ᵥ M⁻¹ *ᵥ a) := by
  obtain ⟨u, rfl⟩ := mulVec_surjective_iff_isUnit.2 hM.isUnit a
  have hMt : Mᵀ = M := hM.1
  have hsymm : u ⬝ᵥ M *ᵥ v = v ⬝ᵥ M *ᵥ u := by rw [← dotProduct_transpose_mulVec, hMt]
  obtain rfl | hv := eq_or_ne v 0
  · simp
  have hpos : 0 < v ⬝ᵥ M *ᵥ v := hM.dotProduct_mulVec_pos hv
  have := hM.posSemidef.dotProduct_mulVec_nonneg ((v ⬝ᵥ M *ᵥ v) • u - (v ⬝ᵥ M *ᵥ u) • v)
  simp only [star_trivial, mulVec_sub, mulVec_smul, sub_dotProduct, dotProduct_sub,
    smul_dotProduct, dotProduct_smul, smul_eq_mul, hsymm] at this
  rw [mulVec_mulVec, nonsing_inv_mul _ ((isUnit_iff_isUnit_det _).1 hM.isUnit), one_mulVec,
    dotProduct_comm _ v, dotProduct_comm _ u]
  exact le_of_mul_le_mul_left (by linarith) hpos

theorem abs_dotProduct_le (a v : n → ℝ) : |a ⬝ᵥ v| ≤ M⁻¹.energyNorm a * M.energyNorm v := by
  refine abs_le_of_sq_le_sq ?_ (mul_nonneg (energyNorm_nonneg ..) (energyNorm_nonneg ..))
  rw [mul_pow, hM.posSemidef.energyNorm_sq, hM.inv.posSemidef.energyNorm_sq, mul_comm]
  exact hM.dotProduct_sq_le a v

theorem abs_apply_le (v : n → ℝ) (j : n) : |v j| ≤ √(M⁻¹ j j) * M.energyNorm v := by
  simpa [energyNorm] using hM.abs_dotProduct_le (Pi.single j 1) v

/-- A bound on `|a ⬝ᵥ v|` that needs only the diagonal of `M⁻¹`. -/
theorem abs_dotProduct_le_sum {a c : n → ℝ} (h : ∀ j, |a j| ≤ c j) (v : n → ℝ) :
    |a ⬝ᵥ v| ≤ (∑ j, c j * √(M⁻¹ j j)) * M.energyNorm v := by
  rw [Finset.sum_mul]
  refine (Finset.abs_sum_le_sum_abs _ _).trans (Finset.sum_le_sum fun j _ ↦ ?_)
  rw [abs_mul, mul_assoc]
  exact mul_le_mul (h j) (hM.abs_apply_le v j) (abs_nonneg _) ((abs_nonneg _).trans (h j))

end PosDef

end Matrix
