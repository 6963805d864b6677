"""Rows from arrays, data frames, sparse matrices and memory maps."""

import mmap
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from pyverify.errors import InputError

from .arguments import as_matrix, as_targets, as_weights, require_matrix, require_some_weight
from .containers import column_names, is_lazy, is_sparse
from .labels import by_row, row_labels
from .numbers import Array
from .rows import Block, Chunk, Reading, Rows, paired, require_loadable

_MAPPED_CHUNK_VALUES = 2**22


class ArrayRows(Rows):
    """Arrays in any real type and layout. They are converted a block at a time, never whole."""

    def __init__(self, X: Any, y: Any, weights: Any = None) -> None:
        self.names, self.target_names = column_names(X), column_names(y)
        self.index = row_labels(X, y, weights)
        self.X, self.y, self.weights = paired(X, y, weights)
        require_matrix(self.X.shape, "X")
        self.n_rows, self.n_columns = self.X.shape
        self.n_targets = self.y.shape[1] if self.y.ndim == 2 else None
        if self.weights is not None:
            require_some_weight(float(self.weights[0] or self.weights.any()))

    def in_row_order(self, values: Any, name: str) -> Any:
        (values,) = _computed(**{name: values})
        return by_row(values, self.index, name)

    @property
    def mapped(self) -> bool:
        """Whether X is in a file, and may be larger than memory."""
        return _shared_map(self.X) is not None

    def chunks(self, task: str) -> Iterator[Chunk]:
        X, y, weights = self.X, self.y, self.weights
        maps = [found for array in (X, y, weights) if (found := _shared_map(array))]
        if not maps:
            yield X, y, weights
            return
        step = max(self.n_columns, _MAPPED_CHUNK_VALUES // self.n_columns)
        for start in range(0, self.n_rows, step):
            rows = slice(start, start + step)
            yield X[rows], y[rows], None if weights is None else weights[rows]
            for found in maps:
                found.madvise(mmap.MADV_DONTNEED)  # or every page read would stay resident

    def _checked_chunks(self, task: str) -> Iterator[Chunk]:
        return self.chunks(task)

    def load(self, *, sparse: bool = False, finite: bool = True) -> Block:
        in_place = sparse if is_sparse(self.X) else self.X.dtype == np.float64
        if not in_place:
            require_loadable(self.n_rows, self.n_columns)
        return next(Reading(self.n_rows, sparse, finite).blocks((self.X, self.y, self.weights), 0))


def _shared_map(array: Any) -> mmap.mmap | None:
    """The file mapping under `array`, if its pages can be dropped without losing anything."""
    while isinstance(array, np.ndarray):
        if isinstance(array, np.memmap) and isinstance(array.base, mmap.mmap):
            return array.base if array.mode != "c" and sys.platform != "win32" else None
        array = array.base
    return None


def as_rows(X: Any, y: Any = None, weights: Any = None) -> Rows:
    """The user's data as `Rows`. Shapes are checked now, and values as they are read."""
    if isinstance(X, Rows):
        if y is not None or weights is not None:
            raise InputError("y and weights must be None when X is a source of rows that has them")
        require_matrix((X.n_rows, X.n_columns), "X")
        return X
    if is_lazy(X):
        from .dask_rows import DaskRows

        return DaskRows(X, y, weights)
    return ArrayRows(X, *_computed(y=y, weights=weights))


def _computed(**values: Any) -> Any:
    """Arguments that go with rows in memory, in memory themselves."""
    if not any(map(is_lazy, values.values())):
        return values.values()
    from .dask_graphs import computed

    return [computed(value, name) for name, value in values.items()]


def design_rows(X: Any, weights: Any = None) -> Rows:
    """`as_rows` with a target of zeros, for results that do not depend on y."""
    if isinstance(X, Rows):
        return as_rows(X, None, weights)
    if is_lazy(X):
        from .dask_graphs import zeros_beside

        return as_rows(X, zeros_beside(X), weights)
    X = X if hasattr(X, "shape") else as_matrix(X)
    return as_rows(X, np.zeros(X.shape[:1]), weights)


def in_memory(rows: Rows) -> ArrayRows:
    """The same rows as arrays, for work that cannot be done a block at a time."""
    if isinstance(rows, ArrayRows):
        return rows
    X, y, weights, _ = rows.load()
    loaded = ArrayRows(X, y if rows.n_targets else y[:, 0], weights)
    loaded.names, loaded.target_names = rows.names, rows.target_names
    return loaded


def as_arrays(X: Any, y: Any, weights: Any = None) -> tuple[Array, Array, Array | None]:
    """The user's data, checked, as dense float64 arrays in memory; y keeps its shape."""
    rows = in_memory(as_rows(X, y, weights))
    if is_sparse(rows.X):
        require_loadable(*rows.X.shape)
    n = rows.n_rows
    return as_matrix(rows.X), as_targets(rows.y, n), as_weights(rows.weights, n)
