"""One ridge fit."""

from typing import Any

import numpy as np

from pyverify.data import Array, as_floats, as_number, by_column
from pyverify.errors import InputError

from .dual import Dual
from .factorisation import spectrum_of
from .problem import RegressionProblem
from .results import Fit
from .routes import Penalty, Primal, solve
from .spectrum import Spectrum
from .tuning import lam_for_df, lams_for_radius


def fit(
    X: Any,
    y: Any,
    lam: Any = None,
    *,
    intercept: bool = True,
    weights: Any = None,
    standardize: bool = False,
    shrink_to: Any = None,
    df: float | None = None,
    radius: float | None = None,
) -> Fit:
    """Minimise Σ wᵢ(yᵢ − b − xᵢβ)² + λ‖β‖², with b unpenalised.

    Args:
        X: n × p. An array, list, data frame, sparse matrix, memory map, Dask array or `Rows`.
        y: n values, or n × k for k targets. None if X is a `Rows`.
        lam: One λ ≥ 0, or one per column, or one per target. At 0 the fit is the least-squares
            solution of least norm.
        intercept: Whether to fit b.
        weights: n weights, none negative.
        standardize: Penalise λ Σ sⱼ²βⱼ², with sⱼ² the weighted variance of column j (divisor Σw).
            The coefficients are still in the units of the data.
        shrink_to: β₀, for the penalty λ‖β − β₀‖².
        df: In place of `lam`: the wanted trace of the hat matrix, in which b counts as 1.
        radius: In place of `lam`: fit least squares with the penalised norm at most this.
    """
    problem = RegressionProblem.of(X, y, weights, intercept, standardize)
    return fit_problem(problem, lam, shrink_to=shrink_to, df=df, radius=radius)


@np.errstate(all="ignore")
def fit_problem(
    problem: RegressionProblem,
    lam: Any,
    spectrum: Spectrum | None = None,
    *,
    factorised: Primal | Dual | None = None,
    shrink_to: Any = None,
    df: float | None = None,
    radius: float | None = None,
) -> Fit:
    if (lam is not None) + (df is not None) + (radius is not None) != 1:
        raise InputError("give exactly one of lam, df and radius")
    target = None if shrink_to is None else as_coefficients(shrink_to, "shrink_to", problem)
    if df is not None:
        df = as_number(df, "df")
        spectrum = spectrum or spectrum_of(problem)
        lam = lam_for_df(spectrum, df, problem.intercept)
    elif radius is not None:
        radius = as_number(radius, "radius", positive=True)
        spectrum = spectrum or spectrum_of(problem)
        lam = lams_for_radius(spectrum, radius, target)[None]
    lam = problem.rows.penalty(lam)
    coef, intercept = solve(problem, Penalty.of(lam, target), spectrum, factorised)
    if not (np.isfinite(coef).all() and np.isfinite(intercept).all()):
        raise InputError("the coefficients are too large for float64; rescale X or y")
    used = lam.item() if lam.size == 1 else lam.flatten()
    found = problem.like_y(coef), problem.intercept_like_y(intercept)
    return Fit(*found, used, problem.rows.names, standardize=problem.standardize, shrink_to=target)


def as_coefficients(value: Any, name: str, problem: RegressionProblem) -> Array:
    """One coefficient per column, or per column and target, with shape (p, k)."""
    value = by_column(value, problem.rows.names, name)
    value = by_column(value, problem.rows.target_names, name, axis=1)
    array, (p, k) = as_floats(value, name), (problem.p, problem.k)
    if array.shape not in ((p,), (p, k)):
        raise InputError(f"{name} must have one value per column ({p}), not shape {array.shape}")
    return np.broadcast_to(array.reshape(p, -1), (p, k))
