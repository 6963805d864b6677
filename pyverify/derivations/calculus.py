"""Terms that SymPy computes: simplified forms, derivatives, limits, roots and expectations."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from decimal import Context
from functools import lru_cache
from itertools import chain

import sympy as sp

from pyverify.derivations.facts import Fact, holds, knowledge
from pyverify.derivations.terms import Operand, Term, explicit, log, sqrt, term
from pyverify.statements import syntax
from pyverify.statements.algebra.letters import Diagonal, is_explicit, termwise
from pyverify.statements.algebra.prover import Relation
from pyverify.statements.algebra.rewriting import Rewriting
from pyverify.statements.algebra.translation import Translation
from pyverify.statements.algebra.words import Algebra
from pyverify.statements.errors import StepError
from pyverify.statements.writing import notation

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


@lru_cache(maxsize=32)
def _multiplied_out(scalar: sp.Expr) -> tuple[sp.Expr, Algebra]:
    """A scalar's normal form, and the algebra that knows what its new symbols stand for."""
    rewriting = Rewriting()
    return rewriting.normal(scalar), rewriting.algebra


def _is_implicit(of: Term, x: sp.Expr) -> bool:
    """Whether a term is a matrix of symbolic size, or depends on x through one."""
    if of.value.is_Matrix:
        return not is_explicit(of.value)
    value, algebra = _multiplied_out(of.value)
    return algebra.hides(x) or any(part.has(x) for part in value.atoms(sp.MatrixExpr))


def _symbol(variable: Term) -> syntax.Symbol:
    node = term(variable.value).node
    if node.op != "symbol" or node.symbol.kind or len(node.shape) > 1:
        raise StepError(f"{variable} is not a real variable")
    return node.symbol


def _in_variable(
    of: Term,
    variable: Term,
    operation: Callable[[sp.Expr], sp.Expr],
    *,
    by_term: bool = True,
) -> sp.Expr:
    """Apply an operation on functions of one variable, which no matrix may hide."""
    symbol = _symbol(variable)
    if symbol.shape or (symbol.subscript and of.value.has(sp.Sum, Diagonal, sp.MatrixSymbol)):
        raise StepError(f"{variable} is not a real variable of {of}")
    if is_explicit(of.value):
        return of.value.applyfunc(operation)
    if _is_implicit(of, variable.value):
        raise StepError(f"{of} is not an explicit function of {variable}")
    value, algebra = _multiplied_out(of.value)
    return algebra.restore(_each_term(value, operation) if by_term else operation(value))


def simplified(of: Term, *, given: Sequence[Fact] = (), constants_first: bool = False) -> Term:
    """SymPy's factored form of a scalar or an explicit matrix, under one sum if it has sums."""
    if of.value.is_Matrix:
        if not is_explicit(of.value):
            raise StepError(f"{of} is neither a number nor an explicit matrix")
        return term(of.value.applyfunc(sp.factor)).provided(of)
    rewriting = knowledge(given, [of]).rewriting
    value = _each_term(rewriting.normal(of.value), sp.factor)
    if constants_first and isinstance(value, sp.Sum):
        constant, varying = value.function.as_independent(*value.variables, as_Add=False)
        value = constant * sp.Sum(varying, *value.limits)
    return term(rewriting.algebra.restore(value)).provided(of)


def _reciprocals(values: Iterable[sp.Expr]) -> list[Term]:
    """Terms that have a value just where these are not 0."""
    return [1 / term(value) for value in values if not value.is_nonzero]


def derivative(of: Term, variable: Term) -> Term:
    symbol = _symbol(variable)
    if symbol.shape and (len(of.node.shape) > 1 or of.node.is_row):
        raise StepError(f"only a number or a column has a derivative by the vector {variable}")
    return _worked_out(syntax.derivative(of.node, symbol))


def _worked_out(node: syntax.Node) -> Term:
    """So that what cannot be done is refused on the line that asks for it."""
    Translation()(node)
    return Term(node)


def _refuse_outside_range(variable: Term, point: Term) -> None:
    """SymPy has used the variable's sign already, as in |λ| = λ."""
    x, value = variable.value, point.value
    if (x.is_nonnegative and not value.is_extended_nonnegative) or (
        x.is_nonpositive and not value.is_extended_negative
    ):
        raise StepError(f"{point} may be outside the range of {variable}")


def _needs_at(of: Term, variable: Term, point: sp.Expr) -> Iterator[Term]:
    """Terms that have values just where `of` has one at the point."""
    x = variable.value
    for _, subject, (left, sign, right) in Translation().all_conditions(of.node):
        if isinstance(left, sp.Determinant):
            yield term(left.arg.xreplace({x: point})).inv
            continue
        gap = (left - right).xreplace({x: point})
        if gap.has(sp.nan, sp.zoo) or (gap == 0 and sign != "≥"):
            place = f"{variable} = {term(point)}"
            raise StepError(f"{of} has no value at {place}, where {Term(subject)} = 0")
        if not Relation(gap, sign, sp.S.Zero).is_evident:
            there = term(gap) if left.has(x) or right else Term(subject)
            yield 1 / there if sign == "≠" else sqrt(there) if sign == "≥" else log(there)
    if of.fixed_size:
        yield explicit([1])


def at(of: Term, variable: Term, point: Operand, name: str) -> Term:
    """The value at one point, written as `name`."""
    _refuse_outside_range(variable, point := term(point))
    needs = list(_needs_at(of, variable, point.value))
    value = _in_variable(of, variable, lambda f: f.subs(variable.value, point.value))
    if value.has(sp.nan, sp.zoo):
        raise StepError(f"{of} has no value at {variable} = {point}")
    return term(value).provided(point, *needs).named(name)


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

    try:
        value = _in_variable(of, variable, approached)
    except (sp.PoleError, NotImplementedError):  # such as where it depends on a sign
        value = sp.nan
    if value.has(sp.oo, -sp.oo, sp.zoo, sp.nan, sp.Limit, sp.AccumBounds):
        raise StepError(f"SymPy found no finite limit of {of}")
    approach = f"{variable}→{target}" + ("" if target.value is sp.oo else "⁺")
    latex = rf"\lim_{{{notation.to_latex(approach)}}}"
    result = term(value).provided(of, *_reciprocals(leading))
    label = notation.operator(f"lim[{approach}]", latex, of.written)
    return Term(
        syntax.named("limit", result.node, of.node, variable.node, target.node, label=label)
    )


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
    coefficients = map(_multiplied_out(of.value)[1].restore, leading)
    # An inner product has lost its notation by now, so the slope stands for the coefficient.
    needs = (
        [1 / derivative(of.bracketed, variable)] if value.has(sp.Trace) else _reciprocals([value])
        for value in coefficients
    )
    parts = chain(_needs_at(of, variable, root), *needs)
    return term(root).provided(*parts).named(name)


def approximate_root(of: Term, variable: Term, name: str) -> Fact:
    root = solution(of, variable, name=name)
    return holds(root, "≈", rounded(root))


def summand(total: Term) -> Term:
    """Term j of a sum."""
    return term(total.value.function).provided(total)


def expectation(of: Term, variances: Mapping[Term, Term]) -> Term:
    """The mean over uncorrelated random vectors with mean 0 and covariance variance·I."""
    noise = [(term(vector.value).node, term(size).node) for vector, size in variances.items()]
    if any(vector.op != "symbol" or vector.symbol.kind or vector.shape[1:] for vector, _ in noise):
        raise StepError("what is random must be a vector with a letter of its own")
    node = syntax.mean(of.node, noise)
    if not any(vector.name in of.node.free for vector, _ in noise):
        raise StepError(f"nothing in {of} is one of the random vectors")
    if of.node.op == "norm2":
        return _worked_out(node).rewritten(notation.multiply(notation.name("E"), of.written))
    return _worked_out(node)


def rounded(number: Term) -> Term:
    """A number as a decimal with four significant digits."""
    decimal = Context(prec=4).create_decimal(str(number.value.evalf(30)))
    mantissa, _, exponent = str(abs(decimal)).partition("E")
    written = notation.name(mantissa)
    if exponent:
        scale = notation.power(notation.name("10"), term(int(exponent)).written)
        written = notation.multiply(written, scale)
    value = term(sp.Rational(*decimal.as_integer_ratio())).provided(number)
    return value.rewritten(notation.negate(written) if decimal < 0 else written)


def evaluated(*forms: Term, given: Sequence[Fact] = ()) -> Fact:
    """Equal terms, then their value as SymPy computes it; an awkward fraction also as a decimal."""
    result = simplified(forms[-1], given=given)
    distinct = {str(form): form for form in (*forms, result)}.values()
    links: list[Term | str] = [part for form in distinct for part in (form, "=")][:-1]
    if getattr(result.value, "is_Rational", False) and result.value.q > 30:
        links += ["≈", rounded(result)]
    return holds(*links, given=given)


def worked(name: Term) -> Fact:
    """A name, what it stands for, and its value."""
    return evaluated(name, name.body)


def compared(left: Term, right: Term) -> Fact:
    """Whichever of <, = and > holds between two numbers."""
    return holds(left, "=><"[int(sp.sign(left.value - right.value))], right)
