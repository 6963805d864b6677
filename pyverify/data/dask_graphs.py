"""Puts Dask collections into one task graph, so that rows which belong together stay together.

Left to itself, Dask optimises X and y apart. Each then gets its own copy of a merge or a shuffle
that they share, and the copies order their rows differently.
"""

import uuid
from collections.abc import Mapping
from typing import Any

import dask
import numpy as np
from dask.delayed import Delayed
from dask.highlevelgraph import HighLevelGraph
from dask.optimization import cull
from dask.utils import key_split

from pyverify.errors import InputError

from .containers import is_lazy


class JointGraph:
    """The pieces of each collection by rows, as delayed values that share their common tasks."""

    def __init__(self, collections: Mapping[str, Any]) -> None:
        apart = {name: _pieces(value) for name, value in collections.items() if is_lazy(value)}
        tasks: dict[Any, Any] = {}
        for pieces in apart.values():
            tasks.update(pieces[0].dask)
        keys = {name: [piece.key for piece in pieces] for name, pieces in apart.items()}
        shuffles = [_shuffles(tasks, keys.get(name, [])) for name in collections]
        self.shuffled = any(shuffles)
        if any(found != shuffles[0] for found in shuffles):
            raise unordered(" and ".join(collections))
        layer = f"rows-{uuid.uuid4().hex}"
        graph = HighLevelGraph({layer: tasks}, {layer: set()})
        self.pieces = {
            name: [Delayed(key, graph, layer=layer) for key in found]
            for name, found in keys.items()
        }


def is_lazy_table(value: Any) -> bool:
    """Whether it is a Dask frame or series."""
    return hasattr(type(value), "nlargest")  # which a lazy scalar lacks


def unordered(names: str) -> InputError:
    return InputError(
        f"the rows of {names} cannot be paired: after a Dask merge, sort or shuffle, rows have no "
        "fixed order. Pass columns of one Dask frame, as in frame[names] and frame[target], or "
        "call frame = frame.persist() before you take them from it"
    )


def computed(value: Any, name: str) -> Any:
    """An argument that is to be paired with rows by their position or labels, in memory."""
    if not is_lazy(value):
        return value
    JointGraph({"X": None, name: value})
    return value.compute()


def zeros_beside(X: Any) -> Any:
    """A zero for each row, in a collection that depends on X as a column of it would."""
    if is_lazy_table(X):
        return X.map_partitions(_zeros)
    return X.rechunk(dict.fromkeys(range(1, X.ndim), -1)).map_blocks(
        _zeros, drop_axis=range(1, X.ndim), meta=np.zeros(0)
    )


def _zeros(piece: Any) -> Any:
    return np.zeros(piece.shape[0])


def whole_rows(value: Any) -> Any:
    """The collection with no chunk that holds only some of the columns."""
    if not is_lazy(value) or is_lazy_table(value) or max(value.numblocks[1:] or [1]) == 1:
        return value
    if np.isnan(value.shape[0]):
        return value.rechunk({1: -1})
    return value.rechunk({0: "auto", 1: -1})


def _pieces(collection: Any) -> list[Any]:
    pieces = collection.to_delayed(optimize_graph=False)
    return pieces if isinstance(pieces, list) else list(pieces.ravel())


def _shuffles(tasks: dict[Any, Any], keys: list[Any]) -> set[Any]:
    """The shuffles that `keys` depend on. Each that orders rows by timing waits at a barrier."""
    return {key for key in cull(tasks, keys)[0] if "barrier" in key_split(key)}


def lengths(pieces: Mapping[str, list[Any]]) -> dict[str, list[int]]:
    """The number of rows in each piece, in one pass."""
    found = {name: [piece.shape[0] for piece in each] for name, each in pieces.items()}
    return dask.compute(found)[0]  # type: ignore[no-any-return]
