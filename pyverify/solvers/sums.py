"""The sums of products behind a Gram matrix.

Certificates count the roundings here: each value is shifted and multiplied by the root of its
weight, and then there are only products of two values and sums of them, in any order.
"""

from typing import Any

import numpy as np

from pyverify.data import Array, Block, is_sparse

from .centring import layout, shifted
from .threads import one_thread

STEP_VALUES = 2**18
"""Longer steps of `shifted_sums` gain little."""

DENSE_IS_FASTER = 0.04
"""The share of filled entries above which a Gram matrix is faster by BLAS."""

_MOST_EXPANDED = 2**20
_CACHED_VALUES = 2**15
_TOO_FEW_FOR_THREADS = 48
"""BLAS shares a Gram matrix of more columns among its threads, which want long steps."""
_FEW_VECTORS, _READ_SEVERAL_TIMES = 5, range(2**13, 2**18)


def gram_matrix(Z: Any) -> Array:
    """ZᵀZ as an array, for dense or sparse Z."""
    if not is_sparse(Z):
        return Z.T @ Z  # type: ignore[no-any-return]
    if Z.nnz > DENSE_IS_FASTER * Z.shape[0] * Z.shape[1] and Z.nnz < _MOST_EXPANDED:
        return gram_matrix(Z.toarray())
    products = Z.T @ Z  # symmetric, so either layout gives the same array
    return (products if products.format == "csr" else products.T).toarray()  # type: ignore[no-any-return]


def rows_times(vectors: Array, Z: Any) -> Array:
    """vectors·Z. A few go one by one past a Z that is in cache, which BLAS then need not pack."""
    if len(vectors) > _FEW_VECTORS or is_sparse(Z) or Z.size not in _READ_SEVERAL_TIMES:
        return vectors @ Z  # type: ignore[no-any-return]
    return (vectors[:, None] @ Z)[:, 0]  # type: ignore[no-any-return]


def shifted_sums(block: Block, shift: Array, step: int) -> tuple[Array, int]:
    """The rows for 1 and X of ZᵀWZ, where Z = [1, [X, y] − shift].

    It copies at most `step` rows at a time, and of few columns, what stays in cache. With the sums
    comes the most additions that a term passes through: within its step, and then over the steps.
    """
    X, y, w, _ = block
    (n, p), k = X.shape, y.shape[1]
    x_shift, buffer = shift[:p], None
    if w is None and X.flags.forc and X.dtype == np.float64 and not x_shift.any():
        step *= max(1, p // (1 + k))  # since only 1 and y are copied
    else:
        if p <= _TOO_FEW_FOR_THREADS:
            step = min(step, _CACHED_VALUES // p)
        # NumPy is slow on short rows, but takes two arrays of one shape as a single long row.
        tiled = X.flags.c_contiguous and n > 2 * step and step * p <= _CACHED_VALUES
        tiled = tiled and (w is None or layout(X) == "C")
        x_shift = np.tile(x_shift, (step, 1)) if tiled else x_shift[None]
        buffer = np.empty((min(n, step), p), order="C" if tiled else layout(X))
    all_sides = np.ones((1 + k, min(n, step)))
    totals, across, square = np.zeros(1 + k), np.zeros((1 + k, p)), None
    with one_thread(p <= _TOO_FEW_FOR_THREADS and n * p > _CACHED_VALUES // 2):
        for start in range(0, n, step):
            rows = slice(start, start + step)
            Z = X[rows]
            sides = all_sides[:, : len(Z)]
            if buffer is not None:
                out = buffer[: len(Z)]
                if Z.dtype != out.dtype:  # converting first is faster than subtracting mixed types
                    out[:], Z = Z, out
                Z = shifted(Z, x_shift[: len(Z)], out=out)
            np.subtract(y[rows].T, shift[p:, None], out=sides[1:])
            if w is not None:
                np.sqrt(w[rows], out=sides[0])
                sides[1:] *= sides[0]
                Z *= sides[0][:, None]
            totals += sides @ sides[0]
            across += rows_times(sides, Z)
            square = Z.T @ Z if square is None else np.add(square, Z.T @ Z, out=square)
    sums = np.empty((1 + p, 1 + p + k))
    sums[0, 0], sums[0, 1 + p :] = totals[0], totals[1:]
    sums[0, 1 : 1 + p] = sums[1:, 0] = across[0]
    sums[1:, 1 : 1 + p], sums[1:, 1 + p :] = square, across[1:].T
    return sums, min(n, step) + (n - 1) // step
