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
from pyverify.statements.refutation.inputs import adjusted, allowed_shapes, inputs
from pyverify.statements.refutation.matrices import entries
from pyverify.statements.refutation.numbers import NotComputableError
from pyverify.statements.syntax import NEGATION, Comparison, Node, Statement, walk

_SHRINKING_SECONDS = 1.0


class Round(NamedTuple):
    largest: int
    """The most rows and columns."""
    examples: int


# Small sizes come first, so that a counterexample is small before Hypothesis shrinks it.
FIRST_LOOK = (Round(1, 25), Round(2, 45), Round(3, 20), Round(6, 10))
LONG_SEARCH = (
    Round(2, 250), Round(3, 250), Round(6, 250), Round(4, 200), Round(12, 30), Round(2, 500),
    Round(3, 300), Round(6, 300),
)  # fmt: skip


class Failure(NamedTuple):
    at: Input
    conclusion: Comparison
    undefined: UndefinedError | None


class _RefutedError(Exception):
    """Tells Hypothesis to shrink the input."""


class _Stop(BaseException):
    """Not an Exception, so that Hypothesis lets it through and does not shrink toward it."""


def failure_at(at: Input, statement: Statement) -> Failure | None:
    evaluation, unknown = Evaluation(at), None
    for conclusion in statement.conclusions:
        try:
            if not evaluation.holds(conclusion):
                return Failure(at, conclusion, None)
        except UndefinedError as error:
            return Failure(at, conclusion, error)
        except NotComputableError as error:  # a later conclusion may still fail
            unknown = error
    if unknown:
        raise unknown
    return None


def _complexity(failure: Failure) -> tuple[int, int, bool]:
    at = failure.at
    numbers = [x for value in at.values.values() for x in entries(value)]
    digits = sum(len(str(x)) + (x != 0) + (x not in (0, 1)) for x in numbers)
    return at.size("n") + at.size("p"), digits, at.noise != "signs"


def _targets(statement: Statement) -> list[Comparison]:
    """Ways to fail that chance may miss: the edge of an inequality, a divisor of 0, a corner."""
    conclusions, zero = statement.conclusions, Node("number")
    targets = [Comparison(a, NEGATION[sign], b) for a, sign, b in conclusions if sign != "=="]
    for node in walk(side for conclusion in conclusions for side in conclusion.sides):
        if node.op == "inv" and not (node.args[0].name == "A" and not node.args[0].shown):
            targets.append(Comparison(Node("det", node.args), "==", zero))
        elif node.op == "/" and node.args[1].args:
            targets.append(Comparison(node.args[1], "==", zero))
        elif node.op == "diff":
            for corner in (part for part in walk(node.args) if part.op in ("abs", "sqrt")):
                (inner,) = corner.args[0].args if corner.args[0].op == "norm2" else corner.args
                targets.append(
                    Comparison(inner, "==", Node("0", shape=inner.shape) if inner.shape else zero)
                )
    # Within a mean, y is not an input.
    return [target for target in targets if target.left.free <= set(statement.symbols)]


class Search:
    """Keeps the simplest `failure` so far, and counts the `trials` that met the hypotheses."""

    def __init__(self, statement: Statement) -> None:
        self.statement = statement
        self.failure: Failure | None = None
        self.trials = 0
        self.is_satisfiable = not statement.hypotheses
        """Whether an input is known to meet the hypotheses."""
        self._rounds = 0
        self._targets = _targets(statement)

    def run(self, rounds: Sequence[Round], *, until_satisfied: bool = False) -> None:
        """Stops at the end of the first round that finds a failure, or when time is up."""
        endings = _Stop, TooHardError, _RefutedError, hypothesis.errors.Flaky
        with scratch_storage(), suppress(*endings):
            shapes = allowed_shapes(self.statement.hypotheses)
            for largest, examples in rounds if shapes else ():
                self._rounds += 1
                allowed = [shape for shape in shapes if max(shape) <= largest] or shapes[:1]
                with suppress(hypothesis.errors.Unsatisfiable):
                    self._explore(allowed, examples, until_satisfied)

    def _explore(
        self, shapes: Sequence[tuple[int, int]], examples: int, until_satisfied: bool
    ) -> None:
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
        @hypothesis.given(inputs(self.statement, shapes), st.integers(0, 35))
        def explore(drawn: Input, variant: int) -> None:
            try:
                failure = self._try(drawn, variant)
            except TooHardError:
                raise _Stop from None
            if failure:
                self.failure = min(self.failure or failure, failure, key=_complexity)
            if self.failure and shrinking.has_run_out():
                raise _Stop
            if failure:
                raise _RefutedError
            if until_satisfied and self.is_satisfiable:
                raise _Stop

        explore()

    def _try(self, drawn: Input, variant: int) -> Failure | None:
        hypotheses = self.statement.hypotheses
        at = adjusted(drawn, hypotheses, variant)
        if at is None:
            return None
        self.is_satisfiable = True
        if variant % 3 == 2 and self._targets and at.size("n") + at.size("p") <= 5:
            target = self._targets[variant // 3 % len(self._targets)]
            at = adjusted(at, [*hypotheses, target], variant) or at
        try:
            failure = failure_at(at, self.statement)
        except NotComputableError:
            return None
        self.trials += 1
        return failure
