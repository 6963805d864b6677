"""Certificates that a rational function is 0 or has a sign.

A certificate is an equal formula whose sign the tactic `positivity` can see, and multiples of known
equations. Each SymPy symbol is named by its Lean text.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal, NamedTuple

import sympy as sp

from pyverify.statements import budget
from pyverify.statements.algebra import polynomials
from pyverify.statements.algebra.polynomials import Substitution, coefficients, factor, factors
from pyverify.statements.errors import StepError, TooHardError
from pyverify.statements.lean.script import bare, listed

Sign = Literal["=", "≠", "≥", ">"]
Multiples = list[tuple[sp.Expr, "Fact"]]

_REDUCTIONS = 12
_LEMMAS = {"≥": "nonneg_of", ">": "pos_of"}


@lru_cache(maxsize=4096)
def _monomials(polynomial: sp.Expr) -> list[tuple[sp.Rational, list[tuple[sp.Expr, int]]]]:
    names = symbols_of(polynomial)
    return [
        (size, [(x, k) for x, k in zip(names, exponents, strict=True) if k])
        for exponents, size in coefficients(polynomial, names).items()
    ]


@lru_cache(maxsize=4096)
def _polynomial_text(polynomial: sp.Expr) -> str:
    if polynomial.is_Symbol:
        return str(polynomial.name)
    pieces = [
        f"{'-' if size < 0 else '+'} {_product_text(abs(size), [(x.name, k) for x, k in powers])}"
        for size, powers in _monomials(polynomial)
    ]
    return f"({' '.join(sorted(pieces)).removeprefix('+ ')})"


def _product_text(size: sp.Rational, powers: Sequence[tuple[str, int]]) -> str:
    """There is no `/` in it, so that no rule for a quotient in the statement can match it."""

    def side(whole: int, direction: int) -> str:
        chosen = [(base, abs(k)) for base, k in powers if k * direction > 0]
        pieces = [base if k == 1 else f"{base} ^ {k}" for base, k in chosen]
        return " * ".join([str(whole)] * (whole != 1 or not pieces) + pieces)

    top, bottom = side(abs(size.p), 1), side(size.q, -1)
    return "-" * bool(size < 0) + top + f" * ({bare(bottom)})⁻¹" * (bottom != "1")


def text(value: sp.Expr) -> str:
    size, powers = factors(value)
    return _product_text(size, [(_polynomial_text(base), k) for base, k in powers])


def relation_text(formula: str, sign: Sign) -> str:
    order = {"≥": "≤", ">": "<"}.get(sign)
    return f"(0 : ℝ) {order} {formula}" if order else f"{formula} {sign} (0 : ℝ)"


def symbols_of(*values: sp.Expr) -> list[sp.Expr]:
    return polynomials.ordered(frozenset().union(*map(polynomials.variables, values)))


class Fact(NamedTuple):
    """Lean's `proof` compares `formula`, which has the `value`, with 0."""

    value: sp.Expr
    sign: Sign
    proof: str
    formula: str


_Divisors = tuple[tuple[Fact, sp.Expr | None], ...]
"""Inequalities that a polynomial may be divided by, each in any variable or in the one given."""


class Evidence(NamedTuple):
    """A formula that is seen not to be negative, once the facts that it `uses` are at hand."""

    formula: str
    is_strict: bool
    uses: tuple[str, ...] = ()

    def times(self, other: "Fact | Evidence") -> "Evidence":
        if isinstance(other, Fact):
            other = Evidence(other.formula, other.sign == ">", (other.proof,))
        formula = f"{self.formula} * " * (self.formula != "1") + f"({other.formula})"
        return Evidence(formula, self.is_strict and other.is_strict, self.uses + other.uses)


def _sum(terms: Sequence[Evidence]) -> Evidence:
    formula = " + ".join(term.formula for term in terms if term.formula != "0") or "0"
    uses = sum((term.uses for term in terms), ())
    return Evidence(f"({formula})", any(term.is_strict for term in terms), uses)


def identity_proof(multiples: Multiples) -> str:
    """Proves an equation whose left side exceeds the right by these multiples of equations."""
    if not multiples:
        return "(by rational)"
    combination = " + ".join(f"({text(weight)}) * {fact.proof}" for weight, fact in multiples)
    return f"(by linear_combination (norm := rational) {combination})"


def _positivity(uses: Iterable[str]) -> str:
    named = [proof for proof in uses if proof]
    return f"(by positivity {listed(named)})" if named else "(by positivity)"


@dataclass
class Knowledge:
    """What may be used in a certificate."""

    signs: dict[sp.Expr, Fact] = field(default_factory=dict)
    """Variables that are not negative."""
    nonzero: dict[sp.Expr, Fact] = field(default_factory=dict)
    """Irreducible polynomials."""
    inequalities: list[Fact] = field(default_factory=list)
    equations: list[tuple[Fact, Substitution]] = field(default_factory=list)

    def __or__(self, other: "Knowledge") -> "Knowledge":
        return Knowledge(
            self.signs | other.signs,
            self.nonzero | other.nonzero,
            self.inequalities + other.inequalities,
            self.equations + other.equations,
        )

    def is_unit(self, value: sp.Expr) -> bool:
        """Whether `field_simp` can divide by it."""
        size, powers = factors(value)
        return size != 0 and all(self._is_unit(base) for base, _ in powers)

    def _is_unit(self, base: sp.Expr) -> bool:
        found = self._by_monomials(base)
        return (base.is_Symbol and base in self.nonzero) or bool(found and found.is_strict)

    def can_state(self, value: sp.Expr) -> bool:
        try:
            return all(self._is_unit(base) for base, k in factors(value).powers if k < 0)
        except TooHardError:
            raise
        except StepError:  # it divides by 0
            return False

    def core(self, value: sp.Expr) -> sp.Expr:
        """A polynomial with the same sign: the value less its plainly positive factors."""
        size, powers = factors(value)
        plain = ((base, k, self._by_monomials(base)) for base, k in powers)
        kept = [(base, abs(k)) for base, k, found in plain if not (found and found.is_strict)]
        return sp.sign(size) * polynomials.product(kept)

    def add_equation(self, fact: Fact, unknowns: Sequence[sp.Expr]) -> None:
        """It is solved for one of the unknowns, if need be after dividing by another."""
        core, taken = self.core(fact.value), {rule.symbol for _, rule in self.equations}
        forms = [(x, form) for x in unknowns if (form := polynomials.as_linear(core, x))]

        def cost(choice: tuple[sp.Expr, tuple[int, sp.Expr, sp.Expr]]) -> tuple[bool, ...]:
            x, (_, slope, rest) = choice
            return not self.is_unit(slope), not self.can_state(rest / slope), x in taken, rest == 0

        if forms:
            x, (power, slope, rest) = min(forms, key=cost)
            self.equations.append((fact, Substitution(x, power, factor(-rest / slope))))

    def reduced(self, value: sp.Expr) -> tuple[sp.Expr, Multiples]:
        """What is left of the value when multiples of the equations are taken away."""
        value, weights = factor(value), dict[Fact, sp.Expr]()
        for _ in range(_REDUCTIONS * bool(self.equations)):
            start = value
            for fact, rule in reversed(self.equations):
                if value.has(rule.symbol) and (rest := self._after(value, fact, rule)) is not None:
                    weights[fact] = weights.get(fact, 0) + factor((value - rest) / fact.value)
                    value = rest
            if value == start:
                break
        return value, [(weight, fact) for fact, weight in weights.items() if factor(weight) != 0]

    def _after(self, value: sp.Expr, fact: Fact, rule: Substitution) -> sp.Expr | None:
        top = polynomials.numerator(value)
        for rest in rule.apply(value), rule.apply(top) * factor(value / top):
            if self.can_state(rest) and self.can_state((value - rest) / fact.value):
                return factor(rest)
        return None

    def prove(self, value: sp.Expr, sign: Sign, *, as_printed: bool = True) -> str | None:
        """A proof that compares the value with 0. Its goal may be any formula for the value,
        unless `as_printed` promises that it is `text(value)`."""
        if sign == "≠":
            if proof := self.prove(value, ">", as_printed=as_printed):
                return f"(ne_of_gt {proof})"
            proof = self.prove(value**2, ">", as_printed=False)
            return proof and f"(sq_pos_iff.1 {proof})"
        rest, multiples = self.reduced(value)
        if sign == "=":
            return None if rest != 0 else identity_proof(multiples)
        for form, used in [(value, []), (rest, multiples)][: 2 if multiples else 1]:
            if found := self.evidence(form, sign == ">"):
                if as_printed and not used and found.formula == text(value):
                    return _positivity(found.uses)
                return _signed(found, sign, used)
        return None

    def combination(self, parts: Multiples, sign: Sign) -> str | None:
        """A proof about any formula for the sum of these multiples of facts."""
        parts = [(weight, fact) for weight, fact in parts if factor(weight) != 0]
        equations = [(weight, fact) for weight, fact in parts if fact.sign == "="]
        if not all(self.can_state(weight) for weight, _ in parts):
            return None
        if sign == "=":
            return identity_proof(parts) if parts == equations else None
        terms = []
        for weight, fact in (part for part in parts if part not in equations):
            if not (found := self.evidence(weight, sign == ">") or self.evidence(weight, False)):
                return None
            terms.append(found.times(fact))
        whole = _sum(terms)
        return _signed(whole, sign, equations) if whole.is_strict or sign == "≥" else None

    def evidence(self, value: sp.Expr, strict: bool) -> Evidence | None:
        return self._evidence(value, strict, tuple((fact, None) for fact in self.inequalities))

    def _evidence(self, value: sp.Expr, strict: bool, facts: _Divisors) -> Evidence | None:
        budget.check()
        if not self.can_state(value):
            return None
        if found := self._by_factors(value, strict, facts):
            return found
        core = self.core(value)
        if len(factors(core).powers) < 2:
            return None
        scale = self._by_factors(value / core, True, ())
        whole = scale and self._of_polynomial(core, strict, facts)
        return scale.times(whole) if scale and whole else None

    def _by_factors(self, value: sp.Expr, strict: bool, facts: _Divisors) -> Evidence | None:
        size, powers = factors(value)
        pieces, uses, is_strict = [], list[str](), size != 0
        for base, k in powers:
            plain = self._by_monomials(base)
            if k < 0 and not (plain and plain.is_strict):  # 1/x is x/x²
                pieces.append((_polynomial_text(base), k - k % 2))
                uses.append(self.nonzero[base].proof)
                k %= 2
            if k == 0:
                continue
            if k % 2 == 0 and (base in self.nonzero or not (strict or plain)):
                pieces.append((_polynomial_text(base), k))
                uses += [self.nonzero[base].proof] if base in self.nonzero else []
                is_strict &= base in self.nonzero
                continue
            if not (found := self._of_polynomial(base, strict, facts)):
                if not (found := self._of_polynomial(-base, strict, facts)):
                    return None
                size *= (-1) ** (k % 2)
            pieces.append((found.formula, k))
            uses += found.uses
            is_strict &= found.is_strict
        if size < 0 or (strict and not is_strict):
            return None
        return Evidence(_product_text(size, pieces), is_strict, tuple(uses))

    def _by_monomials(self, polynomial: sp.Expr) -> Evidence | None:
        names: dict[sp.Expr, int] = {}
        is_strict = False
        for size, powers in _monomials(polynomial):
            names.update(powers)
            if size < 0 or any(k % 2 and x not in self.signs for x, k in powers):
                return None
            is_strict |= all(
                self.signs[x].sign == ">" if x in self.signs else x in self.nonzero
                for x, _ in powers
            )
        known = (self.signs.get(x) or self.nonzero.get(x) for x in names)
        uses = tuple(fact.proof for fact in known if fact)
        return Evidence(_polynomial_text(polynomial), is_strict, uses)

    def _of_polynomial(self, poly: sp.Expr, strict: bool, facts: _Divisors) -> Evidence | None:
        plain = self._by_monomials(poly)
        if plain and (plain.is_strict or not strict):
            return plain
        for pieces in self._splittings(poly, facts):
            for strict_at in range(len(pieces)) if strict else [None]:
                terms = []
                for place, (weight, known, usable) in enumerate(pieces):
                    if not (found := self._evidence(weight, place == strict_at, usable)):
                        break
                    terms.append(found.times(known) if known else found)
                else:
                    if (whole := _sum(terms)).is_strict or not strict:
                        return whole
        return None

    def _splittings(
        self, poly: sp.Expr, facts: _Divisors
    ) -> Iterator[list[tuple[sp.Expr, Fact | None, _Divisors]]]:
        """Ways to write it as a sum of weights, each times something that is not negative."""
        names = symbols_of(poly)
        for fact, only in facts:
            core, others = self.core(fact.value), tuple(f for f in facts if f[0] is not fact)
            for x in (x for x in names if core.has(x) and only in (None, x)):
                power, slope, rest = polynomials.as_linear(core, x) or (0, sp.S.Zero, sp.S.Zero)
                if power and self.is_unit(slope):
                    left = Substitution(x, power, -rest / slope).apply(poly)
                    if not polynomials.is_zero(poly - left):
                        quotient = (poly - left) / fact.value
                        yield [(left, None, others), (quotient, fact, (*others, (fact, x)))]
                elif power and self.can_state(poly / fact.value):
                    yield [(poly / fact.value, fact, others)]
        for x in sorted(names, key=lambda x: x in self.signs):
            by_power = {k: part for (k,), part in coefficients(poly, [x]).items()}
            half, odd = divmod(max(by_power), 2)
            if x not in self.signs and len(by_power) > 1 and not any(k % 2 for k in by_power):
                yield [(part * x**k, None, facts) for k, part in by_power.items()]
            if not odd and {half, 2 * half} == set(by_power) - {0}:
                a, b, c = (by_power.get(k * half, sp.S.Zero) for k in (2, 1, 0))
                if self.is_unit(a):
                    root = 2 * a * x**half + b
                    square = Fact(root**2, "≥", "", f"({text(root)}) ^ 2")
                    yield [(c - b**2 / (4 * a), None, facts), (1 / (4 * a), square, ())]
                    return


def _signed(found: Evidence, sign: Sign, equations: Multiples) -> str:
    return (
        f"({_LEMMAS[sign]} ({found.formula}) {_positivity(found.uses)} {identity_proof(equations)})"
    )
