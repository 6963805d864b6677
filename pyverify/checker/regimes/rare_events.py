"""One class is rare, or nearly every count is 0."""

from collections.abc import Iterator

import numpy as np

from ..problem import Problem
from ..responses import with_response
from .regime import Alternative, Draft, Regime

RARE = 1 / 12


class RareClass(Regime):
    name = "rare-class"
    responses = ("classes",)
    # The rows, and how many are events; or, if negative, how many are not.
    variants: tuple[tuple[int, int], ...] = ((24, 1), (32, 2), (30, -1), (600, 2))
    hard = True
    excludes = ("many-targets", "many-classes", "wide", "large", "ties")
    event = 1

    def holds(self, problem: Problem) -> bool:
        return bool(np.unique(problem.y, return_counts=True)[1].min() <= RARE * len(problem.y))

    def shape(self, draft: Draft, variant: tuple[int, int]) -> tuple[int, int]:
        return variant[0], draft.pick((2, 3))

    def finish(self, problem: Problem, variant: tuple[int, int]) -> Problem:
        y = np.zeros(len(problem.y))
        y[np.argsort(-problem.w, kind="stable")[: variant[1]]] = self.event
        return with_response(problem, self.responses[0], y)

    def switch_off(self, problem: Problem) -> Iterator[Alternative]:
        words, events = "when events are common", problem.y != np.median(problem.y)
        yield words, problem.part(rows=events | (np.cumsum(~events) <= 8))
        yield words, problem.with_values(y=np.arange(len(events)) % 2 * self.event)


class ZeroCounts(RareClass):
    name = "zero-counts"
    responses = ("counts",)
    variants = ((24, 1), (32, 2), (600, 2))
    excludes = ("many-targets", "large-counts", "wide", "large", "ties")
    event = 3

    def holds(self, problem: Problem) -> bool:
        return bool(np.count_nonzero(problem.y) <= RARE * len(problem.y))
