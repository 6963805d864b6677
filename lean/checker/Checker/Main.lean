/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
import Checker.Parse

/-!
# The `ridge-check` command

It reads a file on standard input. If it accepts the file it prints what it has checked, as JSON,
and exits with `0`. Otherwise it prints the reason and exits with `1`.
-/

namespace Checker

/-- A number as a JSON string that holds a hexadecimal float. -/
def quote : Dyadic → String
  | .zero => "\"0x0p0\""
  | .ofOdd n k _ =>
    s!"\"{if n < 0 then "-" else ""}0x{String.ofList (Nat.toDigits 16 n.natAbs)}p{-k}\""

/-- All that a certificate claims, as the checker has read it. -/
def Certificate.describe (c : Certificate) : String :=
  let ⟨P, B, _, _, _⟩ := c
  let list (n : Nat) (f : Nat → Dyadic) := toString ((List.range n).map (quote ∘ f))
  s!"\{\"rows\": {P.rows}, \"intercept\": {P.intercept}, \"standardize\": {P.standardize}, \
    \"lam\": {list P.columns P.lam}, \"lower\": {quote B.lower}, \"upper\": {quote B.upper}, \
    \"coef\": {list P.size B.coef}, \"low\": {list P.size B.low}, \"high\": {list P.size B.high}}"

/-- Read a file and check it. -/
def run (bytes : ByteArray) : Except String String := do
  match ← parse bytes with
  | .inl certificate => check certificate; return certificate.describe
  | .inr answer => confirm answer; return "{}"

end Checker

/-- The entry point. -/
def main : IO UInt32 := do
  match Checker.run (← (← IO.getStdin).readBinToEnd) with
  | .ok description => IO.println description; return 0
  | .error reason => IO.println reason; return 1
