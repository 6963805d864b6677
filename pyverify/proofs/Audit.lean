/-! Runs after `import Lean` and the theory's import. For each declaration of the modules in
`auditedModules`, which the caller defines, prints one line of JSON with its axioms, and for those
in `wantedStatements` also the statement. -/

-- Notation in these namespaces makes statements readable; declaring them lets `open` succeed anywhere.
namespace Matrix end Matrix
namespace Filter end Filter
namespace Topology end Topology
namespace MeasureTheory end MeasureTheory
namespace ProbabilityTheory end ProbabilityTheory
open Matrix Filter Topology MeasureTheory ProbabilityTheory

set_option pp.unicode.fun true in
run_meta do
  let env ← Lean.getEnv
  for moduleName in env.header.moduleNames, data in env.header.moduleData do
    unless auditedModules.contains moduleName.toString do continue
    for name in data.constNames do
      let isTheorem := (← Lean.getConstInfo name) matches .thmInfo _
      let statement ← if isTheorem && wantedStatements.contains name.toString then
        pure (some ((← Lean.PrettyPrinter.ppSignature name).fmt.pretty 92)) else pure none
      -- `ProbabilityTheory` prints every `volume` as ℙ, even Lebesgue measure.
      let statement := statement.map (·.replace "ℙ" "volume")
      let axioms := (← Lean.collectAxioms name).map toString
      IO.println <| Lean.Json.compress <| Lean.Json.mkObj [
        ("name", Lean.toJson name.toString), ("module", Lean.toJson moduleName.toString),
        ("statement", Lean.toJson statement), ("axioms", Lean.toJson axioms.qsort)]
