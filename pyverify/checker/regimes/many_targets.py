"""y is a matrix, with a column for each target."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..problem import SMALL_ROWS, Problem
from .regime import Alternative, Capability, Draft, Regime, Stage


def several_targets(benign: Problem, like: Problem) -> Problem:
    if benign.y.ndim == 2:
        return benign
    count = 5 if len(benign.X) > benign.X.shape[1] else 2
    return replace(benign, y=np.column_stack([np.roll(benign.y, j) + j for j in range(count)]))


class ManyTargets(Regime):
    name = "many-targets"
    variants = ("few", "more than rows", "as many as columns", "one")
    stage = Stage.SHAPE
    capabilities = (Capability("many-targets", lambda p: p.y.ndim == 2, several_targets),)

    def holds(self, problem: Problem) -> bool:
        return problem.y.ndim == 2

    def transform(self, draft: Draft, variant: str) -> None:
        n, p = draft.X.shape
        counts = {"one": 1, "as many as columns": p, "more than rows": n + 2}
        k = counts.get(variant, draft.pick((2, 3)))
        k = min(k, 3) if n > SMALL_ROWS else k
        draft.y = np.column_stack([draft.y, draft.numbers(n, k - 1) + np.arange(1, k)])

    def switch_off(self, problem: Problem) -> Iterator[Alternative]:
        for j in range(min(problem.y.shape[1], 3)):
            lam = float(np.ravel(problem.lam)[j]) if np.ndim(problem.lam) == 2 else problem.lam
            yield "with one target, in a 1-D y", replace(problem, y=problem.y[:, j], lam=lam)
