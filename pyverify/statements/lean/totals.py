"""Sums and products over the directions of an SVD, each of which is a variable in Lean.

There are three families of directions: the singular vectors, the null space of Xᵀ and that of X.
A symbol whose name ends in j varies with the direction.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import sympy as sp

from pyverify.statements.algebra import polynomials
from pyverify.statements.algebra.polynomials import factor, factors
from pyverify.statements.lean.script import Script
from pyverify.statements.lean.signs import Fact, Knowledge, Sign, relation_text, symbols_of, text

FAMILIES = ("r", "a", "b")
SINGULAR_VALUE = sp.Symbol("S.d j")
PROJECTIONS = ("1", "2.1", "2.2")
# What contradicts each sign: another sign, of the value or of its negative, and the proof.
_DENIALS: dict[Sign, tuple[Sign, int, str]] = {
    "=": ("≠", 1, "{}"),
    "≠": ("=", 1, "(not_not.2 {})"),
    "≥": (">", -1, "(not_le.2 (neg_pos.1 {}))"),
    ">": ("≥", -1, "(not_lt.2 (neg_nonneg.1 {}))"),
}
Terms = tuple[sp.Expr, ...]


def is_local(x: sp.Expr) -> bool:
    return bool(x.name.endswith(" j"))


def functions(terms: Sequence[sp.Expr]) -> str:
    return " ".join(f"(fun j ↦ {text(value)})" for value in terms)


class Total(NamedTuple):
    """Lean's `proof` equates some number with the sum, or the product, of the terms."""

    terms: Terms
    proof: str


class Totals:
    def __init__(self, script: Script) -> None:
        self.script, self.known = script, Knowledge()
        self.local = {family: Knowledge() for family in FAMILIES}
        self.local["r"].signs[SINGULAR_VALUE] = Fact(SINGULAR_VALUE, ">", "", "")
        self.empty: dict[str, str] = {}
        self.sums: dict[sp.Expr, Total] = {}
        self.products: dict[sp.Expr, Total] = {}
        self.nonnegative: dict[sp.Expr, str] = {}
        """For a sum, the proof that none of its terms is negative."""
        self.single: dict[str, str] = {}
        """For a family of null directions, the start of a proof that its size is 1."""

    def state(self, value: sp.Expr, sign: Sign, proof: str, formula: str = "") -> Fact:
        formula = formula or text(value)
        return Fact(value, sign, self.script.have(relation_text(formula, sign), proof), formula)

    def note_sign(self, fact: Fact) -> None:
        """Of a variable, or that a polynomial is not 0."""
        (self.known.nonzero if fact.sign == "≠" else self.known.signs)[fact.value] = fact
        self.script.note_sign(str(fact.value), fact.proof)

    def name(
        self, kind: str, terms: Terms, number: str = "", proof: str = ""
    ) -> tuple[sp.Expr, str]:
        """A variable for a `total` or a `product`. If `proof` equates that with a `number`, the
        second result is a proof that the number is equal to the variable."""
        terms, table = tuple(map(factor, terms)), self.sums if kind == "total" else self.products
        whole = f"S.{kind} {functions(terms)}"
        equation = f"(show {number} = {whole} from {proof})" if number else f"(Eq.refl ({whole}))"
        neutral = Total((sp.Integer(kind == "product"),) * 3, f"S.{kind}_nil")
        for x, other in [(neutral.terms[0], neutral), *table.items()]:
            if other.terms == terms:
                same = f"{equation}.trans {other.proof}.symm"
                return x, number and self.script.have(f"{number} = {text(x)}", same)
        names = [self.script.fresh("s"), self.script.fresh(), self.script.fresh()]
        self.script.obtain(names, f"exists_name {equation}")
        table[x := sp.Symbol(names[0])] = Total(terms, names[2])
        if kind == "product" and (positive := self.each(terms, ">")):
            self.note_sign(self.state(x, ">", f"SVD.product_pos {names[2]} {positive}"))
        elif signs := self.each(terms, "≥"):
            self.nonnegative[x] = self.script.have(f"S.Nonneg {functions(terms)}", signs)
            self.note_sign(
                self.state(x, "≥", f"SVD.{kind}_nonneg {names[2]} {self.nonnegative[x]}")
            )
        if kind == "total":
            self.note_single(x)
        return x, names[1]

    def at(
        self,
        family: str,
        value: sp.Expr,
        sign: Sign,
        extra: Knowledge | None = None,
        *,
        as_printed: bool = True,
    ) -> str | None:
        """A proof for the direction j of a family."""
        if family in self.empty:
            return f"({self.empty[family]} j).elim"
        known = self.known | self.local[family] | (extra or Knowledge())
        return known.prove(value, sign, as_printed=as_printed)

    def each(
        self,
        terms: Sequence[sp.Expr],
        sign: Sign,
        families: Sequence[str] = FAMILIES,
        extra: Knowledge | None = None,
        *,
        as_printed: bool = True,
    ) -> str | None:
        proofs = []
        for family, value in zip(families, terms, strict=False):
            if not (proof := self.at(family, value, sign, extra, as_printed=as_printed)):
                return None
            proofs.append(f"fun j ↦ {proof}")
        return f"⟨{', '.join(proofs)}⟩" if len(proofs) > 1 else f"({proofs[0]})"

    def somewhere(self, terms: Terms, sign: Sign, *, as_printed: bool = True) -> str | None:
        """A sum that is not 0, and proofs about the terms wherever its own are not 0."""
        for x, witness in self.sums.items():
            if not (nonzero := self.known.prove(x, "≠")):
                continue
            proofs = []
            for family, value, term in zip(FAMILIES, terms, witness.terms, strict=True):
                extra = Knowledge(nonzero=dict(self.factors_of(Fact(term, "≠", "hj", ""))))
                proof = "(hj rfl).elim" if term == 0 else None
                if not (
                    proof := proof or self.at(family, value, sign, extra, as_printed=as_printed)
                ):
                    break
                proofs.append(f"fun j hj ↦ {proof}")
            else:
                return f"{witness.proof} {nonzero} ⟨{', '.join(proofs)}⟩"
        return None

    def factors_of(self, fact: Fact) -> Iterator[tuple[sp.Expr, Fact]]:
        """A product that is not 0 has no factor that is."""
        for base, k in factors(fact.value).powers:
            if k > 0 and base != SINGULAR_VALUE and not self.known.is_unit(base):
                both = f"(a := {text(base)}) ({text(fact.value / base)})"
                proof = f"(ne_zero_of_factor {both} {fact.proof} (by rational))"
                yield base, Fact(base, "≠", proof, text(base))

    def sums_in(self, value: sp.Expr) -> list[sp.Expr]:
        return [x for x in self.sums if value.has(x)]

    def linear(self, value: sp.Expr, sums: Sequence[sp.Expr]) -> dict[sp.Expr, sp.Expr] | None:
        """The weight of each of the sums and of 1, if the value is linear in them."""
        if any(k < 0 and base.has(*sums) for base, k in factors(value).powers):
            return None
        weights = polynomials.coefficients(value, sums)
        if any(sum(key) > 1 for key in weights):
            return None
        found = {sums[key.index(1)] if any(key) else sp.S.One: w for key, w in weights.items()}
        return {sp.S.One: sp.S.Zero} | found

    def terms(self, weights: dict[sp.Expr, sp.Expr]) -> Terms:
        scaled = ([w * term for term in self.sums[x].terms] for x, w in weights.items())
        return tuple(factor(sp.Add(*column)) for column in zip(*scaled, strict=True))

    def collected(self, weights: dict[sp.Expr, sp.Expr]) -> tuple[sp.Expr, Total]:
        """A combination of sums, as one sum."""
        value, chain = factor(sp.Add(*(w * x for x, w in weights.items()))), "S.total_nil"
        for x, weight in weights.items():
            chain = f"(SVD.total_cons ({text(weight)}) {self.sums[x].proof} {chain})"
        return value, self.sums.get(value) or self._collect(
            "total", value, self.terms(weights), chain
        )

    def multiplied(self, powers: dict[sp.Expr, int]) -> tuple[sp.Expr, Total]:
        """A product of products, as one product."""
        value, terms, chain = sp.S.One, [sp.S.One] * 3, "S.product_nil"
        for x in (x for x, k in powers.items() for _ in range(k)):
            chain = f"(SVD.product_cons {self.products[x].proof} {chain})"
            value, terms = value * x, list(map(sp.Mul, terms, self.products[x].terms))
        return value, self.products.get(value) or self._collect("product", value, (*terms,), chain)

    def _collect(self, kind: str, value: sp.Expr, terms: Terms, chain: str) -> Total:
        proof = f"SVD.collect {chain} (by rational) (by spectral [])"
        return Total(terms, self.script.have(f"{text(value)} = S.{kind} {functions(terms)}", proof))

    def suppose(
        self, family: str, value: sp.Expr, sign: Sign, proof: str, unknowns: Sequence[sp.Expr] = ()
    ) -> None:
        """A fact about each direction j of a family, which may show that it has none."""
        known = self.known | self.local[family]
        if family in self.empty or known.prove(value, sign):
            return
        name = self.script.have(f"∀ j : Fin S.{family}, {relation_text(text(value), sign)}", proof)
        opposite, turn, denial = _DENIALS[sign]
        fact = Fact(value, sign, f"({name} j)", text(value))
        if against := known.prove(turn * value, opposite, as_printed=False):
            absurd = f"fun j ↦ absurd {fact.proof} {denial.format(against)}"
            self.empty[family] = self.script.have(f"∀ _ : Fin S.{family}, False", absurd)
        elif sign == "=":
            coordinates = [x for x in symbols_of(value) if is_local(x)][::-1]
            known.add_equation(fact, unknowns or coordinates)
            self.local[family].equations += [eq for eq in known.equations if eq[0] is fact]
        elif sign == "≠":
            self.local[family].nonzero |= dict(self.factors_of(fact))
        else:
            self.local[family].inequalities.append(fact)

    def note_single(self, x: sp.Expr) -> None:
        """With one row or one column, a sum is its only term."""
        terms = dict(zip(FAMILIES, self.sums[x].terms, strict=True))
        for null, start in self.single.items():
            if terms["a" if null == "b" else "b"] == 0:
                for family, part in (("r", 1), (null, 2)):
                    equation = f"({start} {self.sums[x].proof}).{part} j"
                    proof = f"fun j ↦ by linear_combination (norm := rational) {equation}"
                    self.suppose(family, x - terms[family], "=", proof, [x])

    def vanishing(self, weights: dict[sp.Expr, sp.Expr]) -> Fact | None:
        if not (proof := self.each(self.terms(weights), "=")):
            return None
        value, total = self.collected(weights)
        return self.state(value, "=", f"SVD.total_eq_zero {total.proof} {proof}")
