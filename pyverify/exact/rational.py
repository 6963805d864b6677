"""Arrays of rationals. NumPy broadcasts over them; FLINT multiplies and solves."""

import math
import numbers
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat, fmpz
from numpy.typing import NDArray

from pyverify.data import dense, unrounded
from pyverify.errors import InputError
from pyverify.limits import MAX_EXACT_ENTRIES, MAX_EXACT_ORDER, MAX_EXACT_WORK

Rationals = NDArray[Any]


def _convert(value: Any) -> fmpq:
    if isinstance(value, float | np.floating | Decimal):
        return fmpq(*value.as_integer_ratio())
    if isinstance(value, int | fmpq | fmpz):
        return fmpq(value)
    if isinstance(value, numbers.Rational):
        return fmpq(int(value.numerator), int(value.denominator))
    raise TypeError(f"{value!r} is not a real number")


def rational(values: Any, name: str = "the array") -> Rationals:
    """The exact value of each float, integer or fraction in `values`."""
    values = unrounded(values, name)
    if math.prod(values.shape) > MAX_EXACT_ENTRIES:
        raise InputError(
            f"{name} is too large for exact arithmetic: over {MAX_EXACT_ENTRIES:,} entries"
        )
    values = dense(values)
    try:
        if values.dtype.kind in "iuf" and values.size > 64:
            distinct, places = np.unique(values, return_inverse=True)  # real data repeat a lot
            converted = np.fromiter(map(_convert, distinct.tolist()), dtype=object)
            return converted[places].reshape(values.shape)
        array = np.asarray(values, dtype=object)
        return np.asarray(np.frompyfunc(_convert, 1, 1)(array), dtype=object)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must hold finite real numbers: {error}") from error


def fraction(value: Any) -> Fraction:
    """One rational as the standard library's type."""
    number = _convert(np.asarray(value, dtype=object).item())
    return Fraction(int(number.p), int(number.q))


def _nearest_float(value: Any) -> float:
    try:
        return int(value.numerator) / int(value.denominator)  # Python rounds this correctly
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def rounded(values: Any) -> NDArray[np.float64]:
    """The float64 nearest to each rational."""
    with np.errstate(over="ignore", under="ignore"):
        return np.asarray(np.frompyfunc(_nearest_float, 1, 1)(values), dtype=np.float64)


def _matrix(array: Rationals) -> fmpq_mat:
    columns = array.shape[1] if array.ndim == 2 else 1
    return fmpq_mat(len(array), columns, array.ravel().tolist())


def _array(matrix: fmpq_mat, shape: tuple[int, ...]) -> Rationals:
    return np.fromiter(matrix.entries(), dtype=object).reshape(shape)


def matmul(left: Rationals, right: Rationals) -> Rationals:
    """A matrix times a matrix or a vector."""
    return _array(_matrix(left) * _matrix(right), left.shape[:1] + right.shape[1:])


def matrix_rank(matrix: Rationals) -> int:
    return int(_matrix(matrix).numer_denom()[0].rank()) if matrix.size else 0


def check_order(order: int) -> None:
    if order > MAX_EXACT_ORDER:
        raise InputError(
            f"a system of {order:,} equations is too large for exact arithmetic; "
            f"the limit is {MAX_EXACT_ORDER}"
        )


def solve(matrix: Rationals, rhs: Rationals, metric: Rationals | None = None) -> Rationals:
    """Solve a consistent system whose matrix is invertible or positive semidefinite.

    Of many solutions this is the one with the least Σ metricⱼ·xⱼ², and then the least norm.
    Of an inconsistent system it is a least-squares solution.
    """
    order = len(matrix)
    check_order(order)
    system, sides = _matrix(matrix), _matrix(rhs)
    bits = max((entry.height_bits() for entry in matrix.flat), default=0)
    if order**2 * bits * max(sides.ncols(), order // 8) > MAX_EXACT_WORK:
        raise InputError(
            f"{order} equations in {bits}-bit numbers, with {sides.ncols()} right-hand sides, "
            "are too much for exact arithmetic"
        )
    try:
        return _array(system.solve(sides), rhs.shape)
    except ZeroDivisionError:
        basis, nullity = system.numer_denom()[0].nullspace()
    null = _array(fmpq_mat(basis), (order, order))[:, :nullity]
    null = null / np.abs(null).max(axis=0)
    if metric is not None:
        null = null * metric[:, None]
    # The added term vanishes on the wanted solution and on no other.
    return solve(matrix + matmul(null, null.T), rhs)
