"""The intercept is switched off."""

from collections.abc import Iterator
from dataclasses import replace

from ..problem import Problem
from .regime import Alternative, Regime


class NoIntercept(Regime):
    name = "no-intercept"

    def holds(self, problem: Problem) -> bool:
        return not problem.intercept

    def finish(self, problem: Problem, variant: None) -> Problem:
        return replace(problem, intercept=False)

    def switch_off(self, problem: Problem) -> Iterator[Alternative]:
        yield "with an intercept", replace(problem, intercept=True)
