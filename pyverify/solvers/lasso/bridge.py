"""The penalty λ|b|^q on a single coefficient, which shows where the lasso's zeros come from."""

import math
from typing import Any

import numpy as np

from pyverify.data import Array, as_floats, as_number

_MAGNITUDE_BITS = 63


def bridge_threshold(z: Any, lam: Any, q: Any) -> Any:
    """The b that minimises (z − b)² + λ|b|^q, for each entry of z. A tie goes to b = 0.

    q = 2 is ridge's z/(1 + λ), and q = 1 is the lasso's soft threshold at λ/2.
    """
    z, lam, q = as_floats(z, "z"), as_number(lam, "lam"), as_number(q, "q", positive=True)
    size = np.abs(z)
    if lam == 0 or q == 1:
        return (np.sign(z) * np.maximum(size - lam / 2, 0) + 0.0)[()]
    # For q < 1 the minimiser jumps from 0 to this size, where the two objectives are equal.
    jump = (lam * (1 - q)) ** (1 / (2 - q)) if q < 1 else 0.0
    threshold = jump * (2 - q) / (2 - 2 * q)
    root = _stationary_point(size, lam, q, jump)
    return np.where(size > threshold, np.sign(z) * root, 0.0)[()]


def _stationary_point(size: Array, lam: float, q: float, least: float) -> Array:
    """The root of b + λq·b^(q−1)/2 = size above `least`, where the left side is increasing.

    Positive floats are ordered as their bits are, so bisecting the bits ends on adjacent floats.
    """
    high = np.array(size).view(np.int64)
    low = np.minimum(np.float64(least).view(np.int64), high)
    for _ in range(_MAGNITUDE_BITS):
        middle = high - (high - low) // 2
        b = np.asarray(middle).view(np.float64)
        with np.errstate(over="ignore", divide="ignore", under="ignore"):
            # Two half powers, so that a huge λ can meet a power that would underflow.
            half = math.sqrt(lam) * b ** ((q - 1) / 2)
            below = half * half * (q / 2) < size - b
        low, high = np.where(below, middle, low), np.where(below, high, middle)
    return np.asarray(high).view(np.float64)
