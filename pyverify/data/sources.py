"""Rows from arrays, data frames, sparse matrices and memory maps."""

import mmap
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from pyverify.errors import InputError

from .arguments import (
    Array,
    as_matrix,
    as_targets,
    as_weights,
    column_names,
    dense,
    is_sparse,
    numeric,
    require_matrix,
    require_some_weight,
    require_targets,
    require_weights,
)
from .rows import Block, Chunk, Reading, Rows, require_loadable

_MAPPED_CHUNK_VALUES = 2**22


class ArrayRows(Rows):
    """Arrays in any real type and layout. They are converted a block at a time, never whole."""

    def __init__(self, X: Any, y: Any, weights: Any = None) -> None:
        self.names = column_names(X)
        self.X = numeric(X, "X")
        require_matrix(self.X.shape, "X")
        self.n_rows, self.n_columns = self.X.shape
        self.y = dense(numeric(y, "y"))
        require_targets(self.y.shape, self.n_rows)
        self.n_targets = self.y.shape[1] if self.y.ndim == 2 else None
        self.weights = None
        if weights is not None:
            self.weights = dense(numeric(weights, "weights"))
            require_weights(self.weights.shape, self.n_rows)
            require_some_weight(float(self.weights[0] or self.weights.any()))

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
    if hasattr(type(X), "__dask_graph__"):
        from .dask_rows import DaskRows

        return DaskRows(X, y, weights)
    return ArrayRows(X, y, weights)


def as_arrays(X: Any, y: Any, weights: Any = None) -> tuple[Array, Array, Array | None]:
    """The user's data, checked, as dense float64 arrays in memory; y keeps its shape."""
    if is_sparse(X):
        require_matrix(X.shape, "X")
        require_loadable(*X.shape)
    X = as_matrix(X)
    return X, as_targets(y, len(X)), as_weights(weights, len(X))
