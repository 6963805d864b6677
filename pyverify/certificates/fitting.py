"""A fit and its certificate together, for less work than the two take apart."""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from pyverify.data import as_flag
from pyverify.solvers.centring import Centre, products_are_safe
from pyverify.solvers.problem import RegressionProblem
from pyverify.solvers.results import Fit
from pyverify.solvers.ridge import fit_problem
from pyverify.solvers.routes import Penalty, primal_of
from pyverify.solvers.summaries import Moments

from .assumptions import UnsoundArithmetic
from .blocks import without_ones
from .certificate import Certificate, certificate_of
from .fast import FastBound
from .problem import CertifiedProblem


class CertifiedFit(NamedTuple):
    fit: Fit
    certificate: Certificate


@np.errstate(all="ignore")
def certified_fit(
    X: Any,
    y: Any,
    lam: Any,
    *,
    intercept: bool = True,
    weights: Any = None,
    standardize: bool = False,
) -> CertifiedFit:
    """`fit` for one target, and `certify` of its result. Dense data are factorised once."""
    intercept = as_flag(intercept, "intercept")
    problem = CertifiedProblem.of(
        X, y, lam, intercept=intercept, weights=weights, standardize=standardize
    )
    fast = None
    with suppress(UnsoundArithmetic):  # the certificate will say so
        fast = FastBound(problem)
    if fast:
        fit = _fit_sharing(fast, lam)
    else:
        fit = fit_problem(RegressionProblem(problem.rows, intercept, problem.standardize), lam)
    unknowns = np.concatenate([fit.coef.ravel(), np.ravel(fit.intercept)])[: problem.size]
    return CertifiedFit(fit, certificate_of(problem, unknowns, fast))


def _fit_sharing(fast: FastBound, lam: Any) -> Fit:
    solver, primal = fast.regression, None
    # The solver needs sums about the means whenever it centres.
    if fast.tall and not solver.sparse and solver.centred == solver.intercept:
        with suppress(UnsoundArithmetic):
            if (moments := _moments(fast)).safe:
                solver.moments = moments
                primal = primal_of(solver, Penalty.of(solver.rows.penalty(lam), None))
                fast.slopes_factor = primal and primal.factor
    return fit_problem(solver, lam, factorised=primal or fast.dual)


def _moments(fast: FastBound) -> Moments:
    """The certificate's sums, as the solver takes them."""
    problem, sums = fast.problem, fast.gram().matrix
    p, varies = problem.p, ~problem.degenerate
    xx, xy, offset = sums[1:, 1:-1], sums[1:, -1:], sums[0, 1:] / fast.weight
    # Under very uneven weights, a mean's rounding error can outweigh its column's spread.
    near = not problem.intercept or bool((2 * fast.weight * offset[:p] ** 2 <= xx.diagonal()).all())
    sizes = np.concatenate([xx.diagonal(), abs(xy).max(axis=0)])
    safe = near and products_are_safe(sizes, lambda tiny: without_ones(varies)[tiny].any())
    centre = Centre(
        problem.observations.summary.n_rows, float(fast.weight), without_ones(fast.centre), offset
    )
    return Moments(centre, xx, xy, safe)
