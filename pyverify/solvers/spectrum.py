"""The singular value decomposition of a problem, from which every λ is cheap."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy.linalg

from pyverify.data import Array, Indices
from pyverify.data.rows import MAX_LOADED_VALUES, require_loadable

from .centring import EPS, Centre, column_norms, column_squares
from .design import Design
from .linalg import Cholesky, Reflection, row_graded_svd, singular_vectors
from .outliers import Subset, may_hide_outliers, outlier_error, root_weights, rotate_outliers
from .problem import RegressionProblem
from .summaries import Moments, QRFactor, heavy_first

UNIFORM = np.ones(1)
"""The roots of the columns' relative penalties, when these are all the same."""

_WIDEST_COEFFICIENTS = 1e10
_NEXT_TO_NOTHING = 2.0**-100
_NARROWEST_TIER, _WIDEST_TIER = 3, 100


class OutlierTerms(NamedTuple):
    """What a spectrum holds beside, if its origin is the mean of the rows other than outliers."""

    positions: Indices
    coordinates: Array
    """The outliers' rows of U, over their root weights."""
    origin_coordinates: Array
    """The same for the origin, which the outliers draw away from the mean of all rows."""
    origin_residual: Array
    """The origin's residual under least squares, for each target."""
    lacking: Array
    """The outliers' squared lengths in the directions that `Spectrum.left` omits."""


@dataclass(frozen=True, eq=False)
class Spectrum:
    """Z = U·diag(d)·Vᵀ, for Z the centred and weighted X with its columns divided by `scales`."""

    origin: Centre
    scales: Array
    d: Array
    """The positive singular values, largest first."""
    c: Array
    """Uᵀy, one column per target."""
    rotate: Callable[[Array], Array]
    """Multiplies by V, which for wide data is as large as X and is formed only if need be."""
    project: Callable[[Array], Array]
    """Multiplies by Vᵀ."""
    condition: float
    """How far rounding errors can have grown in a solution; infinite if that is not known."""
    unexplained: Array | None = None
    """The least residual sum of squares, if it is known without another pass."""
    left: Array | None = None
    """For wide data, U by row of positive weight, completed to a basis of the centred vectors."""
    left_y: Array | None = None
    """y in that basis."""
    unpenalised: int = 0
    """How many of the first singular values stand for directions that have no penalty."""
    outliers: OutlierTerms | None = None

    @property
    def gram_condition(self) -> float:
        """`condition` if the factors came from a Gram matrix, and else 0."""
        return self.condition if self.condition < np.inf else 0.0

    @cached_property
    def V(self) -> Array:
        require_loadable(len(self.d), len(self.scales))
        return self.rotate(np.eye(len(self.d)))

    def roots(self, lams: Array) -> Array:
        """√(d² + λ), which does not overflow or vanish, with d along a new first axis."""
        return np.hypot.outer(self.d, np.sqrt(lams))

    def kept(self, lams: Array) -> Array:
        """The shrinkage factors d²/(d² + λ)."""
        return (self.d[:, None] / self.roots(lams)) ** 2

    def removed(self, lams: Array) -> Array:
        """λ/(d² + λ), without the cancellation of 1 − kept."""
        return (np.sqrt(lams) / self.roots(lams)) ** 2

    def relative_removed(self, lams: Array) -> Array:
        """λ/(d² + λ) over its largest value, which has a limit at λ = 0."""
        roots = self.roots(lams)
        return (roots[-1:] / roots) ** 2

    def gain(self, lams: Array) -> Array:
        """d/(d² + λ)."""
        roots = self.roots(lams)
        return self.d[:, None] / roots / roots

    def coefs(self, lams: Array) -> Array:
        """The coefficients for each λ, in the units of the data, with shape (λ, column, target)."""
        (r, k), size = self.c.shape, len(lams)
        coordinates = self.gain(lams)[:, :, None] * self.c[:, None, :]
        coefs = self.rotate(coordinates.reshape(r, size * k)) / self.scales[:, None]
        return coefs.reshape(-1, size, k).transpose(1, 0, 2)

    def origin_residuals(self, lams: Array) -> Array:
        """y − ŷ at the origin, by λ and target. It is 0 unless there are outliers."""
        if self.outliers is None:
            return np.zeros((len(lams), self.c.shape[1]))
        shrunk = (self.removed(lams).T * self.outliers.origin_coordinates) @ self.c
        return self.outliers.origin_residual + shrunk

    def outside(self, gamma: Array) -> Array:
        """The part of each column of `gamma` that the data say nothing about."""
        if len(self.d) == len(self.scales):
            return np.zeros_like(gamma)
        # Twice, since what rounding leaves the first time may be divided by a tiny λ.
        rest = gamma - self.rotate(self.project(gamma))
        return rest - self.rotate(self.project(rest))

    def shrunk_away(self, beta: Array, lams: Array) -> Array:
        """λA⁻¹β: what ridge takes off β, when fitted to Xβ."""
        gamma = self.scales[:, None] * beta
        inside = self.rotate(self.removed(lams) * self.project(gamma))
        return (inside + self.outside(gamma)) / self.scales[:, None]


def spectrum_of(problem: RegressionProblem, roots: Array = UNIFORM) -> Spectrum:
    """From a Gram matrix if that is well enough conditioned, and else by orthogonal factors."""
    fast = from_moments(problem, problem.moments, roots) if problem.tall else _wide(problem, roots)
    if fast is None or (_may_hide_outliers(problem, fast) and problem.outliers):
        return stable_spectrum(problem, roots)
    return fast


def require_resolved(problem: RegressionProblem, spectrum: Spectrum, coef: Array) -> None:
    """Standardising by an outlier's size can make one coefficient's rounding swamp another."""
    if problem.standardize and spectrum.outliers and problem.outliers:
        terms = np.abs(coef * spectrum.scales[:, None])
        if ((terms > 0) & (_WIDEST_COEFFICIENTS * terms < terms.max(axis=0))).any():
            trouble = "standardising by them leaves too few digits at this lam"
            raise outlier_error(problem.outliers, trouble)


def _may_hide_outliers(problem: RegressionProblem, spectrum: Spectrum) -> bool:
    if spectrum.left is not None:
        return bool(len(spectrum.d) < spectrum.left.shape[1])
    coef = spectrum.rotate(spectrum.c / spectrum.d[:, None]) / spectrum.scales[:, None]
    norms = np.sqrt(problem.moments.xx.diagonal())
    return may_hide_outliers((norms[:, None] * coef)[norms > 0], spectrum.origin, coef)


def stable_spectrum(problem: RegressionProblem, roots: Array = UNIFORM) -> Spectrum:
    """By orthogonal factors."""
    problem.require_direct()
    if not problem.tall:
        require_loadable(problem.n, problem.p)
    if outliers := problem.outliers:
        return from_parts(problem, problem.factorise_without(outliers), outliers, roots)
    return from_qr_factor(problem, problem.qr_factor, roots)


def from_moments(
    problem: RegressionProblem, moments: Moments, roots: Array = UNIFORM
) -> Spectrum | None:
    if not moments.safe:
        return None
    xx, xy = moments.products(problem.intercept)
    norms = np.sqrt(np.maximum(xx.diagonal(), 0))
    live = np.flatnonzero(norms)
    if not 0 < len(live) <= moments.centre.count - problem.intercept:
        return None
    scales, free = _scales(problem, np.sqrt(moments.variances()), roots, norms)
    if len(live) < problem.p:
        xx, xy = xx[np.ix_(live, live)], xy[live]
    found = _diagonalise(xx, xy, scales[live], problem.gram_limit)
    if found is None:
        return None
    d, c, directions, condition = found
    V = np.zeros((problem.p, len(d)))
    V[live] = directions
    origin = problem.origin(moments.centre)
    unpenalised = _count_unpenalised(d, norms / scales, free)
    return Spectrum(
        origin, scales, d, c, V.__matmul__, V.T.__matmul__, condition, unpenalised=unpenalised
    )


def _diagonalise(
    xx: Array, xy: Array, scales: Array, limit: float
) -> tuple[Array, Array, Array, float] | None:
    """d, c, V and the condition number that bounds their errors."""
    norms = np.sqrt(xx.diagonal()) / scales
    if norms.min() > 1e-100 and norms.max() < min(1e100, np.sqrt(limit) * norms.min()):
        d, V = _eigenvectors(xx / scales / scales[:, None], limit)
        if len(d) == len(xx):
            return d, V.T @ (xy / scales[:, None]) / d[:, None], V, float(d[0] / d[-1]) ** 2
    # Columns in different units: their Cholesky factor is still as accurate as its columns allow.
    factor = Cholesky.of(xx, limit)
    if factor is None:
        return None
    U, d, right = singular_vectors(factor.R * (factor.S.T / scales), EPS)
    c = U.T @ scipy.linalg.solve_triangular(factor.R, xy / factor.S, trans="T")
    return d, c, right.rotate(np.eye(len(d))), factor.condition


def _eigenvectors(gram: Array, limit: float) -> tuple[Array, Array]:
    """The roots of the eigenvalues within a factor `limit` of the first, and every eigenvector."""
    values, vectors = np.linalg.eigh(gram)
    return np.sqrt(values[values > values[-1] / limit][::-1]), vectors[:, ::-1].copy()


def _wide(problem: RegressionProblem, roots: Array) -> Spectrum | None:
    problem.require_direct()
    design = Design(problem, roots, kernel=True)
    if not design.safe:
        return None
    limit = problem.gram_limit
    sharpens = problem.n * problem.p <= MAX_LOADED_VALUES
    d, left = _eigenvectors(design.kernel, limit**2 / _NARROWEST_TIER if sharpens else limit)
    if not len(d):
        return None
    if len(d) == len(left) and d[0] > np.sqrt(limit) * d[-1]:
        _sharpen(design, d, left, limit)
        condition = limit
    else:
        d = d[d >= d[0] / np.sqrt(limit)]
        condition = float(d[0] / d[-1]) ** 2
    U, beyond = left[:, : len(d)], left[:, len(d) :]
    # Repeated rows leave ZZᵀ singular. That is harmless if Z has nothing in those directions.
    noise = _noise(problem.n, problem.p) * np.sqrt(condition)
    if beyond.size and (problem.small or not design.is_orthogonal_to(beyond, noise)):
        return None
    c = left.T @ design.t
    return Spectrum(
        problem.origin(design.centre),
        design.scales,
        d,
        c[: len(d)],
        lambda coordinates: design.transposed(U @ (coordinates / d[:, None])),
        lambda gamma: U.T @ design.times(gamma) / d[:, None],
        condition,
        unexplained=column_squares(c[len(d) :]),
        left=design.to_rows(left),
        left_y=c,
    )


def _sharpen(design: Design, d: Array, left: Array, limit: float) -> None:
    """Finds the small singular values and their vectors again, from Z's part in their span.

    A Gram matrix errs by ε·d₁², which swamps them. Eigenvalues within a factor `tier` of the first
    are kept. The error that stays between those and the rest grows to ε·√(κ·tier), not ε·κ.
    """
    top, tier = 0, min(_WIDEST_TIER, (limit * d[-1] / d[0]) ** 2)
    while d[top] > np.sqrt(limit) * d[-1]:
        top = int(np.count_nonzero(d > d[top] / np.sqrt(tier)))
        part = design.transposed(left[:, top:])
        d[top:], rotation = _eigenvectors(part.T @ part, np.inf)
        left[:, top:] = left[:, top:] @ rotation


def _noise(n: int, p: int) -> float:
    """What rounding in a factorisation can leave of a dependent column, relative to its norm."""
    return float(8 * EPS * np.sqrt(n + p))


def from_qr_factor(
    problem: RegressionProblem, factor: QRFactor, roots: Array = UNIFORM, *, left: bool = False
) -> Spectrum:
    """The stable way. `left` asks for U by the rows of `factor`, also if the data are tall."""
    centre, p = factor.centre, problem.p
    order = heavy_first(factor.x[:, 0])
    factor = factor._replace(x=factor.x[order], y=factor.y[order])
    Z, t, deviations = factor.reduced(problem.intercept)
    norms = column_norms(Z)
    scales, free = _scales(problem, deviations, roots, norms)
    U, d, V = singular_vectors(Z / scales, _noise(centre.count, p))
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
        _count_unpenalised(d, norms / scales, free),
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
    scales, free = _scales(problem, deviations, roots, norms)
    if others:
        order = heavy_first(others.x[:, 0])
        ones, centre = others.x[order, 0], others.centre
        Z, t, _ = others._replace(x=others.x[order], y=others.y[order]).reduced(intercept)
    else:  # the smallest outlier serves as the origin, with no weight of its own
        smallest = np.abs(outliers.rows.X).max(axis=1).argmin()
        point = np.concatenate([outliers.rows.X[smallest], outliers.rows.y[smallest]])
        Z, t, centre = Z[:0], whole.y[:0], Centre(0, 0.0, point, np.zeros_like(point))
    rotated = rotate_outliers(outliers.rows, centre if intercept else None, scales)
    stacked, noise = np.vstack([rotated.x, Z]) / scales, _noise(whole.centre.count, problem.p)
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
    terms = OutlierTerms(
        outliers.positions,
        coordinates[:, :r],
        at_origin[:r],
        at_origin[r:] @ c[r:],
        rotated.lacking[:m],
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
        _count_unpenalised(d, norms / scales, free),
        terms,
    )


def _scales(
    problem: RegressionProblem, deviations: Array, roots: Array, norms: Array
) -> tuple[Array, Indices]:
    """The divisor that gives each column the same penalty, and which columns have no penalty.

    Those get a penalty far below rounding. The factorisations do not mind the scaling, and the
    limit is the right one: among dependent unpenalised columns, the solution of least norm.
    """
    units = deviations if problem.standardize else np.ones(problem.p)
    scales = units * roots
    free = np.flatnonzero((scales == 0) & (norms > 0))
    scales[scales == 0] = 1
    if len(free):
        units = np.where(units > 0, units, 1)[free]
        others = np.delete(norms / scales, free).max(initial=1.0)
        scales[free] = units * ((norms[free] / units).min() / others * _NEXT_TO_NOTHING)
    return scales, free


def _count_unpenalised(d: Array, norms: Array, free: Indices) -> int:
    return int((d > norms[free].min() * np.sqrt(_NEXT_TO_NOTHING)).sum()) if len(free) else 0
