"""Turns a tree into a SymPy formula, in which a vector is a column, and into the conditions under
which it has a value. SymPy forgets those: it turns a/a into 1."""

import itertools
from collections.abc import Collection, Iterator, MutableMapping
from functools import cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

import sympy as sp
from sympy.polys.matrices import DomainMatrix
from sympy.polys.matrices.exceptions import DMNonInvertibleMatrixError

from pyverify.statements import budget
from pyverify.statements.algebra import calculus
from pyverify.statements.algebra.letters import (
    KINDS,
    Complement,
    Diagonal,
    Ones,
    Orthonormal,
    Rank,
    Root,
    SquaredNorm,
    Unit,
    is_explicit,
    transposed,
    whole,
)
from pyverify.statements.algebra.prover import Relation
from pyverify.statements.algebra.spectral import X, n, p
from pyverify.statements.errors import StepError, TooHardError
from pyverify.statements.syntax import (
    SIGNS,
    SYMBOLS,
    Comparison,
    Node,
    Shape,
    Symbol,
    size_value,
    walk,
)

_ZERO = sp.S.Zero
NOISE = sp.MatrixSymbol("ε", n, 1)
_MAX_BITS = 2000

VALUES: MutableMapping[Node, sp.Expr] = WeakKeyDictionary()
"""Lessons share their nodes, and each is translated once."""


class Condition(NamedTuple):
    """What must hold of `subject` for `node` to have a value."""

    node: Node
    subject: Node
    relation: Relation


@cache
def size_expression(size: str) -> sp.Expr:
    return sp.sympify(size_value(size, whole))


def _dimensions(shape: Shape) -> tuple[sp.Expr, ...]:
    return (*map(size_expression, shape), sp.S.One, sp.S.One)[:2]


def symbol(declared: Symbol | str) -> sp.Expr:
    letter, shape, sign, kind, index = SYMBOLS[declared] if isinstance(declared, str) else declared
    if shape:
        return KINDS[kind](letter, *_dimensions(shape))
    known = dict.fromkeys(filter(None, ("real", sign, kind)), True)
    return sp.IndexedBase(letter, **known)[whole(index)] if index else sp.Symbol(letter, **known)


def _is_symbolic(*values: sp.Expr) -> bool:
    return any(value.is_Matrix and not is_explicit(value) for value in values)


def _product(left: sp.Expr, right: sp.Expr) -> sp.Expr:
    return sp.MatMul(left, right) if _is_symbolic(left, right) else left * right


def _with_noise(value: sp.Expr) -> sp.Expr:
    return value.xreplace({symbol("y"): sp.MatAdd(sp.MatMul(X, symbol("beta")), NOISE)})


def _for_every_noise(condition: Condition) -> Condition:
    left, sign, right = condition.relation
    return condition._replace(relation=Relation(_with_noise(left), sign, right))


class Translation:
    """The norms in `flat` are taken to be 0 along with their derivatives."""

    def __init__(self, flat: Collection[Node] = ()) -> None:
        self._values = dict.fromkeys(flat, _ZERO) if flat else VALUES
        self._flat = flat
        self._conditions: dict[Node, dict[Relation, Condition]] = {}

    def relation(self, comparison: Comparison) -> Relation:
        return Relation(self(comparison.left), SIGNS[comparison.sign], self(comparison.right))

    def facts(self, *roots: Node) -> list[Relation]:
        """What is true of the vectors that the translation brings in."""
        found = []
        for node in walk(roots):
            if node.op == "entry":
                found.append(Relation(_picker(node), "≠", _ZERO))
            elif node.op == "ones" and not node.has_fixed_size:
                ones = self(node)
                found.append(Relation(_contracted(ones, ones, 1, 1), "=", ones.rows))
        return list(dict.fromkeys(found))

    def orthogonality(self, *roots: Node) -> Iterator[tuple[Relation, Relation]]:
        """The vectors that pick two entries are orthogonal, if the size is that large."""
        pickers = {_picker(node): node.number for node in walk(roots) if node.op == "entry"}
        for first, second in itertools.combinations(pickers, 2):
            if first.rows == second.rows:
                least = sp.Integer(max(pickers[first], pickers[second]) + 1)
                inner = _contracted(first, second, 1, 1)
                yield Relation(first.rows, "≥", least), Relation(inner, "=", _ZERO)

    def conditions(self, *roots: Node) -> list[Condition]:
        """Those that the signs of the symbols do not settle."""
        return [c for c in self.all_conditions(*roots) if not c.relation.is_evident]

    def all_conditions(self, *roots: Node) -> list[Condition]:
        """Those of the inner parts come first."""
        for node in (node for node in walk(roots) if node not in self._conditions):
            found = [c for arg in node.args for c in self._conditions[arg].values()]
            if node.op == "E" and not node.noise:  # these must hold for every noise
                found = list(map(_for_every_noise, found))
            own = self._own_conditions(node)
            self._conditions[node] = {c.relation: c for c in (*found, *own)}
        return list({k: c for root in roots for k, c in self._conditions[root].items()}.values())

    def _condition(self, node: Node, subject: Node, sign: str, bound: int = 0) -> Condition:
        return Condition(node, subject, Relation(self(subject), sign, sp.Integer(bound)))

    def _own_conditions(self, node: Node) -> Iterator[Condition]:
        args = node.args
        match node.op:
            case "inv" if self(node).free_symbols:
                yield self._condition(node, Node("det", args), "≠")
            case "/":
                yield self._condition(node, args[1], "≠")
            case "sqrt":
                yield self._condition(node, args[0], "≥")
            case "E":
                yield from (self._condition(node, variance, "≥") for _, variance in node.noise)
            case "log":
                yield self._condition(node, args[0], ">")
            case "entry" if node.number > 0:
                size = Node("constant", name=args[0].shape[0])
                yield self._condition(node, size, "≥", int(node.number) + 1)
            case "**":
                exponent = self(args[1])
                if not exponent.is_integer:
                    yield self._condition(node, args[0], "≥")
                # The algebra divides by the base in a power such as p − 1.
                if not exponent.is_nonnegative or (exponent.args and exponent.has(n, p)):
                    yield self._condition(node, args[0], "≠")
            case "diff":
                yield from self._smoothness(node, args[0], is_noisy=False, seen=set())

    def _corner(self, node: Node) -> Node | None:
        """What must not be 0 for the rule that differentiates a node to apply."""
        if node.op == "**":
            exponent = self(node.args[1])
            return None if exponent.is_integer and exponent.is_positive else node.args[0]
        if node.op == "det":
            return None if node.has_fixed_size else node
        return node.args[0] if node.op in ("sqrt", "abs") and node not in self._flat else None

    def _smoothness(
        self, derivative: Node, node: Node, *, is_noisy: bool, seen: set[tuple[Node, bool]]
    ) -> Iterator[Condition]:
        if (node, is_noisy) in seen:
            return
        seen.add((node, is_noisy))
        if (is_noisy or derivative.name in node.free) and (subject := self._corner(node)):
            condition = self._condition(derivative, subject, "≠")
            yield _for_every_noise(condition) if is_noisy else condition
        is_noisy = is_noisy or (node.op == "E" and not node.noise)
        for arg in node.args:
            yield from self._smoothness(derivative, arg, is_noisy=is_noisy, seen=seen)

    def __call__(self, node: Node) -> sp.Expr:
        if node not in self._values:
            budget.check()
            value = self._translate(node, *map(self, node.args[:2]))
            self._values[node] = value.as_immutable() if is_explicit(value) else value
        return self._values[node]

    def _translate(self, node: Node, x: sp.Expr = None, y: sp.Expr = None) -> sp.Expr:
        match node.op:
            case "number":
                return sp.Rational(node.number)
            case "symbol":
                return symbol(node.symbol)
            case "constant":
                return size_expression(node.name) if node.name else VALUES[node]
            case "I" | "0" | "ones" | "unit":
                return _filled(node.op, *_dimensions(node.shape))
            case "array" if node.shape:
                return sp.Matrix(*_dimensions(node.shape), list(map(self, node.args)))
            case "named" | "array":
                return x
            case "+" | "-":
                y = y if node.op == "+" else _product(sp.S.NegativeOne, y)
                return sp.MatAdd(x, y) if _is_symbolic(x, y) else x + y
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
            case "T":
                return transposed(x) if len(node.shape) == 2 else x
            case "entry" if is_explicit(x):
                if node.number >= x.rows:
                    raise StepError(f"there is no entry {node.number}")
                return x[int(node.number), :].T if node.shape else x[int(node.number)]
            case "entry":
                unit = sp.MatMul(1 / _root(SquaredNorm(_picker(node))), _picker(node))
                return _contracted(unit, x, 1, len(node.args[0].shape))
            case "outer":
                return _product(x, transposed(y))
            case "sum":
                return sp.Sum(x, (whole(node.name), 1, y))
            case "diag":
                return Diagonal(x, y)
            case "stack":
                height = x.rows + y.rows
                upper = sp.MatMul(Orthonormal("rows", height, x.rows), x)
                return sp.MatAdd(upper, sp.MatMul(Complement("rows", height, y.rows), y))
            case "E" if node.noise:
                return calculus.mean(x, {self(v): self(variance) for v, variance in node.noise})
            case "E":
                return calculus.mean(_with_noise(x), {NOISE: symbol("sigma") ** 2})
            case "diff":
                return calculus.differentiated(x, symbol(node.symbol))
        return _explicitly(node.op, x) if is_explicit(x) else _FUNCTIONS[node.op](x)


def _picker(entry: Node) -> sp.MatrixSymbol:
    """The bases of the SVD turn the vector that picks an entry into a multiple of any vector."""
    size = entry.args[0].shape[0]
    letter = ("e" if size == "n" else "f") + "′" * int(entry.number)
    return _Picker(letter, size_expression(size), 1)


class _Picker(sp.MatrixSymbol):  # type: ignore[misc]
    """Its class keeps it apart from a lesson's vector of the same name."""


def _filled(op: str, rows: sp.Expr, columns: sp.Expr) -> sp.Expr:
    if op == "unit":
        return Unit.of(rows)
    if rows.is_Integer and columns.is_Integer:
        return {"I": sp.eye, "0": sp.zeros, "ones": sp.ones}[op](rows, columns)
    if op == "ones":
        return Ones("𝟏", rows, 1)
    return sp.Identity(rows) if op == "I" else sp.ZeroMatrix(rows, columns)


def _explicitly(op: str, matrix: sp.MatrixBase) -> sp.Expr:
    if op in ("trace", "norm2"):
        return (matrix if op == "trace" else matrix.T * matrix).trace()
    entries = DomainMatrix.from_Matrix(matrix).to_field()
    if op == "det":
        return entries.domain.to_sympy(entries.det())
    if op == "rank":
        if matrix.free_symbols:
            raise StepError("a rank depends on the values of the symbols")
        return sp.Integer(entries.rank())
    try:
        return entries.inv().to_Matrix()
    except DMNonInvertibleMatrixError:
        raise StepError("a matrix has no inverse") from None


def _root(radicand: sp.Expr) -> sp.Expr:
    return Root(radicand) if radicand.has(sp.MatrixExpr) else sp.sqrt(radicand)


def _size(value: sp.Expr) -> sp.Expr:
    return _root(value**2) if value.has(sp.MatrixExpr) or not value.is_real else sp.Abs(value)


_FUNCTIONS = {
    "norm2": SquaredNorm, "inv": sp.Inverse, "trace": sp.Trace, "det": sp.Determinant,
    "rank": Rank, "sqrt": _root, "abs": _size, "exp": sp.exp, "log": sp.log,
}  # fmt: skip


def _power(base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
    """SymPy works out a power of a number at once, however long that takes."""
    bits = max((max(abs(x.p), x.q).bit_length() for x in base.atoms(sp.Rational)), default=1)
    size = max((abs(x) for x in exponent.atoms(sp.Rational)), default=1)
    if bits * size > _MAX_BITS:
        raise TooHardError("a power is too large")
    if exponent.is_integer or not base.has(sp.MatrixExpr):
        return base**exponent
    if not exponent.is_Rational or exponent.q not in (2, 4):
        raise StepError(f"cannot work with the exponent {exponent}")
    return _power(_root(base), 2 * exponent)


def _contracted(left: sp.Expr, right: sp.Expr, left_axes: int, right_axes: int) -> sp.Expr:
    """NumPy's @."""
    if left_axes == 2:
        return _product(left, right)
    if right_axes == 2:
        return _product(transposed(right), left)
    inner = _product(transposed(left), right)
    return inner[0] if is_explicit(inner) else sp.Trace(inner)
