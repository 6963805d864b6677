/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
import Ridge.Bayes.MAP
import Ridge.Bayes.Posterior
import Ridge.Bayes.Process
import Ridge.ConvexLoss
import Ridge.ErrorBounds
import Ridge.GLM.ErrorBound
import Ridge.GLM.Families
import Ridge.LeastSquares
import Ridge.LeaveOneOut
import Ridge.Representer
import Ridge.Risk.Comparison
import Ridge.Risk.HoerlKennard
import Ridge.Risk.Orthonormal

/-!
# The headline results, in Mathlib's terms alone

No theorem in this file mentions a definition of this library. To trust them, read the statements
and skip the proofs: Lean checks those, and the end of the file pins the axioms that they use. Where
a theorem assumes more than `λ > 0`, an `example` applies it to data that meet its hypotheses.

## How to read it

| Lean | meaning |
|---|---|
| `X`, `y`, `l` | any real `n × p` design, the response, and the penalty `λ` |
| `A *ᵥ v`, `u ⬝ᵥ v` | a matrix times a vector; the dot product |
| `X i`, `X.col j` | row `i`; column `j` |
| `l • 1` | `λI` |
| `‖toLp 2 v‖` | the Euclidean norm (a bare `‖v‖` would be the sup norm) |
| `IsMinOn f univ a` | `f a ≤ f x` for all `x` |
| `β̂[X, y, l]` | short for `(XᵀX + λI)⁻¹Xᵀy`: at `λ = 0` and full column rank, least squares |
| `∫ ω, Z ω ∂P`, `cov[Z, Z'; P]` | an expectation; a covariance |
| `∀ᵐ y ∂μ` | for almost every `y` drawn from `μ` |
-/

open Filter Matrix MeasureTheory ProbabilityTheory Set Topology WithLp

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

example := centering !![2; 1] ![4, 1] two_pos one_pos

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

/-! ## Other losses

The rows have the weights `w` and the offsets `o`. -/

/-- A convex differentiable loss plus `λ‖β‖²` has one minimiser, and any `β` is within
`‖∇f(β)‖/(2λ)` of it. -/
theorem convex_loss {L : EuclideanSpace ℝ (Fin p) → ℝ} (hL : ConvexOn ℝ univ L)
    (hd : Differentiable ℝ L) (hl : 0 < l) :
    let f β := L β + l * ‖β‖ ^ 2
    ∃ best, (∀ β, IsMinOn f univ β ↔ β = best) ∧ ∀ β, ‖β - best‖ ≤ ‖gradient f β‖ / (2 * l) :=
  exists_isMinOn_convex_add_penalty hL hd hl

example := convex_loss (L := EuclideanSpace.proj (𝕜 := ℝ) (0 : Fin 2))
  (LinearMap.convexOn _ convex_univ) (ContinuousLinearMap.differentiable _) one_pos

/-- If both classes have weight, logistic ridge with a free intercept has one minimiser. It is the
only solution of the score equations. -/
theorem logistic_ridge {w : Fin n → ℝ} (o : Fin n → ℝ) (hw : 0 ≤ w) (hl : 0 < l)
    (hy : ∀ i, y i ∈ Icc 0 1) (h₀ : ∃ i, 0 < w i ∧ y i < 1) (h₁ : ∃ i, 0 < w i ∧ 0 < y i) :
    let η (θ : ℝ × (Fin p → ℝ)) i := θ.1 + X i ⬝ᵥ θ.2 + o i
    let f θ := ∑ i, w i * (Real.log (1 + Real.exp (η θ i)) - y i * η θ i) + l * ‖toLp 2 θ.2‖ ^ 2 / 2
    let r θ i := w i * (y i - 1 / (1 + Real.exp (-η θ i)))
    (∃! θ, IsMinOn f univ θ) ∧ ∀ θ, IsMinOn f univ θ ↔ ∑ i, r θ i = 0 ∧ Xᵀ *ᵥ r θ = l • θ.2 := by
  simp only [norm_toLp_sq]
  exact ⟨existsUnique_isMinOn_logistic X o hw hl hy h₀ h₁,
    fun _ ↦ isCumulant_logistic.isMinOn_affineGlmLoss_iff X y o hw hl.le⟩

example := logistic_ridge !![-1; 1] ![0, 1] 0 zero_le_one one_pos (by simp) (by simp) (by simp)

/-- So has Poisson ridge, if a positive count has weight. -/
theorem poisson_ridge {w : Fin n → ℝ} (o : Fin n → ℝ) (hw : 0 ≤ w) (hl : 0 < l) (hy : 0 ≤ y)
    (h : ∃ i, 0 < w i ∧ 0 < y i) :
    let η (θ : ℝ × (Fin p → ℝ)) i := θ.1 + X i ⬝ᵥ θ.2 + o i
    let f θ := ∑ i, w i * (Real.exp (η θ i) - y i * η θ i) + l * ‖toLp 2 θ.2‖ ^ 2 / 2
    let r θ i := w i * (y i - Real.exp (η θ i))
    (∃! θ, IsMinOn f univ θ) ∧ ∀ θ, IsMinOn f univ θ ↔ ∑ i, r θ i = 0 ∧ Xᵀ *ᵥ r θ = l • θ.2 := by
  simp only [norm_toLp_sq]
  exact ⟨existsUnique_isMinOn_poisson X o hw hl hy h,
    fun _ ↦ isCumulant_poisson.isMinOn_affineGlmLoss_iff X y o hw hl.le⟩

example := poisson_ridge !![-1; 1] ![0, 1] 0 zero_le_one one_pos (by simp [Pi.le_def]) (by simp)

/-- The error of a logistic or Poisson fit `θ`. Column `j` has the penalty `Λ j`, so a free
intercept is a column of ones with the penalty `0`. `M` is at most the Hessian at `θ`. -/
theorem glm_error_bound {A : ℝ → ℝ} {w : Fin n → ℝ} (o : Fin n → ℝ) {Λ : Fin p → ℝ} (θ : Fin p → ℝ)
    {M : Matrix (Fin p) (Fin p) ℝ} {ν R : ℝ}
    (hA : A = (fun η ↦ Real.log (1 + Real.exp η)) ∨ A = Real.exp) (hw : 0 ≤ w) (hΛ : 0 ≤ Λ)
    (hM : M.PosDef) (hν : 0 ≤ ν) (hR : 0 ≤ R) (hRν : R * ν < 1) :
    let η θ i := X i ⬝ᵥ θ + o i
    let f θ := ∑ i, w i * (A (η θ i) - y i * η θ i) + ∑ j, Λ j * (θ j ^ 2 / 2)
    let g := Λ * θ - Xᵀ *ᵥ fun i ↦ w i * (y i - deriv A (η θ i))
    let H := Xᵀ * of (fun i j ↦ w i * deriv (deriv A) (η θ i) * X i j) + diagonal Λ
    let ρ := ν / (1 - R * ν)
    (H - M).PosSemidef → (∀ h, h ⬝ᵥ M *ᵥ h = 1 → |g ⬝ᵥ h| ≤ ν ∧ ∀ i, 0 < w i → |X i ⬝ᵥ h| ≤ R) →
      ∃ e, (∀ x, IsMinOn f univ x ↔ x = θ + e) ∧ e ⬝ᵥ M *ᵥ e ≤ ρ ^ 2 ∧
        ∀ a, (a ⬝ᵥ e) ^ 2 ≤ ρ ^ 2 * (a ⬝ᵥ M⁻¹ *ᵥ a) := by
  obtain ⟨m, V, h⟩ : ∃ m V, IsCumulant A m V := by
    obtain rfl | rfl := hA
    exacts [⟨_, _, isCumulant_logistic⟩, ⟨_, _, isCumulant_poisson⟩]
  obtain rfl : deriv A = m := funext fun t ↦ (h.hasDerivAt t).deriv
  obtain rfl : deriv (deriv A) = V := funext fun t ↦ (h.hasDerivAt_mean t).deriv
  exact fun hH hb ↦ h.error_bound X y o hw hΛ hM hH hν hR (fun v hv ↦ (hb v hv).1)
    (fun i hi v hv ↦ (hb v hv).2 i hi) hRν

/-- One count of `3/2` and a free intercept: the minimiser `log (3/2)` is within `1` of `0`. -/
example := glm_error_bound (1 : Matrix (Fin 1) (Fin 1) ℝ) ![3 / 2] 0 0 (ν := 1 / 2) (.inr rfl)
  zero_le_one le_rfl .one (by norm_num) zero_le_one (by norm_num)
  (by convert PosSemidef.zero; ext; simp) fun h hh ↦ by
    obtain h | h := mul_self_eq_one_iff.1 (show h 0 * h 0 = 1 by simpa [dotProduct] using hh) <;>
      norm_num [dotProduct, h]

/-! ## Risk

The response is `y = Xβ + ε` on a probability space `(Ω, P)`. The noise is square integrable, with
mean `0` and covariance `σ²I`; nothing else is assumed of it. -/

section Risk

variable {Ω : Type*} [MeasurableSpace Ω] {P : Measure Ω} [IsProbabilityMeasure P]
  {ε : Ω → Fin n → ℝ} {σ : ℝ} (β : Fin p → ℝ)
  (hε : (∀ i, MemLp (fun ω ↦ ε ω i) 2 P) ∧ (∀ i, ∫ ω, ε ω i ∂P = 0) ∧
    ∀ i j, cov[fun ω ↦ ε ω i, fun ω ↦ ε ω j; P] = if i = j then σ ^ 2 else 0)
include hε

/-- With `A = XᵀX + λI`, the estimator has mean `A⁻¹XᵀXβ` and covariance `σ²A⁻¹XᵀXA⁻¹`. -/
theorem mean_and_covariance (l : ℝ) (j k : Fin p) :
    let A := Xᵀ * X + l • 1
    let fit (ω : Ω) := β̂[X, X *ᵥ β + ε ω, l]
    ∫ ω, fit ω j ∂P = ((A⁻¹ * (Xᵀ * X)) *ᵥ β) j ∧
      cov[fun ω ↦ fit ω j, fun ω ↦ fit ω k; P] = σ ^ 2 * (A⁻¹ * (Xᵀ * X) * A⁻¹) j k :=
  ⟨congrFun (integral_ridgeHat X β (isWhiteNoise_iff.2 hε) l) j,
    congrFun₂ (covMatrix_ridgeHat X β (isWhiteNoise_iff.2 hε) l) j k⟩

/-- With an SVD of full column rank and `α = Vᵀβ`, the mean squared error and its derivative in `λ`
are sums over the singular values. -/
theorem mse_formula {U : Matrix (Fin n) (Fin p) ℝ} {d : Fin p → ℝ} {V : Matrix (Fin p) (Fin p) ℝ}
    (hU : Uᵀ * U = 1) (hV : Vᵀ * V = 1) (hd : ∀ j, 0 < d j) (hX : U * diagonal d * Vᵀ = X)
    (hl : 0 ≤ l) :
    let MSE (l : ℝ) := ∫ ω, ‖toLp 2 (β̂[X, X *ᵥ β + ε ω, l] - β)‖ ^ 2 ∂P
    let α := Vᵀ *ᵥ β
    MSE l = ∑ j, (l ^ 2 * α j ^ 2 + σ ^ 2 * d j ^ 2) / (d j ^ 2 + l) ^ 2 ∧
      HasDerivAt MSE (∑ j, 2 * d j ^ 2 * (l * α j ^ 2 - σ ^ 2) / (d j ^ 2 + l) ^ 3) l := by
  let s : X.ThinSVD (Fin p) := ⟨U, d, V, hd, hU, hV, hX⟩
  rw [← isWhiteNoise_iff] at hε
  simp only [norm_toLp_sq]
  exact ⟨mse_eq_sum β hε s s.rank_eq hl,
    hasDerivAt_mse_of_isUnit β hε s (isUnit_det_normalMatrix_of_rank s.rank_eq hl)⟩

/-- Whatever `β` is, some `λ > 0` has a smaller mean squared error than least squares. -/
theorem hoerl_kennard (hp : 0 < p) (hX : X.rank = p) (hσ : σ ≠ 0) :
    let MSE (l : ℝ) := ∫ ω, ‖toLp 2 (β̂[X, X *ᵥ β + ε ω, l] - β)‖ ^ 2 ∂P
    ∃ l > 0, MSE l < MSE 0 := by
  have := Fin.pos_iff_nonempty.1 hp
  simp only [norm_toLp_sq]
  exact exists_mse_lt_mse_zero β (isWhiteNoise_iff.2 hε) (by simpa using hX) hσ

/-- If `λ‖β‖² ≤ 2σ²`, ridge is at least as good as least squares in every direction at once. -/
theorem theobald (hX : X.rank = p) (hl : 0 < l) (h : l * ‖toLp 2 β‖ ^ 2 ≤ 2 * σ ^ 2) :
    let error (l : ℝ) (ω : Ω) : Fin p → ℝ := β̂[X, X *ᵥ β + ε ω, l] - β
    let M (l : ℝ) := of fun j k ↦ ∫ ω, error l ω j * error l ω k ∂P
    (M 0 - M l).PosSemidef :=
  Ridge.theobald β (isWhiteNoise_iff.2 hε) (by simpa using hX) hl (norm_toLp_sq β ▸ h)

/-- At an orthonormal design, the one best penalty is `pσ²/‖β‖²`. -/
theorem orthonormal_optimum (hX : Xᵀ * X = 1) (hβ : β ≠ 0) (hl : 0 ≤ l) :
    let MSE (l : ℝ) := ∫ ω, ‖toLp 2 (β̂[X, X *ᵥ β + ε ω, l] - β)‖ ^ 2 ∂P
    IsMinOn MSE (Ici 0) l ↔ l = p * σ ^ 2 / ‖toLp 2 β‖ ^ 2 := by
  have h := isMinOn_mse_iff_of_orthonormal (isWhiteNoise_iff.2 hε) hX hβ hl
  rw [Fintype.card_fin] at h
  simp only [norm_toLp_sq]
  exact h

end Risk

/-! The model `X = I`, `β = (1, 1)`, with standard Gaussian noise, meets all those hypotheses. -/

local notation "I₂" => (1 : Matrix (Fin 2) (Fin 2) ℝ)
local notation "gaussianNoise" => Iff.mp isWhiteNoise_iff (isWhiteNoise_multivariateGaussian 1)

example := mean_and_covariance I₂ 1 gaussianNoise 1
example := mse_formula I₂ 1 gaussianNoise (U := 1) (d := 1) (V := 1) (by simp) (by simp) (by simp)
  (by simp) zero_le_one
example := hoerl_kennard I₂ 1 gaussianNoise two_pos rank_one one_ne_zero
example := theobald I₂ 1 gaussianNoise rank_one one_pos (by simp [norm_toLp_sq, sqNorm])
example := orthonormal_optimum I₂ 1 gaussianNoise (by simp) one_ne_zero zero_le_one

/-! ## The Bayesian view

The prior is `β ∼ N(0, τ²I)`, and `model β` is the law `N(Xβ, σ²I)` of `y` given `β`. -/

section Bayes

variable {σ τ : ℝ} (hσ : σ ≠ 0) (hτ : τ ≠ 0)
  (model : Kernel (EuclideanSpace ℝ (Fin p)) (EuclideanSpace ℝ (Fin n))) [IsMarkovKernel model]
  (h : ∀ β, model β = multivariateGaussian (toLp 2 (X *ᵥ ofLp β)) (σ ^ 2 • 1))
include hσ hτ h

/-- The posterior is `N(β̂, σ²(XᵀX + λI)⁻¹)`, with `λ = σ²/τ²`. -/
theorem gaussian_posterior :
    let prior := multivariateGaussian 0 (τ ^ 2 • 1)
    let l := σ ^ 2 / τ ^ 2
    ∀ᵐ y ∂(model ∘ₘ prior), posterior model prior y =
      multivariateGaussian (toLp 2 β̂[X, ofLp y, l]) (σ ^ 2 • (Xᵀ * X + l • 1)⁻¹) := by
  obtain rfl : model = gaussianKernel X (σ ^ 2 • 1) := Kernel.ext h
  exact posterior_eq X hσ hτ

/-- The posterior has a continuous density, which is largest at `β̂` and nowhere else. -/
theorem map_estimate :
    let prior := multivariateGaussian 0 (τ ^ 2 • 1)
    ∀ᵐ y ∂(model ∘ₘ prior), ∃ f : (Fin p → ℝ) → ℝ, Continuous f ∧
      posterior model prior y = volume.withDensity (fun β ↦ .ofReal (f (ofLp β))) ∧
      ∀ β, IsMaxOn f univ β ↔ β = β̂[X, ofLp y, σ ^ 2 / τ ^ 2] := by
  obtain rfl : model = gaussianKernel X (σ ^ 2 • 1) := Kernel.ext h
  exact (posterior_eq_withDensity_gaussian X hσ hτ).mono fun y hy ↦
    ⟨_, continuous_posteriorDensity X y σ (by unfold gaussianPDFReal; fun_prop), hy,
      fun _ ↦ isMaxOn_posteriorDensity_gaussian_iff X y hσ hτ⟩

end Bayes

/-! Such a model exists at every design. -/

example := gaussian_posterior X one_ne_zero two_ne_zero (gaussianKernel X _) fun _ ↦ rfl
example := map_estimate X one_ne_zero two_ne_zero (gaussianKernel X _) fun _ ↦ rfl

/-- A centred Gaussian process has the kernel `k` on `p` points, and is observed at the points `x i`
with noise of variance `λ`. Given `y`, its value at `z` is Gaussian. The mean is the kernel ridge
prediction, and the variance is between `0` and `k z z`. -/
theorem gaussian_process {k : Matrix (Fin p) (Fin p) ℝ} (x : Fin n → Fin p) (hk : k.PosSemidef)
    (hl : 0 < l) (model : Kernel (EuclideanSpace ℝ (Fin p)) (EuclideanSpace ℝ (Fin n)))
    [IsMarkovKernel model]
    (h : ∀ f, model f = multivariateGaussian (toLp 2 fun i ↦ f (x i)) (l • 1)) (z : Fin p) :
    let prior := multivariateGaussian 0 k
    let smooth v := (fun i ↦ k z (x i)) ⬝ᵥ (k.submatrix x x + l • 1)⁻¹ *ᵥ v
    let variance := k z z - smooth fun i ↦ k (x i) z
    variance ∈ Icc 0 (k z z) ∧ ∀ᵐ y ∂(model ∘ₘ prior),
      (posterior model prior y).map (· z) = gaussianReal (smooth (ofLp y)) variance.toNNReal := by
  have hS : (l • 1 : Matrix (Fin n) (Fin n) ℝ).PosDef := PosDef.one.smul hl
  obtain rfl : model = gaussianKernel ((1 : Matrix (Fin p) (Fin p) ℝ).submatrix x id) (l • 1) :=
    Kernel.ext fun f ↦ (h f).trans (congrArg (fun v ↦ multivariateGaussian (toLp 2 v) _)
      (funext fun i ↦ (congrFun (one_mulVec (ofLp f)) (x i)).symm))
  simp only [← processCov_apply]
  refine ⟨processCov_diag_mem_Icc x hk hS z, (posterior_process x hk hS).mono fun y hy ↦ ?_⟩
  rw [hy, (measurePreserving_eval_multivariateGaussian (posSemidef_processCov x hk hS)).map_eq,
    processGain_mulVec]
  rfl

example := gaussian_process (p := 2) id .one one_pos (gaussianKernel 1 ((1 : ℝ) • 1)) (by simp) 0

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

/-- depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs (substring := true) in #print axioms convex_loss

/-- depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs (substring := true) in #print axioms logistic_ridge

/-- depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs (substring := true) in #print axioms poisson_ridge

/-- depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs (substring := true) in #print axioms glm_error_bound

/-- depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs (substring := true) in #print axioms mean_and_covariance

/-- depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs (substring := true) in #print axioms mse_formula

/-- depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs (substring := true) in #print axioms hoerl_kennard

/-- depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs (substring := true) in #print axioms theobald

/-- depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs (substring := true) in #print axioms orthonormal_optimum

/-- depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs (substring := true) in #print axioms gaussian_posterior

/-- depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs (substring := true) in #print axioms map_estimate

/-- depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs (substring := true) in #print axioms gaussian_process

end Ridge.Statements
