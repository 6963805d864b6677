"""The inputs of an earlier fit, which must leave no trace on the next. Scripts quote these."""

from __future__ import annotations

from typing import Any, Tuple

import numpy as np

Inputs = Tuple[Any, Any, Any, Any]


def other_data(X: Any, y: Any, lam: Any, weights: Any) -> Inputs:
    return X[::-1] * 2, np.roll(y, 1, axis=0), lam, weights


def other_shape(X: Any, y: Any, lam: Any, weights: Any) -> Inputs:
    dropped = int(X.shape[1] > 1 and not np.ndim(lam))
    weights = None if weights is None else np.tile(weights, 2)
    return np.vstack([X, X])[:, dropped:], np.concatenate([y, y]), lam, weights


def other_penalty(X: Any, y: Any, lam: Any, weights: Any) -> Inputs:
    return X, y, lam * 4, weights


def other_weights(X: Any, y: Any, lam: Any, weights: Any) -> Inputs:
    return X, y, lam, 1.0 + np.arange(len(y)) % 3


def same_buffers(X: Any, y: Any, lam: Any, weights: Any) -> Inputs:
    """Reverses the entries of X in place, so a second call restores them."""
    X[...] = np.flip(X).copy()
    return X, y, lam, weights


REFITS = {
    function.__name__.replace("_", "-"): function
    for function in (other_data, other_shape, other_penalty, other_weights, same_buffers)
}
