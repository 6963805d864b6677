"""Centring that keeps the digits of a column far from zero.

A mean rounded to one float is too coarse for timestamps. So it is kept in two parts: a shift near
the mean, which is subtracted from the data, and the small offset that then remains.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import scipy

from pyverify.data import Array, is_sparse

EPS = float(np.finfo(np.float64).eps)

_NARROW = 16
_SMALLEST_SAFE_PRODUCT = 1e-200


@dataclass(frozen=True, slots=True)
class Centre:
    """The weighted means, shift + offset, of the columns of X followed by those of y."""

    count: int
    weight: float
    shift: Array
    offset: Array

    def merge(self, other: "Centre") -> "Centre":
        if other.weight > self.weight:  # the mean stays near the heavier part's, whose digits count
            return other.merge(self)
        weight = self.weight + other.weight
        apart = other.shift - self.shift
        offset = self.offset + (apart + (other.offset - self.offset)) * (other.weight / weight)
        shift = self.shift + offset if apart.any() else self.shift
        return Centre(self.count + other.count, weight, shift, offset - (shift - self.shift))

    def subtract(self, values: Array, columns: slice) -> Array:
        centred = shifted(values, self.shift[columns])
        centred -= self.offset[columns]
        return centred

    def intercept(self, coef: Array) -> Array:
        """ȳ − x̄ᵀβ, for coefficients of shape (..., p, k)."""
        p = coef.shape[-2]
        return (self.shift[p:] - self.shift[:p] @ coef) + (self.offset[p:] - self.offset[:p] @ coef)


class Shifted(NamedTuple):
    """Columns less their shifts, with each row times the root of its weight."""

    values: Any
    shift: Array
    offset: Array


class RowWeights:
    """The positive weights of some rows, in the forms that centring needs."""

    def __init__(self, weights: Array | None, n_rows: int) -> None:
        self.given = weights
        self.roots = np.ones(n_rows) if weights is None else np.sqrt(weights)
        self.total = float(n_rows if weights is None else weights.sum())

    def shift(self, A: Any, *, centred: bool) -> Shifted:
        """Shift the columns of A to near their means, or not at all unless `centred`."""
        shift = np.zeros(A.shape[1])
        if is_sparse(A):
            return self._shift_sparse(A, shift, centred)
        if centred:
            shift = near_means(A, self.given)
            A = shifted(A, shift)
        if self.given is not None:
            A = np.multiply(A, self.roots[:, None], out=A if centred else None)
        return Shifted(A, shift, self.roots @ A / self.total)

    def _shift_sparse(self, A: Any, shift: Array, centred: bool) -> Shifted:
        Z = A if self.given is None else scipy.sparse.diags_array(self.roots) @ A
        sums = self.roots @ Z
        # Only a mostly filled column can have a mean larger than its spread.
        far = np.flatnonzero(sums * (sums / self.total) > column_squares(Z) / 2)
        if centred and len(far):
            shift[far] = near_means(A[:, far].toarray(), self.given)
            ones = scipy.sparse.csr_array(np.ones((A.shape[0], 1)))
            Z = scipy.sparse.diags_array(self.roots) @ (A - ones @ scipy.sparse.csr_array([shift]))
            sums = self.roots @ Z
        return Shifted(Z, shift, sums / self.total)

    def centre(self, *parts: Shifted) -> Centre:
        shift = np.concatenate([part.shift for part in parts])
        offset = np.concatenate([part.offset for part in parts])
        return Centre(len(self.roots), self.total, shift, offset)


def near_means(A: Array, weights: Array | None) -> Array:
    if A.dtype != np.float64 and weights is None:  # a product would first convert all of A
        mean, row = A.mean(axis=0, dtype=np.float64), A[0].astype(np.float64)
    elif weights is None:
        mean, row = np.ones(len(A)) @ A / len(A), A[0]
    else:
        mean, row = weights @ A / weights.sum(), A[weights.argmax()]
    # Where the two agree to rounding, take the row: a constant column then becomes exactly 0.
    agree = np.abs(mean - row) <= (len(A) + 2) * EPS * np.abs(row)
    return np.asarray(np.where(agree, row, mean))


def shifted(A: Array, shift: Array, out: Array | None = None) -> Array:
    """A − shift, with one rounding in each entry."""
    if out is None:
        return np.subtract(A, shift, order=layout(A))
    return np.subtract(A, shift, out=out, order="F" if out.strides[0] < out.strides[1] else "C")


def layout(A: Array) -> Any:
    """NumPy is slow on short rows, so work on a narrow matrix runs down its columns."""
    return "F" if A.shape[1] <= _NARROW or A.strides[0] < A.strides[1] else "C"


def column_squares(A: Any) -> Array:
    if is_sparse(A):
        squares = type(A)((A.data * A.data, A.indices, A.indptr), A.shape)
        return np.ones(A.shape[0]) @ squares  # type: ignore[no-any-return]
    return np.einsum("ij,ij->j", A, A)  # type: ignore[no-any-return]


@np.errstate(over="ignore")
def column_norms(A: Array) -> Array:
    """Euclidean norms, also of columns whose squares would overflow or vanish."""
    squares = column_squares(A)
    if squares_are_safe(A, squares):
        return np.sqrt(squares)
    largest = np.abs(A).max(axis=0, initial=0.0)
    return largest * np.sqrt(column_squares(A / np.where(largest > 0, largest, 1)))  # type: ignore[no-any-return]


def products_are_safe(sizes: Array, any_nonzero: Callable[[Any], Any]) -> bool:
    """Whether sums of products are finite and far from overflow, and tiny only for zero columns."""
    if not sizes.max(initial=0) < 1 / _SMALLEST_SAFE_PRODUCT:
        return False
    return bool(
        sizes.min(initial=1) > _SMALLEST_SAFE_PRODUCT
        or not any_nonzero(sizes <= _SMALLEST_SAFE_PRODUCT)
    )


def squares_are_safe(A: Any, squares: Array) -> bool:
    return products_are_safe(squares, lambda tiny: abs(A[:, tiny]).sum())
