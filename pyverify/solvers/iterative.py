"""Conjugate gradients for large sparse X, stopped by a bound on the coefficients' error."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from pyverify.data import Array

from .centring import EPS
from .design import Design
from .sums import gram_matrix

Operator = Callable[[Array], Array]

_RESTARTS = 2
_MOST_HEAVY_COLUMNS = 300


class _Sorted(NamedTuple):
    """The design's rows, shortest first. Products take a third less time when the processor can
    predict where a row ends."""

    Z: Any
    t: Array
    centre: Operator
    """The projection that removes the intercept's column."""
    squares: Array

    @staticmethod
    def of(design: Design, t: Array) -> "_Sorted":
        lengths = np.minimum(np.diff(design.matrix.indptr), 255).astype(np.uint8)
        order = np.argsort(lengths, kind="stable")
        Z, t = design.matrix[order], design.to_rows(t)[order, 0]
        if design.constant is None:
            return _Sorted(Z, t, lambda v: v, design.squares)
        unit = design.constant[order] / design.constant.max()
        unit /= np.linalg.norm(unit)
        return _Sorted(Z, t, lambda v: v - unit * (unit @ v), design.squares)


class _System(NamedTuple):
    """A·x = rhs, in which a residual r hides an error in γ of at most ‖r‖/`least_gain`."""

    apply: Operator
    precondition: Operator
    rhs: Array
    to_gamma: Operator
    least_gain: float


def solve_sparse(
    design: Design, t: Array, lam: float, tolerance: float, max_steps: int
) -> Array | None:
    """γ for one target, within `tolerance`·‖γ‖; or None if that is not shown in `max_steps`.

    A small residual says little by itself. What is tested is the error that it can hide: at most
    ‖r‖/λ in the normal equations, and ‖r‖/(2√λ) in their dual.
    """
    if not EPS * design.squares.max() <= tolerance * lam:  # rounding keeps the bound too high
        return None
    n, p = design.matrix.shape
    system = (_primal if n > p else _dual)(_Sorted.of(design, t), lam)
    x, residual = np.zeros_like(system.rhs), system.rhs.copy()
    for _ in range(1 + _RESTARTS):
        if not _iterate(system, x, residual, tolerance, max_steps):
            return None
        # The updated residual drifts from the true one, which alone decides.
        gamma, residual = system.to_gamma(x), system.rhs - system.apply(x)
        if np.linalg.norm(residual) <= tolerance * system.least_gain * np.linalg.norm(gamma):
            return gamma[:, None]
    return None


def _iterate(system: _System, x: Array, residual: Array, tolerance: float, max_steps: int) -> bool:
    """Improves x and its residual in place, and says whether that became small enough."""
    direction, previous = np.zeros_like(x), np.inf
    goal = 1e-3 * np.linalg.norm(system.rhs)  # at first, only to find the size of γ
    for _ in range(max_steps):
        size = np.linalg.norm(residual)
        if size <= goal:
            goal = 0.9 * tolerance * system.least_gain * np.linalg.norm(system.to_gamma(x))
            if size <= goal:
                return True
        preconditioned = system.precondition(residual)
        product = float(residual @ preconditioned)
        direction *= product / previous
        direction += preconditioned
        image = system.apply(direction)
        step, previous = product / (direction @ image), product
        if not 0 < step < np.inf:
            return False
        x += step * direction
        residual -= step * image
    return False


def _primal(rows: _Sorted, lam: float) -> _System:
    Z, t, centre, squares = rows
    transposed, diagonal = Z.T, squares + lam
    return _System(
        lambda v: transposed @ centre(Z @ v) + lam * v,
        lambda r: r / diagonal,
        transposed @ t,
        lambda gamma: gamma,
        lam,
    )


def _dual(rows: _Sorted, lam: float) -> _System:
    Z, t, centre, squares = rows
    transposed, roughly_solve = Z.T, _dual_preconditioner(Z, squares, lam)
    return _System(
        lambda v: centre(Z @ (transposed @ centre(v)) + lam * v),
        lambda r: centre(roughly_solve(centre(r))),
        t,
        lambda alpha: transposed @ centre(alpha),
        2 * np.sqrt(lam),
    )


def _dual_preconditioner(Z: Any, squares: Array, lam: float) -> Operator:
    """The inverse of D + HHᵀ, by Woodbury's identity. H has the heaviest columns, such as common
    words, which each add a large eigenvalue; D is the diagonal that the other columns give."""
    n, p = Z.shape
    heavy = np.flatnonzero(squares > squares.sum() / n + lam)
    heavy = heavy[np.argsort(-squares[heavy])[: min(_MOST_HEAVY_COLUMNS, n // 8)]]
    light = np.ones(p)
    light[heavy] = 0
    diagonal = type(Z)((Z.data * Z.data, Z.indices, Z.indptr), Z.shape) @ light + lam
    if not len(heavy):
        return lambda r: r / diagonal
    roots = np.sqrt(diagonal)
    H = Z[:, heavy].tocsc()
    H.data /= roots[H.indices]
    transposed, inverse = H.T, np.linalg.inv(gram_matrix(H) + np.eye(len(heavy)))

    def solve(r: Array) -> Array:
        r = r / roots
        return np.asarray((r - H @ (inverse @ (transposed @ r))) / roots)

    return solve
