"""Dense and sparse columns behind one interface."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyverify.data import Array, Indices

from ..sums import gram_matrix


class Storage(NamedTuple):
    """Column j is the stored one, as in CSC, less shifts[j]·constant.

    With no rows given, each column's values fill it from the top. Unsigned positions spare the
    compiled loops a test for negative ones.
    """

    values: Array
    rows: NDArray[np.uint32]
    starts: NDArray[np.uint64]
    shifts: Array
    constant: Array
    work_per_column: float
    """What a dot product with one column costs, counted in dense entries."""

    @staticmethod
    def dense(values: Array, lengths: Indices) -> "Storage":
        starts, p = np.append(0, lengths).cumsum(dtype=np.uint64), len(lengths)
        return Storage(
            values, np.empty(0, np.uint32), starts, np.zeros(p), np.empty(0), len(values) / p
        )


class Columns(ABC):
    """A matrix whose columns are centred, weighted and of norm 1 or 0."""

    @property
    @abstractmethod
    def storage(self) -> Storage: ...

    @abstractmethod
    def correlate(self, residual: Array) -> Array:
        """Xᵀr."""

    @abstractmethod
    def combine(self, coef: Array) -> Array:
        """Xβ."""

    @abstractmethod
    def columns(self, chosen: Indices) -> "Columns": ...

    @abstractmethod
    def gram(self) -> Array: ...

    @abstractmethod
    def dense(self) -> Array: ...


class DenseColumns(Columns):
    def __init__(self, matrix: Array) -> None:
        self.matrix = np.asfortranarray(matrix)

    @cached_property
    def storage(self) -> Storage:
        n, p = self.matrix.shape
        return Storage.dense(self.matrix.ravel("F"), np.full(p, n))

    def correlate(self, residual: Array) -> Array:
        return residual @ self.matrix

    def combine(self, coef: Array) -> Array:
        return self.matrix @ coef

    def columns(self, chosen: Indices) -> Columns:
        return DenseColumns(self.matrix.T[chosen].T)

    def gram(self) -> Array:
        return gram_matrix(self.matrix)

    def dense(self) -> Array:
        return self.matrix


class TriangularColumns(DenseColumns):
    """An upper triangular matrix, whose sweeps skip the zeros."""

    @cached_property
    def storage(self) -> Storage:
        p = len(self.matrix)
        return Storage.dense(self.matrix.T[np.tri(p, dtype=bool)], np.arange(1, p + 1))


class SparseColumns(Columns):
    """A CSC matrix less its projection on the unit vector `constant`, which is never formed."""

    def __init__(self, matrix: Any, constant: Array) -> None:
        self.matrix = matrix
        self.transposed = matrix.T
        self.constant = constant
        self.shifts = self.transposed @ constant

    @cached_property
    def storage(self) -> Storage:
        X = self.matrix
        rows, starts = X.indices.astype(np.uint32), X.indptr.astype(np.uint64)
        return Storage(X.data, rows, starts, self.shifts, self.constant, 4 * X.nnz / X.shape[1])

    def correlate(self, residual: Array) -> Array:
        return np.asarray(self.transposed @ residual - self.shifts * (self.constant @ residual))

    def combine(self, coef: Array) -> Array:
        return np.asarray(self.matrix @ coef - self.constant * (self.shifts @ coef))

    def columns(self, chosen: Indices) -> Columns:
        return SparseColumns(self.matrix[:, chosen], self.constant)

    def gram(self) -> Array:
        return np.asarray(gram_matrix(self.matrix) - np.outer(self.shifts, self.shifts))

    def dense(self) -> Array:
        return np.asarray(self.matrix.toarray() - np.outer(self.constant, self.shifts))
