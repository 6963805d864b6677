"""X holds integers or booleans."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..problem import Problem
from .float32 import in_float64
from .regime import Alternative, Capability, Regime


def _typed(benign: Problem, like: Problem) -> Problem:
    X = benign.X > 1 if like.X.dtype == bool else benign.X + 5 * (like.X.dtype.kind == "u")
    return replace(benign, X=X.astype(like.X.dtype), y=benign.y.astype(like.y.dtype))


def _of_types(name: str, *dtypes: str) -> Capability:
    return Capability(name, lambda problem: problem.X.dtype.name in dtypes, _typed)


class Integer(Regime):
    name = "integer"
    variants = ("int64", "int32", "y too", "uint8", "int8", "int16", "uint16", "bool")
    excludes = ("float32",)
    capabilities = (
        _of_types("integer", "int32", "int64"),
        _of_types("small-integer", "int8", "uint8", "int16", "uint16"),
        _of_types("bool", "bool"),
    )

    def holds(self, problem: Problem) -> bool:
        return problem.X.dtype.kind in "biu"

    def finish(self, problem: Problem, variant: str) -> Problem:
        X, y = problem.X, problem.y
        if max(np.abs(X).max(), np.abs(y).max()) >= 2**53:
            return problem
        if variant == "y too":
            return replace(problem, X=X.astype(int), y=y.astype(int))
        y, ordinary = y / 4, np.abs(X).max() <= 9
        if variant == "bool":
            return replace(problem, X=X > 0 if ordinary else X.astype(int), y=y)
        limits = np.iinfo(variant)
        if ordinary and limits.bits <= 16:
            # Like pixels, they are large enough for a product to overflow the type.
            X = (np.abs(X) if limits.min == 0 else X) * (14 if limits.bits == 8 else 70)
        fits = limits.min <= X.min() and X.max() <= limits.max
        return replace(problem, X=X.astype(variant if fits else int), y=y)

    def switch_off(self, problem: Problem) -> Iterator[Alternative]:
        yield "in float64", in_float64(problem)
