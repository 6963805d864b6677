"""What a model is: an objective, the problems that can be posed for it, and their right answers."""

from collections.abc import Iterator, Set
from functools import cached_property
from typing import Any

import numpy as np

from pyverify.models import conventions
from pyverify.models.conventions import Convention

from ..answers import Answer, Parameter
from ..budget import Standard
from ..problem import Problem
from ..quantities import SHARED
from ..quantities.quantity import Law, Quantity, Reference


class Model:
    name: str
    objective: str  # in words, as every run prints it
    response = "real"  # what y holds; only models of one response are taken for each other
    parameters: tuple[Parameter[Any], ...] = ()  # what a reply may say about this objective
    own_quantities: tuple[Quantity, ...] = ()
    own_laws: tuple[Law, ...] = ()  # they go before those of the quantities
    sufficient: tuple[str, ...] = ("coef", "predictions")  # an answer needs one of these outputs
    one_target = False  # a reference covers one target, so several are judged one by one
    penalised = True
    searches_lines = False  # its textbook method has a line search, which its budget allows for
    share = 1.0  # of the mixed problems that a run tries, if its right answers are costly

    def recognises(self, answer: Answer) -> bool:
        """Whether an answer shows this model by what it holds, when nobody has named one."""
        return False

    def has_intercept(self, answer: Answer) -> bool:
        """For a solver with no such option. The last row that it predicts is the origin."""
        at_origin = answer["predictions"][-1] if "predictions" in answer else 0
        return bool(np.any(answer.outputs.get("intercept", at_origin)))

    def pose(self, problem: Problem) -> Problem | None:
        """This model's problem from any other, or None if it would have no minimiser.

        Every problem that is drawn, shrunk or replayed passes through here, so a problem that is
        already this model's must stay as it is.
        """
        return problem

    def reference(self, problem: Problem, answer: Answer, standard: Standard) -> Reference | None:
        """The right answer and its budget; None where the solver owes no particular answer.

        `answer` has no outputs if the solver raised an error.
        """
        raise NotImplementedError

    def conventions(self) -> Iterator[Convention]:
        """What a solver of this model might mean by λ, the simplest first."""
        return conventions.candidates()

    def implied_penalty(self, problem: Problem, answer: Answer) -> float | None:
        """The λ for which the answer would come nearest to being right."""
        return None

    def prepare(self, problem: Problem, usual: Answer, standard: Standard) -> None:
        """Work ahead, while the solver is busy, for an answer like `usual`."""

    @cached_property
    def quantities(self) -> dict[str, Quantity]:
        return {quantity.name: quantity for quantity in (*SHARED, *self.own_quantities)}

    @cached_property
    def laws(self) -> tuple[Law, ...]:
        return (*self.own_laws, *(law for q in self.quantities.values() for law in q.laws))

    def place(self, quantity: str) -> int:
        """An error in one quantity is taken to explain errors in those of a later place."""
        return list(self.quantities).index(quantity)

    def law(self, quantity: str, circumstances: Set[str]) -> Law:
        governing = (law for law in self.laws if law.quantity == quantity)
        return next(law for law in governing if law.when is None or law.when in circumstances)
