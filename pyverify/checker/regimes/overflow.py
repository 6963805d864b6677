"""Some rows lie so far out that the exponential of their linear predictor overflows, or is 0."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ..problem import Problem
from .regime import FAR, Alternative, Draft, Regime, Stage


class Overflow(Regime):
    name = "overflow"
    responses = ("classes", "counts")
    # The far rows' first entries. Their y agrees with the trend, so the fit keeps its slope.
    variants = ((-900, -800), (-4000, -5000, 3000, 6000), (-300, -200))
    stage = Stage.PATTERN
    hard = True
    excludes = ("many-targets", "wide", "ties", "outlier", "separable")

    def holds(self, problem: Problem) -> bool:
        return bool(_far_rows(problem).sum() > 1)

    def shape(self, draft: Draft, variant: object) -> tuple[int, int]:
        return draft.pick((12, 20)), 1 if len(draft.mixture) == 1 else 2

    def transform(self, draft: Draft, variant: tuple[int, ...]) -> None:
        n = len(draft.X)
        trend = np.resize([-1.0, 0.5, 1, -0.5, 0, 1.5, -1.5], n)
        trend[: len(variant)] = variant
        draft.X[:, 0] = 2 * trend
        noisy = np.clip(trend + draft.numbers(n) / 9, -2, 2)
        draft.y = np.round(np.exp(noisy))

    def switch_off(self, problem: Problem) -> Iterator[Alternative]:
        yield "without the rows that lie far out", problem.part(rows=~_far_rows(problem))


def _far_rows(problem: Problem) -> NDArray[np.bool_]:
    X = problem.X.astype(float)
    distances = np.abs(X - np.median(X, axis=0))
    typical = np.median(distances, axis=0)
    return np.asarray(((distances > FAR * typical) & (typical > 0)).any(axis=1))
