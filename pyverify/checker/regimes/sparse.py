"""X is a SciPy sparse array, perhaps with unsorted or repeated entries."""

from collections.abc import Iterator
from dataclasses import replace

from ..driver.containers import SPARSE
from ..problem import Problem
from .regime import Alternative, Draft, Pick, Regime, Stage, container


class Sparse(Regime):
    name = "sparse"
    variants = tuple(SPARSE)
    stage = Stage.SHAPE
    excludes = ("layout",)
    capabilities = tuple(map(container, SPARSE))

    def holds(self, problem: Problem) -> bool:
        return problem.container in SPARSE

    def transform(self, draft: Draft, variant: str) -> None:
        X = draft.X
        X[(draft.random.random(X.shape) < 0.3) & (X.max(axis=0) != X)] = 0

    def finish(self, problem: Problem, variant: str) -> Problem:
        return replace(problem, container=variant)

    def switch_off(self, problem: Problem) -> Iterator[Alternative]:
        yield "when X is dense", replace(problem, container="array")

    def lesser_remedies(self, problem: Problem) -> Iterator[Alternative]:
        if "-" in problem.container:
            yield "when the entries are sorted and stored once", _tidy(problem)

    def soften(self, problem: Problem, pick: Pick) -> Problem:
        return pick((_tidy(problem), problem))


def _tidy(problem: Problem) -> Problem:
    return replace(problem, container=problem.container.partition("-")[0])
