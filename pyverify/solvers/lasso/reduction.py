"""From the user's data to the smallest matrix that has the same lasso fits."""

from functools import partial
from operator import add
from typing import Any, NamedTuple

import numpy as np

from pyverify.data import Array, Block, dense, is_sparse
from pyverify.data.arguments import require_some_weight
from pyverify.data.rows import drop_zero_weights, require_loadable
from pyverify.limits import MAX_ORDER

from ..centring import (
    EPS,
    Centre,
    RowWeights,
    Shifted,
    column_norms,
    column_squares,
    squares_are_safe,
)
from ..factorisation import stable_spectrum
from ..linalg import Cholesky
from ..outliers import may_have_outliers, outlier_error
from ..problem import RegressionProblem
from ..refinement import TRUSTED_CONDITION
from ..sums import DENSE_IS_FASTER
from .columns import Columns, DenseColumns, SparseColumns, TriangularColumns

_WORST_GRAM_CONDITION = 1e10
_SPARSE_PAYS = 8
_FULL_ROW = 6
_PANEL_VALUES, _FEWEST_PANEL_COLUMNS = 2**16, 32
_WORST_MAGNIFICATION = 1e9


class Reduction(NamedTuple):
    """‖targets − design·(norms·β)‖² + orthogonal_rss is the loss and a part of the ridge penalty.

    That is Σ wᵢ(yᵢ − b − xᵢβ)² at the best b, plus included_lam2·‖scales·β‖².
    """

    design: Columns
    norms: Array
    targets: Array
    orthogonal_rss: Array
    origin: Centre
    scales: Array
    """The columns' standard deviations if the problem is standardised, and else ones."""
    included_lam2: float = 0.0


@np.errstate(all="ignore")
def reduce(problem: RegressionProblem, tol: float, lam2s: Array) -> Reduction:
    """For a fit of each target at each of `lam2s`."""
    reduction = _smallest(problem, tol, lam2s)
    if may_have_outliers(problem.rows, reduction.norms) and (outliers := problem.outliers):
        # Descent works on whole columns, so it cannot keep such rows apart as ridge does.
        spectrum = stable_spectrum(problem)
        condition = np.abs(spectrum.V * (reduction.norms / spectrum.scales)[:, None] / spectrum.d)
        parts = np.abs(spectrum.c)
        spread = parts.max(axis=0, initial=0) / np.where(parts, parts, np.inf).min(
            axis=0, initial=np.inf
        )
        if max(condition.max(initial=0), spread.max()) > _WORST_MAGNIFICATION:
            raise outlier_error(outliers, "the lasso would lose the other rows in their rounding")
    return reduction


def _smallest(problem: RegressionProblem, tol: float, lam2s: Array) -> Reduction:
    """Tall data shrink to a square matrix, unless they are sparse and smaller as they are."""
    n, p, n_fits = problem.n, problem.p, len(lam2s) * problem.k
    stored = _SPARSE_PAYS * problem.rows.X.nnz if problem.sparse else n * p  # type: ignore[attr-defined]
    # One fit takes a few dozen sweeps, and a sparse Gram matrix several for each value in a row.
    sweeps_win = n_fits == 1 and _FULL_ROW * n < stored / _SPARSE_PAYS < DENSE_IS_FASTER * n * p
    if problem.tall and p <= MAX_ORDER and p * p <= stored and not sweeps_win:
        return _from_gram(problem, tol, lam2s.min()) or _from_qr(problem)
    X, y, w, _ = drop_zero_weights(problem.rows.load(sparse=True, finite=problem.sparse))
    require_some_weight(len(y))
    if is_sparse(X) and (stored >= n * p or not squares_are_safe(X, column_squares(X))):
        require_loadable(n, p)
        X = dense(X)
    return _from_rows(problem, X, y, RowWeights(w, len(y)))


def _from_gram(problem: RegressionProblem, tol: float, lam2: float) -> Reduction | None:
    """The Cholesky factor, if the digits that a Gram matrix loses are not among those wanted."""
    moments = problem.moments
    if not moments.safe:
        return None
    xx, xy = moments.products(problem.intercept)
    blank = np.flatnonzero(xx.diagonal() == 0)
    xx[blank, blank] = 1
    # Some of λ₂ cures dependent columns. More would drown their correlations in its rounding.
    variances = moments.variances() if problem.standardize else np.ones(problem.p)
    included = min(lam2 / 2, (xx.diagonal() / variances).min())
    xx.flat[:: problem.p + 1] += included * variances
    limit = min(max(TRUSTED_CONDITION, tol / EPS / 1000), _WORST_GRAM_CONDITION)
    factor = Cholesky.of(xx, limit)
    if factor is None:
        return None
    targets = factor.over_transpose(xy)
    origin = problem.origin(moments.centre)
    _, how = problem.moment_pass()
    total = problem.rows.reduce(partial(_target_squares, origin), add, task="Summing", **how)
    if not squares_are_safe(targets, total):
        return None
    orthogonal_rss = np.maximum(total - column_squares(targets), 0)
    design, norms, scales = TriangularColumns(factor.R), factor.S[:, 0], np.sqrt(variances)
    return Reduction(design, norms, targets, orthogonal_rss, origin, scales, included)


def _target_squares(origin: Centre, block: Block) -> Array:
    y = origin.subtract(block.y, slice(block.X.shape[1], None))
    return column_squares(y) if block.weights is None else block.weights @ (y * y)


def _from_qr(problem: RegressionProblem) -> Reduction:
    centre, _, _, lost = problem.qr_factor
    Z, targets, deviations = problem.qr_factor.reduced(problem.intercept)
    norms = _divisors(column_norms(Z))
    lost = np.where(np.isfinite(lost), lost, 0)
    scales = deviations if problem.standardize else np.ones(problem.p)
    return Reduction(DenseColumns(Z / norms), norms, targets, lost, problem.origin(centre), scales)


def _from_rows(problem: RegressionProblem, X: Any, y: Array, weights: RowWeights) -> Reduction:
    design: Columns
    if is_sparse(X):
        x = weights.shift(X, centred=problem.intercept)
        norms = _divisors(_norms_about(x.values, x.offset * problem.intercept, weights))
        constant = weights.roots / np.sqrt(weights.total) * problem.intercept
        matrix = x.values.tocsc(copy=True)
        matrix.data *= np.repeat(1 / norms, np.diff(matrix.indptr))
        design = SparseColumns(matrix, constant)
    else:
        x, norms = _unit_columns(X, weights, problem.intercept)
        design = DenseColumns(x.values)
    t = weights.shift(y, centred=problem.intercept)
    centre = weights.centre(x, t)
    if not np.isfinite(centre.offset).all():
        problem.rows.load(sparse=True)  # names a value that is not finite, if that is the cause
    origin, scales = problem.origin(centre), np.ones(problem.p)
    if problem.standardize:
        Z, _, offset = weights.shift(X, centred=True)
        scales = _norms_about(Z, offset, weights) / np.sqrt(weights.total)
    targets = t.values - np.outer(weights.roots, origin.offset[problem.p :])
    return Reduction(design, norms, targets, np.zeros(problem.k), origin, scales)


def _unit_columns(X: Array, weights: RowWeights, centred: bool) -> tuple[Shifted, Array]:
    """X weighted, centred and over its norms, by columns; and those norms. Panels stay in cache."""
    n, p = X.shape
    columns, (shift, offset, norms) = np.empty((n, p), order="F"), np.empty((3, p))
    width = max(_FEWEST_PANEL_COLUMNS, _PANEL_VALUES // n)
    for start in range(0, p, width):
        j = slice(start, start + width)
        panel = columns[:, j]
        panel[:] = X[:, j]
        Z, shift[j], offset[j] = weights.shift(panel, centred=centred)
        if centred:
            Z -= offset[j] if weights.given is None else np.outer(offset[j], weights.roots).T
        norms[j] = _divisors(column_norms(Z))
        np.divide(Z, norms[j], out=panel)
    return Shifted(columns, shift, offset), norms


def _norms_about(Z: Any, offset: Array, weights: RowWeights) -> Array:
    squares, along = column_squares(Z), weights.total * offset * offset
    if is_sparse(Z) or (squares_are_safe(Z, squares) and (2 * along <= squares).all()):
        return np.sqrt(np.maximum(squares - along, 0))
    return column_norms(Z - np.outer(weights.roots, offset))


def _divisors(norms: Array) -> Array:
    return np.where(norms > 0, norms, 1)
