"""One ridge fit."""

from typing import Any

import numpy as np

from pyverify.data import as_penalty, as_rows

from .results import Fit


def fit(
    X: Any,
    y: Any,
    lam: Any,
    *,
    intercept: bool = True,
    weights: Any = None,
    standardize: bool = False,
) -> Fit:
    """Minimise Σ wᵢ(yᵢ − b − xᵢβ)² + λ‖β‖²."""
    rows = as_rows(X, y, weights)
    X, y, w, _ = rows.load()
    w = np.ones(len(X)) if w is None else w
    penalty = np.broadcast_to(
        as_penalty(lam, rows.n_columns, rows.n_targets), (X.shape[1], y.shape[1])
    )
    centred = []
    for values in (X, y):
        shifted = values - values[w.argmax()]
        centred.append(shifted - w @ shifted / w.sum())
    if standardize:
        penalty = penalty * (w @ centred[0] ** 2 / w.sum())[:, None]
    Z, t = (np.sqrt(w)[:, None] * values for values in (centred if intercept else (X, y)))
    coef = np.empty(penalty.shape)
    for j, column in enumerate(penalty.T):
        A = np.vstack([Z, np.diag(np.sqrt(column))])
        scale = np.linalg.norm(A, axis=0) if column.any() else np.ones(len(column))
        scale[scale == 0] = 1
        coef[:, j] = np.linalg.lstsq(A / scale, np.r_[t[:, j], 0 * column])[0] / scale
    b = w @ (y - X @ coef) / w.sum() * intercept
    if rows.n_targets is None:
        return Fit(coef[:, 0], float(b[0]), lam, rows.names)
    return Fit(coef, b, lam, rows.names)
