"""What the ridge solvers return."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pyverify.data import Array, new_rows


@dataclass(frozen=True, eq=False)
class Fit:
    """A fitted model, in the units of the data."""

    coef: Array
    """Shape (p,), or (p, k) for 2-D y."""
    intercept: Any
    """A float, or shape (k,) for 2-D y. It is 0 in a model without one."""
    lam: Any
    names: tuple[str, ...] | None = field(default=None, repr=False)
    standardize: bool = field(default=False, repr=False, kw_only=True)
    shrink_to: Array | None = field(default=None, repr=False, kw_only=True)

    @np.errstate(all="ignore")
    def predict(self, X: Any) -> Array:
        return new_rows(X, len(self.coef), self.names) @ self.coef + self.intercept  # type: ignore[no-any-return]


@dataclass(frozen=True, eq=False)
class Path:
    """The ridge trace. The first axis of each array runs over `lams`."""

    lams: Array
    coefs: Array
    intercepts: Array
    df: Array
    shrinkage: Array
    """d²/(d² + λ) for each singular value d."""
    names: tuple[str, ...] | None = field(default=None, repr=False)

    @np.errstate(all="ignore")
    def predict(self, X: Any) -> Array:
        X = new_rows(X, self.coefs.shape[1], self.names)
        return np.array([X @ coef + b for coef, b in zip(self.coefs, self.intercepts, strict=True)])


@dataclass(frozen=True, eq=False)
class Risk:
    """The error of the coefficients over the noise. The first axis runs over `lams`."""

    lams: Array
    bias: Array
    """E β̂ − β."""
    squared_bias: Array
    variance: Array
    """The trace of the covariance of β̂."""
    mse: Array
    """E ‖β̂ − β‖², the sum of the last two."""
