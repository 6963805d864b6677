"""What a check reports."""

from dataclasses import asdict, dataclass

from .findings import Finding
from .protocol import Message
from .trials import SEVERITIES, Trial


@dataclass(frozen=True)
class ClaimRow:
    """`status` is holds, fails, or known if each of its failures is a known one."""

    claim: str
    status: str
    trials: int
    failures: int
    regimes: tuple[str, ...] = ()  # in which it was put to the test
    failed_in: tuple[str, ...] = ()


@dataclass(frozen=True)
class Note:
    """Something that is reported but is not a finding: not tested, refused, warned, ..."""

    kind: str
    subject: str
    detail: str


@dataclass(frozen=True)
class Result:
    """`findings` are those that nobody has accepted, the gravest first."""

    solver: str
    model: str
    objective: str
    seed: int
    findings: tuple[Finding, ...]
    known: tuple[Finding, ...]
    claims: tuple[ClaimRow, ...]
    notes: tuple[Note, ...]
    trials: tuple[Trial, ...]
    capabilities: tuple[str, ...] = ()  # what it was seen to offer, and the outputs judged
    fail_on: str = SEVERITIES[0]
    undecided: str | None = None  # why the run cannot be a pass, even without a finding
    stopped: str | None = None  # what ended it early

    @property
    def failing(self) -> tuple[Finding, ...]:
        """The findings that are at least as grave as `fail_on`."""
        grave = SEVERITIES[SEVERITIES.index(self.fail_on) :]
        return tuple(finding for finding in self.findings if finding.severity in grave)

    @property
    def verdict(self) -> str:
        return "failed" if self.failing else "not judged" if self.undecided else "passed"

    @property
    def ok(self) -> bool:
        return self.verdict == "passed"

    @property
    def summary(self) -> str:
        count, slight = len(self.findings), len(self.findings) - len(self.failing)
        found = f"{count or 'no'} finding{'s' * (count != 1)}"
        found += f" ({slight} below {self.fail_on})" * bool(slight)
        found += f" and {len(self.known)} known" * bool(self.known)
        text = f"{self.solver}: {found} in {len(self.trials)} trials, with seed {self.seed}"
        text += f"; the run is partial, as it {self.stopped}" if self.stopped else ""
        return text + (f". Not judged: {self.undecided}" if self.undecided else "")

    def __repr__(self) -> str:
        heading = f"{self.summary}\nmodel: {self.model}, {self.objective}"
        heading += "".join(
            f"\n{note.kind}: {note.subject}" for note in self.notes if note.kind == "not judged"
        )
        return "\n\n".join([heading, *map(str, self.findings)])

    def to_json(self) -> Message:
        return {
            "ok": self.ok,
            "verdict": self.verdict,
            "solver": self.solver,
            "model": {"name": self.model, "objective": self.objective},
            "seed": self.seed,
            "trials": len(self.trials),
            "stopped": self.stopped,
            "undecided": self.undecided,
            "findings": [finding.to_json() for finding in self.findings],
            "known": [finding.to_json() for finding in self.known],
            "capabilities": list(self.capabilities),
            "claims": [asdict(row) for row in self.claims],
            "notes": [asdict(note) for note in self.notes],
        }


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with the result of the run so far."""

    def __init__(self, result: Result) -> None:
        super().__init__(result.summary)
        self.result = result
