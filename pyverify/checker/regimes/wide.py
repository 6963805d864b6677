"""X has at least as many columns as rows."""

from collections.abc import Iterator

from ..problem import Problem
from .regime import Alternative, Draft, Regime, Stage


class Wide(Regime):
    name = "wide"
    variants = ("wider", "square", "much wider")
    stage = Stage.SHAPE
    # Centring and a row of weight 0 each lower the rank, which only rounding then hides.
    mixtures = [
        {"wide": shape, "weights": "zero", "penalty": "zero", **nearby}
        for shape in ("wider", "square")
        for nearby in ({}, {"offset": ("X", 12, 12)})
    ] * 5

    def holds(self, problem: Problem) -> bool:
        return problem.wide

    def shape(self, draft: Draft, variant: str) -> tuple[int, int]:
        n = draft.pick((3, 2, 4, 5, 6))
        return n, n + draft.pick({"square": (0,), "wider": (1, 2, 3)}.get(variant, (7, 10)))

    def switch_off(self, problem: Problem) -> Iterator[Alternative]:
        n, p = problem.X.shape
        words = "with fewer columns than rows"
        for count in dict.fromkeys((n - 1, 2, 1)):
            for start in range(0, p, count) if 0 < count < n and problem.small else (0,):
                yield words, problem.part(columns=slice(start, start + min(count, n - 1)))
