"""The singular value decomposition of a problem, from which every λ is cheap."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pyverify.data import Array, Indices
from pyverify.data.rows import require_loadable

from .centring import Centre
from .problem import RegressionProblem

UNIFORM = np.ones(1)
"""The roots of the columns' relative penalties, when these are all the same."""

_NEGLIGIBLE_PENALTY = 2.0**-100


class OutlierTerms(NamedTuple):
    """What a spectrum holds beside, if its origin is the mean of the rows other than outliers."""

    positions: Indices
    coordinates: Array
    """The outliers' rows of U, over their root weights."""
    origin_coordinates: Array
    """The same for the origin, which the outliers draw away from the mean of all rows."""
    origin_residual: Array
    """The origin's residual under least squares, for each target."""
    omitted: Array
    """The outliers' squared lengths in the directions that `Spectrum.left` omits."""
    residual_coordinates: Callable[[Array], Array]
    """Uᵀ(y − Xβ), with a column of β for each λ and target. Outliers cancel exactly in it."""


@dataclass(frozen=True, eq=False)
class Spectrum:
    """Z = U·diag(d)·Vᵀ, for Z the centred and weighted X with its columns divided by `scales`."""

    origin: Centre
    scales: Array
    d: Array
    """The positive singular values, largest first."""
    c: Array
    """Uᵀy, one column per target."""
    rotate: Callable[[Array], Array]
    """Multiplies by V, which for wide data is as large as X and is formed only if need be."""
    project: Callable[[Array], Array]
    """Multiplies by Vᵀ."""
    condition: float
    """How far rounding errors can have grown in a solution; infinite if that is not known."""
    unexplained: Array | None = None
    """The least residual sum of squares, if it is known without another pass."""
    left: Array | None = None
    """For wide data, U by row of positive weight, completed to a basis of the centred vectors."""
    left_y: Array | None = None
    """y in that basis."""
    unpenalised: int = 0
    """How many of the first singular values stand for directions that have no penalty."""
    outliers: OutlierTerms | None = None

    @property
    def gram_condition(self) -> float:
        """`condition` if the factors came from a Gram matrix, and else 0."""
        return self.condition if self.condition < np.inf else 0.0

    @cached_property
    def V(self) -> Array:
        require_loadable(len(self.d), len(self.scales))
        return self.rotate(np.eye(len(self.d)))

    def roots(self, lams: Array) -> Array:
        """√(d² + λ), which does not overflow or vanish, with d along a new first axis."""
        return np.hypot.outer(self.d, np.sqrt(lams))

    def kept(self, lams: Array) -> Array:
        """The shrinkage factors d²/(d² + λ)."""
        return (self.d[:, None] / self.roots(lams)) ** 2

    def removed(self, lams: Array) -> Array:
        """λ/(d² + λ), without the cancellation of 1 − kept."""
        return (np.sqrt(lams) / self.roots(lams)) ** 2

    def relative_removed(self, lams: Array) -> Array:
        """λ/(d² + λ) over its largest value, which has a limit at λ = 0."""
        roots = self.roots(lams)
        return (roots[-1:] / roots) ** 2

    def gain(self, lams: Array) -> Array:
        """d/(d² + λ)."""
        roots = self.roots(lams)
        return self.d[:, None] / roots / roots

    def coefs(self, lams: Array) -> Array:
        """The coefficients for each λ, in the units of the data, with shape (λ, column, target)."""
        (r, k), size = self.c.shape, len(lams)
        coordinates = self.gain(lams)[:, :, None] * self.c[:, None, :]
        coefs = self.rotate(coordinates.reshape(r, size * k)) / self.scales[:, None]
        if self.outliers:
            coefs += self.correction(coefs, np.repeat(lams, k), np.tile(self.c, size))
        return coefs.reshape(-1, size, k).transpose(1, 0, 2)

    def correction(self, coef: Array, lams: Array, c: Array) -> Array:
        """The step that gives the residuals of a fit to `c` the coordinates that they should have.

        Outliers can hold a coefficient near 0 while they leave others free. Rotating by V errs by
        ε‖β‖, which swamps that coefficient, but shows in the outliers' residuals.
        """
        assert self.outliers is not None
        excess = self.outliers.residual_coordinates(coef) - self.removed(lams) * c
        return self.rotate(self.gain(lams) * excess) / self.scales[:, None]

    def origin_residuals(self, lams: Array) -> Array:
        """y − ŷ at the origin, by λ and target. It is 0 unless there are outliers."""
        if self.outliers is None:
            return np.zeros((len(lams), self.c.shape[1]))
        shrunk = (self.removed(lams).T * self.outliers.origin_coordinates) @ self.c
        return self.outliers.origin_residual + shrunk

    def outside(self, gamma: Array) -> Array:
        """The part of each column of `gamma` that the data say nothing about."""
        if len(self.d) == len(self.scales):
            return np.zeros_like(gamma)
        # Twice, since what rounding leaves the first time may be divided by a tiny λ.
        rest = gamma - self.rotate(self.project(gamma))
        return rest - self.rotate(self.project(rest))

    def shrunk_away(self, beta: Array, lams: Array) -> Array:
        """λA⁻¹β: what ridge takes off β, when fitted to Xβ."""
        gamma = self.scales[:, None] * beta
        inside = self.rotate(self.removed(lams) * self.project(gamma))
        return (inside + self.outside(gamma)) / self.scales[:, None]


def penalty_scales(
    problem: RegressionProblem, deviations: Array, roots: Array, norms: Array
) -> tuple[Array, Indices]:
    """The divisor that gives each column the same penalty, and which columns have no penalty.

    Those get a penalty far below rounding. The factorisations do not mind the scaling, and the
    limit is the right one: among dependent unpenalised columns, the solution of least norm.
    """
    units = deviations if problem.standardize else np.ones(problem.p)
    scales = units * roots
    free = np.flatnonzero((scales == 0) & (norms > 0))
    scales[scales == 0] = 1
    if len(free):
        units = np.where(units > 0, units, 1)[free]
        others = np.delete(norms / scales, free).max(initial=1.0)
        scales[free] = units * ((norms[free] / units).min() / others * _NEGLIGIBLE_PENALTY)
    return scales, free


def count_unpenalised(d: Array, norms: Array, free: Indices) -> int:
    return int((d > norms[free].min() * np.sqrt(_NEGLIGIBLE_PENALTY)).sum()) if len(free) else 0
