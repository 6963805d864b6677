"""Exact real numbers: fractions, their square roots, and infinitesimals that carry derivatives.

Both kinds of extension are a + b·g for a generator g whose square is known: a positive number for
a root, and 0 for an infinitesimal. The parts a and b have only generators of lower rank.

An exponential or a logarithm is a ball: an interval that holds it. That can show that two numbers
differ, but never that they are equal.
"""

from dataclasses import dataclass
from typing import TypeAlias, Union

from flint import arb, fmpq

from pyverify.statements import budget

Real: TypeAlias = Union[fmpq, arb, "Extended"]

ZERO, ONE = fmpq(0), fmpq(1)
_MAX_ROOTS = 10
_MAX_BITS = 100_000


class NotComputableError(Exception):
    """The value may exist, but this arithmetic cannot give it. The trial then says nothing."""


@dataclass(frozen=True, eq=False)
class Generator:
    rank: int
    square: Real

    @property
    def is_infinitesimal(self) -> bool:
        return self.rank > _MAX_ROOTS


@dataclass(frozen=True, eq=False)
class Extended:
    a: Real
    b: Real
    generator: Generator

    def __add__(self, other: "Real | int") -> Real:
        if not isinstance(other, Extended | fmpq | arb | int):
            return NotImplemented
        g = _top(self, other)
        (a, b), (c, d) = parts(self, g), parts(other, g)
        return extended(a + c, b + d, g)

    def __mul__(self, other: "Real | int") -> Real:
        if not isinstance(other, Extended | fmpq | arb | int):
            return NotImplemented
        budget.check()
        g = _top(self, other)
        (a, b), (c, d) = parts(self, g), parts(other, g)
        return extended(a * c if g.is_infinitesimal else a * c + b * d * g.square, a * d + b * c, g)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Real:
        return Extended(-self.a, -self.b, self.generator)

    def __sub__(self, other: "Real | int") -> Real:
        return self + -other

    def __rsub__(self, other: "Real | int") -> Real:
        return -self + other

    def __str__(self) -> str:
        root = f"√{_bracketed(self.generator.square)}"
        multiple = root if self.b == 1 else f"{_bracketed(self.b)}·{root}"
        return multiple if self.a == 0 else f"{self.a} + {multiple}"


def ball(x: Real) -> arb:
    """An interval round a number that has no infinitesimal part."""
    if isinstance(x, Extended):
        return ball(x.a) + ball(x.b) * ball(x.generator.square).sqrt()
    return arb(x)


def _bracketed(x: Real) -> str:
    return str(x) if str(x).isdigit() else f"({x})"


def _top(x: Extended, y: "Real | int") -> Generator:
    is_higher = isinstance(y, Extended) and y.generator.rank > x.generator.rank
    return y.generator if is_higher and isinstance(y, Extended) else x.generator


def parts(x: "Real | int", generator: Generator) -> tuple[Real, Real]:
    if isinstance(x, Extended):
        return (x.a, x.b) if x.generator is generator else (x, ZERO)
    return fmpq(x) if isinstance(x, int) else x, ZERO


def extended(a: Real, b: Real, generator: Generator) -> Real:
    return a if isinstance(b, fmpq) and b == 0 else Extended(a, b, generator)


def infinitesimal(depth: int) -> Generator:
    """The generator for a derivative that lies within `depth` others."""
    return Generator(_MAX_ROOTS + 1 + depth, ZERO)


def is_moving(x: Real) -> bool:
    """Whether a number has an infinitesimal part."""
    return isinstance(x, Extended) and x.generator.is_infinitesimal


def infinitesimals(x: Real) -> set[Generator]:
    if not (isinstance(x, Extended) and is_moving(x)):
        return set()
    return {x.generator} | infinitesimals(x.a) | infinitesimals(x.b)


def sign(x: Real) -> int:
    """The sign of a number less its infinitesimal parts."""
    if not isinstance(x, Extended):
        if not (x > 0 or x < 0 or x == 0):  # a ball round 0
            raise NotComputableError
        return int(x > 0) - int(x < 0)
    if x.generator.is_infinitesimal:
        return sign(x.a)
    first, second = sign(x.a), sign(x.b)
    if first * second >= 0:
        return first or second
    return first * sign(x.a * x.a - x.b * x.b * x.generator.square)


def reciprocal(x: Real) -> Real:
    if not isinstance(x, Extended):
        return 1 / x
    norm = x.a * x.a - x.b * x.b * x.generator.square
    if sign(norm) == 0:  # the root was not new after all, and x is a + a
        return reciprocal(2 * x.a)
    return Extended(x.a, -x.b, x.generator) * reciprocal(norm)


def _bits(x: Real) -> int:
    if isinstance(x, Extended):
        return _bits(x.a) + _bits(x.b)
    return int(x.height_bits()) if isinstance(x, fmpq) else 0


def refuse_huge(x: Real, times: int = 1) -> None:
    if _bits(x) * times > _MAX_BITS:
        raise NotComputableError


def power(x: Real, exponent: int) -> Real:
    refuse_huge(x, abs(exponent))
    if not isinstance(x, Extended):
        return x**exponent
    result, base = ONE, x if exponent >= 0 else reciprocal(x)
    for _ in range(abs(exponent)):
        result = result * base
    return result


def exp(x: Real) -> Real:
    if isinstance(x, Extended) and is_moving(x):
        return extended(value := exp(x.a), x.b * value, x.generator)
    return ONE if isinstance(x, fmpq) and x == 0 else ball(x).exp()


def log(x: Real) -> Real:
    """Of a positive number."""
    if isinstance(x, Extended) and is_moving(x):
        return extended(log(x.a), x.b * reciprocal(x.a), x.generator)
    return ZERO if isinstance(x, fmpq) and x == 1 else ball(x).log()


class Roots:
    """Takes square roots. Numbers that are to meet must get theirs from the same object."""

    def __init__(self) -> None:
        self._generators: list[Generator] = []

    def of(self, x: Real) -> Real:
        """The root of a number that is not negative."""
        if isinstance(x, Extended) and x.generator.is_infinitesimal:
            if sign(x) == 0:
                raise NotComputableError
            root = self.of(x.a)
            return extended(root, x.b * reciprocal(2 * root), x.generator)
        if sign(x) == 0:
            return ZERO
        if isinstance(x, arb):
            return x.sqrt()
        if (root := _rational_root(x)) is not None:
            return root
        for known in self._generators:
            if (ratio := _rational_root(x * reciprocal(known.square))) is not None:
                return Extended(ZERO, ratio, known)
        if len(self._generators) == _MAX_ROOTS:
            raise NotComputableError
        self._generators.append(Generator(len(self._generators), x))
        return Extended(ZERO, ONE, self._generators[-1])


def _rational_root(x: Real) -> fmpq | None:
    if not isinstance(x, fmpq):
        return None
    root = fmpq(x.p.isqrt(), x.q.isqrt())
    return root if root * root == x else None
