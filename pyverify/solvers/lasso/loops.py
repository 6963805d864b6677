"""The compiled inner loops. Importing this module imports numba, so it waits for the first fit.

They minimise ½‖r‖² + Σ l1ⱼ|βⱼ| + ½ Σ l2ⱼβⱼ², where r = y − Xβ and X has columns of norm 1 or 0.
"""

import math
from collections.abc import Callable
from typing import TypeVar, cast

import numba
import numpy as np

from pyverify.data import Array

from .design import Indices

Loop = TypeVar("Loop", bound=Callable[..., object])


def _compiled(loop: Loop) -> Loop:
    # Reordering sums lets the dot products use vector instructions.
    options = {"fastmath": {"reassoc", "contract"}, "nogil": True, "error_model": "numpy"}
    try:
        return cast(Loop, numba.njit(cache=True, **options)(loop))
    except RuntimeError:  # Neither the package nor the user's cache folder can be written.
        return cast(Loop, numba.njit(**options)(loop))


@_compiled
def judge(
    correlations: Array, coef: Array, l1: Array, l2: Array, rss: float, noise: float
) -> tuple[float, float]:
    """The duality gap, doubled, and the worst breach of the optimality conditions over `noise`.

    The gap is the lesser of two: at θ = r, which needs l2 > 0, and at the residual of the
    equivalent lasso on augmented data, scaled down until it is feasible.
    """
    scale, breach = 1.0, 0.0
    absolute = squares = aligned = direct = 0.0
    for j in range(len(coef)):
        pull = correlations[j] - l2[j] * coef[j]
        threshold = max(l1[j], noise)
        if abs(pull) * scale > l1[j]:
            scale = l1[j] / abs(pull)
        if coef[j] == 0:
            breach = max(breach, (abs(pull) - threshold) / noise)
        else:
            breach = max(breach, abs(pull - math.copysign(threshold, coef[j])) / noise)
        absolute += l1[j] * abs(coef[j])
        squares += l2[j] * coef[j] * coef[j]
        aligned += pull * coef[j]
        excess = abs(correlations[j]) - l1[j]
        if excess > 0:
            direct += excess * excess / l2[j]
    direct += 2 * (absolute - aligned) - squares
    scaled = (1 - scale) ** 2 * (rss + squares) + 2 * (absolute - scale * aligned)
    return max(min(direct, scaled), 0.0), breach


@_compiled
def _dot(values: Array, rows: Indices, start: int, stop: int, vector: Array) -> float:
    column, total = values[start:stop], 0.0
    if len(rows) == 0 or len(column) == len(vector):
        for i in range(len(column)):
            total += column[i] * vector[i]
    else:
        for i in range(len(column)):
            total += column[i] * vector[rows[start + i]]
    return total


@_compiled
def _subtract(
    values: Array, rows: Indices, start: int, stop: int, step: float, vector: Array
) -> None:
    column = values[start:stop]
    if len(rows) == 0 or len(column) == len(vector):
        for i in range(len(column)):
            vector[i] -= step * column[i]
    else:
        for i in range(len(column)):
            vector[rows[start + i]] -= step * column[i]


@_compiled
def descend(
    values: Array,
    rows: Indices,
    starts: Indices,
    shifts: Array,
    constant: Array,
    working: Indices,
    l1: Array,
    l2: Array,
    coef: Array,
    residual: Array,
    unreachable: float,
    noise: float,
    tol: float,
    sweeps: int,
) -> bool:
    """Cyclic coordinate descent on the `working` columns; says whether it converged on them.

    `l1`, `l2` and `coef` have an entry per working column. `coef` and `residual` are updated in
    place. The first five arguments are `Design.storage`.
    """
    correlations = np.empty(len(working))
    next_check = 1
    for sweep in range(1, sweeps + 1):
        pending = 0.0  # The multiple of `constant` still to be added to the residual.
        for k in range(len(working)):
            j = working[k]
            pull = _dot(values, rows, starts[j], starts[j + 1], residual) + pending * shifts[j]
            threshold = max(l1[k], noise)
            target = pull + coef[k]
            if abs(target) > threshold + (noise / 2 if coef[k] == 0 else 0.0):
                # The step is found directly: the residual must move even if coef is too big to.
                step = (pull - l2[k] * coef[k] - math.copysign(threshold, target)) / (1 + l2[k])
            elif coef[k] != 0:
                step = -coef[k]
            else:
                continue
            coef[k] += step
            pending += step * shifts[j]
            _subtract(values, rows, starts[j], starts[j + 1], step, residual)
        if pending != 0:
            _subtract(constant, rows, 0, len(constant), -pending, residual)
        if sweep == next_check:
            next_check += 1 + sweep // 3
            for k in range(len(working)):
                j = working[k]
                correlations[k] = _dot(values, rows, starts[j], starts[j + 1], residual)
            rss = unreachable + _dot(residual, rows, 0, len(residual), residual)
            gap, breach = judge(correlations, coef, l1, l2, rss, noise)
            if gap < tol or breach < 0.75:
                return True
    return False


@_compiled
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
