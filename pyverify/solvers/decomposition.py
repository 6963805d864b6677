"""One factorisation of the data, and all that follows from it for any λ."""

from typing import Any

import numpy as np

from pyverify.data import Array, as_grid, as_number, design_rows
from pyverify.errors import InputError

from .bayes import Posterior
from .centring import column_squares
from .choice import DEFAULT_SEED, default_grid
from .factorisation import spectrum_of
from .leave_one_out import leverages, loo_residuals
from .problem import RegressionProblem
from .results import Fit, Path, Risk
from .ridge import as_coefficients, fit_problem
from .selection import Selection, select_for


class Decomposition:
    """The singular value decomposition of X, centred, weighted and scaled as the model asks.

    It keeps the data rather than a copy, so they must not change while it is in use. A method that
    takes `lam` or `lams` and gives a number for one λ gives an array for a list of them.
    """

    @np.errstate(all="ignore")
    def __init__(self, problem: RegressionProblem) -> None:
        self._problem = problem
        self._spectrum = spectrum_of(problem)
        self._penalised = self._spectrum.d[self._spectrum.unpenalised :]

    @property
    def singular_values(self) -> Array:
        """The positive ones, largest first."""
        return self._spectrum.d.copy()

    @property
    def rank(self) -> int:
        return len(self._spectrum.d)

    @property
    def directions(self) -> Array:
        """The right singular vectors, p × rank."""
        return self._spectrum.V.copy()

    @property
    def scales(self) -> Array:
        """What each column was divided by: its standard deviation if standardised, and else 1."""
        return self._spectrum.scales.copy()

    def grid(self, size: int = 100) -> Array:
        """Penalties that cover the spectrum, in increasing order."""
        if not isinstance(size, int | np.integer) or size < 2:
            raise InputError(f"size must be a whole number of at least 2, not {size!r}")
        return default_grid(self._penalised, self._spectrum.origin.count, size)

    @np.errstate(all="ignore")
    def shrinkage(self, lam: Any) -> Array:
        """d²/(d² + λ) for each singular value d."""
        return _like(lam, self._spectrum.kept(as_grid(lam, "lam")).T)  # type: ignore[no-any-return]

    @np.errstate(all="ignore")
    def df(self, lam: Any) -> Any:
        """The trace of the hat matrix, in which an intercept counts as 1."""
        kept = self._spectrum.kept(as_grid(lam, "lam"))
        return _like(lam, kept.sum(axis=0) + self._problem.intercept)

    @np.errstate(all="ignore")
    def condition_number(self, lam: Any) -> Any:
        """That of A = XᵀX + λI, for X as it was decomposed; infinite if A is singular."""
        roots, d = np.sqrt(as_grid(lam, "lam")), self._penalised
        least = d[-1] if len(d) and self.rank == self._problem.p else 0.0
        ratios = (np.hypot(d.max(initial=0.0), roots) / np.hypot(least, roots)) ** 2
        return _like(lam, np.where(np.isnan(ratios), np.inf, ratios))

    @np.errstate(all="ignore")
    def leverages(self, lam: float) -> Array:
        """The diagonal of the hat matrix."""
        return leverages(self._problem, self._spectrum, as_number(lam, "lam"))

    @np.errstate(all="ignore")
    def loo_residuals(self, lam: float) -> Array:
        """Each y less its prediction by a fit to the other rows."""
        residuals = loo_residuals(self._problem, self._spectrum, as_number(lam, "lam"))
        return self._problem.like_y(residuals)  # type: ignore[no-any-return]

    def fit(
        self,
        lam: Any = None,
        *,
        shrink_to: Any = None,
        df: float | None = None,
        radius: float | None = None,
    ) -> Fit:
        """As `pyverify.fit`."""
        problem, spectrum = self._problem, self._spectrum
        return fit_problem(problem, lam, spectrum, shrink_to=shrink_to, df=df, radius=radius)

    @np.errstate(all="ignore")
    def path(self, lams: Any = None) -> Path:
        """As `pyverify.path`."""
        lams, like_y = self.grid() if lams is None else as_grid(lams), self._problem.like_y
        coefs = self._spectrum.coefs(lams)
        intercepts = self._spectrum.origin.intercept(coefs) - self._spectrum.origin_residuals(lams)
        intercepts = self._problem.intercept_like_y(intercepts)
        names = self._problem.rows.names
        return Path(lams, like_y(coefs), intercepts, self.df(lams), self.shrinkage(lams), names)

    def select(
        self,
        lams: Any = None,
        *,
        method: str = "loo",
        folds: Any = None,
        seed: int | None = DEFAULT_SEED,
        one_standard_error: bool = False,
    ) -> Selection:
        """As `pyverify.select`."""
        problem, spectrum = self._problem, self._spectrum
        return select_for(problem, spectrum, lams, method, folds, seed, one_standard_error)

    @np.errstate(all="ignore")
    def risk(self, lams: Any = None, *, beta: Any, sigma: float) -> Risk:
        """As `pyverify.risk`."""
        lams, spectrum = self.grid() if lams is None else as_grid(lams), self._spectrum
        beta, sigma = as_coefficients(beta, "beta", self._problem), as_number(sigma, "sigma")
        if np.ptp(beta, axis=1).any():
            raise InputError("beta must be one vector of coefficients")
        bias = -spectrum.shrunk_away(beta[:, :1], lams)
        spread = column_squares(spectrum.V / spectrum.scales[:, None])
        squared_bias, variance = column_squares(bias), spread @ (sigma * spectrum.gain(lams)) ** 2
        return Risk(lams, bias.T, squared_bias, variance, squared_bias + variance)

    @np.errstate(all="ignore")
    def posterior(self, lam: float, *, sigma: float | None = None) -> Posterior:
        """As `pyverify.posterior`."""
        sigma = None if sigma is None else as_number(sigma, "sigma", positive=True)
        return Posterior(self._problem, self._spectrum, as_number(lam, "lam"), sigma)


def _like(lam: Any, values: Array) -> Any:
    """`values` without their first axis, if `lam` is one number."""
    if np.ndim(lam):
        return values
    return values[0] if values.ndim > 1 else float(values[0])


def decompose(
    X: Any, y: Any, *, intercept: bool = True, weights: Any = None, standardize: bool = False
) -> Decomposition:
    """Factorise the data once, to ask about many λ. The arguments are those of `fit`."""
    return Decomposition(RegressionProblem.of(X, y, weights, intercept, standardize))


def path(
    X: Any,
    y: Any,
    lams: Any = None,
    *,
    intercept: bool = True,
    weights: Any = None,
    standardize: bool = False,
) -> Path:
    """The fit at each of `lams`, which by default cover the spectrum."""
    return decompose(X, y, intercept=intercept, weights=weights, standardize=standardize).path(lams)


def select(
    X: Any,
    y: Any,
    lams: Any = None,
    *,
    method: str = "loo",
    intercept: bool = True,
    weights: Any = None,
    standardize: bool = False,
    folds: Any = None,
    seed: int | None = DEFAULT_SEED,
    one_standard_error: bool = False,
) -> Selection:
    """Choose λ. The arguments that are not listed here are those of `fit`.

    Args:
        lams: The candidates. By default 100 that cover the spectrum.
        method: "loo" (exact leave-one-out), "gcv" or "kfold". Or the estimate "hkb" (Hoerl, Kennard
            and Baldwin) or "lawless-wang", which takes the place of `lams` and is scored by "loo".
        folds: For "kfold", how many (5 by default), or each row's label.
        seed: For "kfold", fixes how the rows are shuffled among the folds. None keeps their order,
            so that each fold is a run of consecutive rows.
        one_standard_error: For "kfold", take the largest λ within a standard error of the best.
    """
    problem = RegressionProblem.of(X, y, weights, intercept, standardize)
    return select_for(problem, None, lams, method, folds, seed, one_standard_error)


def risk(
    X: Any,
    lams: Any = None,
    *,
    beta: Any,
    sigma: float,
    intercept: bool = True,
    weights: Any = None,
    standardize: bool = False,
) -> Risk:
    """The bias, variance and MSE of β̂ when y = b + Xβ + ε and εᵢ has variance σ²/wᵢ."""
    whole = decompose(design_rows(X, weights), None, intercept=intercept, standardize=standardize)
    return whole.risk(lams, beta=beta, sigma=sigma)


def posterior(
    X: Any,
    y: Any,
    lam: float,
    *,
    sigma: float | None = None,
    intercept: bool = True,
    weights: Any = None,
    standardize: bool = False,
) -> Posterior:
    """The posterior of β under the prior N(0, σ²/λ), for noise of standard deviation `sigma`."""
    whole = decompose(X, y, intercept=intercept, weights=weights, standardize=standardize)
    return whole.posterior(lam, sigma=sigma)
