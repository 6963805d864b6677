"""Columns are nearly or exactly dependent."""

from collections.abc import Iterator

import numpy as np

from ..problem import Problem
from .regime import FAR, Alternative, Draft, Pick, Regime, Stage, decade, fresh, with_fresh_numbers


class Collinear(Regime):
    name = "collinear"
    # The digit in which two columns differ, in float64 and in float32.
    variants = ((3, 2), (5, 2), (7, 3), "exact")
    stage = Stage.DEPENDENCE
    hard = True
    least_columns = 2

    def holds(self, problem: Problem) -> bool:
        data, varies, _, spread, *_ = problem.spreads
        p = problem.X.shape[1]
        shapes = ((data - data[0]) / np.where(varies, spread, 1))[:, :p][:, varies[:p]]
        singular = np.linalg.svd(shapes - shapes.mean(axis=0), compute_uv=False)[: len(data) - 1]
        return bool(len(singular) and singular[0] > FAR * singular[-1])

    def transform(self, draft: Draft, variant: tuple[int, int] | str) -> None:
        (n, p), (i, j) = draft.X.shape, draft.two_columns()
        # With few rows it takes dependent rows to lower the rank.
        by_rows = p >= n > 2
        lines, i, j = (draft.X, 0, 1) if by_rows else (draft.X.T, i, j)
        if isinstance(variant, str):
            lines[j] = lines[i] * (1 if by_rows else draft.pick((2, -1, 1 if draft.whole else 0.5)))
        elif draft.whole:
            noise, factor = lines[j].copy(), draft.power(*variant)
            draft.X *= factor
            draft.lam *= factor**2
            lines[j] = lines[i] + noise
        else:
            lines[j] = lines[i] + lines[j] / draft.power(*variant)
        draft.lam *= draft.pick((1, 1e-2, 1e-3))
        # Only a close fit tells a method that squares the condition number from one that does not.
        if draft.y.ndim == 1 and not draft.whole and draft.pick((False, True)):
            draft.y = draft.X @ np.arange(1, p + 1)

    def switch_off(self, problem: Problem) -> Iterator[Alternative]:
        words, p = "when the columns are far from dependent", problem.X.shape[1]
        yield from with_fresh_numbers(problem, words)
        for j in range(p if problem.small else 0):
            yield words, problem.part(columns=np.arange(p) != j)

    def soften(self, problem: Problem, pick: Pick) -> Problem:
        blur = pick((1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 0))
        return problem.with_values(X=problem.X + blur * decade(problem.X, 0) * fresh(problem)[0])
