"""A term is a SymPy value with the way it is written. Each operator builds both together, so
what the board shows is what SymPy checks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar, Union, cast

import sympy as sp
from sympy.polys.matrices import DomainMatrix
from sympy.polys.matrices.exceptions import DMNonInvertibleMatrixError

from pyverify.errors import InputError
from pyverify.statements.algebra.letters import Complement, Diagonal, Orthonormal, SquaredNorm, j
from pyverify.statements.errors import StepError
from pyverify.statements.writing import notation
from pyverify.statements.writing.notation import Binding, Notation
from pyverify.statements.writing.typeset import typeset

Operand: TypeAlias = Union["Term", int, float]

_TOO_LONG = 10**250


class Condition(NamedTuple):
    """What must hold of a part of a term for the term to have a value.

    Conditions are kept beside the value because SymPy forgets them: it turns a/a into 1.
    """

    value: sp.Expr
    kind: Literal["invertible", "≠", "≥"]
    text: str


class Origin(NamedTuple):
    """The operation that made a term, by its name in a notebook's statements."""

    operation: str
    operands: tuple["Term", ...]
    repeat: Callable[..., "Term"] | None
    """Does it again, with other operands."""
    written: Notation


Operation = TypeVar("Operation", bound=Callable[..., "Term"])


def spelled(name: str) -> Callable[[Operation], Operation]:
    """Have the results of an operation remember it. Its terms come before its other arguments."""

    def decorate(operation: Operation) -> Operation:
        @wraps(operation)
        def remembering(*arguments: Any, **options: Any) -> "Term":
            result = operation(*arguments, **options)
            operands = tuple(term(a) for a in arguments if isinstance(a, Term | int | float))

            def repeat(*others: "Term") -> "Term":
                return remembering(*others, *arguments[len(operands) :], **options)

            return replace(result, made=Origin(name, operands, repeat, result.written))

        return cast(Operation, remembering)

    return decorate


@dataclass(frozen=True, eq=False, repr=False)
class Term:
    """Write terms with + − * / **, `.T` and `.inv`. A 1×1 matrix counts as a scalar."""

    value: sp.Expr
    written: Notation
    fixed_size: bool = False
    meaning: "Term | None" = None
    conditions: tuple[Condition, ...] = ()
    made: Origin | None = None

    @property
    def origin(self) -> Origin | None:
        """How the term was made, unless it has been given a name since."""
        return self.made if self.made and self.made.written is self.written else None

    def rewritten(self, written: Notation) -> "Term":
        """The same formula in another layout."""
        made = self.origin and self.origin._replace(written=written)
        return replace(self, written=written, made=made)

    def provided(self, *conditions: Condition) -> "Term":
        """The same term, which has a value only under these further conditions."""
        return replace(self, conditions=tuple(dict.fromkeys((*self.conditions, *conditions))))

    def named(self, name: str) -> "Term":
        """The same value, written as `name`."""
        return replace(self, written=notation.name(name), meaning=self)

    @property
    def body(self) -> "Term":
        """What a name stands for."""
        return self.meaning or self

    @property
    def bracketed(self) -> "Term":
        return self.rewritten(self.written.within("(", ")"))

    @property
    @spelled(".T")
    def T(self) -> "Term":
        value = self.value.T if _explicit(self.value) else self.value
        if isinstance(value, sp.MatrixExpr) and not _explicit(value):
            value = sp.Transpose(value)
        return built(value, notation.power(self.written, notation.name("T")), self)

    @property
    @spelled("inv")
    def inv(self) -> "Term":
        if _symbolic(self.value):
            value = sp.Inverse(self.value)
        else:
            try:
                value = DomainMatrix.from_Matrix(as_matrix(self)).to_field().inv().to_Matrix()
            except DMNonInvertibleMatrixError:
                raise InputError(f"{self} has no inverse with these numbers; use lam > 0") from None
        inverse = built(value, notation.power(self.written, typeset(sp.S.NegativeOne)), self)
        return inverse.provided(*_unless_constant(self, "invertible"))

    @spelled("+")
    def __add__(self, other: Operand) -> "Term":
        other = term(other)
        written = notation.add(self.written, "+", other.written)
        return built(_plus(self.value, other.value), written, self, other)

    @spelled("-")
    def __sub__(self, other: Operand) -> "Term":
        other = term(other)
        written = notation.add(self.written, "−", other.written)
        return built(_plus(self.value, (-other).value), written, self, other)

    @spelled("*")
    def __mul__(self, other: Operand) -> "Term":
        other = term(other)
        written = notation.multiply(self.written, other.written)
        return built(_times(self.value, other.value), written, self, other)

    @spelled("/")
    def __truediv__(self, other: Operand) -> "Term":
        other = term(other)
        written = notation.divide(self.written, other.written)
        quotient = built(_times(self.value, 1 / _scalar(other, "a divisor")), written, self, other)
        return quotient.provided(*_unless_constant(other, "≠"))

    @spelled("**")
    def __pow__(self, other: Operand) -> "Term":
        other = term(other)
        exponent, written = _scalar(other, "a power"), notation.power(self.written, other.written)
        if not self.value.is_Matrix:
            power = built(self.value**exponent, written, self, other)
            if not exponent.is_integer:
                power = power.provided(*_unless_constant(self, "≥"))
            if not exponent.is_nonnegative:
                power = power.provided(*_unless_constant(self, "≠"))
            return power
        if not exponent.is_Integer or self.value.rows != self.value.cols:
            raise StepError(f"{written.text}: only whole powers of square matrices are defined")
        base = self.inv if exponent < 0 else self
        if _explicit(base.value):
            return built(base.value ** abs(exponent), written, base)
        factors = [base.value] * abs(exponent) or [sp.Identity(base.value.rows)]
        return built(sp.MatMul(*factors), written, base)

    @spelled("neg")
    def __neg__(self) -> "Term":
        return built(_times(sp.S.NegativeOne, self.value), notation.negate(self.written), self)

    @spelled("abs")
    def __abs__(self) -> "Term":
        return built(
            sp.Abs(_scalar(self, "what is between bars")), self.written.within("|", "|"), self
        )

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


def _explicit(value: sp.Expr) -> bool:
    return isinstance(value, sp.MatrixBase)


def _scalar(of: Term, role: str) -> sp.Expr:
    if of.value.is_Matrix:
        raise StepError(f"{role} must be a number, and {of} is a matrix")
    return of.value


def _unless_constant(part: Term, kind: Literal["invertible", "≠", "≥"]) -> list[Condition]:
    value = part.value
    if value.is_Matrix:
        needed = bool(value.free_symbols)
    else:
        needed = not (value.is_number and (value.is_nonnegative if kind == "≥" else value != 0))
    return [Condition(value, kind, str(part))] if needed else []


def _symbolic(*values: sp.Expr) -> bool:
    return any(value.is_Matrix and not _explicit(value) for value in values)


def _plus(left: sp.Expr, right: sp.Expr) -> sp.Expr:
    return sp.MatAdd(left, right) if _symbolic(left, right) else left + right


def _times(left: sp.Expr, right: sp.Expr) -> sp.Expr:
    return sp.MatMul(left, right) if _symbolic(left, right) else left * right


def built(value: sp.Expr, written: Notation, *parts: Term) -> Term:
    """A term made from `parts`."""
    fixed_size = _explicit(value) or any(part.fixed_size for part in parts)
    if fixed_size and any(max(abs(x.p), x.q) >= _TOO_LONG for x in value.atoms(sp.Rational)):
        raise InputError("these numbers lead to fractions of over 250 digits; use rounder ones")
    if _explicit(value):
        value = value[0] if value.shape == (1, 1) else value.as_immutable()
    elif value.is_Matrix and value.shape == (1, 1):
        value = sp.Trace(value)
    conditions = (condition for part in parts for condition in part.conditions)
    return Term(value, written, fixed_size).provided(*conditions)


def term(value: "Operand | sp.Expr") -> Term:
    """A number, an explicit matrix or a scalar formula, written as it is."""
    if isinstance(value, Term):
        return value
    value = sp.Rational(str(value)) if isinstance(value, float) else sp.sympify(value, strict=True)
    written = typeset(value[0] if _explicit(value) and len(value) == 1 else value)
    return replace(built(value, written), made=Origin("value", (), None, written))


def scalar(name: str, **assumptions: bool) -> Term:
    return term(sp.Symbol(name, real=True, **assumptions))


def indexed(name: str, index: sp.Symbol = j, **assumptions: bool) -> Term:
    return term(sp.IndexedBase(name, real=True, **assumptions)[index])


def matrix(name: str, rows: Term, columns: Operand = 1, kind: type = sp.MatrixSymbol) -> Term:
    """A matrix, or by default a vector, of any size."""
    return Term(kind(name, rows.value, term(columns).value), notation.name(name))


def explicit(entries: Sequence[object]) -> Term:
    """A matrix from its rows, or a vector from its entries."""
    return term(sp.ImmutableMatrix(entries))


def entries(vector: Term) -> list[Term]:
    """The entries of an explicit vector."""
    return [
        replace(term(value), fixed_size=vector.fixed_size, conditions=vector.conditions)
        for value in as_matrix(vector)
    ]


def as_matrix(numbers: Term) -> sp.ImmutableMatrix:
    return sp.ImmutableMatrix(numbers.value if numbers.value.is_Matrix else [numbers.value])


def shape(of: Term) -> tuple[sp.Expr, sp.Expr]:
    rows, columns = of.value.shape if of.value.is_Matrix else (1, 1)
    return sp.sympify(rows), sp.sympify(columns)


def identity(size: sp.Expr) -> Term:
    return built(sp.eye(size) if size.is_Integer else sp.Identity(size), notation.name("I"))


def zeros(size: sp.Expr) -> Term:
    return built(
        sp.zeros(size, 1) if size.is_Integer else sp.ZeroMatrix(size, 1), typeset(sp.S.Zero)
    )


@spelled("norm2")
def norm2(vector: Term) -> Term:
    """The squared Euclidean norm."""
    value = SquaredNorm(vector.value) if _symbolic(vector.value) else (vector.T * vector).value
    return built(value, notation.power(vector.written.within("‖", "‖"), notation.name("2")), vector)


@spelled("trace")
def trace(square: Term) -> Term:
    value = sp.Trace(square.value) if _symbolic(square.value) else as_matrix(square).trace()
    if square.written.binding < Binding.POWER:
        return built(value, notation.call("tr", square.written), square)
    return built(value, notation.name(f"tr {square}"), square)


@spelled("sup_norm2")
def sup_norm2(vector: Term) -> Term:
    """The square of the largest entry of an explicit vector."""
    norm = vector.written.within("‖", "‖")
    written = Notation(f"{norm.text}∞²", rf"{norm.latex}_{{\infty}}^{{2}}", Binding.POWER)
    return built(max(entry**2 for entry in as_matrix(vector)), written, vector)


@spelled("det")
def determinant(square: Term) -> Term:
    if _symbolic(square.value):
        value = sp.Determinant(square.value)
    else:
        numbers = DomainMatrix.from_Matrix(as_matrix(square)).to_field()
        value = numbers.domain.to_sympy(numbers.det())
    if square.written.binding < Binding.POWER:
        return built(value, notation.call("det", square.written), square)
    return built(value, notation.name(f"det {square}"), square)


@spelled("diag")
def diagonal(entry: Term, size: Term) -> Term:
    """The diagonal matrix with this entry j."""
    return built(Diagonal(entry.value, size.value), notation.call("diag", entry.written), entry)


@spelled("sum")
def total(summand: Term, size: Term, index: sp.Symbol = j) -> Term:
    """The sum from index = 1 to `size`."""
    written = notation.summation(str(index), str(size), summand.written)
    return built(sp.Sum(summand.value, (index, 1, size.value)), written, summand)


@spelled("stack")
def stack(top: Term, bottom: Term) -> Term:
    """One matrix over another."""
    written = notation.grid([[top.written], [bottom.written]])
    written = replace(written, text=f"[{top}; {bottom}]")
    if not _symbolic(top.value, bottom.value):
        return built(as_matrix(top).col_join(as_matrix(bottom)), written, top, bottom)
    height = top.value.rows + bottom.value.rows
    upper = sp.MatMul(Orthonormal("rows", height, top.value.rows), top.value)
    lower = sp.MatMul(Complement("rows", height, bottom.value.rows), bottom.value)
    return built(sp.MatAdd(upper, lower), written, top, bottom)


@spelled("sqrt")
def sqrt(operand: Term) -> Term:
    return replace(operand ** term(sp.S.Half), written=notation.root(operand.written))


@spelled("exp")
def exp(operand: Term) -> Term:
    value = sp.exp(_scalar(operand, "an exponent"))
    return built(value, notation.call("exp", operand.written), operand)


@spelled("log")
def log(operand: Term) -> Term:
    if not _scalar(operand, "what has a logarithm").is_positive:
        raise StepError(f"{operand} may not be positive, and then has no logarithm")
    return built(sp.log(operand.value), notation.call("log", operand.written), operand)


def applied(function: str, argument: Operand, result: Term) -> Term:
    """`result`, written as function(argument)."""
    written = notation.call(function, term(argument).written)
    made = Origin(f"{function}()", (term(argument),), None, written)
    return replace(result, written=written, meaning=result, made=made)


def added(terms: Sequence[Term]) -> Term:
    """A sum with each of its terms written out."""
    first, *others = terms
    for other in others:
        size = other.written.negated
        first = first - (-other).rewritten(size) if size else first + other
    return replace(first, fixed_size=True)
