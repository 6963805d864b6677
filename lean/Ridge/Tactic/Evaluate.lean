/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Algebra.Order.Star.Real
public import Mathlib.Analysis.Real.Sqrt
public import Mathlib.LinearAlgebra.Matrix.Notation
public import Mathlib.LinearAlgebra.Matrix.PosDef
public import Mathlib.LinearAlgebra.Matrix.Rank
public import Ridge.Tactic.Attr

/-!
# Working out real matrices whose entries are fractions

The tactic `evaluate` moves the cast from `ℚ` to the outside of a formula, and has the kernel decide
what is left. Inverses, ranks and definiteness come with a certificate that it can check.

## Main results

* `evaluate`: the tactic.
* `Ridge.inverse_of_mul`, `Ridge.rank_of_factors`, `Ridge.posSemidef_of_factors`: the certificates.
-/

@[expose] public section

open Matrix

namespace Ridge

variable {k m n : Type*}

/-- A matrix of fractions, as a real matrix. -/
def ofRat (A : Matrix m n ℚ) : Matrix m n ℝ := A.map (↑)

/-- A vector of fractions, as a real vector. -/
def ofRatVec (v : n → ℚ) : n → ℝ := fun i ↦ v i

/-- A vector of fractions, from a list of its entries. -/
def ofList (k : ℕ) (entries : List ℚ) : Fin k → ℚ := fun i ↦ entries.getD i 0

/-- A matrix of fractions, from a list of its rows. -/
def ofRows (k l : ℕ) (rows : List (List ℚ)) : Matrix (Fin k) (Fin l) ℚ :=
  of fun i ↦ ofList l (rows.getD i [])

namespace Evaluate

variable (a b : ℚ) (u v : n → ℚ) (A B : Matrix m n ℚ)

@[evaluate_simps] theorem zero : (0 : ℝ) = (0 : ℚ) := by simp
@[evaluate_simps] theorem one : (1 : ℝ) = (1 : ℚ) := by simp
@[evaluate_simps] theorem natCast (i : ℕ) : (i : ℝ) = (i : ℚ) := by simp
@[evaluate_simps] theorem add : (a + b : ℝ) = (a + b : ℚ) := by simp
@[evaluate_simps] theorem sub : (a - b : ℝ) = (a - b : ℚ) := by simp
@[evaluate_simps] theorem neg : (-a : ℝ) = (-a : ℚ) := by simp
@[evaluate_simps] theorem mul : (a * b : ℝ) = (a * b : ℚ) := by simp
@[evaluate_simps] theorem div : (a / b : ℝ) = (a / b : ℚ) := by simp
@[evaluate_simps] theorem inv : (a⁻¹ : ℝ) = (a⁻¹ : ℚ) := by simp
@[evaluate_simps] theorem pow (i : ℕ) : (a ^ i : ℝ) = (a ^ i : ℚ) := by simp
@[evaluate_simps] theorem abs : |(a : ℝ)| = (|a| : ℚ) := by simp

-- A numeral has no head symbol that `simp` could index.
set_option warning.simp.varHead false in
@[evaluate_simps]
theorem ofNat (i : ℕ) [i.AtLeastTwo] : (ofNat(i) : ℝ) = (ofNat(i) : ℚ) := (Rat.cast_ofNat i).symm

attribute [evaluate_simps] Rat.cast_inj Rat.cast_le Rat.cast_lt ne_eq

@[evaluate_simps]
theorem vec_zero : (0 : n → ℝ) = ofRatVec 0 := by ext; simp [ofRatVec]

@[evaluate_simps↓]
theorem vec_single [DecidableEq n] (i : n) : Pi.single i (1 : ℝ) = ofRatVec (Pi.single i 1) := by
  ext j
  by_cases h : j = i <;> simp [ofRatVec, h]

@[evaluate_simps]
theorem vec_add : ofRatVec u + ofRatVec v = ofRatVec (u + v) := by ext; simp [ofRatVec]

@[evaluate_simps]
theorem vec_sub : ofRatVec u - ofRatVec v = ofRatVec (u - v) := by ext; simp [ofRatVec]

@[evaluate_simps]
theorem vec_neg : -ofRatVec v = ofRatVec (-v) := by ext; simp [ofRatVec]

@[evaluate_simps]
theorem vec_smul : (a : ℝ) • ofRatVec v = ofRatVec (a • v) := by ext; simp [ofRatVec]

@[evaluate_simps]
theorem vec_inj : ofRatVec u = ofRatVec v ↔ u = v := by simp [funext_iff, ofRatVec]

@[evaluate_simps]
theorem matrix_zero : (0 : Matrix m n ℝ) = ofRat 0 := by ext; simp [ofRat]

@[evaluate_simps]
theorem matrix_one [DecidableEq n] : (1 : Matrix n n ℝ) = ofRat 1 := by simp [ofRat]

@[evaluate_simps]
theorem matrix_add : ofRat A + ofRat B = ofRat (A + B) := by ext; simp [ofRat]

@[evaluate_simps]
theorem matrix_sub : ofRat A - ofRat B = ofRat (A - B) := by ext; simp [ofRat]

@[evaluate_simps]
theorem matrix_neg : -ofRat A = ofRat (-A) := by ext; simp [ofRat]

@[evaluate_simps]
theorem matrix_smul : (a : ℝ) • ofRat A = ofRat (a • A) := by ext; simp [ofRat]

@[evaluate_simps]
theorem matrix_inj : ofRat A = ofRat B ↔ A = B := by simp [← Matrix.ext_iff, ofRat]

@[evaluate_simps]
theorem matrix_transpose : (ofRat A)ᵀ = ofRat Aᵀ := rfl

@[evaluate_simps]
theorem matrix_diagonal [DecidableEq n] : diagonal (ofRatVec v) = ofRat (diagonal v) := by
  simp [ofRat, ofRatVec]

@[evaluate_simps]
theorem outer (w : m → ℚ) : vecMulVec (ofRatVec w) (ofRatVec v) = ofRat (vecMulVec w v) := by
  ext; simp [ofRat, ofRatVec, vecMulVec_apply]

variable [Fintype n]

@[evaluate_simps]
theorem dot : ofRatVec u ⬝ᵥ ofRatVec v = (u ⬝ᵥ v : ℚ) := by simp [ofRatVec, dotProduct]

@[evaluate_simps]
theorem matrix_mulVec : ofRat A *ᵥ ofRatVec v = ofRatVec (A *ᵥ v) := by
  ext; simp [ofRat, ofRatVec, mulVec, dotProduct]

@[evaluate_simps]
theorem matrix_mul (C : Matrix n k ℚ) : ofRat A * ofRat C = ofRat (A * C) := by
  ext; simp [ofRat, mul_apply]

@[evaluate_simps]
theorem matrix_trace (C : Matrix n n ℚ) : (ofRat C).trace = (C.trace : ℚ) := by
  simp [ofRat, trace]

@[evaluate_simps]
theorem matrix_det [DecidableEq n] (C : Matrix n n ℚ) : (ofRat C).det = (C.det : ℚ) :=
  ((Rat.castHom ℝ).map_det C).symm

end Evaluate

open Lean.Parser.Tactic in
/-- `evaluate [h₁, h₂]` proves a relation between numbers, vectors or matrices, once the equations
`hᵢ` have put fractions, `Ridge.ofRatVec` and `Ridge.ofRat` in place of its variables. -/
macro "evaluate" " [" facts:simpLemma,* "]" : tactic =>
  `(tactic| simp -failIfUnchanged only [evaluate_simps, $facts,*] <;> decide +kernel)

theorem sqrt_eq_of_sq (a v : ℚ) (h : 0 ≤ v ∧ a = v ^ 2) : √(a : ℝ) = v := by
  rw [h.2, Rat.cast_pow, Real.sqrt_sq (Rat.cast_nonneg.2 h.1)]

variable [Fintype n]

/-- A matrix has rank `r` if it factors through `r` dimensions, and the identity of that size
factors through it. -/
theorem rank_of_factors [Fintype m] {r : ℕ} (M : Matrix m n ℝ) (L : Matrix (Fin r) m ℝ)
    (R : Matrix n (Fin r) ℝ) (h : L * M * R = 1 ∧ M * R * (L * M) = M) : M.rank = r := by
  refine le_antisymm ?_ ?_
  · rw [← h.2]
    exact (rank_mul_le_left _ _).trans ((rank_le_card_width _).trans (Fintype.card_fin r).le)
  · calc r = (L * M * R).rank := by rw [h.1, rank_one, Fintype.card_fin]
      _ ≤ M.rank := (rank_mul_le_left _ _).trans (rank_mul_le_right _ _)

variable (M : Matrix n n ℝ)

theorem not_posSemidef_of_vector (x : n → ℝ) (h : x ⬝ᵥ M *ᵥ x < 0) : ¬M.PosSemidef :=
  fun hM ↦ h.not_ge (hM.dotProduct_mulVec_nonneg x)

theorem not_posDef_of_vector (x : n → ℝ) (h : x ≠ 0 ∧ x ⬝ᵥ M *ᵥ x ≤ 0) : ¬M.PosDef :=
  fun hM ↦ h.2.not_gt (hM.dotProduct_mulVec_pos h.1)

variable [DecidableEq n]

theorem inverse_of_mul (N : Matrix n n ℝ) (h : M * N = 1) : IsUnit M ∧ M⁻¹ = N :=
  ⟨(isUnit_iff_isUnit_det M).2 (isUnit_det_of_right_inverse h), inv_eq_right_inv h⟩

theorem not_isUnit_of_vector (x : n → ℝ) (h : x ≠ 0 ∧ M *ᵥ x = 0) : ¬IsUnit M :=
  fun hM ↦ h.1 (mulVec_injective_of_isUnit hM (h.2.trans (mulVec_zero M).symm))

theorem posSemidef_of_factors (L : Matrix n n ℝ) (d : n → ℚ)
    (h : (∀ i, 0 ≤ d i) ∧ M = Lᵀ * diagonal (ofRatVec d) * L) : M.PosSemidef :=
  h.2 ▸ (PosSemidef.diagonal (d := ofRatVec d) fun i ↦
    Rat.cast_nonneg.2 (h.1 i)).conjTranspose_mul_mul_same L

theorem posDef_of_factors (L : Matrix n n ℝ) (d : n → ℚ)
    (h : (∀ i, 0 < d i) ∧ IsUnit L ∧ M = Lᵀ * diagonal (ofRatVec d) * L) : M.PosDef :=
  h.2.2 ▸ (PosDef.diagonal (d := ofRatVec d) fun i ↦
    Rat.cast_pos.2 (h.1 i)).conjTranspose_mul_mul_same (mulVec_injective_of_isUnit h.2.1)

end Ridge
