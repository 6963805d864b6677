"""Each class has a weight, by which its rows' weights are multiplied."""

from collections.abc import Iterator

from ..problem import Problem
from .regime import Alternative, Capability, Regime

UNEVEN = [1.0, 4.0, 0.5, 2.0]  # repeated or cut short, to the number of classes


class ClassWeights(Regime):
    name = "class-weights"
    responses = ("classes",)
    variants = (UNEVEN, "balanced", [3.0, 0.25, 1.0])
    capabilities = (
        Capability(
            "class-weights",
            lambda problem: "class_weights" in problem.extras,
            lambda benign, _: benign.with_extras(class_weights=UNEVEN),
            accidental=False,
        ),
    )

    def holds(self, problem: Problem) -> bool:
        return "class_weights" in problem.extras

    def finish(self, problem: Problem, variant: object) -> Problem:
        return problem.with_extras(class_weights=variant)

    def switch_off(self, problem: Problem) -> Iterator[Alternative]:
        yield "without class weights", problem.with_extras(class_weights=None)
