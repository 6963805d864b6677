"""Groups failures by cause, so that one fault is one finding.

A cause is a quantity and the regimes that its shrunk example still needs. It accounts for every
failure, of that quantity or of one computed from it, that has those regimes.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from .attempts import Attempt, Failure
from .diagnosis import Diagnosis, diagnose
from .laws import QUANTITIES
from .problem import REGIMES, in_order
from .shrink import shrink
from .subject import Subject

FIT = ("coef", "optimality", "dual_coef", "intercept", "predictions")
# Past this many causes, further failures are grouped as they stand.
MOST_SHRUNK = 16
# On an easy input, an error this many times a cause's worst has some other cause.
FAR_WORSE = 1e6


@dataclass(eq=False)
class Cause:
    example: Attempt
    failure: Failure
    needs: frozenset[str]
    error: float  # the largest relative error in those regimes
    members: list[Attempt] = field(default_factory=list)
    diagnosis: Diagnosis | None = None

    @property
    def id(self) -> str:
        if self.diagnosis and self.diagnosis.convention is not None:
            return f"convention.{'+'.join(self.diagnosis.convention) or 'plain'}"
        failure = self.failure
        topic = failure.kind if failure.quantity in ("answer", "inputs") else failure.quantity
        return f"{topic.replace('_', '-')}.{'+'.join(in_order(self.needs)) or 'ordinary'}"

    @property
    def rank(self) -> tuple[object, ...]:
        places = sorted(map(REGIMES.index, self.needs))
        return len(places), QUANTITIES.index(self.failure.quantity), places

    def dwarfed_by(self, failure: Failure) -> bool:
        return failure.kind == "wrong-result" and failure.error > FAR_WORSE * self.error

    def accounts_for(self, attempt: Attempt, failure: Failure) -> bool:
        own = self.failure
        if not self.needs <= attempt.problem.regimes:
            return False
        if {own.quantity, failure.quantity} & {"answer", "inputs"}:
            return own.kind == failure.kind
        if self.dwarfed_by(failure) and not attempt.problem.hard:
            return False
        # Lost digits show first in whichever part of the fit has the tightest budget.
        if own.kind == "lost-digits" and own.quantity in FIT and failure.quantity in FIT:
            return True
        return QUANTITIES.index(own.quantity) <= QUANTITIES.index(failure.quantity)

    def includes(self, other: "Cause") -> bool:
        diverges = self.failure.quantity in FIT and other.failure.quantity == "objective"
        if self.id == other.id or (diverges and self.needs == other.needs):
            return True
        return self.accounts_for(other.example, other.failure)


def _absorb(causes: list[Cause], same: Callable[[Cause, Cause], bool]) -> list[Cause]:
    kept: list[Cause] = []
    for cause in sorted(causes, key=lambda cause: cause.rank):
        owner = next((earlier for earlier in kept if same(earlier, cause)), None)
        if owner:
            owner.members += cause.members
        else:
            kept.append(cause)
    return kept


def _priority(pair: tuple[Attempt, Failure]) -> tuple[object, ...]:
    """Failures with the fewest regimes go first, and among them the small and the gross."""
    attempt, failure = pair
    regimes = attempt.problem.regimes
    return len(regimes), QUANTITIES.index(failure.quantity), "large" in regimes, -failure.error


def _show_the_worst(subject: Subject, cause: Cause) -> None:
    """A loss of digits that becomes a wrong result on harder input is better shown there."""
    quantity = cause.failure.quantity
    failures = ((attempt, attempt.failure(quantity)) for attempt in cause.members)
    gross = [(a, failure) for a, failure in failures if failure and cause.dwarfed_by(failure)]
    if gross and cause.failure.kind == "lost-digits" and not cause.diagnosis:
        cause.example = shrink(subject, min(gross, key=_priority)[0], quantity, keep_kind=True)
        cause.failure = cause.example.failure(quantity) or cause.failure


def find_causes(
    subject: Subject, attempts: list[Attempt], on_shrink: Callable[[], None]
) -> list[Cause]:
    causes: list[Cause] = []
    for attempt, failure in sorted(((a, f) for a in attempts for f in a.failures), key=_priority):
        owners = (cause for cause in causes if cause.accounts_for(attempt, failure))
        cause = max(owners, key=lambda cause: len(cause.needs), default=None)
        if cause is None:
            on_shrink()
            example = attempt
            if len(causes) < MOST_SHRUNK:
                # Shrinking must not slide into a slighter fault that is already known.
                slighter = any(
                    c.needs <= attempt.problem.regimes and c.dwarfed_by(failure) for c in causes
                )
                example = shrink(subject, attempt, failure.quantity, keep_kind=slighter)
            shrunk, needs = example.failure(failure.quantity), subject.needs(example.problem)
            assert shrunk
            error = failure.error if needs == subject.needs(attempt.problem) else shrunk.error
            causes.append(cause := Cause(example, shrunk, needs, max(error, shrunk.error)))
        cause.members.append(attempt)
    causes = _absorb(causes, Cause.includes)
    passed = [attempt for attempt in attempts if attempt.status == "passed"]
    for cause in causes:
        if cause.failure.quantity in FIT:
            cause.diagnosis = diagnose(subject.judge, cause.members, passed)
        _show_the_worst(subject, cause)
    return _absorb(causes, lambda a, b: a.diagnosis is not None and a.diagnosis == b.diagnosis)
