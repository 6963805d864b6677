"""Each row's linear predictor has a known term, such as the logarithm of its exposure."""

from collections.abc import Iterator

import numpy as np

from ..problem import Floats, Problem
from .regime import Alternative, Capability, Pick, Regime

OFFSETS = (0.5, -1.0, 2.0, 0.0, -0.25, 1.5, 1.0)


def _with_offsets(problem: Problem, values: Floats) -> Problem:
    return problem.with_extras(offset=np.resize(values, len(problem.X)))


class RowOffsets(Regime):
    name = "row-offsets"
    responses = ("classes", "counts")
    variants = ((1, 0), (0, 2), (4, 0), (1, 12))  # a factor, and a shift
    excludes = ("many-classes",)  # an offset that all classes share would change nothing
    capabilities = (
        Capability(
            "row-offsets",
            lambda problem: "offset" in problem.extras,
            lambda benign, _: _with_offsets(benign, np.array(OFFSETS)),
            accidental=False,
        ),
    )

    def holds(self, problem: Problem) -> bool:
        return "offset" in problem.extras

    def finish(self, problem: Problem, variant: tuple[int, int]) -> Problem:
        return _with_offsets(problem, np.array(OFFSETS) * variant[0] + variant[1])

    def switch_off(self, problem: Problem) -> Iterator[Alternative]:
        yield "without offsets", problem.with_extras(offset=None)

    def soften(self, problem: Problem, pick: Pick) -> Problem:
        return pick([_with_offsets(problem, np.array(OFFSETS)), problem])
