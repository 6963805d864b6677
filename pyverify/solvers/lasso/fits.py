"""Minimising Σ wᵢ(yᵢ − b − xᵢβ)² + λ₁‖β‖₁ + λ₂‖β‖², at one penalty or along a path.

Tall data are first reduced to a triangle (`reduction`), and one fit to many columns tries only
those near to entering (`screening`). Coordinate descent with Anderson acceleration then runs on a
working set (`loops`), with Newton steps where it crawls (`face`). Every column is checked at last.
"""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from pyverify.data import Array, as_grid, as_number, new_rows
from pyverify.errors import InputError

from ..centring import column_norms
from ..problem import RegressionProblem
from ..results import Fit
from ..ridge import fit_problem
from .reduction import Reduction, reduce
from .screening import Solution, screened

_GRID_SIZE = 100
_GRID_RANGE = 1e-3
_NEGLIGIBLE_GAP = 1e-12


@dataclass(frozen=True, eq=False)
class LassoFit(Fit):
    """A fit at λ₁ = `lam` and λ₂ = `lam2`."""

    lam2: float = field(kw_only=True)
    gap: Any = field(kw_only=True)
    """The duality gap: the objective is at most this far above its least value."""


@dataclass(frozen=True, eq=False)
class LassoPath:
    """The first axis of each array runs over `lams`, the values of λ₁."""

    lams: Array
    lam2s: Array
    coefs: Array
    intercepts: Array
    gaps: Array
    names: tuple[str, ...] | None = field(default=None, repr=False)

    @np.errstate(all="ignore")
    def predict(self, X: Any) -> Array:
        X = new_rows(X, self.coefs.shape[1], self.names)
        return np.asarray(np.array([X @ coef for coef in self.coefs]) + self.intercepts[:, None])


def fit_lasso(
    X: Any,
    y: Any,
    lam: Any,
    *,
    lam2: Any = 0.0,
    intercept: bool = True,
    weights: Any = None,
    standardize: bool = False,
    tol: float = 0.0,
) -> LassoFit:
    """Minimise Σ wᵢ(yᵢ − b − xᵢβ)² + λ₁‖β‖₁ + λ₂‖β‖². Unlisted arguments are those of `fit`.

    Args:
        lam: λ₁. At 0 the fit is ridge's.
        lam2: λ₂, which makes the lasso an elastic net.
        standardize: Penalise sⱼβⱼ in place of βⱼ, with sⱼ the standard deviation of column j.
        tol: Stop once the duality gap is below this share of the objective at β = 0. By default
            go on until the optimality conditions hold to rounding error.
    """
    lam, lam2 = as_number(lam, "lam"), as_number(lam2, "lam2")
    problem = RegressionProblem.of(X, y, weights, intercept, standardize)
    path = _follow(problem, np.array([lam]), np.array([lam2]), as_number(tol, "tol"))
    found = path.coefs[0], path.intercepts[0], lam, path.names
    return LassoFit(*found, lam2=lam2, gap=path.gaps[0], standardize=bool(standardize))


def lasso_path(
    X: Any,
    y: Any,
    lams: Any = None,
    *,
    lam2: Any = 0.0,
    intercept: bool = True,
    weights: Any = None,
    standardize: bool = False,
    tol: float = 0.0,
) -> LassoPath:
    """`fit_lasso` at each λ₁ of `lams`, with one `lam2` for all or one for each.

    By default there are 100, from the least at which β = 0 down to a thousandth of that.
    """
    grid, lam2s = None if lams is None else as_grid(lams), as_grid(lam2, "lam2")
    size = _GRID_SIZE if grid is None else len(grid)
    if len(lam2s) not in (1, size):
        raise InputError(f"lam2 must be one number or one for each of the {size} lams")
    problem = RegressionProblem.of(X, y, weights, intercept, standardize)
    return _follow(problem, grid, lam2s * np.ones(size), as_number(tol, "tol"))


def _follow(problem: RegressionProblem, lams: Array | None, lam2s: Array, tol: float) -> LassoPath:
    reduction = None
    if lams is None:
        reduction = reduce(problem, tol, lam2s)
        lams = _default_grid(reduction)
    solve = partial(_solve, lams=lams, lam2s=lam2s, tol=tol)
    solution = screened(problem, lams[0], solve) if len(lams) == 1 and lams[0] else None
    coefs, intercepts, gaps, worst = solution or solve(problem, reduction)
    if worst > _NEGLIGIBLE_GAP:
        raise InputError(
            f"the lasso did not converge: its duality gap is {worst:.1e} of the objective at 0; "
            "raise lam or lam2, or give a tol above that gap to accept such a fit"
        )
    if not np.isfinite(intercepts).all():
        raise InputError("the coefficients are too large for float64; rescale X or y")
    shaped = problem.like_y(coefs), problem.intercept_like_y(intercepts), problem.like_y(gaps)
    return LassoPath(lams, lam2s, *shaped, names=problem.rows.names)


def _solve(
    problem: RegressionProblem,
    reduction: Reduction | None = None,
    *,
    lams: Array,
    lam2s: Array,
    tol: float,
) -> Solution:
    coefs = np.zeros((len(lams), problem.p, problem.k))
    intercepts, gaps = np.zeros((2, len(lams), problem.k))
    worst = 0.0
    if lams.any():
        reduction = reduction or reduce(problem, tol, lam2s)
        for target in range(problem.k):
            outputs = coefs[:, :, target], gaps[:, target]
            worst = max(worst, _follow_target(reduction, target, lams, lam2s, tol, *outputs))
        intercepts = reduction.origin.intercept(coefs)
    for i in np.flatnonzero(lams == 0):
        ridge = fit_problem(problem, lam2s[i])
        coefs[i], intercepts[i] = ridge.coef.reshape(problem.p, -1), ridge.intercept
    return coefs, intercepts, gaps, worst


def _default_grid(reduction: Reduction) -> Array:
    scales = reduction.scales
    correlations = np.abs([reduction.design.correlate(t) for t in reduction.targets.T])[
        :, scales > 0
    ]
    with np.errstate(over="ignore"):
        top = 2 * (correlations * (reduction.norms[scales > 0] / scales[scales > 0])).max(
            initial=0.0
        )
    if top == np.inf:
        raise InputError("the penalties would be too large for float64; rescale X or y")
    return np.asarray((top or 1.0) * _GRID_RANGE ** np.linspace(0, 1, _GRID_SIZE))


@np.errstate(over="ignore", under="ignore")
def _follow_target(
    reduction: Reduction,
    target: int,
    lams: Array,
    lam2s: Array,
    tol: float,
    coefs: Array,
    gaps: Array,
) -> float:
    """Fills `coefs` and `gaps` from the largest λ₁ down, working in units where ‖y‖ = 1.

    Returns the worst gap at which descent gave up, in those units.
    """
    from .descent import descend  # imports numba

    y, outside = reduction.targets[:, target], np.sqrt(reduction.orthogonal_rss[target])
    size = float(np.hypot(column_norms(y[:, None])[0], outside))
    if size == 0:
        return 0.0
    rates = reduction.scales / reduction.norms
    order = np.argsort(-lams, kind="stable")[: np.count_nonzero(lams)]
    coefs[order], gaps[order], worst = descend(
        reduction.design, y / size, (outside / size) ** 2, rates, lams[order] / 2 / size,
        lam2s[order] - reduction.included_lam2, tol,
    )  # fmt: skip
    gaps *= size
    gaps *= size
    coefs *= size
    coefs /= reduction.norms
    return worst
