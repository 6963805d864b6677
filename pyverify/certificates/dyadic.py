"""Exact arithmetic on arrays of numbers m·2**e, which include every float."""

import functools
import math
import operator
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from pyverify.data import Array, dense

from .blocks import entries, with_entries

_DIGIT_BITS = 16


class Dyadic:
    """An array of Python integers, times one power of two."""

    def __init__(self, integers: Any, exponent: int = 0) -> None:
        self.integers = np.asarray(integers, dtype=object)
        self.exponent = int(exponent)

    @staticmethod
    def of(values: Any) -> "Dyadic":
        """Finite floats, exactly."""
        fractions, exponents = np.frexp(values)
        mantissas = (fractions * 2.0**53).astype(np.int64)
        if not mantissas.any():
            return Dyadic(mantissas.astype(object))
        zeros = np.frexp(mantissas & -mantissas | (mantissas == 0))[1] - 1
        exponents = exponents + zeros - 53
        least = exponents[mantissas != 0].min()
        shifts = np.maximum(exponents - least, 0).astype(object)
        return Dyadic((mantissas >> zeros).astype(object) << shifts, least)

    def __getitem__(self, index: Any) -> "Dyadic":
        return Dyadic(self.integers[index], self.exponent)

    def __add__(self, other: "Dyadic") -> "Dyadic":
        least = min(self.exponent, other.exponent)
        mine, theirs = self.exponent - least, other.exponent - least
        return Dyadic(self._shifted(mine) + other._shifted(theirs), least)

    def _shifted(self, bits: int) -> Any:
        return Dyadic(self.integers << bits).integers if bits else self.integers

    def __neg__(self) -> "Dyadic":
        return Dyadic(-self.integers, self.exponent)

    def __sub__(self, other: "Dyadic") -> "Dyadic":
        return self + -other

    def __mul__(self, other: "Dyadic") -> "Dyadic":
        return Dyadic(self.integers * other.integers, self.exponent + other.exponent)

    def __abs__(self) -> "Dyadic":
        return Dyadic(abs(self.integers), self.exponent)

    def __le__(self, other: "Dyadic") -> Any:
        return (self - other).integers <= 0

    @property
    def T(self) -> "Dyadic":
        return Dyadic(self.integers.T, self.exponent)

    def sum(self, axis: int | None = None) -> "Dyadic":
        return Dyadic(self.integers.sum(axis=axis), self.exponent)

    def scaled(self, bits: int) -> "Dyadic":
        return Dyadic(self.integers, self.exponent + bits)

    def masked(self, keep: Any) -> "Dyadic":
        return Dyadic(np.where(keep, self.integers, 0), self.exponent)

    def placed(self, shape: int | tuple[int, ...], index: Any) -> "Dyadic":
        """Zeros of this shape, with these numbers at `index`."""
        integers = np.zeros(shape, dtype=object)
        integers[index] = self.integers
        return Dyadic(integers, self.exponent)

    def over(self, other: "Dyadic", bits: int) -> "Dyadic":
        """Quotients, each right to `bits` bits. This alone is not exact."""
        shift = bits + other.bit_length()
        quotients = Dyadic(self._shifted(shift) // other.integers).integers
        common = functools.reduce(operator.or_, quotients.flat, 0)
        zeros = max((common & -common).bit_length() - 1, 0)
        return Dyadic(quotients >> zeros, self.exponent - other.exponent - shift + zeros)

    def bit_length(self) -> int:
        return max(map(int.bit_length, self.integers.flat), default=0)

    def log2_above(self) -> int:
        """Every number is smaller in size than 2 to this power; the largest is at least half."""
        return self.bit_length() + self.exponent

    def fractions(self) -> Any:
        return self.integers * Fraction(2) ** self.exponent

    def rounded(self) -> Array:
        """The nearest floats."""
        denominator = 1 << max(-self.exponent, 0)
        numerators = self._shifted(max(self.exponent, 0))
        floats = [nearest_float(m, denominator) for m in numerators.flat]
        return np.reshape(floats, numerators.shape)

    def above(self) -> Array:
        """Floats that are no smaller, and zero where these are zero."""
        return np.where(self.integers == 0, 0, np.nextafter(self.rounded(), np.inf))

    def hex(self) -> Iterator[str]:
        return (f"{m:#x}p{self.exponent:+}" for m in self.integers.flat)


def nearest_float(numerator: int, denominator: int) -> float:
    try:
        return numerator / denominator  # Python rounds this correctly
    except OverflowError:
        return math.inf if numerator > 0 else -math.inf


class DigitMatrix:
    """A float matrix, dense or sparse, cut into matrices of 16-bit digits.

    A sum of up to 2**21 products of digits is an integer below 2**53, so BLAS gets it exactly.
    """

    def __init__(self, shape: tuple[int, int], planes: dict[int, Any]) -> None:
        self.shape = shape
        self.planes = planes
        """The digits in each place that has any."""

    @staticmethod
    def of(Z: Any) -> "DigitMatrix":
        rest, planes = entries(Z).copy(order="K"), {}
        while largest := max(rest.max(initial=0), -rest.min(initial=0)):
            place = (math.frexp(largest)[1] - 1) // _DIGIT_BITS
            digits = np.trunc(np.ldexp(rest, -place * _DIGIT_BITS))
            rest -= np.ldexp(digits, place * _DIGIT_BITS)
            planes[place] = with_entries(Z, digits)
        return DigitMatrix(Z.shape, planes)

    @property
    def T(self) -> "DigitMatrix":
        return DigitMatrix(self.shape[::-1], {k: plane.T for k, plane in self.planes.items()})

    def __matmul__(self, other: Dyadic) -> Dyadic:
        shape = self.shape[0], *other.integers.shape[1:]
        digits = _to_digits(other)
        count = digits.shape[-1]
        first, last = min(self.planes, default=0), max(self.planes, default=0)
        # Four spare places take the carries out of sums that are below 2**63.
        sums = np.zeros((*shape, last - first + count + 4), np.int64)
        for place, plane in self.planes.items():
            product = (plane @ digits.reshape(len(digits), -1)).reshape(*shape, count)
            sums[..., place - first : place - first + count] += product.astype(np.int64)
        return Dyadic(_from_digits(sums), other.exponent + first * _DIGIT_BITS)


def _to_digits(numbers: Dyadic) -> Array:
    """Two's complement digits along a new last axis; the top one carries the sign."""
    count = numbers.bit_length() // _DIGIT_BITS + 1
    raw = b"".join([m.to_bytes(2 * count, "little", signed=True) for m in numbers.integers.flat])
    unsigned = np.frombuffer(raw, "<u2").reshape(*numbers.integers.shape, count)
    digits = unsigned.astype(np.float64)
    digits[..., -1] = unsigned.view("<i2")[..., -1]
    return digits


def _from_digits(sums: Any) -> Any:
    places = np.moveaxis(sums, -1, 0).copy()
    for k in range(len(places) - 1):
        places[k + 1] += places[k] >> _DIGIT_BITS
    raw, width = np.moveaxis(places.astype("<u2"), 0, -1).tobytes(), 2 * len(places)
    integers = [
        int.from_bytes(raw[i : i + width], "little", signed=True) for i in range(0, len(raw), width)
    ]
    return np.array(integers, dtype=object).reshape(sums.shape[:-1])


def gram(Z: Any, weights: Dyadic) -> Dyadic:
    """Zᵀ·diag(weights)·Z, exactly."""
    m, q = Z.shape
    step = max(q, 2**16 // q)
    parts = ((dense(Z[i : i + step]), weights[i : i + step, None]) for i in range(0, m, step))
    return functools.reduce(
        operator.add, (DigitMatrix.of(part).T @ (Dyadic.of(part) * w) for part, w in parts)
    )
