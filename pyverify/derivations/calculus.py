"""Terms that SymPy computes: simplified forms, derivatives, limits, roots and expectations."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from decimal import Context
from functools import lru_cache

import sympy as sp

from pyverify.derivations.facts import Fact, context, holds
from pyverify.derivations.terms import Condition, Operand, Term, built, spelled, term
from pyverify.statements.algebra import calculus
from pyverify.statements.algebra.letters import Diagonal, termwise
from pyverify.statements.algebra.words import Algebra
from pyverify.statements.errors import StepError
from pyverify.statements.writing import notation
from pyverify.statements.writing.typeset import typeset

INFINITY = term(sp.oo)
# The first letters of the names of the response and of its coordinates in the SVD.
_RESPONSES = ("y", "z")


def _each_term(value: sp.Expr, operation: Callable[[sp.Expr], sp.Expr]) -> sp.Expr:
    """Apply an operation that respects finite sums."""
    gathered = termwise(value)
    if gathered is None:
        return operation(value)
    each, (index, _, size), rest = gathered
    if not (share := sp.cancel(rest / size)).has(size):
        each, rest = each + share, sp.S.Zero
    each, rest = operation(each), operation(rest)
    return sp.Sum(each, gathered.limits) + rest if each.has(index) else size * each + rest


@lru_cache(maxsize=32)
def _multiplied_out(scalar: sp.Expr) -> tuple[sp.Expr, Algebra]:
    """A scalar's normal form, and the algebra that knows what its new symbols stand for."""
    algebra = Algebra()
    return algebra.scalar(scalar), algebra


def _is_implicit(of: Term, x: sp.Expr) -> bool:
    """Whether a term is a matrix of symbolic size, or depends on x through one."""
    if of.value.is_Matrix:
        return not isinstance(of.value, sp.MatrixBase)
    value, algebra = _multiplied_out(of.value)
    return algebra.hides(x) or any(part.has(x) for part in value.atoms(sp.Determinant))


def _in_variable(
    of: Term,
    variable: Term,
    operation: Callable[[sp.Expr], sp.Expr],
    *,
    by_term: bool = True,
) -> sp.Expr:
    """Apply an operation on functions of one variable, which no matrix may hide."""
    is_entry = isinstance(variable.value, sp.Indexed) and not of.value.has(sp.Sum, Diagonal)
    if not (is_entry or isinstance(variable.value, sp.Symbol)) or variable.value.is_integer:
        raise StepError(f"{variable} is not a real variable of {of}")
    if isinstance(of.value, sp.MatrixBase):
        return of.value.applyfunc(operation)
    if _is_implicit(of, variable.value):
        raise StepError(f"{of} is not an explicit function of {variable}")
    value, algebra = _multiplied_out(of.value)
    return algebra.restore(_each_term(value, operation) if by_term else operation(value))


def simplified(of: Term, *, given: Sequence[Fact] = (), constants_first: bool = False) -> Term:
    """SymPy's factored form of a scalar or an explicit matrix, under one sum if it has sums."""
    if isinstance(of.value, sp.MatrixBase):
        value = of.value.applyfunc(sp.factor)
    else:
        value = _each_term(context(given).normal(of.value), sp.factor)
    if constants_first and isinstance(value, sp.Sum):
        constant, varying = value.function.as_independent(*value.variables, as_Add=False)
        value = constant * sp.Sum(varying, *value.limits)
    return replace(term(value), fixed_size=of.fixed_size, conditions=of.conditions)


def _nonzero(values: Iterable[sp.Expr]) -> list[Condition]:
    return [Condition(value, "≠", _shown(value)) for value in values if not value.is_nonzero]


def _shown(value: sp.Expr) -> str:
    try:
        return typeset(value).text
    except NotImplementedError:
        raise StepError(f"{value} may be 0, and the result depends on it") from None


@spelled("diff")
def derivative(of: Term, variable: Term) -> Term:
    x = variable.value
    if isinstance(x, sp.MatrixSymbol) and x.cols == 1 and not of.value.is_Matrix:
        value = calculus.gradient(of.value, x)
    elif x.is_Symbol and not x.is_Matrix and not x.is_integer and _is_implicit(of, x):
        value = calculus.derivative(of.value, x)
    else:
        value = _in_variable(of, variable, lambda f: f.diff(x))
    # Neither |a| nor a root of a need have a derivative where a is 0.
    corners = [size.args[0] for size in of.value.atoms(sp.Abs)]
    corners += [power.base for power in of.value.atoms(sp.Pow) if not power.exp.is_integer]
    written = notation.derivative(of.written, variable.written, is_vector=x.is_Matrix)
    slope = built(value, written, of)
    inverted = (part.arg for part in of.value.atoms(sp.Determinant) if part.has(x))
    slope = slope.provided(*(Condition(m, "invertible", "a matrix") for m in inverted))
    return slope.provided(*_nonzero(corner for corner in corners if corner.has(x)))


def _refuse_outside_range(variable: Term, point: Term) -> None:
    """SymPy has used the variable's sign already, as in |λ| = λ."""
    x, value = variable.value, point.value
    if (x.is_nonnegative and not value.is_extended_nonnegative) or (
        x.is_nonpositive and not value.is_extended_negative
    ):
        raise StepError(f"{point} may be outside the range of {variable}")


def at(of: Term, variable: Term, point: Operand, name: str) -> Term:
    """The value at one point, written as `name`."""
    x, point = variable.value, term(point)
    _refuse_outside_range(variable, point)
    conditions = []
    for condition in of.conditions:
        value, kind, text = condition
        if value.has(x):
            value = value.xreplace({x: point.value})
            if value == 0 and kind != "≥":
                raise StepError(f"{of} has no value at {variable} = {point}, where {text} = 0")
            text = text.replace(str(variable), str(point.bracketed))
        conditions.append(Condition(value, kind, text))
    value = _in_variable(of, variable, lambda f: f.subs(x, point.value))
    if value.has(sp.nan, sp.zoo):
        raise StepError(f"{of} has no value at {variable} = {point}")
    result = built(value, notation.name(name), replace(of, conditions=()), point)
    return result.provided(*conditions)


@spelled("limit")
def limit(of: Term, variable: Term, point: Operand) -> Term:
    """The limit from above, or at infinity."""
    x, target = variable.value, term(point)
    _refuse_outside_range(variable, target)
    leading = []

    def approached(formula: sp.Expr) -> sp.Expr:
        # SymPy takes other symbols to be generic: it says that a/(a + λ) tends to 1.
        formula, h = sp.factor(formula), sp.Dummy(positive=True)
        near = formula.subs(x, 1 / h if target.value is sp.oo else target.value + h)
        if (denominator := sp.denom(sp.factor(near))).has(h):
            leading.append(denominator.as_leading_term(h).subs(h, 1))
        return sp.limit(formula, x, target.value)

    value = _in_variable(of, variable, approached)
    approach = f"{variable}→{target}" + ("" if target.value is sp.oo else "⁺")
    latex = rf"\lim_{{{notation.to_latex(approach)}}}"
    result = built(value, notation.operator(f"lim[{approach}]", latex, of.written), of, target)
    return result.provided(*_nonzero(leading))


def solution(of: Term, variable: Term, *, name: str) -> Term:
    """The only value that `variable` may take at which a term is 0, written as `name`."""
    x, leading = variable.value, []

    def solve(value: sp.Expr) -> sp.Expr:
        numerator = sp.numer(sp.factor(value))
        if not numerator.is_polynomial(x):
            raise StepError(f"{of} is not a rational function of {variable}")
        leading.append(sp.factor(sp.LC(numerator, x)))
        if numerator.free_symbols == {x} and x.is_positive:
            roots = [r for r in set(sp.real_roots(numerator)) if r.is_positive]
        else:
            roots = sp.solve(numerator, x, simplify=False)
        if len(roots) != 1:
            raise StepError(f"{of} has {len(roots)} roots in {variable}, not one")
        return sp.factor(roots[0])

    root = _in_variable(of, variable, solve, by_term=False)
    # An inner product has lost its notation by now, so the slope stands for the coefficient.
    text = f"d/d{variable} {of.bracketed}"
    conditions = [
        Condition(value, "≠", text if value.has(sp.Trace) else _shown(value))
        for value in map(_multiplied_out(of.value)[1].restore, leading)
        if not value.is_nonzero
    ]
    return built(root, notation.name(name), of).provided(*conditions)


def approximate_root(of: Term, variable: Term, name: str) -> Fact:
    root = solution(of, variable, name=name)
    return holds(root, "≈", rounded(root))


def summand(total: Term) -> Term:
    """Term j of a sum."""
    return term(total.value.function).provided(*total.conditions)


@spelled("E")
def expectation(of: Term, variances: Mapping[Term, Term]) -> Term:
    """The mean over uncorrelated random vectors with mean 0 and covariance variance·I."""
    random = {vector.value for vector in variances}
    letters = of.value.atoms(sp.MatrixSymbol, sp.Symbol)
    if any(letter.name.startswith(_RESPONSES) for letter in letters - random):
        raise StepError(f"{of} would treat the response as fixed; write it as Xβ + ε")
    if not letters & random:
        raise StepError(f"nothing in {of} is one of the random vectors")
    value = calculus.mean(of.value, {v.value: s.value for v, s in variances.items()})
    if of.written.text.startswith("‖") and of.written.binding == notation.Binding.POWER:
        return built(value, notation.multiply(notation.name("E"), of.written), of)
    return built(value, notation.call("E", of.written, "[]"), of)


def rounded(number: Term) -> Term:
    """A number as a decimal with four significant digits."""
    decimal = Context(prec=4).create_decimal(str(number.value.evalf(30)))
    mantissa, _, exponent = str(abs(decimal)).partition("E")
    written = notation.name(mantissa)
    if exponent:
        scale = notation.power(notation.name("10"), typeset(sp.Integer(exponent)))
        written = notation.multiply(written, scale)
    value = sp.Rational(*decimal.as_integer_ratio())
    return built(value, notation.negate(written) if value < 0 else written, number)


def evaluated(*forms: Term, given: Sequence[Fact] = ()) -> Fact:
    """Equal terms, then their value as SymPy computes it; an awkward fraction also as a decimal."""
    result = simplified(forms[-1], given=given)
    distinct = {str(form): form for form in (*forms, result)}.values()
    chain: list[Term | str] = [part for form in distinct for part in (form, "=")][:-1]
    if getattr(result.value, "is_Rational", False) and result.value.q > 30:
        chain += ["≈", rounded(result)]
    return holds(*chain, given=given)


def worked(name: Term) -> Fact:
    """A name, what it stands for, and its value."""
    return evaluated(name, name.body)


def compared(left: Term, right: Term) -> Fact:
    """Whichever of <, = and > holds between two numbers."""
    return holds(left, "=><"[int(sp.sign(left.value - right.value))], right)
