"""The posterior when yᵢ is N(b + xᵢβ, σ²/wᵢ), β is N(0, σ²/λ) and the prior on b is flat."""

from functools import cached_property
from typing import Any

import numpy as np
import scipy

from pyverify.data import Array, as_number, as_weights, dense, new_rows, row_labels
from pyverify.errors import InputError
from pyverify.limits import MAX_ORDER

from .centring import column_squares
from .leave_one_out import unexplained
from .problem import RegressionProblem
from .ridge import fit_problem
from .spectrum import Spectrum


class Posterior:
    """Gaussian, with the ridge fit as its mean and covariance σ²A⁻¹.

    If σ is not given it gets the prior 1/σ, and the intervals are Student's t. `sigma` is then its
    estimate, and `covariance` and `std` are those at that σ.
    """

    def __init__(
        self, problem: RegressionProblem, spectrum: Spectrum, lam: float, sigma: float | None
    ) -> None:
        if lam == 0 and len(spectrum.d) < problem.p:
            raise InputError("lam must be positive for a posterior, as X has dependent columns")
        self._problem, self._spectrum, self._lams = problem, spectrum, np.array([lam])
        self.fit = fit_problem(problem, lam, spectrum)
        self.lam, self.mean, self.intercept = lam, self.fit.coef, self.fit.intercept
        self._freedom: int | None = None
        if sigma is None:
            flat = spectrum.unpenalised if lam else problem.p
            self._freedom = spectrum.origin.count - problem.intercept - flat
            if self._freedom < 1:
                raise InputError("sigma must be given, as X has too few rows to estimate it")
            penalised = spectrum.removed(self._lams)[:, 0] @ spectrum.c**2
            self._sigmas = np.sqrt((unexplained(problem, spectrum) + penalised) / self._freedom)
        else:
            self._sigmas = np.full(problem.k, sigma)
        self.sigma = problem.like_y(self._sigmas)

    @cached_property
    @np.errstate(all="ignore")
    def covariance(self) -> Array:
        """p × p, or k × p × p for k targets."""
        p = self._problem.p
        if p > MAX_ORDER:
            raise InputError(f"X has {p:,} columns; the limit for a covariance is {MAX_ORDER:,}")
        factor = self._whiten(np.eye(p))
        covariances = self._sigmas[:, None, None] ** 2 * (factor.T @ factor)
        return covariances if self._problem.rows.n_targets else covariances[0]  # type: ignore[no-any-return]

    @cached_property
    @np.errstate(all="ignore")
    def std(self) -> Array:
        """The standard deviation of each coefficient."""
        spectrum, p = self._spectrum, self._problem.p
        variances = column_squares(spectrum.V.T / spectrum.roots(self._lams))
        if len(spectrum.d) < p:
            outside = 1 - column_squares(spectrum.V.T)
            near = np.flatnonzero(outside < 0.5)  # where that subtraction cancels
            axes = (np.arange(p)[:, None] == near).astype(float)
            outside[near] = column_squares(spectrum.outside(axes))
            variances += outside / self.lam
        return self._times_sigma(np.sqrt(variances) / spectrum.scales)

    @np.errstate(all="ignore")
    def credible_interval(self, level: float = 0.95) -> tuple[Array, Array]:
        """The lower and upper ends of a central interval for each coefficient."""
        reach = self._quantile(level) * self.std
        return self.mean - reach, self.mean + reach

    @np.errstate(all="ignore")
    def predictive_interval(
        self, X: Any, level: float = 0.95, *, weights: Any = None
    ) -> tuple[Array, Array]:
        """The same for a new response at each row of X, whose noise has variance σ²/weight."""
        problem, origin = self._problem, self._spectrum.origin
        index = row_labels(X)
        quantile, X = self._quantile(level), dense(new_rows(X, problem.p, self.fit.names))
        weights = as_weights(weights, len(X), index)
        if weights is not None and not weights.all():
            raise InputError("weights must be positive for a predictive interval")
        whitened, spectrum = self._whiten(origin.subtract(X, slice(problem.p)).T), self._spectrum
        if spectrum.outliers:  # the origin is then not the mean
            at_origin = spectrum.outliers.origin_coordinates[:, None]
            whitened[: len(spectrum.d)] += at_origin * np.sqrt(spectrum.kept(self._lams))
        variances = column_squares(whitened)
        variances += problem.intercept / origin.weight + (1 if weights is None else 1 / weights)
        mean, reach = self.fit.predict(X), quantile * self._times_sigma(np.sqrt(variances))
        return mean - reach, mean + reach

    def _whiten(self, columns: Array) -> Array:
        """F·columns, for an F with FᵀF = A⁻¹."""
        spectrum = self._spectrum
        scaled = columns / spectrum.scales[:, None]
        inside = spectrum.V.T @ scaled / spectrum.roots(self._lams)
        if len(spectrum.d) == len(scaled):
            return inside
        return np.vstack([inside, spectrum.outside(scaled) / np.sqrt(self.lam)])

    def _times_sigma(self, values: Array) -> Array:
        return self._problem.like_y(values[:, None] * self._sigmas)  # type: ignore[no-any-return]

    def _quantile(self, level: float) -> float:
        level = as_number(level, "level")
        if not 0 < level < 1:
            raise InputError(f"level must be between 0 and 1, not {level:g}")
        tail = (1 - level) / 2
        if self._freedom is None:
            return -float(scipy.special.ndtri(tail))
        return -float(scipy.special.stdtrit(self._freedom, tail))
