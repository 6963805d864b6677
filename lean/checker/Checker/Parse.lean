/-
Copyright (c) 2027 The pyverify authors. All rights reserved.
Released under Apache 2.0 license as described in the file LICENSE.
Authors: The pyverify authors
-/
import Checker.Check

/-!
# Reading a certificate

A file is a list of words, separated by white space. Numbers are hexadecimal floats, as in C99, so
each is read exactly. Every size is limited before work is spent on it.
-/

namespace Checker

/-- The most entries that `X` may have. -/
def maxEntries : Nat := 10_000_000

/-- The most products that checking the anchor rows may take. -/
def maxAnchorWork : Nat := 30_000_000

/-- The most characters in one word. -/
def maxWord : Nat := 20_000

/-- The largest binary exponent, of either sign. -/
def maxExponent : Nat := 100_000

/-- Reads from a file. The state is the position, which is the start of the word on an error. -/
abbrev Parser := ReaderT ByteArray (EStateM String Nat)

/-- The first position from `i` on whose byte fails `test`. -/
@[specialize] def skip (test : UInt8 → Bool) (bytes : ByteArray) (i : Nat) : Nat :=
  if h : i < bytes.size then if test bytes[i] then skip test bytes (i + 1) else i else i

/-- Read one word with `read`, which is given the file and where the word starts and stops. -/
@[inline] def word {α : Type} (what : String) (read : ByteArray → Nat → Nat → Option α) :
    Parser α := do
  let bytes ← readThe ByteArray
  let start := skip (fun b ↦ b == 32 || b == 10 || b == 13 || b == 9) bytes (← get)
  let stop := skip (fun b ↦ !(b == 32 || b == 10 || b == 13 || b == 9)) bytes start
  set start
  if start == stop then throw s!"the file ends where {what} should be"
  if stop - start > maxWord then throw s!"a word has more than {maxWord} characters"
  let some value := read bytes start stop | throw s!"expected {what}"
  set stop
  return value

/-- One of the given words, and what it stands for. -/
def choice {α : Type} (what : String) (words : List (String × α)) : Parser α :=
  word what fun bytes start stop ↦ do
    words.lookup (← String.fromUTF8? (bytes.extract start stop))

/-- Exactly this word. -/
def keyword (name : String) : Parser Unit := choice s!"`{name}`" [(name, ())]

/-- `value` with the digits from `i` to `stop` appended, in base 10 or 16. -/
def digits (base : UInt8) (bytes : ByteArray) (i stop value : Nat) : Option Nat :=
  if i < stop then
    let b := bytes[i]!
    let digit := if 48 ≤ b && b ≤ 57 then b - 48 else if 97 ≤ b then b - 87 else base
    if digit < base then digits base bytes (i + 1) stop (value * base.toNat + digit.toNat) else none
  else some value

/-- A whole number in decimal. -/
def count : Parser Nat := word "a whole number" fun bytes start stop ↦ digits 10 bytes start stop 0

/-- The value of `-?0x[0-9a-f]+(\.[0-9a-f]*)?p[+-][0-9]+`. -/
def hexFloat (bytes : ByteArray) (start stop : Nat) : Option Dyadic := do
  let is (i : Nat) (c : Char) := i < stop && bytes[i]! == c.toUInt8
  let first := start + if is start '-' then 3 else 2
  let p := skip (fun b ↦ b != 'p'.toUInt8 && b > 32) bytes first
  let point := skip (fun b ↦ b != '.'.toUInt8 && b != 'p'.toUInt8 && b > 32) bytes first
  guard (is (first - 2) '0' && is (first - 1) 'x' && first < point && is p 'p' && p + 2 < stop)
  guard (is (p + 1) '+' || is (p + 1) '-')
  let mantissa ← digits 16 bytes (point + 1) p (← digits 16 bytes first point 0)
  let size ← digits 10 bytes (p + 2) stop 0
  guard (size ≤ maxExponent)
  -- `Dyadic.ofIntWithPrec` would strip the trailing zeros one at a time.
  let zeros := (mantissa ^^^ (mantissa - 1)).log2
  let odd : Int := mantissa >>> zeros
  let exponent : Int := if is (p + 1) '-' then -size else size
  let signed := if is start '-' then -odd else odd
  let precision := (4 * (p - (point + 1)) : Nat) - exponent - zeros
  return if h : signed % 2 = 1 then .ofOdd signed precision h else .ofIntWithPrec signed precision

/-- A dyadic rational of any precision. -/
def number : Parser Dyadic :=
  word s!"a hexadecimal number with an exponent within ±{maxExponent}" hexFloat

/-- Whether IEEE 754's binary64 has this value. -/
def isFloat : Dyadic → Bool
  | .zero => true
  | .ofOdd n k _ => let bits := n.natAbs.log2 + 1; bits ≤ 53 && k ≤ 1074 && bits - k ≤ 1024

/-- A finite binary64 number. -/
def float : Parser Dyadic :=
  word "a finite 64-bit float in hexadecimal" fun bytes start stop ↦
    (hexFloat bytes start stop).filter isFloat

/-- `n` items. Memory grows with what is read, not with what the file promises. -/
@[inline] def several {α : Type} (n : Nat) (item : Parser α) : Parser (Array α) :=
  n.foldM (fun _ _ items ↦ items.push <$> item) #[]

/-- A keyword and its value. -/
def field {α : Type} (name : String) (value : Parser α) : Parser α := keyword name *> value

/-- The model, one line `w y x₁ … xₚ` for each row, and the penalties. -/
def problem (entry : Parser Dyadic) : Parser (Problem Dyadic) := do
  let flag := choice "`yes` or `no`" [("yes", true), ("no", false)]
  let rows ← field "rows" count
  let columns ← field "columns" count
  unless 0 < rows * columns && rows * columns ≤ maxEntries do
    throw s!"rows × columns must be from 1 to {maxEntries}"
  let intercept ← field "intercept" flag
  let standardize ← field "standardize" flag
  let width := columns + 2
  let data ← field "data" (several (rows * width) entry)
  let lam ← field "penalties" (several columns entry)
  return {
    rows, columns, intercept, standardize
    w := fun i ↦ data.getD (i * width) 0
    y := fun i ↦ data.getD (i * width + 1) 0
    x := fun i j ↦ data.getD (i * width + 2 + j) 0
    lam := (lam.getD · 0) }

/-- The distance's bounds, and one line `coef low high` for each unknown. -/
def bounds (size : Nat) : Parser (Bounds Dyadic) := do
  let lower ← field "lower" float
  let upper ← field "upper" float
  let lines ← field "coefficients" (several (3 * size) float)
  return {
    lower, upper
    coef := fun j ↦ lines.getD (3 * j) 0
    low := fun j ↦ lines.getD (3 * j + 1) 0
    high := fun j ↦ lines.getD (3 * j + 2) 0 }

/-- The evidence of curvature for `size` unknowns. -/
def curvature (size : Nat) : Parser (Curvature Dyadic) := do
  let floor ← field "floor" number
  let ratio ← field "ratio" number
  let anchors ← field "anchors" count
  if anchors * anchors * size > maxAnchorWork then
    throw s!"anchors² × unknowns must be at most {maxAnchorWork}"
  let rows ← field "anchor-rows" (several anchors count)
  let columns ← field "anchor-columns" (several anchors count)
  let inverse ← field "inverse" (several (anchors * anchors) number)
  return {
    floor, ratio, anchors, row := (rows.getD · 0), column := (columns.getD · 0)
    inverse := fun a s ↦ inverse.getD (a * anchors + s) 0 }

/-- What follows the header of a certificate. -/
def certificate : Parser Certificate := do
  let problem ← problem float
  let bounds ← bounds problem.size
  let point ← field "point" (several problem.size number)
  let radius ← field "radius" number
  let curvature ← curvature problem.size
  return { problem, bounds, point := (point.getD · 0), radius, curvature }

/-- What follows the header of an exact answer. -/
def answer : Parser Answer := do
  let problem ← problem number
  let denominator ← field "denominator" number
  let numerators ← field "numerators" (several problem.size number)
  return { problem, denominator, numerator := (numerators.getD · 0) }

/-- A whole file. The checksum that ends it is passed over: no theorem rests on it. -/
def file : Parser (Certificate ⊕ Answer) := do
  let body : Parser (Certificate ⊕ Answer) ← choice "`pyverify-certificate`"
    [("pyverify-certificate", .inl <$> certificate), ("pyverify-answer", .inr <$> answer)]
  choice "format version 1, the latest that this release reads" [("1", ())]
  let contents ← body
  field "sha256" (word "a checksum" fun _ start stop ↦ guard (stop - start == 64))
  let bytes ← read
  if skip (· ≤ 32) bytes (← get) < bytes.size then throw "text follows the checksum"
  return contents

/-- Read a file, or say on which line it is wrong, and why. -/
def parse (bytes : ByteArray) : Except String (Certificate ⊕ Answer) :=
  match file bytes 0 with
  | .ok contents _ => .ok contents
  | .error reason position =>
    let line := position.fold (fun i _ line ↦ if bytes[i]! == 10 then line + 1 else line) 1
    .error s!"line {line}: {reason}"

end Checker
