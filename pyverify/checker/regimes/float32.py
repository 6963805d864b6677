"""X is in single precision. The other regimes then take milder extremes."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..problem import Problem
from .regime import Alternative, Capability, Regime


def in_float64(problem: Problem) -> Problem:
    weights = None if problem.weights is None else problem.w
    return replace(problem, X=problem.X.astype(float), y=problem.y.astype(float), weights=weights)


class Float32(Regime):
    name = "float32"
    variants = ("all", "X alone")
    capabilities = (
        Capability(
            "float32",
            lambda problem: problem.X.dtype == np.float32,
            lambda benign, like: benign.in_single_precision(y_too=like.y.dtype == np.float32),
            accidental=False,
        ),
    )

    def holds(self, problem: Problem) -> bool:
        return problem.X.dtype == np.float32

    def finish(self, problem: Problem, variant: str) -> Problem:
        return problem.in_single_precision(y_too=variant == "all")

    def switch_off(self, problem: Problem) -> Iterator[Alternative]:
        yield "in float64", in_float64(problem)
