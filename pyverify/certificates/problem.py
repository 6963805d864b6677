"""The problem that a certificate is about, and sums over its rows."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from pyverify.data import (
    Array,
    ArrayRows,
    Block,
    as_flag,
    as_floats,
    as_rows,
    by_column,
    dense,
    is_absent,
    is_sparse,
)
from pyverify.data.rows import sum_present, summarise_positive
from pyverify.errors import InputError
from pyverify.limits import MAX_CERTIFIED_COLUMNS

from .assumptions import probed

T = TypeVar("T")

_BLOCK_VALUES = 2**17
_LARGE_BLOCK_VALUES = 2**18
_MAX_BLOCK_ROWS = 2**13
_SPARSE_BLOCK_ROWS = 2**15
_ROWS_AS_ONE = 16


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
    if X.flags.c_contiguous and m > 4 * _ROWS_AS_ONE:
        # NumPy is slow on short rows, so many are taken as one.
        whole = m - m % _ROWS_AS_ONE
        folded = pick.reduce(X[:whole].reshape(-1, _ROWS_AS_ONE * p)).reshape(-1, p)
        X = np.concatenate([folded, X[whole:]])
    return pick.reduce(X)


class CertifiedProblem:
    """Minimise Σ wᵢ(yᵢ − b − xᵢβ)² + Σ λⱼsⱼ²βⱼ². The unknowns θ are β, and then b if fitted."""

    def __init__(
        self, X: Any, y: Any, lam: Any, *, intercept: bool, weights: Any, standardize: bool
    ) -> None:
        self.rows = as_rows(X, y, weights)
        self.n, self.p = self.rows.n_rows, self.rows.n_columns
        if self.rows.n_targets not in (None, 1):
            raise InputError(f"y has {self.rows.n_targets} targets; certify one at a time")
        if self.p > MAX_CERTIFIED_COLUMNS:
            raise InputError(f"X has {self.p:,} columns; the limit is {MAX_CERTIFIED_COLUMNS:,}")
        self.lam = np.full(self.p, self.rows.penalty(lam)[:, 0])
        self.intercept = intercept
        self.standardize = as_flag(standardize, "standardize")
        self.size = self.p + intercept
        self.sparse = isinstance(self.rows, ArrayRows) and is_sparse(self.rows.X)

    def unknowns(self, coef: Any, intercept: Any) -> Array:
        """A user's fit, checked, as one vector θ."""
        in_a_row = getattr(coef, "shape", ()) == (1, self.p) != (1, 1)
        slopes = as_floats(by_column(coef, self.rows.names, "coef", int(in_a_row)), "coef")
        if slopes.shape not in ((self.p,), (self.p, 1), (1, self.p)):
            raise InputError(
                f"coef must have one entry per column of X ({self.p}), not shape {slopes.shape}"
            )
        if is_absent(intercept):
            return slopes.flatten()
        if isinstance(intercept, bool | np.bool_) or as_floats(intercept, "intercept").size != 1:
            raise InputError(
                "intercept must be the fitted value, or None for a model without one, "
                f"not {intercept!r}"
            )
        return np.append(slopes, as_floats(intercept, "intercept"))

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

    def _reading(self, *, finite: bool = True, large: bool = False) -> dict[str, Any]:
        """`large` blocks suit a pass that holds at most one copy of each."""
        # Once glibc has freed a block this large, it keeps smaller ones for reuse. Otherwise every
        # temporary array is fetched from the system anew, which triples the time of a pass.
        np.empty(_BLOCK_VALUES * 16)
        # A block should outweigh its summary, which is a Gram matrix or a few rows' worth.
        least = min(self.p if self.p <= self.n else 64, 2**22 // self.p)
        block_rows = min(_MAX_BLOCK_ROWS, max(_BLOCK_VALUES // self.p, least))
        if large:
            block_rows = max(block_rows, _LARGE_BLOCK_VALUES // (self.p + 2))
        return {
            "task": "Certifying",
            "block_rows": _SPARSE_BLOCK_ROWS if self.sparse else block_rows,
            "sparse": self.sparse,
            "finite": finite,
        }

    @cached_property
    def summary(self) -> ColumnSummary:
        summary = self.sum(ColumnSummary.of, ColumnSummary.merge, finite=False, large=True)
        if not np.isfinite(summary.sums).all():
            self.sum(
                ColumnSummary.of, ColumnSummary.merge, finite=True
            )  # names the value, unless it is overflow
        return summary

    @cached_property
    def degenerate(self) -> NDArray[np.bool_]:
        """Which columns of [X, 1, y] are zero, or are constants that the intercept absorbs."""
        low, high = self.summary.low, self.summary.high
        return np.asarray((low == high) & (self.intercept | (low == 0)))

    def known_exactly(self) -> tuple[NDArray[np.bool_], Array]:
        """The unknowns that a unique minimiser is known to have exactly, and their values."""
        known = np.append(self.degenerate[: self.p], False) | self.degenerate[-1]
        values = np.append(np.zeros(self.p), self.summary.low[-1])
        return known[: self.size], values[: self.size]


def joined(block: Block, factors: Array | None = None) -> Any:
    """A new matrix [X, 1, y], with each column times its factor."""
    X, y, _, _ = block
    m, p = X.shape
    factors = np.ones(p + 2) if factors is None else factors
    if is_sparse(X):
        from scipy.sparse import csr_array, hstack

        Z = hstack([X, csr_array(np.hstack([np.ones_like(y), y]))], format="csr")
        Z.data *= factors[Z.indices]
        return Z
    # NumPy is slow along a short last axis, so few columns are stored column by column.
    order: Any = "F" if p < 32 or X.strides[0] < X.strides[1] else "C"
    Z = np.empty((m, p + 2), order=order)
    with np.errstate():  # which restores the buffer's size
        np.setbufsize(16)  # or NumPy would copy each row into its buffer, and out again
        np.multiply(X, factors[:p], out=Z[:, :p], order=order)
    Z[:, p], Z[:, p + 1] = factors[p], y[:, 0] * factors[p + 1]
    return Z


def entries(Z: Any) -> Array:
    """The stored values of a dense or sparse matrix, as a view."""
    return Z.data if is_sparse(Z) else Z  # type: ignore[no-any-return]


def with_entries(Z: Any, values: Array) -> Any:
    """A matrix laid out as Z is, that stores `values`."""
    return type(Z)((values, Z.indices, Z.indptr), shape=Z.shape) if is_sparse(Z) else values
