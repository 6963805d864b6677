"""Has Hypothesis look for an input that meets the hypotheses and refutes a conclusion."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import hypothesis
from hypothesis import strategies as st

from pyverify.checker.strategies import scratch_storage
from pyverify.statements import budget
from pyverify.statements.errors import TooHardError
from pyverify.statements.refutation.evaluation import Evaluation, Input, UndefinedError
from pyverify.statements.refutation.inputs import adjusted, inputs
from pyverify.statements.refutation.matrices import entries
from pyverify.statements.refutation.numbers import NotComputableError
from pyverify.statements.syntax import NEGATION, Comparison, Statement

_SHRINKING_SECONDS = 1.0


class Round(NamedTuple):
    largest: int
    """The most rows and columns."""
    examples: int


# Small sizes come first, so that a counterexample is small before Hypothesis shrinks it.
FIRST_LOOK = (Round(1, 25), Round(2, 45), Round(3, 20), Round(6, 10))
LONG_SEARCH = (Round(2, 250), Round(3, 250), Round(4, 150), Round(6, 350), Round(12, 30))


class Failure(NamedTuple):
    at: Input
    conclusion: Comparison
    undefined: UndefinedError | None


class _RefutedError(Exception):
    """Tells Hypothesis to shrink the input."""


class _OutOfTime(BaseException):
    """Not an Exception, so that Hypothesis lets it through and does not shrink toward it."""


def failure_at(at: Input, statement: Statement) -> Failure | None:
    evaluation = Evaluation(at)
    for conclusion in statement.conclusions:
        try:
            if not evaluation.holds(conclusion):
                return Failure(at, conclusion, None)
        except UndefinedError as error:
            return Failure(at, conclusion, error)
    return None


def _complexity(failure: Failure) -> tuple[int, int, bool]:
    at = failure.at
    numbers = [x for value in at.values.values() for x in entries(value)]
    digits = sum(len(str(x)) + (x != 0) + (x not in (0, 1)) for x in numbers)
    return at.size("n") + at.size("p"), digits, at.noise != "signs"


class Search:
    """Keeps the simplest `failure` so far, and counts the `trials` that met the hypotheses."""

    def __init__(self, statement: Statement) -> None:
        self.statement = statement
        self.failure: Failure | None = None
        self.trials = 0
        self._rounds = 0

    def run(self, rounds: Sequence[Round]) -> None:
        """Stops at the end of the first round that finds a failure, or when time is up."""
        with scratch_storage(), suppress(_OutOfTime, _RefutedError, hypothesis.errors.Flaky):
            for largest, examples in rounds:
                self._rounds += 1
                self._explore(largest, examples)

    def _explore(self, largest: int, examples: int) -> None:
        shrinking = budget.Timer(_SHRINKING_SECONDS)

        @hypothesis.seed(self._rounds)
        @hypothesis.settings(
            max_examples=examples,
            phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
            database=None,
            deadline=None,
            derandomize=False,
            report_multiple_bugs=False,
            verbosity=hypothesis.Verbosity.quiet,
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        @hypothesis.given(inputs(self.statement.symbols, largest), st.integers(0, 11))
        def explore(drawn: Input, variant: int) -> None:
            try:
                failure = self._try(drawn, variant)
            except TooHardError:
                raise _OutOfTime from None
            if failure:
                self.failure = min(self.failure or failure, failure, key=_complexity)
            if self.failure and shrinking.has_run_out():
                raise _OutOfTime
            if failure:
                raise _RefutedError

        explore()

    def _try(self, drawn: Input, variant: int) -> Failure | None:
        hypotheses, conclusions = self.statement.hypotheses, self.statement.conclusions
        at = adjusted(drawn, hypotheses, variant)
        if at is None:
            return None
        left, sign, right = conclusions[variant % len(conclusions)]
        if variant >= 8 and sign != "==" and at.size("n") + at.size("p") <= 5:
            # Some statements fail only on the edge, or just past it: aim there.
            opposite = Comparison(left, NEGATION[sign], right)
            at = adjusted(at, [*hypotheses, opposite], variant) or at
        try:
            failure = failure_at(at, self.statement)
        except NotComputableError:
            return None
        self.trials += 1
        return failure
