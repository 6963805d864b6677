"""Guaranteed bounds for a fit of any `Objective`: lasso, logistic, Poisson and the rest."""

import os
from dataclasses import dataclass, field, replace
from typing import NoReturn

import numpy as np

from pyverify.data import Array
from pyverify.errors import InputError
from pyverify.limits import MAX_HESSIAN_UNKNOWNS
from pyverify.solvers.error_free import two_sum

from .accuracy import Minimiser
from .assumptions import UnsoundArithmetic, require_ieee_arithmetic
from .balls import gamma, up
from .concordance import ErrorBound, by_curvature, by_lasso_penalty, by_ridge_penalty, excess
from .dependence import Dependence, dependence
from .enclosure import Enclosure
from .expansion import ConvexProblem, Expansion, Mask
from .newton import descend, first_columns, is_large, newton_step
from .objective import Objective
from .observations import Observations

_TIGHT = 2.0**-27
_FAR = 30.0


@dataclass(frozen=True, eq=False)
class ConvexCertificate:
    """How far a fit is from the exact minimiser, or else from the least value of the objective.

    With several classes the arrays have a first axis for them. Adding one number to every class's
    intercept, or unpenalised coefficient, changes nothing, so the last class's is taken as given.
    """

    lower: float
    upper: float
    """lower ≤ ‖coef − β̂‖ ≤ upper, in the Euclidean norm and without the intercept."""
    gap: float
    """The objective is at most this far above its least value."""
    unique: bool
    """Whether one minimiser was proved. If not, `upper` and the intervals are infinite."""
    coef_bounds: Array = field(repr=False)
    """A row [low, high] for each exact coefficient."""
    intercept_bounds: Array | None = field(repr=False)
    reason: str | None
    """None, or why the coefficients have no bound."""
    minimiser: Minimiser | None = field(repr=False)
    nearly_dependent: bool = field(default=False, repr=False)
    """Whether columns that are dependent only to within rounding were taken to be dependent."""

    @property
    def bounded(self) -> bool:
        """False if nothing could be proved."""
        return self.minimiser is not None

    def save(self, path: str | os.PathLike[str], description: object = None) -> NoReturn:
        raise InputError("only a ridge or least-squares fit with one minimiser can be saved")


# Overflow is caught in the results, and underflow is bounded.
@np.errstate(all="ignore")
def certify_convex(
    observations: Observations, objective: Objective, fit: Array
) -> ConvexCertificate:
    """`fit` has a row for each linear predictor: its slopes, and then its intercept or a 0."""
    try:
        require_ieee_arithmetic()
        return _certify(ConvexProblem(observations, objective), fit)
    except UnsoundArithmetic as error:
        return _unbounded(objective, fit, str(error))


def free_unknowns(problem: ConvexProblem, shape: tuple[int, ...]) -> Mask:
    """All but a missing intercept, and the last class's share of what all classes can shift."""
    free = np.ones(shape, bool)
    free[:, -1] = problem.objective.intercept
    if len(free) > 1:
        free[-1] &= problem.kinked | (problem.l2 > 0)
    return free


def _certify(problem: ConvexProblem, fit: Array) -> ConvexCertificate:
    objective, free = problem.objective, free_unknowns(problem, fit.shape)
    start = problem.shift(np.where(problem.signed, np.maximum(fit, 0), fit))
    columns = first_columns(problem, start)
    if (count := len(columns) * len(fit)) > MAX_HESSIAN_UNKNOWNS:
        reason = f"{count:,} unknowns are past the limit of {MAX_HESSIAN_UNKNOWNS:,} for this model"
        return _unbounded(objective, fit, reason)
    at_fit = problem.expand(start, columns)
    here = _better_start(problem, at_fit, free)
    unpenalised = np.flatnonzero(free[0] & ~problem.kinked & (problem.l2 == 0))
    held = dependence(problem, here.hessian, unpenalised)
    if held is not None:
        free[:, held.columns] = False

    here = descend(problem, here, free)
    large = is_large(problem, fit)
    prove = by_ridge_penalty if large else by_curvature
    near = prove(problem, here, free)
    if near is None or not (large or _is_tight(problem, here, near)):
        there = problem.expand(here.point, here.hessian, accurate=True)
        there = descend(problem, there, free, accurate=True)
        if better := prove(problem, there, free):
            here, near = there, better
        elif near is None:
            here, near = there, by_lasso_penalty(problem, there, free)
    if near is None:
        causes = "the columns are too nearly dependent, or their values too extreme"
        if problem.loss.growth:
            causes = f"there may be none, as when the columns separate the outcomes; or {causes}"
        return _unbounded(objective, fit, f"no minimiser could be located: {causes}")
    gap = excess(problem, fit, at_fit, here.point, near)
    return _certificate(problem, fit, here.point, near, gap, held)


def _better_start(problem: ConvexProblem, at_fit: Expansion, free: Mask) -> Expansion:
    """The fit, or the model with no slopes if the fit is far worse than that."""
    finite = np.isfinite(at_fit.hessian.matrix).all() and np.isfinite(problem.value(at_fit))
    if finite and problem.loss.growth == 0:
        return at_fit
    if finite and problem.drift(newton_step(problem, at_fit, free)[0] - at_fit.point) < _FAR:
        return at_fit
    point = np.where(free[-1], 0, at_fit.point[-1]) + np.zeros(free.shape)
    level = problem.loss.link(problem.observations.spread.mean[-1])
    if problem.objective.intercept and np.isfinite(level):
        point[:, -1] += level
    null = problem.expand(point, at_fit.hessian.columns)
    return at_fit if finite and problem.value(at_fit) < problem.value(null) else null


def _is_tight(problem: ConvexProblem, at: Expansion, near: ErrorBound) -> bool:
    effects = abs(at.point) * problem.norms
    return near.radius is not None and bool(
        (near.radius * problem.norms).max() <= _TIGHT * (effects[:, :-1].max() or np.inf)
    )


def _certificate(
    problem: ConvexProblem,
    fit: Array,
    point: Array,
    near: ErrorBound,
    gap: float,
    held: Dependence | None,
) -> ConvexCertificate:
    middle, centre = point.copy(), problem.centre
    radius = np.zeros_like(point) if near.radius is None else near.radius.copy()
    if centre.any():
        middle[:, -1] -= point @ centre
        widened = up(radius + gamma(point.shape[1] + 1) * abs(point))
        radius[:, -1] = up(widened[:, -1] + widened @ abs(centre))
    step, lost = two_sum(middle, -fit)
    radius = np.where(lost == 0, radius, up(radius + abs(lost)))

    def slopes_first(values: Array) -> Array:
        return np.append(values[:, :-1], values[:, -1])

    n_slopes = fit[:, :-1].size
    enclosure = Enclosure(n_slopes, slopes_first(fit), slopes_first(step), slopes_first(radius))
    low, high = (
        np.column_stack([ends[:n_slopes].reshape(len(fit), -1), ends[n_slopes:]])
        for ends in enclosure.intervals
    )
    if not np.isfinite([low, high]).all() or not near.predictions < np.inf:
        return _unbounded(problem.objective, fit, "the errors are too large for float64")
    unique = held is None and near.radius is not None
    minimiser = Minimiser(low, high, unique, near.predictions)
    if unique:
        intervals = _intervals(problem.objective, low, high)
        return ConvexCertificate(*enclosure.distance, gap, True, *intervals, None, minimiser)
    if held is None:
        reason = "the minimiser may not be unique, since the columns in use are nearly dependent"
    elif held.exact:
        reason = "the minimiser is not unique, since the columns with no penalty are dependent"
    else:
        reason = (
            "the columns with no penalty are dependent to within rounding, so the minimum is taken "
            f"with {len(held.columns)} of their coefficients held fixed"
        )
    nearly = held is not None and not held.exact
    unlocated = _unbounded(problem.objective, fit, reason)
    return replace(unlocated, gap=gap, minimiser=minimiser, nearly_dependent=nearly)


def _intervals(objective: Objective, low: Array, high: Array) -> tuple[Array, Array | None]:
    ends = np.stack([low, high], axis=-1)
    ends = ends[0] if len(ends) == 1 else ends
    return ends[..., :-1, :], ends[..., -1, :] if objective.intercept else None


def _unbounded(objective: Objective, fit: Array, reason: str) -> ConvexCertificate:
    far = np.full(fit.shape, np.inf)
    return ConvexCertificate(
        0.0, np.inf, np.inf, False, *_intervals(objective, -far, far), reason, None
    )
