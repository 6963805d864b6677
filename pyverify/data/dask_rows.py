"""Rows from Dask arrays and frames. Blocks are summarised on the workers; only summaries travel.

Dask computes the data anew for each pass, and may order the rows anew. So the first pass leaves
a hash of each row on the workers, by which later passes restore its order or notice a change.
"""

import functools
import itertools
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import dask
import numpy as np
from numpy.typing import NDArray

from pyverify.errors import InputError
from pyverify.limits import MAX_LOADED_VALUES

from .arguments import require_matrix, require_targets, require_weights
from .containers import column_names, is_lazy, is_pandas
from .dask_graphs import JointGraph, computed, is_lazy_table, lengths, unordered, whole_rows
from .numbers import dense, numeric
from .rows import BLOCK_VALUES, Block, Chunk, Reading, Rows, T, paired

_MERGED_AT_ONCE = 8

Hashes = NDArray[np.uint64]


class RowsChanged(InputError):
    """A chunk does not hold the rows that it held in an earlier pass."""


class DaskRows(Rows):
    def __init__(self, X: Any, y: Any, weights: Any = None) -> None:
        given = {"X": X, "y": y} | ({} if weights is None else {"weights": weights})
        given = {name: _sliceable(value, name) for name, value in given.items()}
        self.names, self.target_names = column_names(X), column_names(y)
        if X.ndim != 2:
            raise InputError(f"X must be 2-D (rows by columns), but it is {X.ndim}-D")
        graph = JointGraph(given)
        self._shuffled = graph.shuffled
        sizes = _sizes(given, graph)
        shapes = {name: (sum(sizes[name]), *_row_shape(given[name])) for name in given}
        require_matrix(shapes["X"], "X")
        self.n_rows, self.n_columns = shapes["X"]
        require_targets(shapes["y"], self.n_rows)
        self.n_targets = shapes["y"][1] if len(shapes["y"]) == 2 else None
        if weights is not None:
            require_weights(shapes["weights"], self.n_rows)
        self._lengths = sizes["X"]
        pieces = [
            _recut(graph.pieces.get(name, [value]), sizes[name], self._lengths)
            for name, value in given.items()
        ]
        self._chunks: Sequence[Any] = list(map(_task(_chunk), *pieces))
        self._hashes: Sequence[Any] | None = None

    def in_row_order(self, values: Any, name: str) -> Any:
        if self._shuffled and not np.isscalar(values):
            raise unordered(f"X and {name}")
        return computed(values, name)

    def chunks(self, task: str) -> Iterator[Chunk]:
        if self._hashes is None:
            self.reduce(lambda block: 0, max, task=task, finite=False)
        yield from map(_result, self._ordered_chunks())

    def _ordered_chunks(self) -> list[Any]:
        hashes = self._hashes or [None] * len(self._chunks)
        return list(map(_task(_as_before), self._chunks, self._lengths, hashes))

    def _reduce(
        self, summarise: Callable[[Block], T], merge: Callable[[T, T], T], task: str, how: Reading
    ) -> T:
        try:
            return self._one_pass(summarise, merge, how)
        except RowsChanged:
            if len(self._chunks) == 1 or self.n_rows * self.n_columns > MAX_LOADED_VALUES:
                raise
        # Rows may just have moved between chunks, as they do when a shuffle is repartitioned.
        self._chunks, self._lengths = dask.persist(_task(_stack)(*self._chunks)), [self.n_rows]
        self._hashes = self._hashes and dask.persist(dask.delayed(_join)(*self._hashes))
        return self._one_pass(summarise, merge, how)

    def _one_pass(
        self, summarise: Callable[[Block], T], merge: Callable[[T, T], T], how: Reading
    ) -> T:
        @_task
        def summarise_chunk(chunk: Chunk, start: int) -> list[T]:
            summaries = map(summarise, how.blocks(chunk, start))
            return [functools.reduce(merge, summaries)] if len(chunk[1]) else []

        @_task
        def merge_summaries(*groups: list[T]) -> list[T]:
            summaries = list(itertools.chain(*groups))
            return [functools.reduce(merge, summaries)] if summaries else []

        chunks, starts = self._ordered_chunks(), itertools.accumulate(self._lengths, initial=0)
        level = list(map(summarise_chunk, chunks, starts))
        while len(level) > 1:
            groups = range(0, len(level), _MERGED_AT_ONCE)
            level = [merge_summaries(*level[i : i + _MERGED_AT_ONCE]) for i in groups]
        total, hashes = level[0], self._hashes
        if hashes is None:
            total, *hashes = dask.persist(total, *map(_task(_row_hashes), chunks))
        result: T = _result(total)[0]
        self._hashes = hashes
        return result


def _task(function: Callable[..., Any]) -> Callable[..., Any]:
    """`dask.delayed`, but a refusal travels as a value. Workers would log a traceback."""

    def over_rows(*arguments: Any) -> Any:
        for argument in arguments:
            if isinstance(argument, InputError):
                return argument
        try:
            return function(*arguments)
        except InputError as error:
            return error

    return dask.delayed(over_rows)  # type: ignore[no-any-return]


def _result(task: Any) -> Any:
    if isinstance(value := task.compute(), InputError):
        raise value
    return value


def _sliceable(value: Any, name: str) -> Any:
    if is_lazy(value) and not (hasattr(type(value), "map_blocks") or is_lazy_table(value)):
        raise InputError(f"{name} must be a Dask array or frame, not a {type(value).__name__}")
    return whole_rows(value) if is_lazy(value) or is_pandas(value) else dense(numeric(value, name))


def _row_shape(value: Any) -> tuple[int, ...]:
    if value.ndim == 0:
        raise InputError("y and weights must have an entry for each row of X, not one in all")
    if any(np.isnan(size) for size in value.shape[1:]):
        raise InputError("a Dask array must know its columns: call its compute_chunk_sizes()")
    return tuple(map(int, value.shape[1:]))


def _sizes(given: dict[str, Any], graph: JointGraph) -> dict[str, list[int]]:
    """The number of rows in each piece of each argument. Frames take a pass to count."""
    sizes, unknown = {}, {}
    for name, value in given.items():
        _row_shape(value)
        if not is_lazy(value):
            sizes[name] = [len(value)]
        elif is_lazy_table(value) or np.isnan(value.shape[0]):
            unknown[name] = graph.pieces[name]
        else:
            sizes[name] = list(map(int, value.chunks[0]))
    return sizes | (lengths(unknown) if unknown else {})


def _recut(pieces: list[Any], sizes: list[int], wanted: list[int]) -> list[Any]:
    """The rows of `pieces`, which have `sizes`, in pieces of the `wanted` sizes."""
    if sizes == wanted:
        return pieces
    edges, result = np.cumsum([0, *sizes]), []
    for start, stop in itertools.pairwise(itertools.accumulate(wanted, initial=0)):
        first = min(int(np.searchsorted(edges, start, "right")), len(sizes)) - 1
        last = max(int(np.searchsorted(edges, stop)), first + 1)
        parts = [
            _slice(pieces[i], max(start - int(edges[i]), 0), stop - int(edges[i]))
            for i in range(first, last)
        ]
        result.append(parts[0] if len(parts) == 1 else dask.delayed(_join)(*parts))
    return result


def _slice(piece: Any, start: int, stop: int) -> Any:
    if is_lazy(piece):
        return dask.delayed(_slice)(piece, start, stop)
    return piece.iloc[start:stop] if is_pandas(piece) else piece[start:stop]


def _join(*parts: Any) -> Any:
    if is_pandas(parts[0]):
        return sys.modules["pandas"].concat(parts)
    return np.concatenate([dense(numeric(part, "a chunk")) for part in parts])


def _chunk(X: Any, y: Any, weights: Any = None) -> Chunk:
    return paired(X, y, weights)


def _stack(*chunks: Chunk) -> Chunk:
    X, y, weights = zip(*chunks, strict=True)
    w = None if weights[0] is None else np.concatenate(weights)
    return np.concatenate(list(map(dense, X))), np.concatenate(y), w


def _row_hashes(chunk: Chunk) -> Hashes:
    width = chunk[0].shape[1] + chunk[1][:1].size
    # Fixed odd multipliers; the shift first brings a float's leading bits within their reach.
    multipliers = np.random.default_rng(0).integers(2**64, size=width + 1, dtype=np.uint64) | 1
    hashes = np.zeros(len(chunk[1]), dtype=np.uint64)
    for X, y, w, start in Reading(max(1, BLOCK_VALUES // 4 // width), False, False).blocks(
        chunk, 0
    ):
        p = X.shape[1]
        for values, factors in (X, multipliers[:p]), (y, multipliers[p:-1]), (w, multipliers[-1:]):
            if values is not None:
                bits = values.reshape(len(y), -1).view(np.uint64)
                mixed = bits >> 32
                mixed ^= bits
                hashes[start : start + len(y)] += np.einsum("ij,j->i", mixed, factors)
    return hashes


def _as_before(chunk: Chunk, length: int, before: Hashes | None) -> Chunk:
    """The chunk with its rows in the order of the first pass."""
    if len(chunk[1]) == length:
        if before is None or np.array_equal(now := _row_hashes(chunk), before):
            return chunk
        order = np.empty(length, dtype=np.intp)
        order[np.argsort(before)] = np.argsort(now)
        if np.array_equal(now[order], before):
            X, y, weights = chunk
            return X[order], y[order], None if weights is None else weights[order]
    raise RowsChanged(
        "the Dask data differ each time that they are computed; call persist() on the frame or "
        "array that X and y come from, before you take them from it"
    )
