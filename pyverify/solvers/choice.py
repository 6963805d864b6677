"""Choosing λ on a grid, whatever the model that was scored."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pyverify.data import Array, as_flag
from pyverify.errors import InputError

_LOG_LIMIT = 300.0


@dataclass(frozen=True, eq=False)
class Choice:
    lam: float
    score: float
    """The score at `lam`."""
    at_edge: bool
    """Whether the best score is at an end of the grid, so that a better λ may lie beyond it."""
    lams: Array = field(repr=False)
    scores: Array = field(repr=False)
    """The weighted mean squared error at each of `lams`, averaged over targets."""
    standard_errors: Array | None = field(repr=False)
    """For K-fold, the standard errors of the scores over the folds."""


def require_method(
    method: Any, known: tuple[str, ...], folds: Any, seed: Any, one_standard_error: Any
) -> None:
    one_standard_error = as_flag(one_standard_error, "one_standard_error")
    if not isinstance(method, str) or method not in known:
        raise InputError(f"method must be one of {', '.join(known)}, not {method!r}")
    if method != "kfold" and (folds is not None or seed is not None or one_standard_error):
        raise InputError('folds, seed and one_standard_error need method="kfold"')


def choose(lams: Array, scores: Array, *, one_standard_error: bool = False) -> dict[str, Any]:
    """The fields of a `Choice`, from a score for each λ or from a row of them for each fold."""
    if not np.isfinite(scores).all():
        raise InputError("the squared errors are too large for float64; rescale y")
    errors = None
    if scores.ndim == 2:
        unit = scores.max() or 1.0
        errors = (scores / unit).std(axis=0, ddof=1) * (unit / np.sqrt(len(scores)))
        scores = scores.mean(axis=0)
    best = chosen = int(scores.argmin())
    if one_standard_error and errors is not None:
        chosen = int(np.where(scores <= scores[best] + errors[best], lams, -1).argmax())
    ends = lams.min(), lams.max()
    return {
        "lam": float(lams[chosen]),
        "score": float(scores[chosen]),
        "at_edge": bool(ends[0] < ends[1] and lams[best] in ends),
        "lams": lams,
        "scores": scores,
        "standard_errors": errors,
    }


def default_grid(singular_values: Array, n_rows: int, size: int = 100) -> Array:
    """Penalties from nearly no shrinkage to nearly all, evenly spaced in their logarithms.

    The eigenvalues grow with the number of rows and the best λ does not; the low end allows for it.
    """
    logs = 2 * np.log10(singular_values) if len(singular_values) else np.zeros(1)
    low, high = logs.min() - 3 - np.log10(n_rows), logs.max() + 3
    low, high = np.clip([low, high], -_LOG_LIMIT, _LOG_LIMIT)
    return np.logspace(float(low), float(high), size)
