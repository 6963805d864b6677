"""Conjugate gradients for large sparse X, stopped by a bound on the coefficients' error."""

from collections.abc import Callable

import numpy as np
import scipy

from pyverify.data import Array

from .centring import EPS, column_squares
from .design import Design

_ROUNDS = 3


def solve_sparse(
    design: Design, t: Array, lam: float, tolerance: float, max_steps: int
) -> Array | None:
    """γ for one target, within `tolerance`·‖γ‖; or None if that is not shown in `max_steps`.

    A small residual says little by itself. What is tested is the error that it can hide: at most
    ‖r‖/λ in the normal equations, and ‖r‖/(2√λ) in their dual.
    """
    Z = design.matrix
    squares = column_squares(Z)
    if not EPS * squares.max() <= tolerance * lam:  # rounding alone would keep the bound too high
        return None
    if Z.shape[0] > Z.shape[1]:
        return _solve(
            lambda v: design.transposed(design.times(v)) + lam * v,
            design.transposed(t),
            squares + lam,
            lambda gamma: gamma,
            tolerance * lam,
            max_steps,
        )
    return _solve(
        lambda v: design.times(design.transposed(v)) + lam * v,
        t,
        (Z * Z).sum(axis=1)[-len(t) :] + Z.shape[0] ** -2 * squares.sum() + lam,
        design.transposed,
        tolerance * 2 * np.sqrt(lam),
        max_steps,
    )


def _solve(
    apply: Callable[[Array], Array],
    rhs: Array,
    diagonal: Array,
    to_gamma: Callable[[Array], Array],
    residual_per_norm: float,
    max_steps: int,
) -> Array | None:
    linalg, shape = scipy.sparse.linalg, (len(rhs), len(rhs))
    A = linalg.LinearOperator(shape, lambda v: apply(v[:, None]), dtype=float)
    M = linalg.LinearOperator(shape, lambda v: v / diagonal, dtype=float)
    # The first round is rough: it only has to find the size of γ.
    x, residual, goal = np.zeros_like(rhs), rhs, 4e-2 * np.linalg.norm(rhs)
    for _ in range(_ROUNDS):
        step, unfinished = linalg.cg(A, residual, rtol=0, atol=goal / 2, maxiter=max_steps, M=M)
        if unfinished:
            return None
        x += step[:, None]
        gamma, residual = to_gamma(x), rhs - apply(x)
        goal = residual_per_norm * np.linalg.norm(gamma)
        if np.linalg.norm(residual) <= goal:
            return gamma
    return None
