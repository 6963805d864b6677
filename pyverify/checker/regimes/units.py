"""All of X, y or the weights are very large or very small, with λ to match."""

from collections.abc import Iterator

import numpy as np

from ..problem import Problem
from .regime import Alternative, Draft, Pick, Regime, Stage, decade, part_of, with_fresh_numbers


class Units(Regime):
    name = "units"
    variants = (
        *(("X", 5, 4), ("X", -5, -4), ("X", 18, 7), ("X", -18, -7)),
        *(("y", 12, 6), ("y", -12, -6), ("both", 36, 5), ("both", -36, -5)),
    )
    stage = Stage.UNITS
    hard = True

    def holds(self, problem: Problem) -> bool:
        *_, scales, y_scale = problem.spreads
        tiny, huge = min(scales.max(), y_scale) < 1e-2, max(scales.min(), y_scale) > 1e3
        return bool(tiny or huge or not 1e-4 < problem.w.max() < 1e4)

    def transform(self, draft: Draft, variant: tuple[str, int, int]) -> None:
        factor = draft.power(*variant[1:])
        if variant[0] != "y":
            draft.X, draft.lam = draft.X * factor, draft.lam * factor**2
        if variant[0] != "X":
            draft.y = draft.y * factor

    def switch_off(self, problem: Problem) -> Iterator[Alternative]:
        x, y, w = _units(problem)
        yield "after rescaling X, with λ to match", _divided(problem, x, 1, 1)
        yield "after rescaling y", _divided(problem, 1, y, 1)
        yield "after rescaling the weights, with λ to match", _divided(problem, 1, 1, w)
        yield "in ordinary units", _divided(problem, x, y, w)
        yield "in ordinary units", problem.with_values(X=problem.X / x, y=problem.y / y)
        yield from with_fresh_numbers(problem, "in ordinary units")

    def soften(self, problem: Problem, pick: Pick) -> Problem:
        return _divided(problem, *(part_of(unit, pick) for unit in _units(problem)))


def _units(problem: Problem) -> tuple[float, ...]:
    *_, scales, y_scale = problem.spreads
    nearest = np.clip(1, scales.min(), scales.max())
    return tuple(float(decade(np.array(size))) for size in (nearest, y_scale, problem.w))


def _divided(problem: Problem, x: float, y: float, w: float) -> Problem:
    weights = {} if problem.weights is None else {"weights": problem.w / w}
    return problem.with_values(problem.lam / x**2 / w, X=problem.X / x, y=problem.y / y, **weights)
