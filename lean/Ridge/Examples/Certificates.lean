/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
import Ridge.Bridge

/-!
# Certificates that the checker accepts

Each example applies a theorem of `Ridge.Bridge` to a certificate that Lean's kernel checks.
-/

open Checker

namespace Ridge.Examples

private theorem ok_of_isOk {c : Certificate} (h : (check c).isOk) : check c = .ok () := by
  cases hc : check c <;> simp_all [Except.isOk, Except.toBool]

private theorem toReal_one : Dyadic.toReal 1 = 1 := isEmbedding_toReal.map_one

/-! ### No intercept -/

private theorem hasPenalty_onePredictor : (onePredictorCertificate 1).HasPenalty 1 :=
  ⟨rfl, fun _ _ ↦ toReal_one⟩

example := check_ridgeHat check_onePredictorCertificate hasPenalty_onePredictor one_pos rfl
  (funext fun _ ↦ toReal_one)

example := check_weightedHat check_onePredictorCertificate hasPenalty_onePredictor one_pos rfl

example := check_rescaled_weightedHat check_onePredictorCertificate
  (fun j ↦ one_pos.trans_eq (toReal_one.symm.trans (penalty_of_not_standardize rfl j).symm)) rfl

/-! ### An intercept and weights -/

/-- For `x = (0, 2)`, `y = (0, 4)`, `w = (1/2, 1/2)` and `λ = 1`, the slope and the intercept are
both `1`. The variance of `x` is `1`, so standardising changes nothing. The fit has slope `0`. -/
private def line (standardize : Bool) : Certificate where
  problem :=
    { rows := 2, columns := 1, intercept := true, standardize, lam _ := 1
      x i _ := if i = 0 then 0 else 2, y i := if i = 0 then 0 else 4
      w _ := .ofIntWithPrec 1 1 }
  bounds := { coef _ := 0, low _ := 1, high _ := 1, lower := 1, upper := 1 }
  point _ := 1
  radius := 0
  curvature :=
    { floor := .ofIntWithPrec 1 1, ratio := .ofIntWithPrec 1 1, anchors := 1, row := id
      column _ := 1, inverse _ _ := 1 }

private theorem check_line (standardize : Bool) : check (line standardize) = .ok () :=
  ok_of_isOk (by cases standardize <;> decide +kernel)

private theorem hasPenalty_line : (line false).HasPenalty 1 := ⟨rfl, fun _ _ ↦ toReal_one⟩

example := check_slopes (check_line false) hasPenalty_line one_pos rfl

example := check_standardized (check_line true) rfl (fun _ _ ↦ toReal_one) one_pos rfl

example := check_rescaled_slopes (check_line false)
  (fun j ↦ one_pos.trans_eq (toReal_one.symm.trans (penalty_of_not_standardize rfl j).symm)) rfl

example := check_of_forall_le (check_line false) fun b β ↦ by
  obtain ⟨hw, hs⟩ := weights_of_check (check_line false)
  rw [loss_eq_affineLoss hasPenalty_line, loss_eq_affineLoss hasPenalty_line]
  exact affineLoss_slopes_le _ _ hw hs one_pos b β

end Ridge.Examples
