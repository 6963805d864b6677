/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
import Checker.Sound

/-!
# The certificate checker

`Checker.Spec` says what a certificate means, `Checker.Check` checks one, and `Checker.Sound`
proves the check right. This file pins the axioms, and shows that the hypotheses can be met.
-/

namespace Checker

/-- info: 'Checker.check_sound' depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs in #print axioms check_sound

/-- info: 'Checker.confirm_sound' depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs in #print axioms confirm_sound

/-- The rationals are one ordered field to which the theorems apply. -/
theorem isEmbedding_toRat : IsEmbedding Dyadic.toRat :=
  ⟨Dyadic.toRat_natCast 1, Dyadic.toRat_add, Dyadic.toRat_mul, fun _ _ ↦ Dyadic.toRat_le_toRat_iff⟩

/-- `x = (2, 1)`, `y = (4, 1)` and `λ = 1`, whose slope is `3 / 2`. -/
def onePredictor : Problem Dyadic where
  rows := 2
  columns := 1
  x i _ := if i = 0 then 2 else 1
  y i := if i = 0 then 4 else 1
  w _ := 1
  lam _ := 1
  intercept := false
  standardize := false

/-- The claim that the slope `1` is at most `upper` from the exact one. -/
def onePredictorCertificate (upper : Dyadic) : Certificate where
  problem := onePredictor
  bounds := { coef _ := 1, low _ := 1, high _ := 2, lower := 0, upper }
  point _ := .ofIntWithPrec 3 1
  radius := 0
  curvature :=
    { floor := 1, ratio := .ofIntWithPrec 1 1, anchors := 0, row := id, column := id
      inverse _ _ := 0 }

theorem check_onePredictorCertificate : check (onePredictorCertificate 1) = .ok () := by
  have : (check (onePredictorCertificate 1)).isOk := by decide +kernel
  cases h : check (onePredictorCertificate 1) <;> simp_all [Except.isOk, Except.toBool]

example : ¬(check (onePredictorCertificate (.ofIntWithPrec 1 2))).isOk := by decide +kernel

example : (confirm ⟨onePredictor, 2, fun _ ↦ 3⟩).isOk := by decide +kernel

end Checker
