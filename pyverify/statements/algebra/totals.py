"""Shows that a formula in sums, products and roots is 0, or has a sign."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import sympy as sp

from pyverify.statements.algebra.directions import Directions, Family, Witness
from pyverify.statements.algebra.polynomials import (
    Substitution,
    as_linear,
    coefficients,
    factor,
    factors,
    is_zero,
    numerator,
    ordered,
    product,
    variables,
)
from pyverify.statements.algebra.signs import Line, Sign, Signs, common_direction, symbol_of

_MAX_DEGREE = 4
_ZERO = sp.S.Zero


class Known(NamedTuple):
    """A polynomial that the hypotheses compare with 0."""

    polynomial: sp.Expr
    sign: str
    """One of =, ≥ and >."""


class TotalSigns(Signs):
    """Signs that need the meaning of the sums, products and roots, or a `known` polynomial."""

    def __init__(self, directions: Directions, known: Sequence[Known] = ()) -> None:
        super().__init__(nonzero=directions.signs.nonzero)
        self.directions, self.known = directions, tuple(known)

    @property
    def _has_hypotheses(self) -> bool:
        return bool(self.known)

    def of(self, value: sp.Expr, *, strictly: bool = False) -> Sign | None:
        # Factors can hide what the squares of the roots would show, and the other way round.
        for root in self.directions.roots_in(value):
            reduced = Substitution(root, 2, self.directions.roots[root]).apply(value)
            if not is_zero(reduced - value):
                return self.of(reduced, strictly=strictly) or super().of(value, strictly=strictly)
        return super().of(value, strictly=strictly)

    def is_zero(self, value: sp.Expr) -> bool:
        equations = [fact.polynomial for fact in self.known if fact.sign == "="]
        # With no equation to respect, an identity that holds for almost all values of the
        # scalars holds for all, so a relation between sums may be solved by dividing by λ − μ.
        reduced = self._reduced(value, [], generic=True)
        if reduced != 0 and equations:
            reduced = self._reduced(value, equations, generic=False)
        if reduced == 0:
            return True
        value = numerator(value)
        for root in self.directions.roots_in(value)[:1]:
            a, b, radicand = self.split(value, root)
            is_opposed = self.is_zero(a**2 - b**2 * radicand)
            return is_opposed and self.positive(-a * b, strictly=False) is not None
        return False

    def _reduced(self, value: sp.Expr, equations: list[sp.Expr], *, generic: bool) -> sp.Expr:
        value = self._without_squares(value)
        return self._without_squares(self._eliminated(value, equations, generic=generic))

    def _without_squares(self, value: sp.Expr) -> sp.Expr:
        """The numerator, with the square of each root replaced by what it is the root of."""
        value = numerator(value)
        for root, radicand in reversed(self.directions.roots.items()):
            if root in value.free_symbols:
                value = numerator(Substitution(root, 2, radicand).apply(value))
        return value

    def _eliminated(self, value: sp.Expr, equations: list[sp.Expr], *, generic: bool) -> sp.Expr:
        """The same value in fewer sums: each relation or equation is solved for one of them."""
        directions = self.directions
        sums = directions.sums_in(sp.Tuple(value, *equations))
        pending = [*directions.relations(sums), *equations]
        while pending:
            equation = numerator(pending.pop(0))
            unknowns = directions.sums_in(equation)
            unknowns.sort(key=lambda s: -len(str(directions.totals[s].entry)))
            for unknown in [*unknowns, *directions.products_in(equation)]:
                power, a, b = as_linear(equation, unknown) or (0, _ZERO, _ZERO)
                is_generic = generic and not any(x.is_Dummy for x in variables(a))
                if power and (is_generic or directions.signs.is_nonzero(a)):
                    solution = Substitution(unknown, power, -b / a)
                    value, *pending = map(solution.apply, [value, *pending])
                    break
        return value

    def _of_factor(self, polynomial: sp.Expr, strictly: bool) -> Sign | None:
        return next(filter(None, self._arguments(polynomial, strictly)), None)

    def _arguments(self, polynomial: sp.Expr, strictly: bool) -> Iterator[Sign | None]:
        directions = self.directions
        if len(variables(polynomial)) <= 5 or not directions.sums_in(polynomial):
            yield directions.signs.of(polynomial, strictly=strictly)
        for root in directions.roots_in(polynomial):
            yield self._by_squaring(polynomial, root, strictly)
        if directions.roots_in(polynomial):
            return
        yield self._by_comparing_products(polynomial, strictly)
        yield self._by_directions(polynomial, strictly)
        for fact in self.known:
            yield self._by_hypothesis(polynomial, fact, strictly)
        equations = [fact.polynomial for fact in self.known if fact.sign == "="]
        simpler = self._eliminated(polynomial, equations, generic=False)
        if simpler != polynomial and (found := self.of(simpler, strictly=strictly)):
            line = Line(
                "Some of these sums can be written through others.", (polynomial, "=", simpler)
            )
            yield Sign(found.direction, polynomial, (line, *found.lines))

    def split(self, polynomial: sp.Expr, root: sp.Dummy) -> tuple[sp.Expr, sp.Expr, sp.Expr]:
        """(a, b, c), where the polynomial is a + b√c."""
        radicand, parts = self.directions.roots[root], [_ZERO, _ZERO]
        for (k,), weight in coefficients(polynomial, [root]).items():
            parts[k % 2] += weight * radicand ** (k // 2)
        return parts[0], parts[1], radicand

    def _by_squaring(self, polynomial: sp.Expr, root: sp.Dummy, strictly: bool) -> Sign | None:
        a, b, radicand = self.split(polynomial, root)
        if b == 0:
            found = self.of(a, strictly=strictly)
            return found and Sign(found.direction, polynomial, found.lines)
        first, second = self.of(a), self.of(b)
        direction = common_direction([first, second])
        if first and second and direction is not None:
            is_strict = (self.is_nonzero(part) for part in (a, b * radicand))
            if not strictly or any(is_strict):
                return Sign(direction, polynomial, first.lines + second.lines)
        squares = a**2 - b**2 * radicand
        if not (first or second) or not (larger := self.of(squares, strictly=strictly)):
            return None
        # The term with the larger square sets the sign.
        leading = {1: first, -1: second, 0: first or second}[larger.direction]
        if leading is None:
            return None
        chain = (squares, symbol_of(larger.direction, strictly), _ZERO)
        line = Line(
            "To be rid of a root, compare the squares of the terms with and without it.", chain
        )
        return Sign(leading.direction, polynomial, (*leading.lines, line, *larger.lines))

    def _by_comparing_products(self, polynomial: sp.Expr, strictly: bool) -> Sign | None:
        """aΠf − bΠg is not negative if a ≥ b ≥ 0, and f ≥ g ≥ 0 in every direction."""
        directions = self.directions
        symbols = directions.products_in(polynomial)
        terms = list(coefficients(polynomial, symbols).items())
        if len(terms) != 2:
            return None

        def entry(exponents: Sequence[int], family: Family) -> sp.Expr:
            totals = (directions.totals[symbol] for symbol in symbols)
            pairs = zip(totals, exponents, strict=True)
            return product((total.entry, k) for total, k in pairs if total.family == family)

        for direction, ((f, a), (g, b)) in itertools.product((1, -1), (terms, terms[::-1])):
            a, b = direction * a, -direction * b
            entries = {F: (entry(f, F), entry(g, F)) for F in directions.families}
            pairs = [(self, a, b), *((directions.signs_in(F), *entries[F]) for F in entries)]
            if not all(
                signs.positive(lesser, strictly=False)
                and signs.positive(greater - lesser, strictly=False)
                and (not strictly or signs.is_nonzero(greater))
                for signs, greater, lesser in pairs
            ):
                if strictly or not self._exceeds_to_first_order(a, b, entries):
                    continue
                reason = "Use $Π(1 + x) ≥ 1 + Σ x$, for numbers $x ≥ −1$ that have one sign."
                chain = (polynomial, symbol_of(direction, False), _ZERO)
                return Sign(direction, polynomial, (Line(reason, chain),))
            gaps = (directions.sum_over(F, entry(f, F) - entry(g, F)) for F in directions.families)
            if not strictly or self.is_nonzero(a - b + sp.Add(*gaps)):
                chain = (polynomial, symbol_of(direction, strictly), _ZERO)
                line = Line("Compare the two products factor by factor.", chain)
                return Sign(direction, polynomial, (line,))
        return None

    def _exceeds_to_first_order(
        self, a: sp.Expr, b: sp.Expr, entries: dict[Family, tuple[sp.Expr, sp.Expr]]
    ) -> bool:
        """Whether aΠf ≥ bΠg follows from Weierstrass's inequality Π(f/g) ≥ 1 + Σ(f/g − 1)."""
        directions, gaps = self.directions, []
        for family, (f, g) in entries.items():
            signs = directions.signs_in(family)
            if not (signs.positive(g, strictly=True) and signs.positive(f, strictly=False)):
                return False
            gaps.append(signs.of(f - g))
        if common_direction(gaps) is None or not self.positive(a, strictly=False):
            return False
        gains = (directions.sum_over(family, f / g - 1) for family, (f, g) in entries.items())
        return self.positive(a * (1 + sp.Add(*gains)) - b, strictly=False) is not None

    def _by_directions(self, polynomial: sp.Expr, strictly: bool) -> Sign | None:
        """Multiply out the sums. The result has one term for each set of up to `degree` directions,
        and it is enough that all these terms have one sign."""
        directions = self.directions
        sums = directions.sums_in(polynomial)
        degree = max(map(sum, coefficients(polynomial, sums)))
        if not 0 < degree <= _MAX_DEGREE:
            return None
        families = list(dict.fromkeys(directions.totals[symbol].family for symbol in sums))
        signs: dict[tuple[Family, ...], Sign] = {}
        for size in range(degree + 1):
            for chosen in itertools.combinations_with_replacement(families, size):
                term, known = self._term(polynomial, chosen)
                found = known.of(term)
                if not found or common_direction([found, *signs.values()]) is None:
                    return None
                signs[chosen] = found
        direction = common_direction(signs.values()) or 0
        forms = [sign.form for sign in signs.values() if sign.direction]
        reason = (
            "Gather the sums. Every term has the same sign."
            if degree == 1
            else "Multiply out the sums, and gather the terms that belong to one direction, to a "
            "pair of directions, and so on. All have the same sign."
        )
        lines = [Line(reason, (form, symbol_of(direction, False), _ZERO)) for form in forms]
        if strictly and not directions.signs.is_nonzero(signs[()].form):
            if not any(self._is_witnessed(polynomial, w) for w in directions.witnesses):
                return None
            reason = "The sizes or the hypotheses give at least one term that is not $0$."
            lines.append(Line(reason, (polynomial, symbol_of(direction, True), _ZERO)))
        return Sign(direction, polynomial, tuple(lines))

    def _term(
        self, polynomial: sp.Expr, chosen: Sequence[Family], given: Sequence[Substitution] = ()
    ) -> tuple[sp.Expr, Signs]:
        """The part of the polynomial that involves each of these directions and no other, found
        by inclusion and exclusion, and what is known of its symbols."""
        directions = self.directions
        sums, shares, bounds = directions.sums_in(polynomial), [], []
        for place, family in enumerate(chosen):
            own = directions.bounds.get(family, [])
            slacks = (x for bound in own for x in bound.value.atoms(sp.Dummy) if x.name == "s")
            copy = directions.copy(family, chosen[:place].count(family), *slacks)
            bounds += [Substitution(copy.get(x, x), k, value.xreplace(copy)) for x, k, value in own]
            share = {}
            for symbol in sums:
                _, owner, entry = directions.totals[symbol]
                for equation in given:
                    entry = equation.apply(entry)
                share[symbol] = entry.xreplace(copy) if owner == family else _ZERO
            shares.append(share)
        term = _ZERO
        for size in range(len(shares) + 1):
            for subset in itertools.combinations(shares, size):
                values = {symbol: sp.Add(*(share[symbol] for share in subset)) for symbol in sums}
                term += (-1) ** (len(shares) - size) * polynomial.xreplace(values)
        known = directions.signs
        return term, Signs([*bounds, *known.bounds], known.nonzero) if bounds else known

    def _is_witnessed(self, polynomial: sp.Expr, witness: Witness) -> bool:
        terms = (self._term(polynomial, [family], given) for family, given in witness.choices)
        return all(known.of(term, strictly=True) for term, known in terms)

    def _by_hypothesis(self, polynomial: sp.Expr, fact: Known, strictly: bool) -> Sign | None:
        """Write the polynomial as a multiple of a hypothesis, plus a rest with the same sign."""
        others = TotalSigns(self.directions, [other for other in self.known if other != fact])
        for multiple in dict.fromkeys(map(factor, self._multiples(polynomial, fact.polynomial))):
            weight = Sign(0, multiple) if fact.sign == "=" else others.of(multiple)
            rest = polynomial - multiple * fact.polynomial
            if not weight or not (found := others.of(rest)):
                continue
            if (direction := common_direction([weight, found])) is None:
                continue
            if strictly and not others._is_strict(multiple, fact, rest):
                continue
            lines = _multiplier_lines(direction or 1, multiple, fact, rest, strictly)
            return Sign(direction, polynomial, (*lines, *weight.lines, *found.lines))
        return None

    def _is_strict(self, multiple: sp.Expr, fact: Known, rest: sp.Expr) -> bool:
        if self.is_nonzero(rest):
            return True
        if fact.sign == "=" or not self.is_nonzero(multiple):
            return False
        # Where the hypothesis holds with equality, the rest has to do the work.
        edge = witness(self.directions, -fact.polynomial, strictly=False)
        if fact.sign == ">" or edge is None:
            return fact.sign == ">"
        with self.directions.supposing(edge):
            return TotalSigns(self.directions, self.known).is_nonzero(rest)

    def _multiples(self, polynomial: sp.Expr, bounded: sp.Expr) -> Iterator[sp.Expr]:
        """Multiples of `bounded` that cancel some part of the polynomial."""
        directions = self.directions
        shared = directions.depends_on(polynomial) & directions.depends_on(bounded)
        pairs = []
        for x in ordered(variables(bounded) & variables(polynomial)):
            ours, theirs = coefficients(polynomial, [x]), coefficients(bounded, [x])
            pairs.append((ours.get(max(theirs), _ZERO), theirs[max(theirs)]))
        # Or the parts that are left when the vectors of the hypothesis are 0.
        vectors = directions.depends_on(bounded) & directions.local - {directions.algebra.d}
        ours, theirs = (
            part.xreplace(
                {
                    s: _ZERO
                    for s in directions.sums_in(part)
                    if not vectors or directions.depends_on(s) & vectors
                }
            )
            for part in (polynomial, bounded)
        )
        pairs.append((ours, theirs))
        yield from (a / b for a, b in pairs if a != 0 and directions.signs.is_nonzero(b))
        if shared & directions.local:
            scalars = (x for x in ordered(directions.depends_on(polynomial)) if not x.is_Dummy)
            guesses = [sp.S.One, *(x**k for x in scalars if x.is_positive for k in (1, -1))]
            yield from (sign * guess for guess in guesses for sign in (1, -1))


def _multiplier_lines(
    direction: int, multiple: sp.Expr, fact: Known, rest: sp.Expr, strictly: bool
) -> list[Line]:
    reason = "Up to a factor of known sign, this is $mg + s$, where a hypothesis bounds $g$. "
    reason += "Neither $mg$ nor $s$ is negative" + (
        ", and they are not both $0$." if strictly else "."
    )
    m, g, s = sp.symbols("m g s")
    chains = [
        (m, "=", direction * multiple),
        (g, "=", fact.polynomial, fact.sign, _ZERO),
        (s, "=", direction * rest),
    ]
    return [Line(reason, chain) for chain in chains]


def witness(directions: Directions, polynomial: sp.Expr, *, strictly: bool) -> Witness | None:
    """If c + Σf ≥ 0 and c < 0, then f is positive in some direction."""
    linear = directions.summands(polynomial)
    if not linear or not directions.signs.positive(-linear[0], strictly=not strictly):
        return None
    return Witness(
        tuple(
            (family, nonzero_coordinate(directions, family, summand))
            for family, summand in linear[1].items()
            if not directions.signs_in(family).positive(-summand, strictly=False)
        )
    )


def nonzero_coordinate(
    directions: Directions, family: Family, summand: sp.Expr
) -> tuple[Substitution, ...]:
    """Equations that follow where the summand is not 0: each factor is a new symbol, not 0."""
    found: list[Substitution] = []
    for base, exponent in factors(summand).powers:
        for equation in found:
            base = numerator(equation.apply(base))
        fresh = sp.Dummy("t", real=True, nonzero=True)
        if exponent > 0 and (solution := solved(directions, family, base, fresh)):
            found.append(solution)
    return tuple(found)


def solved(
    directions: Directions, family: Family, polynomial: sp.Expr, value: sp.Expr
) -> Substitution | None:
    """The equation polynomial = value, solved for a coordinate."""
    for x in reversed(directions.algebra.coordinates.values()):
        power, a, b = as_linear(polynomial, x) or (0, _ZERO, _ZERO)
        if power == 1 and directions.signs_in(family).is_nonzero(a):
            return Substitution(x, 1, (value - b) / a)
    return None
