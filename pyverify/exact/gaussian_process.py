"""A Gaussian process with mean 0 and a fixed kernel, in ball arithmetic."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from flint import arb
from numpy.typing import NDArray

from pyverify.data import by_row, column_names, column_order, row_labels
from pyverify.errors import InputError

from .balls import (
    ACCURATE_BITS,
    Balls,
    balls,
    inverse,
    log_determinant,
    product,
    with_enough_bits,
)
from .rational import Rationals, check_order, rational
from .regression import responses

Kernel = Callable[[Rationals, Rationals], Any]
"""From two sets of rows to a matrix of rationals, or of balls at the working precision."""


def matern_kernel(A: Any, B: Any, *, length_scale: Any = 1, nu: float = math.inf) -> Balls:
    """Balls round Matérn's kernel with ν = 1/2, 3/2 or 5/2; by default the RBF kernel, ν = ∞."""
    if nu not in (0.5, 1.5, 2.5, math.inf):
        raise InputError(f"nu must be 0.5, 1.5, 2.5 or infinite, not {nu}")
    scales = rational(length_scale, "length_scale")
    if not (scales > 0).all():
        raise InputError("length_scale must be positive")
    gaps = (rational(A, "A") / scales)[:, None] - rational(B, "B") / scales
    squares = balls((gaps * gaps).sum(axis=2))
    if nu == math.inf:
        return np.asarray(np.exp(-squares / 2))
    r = np.sqrt(squares * int(2 * nu))
    return np.asarray((1 + r * int(nu > 1) + r * r * int(nu > 2) / 3) * np.exp(-r))


@dataclass(frozen=True)
class Posterior:
    """Each value is known to 70 bits, or to 140 bits of the scale of the prior or of y."""

    mean: NDArray[np.float64]
    covariance: NDArray[np.float64]
    """Of the function at the new rows, without the noise."""
    log_marginal_likelihood: float
    """Summed over the targets."""
    dual_coef: NDArray[np.float64]
    # For error analysis, in floats: K + λI, its inverse, and the map from y to the mean.
    system: NDArray[np.float64]
    inverse: NDArray[np.float64]
    smoother: NDArray[np.float64]

    @property
    def variance(self) -> NDArray[np.float64]:
        return np.diag(self.covariance)


def gaussian_process(kernel: Kernel, X: Any, y: Any, lam: Any, X_new: Any) -> Posterior:
    """The posterior at `X_new`. `lam` is the noise's variance: a number, or one for each row."""
    rows, new, index = rational(X, "X"), rational(X_new, "X_new"), row_labels(X, y)
    if rows.ndim != 2 or not rows.size or not new.size or new.shape[1:] != rows.shape[1:]:
        raise InputError(f"X {rows.shape} and X_new {new.shape} must be matrices of one width")
    new = new[:, column_order(column_names(X_new), column_names(X), "X_new") or slice(None)]
    n = len(rows)
    check_order(max(n, len(new)))
    values, noise = responses(by_row(y, index, "y"), n), rational(by_row(lam, index, "lam"), "lam")
    if noise.shape not in ((), (n,)) or not (noise > 0).all():
        raise InputError(f"lam must be one positive number, or one for each of the {n} rows")

    def posterior() -> Posterior | None:
        Y = balls(values.reshape(n, -1))
        system = balls(kernel(rows, rows)) + np.diag(balls(np.broadcast_to(noise, n)))
        cross, prior, inverted = balls(kernel(new, rows)), balls(kernel(new, new)), inverse(system)
        dual = product(inverted, Y)
        mean = product(cross, dual)
        smoother = product(cross, inverted)
        covariance = prior - product(smoother, cross.T)
        volume = log_determinant(system) + n * (2 * arb.pi()).log()
        evidence = np.array([-((Y * dual).sum() + Y.shape[1] * volume) / 2])
        size = np.abs(Y).sum()
        parts = (
            (mean, size),
            (covariance, prior.trace()),
            (evidence, 1),
            (dual, size / system.trace()),
        )
        if not all(_accurate(ball, scale) for part, scale in parts for ball in part.flat):
            return None
        mean, covariance, evidence, dual = (part.astype(float) for part, _ in parts)
        mean = mean.reshape(len(new), *values.shape[1:])
        matrices = (matrix.astype(float) for matrix in (system, inverted, smoother))
        dual = dual.reshape(values.shape)
        return Posterior(mean, covariance, float(evidence[0]), dual, *matrices)

    return with_enough_bits(posterior, "the kernel matrix plus the noise is not positive definite")


def _accurate(ball: arb, scale: Any) -> bool:
    known = ball.rel_accuracy_bits() >= ACCURATE_BITS
    return bool(ball.is_finite() and (known or ball.rad() * 4**ACCURATE_BITS <= scale))
