/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Analysis.Calculus.Gradient.Basic
public import Mathlib.Analysis.Convex.Deriv
public import Mathlib.Analysis.InnerProductSpace.Calculus

/-!
# Any convex loss with a ridge penalty

A convex loss lies above its tangents, so the penalised objective lies above a parabola at each
point. Existence, uniqueness and the error bound all follow from that.

## Main results

* `Ridge.exists_isMinOn_convex_add_penalty`: `L β + λ‖β‖²` has one minimiser, and any `β` is within
  `‖∇f β‖ / (2λ)` of it.
-/

public section

open Set
open scoped Gradient RealInnerProductSpace

namespace Ridge

variable {E : Type*} [NormedAddCommGroup E] [InnerProductSpace ℝ E] [FiniteDimensional ℝ E]
  {L : E → ℝ} {l : ℝ}

theorem add_inner_gradient_add_le (hL : ConvexOn ℝ univ L) (hd : Differentiable ℝ L) (l : ℝ)
    (β γ : E) :
    let f (β : E) := L β + l * ‖β‖ ^ 2
    f β + ⟪∇ f β, γ - β⟫ + l * ‖γ - β‖ ^ 2 ≤ f γ := by
  intro f
  have hf : HasFDerivAt f _ β :=
    (hd β).hasFDerivAt.add ((hasStrictFDerivAt_norm_sq β).hasFDerivAt.const_mul l)
  have tangent : fderiv ℝ L β (γ - β) ≤ L γ - L β := by
    simpa [slope_def_field] using (hL.comp_affineMap (AffineMap.lineMap β γ)).le_slope_of_hasDerivAt
      (mem_univ _) (mem_univ _) one_pos
      ((hd β).hasFDerivAt.comp_hasDerivAt_of_eq (0 : ℝ) AffineMap.hasDerivAt_lineMap (by simp))
  have hslope : ⟪∇ f β, γ - β⟫ = fderiv ℝ L β (γ - β) + l * (2 * ⟪β, γ - β⟫) := by
    rw [inner_gradient_left, hf.fderiv]
    generalize γ - β = δ
    simp
  have square := norm_add_sq_real β (γ - β)
  rw [add_sub_cancel] at square
  simp only [hslope]
  simp only [f, square]
  linarith

theorem exists_isMinOn_convex_add_penalty (hL : ConvexOn ℝ univ L) (hd : Differentiable ℝ L)
    (hl : 0 < l) :
    let f (β : E) := L β + l * ‖β‖ ^ 2
    ∃ best, (∀ β, IsMinOn f univ β ↔ β = best) ∧ ∀ β, ‖β - best‖ ≤ ‖∇ f β‖ / (2 * l) := by
  intro f
  have above (β γ : E) : f β + ⟪∇ f β, γ - β⟫ + l * ‖γ - β‖ ^ 2 ≤ f γ :=
    add_inner_gradient_add_le hL hd l β γ
  have within {β γ : E} {c : ℝ} (hc : 0 < c) (h : ⟪∇ f β, γ - β⟫ + c * ‖γ - β‖ ^ 2 ≤ 0) :
      ‖γ - β‖ ≤ ‖∇ f β‖ / c := by
    obtain h0 | h0 := (norm_nonneg (γ - β)).eq_or_lt
    · rw [← h0]
      positivity
    refine (le_div_iff₀ hc).2 (le_of_mul_le_mul_right ?_ h0)
    linarith [neg_le_of_abs_le (abs_real_inner_le_norm (∇ f β) (γ - β))]
  have flat {β : E} (h : IsMinOn f univ β) : ∇ f β = 0 := by
    simp [gradient, (h.isLocalMin Filter.univ_mem).fderiv_eq_zero]
  have hcont : Continuous f := hd.continuous.add (by fun_prop)
  obtain ⟨best, hbest⟩ := hcont.exists_forall_le_of_isBounded 0 <|
    (Metric.isBounded_closedBall (x := 0) (r := ‖∇ f 0‖ / l)).subset fun γ (hγ : f γ ≤ f 0) ↦
      mem_closedBall_iff_norm.2 (within hl (by linarith [above 0 γ]))
  rw [← isMinOn_univ_iff] at hbest
  have bound (β : E) : ‖β - best‖ ≤ ‖∇ f β‖ / (2 * l) := by
    have := above best β
    rw [flat hbest, inner_zero_left] at this
    rw [norm_sub_rev] at this ⊢
    exact within (by positivity) (by linarith [above β best])
  exact ⟨best, fun β ↦ ⟨fun h ↦ by simpa [flat h, sub_eq_zero] using bound β, (· ▸ hbest)⟩, bound⟩

end Ridge
