"""A problem's spectrum: from a Gram matrix where that serves, and else by orthogonal factors."""

from dataclasses import replace
from functools import partial

import numpy as np

from pyverify.data import Array
from pyverify.data.rows import require_loadable

from .centring import Centre, column_norms, column_squares
from .gram_spectra import from_moments, from_rows
from .linalg import Reflection, rank_tolerance, row_graded_svd, singular_vectors
from .outliers import (
    Subset,
    exact_residuals,
    may_hide_outliers,
    outlier_error,
    root_weights,
    rotate_outliers,
)
from .problem import RegressionProblem
from .spectrum import UNIFORM, OutlierTerms, Spectrum, count_unpenalised, penalty_scales
from .summaries import Moments, QRFactor, heavy_first

_WIDEST_COEFFICIENTS = 1e10


def spectrum_of(problem: RegressionProblem, roots: Array = UNIFORM) -> Spectrum:
    """From a Gram matrix if that is well enough conditioned, and else by orthogonal factors."""
    fast = gram_spectrum(problem, problem.moments if problem.tall else None, roots)
    return fast or stable_spectrum(problem, roots)


def gram_spectrum(
    problem: RegressionProblem, moments: Moments | None, roots: Array = UNIFORM
) -> Spectrum | None:
    """From the `moments` of all or some rows, or of wide data from the rows. None if in doubt."""
    fast = from_moments(problem, moments, roots) if moments else from_rows(problem, roots)
    return None if fast and _may_hide_outliers(fast, moments) and problem.outliers else fast


def require_resolved(problem: RegressionProblem, spectrum: Spectrum, coef: Array) -> None:
    """Standardising by an outlier's size can make one coefficient's rounding swamp another."""
    if problem.standardize and spectrum.outliers and problem.outliers:
        terms = np.abs(coef * spectrum.scales[:, None])
        if ((terms > 0) & (_WIDEST_COEFFICIENTS * terms < terms.max(axis=0))).any():
            trouble = "standardising by them leaves too few digits at this lam"
            raise outlier_error(problem.outliers, trouble)


def _may_hide_outliers(spectrum: Spectrum, moments: Moments | None) -> bool:
    if moments is None:
        assert spectrum.left is not None
        return bool(len(spectrum.d) < spectrum.left.shape[1])
    coef = spectrum.rotate(spectrum.c / spectrum.d[:, None]) / spectrum.scales[:, None]
    norms = np.sqrt(moments.xx.diagonal())
    if len(spectrum.d) < np.count_nonzero(norms):  # huge rows make columns look dependent
        return True
    return may_hide_outliers((norms[:, None] * coef)[norms > 0], spectrum.origin, coef)


def stable_spectrum(problem: RegressionProblem, roots: Array = UNIFORM) -> Spectrum:
    """By orthogonal factors."""
    problem.require_direct()
    if not problem.tall:
        require_loadable(problem.n, problem.p)
    if outliers := problem.outliers:
        return from_parts(problem, problem.factorise_without(outliers), outliers, roots)
    return from_qr_factor(problem, problem.qr_factor, roots)


def from_qr_factor(
    problem: RegressionProblem, factor: QRFactor, roots: Array = UNIFORM, *, left: bool = False
) -> Spectrum:
    """The stable way. `left` asks for U by the rows of `factor`, also if the data are tall."""
    centre, p = factor.centre, problem.p
    order = heavy_first(factor.x[:, 0])
    factor = factor._replace(x=factor.x[order], y=factor.y[order])
    Z, t, deviations = factor.reduced(problem.intercept)
    norms = column_norms(Z)
    scales, free = penalty_scales(problem, deviations, roots, norms)
    U, d, V = singular_vectors(Z / scales, rank_tolerance(centre.count, p))
    c = U.T @ t
    with np.errstate(over="ignore"):
        unexplained = factor.lost + column_squares(c[len(d) :])
    by_row = None
    if left or centre.count <= p + 1:
        by_row = np.empty((len(factor.x), U.shape[1]))
        by_row[order] = Reflection(factor.x[:, 0]).restore(U) if problem.intercept else U
    return Spectrum(
        problem.origin(centre),
        scales,
        d,
        c[: len(d)],
        V.rotate,
        V.project,
        np.inf,
        unexplained,
        by_row,
        c,
        count_unpenalised(d, norms / scales, free),
    )


def from_parts(
    problem: RegressionProblem,
    others: QRFactor | None,
    outliers: Subset | None,
    roots: Array = UNIFORM,
    *,
    left: bool = False,
) -> Spectrum:
    """From outliers and a factor of the other rows. `left` asks for U by the outliers' rows first.

    That U leaves out directions in which only outliers differ, and X and y have no part.
    """
    if outliers is None:
        assert others is not None
        return from_qr_factor(problem, others, roots, left=left)
    intercept, m = problem.intercept, len(outliers.positions)
    whole = QRFactor.uncompressed(outliers.rows, problem.centred)
    whole = whole.stack(others) if others else whole
    Z, _, deviations = whole.reduced(intercept)
    norms = column_norms(Z)
    scales, free = penalty_scales(problem, deviations, roots, norms)
    if others:
        order = heavy_first(others.x[:, 0])
        ones, centre = others.x[order, 0], others.centre
        Z, t, _ = others._replace(x=others.x[order], y=others.y[order]).reduced(intercept)
    else:  # the smallest outlier serves as the origin, with no weight of its own
        smallest = np.abs(outliers.rows.X).max(axis=1).argmin()
        point = np.concatenate([outliers.rows.X[smallest], outliers.rows.y[smallest]])
        Z, t, centre = Z[:0], whole.y[:0], Centre(0, 0.0, point, np.zeros_like(point))
    rotated = rotate_outliers(outliers.rows, centre if intercept else None, scales)
    stacked, noise = (
        np.vstack([rotated.x, Z]) / scales,
        rank_tolerance(whole.centre.count, problem.p),
    )
    U, d, V = row_graded_svd(stacked, column_norms(Z) / scales, noise)
    c, r = U.T @ np.vstack([rotated.y, t]), len(d)
    by_row, of_others = rotated.basis @ U[: len(rotated.x)], U[len(rotated.x) :]
    coordinates = by_row[:m] / root_weights(outliers.rows)[:, None]
    at_origin = np.zeros(len(U))
    if intercept:
        at_origin = by_row[m] / np.sqrt(centre.weight) if others else coordinates[smallest]
    if left and others:
        if intercept:
            of_others = Reflection(ones).restore(of_others) + np.outer(ones, at_origin)
        by_row = np.vstack([by_row[:m], of_others[np.argsort(np.arange(len(ones))[order])]])

    def residual_coordinates(coef: Array) -> Array:
        each_lam = partial(np.tile, reps=coef.shape[1] // problem.k)
        huge = exact_residuals(rotated.x, each_lam(rotated.y), coef)
        return U[:, :r].T @ np.vstack([huge, each_lam(t) - Z @ coef])

    terms = OutlierTerms(
        outliers.positions,
        coordinates[:, :r],
        at_origin[:r],
        at_origin[r:] @ c[r:],
        rotated.omitted[:m],
        residual_coordinates,
    )
    return Spectrum(
        problem.origin(replace(centre, count=whole.centre.count, weight=whole.centre.weight)),
        scales,
        d,
        c[:r],
        V.rotate,
        V.project,
        np.inf,
        whole.lost + column_squares(c[r:]),
        by_row if left else None,
        c,
        count_unpenalised(d, norms / scales, free),
        terms,
    )
