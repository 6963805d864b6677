"""What one run leaves for the next: accepted findings, a baseline, and a database of failures."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from hypothesis.database import DirectoryBasedExampleDatabase, ExampleDatabase

from pyverify.errors import InputError
from pyverify.output import write_text

from .answers import digits
from .findings import Finding
from .problem import Problem
from .protocol import Message, as_text
from .regimes import check_regimes
from .results import Note, Result
from .trials import SEVERITIES, Trial

FORMAT, VERSION = "pyverify baseline", 1
SYMPTOMS = ("lost digits", "wrong", "not finite")
MAX_SAVED_ENTRIES = 20_000
# Rounding differs between machines, so a smaller change than these is not called worse.
DIGITS_OF_SLACK, TIMES_AS_OFTEN, FAILURES_OF_SLACK = 2, 2, 5
ADMITS_NOT_FINITE = re.compile(r"\bnans?\b|\binf\b|finit|overflow|diverg", re.IGNORECASE)
MALFORMED = (KeyError, TypeError, ValueError, OverflowError, RecursionError, AttributeError)


def accept_known(findings: Sequence[Finding], known: Mapping[str, str]) -> Iterator[Note]:
    """Give each listed finding its reason, and yield a note for each entry that matches none."""
    for finding in (finding for finding in findings if finding.id in known):
        if finding.finite or ADMITS_NOT_FINITE.search(known[finding.id]):
            finding.reason, finding.not_accepted = known[finding.id], None
        else:
            finding.not_accepted = (
                "it is listed as known, but the solver returns NaN or an infinity; "
                "to accept that too, say NaN in the reason"
            )
    for key in (key for key in known if all(key != finding.id for finding in findings)):
        yield Note("not seen", key, f"this known entry matches no finding ({known[key]})")


def _symptom(finding: Finding) -> str:
    failures = [finding.failure, *(failure for _, failure in finding.members)]
    wrong = any(failure.kind != "lost-digits" for failure in failures)
    return SYMPTOMS[2 if not finding.finite else wrong]


def _saved_input(problem: Problem) -> Message | None:
    return problem.to_json() if problem.X.size <= MAX_SAVED_ENTRIES else None


@dataclass(frozen=True)
class Entry:
    """A finding as a baseline holds it."""

    id: str
    needs: tuple[str, ...]
    severity: str
    symptom: str
    failures: int  # among the problems that every run tries
    digits_right: float | None
    problem: Problem | None

    @classmethod
    def read(cls, saved: Message) -> "Entry":
        check_regimes(saved["needs"])
        if saved["severity"] not in SEVERITIES or saved["symptom"] not in SYMPTOMS:
            raise ValueError(f"the severity or symptom of {saved['id']} is unknown")
        right = None if saved["digits_right"] is None else float(saved["digits_right"])
        problem = None if saved["input"] is None else Problem.from_json(saved["input"])
        grades = saved["severity"], saved["symptom"], int(saved["failures"]), right
        return cls(as_text(saved["id"]), tuple(saved["needs"]), *grades, problem)

    def worsening(self, finding: Finding, replayed: Trial | None) -> str | None:
        """How the finding is worse now, if it is."""
        if SYMPTOMS.index(_symptom(finding)) > SYMPTOMS.index(self.symptom):
            return f"its worst result was {self.symptom!r}, and is now {_symptom(finding)!r}"
        if SEVERITIES.index(finding.severity) > SEVERITIES.index(self.severity):
            return f"its severity was {self.severity}"
        failure = replayed.failure(finding.failure.quantity) if replayed else None
        if failure and self.digits_right is not None:
            now = digits(failure.error)
            if now < self.digits_right - DIGITS_OF_SLACK:
                return f"its saved input had {self.digits_right} right digits, and has {now:.1f}"
        if finding.swept_count > TIMES_AS_OFTEN * self.failures + FAILURES_OF_SLACK:
            return f"it failed on {self.failures} of the problems, and now on {finding.swept_count}"
        return None


@dataclass(frozen=True)
class Baseline:
    model: str
    capabilities: tuple[str, ...]
    entries: tuple[Entry, ...]

    @classmethod
    def read(cls, path: str | Path) -> "Baseline":
        try:
            saved = json.loads(Path(path).read_text(encoding="utf-8-sig"))
            if saved["format"] != FORMAT:
                raise ValueError("it is some other file")
            if saved["version"] != VERSION:
                raise ValueError(
                    f"it has version {saved['version']}, and this release reads {VERSION}"
                )
            entries = tuple(map(Entry.read, saved["findings"]))
            return cls(as_text(saved["model"]), tuple(map(as_text, saved["capabilities"])), entries)
        except (OSError, *MALFORMED) as error:
            cause = f"{error} is missing" if isinstance(error, KeyError) else error
            raise InputError(f"cannot read the baseline {path}: {cause}") from error

    def accept(
        self, findings: Sequence[Finding], replayed: Mapping[str, Trial | None], *, whole: bool
    ) -> Iterator[Note]:
        """Accept the findings that are no worse than they were, and yield what was mended."""
        current = {finding.id: finding for finding in findings}
        for entry in self.entries:
            trial = replayed.get(entry.id)
            if finding := current.get(entry.id):
                worse = entry.worsening(finding, trial)
                finding.reason = None if worse else finding.reason or "it is in the baseline"
                finding.not_accepted = worse and f"it is worse than in the baseline: {worse}"
            elif trial and trial.status == "passed":
                yield Note("mended", entry.id, "its saved input now passes")
            elif whole:
                now = (
                    f"its saved input is now {trial.status}" if trial else "its input was not tried"
                )
                yield Note("not seen", entry.id, f"it is in the baseline, and {now}")


def save_baseline(result: Result, path: str | Path) -> None:
    """Write what the solver offers and every finding, for a later run to be compared with."""
    findings = [
        {
            "id": finding.id,
            "severity": finding.severity,
            "symptom": _symptom(finding),
            "message": finding.message,
            "needs": finding.needs,
            "failures": finding.swept_count,
            "digits_right": finding.digits_right,
            "input": None if finding.missing else _saved_input(finding.problem),
        }
        for finding in sorted((*result.findings, *result.known), key=lambda finding: finding.id)
    ]
    head = {"format": FORMAT, "version": VERSION, "solver": result.solver, "model": result.model}
    # Each input keeps to one line, so that the file reads and compares well.
    inputs = [json.dumps(finding["input"]) for finding in findings]
    marked = [{**finding, "input": 0} for finding in findings]
    content = {**head, "seed": result.seed, "capabilities": result.capabilities, "findings": marked}
    text = json.dumps(content, indent=2, ensure_ascii=False)
    text = re.sub(r'(?m)^( +"input": )0$', lambda match: match[1] + inputs.pop(0), text)
    write_text(Path(path), f"{text}\n")


class Failures:
    """The shrunk inputs of a solver's findings, kept in one of Hypothesis's example databases."""

    def __init__(self, database: str | Path | ExampleDatabase, name: str) -> None:
        if isinstance(database, str | Path):
            Path(database).mkdir(parents=True, exist_ok=True)
            database = DirectoryBasedExampleDatabase(database)
        if not isinstance(database, ExampleDatabase):
            raise InputError("database must be a folder, or one of Hypothesis's example databases")
        self._database, self._key = database, f"pyverify check {name}".encode(errors="replace")
        self.problems: dict[bytes, Problem] = {}
        for value in sorted(database.fetch(self._key)):
            try:
                self.problems[value] = Problem.from_json(json.loads(value))
            except MALFORMED:
                database.delete(self._key, value)  # as Hypothesis does with what it cannot replay

    def update(self, replayed: Mapping[bytes, Trial | None], findings: Sequence[Finding]) -> None:
        for value, trial in replayed.items():
            if trial and trial.status == "passed":
                self._database.delete(self._key, value)
        for finding in findings:
            if not finding.missing and (saved := _saved_input(finding.problem)):
                self._database.save(self._key, json.dumps(saved).encode())
