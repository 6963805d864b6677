"""Numbers of twice float64's precision, each with a guaranteed radius. Write u for U = 2⁻⁵³.

A number is hi + lo with |lo| ≤ u|hi|. Two-sum and two-product give the rounding error of the high
parts exactly. What remains is at most 3u²(|a| + |b|) for a sum and 8u²|ab| for a product; the code
allows 8u² and 16u².

Each radius in this package is a sum of products of numbers that are not negative. It is computed
with ordinary rounding and passed through `up` before it is multiplied by anything else. The factor
there covers 2³² roundings, and the term covers every underflow in the value and in the radius.
Overflow leaves an infinity or a NaN, and the caller discards such a result. Data so tiny that the
term matters, or so huge that they overflow, get the exact bound.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyverify.data import Array
from pyverify.solvers.error_free import two_product, two_sum

U = 2.0**-53
"""The largest relative error of one rounding, underflow aside."""
TINY = 2.0**-500
"""Far more than all the underflows in one sum can lose, and its square does not underflow."""


def up(x: Any) -> Any:
    """An upper bound on the exact value of x, a rounded sum of products of two numbers ≥ 0."""
    return x * (1 + 2.0**-20) + TINY


def down(x: Any) -> Any:
    """The lower bound that matches `up`."""
    return x * (1 - 2.0**-20) - TINY


def gamma(roundings: int) -> float:
    """Bounds the relative error that so many roundings in a row can leave."""
    return 1.01 * roundings * U


def power_of_two_above(x: Any) -> Any:
    """At least x ≥ 0, and at least TINY."""
    if isinstance(x, float) and x < 2.0**1023:  # NumPy is slow on one number
        return math.ldexp(1.0, math.frexp(max(x, TINY))[1])
    return np.ldexp(1.0, np.frexp(np.maximum(x, TINY))[1]) + 0 * x  # frexp would hide a NaN


@dataclass(frozen=True, slots=True)
class Ball:
    """Real numbers within `radius` of hi + lo, where |lo| ≤ U·|hi|."""

    hi: Array
    lo: Array
    radius: Array

    @staticmethod
    def exact(values: Array) -> "Ball":
        zeros = np.zeros(np.shape(values))
        return Ball(values, zeros, zeros)

    def __getitem__(self, index: Any) -> "Ball":
        return Ball(self.hi[index], self.lo[index], self.radius[index])

    def __add__(self, other: "Ball") -> "Ball":
        total, lost = two_sum(self.hi, other.hi)
        rounding = 8 * U * U * (abs(self.hi) + abs(other.hi))
        return Ball(
            *two_sum(total, lost + (self.lo + other.lo)), up(self.radius + other.radius + rounding)
        )

    def __sub__(self, other: "Ball") -> "Ball":
        return self + Ball(-other.hi, -other.lo, other.radius)

    def __mul__(self, other: "Ball") -> "Ball":
        product, lost = two_product(self.hi, other.hi)
        spread = (abs(self.hi) + self.radius) * other.radius + self.radius * abs(other.hi)
        return Ball(
            *two_sum(product, lost + (self.hi * other.lo + self.lo * other.hi)),
            up(spread + 16 * U * U * abs(product)),
        )

    def reciprocal(self) -> "Ball":
        """1/x = q(1 + e + e²/(1 − e)) for a guess q and e = 1 − qx."""
        guess, one = Ball.exact(1 / self.hi), Ball.exact(np.ones_like(self.hi))
        defect = one - guess * self
        size = defect.magnitude()
        tail = np.where(size < 0.5, up(2 * size * size), np.inf)
        return guess * (one + Ball(defect.hi, defect.lo, up(defect.radius + tail)))

    def error(self) -> Any:
        """How far the numbers can be from `hi` alone."""
        return up(abs(self.lo) + self.radius)

    def magnitude(self) -> Any:
        return up(abs(self.hi) + self.radius)
