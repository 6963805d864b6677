"""A finding: one cause of failures, with its shrunk example."""

import math
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from pyverify.errors import PyverifyError
from pyverify.output import write_text

from .answers import digits
from .diagnosis import Diagnosis
from .judge import Judge
from .problem import Floats, Problem
from .protocol import Message
from .quantities.quantity import Law
from .regimes import in_order
from .script import Script
from .trials import SEVERITIES, Failure, Trial

SHOWN_ENTRIES = 150
FORMS = {"dtype": "float64", "container": "array"}


def as_json(value: object) -> object:
    """As JSON allows, with floats that are not finite spelt out."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: as_json(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(entry) for entry in value]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def _shown(value: object) -> str:
    array = np.asarray(value)
    if array.size > SHOWN_ENTRIES:
        return f"an array of shape {array.shape}; the saved script holds it"
    if array.dtype == np.float32:
        array = array.astype(str).astype(float)
    return str(array.tolist())


@dataclass(eq=False)
class Finding:
    """`needs` are the regimes that it cannot do without; `members`, the failures it explains."""

    judge: Judge
    example: Trial
    failure: Failure
    needs: tuple[str, ...]
    members: list[tuple[Trial, Failure]] = field(default_factory=list)
    cause: Diagnosis | None = None
    remedies: tuple[str, ...] = ()  # each finishes the sentence "It is right ..."
    mended_by_tolerance: bool = False
    reproduction: Script | None = None
    missing: str | None = None  # the capability, regime or output that is not there
    reason: str | None = None  # why it is accepted
    not_accepted: str | None = None  # why it is not, though it is listed as known

    @property
    def id(self) -> str:
        if self.missing:
            return f"missing.{self.missing.replace(' + ', '+').replace('_', '-')}"
        if self.cause and self.cause.id:
            return self.cause.id
        failure = self.failure
        topic = failure.kind if failure.quantity in ("answer", "inputs") else failure.quantity
        return f"{topic.replace('_', '-')}.{'+'.join(self.needs) or 'ordinary'}"

    @property
    def kind(self) -> str:
        """That of its failure, or convention or model if it is right for another objective."""
        return self.cause.id.split(".")[0] if self.cause and self.cause.id else self.failure.kind

    @property
    def gravest(self) -> tuple[Trial, Failure]:
        failures = [(self.example, self.failure), *self.members]
        return max(failures, key=lambda pair: (pair[1].gravity(pair[0].problem), pair[1].error))

    @property
    def severity(self) -> str:
        """That of its gravest failure, or one less if a tighter tolerance mends it."""
        trial, failure = self.gravest
        return SEVERITIES[max(failure.gravity(trial.problem) - self.mended_by_tolerance, 0)]

    @property
    def finite(self) -> bool:
        """False if any of its failures is NaN or an infinity."""
        return self.failure.finite and all(failure.finite for _, failure in self.members)

    @property
    def _law(self) -> Law:
        circumstances = self.example.circumstances.union(self.needs)
        return self.judge.model.law(self.failure.quantity, circumstances)

    @property
    def law(self) -> str:
        return self._law.name

    @property
    def claim(self) -> str:
        return self._law.claim

    @property
    def message(self) -> str:
        return self.failure.message

    @property
    def problem(self) -> Problem:
        return self.example.problem

    @property
    def regimes(self) -> tuple[str, ...]:
        """All those in which it made the solver fail."""
        return in_order(self.example.regimes.union(*(trial.regimes for trial, _ in self.members)))

    @property
    def count(self) -> int:
        return len(self.members)

    @property
    def swept_count(self) -> int:
        """The failures in the sweep alone, a number that can be compared between runs."""
        return sum(trial.swept for trial, _ in self.members)

    @property
    def diagnosis(self) -> str | None:
        return self.cause.text if self.cause else None

    @property
    def option(self) -> str | None:
        return self.cause.option if self.cause else None

    @property
    def quantity(self) -> str:
        """The output of which `exact` and `got` are values."""
        comparison = self.failure.comparison
        return comparison.output if comparison else self.failure.quantity

    @property
    def target(self) -> int | None:
        return self.failure.comparison.target if self.failure.comparison else None

    def _values(self, values: Floats) -> Floats:
        one_target = self.problem.y.ndim == 1 or self.target is not None
        return values[..., 0] if one_target and values.shape[-1] == 1 else values

    @property
    def exact(self) -> Floats | None:
        return self._values(self.failure.comparison.exact) if self.failure.comparison else None

    @property
    def got(self) -> Floats | None:
        return self._values(self.failure.comparison.got) if self.failure.comparison else None

    @property
    def digits_right(self) -> float | None:
        return round(digits(self.failure.error), 1) if self.failure.comparison else None

    @property
    def digits_supported(self) -> float | None:
        comparison = self.failure.comparison
        return round(digits(comparison.supported), 1) if comparison else None

    @property
    def lam(self) -> Floats | None:
        """The λ of the plain objective, where the exact values are those of a ridge fit at one."""
        lam, convention = self.example.answer.lam(self.problem), self.judge.standard.convention
        if not self.failure.comparison or self.judge.model.one_target or lam.ndim == 2:
            return None
        if "penalized-intercept" in convention or self.problem.response != "real":
            return None
        return self.problem.penalties(lam, convention) if convention else lam

    @property
    def script(self) -> str | None:
        """To be run from the current folder."""
        return self.reproduction.text(self._heading) if self.reproduction else None

    @property
    def _heading(self) -> str:
        return f"{self.id}: {self.message}. Found by pyverify check."

    def details(self) -> list[tuple[str, str]]:
        """Labelled lines for a reader, leaving out what is at its default."""
        lines = [
            ("known", self.reason),
            ("not accepted", self.not_accepted),
            ("diagnosis", self.diagnosis),
            ("declare it", self.option),
            ("it is right", "; ".join(self.remedies)),
        ]
        if not self.missing:
            problem = self.problem
            inputs = {
                **problem.to_json(),
                "X": problem.X,
                "y": problem.y,
                "weights": problem.weights,
            }
            lines += [
                (key, _shown(value))
                for key, value in inputs.items()
                if value is not None and (key not in FORMS or value != FORMS[key])
            ]
        if self.target is not None:
            lines.append(("target", str(self.target)))
        if self.exact is not None:
            if self.lam is not None and np.any(self.lam != self.problem.lam):
                lines.append(("λ used", _shown(self.lam)))
            if self.quantity.startswith("predict"):
                lines.append(("rows predicted", _shown(self.problem.X_new)))
            lines += [
                (f"exact {self.quantity}", _shown(self.exact)),
                ("returned", _shown(self.got)),
            ]
        trial, failure = self.gravest
        if failure.gravity(trial.problem) > self.failure.gravity(self.problem):
            lines.append(("at worst", f"{failure.message} ({', '.join(in_order(trial.regimes))})"))
        if self.members:
            times = "once" if self.count == 1 else f"{self.count} times"
            lines.append(("failed", f"{times}, in {', '.join(self.regimes)}"))
        return [(label, text) for label, text in lines if text]

    def __repr__(self) -> str:
        lines = (f"  {label}: {text}" for label, text in self.details())
        return "\n".join([f"{self.id} ({self.severity}, {self.claim}): {self.message}", *lines])

    def to_json(self) -> Message:
        names = (
            *("id", "severity", "claim", "law", "kind", "message", "regimes", "needs", "count"),
            *("quantity", "target", "lam", "exact", "got", "digits_right", "digits_supported"),
            *("diagnosis", "option", "remedies", "mended_by_tolerance", "reason", "not_accepted"),
        )
        entries = {name: as_json(getattr(self, name)) for name in names}
        return {**entries, "input": self.problem.to_json()}

    def save(self, folder: str | Path) -> Path:
        """Write the stand-alone script that shows this finding."""
        if self.reproduction is None:
            raise PyverifyError(
                "no script can import this solver; define it at a module's top level"
            )
        path = Path(folder) / f"{self.id.translate(str.maketrans('.-+', '___'))}.py"
        write_text(path, self.reproduction.text(self._heading, Path(folder)))
        return path
