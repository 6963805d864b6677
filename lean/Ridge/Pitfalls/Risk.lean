/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
module

public import Ridge.ForMathlib.Minimum
public import Ridge.Risk.HoerlKennard
public import Ridge.Risk.Orthonormal

/-!
# False statements about the mean squared error

Each witness holds for every white noise with `σ = 1`. Each refutation applies it to one such noise.

## Main results

* `Ridge.Pitfall.derivative_power`: `MSE′(0)` is not `-2σ² ∑ 1/dⱼ²`.
* `Ridge.Pitfall.prior_optimum`: away from orthonormal designs, `pσ²/‖β‖²` is not the best penalty.
* `Ridge.Pitfall.zero_signal`: a best penalty need not exist.
-/

public section

open Matrix MeasureTheory ProbabilityTheory Set

namespace Ridge.Pitfall

section Witnesses

variable {Ω : Type*} [MeasurableSpace Ω] {μ : Measure Ω} [IsProbabilityMeasure μ]

/-- For `d = 2` and `σ = 1`, the derivative at `0` is `-1/8`. -/
theorem derivative_power_witness {ε : Ω → Fin 1 → ℝ} (hε : IsWhiteNoise ε 1 μ) (β : Fin 1 → ℝ) :
    HasDerivAt (mse (diagonal ![2]) β ε μ) (-1 / 8) 0 := by
  let s := ThinSVD.ofDiagonal ![(2 : ℝ)] (by simp)
  exact (hasDerivAt_mse_zero β hε s s.rank_eq).congr_deriv (by norm_num [s])

variable {ε : Ω → Fin 2 → ℝ} (hε : IsWhiteNoise ε 1 μ)
include hε

private theorem hasDerivAt_mse_one_two (a b : ℝ) {l : ℝ} (hl : 0 ≤ l) :
    HasDerivAt (mse (diagonal ![1, 2]) ![a, b] ε μ)
      ((2 * (l * a ^ 2 - 1) * (4 + l) ^ 3 + 8 * (l * b ^ 2 - 1) * (1 + l) ^ 3) /
        ((1 + l) ^ 3 * (4 + l) ^ 3)) l := by
  let s := ThinSVD.ofDiagonal ![(1 : ℝ), 2] (by simp)
  refine (hasDerivAt_mse_of_isUnit _ hε s
    (isUnit_det_normalMatrix_of_rank s.rank_eq hl)).congr_deriv ?_
  norm_num [s, mseTermDeriv]
  field_simp

/-- For `d = (1, 2)`, `σ = 1` and `α = (1, 0)`, the best penalty is between `1.335` and `1.336`. -/
theorem prior_optimum_witness_fst :
    (∃ l ∈ Ici 0, IsMinOn (mse (diagonal ![1, 2]) ![1, 0] ε μ) (Ici 0) l) ∧
      ∀ l ∈ Ici 0, IsMinOn (mse (diagonal ![1, 2]) ![1, 0] ε μ) (Ici 0) l →
        l ∈ Icc 1.335 1.336 := by
  refine exists_isMinOn_Ici_of_hasDerivAt (by norm_num) (by norm_num)
    (fun _ ↦ hasDerivAt_mse_one_two hε 1 0) (fun l ⟨h₀, h⟩ ↦ ?_) fun l (h : _ ≤ l) ↦ ?_
  · refine div_neg_of_neg_of_pos ?_ (by positivity)
    linarith [pow_le_pow_left₀ h₀ h 2, pow_le_pow_left₀ h₀ h 3, pow_le_pow_left₀ h₀ h 4]
  · have h₀ : 0 ≤ l := by linarith
    have hpow := pow_le_pow_left₀ (by norm_num) h
    exact div_pos (by linarith [hpow 2, hpow 3, hpow 4]) (by positivity)

/-- For `d = (1, 2)`, `σ = 1` and `α = (0, 1)`, the best penalty is between `2.562` and `2.563`. -/
theorem prior_optimum_witness_snd :
    (∃ l ∈ Ici 0, IsMinOn (mse (diagonal ![1, 2]) ![0, 1] ε μ) (Ici 0) l) ∧
      ∀ l ∈ Ici 0, IsMinOn (mse (diagonal ![1, 2]) ![0, 1] ε μ) (Ici 0) l →
        l ∈ Icc 2.562 2.563 := by
  refine exists_isMinOn_Ici_of_hasDerivAt (by norm_num) (by norm_num)
    (fun _ ↦ hasDerivAt_mse_one_two hε 0 1) (fun l ⟨h₀, h⟩ ↦ ?_) fun l (h : _ ≤ l) ↦ ?_
  · have hpow (k : ℕ) := mul_le_mul_of_nonneg_left h (pow_nonneg h₀ k)
    exact div_neg_of_neg_of_pos (by linarith [hpow 1, hpow 2, hpow 3]) (by positivity)
  · have h₀ : 0 ≤ l := by linarith
    have hpow (k : ℕ) := mul_le_mul_of_nonneg_left h (pow_nonneg h₀ k)
    exact div_pos (by linarith [hpow 1, hpow 2, hpow 3]) (by positivity)

end Witnesses

/-- It is false that `MSE′(0) = -2σ² ∑ 1/dⱼ²`. The right power is `4`. -/
theorem derivative_power : ¬∀ (Ω : Type) [MeasurableSpace Ω] (μ : Measure Ω)
    [IsProbabilityMeasure μ] (n p : ℕ) (X : Matrix (Fin n) (Fin p) ℝ) (s : X.ThinSVD (Fin p))
    (β : Fin p → ℝ) (ε : Ω → Fin n → ℝ) (σ : ℝ), 0 < σ → IsWhiteNoise ε σ μ →
      HasDerivAt (mse X β ε μ) (-2 * σ ^ 2 * ∑ j, 1 / s.d j ^ 2) 0 := by
  intro h
  obtain ⟨k, μ, ε, _, hε⟩ := exists_isWhiteNoise (Fin 1) 1
  have := (h _ μ 1 1 _ (.ofDiagonal ![2] (by simp)) 1 ε 1 one_pos hε).unique
    (derivative_power_witness hε 1)
  norm_num at this

/-- It is false that `pσ²/‖β‖²` is the best penalty at every design with full column rank. -/
theorem prior_optimum : ¬∀ (Ω : Type) [MeasurableSpace Ω] (μ : Measure Ω) [IsProbabilityMeasure μ]
    (n p : ℕ) (X : Matrix (Fin n) (Fin p) ℝ) (β : Fin p → ℝ) (ε : Ω → Fin n → ℝ) (σ : ℝ),
    X.rank = p → β ≠ 0 → 0 < σ → IsWhiteNoise ε σ μ →
      IsMinOn (mse X β ε μ) (Ici 0) (p * σ ^ 2 / sqNorm β) := by
  intro h
  obtain ⟨k, μ, ε, _, hε⟩ := exists_isWhiteNoise (Fin 2) 1
  have hX := (ThinSVD.ofDiagonal ![(1 : ℝ), 2] (by simp)).rank_eq
  have := (prior_optimum_witness_fst hε).2 _ (by simp [sqNorm])
    (h _ μ 2 2 _ ![1, 0] ε 1 hX (by simp) one_pos hε)
  norm_num [sqNorm] at this

/-- It is false that some positive penalty is best at every orthonormal design. The witness is
`β = 0`, by `Ridge.strictAntiOn_mse_of_orthonormal`. -/
theorem zero_signal : ¬∀ (Ω : Type) [MeasurableSpace Ω] (μ : Measure Ω) [IsProbabilityMeasure μ]
    (n p : ℕ) (X : Matrix (Fin n) (Fin p) ℝ) (β : Fin p → ℝ) (ε : Ω → Fin n → ℝ) (σ : ℝ),
    Xᵀ * X = 1 → 0 < σ → IsWhiteNoise ε σ μ → ∃ l > 0, IsMinOn (mse X β ε μ) (Ioi 0) l := by
  intro h
  obtain ⟨k, μ, ε, _, hε⟩ := exists_isWhiteNoise (Fin 1) 1
  obtain ⟨l, hl, hmin⟩ := h _ μ 1 1 1 0 ε 1 (by simp) one_pos hε
  have hl' : 0 < l + 1 := by positivity
  exact (strictAntiOn_mse_of_orthonormal hε (by simp) one_ne_zero hl.le hl'.le
    (lt_add_one l)).not_ge (hmin hl')

end Ridge.Pitfall
