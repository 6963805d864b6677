"""Dense and sparse columns behind one interface."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyverify.data import Array

Indices = NDArray[np.int64]
Storage = tuple[Array, Indices, Indices, Array, Array]


class Design(ABC):
    """A matrix whose columns are centred, weighted and of norm 1 or 0."""

    work_per_column: float
    """What a dot product with one column costs, counted in dense entries."""

    @property
    @abstractmethod
    def storage(self) -> Storage:
        """Values, their rows and each column's start, as in CSC, then `shifts` and `constant`.

        Column j is the stored one less shifts[j]·constant. With no rows given, each column's
        values fill it from the top.
        """

    @abstractmethod
    def correlate(self, residual: Array) -> Array:
        """Xᵀr."""

    @abstractmethod
    def combine(self, coef: Array) -> Array:
        """Xβ."""

    @abstractmethod
    def columns(self, chosen: Indices) -> "Design": ...

    @abstractmethod
    def gram(self) -> Array: ...

    @abstractmethod
    def dense(self) -> Array: ...


class DenseDesign(Design):
    def __init__(self, matrix: Array) -> None:
        self.matrix = np.asfortranarray(matrix)
        self.work_per_column = len(matrix)

    @cached_property
    def storage(self) -> Storage:
        n, p = self.matrix.shape
        starts = n * np.arange(p + 1, dtype=np.int64)
        return self.matrix.ravel("F"), np.empty(0, np.int64), starts, np.zeros(p), np.empty(0)

    def correlate(self, residual: Array) -> Array:
        return residual @ self.matrix

    def combine(self, coef: Array) -> Array:
        return self.matrix @ coef

    def columns(self, chosen: Indices) -> Design:
        return DenseDesign(self.matrix.T[chosen].T)

    def gram(self) -> Array:
        return self.matrix.T @ self.matrix

    def dense(self) -> Array:
        return self.matrix


class TriangularDesign(DenseDesign):
    """An upper triangular matrix, whose sweeps skip the zeros."""

    @cached_property
    def storage(self) -> Storage:
        p = len(self.matrix)
        values = self.matrix.T[np.tri(p, dtype=bool)]
        starts = np.arange(p + 1, dtype=np.int64).cumsum()
        return values, np.empty(0, np.int64), starts, np.zeros(p), np.empty(0)


class SparseDesign(Design):
    """A CSC matrix less its projection on the unit vector `constant`, which is never formed."""

    def __init__(self, matrix: Any, constant: Array) -> None:
        self.matrix = matrix
        self.transposed = matrix.T
        self.constant = constant
        self.shifts = self.transposed @ constant
        self.work_per_column = 8 * matrix.nnz / matrix.shape[1]

    @cached_property
    def storage(self) -> Storage:
        rows, starts = (a.astype(np.int64) for a in (self.matrix.indices, self.matrix.indptr))
        return self.matrix.data, rows, starts, self.shifts, self.constant

    def correlate(self, residual: Array) -> Array:
        return np.asarray(self.transposed @ residual - self.shifts * (self.constant @ residual))

    def combine(self, coef: Array) -> Array:
        return np.asarray(self.matrix @ coef - self.constant * (self.shifts @ coef))

    def columns(self, chosen: Indices) -> Design:
        return SparseDesign(self.matrix[:, chosen], self.constant)

    def gram(self) -> Array:
        products = (self.transposed @ self.matrix).toarray(order="C")
        return np.asarray(products - np.outer(self.shifts, self.shifts))

    def dense(self) -> Array:
        return np.asarray(self.matrix.toarray() - np.outer(self.constant, self.shifts))
