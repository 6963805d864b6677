/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Ridge.ForMathlib.EnergyNorm
public import Ridge.ForMathlib.SelfConcordant

/-!
# A small gradient means a near minimiser

Let `M` be at most the Hessian of `f` at `θ`, and measure steps in the norm of `M`. Suppose that a
step of length `t` leaves at least `exp (-Rt)` of the curvature, and that no slope at `θ` is below
`-ν`. At a distance `t` along any ray the slope is then at least `t / (1 + Rt) - ν`, which is
positive beyond `ν / (1 - Rν)` if `Rν < 1`.

## Main results

* `IsSelfConcordant.exists_isMinOn_add`: so there is one minimiser, within that distance. A convex
  term such as the lasso's penalty, and a convex constraint such as `β ≥ 0`, are allowed.
* `IsSelfConcordant.exists_isMinOn`: the smooth case.
-/

public section

open Matrix Set

namespace IsSelfConcordant

variable {q : Type*} [Fintype q] {f g : (q → ℝ) → ℝ} {f' f'' : (q → ℝ) → (q → ℝ) → ℝ}
  {M : Matrix q q ℝ} {S : Set (q → ℝ)} {θ : q → ℝ} {R ν : ℝ}

/-- Beyond the radius, the objective is above its value at some point within it. -/
private theorem exists_lt (hf : IsSelfConcordant f f' f'' fun u ↦ R * M.energyNorm u)
    (hM : M.PosDef) (hH : ∀ v, v ⬝ᵥ M *ᵥ v ≤ f'' θ v) (hg : ConvexOn ℝ S g) (hθ : θ ∈ S)
    (hR : 0 ≤ R) (hν : 0 ≤ ν) (hRν : R * ν < 1) {e : q → ℝ} (he : θ + e ∈ S)
    (hslope : -(ν * M.energyNorm e) ≤ f' θ e + (g (θ + e) - g θ))
    (hfar : ν / (1 - R * ν) < M.energyNorm e) :
    ∃ u, θ + u ∈ S ∧ M.energyNorm u ≤ ν / (1 - R * ν) ∧ (f + g) (θ + u) < (f + g) (θ + e) := by
  have hgap : 0 < 1 - R * ν := sub_pos.2 hRν
  have hN : 0 < M.energyNorm e := lt_of_le_of_lt (by positivity) hfar
  have hcurv := (hM.posSemidef.energyNorm_sq e).trans_le (hH e)
  set N := M.energyNorm e with hNe
  obtain ⟨a, ha0, haN⟩ : ∃ a ≥ 0, a * N = ν / (1 - R * ν) :=
    ⟨ν / (1 - R * ν) / N, by positivity, div_mul_cancel₀ _ hN.ne'⟩
  have ha1 : a < 1 := (mul_lt_iff_lt_one_left hN).1 (haN ▸ hfar)
  have hpoint : (1 - a) • θ + a • (θ + e) = θ + a • e := by module
  have hmem := hg.1 hθ he (sub_nonneg.2 ha1.le) ha0 (sub_add_cancel 1 a)
  have chord := hg.2 hθ he (sub_nonneg.2 ha1.le) ha0 (sub_add_cancel 1 a)
  rw [hpoint] at hmem chord
  refine ⟨a • e, hmem, by rw [energyNorm_smul _ ha0, haN], ?_⟩
  obtain ⟨s, ⟨has, -⟩, hs⟩ := exists_hasDerivAt_eq_slope _ _ ha1
    (HasDerivAt.continuousOn fun t _ ↦ hf.hasDerivAt θ e t) fun t _ ↦ hf.hasDerivAt θ e t
  have hs0 : 0 < s := lt_of_le_of_lt ha0 has
  have rise := hf.add_div_le_slope (x := θ) (v := e) (k := R * N) (by positivity)
    (fun t ht ↦ by rw [energyNorm_smul _ ht]; linarith) hs0.le
  have steep : ν * N < N ^ 2 * (s / (1 + R * N * s)) := by
    have := (div_lt_iff₀ hgap).1 (haN ▸ mul_lt_mul_of_pos_right has hN)
    rw [← mul_div_assoc, lt_div_iff₀ (by positivity)]
    linarith [mul_lt_mul_of_pos_right this hN]
  have : g θ - g (θ + e) < f' (θ + s • e) e := by
    linarith [mul_le_mul_of_nonneg_right hcurv (show 0 ≤ s / (1 + R * N * s) by positivity)]
  rw [hs, lt_div_iff₀ (sub_pos.2 ha1), one_smul] at this
  simp only [Pi.add_apply, smul_eq_mul] at chord ⊢
  linarith

/-- The bound for a smooth `f` plus a convex `g` on a closed convex set. The hypothesis `hslope`
holds if some subgradient of `f + g` at `θ` has length at most `ν` in the norm of `M⁻¹`. -/
theorem exists_isMinOn_add (hf : IsSelfConcordant f f' f'' fun u ↦ R * M.energyNorm u)
    (hM : M.PosDef) (hH : ∀ v, v ⬝ᵥ M *ᵥ v ≤ f'' θ v) (hg : ConvexOn ℝ S g)
    (hgc : ContinuousOn g S) (hS : IsClosed S) (hθ : θ ∈ S) (hR : 0 ≤ R) (hν : 0 ≤ ν)
    (hRν : R * ν < 1)
    (hslope : ∀ e, θ + e ∈ S → -(ν * M.energyNorm e) ≤ f' θ e + (g (θ + e) - g θ)) :
    ∃ e, (∀ x, x ∈ S ∧ IsMinOn (f + g) S x ↔ x = θ + e) ∧ M.energyNorm e ≤ ν / (1 - R * ν) ∧
      (f + g) θ - (f + g) (θ + e) ≤ ν * (ν / (1 - R * ν)) := by
  classical
  have hρ : 0 ≤ ν / (1 - R * ν) := div_nonneg hν (sub_pos.2 hRν).le
  set ball := {u | θ + u ∈ S ∧ M.energyNorm u ≤ ν / (1 - R * ν)}
  have hcont : Continuous M.energyNorm := by unfold energyNorm mulVec dotProduct; fun_prop
  have hcompact : IsCompact ball := by
    refine (isCompact_univ_pi fun j ↦ isCompact_closedBall (0 : ℝ)
      (√(M⁻¹ j j) * (ν / (1 - R * ν)))).of_isClosed_subset ?_ fun u hu j _ ↦ ?_
    · exact (hS.preimage (by fun_prop)).inter
        (isClosed_le hcont continuous_const)
    · exact mem_closedBall_zero_iff.2 ((hM.abs_apply_le u j).trans (by gcongr; exact hu.2))
  obtain ⟨e, he, hmin⟩ := hcompact.exists_isMinOn (f := fun u ↦ (f + g) (θ + u))
    ⟨0, by simpa using hθ, by simpa using hρ⟩
    ((hf.continuous.continuousOn.add hgc).comp (by fun_prop) fun u hu ↦ hu.1)
  have hglobal : IsMinOn (f + g) S (θ + e) := _root_.isMinOn_iff.2 fun x hx ↦ by
    obtain ⟨v, rfl⟩ : ∃ v, x = θ + v := ⟨x - θ, (add_sub_cancel θ x).symm⟩
    obtain hv | hv := le_or_gt (M.energyNorm v) (ν / (1 - R * ν))
    · exact hmin ⟨hx, hv⟩
    · obtain ⟨u, huS, hu, hlt⟩ := exists_lt hf hM hH hg hθ hR hν hRν hx (hslope v hx) hv
      exact le_trans (hmin ⟨huS, hu⟩) hlt.le
  have hstrict := ((hf.strictConvexOn fun v hv ↦ lt_of_lt_of_le (hM.dotProduct_mulVec_pos hv)
    (hH v)).subset (subset_univ S) hg.1).add_convexOn hg
  refine ⟨e, fun x ↦ ⟨fun h ↦ hstrict.eq_of_isMinOn h.2 hglobal h.1 he.1, ?_⟩, he.2, ?_⟩
  · rintro rfl
    exact ⟨he.1, hglobal⟩
  · simp only [Pi.add_apply]
    linarith [hf.add_slope_le θ e, hslope e he.1, mul_le_mul_of_nonneg_left he.2 hν]

theorem exists_isMinOn (hf : IsSelfConcordant f f' f'' fun u ↦ R * M.energyNorm u) (hM : M.PosDef)
    (hH : ∀ v, v ⬝ᵥ M *ᵥ v ≤ f'' θ v) (hR : 0 ≤ R) (hν : 0 ≤ ν) (hRν : R * ν < 1)
    (hslope : ∀ e, |f' θ e| ≤ ν * M.energyNorm e) :
    ∃ e, (∀ x, IsMinOn f univ x ↔ x = θ + e) ∧ M.energyNorm e ≤ ν / (1 - R * ν) := by
  obtain ⟨e, h, he, -⟩ := hf.exists_isMinOn_add (g := 0) hM hH (convexOn_const 0 convex_univ)
    continuousOn_const isClosed_univ (mem_univ θ) hR hν hRν fun e _ ↦ by
      simpa using neg_le_of_abs_le (hslope e)
  exact ⟨e, by simpa using h, he⟩

end IsSelfConcordant
