"""The data of a linear model, with the facts about its columns that every objective shares."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from pyverify.data import Array, ArrayRows, Block, Chunk, Rows, dense, is_sparse
from pyverify.data.rows import sum_present, summarise_positive

from .assumptions import probed
from .balls import gamma
from .problem import CertifiedProblem, ColumnSummary

T = TypeVar("T")

_SAFE_TO_SQUARE = 2.0**200


class Spread(NamedTuple):
    """Weighted moments of each column of [X, 1, y]."""

    mean: Array
    deviation: Array
    about_centre: Array
    """The root mean square of the column less `Observations.centre`."""
    rounding: float
    """Bounds the relative error of a sum over the rows."""


class Observations(CertifiedProblem):
    """Rows, and perhaps an offset to add to each row's linear predictor."""

    def __init__(
        self, rows: Rows, offset: Array | None = None, summary: ColumnSummary | None = None
    ) -> None:
        super().__init__(rows, None, 0.0, intercept=True, weights=None, standardize=False)
        self.offset = offset
        if summary is not None:
            self.summary = summary

    def ridge(self, lam: Any, *, intercept: bool, standardize: bool) -> CertifiedProblem:
        problem = CertifiedProblem(
            self.rows, None, lam, intercept=intercept, weights=None, standardize=standardize
        )
        problem.summary = self.summary
        return problem

    @property
    def weight(self) -> float:
        return float(self.summary.sums[self.p])

    @cached_property
    def weighted(self) -> bool:
        return self.sum(lambda block: block.weights is not None, bool.__or__, finite=False)

    @cached_property
    def centre(self) -> Array:
        """Near the mean of each column of [X, 1, y], but 0 for the ones and for sparse columns."""
        low, high, sums, _ = self.summary
        centre = np.clip(sums / self.weight, low, high)
        centre[0 if self.sparse else self.p : self.p + 1] = 0
        return centre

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
        variance = np.where(
            self.degenerate, 0, np.maximum(second - first * first, rounding * second)
        )
        mean = np.where(self.degenerate, self.summary.low, centre + first * units)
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
            ones = shifted(rows.X, np.zeros(self.p + 1))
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


def shifted(X: Any, centre: Array) -> Any:
    """A new matrix [X − centre, 1]. Sparse columns are not shifted."""
    m, p = X.shape
    if is_sparse(X):
        from scipy.sparse import csr_array, hstack

        return csr_array(hstack([X, csr_array(np.ones((m, 1)))], format="csr"))
    # NumPy is slow along a short last axis, so few columns are stored column by column.
    order: Any = "F" if p < 32 or X.strides[0] < X.strides[1] else "C"
    Z = np.empty((m, p + 1), order=order)
    np.subtract(X, centre[:p], out=Z[:, :p], order=order)
    Z[:, p] = 1
    return Z


def _power_sums(block: Block, centre: Array, units: Array | None) -> tuple[Array, int]:
    """Σ wz and Σ wz² for each shifted column of [X, 1, y], and the length of these sums."""
    Z, y = shifted(block.X, centre), block.y[:, 0] - centre[-1]
    w = np.ones(len(y)) if block.weights is None else block.weights
    if units is not None:
        Z, y = Z / units[:-1], y / units[-1]
    first = np.append(dense(w @ Z), w @ y)
    Z *= Z
    return np.array([first, np.append(dense(w @ Z), w @ (y * y))]), len(y)
