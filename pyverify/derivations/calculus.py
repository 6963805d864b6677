"""Terms that SymPy computes: simplified forms, derivatives, limits, roots and expectations."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from decimal import Context

import sympy as sp

from pyverify.derivations import notation
from pyverify.derivations.algebra import Algebra
from pyverify.derivations.errors import StepError
from pyverify.derivations.facts import Fact, context, holds
from pyverify.derivations.letters import termwise
from pyverify.derivations.terms import Operand, Term, built, term
from pyverify.derivations.typeset import typeset

INFINITY = term(sp.oo)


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


def _in_variable(
    of: Term, variable: Term, operation: Callable[[sp.Expr], sp.Expr], *, by_term: bool = True
) -> sp.Expr:
    """Apply an operation on functions of one variable, which no matrix may hide."""
    if isinstance(of.value, sp.MatrixBase):
        return of.value.applyfunc(operation)
    algebra = Algebra()
    value = of.value if of.value.is_Matrix else algebra.scalar(of.value)
    if value.is_Matrix or algebra.hides(variable.value):
        raise StepError(f"{of} is not an explicit function of {variable}")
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
    return replace(term(value), fixed_size=of.fixed_size)


def derivative(of: Term, variable: Term) -> Term:
    value = _in_variable(of, variable, lambda f: f.diff(variable.value))
    latex = rf"\frac{{d}}{{d{variable.written.latex}}}"
    return built(value, notation.operator(f"d/d{variable}", latex, of.written), of)


def _value_at(formula: sp.Expr, variable: sp.Symbol, point: sp.Expr) -> sp.Expr:
    value = formula.subs(variable, point)
    if value.has(sp.nan, sp.zoo):  # a factor may cancel
        value = sp.factor(formula).subs(variable, point)
    return value


def at(of: Term, variable: Term, point: Operand, name: str) -> Term:
    """The value at one point, written as `name`."""
    value = _in_variable(of, variable, lambda f: _value_at(f, variable.value, term(point).value))
    return built(value, notation.name(name), of)


def limit(of: Term, variable: Term, point: Operand) -> Term:
    """The limit from above, or at infinity."""
    target = term(point)
    value = _in_variable(
        of, variable, lambda f: sp.limit(sp.factor(f), variable.value, target.value)
    )
    approach = f"{variable}→{target}" + ("" if target is INFINITY else "⁺")
    latex = rf"\lim_{{{notation.to_latex(approach)}}}"
    return built(value, notation.operator(f"lim[{approach}]", latex, of.written), of)


def solution(of: Term, variable: Term, *, name: str) -> Term:
    """The only value that `variable` may take at which a term is 0, written as `name`."""

    def solve(value: sp.Expr) -> sp.Expr:
        numerator = sp.numer(sp.factor(value))
        if numerator.free_symbols == {variable.value} and variable.value.is_positive:
            roots = [r for r in set(sp.real_roots(numerator)) if r.is_positive]
        else:
            roots = sp.solve(numerator, variable.value, simplify=False)
        if len(roots) != 1:
            raise StepError(f"{of} has {len(roots)} roots in {variable}, not one")
        return sp.factor(roots[0])

    return built(_in_variable(of, variable, solve, by_term=False), notation.name(name), of)


def approximate_root(of: Term, variable: Term, name: str) -> Fact:
    root = solution(of, variable, name=name)
    return holds(root, "≈", rounded(root))


def summand(total: Term) -> Term:
    """Term j of a sum."""
    return term(total.value.function)


def expectation(of: Term, variances: Mapping[Term, Term]) -> Term:
    """The mean over uncorrelated random vectors with mean 0 and covariance variance·I."""
    value = Algebra().expectation(of.value, {v.value: s.value for v, s in variances.items()})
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
