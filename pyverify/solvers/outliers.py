"""Rows that dwarf the others in several columns, as missing-value codes and huge weights do.

A factorisation in float64 errs in proportion to each column's norm. Such rows make the columns
look parallel, and what the other rows say is lost in that error. So they are kept apart.
"""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyverify.data import Array, ArrayRows, Block, Indices, Rows, is_sparse
from pyverify.data.rows import merge_present, sum_present, summarise_positive, take
from pyverify.errors import InputError
from pyverify.limits import MAX_OUTLIER_WORK

from .centring import Centre, column_norms, column_squares
from .summaries import QRFactor

Mask = NDArray[np.bool_]

OUTLIER_RATIO = 1e6
"""A value this many times the typical one leaves about 10 digits of that in a sum."""

_SAMPLE_ROWS, _FEW_ROWS, _GAPS_ASIDE = 64, 8, 8
_CHEAP_WORK = 3e5
"""Rows × columns × the lesser of the two, for a factorisation in high precision."""
_TOLERABLE = 1e10
"""Rows that are too many for that stay with the others, unless they are this many times larger."""
_GUARD_BITS = 128


@dataclass(frozen=True)
class Subset:
    """Some rows, and their positions in the whole data."""

    positions: Indices
    rows: Block

    @staticmethod
    def of(block: Block, rows: Indices) -> "Subset | None":
        return Subset(block.start + rows, take(block, rows)) if len(rows) else None

    def where(self, chosen: Mask) -> "Subset | None":
        return Subset(self.positions[chosen], take(self.rows, chosen)) if chosen.any() else None

    def join(self, later: "Subset") -> "Subset":
        X, y, weights, _ = zip(*(part.rows for part in (self, later)), strict=True)
        w = None if weights[0] is None else np.concatenate(weights)
        positions = np.concatenate([self.positions, later.positions])
        return Subset(positions, Block(np.vstack(X), np.vstack(y), w, 0))


def among(subset: Subset | None, positions: Indices) -> Mask:
    """Which of `positions` are in the subset."""
    return np.isin(positions, subset.positions if subset else [])


def positions_of(block: Block) -> Indices:
    return block.start + np.arange(len(block.y))


def root_weights(block: Block) -> Array:
    return np.ones(len(block.y)) if block.weights is None else np.sqrt(block.weights)


def factorise_others(block: Block, *, apart: Subset | None, centred: bool) -> QRFactor | None:
    if apart:
        block = take(block, ~among(apart, positions_of(block)))
    return summarise_positive(partial(QRFactor.of, centred=centred), block)


def may_hide_outliers(terms: Array, origin: Centre, coef: Array) -> bool:
    """Whether the rounding of a fit's largest term could swamp another term, or the intercept.

    `terms` are the coefficients times the norms of the columns that vary. This is the only sign of
    a row that is huge in y and in a single column, which leaves X well conditioned.
    """
    terms = np.abs(terms)
    if np.count_nonzero(10 * OUTLIER_RATIO * terms < terms.max(axis=0, initial=0)):
        return True
    x_mean, y_mean = origin.shift[: len(coef)], origin.shift[len(coef) :]
    return bool(np.count_nonzero(OUTLIER_RATIO * np.abs(y_mean - x_mean @ coef) < np.abs(y_mean)))


def may_have_outliers(rows: Rows, norms: Array) -> bool:
    """A look at a few rows, which spares ordinary data in memory the search."""
    if not isinstance(rows, ArrayRows):
        return True
    sample = rows.X[:: 1 + rows.n_rows // _FEW_ROWS]
    if is_sparse(sample):  # a column that is empty in these rows has no spread to compare with
        filled = np.unique(sample.tocoo().col)
        sample, norms = sample.tocsr()[:, filled].toarray(), norms[filled]
    spread = median_and_spread(sample.astype(float))[1]
    if rows.weights is not None:
        spread *= np.sqrt(rows.weights[rows.weights > 0].min())
    return bool((norms > OUTLIER_RATIO * spread).any())


class _RowSample(NamedTuple):
    """A few evenly spaced rows of [X, y] and the extremes of all values and root weights."""

    values: list[Array]
    low: Array
    high: Array
    lightest: float
    heaviest: Array
    """The `keep` largest root weights, in increasing order."""

    @staticmethod
    def of(block: Block, step: int, keep: int) -> "_RowSample":
        X, y, roots = block.X, block.y, root_weights(block)
        rows = slice(min(step, len(y)) // 2, None, step)
        low, high = (np.concatenate([f(X, axis=0), f(y, axis=0)]) for f in (np.min, np.max))
        sample = np.hstack([X[rows], y[rows]])
        return _RowSample([sample], low, high, roots.min(), np.sort(roots)[-keep:])

    def merge(self, other: "_RowSample", keep: int) -> "_RowSample":
        values = self.values + other.values
        thinned = slice(None, None, 1 + (len(values) > 2 * _SAMPLE_ROWS))
        return _RowSample(
            values[thinned],
            np.minimum(self.low, other.low),
            np.maximum(self.high, other.high),
            min(self.lightest, other.lightest),
            np.sort(np.append(self.heaviest, other.heaviest))[-keep:],
        )


def median_and_spread(values: Array) -> tuple[Array, Array]:
    """Each column's median, and a spread that is infinite if the column is constant.

    The spread comes from the widest gap between distinct values, a few aside. So it stays that of
    the ordinary values if most of the column is a code for missing ones, and a long tail counts.
    """
    values = np.sort(values, axis=0)
    gaps = np.diff(values, axis=0, append=np.inf)
    counts = np.count_nonzero(gaps, axis=0) - 1
    gaps[gaps == 0] = np.inf
    gaps.sort(axis=0)
    widest = gaps[
        np.maximum(counts - _GAPS_ASIDE, np.maximum(counts - 1, 0) // 4), np.arange(len(counts))
    ]
    return values[(len(values) - 1) // 2], widest * np.maximum(counts, 1)


@np.errstate(all="ignore")
def find_outliers(rows: Rows, block_rows: int) -> Subset | None:
    """The rows that dwarf typical ones in two columns of X, or in one and in y.

    It takes one pass, and a second one only if the columns' extremes allow for such rows.
    """
    n, p = rows.n_rows, rows.n_columns
    task = "Looking for outliers"
    # Once the heavy rows are enough to determine the fit, the light ones do not matter.
    keep = min(4 * (p + 1), 3 * n // 4 + 1)
    summarise = partial(
        summarise_positive, partial(_RowSample.of, step=1 + n // _SAMPLE_ROWS, keep=keep)
    )
    sketch = sum_present(
        rows, summarise, partial(_RowSample.merge, keep=keep), task=task, block_rows=block_rows
    )
    sample = np.vstack(sketch.values)
    median, spread = median_and_spread(sample)
    # A column that is constant in the sample has no scale of its own, and takes the largest.
    spread[:p][np.isinf(spread[:p])] = spread[:p][np.isfinite(spread[:p])].max(initial=0) or np.inf
    far = np.abs(sample - median) > OUTLIER_RATIO * spread
    if n >= _SAMPLE_ROWS and np.mean(far.sum(axis=1) >= 2) > 1 / 2:
        return None  # most rows are far, so these are long tails
    cheap = n * p * min(n, p) <= _CHEAP_WORK
    spread *= sketch.lightest if cheap else sketch.heaviest[0]

    def far_columns(deviations: Array, factor: float) -> Indices:
        far = deviations > factor * spread
        return np.asarray(far[:, :p].sum(axis=1) + far[:, p:].any(axis=1))

    def count(block: Block, factor: float) -> Indices:
        deviations = np.abs(np.hstack([block.X, block.y]) - median)
        return far_columns(deviations * root_weights(block)[:, None], factor)

    def collect(factor: float, columns: int) -> Subset | None:
        def select(block: Block) -> Subset | None:
            return _affordable(Subset.of(block, np.flatnonzero(count(block, factor) >= columns)))

        def merge(first: Subset | None, second: Subset | None) -> Subset | None:
            return _affordable(merge_present(Subset.join, first, second))

        reach = np.maximum(sketch.high - median, median - sketch.low) * sketch.heaviest[-1]
        if far_columns(reach[None], factor)[0] < 2:
            return None
        return rows.reduce(select, merge, task=task, block_rows=block_rows)

    if cheap:  # rows with one far value then join them, as they may share it with an outlier
        found = collect(OUTLIER_RATIO / 10, 1)
        return found if found and (count(found.rows, OUTLIER_RATIO / 10) >= 2).any() else None
    with suppress(InputError):
        return collect(OUTLIER_RATIO, 2)
    return collect(_TOLERABLE, 2)


def _affordable(outliers: Subset | None) -> Subset | None:
    if outliers:
        m, p = outliers.rows.X.shape
        if m * p * min(m, p) > MAX_OUTLIER_WORK:
            raise outlier_error(outliers, f"there are {m:,} or more, too many to treat exactly")
    return outliers


def outlier_error(outliers: Subset, trouble: str) -> InputError:
    return InputError(
        f"some rows, such as row {outliers.positions[0]} (from 0), are over a million times larger "
        f"than the others in several columns or by their weights, and {trouble}; if they hold "
        "codes for missing values, drop them, and else transform the columns or the weights"
    )


class Rotated(NamedTuple):
    """Weighted and centred rows [X, y] = basis·[x, y], where x is triangular up to pivoting."""

    basis: Array
    x: Array
    y: Array
    omitted: Array
    """Each row's squared length in the directions that `basis` omits, where [X, y] is 0."""


def rotate_outliers(rows: Block, others: Centre | None, scales: Array) -> Rotated:
    """Gram–Schmidt with column pivoting in high precision, so that what cancels does so exactly.

    With an intercept, `others` is the mean of the other rows. It is one more row, the last, with
    all their weight, and the rows are centred. Each resulting row is rounded at its own size.
    """
    from flint import arb, ctx  # here, as ordinary data never need it

    from .multiprecision import to_floats, to_matrix, to_numbers

    p, values, roots = len(scales), np.hstack([rows.X, rows.y]), root_weights(rows)
    if others:
        values, roots = np.vstack([values, others.shift]), np.append(roots, np.sqrt(others.weight))
    exponents = np.frexp(values)[1] + np.frexp(roots)[1][:, None]
    bits = int(np.ptp(exponents, axis=0).max() + np.ptp(np.frexp(roots)[1])) + _GUARD_BITS
    with ctx.workprec(2 * bits):
        numbers, column = to_numbers(to_matrix(values)), to_matrix(roots[:, None])
        if others:
            numbers[-1] += others.offset
            numbers = numbers - numbers[-1]
        A = to_matrix(numbers * to_numbers(column))
        noise = np.ldexp(column_norms(to_floats(A)[:, :p]), -bits)
        basis, triangle = [], []

        def eliminate() -> None:
            nonlocal A
            q = (column * (1 / arb((column.transpose() * column)[0, 0]).sqrt())).mid()
            row = (q.transpose() * A).mid()
            A = (A - q * row).mid()
            basis.append(to_floats(q)[:, 0])
            triangle.append(to_floats(row)[0])

        if others:
            eliminate()
        while True:
            numbers = to_numbers(A)
            rest = numbers.astype(float)
            norms = column_norms(rest[:, :p])
            live = norms > noise
            if len(basis) == len(values) or not live.any():
                break
            column = to_matrix(numbers[:, [np.where(live, norms / scales, -1).argmax()]])
            eliminate()
            triangle[-1][:p][~live] = 0
    Q = np.array(basis).reshape(-1, len(values)).T
    # What X leaves of y needs at most one more direction for each target.
    extra = np.linalg.qr(np.hstack([Q, rest[:, p:]]))[0][:, Q.shape[1] :]
    R = np.vstack([*triangle, np.hstack([np.zeros((extra.shape[1], p)), extra.T @ rest[:, p:]])])
    Q, first = np.hstack([Q, extra]), int(others is not None)
    return Rotated(Q[:, first:], R[first:, :p], R[first:, p:], _omitted(Q))


def exact_residuals(X: Array, y: Array, coef: Array) -> Array:
    """y − X·coef, rounded only after it has cancelled."""
    from flint import ctx

    from .multiprecision import to_floats, to_matrix

    with ctx.workprec(2 * _GUARD_BITS):
        return to_floats(to_matrix(y) - to_matrix(X) * to_matrix(coef))


def _omitted(Q: Array) -> Array:
    """The diagonal of I − QQᵀ, from whole columns of that projection where subtraction cancels."""
    omitted = 1 - column_squares(Q.T)
    near = np.flatnonzero(omitted < 0.5)
    columns = (np.arange(len(Q))[:, None] == near) - Q @ Q[near].T
    omitted[near] = column_squares(columns - Q @ (Q.T @ columns))
    return omitted
