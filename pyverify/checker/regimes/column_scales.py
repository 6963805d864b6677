"""Columns differ greatly in size."""

from collections.abc import Iterator

import numpy as np

from ..problem import Floats, Problem
from .regime import FAR, Alternative, Draft, Pick, Regime, Stage, decade, part_of


class ColumnScales(Regime):
    name = "column-scales"
    variants = ((3, 3), (6, 4), (9, 4), (-6, -3))
    stage = Stage.SCALES
    hard = True
    least_columns = 2

    def holds(self, problem: Problem) -> bool:
        scales = problem.spreads.x_scales
        return bool(scales.max() > FAR * scales.min())

    def transform(self, draft: Draft, variant: tuple[int, int]) -> None:
        plain, scaled = draft.two_columns()
        chosen = np.asarray(draft.random.random(draft.X.shape[1]) < 0.3)
        chosen[plain], chosen[scaled] = False, True
        draft.X[:, chosen] *= draft.power(*variant)

    def switch_off(self, problem: Problem) -> Iterator[Alternative]:
        words, scales = "after scaling the columns alike", _scales(problem)
        yield words, problem.with_values(X=problem.X / scales)
        yield words, problem.with_values(np.ones_like(problem.lam), X=problem.X / scales)
        for alike in scales.max(), scales.min():
            yield words, problem.with_values(X=problem.X / scales * alike)
            yield "when the columns are alike in size", problem.part(columns=scales == alike)

    def soften(self, problem: Problem, pick: Pick) -> Problem:
        scales = _scales(problem)
        divisors = {scale: part_of(scale, pick) for scale in np.unique(scales)}
        return problem.with_values(X=problem.X / [divisors[scale] for scale in scales])


def _scales(problem: Problem) -> Floats:
    return decade(problem.spreads.spread[None, : problem.X.shape[1]], 0)
