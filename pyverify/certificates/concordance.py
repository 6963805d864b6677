"""How far the minimiser can be from a point with a small subgradient, as docs/trust.md proves."""

from typing import NamedTuple

import numpy as np

from pyverify.data import Array

from .balls import TINY, down, gamma, power_of_two_above, up
from .expansion import Convex, Expansion, Mask
from .inverse import Inverse
from .newton import covered, restricted

MAX_DRIFT = 0.25
"""While the curvature changes by at most e to this power, it changes by less than a half."""
_WIDENINGS = 3


class Nearness(NamedTuple):
    """What is proved of one point."""

    radius: Array | None
    """How far each unknown of the minimiser is from it. None if there may be several."""
    gap: float
    """How far half the objective is above its least value."""
    predictions: float = 0.0
    """With no radius: how far the predictions are from a minimiser's, in root mean square."""


def by_curvature(problem: Convex, at: Expansion, free: Mask) -> Nearness | None:
    """Proves that there is one minimiser over the `free` unknowns, and says where."""
    blur = problem.loss.growth * (at.blur + at.hessian.blur)
    if not up(problem.drift(at.point - at.hessian.point) + blur) <= MAX_DRIFT:
        return None
    low, high = problem.kink(at.point)
    room = down(np.minimum(high + at.gradient, -at.gradient - low))
    moving = free & ~(room > at.error)
    # The curvature of a column is at most its weighted norm, or its extent times the mass.
    columns = problem.norms if problem.loss.growth == 0 else up(2 * problem.extents * at.mass)
    for _ in range(_WIDENINGS):
        if (covered(at.hessian, moving) != moving).any():
            return None
        if (found := _within(problem, at, moving)) is None:
            return None
        radius, decrement, distance = found
        # The other unknowns are zero, and stay so if their gradient cannot leave the kink.
        change = up(at.error + columns * up(2 * distance + at.noise))
        if not (unsure := free & ~moving & ~(room > change)).any():
            return Nearness(radius, float(up(decrement * distance)))
        moving |= unsure
    return None


def _within(problem: Convex, at: Expansion, moving: Mask) -> tuple[Array, float, float] | None:
    """With the others fixed: each unknown's radius, the Newton decrement δ, and δ/(1 − κδ)."""
    radius, size, growth = np.zeros(moving.shape), int(moving.sum()), problem.loss.growth
    if size == 0:
        return radius, 0.0, 0.0
    extents, l2_error = (
        np.broadcast_to(values, moving.shape)[moving]
        for values in (problem.extents, up(problem.l2 * problem.doubt))
    )
    M = restricted(problem, at.hessian, moving)
    scales = 1 / power_of_two_above(np.sqrt(up(M.diagonal() + l2_error)))
    M *= scales
    M *= scales[:, None]
    extents = up(extents * scales)
    underflow = up(TINY * (1 + problem.design.weight) * extents.sum()) * extents
    roundings = at.hessian.depth + size + 4 * len(moving) + 20
    doubt = up(gamma(roundings) * size + up(l2_error * scales) * scales + underflow)
    inverse = Inverse.of(M, doubt)
    if inverse is None or not inverse.proved:
        return None

    R, sizes, contraction = inverse
    staleness = 2.0 if growth else 1.0
    reach = up(np.sqrt(staleness * up(sizes.diagonal() + 2 * contraction * sizes.max(axis=0))))
    g = problem.subgradient(at.point, at.gradient)[moving] * scales
    step = R @ g
    slack = up(2 * gamma(size) * up(sizes @ abs(g)))
    slack = up(slack + contraction * up(2 * (abs(step) + slack).max()))
    known = up(np.sqrt(staleness * up(abs(g @ step) + abs(g) @ slack)))
    decrement = float(up(known + up(at.error[moving] * scales) @ reach + at.noise))
    drift = float(growth and up(up(growth * (extents @ reach)) * decrement))
    if not drift <= MAX_DRIFT or not decrement < np.inf:
        return None
    distance = float(up(decrement / (1 - drift)))
    radius[moving] = up(up(distance * reach) * scales)
    return radius, decrement, distance


def by_lasso_penalty(problem: Convex, at: Expansion, free: Mask) -> Nearness | None:
    """For the squared loss. No minimiser has a lasso penalty above this point's objective."""
    l1 = down(problem.l1 * (1 - problem.doubt))[:-1]
    if problem.loss.growth or not (l1 > 0).all():
        return None
    weight = problem.design.weight
    g = np.where(free, up(abs(problem.subgradient(at.point, at.gradient)) + at.error), 0)[0]
    residuals = up(np.sqrt(up(2 * at.loss + TINY * weight)) + at.noise)
    sizes = abs(at.point[0])
    penalty = up(up(up(problem.l2 * sizes) + problem.l1) * (1 + problem.doubt)) @ sizes
    worst = up((up(g[:-1] + g[-1] * problem.extents[:-1]) / l1).max())
    linear = up(worst * up(residuals * residuals + 2 * penalty))
    level = up(at.noise + g[-1] / np.sqrt(weight))
    predictions = float(up(up(2 * level + np.sqrt(2 * linear)) / np.sqrt(weight)))
    return Nearness(None, float(up(linear + level * level)), predictions)


def excess(problem: Convex, fit: Array, at_fit: Expansion, point: Array, near: Nearness) -> float:
    """Bounds how far the whole objective at `fit` is above its least value.

    By convexity, f(fit) − f(point) is at most any subgradient at `fit` times fit − point.
    """
    shifting = np.zeros_like(fit)
    shifting[:, -1] = up(gamma(fit.shape[1] + 1) * up(abs(fit) @ abs(problem.centre)))
    shifting[:, -1] += gamma(1) * abs(at_fit.point[:, -1])
    blur = up(at_fit.blur + shifting.max())
    if (fit[:, problem.signed] < 0).any() or problem.loss.growth * blur > MAX_DRIFT:
        return np.inf
    step, g = at_fit.point - point, problem.subgradient(at_fit.point, at_fit.gradient)
    sizes = up(abs(step) + shifting)
    rounding = up(at_fit.error + gamma(step.size + 2) * abs(g))
    blurred = up(up(8 * blur * at_fit.mass) * at_fit.mass) * up(sizes @ problem.extents).max()
    rest = up((rounding * sizes + abs(g) * shifting).sum() + blurred + near.gap)
    total = float(up(2 * (max((g * step).sum(), 0) + rest)))
    return total if total < np.inf else np.inf
