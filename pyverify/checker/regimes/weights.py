"""Rows have weights."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..problem import Problem
from .regime import Alternative, Capability, Draft, Pick, Regime, Stage, decade


def _weighted(benign: Problem, like: Problem) -> Problem:
    dtype = float if like.weights is None else like.weights.dtype
    return replace(benign, weights=(1 + np.arange(len(benign.X)) % 3).astype(dtype))


class Weights(Regime):
    name = "weights"
    variants = ("uneven", "zero", "integer", "spread", "tiny", "huge", "equal")
    stage = Stage.WEIGHTS
    capabilities = (
        Capability("weights", lambda p: p.weights is not None, _weighted, accidental=False),
    )

    def holds(self, problem: Problem) -> bool:
        return problem.weights is not None

    def transform(self, draft: Draft, variant: str) -> None:
        values: dict[str, tuple[float, ...]] = {
            "integer": (1, 2, 3, 9),
            "zero": (0.0, 1.0, 2.0, 0.5),
            "spread": (1.0, draft.power(-5, -2), draft.power(3, 2)),
            "equal": (draft.pick((2.0, 0.25, 1.0)),),
        }
        uneven, n = (1.0, 4.0, 0.5, 2.5, 9.0, 0.1, 30.0), len(draft.X)
        draft.weights = w = draft.random.choice(values.get(variant, uneven), n)
        if variant == "zero":
            w[draft.pick(range(n))] = 0
            w[w.argmax()] = w.max() or 1
        if variant in ("tiny", "huge"):
            factor = 1e5 if draft.single else draft.pick((1e12, 1e20))
            factor **= 1 if variant == "huge" else -1
            draft.weights, draft.lam = w * factor, draft.lam * factor

    def switch_off(self, problem: Problem) -> Iterator[Alternative]:
        plain = replace(problem, weights=None)
        yield "without weights", plain
        yield "without weights", plain.with_values(problem.lam / problem.w.mean())
        yield "without weights", plain.part(rows=problem.w > 0)

    def soften(self, problem: Problem, pick: Pick) -> Problem:
        w, unit = problem.w, decade(problem.w)
        options = [1.0 + np.arange(len(w)) % 3, *((w / unit) ** (k / 4) for k in (1, 2, 3))]
        return problem.with_values(weights=pick([*(option * unit for option in options), w]))
