"""Exact kernel ridge regression."""

from typing import Any

import numpy as np

from pyverify.data import as_penalty, by_row, column_names, row_labels
from pyverify.errors import InputError

from .rational import Rationals, matmul, rational, solve
from .regression import Fit, responses, row_weights


def linear_kernel(A: Any, B: Any) -> Rationals:
    """aᵀb for each row a of A and b of B."""
    return matmul(rational(A, "A"), rational(B, "B").T)


def polynomial_kernel(
    A: Any, B: Any, *, degree: int = 3, gamma: Any = None, coef0: Any = 1
) -> Rationals:
    """(γ·aᵀb + coef0)^degree. As in `fit_kernel`, γ is by default the float nearest to 1/p."""
    A = rational(A, "A")
    gamma = rational(1 / A.shape[-1] if gamma is None else gamma, "gamma")
    return np.asarray((gamma * linear_kernel(A, B) + rational(coef0, "coef0")) ** degree)


def kernel_ridge(K: Any, y: Any, lam: Any, *, intercept: bool = True, weights: Any = None) -> Fit:
    """The dual coefficients a of (K + λW⁻¹)a + b = y, where Σa = 0 if b is fitted.

    `lam` is one positive number, or one for each target. The fit's `predict` takes the kernel
    between new rows and the training rows.
    """
    kernel, index = rational(K, "K"), row_labels(K, y)
    if kernel.ndim != 2 or kernel.shape[0] != kernel.shape[1]:
        raise InputError(f"K must be a square matrix, not {kernel.shape}")
    values = responses(by_row(y, index, "y"), len(kernel))
    w, Y = (
        row_weights(by_row(weights, index, "weights"), len(kernel)),
        values.reshape(len(kernel), -1),
    )
    penalties = as_penalty(lam, None, Y.shape[1], None, column_names(y), convert=rational)[0]
    if not (penalties > 0).all():
        raise InputError("lam must be positive")
    kept, duals, offsets = w > 0, [], []
    for penalty, targets in zip(penalties, np.hsplit(Y[kept], len(penalties)), strict=True):
        system = kernel[np.ix_(kept, kept)] + np.diag(penalty / w[kept])
        solved = solve(system, np.column_stack([targets, np.ones(len(system), dtype=object)]))
        of_y, of_ones = solved[:, :-1], solved[:, -1:]
        offsets.append(of_y.sum(axis=0) / of_ones.sum() * int(intercept))
        duals.append(of_y - of_ones * offsets[-1])
    dual = Y * 0
    dual[kept] = np.hstack(duals)
    return Fit(dual.reshape(values.shape), np.hstack(offsets).reshape(values.shape[1:]))
