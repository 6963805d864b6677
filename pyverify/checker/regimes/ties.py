"""Different columns are equally correlated with y, so a path method meets a tie."""

from collections.abc import Iterator

import numpy as np

from ..problem import Problem
from .regime import Alternative, Draft, Regime, Stage, decade, fresh, with_fresh_numbers


class Ties(Regime):
    name = "ties"
    variants = ("same sign", "opposite sign", "all columns")
    stage = Stage.PATTERN
    least_columns = 2
    # These would part the tie again, or leave too few numbers for one.
    excludes = ("collinear", "degenerate", "column-scales", "outlier", "weights", "large")

    def holds(self, problem: Problem) -> bool:
        data, p = problem.spreads.data, problem.X.shape[1]
        if len(data) < 4 or not problem.small:
            return False
        centred = data - data.mean(axis=0)
        products = np.abs(centred[:, :p].T @ centred[:, : p + 1])
        lengths, correlations = np.diag(products), products[:, p]
        equal = [np.abs(v[:, None] - v) < 1e-12 * v for v in (lengths, correlations)]
        return bool((equal[0] & equal[1] & (products[:, :p] < 0.999 * lengths)).any())

    def shape(self, draft: Draft, variant: str) -> tuple[int, int]:
        n = draft.pick((6, 4, 8))
        return n, n + 1 if "wide" in draft.mixture else draft.pick((2, 3))

    def transform(self, draft: Draft, variant: str) -> None:
        """Rows come in pairs with one y, so swapping a column within pairs changes no sum."""
        n, p = len(draft.X) // 2 * 2, draft.X.shape[1]
        draft.y[1:n:2] = draft.y[:n:2]
        for j in range(1, p if variant == "all columns" else 2):
            swapped = (j >> np.arange(n) // 2) & 1 if variant == "all columns" else 1
            draft.X[:, j] = draft.X[:, 0]
            draft.X[:n, j] = draft.X[np.arange(n) ^ swapped, 0]
        draft.X[:, 1] *= -1 if variant == "opposite sign" else 1

    def switch_off(self, problem: Problem) -> Iterator[Alternative]:
        words = "when no two columns are equally correlated with y"
        yield words, problem.with_values(y=problem.y + fresh(problem)[1] * decade(problem.y))
        yield from with_fresh_numbers(problem, words)
