/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
import Ridge.ErrorBounds
import Ridge.Lasso
import Ridge.LeastSquares
import Ridge.LeaveOneOut
import Ridge.Representer

/-!
# The headline results, in Mathlib's terms alone

No statement in this file uses a definition of this library. To trust them, read the statements and
skip the proofs: Lean checks those, and the end of the file pins the axioms that they use.

## How to read it

| Lean | meaning |
|---|---|
| `X`, `y`, `l` | any real `n × p` design, the response, and the penalty `λ` |
| `A *ᵥ v`, `u ⬝ᵥ v` | a matrix times a vector; the dot product |
| `X i`, `X.col j` | row `i`; column `j` |
| `l • 1` | `λI` |
| `‖toLp 2 v‖` | the Euclidean norm (a bare `‖v‖` would be the sup norm) |
| `IsMinOn f univ a` | `f a ≤ f x` for all `x` |
| `β̂[X, y, l]` | short for `(XᵀX + λI)⁻¹Xᵀy` |
-/

open Filter Matrix Set Topology WithLp

namespace Ridge.Statements

local notation "β̂[" X ", " y ", " l "]" => (Xᵀ * X + (l : ℝ) • 1)⁻¹ *ᵥ Xᵀ *ᵥ y

variable {n p : ℕ} (X : Matrix (Fin n) (Fin p) ℝ) (y : Fin n → ℝ) {l : ℝ}

/-! ## The estimator -/

/-- `XᵀX + λI` is positive definite, whatever the shape and rank of `X`. -/
theorem gram_posDef (hl : 0 < l) : (Xᵀ * X + l • 1).PosDef := ridge_gram_posDef X hl

/-- The minimisers of `‖y - Xβ‖² + λ‖β‖²` are the solutions of the normal equations. -/
theorem normal_equations (hl : 0 ≤ l) (β : Fin p → ℝ) :
    IsMinOn (fun b ↦ ‖toLp 2 (y - X *ᵥ b)‖ ^ 2 + l * ‖toLp 2 b‖ ^ 2) univ β ↔
      (Xᵀ * X + l • 1) *ᵥ β = Xᵀ *ᵥ y := by
  simp only [norm_toLp_sq]
  exact isMinOn_loss_iff X y hl

/-- For `λ > 0` the only minimiser is `(XᵀX + λI)⁻¹Xᵀy`. -/
theorem closed_form (hl : 0 < l) (β : Fin p → ℝ) :
    IsMinOn (fun b ↦ ‖toLp 2 (y - X *ᵥ b)‖ ^ 2 + l * ‖toLp 2 b‖ ^ 2) univ β ↔ β = β̂[X, y, l] :=
  (normal_equations X y hl.le β).trans (eq_ridgeHat_iff X y hl).symm

/-- The `p × p` system may be traded for an `n × n` one. -/
theorem push_through (hl : 0 < l) : (Xᵀ * X + l • 1)⁻¹ * Xᵀ = Xᵀ * (X * Xᵀ + l • 1)⁻¹ :=
  ridge_push_through X hl

/-- Fitting an unpenalised intercept `b` is ridge on centred data, with `b = ȳ - x̄ᵀβ̂`. -/
theorem centering (hn : 0 < n) (hl : 0 < l) (b : ℝ) (β : Fin p → ℝ) :
    let xMean := fun j ↦ (∑ i, X i j) / n
    let yMean := (∑ i, y i) / n
    let Xc := of fun i j ↦ X i j - xMean j
    let slopes := β̂[Xc, fun i ↦ y i - yMean, l]
    IsMinOn (fun (b, β) ↦ ∑ i, (y i - b - X i ⬝ᵥ β) ^ 2 + l * ‖toLp 2 β‖ ^ 2) univ (b, β) ↔
      b = yMean - xMean ⬝ᵥ slopes ∧ β = slopes := by
  have h := isMinOn_affineLoss_iff X y (b := b) (β := β) zero_le_one (by simpa using hn) hl
  rw [intercept, slopes_one] at h
  unfold Function.uncurry affineLoss centerCols center colMeans at h
  simp only [mean_one, Fintype.card_fin, Pi.one_apply, one_mul, ← norm_toLp_sq] at h
  exact h

/-- `X` has a thin SVD `UDVᵀ`, and ridge shrinks its principal component `j` by `dⱼ²/(dⱼ² + λ)`. -/
theorem svd_shrinkage :
    ∃ (U : Matrix (Fin n) (Fin X.rank) ℝ) (d : Fin X.rank → ℝ) (V : Matrix (Fin p) (Fin X.rank) ℝ),
      Uᵀ * U = 1 ∧ Vᵀ * V = 1 ∧ (∀ j, 0 < d j) ∧ U * diagonal d * Vᵀ = X ∧ ∀ y, ∀ l > 0,
        β̂[X, y, l] = ∑ j, (d j / (d j ^ 2 + l) * (U.col j ⬝ᵥ y)) • V.col j ∧
          X *ᵥ β̂[X, y, l] = ∑ j, (d j ^ 2 / (d j ^ 2 + l) * (U.col j ⬝ᵥ y)) • U.col j := by
  obtain ⟨s⟩ := nonempty_thinSVD X
  exact ⟨s.U, s.d, s.V, s.transpose_U_mul_U, s.transpose_V_mul_V, s.d_pos, s.mul_eq,
    fun y l hl ↦ ⟨ridgeHat_eq_sum s y hl, mulVec_ridgeHat_eq_sum s y hl⟩⟩

/-- As `λ → 0⁺`, ridge tends to a least-squares solution, and none has a smaller norm. -/
theorem least_squares_limit :
    let solutions := {β | IsMinOn (fun b ↦ ‖toLp 2 (y - X *ᵥ b)‖ ^ 2) univ β}
    ∃ β ∈ solutions, (∀ γ ∈ solutions, ‖toLp 2 β‖ ≤ ‖toLp 2 γ‖) ∧
      Tendsto (fun l : ℝ ↦ β̂[X, y, l]) (𝓝[>] 0) (𝓝 β) := by
  obtain ⟨β, h, -⟩ := existsUnique_isMinNormLeastSquares X y
  simp only [norm_toLp_sq]
  simp only [norm_toLp_eq_sqrt]
  exact ⟨β, h.1, fun γ hγ ↦ Real.sqrt_le_sqrt (h.2 γ hγ), h.tendsto_ridgeHat⟩

/-- The residual of row `i` in a fit of the other rows is `(yᵢ - ŷᵢ)/(1 - Hᵢᵢ)`. -/
theorem leave_one_out (hl : 0 < l) (i : Fin n) :
    let H := X * (Xᵀ * X + l • 1)⁻¹ * Xᵀ
    let otherRows := of fun (k : {k // k ≠ i}) j ↦ X k j
    H i i ≠ 1 ∧ y i - X i ⬝ᵥ β̂[otherRows, fun k ↦ y k, l] = (y i - (H *ᵥ y) i) / (1 - H i i) :=
  looResidual_eq X y hl i

/-- Any `β` is within `‖Xᵀ(y - Xβ) - λβ‖/λ` of the estimator. -/
theorem residual_bound (hl : 0 < l) (β : Fin p → ℝ) :
    ‖toLp 2 (β - β̂[X, y, l])‖ ≤ ‖toLp 2 (Xᵀ *ᵥ (y - X *ᵥ β) - l • β)‖ / l :=
  norm_sub_ridgeHat_le X y hl hl (posSemidef_normalMatrix_sub X l) β

/-! ## Kernels and the lasso -/

/-- In any real inner product space there is one minimiser, in the span of the feature vectors. -/
theorem representer {E : Type*} [NormedAddCommGroup E] [InnerProductSpace ℝ E] (φ : Fin n → E)
    (hl : 0 < l) : ∃ f ∈ Submodule.span ℝ (range φ), ∀ g,
      IsMinOn (fun f ↦ ∑ i, (y i - inner ℝ (φ i) f) ^ 2 + l * ‖f‖ ^ 2) univ g ↔ g = f :=
  Ridge.representer φ y hl

/-- The minimisers of the elastic net, and of the lasso, are those that meet the KKT conditions. -/
theorem elastic_net_kkt {l₁ l₂ : ℝ} (h₁ : 0 ≤ l₁) (h₂ : 0 ≤ l₂) (β : Fin p → ℝ) :
    IsMinOn (fun b ↦ ‖toLp 2 (y - X *ᵥ b)‖ ^ 2 + l₁ * ∑ j, |b j| + l₂ * ‖toLp 2 b‖ ^ 2) univ β ↔
      ∀ j, let g := 2 * (X.col j ⬝ᵥ (y - X *ᵥ β)) - 2 * l₂ * β j
        (β j ≠ 0 → g = l₁ * SignType.sign (β j)) ∧ (β j = 0 → |g| ≤ l₁) := by
  simp only [norm_toLp_sq]
  exact isMinOn_elasticLoss_iff X y h₁ h₂

/-- The lasso on two equal columns meets those conditions, at a point that is not zero. -/
example : IsMinOn (fun b ↦ ‖toLp 2 (![2] - !![1, 1] *ᵥ b)‖ ^ 2 + 2 * ∑ j, |b j| +
    0 * ‖toLp 2 b‖ ^ 2) univ (![1, 0] : Fin 2 → ℝ) := by
  rw [elastic_net_kkt _ _ zero_le_two le_rfl]
  simp only [dotProduct, Pi.sub_apply, mulVec_apply_eq_sum]
  norm_num

/-! ## Axioms

Each theorem rests on Lean's three standard axioms and no other. An unfinished proof would add one,
and the build would fail here. -/

set_option linter.hashCommand false

/-- depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs (substring := true) in #print axioms gram_posDef

/-- depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs (substring := true) in #print axioms normal_equations

/-- depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs (substring := true) in #print axioms closed_form

/-- depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs (substring := true) in #print axioms push_through

/-- depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs (substring := true) in #print axioms centering

/-- depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs (substring := true) in #print axioms svd_shrinkage

/-- depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs (substring := true) in #print axioms least_squares_limit

/-- depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs (substring := true) in #print axioms leave_one_out

/-- depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs (substring := true) in #print axioms residual_bound

/-- depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs (substring := true) in #print axioms representer

/-- depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs (substring := true) in #print axioms elastic_net_kkt

end Ridge.Statements
