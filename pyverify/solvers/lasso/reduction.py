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
_PANEL_COLUMNS = 128
_WORST_MAGNIFICATION = 1e9


class Reduction(NamedTuple):
    """Σ wᵢ(yᵢ − b − xᵢβ)² at the best b is ‖targets − design·(norms·β)‖² + orthogonal_rss."""

    design: Columns
    norms: Array
    targets: Array
    orthogonal_rss: Array
    origin: Centre
    scales: Array
    """The columns' standard deviations if the problem is standardised, and else ones."""


@np.errstate(all="ignore")
def reduce(problem: RegressionProblem, tol: float, n_fits: int) -> Reduction:
    reduction = _smallest(problem, tol, n_fits)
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


def _smallest(problem: RegressionProblem, tol: float, n_fits: int) -> Reduction:
    """Tall data shrink to a square matrix, unless they are sparse and smaller as they are."""
    n, p = problem.n, problem.p
    stored = _SPARSE_PAYS * problem.rows.X.nnz if problem.sparse else n * p  # type: ignore[attr-defined]
    # One fit takes a few dozen sweeps, and a sparse Gram matrix several for each value in a row.
    sweeps_win = n_fits == 1 and _FULL_ROW * n < stored / _SPARSE_PAYS < DENSE_IS_FASTER * n * p
    if problem.tall and p <= MAX_ORDER and p * p <= stored and not sweeps_win:
        return _from_gram(problem, tol) or _from_qr(problem)
    X, y, w, _ = drop_zero_weights(problem.rows.load(sparse=True))
    require_some_weight(len(y))
    if is_sparse(X) and (stored >= n * p or not squares_are_safe(X, column_squares(X))):
        require_loadable(n, p)
        X = dense(X)
    return _from_rows(problem, X, y, RowWeights(w, len(y)))


def _from_gram(problem: RegressionProblem, tol: float) -> Reduction | None:
    """The Cholesky factor, if the digits that a Gram matrix loses are not among those wanted."""
    moments = problem.moments
    if not moments.safe:
        return None
    xx, xy = moments.products(problem.intercept)
    blank = np.flatnonzero(xx.diagonal() == 0)
    xx[blank, blank] = 1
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
    scales = np.sqrt(moments.variances()) if problem.standardize else np.ones(problem.p)
    return Reduction(
        TriangularColumns(factor.R), factor.S[:, 0], targets, orthogonal_rss, origin, scales
    )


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
    x, t = (weights.shift(A, centred=problem.intercept) for A in (X, y))
    origin = problem.origin(weights.centre(x, t))
    offset = origin.offset[: problem.p]
    norms = _divisors(_norms_about(x.values, offset, weights))
    design: Columns
    if is_sparse(X):
        constant = weights.roots / np.sqrt(weights.total) * problem.intercept
        matrix = x.values.tocsc(copy=True)
        matrix.data *= np.repeat(1 / norms, np.diff(matrix.indptr))
        design = SparseColumns(matrix, constant)
    else:
        columns = np.empty(X.shape, order="F")
        for start in range(0, problem.p, _PANEL_COLUMNS):  # a transposition that stays in cache
            j = slice(start, start + _PANEL_COLUMNS)
            columns[:, j] = (x.values[:, j] - np.outer(weights.roots, offset[j])) / norms[j]
        design = DenseColumns(columns)
    scales = np.ones(problem.p)
    if problem.standardize:
        Z, _, offset = x if problem.intercept else weights.shift(X, centred=True)
        scales = _norms_about(Z, offset, weights) / np.sqrt(weights.total)
    targets = t.values - np.outer(weights.roots, origin.offset[problem.p :])
    return Reduction(design, norms, targets, np.zeros(problem.k), origin, scales)


def _norms_about(Z: Any, offset: Array, weights: RowWeights) -> Array:
    squares, along = column_squares(Z), weights.total * offset * offset
    if is_sparse(Z) or (squares_are_safe(Z, squares) and (2 * along <= squares).all()):
        return np.sqrt(np.maximum(squares - along, 0))
    return column_norms(Z - np.outer(weights.roots, offset))


def _divisors(norms: Array) -> Array:
    return np.where(norms > 0, norms, 1)
