"""Checks on arguments. Each error names the argument, and nothing passed in is modified."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyverify.errors import InputError

Array = NDArray[np.float64]
Indices = NDArray[np.intp]

_EXACT_INTEGERS = 2**53


def is_sparse(value: Any) -> bool:
    # A sparse matrix cannot exist before its module is loaded, so dense users never import it.
    return "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(value)


def dense(X: Any) -> Array:
    return X.toarray() if is_sparse(X) else X  # type: ignore[no-any-return]


def column_names(X: Any) -> tuple[str, ...] | None:
    """The names of a data frame's columns, if they are all text."""
    names = tuple(getattr(X, "column_names", getattr(X, "columns", ())))
    return names if names and all(isinstance(name, str) for name in names) else None


def numeric(value: Any, name: str) -> Any:
    """`value` as an array or CSR matrix of real numbers, in its own type, seldom copied."""
    if value is None:
        raise InputError(f"{name} is missing")
    if is_sparse(value):
        array = sys.modules["scipy.sparse"].csr_array(value)
        if not array.has_canonical_format:
            array = array.copy()
            array.sum_duplicates()
    elif hasattr(value, "columns") and len(set(getattr(value, "dtypes", ()))) > 1:
        return _mixed_frame(value, name)
    elif np.ma.is_masked(value):
        raise InputError(f"{name} has masked values")
    else:
        try:
            array = np.asarray(value)
            if array.dtype == object:
                array = array.astype(np.float64)
        except (TypeError, ValueError, OverflowError) as error:
            raise InputError(f"{name} must be a rectangular array of numbers: {error}") from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold real numbers, not {array.dtype}")
    return array


def _mixed_frame(frame: Any, name: str) -> Array:
    """Column by column, since a common type for them all could round integers or be slow."""
    array = np.empty(frame.shape, order="F")
    for j, label in enumerate(frame.columns):
        column = frame.iloc[:, j] if hasattr(frame, "iloc") else frame[label]
        array[:, j] = to_float64(numeric(column, f"{name}'s column {label!r}"), name)
    return array


def to_float64(array: Any, name: str) -> Any:
    """The same numbers in float64. Rounding large integers could erase what they differ by."""
    if array.dtype == np.float64:
        return array
    floats = array.astype(np.float64)
    if array.dtype.kind in "iu" and array.dtype.itemsize == 8:
        before, after = (array.data, floats.data) if is_sparse(array) else (array, floats)
        if before.size and max(after.max(), -after.min()) >= _EXACT_INTEGERS:
            with np.errstate(invalid="ignore"):
                rounded = (after.astype(before.dtype) != before).any()
            if rounded:
                raise InputError(
                    f"{name} has integers past 2**53 that float64 cannot hold; "
                    "subtract an offset, or convert them to float to accept the rounding"
                )
    return floats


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
        raise InputError(f"{name} must not be negative, but has the value {array.min():g}")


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


def as_floats(value: Any, name: str) -> Array:
    """A dense, finite float64 array of any shape."""
    array = dense(to_float64(numeric(value, name), name))
    require_finite(array, name)
    return array


def as_matrix(value: Any, name: str = "X", *, sparse: bool = False) -> Any:
    """A finite, non-empty float64 matrix; sparse input stays sparse (CSR) only if `sparse`."""
    array = to_float64(numeric(value, name), name)
    require_matrix(array.shape, name)
    require_finite(array, name)
    return array if sparse else dense(array)


def as_targets(y: Any, n_rows: int) -> Array:
    array = as_floats(y, "y")
    require_targets(array.shape, n_rows)
    return array


def as_weights(weights: Any, n_rows: int) -> Array | None:
    if weights is None:
        return None
    array = as_floats(weights, "weights")
    require_weights(array.shape, n_rows)
    require_non_negative(array, "weights")
    require_some_weight(array.max())
    return array


def as_number(value: Any, name: str, *, positive: bool = False) -> float:
    """One finite number that is not negative."""
    array = as_floats(value, name)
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
    array = np.array(as_floats(lams, name), ndmin=1)
    if array.ndim != 1 or not array.size:
        raise InputError(f"{name} must be a non-empty list of numbers, not of shape {array.shape}")
    require_non_negative(array, name)
    return array


def as_penalty(lam: Any, n_columns: int, n_targets: int | None) -> Array:
    """λ with shape (1, 1), or (p, 1) for one per column, or (1, k) for one per target."""
    array = as_floats(lam, "lam")
    require_non_negative(array, "lam")
    p, k = n_columns, n_targets or 1
    if array.shape in ((), (1,), (1, 1)):
        return array.reshape(1, 1)
    if array.shape == (p,) == (k,):
        raise InputError(
            f"lam is ambiguous with {p} columns and {k} targets: give it the shape "
            f"({p}, 1) for one per column or (1, {k}) for one per target"
        )
    if array.shape in ((p,), (p, 1)):
        return array.reshape(p, 1)
    if array.shape in ((k,), (1, k)):
        return array.reshape(1, k)
    raise InputError(
        f"lam must be one number, one per column ({p}) or one per target ({k}), "
        f"but its shape is {array.shape}"
    )
