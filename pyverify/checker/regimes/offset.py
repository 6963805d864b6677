"""A column or y lies far from 0, as years and timestamps do."""

from collections.abc import Iterator

import numpy as np

from ..problem import Floats, Numbers, Problem
from .regime import (
    FAR,
    Alternative,
    Draft,
    Pick,
    Regime,
    Stage,
    decade,
    part_of,
    with_fresh_numbers,
)


class Offset(Regime):
    name = "offset"
    # What is shifted, and by how much in float64 and in float32.
    variants = (("X", 2000, 500), ("X", 1e6, 2000), ("X", 1.7e9, 1e4), ("y", 1e9, 1e4))
    stage = Stage.ORIGIN
    hard = True

    def holds(self, problem: Problem) -> bool:
        return bool((problem.spreads.size > FAR * problem.spreads.spread).any())

    def transform(self, draft: Draft, variant: tuple[str, float, float]) -> None:
        shift = (variant[2] if draft.single else variant[1]) * draft.pick((1, 1, -1))
        if variant[0] == "y":
            draft.y += shift
        else:
            one = draft.pick(range(draft.X.shape[1]))
            columns = draft.pick((slice(one, one + 1), slice(None)))
            draft.X[:, columns] += shift * np.clip(decade(draft.X[:, columns], 0), 1, 1e3)

    def switch_off(self, problem: Problem) -> Iterator[Alternative]:
        X, y = (values - _levels(values) for values in (problem.X, problem.y))
        yield "after centring X", problem.with_values(X=X)
        yield "after centring y", problem.with_values(y=y)
        yield "after centring", problem.with_values(X=X, y=y)
        yield from with_fresh_numbers(problem, "on numbers near 0")

    def soften(self, problem: Problem, pick: Pick) -> Problem:
        moved = {}
        for name, values in ("X", problem.X), ("y", problem.y):
            levels = _levels(values)
            divisor = part_of(np.maximum(decade(levels) / decade(values - levels), 1), pick)
            moved[name] = values - levels + np.round(levels / divisor) if divisor > 1 else values
        return problem.with_values(**moved)


def _levels(values: Numbers) -> Floats:
    """For each column that is far from 0, a value near all its entries; for the others, 0."""
    values = values.astype(float)
    spread = np.ptp(values, axis=0)
    far = np.abs(values).max(axis=0) > FAR / 2 * spread
    step = decade(spread[None], 0)
    return np.where(far & (spread > 0), np.round(np.median(values, axis=0) / step) * step, 0)
