"""A plane separates the classes, or all but one row, and only a weak penalty holds the fit back."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..problem import Problem
from ..responses import upper_half, with_response
from .regime import Alternative, Draft, Regime

# Of λ, against the square of the smallest column.
WEAK = 1e-3
# With fewer rows than this, one that is on the wrong side is no small share.
MANY_ROWS = 10


class Separable(Regime):
    name = "separable"
    responses = ("classes",)
    # The rows on the wrong side, and λ's power of ten in float64 and in float32.
    variants = ((0, -2, -2), (1, -2, -2), (0, -5, -3), (1, -5, -3), (0, -9, -4))
    hard = True
    excludes = ("many-targets", "many-classes", "rare-class")

    def holds(self, problem: Problem) -> bool:
        data, varies, _, spread, scales, _ = problem.spreads
        if not np.max(problem.lam) < WEAK * problem.w.mean() * scales.min() ** 2:
            return False
        p, signs = problem.X.shape[1], np.where(problem.y[problem.w > 0] > 0, 1, -1)
        columns = ((data - data[0]) / np.where(varies, spread, 1))[:, :p]
        design = np.column_stack([columns, np.ones(len(data))])
        # Least squares finds a plane that is good enough to tell, at a small cost.
        scores = design @ np.linalg.lstsq(design, signs)[0]
        wrong_above = np.cumsum(np.append(0, signs[np.argsort(scores)]))
        wrong = wrong_above.min() + (signs < 0).sum()
        return bool(wrong <= (len(data) >= MANY_ROWS))

    def shape(self, draft: Draft, variant: object) -> tuple[int, int] | None:
        return None if "wide" in draft.mixture else (draft.pick((10, 14, 24)), draft.pick((2, 3)))

    def transform(self, draft: Draft, variant: tuple[int, int, int]) -> None:
        draft.lam = draft.lam * draft.power(*variant[1:]) / 2

    def finish(self, problem: Problem, variant: tuple[int, int, int]) -> Problem:
        column = problem.X[:, 0].astype(float)
        y = upper_half(column)
        y[np.argsort(column)[: variant[0] * 3][2:]] = 1
        return with_response(problem, "classes", y)

    def switch_off(self, problem: Problem) -> Iterator[Alternative]:
        words, n = "when the classes overlap", len(problem.X)
        yield words, replace(problem, y=(np.arange(n) % 2).astype(problem.y.dtype))
        for repeated in 2, 4:
            longer = problem.part(rows=np.append(np.arange(n), np.arange(repeated) % n))
            flipped = np.append(problem.y, longer.y[n:] == 0)
            yield words, longer.with_values(y=flipped)
        firm = 2 * WEAK * problem.w.mean() * problem.spreads.x_scales.min() ** 2
        for lam in 1.0, float(f"{firm:.0e}"):
            yield f"with λ = {lam:g}", replace(problem, lam=lam)
