import Lake

open Lake DSL System

package ridge where
  description := "The theory of ridge regression, on Mathlib"
  keywords := #["math", "statistics"]
  license := "Apache-2.0"

require checker from "lean" / "checker"
require "leanprover-community" / "mathlib" @ git "v4.33.0"

/-- Fails on a file under `lean/Ridge` that `lean/Ridge.lean` does not import: Lean would never
check it. -/
@[default_target]
target allImported pkg : Unit := Job.async do
  let sources := pkg.dir / "lean"
  let header ← Lean.parseImports' (← IO.FS.readFile (sources / "Ridge.lean")) "Ridge.lean"
  let imported := header.imports.map fun i ↦ Lean.modToFilePath sources i.module "lean"
  for file in ← (sources / "Ridge").walkDir do
    if file.extension == some "lean" && !imported.contains file then
      error s!"{file} is not imported by lean/Ridge.lean"

@[default_target]
lean_lib Ridge where
  srcDir := "lean"
  leanOptions := #[
    ⟨`autoImplicit, false⟩,
    ⟨`pp.unicode.fun, true⟩,
    ⟨`weak.linter.mathlibStandardSet, true⟩,
    ⟨`linter.missingDocs, true⟩]
