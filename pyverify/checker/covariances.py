"""The covariance functions of Gaussian processes, as a solver describes them in JSON."""

import functools
import math
import operator
from dataclasses import dataclass

import numpy as np

from pyverify import exact
from pyverify.errors import InputError
from pyverify.exact.balls import Balls, balls
from pyverify.exact.rational import Rationals

from .budget import norms
from .problem import Floats, Problem
from .protocol import as_numbers, as_text

# Each one's parameters, with their defaults.
KINDS = {
    "rbf": {"length_scale": 1.0},
    "matern": {"length_scale": 1.0, "nu": 1.5},
    "dot-product": {"sigma_0": 0.0},
    "constant": {"value": 1.0},
    "white": {"value": 1.0},
}
COMBINATIONS = {"sum": operator.add, "product": operator.mul}


@dataclass(frozen=True, eq=False)
class Covariance:
    name: str
    numbers: dict[str, Floats]
    parts: tuple["Covariance", ...] = ()

    @classmethod
    def read(cls, value: object, problem: Problem) -> "Covariance":
        if not isinstance(value, dict):
            raise ValueError('it must be like {"name": "rbf", "length_scale": 1}')
        name, parts = str(value.get("name")), value.get("parts")
        if name in COMBINATIONS and isinstance(parts, list) and parts:
            return cls(name, {}, tuple(cls.read(part, problem) for part in parts))
        if name not in KINDS or not set(value) <= {"name", *KINDS[name]}:
            known = "; ".join(f"{kind} ({', '.join(keys)})" for kind, keys in KINDS.items())
            raise InputError(
                f"there is no right answer for {as_text(value)}. The covariance functions are "
                f"{known}; and the sum or product of some parts"
            )
        numbers = {k: as_numbers(value.get(k, usual)).squeeze() for k, usual in KINDS[name].items()}
        for key, number in numbers.items():
            shapes = ((), problem.X.shape[1:]) if key == "length_scale" else ((),)
            if number.shape not in shapes or not (number >= 0).all():
                raise InputError(f"the covariance function's {key} cannot be {as_text(number)}")
        return cls(name, numbers)

    def fits(self, columns: int) -> bool:
        scales = self.numbers.get("length_scale", 1.0)
        return np.size(scales) in (1, columns) and all(part.fits(columns) for part in self.parts)

    def __call__(self, A: Rationals, B: Rationals) -> Balls:
        """White noise lies only between a set of rows and that very object."""
        numbers = self.numbers
        if self.parts:
            return functools.reduce(COMBINATIONS[self.name], (part(A, B) for part in self.parts))
        if "length_scale" in numbers:
            nu = float(numbers.get("nu", math.inf))
            return exact.matern_kernel(A, B, length_scale=numbers["length_scale"], nu=nu)
        if self.name == "dot-product":
            return balls(exact.linear_kernel(A, B) + exact.rational(numbers["sigma_0"]) ** 2)
        white = np.eye(len(A), len(B)) * (A is B)
        return balls(numbers["value"] * (white if self.name == "white" else np.ones_like(white)))

    def sizes(self, A: Floats, B: Floats) -> Floats:
        """That against which each entry is rounded."""
        if self.parts:
            sizes = (part.sizes(A, B) for part in self.parts)
            return functools.reduce(COMBINATIONS[self.name], sizes)
        if "value" in self.numbers:
            return np.full((len(A), len(B)), self.numbers["value"])
        if self.name == "dot-product":
            return np.asarray(np.outer(norms(A, 1), norms(B, 1)) + self.numbers["sigma_0"] ** 2)
        # A squared distance may be found as ‖a‖² + ‖b‖² − 2a·b.
        A, B = A / self.numbers["length_scale"], B / self.numbers["length_scale"]
        return np.asarray(1 + (norms(A, 1)[:, None] + norms(B, 1)) ** 2)
