/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Analysis.InnerProductSpace.GramMatrix
public import Ridge.Kernel

/-!
# The representer theorem

Ridge regression on feature vectors `φ i` in a real inner product space, which need be neither
finite-dimensional nor complete.

## Main results

* `Ridge.representer`: there is one minimiser, and it lies in the span of the feature vectors.
* `Ridge.inner_eq_kernelPredict`: its predictions need only the kernel.
-/

@[expose] public noncomputable section

open Matrix Set
open scoped ComplexOrder RealInnerProductSpace

namespace Ridge

variable {n α E : Type*} [Fintype n] [NormedAddCommGroup E] [InnerProductSpace ℝ E]

/-- The objective `∑ (yᵢ - ⟪φᵢ, f⟫)² + λ‖f‖²`. -/
def featureLoss (φ : n → E) (y : n → ℝ) (l : ℝ) (f : E) : ℝ :=
  ∑ i, (y i - ⟪φ i, f⟫) ^ 2 + l * ‖f‖ ^ 2

/-- The combination of the feature vectors with coefficients `(K + λI)⁻¹y`, where `K` is their Gram
matrix. -/
def featureHat [DecidableEq n] (φ : n → E) (y : n → ℝ) (l : ℝ) : E :=
  ∑ i, ((gram ℝ φ + l • 1)⁻¹ *ᵥ y) i • φ i

variable (φ : n → E) (y : n → ℝ) {l : ℝ}

theorem inner_featureHat [DecidableEq n] (l : ℝ) (v : E) :
    ⟪v, featureHat φ y l⟫ = (fun i ↦ ⟪v, φ i⟫) ⬝ᵥ (gram ℝ φ + l • 1)⁻¹ *ᵥ y := by
  simp only [featureHat, inner_sum, real_inner_smul_right, dotProduct, mul_comm]

theorem featureLoss_featureHat_add [DecidableEq n] (hl : 0 < l) (d : E) :
    featureLoss φ y l (featureHat φ y l + d) =
      featureLoss φ y l (featureHat φ y l) + (∑ i, ⟪φ i, d⟫ ^ 2 + l * ‖d‖ ^ 2) := by
  have hunit : IsUnit (gram ℝ φ + l • 1).det := (isUnit_iff_isUnit_det _).1
    (PosDef.posSemidef_add (posSemidef_gram ℝ φ) (PosDef.one.smul hl)).isUnit
  set a := (gram ℝ φ + l • 1)⁻¹ *ᵥ y with ha
  have hsolve : gram ℝ φ *ᵥ a + l • a = y := by
    have : (gram ℝ φ + l • 1) *ᵥ a = y := by
      rw [ha, mulVec_mulVec, mul_nonsing_inv _ hunit, one_mulVec]
    rwa [add_mulVec, smul_mulVec, one_mulVec] at this
  have hres (i : n) : y i - ⟪φ i, featureHat φ y l⟫ = l * a i := by
    rw [inner_featureHat, sub_eq_iff_eq_add']
    exact (congrFun hsolve i).symm
  have hcross : ⟪featureHat φ y l, d⟫ = ∑ i, a i * ⟪φ i, d⟫ := by
    simp only [featureHat, sum_inner, real_inner_smul_left, ha]
  have hrow (i : n) : (l * a i - ⟪φ i, d⟫) ^ 2 =
      (l * a i) ^ 2 - 2 * l * (a i * ⟪φ i, d⟫) + ⟪φ i, d⟫ ^ 2 := by ring
  simp only [featureLoss, inner_add_right, ← sub_sub, hres, hrow, norm_add_sq_real, hcross,
    Finset.sum_add_distrib, Finset.sum_sub_distrib, ← Finset.mul_sum]
  ring

theorem isMinOn_featureLoss_iff [DecidableEq n] (hl : 0 < l) {f : E} :
    IsMinOn (featureLoss φ y l) univ f ↔ f = featureHat φ y l := by
  have hgap (g : E) : featureLoss φ y l (featureHat φ y l) + l * ‖g - featureHat φ y l‖ ^ 2 ≤
      featureLoss φ y l g := by
    have := featureLoss_featureHat_add φ y hl (g - featureHat φ y l)
    rw [add_sub_cancel] at this
    linarith [Finset.univ.sum_nonneg fun i _ ↦ sq_nonneg ⟪φ i, g - featureHat φ y l⟫]
  rw [isMinOn_univ_iff]
  refine ⟨fun h ↦ ?_, ?_⟩
  · have : ‖f - featureHat φ y l‖ ^ 2 ≤ 0 :=
      nonpos_of_mul_nonpos_right (by linarith [hgap f, h (featureHat φ y l)]) hl
    simpa [sub_eq_zero] using this
  · rintro rfl g
    exact (le_add_of_nonneg_right (mul_nonneg hl.le (sq_nonneg _))).trans (hgap g)

/-- The **representer theorem**. -/
theorem representer (hl : 0 < l) :
    ∃ f ∈ Submodule.span ℝ (range φ), ∀ g, IsMinOn (featureLoss φ y l) univ g ↔ g = f := by
  classical
  exact ⟨featureHat φ y l,
    Submodule.sum_mem _ fun i _ ↦ Submodule.smul_mem _ _ (Submodule.subset_span ⟨i, rfl⟩),
    fun _ ↦ isMinOn_featureLoss_iff φ y hl⟩

/-- The minimiser predicts `k(z)ᵀ(K + λI)⁻¹y` at `z`, where `k a b = ⟪Φ a, Φ b⟫`. -/
theorem inner_eq_kernelPredict [DecidableEq n] (Φ : α → E) (x : n → α) (hl : 0 < l) {f : E}
    (hf : IsMinOn (featureLoss (Φ ∘ x) y l) univ f) (z : α) :
    ⟪Φ z, f⟫ = kernelPredict (fun a b ↦ ⟪Φ a, Φ b⟫) x y l z := by
  rw [(isMinOn_featureLoss_iff _ y hl).1 hf, inner_featureHat]
  rfl

end Ridge
