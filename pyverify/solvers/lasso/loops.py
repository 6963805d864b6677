"""The inner loops, in the part of Python that numba compiles. `compilation` decides whether to.

They minimise ½‖r‖² + Σ l1ⱼ|βⱼ| + ½ Σ l2ⱼβⱼ², where r = y − Xβ and X has columns of norm 1 or 0.
They share one file because numba's cache does not notice a change in a function of another.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyverify.data import Array, Indices

from ..centring import EPS
from .columns import Storage

ALL_COLUMNS = 48
"""Up to this many columns, the working set is all of them."""

_SMALLEST_RESIDUAL = 1e-12
_LARGEST_PENALTY = 1e290
_MAX_SWEEPS = 2_000
_REMEMBERED_SWEEPS = 5


class Grid(NamedTuple):
    """The penalties to solve for in turn, with l1 = lams[i]·rates and l2 = lam2s[i]·rates²."""

    lams: Array
    lam2s: Array
    tols: Array
    rates: Array


class State(NamedTuple):
    """Where the descent stands. The loops update it in place.

    The residual is updated, never recomputed. Its rounding errors then act as a tiny change of y,
    and the optimality conditions can be met relative to ‖r‖ however close the fit is.
    """

    coef: Array
    residual: Array
    correlations: Array
    visited: NDArray[np.bool_]
    """The grid points at which descent has begun."""
    orthogonal_rss: float
    """The part of ‖y‖² that was projected out of the residual."""


def _dot(a: Array, b: Array) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


def _add(step: float, source: Array, target: Array) -> None:
    for i in range(len(source)):
        target[i] += step * source[i]


def _column_dot(X: Storage, j: int, vector: Array) -> float:
    start, stop = X.starts[j], X.starts[j + 1]
    values, rows, total = X.values, X.rows, 0.0
    if len(rows) == 0:  # no slice is taken, since counting its references would outweigh the sum
        for i in range(stop - start):
            total += values[start + i] * vector[i]
    else:
        for i in range(start, stop):
            total += values[i] * vector[rows[i]]
    return total


def _add_column(X: Storage, j: int, step: float, vector: Array) -> None:
    start, stop = X.starts[j], X.starts[j + 1]
    if len(X.rows) == 0:
        for i in range(stop - start):
            vector[i] += step * X.values[start + i]
    else:
        for i in range(start, stop):
            vector[X.rows[i]] += step * X.values[i]


def sizes(state: State) -> tuple[float, float]:
    """The residual sum of squares, and how well a correlation with the residual is known."""
    rss = state.orthogonal_rss + _dot(state.residual, state.residual)
    return rss, 16 * EPS * max(math.sqrt(rss), _SMALLEST_RESIDUAL)


def _gap_and_violation(state: State, columns: Indices, l1: Array, l2: Array) -> tuple[float, float]:
    """The duality gap, doubled, and the worst violation of the optimality conditions over rounding.

    The gap is the lesser of two: at θ = r, which needs l2 > 0, and at the residual of the
    equivalent lasso on augmented data, scaled down until it is feasible.
    """
    coef, correlations = state.coef, state.correlations
    rss, noise = sizes(state)
    scale, violation = 1.0, 0.0
    absolute = squares = aligned = direct = 0.0
    for j in columns:
        descent = correlations[j] - l2[j] * coef[j]
        threshold = max(l1[j], noise)
        if abs(descent) * scale > l1[j]:
            scale = l1[j] / abs(descent)
        if coef[j] == 0:
            violation = max(violation, (abs(descent) - threshold) / noise)
        else:
            violation = max(violation, abs(descent - math.copysign(threshold, coef[j])) / noise)
        absolute += l1[j] * abs(coef[j])
        squares += l2[j] * coef[j] * coef[j]
        aligned += descent * coef[j]
        excess = abs(correlations[j]) - l1[j]
        if excess > 0:
            direct += excess * excess / l2[j]
    direct += 2 * (absolute - aligned) - squares
    scaled = (1 - scale) ** 2 * (rss + squares) + 2 * (absolute - scale * aligned)
    return max(min(direct, scaled), 0.0), violation


def penalties(grid: Grid, stop: int, l1: Array, l2: Array) -> None:
    for j in range(len(l1)):
        rate = min(grid.rates[j], _LARGEST_PENALTY)
        l1[j] = min(min(grid.lams[stop], _LARGEST_PENALTY) * rate, _LARGEST_PENALTY)
        l2[j] = min(grid.lam2s[stop] * rate * rate, _LARGEST_PENALTY)


def _sweep(X: Storage, state: State, working: Indices, l1: Array, l2: Array, noise: float) -> None:
    """Minimises over each of the working coefficients in turn."""
    coef, residual = state.coef, state.residual
    pending = 0.0  # The multiple of `constant` still to be added to the residual.
    for j in working:
        descent = _column_dot(X, j, residual) + pending * X.shifts[j]
        threshold = max(l1[j], noise)
        target = descent + coef[j]
        if abs(target) > threshold + (noise / 2 if coef[j] == 0 else 0.0):
            # The step is found directly: the residual must move even if coef is too big to.
            step = (descent - l2[j] * coef[j] - math.copysign(threshold, target)) / (1 + l2[j])
        elif coef[j] != 0:
            step = -coef[j]
        else:
            continue
        coef[j] += step
        pending += step * X.shifts[j]
        _add_column(X, j, -step, residual)
    _add(pending, X.constant, residual)


def _try_step(
    X: Storage, state: State, working: Indices, steps: Array, l1: Array, l2: Array, noise: float
) -> None:
    """Takes `steps`, each stopping at zero, if that lowers the objective by more than rounding."""
    coef, change = state.coef, np.zeros(len(state.residual))
    rise = pending = 0.0
    for k, j in enumerate(working):
        if not (coef[j] + steps[k]) * coef[j] > 0:
            steps[k] = -coef[j]
        step = steps[k]
        if step != 0:
            slope = math.copysign(max(l1[j], noise), coef[j]) + l2[j] * (coef[j] + step / 2)
            rise += step * slope + abs(step) * noise
            pending += step * X.shifts[j]
            _add_column(X, j, -step, change)
    _add(pending, X.constant, change)
    if rise + _dot(change, state.residual) + _dot(change, change) / 2 < 0:
        _add(1.0, change, state.residual)
        for k, j in enumerate(working):
            coef[j] += steps[k]


def _extrapolate(moves: Array) -> Array:
    """The step to where the sweeps that made `moves` are heading (Anderson). It overwrites them.

    Among combinations of the moves, Gram–Schmidt finds the one that the next sweep changes least.
    """
    count, size = len(moves) - 1, moves.shape[1]
    changes, last, steps = np.empty((count, size)), moves[count].copy(), np.zeros(size)
    for i in range(count):
        for k in range(size):
            changes[i, k] = moves[i + 1, k] - moves[i, k]
    for i in range(count):
        square = _dot(changes[i], changes[i])
        if not square > EPS * _dot(moves[i + 1], moves[i + 1]):
            continue
        _add(-_dot(changes[i], last) / square, moves[i + 1], steps)
        for later in range(i + 1, count):
            share = _dot(changes[i], changes[later]) / square
            _add(-share, changes[i], changes[later])
            _add(-share, moves[i + 1], moves[later + 1])
    return steps


def _descend(
    X: Storage, state: State, working: Indices, l1: Array, l2: Array, tol: float, sweeps: int
) -> bool:
    """Accelerated coordinate descent on the working columns; says whether it converged on them."""
    moves = np.empty((_REMEMBERED_SWEEPS, len(working)))
    noise = sizes(state)[1]
    for sweep in range(sweeps):
        move = moves[sweep % len(moves)]
        for k, j in enumerate(working):
            move[k] = state.coef[j]
        _sweep(X, state, working, l1, l2, noise)
        for k, j in enumerate(working):
            move[k] = state.coef[j] - move[k]
        if (sweep + 1) % len(moves) == 0:
            _try_step(X, state, working, _extrapolate(moves), l1, l2, noise)
        elif sweep % len(moves) == 0 or sweep == 2 or sweep == sweeps - 1:
            for j in working:
                state.correlations[j] = _column_dot(X, j, state.residual)
            gap, violation = _gap_and_violation(state, working, l1, l2)
            if gap < tol or violation < 0.75:
                return True
    return False


def _working_set(state: State, l1: Array) -> Indices:
    """The columns in use, and about as many again of those nearest to entering."""
    coef, correlations, p = state.coef, state.correlations, len(l1)
    nearness, used, low, high = np.empty(p), 0, 0.0, -1.0
    for j in range(p):
        nearness[j] = -np.inf
        if coef[j] != 0 or p <= ALL_COLUMNS:
            nearness[j], used = np.inf, used + 1
        elif abs(correlations[j]) > 0.9 * l1[j]:
            nearness[j] = abs(correlations[j]) - l1[j]
            low, high = min(low, nearness[j]), max(high, nearness[j])
    wanted, cut = used + max(ALL_COLUMNS, used), low
    chosen, count = np.empty(p, np.intp), 0
    for _ in range(50):
        count = 0
        for j in range(p):
            chosen[count] = j
            count += nearness[j] >= cut
        if count > 1.25 * wanted:
            low = cut
        elif count < wanted and cut > low:
            high = cut
        else:
            break
        cut = (low + high) / 2
    return chosen[:count]


def _sweep_budget(X: Storage, state: State, working: int, patience: float) -> int:
    """As many sweeps as cost `patience` Newton steps."""
    used = 0
    for value in state.coef:
        used += value != 0
    newton = 400_000 + used * used * (X.work_per_column + used / 3) / 8
    sweeps = patience * newton / (working * (40 + X.work_per_column))
    return int(min(1 + _REMEMBERED_SWEEPS + sweeps, _MAX_SWEEPS))


def follow(
    X: Storage,
    state: State,
    grid: Grid,
    first: int,
    last: int,
    rounds: int,
    patience: float,
    coefs: Array,
    gaps: Array,
) -> int:
    """Solves grid points `first` up to `last` into `coefs` and `gaps`; returns where it stalled.

    Each starts from the line through the last two answers, since the lasso's path is
    piecewise linear.
    """
    lams, p = grid.lams, len(state.coef)
    l1, l2, everything = np.empty(p), np.empty(p), np.arange(p)
    for stop in range(first, last):
        penalties(grid, stop, l1, l2)
        converged, stuck, tol = False, False, grid.tols[stop]
        for attempt in range(rounds + 1):
            gaps[stop], violation = _gap_and_violation(state, everything, l1, l2)
            converged = gaps[stop] < tol or violation <= 1
            if converged or stuck or attempt == rounds:
                break
            working = _working_set(state, l1)
            if stop >= 2 and lams[stop - 1] < lams[stop - 2] and not state.visited[stop]:
                share = (lams[stop] - lams[stop - 1]) / (lams[stop - 1] - lams[stop - 2])
                steps = np.empty(len(working))
                for k, j in enumerate(working):
                    steps[k] = share * (coefs[stop - 1, j] - coefs[stop - 2, j])
                _try_step(X, state, working, steps, l1, l2, sizes(state)[1])
            state.visited[stop] = True
            sweeps = _sweep_budget(X, state, len(working), patience)
            stuck = not _descend(X, state, working, l1, l2, tol / 2, sweeps)
            k = len(working) if stuck else 0  # otherwise the working correlations are fresh
            for j in range(p):
                if k < len(working) and working[k] == j:
                    k += 1
                else:
                    state.correlations[j] = _column_dot(X, j, state.residual)
        for j in range(p):
            coefs[stop, j] = state.coef[j]
        if not converged:
            return stop
    return last


def drop_variable(R: Array, j: int) -> None:
    """Makes row and column j of RᵀR those of the identity, by rotations that keep R triangular."""
    for i in range(j + 1, len(R)):
        length = math.hypot(R[i, i], R[j, i])
        cos, sin = R[i, i] / length, R[j, i] / length
        kept, dropped = R[i, i:], R[j, i:]
        for k in range(len(kept)):
            kept[k], dropped[k] = cos * kept[k] + sin * dropped[k], cos * dropped[k] - sin * kept[k]
    for i in range(len(R)):
        R[i, j] = R[j, i] = 0.0
    R[j, j] = 1.0
