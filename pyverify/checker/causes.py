"""Groups failures by cause, so that one fault is one finding.

A cause is a quantity and the regimes that its shrunk example still needs. It accounts for every
failure, of that quantity or of one computed from it, that has those regimes.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from .attempts import DIVERGED, Attempt, Failure
from .diagnosis import Diagnosis, diagnose
from .laws import QUANTITIES
from .problem import REGIMES, in_order
from .shrink import shrink
from .subject import Subject

FIT = ("coef", "dual_coef", "intercept", "predictions")
# Past this many causes, further failures are grouped as they stand.
MOST_SHRUNK = 16


@dataclass(eq=False)
class Cause:
    example: Attempt
    failure: Failure
    needs: frozenset[str]
    members: list[Attempt] = field(default_factory=list)
    diagnosis: Diagnosis | None = None

    @property
    def id(self) -> str:
        if self.diagnosis and self.diagnosis.convention is not None:
            return f"convention.{'+'.join(self.diagnosis.convention) or 'plain'}"
        failure = self.failure
        subject = (
            failure.quantity
            if failure.comparison or failure.quantity == "objective"
            else failure.kind
        )
        return f"{subject.replace('_', '-')}.{'+'.join(in_order(self.needs)) or 'ordinary'}"

    @property
    def rank(self) -> tuple[object, ...]:
        places = sorted(map(REGIMES.index, self.needs))
        return QUANTITIES.index(self.failure.quantity), len(places), places

    def accounts_for(self, attempt: Attempt, failure: Failure) -> bool:
        own = self.failure
        if not self.needs <= attempt.problem.regimes:
            return False
        if {own.quantity, failure.quantity} & {"answer", "inputs"}:
            return own.kind == failure.kind
        if own.kind == "lost-digits" and failure.quantity == "objective":
            return attempt.verdict.worse_than_zero <= DIVERGED
        return QUANTITIES.index(own.quantity) <= QUANTITIES.index(failure.quantity)


def _absorb(causes: list[Cause], same: Callable[[Cause, Cause], bool]) -> list[Cause]:
    kept: list[Cause] = []
    for cause in sorted(causes, key=lambda cause: cause.rank):
        owner = next((earlier for earlier in kept if same(earlier, cause)), None)
        if owner:
            owner.members += cause.members
        else:
            kept.append(cause)
    return kept


def _gravity(pair: tuple[Attempt, Failure]) -> tuple[object, ...]:
    """Failures with the fewest regimes go first, and among them the small and the gross."""
    attempt, failure = pair
    regimes = attempt.problem.regimes
    digits = failure.comparison.digits_right if failure.comparison else 0
    return QUANTITIES.index(failure.quantity), len(regimes), "large" in regimes, digits


def find_causes(
    subject: Subject, attempts: list[Attempt], on_shrink: Callable[[], None]
) -> list[Cause]:
    causes: list[Cause] = []
    for attempt, failure in sorted(((a, f) for a in attempts for f in a.failures), key=_gravity):
        cause = next((c for c in causes if c.accounts_for(attempt, failure)), None)
        if cause is None:
            on_shrink()
            example = (
                shrink(subject, attempt, failure.quantity) if len(causes) < MOST_SHRUNK else attempt
            )
            shrunk = example.failure(failure.quantity) or failure
            causes.append(cause := Cause(example, shrunk, subject.needs(example.problem)))
        cause.members.append(attempt)
    causes = _absorb(causes, lambda a, b: a.id == b.id or a.accounts_for(b.example, b.failure))
    passed = [attempt for attempt in attempts if attempt.status == "passed"]
    for cause in causes:
        if cause.failure.quantity in FIT:
            cause.diagnosis = diagnose(subject.judge, cause.members, passed)
    return _absorb(causes, lambda a, b: a.diagnosis is not None and a.diagnosis == b.diagnosis)
