"""Turns any container of real numbers into an array of the same numbers, or refuses it."""

import math
import sys
from decimal import Decimal
from fractions import Fraction
from numbers import Rational, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyverify.errors import InputError

from .containers import columns, is_frame, is_lazy, is_pandas, is_sparse
from .labels import axis_labels, by_column

Array = NDArray[np.float64]

_EXACT_INTEGERS = 2**53
_FIT_IN_FLOAT64 = {float, bool, np.float64, np.float32, np.float16, np.bool_}
_MISSING = {"NoneType", "NAType"}


def dense(X: Any) -> Array:
    return X.toarray() if is_sparse(X) else X  # type: ignore[no-any-return]


def unrounded(value: Any, name: str) -> Any:
    """`value` as an array or a CSR matrix, of objects where no one number type holds it all."""
    value = _in_memory(value, name)
    if not _has_mixed_columns(value):
        return _array(value, name)
    found = [column.astype(object) for _, column in _column_arrays(value, name)]
    return np.column_stack(found)


def numeric(value: Any, name: str, *, rounding: bool = False) -> Any:
    """`value` as an array or CSR matrix of real numbers, in its own type, seldom copied.

    `rounding` allows the nearest float64 to stand for a number. That suits a setting such as λ,
    but not data, where it could erase what the numbers differ by.
    """
    if type(value) is np.ndarray and value.dtype == np.float64:
        return value
    if type(value) is float:
        return np.array(value)
    value = _in_memory(value, name)
    if _has_mixed_columns(value):
        found = _column_arrays(value, name)
        array = np.empty((len(value), len(found)), order="F")
        for j, (label, column) in enumerate(found):
            array[:, j] = to_float64(numeric(column, label, rounding=rounding), label)
        return array
    array = _array(value, name)
    if array.dtype == object:
        return _from_objects(array, name, rounding)
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold real numbers, not {array.dtype}")
    return _nearest(array) if rounding else array


def to_float64(array: Any, name: str) -> Any:
    """The same numbers in float64, from what `numeric` gives."""
    if array.dtype == np.float64:
        return array
    floats = _nearest(array)
    before, after = (array.data, floats.data) if is_sparse(array) else (array, floats)
    if array.dtype.itemsize > 8 or (array.dtype.itemsize == 8 and _is_large(after)):
        with np.errstate(invalid="ignore"):
            rounded = (after.astype(before.dtype) != before) & (after == after)
        if array.dtype.kind in "iu":  # on Arm, the way back from 2**63 gives 2**63 − 1 again
            rounded |= before == np.iinfo(array.dtype).max
        if rounded.any():
            raise _inexact(before[rounded][0], name)
    return floats


def _nearest(array: Any) -> Any:
    with np.errstate(over="ignore", under="ignore"):
        return array.astype(np.float64, copy=False)


def _is_large(floats: Array) -> bool:
    return bool(floats.size and max(floats.max(), -floats.min()) >= _EXACT_INTEGERS)


def _in_memory(value: Any, name: str) -> Any:
    if value is None:
        raise InputError(f"{name} is missing")
    return value.compute() if is_lazy(value) else value


def _has_mixed_columns(value: Any) -> bool:
    """Whether it is a frame that would round integers, or be slow, to give one array."""
    if not is_frame(value):
        return False
    if not is_pandas(value):
        return True
    types = set(value.dtypes)
    return len(types) > 1 or not all(isinstance(t, np.dtype) and t.kind != "O" for t in types)


def _column_arrays(frame: Any, name: str) -> list[tuple[str, Any]]:
    named = [(f"{name}'s column {label!r}", column) for label, column in columns(frame)]
    arrays = [(label, _array(column, label)) for label, column in named]
    for label, array in arrays:
        if array.ndim != 1:
            raise InputError(f"{label} must hold one number in each row")
    return arrays


def _array(value: Any, name: str) -> Any:
    if is_sparse(value):
        matrix = sys.modules["scipy.sparse"].csr_array(value)
        if not matrix.has_canonical_format:
            matrix = matrix.copy()
            matrix.sum_duplicates()
        return matrix
    listed = isinstance(value, list | tuple)
    for part in value if listed else [value]:
        if isinstance(part, np.ma.MaskedArray) and np.ma.is_masked(part):
            raise InputError(f"{name} has masked values; drop those rows, or fill them in")
    if listed and value and is_pandas(value[0]):
        value = [by_column(row, axis_labels(value[0]), f"a row of {name}") for row in value]
    try:
        array = np.asarray(value)
        # NumPy makes floats of a sequence's integers if it also holds a float.
        if not hasattr(value, "__array__") and array.dtype == np.float64 and _is_large(array):
            array = np.asarray(value, dtype=object)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must be a rectangular array of numbers: {error}") from None
    return array


def _from_objects(array: Any, name: str, rounding: bool) -> Array:
    types = set(map(type, array.flat))
    for kind in types - _FIT_IN_FLOAT64:
        if kind.__name__ in _MISSING:
            missing = np.reshape([type(item) is kind for item in array.flat], array.shape)
            array = np.where(missing, np.nan, array)
        elif not issubclass(kind, Real | Decimal) or issubclass(kind, np.timedelta64):
            example = next(item for item in array.flat if type(item) is kind)
            raise InputError(f"{name} must hold real numbers, not {example!r:.60}")
    try:
        floats: Array = _nearest(array)
    except (OverflowError, ValueError) as error:
        raise InputError(f"{name} has a number that float64 cannot hold: {error}") from None
    if not rounding and (types - _FIT_IN_FLOAT64 - {int} or _is_large(floats)):
        for number, nearest in zip(array.flat, floats.ravel().tolist(), strict=True):
            if type(number) not in _FIT_IN_FLOAT64 and not _stands_for(nearest, number):
                raise _inexact(number, name)
    return floats


def _stands_for(nearest: float, number: Any) -> bool:
    """Whether the float is the number, or prints as it: Decimal("0.1") is read as 0.1 is."""
    if not math.isfinite(nearest):
        return True  # refused later, with its place
    if isinstance(number, np.floating) or not isinstance(number, Rational | Decimal):
        return bool(number == nearest)
    exact = Fraction(int(number) if isinstance(number, np.integer) else number)
    return exact == nearest or (abs(nearest) < _EXACT_INTEGERS and exact == Fraction(repr(nearest)))


def _inexact(number: Any, name: str) -> InputError:
    what = "integers past 2**53" if abs(float(number)) >= _EXACT_INTEGERS else "numbers"
    return InputError(
        f"{name} has {what} that float64 cannot hold, such as {number!s:.60}; "
        "subtract an offset, or convert them to float to accept the rounding"
    )
