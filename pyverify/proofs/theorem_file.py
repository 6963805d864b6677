"""Has Lean check a file of theorems against the theory, and audits the axioms of each."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress

from pyverify.limits import MAX_LEAN_BUILD_SECONDS, MAX_LEAN_SECONDS, MAX_THEOREM_SECONDS
from pyverify.proofs.project import LeanProject, LeanTimeoutError
from pyverify.proofs.prover import STANDARD_AXIOMS, ProofError, run_lake

_AXIOMS = re.compile(r"'(\S+)' (?:does not depend on any axioms|depends on axioms: \[(.*)\])", re.S)
_THEOREM = re.compile(r"^theorem (\S+).*(?:\n .*)*", re.M)


def faults_in(project: LeanProject, source: str, theorems: Sequence[str]) -> dict[str, str]:
    """Why each of the theorems that Lean does not accept is not accepted.

    Raises `MissingToolError` if Lean cannot run, and `ProofError` if the theory does not build.
    """
    _build_imports(project, source)
    # Each audit follows its theorem, so that what Lean reports before the time limit still counts.
    source = _THEOREM.sub(r"\g<0>\n#print axioms \1", source)
    seconds = MAX_LEAN_SECONDS + MAX_THEOREM_SECONDS * len(theorems)
    try:
        done = project.lake("env", "lean", "--json", "--stdin", stdin=source, seconds=seconds)
        output, stopped = done.stdout, ""
    except LeanTimeoutError as error:
        output, stopped = error.output, str(error)

    lines = source.split("\n")
    faults, axioms = dict[str, str](), {}
    for printed in output.split("\n"):
        with suppress(json.JSONDecodeError):  # Lake's own lines, or one that was cut short
            message = json.loads(printed)
            line, said = message["pos"]["line"], message["data"].strip()
            if message["severity"] == "error":
                before = _THEOREM.findall("\n".join(lines[:line]))
                for name in before[-1:] or theorems:
                    faults.setdefault(name, f"Lean said: {said.splitlines()[0]}")
            elif found := _AXIOMS.fullmatch(said):
                axioms[found[1]] = set((found[2] or "").replace(",", " ").split())
    for name in theorems:
        if name not in axioms:
            faults.setdefault(name, stopped or f"Lean did not get to {name}")
        elif extra := sorted(axioms[name] - STANDARD_AXIOMS):
            faults.setdefault(name, f"{name} depends on {', '.join(extra)}")
    return faults


def _build_imports(project: LeanProject, source: str) -> None:
    try:
        project.require_tools(MAX_LEAN_SECONDS)
        if imports := re.findall(r"^import (\S+)", source, re.M):
            run_lake(project, "the build", "build", *imports, seconds=MAX_LEAN_BUILD_SECONDS)
    except LeanTimeoutError as error:
        raise ProofError(f"{error}, before the tactics were built: run `lake build`") from None
