"""Linear algebra on NumPy arrays of exact numbers."""

from typing import Any, TypeAlias

import numpy as np
from flint import fmpq, fmpq_mat
from numpy.typing import NDArray

from pyverify.statements.refutation.numbers import ONE, ZERO, Real, ball, reciprocal, sign

Array: TypeAlias = NDArray[np.object_]
Value: TypeAlias = Any
"""A `Real`, or an `Array` of them. NumPy's types cannot say which one an operation returns."""


def array(entries: object) -> Array:
    return np.array(entries, dtype=object)


def entries(value: Value) -> list[Real]:
    return list(array(value).flat)


def identity(size: int) -> Array:
    return array(np.where(np.eye(size, dtype=bool), ONE, ZERO))


def is_zero(value: Value) -> bool:
    return not any(map(sign, entries(value)))


def approximately(number: Real) -> str:
    return str(ball(number).str(6, radius=False))


def _in_fractions(matrix: Array) -> fmpq_mat | None:
    is_rational = all(isinstance(entry, fmpq) for entry in matrix.flat)
    return fmpq_mat(matrix.tolist()) if is_rational else None


def _faddeev_leverrier(matrix: Array) -> tuple[list[Real], Array]:
    """The sums of the principal minors of each size from 1 up, and the adjugate.

    It divides by whole numbers only, so it has no pivots that could be infinitesimal.
    """
    sums, adjugate = [matrix.trace()], identity(len(matrix))
    for size in range(2, len(matrix) + 1):
        adjugate = identity(len(matrix)) * sums[-1] - matrix @ adjugate
        sums.append((matrix @ adjugate).trace() * fmpq(1, size))
    return sums, adjugate


def determinant(matrix: Array) -> Real:
    fractions = _in_fractions(matrix)
    return _faddeev_leverrier(matrix)[0][-1] if fractions is None else fractions.det()


def inverse(matrix: Array) -> Array:
    if (fractions := _in_fractions(matrix)) is not None:
        return array(fractions.inv().tolist())
    sums, adjugate = _faddeev_leverrier(matrix)
    return array(adjugate * array(reciprocal(sums[-1])))


def rank(matrix: Array) -> int:
    if (fractions := _in_fractions(matrix)) is not None:
        return int(fractions.rank())
    return sum(map(sign, _faddeev_leverrier(matrix.T @ matrix)[0]))


def least_eigenvalue_sign(symmetric: Array) -> int:
    """The eigenvalues are real, so by Descartes' rule the sums of the minors tell their signs."""
    return min(map(sign, _faddeev_leverrier(symmetric)[0]))
