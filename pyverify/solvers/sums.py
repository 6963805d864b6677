"""The sums of products behind a Gram matrix.

Certificates count the roundings here: each value is shifted and multiplied by the root of its
weight, and then there are only products of two values and sums of them, in any order.
"""

from typing import Any

import numpy as np

from pyverify.data import Array, Block, is_sparse

from .centring import layout, shifted

MANY_COLUMNS = 32
"""Past this, it pays to give BLAS X by itself, and to let it halve the work by symmetry."""

DENSE_IS_FASTER = 0.04
"""The share of filled entries above which a Gram matrix is faster by BLAS."""

_MOST_EXPANDED = 2**20
_CACHED_VALUES = 2**15


def gram_matrix(Z: Any) -> Array:
    """ZᵀZ as an array, for dense or sparse Z."""
    if not is_sparse(Z):
        return Z.T @ Z  # type: ignore[no-any-return]
    if Z.nnz > DENSE_IS_FASTER * Z.shape[0] * Z.shape[1] and Z.nnz < _MOST_EXPANDED:
        return gram_matrix(Z.toarray())
    products = Z.T @ Z  # symmetric, so either layout gives the same array
    return (products if products.format == "csr" else products.T).toarray()  # type: ignore[no-any-return]


def shifted_sums(block: Block, shift: Array, step: int) -> Array:
    """The rows for 1 and X of ZᵀWZ, where Z = [1, [X, y] − shift]. Copies `step` rows at a time."""
    X, (n, p) = block.X, block.X.shape
    if p > MANY_COLUMNS:
        return _by_parts(block, shift[:p], shift[p:], step)
    rows = min(step, _CACHED_VALUES // p)
    if block.weights is None and X.flags.c_contiguous and n > 4 * rows:
        # NumPy is slow on short rows, but takes two arrays of one shape as a single long row.
        return _by_parts(block, np.tile(shift[:p], (rows, 1)), shift[p:], rows)
    return _in_one_product(block, shift[:p], shift[p:], step)


def _in_one_product(block: Block, x_shift: Array, y_shift: Array, step: int) -> Array:
    X, y, w, _ = block
    (n, p), k = X.shape, y.shape[1]
    buffer = np.empty((min(n, step), 1 + p + k), order=layout(X))
    buffer[:, 0] = 1
    sums = np.zeros((1 + p, 1 + p + k))
    for start in range(0, n, step):
        rows, Z = slice(start, start + step), buffer[: n - start]
        shifted(X[rows], x_shift, out=Z[:, 1 : 1 + p])
        np.subtract(y[rows], y_shift, out=Z[:, 1 + p :])
        if w is not None:
            Z[:, 0] = 1
            Z *= np.sqrt(w[rows])[:, None]
        sums += Z[:, : 1 + p].T @ Z
    return sums


def _by_parts(block: Block, x_shift: Array, y_shift: Array, step: int) -> Array:
    X, y, w, _ = block
    (n, p), k = X.shape, y.shape[1]
    in_place = w is None and X.flags.forc and X.dtype == np.float64 and not x_shift.any()
    if in_place:
        step *= max(1, p // (1 + k))  # since only 1 and y are copied
    buffer = None if in_place else np.empty_like(X[:step], np.float64)
    sums = np.zeros((1 + p, 1 + p + k))
    for start in range(0, n, step):
        rows = slice(start, start + step)
        Z = X[rows]
        if buffer is not None:
            out = buffer[: len(Z)]
            if Z.dtype != out.dtype:  # converting first is faster than subtracting mixed types
                out[:], Z = Z, out
            Z = np.subtract(Z, x_shift[: len(Z)] if x_shift.ndim == 2 else x_shift, out=out)
        sides = np.ones((1 + k, len(Z)))
        np.subtract(y[rows].T, y_shift[:, None], out=sides[1:])
        if w is not None:
            sides *= np.sqrt(w[rows])
            Z *= sides[0][:, None]
        across, totals = sides @ Z, sides @ sides[0]
        sums[0] += np.concatenate([totals[:1], across[0], totals[1:]])
        sums[1:, 1 : 1 + p] += Z.T @ Z
        sums[1:, 1 + p :] += across[1:].T
    sums[1:, 0] = sums[0, 1 : 1 + p]
    return sums
