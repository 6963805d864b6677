"""Proves a proposition of matrix algebra for all sizes, in the bases of an SVD of X."""

from collections.abc import Sequence
from typing import NamedTuple

import sympy as sp

from pyverify.statements import budget
from pyverify.statements.algebra.polynomials import factor
from pyverify.statements.errors import StepError
from pyverify.statements.lean.arithmetic import Arithmetic
from pyverify.statements.lean.rank_one import RankOne
from pyverify.statements.lean.script import Rewrite, Script, listed, rewrites_in
from pyverify.statements.lean.signs import Fact, Sign, text
from pyverify.statements.lean.terms import Term, number, squared_norm, symbol, term
from pyverify.statements.lean.totals import SINGULAR_VALUE, Terms, functions
from pyverify.statements.syntax import SIZES, SYMBOLS, Shape

_FRAMES = {"n": "U", "p": "V"}
_NULL_FAMILIES = {"n": "a", "p": "b"}
_ORDERS: dict[str, tuple[Sign, str]] = {
    "semidefinite": ("≥", "posSemidef_iff"), "definite": (">", "posDef_iff"),
}  # fmt: skip
_ZERO, _ONE = sp.S.Zero, sp.S.One


class Diagonal(NamedTuple):
    """The coordinates of a vector, or the factors by which a matrix multiplies directions."""

    singular: sp.Expr
    null: sp.Expr


def _kind(shape: Shape) -> str:
    return "vec" if len(shape) == 1 else "square" if shape[0] == shape[1] else "cross"


def _families(shape: Shape) -> list[str]:
    return ["r"] if _kind(shape) == "cross" else ["r", _NULL_FAMILIES[shape[0]]]


def _diagonal_text(shape: Shape, value: Diagonal) -> str:
    last = {
        "vec": functions(value),
        "square": f"{functions(value[:1])} ({text(value.null)})",
        "cross": f"S.{_FRAMES[shape[-1]]} {functions(value[:1])}",
    }
    return f"S.{_FRAMES[shape[0]]}.{_kind(shape)} {last[_kind(shape)]}"


def _terms(size: str, value: Diagonal, neutral: sp.Expr) -> Terms:
    return (*value, neutral) if size == "n" else (value.singular, neutral, value.null)


class Spectral(Arithmetic):
    def __init__(self, script: Script, symbols: Sequence[str]) -> None:
        super().__init__(script)
        self._diagonals: dict[Term, Diagonal] = {}
        self._proofs: dict[Term, str] = {}
        self._rank_one = RankOne(script, self.prove, self.suppose, self._vanishes)
        design = "X" if "X" in symbols else f"(0 : {self.print.type(SIZES)})"
        script.obtain(["S", "hX"], f"SVD.exists_eq {design}")
        self.rewrites[symbol("X")] = Rewrite("hX")
        for name in symbols:
            if SYMBOLS[name].positive and name not in SIZES:
                self.totals.note_sign(Fact(sp.Symbol(name), ">", f"{name}_pos", name))
        for name in SIZES:
            size, is_size = self.value(symbol(name)), self.rewrites[symbol(name)].proof
            self.totals.note_sign(self.totals.state(size, ">", f"SVD.size_pos {is_size}"))
            if name in symbols:
                proof = f"SVD.size_sub_one_nonneg {is_size}"
                at_least_one = self.totals.state(size - 1, "≥", proof, f"{size.name} - 1")
                self.known.inequalities.append(at_least_one)

    def by_rewriting(self, *terms: Term) -> str:
        return f"(by spectral {listed([*rewrites_in(terms, self.rewrites), 'S.constants'])})"

    def prove(self, claim: Term) -> str:
        if claim not in self._proofs:
            proof = self._proved(claim, claim.args[0], claim.args[-1])
            self._proofs[claim] = self.script.have(self.print(claim), proof)
        return self._proofs[claim]

    def _proved(self, claim: Term, first: Term, last: Term) -> str:
        if not first.shape:
            return self.prove_comparison(claim)
        if claim.op == "!=":
            positive, equivalence = self._as_norm(first, last)
            return f"{equivalence}.2 {self.prove(positive)}"
        if len(first.shape) == 2 and any(map(self._rank_one.occurs_in, claim.args)):
            return self._rank_one.prove(claim)
        if claim.op == "invertible":
            self.diagonal(term("inv", first))
            return self._proofs[claim]
        gap, sign, equivalence = self._by_direction(claim)
        if sign == "=" and not any(gap):
            return self.by_rewriting(claim)
        families = _families(first.shape)
        proof = self.totals.each(gap, sign, families)
        proof = proof or self.totals.each(gap, sign, families, self.scalars.relations.all())
        if not proof:
            raise StepError("no certificate was found for one of the directions of the SVD")
        return f"{equivalence}.2 {proof}"

    def suppose(self, claim: Term, proof: str) -> None:
        first, last = claim.args[0], claim.args[-1]
        if claim.op == "invertible":
            determinant = term("!=", term("det", first), number(0))
            self.suppose(determinant, f"((isUnit_iff_isUnit_det _).1 {proof}).ne_zero")
        elif not first.shape:
            self.suppose_comparison(claim, proof)
        elif claim.op == "!=":
            positive, equivalence = self._as_norm(first, last)
            self.suppose(positive, f"({equivalence}.1 {proof})")
        else:
            gap, sign, equivalence = self._by_direction(claim)
            families = _families(first.shape)
            for place, (family, value) in enumerate(zip(families, gap, strict=False), 1):
                part = f".{place}" * (len(families) > 1)
                self.totals.suppose(family, value, sign, f"({equivalence}.1 {proof}){part}")
        self._proofs[claim] = proof

    def note_single_sizes(self) -> None:
        """To be called once the hypotheses are in."""
        for name in SIZES:
            size = self.value(symbol(name))
            if proof := self.known.prove(size - 1, "="):
                start = f"SVD.single_{name} {self.totals.sums[size].proof} {proof}"
                self.totals.single[_NULL_FAMILIES[name]] = start
        for x in list(self.totals.sums):
            self.totals.note_single(x)

    def _as_norm(self, left: Term, right: Term) -> tuple[Term, str]:
        positive = term("<", number(0), squared_norm(term("-", right, left)))
        return positive, "vec_ne_iff" if len(left.shape) == 1 else "matrix_ne_iff"

    def _by_direction(self, claim: Term) -> tuple[Diagonal, Sign, str]:
        """A proof that the claim is equivalent to a sign of the coordinates or the eigenvalues."""
        x = claim.args[0] if claim.op in _ORDERS else term("-", *claim.args[::-1])
        gap, equation = self.diagonal(x), self._diagonalised(x)
        if claim.op in _ORDERS:
            sign, lemma = _ORDERS[claim.op]
            return gap, sign, f"(Frame.{lemma} {equation})"
        return gap, "=", f"((eq_iff_of_sub {equation}).trans Frame.{_kind(x.shape)}_eq_zero)"

    def _diagonalised(self, x: Term) -> str:
        both = f"{self.print(x)} = {_diagonal_text(x.shape, self.diagonal(x))}"
        return self.script.have(both, self.by_rewriting(x))

    def _vanishes(self, vector: Term) -> bool:
        return not any(self.diagonal(vector))

    def atom(self, x: Term) -> sp.Expr | None:
        if x.is_size:
            return self._named(
                x, "total", _terms(x.name, Diagonal(_ONE, _ONE), _ZERO), f"S.cast_{x.name}"
            )
        if x.op == "symbol":
            return sp.Symbol(x.name)
        if x.op == "**" and x.args[1].is_size:
            base, size = self.value(x.args[0]), x.args[1].name
            proof = f"S.pow_{size} {self.equation(x.args[0], text(base))}"
            return self._named(x, "product", _terms(size, Diagonal(base, base), _ONE), proof)
        if not (x.args and x.args[0].shape):
            return None
        if found := self._rank_one.rewritten(x):
            self.rewrites[x] = Rewrite(found[1], (found[0],))
            return self.value(found[0])
        size, value = x.args[0].shape[0], self.diagonal(x.args[0])
        if x.op == "rank":
            return self._rank(x, size, value)
        if x.op == "@":
            value = Diagonal(*map(sp.Mul, value, self.diagonal(x.args[1])))
        kind, neutral = ("product", _ONE) if x.op == "det" else ("total", _ZERO)
        return self._named(x, kind, _terms(size, value, neutral), self.by_rewriting(x))

    def _named(self, x: Term, kind: str, terms: Terms, proof: str) -> sp.Expr:
        variable, equation = self.totals.name(kind, terms, self.print(x), proof)
        self.rewrites[x] = Rewrite(equation)
        return variable

    def _rank(self, x: Term, size: str, value: Diagonal) -> sp.Expr:
        counts, proofs = [], []
        for family, eigenvalue in zip(_families((size, size)), value, strict=True):
            zero = self.totals.at(family, eigenvalue, "=")
            if not (proof := zero or self.totals.at(family, eigenvalue, "≠")):
                raise StepError("an eigenvalue is not shown to be 0, nor to be other than 0")
            counts.append(_ZERO if zero else _ONE)
            proofs.append(f"(fun j ↦ Or.{'inr' if zero else 'inl'} ⟨{proof}, rfl⟩)")
        proof = " ".join([f"SVD.rank_{_FRAMES[size]}", self._diagonalised(x.args[0]), *proofs])
        return self._named(x, "total", _terms(size, Diagonal(*counts), _ZERO), proof)

    def diagonal(self, x: Term) -> Diagonal:
        if x not in self._diagonals:
            budget.check()
            if found := self._rank_one.rewritten(x):
                self.rewrites[x] = Rewrite(found[1], (found[0],))
                self._diagonals[x] = self.diagonal(found[0])
            elif x.op == "entry" or (x.op == "symbol" and len(x.shape) == 1):
                self._add_vector(x)
            else:
                self._diagonals[x] = Diagonal(*map(factor, self._worked_out(x)))
        return self._diagonals[x]

    def _add_vector(self, x: Term) -> None:
        name = x.name or self.script.fresh("e")
        names = [f"{name}₁", f"{name}₀", f"h{name}_eq"]
        self.script.obtain(names, f"S.{_FRAMES[x.shape[0]]}.exists_vec {self.print.argument(x)}")
        self.rewrites[x] = Rewrite(names[2])
        self._diagonals[x] = Diagonal(*(sp.Symbol(f"{part} j") for part in names[:2]))
        if x.op == "entry":
            self.suppose(term("==", number(1), term("@", x, x)), "(one_eq_single_dotProduct _)")

    def _worked_out(self, x: Term) -> Sequence[sp.Expr]:
        if not x.args:
            return {"symbol": (SINGULAR_VALUE, _ZERO), "I": (_ONE, _ONE), "0": (_ZERO, _ZERO)}[x.op]
        last = self.diagonal(x.args[-1])
        match x.op:
            case "*":
                return [self.value(x.args[0]) * part for part in last]
            case "neg":
                return [-part for part in last]
            case "T":
                return last
            case "inv":
                return self._inverse(x, last)
            case "+" | "-" | "@":
                pairs = zip(self.diagonal(x.args[0]), last, strict=True)
                return [a * b if x.op == "@" else a + b if x.op == "+" else a - b for a, b in pairs]
        raise StepError("a matrix of rank one is where Lean has no rule for it")

    def _inverse(self, x: Term, value: Diagonal) -> Sequence[sp.Expr]:
        proofs, inverses = [], []
        for family, eigenvalue in zip(_families(x.shape), value, strict=True):
            inverses.append(eigenvalue and 1 / eigenvalue)
            proof = self.totals.at(family, eigenvalue, "≠")
            if not (proof and (self.known | self.totals.local[family]).can_state(inverses[-1])):
                raise StepError("no certificate was found that a matrix has an inverse")
            proofs.append(f"(fun j ↦ {proof})")
        lemma = " ".join(["Frame.inverse", self._diagonalised(x.args[0]), *proofs])
        both = self.script.have(f"IsUnit _ ∧ {self.print(x)} = _", lemma)
        self._proofs[term("invertible", *x.args)] = f"{both}.1"
        self.rewrites[x] = Rewrite(f"{both}.2")
        return inverses
