"""What a law is, how it is run, and the comparisons that it is written with."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import hypothesis
import numpy as np
from hypothesis import strategies as st

from pyverify.checker.strategies import quiet_settings, scratch_storage
from pyverify.errors import InputError

from .cases import ANY_SHAPE, Case, T

EXAMPLES = 30
"""Drawn evenly, and then as many again by Hypothesis."""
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
        """Try the law on inputs drawn from `seed`. An error in a solver is a failure too.

        Hypothesis favours simple inputs, on which many faults do not show, and its choices depend
        on its release. So evenly drawn inputs come first, which are the same everywhere.
        """
        if not isinstance(seed, int | np.integer):
            raise InputError(f"seed must be a whole number, not {seed!r}")
        choose = random.Random(f"{seed} {self.name}").choice
        for examples in range(1, EXAMPLES + 1):
            if failure := self._failure(Case(choose, self.regimes)):
                simpler = self._search(int(seed), 10 * EXAMPLES, shrink).failure if shrink else None
                return Outcome(examples, simpler or failure)
        found = self._search(int(seed), EXAMPLES, shrink)
        return Outcome(EXAMPLES + found.examples, found.failure)

    def _failure(self, case: Case) -> str | None:
        try:
            self.body(case)
        except Exception as error:
            kind = "" if isinstance(error, ViolationError) else f"{type(error).__name__}: "
            return f"{kind}{error}\n{case}"
        return None

    def _search(self, seed: int, most: int, shrink: bool) -> Outcome:
        examples, failure = 0, None

        @hypothesis.seed(seed)
        @quiet_settings(most, [hypothesis.Phase.generate, *[hypothesis.Phase.shrink] * shrink])
        @hypothesis.given(st.data())
        def search(data: st.DataObject) -> None:
            nonlocal examples, failure

            def choose(options: Sequence[T]) -> T:
                return options[data.draw(st.integers(0, len(options) - 1))]

            if found := self._failure(Case(choose, self.regimes)):
                failure = found  # Hypothesis replays the smallest input last.
                raise ViolationError
            examples += failure is None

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
