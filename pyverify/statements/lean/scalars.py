"""Proves that a rational function of sums, products and roots is 0 or has a sign."""

import itertools
from collections.abc import Iterator, Sequence

import sympy as sp

from pyverify.statements import budget
from pyverify.statements.algebra import polynomials
from pyverify.statements.algebra.polynomials import Substitution, coefficients, factor
from pyverify.statements.lean.estimates import estimates
from pyverify.statements.lean.relations import Relations
from pyverify.statements.lean.script import Script
from pyverify.statements.lean.signs import (
    Fact,
    Knowledge,
    Multiples,
    Sign,
    identity_proof,
    symbols_of,
    text,
)
from pyverify.statements.lean.totals import FAMILIES, PROJECTIONS, Total, Totals
from pyverify.statements.syntax import SYMBOLS

_MOST_KEPT = 2
"""How many sums can be left as they are, while the others are taken term by term."""
_MAX_DEPTH = 10
_ONE = sp.S.One


class Scalars:
    def __init__(self, script: Script) -> None:
        self.script, self.totals = script, Totals(script)
        self.known, self.state = self.totals.known, self.totals.state
        self.relations = Relations(self.totals)
        self.roots = Knowledge(self.known.signs, self.known.nonzero)
        """Its equations give the square of each root."""
        self._supposed: list[Fact] = []
        self._shown: dict[tuple[sp.Expr, Sign], Fact] = {}
        self._open: set[tuple[sp.Expr, Sign]] = set()

    def add_root(self, root: sp.Expr, square: sp.Expr, proof: str) -> None:
        equation = Fact(root**2 - square, "=", proof, ""), Substitution(root, 2, square)
        self.roots.equations.append(equation)
        self.known.equations.append(equation)

    def suppose(self, fact: Fact) -> None:
        if fact.sign == "=":
            self.known.add_equation(fact, symbols_of(fact.value)[::-1])
        elif fact.sign == "≠":
            for base, nonzero in self.totals.factors_of(fact):
                self.known.nonzero[base] = self.state(base, "≠", nonzero.proof)
        else:
            self.known.inequalities.append(fact)
        for x in symbols_of(fact.value):
            self._note_variable(x)
        if fact.sign != "≠":
            self._supposed.append(fact)
            self._bound_terms(fact)
            self._square(fact)

    def _note_variable(self, x: sp.Expr) -> None:
        signs: tuple[Sign, ...] = (">", "≥", "≠")
        for sign in signs:
            if x in self.known.signs and self.known.signs[x].sign in (">", sign):
                break
            proof = self.known.prove(x, sign)
            if sign == ">" and not proof and x in self.known.signs and x in self.known.nonzero:
                proof = f"lt_of_le_of_ne' {self.known.signs[x].proof} {self.known.nonzero[x].proof}"
            if proof:
                self.totals.note_sign(self.state(x, sign, proof))
        if x in self.totals.products and (proof := self.known.prove(x, "≠")):
            terms, product = self.totals.products[x]
            for family, term, part in zip(FAMILIES, terms, PROJECTIONS, strict=True):
                self.totals.suppose(
                    family, term, "≠", f"(SVD.term_ne_zero {product} {proof}).{part}"
                )

    def _bound_terms(self, fact: Fact) -> None:
        """A bound on a sum of terms that are not negative is a bound on each."""
        for value in (fact.value, -fact.value)[: 2 if fact.sign == "=" else 1]:
            weights = self.totals.linear(-value, self.totals.sums_in(value)) or {}
            bound = -weights.pop(_ONE, sp.S.Zero)
            if not (weights and (signs := self.totals.each(self.totals.terms(weights), "≥"))):
                continue
            _, (terms, total) = self.totals.collected(weights)
            weak = self._combined(value, "≥", [(factor(value / fact.value), fact)])
            for family, term, part in zip(FAMILIES, terms, PROJECTIONS, strict=True):
                if weak and term != 0:
                    each = f"((SVD.term_le {total} {signs} {weak.proof}).{part} j)"
                    proof = f"fun j ↦ nonneg_of _ {each} (by rational)"
                    self.totals.suppose(family, bound - term, "≥", proof)

    def _square(self, fact: Fact) -> None:
        """Squares a hypothesis that compares a root with something else."""
        for greater, other in self._sides(fact.value):
            rest, multiples = self.roots.reduced(greater**2 - other**2)
            squares = f"({text(greater)}) ^ 2 - ({text(-other)}) ^ 2"
            if fact.sign == "=":
                parts = [(greater - other, fact)]
            elif lesser := self.known.prove(-other, "≥"):
                lemma = "sq_sub_sq_pos" if fact.sign == ">" else "sq_sub_sq_nonneg"
                proof = f"{lemma} ({text(greater)}) {lesser} {fact.proof} (by rational)"
                squared = self.state(greater**2 - other**2, fact.sign, proof, squares)
                parts = [(_ONE, squared)]
            else:
                continue
            if found := self._combined(rest, fact.sign, parts + [(-w, f) for w, f in multiples]):
                self.suppose(found)
                return

    def _sides(self, value: sp.Expr) -> list[tuple[sp.Expr, sp.Expr]]:
        """The part with the latest root and the part without it, in both orders."""
        for _, rule in reversed(self.roots.equations):
            if weights := value.has(rule.symbol) and self.totals.linear(value, [rule.symbol]):
                sides = factor(value - weights[_ONE]), factor(weights[_ONE])
                return [sides, sides[::-1]]
        return []

    def _combined(self, value: sp.Expr, sign: Sign, parts: Multiples) -> Fact | None:
        proof = self.known.combination(parts, sign)
        return self.state(value, sign, proof) if proof else None

    def show(self, value: sp.Expr, sign: Sign, bounds: int = 2) -> Fact | None:
        """`bounds` is how many products of two sums may be replaced by an estimate."""
        budget.check()
        value = factor(value)
        goal = value, sign
        if goal not in self._shown and goal not in self._open and len(self._open) < _MAX_DEPTH:
            self._open.add(goal)
            try:
                if fact := self._search(value, sign, bounds):
                    self._shown[goal] = fact
            finally:
                self._open.remove(goal)
        return self._shown.get(goal)

    def _search(self, value: sp.Expr, sign: Sign, bounds: int) -> Fact | None:
        if proof := self.known.prove(value, sign):
            return self.state(value, sign, proof)
        if sign == "≠":
            return self._nonzero(value)
        core = self.known.core(value) if sign != "=" else polynomials.numerator(value)
        if factor(core) == 0:
            return None
        for parts in self._ways(factor(core), sign, bounds):
            scale = factor(value / core)
            if fact := self._combined(value, sign, [(scale * w, f) for w, f in parts]):
                return fact
        return None

    def _nonzero(self, value: sp.Expr) -> Fact | None:
        for base, k in polynomials.factors(value).powers:
            if k < 0 or self.known.prove(base, "≠"):
                continue
            if not (fact := self.show(base, ">", 0) or self.show(-base, ">", 0)):
                return None
            proof = (
                f"ne_zero_of_factor ({factor(fact.value / base)}) {fact.proof}.ne' (by rational)"
            )
            self.totals.note_sign(self.state(base, "≠", proof))
        found = self.known.prove(value, "≠")
        return self.state(value, "≠", found) if found else None

    def _ways(self, core: sp.Expr, sign: Sign, bounds: int) -> Iterator[Multiples]:
        """Ways to write a polynomial as a combination of facts."""
        rest, multiples = self.roots.reduced(core)
        if multiples:
            yield from self._after(rest, sign, bounds, multiples)
            return
        yield from self._by_roots(core, sign, bounds)
        yield from self._by_terms(core, sign, 0)
        yield from self._by_products(core, sign)
        # Eliminating sums decides an equation, but can hide the sign of an inequality.
        if sign == "=":
            yield from self._by_elimination(core, sign, bounds)
        for kept in range(1, _MOST_KEPT + 1):
            yield from self._by_terms(core, sign, kept)
        yield from self._by_factors(core, sign, bounds)
        if sign != "=" and bounds:
            likely = symbols_of(*(fact.value for fact in self._on_sums()))
            for weight, fact in estimates(self.totals, core, likely):
                yield from self._after(
                    core - weight * fact.value, sign, bounds - 1, [(weight, fact)]
                )
        if sign != "=":
            yield from self._by_elimination(core, sign, bounds)

    def _by_elimination(self, core: sp.Expr, sign: Sign, bounds: int) -> Iterator[Multiples]:
        rest, multiples = self.known.reduced(core)
        if not multiples and self.totals.sums:
            rest, multiples = (self.known | self.relations.all()).reduced(core)
        if multiples:
            yield from self._after(rest, sign, bounds, multiples)

    def _after(
        self, rest: sp.Expr, sign: Sign, bounds: int, used: Multiples
    ) -> Iterator[Multiples]:
        if factor(rest) == 0:
            yield used
        elif fact := self.show(rest, sign, bounds):
            yield [(_ONE, fact), *used]

    def _by_roots(self, core: sp.Expr, sign: Sign, bounds: int) -> Iterator[Multiples]:
        if not (orders := self._sides(core)):
            return
        if sign == "=":
            above = self.show(core, "≥", bounds)
            if above and (below := self.show(-core, "≥", bounds)):
                proof = f"eq_zero_of_nonneg {above.proof} {below.proof} (by rational)"
                yield [(_ONE, self.state(core, "=", proof))]
            return
        rooted, plain = orders[0]
        root = next(r.symbol for _, r in reversed(self.roots.equations) if rooted.has(r.symbol))
        if multiple := self.show(rooted / root, "≥", bounds):
            yield from self._after(plain, sign, bounds, [(root, multiple)])
        for greater, other in orders if plain != 0 else ():
            if not (nonnegative := self.show(greater, "≥", bounds)):
                continue
            other, named = self.as_one_sum(other)
            rest, multiples = self.roots.reduced(greater**2 - other**2)
            if squared := self.show(rest, sign, bounds):
                lemma = "pos_add_of_sq" if sign == ">" else "nonneg_add_of_sq"
                same = identity_proof([(-weight, fact) for weight, fact in multiples])
                proof = f"{lemma} ({text(other)}) {nonnegative.proof} {squared.proof} {same}"
                formula = f"{text(greater)} + ({text(other)})"
                yield [(_ONE, self.state(greater + other, sign, proof, formula)), *named]

    def as_one_sum(self, value: sp.Expr) -> tuple[sp.Expr, Multiples]:
        """So that its square is plainly the square of a sum."""
        weights = self.totals.linear(value, self.totals.sums_in(value)) or {_ONE: _ONE}
        if weights.pop(_ONE) != 0 or len(weights) < 2:
            return value, []
        x, _ = self.totals.name("total", self.totals.terms(weights))
        same = x in self.totals.sums and x not in weights
        fact = same and self.totals.vanishing(weights | {x: -_ONE})
        return (x, [(_ONE, fact)]) if fact else (value, [])

    def _by_terms(self, core: sp.Expr, sign: Sign, kept: int) -> Iterator[Multiples]:
        """Makes one sum of it, less a multiple of a hypothesis, and looks at the terms."""
        for hypothesis in [None, *(h for h in self._on_sums() if h.sign == "=" or sign != "=")]:
            sums = self.totals.sums_in(core + sp.Dummy() * hypothesis.value if hypothesis else core)
            for opened in (
                itertools.combinations(sums, len(sums) - kept) if kept < len(sums) else ()
            ):
                for used in self._multiples(core, hypothesis, opened):
                    rest = core - sp.Add(*(weight * fact.value for weight, fact in used))
                    yield from ([*found, *used] for found in self._summed(rest, sign, opened))

    def _on_sums(self) -> Iterator[Fact]:
        """The hypotheses on sums, less those whose terms are all known to be 0."""
        for fact in (fact for fact in self._supposed if self.totals.sums_in(fact.value)):
            weights = self.totals.linear(fact.value, self.totals.sums_in(fact.value)) or {
                _ONE: _ONE
            }
            if weights.pop(_ONE) != 0 or not self.totals.each(self.totals.terms(weights), "="):
                yield fact

    def _multiples(
        self, core: sp.Expr, hypothesis: Fact | None, opened: Sequence[sp.Expr]
    ) -> Iterator[Multiples]:
        if not (ours := self.totals.linear(core, opened)):
            return
        if not hypothesis:
            yield []
        elif (theirs := self.totals.linear(hypothesis.value, opened)) and len(theirs) > 1:
            guesses = [
                ours[x] / weight for x, weight in theirs.items() if x in ours and weight != 0
            ]
            guesses += [_ONE, *(x for x in self.known.signs if x.name in SYMBOLS)]
            guesses += [-guess for guess in guesses] * (hypothesis.sign == "=")
            for guess in dict.fromkeys(map(factor, guesses)):
                is_allowed = hypothesis.sign == "=" or self.known.evidence(guess, False)
                if guess != 0 and is_allowed and self.known.can_state(guess):
                    yield [(guess, hypothesis)]

    def _summed(self, value: sp.Expr, sign: Sign, opened: Sequence[sp.Expr]) -> Iterator[Multiples]:
        weights = self.totals.linear(value, opened) or {_ONE: value}
        constant, weak = weights.pop(_ONE), sign if sign == "=" else "≥"
        parts: Multiples = []
        if factor(constant) != 0:
            signs = [s for s in (sign, weak) if self.known.prove(constant, s)]
            if not (signs and (fact := self.show(constant, signs[0]))):
                return
            parts.append((_ONE, fact))
        if not weights:
            yield parts
        elif sign == "=":
            if fact := self.totals.vanishing(weights):
                yield [(_ONE, fact), *parts]
        elif proofs := self.totals.each(self.totals.terms(weights), "≥"):
            linear, (terms, total) = self.totals.collected(weights)
            yield [(_ONE, self.state(linear, "≥", f"SVD.total_nonneg {total} {proofs}")), *parts]
            if sign == ">" and (witness := self.totals.somewhere(terms, ">")):
                proof = f"SVD.total_pos {total} {proofs} {witness}"
                yield [(_ONE, self.state(linear, ">", proof)), *parts]

    def _by_factors(self, core: sp.Expr, sign: Sign, bounds: int) -> Iterator[Multiples]:
        powers = polynomials.factors(core).powers
        if sign == "=" or sum(k for _, k in powers) < 2:
            return
        for first in powers[0][0], -powers[0][0]:
            if (a := self.show(first, sign, 0)) and (b := self.show(core / first, sign, bounds)):
                proof = f"{'mul_pos' if sign == '>' else 'mul_nonneg'} {a.proof} {b.proof}"
                yield [(_ONE, self.state(core, sign, proof, f"({a.formula}) * ({b.formula})"))]

    def _by_products(self, core: sp.Expr, sign: Sign) -> Iterator[Multiples]:
        """Compares two products term by term, or finds a term that makes one 0."""
        names = [x for x in self.totals.products if core.has(x)]
        groups = list(coefficients(core, names).items()) if names else []
        for x in names if len(groups) == 1 else ():
            if zero := self._zero_product(x):
                yield [(core / x, zero)]
        if len(groups) != 2 or not polynomials.is_zero(groups[0][1] + groups[1][1]):
            return
        for (upper, weight), (lower, _) in itertools.permutations(groups):
            (w, above), (v, below) = (
                self.totals.multiplied(dict(zip(names, key, strict=True))) for key in (upper, lower)
            )
            if proof := self._compared(below, above, sign):
                yield [(weight, self.state(w - v, sign, proof, f"{text(w)} - {text(v)}"))]

    def _compared(self, below: Total, above: Total, sign: Sign) -> str | None:
        gaps = tuple(b - a for a, b in zip(below.terms, above.terms, strict=True))
        each, both = self.totals.each, f"{below.proof} {above.proof}"
        if sign == "=":
            proof = each(gaps, "=")
            return proof and f"SVD.product_eq {both} {proof}"
        signs, ordered = each(below.terms, "≥"), each(gaps, "≥", as_printed=False)
        if not (signs and ordered):
            return None
        if sign == "≥":
            return f"SVD.product_le {both} {signs} {ordered}"
        positive = each(above.terms, ">")
        witness = positive and self.totals.somewhere(gaps, ">", as_printed=False)
        return witness and f"SVD.product_lt {both} {signs} {positive} {ordered} {witness}"

    def _zero_product(self, x: sp.Expr) -> Fact | None:
        terms, product = self.totals.products[x]
        count, _ = self.totals.name("total", tuple(sp.Integer(term == 0) for term in terms))
        if count == 0 or not (positive := self.show(count, ">", 0)):
            return None
        self.totals.note_sign(positive)
        witness = self.totals.somewhere(terms, "=")
        return self.state(x, "=", f"SVD.product_eq_zero {product} {witness}") if witness else None
