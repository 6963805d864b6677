"""Has Lean check a file of theorems against the theory, and audits the axioms of each."""

import bisect
import json
import re
from collections.abc import Sequence

from pyverify.proofs.project import LeanProject
from pyverify.proofs.prover import STANDARD_AXIOMS, run_lake

_AXIOMS = re.compile(r"'(\S+)' (?:does not depend on any axioms|depends on axioms: \[(.*)\])", re.S)


def faults_in(project: LeanProject, source: str, theorems: Sequence[str]) -> dict[str, str]:
    """Why each of the theorems that Lean does not accept is not accepted.

    Raises `MissingToolError` if Lean cannot run, and `ProofError` if the theory does not build.
    """
    project.require_tools()
    if imports := re.findall(r"^import (\S+)", source, re.M):
        run_lake(project, "the build", "build", *imports)
    audit = "".join(f"\n#print axioms {name}" for name in theorems)
    done = project.lake("env", "lean", "--json", "--stdin", stdin=source + audit)
    messages = [json.loads(line) for line in done.stdout.split("\n") if line.startswith("{")]

    lines = source.split("\n")
    heads = [(k, line.split()[1]) for k, line in enumerate(lines, 1) if line.startswith("theorem ")]
    faults, axioms = dict[str, str](), {}
    for message in messages:
        line, said = message["pos"]["line"], message["data"].strip()
        if line > len(lines):
            if found := _AXIOMS.fullmatch(said):
                axioms[found[1]] = set((found[2] or "").replace(",", " ").split())
        elif message["severity"] == "error":
            place = bisect.bisect(heads, line, key=lambda head: head[0])
            for name in [heads[place - 1][1]] if place else theorems:
                faults.setdefault(name, f"Lean said: {said.splitlines()[0]}")
    for name in theorems:
        if name not in axioms:
            faults.setdefault(name, f"Lean did not get to {name}")
        elif extra := sorted(axioms[name] - STANDARD_AXIOMS):
            faults.setdefault(name, f"{name} depends on {', '.join(extra)}")
    return faults
