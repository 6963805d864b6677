"""Builds the trees of the language of statements with Python's operators, as on paper.

What the board shows and what SymPy checks are both made from that one tree.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias, Union

import sympy as sp

from pyverify.errors import InputError
from pyverify.limits import MAX_RESULT_DIGITS
from pyverify.statements import syntax
from pyverify.statements.algebra.letters import is_explicit, j, transposed, whole
from pyverify.statements.algebra.readback import as_node, shape_of
from pyverify.statements.algebra.translation import Translation, size_expression, symbol
from pyverify.statements.errors import StepError, TooHardError
from pyverify.statements.syntax import Node
from pyverify.statements.writing import formulas, notation
from pyverify.statements.writing.notation import Binding, Notation

Operand: TypeAlias = Union["Term", int, float]

_TOO_LONG = f"these numbers lead to fractions of over {MAX_RESULT_DIGITS} digits; use rounder ones"


@dataclass(frozen=True, eq=False, repr=False)
class Term:
    """Write terms with + − * / **, `.T` and `.inv`. A 1×1 matrix counts as a scalar."""

    node: Node

    def __post_init__(self) -> None:
        try:
            numbers = self.value.atoms(sp.Rational) if self.fixed_size else ()
        except TooHardError:
            raise InputError(_TOO_LONG) from None
        if any(max(abs(x.p), x.q) >= 10**MAX_RESULT_DIGITS for x in numbers):
            raise InputError(_TOO_LONG)

    @cached_property
    def value(self) -> sp.Expr:
        value = Translation()(self.node)
        return transposed(value) if self.node.is_row else value

    @cached_property
    def written(self) -> Notation:
        return formulas.written(self.node)

    @property
    def fixed_size(self) -> bool:
        return self.node.has_fixed_size

    def rewritten(self, written: Notation) -> "Term":
        """The same formula in another layout."""
        return Term(syntax.named("", self.node, label=written))

    def provided(self, *parts: "Term") -> "Term":
        """The same term, which has a value only where these have."""
        return Term(Node("named", (self.node, *(part.node for part in parts)), self.node.shape))

    def named(self, name: str) -> "Term":
        """The same value, written as `name`."""
        return Term(syntax.named(name, self.node, label=notation.name(name)))

    @property
    def body(self) -> "Term":
        """What a name stands for."""
        return Term(self.node.args[0]) if self.node.op == "named" and self.node.name else self

    @property
    def bracketed(self) -> "Term":
        return self.rewritten(self.written.within("(", ")"))

    def _raised(self, value: "Term", exponent: str) -> "Term":
        return value.rewritten(notation.power(self.written, notation.name(exponent)))

    @property
    def T(self) -> "Term":
        return Term(syntax.transpose(self.node)) if self.node.shape else self._raised(self, "T")

    @property
    def inv(self) -> "Term":
        if self.node.shape:
            _require_square(self, "an inverse")
        if not self.value.free_symbols and determinant(self).value == 0:
            raise InputError(f"{self} has no inverse with these numbers; use lam > 0")
        if not self.node.shape:
            return self._raised(1 / self, "−1")
        return Term(Node("inv", (self.node,), self.node.shape))

    def _joined(self, op: str, other: "Term") -> "Term":
        if shape(self) != shape(other):
            raise StepError(f"{self} and {other} have different shapes, and cannot be added")
        return Term(Node(op, (self.node, other.node), self.node.shape))

    def __add__(self, other: Operand) -> "Term":
        return self._joined("+", term(other))

    def __sub__(self, other: Operand) -> "Term":
        return self._joined("-", term(other))

    def __mul__(self, other: Operand) -> "Term":
        other = term(other)
        if self.node.shape and other.node.shape and shape(self)[1] != shape(other)[0]:
            raise StepError(f"the shapes of {self} and {other} do not fit in a product")
        return Term(syntax.product(self.node, other.node))

    def __truediv__(self, other: Operand) -> "Term":
        return Term(Node("/", (self.node, _scalar(term(other), "a divisor")), self.node.shape))

    def __pow__(self, other: Operand) -> "Term":
        exponent = _scalar(other := term(other), "a power")
        if not self.node.shape:
            return Term(Node("**", (self.node, exponent)))
        _require_square(self, "a power")
        if not other.value.is_Integer:
            raise StepError(f"a matrix has only whole powers, and {other} is not one")
        power = base = self.inv if other.value < 0 else self
        for _ in range(abs(other.value) - 1):
            power *= base
        power = power if other.value else identity(shape(self)[0])
        return power.rewritten(notation.power(self.written, other.written))

    def __neg__(self) -> "Term":
        return Term(Node("neg", (self.node,), self.node.shape))

    def __abs__(self) -> "Term":
        return Term(Node("abs", (_scalar(self, "what is between bars"),)))

    def __radd__(self, other: int) -> "Term":
        return term(other) + self

    def __rsub__(self, other: int) -> "Term":
        return term(other) - self

    def __rmul__(self, other: int) -> "Term":
        return term(other) * self

    def __rtruediv__(self, other: int) -> "Term":
        return term(other) / self

    def __repr__(self) -> str:
        return self.written.text

    def _repr_latex_(self) -> str:
        return self.written._repr_latex_()


def _scalar(of: Term, role: str) -> Node:
    if of.node.shape:
        raise StepError(f"{role} must be a number, and {of} is a matrix")
    return of.node


def _require_square(of: Term, what: str) -> None:
    if len(set(shape(of))) > 1:
        raise StepError(f"{of} is not square, and so cannot have {what}")


def term(value: "Operand | sp.Expr") -> Term:
    """A number or a SymPy formula, written as it is."""
    if isinstance(value, Term):
        return value
    value = sp.Rational(str(value)) if isinstance(value, float) else sp.sympify(value, strict=True)
    return Term(as_node(value))


def _declared(value: sp.Expr) -> Term:
    """A symbol, with just the assumptions that the language can hold."""
    declared = as_node(value).symbol
    if symbol(declared).assumptions0 != value.assumptions0:
        raise StepError(f"{value} can be given a sign, or be a whole number, and nothing else")
    return Term(syntax.symbol_node(declared))


def scalar(name: str, **assumptions: bool) -> Term:
    return _declared(sp.Symbol(name, real=True, **assumptions))


def indexed(name: str, index: sp.Symbol = j, **assumptions: bool) -> Term:
    return _declared(sp.IndexedBase(name, real=True, **assumptions)[index])


def matrix(name: str, rows: Term, columns: Operand = 1, kind: type = sp.MatrixSymbol) -> Term:
    """A matrix, or by default a vector, of any size."""
    height, width = term(rows).value, term(columns).value
    if height == 1:
        return scalar(name) if width == 1 else term(kind(name, width, 1)).T.named(name)
    return term(kind(name, height, width))


def explicit(entries: Sequence[object]) -> Term:
    """A matrix from its rows, or a vector from its entries."""
    return term(sp.ImmutableMatrix(entries))


def entries(vector: Term) -> list[Term]:
    """The entries of an explicit vector."""
    return [term(value).provided(vector) for value in as_matrix(vector)]


def as_matrix(numbers: Term) -> sp.ImmutableMatrix:
    return sp.ImmutableMatrix(numbers.value if numbers.value.is_Matrix else [numbers.value])


def shape(of: Term) -> tuple[sp.Expr, sp.Expr]:
    rows, columns = map(size_expression, of.node.dimensions)
    return rows, columns


def identity(size: sp.Expr) -> Term:
    return explicit([1]).named("I") if size == 1 else term(sp.Identity(size))


def zeros(size: sp.Expr) -> Term:
    return explicit([0]) if size == 1 else term(sp.ZeroMatrix(size, 1))


def norm2(vector: Term) -> Term:
    """The squared Euclidean norm."""
    if vector.node.shape:
        return Term(Node("norm2", (vector.node,)))
    return (vector**2).rewritten(formulas.written(Node("norm2", (vector.node,))))


def _of_square(op: str, square: Term, word: str) -> Term:
    """A single letter needs no brackets, as in tr H."""
    _require_square(square, f"a {op}")
    node = Node(op, (square.node,))
    is_single = square.written.binding >= Binding.POWER
    written = notation.name(f"{word} {square}") if is_single else formulas.written(node)
    return (Term(node) if square.node.shape else square).rewritten(written)


def trace(square: Term) -> Term:
    return _of_square("trace", square, "tr")


def determinant(square: Term) -> Term:
    return _of_square("det", square, "det")


def sup_norm2(vector: Term) -> Term:
    """The square of the largest entry of an explicit vector."""
    norm = vector.written.within("‖", "‖")
    written = Notation(f"{norm.text}∞²", rf"{norm.latex}_{{\infty}}^{{2}}", Binding.POWER)
    largest = term(max(entry**2 for entry in as_matrix(vector))).provided(vector)
    return Term(syntax.named("sup_norm2", largest.node, vector.node, label=written))


def _over_index(op: str, each: Term, size: Term, index: sp.Symbol, axes: int) -> Term:
    if not (size.value.is_integer and (size.value + 1).is_positive is not False):
        raise StepError(f"{size} is not a number of terms")
    parts = _scalar(each, "each term"), size.node
    return Term(Node(op, parts, shape_of(size.value, size.value) * axes, str(index)))


def diagonal(entry: Term, size: Term) -> Term:
    """The diagonal matrix with this entry j."""
    if size.value == 1:
        raise StepError("a 1×1 matrix is a number; write the number")
    return _over_index("diag", entry, size, j, 1)


def total(summand: Term, size: Term, index: sp.Symbol = j) -> Term:
    """The sum from index = 1 to `size`."""
    return _over_index("sum", summand, term(size), whole(str(index)), 0)


def stack(top: Term, bottom: Term) -> Term:
    """One matrix over another."""
    if shape(top)[1] != shape(bottom)[1]:
        raise StepError(f"{top} and {bottom} have different widths, and cannot be stacked")
    size = shape_of(shape(top)[0] + shape(bottom)[0], shape(top)[1])
    node = Node("stack", (top.node, bottom.node), size)
    if all(is_explicit(part.value) or not part.node.shape for part in (top, bottom)):
        joined = term(as_matrix(top).col_join(as_matrix(bottom))).provided(top, bottom)
        return joined.rewritten(formulas.written(node))
    if 1 in (shape(top)[0], shape(bottom)[0]):
        raise StepError("a single row cannot be stacked with a matrix of any size")
    return Term(node)


def sqrt(operand: Term) -> Term:
    return Term(Node("sqrt", (_scalar(operand, "what has a root"),)))


def exp(operand: Term) -> Term:
    return Term(Node("exp", (_scalar(operand, "an exponent"),)))


def log(operand: Term) -> Term:
    return Term(Node("log", (_scalar(operand, "what has a logarithm"),)))


def applied(function: str, argument: Operand, result: Term) -> Term:
    """`result`, written as function(argument)."""
    return Term(syntax.named(function, result.node, term(argument).node))


def added(terms: Sequence[Term]) -> Term:
    """A sum with each of its terms written out, which fixes how many there are."""
    first, *others = terms
    for other in others:
        size = other.written.negated
        layout = size and notation.add(first.written, "−", size)
        first = (first + other).rewritten(layout) if layout else first + other
    return first.provided(explicit([len(terms)]))
