"""The inputs of an earlier fit, which must leave no trace on the next. Scripts quote these."""

from __future__ import annotations

from typing import Optional, Tuple

import numpy as np

Inputs = Tuple[np.ndarray, np.ndarray, float, Optional[np.ndarray]]


def other_data(X: np.ndarray, y: np.ndarray, lam: float, weights: np.ndarray | None) -> Inputs:
    return X[::-1] * 2, np.roll(y, 1, axis=0), lam, weights


def other_shape(X: np.ndarray, y: np.ndarray, lam: float, weights: np.ndarray | None) -> Inputs:
    dropped = int(X.shape[1] > 1 and not np.ndim(lam))
    weights = None if weights is None else np.tile(weights, 2)
    return np.vstack([X, X])[:, dropped:], np.concatenate([y, y]), lam, weights


def other_penalty(X: np.ndarray, y: np.ndarray, lam: float, weights: np.ndarray | None) -> Inputs:
    return X, y, lam * 4, weights


def other_weights(X: np.ndarray, y: np.ndarray, lam: float, weights: np.ndarray | None) -> Inputs:
    return X, y, lam, 1.0 + np.arange(len(y)) % 3


def same_buffers(X: np.ndarray, y: np.ndarray, lam: float, weights: np.ndarray | None) -> Inputs:
    """Reverses the entries of X in place, so a second call restores them."""
    X[...] = np.flip(X).copy()
    return X, y, lam, weights


REFITS = {
    function.__name__.replace("_", "-"): function
    for function in (other_data, other_shape, other_penalty, other_weights, same_buffers)
}
