"""The intercept of a model that has none: a 0 that `certify` can tell from a fitted 0."""

from typing import Any

import numpy as np


class NoIntercept(float):
    """0.0 in every calculation."""


class NoIntercepts(np.ndarray):
    """Zeros, by target or by λ, each of which is a `NoIntercept`."""

    def __getitem__(self, key: Any) -> Any:
        found = super().__getitem__(key)
        return NoIntercept() if isinstance(found, np.floating) and found == 0 else found

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else np.asarray(array)

    def __repr__(self) -> str:
        return repr(np.asarray(self))


def absent(zeros: Any) -> Any:
    """One zero or an array of them, marked as standing for no intercept."""
    return zeros.view(NoIntercepts) if isinstance(zeros, np.ndarray) else NoIntercept()


def is_absent(intercept: Any) -> bool:
    marked = isinstance(intercept, NoIntercept | NoIntercepts)
    return intercept is None or (marked and not np.any(intercept))
