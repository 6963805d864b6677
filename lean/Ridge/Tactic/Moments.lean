/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Analysis.Calculus.MeanValue
public import Mathlib.MeasureTheory.SpecificCodomains.Pi
public import Ridge.ForMathlib.WhiteNoise
public import Ridge.Tactic.Calculus

/-!
# Means of formulas of degree at most two in white noise

A formula whose Jacobian is constant is affine, and one whose Hessian is constant is quadratic. So
the tactic `calculus` finds all that is needed for their means at `m + σε`.

## Main results

* `Ridge.mean_of_jacobian`: an affine `f` has the mean `f m`.
* `Ridge.mean_of_hessian`: a quadratic `f` with Hessian `M` has the mean `f m + σ²/2 · tr M`.
* `Ridge.mean_vecMulVec`: the mean of the outer product of two affine formulas.
-/

public section

open Matrix MeasureTheory ProbabilityTheory

namespace Ridge

variable {k l n : Type*} [Fintype n] {a b : (n → ℝ) → ℝ}
  {u u' : (n → ℝ) → k → ℝ} {v v' : (n → ℝ) → l → ℝ} {g : (n → ℝ) → n → ℝ} {J : Matrix k n ℝ}
  {K : Matrix l n ℝ} {M : Matrix n n ℝ}

private theorem along_line (h : ∀ z, HasGrad a (g z) z) (m e : n → ℝ) (t : ℝ) :
    HasDerivAt (fun t : ℝ ↦ a (m + t • e)) (g (m + t • e) ⬝ᵥ e) t := by
  have := HasDerivAt.comp_of_eq t ((h (m + t • e)).1 e) ((hasDerivAt_id' t).sub_const t) (by simp)
  simpa [Function.comp_def, add_assoc, ← add_smul] using this

private theorem taylor (h : ∀ z, HasGrad a (g z) z) (m e : n → ℝ) {c : ℝ}
    (hc : ∀ t : ℝ, g (m + t • e) ⬝ᵥ e = g m ⬝ᵥ e + t * c) :
    a (m + e) = a m + g m ⬝ᵥ e + c / 2 := by
  have key (t : ℝ) :
      HasDerivAt (fun t : ℝ ↦ a (m + t • e) - t * (g m ⬝ᵥ e) - t ^ 2 * (c / 2)) 0 t :=
    (((along_line h m e t).fun_sub (hasDerivAt_mul_const _)).fun_sub
      ((hasDerivAt_pow 2 t).mul_const _)).congr_deriv (by rw [hc]; ring)
  have := is_const_of_deriv_eq_zero (fun t ↦ (key t).differentiableAt) (fun t ↦ (key t).deriv) 1 0
  simp only [one_smul, zero_smul, add_zero] at this
  linear_combination this

theorem affine_of_hasJacobian (h : ∀ z, HasJacobian u J z) (m e : n → ℝ) :
    u (m + e) = u m + J *ᵥ e := by
  ext i
  simpa [mulVec] using taylor (g := fun _ ↦ J i) (fun z ↦ (h z).row i) m e (c := 0) (by simp)

theorem quadratic_of_hasJacobian (hg : ∀ z, HasGrad a (g z) z) (hM : ∀ z, HasJacobian g M z)
    (m e : n → ℝ) : a (m + e) = a m + g m ⬝ᵥ e + (M *ᵥ e) ⬝ᵥ e / 2 :=
  taylor hg m e fun t ↦ by simp [affine_of_hasJacobian hM, mulVec_smul]

variable {Ω : Type*} [MeasurableSpace Ω] {P : Measure Ω} [IsProbabilityMeasure P] {ε : Ω → n → ℝ}
  (hε : IsWhiteNoise ε 1 P) (m : n → ℝ) (σ : ℝ)
include hε

private theorem mean_mul (c d : ℝ) (x y : n → ℝ) :
    Integrable (fun ω ↦ (c + x ⬝ᵥ ε ω) * (d + y ⬝ᵥ ε ω)) P ∧
      ∫ ω, (c + x ⬝ᵥ ε ω) * (d + y ⬝ᵥ ε ω) ∂P = c * d + x ⬝ᵥ y := by
  refine ⟨(hε.memLp_affine ![c, d] (of ![x, y]) 0).integrable_mul
    (hε.memLp_affine ![c, d] (of ![x, y]) 1), ?_⟩
  have := hε.secondMoment_affine ![c, d] (of ![x, y])
  rw [one_pow, one_smul] at this
  exact congrFun₂ this 0 1

theorem mean_of_jacobian [Fintype k] (u : (n → ℝ) → k → ℝ) (hu : ∀ z, u z = u' z)
    (hJ : ∀ z, HasJacobian u' J z) :
    Integrable (fun ω ↦ u (m + σ • ε ω)) P ∧ ∫ ω, u (m + σ • ε ω) ∂P = u' m := by
  simp only [hu, affine_of_hasJacobian hJ, mulVec_smul, ← smul_mulVec]
  have h (i : k) := (hε.memLp_affine (u' m) (σ • J) i).integrable one_le_two
  exact ⟨.of_eval h, funext fun i ↦ (eval_integral h i).trans (hε.integral_affine _ _ i)⟩

theorem mean_vecMulVec (u : (n → ℝ) → k → ℝ) (v : (n → ℝ) → l → ℝ) (hu : ∀ z, u z = u' z)
    (hv : ∀ z, v z = v' z) (hJ : ∀ z, HasJacobian u' J z) (hK : ∀ z, HasJacobian v' K z) :
    (∀ i j, Integrable (fun ω ↦ vecMulVec (u (m + σ • ε ω)) (v (m + σ • ε ω)) i j) P) ∧
      of (fun i j ↦ ∫ ω, vecMulVec (u (m + σ • ε ω)) (v (m + σ • ε ω)) i j ∂P) =
        vecMulVec (u' m) (v' m) + σ ^ 2 • (J * Kᵀ) := by
  simp only [hu, hv, affine_of_hasJacobian hJ, affine_of_hasJacobian hK, mulVec_smul,
    ← smul_mulVec]
  have h (i j) := mean_mul hε (u' m i) (v' m j) (σ • J i) (σ • K j)
  refine ⟨fun i j ↦ (h i j).1, Matrix.ext fun i j ↦ (h i j).2.trans ?_⟩
  rw [smul_dotProduct, dotProduct_smul, smul_smul, ← sq]
  rfl

theorem mean_of_hessian (a : (n → ℝ) → ℝ) (hab : ∀ z, a z = b z) (hg : ∀ z, HasGrad b (g z) z)
    (hM : ∀ z, HasJacobian g M z) :
    Integrable (fun ω ↦ a (m + σ • ε ω)) P ∧
      ∫ ω, a (m + σ • ε ω) ∂P = b m + σ ^ 2 / 2 * M.trace := by
  classical
  have expand (e : n → ℝ) : a (m + σ • e) = (b m + (σ • g m) ⬝ᵥ e) * (1 + 0 ⬝ᵥ e) +
      σ ^ 2 / 2 * ∑ i, (0 + M i ⬝ᵥ e) * (0 + Pi.single i 1 ⬝ᵥ e) := by
    have : ∑ i, (M i ⬝ᵥ e) * e i = (M *ᵥ e) ⬝ᵥ e := rfl
    simp [hab, quadratic_of_hasJacobian hg hM, mulVec_smul, this]
    ring
  have linear := mean_mul hε (b m) 1 (σ • g m) 0
  have term (i : n) := mean_mul hε 0 0 (M i) (Pi.single i 1)
  have terms := (integrable_finsetSum Finset.univ fun i _ ↦ (term i).1).const_mul (σ ^ 2 / 2)
  simp only [expand]
  refine ⟨linear.1.add terms, ?_⟩
  rw [integral_add linear.1 terms, linear.2, integral_const_mul,
    integral_finsetSum _ fun i _ ↦ (term i).1]
  simp only [(term _).2]
  simp [trace]

end Ridge
