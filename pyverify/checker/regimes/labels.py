"""The classes have other labels than the floats 0, 1, 2 and so on. Their order stays."""

from collections.abc import Iterator

from ..problem import Problem
from .regime import Alternative, Capability, Regime

NUMBERED = [0, 1, 2, 3]
WORDS = ["ant", "bee", "cat", "dog"]
# The values and the dtype of the labels that each capability stands for.
LABELS: dict[str, tuple[tuple[list[int] | list[str], str], ...]] = {
    "label-types": (
        *((NUMBERED, dtype) for dtype in ("int64", "uint8", "int8", "uint64")),
        ([0, 1], "bool"),
    ),
    "label-values": (
        ([-1, 1, 2, 5], "int64"),
        ([3, 7, 200, 255], "uint8"),
        ([1, 2, 3, 4], "float"),
    ),
    "text-labels": ((WORDS, "str"), (WORDS, "object")),
}


def _labelled(problem: Problem, variant: tuple[object, str]) -> Problem:
    return problem.with_extras(labels={"values": variant[0], "dtype": variant[1]})


def _capability(name: str) -> Capability:
    def used_by(problem: Problem) -> bool:
        labels = problem.extras.get("labels")
        return isinstance(labels, dict) and (labels["values"], labels["dtype"]) in LABELS[name]

    return Capability(name, used_by, lambda benign, _: _labelled(benign, LABELS[name][0]), False)


class Labels(Regime):
    name = "labels"
    responses = ("classes",)
    variants = tuple(variant for variants in LABELS.values() for variant in variants)
    capabilities = tuple(map(_capability, LABELS))

    def holds(self, problem: Problem) -> bool:
        return "labels" in problem.extras

    def finish(self, problem: Problem, variant: tuple[object, str]) -> Problem:
        return _labelled(problem, variant)

    def switch_off(self, problem: Problem) -> Iterator[Alternative]:
        yield "with the labels 0.0 and 1.0", problem.with_extras(labels=None)
