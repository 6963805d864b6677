"""Turns the nodes of a statement into SymPy formulas, in which a vector is a column."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import sympy as sp

from pyverify.statements import budget
from pyverify.statements.algebra import calculus
from pyverify.statements.algebra.letters import Rank, Root, SquaredNorm, transposed
from pyverify.statements.algebra.prover import Relation
from pyverify.statements.algebra.spectral import X, n, p
from pyverify.statements.errors import StepError, TooHardError
from pyverify.statements.syntax import SYMBOLS, Comparison, Node, walk

SIGNS = {"==": "=", "!=": "≠", "<": "<", "<=": "≤", ">": ">", ">=": "≥"}

_SIZES = {"n": n, "p": p}
_ZERO = sp.S.Zero
NOISE = sp.MatrixSymbol("ε", n, 1)
_MAX_BITS = 2000


class Condition(NamedTuple):
    """What must hold of `subject` for `node` to have a value."""

    node: Node
    subject: Node
    relation: Relation


def symbol(name: str) -> sp.Expr:
    letter, shape, positive = SYMBOLS[name]
    if shape:
        return sp.MatrixSymbol(letter, *_dimensions(shape))
    if name in _SIZES:
        return _SIZES[name]
    return sp.Symbol(letter, real=True, positive=positive or None)


def _dimensions(shape: tuple[str, ...]) -> tuple[sp.Expr, ...]:
    return (*(_SIZES[size] for size in shape), sp.S.One)[:2]


def _product(*factors: sp.Expr) -> sp.Expr:
    return (sp.MatMul if any(factor.is_Matrix for factor in factors) else sp.Mul)(*factors)


def _with_noise(value: sp.Expr) -> sp.Expr:
    return value.xreplace({symbol("y"): sp.MatAdd(sp.MatMul(X, symbol("beta")), NOISE)})


def _for_every_noise(condition: Condition) -> Condition:
    left, sign, right = condition.relation
    return condition._replace(relation=Relation(_with_noise(left), sign, right))


def _has_corner(node: Node) -> bool:
    """Whether a node may have no derivative where its first argument is 0."""
    if node.op == "**":
        return node.args[1].op != "number" or node.args[1].number.denominator > 1
    return node.op in ("sqrt", "abs")


class Translation:
    """The norms in `flat` are taken to be 0 along with their derivatives."""

    def __init__(self, flat: Collection[Node] = ()) -> None:
        self._values: dict[Node, sp.Expr] = dict.fromkeys(flat, _ZERO)
        self._flat = flat
        self._conditions: dict[Node, dict[Relation, Condition]] = {}
        self.facts: list[Relation] = []
        """What is true of the vectors that the translation brings in."""

    def relation(self, comparison: Comparison) -> Relation:
        return Relation(self(comparison.left), SIGNS[comparison.sign], self(comparison.right))

    def conditions(self, *roots: Node) -> list[Condition]:
        """Those of the inner parts come first."""
        for node in (node for node in walk(roots) if node not in self._conditions):
            found = [c for arg in node.args for c in self._conditions[arg].values()]
            if node.op == "E":  # these must hold for every noise
                found = list(map(_for_every_noise, found))
            self._conditions[node] = {c.relation: c for c in (*found, *self._own_conditions(node))}
        return list({k: c for root in roots for k, c in self._conditions[root].items()}.values())

    def _condition(self, node: Node, subject: Node, sign: str, bound: int = 0) -> Condition:
        return Condition(node, subject, Relation(self(subject), sign, sp.Integer(bound)))

    def _own_conditions(self, node: Node) -> Iterator[Condition]:
        args = node.args
        match node.op:
            case "inv":
                yield self._condition(node, Node("det", args), "≠")
            case "/":
                yield self._condition(node, args[1], "≠")
            case "sqrt" if args[0].op != "norm2":
                yield self._condition(node, args[0], "≥")
            case "entry" if node.number > 0:
                size = Node("symbol", name=args[0].shape[0])
                yield self._condition(node, size, "≥", int(node.number) + 1)
            case "**":
                exponent = self(args[1])
                if not exponent.is_integer:
                    yield self._condition(node, args[0], "≥")
                # The algebra divides by the base in a power such as p − 1.
                if not (exponent.is_nonnegative and (exponent.is_number or exponent.is_Symbol)):
                    yield self._condition(node, args[0], "≠")
            case "diff":
                yield from self._smoothness(node, args[0], is_noisy=False, seen=set())

    def _smoothness(
        self, derivative: Node, node: Node, *, is_noisy: bool, seen: set[tuple[Node, bool]]
    ) -> Iterator[Condition]:
        if (node, is_noisy) in seen:
            return
        seen.add((node, is_noisy))
        moves = is_noisy or derivative.name in node.free
        if _has_corner(node) and moves and node not in self._flat:
            condition = self._condition(derivative, node.args[0], "≠")
            yield _for_every_noise(condition) if is_noisy else condition
        for arg in node.args:
            yield from self._smoothness(
                derivative, arg, is_noisy=is_noisy or node.op == "E", seen=seen
            )

    def __call__(self, node: Node) -> sp.Expr:
        if node not in self._values:
            budget.check()
            self._values[node] = self._translate(node, *map(self, node.args))
        return self._values[node]

    def _translate(self, node: Node, x: sp.Expr = None, y: sp.Expr = None) -> sp.Expr:
        match node.op:
            case "number":
                return sp.Rational(node.number)
            case "symbol":
                return symbol(node.name)
            case "I":
                return sp.Identity(_SIZES[node.shape[0]])
            case "0":
                return sp.ZeroMatrix(*_dimensions(node.shape))
            case "named":
                return x
            case "+" | "-":
                y = y if node.op == "+" else _product(sp.S.NegativeOne, y)
                return sp.MatAdd(x, y) if node.shape else x + y
            case "neg":
                return _product(sp.S.NegativeOne, x)
            case "*":
                return _product(x, y)
            case "/":
                return _product(1 / y, x)
            case "**":
                return _power(x, y)
            case "@":
                return _contracted(x, y, len(node.args[0].shape), len(node.args[1].shape))
            case "entry":
                return _contracted(self._unit(node), x, 1, len(node.args[0].shape))
            case "outer":
                return sp.MatMul(x, transposed(y))
            case "sqrt":
                return _root(x)
            case "abs":
                return _root(x**2)
            case "E":
                return calculus.mean(_with_noise(x), {NOISE: symbol("sigma") ** 2})
            case "diff" if not SYMBOLS[node.name].shape:
                return calculus.derivative(x, symbol(node.name))
            case "diff":
                return (calculus.jacobian if x.is_Matrix else calculus.gradient)(
                    x, symbol(node.name)
                )
        return _FUNCTIONS[node.op](x)

    def _unit(self, entry: Node) -> sp.MatrixExpr:
        """The bases of the SVD turn the vector that picks an entry into any vector of length 1."""
        size = entry.args[0].shape[0]
        vector = sp.MatrixSymbol(
            ("e" if size == "n" else "f") + "′" * int(entry.number), _SIZES[size], 1
        )
        if (nonzero := Relation(vector, "≠", _ZERO)) not in self.facts:
            self.facts.append(nonzero)
        return sp.MatMul(1 / _root(SquaredNorm(vector)), vector)


_FUNCTIONS = {
    "T": transposed, "norm2": SquaredNorm, "inv": sp.Inverse, "trace": sp.Trace,
    "det": sp.Determinant, "rank": Rank,
}  # fmt: skip


def _root(radicand: sp.Expr) -> sp.Expr:
    return sp.sqrt(radicand) if radicand.is_number else Root(radicand)


def _power(base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
    """SymPy works out a power of a number at once, however long that takes."""
    bits = max((max(abs(x.p), x.q).bit_length() for x in base.atoms(sp.Rational)), default=1)
    size = max((abs(x) for x in exponent.atoms(sp.Rational)), default=1)
    if bits * size > _MAX_BITS:
        raise TooHardError("a power is too large")
    if exponent.is_integer:
        return base**exponent
    if not exponent.is_Rational or exponent.q not in (2, 4):
        raise StepError(f"cannot work with the exponent {exponent}")
    return _power(_root(base), 2 * exponent)


def _contracted(left: sp.Expr, right: sp.Expr, left_axes: int, right_axes: int) -> sp.Expr:
    """NumPy's @."""
    if left_axes == 2:
        return sp.MatMul(left, right)
    if right_axes == 2:
        return sp.MatMul(transposed(right), left)
    return sp.Trace(sp.MatMul(transposed(left), right))
