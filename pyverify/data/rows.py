"""Data as blocks of rows, so that a sum over rows is written once for every kind of storage."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from pyverify.errors import InputError
from pyverify.limits import MAX_LOADED_VALUES

from .arguments import (
    require_finite,
    require_matrix,
    require_non_negative,
    require_some_weight,
    require_targets,
    require_weights,
)
from .containers import Names
from .labels import by_row, row_labels
from .numbers import Array, dense, numeric, to_float64
from .penalties import as_penalty

T = TypeVar("T")

Chunk = tuple[Any, Any, Any]
"""Consecutive rows of (X, y, weights or None), in any real number type and of any length."""

BLOCK_VALUES = 2**17

# Once glibc has freed an array this large, it keeps smaller ones for reuse. Otherwise every
# temporary array is fetched from the system anew, which triples the time of a pass.
np.empty(16 * BLOCK_VALUES)


class Block(NamedTuple):
    """Consecutive rows in float64. They may be views of the user's arrays: never write to them."""

    X: Any
    """m × p: an array, or a CSR matrix if the reader asked to keep sparse data sparse."""
    y: Array
    """m × k, also for a single target."""
    weights: Array | None
    """Not negative; within one block they may all be zero."""
    start: int
    """The position of the first row in the whole data."""


def paired(X: Any, y: Any, weights: Any) -> Chunk:
    """Containers in memory as arrays whose rows belong together, with their shapes checked."""
    index = row_labels(X, y)
    X = numeric(X, "X")
    if X.ndim != 2:
        require_matrix(X.shape, "X")
    y = dense(numeric(by_row(y, index, "y"), "y"))
    if X.shape[0]:
        require_targets(y.shape, X.shape[0])
    if weights is not None:
        weights = dense(numeric(by_row(weights, index, "weights"), "weights"))
        require_weights(weights.shape, X.shape[0])
    return X, y, weights


@dataclass(frozen=True)
class Reading:
    """How one pass cuts chunks into blocks."""

    block_rows: int
    sparse: bool
    finite: bool

    def blocks(self, chunk: Chunk, start: int) -> Iterator[Block]:
        X, y, weights = chunk
        n = X.shape[0]
        for i in range(0, n, self.block_rows):
            rows = slice(i, i + self.block_rows)
            X_rows = to_float64(X if n <= self.block_rows else X[rows], "X")
            y_rows = to_float64(y[rows], "y")
            if self.finite:
                require_finite(X_rows, "X", start + i)
                require_finite(y_rows, "y", start + i)
            w = None
            if weights is not None:
                w = to_float64(weights[rows], "weights")
                require_finite(w, "weights", start + i)
                require_non_negative(w, "weights")
            X_rows = X_rows if self.sparse else dense(X_rows)
            yield Block(X_rows, y_rows.reshape(len(y_rows), -1), w, start + i)


class Rows(ABC):
    """Rows of (X, y, weights) that can be read any number of times, always in the same order.

    `fit`, `select` and `certify` take one in place of X, with y=None. A new source sets the
    attributes below and implements `chunks`.
    """

    n_rows: int
    n_columns: int
    n_targets: int | None = None
    """The number of columns of y, or None if y is a vector."""
    names: Names | None = None
    """The names of the columns of X."""
    target_names: Names | None = None
    """The names of the columns of y, if it is 2-D."""

    @abstractmethod
    def chunks(self, task: str) -> Iterator[Chunk]:
        """One pass over the data. `task` says what it is for, to label a progress bar."""

    def in_row_order(self, values: Any, name: str) -> Any:
        """A further argument with an entry for each row, in the order in which rows are read."""
        return values

    def penalty(self, lam: Any) -> Array:
        """λ for these columns and targets, as `as_penalty` gives it."""
        return as_penalty(lam, self.n_columns, self.n_targets, self.names, self.target_names)

    def target_penalties(self, lam: Any, name: str = "lam") -> Array:
        """One λ, or one for each target, as a vector."""
        return np.array(
            as_penalty(lam, None, self.n_targets, None, self.target_names, name=name)[0]
        )

    def reduce(
        self,
        summarise: Callable[[Block], T],
        merge: Callable[[T, T], T],
        *,
        task: str,
        block_rows: int | None = None,
        sparse: bool = False,
        finite: bool = True,
    ) -> T:
        """Summarise each block and merge the summaries, in one pass.

        `merge(earlier, later)` must be associative. Both functions may run in other processes or
        threads, and again after a failure, so they must not change their arguments or shared state.

        Blocks have from 1 to `block_rows` rows (by default about 1 MB). `sparse` keeps sparse X
        sparse. `finite=False` leaves NaN and infinity in X and y for the caller to notice.
        """
        width = self.n_columns + (self.n_targets or 1)
        reading = Reading(block_rows or max(1, BLOCK_VALUES // width), sparse, finite)
        return self._reduce(summarise, merge, task, reading)

    def _reduce(
        self, summarise: Callable[[Block], T], merge: Callable[[T, T], T], task: str, how: Reading
    ) -> T:
        return functools.reduce(merge, map(summarise, self._blocks(task, how)))

    def _checked_chunks(self, task: str) -> Iterator[Chunk]:
        expected = self.n_columns, self.n_targets or 1
        for given in self.chunks(task):
            X, y, _ = chunk = paired(*given)
            if len(y) and (found := (X.shape[1], y[0].size)) != expected:
                raise InputError(f"X and y should have {expected} columns, but a chunk has {found}")
            yield chunk

    def _blocks(self, task: str, how: Reading) -> Iterator[Block]:
        start = 0
        for chunk in self._checked_chunks(task):
            yield from how.blocks(chunk, start)
            start += chunk[0].shape[0]
        if start == 0:
            raise InputError("X is empty: it has no rows")
        if start != self.n_rows:
            raise InputError(f"X should have {self.n_rows} rows, but a pass over it gave {start}")

    def load(self, *, sparse: bool = False, finite: bool = True) -> Block:
        """All the rows as one block, for work that cannot be done a block at a time."""
        require_loadable(self.n_rows, self.n_columns)
        blocks = self.reduce(lambda block: [block], list.__add__, task="Loading", finite=finite)
        X, y, weights, _ = zip(*blocks, strict=True)
        w = None if weights[0] is None else np.concatenate(weights)
        return Block(np.concatenate(X), np.concatenate(y), w, 0)


def take(block: Block, rows: Any) -> Block:
    weights = None if block.weights is None else block.weights[rows]
    return Block(block.X[rows], block.y[rows], weights, block.start)


def check_zero_weights(block: Block) -> bool:
    """Whether some rows have zero weight. No sum will see them, so they are checked here."""
    if block.weights is None or block.weights.all():
        return False
    require_finite(block.X, "X", block.start)
    require_finite(block.y[:, 0] if block.y.shape[1] == 1 else block.y, "y", block.start)
    return True


def drop_zero_weights(block: Block) -> Block:
    """The block without its rows of zero weight, which must still be finite."""
    return take(block, block.weights != 0) if check_zero_weights(block) else block


def summarise_positive(summarise: Callable[[Block], T], block: Block) -> T | None:
    block = drop_zero_weights(block)
    return summarise(block) if len(block.y) else None


def merge_present(merge: Callable[[T, T], T], first: T | None, second: T | None) -> T | None:
    if first is None or second is None:
        return second if first is None else first
    return merge(first, second)


def sum_present(
    rows: Rows, summarise: Callable[[Block], T | None], merge: Callable[[T, T], T], **how: Any
) -> T:
    """`rows.reduce`, for a `summarise` that gives None where a block has no weight."""
    total: T | None = rows.reduce(summarise, functools.partial(merge_present, merge), **how)
    require_some_weight(total is not None)
    return cast(T, total)


def require_loadable(n_rows: int, n_columns: int) -> None:
    if n_rows * n_columns > MAX_LOADED_VALUES:
        raise InputError(
            f"X is {n_rows:,} × {n_columns:,}, and this job needs it dense and in memory; "
            f"the limit for that is {MAX_LOADED_VALUES:,} values"
        )
