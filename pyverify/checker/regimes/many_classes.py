"""There are more than two classes."""

from collections.abc import Iterator

import numpy as np

from ..problem import Problem
from ..responses import with_response
from .regime import Alternative, Capability, Regime


def _in_classes(problem: Problem, count: int) -> Problem:
    ranks = np.argsort(np.argsort(problem.y.reshape(len(problem.y), -1)[:, 0], kind="stable"))
    return with_response(problem, "classes", ranks * count // len(ranks))


def _has_many(problem: Problem) -> bool:
    return problem.response == "classes" and bool(problem.y.max() > 1)


class ManyClasses(Regime):
    name = "many-classes"
    responses = ("classes",)
    variants = (3, 4)
    excludes = ("many-targets",)
    # A benign problem mostly has three columns, so four classes show which way round an answer is.
    capabilities = (
        Capability("many-classes", _has_many, lambda b, _: _in_classes(b, 4), accidental=False),
    )

    def holds(self, problem: Problem) -> bool:
        return _has_many(problem)

    def finish(self, problem: Problem, variant: int) -> Problem:
        return _in_classes(problem, variant)

    def switch_off(self, problem: Problem) -> Iterator[Alternative]:
        yield "with two classes", problem.with_values(y=np.minimum(problem.y, 1))
        yield "with two classes", problem.with_values(y=problem.y % 2)
