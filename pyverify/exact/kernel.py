"""Exact kernel ridge regression."""

from typing import Any

import numpy as np

from pyverify.data import by_row, row_labels
from pyverify.errors import InputError

from .rational import Rationals, matmul, rational, solve
from .regression import Fit, responses, row_weights


def polynomial_kernel(
    A: Any, B: Any, *, degree: int = 1, gamma: Any = 1, coef0: Any = 0
) -> Rationals:
    """(γ·aᵀb + coef0)^degree for each row a of A and b of B; by default the linear kernel."""
    products = matmul(rational(A, "A"), rational(B, "B").T)
    return np.asarray((rational(gamma, "gamma") * products + rational(coef0, "coef0")) ** degree)


def kernel_ridge(K: Any, y: Any, lam: Any, *, intercept: bool = False, weights: Any = None) -> Fit:
    """The dual coefficients a of (K + λW⁻¹)a + b = y, where Σa = 0 if b is fitted.

    The fit's `predict` takes the kernel between new rows and the training rows.
    """
    kernel, penalty = rational(K, "K"), rational(lam, "lam")
    if kernel.ndim != 2 or kernel.shape[0] != kernel.shape[1]:
        raise InputError(f"K must be a square matrix, not {kernel.shape}")
    if penalty.ndim or not penalty > 0:
        raise InputError("lam must be one positive number")
    index = row_labels(K, y)
    y, weights = by_row(y, index, "y"), by_row(weights, index, "weights")
    values, w = responses(y, len(kernel)), row_weights(weights, len(kernel))
    kept = w > 0
    system = kernel[np.ix_(kept, kept)] + np.diag(penalty / w[kept])
    solved = solve(system, np.column_stack([values[kept], np.ones(len(system), dtype=object)]))
    of_y, of_ones = solved[:, :-1], solved[:, -1:]
    offset = of_y.sum(axis=0) / of_ones.sum() * int(intercept)
    dual = rational(np.zeros((len(kernel), len(offset)), int))
    dual[kept] = of_y - of_ones * offset
    return Fit(dual.reshape(values.shape), offset.reshape(values.shape[1:]))
