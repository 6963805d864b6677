/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Probability.Distributions.Gaussian.Multivariate
public import Mathlib.Probability.Kernel.Composition.IntegralCompProd
public import Mathlib.Probability.Kernel.Posterior

/-!
# Bayes' rule for linear Gaussian models

The kernel `x ↦ N(Mx, S)`, and its posterior under a centred Gaussian prior. The proof compares the
characteristic functions of two joint laws, so it needs no density.

## Main results

* `ProbabilityTheory.gaussianKernel_comp`: under the prior `N(0, P)` the data are `N(0, MPMᵀ + S)`.
* `ProbabilityTheory.posterior_gaussianKernel`: the posterior is again a linear Gaussian kernel.
-/

@[expose] public noncomputable section

open Complex Matrix MeasureTheory WithLp
open scoped RealInnerProductSpace

namespace MeasureTheory

/-- A finite measure on a product is determined by its joint characteristic function. -/
theorem Measure.ext_of_integral_exp_inner_add {E F : Type*}
    [NormedAddCommGroup E] [InnerProductSpace ℝ E] [FiniteDimensional ℝ E] [MeasurableSpace E]
    [BorelSpace E] [NormedAddCommGroup F] [InnerProductSpace ℝ F] [FiniteDimensional ℝ F]
    [MeasurableSpace F] [BorelSpace F] {μ ν : Measure (E × F)} [IsFiniteMeasure μ]
    [IsFiniteMeasure ν] (h : ∀ s t, ∫ z, exp ((⟪z.1, s⟫ + ⟪z.2, t⟫ : ℝ) * I) ∂μ =
      ∫ z, exp ((⟪z.1, s⟫ + ⟪z.2, t⟫ : ℝ) * I) ∂ν) : μ = ν := by
  refine (MeasurableEquiv.toLp 2 (E × F)).map_measurableEquiv_injective
    (Measure.ext_of_charFun (funext fun t ↦ ?_))
  simp only [charFun_apply, integral_map_equiv]
  exact h (ofLp t).1 (ofLp t).2

end MeasureTheory

namespace ProbabilityTheory

variable {m k : Type*} [Fintype m] [Fintype k] [DecidableEq m]

theorem measurable_multivariateGaussian_left (S : Matrix m m ℝ) :
    Measurable fun c ↦ multivariateGaussian c S := by
  refine Measure.measurable_of_measurable_coe _ fun s hs ↦ ?_
  simp only [multivariateGaussian]
  generalize toEuclideanCLM (n := m) (𝕜 := ℝ) _ = L
  have hL : Measurable fun z : EuclideanSpace ℝ m × EuclideanSpace ℝ m ↦ z.1 + L z.2 := by fun_prop
  simp only [Measure.map_apply (L.measurable.const_add _) hs]
  exact measurable_measure_prodMk_left (hL hs)

/-- The Markov kernel `x ↦ N(Mx, S)`. -/
def gaussianKernel (M : Matrix m k ℝ) (S : Matrix m m ℝ) :
    Kernel (EuclideanSpace ℝ k) (EuclideanSpace ℝ m) where
  toFun x := multivariateGaussian (toLp 2 (M *ᵥ x)) S
  measurable' := (measurable_multivariateGaussian_left S).comp (Continuous.measurable (by fun_prop))

variable (M : Matrix m k ℝ) {S : Matrix m m ℝ}

@[simp]
theorem gaussianKernel_apply (x : EuclideanSpace ℝ k) :
    gaussianKernel M S x = multivariateGaussian (toLp 2 (M *ᵥ x)) S := rfl

instance : IsMarkovKernel (gaussianKernel M S) :=
  ⟨fun x ↦ by rw [gaussianKernel_apply]; infer_instance⟩

variable [DecidableEq k] {P : Matrix k k ℝ}

/-- The joint characteristic function of `x ∼ N(0, P)` and `y ∼ N(Mx, S)`. -/
theorem integral_exp_compProd_gaussianKernel (hP : P.PosSemidef) (hS : S.PosSemidef)
    (s : EuclideanSpace ℝ k) (t : EuclideanSpace ℝ m) :
    ∫ z, exp ((⟪z.1, s⟫ + ⟪z.2, t⟫ : ℝ) * I) ∂(multivariateGaussian 0 P ⊗ₘ gaussianKernel M S) =
      exp (-(s ⬝ᵥ P *ᵥ s + 2 * (t ⬝ᵥ (M * P) *ᵥ s) + t ⬝ᵥ (M * P * Mᵀ + S) *ᵥ t : ℝ) / 2) := by
  have inner (x : EuclideanSpace ℝ k) :
      ∫ y, exp ((⟪x, s⟫ + ⟪y, t⟫ : ℝ) * I) ∂gaussianKernel M S x =
        exp (⟪x, s + toLp 2 (Mᵀ *ᵥ t)⟫ * I) * exp (-(t ⬝ᵥ S *ᵥ t : ℝ) / 2) := by
    have : ⟪t, toLp 2 (M *ᵥ x)⟫ = ⟪x, toLp 2 (Mᵀ *ᵥ t)⟫ := by
      simp only [EuclideanSpace.inner_eq_star_dotProduct, star_trivial]
      rw [dotProduct_comm, ← dotProduct_transpose_mulVec, dotProduct_comm]
    simp only [inner_add_right, ofReal_add, add_mul, exp_add, integral_const_mul]
    rw [← charFun_apply, gaussianKernel_apply, charFun_multivariateGaussian hS, this,
      sub_eq_add_neg, exp_add, mul_assoc, neg_div]
  have quadratic : (s + Mᵀ *ᵥ t : k → ℝ) ⬝ᵥ P *ᵥ (s + Mᵀ *ᵥ t) =
      s ⬝ᵥ P *ᵥ s + 2 * (t ⬝ᵥ (M * P) *ᵥ s) + t ⬝ᵥ (M * P * Mᵀ) *ᵥ t := by
    have hPt : Pᵀ = P := hP.1
    have move (v : k → ℝ) : Mᵀ *ᵥ t ⬝ᵥ v = t ⬝ᵥ M *ᵥ v := by
      rw [dotProduct_comm, dotProduct_transpose_mulVec]
    simp only [mulVec_add, dotProduct_add, add_dotProduct, ← mulVec_mulVec]
    rw [← dotProduct_transpose_mulVec P (Mᵀ *ᵥ t) s, hPt, move, move]
    ring
  rw [Measure.integral_compProd (.of_bound (by fun_prop) 1
    (.of_forall fun z ↦ (norm_exp_ofReal_mul_I _).le))]
  simp only [inner, integral_mul_const]
  rw [← charFun_apply, charFun_multivariateGaussian hP, ← exp_add, ofLp_add, quadratic]
  simp only [inner_zero_right, add_mulVec, dotProduct_add]
  push_cast
  ring_nf

theorem gaussianKernel_comp (hP : P.PosSemidef) (hS : S.PosSemidef) :
    gaussianKernel M S ∘ₘ multivariateGaussian 0 P = multivariateGaussian 0 (M * P * Mᵀ + S) := by
  have hQ : (M * P * Mᵀ + S).PosSemidef := (hP.mul_mul_conjTranspose_same M).add hS
  refine Measure.ext_of_charFun (funext fun t ↦ ?_)
  rw [charFun_multivariateGaussian hQ, ← Measure.snd_compProd, Measure.snd, charFun_apply,
    integral_map (by fun_prop) (by fun_prop)]
  simpa [neg_div] using integral_exp_compProd_gaussianKernel M hP hS 0 t

/-- Under the prior `N(0, P)`, the posterior of `y ∼ N(Mx, S)` is `N(Gy, C)`, where the gain `G`
solves `G(MPMᵀ + S) = PMᵀ` and `C = P - GMP`. -/
theorem posterior_gaussianKernel (hP : P.PosSemidef) (hS : S.PosSemidef) {G : Matrix k m ℝ}
    {C : Matrix k k ℝ} (hC : C.PosSemidef) (hG : G * (M * P * Mᵀ + S) = P * Mᵀ)
    (hGC : P * Mᵀ * Gᵀ + C = P) :
    gaussianKernel G C =ᵐ[gaussianKernel M S ∘ₘ multivariateGaussian 0 P]
      (gaussianKernel M S)†(multivariateGaussian 0 P) := by
  have hQ : (M * P * Mᵀ + S).PosSemidef := (hP.mul_mul_conjTranspose_same M).add hS
  have hPt : Pᵀ = P := hP.1
  refine ae_eq_posterior_of_compProd_eq (Measure.ext_of_integral_exp_inner_add fun t s ↦ ?_)
  rw [gaussianKernel_comp M hP hS, integral_exp_compProd_gaussianKernel G hQ hC, hG, hGC,
    integral_map (by fun_prop) (by fun_prop)]
  simp only [Prod.fst_swap, Prod.snd_swap, add_comm ⟪_, t⟫]
  rw [integral_exp_compProd_gaussianKernel M hP hS, ← dotProduct_transpose_mulVec (M * P) s t,
    transpose_mul, hPt]
  ring_nf

end ProbabilityTheory
