"""The ways to one fit, fastest first. Each fast one gives None unless it is sure of its answer.

Dense data use Cholesky factors of the smaller Gram matrix, judged by its condition number κ with a
unit diagonal. Up to TRUSTED_CONDITION that is all, and up to REFINABLE_CONDITION the answer is
refined against the data. Large sparse data iterate. The rest take pivoted QR and an SVD.
"""

import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pyverify.data import Array
from pyverify.errors import AccuracyWarning, InputError
from pyverify.limits import MAX_ORDER

from .design import Design
from .dual import Dual
from .factorisation import require_resolved, spectrum_of, stable_spectrum
from .iterative import solve_sparse
from .linalg import Cholesky
from .outliers import Mask, may_hide_outliers
from .problem import RegressionProblem
from .refinement import REFINABLE_CONDITION, System, refine
from .spectrum import UNIFORM, Spectrum

Solution = tuple[Array, Array]
"""Coefficients (p, k) and intercepts (k,)."""

_NEARLY_SQUARE = 1.25
_FEW_COLUMNS = 160
"""Up to here, the larger Gram matrix of wide data costs less than their orthogonal factors."""
_SPARSE_TOLERANCE = 1e-10
_LAST_RESORT_TOLERANCE = 1e-7
_LAST_RESORT_STEPS = 5_000
_FEWEST_USEFUL_STEPS = 15
_FEWER_DIGITS = (
    f"lam is so small beside this sparse X that the fit's relative error is bounded by "
    f"{_LAST_RESORT_TOLERANCE:g}, not {_SPARSE_TOLERANCE:g}; raise lam, or standardize"
)


class Penalty(NamedTuple):
    """lams[t]·Σⱼ (roots[j]·(βⱼ − target[j, t]))² for column t of y; one value can stand for all."""

    lams: Array
    roots: Array
    target: Array | None

    @staticmethod
    def of(lam: Array, target: Array | None) -> "Penalty":
        if lam.size == 1 or (lam == lam[0, 0]).all():
            return Penalty(lam[0, :1], UNIFORM, target)
        if len(lam) == 1:
            return Penalty(lam[0], UNIFORM, target)
        return Penalty(np.ones(1), np.sqrt(lam[:, 0]), target)


class Primal(NamedTuple):
    """The p × p system (XᵀWX + diag(weights))β = rhs, factorised."""

    factor: Cholesky
    rhs: Array
    weights: Array
    varies: Mask
    """Which columns are not zero once they are centred."""


def solve(
    problem: RegressionProblem,
    penalty: Penalty,
    spectrum: Spectrum | None = None,
    factorised: Primal | Dual | None = None,
) -> Solution:
    """The fit, by the first route that works. A `spectrum` or a system may be at hand."""
    if spectrum is not None and len(penalty.roots) == 1:
        return _by_spectrum(problem, penalty, spectrum)
    solution = _by_iteration(problem, penalty) if problem.sparse else None
    if solution:
        return solution
    if len(penalty.lams) > 1:
        return _by_spectrum(problem, penalty, spectrum_of(problem, penalty.roots))
    cheap = problem.small and problem.p <= _NEARLY_SQUARE * problem.n
    primal_first = problem.tall or cheap or problem.has_moments
    if primal_first:
        primal = factorised if isinstance(factorised, Primal) else primal_of(problem, penalty)
        solution = primal and _by_primal(problem, penalty, primal)
    if not (solution or problem.tall):
        dual = factorised if isinstance(factorised, Dual) else dual_of(problem, penalty)
        solution = _through_design(problem, penalty, dual.design, dual.solve) if dual else None
    if not (solution or primal_first) and problem.p <= _FEW_COLUMNS:
        primal = primal_of(problem, penalty)
        solution = primal and _by_primal(problem, penalty, primal)
    return solution or _by_spectrum(problem, penalty, stable_spectrum(problem, penalty.roots))


def primal_of(problem: RegressionProblem, penalty: Penalty) -> Primal | None:
    moments = problem.moments
    if not moments.safe:
        return None
    A, rhs = moments.products(problem.intercept)
    diagonal = np.einsum("ii->i", A)  # a view that can be written to
    weights = penalty.lams * penalty.roots**2
    if problem.standardize:
        weights = weights * moments.variances()
    # A column of zeros has the same coefficient under every positive penalty.
    varies = diagonal != 0
    weights = np.where(varies, weights, 1)
    diagonal += weights
    factor = Cholesky.of(A, REFINABLE_CONDITION)
    return factor and Primal(factor, rhs, weights[:, None], varies)


def _by_primal(problem: RegressionProblem, penalty: Penalty, primal: Primal) -> Solution | None:
    factor, rhs, weights, varies = primal
    target: Array | float = 0.0
    if penalty.target is not None:
        target = penalty.target
        rhs = rhs + weights * target
    origin = problem.origin(problem.moments.centre)
    system = System(origin, np.sqrt(weights), target, factor.solve, factor.S, factor.condition)
    coef = factor.solve(rhs)
    if may_hide_outliers((factor.S * coef)[varies], origin, coef) and problem.outliers:
        return None
    return refine(problem, system, coef)


def dual_of(problem: RegressionProblem, penalty: Penalty) -> Dual | None:
    problem.require_direct()
    design = Design(problem, penalty.roots)
    return Dual(problem, design, penalty.lams[0]) if design.safe else None


def _by_iteration(problem: RegressionProblem, penalty: Penalty) -> Solution | None:
    """Iterate for as long as a direct solution would take, or at length if there is none."""
    order, stored = min(problem.n, problem.p), problem.rows.X.nnz  # type: ignore[attr-defined]
    direct = order <= MAX_ORDER
    # Rough costs, in the time of one stored value in a sparse product.
    gram_cost = min(5 * stored**2 / max(problem.n, problem.p), problem.n * problem.p * order / 100)
    step_cost = problem.k * (2 * stored + 5 * (problem.n + problem.p) + 50_000)
    steps = int((gram_cost + 20 * order**2 + order**3 / 200) / step_cost)
    if not penalty.lams.all() or (direct and steps < _FEWEST_USEFUL_STEPS):
        return None
    design = Design(problem, penalty.roots)
    if not design.safe:
        problem.rows.load(sparse=True)  # names a value that is not finite, if that is the cause
        return None

    def solve_for(t: Array) -> Array | None:
        columns = []
        for column, lam in zip(t.T, np.broadcast_to(penalty.lams, problem.k), strict=True):
            limit = steps if direct else _LAST_RESORT_STEPS
            gamma = solve_sparse(design, column[:, None], lam, _SPARSE_TOLERANCE, limit)
            if gamma is None and not direct:
                gamma = solve_sparse(design, column[:, None], lam, _LAST_RESORT_TOLERANCE, limit)
                if gamma is not None:
                    warnings.warn(_FEWER_DIGITS, AccuracyWarning, stacklevel=1)
            if gamma is None:
                return None
            columns.append(gamma)
        return np.hstack(columns)

    solution = _through_design(problem, penalty, design, solve_for)
    if solution is None and not direct:
        raise InputError(
            f"lam is too small beside X for iteration to reach {_LAST_RESORT_TOLERANCE:g}, and X "
            f"is too large to factorise (over {MAX_ORDER:,} rows and columns); raise lam, or "
            "standardize"
        )
    return solution


def _through_design(
    problem: RegressionProblem,
    penalty: Penalty,
    design: Design,
    solve_for: Callable[[Array], Array | None],
) -> Solution | None:
    t, scales = design.t, design.scales[:, None]
    if penalty.target is not None:
        t = t - design.times(scales * penalty.target)
    gamma = solve_for(t)
    if gamma is None:
        return None
    coef = gamma / scales if penalty.target is None else gamma / scales + penalty.target
    return coef, problem.origin(design.centre).intercept(coef)


def _by_spectrum(problem: RegressionProblem, penalty: Penalty, spectrum: Spectrum) -> Solution:
    lams, scales = penalty.lams, spectrum.scales[:, None]
    coef = spectrum.rotate(spectrum.gain(lams) * spectrum.c) / scales
    target: Array | float = 0.0
    if penalty.target is not None:
        target = penalty.target
        coef += spectrum.shrunk_away(target, lams)
    if spectrum.outliers:  # they cancel in the gradient, which `refine` would take for noise
        c = spectrum.c - spectrum.d[:, None] * spectrum.project(scales * target)
        coef += spectrum.correction(coef, lams, c)
        require_resolved(problem, spectrum, coef)
        shrunk = spectrum.outliers.origin_coordinates @ (spectrum.removed(lams) * c)
        return coef, spectrum.origin.intercept(coef) - (spectrum.outliers.origin_residual + shrunk)

    def solve_for(gradient: Array) -> Array:
        roots = spectrum.roots(lams)
        return spectrum.rotate(spectrum.project(gradient / scales) / roots / roots) / scales

    condition = spectrum.condition if len(spectrum.d) else 0.0
    system = System(spectrum.origin, np.sqrt(lams) * scales, target, solve_for, scales, condition)
    return refine(problem, system, coef)
