"""λ is tiny, huge or 0, or there is one for each column or target."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..problem import Floats, Problem
from .many_targets import several_targets
from .regime import (
    PENALTIES,
    Alternative,
    Capability,
    Draft,
    Pick,
    Regime,
    Stage,
    decade,
    part_of,
    with_fresh_numbers,
)


def _rising(count: int) -> Floats:
    return np.arange(1, 2 * count, 2, dtype=float)


def _per_target(benign: Problem, like: Problem) -> Problem:
    benign = several_targets(benign, like)
    return replace(benign, lam=_rising(benign.Y.shape[1])[None, :])


class Penalty(Regime):
    name = "penalty"
    variants = ((-6, -4), (-10, -5), (-15, -9), (7, 7), (14, 10), "zero", "columns", "targets")
    stage = Stage.PENALTY
    hard = True
    least_columns = 2
    capabilities = (
        Capability(
            "zero-penalty",
            lambda problem: not np.any(problem.lam),
            lambda benign, _: replace(benign, lam=0.0),
            accidental=False,
        ),
        Capability(
            "per-column",
            lambda problem: np.ndim(problem.lam) == 1,
            lambda benign, _: replace(benign, lam=_rising(benign.X.shape[1])),
        ),
        Capability(
            "per-target",
            lambda problem: np.ndim(problem.lam) == 2,
            _per_target,
        ),
    )

    def holds(self, problem: Problem) -> bool:
        low, high = _usual(problem)
        return bool(np.ndim(problem.lam) or not low <= problem.lam <= high)

    def transform(self, draft: Draft, variant: tuple[int, int] | str) -> None:
        p = draft.X.shape[1]
        if isinstance(variant, tuple):
            draft.lam *= 10.0 ** variant[draft.single]
            return
        if variant == "zero":
            draft.lam = 0.0
            return
        if variant == "targets" and draft.y.ndim == 1:
            draft.y = np.column_stack([draft.y, draft.y[::-1]])
        if draft.y.shape[1:] == (p,):  # one λ per column and one per target must not look alike
            draft.y = np.column_stack([draft.y, draft.y[::-1, 0]])
        if variant == "targets":
            draft.lam = draft.lam * np.resize(PENALTIES[::-1], (1, draft.y.shape[1]))
        else:
            factors = draft.random.choice(PENALTIES, p)
            factors[draft.pick(range(p))] = draft.pick((5.0, 0.0))
            draft.lam = draft.lam * factors

    def switch_off(self, problem: Problem) -> Iterator[Alternative]:
        largest, (low, high) = float(np.max(problem.lam)), _usual(problem)
        if np.ndim(problem.lam):
            yield "with one number for λ", replace(problem, lam=largest)
        nearest = np.clip(largest, 10 * decade(np.array(low)), decade(np.array(high)))
        for lam in 1.0, float(nearest), float(decade(np.array(1e4 * low))):
            yield f"with λ = {lam:g}", replace(problem, lam=lam)
        yield from with_fresh_numbers(problem, "with an ordinary λ")

    def soften(self, problem: Problem, pick: Pick) -> Problem:
        return problem.with_values(problem.lam / part_of(decade(np.array(problem.lam)), pick))


def _usual(problem: Problem) -> tuple[float, float]:
    """The range in which λ neither vanishes beside XᵀX nor swamps it."""
    scales, weight = problem.spreads.x_scales, problem.w.mean()
    rows = len(problem.spreads.data)
    return 1e-4 * scales.min() ** 2 * weight, 1e3 * rows * scales.max() ** 2 * weight
