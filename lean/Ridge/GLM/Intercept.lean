/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Ridge.GLM.Basic
public import Ridge.Intercept

/-!
# Generalised linear models with a free intercept

The objective is `∑ wᵢℓᵢ(b + xᵢβ + oᵢ) + λ‖β‖²/2`. It is `Ridge.glmLoss` with one more unknown,
whose index is `none`.

## Main results

* `Ridge.IsCumulant.isMinOn_affineGlmLoss_iff`: the score equations.
* `Ridge.IsCumulant.existsUnique_isMinOn_affineGlmLoss`: there is one minimiser if some row's loss
  grows as `η → ∞`, and some row's as `η → -∞`.
* `Ridge.IsCumulant.newton_step_iff`: a Newton step is a weighted ridge fit.
-/

@[expose] public noncomputable section

open Function Matrix Set

namespace Ridge

variable {n p : Type*} [Fintype n] [Fintype p]

/-- The objective `∑ wᵢ(A(ηᵢ) - yᵢηᵢ) + λ‖β‖²/2`, where `ηᵢ = b + xᵢβ + oᵢ`. -/
def affineGlmLoss (A : ℝ → ℝ) (X : Matrix n p ℝ) (y w o : n → ℝ) (l b : ℝ) (β : p → ℝ) : ℝ :=
  ∑ i, w i * (A (b + X i ⬝ᵥ β + o i) - y i * (b + X i ⬝ᵥ β + o i)) + l * sqNorm β / 2

/-- The vector `(b, β)`. -/
def stack (b : ℝ) (β : p → ℝ) : Option p → ℝ := fun j ↦ j.elim b β

/-- The design whose rows are `(1, xᵢ)`. -/
def withOnes (X : Matrix n p ℝ) : Matrix n (Option p) ℝ := of fun i ↦ stack 1 (X i)

variable {A m V : ℝ → ℝ} (X : Matrix n p ℝ) (y : n → ℝ) {w : n → ℝ} (o : n → ℝ) {l b : ℝ}
  {β : p → ℝ}

omit [Fintype p] in
theorem exists_eq_stack (θ : Option p → ℝ) : ∃ b β, θ = stack b β :=
  ⟨θ none, θ ∘ some, funext fun j ↦ by cases j <;> rfl⟩

omit [Fintype p] in
theorem stack_nonneg (hl : 0 ≤ l) : 0 ≤ stack 0 fun _ : p ↦ l := fun j ↦ by
  cases j <;> simp [stack, hl]

omit [Fintype n] in
@[simp]
theorem withOnes_dotProduct_stack (i : n) : withOnes X i ⬝ᵥ stack b β = b + X i ⬝ᵥ β := by
  simp [withOnes, stack, dotProduct]

omit [Fintype p] in
theorem withOnes_transpose_mulVec_eq_iff (r : n → ℝ) :
    (withOnes X)ᵀ *ᵥ r = stack 0 (fun _ ↦ l) * stack b β ↔ ∑ i, r i = 0 ∧ Xᵀ *ᵥ r = l • β := by
  simp [funext_iff, Option.forall, withOnes, stack, mulVec, dotProduct]

theorem affineGlmLoss_eq_glmLoss : affineGlmLoss A X y w o l b β =
    glmLoss A (withOnes X) y w o (stack 0 fun _ ↦ l) (stack b β) := by
  simp only [affineGlmLoss, glmLoss, withOnes_dotProduct_stack]
  simp [stack, sqNorm_eq_sum, Finset.mul_sum, div_eq_mul_inv, Finset.sum_mul, mul_assoc]

theorem isMinOn_affineGlmLoss_iff_glmLoss :
    IsMinOn (uncurry (affineGlmLoss A X y w o l)) univ (b, β) ↔
      IsMinOn (glmLoss A (withOnes X) y w o (stack 0 fun _ ↦ l)) univ (stack b β) := by
  simp only [isMinOn_univ_iff, Prod.forall, uncurry_apply_pair, affineGlmLoss_eq_glmLoss]
  refine ⟨fun h θ ↦ ?_, fun h _ _ ↦ h _⟩
  obtain ⟨a, γ, rfl⟩ := exists_eq_stack θ
  exact h a γ

/-- The penalty holds the slopes, and then the two rows hold the intercept. -/
private theorem isBounded_sublevel (hw : 0 ≤ w) (hl : 0 < l)
    (hlow : ∀ i, ∃ c, ∀ η, c ≤ A η - y i * η)
    (hup : ∃ i, 0 < w i ∧ ∃ a > 0, ∃ c, ∀ η, a * η + c ≤ A η - y i * η)
    (hdown : ∃ i, 0 < w i ∧ ∃ a < 0, ∃ c, ∀ η, a * η + c ≤ A η - y i * η) (F : ℝ) :
    Bornology.IsBounded {θ | uncurry (affineGlmLoss A X y w o l) θ ≤ F} := by
  choose c hc using hlow
  set E := F - ∑ i, w i * c i
  set B := Metric.closedBall (0 : p → ℝ) √(2 * E / l)
  have parts {b : ℝ} {β : p → ℝ} (h : affineGlmLoss A X y w o l b β ≤ F) :
      β ∈ B ∧ ∀ i, w i * (A (b + X i ⬝ᵥ β + o i) - y i * (b + X i ⬝ᵥ β + o i) - c i) ≤ E := by
    have hrow (i : n) (_ : i ∈ Finset.univ) :=
      mul_nonneg (hw i) (sub_nonneg.2 (hc i (b + X i ⬝ᵥ β + o i)))
    have htotal : ∑ i, w i * (A (b + X i ⬝ᵥ β + o i) - y i * (b + X i ⬝ᵥ β + o i) - c i)
        + l * sqNorm β / 2 ≤ E := by
      simp only [mul_sub _ _ (c _), Finset.sum_sub_distrib]
      rw [affineGlmLoss] at h
      linarith
    refine ⟨mem_closedBall_zero_iff.2 <| (pi_norm_le_iff_of_nonneg (by positivity)).2 fun j ↦
      Real.abs_le_sqrt ((sq_apply_le_sqNorm β j).trans ((le_div_iff₀ hl).2 ?_)), fun i ↦ ?_⟩
    · linarith [Finset.sum_nonneg hrow]
    · linarith [Finset.single_le_sum hrow (Finset.mem_univ i), mul_nonneg hl.le (sqNorm_nonneg β)]
  have side {i : n} {a d : ℝ} (hi : 0 < w i) (ha : ∀ η, a * η + d ≤ A η - y i * η) :
      ∃ k, ∀ b β, affineGlmLoss A X y w o l b β ≤ F → a * b ≤ k := by
    obtain ⟨k, hk⟩ := (isCompact_closedBall 0 _ : IsCompact B).bddBelow_image
      (f := fun β ↦ a * (X i ⬝ᵥ β)) (by unfold dotProduct; fun_prop)
    refine ⟨E / w i + c i - d - k - a * o i, fun b β h ↦ ?_⟩
    have : k ≤ a * (X i ⬝ᵥ β) := hk ⟨β, (parts h).1, rfl⟩
    linarith [(le_div_iff₀' hi).2 ((parts h).2 i), ha (b + X i ⬝ᵥ β + o i)]
  obtain ⟨i, hi, a, ha, _, hia⟩ := hup
  obtain ⟨i', hi', a', ha', _, hia'⟩ := hdown
  obtain ⟨k, hk⟩ := side hi hia
  obtain ⟨k', hk'⟩ := side hi' hia'
  exact ((Metric.isBounded_Icc (k' / a') (k / a)).prod Metric.isBounded_closedBall).subset
    fun θ h ↦ ⟨⟨(div_le_iff_of_neg' ha').2 (hk' _ _ h), (le_div_iff₀' ha).2 (hk _ _ h)⟩,
      (parts h).1⟩

namespace IsCumulant

variable (hA : IsCumulant A m V)
include hA

/-- The **score equations** `∑ wᵢ(yᵢ - mᵢ) = 0` and `XᵀW(y - m) = λβ`. -/
theorem isMinOn_affineGlmLoss_iff (hw : 0 ≤ w) (hl : 0 ≤ l) :
    IsMinOn (uncurry (affineGlmLoss A X y w o l)) univ (b, β) ↔
      ∑ i, w i * (y i - m (b + X i ⬝ᵥ β + o i)) = 0 ∧
        (Xᵀ *ᵥ fun i ↦ w i * (y i - m (b + X i ⬝ᵥ β + o i))) = l • β := by
  rw [isMinOn_affineGlmLoss_iff_glmLoss, hA.isMinOn_glmLoss_iff _ _ _ hw (stack_nonneg hl),
    withOnes_transpose_mulVec_eq_iff]
  simp only [withOnes_dotProduct_stack]

theorem strictConvexOn_glmLoss_withOnes (hw : 0 ≤ w) (hl : 0 < l) {i : n} (hi : 0 < w i) :
    StrictConvexOn ℝ univ (glmLoss A (withOnes X) y w o (stack 0 fun _ ↦ l)) := by
  classical
  refine (hA.isSelfConcordant_norm _ y o hw (stack_nonneg hl.le)).strictConvexOn (θ := 0)
    fun v hv ↦ ?_
  obtain ⟨b, β, rfl⟩ := exists_eq_stack v
  have hpenalty : ∑ j, stack 0 (fun _ ↦ l) j * (stack b β j * stack b β j) = l * sqNorm β := by
    simp [stack, sqNorm, dotProduct, Finset.mul_sum]
  have hrow (k : n) (_ : k ∈ Finset.univ) :=
    mul_nonneg (hw k) ((hA.isSelfConcordant_row 0).nonneg (o k) (b + X k ⬝ᵥ β))
  simp only [dotProduct_glmHessian_mulVec, hpenalty, dotProduct_zero, zero_add,
    withOnes_dotProduct_stack]
  obtain rfl | hβ := eq_or_ne β 0
  · have hb : b ≠ 0 := fun hb ↦ hv (funext fun j ↦ by cases j <;> simp [stack, hb])
    refine add_pos_of_pos_of_nonneg (Finset.sum_pos' hrow ⟨i, Finset.mem_univ i, ?_⟩) (by simp)
    simpa [mul_assoc] using mul_pos hi (mul_pos (hA.pos (o i)) (mul_self_pos.2 hb))
  · exact add_pos_of_nonneg_of_pos (Finset.sum_nonneg hrow) (mul_pos hl (sqNorm_pos hβ))

/-- There is one minimiser if each row's loss is bounded below, some row of positive weight has a
loss above a rising line, and some such row has one above a falling line. -/
theorem existsUnique_isMinOn_affineGlmLoss (hw : 0 ≤ w) (hl : 0 < l)
    (hlow : ∀ i, ∃ c, ∀ η, c ≤ A η - y i * η)
    (hup : ∃ i, 0 < w i ∧ ∃ a > 0, ∃ c, ∀ η, a * η + c ≤ A η - y i * η)
    (hdown : ∃ i, 0 < w i ∧ ∃ a < 0, ∃ c, ∀ η, a * η + c ≤ A η - y i * η) :
    ∃! θ, IsMinOn (uncurry (affineGlmLoss A X y w o l)) univ θ := by
  have hAc : Continuous A := continuous_iff_continuousAt.2 fun t ↦ (hA.hasDerivAt t).continuousAt
  have hcont : Continuous (uncurry (affineGlmLoss A X y w o l)) := by
    unfold uncurry affineGlmLoss sqNorm dotProduct
    fun_prop
  obtain ⟨θ, hθ⟩ := hcont.exists_forall_le_of_isBounded 0
    (isBounded_sublevel X y o hw hl hlow hup hdown _)
  rw [← isMinOn_univ_iff] at hθ
  obtain ⟨i, hi, -⟩ := hup
  refine ⟨θ, hθ, fun θ' hθ' ↦ ?_⟩
  have h := (hA.strictConvexOn_glmLoss_withOnes X y o hw hl hi).eq_of_isMinOn
    ((isMinOn_affineGlmLoss_iff_glmLoss X y o).1 hθ')
    ((isMinOn_affineGlmLoss_iff_glmLoss X y o).1 hθ) trivial trivial
  exact Prod.ext (congrFun h none) (funext fun j ↦ congrFun h (some j))

/-- **Iteratively reweighted least squares**: the Newton step from `(b, β)` ends at the ridge fit
with the weights `wᵢV(ηᵢ)` to the working response `b + xᵢβ + (yᵢ - mᵢ)/V(ηᵢ)`. -/
theorem newton_step_iff [DecidableEq p] (hw : 0 ≤ w) (hs : 0 < ∑ i, w i) (hl : 0 < l) (b b' : ℝ)
    (β β' : p → ℝ) :
    let η i := b + X i ⬝ᵥ β + o i
    let u i := w i * V (η i)
    let z i := b + X i ⬝ᵥ β + (y i - m (η i)) / V (η i)
    glmHessian V (withOnes X) w o (stack 0 fun _ ↦ l) (stack b β) *ᵥ (stack b' β' - stack b β) =
        -glmGradient m (withOnes X) y w o (stack 0 fun _ ↦ l) (stack b β) ↔
      b' = intercept X z u l ∧ β' = slopes X z u l := by
  intro η u z
  have hu : 0 ≤ u := fun i ↦ mul_nonneg (hw i) (hA.pos _).le
  obtain ⟨i, hi, hwi⟩ := (Finset.sum_pos_iff_of_nonneg fun i _ ↦ hw i).1 hs
  have hsum : 0 < ∑ i, u i := Finset.sum_pos' (fun i _ ↦ hu i) ⟨i, hi, mul_pos hwi (hA.pos _)⟩
  have hres : (u * fun i ↦ z i - b' - X i ⬝ᵥ β') = (fun i ↦ w i * (y i - m (η i))) -
      fun i ↦ u i * (b' + X i ⬝ᵥ β' - (b + X i ⬝ᵥ β)) := by
    ext i
    have := (hA.pos (η i)).ne'
    simp only [u, z, Pi.mul_apply, Pi.sub_apply]
    field_simp
    ring
  rw [← affine_normal_equations_iff X z hu hsum hl]
  refine Iff.trans ?_ (withOnes_transpose_mulVec_eq_iff X (b := b') (u * _))
  rw [hres, glmHessian_mulVec, glmGradient, mulVec_sub]
  simp only [dotProduct_sub, withOnes_dotProduct_stack, u, η]
  constructor <;> intro h <;> linear_combination -h

end IsCumulant

end Ridge
