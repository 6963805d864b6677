/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Algebra.Order.Star.Real
public import Mathlib.Analysis.Calculus.Deriv.Add
public import Mathlib.Analysis.Calculus.Deriv.Inv
public import Mathlib.Analysis.Calculus.Deriv.Inverse
public import Mathlib.Analysis.Calculus.Deriv.Pow
public import Mathlib.Analysis.Calculus.Deriv.Prod
public import Mathlib.Topology.Instances.Matrix
public import Ridge.Basic
public import Ridge.Tactic.Attr

/-!
# Derivatives of formulas in matrices

## Main definitions

* `Ridge.grad`, `Ridge.jacobian`: the vector and the matrix of the partial derivatives.
* `calculus`: a tactic that differentiates a formula by a number or by a vector.

## Main results

* `Ridge.Derivative.inv`: the derivative of an inverse.
* `Ridge.Derivative.det`: Jacobi's formula.
-/

@[expose] public noncomputable section

open Matrix Filter Topology

namespace Ridge

variable {k m n : Type*}

/-! ### By a number -/

namespace Derivative

variable {x c' : ℝ} {c : ℝ → ℝ} {u v : ℝ → n → ℝ} {u' v' : n → ℝ} {A B : ℝ → Matrix m n ℝ}
  {A' B' : Matrix m n ℝ} {M : ℝ → Matrix n n ℝ} {M' : Matrix n n ℝ}

theorem matrix_iff : HasDerivAt A A' x ↔ ∀ i j, HasDerivAt (fun t ↦ A t i j) (A' i j) x := by
  simp only [HasDerivAt, HasDerivAtFilter, hasFDerivAtFilter_iff_isLittleOTVS]
  exact Asymptotics.isLittleOTVS_pi.trans (forall_congr' fun _ ↦ Asymptotics.isLittleOTVS_pi)

theorem const (C : Matrix m n ℝ) : HasDerivAt (fun _ : ℝ ↦ C) 0 x :=
  matrix_iff.2 fun _ _ ↦ hasDerivAt_const _ _

theorem add (hA : HasDerivAt A A' x) (hB : HasDerivAt B B' x) :
    HasDerivAt (fun t ↦ A t + B t) (A' + B') x :=
  matrix_iff.2 fun i j ↦ (matrix_iff.1 hA i j).fun_add (matrix_iff.1 hB i j)

theorem sub (hA : HasDerivAt A A' x) (hB : HasDerivAt B B' x) :
    HasDerivAt (fun t ↦ A t - B t) (A' - B') x :=
  matrix_iff.2 fun i j ↦ (matrix_iff.1 hA i j).fun_sub (matrix_iff.1 hB i j)

theorem neg (hA : HasDerivAt A A' x) : HasDerivAt (fun t ↦ -A t) (-A') x :=
  matrix_iff.2 fun i j ↦ (matrix_iff.1 hA i j).fun_neg

theorem smul (hc : HasDerivAt c c' x) (hA : HasDerivAt A A' x) :
    HasDerivAt (fun t ↦ c t • A t) (c' • A x + c x • A') x :=
  matrix_iff.2 fun i j ↦ hc.fun_mul (matrix_iff.1 hA i j)

theorem vec_smul (hc : HasDerivAt c c' x) (hv : HasDerivAt v v' x) :
    HasDerivAt (fun t ↦ c t • v t) (c' • v x + c x • v') x :=
  hasDerivAt_pi.2 fun i ↦ hc.fun_mul (hasDerivAt_pi.1 hv i)

theorem transpose (hA : HasDerivAt A A' x) : HasDerivAt (fun t ↦ (A t)ᵀ) A'ᵀ x :=
  matrix_iff.2 fun i j ↦ matrix_iff.1 hA j i

theorem outer {w : ℝ → m → ℝ} {w' : m → ℝ} (hw : HasDerivAt w w' x) (hv : HasDerivAt v v' x) :
    HasDerivAt (fun t ↦ vecMulVec (w t) (v t)) (vecMulVec w' (v x) + vecMulVec (w x) v') x :=
  matrix_iff.2 fun i j ↦ (hasDerivAt_pi.1 hw i).fun_mul (hasDerivAt_pi.1 hv j)

theorem matrix_congr (h : HasDerivAt A B' x) (e : B' = A') : HasDerivAt A A' x := e ▸ h

variable [Fintype n]

theorem dot (hu : HasDerivAt u u' x) (hv : HasDerivAt v v' x) :
    HasDerivAt (fun t ↦ u t ⬝ᵥ v t) (u' ⬝ᵥ v x + u x ⬝ᵥ v') x :=
  (HasDerivAt.fun_sum fun i _ ↦ (hasDerivAt_pi.1 hu i).fun_mul (hasDerivAt_pi.1 hv i)).congr_deriv
    Finset.sum_add_distrib

theorem mulVec (hA : HasDerivAt A A' x) (hv : HasDerivAt v v' x) :
    HasDerivAt (fun t ↦ A t *ᵥ v t) (A' *ᵥ v x + A x *ᵥ v') x :=
  hasDerivAt_pi.2 fun i ↦ dot (hasDerivAt_pi.2 (matrix_iff.1 hA i)) hv

theorem mul {C : ℝ → Matrix n k ℝ} {C' : Matrix n k ℝ} (hA : HasDerivAt A A' x)
    (hC : HasDerivAt C C' x) : HasDerivAt (fun t ↦ A t * C t) (A' * C x + A x * C') x :=
  matrix_iff.2 fun i j ↦
    dot (hasDerivAt_pi.2 (matrix_iff.1 hA i)) (hasDerivAt_pi.2 fun l ↦ matrix_iff.1 hC l j)

theorem trace (hM : HasDerivAt M M' x) : HasDerivAt (fun t ↦ (M t).trace) M'.trace x :=
  HasDerivAt.fun_sum fun i _ ↦ matrix_iff.1 hM i i

theorem sqrt (hc : HasDerivAt c c' x) (h : 0 < c x) :
    HasDerivAt (fun t ↦ √(c t)) (c' / (2 * √(c x))) x := by
  have : HasDerivAt (√·) (1 / (2 * √(c x))) (c x) :=
    HasDerivAt.of_local_left_inverse (f := (· ^ 2)) Real.continuous_sqrt.continuousAt
      (by simpa using hasDerivAt_pow 2 √(c x)) (by positivity : 2 * √(c x) ≠ 0)
      ((lt_mem_nhds h).mono fun _ ht ↦ Real.sq_sqrt ht.le) |>.congr_deriv (one_div _).symm
  exact (this.comp x hc).congr_deriv (by ring)

variable [DecidableEq n]

private theorem det_adjugate (hM : HasDerivAt M M' x) :
    HasDerivAt (fun t ↦ (M t).det) ((M x).adjugate * M').trace x := by
  have columns : ((M x).adjugate * M').trace = ∑ j, ((M x).updateCol j fun i ↦ M' i j).det := by
    simp only [← cramer_apply, cramer_eq_adjugate_mulVec]
    rfl
  simp only [columns, det_apply']
  rw [Finset.sum_comm]
  refine HasDerivAt.fun_sum fun σ _ ↦ ?_
  rw [← Finset.mul_sum]
  refine ((HasDerivAt.fun_finsetProd fun i _ ↦ matrix_iff.1 hM (σ i) i).congr_deriv ?_).const_mul _
  refine Finset.sum_congr rfl fun j hj ↦ ?_
  rw [← Finset.prod_erase_mul _ _ hj, updateCol_self, smul_eq_mul]
  congr 1
  exact Finset.prod_congr rfl fun i hi ↦ (updateCol_ne (Finset.ne_of_mem_erase hi)).symm

/-- **Jacobi's formula**. -/
theorem det (hM : HasDerivAt M M' x) (h : IsUnit (M x)) :
    HasDerivAt (fun t ↦ (M t).det) ((M x).det * ((M x)⁻¹ * M').trace) x := by
  have := ((isUnit_iff_isUnit_det _).1 h).ne_zero
  refine (det_adjugate hM).congr_deriv ?_
  simp [inv_def, this]

theorem inv (hM : HasDerivAt M M' x) (h : IsUnit (M x)) :
    HasDerivAt (fun t ↦ (M t)⁻¹) (-((M x)⁻¹ * M' * (M x)⁻¹)) x := by
  have hx := (isUnit_iff_isUnit_det _).1 h
  have entry (i j : n) : ∃ e, HasDerivAt (fun t ↦ (M t).adjugate i j) e x := by
    simp only [adjugate_apply]
    refine ⟨_, det_adjugate (M' := M'.updateRow j 0) (matrix_iff.2 fun a b ↦ ?_)⟩
    by_cases ha : a = j <;> simp [ha, hasDerivAt_const, matrix_iff.1 hM]
  choose E hE using entry
  obtain ⟨D, hD⟩ : ∃ D, HasDerivAt (fun t ↦ (M t)⁻¹) D x := by
    simp only [inv_def, Ring.inverse_eq_inv']
    exact ⟨_, smul ((det_adjugate hM).fun_inv hx.ne_zero) (matrix_iff (A' := of E).2 hE)⟩
  have near : ∀ᶠ t in 𝓝 x, (M t)⁻¹ * M t = 1 :=
    ((det_adjugate hM).continuousAt.eventually_ne hx.ne_zero).mono fun _ ht ↦
      nonsing_inv_mul _ ht.isUnit
  have key : D * M x + (M x)⁻¹ * M' = 0 := Matrix.ext fun i j ↦
    (matrix_iff.1 (mul hD hM) i j).unique <|
      (hasDerivAt_const x ((1 : Matrix n n ℝ) i j)).congr_of_eventuallyEq
        (near.mono fun _ ht ↦ congr($ht i j))
  rwa [← Matrix.neg_mul, ← eq_neg_of_add_eq_zero_left key, mul_nonsing_inv_cancel_right _ _ hx]

end Derivative

section Values

variable {E : Type*} [NormedAddCommGroup E] [NormedSpace ℝ E] {x : ℝ}

theorem near_of_pos {P : ℝ → Prop} (hx : 0 < x) (h : ∀ t, 0 < t → P t) : ∀ᶠ t in 𝓝 x, P t :=
  (lt_mem_nhds hx).mono h

theorem near_of_forall {P : ℝ → Prop} (x : ℝ) (h : ∀ t, P t) : ∀ᶠ t in 𝓝 x, P t := .of_forall h

theorem deriv_of {f g : ℝ → E} {e : E} (hfg : ∀ᶠ t in 𝓝 x, f t = g t) (h : HasDerivAt g e x) :
    DifferentiableAt ℝ f x ∧ deriv f x = e :=
  ⟨(h.congr_of_eventuallyEq hfg).differentiableAt, (h.congr_of_eventuallyEq hfg).deriv⟩

theorem matrix_deriv_of [Finite m] [Finite n] {f g : ℝ → Matrix m n ℝ} {e : Matrix m n ℝ}
    (hfg : ∀ᶠ t in 𝓝 x, f t = g t) (h : HasDerivAt g e x) :
    DifferentiableAt ℝ f x ∧ deriv f x = e :=
  let _ := Fintype.ofFinite m
  let _ := Fintype.ofFinite n
  deriv_of (E := m → n → ℝ) hfg h

end Values

/-! ### By a vector -/

section Partials

variable [DecidableEq n] {E : Type*} [NormedAddCommGroup E] [NormedSpace ℝ E]

/-- Every partial derivative of `f` exists at `x`. -/
def HasPartials (f : (n → ℝ) → E) (x : n → ℝ) : Prop :=
  ∀ j, DifferentiableAt ℝ (fun t : ℝ ↦ f (x + t • Pi.single j 1)) 0

/-- The vector of the partial derivatives. -/
def grad (f : (n → ℝ) → ℝ) (x : n → ℝ) : n → ℝ :=
  fun j ↦ deriv (fun t : ℝ ↦ f (x + t • Pi.single j 1)) 0

/-- The matrix of the partial derivatives, with a row for each entry of `f`. -/
def jacobian (f : (n → ℝ) → m → ℝ) (x : n → ℝ) : Matrix m n ℝ := of fun i ↦ grad (f · i) x

end Partials

variable [Fintype n]

/-- The derivative of `f` at `x` along each `h` is `g ⬝ᵥ h`. -/
structure HasGrad (f : (n → ℝ) → ℝ) (g x : n → ℝ) : Prop where
  /-- The derivative along `h`. -/
  along (h : n → ℝ) : HasDerivAt (fun t : ℝ ↦ f (x + t • h)) (g ⬝ᵥ h) 0

/-- The derivative of `f` at `x` along each `h` is `J *ᵥ h`. -/
structure HasJacobian (f : (n → ℝ) → m → ℝ) (J : Matrix m n ℝ) (x : n → ℝ) : Prop where
  /-- The derivative along `h`. -/
  along (h : n → ℝ) : HasDerivAt (fun t : ℝ ↦ f (x + t • h)) (J *ᵥ h) 0

variable {x a' b' : n → ℝ} {a b : (n → ℝ) → ℝ} {u v : (n → ℝ) → m → ℝ} {J K : Matrix m n ℝ}

namespace HasGrad

theorem congr (h : HasGrad a b' x) (e : b' = a') : HasGrad a a' x := e ▸ h

theorem const (c : ℝ) : HasGrad (fun _ ↦ c) 0 x := ⟨fun _ ↦ by simp [hasDerivAt_const]⟩

theorem add (ha : HasGrad a a' x) (hb : HasGrad b b' x) :
    HasGrad (fun z ↦ a z + b z) (a' + b') x :=
  ⟨fun h ↦ ((ha.1 h).fun_add (hb.1 h)).congr_deriv (by simp)⟩

theorem sub (ha : HasGrad a a' x) (hb : HasGrad b b' x) :
    HasGrad (fun z ↦ a z - b z) (a' - b') x :=
  ⟨fun h ↦ ((ha.1 h).fun_sub (hb.1 h)).congr_deriv (by simp)⟩

theorem neg (ha : HasGrad a a' x) : HasGrad (fun z ↦ -a z) (-a') x :=
  ⟨fun h ↦ (ha.1 h).fun_neg.congr_deriv (by simp)⟩

theorem mul (ha : HasGrad a a' x) (hb : HasGrad b b' x) :
    HasGrad (fun z ↦ a z * b z) (b x • a' + a x • b') x :=
  ⟨fun h ↦ ((ha.1 h).fun_mul (hb.1 h)).congr_deriv (by simp [mul_comm])⟩

theorem div (ha : HasGrad a a' x) (hb : HasGrad b b' x) (h0 : b x ≠ 0) :
    HasGrad (fun z ↦ a z / b z) ((1 / b x ^ 2) • (b x • a' - a x • b')) x :=
  ⟨fun h ↦ ((ha.1 h).fun_div (hb.1 h) (by simpa)).congr_deriv (by simp; ring)⟩

theorem pow (ha : HasGrad a a' x) (i : ℕ) :
    HasGrad (fun z ↦ a z ^ i) ((i * a x ^ (i - 1)) • a') x :=
  ⟨fun h ↦ ((ha.1 h).fun_pow i).congr_deriv (by simp)⟩

theorem sqrt (ha : HasGrad a a' x) (h0 : 0 < a x) :
    HasGrad (fun z ↦ √(a z)) ((1 / (2 * √(a x))) • a') x :=
  ⟨fun h ↦ (Derivative.sqrt (ha.1 h) (by simpa)).congr_deriv (by simp; ring)⟩

theorem dot [Fintype m] (hu : HasJacobian u J x) (hv : HasJacobian v K x) :
    HasGrad (fun z ↦ u z ⬝ᵥ v z) (Jᵀ *ᵥ v x + Kᵀ *ᵥ u x) x :=
  ⟨fun h ↦ (Derivative.dot (hu.1 h) (hv.1 h)).congr_deriv (by
    simp [mulVec_transpose, dotProduct_comm (J *ᵥ h), dotProduct_mulVec])⟩

end HasGrad

namespace HasJacobian

theorem congr (h : HasJacobian u K x) (e : K = J) : HasJacobian u J x := e ▸ h

theorem row (hu : HasJacobian u J x) (i : m) : HasGrad (u · i) (J i) x :=
  ⟨fun h ↦ hasDerivAt_pi.1 (hu.1 h) i⟩

theorem of_rows (hu : ∀ i, HasGrad (u · i) (J i) x) : HasJacobian u J x :=
  ⟨fun h ↦ hasDerivAt_pi.2 fun i ↦ (hu i).1 h⟩

theorem const (c : m → ℝ) : HasJacobian (fun _ ↦ c) 0 x := of_rows fun _ ↦ .const _

theorem id [DecidableEq n] : HasJacobian (fun z ↦ z) 1 x :=
  ⟨fun h ↦ (((hasDerivAt_id' 0).smul_const h).const_add x).congr_deriv (by simp)⟩

theorem add (hu : HasJacobian u J x) (hv : HasJacobian v K x) :
    HasJacobian (fun z ↦ u z + v z) (J + K) x :=
  of_rows fun i ↦ (hu.row i).add (hv.row i)

theorem sub (hu : HasJacobian u J x) (hv : HasJacobian v K x) :
    HasJacobian (fun z ↦ u z - v z) (J - K) x :=
  of_rows fun i ↦ (hu.row i).sub (hv.row i)

theorem neg (hu : HasJacobian u J x) : HasJacobian (fun z ↦ -u z) (-J) x :=
  of_rows fun i ↦ (hu.row i).neg

theorem smul (ha : HasGrad a a' x) (hu : HasJacobian u J x) :
    HasJacobian (fun z ↦ a z • u z) (vecMulVec (u x) a' + a x • J) x :=
  of_rows fun i ↦ ha.mul (hu.row i)

theorem mulVec [Fintype m] (M : Matrix k m ℝ) (hu : HasJacobian u J x) :
    HasJacobian (fun z ↦ M *ᵥ u z) (M * J) x :=
  ⟨fun h ↦ hasDerivAt_pi.2 fun i ↦
    (hasDerivAt_pi.1 (Derivative.mulVec (Derivative.const M) (hu.1 h)) i).congr_deriv (by simp)⟩

end HasJacobian

theorem grad_of [DecidableEq n] (hab : ∀ z, a z = b z) (h : HasGrad b b' x) :
    HasPartials a x ∧ grad a x = b' := by
  obtain rfl := funext hab
  exact ⟨fun _ ↦ (h.1 _).differentiableAt, funext fun j ↦ (h.1 _).deriv.trans (by simp)⟩

theorem jacobian_of [Fintype m] [DecidableEq n] (huv : ∀ z, u z = v z) (h : HasJacobian v J x) :
    HasPartials u x ∧ jacobian u x = J := by
  obtain rfl := funext huv
  exact ⟨fun _ ↦ (h.1 _).differentiableAt, funext fun i ↦ (grad_of (fun _ ↦ rfl) (h.row i)).2⟩

/-! ### The tactic -/

omit [Fintype n] in
@[calculus_simps]
theorem vecMulVec_zero_right (w : m → ℝ) : vecMulVec w (0 : n → ℝ) = 0 :=
  Matrix.ext fun _ _ ↦ mul_zero _

attribute [calculus_simps] add_zero zero_add sub_zero zero_sub neg_zero mul_zero zero_mul zero_div
  smul_zero zero_smul Matrix.mul_zero Matrix.zero_mul mulVec_zero zero_mulVec dotProduct_zero
  zero_dotProduct zero_vecMulVec transpose_zero trace_zero pow_zero pow_one
  Nat.cast_ofNat Nat.cast_one Nat.cast_zero

theorem isUnit_transpose_mul_add [Fintype m] [DecidableEq n] (X : Matrix m n ℝ) {l : ℝ}
    (hl : 0 < l) : IsUnit (Xᵀ * X + l • 1) :=
  isUnit_normalMatrix X hl

theorem isUnit_mul_transpose_add [Fintype m] [DecidableEq m] (X : Matrix m n ℝ) {l : ℝ}
    (hl : 0 < l) : IsUnit (X * Xᵀ + l • 1) :=
  isUnit_normalMatrix Xᵀ hl

/-- Proves that `XᵀX + λI` or `XXᵀ + λI` has an inverse, or shows a sign by `positivity`. -/
macro "evident" : tactic => `(tactic| first
  | with_reducible assumption
  | positivity
  | (with_reducible apply isUnit_transpose_mul_add); positivity
  | (with_reducible apply isUnit_mul_transpose_add); positivity)

/-- Applies the rules for derivatives, and leaves what they assume. -/
macro "derivative_rules" : tactic => `(tactic| repeat' with_reducible first
  | exact HasGrad.const _ | exact HasJacobian.const _ | exact HasJacobian.id
  | apply HasGrad.add | apply HasGrad.sub | apply HasGrad.neg | apply HasGrad.mul
  | apply HasGrad.div | apply HasGrad.pow | apply HasGrad.sqrt | apply HasGrad.dot
  | apply HasJacobian.add | apply HasJacobian.sub | apply HasJacobian.neg
  | apply HasJacobian.smul | apply HasJacobian.mulVec
  | exact Derivative.const _ | exact hasDerivAt_const _ _ | exact hasDerivAt_id' _
  | apply Derivative.add | apply Derivative.sub | apply Derivative.neg | apply Derivative.smul
  | apply Derivative.vec_smul | apply Derivative.transpose | apply Derivative.dot
  | apply Derivative.mulVec | apply Derivative.mul | apply Derivative.outer
  | apply Derivative.trace | apply Derivative.det | apply Derivative.inv | apply Derivative.sqrt
  | apply HasDerivAt.fun_add | apply HasDerivAt.fun_sub | apply HasDerivAt.fun_neg
  | apply HasDerivAt.fun_mul | apply HasDerivAt.fun_div | apply HasDerivAt.fun_pow)

/-- `calculus [h₁, h₂]` proves `HasDerivAt f f' x`, `HasGrad f g x` or `HasJacobian f J x` by the
rules for sums, products, quotients and inverses. The derivative has to be written as those rules
give it, but for zeros. The `hᵢ` say that matrices have inverses and denominators are not zero. -/
macro "calculus" " [" facts:term,* "]" : tactic => `(tactic| (
  ($[have := $facts];*)
  with_reducible first
    | apply HasGrad.congr | apply HasJacobian.congr | apply Derivative.matrix_congr
    | apply HasDerivAt.congr_deriv
  focus derivative_rules
  all_goals first
    | (with_reducible show _ = _
       simp -failIfUnchanged +zetaDelta only [calculus_simps, Nat.reduceSub]
       all_goals with_reducible rfl)
    | evident))

end Ridge
