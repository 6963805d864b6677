/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Tactic.FieldSimp
public import Ridge.Tactic.Frame

/-!
# The tactic `spectral`

A full singular value decomposition has three families of directions: the singular vectors, the
null space of `Xᵀ` and the null space of `X`. Functions of `X` act on each direction by itself. So
an identity among them is one among rational functions, inner products and traces are sums over the
directions, and determinants are products.

## Main definitions

* `Ridge.SVD`: the decomposition. Every real matrix has one, by `Ridge.SVD.exists_eq`.
* `Ridge.SVD.total`, `Ridge.SVD.product`: a sum and a product over all the directions.
* `spectral`: the tactic.
-/

@[expose] public section

open Matrix

namespace Ridge

/-- The bases and the singular values of a full singular value decomposition. -/
structure SVD (n p : Type*) [Fintype n] [DecidableEq n] [Fintype p] [DecidableEq p] where
  /-- The rank. -/
  r : ℕ
  /-- The dimension of the null space of `Xᵀ`. -/
  a : ℕ
  /-- The dimension of the null space of `X`. -/
  b : ℕ
  /-- The left singular vectors, and a basis of the null space of `Xᵀ`. -/
  U : Frame n r a
  /-- The right singular vectors, and a basis of the null space of `X`. -/
  V : Frame p r b
  /-- The singular values. -/
  d : Fin r → ℝ
  /-- The singular values are positive. -/
  d_pos (j : Fin r) : 0 < d j

open Lean Meta Mathlib.Meta.Positivity in
/-- Tells `positivity` that a singular value is positive. -/
@[positivity SVD.d _ _]
meta def evalSingularValue : PositivityExt where eval _ order? e :=
  match order? with
  | none => pure .none
  | some _ => do
    let e ← whnfCore e
    unless e.isAppOfArity ``SVD.d 8 do throwError "not a singular value"
    return .positive (mkAppN (.const ``SVD.d_pos e.getAppFn.constLevels!) e.getAppArgs)

namespace SVD

variable {n p : Type*} [Fintype n] [DecidableEq n] [Fintype p] [DecidableEq p] (S : SVD n p)
  (f f' : Fin S.r → ℝ) (g g' : Fin S.a → ℝ) (h h' : Fin S.b → ℝ) (c : ℝ)

/-- The sum over the singular directions, the null space of `Xᵀ` and the null space of `X`. -/
def total : ℝ := ∑ i, Sum.elim f (Sum.elim g h) i

/-- The product over the singular directions, the null space of `Xᵀ` and the null space of `X`. -/
def product : ℝ := ∏ i, Sum.elim f (Sum.elim g h) i

/-- The identity and zero of each shape, for `spectral` to rewrite with. -/
theorem constants :
    1 = S.U.square (fun _ ↦ 1) 1 ∧ 1 = S.V.square (fun _ ↦ 1) 1 ∧
    0 = S.U.square (fun _ ↦ 0) 0 ∧ 0 = S.V.square (fun _ ↦ 0) 0 ∧
    0 = S.U.cross S.V (fun _ ↦ 0) ∧ 0 = S.V.cross S.U (fun _ ↦ 0) ∧
    0 = S.U.vec (fun _ ↦ 0) (fun _ ↦ 0) ∧ 0 = S.V.vec (fun _ ↦ 0) (fun _ ↦ 0) :=
  ⟨S.U.one_eq_square, S.V.one_eq_square, S.U.zero_eq_square, S.V.zero_eq_square,
    S.U.zero_eq_cross _, S.V.zero_eq_cross _, S.U.zero_eq_vec, S.V.zero_eq_vec⟩

@[spectral_simps]
theorem dotProduct_U : S.U.vec f g ⬝ᵥ S.U.vec f' g' =
    S.total (fun j ↦ f j * f' j) (fun j ↦ g j * g' j) fun _ ↦ 0 := by
  simp [Frame.vec_dotProduct, total]

@[spectral_simps]
theorem dotProduct_V : S.V.vec f h ⬝ᵥ S.V.vec f' h' =
    S.total (fun j ↦ f j * f' j) (fun _ ↦ 0) fun j ↦ h j * h' j := by
  simp [Frame.vec_dotProduct, total]

@[spectral_simps]
theorem trace_U : (S.U.square f c).trace = S.total f (fun _ ↦ c) fun _ ↦ 0 := by
  simp [Frame.trace_square, total]

@[spectral_simps]
theorem trace_V : (S.V.square f c).trace = S.total f (fun _ ↦ 0) fun _ ↦ c := by
  simp [Frame.trace_square, total]

@[spectral_simps]
theorem det_U : (S.U.square f c).det = S.product f (fun _ ↦ c) fun _ ↦ 1 := by
  simp [Frame.det_square, product]

@[spectral_simps]
theorem det_V : (S.V.square f c).det = S.product f (fun _ ↦ 1) fun _ ↦ c := by
  simp [Frame.det_square, product]

/-- What an eigenvalue adds to the rank. -/
noncomputable def counts (x : ℝ) : ℝ := if x = 0 then 0 else 1

theorem counts_of_eq (x : ℝ) (h : x = 0) : counts x = 0 := if_pos h

theorem counts_of_ne (x : ℝ) (h : x ≠ 0) : counts x = 1 := if_neg h

@[spectral_simps]
theorem rank_U : ((S.U.square f c).rank : ℝ) =
    S.total (fun j ↦ counts (f j)) (fun _ ↦ counts c) fun _ ↦ 0 := by
  simp [Frame.rank_square, total, counts]

@[spectral_simps]
theorem rank_V : ((S.V.square f c).rank : ℝ) =
    S.total (fun j ↦ counts (f j)) (fun _ ↦ 0) fun _ ↦ counts c := by
  simp [Frame.rank_square, total, counts]

variable {S f f' g g' h h' c}

theorem total_congr (hf : ∀ j, f j = f' j) (hg : ∀ j, g j = g' j) (hh : ∀ j, h j = h' j) :
    S.total f g h = S.total f' g' h' := by
  rw [funext hf, funext hg, funext hh]

theorem product_congr (hf : ∀ j, f j = f' j) (hg : ∀ j, g j = g' j) (hh : ∀ j, h j = h' j) :
    S.product f g h = S.product f' g' h' := by
  rw [funext hf, funext hg, funext hh]

section Sizes

variable {n p : ℕ} (S : SVD (Fin n) (Fin p))

theorem cast_n : n = S.total (fun _ ↦ 1) (fun _ ↦ 1) fun _ ↦ 0 := by
  simpa [total] using congr(($(S.U.card_eq) : ℝ))

theorem cast_p : p = S.total (fun _ ↦ 1) (fun _ ↦ 0) fun _ ↦ 1 := by
  simpa [total] using congr(($(S.V.card_eq) : ℝ))

theorem pow_n (c : ℝ) : c ^ n = S.product (fun _ ↦ c) (fun _ ↦ c) fun _ ↦ 1 := by
  simpa [product, pow_add] using congr(c ^ $(S.U.card_eq))

theorem pow_p (c : ℝ) : c ^ p = S.product (fun _ ↦ c) (fun _ ↦ 1) fun _ ↦ c := by
  simpa [product, pow_add] using congr(c ^ $(S.V.card_eq))

theorem size_pos (n : ℕ) [NeZero n] : (0 : ℝ) < n := Nat.cast_pos.2 (NeZero.pos n)

theorem one_le_size (n : ℕ) [NeZero n] : (1 : ℝ) ≤ n := Nat.one_le_cast.2 NeZero.one_le

end Sizes

end SVD

attribute [spectral_simps] _root_.inv_zero mul_zero zero_mul mul_one one_mul add_zero zero_add
  sub_zero

/-- Proves an identity between rational functions whose denominators are evidently not zero. -/
macro "rational" : tactic =>
  `(tactic| first | with_reducible rfl | (field_simp <;> ring1) | ring1)

open Lean.Parser.Tactic in
/-- `spectral [hX, S.constants, hy]` proves an identity between functions of `X`, for a
decomposition `S` from `Ridge.SVD.exists_eq` and coordinates from `Ridge.Frame.exists_vec`. It
inverts a matrix whose eigenvalues `positivity` shows not to be zero. -/
macro "spectral" " [" facts:simpLemma,* "]" : tactic => `(tactic| (
  simp -failIfUnchanged (disch := intros; positivity) only [spectral_simps, $facts,*]
  all_goals try with_reducible first
    | apply Frame.vec_congr | apply Frame.square_congr | apply Frame.cross_congr
    | apply SVD.total_congr | apply SVD.product_congr
  all_goals intros; rational))

end Ridge
