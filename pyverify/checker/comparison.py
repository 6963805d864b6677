"""How far what a solver returned is from what it should have."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from .laws import QUANTITIES
from .problem import Floats

Answer = dict[str, Any]

ALL_DIGITS = 17.0


class Expected(NamedTuple):
    """`allowed` is infinite for entries that cannot be judged; digits count against `scale`."""

    exact: Floats
    allowed: Floats
    scale: Any


def digits(relative_error: float) -> float:
    return float(-np.log10(max(relative_error, 10**-ALL_DIGITS))) if relative_error < 1 else 0.0


def ratio(part: Any, whole: Any) -> Any:
    """With 0/0 = 0, and infinite where `part` is not a number."""
    return np.where(part == 0, 0.0, np.where(np.isnan(part), np.inf, np.divide(part, whole)))


@dataclass(frozen=True)
class Comparison:
    """`excess` is the error over the error allowed; `error` and `supported` are relative."""

    quantity: str
    got: Floats
    exact: Floats
    allowed: Floats
    excess: float
    error: float
    supported: float
    remark: str = ""
    target: int | None = None  # set if it covers only one of several


def compare(quantity: str, got: Floats, expected: Expected) -> list[Comparison]:
    """Empty if no entry can be judged."""
    judged = np.isfinite(expected.allowed)
    if not judged.any():
        return []
    distance = np.abs(got - expected.exact)
    excess = np.where(judged, ratio(distance, expected.allowed), -1)
    errors, largest = ratio(distance, expected.scale), excess.max()
    allowed = ratio(expected.allowed, expected.scale)
    # Of the entries out of budget, report the one that lost the most digits.
    lost = np.where(excess > 1, ratio(np.minimum(errors, 1), allowed), -1)
    worst = (lost if largest > 1 else excess).argmax()
    return [
        Comparison(quantity, got, *expected[:2], largest, errors.flat[worst], allowed.flat[worst])
    ]


@dataclass
class Verdict:
    comparisons: list[Comparison] = field(default_factory=list)
    worse_than_zero: bool = False  # than β = 0, by more than rounding explains
    condition: float = np.inf
    exact_coef: Floats | None = None

    @property
    def broken(self) -> Comparison | None:
        """The first quantity that is out of budget."""
        failed = (c for c in self.comparisons if c.excess > 1)
        return min(failed, key=lambda c: QUANTITIES.index(c.quantity), default=None)
