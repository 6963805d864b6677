"""Builds the theory, audits it, replays it through the kernel and records the result."""

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from pyverify.proofs.libraries import describe_libraries
from pyverify.proofs.project import THEORY, LeanProject
from pyverify.proofs.record import Record, Theorem

STANDARD_AXIOMS = frozenset({"propext", "Classical.choice", "Quot.sound"})

Announce = Callable[[str], object]


class ProofError(Exception):
    """Lean ran, and the proofs do not hold up."""


def check_proofs(
    project: LeanProject, theorems: Mapping[str, Sequence[str]], announce: Announce
) -> Record:
    """Build the project, and audit every declaration in it. Writes no record."""
    announce("Looking for Lean and Mathlib")
    project.require_tools()
    sources = project.sources_sha256()
    announce("Building the proofs")
    log = run_lake(project, "the build", "build")
    announce("Auditing axioms")
    wanted = [name for names in theorems.values() for name in names]
    declarations = _audit(project, wanted)

    faults = [
        f"{declaration.name} depends on {', '.join(extra)}"
        for declaration in declarations.values()
        if (extra := sorted(set(declaration.axioms) - STANDARD_AXIOMS))
    ]
    stated = {name for name, declaration in declarations.items() if declaration.statement}
    faults += [f"the project has no theorem {name}" for name in wanted if name not in stated]
    # An `example` leaves no declaration to audit, so its `sorry` shows only as a warning.
    faults += [line for line in log.splitlines() if line.startswith("warning: lean")]
    if faults:
        raise ProofError("\n".join(faults))
    return Record(
        sources_sha256=sources,
        lean_version=run_lake(project, "Lean", "env", "lean", "--short-version").split()[-1],
        dependencies=describe_libraries(project.root),
        modules=sorted({declaration.module for declaration in declarations.values()}),
        declarations_audited=len(declarations),
        claims={claim: [declarations[name] for name in names] for claim, names in theorems.items()},
    )


def prove(
    project: LeanProject, theorems: Mapping[str, Sequence[str]], announce: Announce
) -> Record:
    """Check the proofs, replay them in a fresh kernel, and only then write the record."""
    record = check_proofs(project, theorems, announce)
    announce("Replaying the proofs with leanchecker")
    libraries = {module.partition(".")[0] for module in record.modules}
    run_lake(project, "leanchecker", "env", "leanchecker", *sorted(libraries))
    if project.sources_sha256() != record.sources_sha256:
        raise ProofError("the Lean sources changed during the check; run it again")
    record.save(project.record_path)
    return record


def run_lake(
    project: LeanProject, job: str, *arguments: str, stdin: str = "", seconds: float | None = None
) -> str:
    done = project.lake(*arguments, stdin=stdin, seconds=seconds)
    if done.returncode != 0:
        raise ProofError(f"{job} failed:\n" + "\n".join(done.stdout.splitlines()[-60:]))
    return done.stdout


def _audit(project: LeanProject, wanted: Sequence[str]) -> dict[str, Theorem]:
    """Every declaration of the project; only the wanted theorems come with a statement."""

    def strings(name: str, values: Sequence[str]) -> str:
        # A list of JSON strings is also a Lean literal.
        return f"def {name} : List String := {json.dumps(list(values), ensure_ascii=False)}"

    script = [
        f"import Lean\nimport {THEORY}",
        strings("auditedModules", project.modules()),
        strings("wantedStatements", wanted),
        Path(__file__).with_name("Audit.lean").read_text(encoding="utf-8"),
    ]
    output = run_lake(project, "the audit", "env", "lean", "--stdin", stdin="\n".join(script))
    rows = (json.loads(line) for line in output.splitlines() if line.startswith("{"))
    return {row["name"]: Theorem(**row) for row in rows}
