"""From an enclosure of a fit's error to the bounds that users read. All rounding is outward.

Norms are scaled before they are squared. Once the minimiser is known to be unique, a column that is
zero, or constant beside an intercept, has the exact coefficient 0.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pyverify.data import Array
from pyverify.solvers.error_free import two_sum

from .balls import gamma
from .problem import CertifiedProblem

_UNDERFLOW = 2.0**-1060
_SIGNS = np.array([[-1.0], [1.0]])


def sum_above(a: Array, b: Array) -> Array:
    """The least float that is at least a + b."""
    total, lost = two_sum(a, b)
    return np.where(lost <= 0, total, np.nextafter(total, np.inf))


def sum_below(a: Array, b: Array) -> Array:
    return 0.0 - sum_above(-a, -b)


def norm_bounds(sizes: Array) -> tuple[float, float]:
    """Floats below and above the Euclidean norm of `sizes`, which are not negative."""
    largest = float(sizes.max())
    if largest == 0:
        return 0.0, 0.0
    scaled = sizes / largest
    norm, slack = math.sqrt(scaled @ scaled), gamma(len(sizes) + 8)
    return (
        math.nextafter(norm * (1 - slack) * largest, 0),
        math.nextafter(norm * (1 + slack) * largest, math.inf),
    )


@dataclass(frozen=True)
class Enclosure:
    """Each exact unknown is within `radius` of `fit + correction`."""

    n_slopes: int
    fit: Array
    correction: Array
    radius: Array
    norm_radius: float = np.inf
    """How far the slopes can be from there together, if that says more than `radius` does."""

    @staticmethod
    def around(
        problem: CertifiedProblem,
        fit: Array,
        correction: Array,
        radius: Array,
        norm_radius: float = np.inf,
    ) -> "Enclosure | None":
        """Add what is known exactly, now that the minimiser is unique. None after an overflow."""
        known, values = problem.known_exactly()
        steps, lost = two_sum(values, -fit)
        enclosure = Enclosure(
            problem.p,
            fit,
            np.where(known, steps, correction),
            np.where(known, abs(lost), radius),
            norm_radius,
        )
        figures = (correction, radius, *enclosure.intervals, enclosure.distance)
        return enclosure if np.isfinite(np.concatenate(figures)).all() else None

    @cached_property
    def intervals(self) -> tuple[Array, Array]:
        middle, lost = two_sum(self.fit, self.correction)
        # The low end is minus the high end of the mirror image.
        minus_low, high = sum_above(_SIGNS * middle, sum_above(_SIGNS * lost, self.radius))
        return 0.0 - minus_low, high

    @cached_property
    def errors(self) -> Array:
        """The most that each unknown of the fit can be wrong by."""
        return sum_above(abs(self.correction), self.radius)

    @cached_property
    def distance(self) -> tuple[float, float]:
        """Bounds on the Euclidean distance from the fit's slopes to the exact ones."""
        steps = abs(self.correction[: self.n_slopes])
        lower = norm_bounds(np.maximum(sum_below(steps, -self.radius[: self.n_slopes]), 0))[0]
        upper = norm_bounds(self.errors[: self.n_slopes])[1]
        if self.norm_radius < np.inf:
            below, above = np.array(norm_bounds(steps))
            lower = max(lower, float(sum_below(below, np.array(-self.norm_radius))))
            upper = min(upper, float(sum_above(above, np.array(self.norm_radius))))
        return lower, upper

    def is_tight(self) -> bool:
        """Whether more work would tell the user little more.

        The distance must be known to a tenth, or be below rounding. Each unknown must have its
        error known to a factor of 3, or ten digits proved.
        """
        lower, upper = self.distance
        rounding = 2.0**-52 * norm_bounds(abs(self.fit[: self.n_slopes]))[0]
        return upper <= max(1.1 * lower, rounding) + _UNDERFLOW and self.knows_each(2.0**-34)

    def knows_each(self, share: float) -> bool:
        """Whether each unknown's error is known to a factor of 3, or to this share of its size."""
        sizes, steps = abs(self.fit), abs(self.correction)
        if not sizes.all():
            sizes = np.where(sizes > 0, sizes, max(sizes.max(), steps.max()))
        return bool((self.radius <= np.maximum(steps / 2, share * sizes) + _UNDERFLOW).all())
