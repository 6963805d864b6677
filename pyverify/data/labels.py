"""Pairs the entries of labelled arguments with the rows and columns that they are meant for.

Equal labels pair by position, and the same labels in another order are aligned. The numbering
0, 1, 2, … that pandas gives to unlabelled data pairs by position with any other labels, except
that a reordering of the same numbers could be meant either way. All else is refused.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pyverify.errors import InputError

from .containers import Names, is_pandas

_SHOWN = 6


def row_labels(*values: Any) -> Any:
    """The index of the first of `values` that has one, or None."""
    return next((value.index for value in values if is_pandas(value)), None)


def by_row(value: Any, index: Any, name: str) -> Any:
    """`value` with its rows in the order of `index`. A wrong length is left for the caller."""
    if index is None or not is_pandas(value) or len(value) != len(index):
        return value
    given = value.index
    if given.equals(index):
        return value
    numbered = _is_numbering(given) or _is_numbering(index)
    order = _permutation(given, index)
    if order is None and numbered:
        return value
    if order is not None and not numbered:
        return value.take(order)
    if order is None:
        cause = f"{name} and the data have different row labels, or repeated ones in another order"
    else:
        cause = (
            f"{name} and the data have the row numbers 0 to {len(index) - 1} in different orders, "
            "which may be labels or just pandas' default"
        )
    raise InputError(
        f"{cause}: {_some(given)} and {_some(index)}. To pair the rows by label, pass "
        f"{name}.loc[X.index]; to pair them by position, pass {name}.to_numpy()"
    )


def column_order(given: Names | None, names: Names | None, name: str) -> list[int] | None:
    """Where each of `names` is among `given`, or None if they pair by position."""
    if given is None or names is None or given == names:
        return None
    numbering = tuple(map(str, range(len(given))))
    places = {label: j for j, label in enumerate(given)}
    if len(places) == len(given) == len(names) and places.keys() == set(names):
        if given != numbering:
            return [places[label] for label in names]
    elif numbering in (given, names):
        return None
    raise InputError(
        f"{name} has the labels {_some(given)}, but the model has {_some(names)}. Give it the "
        f"model's labels, in order, or pass {name}.to_numpy() to pair them by position"
    )


def axis_labels(value: Any, axis: int = 0) -> Names | None:
    """The labels along one axis of a pandas object, as text."""
    return tuple(map(str, value.axes[axis].tolist())) if is_pandas(value) else None


def by_column(value: Any, names: Names | None, name: str, axis: int = 0) -> Any:
    """`value`, whose `axis` has an entry for each of some columns, in the order of `names`."""
    if not is_pandas(value) or axis >= value.ndim:
        return value
    order = column_order(axis_labels(value, axis), names, name)
    return value if order is None else value.take(order, axis=axis)


def _is_numbering(index: Any) -> bool:
    return (
        index.name is None
        and index.dtype.kind in "iu"
        and np.array_equal(index, np.arange(len(index)))
    )


def _permutation(given: Any, wanted: Any) -> Any:
    """Where each wanted label is, if the two indexes hold the same labels once each."""
    if given.nlevels != wanted.nlevels or not (given.is_unique and wanted.is_unique):
        return None
    order = given.get_indexer(wanted)
    return order if (order >= 0).all() else None


def _some(labels: Sequence[Any]) -> str:
    shown = ", ".join(map(repr, labels[:_SHOWN]))
    return f"[{shown}{', …' * (len(labels) > _SHOWN)}]"
