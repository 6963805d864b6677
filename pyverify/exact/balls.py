"""Arrays of Arb's balls, for answers that are irrational. Each ball contains the true value."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from flint import arb, arb_mat, ctx, fmpq
from numpy.typing import NDArray

from pyverify.errors import InputError

Balls = NDArray[Any]
Result = TypeVar("Result")

PRECISIONS = (256, 1024, 4096)
"""The working precisions that are tried in turn, in bits."""
ACCURATE_BITS = 70
"""An answer is accepted when it is known to so many bits, well past float64's 53."""


def balls(values: Any) -> Balls:
    """Rationals or floats as balls, at the working precision."""
    return np.asarray(np.frompyfunc(arb, 1, 1)(values), dtype=object)


def midpoints(values: Balls) -> Balls:
    return np.asarray(np.frompyfunc(arb.mid, 1, 1)(values), dtype=object)


def _centre(ball: arb) -> fmpq:
    # A ball round 0 has no correct digit, and 0 is then the plainest answer.
    if ball.contains(0) or ball.abs_upper() < arb(2) ** -PRECISIONS[-1]:
        return fmpq(0)
    mantissa, exponent = ball.mid().man_exp()
    return fmpq(mantissa) * fmpq(2) ** min(int(exponent), PRECISIONS[-1])


def centres(values: Balls) -> NDArray[Any]:
    """A rational for each ball: its midpoint, or 0 if it contains 0 or is far below any float."""
    return np.asarray(np.frompyfunc(_centre, 1, 1)(values), dtype=object)


def upper_bounds(values: Balls) -> NDArray[np.float64]:
    """Floats that are at least as large as the absolute values."""
    nearest = np.asarray(np.frompyfunc(arb.abs_upper, 1, 1)(values), dtype=np.float64)
    with np.errstate(under="ignore"):
        return np.asarray(np.nextafter(nearest, np.inf))


def _matrix(array: Balls) -> arb_mat:
    return arb_mat(len(array), array.shape[1] if array.ndim == 2 else 1, array.ravel().tolist())


def _array(matrix: arb_mat, shape: tuple[int, ...]) -> Balls:
    return np.fromiter(matrix.entries(), dtype=object).reshape(shape)


def product(left: Balls, right: Balls) -> Balls:
    """A matrix times a matrix or a vector. Floats are multiplied as floats."""
    if left.dtype != object:
        return np.asarray(left @ right)
    return _array(_matrix(left) * _matrix(right), left.shape[:1] + right.shape[1:])


def inverse(matrix: Balls) -> Balls:
    """Of a positive definite matrix. Raises ZeroDivisionError if the precision is too low."""
    roots = np.sqrt(np.diag(matrix))
    if matrix.dtype != object:
        scales = np.outer(roots, roots)
        return np.asarray(np.linalg.inv(matrix / scales) / scales)
    scales = np.outer(midpoints(roots), midpoints(roots))
    return np.asarray(_array(_matrix(matrix / scales).inv(), matrix.shape) / scales)


def log_determinant(matrix: Balls) -> arb:
    return _matrix(matrix).det().log()


def with_enough_bits(compute: Callable[[], Result | None], failure: str) -> Result:
    """Run `compute` at higher and higher precision, until it returns an answer."""
    before = ctx.prec
    try:
        for ctx.prec in PRECISIONS:
            try:
                if (result := compute()) is not None:
                    return result
            except ZeroDivisionError:
                continue
    finally:
        ctx.prec = before
    raise InputError(failure)
