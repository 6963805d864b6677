"""Checks on arguments. Each error names the argument, and nothing passed in is modified."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyverify.errors import InputError

from .containers import Names, column_names
from .containers import is_sparse as is_sparse
from .labels import by_row, column_order
from .numbers import Array, dense, numeric, to_float64

Indices = NDArray[np.intp]


def require_finite(array: Any, name: str, first_row: int = 0) -> None:
    values = array.data if is_sparse(array) else array
    finite = np.isfinite(values)
    if finite.all():
        return
    first = np.unravel_index(finite.argmin(), finite.shape)
    index = [axis[first] for axis in array.tocoo().coords] if is_sparse(array) else list(first)
    place = ", ".join(str(i + first_row * (axis == 0)) for axis, i in enumerate(index))
    what = "NaN" if np.isnan(values[first]) else "infinite"
    raise InputError(
        f"{name} must be finite, but {f'{name}[{place}]' if place else 'it'} is {what}"
    )


def require_non_negative(array: Array, name: str) -> None:
    if array.size and array.min() < 0:
        raise InputError(f"{name} must not be negative, but has the value {float(array.min()):g}")


def require_matrix(shape: tuple[int, ...], name: str) -> None:
    if 0 in shape:
        raise InputError(f"{name} is empty: its shape is {shape}")
    if len(shape) != 2:
        raise InputError(f"{name} must be 2-D (rows by columns), but its shape is {shape}")


def require_targets(shape: tuple[int, ...], n_rows: int) -> None:
    if len(shape) not in (1, 2):
        raise InputError(f"y must be 1-D or 2-D, but its shape is {shape}")
    if shape[0] != n_rows:
        raise InputError(f"y has {shape[0]} rows, but X has {n_rows}")
    if 0 in shape:
        raise InputError(f"y is empty: its shape is {shape}")


def require_weights(shape: tuple[int, ...], n_rows: int) -> None:
    if shape != (n_rows,):
        raise InputError(f"weights must have one entry per row of X ({n_rows}), not shape {shape}")


def require_some_weight(total: float) -> None:
    if total == 0:
        raise InputError("weights are all zero; at least one must be positive")


def as_floats(value: Any, name: str, *, rounding: bool = False) -> Array:
    """A dense, finite float64 array of any shape."""
    array = dense(to_float64(numeric(value, name, rounding=rounding), name))
    require_finite(array, name)
    return array


def as_matrix(value: Any, name: str = "X", *, sparse: bool = False) -> Any:
    """A finite, non-empty float64 matrix; sparse input stays sparse (CSR) only if `sparse`."""
    array = to_float64(numeric(value, name), name)
    require_matrix(array.shape, name)
    require_finite(array, name)
    return array if sparse else dense(array)


def new_rows(X: Any, n_columns: int, names: Names | None, *, given: Names | None = None) -> Any:
    """Rows to predict at, with their columns in the order of the `names` that were fitted.

    `given` has the names of their columns, if X is an array made from a frame.
    """
    given = given or column_names(X)
    X = as_matrix(X, sparse=True)
    if X.shape[1] != n_columns:
        raise InputError(f"X has {X.shape[1]} columns, but the model has {n_columns}")
    order = column_order(given, names, "X")
    return X if order is None else X[:, order]


def as_targets(y: Any, n_rows: int) -> Array:
    array = as_floats(y, "y")
    require_targets(array.shape, n_rows)
    return array


def as_weights(weights: Any, n_rows: int, index: Any = None) -> Array | None:
    """`index` has the labels of the rows, if they have any."""
    if weights is None:
        return None
    array = as_floats(by_row(weights, index, "weights"), "weights")
    require_weights(array.shape, n_rows)
    require_non_negative(array, "weights")
    require_some_weight(array.max())
    return array


def as_number(value: Any, name: str, *, positive: bool = False) -> float:
    """One finite number that is not negative."""
    array = as_floats(value, name, rounding=True)
    if array.ndim:
        raise InputError(f"{name} must be one number, not an array of shape {array.shape}")
    require_non_negative(array, name)
    if positive and array == 0:
        raise InputError(f"{name} must be positive")
    return float(array)


def as_flag(value: Any, name: str) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def as_grid(lams: Any, name: str = "lams") -> Array:
    """One or more penalties, in the order given."""
    array = np.array(as_floats(lams, name, rounding=True), ndmin=1)
    if array.ndim != 1 or not array.size:
        raise InputError(f"{name} must be a non-empty list of numbers, not of shape {array.shape}")
    require_non_negative(array, name)
    return array
