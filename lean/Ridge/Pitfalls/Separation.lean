/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.LinearAlgebra.Matrix.Notation
public import Ridge.GLM.Families

/-!
# False: a logistic fit always exists

Where a hyperplane separates the classes strictly, scaling it up sends the unpenalised loss to `0`,
which it never reaches. `Ridge.existsUnique_isMinOn_logistic` shows that any `λ > 0` mends that.
-/

public section

open Filter Function Matrix Real Set Topology

namespace Ridge.Pitfall

variable {n p : Type*} [Fintype n] [Fintype p]

theorem separation_no_minimum (X : Matrix n p ℝ) {y w : n → ℝ} (o : n → ℝ) {b : ℝ} {β : p → ℝ}
    (hw : 0 ≤ w) (hs : 0 < ∑ i, w i)
    (hsep : ∀ i, y i = 0 ∧ b + X i ⬝ᵥ β < 0 ∨ y i = 1 ∧ 0 < b + X i ⬝ᵥ β) :
    let f := uncurry (affineGlmLoss softplus X y w o 0)
    Tendsto (fun t : ℝ ↦ f (t • (b, β))) atTop (𝓝 0) ∧ (∀ θ, 0 < f θ) ∧ ¬∃ θ, IsMinOn f univ θ := by
  intro f
  have vanishes {a : ℝ} (ha : a < 0) (c : ℝ) :
      Tendsto (fun t ↦ softplus (t * a + c)) atTop (𝓝 0) := by
    simpa [softplus] using ((tendsto_exp_atBot.comp (tendsto_atBot_add_const_right _ c
      (tendsto_id.atTop_mul_const_of_neg ha))).const_add 1).log (by simp)
  have hrow (i : n) : Tendsto (fun t ↦ softplus (t * (b + X i ⬝ᵥ β) + o i)
      - y i * (t * (b + X i ⬝ᵥ β) + o i)) atTop (𝓝 0) := by
    obtain ⟨hy, h⟩ | ⟨hy, h⟩ := hsep i
    · simpa [hy] using vanishes h (o i)
    · simpa only [hy, one_mul, softplus_sub_self, mul_neg, ← neg_add] using
        vanishes (neg_lt_zero.2 h) (-o i)
  have hlim : Tendsto (fun t : ℝ ↦ f (t • (b, β))) atTop (𝓝 0) := by
    simpa [f, affineGlmLoss, mul_add] using
      tendsto_finsetSum Finset.univ fun i _ ↦ (hrow i).const_mul (w i)
  have hpos (θ : ℝ × (p → ℝ)) : 0 < f θ := by
    have row (i : n) (η : ℝ) : 0 < softplus η - y i * η := by
      obtain ⟨hy, -⟩ | ⟨hy, -⟩ := hsep i <;> simp [hy, softplus_sub_self, softplus_pos]
    obtain ⟨i, hi, hwi⟩ := (Finset.sum_pos_iff_of_nonneg fun i _ ↦ hw i).1 hs
    exact add_pos_of_pos_of_nonneg (Finset.sum_pos' (fun i _ ↦ mul_nonneg (hw i) (row i _).le)
      ⟨i, hi, mul_pos hwi (row i _)⟩) (by simp)
  exact ⟨hlim, hpos, fun ⟨θ, h⟩ ↦ (hpos θ).not_ge (ge_of_tendsto' hlim fun _ ↦ h (mem_univ _))⟩

theorem separation_witness :
    ¬∃ θ, IsMinOn (uncurry (affineGlmLoss softplus !![-1; 1] ![0, 1] 1 0 0)) univ θ :=
  (separation_no_minimum _ 0 (b := 0) (β := ![1]) zero_le_one (by simp)
    (by simp [dotProduct])).2.2

/-- That both classes occur does not give the unpenalised loss a minimiser. -/
theorem separation :
    ¬∀ (n p : ℕ) (X : Matrix (Fin n) (Fin p) ℝ) (y : Fin n → ℝ), range y = {0, 1} →
      ∃ θ, IsMinOn (uncurry (affineGlmLoss softplus X y 1 0 0)) univ θ :=
  fun h ↦ separation_witness (h _ _ _ _ (by simp [pair_comm]))

end Ridge.Pitfall
