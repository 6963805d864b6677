"""Turns the numbers in a statement into rational functions of named variables."""

import sympy as sp

from pyverify.statements import budget
from pyverify.statements.algebra.polynomials import Substitution, factor, factors, product
from pyverify.statements.errors import StepError
from pyverify.statements.lean.scalars import Scalars
from pyverify.statements.lean.script import Rewrite, Script, listed, rewrites_in
from pyverify.statements.lean.signs import Fact, Knowledge, Sign, identity_proof, symbols_of, text
from pyverify.statements.lean.terms import Term

SIGNS: dict[str, tuple[Sign, str]] = {
    "==": ("=", "eq"), "!=": ("≠", "ne"), "<=": ("≥", "le"), "<": (">", "lt"),
}  # fmt: skip


class Arithmetic:
    """A subclass gives the values of the numbers that come from vectors and matrices."""

    def __init__(self, script: Script) -> None:
        self.script, self.print = script, script.print
        self.scalars = Scalars(script)
        self.totals, self.known = self.scalars.totals, self.scalars.known
        self.rewrites: dict[Term, Rewrite] = {}
        self._values: dict[Term, sp.Expr] = {}
        self._names: dict[sp.Expr, sp.Expr] = {}
        self._definitions = Knowledge(self.known.signs, self.known.nonzero)

    def atom(self, x: Term) -> sp.Expr | None:
        raise NotImplementedError

    def by_rewriting(self, *terms: Term) -> str:
        return f"(by spectral {listed(rewrites_in(terms, self.rewrites))})"

    def equation(self, x: Term, formula: str) -> str:
        return f"(show {self.print(x)} = {formula} from {self.by_rewriting(x)})"

    def require(self, value: sp.Expr, sign: Sign) -> Fact:
        if fact := self.scalars.show(value, sign):
            return fact
        raise StepError("no certificate was found for a sign or an identity")

    def value(self, x: Term) -> sp.Expr:
        if x not in self._values:
            budget.check()
            found = self.atom(x)
            self._values[x] = factor(self._computed(x) if found is None else found)
        return self._values[x]

    def _computed(self, x: Term) -> sp.Expr:
        match x.op, list(map(self.value, x.args)):
            case "number", _:
                return sp.Rational(x.number.numerator, x.number.denominator)
            case "+", [a, b]:
                return a + b
            case "-", [a, b]:
                return a - b
            case "*", [a, b]:
                return a * b
            case "neg", [a]:
                return -a
            case "/", [a, b]:
                return a / self._denominator(x, b)
            case "**", [a, b]:
                return a**b
            case "sqrt" | "abs", [a]:
                return self._root(x, a)
        raise StepError(f"Lean has no rule here for `{x.op}`")

    def _denominator(self, quotient: Term, value: sp.Expr) -> sp.Expr:
        top, bottom = quotient.args
        size, powers = factors(value)
        if size == 0:
            raise StepError("a denominator is 0")
        unit = factor(size * product((self._as_unit(base), k) for base, k in powers))
        if unit != value or bottom.op not in ("number", "symbol"):
            _, multiples = self._definitions.reduced(value - unit)
            same = f"(Eq.trans {self.equation(bottom, text(value))} {identity_proof(multiples)})"
            both = f"{self.print(quotient)} = {self.print.argument(top)} * ({text(unit)})⁻¹"
            proof = self.script.have(both, f"div_eq_of_eq _ {same}")
            self.rewrites[quotient] = Rewrite(proof, (top,))
        return unit

    def _as_unit(self, base: sp.Expr) -> sp.Expr:
        """Tactics can divide by a variable that is not 0, however that was shown."""
        if base in self._names or (self.known.is_unit(base) and base not in self.known.nonzero):
            return self._names.get(base, base)
        show = self.scalars.show
        fact = show(base, ">", 0) or show(-base, ">", 0) or self.require(base, "≠")
        if fact.value.is_Symbol:
            self.totals.note_sign(fact)
            return base
        name, definition = self.script.fresh("s"), self.script.fresh()
        self.script.obtain([name, "_", definition], f"exists_name (Eq.refl ({fact.formula}))")
        x, lemma = sp.Symbol(name), "pos_of" if fact.sign == ">" else "ne_zero_of"
        proof = f"{lemma} _ {fact.proof} {definition}"
        self.totals.note_sign(self.totals.state(x, fact.sign, proof))
        equation = Fact(x - fact.value, "=", definition, ""), Substitution(x, 1, fact.value)
        self.known.equations.append(equation)
        self._definitions.equations.append(equation)
        self._names[base] = factor(base / fact.value) * x
        return self._names[base]

    def _root(self, x: Term, value: sp.Expr) -> sp.Expr:
        equation = self.equation(x.args[0], text(value))
        if x.op == "abs":
            value, multiples = self.scalars.as_one_sum(value)
            equation = f"(Eq.trans (c := {text(value)}) {equation} {identity_proof(multiples)})"
        proof = f"exists_{x.op} {equation}"
        proof += f" {self.require(value, '≥').proof}" if x.op == "sqrt" else ""
        name, rewrite, square, sign = (
            self.script.fresh("s"),
            *(self.script.fresh() for _ in range(3)),
        )
        self.script.obtain([name, rewrite, square, sign], proof)
        root, self.rewrites[x] = sp.Symbol(name), Rewrite(rewrite)
        self.totals.note_sign(Fact(root, "≥", sign, name))
        self.scalars.add_root(root, value if x.op == "sqrt" else value**2, square)
        if x.op == "sqrt" and (positive := self.known.prove(value, ">")):
            self.totals.note_sign(
                self.totals.state(root, ">", f"pos_of_sq {sign} {square} {positive}")
            )
        return root

    def comparison(self, claim: Term) -> tuple[sp.Expr, Sign, str]:
        """A number, and a proof that the claim is equivalent to its having a sign."""
        (left, right), (sign, lemma) = claim.args, SIGNS[claim.op]
        gap = factor(-self.value(left) + self.value(right))
        difference = f"{self.print.argument(right)} - {self.print.argument(left)} = {text(gap)}"
        return (
            gap,
            sign,
            f"({lemma}_iff_of_sub {self.script.have(difference, self.by_rewriting(claim))})",
        )

    def prove_comparison(self, claim: Term) -> str:
        gap, sign, equivalence = self.comparison(claim)
        if gap == 0 and sign == "=":
            return self.by_rewriting(claim)
        return f"({equivalence}.2 {self.require(gap, sign).proof})"

    def suppose_comparison(self, claim: Term, proof: str) -> None:
        gap, sign, equivalence = self.comparison(claim)
        if symbols_of(gap):
            self.scalars.suppose(self.totals.state(gap, sign, f"{equivalence}.1 {proof}"))
