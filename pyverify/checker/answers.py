"""What a solver returned, and how far that is from what it should have."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Generic, NamedTuple, TypeVar, cast

import numpy as np

from .problem import Floats, Problem
from .protocol import as_numbers

T = TypeVar("T")
Default = TypeVar("Default")

ALL_DIGITS = 17.0


@dataclass(frozen=True)
class Parameter(Generic[T]):
    """An entry of a reply that says which problem was solved, such as the λ really used."""

    name: str
    read: Callable[[object, Problem], T]  # raises ValueError if the value is malformed
    lasting: bool = False  # the first answer's value stands for a fit that gave no answer


def one_number(value: object, problem: Problem) -> float:
    return float(as_numbers(value).item())


def _penalties(value: object, problem: Problem) -> Floats:
    lam = as_numbers(value).squeeze()
    if lam.shape not in ((), problem.X.shape[1:], problem.Y.shape[1:]):
        raise ValueError(f"it has shape {lam.shape}")
    return lam


def _tolerances(value: object, problem: Problem) -> Floats:
    values = as_numbers(value).squeeze()
    if values.shape not in ((), problem.X.shape[1:]) or not (values >= 0).all():
        raise ValueError("it must be a number ≥ 0, or one for each column")
    return values


LAM = Parameter("lam", _penalties)
ACCURACY = Parameter("accuracy", one_number)
GRADIENT_TOLERANCE = Parameter("gradient_tolerance", _tolerances)
NOISE_VARIANCE = Parameter("noise_variance", one_number)


@dataclass(frozen=True)
class Answer:
    """Outputs have their targets on the last axis."""

    outputs: Mapping[str, Floats] = field(default_factory=dict)
    parameters: Mapping[str, object] = field(default_factory=dict)
    warned: bool = False  # that it may be inaccurate

    def __contains__(self, name: str) -> bool:
        return name in self.outputs or name in self.parameters

    def __getitem__(self, output: str) -> Floats:
        return self.outputs[output]

    def get(self, parameter: Parameter[T], default: Default) -> T | Default:
        return cast("T | Default", self.parameters.get(parameter.name, default))

    def lam(self, problem: Problem) -> Floats:
        """The λ that the solver says it used, or else the one that it was given."""
        return self.get(LAM, np.asarray(problem.lam))

    def at(self, lam: float | Floats) -> "Answer":
        """As if the solver had said that it used this λ."""
        return replace(self, parameters={**self.parameters, LAM.name: np.asarray(lam)})


class Expected(NamedTuple):
    """`allowed` is infinite for entries that cannot be judged; digits count against `scale`."""

    exact: Floats
    allowed: Floats
    scale: float | Floats


@dataclass(frozen=True)
class Comparison:
    """`excess` is the error over the error allowed; `error` and `supported` are relative.

    `got` and `exact` are values of `output`, which is the quantity itself or one that shows it.
    """

    quantity: str
    output: str
    got: Floats
    exact: Floats
    allowed: Floats
    excess: float
    error: float
    supported: float
    remark: str = ""
    target: int | None = None  # set if it covers only one of several
    condition: float = np.inf  # an estimate of κ(A)

    @property
    def failed(self) -> bool:
        return bool(self.excess > 1)

    @property
    def digits_right(self) -> float:
        return digits(self.error)

    @property
    def digits_supported(self) -> float:
        return digits(self.supported)


def digits(relative_error: float) -> float:
    return float(-np.log10(max(relative_error, 10**-ALL_DIGITS))) if relative_error < 1 else 0.0


def ratio(part: float | Floats, whole: float | Floats) -> Floats:
    """With 0/0 = 0, and infinite where `part` is not a number."""
    return np.where(part == 0, 0.0, np.where(np.isnan(part), np.inf, np.divide(part, whole)))


def compare(quantity: str, got: Floats, expected: Expected) -> Comparison | None:
    """None if no entry can be judged."""
    judged = np.isfinite(expected.allowed)
    if not judged.any():
        return None
    distance = np.abs(got - expected.exact)
    excess = np.where(judged, ratio(distance, expected.allowed), -1)
    errors, largest = ratio(distance, expected.scale), excess.max()
    allowed = ratio(expected.allowed, expected.scale)
    # Of the entries out of budget, report the one that lost the most digits.
    lost = np.where(excess > 1, ratio(np.minimum(errors, 1), allowed), -1)
    worst = (lost if largest > 1 else excess).argmax()
    error, supported = float(errors.flat[worst]), float(allowed.flat[worst])
    return Comparison(quantity, quantity, got, *expected[:2], float(largest), error, supported)
