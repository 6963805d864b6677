/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
import Checker.Lemmas

/-!
# A small gradient means a small error

## Main results

* `System.objective_eq`: the objective is its value at `t`, a gradient term and a quadratic term.
* `System.abs_sub_le`: whatever is as good as `t` is within the certified radius of `t`.
* `System.objective_le`: a point with no gradient is a minimiser.
-/

namespace Checker.System

open Lean.Grind Std

variable {K : Type} [CommRing K] (S : System K)

/-- The prediction for row `i`. -/
def predict (θ : Nat → K) (i : Nat) : K := sum S.size fun j ↦ S.z i j * θ j

/-- `∑ wᵢ(yᵢ - zᵢθ)² + ∑ penaltyⱼθⱼ²`. -/
def objective (θ : Nat → K) : K :=
  sum S.rows (fun i ↦ S.w i * (S.y i - S.predict θ i) ^ 2) +
    sum S.size fun j ↦ S.penalty j * θ j ^ 2

/-- Half the objective's downhill gradient. -/
def gradient (θ : Nat → K) (j : Nat) : K :=
  sum S.rows (fun i ↦ S.z i j * (S.w i * (S.y i - S.predict θ i))) - S.penalty j * θ j

/-- The objective's quadratic part. -/
def energy (v : Nat → K) : K :=
  sum S.rows (fun i ↦ S.w i * S.predict v i ^ 2) + sum S.size fun j ↦ S.penalty j * v j ^ 2

theorem objective_eq (t θ : Nat → K) : S.objective θ =
    S.objective t - 2 * sum S.size (fun j ↦ S.gradient t j * (θ j - t j)) +
      S.energy fun j ↦ θ j - t j := by
  let v := fun j ↦ θ j - t j
  have hv (i) : S.predict θ i = S.predict t i + S.predict v i := by
    rw [predict, predict, predict, ← sum_add]
    exact sum_congr fun j _ ↦ by grind
  have hg : sum S.size (fun j ↦ S.gradient t j * v j) =
      sum S.rows (fun i ↦ S.w i * (S.y i - S.predict t i) * S.predict v i) -
        sum S.size fun j ↦ S.penalty j * t j * v j := by
    erw [← sum_transpose, ← sum_sub]
    exact sum_congr fun j _ ↦ by rw [gradient]; grind
  have hrows : sum S.rows (fun i ↦ S.w i * (S.y i - S.predict θ i) ^ 2) =
      sum S.rows (fun i ↦ S.w i * (S.y i - S.predict t i) ^ 2) -
        2 * sum S.rows (fun i ↦ S.w i * (S.y i - S.predict t i) * S.predict v i) +
        sum S.rows fun i ↦ S.w i * S.predict v i ^ 2 := by
    rw [mul_sum, ← sum_sub, ← sum_add]
    exact sum_congr fun i _ ↦ by rw [hv]; grind
  have hpenalty : sum S.size (fun j ↦ S.penalty j * θ j ^ 2) =
      sum S.size (fun j ↦ S.penalty j * t j ^ 2) +
        2 * sum S.size (fun j ↦ S.penalty j * t j * v j) +
        sum S.size fun j ↦ S.penalty j * v j ^ 2 := by
    rw [mul_sum, ← sum_add, ← sum_add]
    exact sum_congr fun j _ ↦ by grind
  simp only [objective, energy, v] at *
  grind -funext

/-- Scaling the response and the point scales the gradient. -/
theorem gradient_smul (d : K) (θ : Nat → K) (j : Nat) :
    gradient { S with y := fun i ↦ d * S.y i } (fun j ↦ d * θ j) j = d * S.gradient θ j := by
  have h (i) : sum S.size (fun j ↦ S.z i j * (d * θ j)) = d * S.predict θ i := by
    rw [predict, mul_sum]
    exact sum_congr fun _ _ ↦ by grind
  have : sum S.rows (fun i ↦ S.z i j * (S.w i * (d * S.y i - d * S.predict θ i))) =
      d * sum S.rows fun i ↦ S.z i j * (S.w i * (S.y i - S.predict θ i)) := by
    rw [mul_sum]
    exact sum_congr fun _ _ ↦ by grind
  simp only [gradient, predict, h] at this ⊢
  grind -funext

/-- Each anchored unknown is a combination of the anchor rows' predictions, and a leftover. -/
theorem eq_anchors_add_leftover (C : Curvature K) (v : Nat → K) {a : Nat}
    (ha : C.column a < S.size) :
    v (C.column a) = sum C.anchors (fun s ↦ C.inverse a s * S.predict v (C.row s)) +
      sum S.size fun k ↦ C.leftover S a k * v k := by
  have h := sum_single (n := S.size) (f := v) (C.column a)
  rw [if_pos ha] at h
  erw [← h, ← sum_transpose C.anchors (fun s ↦ S.z (C.row s)), ← sum_add]
  refine sum_congr fun k _ ↦ ?_
  simp only [Curvature.leftover, CommSemiring.mul_comm (C.inverse a _)]
  grind

variable [LE K] [LT K] [LawfulOrderLT K] [IsLinearOrder K] [OrderedRing K]

/-- The signs that make the objective convex. -/
structure Convex : Prop where
  /-- No weight is negative. -/
  w_nonneg : ∀ i < S.rows, 0 ≤ S.w i
  /-- No penalty is negative. -/
  penalty_nonneg : ∀ j < S.size, 0 ≤ S.penalty j

variable {S}

theorem Convex.row_le_energy (hS : S.Convex) (v : Nat → K) {i : Nat} (hi : i < S.rows) :
    S.w i * S.predict v i ^ 2 ≤ S.energy v := by
  have := le_sum (fun i hi ↦ mul_sq_nonneg (b := S.predict v i) (hS.w_nonneg i hi)) hi
  have := sum_nonneg fun j hj ↦ mul_sq_nonneg (b := v j) (hS.penalty_nonneg j hj)
  grind -funext [energy]

theorem Convex.penalty_le_energy (hS : S.Convex) (v : Nat → K) {j : Nat} (hj : j < S.size) :
    S.penalty j * v j ^ 2 ≤ S.energy v := by
  have := sum_nonneg fun i hi ↦ mul_sq_nonneg (b := S.predict v i) (hS.w_nonneg i hi)
  have := le_sum (fun j hj ↦ mul_sq_nonneg (b := v j) (hS.penalty_nonneg j hj)) hj
  grind -funext [energy]

theorem Convex.energy_nonneg (hS : S.Convex) (v : Nat → K) : 0 ≤ S.energy v := by
  have := sum_nonneg fun i hi ↦ mul_sq_nonneg (b := S.predict v i) (hS.w_nonneg i hi)
  have := sum_nonneg fun j hj ↦ mul_sq_nonneg (b := v j) (hS.penalty_nonneg j hj)
  grind -funext [energy]

/-- A point with no gradient is a minimiser. -/
theorem objective_le (hS : S.Convex) {t : Nat → K} (ht : ∀ j < S.size, S.gradient t j = 0)
    (θ : Nat → K) : S.objective t ≤ S.objective θ := by
  have : sum S.size (fun j ↦ S.gradient t j * (θ j - t j)) = 0 * sum S.size fun j ↦ θ j - t j := by
    rw [mul_sum]
    exact sum_congr fun j hj ↦ by rw [ht j hj]
  have := hS.energy_nonneg fun j ↦ θ j - t j
  have := S.objective_eq t θ
  grind -funext

variable [DecidableLE K] {C : Curvature K}

/-- If `M` bounds a vector whose energy is small against `M`, then no entry reaches `M`. -/
theorem abs_lt_of_energy_le (hS : S.Convex) (hC : C.Valid S) {v : Nat → K} {M : K} (hM : 0 < M)
    (hv : ∀ k < S.size, abs (v k) ≤ M) (hE : S.energy v ≤ C.floor * (C.ratio * M) ^ 2)
    {j : Nat} (hj : j < S.size) : abs (v j) < M := by
  obtain ⟨hfloor, hratio, hone, hrows, hcolumns⟩ := hC
  have hpos : 0 ≤ C.ratio * M := le_of_lt (OrderedRing.mul_pos hratio hM)
  have penalised {k} (hk : k < S.size) (h : C.floor ≤ S.penalty k) : abs (v k) ≤ C.ratio * M :=
    abs_le_of_mul_sq_le hfloor h hpos (le_trans (hS.penalty_le_energy v hk) hE)
  have anchored {s} (hs : s < C.anchors) : abs (S.predict v (C.row s)) ≤ C.ratio * M :=
    abs_le_of_mul_sq_le hfloor (hrows s hs).2 hpos (le_trans (hS.row_le_energy v (hrows s hs).1) hE)
  obtain h | ⟨a, -, rfl, hreach⟩ := hcolumns j hj
  · have := OrderedRing.mul_lt_mul_of_pos_right hone hM
    have := penalised hj h
    grind
  have h₁ : abs (sum C.anchors fun s ↦ C.inverse a s * S.predict v (C.row s)) ≤
      M * sum C.anchors fun s ↦ abs (C.inverse a s) * C.ratio := by
    rw [mul_sum]
    exact abs_sum_le fun s hs ↦ le_trans (abs_mul_le (anchored hs)) (by grind)
  have h₂ : abs (sum S.size fun k ↦ C.leftover S a k * v k) ≤ M * sum S.size fun k ↦
      abs (C.leftover S a k) * if C.floor ≤ S.penalty k then C.ratio else 1 := by
    rw [mul_sum]
    refine abs_sum_le fun k hk ↦ ?_
    split
    next h => exact le_trans (abs_mul_le (penalised hk h)) (by grind)
    next => exact le_trans (abs_mul_le (hv k hk)) (by grind)
  have h₃ := OrderedRing.mul_lt_mul_of_pos_left hreach hM
  rw [Curvature.reach, Semiring.left_distrib, Semiring.mul_one] at h₃
  rw [S.eq_anchors_add_leftover C v hj]
  rw [abs_le] at h₁ h₂
  rw [abs]
  split <;> grind -funext only

/-- Whatever is as good as `t` is within `radius` of it, in every unknown. -/
theorem abs_sub_le (hS : S.Convex) (hC : C.Valid S) {t θ : Nat → K} {radius : K}
    (h₀ : 0 ≤ radius)
    (ht : 2 * sum S.size (fun j ↦ abs (S.gradient t j)) ≤ C.floor * C.ratio * C.ratio * radius)
    (hθ : S.objective θ ≤ S.objective t) {j : Nat} (hj : j < S.size) :
    abs (θ j - t j) ≤ radius := by
  obtain ⟨k, hk, hmax⟩ := exists_max (n := S.size) (fun j ↦ abs (θ j - t j)) (by omega)
  refine le_trans (hmax j hj) (Classical.byContradiction fun hfar ↦ ?_)
  generalize hM : abs (θ k - t k) = M at hmax hfar
  have hpos : 0 < M := by grind only
  have h₁ : abs (sum S.size fun j ↦ S.gradient t j * (θ j - t j)) ≤
      M * sum S.size fun j ↦ abs (S.gradient t j) := by
    rw [mul_sum]
    exact abs_sum_le fun j hj ↦ le_trans (abs_mul_le (hmax j hj)) (by grind)
  have h₂ := OrderedRing.mul_le_mul_of_nonneg_left (c := C.floor * C.ratio * C.ratio)
    (show radius ≤ M by grind only)
    (le_of_lt (OrderedRing.mul_pos (OrderedRing.mul_pos hC.1 hC.2.1) hC.2.1))
  have h₃ := OrderedRing.mul_le_mul_of_nonneg_left (le_trans ht h₂) (le_of_lt hpos)
  have hE : S.energy (fun j ↦ θ j - t j) ≤ C.floor * (C.ratio * M) ^ 2 := by
    have := S.objective_eq t θ
    have := (abs_le.1 h₁).2
    grind -funext only
  have := abs_lt_of_energy_le hS hC hpos hmax hE hk
  grind only

end Checker.System
