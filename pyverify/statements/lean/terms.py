"""A statement as Lean will read it: terms with bound variables, and the conditions under which
each has a value. Mathlib gives 1/0 and the inverse of a singular matrix the value 0, so these
conditions have to be part of the theorem."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any
from weakref import WeakValueDictionary

from pyverify.statements import budget
from pyverify.statements.errors import StepError
from pyverify.statements.syntax import SIZES, SYMBOLS, Comparison, Node, Shape, walk

BINDERS = ("diff", "E", "near", "surely")
_KEPT = (
    "number", "symbol", "I", "0", "+", "-", "*", "/", "@", "neg", "T", "entry", "sqrt", "abs",
    "inv", "trace", "det", "rank", "outer",
)  # fmt: skip
"""The operations of a statement that are those of a term too."""


@dataclass(eq=False)
class Term(Node):
    """Equal terms are one object. Besides the arithmetic of a `Node`, with the number first in `*`
    and only numbers in `/`, there are:

    | `op` | `args` | meaning |
    |---|---|---|
    | diff | body, variable, point | the derivative at the point |
    | E | body, variable, centre, σ | the mean, with centre + σε for the variable |
    | noise | | ε at the outcome `name` |
    | == != < <= | two terms | relations; the order is between numbers |
    | invertible, semidefinite, definite | a matrix | properties |
    | real power | a power | it is a real number |
    | exists | a diff or an E | it exists |
    | near, surely | as diff and E | the body holds near the point, or almost surely |
    """

    args: tuple["Term", ...] = ()

    @cached_property
    def free(self) -> frozenset[str]:
        names = frozenset[str]().union(*(arg.free for arg in self.args))
        if self.op in BINDERS:
            return names - {self.args[1].name}
        return names | {self.name} if self.op == "symbol" else names

    @cached_property
    def height(self) -> int:
        """How deep its binders are nested. A bound variable is numbered by that."""
        return max((arg.height for arg in self.args), default=0) + (self.op in BINDERS)

    @property
    def is_zero(self) -> bool:
        return self.op == "0" or (self.op == "number" and self.number == 0)

    @property
    def is_size(self) -> bool:
        return self.op == "symbol" and self.name in SIZES


_TERMS: WeakValueDictionary[tuple[Any, ...], Term] = WeakValueDictionary()


def term(op: str, *args: Term, shape: Shape = (), name: str = "", number: Any = 0) -> Term:
    """The shape is needed only where there are no arguments to give it."""
    fields = op, args, _shape(op, args) if args else shape, name, Fraction(number)
    return _TERMS.setdefault(fields, Term(*fields))


def _shape(op: str, args: Sequence[Term]) -> Shape:
    first, last = args[0].shape, args[-1].shape
    shapes = {
        "*": last, "@": first[:-1] + last[1:], "T": first[::-1], "entry": first[1:],
        "outer": first + last, "diff": first + last,
    }  # fmt: skip
    return shapes.get(op, first if op in ("+", "-", "neg", "inv", "E") else ())


def parts(*roots: Term) -> Iterator[Term]:
    return (part for part in walk(roots) if isinstance(part, Term))


def number(value: int | Fraction) -> Term:
    return term("number", number=value)


def symbol(name: str) -> Term:
    return term("symbol", shape=SYMBOLS[name].shape, name=name)


def rebuilt(old: Term, args: Sequence[Term]) -> Term:
    return term(old.op, *args, shape=old.shape, name=old.name, number=old.number)


def replaced(root: Term, variable: Term, value: Term) -> Term:
    new: dict[Term, Term] = {variable: value}
    for part in parts(root):
        if part not in new:
            is_free = variable.name in part.free
            new[part] = rebuilt(part, [new[arg] for arg in part.args]) if is_free else part
    return new[root]


def noisy(binder: Term) -> Term:
    """The value that the variable of a mean has at an outcome."""
    _, variable, centre, sigma = binder.args
    noise = term("noise", shape=("n",), name=f"ω{variable.name[1:]}")
    return term("+", centre, term("*", sigma, noise))


def _bound(op: str, body: Term, name: str, *rest: Term) -> Term:
    letter = "t" if SYMBOLS[name].positive else "z"
    variable = term("symbol", shape=SYMBOLS[name].shape, name=f"{letter}{body.height + 1}")
    return term(op, replaced(body, symbol(name), variable), variable, *rest)


def _constant(exponent: Term) -> Fraction | None:
    match exponent.op, [_constant(arg) for arg in exponent.args]:
        case "number", _:
            return exponent.number
        case "neg", [Fraction() as a]:
            return -a
        case "/", [Fraction() as a, Fraction() as b] if b:
            return a / b
    return None


def _power(base: Term, exponent: Term) -> Term:
    k = _constant(exponent)
    if k is None or k.denominator not in (1, 2, 4):
        return term("**", base, exponent)
    for _ in range(k.denominator.bit_length() - 1):
        base = term("sqrt", base)
    whole = base if abs(k.numerator) == 1 else term("**", base, number(abs(k.numerator)))
    return whole if k >= 0 else term("/", number(1), whole)


def has_natural_exponent(power: Term) -> bool:
    exponent = power.args[1]
    return exponent.is_size or (exponent.op == "number" and exponent.number.denominator == 1)


def squared_norm(x: Term) -> Term:
    return term("@", x, x) if len(x.shape) == 1 else term("trace", term("@", term("T", x), x))


def _is_squared_norm(x: Term) -> bool:
    inner = x.args[0] if x.op == "trace" else x
    return inner.op == "@" and bool(inner.args[1].shape) and x is squared_norm(inner.args[1])


def translated(root: Node) -> Term:
    terms: dict[Node, Term] = {}
    for node in walk([root]):
        terms[node] = _translated(node, [terms[arg] for arg in node.args])
    return terms[root]


def _translated(node: Node, args: list[Term]) -> Term:
    match node.op:
        case "named":
            return args[0]
        case "*" if args[0].shape:
            return term("*", args[1], args[0])
        case "/" if args[0].shape:
            return term("*", term("/", number(1), args[1]), args[0])
        case "**":
            return _power(*args)
        case "norm2":
            return squared_norm(args[0])
        case "diff":
            return _bound("diff", args[0], node.name, symbol(node.name))
        case "E" if "y" in args[0].free:
            return _bound(
                "E", args[0], "y", term("@", symbol("X"), symbol("beta")), symbol("sigma")
            )
        case "E":
            return args[0]
    if node.op not in _KEPT:
        raise StepError(f"`{node.op}` is not translated into Lean")
    return term(node.op, *args, shape=node.shape, name=node.name, number=node.number)


def _is_open(condition: Term) -> bool:
    """Whether a condition that holds at a point is sure to hold near it."""
    is_continuous = all(
        part.op not in ("rank", *BINDERS) and (part.op != "**" or has_natural_exponent(part))
        for part in parts(condition)
    )
    return condition.op in ("invertible", "!=") and is_continuous


def _conditions(x: Term, seen: set[Term]) -> Iterator[Term]:
    if x in seen:
        return
    seen.add(x)
    budget.check()
    if x.op in ("diff", "E"):
        body, variable, *place = x.args
        for condition in _conditions(body, set()):
            if variable.name not in condition.free:
                yield condition
            elif x.op == "diff" and _is_open(condition):
                yield replaced(condition, variable, place[0])
            else:
                yield term("near" if x.op == "diff" else "surely", condition, variable, *place)
        yield term("exists", x)
        return
    for arg in x.args:
        yield from _conditions(arg, seen)
    match x.op:
        case "inv":
            yield term("invertible", *x.args)
        case "/" if x.args[1].op != "number" or x.args[1].is_zero:
            yield term("!=", x.args[1], number(0))
        case "sqrt" if not _is_squared_norm(x.args[0]):
            yield term("<=", number(0), *x.args)
        case "**" if not has_natural_exponent(x):
            yield term("real power", x)
        case "entry" if x.number:
            yield term("<", number(x.number), symbol(x.args[0].shape[0]))


def propositions(comparisons: Sequence[Comparison]) -> list[Term]:
    """What the comparisons say. Each comes after the conditions under which it makes sense."""
    found: list[Term] = []
    for comparison in comparisons:
        sides = list(map(translated, comparison.sides))
        seen: set[Term] = set()
        found += (condition for side in sides for condition in _conditions(side, seen))
        lesser, greater = sides[:: -1 if ">" in comparison.sign else 1]
        if comparison.is_loewner:
            found += (term("==", term("T", x), x) for x in sides if x.op not in ("0", "I"))
            gap = greater if lesser.is_zero else term("-", greater, lesser)
            found.append(term("semidefinite" if "=" in comparison.sign else "definite", gap))
        else:
            found.append(term(comparison.sign.replace(">", "<"), lesser, greater))
    return list(dict.fromkeys(found))
