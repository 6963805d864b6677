"""X is dense, but not a plain array in row-major order."""

from collections.abc import Iterator
from dataclasses import replace

from ..driver.containers import LAYOUTS
from ..problem import Problem
from .regime import Alternative, Regime, container


class Layout(Regime):
    name = "layout"
    variants = tuple(name for name in LAYOUTS if name != "precomputed")
    capabilities = tuple(container(n, accidental=n in ("list", "frame")) for n in LAYOUTS)
    # Only a kernel method takes the kernel in the place of X.
    mixtures = tuple(
        {"layout": "precomputed", **other}
        for other in (
            *({}, {"weights": "uneven"}, {"weights": "zero"}, {"many-targets": "few"}),
            *({"no-intercept": None}, {"wide": "square"}, {"float32": "all"}),
        )
    )

    def holds(self, problem: Problem) -> bool:
        return problem.container in LAYOUTS

    def finish(self, problem: Problem, variant: str) -> Problem:
        return replace(problem, container=variant)

    def switch_off(self, problem: Problem) -> Iterator[Alternative]:
        given = problem.container == "precomputed"
        words = "when it computes the kernel itself" if given else "when X is a plain array"
        yield words, replace(problem, container="array")
