"""One row dominates a column, or is the only one in which it is not 0."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ..problem import Problem
from .regime import (
    FAR,
    Alternative,
    Draft,
    Pick,
    Regime,
    Stage,
    decade,
    fresh,
    part_of,
    with_fresh_numbers,
)


class Outlier(Regime):
    name = "outlier"
    # Whether the rest of the column is 0, and the row's power of ten in float64 and in float32.
    variants = (
        (True, 0, 0),
        (True, 5, 3),
        (True, 9, 5),
        (False, 4, 3),
        (False, 9, 4),
        (False, 15, 6),
    )
    stage = Stage.SCALES
    hard = True
    least_columns = 2

    def holds(self, problem: Problem) -> bool:
        return bool(lone_entries(problem).any())

    def shape(self, draft: Draft, variant: object) -> tuple[int, int] | None:
        p = draft.pick((2, 3))
        return None if "wide" in draft.mixture else (p + draft.pick((3, 4, 6, 12)), p)

    def transform(self, draft: Draft, variant: tuple[bool, int, int]) -> None:
        alone, *exponents = variant
        row, column = (draft.pick(range(size)) for size in draft.X.shape)
        if alone:
            draft.X[:, column] = 0
        draft.X[row, column] = draft.pick((5, -2)) * draft.power(*exponents)

    def switch_off(self, problem: Problem) -> Iterator[Alternative]:
        words, lone = "when no row dominates a column", lone_entries(problem)
        columns, rows = (np.asarray(lone.any(axis=axis)) for axis in (0, 1))
        others = fresh(problem)[0]
        for scale in decade(problem.X, 0), 1:
            yield words, problem.with_values(X=np.where(columns, others * scale, problem.X))
        yield words, problem.part(rows=~rows)
        yield words, problem.part(columns=~columns)
        yield from with_fresh_numbers(problem, words)

    def soften(self, problem: Problem, pick: Pick) -> Problem:
        lone = lone_entries(problem)
        divisor = part_of(decade(problem.X * lone), pick)
        return problem.with_values(X=np.where(lone, problem.X / divisor, problem.X))


def lone_entries(problem: Problem) -> NDArray[np.bool_]:
    """The entries of X that are far from all the rest of their column."""
    X, counted = problem.X.astype(float), problem.w > 0
    if counted.sum() < 4:
        return np.zeros(X.shape, bool)
    ordered = np.sort(X[counted], axis=0)
    top = ordered[-1] - ordered[-2] > FAR * (ordered[-2] - ordered[0])
    bottom = ordered[1] - ordered[0] > FAR * (ordered[-1] - ordered[1])
    lone = (top & (ordered[-1] == X)) | (bottom & (ordered[0] == X))
    return np.asarray(lone & counted[:, None])
