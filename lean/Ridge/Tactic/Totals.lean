/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Ridge.Tactic.Spectral

/-!
# Signs of sums and products over the directions of a singular value decomposition

Each lemma takes equations `v = S.total f g h`, and facts about the terms in each of the three
families of directions.

## Main results

* `Ridge.SVD.total_pos`: a sum is positive if its terms are, wherever those of some other sum,
  which is not zero, are not zero.
* `Ridge.SVD.cauchy_schwarz`: a bound on the square of a sum.
* `Ridge.SVD.product_le`, `Ridge.SVD.product_lt`: comparisons of determinants.
-/

@[expose] public section

namespace Ridge.SVD

variable {n p : Type*} [Fintype n] [DecidableEq n] [Fintype p] [DecidableEq p] {S : SVD n p}
  {f f₁ f₂ : Fin S.r → ℝ} {g g₁ g₂ : Fin S.a → ℝ} {h h₁ h₂ : Fin S.b → ℝ} {u v w : ℝ}

/-- No term is negative. -/
abbrev Nonneg (S : SVD n p) (f : Fin S.r → ℝ) (g : Fin S.a → ℝ) (h : Fin S.b → ℝ) : Prop :=
  (∀ j, 0 ≤ f j) ∧ (∀ j, 0 ≤ g j) ∧ ∀ j, 0 ≤ h j

private theorem Nonneg.all (H : S.Nonneg f g h) : ∀ i, 0 ≤ Sum.elim f (Sum.elim g h) i := by
  simpa using H

theorem total_eq (hv : v = S.total f g h) (hw : w = S.total f₁ g₁ h₁)
    (H : (∀ j, f j = f₁ j) ∧ (∀ j, g j = g₁ j) ∧ ∀ j, h j = h₁ j) : v = w := by
  rw [hv, hw, total_congr H.1 H.2.1 H.2.2]

theorem total_nil (S : SVD n p) : 0 = S.total (fun _ ↦ 0) (fun _ ↦ 0) fun _ ↦ 0 := by simp [total]

theorem total_cons (c : ℝ) (hv : v = S.total f g h) (hw : w = S.total f₁ g₁ h₁) : c * v + w =
    S.total (fun j ↦ c * f j + f₁ j) (fun j ↦ c * g j + g₁ j) fun j ↦ c * h j + h₁ j := by
  simp only [hv, hw, total, Finset.mul_sum, ← Finset.sum_add_distrib]
  congr 1 with (j | j | j) <;> rfl

theorem total_eq_zero (hv : v = S.total f g h)
    (H : (∀ j, f j = 0) ∧ (∀ j, g j = 0) ∧ ∀ j, h j = 0) : v = 0 := by
  simp [hv, total, H]

theorem total_nonneg (hv : v = S.total f g h) (H : S.Nonneg f g h) : 0 ≤ v :=
  hv ▸ Finset.sum_nonneg fun i _ ↦ H.all i

theorem total_pos (hv : v = S.total f g h) (H : S.Nonneg f g h) {w f₁ g₁ h₁}
    (hw : w = S.total f₁ g₁ h₁) (hw0 : w ≠ 0)
    (H₁ : (∀ j, f₁ j ≠ 0 → 0 < f j) ∧ (∀ j, g₁ j ≠ 0 → 0 < g j) ∧ ∀ j, h₁ j ≠ 0 → 0 < h j) :
    0 < v := by
  subst hv hw
  obtain ⟨i, hi, h0⟩ := Finset.exists_ne_zero_of_sum_ne_zero hw0
  refine Finset.sum_pos' (fun i _ ↦ H.all i) ⟨i, hi, ?_⟩
  obtain j | j | j := i
  exacts [H₁.1 j h0, H₁.2.1 j h0, H₁.2.2 j h0]

/-- A sum that is not zero has a term that is not. -/
theorem of_total_ne_zero (S : SVD n p) (P : Prop) {w f g h} (hw : w = S.total f g h) (hw0 : w ≠ 0)
    (H : (∀ j, f j ≠ 0 → P) ∧ (∀ j, g j ≠ 0 → P) ∧ ∀ j, h j ≠ 0 → P) : P := by
  subst hw
  obtain ⟨j | j | j, -, h0⟩ := Finset.exists_ne_zero_of_sum_ne_zero hw0
  exacts [H.1 j h0, H.2.1 j h0, H.2.2 j h0]

/-- A bound on a sum is a bound on each term. -/
theorem term_le (hu : 0 ≤ u) (hv : v = S.total f g h) (H : S.Nonneg f g h) :
    S.Nonneg (fun j ↦ u + v - f j) (fun j ↦ u + v - g j) fun j ↦ u + v - h j := by
  have key (i) : 0 ≤ u + v - Sum.elim f (Sum.elim g h) i := by
    have : _ ≤ S.total f g h := Finset.single_le_sum (fun i _ ↦ H.all i) (Finset.mem_univ i)
    linarith
  exact ⟨fun j ↦ key (.inl j), fun j ↦ key (.inr (.inl j)), fun j ↦ key (.inr (.inr j))⟩

theorem cauchy_schwarz (hu : u = S.total f g h) (hv : v = S.total f₁ g₁ h₁)
    (hw : w = S.total f₂ g₂ h₂) (H₁ : S.Nonneg f₁ g₁ h₁) (H₂ : S.Nonneg f₂ g₂ h₂)
    (H : (∀ j, f j ^ 2 = f₁ j * f₂ j) ∧ (∀ j, g j ^ 2 = g₁ j * g₂ j) ∧
      ∀ j, h j ^ 2 = h₁ j * h₂ j) : 0 ≤ v * w - u ^ 2 := by
  subst hu hv hw
  refine sub_nonneg.2 <| Finset.sum_sq_le_sum_mul_sum_of_sq_le_mul _ (fun i _ ↦ H₁.all i)
    (fun i _ ↦ H₂.all i) ?_
  rintro (j | j | j) -
  exacts [(H.1 j).le, (H.2.1 j).le, (H.2.2 j).le]

private theorem sum_of_single {r k : ℕ} (h1 : (r + k : ℝ) = 1) (f : Fin r → ℝ) (g : Fin k → ℝ) :
    (∀ j, ∑ i, f i + ∑ i, g i = f j) ∧ ∀ j, ∑ i, f i + ∑ i, g i = g j := by
  obtain ⟨rfl, rfl⟩ | ⟨rfl, rfl⟩ := Nat.add_eq_one_iff.1 (show r + k = 1 by exact_mod_cast h1) <;>
    simp

/-- With one row, a sum has one term. -/
theorem single_n (S : SVD n p) (h1 : S.total (fun _ ↦ 1) (fun _ ↦ 1) (fun _ ↦ 0) = 1) {v f g h}
    (hv : v = S.total f g h) (H : ∀ j, h j = 0) : (∀ j, v = f j) ∧ ∀ j, v = g j := by
  simpa [hv, total, H] using sum_of_single (by simpa [total] using h1) f g

/-- With one column, a sum has one term. -/
theorem single_p (S : SVD n p) (h1 : S.total (fun _ ↦ 1) (fun _ ↦ 0) (fun _ ↦ 1) = 1) {v f g h}
    (hv : v = S.total f g h) (H : ∀ j, g j = 0) : (∀ j, v = f j) ∧ ∀ j, v = h j := by
  simpa [hv, total, H] using sum_of_single (by simpa [total] using h1) f h

/-! ### Products -/

theorem product_nil (S : SVD n p) : 1 = S.product (fun _ ↦ 1) (fun _ ↦ 1) fun _ ↦ 1 := by
  simp [product]

theorem product_cons (hv : v = S.product f g h) (hw : w = S.product f₁ g₁ h₁) :
    v * w = S.product (fun j ↦ f j * f₁ j) (fun j ↦ g j * g₁ j) fun j ↦ h j * h₁ j := by
  simp only [hv, hw, product, ← Finset.prod_mul_distrib]
  congr 1 with (j | j | j) <;> rfl

theorem product_nonneg (hv : v = S.product f g h) (H : S.Nonneg f g h) : 0 ≤ v :=
  hv ▸ Finset.prod_nonneg fun i _ ↦ H.all i

theorem product_pos (hv : v = S.product f g h)
    (H : (∀ j, 0 < f j) ∧ (∀ j, 0 < g j) ∧ ∀ j, 0 < h j) : 0 < v :=
  hv ▸ Finset.prod_pos (by simpa using H)

theorem product_ne_zero (hv : v = S.product f g h)
    (H : (∀ j, f j ≠ 0) ∧ (∀ j, g j ≠ 0) ∧ ∀ j, h j ≠ 0) : v ≠ 0 :=
  hv ▸ Finset.prod_ne_zero_iff.2 (by simpa using H)

theorem term_ne_zero (hv : v = S.product f g h) (h0 : v ≠ 0) :
    (∀ j, f j ≠ 0) ∧ (∀ j, g j ≠ 0) ∧ ∀ j, h j ≠ 0 := by
  simpa [hv, product, Finset.prod_eq_zero_iff] using h0

/-- A product is zero if its terms are, wherever those of some sum, which is not zero, are not. -/
theorem product_eq_zero (hv : v = S.product f g h) (hw : w = S.total f₁ g₁ h₁) (hw0 : w ≠ 0)
    (H : (∀ j, f₁ j ≠ 0 → f j = 0) ∧ (∀ j, g₁ j ≠ 0 → g j = 0) ∧ ∀ j, h₁ j ≠ 0 → h j = 0) :
    v = 0 := by
  subst hv hw
  obtain ⟨i, hi, h0⟩ := Finset.exists_ne_zero_of_sum_ne_zero hw0
  refine Finset.prod_eq_zero hi ?_
  obtain j | j | j := i
  exacts [H.1 j h0, H.2.1 j h0, H.2.2 j h0]

theorem product_eq (hv : v = S.product f g h) (hw : w = S.product f₁ g₁ h₁)
    (H : (∀ j, f j = f₁ j) ∧ (∀ j, g j = g₁ j) ∧ ∀ j, h j = h₁ j) : v = w := by
  rw [hv, hw, product_congr H.1 H.2.1 H.2.2]

theorem product_sub_eq_zero (hv : v = S.product f g h) (hw : w = S.product f₁ g₁ h₁)
    (H : (∀ j, f j = f₁ j) ∧ (∀ j, g j = g₁ j) ∧ ∀ j, h j = h₁ j) : w - v = 0 :=
  sub_eq_zero.2 (product_eq hv hw H).symm

theorem product_le (hv : v = S.product f g h) (hw : w = S.product f₁ g₁ h₁) (H : S.Nonneg f g h)
    (H₁ : S.Nonneg (fun j ↦ f₁ j - f j) (fun j ↦ g₁ j - g j) fun j ↦ h₁ j - h j) : 0 ≤ w - v := by
  subst hv hw
  exact sub_nonneg.2 <| Finset.prod_le_prod (fun i _ ↦ H.all i) (by simpa [Nonneg] using H₁)

theorem product_lt (hv : v = S.product f g h) (hw : w = S.product f₁ g₁ h₁)
    (H : S.Nonneg f g h) (H₀ : (∀ j, 0 < f₁ j) ∧ (∀ j, 0 < g₁ j) ∧ ∀ j, 0 < h₁ j)
    (H₁ : S.Nonneg (fun j ↦ f₁ j - f j) (fun j ↦ g₁ j - g j) fun j ↦ h₁ j - h j)
    {u f₂ g₂ h₂} (hu : u = S.total f₂ g₂ h₂) (hu0 : u ≠ 0)
    (H₂ : (∀ j, f₂ j ≠ 0 → 0 < f₁ j - f j) ∧ (∀ j, g₂ j ≠ 0 → 0 < g₁ j - g j) ∧
      ∀ j, h₂ j ≠ 0 → 0 < h₁ j - h j) : 0 < w - v := by
  obtain hv0 | hv0 := eq_or_ne v 0
  · simpa [hv0] using product_pos hw H₀
  have hpos (i) : 0 < Sum.elim f (Sum.elim g h) i :=
    (H.all i).lt_of_ne' (Finset.prod_ne_zero_iff.1 (hv.symm.trans_ne hv0) i (Finset.mem_univ i))
  subst hv hw hu
  obtain ⟨i, hi, h0⟩ := Finset.exists_ne_zero_of_sum_ne_zero hu0
  refine sub_pos.2 <| Finset.prod_lt_prod (fun i _ ↦ hpos i) (by simpa [Nonneg] using H₁)
    ⟨i, hi, sub_pos.1 ?_⟩
  obtain j | j | j := i
  exacts [H₂.1 j h0, H₂.2.1 j h0, H₂.2.2 j h0]

end Ridge.SVD
