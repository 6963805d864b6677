/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.Analysis.Normed.Group.Constructions
public import Mathlib.Analysis.Normed.Group.Real
public import Ridge.OnePredictor

/-!
# False statements about the estimator

Each statement is often made, and each is refuted here by a small witness: first the numbers of the
witness, then the negation of the statement.
-/

public section

open Matrix Set

namespace Ridge.Pitfall

/-! ### The sup norm

Mathlib's `‖·‖` on `Fin n → ℝ` is the largest absolute value, not the Euclidean norm. -/

private theorem norm_fin_one (v : Fin 1 → ℝ) : ‖v‖ = |v 0| := by
  simp [Pi.norm_def]

private theorem norm_fin_two (v : Fin 2 → ℝ) : ‖v‖ = max |v 0| |v 1| := by
  simp [Pi.norm_def, Finset.univ_fin2]

theorem sup_norm_witness :
    let X : Matrix (Fin 2) (Fin 1) ℝ := !![1; 1]
    let J (β : Fin 1 → ℝ) := ‖![0, 2] - X *ᵥ β‖ ^ 2 + 1 * ‖β‖ ^ 2
    ridgeHat X ![0, 2] 1 = ![2 / 3] ∧ J ![2 / 3] = 20 / 9 ∧ J ![1] = 2 := by
  refine ⟨funext (Fin.forall_fin_one.2 ?_), ?_⟩
  · norm_num [ridgeHat_of_subsingleton]
  · simp only [norm_fin_one, norm_fin_two, Pi.sub_apply, mulVec_apply_eq_sum]
    norm_num

/-- The estimator does not minimise the objective written with the sup norm. -/
theorem sup_norm :
    ¬∀ (n p : ℕ) (X : Matrix (Fin n) (Fin p) ℝ) (y : Fin n → ℝ) (l : ℝ), 0 < l → ∀ β,
      ‖y - X *ᵥ ridgeHat X y l‖ ^ 2 + l * ‖ridgeHat X y l‖ ^ 2 ≤
        ‖y - X *ᵥ β‖ ^ 2 + l * ‖β‖ ^ 2 := by
  intro h
  obtain ⟨hβ, hJβ, hJ1⟩ := sup_norm_witness
  have := h 2 1 !![1; 1] ![0, 2] 1 one_pos ![1]
  rw [hβ] at this
  exact absurd (hJβ.symm.trans_le (this.trans_eq hJ1)) (by norm_num)

/-! ### The path of one coefficient

The norm of the estimator never rises with `λ`, but one coefficient may grow, and cross zero. -/

theorem coefficient_path_witness {l : ℝ} (hl : 0 < l) :
    ridgeHat !![0, 1; 1, 1] ![2, 1] l =
      ![(l - 1) / (l ^ 2 + 3 * l + 1), (3 * l + 2) / (l ^ 2 + 3 * l + 1)] := by
  rw [ridgeHat_eq_iff _ _ hl, funext_iff, Fin.forall_fin_two]
  simp only [mulVec_apply_eq_sum, Fin.sum_univ_two, Pi.sub_apply, Pi.smul_apply, smul_eq_mul,
    transpose_apply, of_apply, cons_val_zero, cons_val_one]
  constructor <;> field_simp <;> ring

/-- A coefficient need not shrink steadily. -/
theorem coefficient_path_shrinks :
    ¬∀ (n p : ℕ) (X : Matrix (Fin n) (Fin p) ℝ) (y : Fin n → ℝ) (j : Fin p),
      AntitoneOn (fun l ↦ |ridgeHat X y l j|) (Ioi 0) := by
  intro h
  have := h 2 2 !![0, 1; 1, 1] ![2, 1] 0 (mem_Ioi.2 one_pos) (mem_Ioi.2 two_pos) one_le_two
  norm_num [coefficient_path_witness] at this

/-- A coefficient need not keep its sign. -/
theorem coefficient_path_sign :
    ¬∀ (n p : ℕ) (X : Matrix (Fin n) (Fin p) ℝ) (y : Fin n → ℝ) (j : Fin p) (l l' : ℝ),
      0 < l → 0 < l' → 0 ≤ ridgeHat X y l j * ridgeHat X y l' j := by
  intro h
  have := h 2 2 !![0, 1; 1, 1] ![2, 1] 0 (1 / 2) 2 one_half_pos two_pos
  norm_num [coefficient_path_witness] at this

/-- A coefficient that is not zero at one `λ` may be exactly zero at a larger one. -/
theorem coefficient_path_zero :
    ¬∀ (n p : ℕ) (X : Matrix (Fin n) (Fin p) ℝ) (y : Fin n → ℝ) (j : Fin p) (l l' : ℝ),
      0 < l → l < l' → ridgeHat X y l j ≠ 0 → ridgeHat X y l' j ≠ 0 := by
  intro h
  have := h 2 2 !![0, 1; 1, 1] ![2, 1] 0 (1 / 2) 1 one_half_pos one_half_lt_one
  norm_num [coefficient_path_witness] at this

/-! ### Units -/

theorem scale_invariance_witness :
    (!![2; 1] *ᵥ ridgeHat !![2; 1] ![4, 1] (5 : ℝ)) 0 = 9 / 5 ∧
      (!![4; 2] *ᵥ ridgeHat !![4; 2] ![4, 1] (5 : ℝ)) 0 = 72 / 25 := by
  simp only [mulVec_apply_eq_sum, ridgeHat_of_subsingleton]
  norm_num

/-- The fitted values depend on the units of the columns. -/
theorem scale_invariance :
    ¬∀ (n p : ℕ) (X : Matrix (Fin n) (Fin p) ℝ) (y : Fin n → ℝ) (l : ℝ) (c : Fin p → ℝ),
      0 < l → (∀ j, 0 < c j) →
        (X * diagonal c) *ᵥ ridgeHat (X * diagonal c) y l = X *ᵥ ridgeHat X y l := by
  intro h
  have hX : (!![2; 1] : Matrix _ _ ℝ) * diagonal (fun _ : Fin 1 ↦ (2 : ℝ)) = !![4; 2] := by
    ext i j
    rw [mul_diagonal]
    fin_cases i <;> norm_num
  have := congrFun (h 2 1 !![2; 1] ![4, 1] 5 (fun _ ↦ 2) (by norm_num) fun _ ↦ two_pos) 0
  rw [hX, scale_invariance_witness.1, scale_invariance_witness.2] at this
  norm_num at this

/-! ### Projections -/

theorem projection_witness :
    let H : Matrix (Fin 2) (Fin 2) ℝ := hatMatrix !![2; 1] 5
    H 0 0 = 2 / 5 ∧ (H * H) 0 0 = 1 / 5 := by
  norm_num [mul_apply, hatMatrix_of_subsingleton _ _ (0 : Fin 1)]

/-- The hat matrix is not a projection. -/
theorem projection :
    ¬∀ (n p : ℕ) (X : Matrix (Fin n) (Fin p) ℝ) (l : ℝ), 0 < l →
      IsIdempotentElem (hatMatrix X l) := by
  intro h
  obtain ⟨hH, hHH⟩ := projection_witness
  rw [(h 2 1 !![2; 1] 5 (by norm_num)).eq, hH] at hHH
  norm_num at hHH

end Ridge.Pitfall
