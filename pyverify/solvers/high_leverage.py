"""Leave-one-out residuals of the rows that nearly decide their own fit.

For them eᵢ/(1 − Hᵢᵢ) cancels above and below. In a complete orthogonal basis, 1 − Hᵢᵢ is a sum of
positive terms. Where even that is too small for the basis's own rounding, the row is left out and
the others are fitted again. Results are √w times the residuals, by target, row and λ.
"""

from functools import partial
from operator import add
from typing import NamedTuple

import numpy as np

from pyverify.data import Array, Block, Indices, dense
from pyverify.data.rows import merge_present, require_loadable, take

from .centring import EPS, column_norms, column_squares
from .factorisation import from_parts
from .held_out import Predictor
from .outliers import OUTLIER_RATIO, Mask, Subset, among, factorise_others, root_weights
from .problem import RegressionProblem
from .spectrum import Spectrum
from .summaries import QRFactor

_NO_SLACK = 1e-13
_TOLERANCE = 1e-9


class _Estimate(NamedTuple):
    errors: Array
    inaccurate: Mask
    """For each row, whether its error bound is above the tolerance."""
    interpolated: Mask
    """For each row, whether it was taken to have leverage exactly 1 under least squares."""


def wide_errors(
    problem: RegressionProblem, spectrum: Spectrum, lams: Array, roots: Array | None = None
) -> Array:
    """For every row of positive weight, when the spectrum has a complete basis already.

    Given the rows' root weights, light rows are accurate too, though no score depends on them.
    """
    errors, inaccurate, interpolated = _from_basis(spectrum, slice(None), lams, roots)
    if not (inaccurate.any() or (interpolated.any() and not interpolated.all())):
        return errors
    block = problem.rows.load(sparse=True, finite=False)
    positions = np.flatnonzero(root_weights(block))
    if spectrum.gram_condition and not inaccurate.any():
        return errors  # the rows are of like size, or their Gram matrix would not have served
    require_loadable(problem.n, problem.p)
    block = take(block, positions)
    rows = Subset(positions, block._replace(X=dense(block.X)))
    if problem.outliers:
        return subset_errors(problem, spectrum, rows, lams)
    inaccurate |= interpolated & _dominates_a_column(problem, rows.rows, None)
    _refit(problem, spectrum, rows, None, inaccurate, lams, errors)
    return errors


def subset_errors(
    problem: RegressionProblem, spectrum: Spectrum, rows: Subset, lams: Array
) -> Array:
    """For some rows of positive weight. Leverages sum to at most p + 1, so these are few.

    Beside a factor of the other rows, they make a problem small enough for a complete basis.
    """
    d, limit = spectrum.d, problem.gram_limit
    well_conditioned = spectrum.gram_condition and d[0] <= np.sqrt(limit) * d[-1]
    if (
        well_conditioned
        and problem.tall
        and not problem.small
        and _each_has_a_column(problem, rows.rows)
    ):
        return _interpolated_errors(spectrum, rows.rows, lams)
    asked, outliers = rows.positions, problem.outliers
    if outliers and (further := outliers.where(~among(rows, outliers.positions))):
        rows = rows.join(further)
    others, outlying = problem.factorise_without(rows), among(outliers, rows.positions)
    factor = others
    if ordinary := rows.where(~outlying):
        factor = QRFactor.uncompressed(ordinary.rows, problem.centred)
        factor = factor.stack(others) if others else factor
    small = from_parts(problem, factor, rows.where(outlying), left=True)
    order = np.argsort(np.argsort(~outlying, kind="stable"))
    omitted = np.zeros(len(order))
    if small.outliers:
        omitted = np.append(small.outliers.omitted, omitted)[order]
    errors, inaccurate, interpolated = _from_basis(
        small, order, lams, root_weights(rows.rows), omitted
    )
    if len(small.d) < small.origin.count - problem.intercept:  # or every row surely is
        inaccurate |= interpolated & (outlying | _dominates_a_column(problem, rows.rows, others))
    inaccurate[len(asked) :] = False
    _refit(problem, spectrum, rows, others, inaccurate, lams, errors)
    return errors[:, : len(asked)]


def _each_has_a_column(problem: RegressionProblem, rows: Block) -> bool:
    """Whether each row is the only one that is not 0 in some column, as with a rare category."""
    filled = rows.X != 0
    columns = np.flatnonzero(filled.sum(axis=0) == 1)
    if not filled[:, columns].any(axis=1).all():
        return False
    counts: Indices = problem.sum(partial(_count_filled, columns), add, "Counting", finite=False)
    return bool(filled[:, columns[counts == 1]].any(axis=1).all())


def _count_filled(columns: Indices, block: Block) -> Indices:
    return np.count_nonzero(block.X[:, columns], axis=0)  # type: ignore[no-any-return]


def _interpolated_errors(spectrum: Spectrum, rows: Block, lams: Array) -> Array:
    """For rows known to have leverage 1 under least squares, which need no complete basis."""
    X = spectrum.origin.subtract(rows.X, slice(len(spectrum.scales))) / spectrum.scales
    U = spectrum.project(X.T).T / spectrum.d * root_weights(rows)[:, None]
    relative = spectrum.relative_removed(lams)
    return np.array([(U * c) @ relative for c in spectrum.c.T]) / ((U * U) @ relative)  # type: ignore[no-any-return]


def _from_basis(
    spectrum: Spectrum,
    rows: Indices | slice,
    lams: Array,
    roots: Array | None,
    omitted: Array | float = 0.0,
) -> _Estimate:
    """The errors from U, whose entries are taken to be right to ε.

    `omitted` is each row's squared length in directions that U leaves out.
    """
    assert spectrum.left is not None
    assert spectrum.left_y is not None
    r, left = len(spectrum.d), spectrum.left[rows]
    U, beyond = left[:, :r], left[:, r:]
    outside = column_squares(beyond.T) + omitted
    # A row that least squares fits exactly has λ as a factor of both its residual and 1 − Hᵢᵢ.
    rounding = max(_NO_SLACK, 16 * EPS * spectrum.gram_condition)
    interpolated = np.sqrt(outside) <= rounding * column_norms(left.T)
    removed, relative = spectrum.removed(lams), spectrum.relative_removed(lams)

    def filtered(A: Array, rest: Array) -> Array:
        if interpolated.all():
            return A @ relative
        return np.where(interpolated[:, None], A @ relative, A @ removed + rest[:, None])

    def by_kind(if_interpolated: Array, otherwise: Array) -> Array:
        return (
            if_interpolated
            if interpolated.all()
            else np.where(interpolated[:, None], if_interpolated, otherwise)
        )

    slack = filtered(U * U, outside)
    trace = by_kind(relative.sum(axis=0), removed.sum(axis=0) + beyond.shape[1])
    errors, inaccurate = [], ~(slack.min(axis=1) > (EPS / _TOLERANCE) ** 2)
    shares = 1.0 if roots is None else roots[:, None] / roots.max()
    for c in spectrum.left_y.T:
        errors.append(filtered(U * c[:r], beyond @ c[r:]) / slack)
        residual_norm = by_kind(
            column_norms(relative * c[:r, None]),
            np.hypot(column_norms(removed * c[:r, None]), column_norms(c[r:, None])),
        )
        # An error that happens to be near 0 is judged by the typical one, as GCV estimates it.
        typical = residual_norm * np.sqrt(left.shape[1]) / trace
        sizes = np.maximum(np.abs(errors[-1]), shares * typical)
        inaccurate |= ~(EPS * residual_norm <= _TOLERANCE * slack * sizes).all(axis=1)
    return _Estimate(np.array(errors), inaccurate, interpolated)


def _dominates_a_column(problem: RegressionProblem, rows: Block, others: QRFactor | None) -> Mask:
    """Which rows dwarf all the rest of some column, though that rest is not 0.

    Such a row's leverage rounds to 1, but is not 1: the rest of the column still predicts it.
    """
    X, roots, p = rows.X, root_weights(rows), problem.p
    rest = np.zeros(p + 1)
    if others:
        rest = np.append(
            column_norms(others.reduced(problem.intercept)[0]), np.sqrt(others.centre.weight)
        )
    if problem.intercept:
        X = others.centre.subtract(X, slice(p)) if others else X - np.sort(X, axis=0)[len(X) // 2]
    sizes = np.abs(np.column_stack([X, np.full(len(X), float(problem.intercept))])) * roots[:, None]
    top, largest = sizes.argmax(axis=0), sizes.max(axis=0)
    sizes[top, np.arange(p + 1)] = 0
    rest = np.hypot(rest, column_norms(sizes))
    return np.isin(np.arange(len(X)), top[(rest > 0) & (largest > OUTLIER_RATIO * rest)])


def _refit(
    problem: RegressionProblem,
    spectrum: Spectrum,
    rows: Subset,
    others: QRFactor | None,
    chosen: Mask,
    lams: Array,
    errors: Array,
) -> None:
    """Replaces the `errors` of the chosen rows by those of fits without them."""
    if not chosen.any():
        return
    outlying, index = among(problem.outliers, rows.positions), np.arange(len(chosen))
    # The penalty stays that of all the rows, so their scales take the place of standardising.
    unscaled = RegressionProblem(problem.rows, problem.intercept, standardize=False)

    def with_rows(factor: QRFactor | None, which: Mask) -> QRFactor | None:
        more = factorise_others(take(rows.rows, which), apart=None, centred=problem.centred)
        return merge_present(QRFactor.merge, factor, more)

    shared = with_rows(others, ~outlying & ~chosen)
    for i in np.flatnonzero(chosen):
        factor, row = with_rows(shared, ~outlying & chosen & (index != i)), rows.where(index == i)
        outliers = rows.where(outlying & (index != i))
        assert row is not None
        if factor is None and outliers is None:  # with no other row, the prediction is 0
            errors[:, i] = row.rows.y.T * root_weights(row.rows)
            continue
        model = Predictor.of(from_parts(unscaled, factor, outliers, spectrum.scales), lams)
        model.require_accuracy(row if outlying[i] else None)
        errors[:, i] = np.hstack(list(model.residuals(row.rows))).T * root_weights(row.rows)
