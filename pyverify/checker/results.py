"""What a check reports."""

import math
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pyverify.errors import PyverifyError
from pyverify.output import write_text

from .problem import Problem

SHOWN_ENTRIES = 150


def _plain(value: Any) -> Any:
    """As JSON allows, with floats that are not finite spelt out."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(entry) for entry in value]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def _shown(value: Any) -> str:
    array = np.asarray(value)
    if array.size > SHOWN_ENTRIES:
        return f"an array of shape {array.shape}; the saved script holds it"
    if array.dtype == np.float32:
        array = array.astype(str).astype(float)
    return str(array.tolist())


@dataclass(frozen=True)
class Trial:
    """One problem, and how the solver fared on it.

    `status` is passed, failed, refused, warned, not tested or not judged. The digits are those of
    the first quantity compared, as a rule the coefficients, and `condition` estimates κ(A).
    """

    regimes: tuple[str, ...]
    claims: tuple[str, ...]
    status: str
    condition: float
    digits_right: float | None
    digits_supported: float | None
    broken: tuple[str, ...]  # the claims that failed
    findings: tuple[str, ...]  # the ids of their causes


@dataclass(frozen=True)
class ClaimRow:
    """`status` is holds, fails, or known if each of its failures is a known one."""

    claim: str
    status: str
    trials: int
    failures: int


@dataclass(frozen=True)
class Note:
    """Something that is reported but is not a finding: not tested, refused, warned, ..."""

    kind: str
    subject: str
    detail: str


@dataclass(frozen=True)
class Finding:
    """One cause of failures, with its shrunk example.

    `kind` is wrong-result, lost-digits, convention, modified-input, crash, refusal or hang.
    `regimes` are all those in which it made the solver fail; `needs` are those it cannot do
    without. `exact` and `got` are values of `quantity`, and `lam` is the λ of the plain objective.
    """

    id: str
    claim: str
    law: str
    kind: str
    message: str
    regimes: tuple[str, ...]
    needs: tuple[str, ...]
    count: int
    problem: Problem
    quantity: str
    target: int | None = None
    lam: Any = None
    exact: Any = None
    got: Any = None
    digits_right: float | None = None
    digits_supported: float | None = None
    diagnosis: str | None = None
    option: str | None = None
    reason: str | None = None
    script: str | None = None

    def example(self) -> dict[str, Any]:
        problem = self.problem
        return {
            "X": problem.X,
            "y": problem.y,
            "lam": problem.lam,
            "weights": problem.weights,
            "intercept": problem.intercept,
            "dtype": problem.X.dtype.name,
            "container": problem.container,
            "refit": problem.refit,
        }

    def details(self) -> list[tuple[str, str]]:
        """Labelled lines for a reader, leaving out what is at its default."""
        example = self.example()
        usual = {"dtype": "float64", "container": "array"}
        lines = [("diagnosis", self.diagnosis), ("declare it", self.option), ("known", self.reason)]
        lines += [
            (key, _shown(value))
            for key, value in example.items()
            if value is not None and (key not in usual or value != usual[key])
        ]
        if self.target is not None:
            lines.append(("target", str(self.target)))
        if self.exact is not None:
            if self.lam is not None and np.any(self.lam != self.problem.lam):
                lines.append(("λ used", _shown(self.lam)))
            lines += [
                (f"exact {self.quantity}", _shown(self.exact)),
                ("returned", _shown(self.got)),
            ]
        lines.append(("failed", f"{self.count} times, in {', '.join(self.regimes)}"))
        return [(label, text) for label, text in lines if text]

    def __str__(self) -> str:
        lines = (f"  {label}: {text}" for label, text in self.details())
        return "\n".join([f"{self.id} ({self.claim}): {self.message}", *lines])

    def to_json(self) -> Any:
        fields = {
            key: value for key, value in vars(self).items() if key not in ("problem", "script")
        }
        return _plain({**fields, "input": self.example()})

    def save(self, folder: str | Path) -> Path:
        """Write the stand-alone script that shows this finding."""
        if self.script is None:
            raise PyverifyError(
                "no script can import this solver; define it at a module's top level"
            )
        path = Path(folder) / f"{self.id.replace('.', '_').replace('-', '_').replace('+', '_')}.py"
        write_text(path, self.script)
        return path


@dataclass(frozen=True)
class Result:
    solver: str
    seed: int
    findings: tuple[Finding, ...]
    known: tuple[Finding, ...]
    claims: tuple[ClaimRow, ...]
    notes: tuple[Note, ...]
    trials: tuple[Trial, ...]

    @property
    def ok(self) -> bool:
        return not self.findings

    @property
    def summary(self) -> str:
        count = len(self.findings)
        found = f"{count or 'no'} finding{'s' * (count != 1)}"
        known = f" and {len(self.known)} known" * bool(self.known)
        return f"{self.solver}: {found}{known} in {len(self.trials)} trials, with seed {self.seed}"

    def __repr__(self) -> str:
        return "\n\n".join([self.summary, *map(str, self.findings)])

    def to_json(self) -> Any:
        return {
            "ok": self.ok,
            "solver": self.solver,
            "seed": self.seed,
            "trials": len(self.trials),
            "findings": [finding.to_json() for finding in self.findings],
            "known": [finding.to_json() for finding in self.known],
            "claims": [asdict(row) for row in self.claims],
            "notes": [asdict(note) for note in self.notes],
        }
