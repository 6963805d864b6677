"""The directions of the SVD, as the hypotheses leave them, and sums and products over them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Literal, NamedTuple

import sympy as sp

from pyverify.statements.algebra import polynomials
from pyverify.statements.algebra.letters import Over
from pyverify.statements.algebra.polynomials import Substitution, coefficients, factor, factors
from pyverify.statements.algebra.signs import Signs
from pyverify.statements.algebra.spectral import Aggregate, Space, SpectralAlgebra
from pyverify.statements.errors import StepError

_INDICES: dict[Space, str] = {"range": "ⱼ", "null": "ₖ", "left null": "ᵢ"}
_COUNTS: dict[Space, sp.Expr] = {
    "range": sp.Symbol("r"),
    "null": sp.Symbol("p") - sp.Symbol("r"),
    "left null": sp.Symbol("n") - sp.Symbol("r"),
}


class Family(NamedTuple):
    """The directions of a space in which some equations hold. There may be any number of them,
    or none, unless `is_single` says that there is exactly one."""

    space: Space
    equations: tuple[Substitution, ...] = ()
    is_single: bool = False


ALL_FAMILIES = (Family("range"), Family("null"), Family("left null"))


class Total(NamedTuple):
    """The sum or the product of an entry over one family."""

    operation: Literal["sum", "product"]
    family: Family
    entry: sp.Expr


class Witness(NamedTuple):
    """Some direction exists in one of these families, and has its equations if there are any."""

    choices: tuple[tuple[Family, tuple[Substitution, ...]], ...]


class Directions:
    """Gives meaning to the algebra's symbols, as `totals` over `families` and as `roots`."""

    def __init__(self, algebra: SpectralAlgebra, families: Iterable[Family]) -> None:
        self.algebra = algebra
        self.families = list(families)
        self.equations: list[Substitution] = []
        """What the hypotheses say that scalar symbols are equal to."""
        self.totals: dict[sp.Dummy, Total] = {}
        self.roots: dict[sp.Dummy, sp.Expr] = {}
        self.signs = Signs()
        self.bounds: dict[Family, list[Substitution]] = {}
        self.witnesses: list[Witness] = []
        self.as_many: dict[Family, Family] = {}
        """A family that is known to have as many directions."""
        self._symbols: dict[Total | sp.Expr, sp.Dummy] = {}
        self._copies: dict[tuple[sp.Dummy, Family, int], sp.Dummy] = {}

    @property
    def local(self) -> set[sp.Dummy]:
        """The symbols that differ from one direction to the next."""
        return {self.algebra.d, *self.algebra.coordinates.values()}

    @contextmanager
    def supposing(self, witness: Witness) -> Iterator[None]:
        self.witnesses.append(witness)
        try:
            yield
        finally:
            self.witnesses.pop()

    def signs_in(self, family: Family) -> Signs:
        if family not in self.bounds:
            return self.signs
        return Signs([*self.bounds[family], *self.signs.bounds], self.signs.nonzero)

    def resolved(self, value: sp.Expr) -> sp.Expr:
        """A normal form of the algebra, with all that is known of the directions put into it."""
        meanings = {}
        for symbol in polynomials.ordered(value.free_symbols):
            if symbol in self.algebra.aggregates:
                meanings[symbol] = self._aggregate(self.algebra.aggregates[symbol])
            elif symbol in self.algebra.radicands:
                meanings[symbol] = self._root(self.resolved(self.algebra.radicands[symbol]))
        value = value.xreplace(meanings)
        for equation in self.equations:
            value = equation.apply(value)
        return value

    def entry_in(self, family: Family, entry: sp.Expr) -> sp.Expr:
        entry = self.resolved(entry)
        for equation in (*family.equations, *self.equations):
            entry = equation.apply(entry)
        return entry.xreplace(self.copy(family, 0)) if family.is_single else entry

    def copy(self, family: Family, number: int, *others: sp.Dummy) -> dict[sp.Dummy, sp.Dummy]:
        """Symbols of its own for one direction of a family."""
        suffix = _INDICES[family.space] + "′" * number
        for symbol in (*self.local, *others):
            if (symbol, family, number) not in self._copies:
                fresh = sp.Dummy(symbol.name + suffix, **symbol.assumptions0)
                self._copies[symbol, family, number] = fresh
        return {symbol: self._copies[symbol, family, number] for symbol in (*self.local, *others)}

    def sums_in(self, value: sp.Expr) -> list[sp.Dummy]:
        return self._totals_in(value, "sum")

    def products_in(self, value: sp.Expr) -> list[sp.Dummy]:
        return self._totals_in(value, "product")

    def roots_in(self, value: sp.Expr) -> list[sp.Dummy]:
        """The outermost first."""
        return [root for root in reversed(self.roots) if root in value.free_symbols]

    def depends_on(self, value: sp.Expr) -> set[sp.Symbol]:
        """The symbols of a formula, and those within its totals and roots."""
        symbols, pending = set(), set(value.free_symbols)
        while pending:
            symbols.add(symbol := pending.pop())
            if symbol in self.totals:
                _, family, entry = self.totals[symbol]
                pending |= sp.Tuple(entry, *(e.value for e in family.equations)).free_symbols
            elif symbol in self.roots:
                pending |= self.roots[symbol].free_symbols
            pending -= symbols
        return symbols

    def replace(self, family: Family, parts: Sequence[Family]) -> None:
        """Each direction of the family lies in one of these parts."""
        if family not in self.families or list(parts) == [family]:
            return
        count = self._symbols.get(Total("sum", family, sp.S.One))
        if count is not None and len(parts) == 1 and parts[0] not in self.families:
            # The part's equations may speak of the count, as d² = n does.
            self.totals[count] = Total("sum", parts[0], sp.S.One)
            self._symbols[self.totals[count]] = count
        place = self.families.index(family)
        self.families[place : place + 1] = parts
        self.families = list(dict.fromkeys(self.families))

    def summands(self, polynomial: sp.Expr) -> tuple[sp.Expr, dict[Family, sp.Expr]] | None:
        """The constant, and the summand for each family, if a formula is linear in the sums."""
        sums = self.sums_in(polynomial)
        weights = coefficients(polynomial, sums)
        if any(sum(exponents) > 1 for exponents in weights):
            return None
        constant = weights.pop((0,) * len(sums), sp.S.Zero)
        summands: dict[Family, sp.Expr] = {}
        for exponents, weight in weights.items():
            _, family, entry = self.totals[sums[exponents.index(1)]]
            summands[family] = summands.get(family, 0) + weight * entry
        return constant, summands

    def relations(self, sums: Iterable[sp.Dummy]) -> list[sp.Expr]:
        """Combinations of these sums that are 0, because their summands' are."""
        found = []
        simplest_first = sorted(sums, key=lambda s: len(str(self.totals[s].entry)))
        for family in self.families:
            members = [s for s in simplest_first if self.totals[s].family == family]
            entries = [self.totals[s].entry for s in members]
            for weights in polynomials.linear_relations(entries, self.local):
                found.append(sp.Add(*(weight * members[k] for k, weight in weights.items())))
        return found

    def sum_over(self, family: Family, entry: sp.Expr) -> sp.Expr:
        """A factor that is the same in every direction comes out of the sum."""
        number, powers = factors(entry)
        if family.is_single or number == 0:
            return entry
        # A denominator is known to be other than 0 only if the family has a direction.
        outside = [
            (base, k)
            for base, k in powers
            if not base.free_symbols & self.local and (k > 0 or self.signs.is_nonzero(base))
        ]
        inside = polynomials.product(power for power in powers if power not in outside)
        sign = self.signs_in(family).of(inside)
        flip = -1 if sign and sign.direction < 0 else 1
        total = self._total(Total("sum", family, flip * inside), nonnegative=sign and True)
        return flip * number * polynomials.product(outside) * total

    def _totals_in(self, value: sp.Expr, operation: str) -> list[sp.Dummy]:
        symbols = value.free_symbols
        return [
            symbol
            for symbol, total in self.totals.items()
            if symbol in symbols and total.operation == operation and total.family in self.families
        ]

    def _total(self, total: Total, **signs: bool | None) -> sp.Dummy:
        if total not in self._symbols:
            known = {name: True for name, is_known in signs.items() if is_known}
            self._symbols[total] = sp.Dummy("total", real=True, **known)
            self.totals[self._symbols[total]] = total
        return self._symbols[total]

    def _root(self, radicand: sp.Expr) -> sp.Expr:
        number, powers = factors(radicand)
        if sp.sqrt(number).is_Rational and not any(k % 2 for _, k in powers):
            root = sp.sqrt(number) * polynomials.product((base, k // 2) for base, k in powers)
            if not root.free_symbols & {*self.totals, *self.roots} and (
                known := self.signs.of(root)
            ):
                return known.direction * root
        radicand = factor(radicand)
        if radicand not in self._symbols:
            sign = "positive" if self.signs.is_nonzero(radicand) else "nonnegative"
            self._symbols[radicand] = sp.Dummy("root", **{sign: True})
            self.roots[self._symbols[radicand]] = radicand
        return self._symbols[radicand]

    def _aggregate(self, aggregate: Aggregate) -> sp.Expr:
        operation, by_space = aggregate.operation, dict(aggregate.entries)
        entries = {
            family: self.entry_in(family, by_space[family.space])
            for family in self.families
            if family.space in by_space
        }
        if operation == "sum":
            return sp.Add(*(self.sum_over(*item) for item in entries.items()))
        zeros = {family for family, entry in entries.items() if polynomials.is_zero(entry)}
        if operation == "product":
            if any(zeros >= {family for family, _ in w.choices} for w in self.witnesses):
                return sp.S.Zero
            return sp.Mul(*(self._product_over(*item) for item in entries.items()))
        counted = [family for family in entries if family not in zeros]
        if not all(self.signs_in(family).is_nonzero(entries[family]) for family in counted):
            raise StepError("a rank depends on the values of the symbols")
        return sp.Add(*(self.sum_over(family, sp.S.One) for family in counted))

    def _product_over(self, family: Family, entry: sp.Expr) -> sp.Expr:
        """One symbol for each irreducible factor, so that equal products look the same."""
        if family.is_single:
            return entry
        number, powers = factors(entry)
        signs, result = self.signs_in(family), sp.S.One
        bases = list(powers)
        for base, exponent in powers:
            if (sign := signs.of(base)) and sign.direction < 0:
                bases[bases.index((base, exponent))] = -base, exponent
                number *= (-1) ** (exponent % 2)
        for base, exponent in [*sp.factorrat(number, limit=1000).items(), *bases]:
            base = sp.sympify(base)
            is_plain = not (base.free_symbols & self.local or family in self.bounds)
            symbol = self._total(
                Total("product", self.as_many.get(family, family) if is_plain else family, base),
                nonnegative=signs.positive(base, strictly=False) is not None,
                nonzero=signs.is_nonzero(base),
            )
            result *= symbol ** (exponent % 2 if base == -1 else exponent)
        return result

    def shown(self, value: sp.Expr) -> sp.Expr:
        """A formula as a reader should see it, with one sum for each family where that can be."""
        number, powers = factors(value)
        is_below = any(self.sums_in(base) for base, k in powers if k < 0)
        if self.sums_in(value) and not is_below and (linear := self.summands(factor(value))):
            constant, summands = linear
            sums = (self.sum_over(family, entry) for family, entry in summands.items())
            return self._spelled(factor(constant) + sp.Add(*sums))
        return self._spelled(number * polynomials.product(powers))

    def _spelled(self, value: sp.Expr) -> sp.Expr:
        meanings: Mapping[sp.Dummy, sp.Expr] = {
            symbol: self._spelled_total(*self.totals[symbol])
            if symbol in self.totals
            else sp.sqrt(self.shown(self.roots[symbol]))
            for symbol in value.free_symbols
            if symbol in self.totals or symbol in self.roots
        }
        return value.xreplace(meanings)

    def _spelled_total(self, operation: str, family: Family, entry: sp.Expr) -> sp.Expr:
        siblings = [other for other in self.families if other.space == family.space]
        index = _INDICES[family.space]
        if len(siblings) > 1:
            index += "₁₂₃₄₅₆₇₈₉"[siblings.index(family) % 9]
        elif not entry.free_symbols & self.local:
            count, entry = _COUNTS[family.space], self._spelled(entry)
            return count * entry if operation == "sum" else sp.Pow(entry, count, evaluate=False)
        label = sp.Symbol(("Σ" if operation == "sum" else "Π") + index)
        return Over(label, self._spelled(entry.xreplace(self.copy(family, 0))))
