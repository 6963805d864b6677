"""The forms in which a solver may get X, y and X_new. Saved scripts quote these functions."""

from __future__ import annotations

from typing import Tuple

import numpy as np

from .expressions import X_NEW, Statement, X, Y, assign, helper

# X, y and X_new, each of whichever type the container has.
Arrays = Tuple[object, object, object]


def as_sparse(X: np.ndarray, y: np.ndarray, X_new: np.ndarray, form: str) -> Arrays:
    from scipy import sparse

    return sparse.coo_array(X).asformat(form), y, sparse.coo_array(X_new).asformat(form)


def as_untidy_sparse(
    X: np.ndarray, y: np.ndarray, X_new: np.ndarray, form: str, repeated: bool
) -> Arrays:
    """Entries are stored in falling order; if repeated, each as two that add up to it."""
    from scipy import sparse

    def convert(dense: np.ndarray) -> object:
        lines = dense.T if form == "csc" else dense
        major, minor = np.nonzero(lines[:, ::-1])
        minor = lines.shape[1] - 1 - minor
        values = lines[major, minor]
        if repeated:
            # True stored twice would mean 1 or 2, by whether it is summed or converted first.
            halves = (values / 2 * (values.dtype != bool)).astype(values.dtype)
            rest = values if values.dtype == bool else values - halves
            values = np.column_stack([halves, rest]).ravel()
            major, minor = np.repeat(major, 2), np.repeat(minor, 2)
        major, minor = major.astype(np.int32), minor.astype(np.int32)
        if form == "coo":
            return sparse.coo_array((values, (major, minor)), shape=dense.shape)
        starts = np.searchsorted(major, np.arange(len(lines) + 1)).astype(np.int32)
        return getattr(sparse, f"{form}_array")((values, minor, starts), shape=dense.shape)

    return convert(X), y, convert(X_new)


def column_major(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> Arrays:
    return np.asfortranarray(X), np.asfortranarray(y), np.asfortranarray(X_new)


def strided(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> Arrays:
    return X.repeat(2, axis=1)[:, ::2], y.repeat(2, axis=0)[::2], X_new.repeat(2, axis=1)[:, ::2]


def stored_backward(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> Arrays:
    return np.flip(np.flip(X).copy()), y[::-1].copy()[::-1], np.flip(np.flip(X_new).copy())


def read_only(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> Arrays:
    X.flags.writeable = y.flags.writeable = X_new.flags.writeable = False
    return X, y, X_new


def as_lists(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> Arrays:
    return X.tolist(), y.tolist(), X_new.tolist()


def as_frames(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> Arrays:
    """The labels of rows and columns run backward."""
    import pandas as pd

    labels = [f"x{j}" for j in range(X.shape[1], 0, -1)]
    old, new = (pd.DataFrame(a, columns=labels, index=range(len(a), 0, -1)) for a in (X, X_new))
    return old, (pd.Series if y.ndim == 1 else pd.DataFrame)(y, index=old.index), new


def linear_kernel(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> Arrays:
    X, X_new = (a if a.dtype.kind == "f" else a.astype(float) for a in (X, X_new))
    return X @ X.T, y, X_new @ X.T


SPARSE = {
    **{form: helper(as_sparse)(X, Y, X_NEW, form) for form in ("csr", "csc", "coo")},
    "csr-unsorted": helper(as_untidy_sparse)(X, Y, X_NEW, "csr", repeated=False),
    **{
        f"{form}-repeated": helper(as_untidy_sparse)(X, Y, X_NEW, form, repeated=True)
        for form in ("csr", "csc", "coo")
    },
}
LAYOUTS = {
    "column-major": helper(column_major)(X, Y, X_NEW),
    "strided": helper(strided)(X, Y, X_NEW),
    "reversed": helper(stored_backward)(X, Y, X_NEW),
    "read-only": helper(read_only)(X, Y, X_NEW),
    "list": helper(as_lists)(X, Y, X_NEW),
    "frame": helper(as_frames)(X, Y, X_NEW),
    "precomputed": helper(linear_kernel)(X, Y, X_NEW),
}


def conversion(container: str) -> list[Statement]:
    """What turns the dense arrays into this container."""
    if container == "array":
        return []
    return [assign("X, y, X_new", {**SPARSE, **LAYOUTS}[container])]
