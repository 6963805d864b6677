"""What a quantity is: something that a solver is held to, and the law that says so."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from ..answers import Answer, Comparison, Expected, Parameter, compare
from ..problem import Problem


class Law(NamedTuple):
    """It governs `quantity`; with `when`, only in that regime, or beside that output."""

    name: str
    claim: str
    quantity: str
    statement: str
    when: str | None = None


class Reference:
    """The right answer to one problem, with its error budget.

    For each quantity that it can judge, it has a method of that name. The method takes the
    solver's answer, and returns what was `Expected` of that output, or a whole `Comparison`.
    """

    condition = np.inf  # an estimate of κ(A), for the chart
    hopeless = False  # a textbook method may lose every digit here

    def expected(self, quantity: str, answer: Answer) -> Expected | Comparison | None:
        method = getattr(self, quantity, None)
        return method(answer) if method else None

    def held_out(self, rows: Problem) -> Expected | None:
        """The predictions for rows that were not fitted, for cross-validation to score."""
        return None

    def worse_than_zero(self, answer: Answer) -> bool:
        """Whether the objective is worse than at β = 0, by more than rounding explains."""
        return False


class Context(Protocol):
    """What a quantity may ask for, if it needs more than one right answer."""

    def reference(self, problem: Problem, answer: Answer) -> Reference | None:
        """The right answer to any problem, at the parameters that `answer` states."""

    def solve(self, problem: Problem) -> Answer | None:
        """The solver's own answer to another problem, if it gives one."""


@dataclass(frozen=True)
class Quantity:
    name: str
    laws: tuple[Law, ...] = ()
    # Of the output with this name; None if the quantity is not an output.
    shape: Callable[[Problem], tuple[int, ...]] | None = None
    # It is judged whenever the answer holds this; by default, the output of its own name.
    needs: str | None = None
    per_target: bool = False  # its last axis runs over the targets
    part_of_fit: bool = False  # digits lost in the fit may show first in any such quantity
    parameters: tuple[Parameter[Any], ...] = ()

    def compare(
        self, context: Context, problem: Problem, answer: Answer, reference: Reference
    ) -> Comparison | None:
        found = reference.expected(self.name, answer)
        return (
            compare(self.name, answer[self.name], found) if isinstance(found, Expected) else found
        )
