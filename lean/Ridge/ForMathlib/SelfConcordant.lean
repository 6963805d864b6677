/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Analysis.Calculus.Deriv.Pow
public import Mathlib.Analysis.Convex.Deriv
public import Mathlib.Analysis.SpecialFunctions.ExpDeriv
public import Mathlib.Topology.Algebra.Module.FiniteDimension

/-!
# Functions whose curvature falls at most exponentially

This is the integrated form of generalised self-concordance: a step `u` leaves at least
`exp (-r u)` of the curvature in every direction. The class is closed under sums and affine changes
of variable, and has the negative log-likelihoods of logistic, multinomial and Poisson regression.

## Main results

* `IsSelfConcordant.convexOn`, `IsSelfConcordant.strictConvexOn`: convexity.
* `IsSelfConcordant.isMinOn_iff`: the minimisers are the stationary points.
* `IsSelfConcordant.add_div_le_slope`: how fast the slope must rise along a ray.
-/

public section

open Real Set

variable {E F : Type*} [NormedAddCommGroup E] [NormedSpace ℝ E] [NormedAddCommGroup F]
  [NormedSpace ℝ F]

/-- At `x` and along `v`, the function `f` has the slope `f' x v` and the curvature `f'' x v ≥ 0`,
of which a step `u` leaves at least `exp (-r u)`. -/
structure IsSelfConcordant (f : E → ℝ) (f' f'' : E → E → ℝ) (r : E → ℝ) : Prop where
  /-- The function is continuous. -/
  continuous : Continuous f
  /-- `f'` is its derivative along lines. -/
  hasDerivAt (x v : E) (t : ℝ) : HasDerivAt (fun s ↦ f (x + s • v)) (f' (x + t • v) v) t
  /-- `f''` is its second derivative along lines. -/
  hasDerivAt_slope (x v : E) (t : ℝ) : HasDerivAt (fun s ↦ f' (x + s • v) v) (f'' (x + t • v) v) t
  /-- The curvature is never negative. -/
  nonneg (x v : E) : 0 ≤ f'' x v
  /-- The curvature falls at most exponentially. -/
  exp_mul_le (x u v : E) : exp (-r u) * f'' x v ≤ f'' (x + u) v

namespace IsSelfConcordant

variable {f g : E → ℝ} {f' f'' g' g'' : E → E → ℝ} {r : E → ℝ}

/-! ### Constructions -/

theorem of_hasDerivAt {f f' f'' : ℝ → ℝ} (hf : ∀ t, HasDerivAt f (f' t) t)
    (hf' : ∀ t, HasDerivAt f' (f'' t) t) (h0 : ∀ t, 0 ≤ f'' t)
    (h : ∀ t s, exp (-|s|) * f'' t ≤ f'' (t + s)) :
    IsSelfConcordant f (fun x v ↦ f' x * v) (fun x v ↦ f'' x * v * v) (|·|) := by
  have line (x v t : ℝ) : HasDerivAt (fun s : ℝ ↦ x + s • v) v t :=
    (hasDerivAt_mul_const v).const_add x
  exact ⟨continuous_iff_continuousAt.2 fun t ↦ (hf t).continuousAt,
    fun x v t ↦ (hf _).comp t (line x v t),
    fun x v t ↦ ((hf' _).comp t (line x v t)).mul_const v,
    fun x v ↦ by linarith [mul_nonneg (h0 x) (mul_self_nonneg v)],
    fun x u v ↦ by linarith [mul_le_mul_of_nonneg_right (h x u) (mul_self_nonneg v)]⟩

theorem mono (hf : IsSelfConcordant f f' f'' r) {r' : E → ℝ} (h : ∀ u, r u ≤ r' u) :
    IsSelfConcordant f f' f'' r' where
  __ := hf
  exp_mul_le x u v := le_trans (by have := hf.nonneg x v; gcongr; exact h u) (hf.exp_mul_le x u v)

theorem add (hf : IsSelfConcordant f f' f'' r) (hg : IsSelfConcordant g g' g'' r) :
    IsSelfConcordant (fun x ↦ f x + g x) (fun x v ↦ f' x v + g' x v)
      (fun x v ↦ f'' x v + g'' x v) r where
  continuous := hf.continuous.add hg.continuous
  hasDerivAt x v t := (hf.hasDerivAt x v t).add (hg.hasDerivAt x v t)
  hasDerivAt_slope x v t := (hf.hasDerivAt_slope x v t).add (hg.hasDerivAt_slope x v t)
  nonneg x v := add_nonneg (hf.nonneg x v) (hg.nonneg x v)
  exp_mul_le x u v := by linarith [hf.exp_mul_le x u v, hg.exp_mul_le x u v]

/-- A weighted sum. The terms of weight `0` need no bound. -/
theorem sum {ι : Type*} [Fintype ι] {f ρ : ι → E → ℝ} {f' f'' : ι → E → E → ℝ} {w : ι → ℝ}
    (hf : ∀ i, IsSelfConcordant (f i) (f' i) (f'' i) (ρ i)) (hw : 0 ≤ w)
    (h : ∀ i, 0 < w i → ∀ u, ρ i u ≤ r u) :
    IsSelfConcordant (fun x ↦ ∑ i, w i * f i x) (fun x v ↦ ∑ i, w i * f' i x v)
      (fun x v ↦ ∑ i, w i * f'' i x v) r where
  continuous := by have (i : ι) := (hf i).continuous; fun_prop
  hasDerivAt x v t := .fun_sum fun i _ ↦ ((hf i).hasDerivAt x v t).const_mul _
  hasDerivAt_slope x v t := .fun_sum fun i _ ↦ ((hf i).hasDerivAt_slope x v t).const_mul _
  nonneg x v := Finset.sum_nonneg fun i _ ↦ mul_nonneg (hw i) ((hf i).nonneg x v)
  exp_mul_le x u v := by
    rw [Finset.mul_sum]
    refine Finset.sum_le_sum fun i _ ↦ ?_
    obtain hi | hi := (show 0 ≤ w i from hw i).eq_or_lt
    · simp [← hi]
    · linarith [mul_le_mul_of_nonneg_left (((hf i).mono (h i hi)).exp_mul_le x u v) hi.le]

theorem comp_affine [FiniteDimensional ℝ F] (hf : IsSelfConcordant f f' f'' r) (L : F →ₗ[ℝ] E)
    (o : E) : IsSelfConcordant (fun x ↦ f (L x + o)) (fun x v ↦ f' (L x + o) (L v))
      (fun x v ↦ f'' (L x + o) (L v)) fun u ↦ r (L u) where
  continuous := hf.continuous.comp (L.continuous_of_finiteDimensional.add continuous_const)
  hasDerivAt x v t := by
    simpa only [map_add, map_smul, add_right_comm _ o] using hf.hasDerivAt (L x + o) (L v) t
  hasDerivAt_slope x v t := by
    simpa only [map_add, map_smul, add_right_comm _ o] using hf.hasDerivAt_slope (L x + o) (L v) t
  nonneg _ _ := hf.nonneg _ _
  exp_mul_le x u v := by
    simpa only [map_add, add_right_comm _ o] using hf.exp_mul_le (L x + o) (L u) (L v)

/-- Half the square of a linear form, whose curvature never falls. -/
theorem sq_div_two [FiniteDimensional ℝ E] (L : E →ₗ[ℝ] ℝ) :
    IsSelfConcordant (fun x ↦ L x ^ 2 / 2) (fun x v ↦ L x * L v) (fun _ v ↦ L v * L v) 0 := by
  have h := (of_hasDerivAt (f := fun t ↦ t ^ 2 / 2) (f' := fun t ↦ t) (f'' := fun _ ↦ 1)
    (fun t ↦ by simpa using (hasDerivAt_pow 2 t).div_const 2) hasDerivAt_id' (by simp)
    (by simp)).comp_affine L 0
  simp only [add_zero, one_mul] at h
  exact { h with exp_mul_le := by simp }

/-! ### Convexity -/

variable (hf : IsSelfConcordant f f' f'' r)
include hf

theorem convexOn : ConvexOn ℝ univ f := by
  refine ⟨convex_univ, fun x _ y _ a b ha hb hab ↦ ?_⟩
  have line : ConvexOn ℝ univ fun s : ℝ ↦ f (x + s • (y - x)) := by
    refine Monotone.convexOn_univ_of_deriv (fun t ↦ (hf.hasDerivAt _ _ t).differentiableAt) ?_
    rw [funext fun t ↦ (hf.hasDerivAt x (y - x) t).deriv]
    exact monotone_of_hasDerivAt_nonneg (hf.hasDerivAt_slope _ _) fun _ ↦ hf.nonneg _ _
  rw [show a • x + b • y = x + b • (y - x) by rw [eq_sub_of_add_eq hab]; module]
  simpa using line.2 (mem_univ 0) (mem_univ 1) ha hb hab

/-- Curvature that is positive at one point is positive everywhere. -/
theorem strictConvexOn {θ : E} (h : ∀ v ≠ 0, 0 < f'' θ v) : StrictConvexOn ℝ univ f := by
  refine ⟨convex_univ, fun x _ y _ hxy a b ha hb hab ↦ ?_⟩
  have hpos (z : E) : 0 < f'' z (y - x) := by
    simpa using (mul_pos (exp_pos _) (h _ (sub_ne_zero.2 hxy.symm))).trans_le
      (hf.exp_mul_le θ (z - θ) (y - x))
  have line : StrictConvexOn ℝ univ fun s : ℝ ↦ f (x + s • (y - x)) := by
    refine StrictMono.strictConvexOn_univ_of_deriv (hf.continuous.comp (by fun_prop)) ?_
    rw [funext fun t ↦ (hf.hasDerivAt x (y - x) t).deriv]
    exact strictMono_of_hasDerivAt_pos (hf.hasDerivAt_slope _ _) fun _ ↦ hpos _
  rw [show a • x + b • y = x + b • (y - x) by rw [eq_sub_of_add_eq hab]; module]
  simpa using line.2 (mem_univ 0) (mem_univ 1) zero_ne_one ha hb hab

/-- The graph lies above its tangents. -/
theorem add_slope_le (x v : E) : f x + f' x v ≤ f (x + v) := by
  obtain ⟨t, ht, h⟩ := exists_hasDerivAt_eq_slope _ _ one_pos
    (HasDerivAt.continuousOn fun t _ ↦ hf.hasDerivAt x v t) fun t _ ↦ hf.hasDerivAt x v t
  have := monotone_of_hasDerivAt_nonneg (hf.hasDerivAt_slope x v) (fun _ ↦ hf.nonneg _ _) ht.1.le
  simpa [h, le_sub_iff_add_le'] using this

theorem isMinOn_iff {x : E} : IsMinOn f univ x ↔ ∀ v, f' x v = 0 := by
  rw [isMinOn_univ_iff]
  refine ⟨fun h v ↦ ?_, fun h y ↦ by simpa [h] using hf.add_slope_le x (y - x)⟩
  have : IsLocalMin (fun s : ℝ ↦ f (x + s • v)) 0 := .of_forall fun s ↦ by simpa using h _
  simpa using this.hasDerivAt_eq_zero (hf.hasDerivAt x v 0)

/-- Along a ray on which the curvature is at least `c * exp (-k * s)`, the slope rises by at least
`c * (1 - exp (-k * s)) / k`, and so by `c * s / (1 + k * s)`. -/
theorem add_div_le_slope {x v : E} {k s : ℝ} (hk : 0 ≤ k) (hr : ∀ t ≥ 0, r (t • v) ≤ k * t)
    (hs : 0 ≤ s) : f' x v + f'' x v * (s / (1 + k * s)) ≤ f' (x + s • v) v := by
  obtain ⟨G, hG, h0, hGs⟩ : ∃ G : ℝ → ℝ, (∀ t, HasDerivAt G (exp (-(k * t))) t) ∧ G 0 = 0 ∧
      s / (1 + k * s) ≤ G s := by
    obtain rfl | hk := hk.eq_or_lt
    · exact ⟨fun t ↦ t, by simpa using hasDerivAt_id', rfl, by simp⟩
    refine ⟨fun t ↦ (1 - exp (-(k * t))) / k, fun t ↦ ?_, by simp, ?_⟩
    · refine ((((hasDerivAt_id' t).const_mul k).fun_neg.exp.const_sub 1).div_const k).congr_deriv ?_
      field_simp
    · have := mul_le_mul_of_nonneg_left (add_one_le_exp (k * s)) (exp_pos (-(k * s))).le
      rw [← exp_add, neg_add_cancel, exp_zero] at this
      rw [div_le_div_iff₀ (by positivity) hk]
      linarith
  have hd (t : ℝ) := (hf.hasDerivAt_slope x v t).fun_sub ((hG t).mul_const (f'' x v))
  have rises := monotoneOn_of_hasDerivWithinAt_nonneg (convex_Ici 0)
    (HasDerivAt.continuousOn fun t _ ↦ hd t) (fun t _ ↦ (hd t).hasDerivWithinAt) fun t ht ↦
      sub_nonneg.2 <| le_trans (mul_le_mul_of_nonneg_right
        (exp_le_exp.2 (neg_le_neg (hr t (interior_subset ht)))) (hf.nonneg x v))
        (hf.exp_mul_le x (t • v) v)
  have := rises self_mem_Ici hs hs
  simp only [zero_smul, add_zero, h0] at this
  linarith [mul_le_mul_of_nonneg_left hGs (hf.nonneg x v)]

end IsSelfConcordant
