"""Finds a point near the minimiser. Nothing here is trusted: its gradient will judge the point."""

import numpy as np

from pyverify.data import Array, Indices
from pyverify.limits import MAX_HESSIAN_UNKNOWNS

from .expansion import ConvexProblem, Expansion, Hessian, Mask

_HESSIAN_PAYS = 2_500
_CONJUGATE_STEPS = 500
_ALL_COLUMNS = 256
_MAX_STEPS = 80
_MAX_HALVINGS = 30
_FRESH_HESSIAN_DRIFT = 0.02
_SAFE_DRIFT = 0.5
_FIRST_REACH = 30.0
_DAMPING = 2.0**-46


def is_large(problem: ConvexProblem, point: Array) -> bool:
    """Whether to do without the slopes' Hessian, and let the ridge penalty hold them."""
    ridge = bool(problem.l2[:-1].all()) and not problem.kinked.any()
    return ridge and point.size > _HESSIAN_PAYS


def first_columns(problem: ConvexProblem, point: Array) -> Indices:
    """The columns worth a Hessian, before any gradient is known."""
    if is_large(problem, point):
        return np.array([problem.observations.p])
    few = len(problem.l1) <= _ALL_COLUMNS
    return np.flatnonzero(few | ~problem.kinked | point.any(axis=0))


def descend(
    problem: ConvexProblem, here: Expansion, free: Mask, *, accurate: bool = False
) -> Expansion:
    """Newton's method in the `free` unknowns, until rounding error is all that is left."""
    reach, previous = _FIRST_REACH, np.inf
    for _ in range(_MAX_STEPS):
        if (columns := _more_columns(problem, here, free)) is not None:
            here, previous = problem.expand(here.point, columns, accurate=accurate), np.inf
        target, decrement, floor = newton_step(problem, here, free)
        drift = problem.drift(target - here.point)
        if not floor < decrement < np.inf or (
            drift < _FRESH_HESSIAN_DRIFT and decrement > previous / 2
        ):
            break
        share, previous = min(1.0, reach / drift) if drift else 1.0, decrement
        for _ in range(_MAX_HALVINGS):
            point = target if share == 1 else here.point + share * (target - here.point)
            kept = here.hessian
            fresh = problem.drift(point - kept.point) <= _FRESH_HESSIAN_DRIFT
            there = problem.expand(point, kept if fresh else kept.columns, accurate=accurate)
            if share * drift <= _SAFE_DRIFT or problem.value(there) <= problem.value(here):
                break
            share /= 4
        else:
            break
        here, reach = there, max(4 * share * drift, _FIRST_REACH)
    return here


def _more_columns(problem: ConvexProblem, here: Expansion, free: Mask) -> Indices | None:
    """A larger set of columns, if some that the Hessian lacks are at their kink or past it."""
    columns = here.hessian.columns
    if len(columns) == len(problem.l1) or is_large(problem, here.point):
        return None
    low, high = problem.kink(here.point)
    margin = np.minimum(high + here.gradient, -here.gradient - low) - 1e-3 * problem.l1
    margin = np.where(free, margin / problem.norms, np.inf).min(axis=0)
    margin[columns] = np.inf
    count = min(int((margin <= 0).sum()), max(len(columns), 32))
    if count == 0 or (len(columns) + count) * len(free) > MAX_HESSIAN_UNKNOWNS:
        return None
    return np.union1d(columns, np.argsort(margin)[:count])


def restricted(problem: ConvexProblem, hessian: Hessian, unknowns: Mask) -> Array:
    """A new matrix: the Hessian of the loss and the ridge penalty, in these unknowns."""
    chosen = np.flatnonzero(unknowns[:, hessian.columns])
    matrix = hessian.matrix[chosen[:, None], chosen]
    matrix[np.diag_indices(len(chosen))] += np.broadcast_to(problem.l2, unknowns.shape)[unknowns]
    return matrix


def covered(hessian: Hessian, unknowns: Mask) -> Mask:
    """Those of the unknowns that the Hessian has."""
    inside = np.zeros_like(unknowns)
    inside[:, hessian.columns] = unknowns[:, hessian.columns]
    return inside


def newton_step(problem: ConvexProblem, here: Expansion, free: Mask) -> tuple[Array, float, float]:
    """The minimiser of the quadratic model, how far off it is, and how far rounding can put it.

    Both distances are in the Hessian's norm.
    """
    if is_large(problem, here.point):
        return _conjugate_gradients(problem, here, free)
    free = covered(here.hessian, free)
    matrix = restricted(problem, here.hessian, free)
    diagonal = matrix.diagonal()
    # Powers of two keep a step to zero exact.
    scales = np.ldexp(1.0, -(np.frexp(np.where(diagonal > 0, diagonal, 1))[1] // 2))
    matrix *= scales * scales[:, None]
    matrix[np.diag_indices(len(matrix))] += _DAMPING
    l1, signed = (np.broadcast_to(a, free.shape)[free] for a in (problem.l1, problem.signed))
    start, target = here.point[free] / scales, here.point.copy()
    try:
        end = _minimise(matrix, here.gradient[free] * scales, start, l1 * scales, signed)
    except np.linalg.LinAlgError:
        return target, np.inf, 0.0
    target[free] = end * scales
    floor = here.noise + float(np.linalg.norm(here.error[free] * scales))
    return target, float(np.sqrt(abs((end - start) @ matrix @ (end - start)))), floor


def _conjugate_gradients(
    problem: ConvexProblem, here: Expansion, free: Mask
) -> tuple[Array, float, float]:
    """`newton_step`, with differences of gradients for products with the Hessian."""
    share = here.root_trace**2 / problem.observations.weight / len(free)
    inverse = free / (share * problem.norms**2 + problem.l2)
    step, residual = np.zeros(free.shape), -here.gradient
    direction = inverse * residual
    size = first = float((residual * direction).sum())
    floor = here.noise + float(np.sqrt((inverse * here.error**2).sum()))
    for _ in range(_CONJUGATE_STEPS):
        if not size > max(1e-6 * first, floor**2 / 4):
            break
        spacing = 1e-5 / (abs(direction) @ problem.extents).max()
        there = problem.expand(here.point + spacing * direction, here.hessian)
        product = (there.gradient - here.gradient) / spacing
        length = size / (direction * product).sum()
        step, residual = step + length * direction, residual - length * product
        size, previous = float((inverse * residual**2).sum()), size
        direction = inverse * residual + size / previous * direction
    return here.point + step, float(np.sqrt(abs((step * here.gradient).sum()))), floor


def _minimise(matrix: Array, gradient: Array, start: Array, l1: Array, signed: Mask) -> Array:
    """Minimise gᵀv + ½vᵀMv + Σ l1ⱼ|startⱼ + vⱼ| by an active-set method, and return start + v."""
    kinked = (l1 > 0) | signed
    if not kinked.any():
        return start - np.linalg.solve(matrix, gradient)
    point, signs, settled = start.copy(), np.sign(start) * kinked, False
    for _ in range(4 * len(start) + 20):
        slope = gradient + matrix @ (point - start)
        if settled:
            entering = kinked & (signs == 0) & (np.where(signed, -slope, abs(slope)) > l1)
            if not entering.any():
                break
            signs[entering] = -np.sign(slope[entering])
        while True:
            active, step = np.flatnonzero((signs != 0) | ~kinked), np.zeros_like(point)
            subgradient = (slope + l1 * signs)[active]
            step[active] = -np.linalg.solve(matrix[active[:, None], active], subgradient)
            if not (backward := (point == 0) & (step * signs < 0)).any():
                break
            signs[backward] = 0
        if settled and not (entering & (signs != 0)).any():
            break
        shares = np.where(step * signs < 0, -point / step, np.inf)
        share = shares.min(initial=1.0)
        point += share * step
        crossed = (shares <= share) | (point * signs < 0)
        point[crossed], signs[crossed], settled = 0, 0, not crossed.any()
    return point
