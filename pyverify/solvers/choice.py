"""Choosing λ on a grid, whatever the model that was scored."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from pyverify.data import Array, as_flag
from pyverify.errors import InputError

DEFAULT_SEED = 0
"""K-fold shuffles by default, since files are often sorted, and always in the same way."""

_LOG_LIMIT = 300.0
_EDGE_MEANINGS = {
    "smallest": "these data need little or no shrinkage, and a smaller λ may score better still",
    "largest": "the columns may say little about y, and a larger λ may score better still",
}


@dataclass(frozen=True, eq=False)
class Choice:
    lam: float
    score: float
    """The score at `lam`."""
    edge: Literal["smallest", "largest"] | None
    """The end of the grid that has the best score, if one has: a better λ may lie beyond it."""
    lams: Array = field(repr=False)
    scores: Array = field(repr=False)
    """The weighted mean squared error at each of `lams`, averaged over targets."""
    standard_errors: Array | None = field(repr=False)
    """For K-fold, the standard errors of the scores over the folds."""

    @property
    def at_edge(self) -> bool:
        return self.edge is not None

    @property
    def edge_note(self) -> str | None:
        """A sentence that says which edge of the grid has the best score, and what that means."""
        if self.edge is None:
            return None
        best, meaning = self.lams[self.scores.argmin()], _EDGE_MEANINGS[self.edge]
        return f"The best score is at the {self.edge} λ of the grid, {best:.3g}: {meaning}."


def require_method(
    method: Any, known: tuple[str, ...], folds: Any, seed: Any, one_standard_error: Any
) -> None:
    one_standard_error = as_flag(one_standard_error, "one_standard_error")
    if not isinstance(method, str) or method not in known:
        raise InputError(f"method must be one of {', '.join(known)}, not {method!r}")
    if method != "kfold" and (folds is not None or is_own_seed(seed) or one_standard_error):
        raise InputError('folds, seed and one_standard_error need method="kfold"')


def is_own_seed(seed: Any) -> bool:
    """Whether the caller asked for a shuffle other than the default one."""
    return seed is not None and not np.array_equal(seed, DEFAULT_SEED)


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
    edges = {lams.min(): "smallest", lams.max(): "largest"}
    return {
        "lam": float(lams[chosen]),
        "score": float(scores[chosen]),
        "edge": edges.get(lams[best]) if len(edges) == 2 else None,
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
