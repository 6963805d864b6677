"""Finds the sign of a rational function, where it has only one for all values of its variables.

A denominator is taken to be other than 0: whoever divides has to show that.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import sympy as sp

from pyverify.statements import budget
from pyverify.statements.algebra.polynomials import (
    Substitution,
    as_linear,
    coefficients,
    factors,
    numerator,
    ordered,
    product,
    variables,
)


class Line(NamedTuple):
    """A sentence of an argument, and a chain of formulas with signs between them."""

    reason: str
    chain: tuple[sp.Expr | str, ...]


class Sign(NamedTuple):
    direction: int
    """1 or −1, or 0 for a formula that is 0."""
    form: sp.Expr
    """The formula, written so that its sign is easier to see."""
    lines: tuple[Line, ...] = ()


def symbol_of(direction: int, strictly: bool) -> str:
    return ("=><" if strictly else "=≥≤")[direction]


def common_direction(signs: Iterable[Sign | None]) -> int | None:
    """The direction that all share, if they do. It stops at the first that does not."""
    found = 0
    for sign in signs:
        if sign is None or sign.direction * found < 0:
            return None
        found = found or sign.direction
    return found


class Signs:
    """Signs from the symbols' own, from `bounds`, and from polynomials known to be `nonzero`.

    A bound such as λ < μ is the equation μ = λ + s, in which s is a new positive symbol.
    """

    def __init__(self, bounds: Sequence[Substitution] = (), nonzero: Iterable[sp.Expr] = ()):
        self.bounds, self.nonzero = tuple(bounds), frozenset(nonzero)
        self._known: dict[tuple[sp.Expr, bool], Sign | None] = {}

    def of(self, value: sp.Expr, *, strictly: bool = False) -> Sign | None:
        number, powers = factors(value)
        if number == 0:
            return None if strictly else Sign(0, number)
        direction, form = 1 if number > 0 else -1, number
        lines: tuple[Line, ...] = ()
        unsigned = []
        for base, exponent in powers:
            must_be_nonzero = strictly and exponent > 0
            must_be_nonzero = must_be_nonzero and not (base in self.nonzero or base.is_nonzero)
            if exponent % 2 == 0 and not must_be_nonzero:
                form *= base**exponent
            elif found := self._once(base, must_be_nonzero):
                direction *= found.direction ** abs(exponent)
                form, lines = form * found.form**exponent, (*lines, *found.lines)
            elif exponent % 2 and self._has_hypotheses:
                unsigned.append((base, exponent))
            else:
                return None
        if not unsigned:
            return Sign(direction, form, lines)
        # A hypothesis can give a sign to a² − b², and none to its factors.
        whole = numerator(product((base, 1) for base, _ in unsigned))
        found = self._once(whole, strictly) if len(unsigned) > 1 else None
        return found and Sign(
            direction * found.direction, form * product(unsigned), lines + found.lines
        )

    @property
    def _has_hypotheses(self) -> bool:
        return bool(self.bounds)

    def _once(self, polynomial: sp.Expr, strictly: bool) -> Sign | None:
        if (key := (polynomial, strictly)) not in self._known:
            budget.check()
            self._known[key] = None  # an argument that comes back to this has failed
            self._known[key] = self._of_factor(*key)
        return self._known[key]

    def positive(self, value: sp.Expr, *, strictly: bool) -> Sign | None:
        found = self.of(value, strictly=strictly)
        return found if found and found.direction >= 0 else None

    def is_nonzero(self, value: sp.Expr) -> bool:
        return self.of(value**2, strictly=True) is not None

    def bound(self, polynomial: sp.Expr, x: sp.Expr, *, strictly: bool) -> Substitution | None:
        """An equation for the symbol x that says that the polynomial is not negative."""
        linear = as_linear(polynomial, x) if x.is_Symbol else None
        slope = linear and self.of(linear[1], strictly=True)
        if not (linear and slope):
            return None
        power, a, b = linear
        slack = sp.Dummy("s", positive=True) if strictly else sp.Dummy("s", nonnegative=True)
        if x.is_positive and slope.direction < 0:
            return Substitution(x, power, -b / a / (1 + slack))
        if x.is_positive and not self.positive(-b, strictly=not strictly):
            return None  # the equation would hide that x is positive
        return Substitution(x, power, (slack - b) / a)

    def _of_factor(self, polynomial: sp.Expr, strictly: bool) -> Sign | None:
        if found := next(filter(None, self._attempts(polynomial, strictly)), None):
            return found
        bounded = polynomial
        for bound in self.bounds:
            bounded = bound.apply(bounded)
        if bounded == polynomial:
            return None
        found = Signs(nonzero=self.nonzero).of(bounded, strictly=strictly)
        return found and Sign(found.direction, polynomial)

    def _attempts(self, polynomial: sp.Expr, strictly: bool) -> Iterator[Sign | None]:
        terms = sp.Add.make_args(polynomial)
        for direction in (1, -1):
            signed = [direction * term for term in terms]
            if all(term.is_nonnegative for term in signed) and (
                not strictly or any(term.is_positive for term in signed)
            ):
                yield Sign(direction, polynomial)
        if len(terms) == 1 or _changes_sign(polynomial, bool(self.bounds)):
            return
        symbols = sorted(ordered(variables(polynomial)), key=lambda x: bool(x.is_nonnegative))
        for x in symbols:
            parts = {k: part for (k,), part in coefficients(polynomial, [x]).items()}
            if x.is_nonnegative or not any(k % 2 for k in parts):
                yield self._by_coefficients(x, parts, strictly)
            if len(parts) > 1 and set(parts) <= {0, max(parts) / 2, max(parts)}:
                yield self._by_completing_square(x ** (max(parts) // 2), parts, strictly)
        yield _by_counting_roots(polynomial, symbols)

    def _by_coefficients(
        self, x: sp.Expr, parts: dict[int, sp.Expr], strictly: bool
    ) -> Sign | None:
        """No power of x here is negative, so it is enough that the coefficients have one sign."""
        direction = common_direction(map(self.of, parts.values()))
        x_is_nonzero = x.is_nonzero or x in self.nonzero
        strict = (self.of(c, strictly=True) for k, c in parts.items() if k == 0 or x_is_nonzero)
        if direction is None or (strictly and not any(strict)):
            return None
        signs = {k: sign for k, part in parts.items() if (sign := self.of(part))}
        return Sign(direction, sp.Add(*(sign.form * x**k for k, sign in signs.items())))

    def _by_completing_square(
        self, x: sp.Expr, parts: dict[int, sp.Expr], strictly: bool
    ) -> Sign | None:
        if max(parts) % 2:
            return None
        a, b, c = (parts.get(k, sp.S.Zero) for k in (max(parts), max(parts) // 2, 0))
        if not (leading := self.of(a)):
            return None
        rest = self.positive(4 * a * c - b**2, strictly=strictly)
        if rest and self.is_nonzero(a):
            form = (2 * a * x + b) ** 2 / (4 * leading.form) + rest.form / (4 * leading.form)
            return Sign(leading.direction, form)
        # Where a is 0, so is b, and what is left is c.
        direction = common_direction([leading, self.of(c)]) if rest else None
        return None if direction is None else Sign(direction, a * x**2 + b * x + c)


def _changes_sign(polynomial: sp.Expr, is_bounded: bool) -> bool:
    """Whether a few values show both signs. It only spares the search for a proof."""
    if is_bounded:
        return False
    symbols, seen = ordered(variables(polynomial)), set()
    for trial in range(1, 7):
        point = {}
        for k, x in enumerate(symbols, 1):
            size = sp.Integer(4) ** ((k * k * trial + k + trial * trial) % 7 - 3)
            is_flipped = not x.is_nonnegative and (k * trial // 2 + k) % 2
            point[x] = -size if is_flipped else size
        seen.add(sp.sign(polynomial.xreplace(point)))
    return {1, -1} <= seen


def _by_counting_roots(polynomial: sp.Expr, symbols: Sequence[sp.Expr]) -> Sign | None:
    """Sturm's theorem, for one variable, or for two that enter through a ratio such as d²/λ."""
    x, *others = symbols
    single = polynomial
    if others:
        if len(others) > 1 or not all(symbol.is_positive for symbol in symbols):
            return None
        (a, b), (c, d), *rest = coefficients(polynomial, symbols)
        is_on_line = all((c - a) * (f - b) == (d - b) * (e - a) for e, f in rest)
        if a == c or not is_on_line:
            return None
        single = polynomial.xreplace({others[0]: sp.S.One})
    t = sp.Dummy()
    exact = sp.Poly(single.xreplace({x: t}), t)
    if exact.degree() > 40 or exact.count_roots(0 if x.is_nonnegative else None):
        return None
    return Sign(1 if exact.eval(0) > 0 else -1, polynomial)
