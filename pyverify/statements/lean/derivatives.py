"""Differentiates a term by the very rules of the Lean tactic `calculus`, which has to arrive at
the same formula."""

from pyverify.statements import budget
from pyverify.statements.errors import StepError
from pyverify.statements.lean.terms import Term, number, term, zero

_ONE, _TWO = number(1), number(2)


def _plus(a: Term, b: Term) -> Term:
    return b if a.is_zero else a if b.is_zero else term("+", a, b)


def _minus(a: Term, b: Term) -> Term:
    return a if b.is_zero else term("neg", b) if a.is_zero else term("-", a, b)


def _product(op: str, *args: Term) -> Term:
    """For an operation that is 0 where one of its arguments is."""
    whole = term(op, *args)
    return zero(whole.shape) if any(arg.is_zero for arg in args) else whole


def _quotient(a: Term, b: Term) -> Term:
    return a if a.is_zero else term("/", a, b)


def _slope_of_power(x: Term) -> Term:
    base, exponent = x.args
    if exponent.op != "number" or exponent.number.denominator > 1 or exponent.is_zero:
        raise StepError("Lean has no rule here for the derivative of such a power")
    lower = exponent.number - 1
    power = term("**", base, number(lower)) if lower > 1 else base if lower else _ONE
    return term("*", exponent, power)


class Derivatives:
    """`conditions` gathers what the rules assume."""

    def __init__(self, variable: Term) -> None:
        self.variable = variable
        self.conditions: list[Term] = []
        self._known: dict[Term, Term] = {}

    def __call__(self, x: Term) -> Term:
        budget.check()
        shape = self.variable.shape
        if self.variable.name not in x.free:
            return zero(x.shape + shape)
        if x is self.variable:
            return term("I", shape=shape * 2) if shape else _ONE
        if x not in self._known:
            self._known[x] = self._by_rule(x, x.args[0], x.args[-1])
        return self._known[x]

    def _by_rule(self, x: Term, a: Term, b: Term) -> Term:
        match x.op:
            case "+":
                return _plus(self(a), self(b))
            case "-":
                return _minus(self(a), self(b))
            case "neg":
                return _product("neg", self(a))
            case "/":
                self.conditions.append(term("!=", b, number(0)))
            case "sqrt":
                self.conditions.append(term("<", number(0), a))
            case "inv" | "det":
                self.conditions.append(term("invertible", a))
        found = self._by_vector(x, a, b) if self.variable.shape else self._by_number(x, a, b)
        if found is None:
            raise StepError(f"Lean has no rule here for the derivative of `{x.op}`")
        return found

    def _by_number(self, x: Term, a: Term, b: Term) -> Term | None:
        match x.op:
            case "*" | "@" | "outer":
                return _plus(_product(x.op, self(a), b), _product(x.op, a, self(b)))
            case "T" | "trace":
                return _product(x.op, self(a))
            case "/":
                top = _minus(_product("*", self(a), b), _product("*", a, self(b)))
                return _quotient(top, term("**", b, _TWO))
            case "**":
                return _product("*", _slope_of_power(x), self(a))
            case "sqrt":
                return _quotient(self(a), term("*", _TWO, x))
            case "inv":
                return _product("neg", _product("@", _product("@", x, self(a)), x))
            case "det":
                return _product("*", x, _product("trace", _product("@", term("inv", a), self(a))))
        return None

    def _by_vector(self, x: Term, a: Term, b: Term) -> Term | None:
        match x.op, len(a.shape), len(b.shape):
            case "*", 0, 0:
                return _plus(_product("*", b, self(a)), _product("*", a, self(b)))
            case "*", 0, 1:
                return _plus(_product("outer", b, self(a)), _product("*", a, self(b)))
            case "@", 1, 1:
                first, second = (_product("T", self(factor)) for factor in (a, b))
                return _plus(_product("@", first, b), _product("@", second, a))
            case "@", 2, 1 if self.variable.name not in a.free:
                return _product("@", a, self(b))
            case "/", _, _:
                top = _minus(_product("*", b, self(a)), _product("*", a, self(b)))
                return _product("*", term("/", _ONE, term("**", b, _TWO)), top)
            case "**", _, _:
                return _product("*", _slope_of_power(x), self(a))
            case "sqrt", _, _:
                return _product("*", term("/", _ONE, term("*", _TWO, x)), self(a))
        return None
