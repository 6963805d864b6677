"""The data of a linear model, with the facts about its columns that every objective shares."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from pyverify.data import Array, ArrayRows, Block, Chunk, Rows, dense, is_sparse
from pyverify.data.rows import sum_present, summarise_positive
from pyverify.errors import InputError
from pyverify.limits import MAX_CERTIFIED_COLUMNS

from .assumptions import probed
from .balls import gamma
from .blocks import centred_with_ones, joined

T = TypeVar("T")

_SAFE_TO_SQUARE = 2.0**200
_BLOCK_VALUES = 2**17
_LARGE_BLOCK_VALUES = 2**18
_MAX_BLOCK_ROWS = 2**13
_SPARSE_BLOCK_ROWS = 2**15
_LONG_ROW = 1024
_FEW_ROWS = 32


class ColumnSummary(NamedTuple):
    """Facts about each column of [X, 1, y], over the rows of positive weight."""

    low: Array
    high: Array
    sums: Array
    """Weighted, and rounded."""
    n_rows: int

    @staticmethod
    def of(block: Block) -> "ColumnSummary":
        X, y, w, _ = block
        w = np.ones(len(y)) if w is None else w
        low, high = (
            np.concatenate([_extremes(pick, X), [1], pick.reduce(y)]) for pick in (np.fmin, np.fmax)
        )
        return ColumnSummary(low, high, np.concatenate([w @ X, [w.sum()], w @ y]), len(y))

    def merge(self, other: "ColumnSummary") -> "ColumnSummary":
        low, high = np.minimum(self.low, other.low), np.maximum(self.high, other.high)
        return ColumnSummary(low, high, self.sums + other.sums, self.n_rows + other.n_rows)


def _extremes(pick: np.ufunc, X: Any) -> Any:
    """The least or the greatest value of each column."""
    m, p = X.shape
    if is_sparse(X):
        return dense(X.min(axis=0) if pick is np.fmin else X.max(axis=0)).ravel()
    as_one = min(_LONG_ROW // p, math.isqrt(m))
    if X.flags.c_contiguous and as_one > 4:
        # NumPy is slow on short rows, so many are taken as one.
        whole = m - m % as_one
        folded = pick.reduce(X[:whole].reshape(-1, as_one * p)).reshape(-1, p)
        X = np.concatenate([folded, X[whole:]])
    return pick.reduce(X)


class Spread(NamedTuple):
    """Weighted moments of each column of [X, 1, y]."""

    mean: Array
    deviation: Array
    about_centre: Array
    """The root mean square of the column less `Observations.centre`."""
    rounding: float
    """Bounds the relative error of a sum over the rows."""


class Observations:
    """Rows with one target, and perhaps an offset to add to each row's linear predictor."""

    def __init__(self, rows: Rows, offset: Array | None = None) -> None:
        self.rows, self.offset, self.n, self.p = rows, offset, rows.n_rows, rows.n_columns
        if rows.n_targets not in (None, 1):
            raise InputError(f"y has {rows.n_targets} targets; certify one at a time")
        if self.p > MAX_CERTIFIED_COLUMNS:
            raise InputError(f"X has {self.p:,} columns; the limit is {MAX_CERTIFIED_COLUMNS:,}")
        self.sparse = isinstance(rows, ArrayRows) and is_sparse(rows.X)

    def total(
        self,
        summarise: Callable[[Any, Array | None], T],
        merge: Callable[[T, T], T],
        *,
        finite: bool = True,
    ) -> T:
        """Merge `summarise(Z, weights)` over blocks Z of [X, 1, y], less the rows of weight 0."""
        return self.sum(lambda block: summarise(joined(block), block.weights), merge, finite=finite)

    def sum(self, summarise: Callable[[Block], T], merge: Callable[[T, T], T], **how: Any) -> T:
        """One pass over the rows of positive weight."""
        weighed = partial(probed, partial(summarise_positive, summarise))
        return sum_present(self.rows, weighed, merge, **self._reading(**how))

    def reduce(self, summarise: Callable[[Block], T], merge: Callable[[T, T], T]) -> T:
        return self.rows.reduce(partial(probed, summarise), merge, **self._reading())

    def _reading(
        self, *, finite: bool = True, large: bool = False, square: bool = True
    ) -> dict[str, Any]:
        """`large` blocks suit a pass that holds at most one copy of each.

        A summary that is not `square` has only a few numbers for each column.
        """
        # A block should outweigh its summary, which is a Gram matrix or a few rows' worth.
        least = min(self.p if square and self.p <= self.n else _FEW_ROWS, 2**22 // self.p)
        block_rows = min(_MAX_BLOCK_ROWS, max(_BLOCK_VALUES // self.p, least))
        if large:
            values = _LARGE_BLOCK_VALUES * (8 if square else 1)
            block_rows = max(block_rows, values // (self.p + 2))
        return {
            "task": "Certifying",
            "block_rows": _SPARSE_BLOCK_ROWS if self.sparse else block_rows,
            "sparse": self.sparse,
            "finite": finite,
        }

    @cached_property
    def summary(self) -> ColumnSummary:
        summary = self.sum(
            ColumnSummary.of, ColumnSummary.merge, finite=False, large=True, square=False
        )
        if not np.isfinite(summary.sums).all():
            # This names the value, unless the cause is overflow.
            self.sum(ColumnSummary.of, ColumnSummary.merge, finite=True)
        return summary

    @cached_property
    def constant(self) -> NDArray[np.bool_]:
        """Which columns of [X, 1, y] are."""
        return np.asarray(self.summary.low == self.summary.high)

    @property
    def weight(self) -> float:
        return float(self.summary.sums[self.p])

    @cached_property
    def weighted(self) -> bool:
        return self.sum(lambda block: block.weights is not None, bool.__or__, finite=False)

    @cached_property
    def near_means(self) -> Array:
        """Of each column of [X, 1, y], but 0 for the ones. Each lies within its column's range."""
        low, high, sums, _ = self.summary
        means = np.minimum(np.maximum(sums / self.weight, low), high)
        means[self.p] = 0
        return means

    @cached_property
    def centre(self) -> Array:
        """`near_means`, but 0 for sparse columns, which a shift would fill."""
        return (
            np.append(np.zeros(self.p + 1), self.near_means[-1]) if self.sparse else self.near_means
        )

    def extents(self, centre: Array) -> Array:
        """The largest size of each column less `centre`, rounded."""
        low, high, k = self.summary.low, self.summary.high, len(centre)
        return np.maximum(high[:k] - centre, centre - low[:k])

    @cached_property
    def spread(self) -> Spread:
        centre, extents = self.centre, self.extents(self.centre)
        extreme = (extents > _SAFE_TO_SQUARE) | ((extents > 0) & (extents < 1 / _SAFE_TO_SQUARE))
        units = np.where(extreme, extents, 1)
        sums, depth = self.sum(
            partial(_power_sums, centre=centre, units=units if extreme.any() else None),
            lambda a, b: (a[0] + b[0], max(a[1], b[1]) + 1),
            finite=False,
        )
        first, second = sums / sums[0, self.p]
        rounding = gamma(2 * depth + 16)
        variance = np.where(self.constant, 0, np.maximum(second - first * first, rounding * second))
        mean = np.where(self.constant, self.summary.low, centre + first * units)
        return Spread(mean, np.sqrt(variance) * units, np.sqrt(second) * units, rounding)

    def sum_with_offset(self, summarise: Callable[[Block], T], merge: Callable[[T, T], T]) -> T:
        """As `sum`, but the offset, if there is one, is a second column of each block's y."""
        weighed = partial(_with_offset, partial(summarise_positive, summarise), self.offset)
        return sum_present(
            self.rows, partial(probed, weighed), merge, **self._reading(finite=False)
        )

    def with_ones(self) -> "Observations":
        """With one more column, in which an intercept can be penalised."""
        rows = self.rows
        if isinstance(rows, ArrayRows) and self.sparse:
            ones = centred_with_ones(rows.X, np.zeros(self.p + 1))
            return Observations(ArrayRows(ones, rows.y, rows.weights), self.offset)
        return Observations(MappedRows(rows, _append_ones, self.p + 1), self.offset)


class MappedRows(Rows):
    """Rows whose every chunk passes through a function."""

    def __init__(self, rows: Rows, change: Callable[[Chunk], Chunk], n_columns: int) -> None:
        self._rows, self._change = rows, change
        self.n_rows, self.n_columns = rows.n_rows, n_columns

    def chunks(self, task: str) -> Iterator[Chunk]:
        return map(self._change, self._rows.chunks(task))


def _append_ones(chunk: Chunk) -> Chunk:
    X, y, weights = chunk
    return np.column_stack([X, np.ones(len(X))]), y, weights


def _with_offset(summarise: Callable[[Block], T], offset: Array | None, block: Block) -> T:
    if offset is not None:
        rows = slice(block.start, block.start + len(block.y))
        block = block._replace(y=np.column_stack([block.y, offset[rows]]))
    return summarise(block)


def _power_sums(block: Block, centre: Array, units: Array | None) -> tuple[Array, int]:
    """Σ wz and Σ wz² for each shifted column of [X, 1, y], and the length of these sums."""
    Z, y = centred_with_ones(block.X, centre), block.y[:, 0] - centre[-1]
    w = np.ones(len(y)) if block.weights is None else block.weights
    if units is not None:
        Z, y = Z / units[:-1], y / units[-1]
    first = np.append(dense(w @ Z), w @ y)
    Z *= Z
    return np.array([first, np.append(dense(w @ Z), w @ (y * y))]), len(y)
