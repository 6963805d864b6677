"""A block of rows, dense or sparse, as one matrix with a column of ones."""

from typing import Any

import numpy as np
import scipy

from pyverify.data import Array, Block, is_sparse
from pyverify.solvers.centring import layout, shifted


def centred_with_ones(X: Any, centre: Array) -> Any:
    """A new matrix [X − centre, 1]. Sparse columns are not shifted."""
    m, p = X.shape
    if is_sparse(X):
        return _beside(X, np.ones((m, 1)))
    Z = np.empty((m, p + 1), order=layout(X))
    shifted(X, centre[:p], out=Z[:, :p])
    Z[:, p] = 1
    return Z


def joined(block: Block, factors: Array | None = None) -> Any:
    """A new matrix [X, 1, y], with each column times its factor."""
    X, y, _, _ = block
    m, p = X.shape
    factors = np.ones(p + 2) if factors is None else factors
    if is_sparse(X):
        Z = _beside(X, np.hstack([np.ones_like(y), y]))
        Z.data *= factors[Z.indices]
        return Z
    Z = np.empty((m, p + 2), order=layout(X))
    with np.errstate():  # which restores the buffer's size
        np.setbufsize(16)  # or NumPy would copy each row into its buffer, and out again
        np.multiply(X, factors[:p], out=Z[:, :p], order=layout(X))
    Z[:, p], Z[:, p + 1] = factors[p], y[:, 0] * factors[p + 1]
    return Z


def without_ones(values: Any) -> Any:
    """From a value for each column of [X, 1, y], those for [X, y]."""
    return np.concatenate([values[:-2], values[-1:]])


def _beside(X: Any, columns: Array) -> Any:
    sparse = scipy.sparse
    return sparse.csr_array(sparse.hstack([X, sparse.csr_array(columns)], format="csr"))


def entries(Z: Any) -> Array:
    """The stored values of a dense or sparse matrix, as a view."""
    return Z.data if is_sparse(Z) else Z  # type: ignore[no-any-return]


def with_entries(Z: Any, values: Array) -> Any:
    """A matrix laid out as Z is, that stores `values`."""
    return type(Z)((values, Z.indices, Z.indptr), shape=Z.shape) if is_sparse(Z) else values
