"""What a law is, how it is run, and the comparisons that it is written with."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import hypothesis
import numpy as np
from hypothesis import strategies as st

from pyverify.checker.strategies import scratch_storage
from pyverify.errors import InputError

from .cases import ANY_SHAPE, Case

EXAMPLES = 30
# Cases have condition numbers below 1e6, so this is far above their rounding errors.
TOLERANCE = 1e-8


class ViolationError(Exception):
    """A clause of a claim does not hold."""


@dataclass(frozen=True)
class Outcome:
    examples: int
    """How many inputs were tried, up to and including the first that failed."""
    failure: str | None = None
    """The clause that failed, and the shrunk input."""

    @property
    def ok(self) -> bool:
        return self.failure is None


@dataclass(frozen=True)
class Law:
    name: str
    claim: str
    regimes: tuple[str, ...]
    body: Callable[[Case], None]

    def run(self, seed: int = 0, *, shrink: bool = True) -> Outcome:
        """Try the law on inputs drawn from `seed`. An error in a solver is a failure too."""
        if not isinstance(seed, int | np.integer):
            raise InputError(f"seed must be a whole number, not {seed!r}")
        examples, failure = 0, None

        @hypothesis.seed(int(seed))
        @hypothesis.settings(
            max_examples=EXAMPLES,
            phases=[hypothesis.Phase.generate, *[hypothesis.Phase.shrink] * shrink],
            database=None,
            deadline=None,
            derandomize=False,
            report_multiple_bugs=False,
            verbosity=hypothesis.Verbosity.quiet,
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        @hypothesis.given(st.data())
        def search(data: st.DataObject) -> None:
            nonlocal examples, failure
            case = Case(data.draw, self.regimes)
            try:
                self.body(case)
                examples += failure is None
            except Exception as error:
                kind = "" if isinstance(error, ViolationError) else f"{type(error).__name__}: "
                failure = f"{kind}{error}\n{case}"  # Hypothesis replays the smallest input last.
                raise ViolationError from None

        try:
            with scratch_storage():
                search()
        except (ViolationError, hypothesis.errors.Flaky):
            return Outcome(examples + 1, failure)
        return Outcome(examples)


def law(
    claim: str, regimes: tuple[str, ...] = ANY_SHAPE
) -> Callable[[Callable[[Case], None]], Law]:
    """Makes a law of a function, which takes its name from the function's."""
    return lambda body: Law(body.__name__.replace("_", "-"), claim, regimes, body)


def holds(clause: str, condition: Any) -> None:
    if not np.all(condition):
        raise ViolationError(f"it should hold that {clause}")


def agree(clause: str, got: Any, right: Any, *, unit: float = 1.0) -> None:
    """Equal to within the tolerance, relative to `right` or to `unit` if that is larger."""
    if np.ndim(right) and np.shape(got) != np.shape(right):
        raise ViolationError(f"{clause}: got shape {np.shape(got)}, not {np.shape(right)}")
    if not np.all(np.abs(got - right) <= _slack(right, unit)):
        raise ViolationError(f"{clause}: got {_shown(got)}, but it should be {_shown(right)}")


def at_most(clause: str, lesser: Any, greater: Any, *, unit: float = 1.0) -> None:
    if not np.all(lesser <= greater + _slack(greater, unit)):
        raise ViolationError(f"{clause}: {_shown(lesser)} should be at most {_shown(greater)}")


def never_rises(what: str, values: Any) -> None:
    at_most(f"{what} never rises with λ", values[1:], values[:-1])


def never_falls(what: str, values: Any) -> None:
    at_most(f"{what} never falls with λ", values[:-1], values[1:])


def _slack(values: Any, unit: float) -> float:
    return TOLERANCE * float(np.abs(values).max(initial=unit))


def _shown(values: Any) -> str:
    return np.array2string(np.asarray(values), precision=10, threshold=12, separator=", ")
