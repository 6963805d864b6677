"""An objective's value, gradient and Hessian at one point, with bounds on their rounding errors.

Everything is for half the objective. A point has a row for each linear predictor, which holds the
slopes β and then b + centre·β. docs/trust.md derives the constants.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyverify.data import Array, Block, Indices, dense
from pyverify.errors import InputError

from .balls import TINY, Ball, gamma, power_of_two_above, up
from .design import Design, shifted
from .losses import EXP_ERROR, LOSSES, Loss, Terms
from .objective import Objective
from .slices import Sliced

Mask = NDArray[np.bool_]


class Hessian(NamedTuple):
    """Of the loss alone, in some columns; all those of one predictor come before the next's."""

    matrix: Array
    columns: Indices
    point: Array
    blur: float
    depth: int
    """The most additions that lie between an entry and one of its terms."""


class Expansion(NamedTuple):
    """The exact expansion, but for `error`, of the loss with each η changed by at most `blur`."""

    point: Array
    blur: float
    loss: float
    gradient: Array
    """Of the loss and the ridge penalty."""
    error: Array
    mass: float
    """Bounds the root of Σ wᵢ·trace(ℓᵢ″)."""
    hessian: Hessian
    """Perhaps taken at an earlier point."""

    @property
    def noise(self) -> float:
        """What the blur can add to the gradient, in the norm of the Hessian's inverse."""
        return float(up(2 * self.blur * self.mass))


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


class Convex:
    """An objective on some data, in the shifted unknowns."""

    def __init__(self, design: Design, objective: Objective) -> None:
        self.design, self.objective, self.loss = design, objective, LOSSES[objective.loss]
        _require_response(design, objective.loss)
        p, spread = design.p, design.spread
        self.centre = design.centre[:-1] * objective.intercept
        self.extents = up(design.extents(self.centre))
        sizes = spread.about_centre[:-1] + abs(design.centre[:-1] - self.centre)
        self.norms = up(up(sizes) * np.sqrt(up(design.weight)) + np.sqrt(TINY) * self.extents)
        """Bounds the weighted norm of each shifted column."""
        scales, self.doubt = np.ones(p), np.full(p + 1, gamma(8))
        """`doubt` bounds the relative error of each column's penalties."""
        if objective.standardize:
            varies = ~design.idle[:p]
            absorbed = objective.intercept | (design.survey.low[:p] == 0)
            scales = np.where(varies, spread.deviation[:p], absorbed)
            cancelled = np.where(varies, spread.about_centre[:p] / scales, 0)
            self.doubt[:p] += 8 * spread.rounding * cancelled**2
            exposed = np.where(varies, np.maximum(self.extents[:p], 1) / scales, 0)
            self.doubt[:p] += (TINY * exposed) ** 2 / design.weight  # for underflow in a variance
        self.l2 = np.append(objective.lam * scales * scales, 0)
        self.l1 = np.append(objective.l1 * scales / 2, 0)
        self.signed = np.append(np.full(p, objective.positive), False)
        """Which unknowns may not be negative."""
        self.kinked = (self.l1 > 0) | self.signed
        self.reach = 0.0 if design.offset is None else float(abs(design.offset).max())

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
        sums = self.design.sum_with_offset(summarise, _Sums.merge)
        loss, mass, size = sums.totals

        largest = up((abs(point) @ self.extents).max() + self.reach)
        terms = int(np.count_nonzero(point, axis=1).max())
        blur = float(up(gamma(terms + 20) * largest + self.loss.growth * EXP_ERROR))
        underflow = up(TINY * (1 + self.design.weight))
        roundings = 2 * len(point) + 12 + (0 if accurate else sums.depth)
        error = up(up(gamma(roundings) * np.sqrt(up(size + underflow))) * self.norms)
        gradient = sums.gradient
        if accurate:
            gradient, error = gradient.hi, error + gradient.error()
        ridge = self.l2 * point
        penalties = self.doubt * up(abs(ridge) + self.l1)
        error = up(error + underflow * self.extents + penalties + gamma(3) * abs(gradient))
        if not isinstance(hessian, Hessian):
            hessian = Hessian(sums.hessian, hessian, point, blur, sums.depth)
        root = float(up(np.sqrt(up(mass + underflow))))
        return Expansion(point, blur, loss, gradient + ridge, error, root, hessian)


def _require_response(design: Design, loss: str) -> None:
    low, high = design.survey.low[-1], design.survey.high[-1]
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
    Z, y = shifted(block.X, centre), block.y[:, 0]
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
        return dense(rooted.T @ rooted)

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
