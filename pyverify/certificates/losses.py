"""Half the deviance of one row, and its derivatives in the linear predictor η.

The bounds use no library's exp or log. `exp` here only adds and multiplies, and its error is
counted as a change in η. Logarithms occur only in values, which guide a line search.

`exp` reduces its argument by a multiple of log 2, and sums 14 terms of Taylor's series.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pyverify.data import Array

from .balls import U

EXP_ERROR = 64 * U
"""But for underflow, `exp(x)` is the exponential of a number within EXP_ERROR + 4U·|x| of x."""

_LN2 = float.fromhex("0x1.62e42fefa39efp-1")
_TAYLOR = [1 / math.factorial(k) for k in range(13, -1, -1)]
_PAST_FLOAT64 = 800.0


def exp(x: Array) -> Array:
    x = np.clip(x, -_PAST_FLOAT64, _PAST_FLOAT64)
    halvings = np.rint(x / _LN2)
    rest = x - halvings * _LN2
    total = np.full_like(rest, _TAYLOR[0])
    for coefficient in _TAYLOR[1:]:
        total *= rest
        total += coefficient
    return np.ldexp(total, halvings.astype(np.int32))


class Terms(NamedTuple):
    """Each array has a row for each linear predictor, and a column for each row of the data."""

    value: Array
    """Up to a constant."""
    slope: Array
    size: Array
    """The rounding error of `slope` is a few units in the last place of this."""
    curvature: Array
    shares: Array | None = None
    """With several classes, the second derivative in ηₖ and ηₗ is −sharesₖ·sharesₗ."""


def _squared(eta: Array, y: Array) -> Terms:
    slope = eta - y
    return Terms(slope * slope / 2, slope, slope, np.ones_like(eta))


def _logistic(eta: Array, y: Array) -> Terms:
    odds = exp(-abs(eta))
    likelier, rarer = 1 / (1 + odds), odds / (1 + odds)
    yes, no = np.where(eta > 0, likelier, rarer), np.where(eta > 0, rarer, likelier)
    too_high, too_low = (1 - y) * yes, y * no
    value = np.log1p(odds) + abs(eta) * np.where(eta > 0, 1 - y, y)
    return Terms(value, too_high - too_low, too_high + too_low, likelier * rarer)


def _poisson(eta: Array, y: Array) -> Terms:
    mean = exp(eta)
    slope = mean - y
    value = slope - y * (eta - np.log(np.where(y > 0, y, 1)))
    return Terms(value, slope, slope, mean)


def _multinomial(eta: Array, y: Array) -> Terms:
    eta = eta - eta.max(axis=0)
    odds, chosen = exp(eta), np.arange(len(eta))[:, None] == y
    total = odds.sum(axis=0)
    # The other classes are summed, since 1 − share would cancel.
    shares, others = odds / total, (1 - np.eye(len(eta))) @ odds / total
    slope = np.where(chosen, -others, shares)
    value = np.where(chosen, np.log(total) - eta, 0)
    return Terms(value, slope, slope, shares * others, shares)


class Loss(NamedTuple):
    terms: Callable[[Array, Array], Terms]
    growth: int
    """A change of at most s in each η changes the curvature by at most a factor exp(growth·s)."""
    link: Callable[[float], float]
    """Roughly the η that has this mean."""


LOSSES = {
    "squared": Loss(_squared, 0, float),
    "logistic": Loss(_logistic, 1, lambda mean: float(np.log(mean) - np.log1p(-mean))),
    "poisson": Loss(_poisson, 1, lambda mean: float(np.log(mean))),
    "multinomial": Loss(_multinomial, 2, lambda _: 0.0),
}
