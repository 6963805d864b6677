"""Rows from Dask arrays. Blocks are summarised on the workers, and only summaries travel."""

import functools
from collections.abc import Callable, Iterator
from typing import Any

import dask
import dask.array as da
import numpy as np

from .arguments import (
    column_names,
    dense,
    numeric,
    require_matrix,
    require_targets,
    require_weights,
)
from .rows import Block, Chunk, Reading, Rows, T

_MERGED_AT_ONCE = 8


class DaskRows(Rows):
    def __init__(self, X: Any, y: Any, weights: Any = None) -> None:
        self.names = column_names(X)
        X, y = _sized(X, "X"), _sized(y, "y")
        require_matrix(X.shape, "X")
        self.n_rows, self.n_columns = map(int, X.shape)
        require_targets(y.shape, self.n_rows)
        self.n_targets = y.shape[1] if y.ndim == 2 else None
        if weights is not None:
            weights = _sized(weights, "weights")
            require_weights(weights.shape, self.n_rows)
        if X.numblocks[1] > 1:
            X = X.rechunk({0: "auto", 1: -1})
        lengths = X.chunks[0]

        def pieces(array: Any) -> Any:
            if array is None:
                return [None] * len(lengths)
            return array.rechunk((lengths, *array.shape[1:])).to_delayed().ravel()

        starts = np.cumsum((0, *lengths[:-1])).tolist()
        chunks = zip(pieces(X), pieces(y), pieces(weights), strict=True)
        self._parts = [
            (dask.delayed(_chunk)(*chunk), start)
            for chunk, start, length in zip(chunks, starts, lengths, strict=True)
            if length
        ]

    def chunks(self, task: str) -> Iterator[Chunk]:
        for chunk, _ in self._parts:
            yield chunk.compute()

    def _reduce(
        self, summarise: Callable[[Block], T], merge: Callable[[T, T], T], task: str, how: Reading
    ) -> T:
        @dask.delayed  # type: ignore[untyped-decorator]
        def summarise_chunk(chunk: Chunk, start: int) -> T:
            return functools.reduce(merge, map(summarise, how.blocks(chunk, start)))

        @dask.delayed  # type: ignore[untyped-decorator]
        def merge_summaries(*summaries: T) -> T:
            return functools.reduce(merge, summaries)

        level = [summarise_chunk(*part) for part in self._parts]
        while len(level) > 1:
            groups = range(0, len(level), _MERGED_AT_ONCE)
            level = [merge_summaries(*level[i : i + _MERGED_AT_ONCE]) for i in groups]
        return level[0].compute()  # type: ignore[no-any-return]


def _sized(value: Any, name: str) -> Any:
    """A Dask array whose chunk lengths are known."""
    if hasattr(value, "to_dask_array"):
        return value.to_dask_array(lengths=True)
    if not isinstance(value, da.Array):
        return da.from_array(dense(numeric(value, name)), chunks=-1, name=False)
    return value.copy().compute_chunk_sizes() if np.isnan(value.shape).any() else value


def _chunk(X: Any, y: Any, weights: Any) -> Chunk:
    w = None if weights is None else numeric(weights, "weights")
    return numeric(X, "X"), numeric(y, "y"), w
