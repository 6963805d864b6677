"""How far the minimiser can be from a point with a small subgradient.

Let f be half the objective: Σ wᵢℓᵢ(zᵢθ), half the ridge penalty, and a convex part for the lasso
penalty and the constraint. The logistic and Poisson losses have ℓ″(η + s) ≥ exp(−|s|)ℓ″(η). So does
the multinomial one, with the range of s over the classes for |s|. At a point t, let N(v)² = vᵀHv
for the Hessian H of the smooth part, and let g be a subgradient. Suppose that |g·v| ≤ δN(v) and
|zᵢv| ≤ κN(v) for all v, where κ = 0 for the squared loss. Along a ray t + sv with N(v) = 1 the
curvature is at least exp(−κs), so the slope is at least −δ + (1 − exp(−κs))/κ ≥ −δ + s/(1 + κs).
If κδ < 1, this is positive beyond r = δ/(1 − κδ). So there is exactly one minimiser, N(θ̂ − t) ≤ r,
|θ̂ⱼ − tⱼ| ≤ hⱼr for any hⱼ ≥ √(H⁻¹)ⱼⱼ, and f(t) − min f ≤ δr.

H is scaled and inverted as in `fast`. With αⱼ < ½, (M*⁻¹)ⱼⱼ ≤ |Rⱼⱼ| + 2αⱼ maxₖ|Rₖⱼ|, and gᵀM*⁻¹g is
bounded from Rg likewise. κ is Σ hⱼ maxᵢ|zᵢⱼ|, doubled for several classes. H may have been summed
at an earlier point: the predictors must have moved by at most ⅛ since, their rounding included, and
H⁻¹ is doubled to cover that. κδ must be at most ⅛ too.

The theorem is applied to the unknowns that are not 0, or whose gradient is near the threshold. Each
other gradient changes by at most 2r times its column's norm under the curvature. If it stays
strictly within the threshold, that coefficient is exactly 0, and the minimiser is unique among all.

With many ridge-penalised slopes, hⱼ = 1/√λⱼ, and only the intercepts' Hessian is summed. Their hⱼ
is multiplied by 1 + 2(Σ wᵢℓᵢ″)^½(Σ maxᵢ zᵢⱼ²/λⱼ)^½, which bounds what the slopes can cancel.

If a lasso's active columns are dependent, no minimiser's lasso penalty exceeds f(t). With
v = θ̂ − t that bounds g·v, and ½‖Zv‖² ≤ −g·v then bounds the predictions.
"""

from typing import NamedTuple

import numpy as np

from pyverify.data import Array

from .balls import TINY, down, gamma, power_of_two_above, up
from .expansion import ConvexProblem, Expansion, Mask
from .inverse import Inverse
from .newton import covered, restricted

MAX_DRIFT = 0.125
"""While the curvature changes by at most e to this power, the factors of 2 below cover it."""
_WIDENINGS = 3


class ErrorBound(NamedTuple):
    """What is proved of one point."""

    radius: Array | None
    """How far each unknown of the minimiser is from it. None if there may be several."""
    gap: float
    """How far half the objective is above its least value."""
    predictions: float = 0.0
    """With no radius: how far the predictions are from a minimiser's, in root mean square."""


def by_curvature(problem: ConvexProblem, at: Expansion, free: Mask) -> ErrorBound | None:
    """Proves that there is one minimiser over the `free` unknowns, and says where."""
    if not _is_current(problem, at):
        return None
    low, high = problem.kink(at.point)
    margin = down(np.minimum(high + at.gradient, -at.gradient - low))
    moving = free & ~(margin > at.error)
    # The curvature of a column is at most its weighted norm, or its extent times `root_trace`.
    columns = problem.norms if problem.loss.growth == 0 else up(2 * problem.extents * at.root_trace)
    for _ in range(_WIDENINGS):
        if (covered(at.hessian, moving) != moving).any():
            return None
        curvature = _curvature(problem, at, moving)
        if curvature is None or (distance := _distance(problem, curvature)) is None:
            return None
        # The other unknowns are zero, and stay so if their gradient cannot leave the kink.
        change = up(at.error + columns * up(2 * distance + at.noise))
        if not (unsure := free & ~moving & ~(margin > change)).any():
            return _error_bound(curvature, distance)
        moving |= unsure
    return None


class _Curvature(NamedTuple):
    """Of some unknowns, with the others fixed."""

    reach: Array
    """Bounds the root of each diagonal entry of the Hessian's inverse."""
    decrement: float
    """Bounds the subgradient in the norm of that inverse."""


def _curvature(problem: ConvexProblem, at: Expansion, moving: Mask) -> _Curvature | None:
    reach, size = np.zeros(moving.shape), int(moving.sum())
    if size == 0:
        return _Curvature(reach, 0.0)
    extents, l2_error = (
        np.broadcast_to(values, moving.shape)[moving]
        for values in (problem.extents, up(problem.l2 * problem.penalty_error))
    )
    M = restricted(problem, at.hessian, moving)
    scales = 1 / power_of_two_above(np.sqrt(up(M.diagonal() + l2_error)))
    M *= scales
    M *= scales[:, None]
    extents = up(extents * scales)
    underflow = up(TINY * (1 + problem.observations.weight) * extents.sum()) * extents
    roundings = at.hessian.depth + size + 4 * len(moving) + 20
    row_errors = up(gamma(roundings) * size + up(l2_error * scales) * scales + underflow)
    inverse = Inverse.of(M, row_errors)
    if inverse is None or not inverse.proved:
        return None

    R, sizes, contraction = inverse
    staleness = 2.0 if problem.loss.growth else 1.0
    diagonal = up(sizes.diagonal() + 2 * contraction * sizes.max(axis=0))
    reach[moving] = up(up(np.sqrt(staleness * diagonal)) * scales)
    g = problem.subgradient(at.point, at.gradient)[moving] * scales
    step = R @ g
    slack = up(2 * gamma(size) * up(sizes @ abs(g)))
    slack = up(slack + contraction * up(2 * (abs(step) + slack).max()))
    known = up(np.sqrt(staleness * up(abs(g @ step) + abs(g) @ slack)))
    return _Curvature(reach, float(up(known + at.error[moving] @ reach[moving] + at.noise)))


def _distance(problem: ConvexProblem, curvature: _Curvature) -> float | None:
    """δ/(1 − κδ), which bounds the distance to the minimiser in the Hessian's norm."""
    drift = up(problem.drift(curvature.reach) * curvature.decrement)
    return float(up(curvature.decrement / (1 - drift))) if drift <= MAX_DRIFT else None


def _error_bound(curvature: _Curvature, distance: float) -> ErrorBound:
    radius = np.where(curvature.reach == 0, 0, up(distance * curvature.reach))
    return ErrorBound(radius, float(up(curvature.decrement * distance)))


def _is_current(problem: ConvexProblem, at: Expansion) -> bool:
    """Whether the Hessian that was summed is within a factor of 2 of the true one."""
    eta_error = problem.loss.growth * (at.eta_error + at.hessian.eta_error)
    return bool(up(problem.drift(at.point - at.hessian.point) + eta_error) <= MAX_DRIFT)


def by_ridge_penalty(problem: ConvexProblem, at: Expansion, free: Mask) -> ErrorBound | None:
    """As `by_curvature`, with only the intercepts' Hessian: the penalty holds the slopes."""
    floor = down(problem.l2 * (1 - problem.penalty_error))[:-1]
    levels = (
        _curvature(problem, at, covered(at.hessian, free)) if _is_current(problem, at) else None
    )
    if levels is None or not (floor > 0).all():
        return None

    def norm(sizes: Array) -> float:
        return float(up(np.sqrt(up((sizes * sizes).sum()))))

    slopes = up(1 / np.sqrt(floor))
    reach = up(
        levels.reach * up(1 + up(2 * at.root_trace * norm(up(problem.extents[:-1] * slopes))))
    )
    reach[:, :-1], reach[~free] = slopes, 0
    scaled_gradient = up(up(abs(at.gradient) + at.error) * reach)
    curvature = _Curvature(
        reach, float(up(norm(scaled_gradient[:, :-1]) + scaled_gradient[:, -1].sum() + at.noise))
    )
    distance = _distance(problem, curvature)
    return None if distance is None else _error_bound(curvature, distance)


def by_lasso_penalty(problem: ConvexProblem, at: Expansion, free: Mask) -> ErrorBound | None:
    """For the squared loss. No minimiser has a lasso penalty above this point's objective."""
    l1 = down(problem.l1 * (1 - problem.penalty_error))[:-1]
    if problem.loss.growth or not (l1 > 0).all():
        return None
    weight = problem.observations.weight
    g = np.where(free, up(abs(problem.subgradient(at.point, at.gradient)) + at.error), 0)[0]
    residuals = up(np.sqrt(up(2 * at.loss + TINY * weight)) + at.noise)
    sizes = abs(at.point[0])
    penalty = up(up(up(problem.l2 * sizes) + problem.l1) * (1 + problem.penalty_error)) @ sizes
    worst = up((up(g[:-1] + g[-1] * problem.extents[:-1]) / l1).max())
    linear = up(worst * up(residuals * residuals + 2 * penalty))
    level = up(at.noise + g[-1] / np.sqrt(weight))
    predictions = float(up(up(2 * level + np.sqrt(2 * linear)) / np.sqrt(weight)))
    return ErrorBound(None, float(up(linear + level * level)), predictions)


def excess(
    problem: ConvexProblem, fit: Array, at_fit: Expansion, point: Array, near: ErrorBound
) -> float:
    """Bounds how far the whole objective at `fit` is above its least value.

    By convexity, f(fit) − f(point) is at most any subgradient at `fit` times fit − point.
    """
    shifting = np.zeros_like(fit)
    shifting[:, -1] = up(gamma(fit.shape[1] + 1) * up(abs(fit) @ abs(problem.centre)))
    shifting[:, -1] += gamma(1) * abs(at_fit.point[:, -1])
    eta_error = up(at_fit.eta_error + shifting.max())
    if (fit[:, problem.signed] < 0).any() or problem.loss.growth * eta_error > MAX_DRIFT:
        return np.inf
    step, g = at_fit.point - point, problem.subgradient(at_fit.point, at_fit.gradient)
    sizes = up(abs(step) + shifting)
    rounding = up(at_fit.error + gamma(step.size + 2) * abs(g))
    from_eta = (
        up(up(8 * eta_error * at_fit.root_trace) * at_fit.root_trace)
        * up(sizes @ problem.extents).max()
    )
    rest = up((rounding * sizes + abs(g) * shifting).sum() + from_eta + near.gap)
    total = float(up(2 * (max((g * step).sum(), 0) + rest)))
    return total if total < np.inf else np.inf
