"""The same object has been fitted before, to other inputs."""

from collections.abc import Iterator
from dataclasses import replace

from ..driver.refits import REFITS
from ..problem import Problem
from .regime import Alternative, Capability, Regime


class Refit(Regime):
    name = "refit"
    variants = tuple(REFITS)
    capabilities = (
        Capability(
            "refit",
            lambda problem: problem.refit is not None,
            lambda benign, _: replace(benign, refit="other-data"),
            accidental=False,
        ),
    )

    def holds(self, problem: Problem) -> bool:
        return problem.refit is not None

    def finish(self, problem: Problem, variant: str) -> Problem:
        return replace(problem, refit=variant)

    def switch_off(self, problem: Problem) -> Iterator[Alternative]:
        yield "on the first fit", replace(problem, refit=None)
