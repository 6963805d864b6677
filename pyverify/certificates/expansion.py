"""An objective's value, gradient and Hessian at one point, with bounds on their rounding errors.

Everything is for half the objective. A point has a row for each linear predictor, which holds the
slopes β and then b + centre·β.

The error of `losses.exp` and the rounding of zᵢθ count as a change of at most ε in each linear
predictor η. That adds at most 2ε(Σ wᵢℓᵢ″)^½ to the gradient, in the norm of the Hessian's inverse.
By Cauchy–Schwarz the other roundings change entry j of the gradient by at most γₖ times the
weighted norms of column j and of the residuals. An `accurate` expansion uses `slices`, which takes
the length of the sums out of k.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyverify.data import Array, Block, Indices
from pyverify.errors import InputError
from pyverify.solvers.sums import gram_matrix

from .balls import TINY, Ball, gamma, power_of_two_above, up
from .blocks import centred_with_ones
from .losses import EXP_ERROR, LOSSES, Loss, Terms
from .objective import Objective
from .observations import Observations
from .slices import Sliced

Mask = NDArray[np.bool_]


class Hessian(NamedTuple):
    """Of the loss alone, in some columns; all those of one predictor come before the next's."""

    matrix: Array
    columns: Indices
    point: Array
    eta_error: float
    depth: int
    """The most additions that lie between an entry and one of its terms."""


class Expansion(NamedTuple):
    """The exact expansion, but for `error`, of the loss with each η off by at most `eta_error`."""

    point: Array
    eta_error: float
    loss: float
    gradient: Array
    """Of the loss and the ridge penalty."""
    error: Array
    root_trace: float
    """Bounds the root of Σ wᵢ·trace(ℓᵢ″)."""
    hessian: Hessian
    """Perhaps taken at an earlier point."""

    @property
    def noise(self) -> float:
        """What the error in η can add to the gradient, in the norm of the Hessian's inverse."""
        return float(up(2 * self.eta_error * self.root_trace))


class _Sums(NamedTuple):
    totals: Array
    """The loss, Σ w·trace(ℓ″), and Σ w·size²."""
    gradient: Any
    hessian: Any
    depth: int

    def merge(self, other: "_Sums") -> "_Sums":
        return _Sums(
            self.totals + other.totals,
            self.gradient + other.gradient,
            self.hessian + other.hessian,
            max(self.depth, other.depth) + 1,
        )


class ConvexProblem:
    """An objective on some data, in the shifted unknowns."""

    def __init__(self, observations: Observations, objective: Objective) -> None:
        self.observations, self.objective, self.loss = (
            observations,
            objective,
            LOSSES[objective.loss],
        )
        _require_response(observations, objective.loss)
        p, spread = observations.p, observations.spread
        self.centre = observations.centre[:-1] * objective.intercept
        self.extents = up(observations.extents(self.centre))
        sizes = spread.about_centre[:-1] + abs(observations.centre[:-1] - self.centre)
        self.norms = up(up(sizes) * np.sqrt(up(observations.weight)) + np.sqrt(TINY) * self.extents)
        """Bounds the weighted norm of each shifted column."""
        scales, self.penalty_error = np.ones(p), np.full(p + 1, gamma(8))
        """`penalty_error` bounds the relative error of each column's penalties."""
        if objective.standardize:
            varies = ~observations.constant[:p]
            absorbed = objective.intercept | (observations.summary.low[:p] == 0)
            scales = np.where(varies, spread.deviation[:p], absorbed)
            cancelled = np.where(varies, spread.about_centre[:p] / scales, 0)
            self.penalty_error[:p] += 8 * spread.rounding * cancelled**2
            exposed = np.where(varies, np.maximum(self.extents[:p], 1) / scales, 0)
            self.penalty_error[:p] += (
                TINY * exposed
            ) ** 2 / observations.weight  # for underflow in a variance
        self.l2 = np.append(objective.lam * scales * scales, 0)
        self.l1 = np.append(objective.l1 * scales / 2, 0)
        self.signed = np.append(np.full(p, objective.positive), False)
        """Which unknowns may not be negative."""
        self.kinked = (self.l1 > 0) | self.signed
        self.reach = 0.0 if observations.offset is None else float(abs(observations.offset).max())

    def shift(self, fit: Array) -> Array:
        point = fit.copy()
        point[:, -1] += fit @ self.centre
        return point

    def value(self, at: Expansion) -> float:
        point = at.point
        return at.loss + float((self.l2 * point * point / 2 + self.l1 * abs(point)).sum())

    def drift(self, step: Array) -> float:
        """Bounds the logarithm of the factor by which a step changes the curvature."""
        return float(self.loss.growth and up(self.loss.growth * (abs(step) @ self.extents).max()))

    def kink(self, point: Array) -> tuple[Array, Array]:
        """The least and the greatest subgradient of the lasso penalty and the constraint."""
        at_zero = np.where(self.signed, -np.inf, -self.l1)
        return np.where(point > 0, self.l1, at_zero), np.where(point < 0, -self.l1, self.l1)

    def subgradient(self, point: Array, gradient: Array) -> Array:
        """The objective's smallest subgradient, given the gradient of its smooth part."""
        return gradient + np.clip(-gradient, *self.kink(point))

    def expand(
        self, point: Array, hessian: Hessian | Indices, *, accurate: bool = False
    ) -> Expansion:
        """One pass over the rows. `hessian` is one to keep, or the columns of a new one."""
        columns = None if isinstance(hessian, Hessian) else hessian
        scales = power_of_two_above(self.extents) if accurate else None
        summarise = partial(_sums, self.loss, self.centre, point, columns, scales)
        sums = self.observations.sum_with_offset(summarise, _Sums.merge)
        loss, root_trace, size = sums.totals

        largest = up((abs(point) @ self.extents).max() + self.reach)
        terms = int(np.count_nonzero(point, axis=1).max())
        eta_error = float(up(gamma(terms + 20) * largest + self.loss.growth * EXP_ERROR))
        underflow = up(TINY * (1 + self.observations.weight))
        roundings = 2 * len(point) + 12 + (0 if accurate else sums.depth)
        error = up(up(gamma(roundings) * np.sqrt(up(size + underflow))) * self.norms)
        gradient = sums.gradient
        if accurate:
            gradient, error = gradient.hi, error + gradient.error()
        ridge = self.l2 * point
        penalties = self.penalty_error * up(abs(ridge) + self.l1)
        error = up(error + underflow * self.extents + penalties + gamma(3) * abs(gradient))
        if not isinstance(hessian, Hessian):
            hessian = Hessian(sums.hessian, hessian, point, eta_error, sums.depth)
        root = float(up(np.sqrt(up(root_trace + underflow))))
        return Expansion(point, eta_error, loss, gradient + ridge, error, root, hessian)


def _require_response(observations: Observations, loss: str) -> None:
    low, high = observations.summary.low[-1], observations.summary.high[-1]
    if loss == "logistic" and not 0 <= low <= high <= 1:
        raise InputError(f"a logistic model needs y from 0 to 1, not from {low:g} to {high:g}")
    if loss == "poisson" and low < 0:
        raise InputError(f"a Poisson model needs y to be at least 0, and it has {low:g}")


def _sums(
    loss: Loss,
    centre: Array,
    point: Array,
    columns: Indices | None,
    scales: Array | None,
    block: Block,
) -> _Sums:
    Z, y = centred_with_ones(block.X, centre), block.y[:, 0]
    w = np.ones(len(y)) if block.weights is None else block.weights
    eta = np.ascontiguousarray((Z @ point.T).T)
    if block.y.shape[1] == 2:
        eta += block.y[:, 1]
    terms = loss.terms(eta, y)
    parts = terms.value, terms.curvature, terms.size * terms.size
    totals = np.array([(part @ w).sum() for part in parts])
    gradient: Any
    if scales is None:
        gradient = (terms.slope * w) @ Z
    else:
        sliced = Sliced.of(Z, scales)
        balls = [sliced.transposed_times(Ball.exact(slope * w)) for slope in terms.slope]
        gradient = Ball(*np.stack([(ball.hi, ball.lo, ball.radius) for ball in balls], axis=1))
    if columns is None:
        return _Sums(totals, gradient, 0.0, len(y))
    chosen = Z if len(columns) == Z.shape[1] else Z[:, columns]
    return _Sums(totals, gradient, _hessian(chosen, w, terms), len(y))


def _hessian(Z: Any, w: Array, terms: Terms) -> Array:
    def gram(weights: Array) -> Array:
        rooted = Z if (weights == 1).all() else Z * np.sqrt(weights)[:, None]
        return gram_matrix(rooted)

    if terms.shares is None:
        return gram(w * terms.curvature[0])
    classes, q = len(terms.shares), Z.shape[1]
    blocks = np.empty((classes, q, classes, q))
    for k in range(classes):
        blocks[k, :, k] = gram(w * terms.curvature[k])
        for other in range(k):
            product = -gram(w * (terms.shares[k] * terms.shares[other]))
            blocks[k, :, other] = blocks[other, :, k] = product
    return blocks.reshape(classes * q, classes * q)
