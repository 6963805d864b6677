"""Choosing λ for ridge regression."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pyverify.data import Array, as_grid
from pyverify.errors import InputError

from .choice import Choice, choose, default_grid, require_method
from .factorisation import spectrum_of
from .k_fold import Folds, KFold
from .leave_one_out import gcv_scores, loo_scores, unexplained
from .problem import RegressionProblem
from .results import Fit
from .ridge import fit_problem
from .spectrum import Spectrum

_FORMULAS = ("hkb", "lawless-wang")
METHODS = ("loo", "gcv", "kfold", *_FORMULAS)


@dataclass(frozen=True, eq=False)
class Selection(Choice):
    """The chosen λ, the scores behind it, and the fit to all the data at that λ."""

    method: str
    fit: Fit = field(repr=False)


@np.errstate(all="ignore")
def select_for(
    problem: RegressionProblem,
    spectrum: Spectrum | None,
    lams: Any,
    method: str,
    folds: Any,
    seed: int | None,
    one_standard_error: bool,
) -> Selection:
    require_method(method, METHODS, folds, seed, one_standard_error)
    grid = None if lams is None else as_grid(lams)
    # Summarising the folds also summarises the whole, so this comes before the spectrum.
    split = None
    if method == "kfold":
        folds = problem.rows.in_row_order(5 if folds is None else folds, "folds")
        split = KFold(problem, Folds.of(folds, seed, problem.n))
    spectrum = spectrum or spectrum_of(problem)
    if method in _FORMULAS:
        grid = np.array([_estimate(problem, spectrum, method)])
    elif grid is None:
        grid = default_grid(spectrum.d[spectrum.unpenalised :], spectrum.origin.count)
    if split:
        scores = split.scores(spectrum, grid)
    else:
        scores = (gcv_scores if method == "gcv" else loo_scores)(problem, spectrum, grid)
    choice = choose(grid, scores, one_standard_error=one_standard_error)
    return Selection(**choice, method=method, fit=fit_problem(problem, choice["lam"], spectrum))


def _estimate(problem: RegressionProblem, spectrum: Spectrum, method: str) -> float:
    """σ²/τ² from the least-squares fit, with p − 2 for p as in R's MASS."""
    d, c = (values[spectrum.unpenalised :] for values in (spectrum.d, spectrum.c))
    spare = spectrum.origin.count - problem.intercept - len(spectrum.d)
    if len(d) < 3 or spare < 1:
        raise InputError(
            f"method {method!r} needs X of rank 3 or more, and more rows than parameters"
        )
    divisors: Array = d[:, None] if method == "hkb" else np.sqrt(np.mean(d * d))
    signal = np.sum((c / divisors) ** 2)
    if signal == 0:
        raise InputError(f"method {method!r} has no estimate, as y does not depend on X at all")
    return float((len(d) - 2) * unexplained(problem, spectrum).sum() / spare / signal)
