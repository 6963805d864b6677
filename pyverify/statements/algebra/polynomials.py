"""Rational functions of several variables. They come and go as SymPy formulas, and FLINT does the
arithmetic, which is far quicker than SymPy's own. A part such as √x or exp(x) is one more variable.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import sympy as sp
from flint import fmpq, fmpq_mpoly_ctx, fmpz, fmpz_mpoly, fmpz_mpoly_ctx

from pyverify.statements import budget
from pyverify.statements.errors import StepError, TooHardError

# FLINT cannot be interrupted, so what it is given has to be small enough to finish.
_MAX_TERMS = 4000
_MAX_PRODUCT = 2_000_000
_MAX_DEGREE = 200


class Factored(NamedTuple):
    number: sp.Rational
    powers: tuple[tuple[sp.Expr, int], ...]
    """Irreducible polynomials and their exponents, which are negative in the denominator."""


class Substitution(NamedTuple):
    """The equation symbol**power = value."""

    symbol: sp.Symbol
    power: int
    value: sp.Expr

    def apply(self, formula: sp.Expr) -> sp.Expr:
        if self.power == 1:
            return formula.xreplace({self.symbol: self.value})
        if not formula.has(self.symbol):
            return formula
        formula = sp.Mul(*(part**k for part, k in zip(_fraction(formula), (1, -1), strict=True)))
        powers = (x for x in formula.atoms(sp.Pow) if x.base == self.symbol and x.exp.is_Integer)
        return formula.xreplace(
            {x: self.value ** (x.exp // 2) * self.symbol ** (x.exp % 2) for x in powers}
        )


def _is_arithmetic(formula: sp.Expr) -> bool:
    return bool(formula.is_Add or formula.is_Mul or (formula.is_Pow and formula.exp.is_Integer))


@lru_cache(maxsize=4096)
def variables(formula: sp.Expr) -> frozenset[sp.Expr]:
    if formula in (sp.nan, sp.zoo, sp.oo, -sp.oo, sp.I):
        raise StepError("a formula has no real value")
    if _is_arithmetic(formula):
        return frozenset().union(*map(variables, formula.args))
    return frozenset() if formula.is_Rational else frozenset([formula])


def ordered(symbols: Iterable[sp.Expr]) -> list[sp.Expr]:
    return sorted(symbols, key=sp.default_sort_key)


def _number(value: fmpq | fmpz) -> sp.Rational:
    return sp.Rational(int(value.numerator), int(value.denominator))


def _times(left: fmpz_mpoly, right: fmpz_mpoly) -> fmpz_mpoly:
    budget.check()
    degree = left.total_degree() + right.total_degree()
    bits = sum(abs(part.leading_coefficient()).bit_length() for part in (left, right) if part)
    if len(left) * len(right) > _MAX_PRODUCT or degree > _MAX_DEGREE or bits > 10_000:
        raise TooHardError("a formula grew too large")
    return left * right


def _small(polynomial: fmpz_mpoly) -> fmpz_mpoly:
    if len(polynomial) > _MAX_TERMS:
        raise TooHardError("a formula grew too large")
    return polynomial


class _Ring:
    """The polynomials in the variables of some formulas."""

    def __init__(self, *formulas: sp.Expr) -> None:
        self.variables = ordered(frozenset().union(*map(variables, formulas)))
        self.context = fmpz_mpoly_ctx.get(("x", len(self.variables) or 1), "lex")
        self.one = self.context.constant(1)
        generators = zip(self.variables, self.context.gens(), strict=False)
        self._known = {variable: (generator, self.one) for variable, generator in generators}

    def fraction(self, formula: sp.Expr) -> tuple[fmpz_mpoly, fmpz_mpoly]:
        """A numerator and a denominator with no common factor."""
        if formula not in self._known:
            top, bottom = self._unreduced(formula)
            common = top.gcd(bottom)
            self._known[formula] = top / common, bottom / common
        return self._known[formula]

    def _unreduced(self, formula: sp.Expr) -> tuple[fmpz_mpoly, fmpz_mpoly]:
        if formula.is_Rational:
            return self.one * formula.p, self.one * formula.q
        if formula.is_Add:
            top, bottom = self.one * 0, self.one
            for a, b in map(self.fraction, formula.args):
                common = bottom.gcd(b)
                top = _times(top, b / common) + _times(a, bottom / common)
                bottom = _times(bottom, b / common)
            return top, bottom
        if formula.is_Mul:
            parts = list(map(self.fraction, formula.args))
        else:
            base = self.fraction(formula.base)[:: 1 if formula.exp > 0 else -1]
            if base[1].is_zero():
                raise StepError("a formula divides by 0")
            parts = [(base[0], base[1])] * min(abs(int(formula.exp)), _MAX_DEGREE + 1)
            if len(parts) > _MAX_DEGREE:
                raise TooHardError("a power is too large")
        top = bottom = self.one
        for a, b in parts:
            top, bottom = _times(top, a), _times(bottom, b)
        return top, bottom

    def formula(self, polynomial: fmpz_mpoly) -> sp.Expr:
        budget.check()
        terms = (
            sp.Mul(
                _number(c), *(x ** int(k) for x, k in zip(self.variables, ks, strict=False) if k)
            )
            for ks, c in _small(polynomial).terms()
        )
        return sp.Add(*terms)

    def collected(
        self, polynomial: fmpz_mpoly, by: Sequence[sp.Expr]
    ) -> dict[tuple[int, ...], fmpz_mpoly]:
        places = {x: place for place, x in enumerate(self.variables) if x in by}
        groups: dict[tuple[int, ...], dict[tuple[int, ...], int]] = defaultdict(dict)
        taken = set(places.values())
        for exponents, number in _small(polynomial).terms():
            key = tuple(int(exponents[places[x]]) if x in places else 0 for x in by)
            groups[key][tuple(0 if i in taken else k for i, k in enumerate(exponents))] = number
        return {key: self.context.from_dict(terms) for key, terms in groups.items()}


def _fraction(formula: sp.Expr) -> tuple[sp.Expr, ...]:
    ring = _Ring(formula)
    return tuple(map(ring.formula, ring.fraction(formula)))


def numerator(formula: sp.Expr) -> sp.Expr:
    ring = _Ring(formula)
    return ring.formula(ring.fraction(formula)[0])


def is_zero(formula: sp.Expr) -> bool:
    return bool(_Ring(formula).fraction(formula)[0].is_zero())


@lru_cache(maxsize=4096)
def factors(formula: sp.Expr) -> Factored:
    ring = _Ring(formula)
    # python-flint 0.9 overflows as it sorts integer factors with coefficients past 2³¹.
    rationals = fmpq_mpoly_ctx.get(ring.context.names(), "lex")
    parts = (rationals.from_dict(_small(part).to_dict()) for part in ring.fraction(formula))
    (above, top), (below, bottom) = (part.factor() for part in parts)
    powers = [(ring.formula(base), int(k)) for base, k in top]
    powers += [(ring.formula(base), -int(k)) for base, k in bottom]
    return Factored(_number(above / below), tuple(powers))


def product(powers: Iterable[tuple[sp.Expr, int]]) -> sp.Expr:
    return sp.Mul(*(base**exponent for base, exponent in powers))


def factor(formula: sp.Expr) -> sp.Expr:
    number, powers = factors(formula)
    return number * product(powers)


def coefficients(polynomial: sp.Expr, by: Sequence[sp.Expr]) -> dict[tuple[int, ...], sp.Expr]:
    """The coefficient of each product of powers of `by`, under its exponents."""
    ring = _Ring(polynomial)
    top, bottom = ring.fraction(polynomial)
    scale = ring.formula(bottom)
    if variables(scale) & set(by):
        raise StepError("a formula is not a polynomial")
    return {key: ring.formula(part) / scale for key, part in ring.collected(top, by).items()}


def as_linear(polynomial: sp.Expr, x: sp.Expr) -> tuple[int, sp.Expr, sp.Expr] | None:
    """(k, a, b) if the polynomial is a·x**k + b, where k is 1 or 2."""
    parts = coefficients(polynomial, [x])
    constant = parts.pop((0,), sp.S.Zero)
    if list(parts) not in ([(1,)], [(2,)]):
        return None
    (power,), slope = parts.popitem()
    return power, slope, constant


def linear_relations(
    functions: Sequence[sp.Expr], of: Collection[sp.Expr]
) -> list[dict[int, sp.Expr]]:
    """Combinations of the functions that vanish identically, with weights that are free of `of`.

    Each maps positions in `functions` to weights. Every such combination follows from them.
    """
    ring = _Ring(*functions)
    fractions = list(map(ring.fraction, functions))
    common = ring.one
    for _, bottom in fractions:
        common = _times(common, bottom / common.gcd(bottom))
    arguments, zero = [x for x in ring.variables if x in of], ring.one * 0

    # Gaussian elimination without division. A row holds the coefficients of a combination, under
    # tuples of exponents, and the weights that make it, under positions.
    basis: dict[tuple[int, ...], dict[tuple[int, ...] | int, fmpz_mpoly]] = {}
    relations = []
    for position, (top, bottom) in enumerate(fractions):
        row: dict[tuple[int, ...] | int, fmpz_mpoly] = {position: ring.one}
        row.update(ring.collected(_times(top, common / bottom), arguments).items())
        while (lead := max((k for k in row if isinstance(k, tuple)), default=None)) in basis:
            assert lead is not None
            other = basis[lead]
            row = {
                key: entry
                for key in row | other
                if (
                    entry := _times(row.get(key, zero), other[lead])
                    - _times(other.get(key, zero), row[lead])
                )
            }
            content = zero
            for entry in row.values():
                content = content.gcd(entry)
            row = {key: entry / content for key, entry in row.items()}
        if lead is None:
            relations.append({k: ring.formula(w) for k, w in row.items() if isinstance(k, int)})
        else:
            basis[lead] = row
    return relations
