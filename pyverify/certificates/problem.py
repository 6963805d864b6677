"""The ridge problem that a certificate is about."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyverify.data import (
    Array,
    as_flag,
    as_floats,
    as_rows,
    by_column,
    is_absent,
)
from pyverify.errors import InputError

from .observations import Observations


class CertifiedProblem:
    """Minimise Σ wᵢ(yᵢ − b − xᵢβ)² + Σ λⱼsⱼ²βⱼ². The unknowns θ are β, and then b if fitted."""

    def __init__(
        self, observations: Observations, lam: Any, *, intercept: bool, standardize: bool
    ) -> None:
        self.observations, self.rows = observations, observations.rows
        self.n, self.p = observations.n, observations.p
        self.lam = np.full(self.p, self.rows.penalty(lam)[:, 0])
        self.intercept = intercept
        self.standardize = as_flag(standardize, "standardize")
        self.size = self.p + intercept

    @staticmethod
    def of(
        X: Any, y: Any, lam: Any, *, intercept: bool, weights: Any, standardize: bool
    ) -> "CertifiedProblem":
        observations = Observations(as_rows(X, y, weights))
        return CertifiedProblem(observations, lam, intercept=intercept, standardize=standardize)

    def unknowns(self, coef: Any, intercept: Any) -> Array:
        """A user's fit, checked, as one vector θ."""
        in_a_row = getattr(coef, "shape", ()) == (1, self.p) != (1, 1)
        slopes = as_floats(by_column(coef, self.rows.names, "coef", int(in_a_row)), "coef")
        if slopes.shape not in ((self.p,), (self.p, 1), (1, self.p)):
            raise InputError(
                f"coef must have one entry per column of X ({self.p}), not shape {slopes.shape}"
            )
        if is_absent(intercept):
            return slopes.flatten()
        if isinstance(intercept, bool | np.bool_) or as_floats(intercept, "intercept").size != 1:
            raise InputError(
                "intercept must be the fitted value, or None for a model without one, "
                f"not {intercept!r}"
            )
        return np.append(slopes, as_floats(intercept, "intercept"))

    @cached_property
    def degenerate(self) -> NDArray[np.bool_]:
        """Which columns of [X, 1, y] are zero, or are constants that the intercept absorbs."""
        low, high = self.observations.summary.low, self.observations.summary.high
        return np.asarray((low == high) & (self.intercept | (low == 0)))

    def known_exactly(self) -> tuple[NDArray[np.bool_], Array]:
        """The unknowns that a unique minimiser is known to have exactly, and their values."""
        known, values = self.degenerate[:-1] | self.degenerate[-1], np.zeros(self.p + 1)
        known[-1], values[-1] = self.degenerate[-1], self.observations.summary.low[-1]
        return known[: self.size], values[: self.size]
