"""Counts are large, so a first step from 0 goes much too far."""

from collections.abc import Iterator

import numpy as np

from ..problem import Problem
from ..responses import as_counts, with_response
from .regime import FAR, Alternative, Pick, Regime, decade, fresh, part_of


class LargeCounts(Regime):
    name = "large-counts"
    responses = ("counts",)
    variants = (("all", 40), ("all", 1e3), ("all", 1e6), ("one", 1e4), ("one", 1e8))
    hard = True
    excludes = ("many-targets",)

    def holds(self, problem: Problem) -> bool:
        return bool(problem.y.max() > FAR)

    def finish(self, problem: Problem, variant: tuple[str, float]) -> Problem:
        y = as_counts(problem).y % 10
        y[slice(None) if variant[0] == "all" else y.argmax()] *= variant[1]
        return with_response(problem, "counts", y)

    def switch_off(self, problem: Problem) -> Iterator[Alternative]:
        words = "with counts below 10"
        yield words, problem.with_values(y=np.ceil(problem.y / decade(problem.y)))
        yield words, problem.with_values(y=np.abs(fresh(problem)[1]))

    def soften(self, problem: Problem, pick: Pick) -> Problem:
        return problem.with_values(y=np.ceil(problem.y / part_of(decade(problem.y), pick)))
