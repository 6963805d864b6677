/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Mathlib.LinearAlgebra.Matrix.Notation
public import Ridge.HatMatrix
public import Ridge.Path

/-!
# False statements about the hat matrix

## Main results

* `Ridge.Pitfall.hat_spectrum`: the eigenvalues of `H` need not be positive.
* `Ridge.Pitfall.df_start`: the degrees of freedom need not start from `p`.
-/

public section

open Filter Matrix Set Topology

namespace Ridge.Pitfall

/-- It is false that the eigenvalues of `H` lie strictly between `0` and `1`. Every design with
more rows than its rank is a witness, by `Ridge.zero_mem_spectrum_hatMatrix`. -/
theorem hat_spectrum : ¬∀ (n p : ℕ) (X : Matrix (Fin n) (Fin p) ℝ), X.rank = p → ∀ l > 0,
    spectrum ℝ (hatMatrix X l) ⊆ Ioo 0 1 := by
  have hX : (!![1; 1] : Matrix _ _ ℝ).rank = 1 := by
    rw [← rank_transpose_mul_self, rank_of_det_ne_zero (by simp [mul_apply]), Fintype.card_fin]
  exact fun h ↦
    (h 2 1 _ hX 1 one_pos (zero_mem_spectrum_hatMatrix _ (by simp [hX]) 1)).1.false

/-- For `X = [[1, 1]]` the degrees of freedom start from `1`. -/
theorem df_start_witness :
    Tendsto (fun l : ℝ ↦ (hatMatrix !![1, 1] l).trace) (𝓝[>] 0) (𝓝 1) := by
  have hX : (!![1, 1] : Matrix _ _ ℝ).rank = 1 := by
    rw [← rank_self_mul_transpose, rank_of_det_ne_zero (by simp [vecMul, dotProduct]),
      Fintype.card_fin]
  simpa only [hX, Nat.cast_one] using tendsto_trace_hatMatrix_zero !![1, 1]

/-- It is false that the degrees of freedom start from the number of columns. -/
theorem df_start : ¬∀ (n p : ℕ) (X : Matrix (Fin n) (Fin p) ℝ),
    Tendsto (fun l ↦ (hatMatrix X l).trace) (𝓝[>] 0) (𝓝 p) := fun h ↦ by
  simpa using tendsto_nhds_unique (h 1 2 _) df_start_witness

end Ridge.Pitfall
