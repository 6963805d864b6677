"""The Lean file for some verdicts, checked wherever Lean and Mathlib are at hand."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from pyverify.errors import MissingToolError
from pyverify.proofs import LeanProject, ProofError
from pyverify.proofs.theorem_file import faults_in
from pyverify.statements.decision import Decision
from pyverify.statements.lean.theorems import LeanTheorem, theorem

_PREAMBLE = """\
open Matrix MeasureTheory ProbabilityTheory Ridge Topology

set_option autoImplicit false
set_option linter.unusedVariables false
"""


class LeanFile(NamedTuple):
    source: str
    unchecked: dict[str, str]
    """Each theorem that Lean has not checked, and why not."""


def source(theorems: Sequence[LeanTheorem], preface: str = "", modules: Sequence[str] = ()) -> str:
    """The `preface` comes after the imports: the tactics, and these `modules` of the theory."""
    imports = "".join(f"import Ridge.{name}\n" for name in sorted([*modules, "Tactic"]))
    return "\n".join(filter(None, [imports, preface, _PREAMBLE, *(t.text for t in theorems)]))


def _theorem_of(name: str, decision: Decision) -> LeanTheorem:
    example = decision.counterexample
    found = theorem(name, decision.statement, example.failure.at if example else None)
    return replace(found, obstacle="the verdict is open") if decision.verdict == "open" else found


def lean_file(decisions: Mapping[str, Decision]) -> LeanFile:
    """A theorem for each decision, under its name. A proof that Lean refuses is left out."""
    theorems = [_theorem_of(name, decision) for name, decision in decisions.items()]
    written = [found.name for found in theorems if not found.obstacle]
    unchecked = {}
    try:
        faults = _faults(source(theorems), written) if written else {}
    except (MissingToolError, ProofError) as error:
        unchecked = dict.fromkeys(written, str(error))
    else:
        theorems = [replace(t, obstacle=t.obstacle or faults.get(t.name)) for t in theorems]
    unchecked |= {t.name: t.obstacle for t in theorems if t.obstacle}
    return LeanFile(source(theorems), unchecked)


def _faults(text: str, names: Sequence[str]) -> dict[str, str]:
    project = LeanProject.beside_package() or LeanProject.at(Path.cwd())
    if project is None:
        raise MissingToolError("the Lean sources are missing: run this in a checkout")
    return faults_in(project, text, names)
