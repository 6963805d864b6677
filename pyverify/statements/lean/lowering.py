"""Rewrites derivatives, means, entries and powers as matrix algebra, with a proof of each step.
Both a proof and a refutation start here."""

import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import NamedTuple

from pyverify.statements.errors import StepError
from pyverify.statements.lean.derivatives import Derivatives
from pyverify.statements.lean.script import Script, listed
from pyverify.statements.lean.terms import (
    Term,
    has_natural_exponent,
    noisy,
    number,
    rebuilt,
    replaced,
    symbol,
    term,
)
from pyverify.statements.syntax import SIZES

_MAX_EXPONENT = 100
_ALWAYS = "Filter.Eventually.of_forall"


class Lowered(NamedTuple):
    term: Term
    facts: tuple[str, ...] = ()
    """For each outermost derivative, mean or real power, a proof of its condition and value."""


def _is_positive(x: Term) -> bool:
    """Whether `positivity` can see that it is."""
    if x.op in ("+", "*", "/", "sqrt", "**"):
        return all(map(_is_positive, x.args[: 1 if x.op == "**" else 2]))
    return (x.is_positive_symbol and not x.is_size) or (x.op == "number" and not x.is_zero)


def _is_evident(condition: Term) -> bool:
    """Whether the tactic `evident` proves it."""
    first, last = condition.args[0], condition.args[-1]
    if condition.op == "invertible" and first.op == "+" and first.args[1].op == "*":
        (gram, ridge), X = first.args, symbol("X")
        is_gram = gram in (term("@", term("T", X), X), term("@", X, term("T", X)))
        return is_gram and ridge.args[1].op == "I" and _is_positive(ridge.args[0])
    if condition.op == "!=":
        return last.is_zero and _is_positive(first)
    return condition.op in ("<", "<=") and first.is_zero and _is_positive(last)


def _in_sizes(x: Term) -> list[int] | None:
    """Whole numbers a, b and c such that it is an + bp + c."""
    if x.is_size:
        return [int(x.name == size) for size in (*SIZES, "")]
    match x.op, list(map(_in_sizes, x.args)):
        case "number", _ if x.number.denominator == 1:
            return [0, 0, int(x.number)]
        case "neg", [list() as a]:
            return [-k for k in a]
        case "+" | "-", [list() as a, list() as b]:
            return list(map(operator.add if x.op == "+" else operator.sub, a, b))
        case "*", ([[0, 0, int() as c], list() as a] | [list() as a, [0, 0, int() as c]]):
            return [c * k for k in a]
    return None


def _with_sign(variable: Term) -> str:
    return variable.name + f" {variable.name}_pos" * variable.is_positive_symbol


class Lowering:
    """`prove_algebra` proves a proposition that has only matrix algebra in it."""

    def __init__(self, script: Script, prove_algebra: Callable[[Term], str]) -> None:
        self._script, self._print, self._prove_algebra = script, script.print, prove_algebra
        self._known: dict[Term, Lowered] = {}

    def prove(self, claim: Term) -> str:
        if claim.op == "exists":
            return f"{self.lower(claim.args[0]).facts[0]}.1"
        if claim.op == "real power":
            return f"(Or.inl {self.prove(term('<', number(0), claim.args[0].args[0]))})"
        if claim.op == "near":
            return self._near(claim.args[1], claim.args[2], self.prove(claim.args[0]))
        if claim.op == "surely":
            inner, variable = claim.args[:2]
            always = f"(fun {variable.name} ↦ ({self.prove(inner)} : {self._print(inner)}))"
            at = noisy(claim)
            return f"({_ALWAYS} fun {at.args[1].args[1].name} ↦ {always} ({self._print(at)}))"
        if claim.bound_variables:
            if not _is_evident(claim):
                raise StepError("a part of a derivative or a mean is not shown to have a value")
            return "(by evident)"
        return self.transfer(claim, self._prove_algebra(self.lower(claim).term), 2)

    def transfer(self, claim: Term, proof: str, direction: int) -> str:
        """From a proof of the claim to one of its lowered form (1), or back (2)."""
        low = self.lower(claim)
        if low.term is claim:
            return proof
        both = f"({self._print(claim)}) ↔ ({self._print(low.term)})"
        return f"({self._script.have(both, self._same(claim))}.{direction} {proof})"

    def lower(self, x: Term) -> Lowered:
        if x not in self._known:
            self._known[x] = self._lowered(x)
        return self._known[x]

    def _lowered(self, x: Term) -> Lowered:
        if x.op == "diff":
            return self._derivative(x)
        if x.op == "E":
            return self._mean(x)
        if x.op == "**" and not has_natural_exponent(x):
            return self._power(x)
        lowered = list(map(self.lower, x.args))
        args, facts = [low.term for low in lowered], sum((low.facts for low in lowered), ())
        axes = [len(arg.shape) for arg in args]
        if x.op == "entry" and args[0].op != "I":
            identity = term("I", shape=args[0].shape[:1] * 2)
            unit = term("entry", identity, number=x.number)
            return Lowered(self.lower(term("@", unit, args[0])).term, facts)
        if x.op == "@" and axes == [1, 2]:
            return Lowered(term("@", term("T", args[1]), args[0]), facts)
        if x.op == "rank" and len(set(args[0].shape)) == 2:
            return Lowered(term("rank", term("@", term("T", args[0]), args[0])), facts)
        return Lowered(rebuilt(x, args), facts)

    def _power(self, x: Term) -> Lowered:
        base, weights = x.args[0], _in_sizes(x.args[1])
        if weights is None or max(map(abs, weights)) > _MAX_EXPONENT or x.bound_variables:
            raise StepError("Lean has no rule here for a power with such an exponent")
        above, below = ([max(turn * k, 0) for k in weights] for turn in (1, -1))
        bases = [*(term("**", base, symbol(size)) for size in SIZES), base]
        top, bottom = (
            reduce(partial(term, "*"), map(partial(term, "**"), bases, map(number, side)))
            for side in (above, below)
        )
        positive, value = term("<", number(0), base), term("/", top, bottom)
        counts = " ".join([*map(self._print.size, SIZES), *map(str, above + below)])
        proof = f"rpow_of_sizes {counts} {self.prove(positive)} (by push_cast; ring)"
        both = f"{self._print(positive)} ∧ {self._print(term('==', x, value))}"
        low = self.lower(value)
        return Lowered(low.term, (self._script.have(both, proof), *low.facts))

    def _same(self, x: Term) -> str:
        """A proof that a term is equal to its lowered form."""
        low = self.lower(x)
        return "rfl" if low.term is x else f"by same_formula {listed(f'↓{f}.2' for f in low.facts)}"

    def _near(self, variable: Term, point: Term, proof: str) -> str:
        head = f"near_of_pos {point.name}_pos" if variable.is_positive_symbol else _ALWAYS
        return f"({head} fun {_with_sign(variable)} ↦ {proof})"

    def _calculus(self, slope: Derivatives, point: Term) -> str:
        conditions = dict.fromkeys(replaced(c, slope.variable, point) for c in slope.conditions)
        proofs = [(self.prove(condition), condition) for condition in conditions]
        facts = (self._script.have(self._print(c), p) for p, c in proofs if not c.bound_variables)
        return f"by calculus {listed(facts)}"

    def _state(self, x: Term, value: Term, proof: str) -> Lowered:
        """Within a binder, the fact is for all values of its variable."""
        variables = x.bound_variables
        binders = "".join(
            f" ({v.name} : {self._print.type(v.shape)})"
            + f" ({v.name}_pos : 0 < {v.name})" * v.is_positive_symbol
            for v in variables
        )
        both = f"({self._print(term('exists', x))}) ∧ {self._print(term('==', x, value))}"
        name = self._script.have(both, proof, binders)
        applied = " ".join([name, *map(_with_sign, variables)])
        return Lowered(value, (f"({applied})" if variables else name,))

    def _derivative(self, x: Term) -> Lowered:
        body, variable, point = x.args
        low, slope = self.lower(body).term, Derivatives(variable)
        value = replaced(slope(low), variable, point)
        function = self._print.function(variable, low)
        if variable.shape:
            head = f"jacobian_of (v := {function})" if body.shape else f"grad_of (b := {function})"
            same = f"(fun {variable.name} ↦ {self._same(body)})"
        else:
            head = "matrix_" * (len(body.shape) == 2) + f"deriv_of (g := {function})"
            same = self._near(variable, point, self._same(body))
        return self._state(x, value, f"{head} {same} ({self._calculus(slope, point)})")

    def _mean(self, x: Term) -> Lowered:
        body, z, centre, sigma = x.args
        show, slope = self._print, Derivatives(z)
        low, variance = self.lower(body).term, term("**", sigma, number(2))
        value = replaced(low, z, centre)

        def for_all(proof: str) -> str:
            return f"(fun {z.name} ↦ {proof})"

        if not body.shape:
            lemma, factors, slopes = "mean_of_hessian", [body], [slope(slope(low))]
            given = {"b": show.function(z, low), "g": show.function(z, slope(low))}
            given["M"] = show(slopes[0])
            half = term("/", variance, number(2))
            value = term("+", value, term("*", half, term("trace", slopes[0])))
        elif len(body.shape) == 1:
            lemma, factors, slopes = "mean_of_jacobian", [body], [slope(low)]
            given = {"u'": show.function(z, low), "J": show(slopes[0])}
        elif body.op == "outer":
            lemma, factors, slopes = "mean_vecMulVec", list(body.args), list(map(slope, low.args))
            given = {"u'": show.function(z, low.args[0]), "v'": show.function(z, low.args[1])}
            given |= {"J": show(slopes[0]), "K": show(slopes[1])}
            value = term(
                "+", value, term("*", variance, term("@", slopes[0], term("T", slopes[1])))
            )
        else:
            raise StepError("Lean has a rule here for the mean of a matrix only if it is `outer`")
        if any(z.name in found.free for found in slopes):
            raise StepError("the mean needs more of the noise than its first two moments")
        arguments = [
            f"{lemma} hε {show.argument(centre)} {show.argument(sigma)}",
            *(f"({name} := {text})" for name, text in given.items()),
            *(show.function(z, factor) for factor in factors),
            *(for_all(self._same(factor)) for factor in factors),
            *[for_all(self._calculus(slope, z))] * (1 if len(body.shape) == 1 else 2),
        ]
        return self._state(x, value, " ".join(arguments))
