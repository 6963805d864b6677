"""Scores of held-out predictions, named as in scikit-learn: higher is better.

Each turns predictions that are known within a budget into an interval that holds the score.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .answers import Expected
from .problem import Floats
from .quantities.classes import winners

# From the rows' losses, y and weights that sum to 1, to a loss for each target.
Summary = Callable[[Floats, Floats, Floats], Floats]


class Interval(NamedTuple):
    low: float
    high: float


def _x_log_ratio(x: Floats, y: Floats) -> Floats:
    return np.where(x > 0, x * np.log(x / y), 0)


def _squared(y: Floats, mean: Floats) -> Floats:
    return np.square(y - mean)


def _absolute(y: Floats, mean: Floats) -> Floats:
    return np.abs(y - mean)


def _log_loss(y: Floats, mean: Floats) -> Floats:
    mean = np.clip(mean, 0, 1)
    return _x_log_ratio(y, mean) + _x_log_ratio(1 - y, 1 - mean)


def _poisson_deviance(y: Floats, mean: Floats) -> Floats:
    mean = np.maximum(mean, 0)
    return 2 * (_x_log_ratio(y, mean) - y + mean)


def _mean(losses: Floats, y: Floats, shares: Floats) -> Floats:
    return shares @ losses


def _unexplained(losses: Floats, y: Floats, shares: Floats) -> Floats:
    """R² is 1 less this. It is not defined where y is constant."""
    varies = np.ptp(y[shares > 0], axis=0) > 1e-3 * np.abs(y).max(axis=0)
    return np.where(varies, shares @ losses / (shares @ (y - shares @ y) ** 2) - 1, np.nan)


# Each row's loss is least where the prediction equals y, and each summary rises with the losses.
LOSSES: dict[str, tuple[Callable[[Floats, Floats], Floats], Summary]] = {
    "neg_mean_squared_error": (_squared, _mean),
    "neg_root_mean_squared_error": (_squared, lambda losses, _, shares: np.sqrt(shares @ losses)),
    "neg_mean_absolute_error": (_absolute, _mean),
    "r2": (_squared, _unexplained),
    "neg_log_loss": (_log_loss, _mean),
    "neg_mean_poisson_deviance": (_poisson_deviance, _mean),
}
SCORERS = (*LOSSES, "accuracy")


def score(scorer: str, Y: Floats, predicted: Expected, w: Floats, rounding: float) -> Interval:
    """Its ends are NaN or infinite if the score is not defined, or cannot be judged."""
    kept = w > 0
    Y, values, allowed, shares = (
        Y[kept],
        predicted.exact[kept],
        predicted.allowed[kept],
        w[kept] / w.sum(),
    )
    if not (kept.any() and np.isfinite(allowed).all()):
        return Interval(-np.inf, np.inf)
    if scorer == "accuracy":
        best, certain = winners(Expected(values, allowed, 1.0), 0.0)
        right = best == (Y.argmax(axis=1) if Y.shape[1] > 1 else Y[:, 0] > 0)
        return Interval(
            shares @ (right & certain) - rounding, shares @ (right | ~certain) + rounding
        )
    loss, summary = LOSSES[scorer]
    allowed = allowed + rounding * (np.abs(Y) + np.abs(values))
    low, high = values - allowed, values + allowed
    ends = np.maximum(loss(Y, low), loss(Y, high)), loss(Y, np.clip(Y, low, high))
    worst, best_case = (-float(summary(losses, Y, shares).mean()) for losses in ends)
    # R² and deviances are differences, which are rounded against their terms.
    terms = 1e3 * (1 + abs(worst)) if scorer == "r2" else abs(worst)
    if scorer == "neg_mean_poisson_deviance":
        terms += float(shares @ (Y + high)[:, 0] * (1 + np.log1p(Y.max())))
    return Interval(worst - rounding * terms, best_case + rounding * terms)
