"""Derivatives, gradients and means of matrix formulas whose sizes are symbols."""

from collections.abc import Iterator, Mapping
from functools import reduce
from typing import NamedTuple

import sympy as sp

from pyverify.statements import budget
from pyverify.statements.algebra.letters import (
    Diagonal,
    Rank,
    SquaredNorm,
    is_explicit,
    matrix_factors,
    transposed,
)
from pyverify.statements.errors import StepError

Chain = tuple[sp.MatrixExpr, ...]


def _refuse_aliases(value: sp.Expr, x: sp.Expr) -> None:
    """SymPy does not know that zⱼ is an entry of z, nor that a sum over j has it as one term."""
    if isinstance(x, sp.Indexed):
        others = (e for e in value.atoms(sp.Indexed) if e.base.name == x.base.name and e != x)
        is_hidden = value.has(sp.Sum, sp.MatrixExpr) or any(others)
    else:
        is_hidden = x.is_Matrix and any(e.base.name == x.name for e in value.atoms(sp.Indexed))
    if is_hidden:
        raise StepError(f"a formula depends on {x} through its entries, or through a sum")


def differentiated(value: sp.Expr, x: sp.Expr) -> sp.Expr:
    """The derivative, gradient or Jacobian."""
    _refuse_aliases(value, x)
    if not x.is_Matrix:
        return derivative(value, x)
    if is_explicit(value):
        raise StepError(f"cannot differentiate {value}")
    return jacobian(value, x) if value.is_Matrix else gradient(value, x)


def _chain_rule(scalar: sp.Expr, x: sp.Expr) -> tuple[sp.Expr, list[tuple[sp.Expr, sp.Expr]]]:
    """The partial derivative by x, and that by each function of a matrix that depends on x."""
    kinds = sp.Trace, SquaredNorm, sp.Determinant, Rank
    stand_ins = {part: sp.Dummy() for part in scalar.atoms(*kinds)}
    outer, back = scalar.xreplace(stand_ins), {v: k for k, v in stand_ins.items()}
    inner = [part for part, symbol in stand_ins.items() if outer.has(symbol) and part.has(x)]
    if any(isinstance(part, Rank) or outer.has(sp.Sum) for part in inner):
        raise StepError(f"cannot differentiate {scalar}")

    def partial(by: sp.Expr) -> sp.Expr:
        return outer.diff(by).replace(sp.sign, lambda a: a / sp.Abs(a)).xreplace(back)

    direct = sp.S.Zero if x.is_Matrix else partial(x)
    return direct, [(part, partial(stand_ins[part])) for part in inner]


def derivative(value: sp.Expr, x: sp.Symbol) -> sp.Expr:
    """The derivative of a scalar or a matrix by a scalar."""
    budget.check()
    if is_explicit(value):
        return value.applyfunc(lambda entry: derivative(entry, x))
    if not value.has(x):
        return sp.ZeroMatrix(*value.shape) if value.is_Matrix else sp.S.Zero
    if not value.is_Matrix:
        total, partials = _chain_rule(value, x)
        for part, partial in partials:
            matrix = part.args[0]
            slope = derivative(matrix, x)
            if isinstance(part, SquaredNorm):
                slope = sp.MatMul(2, transposed(matrix), slope)
            elif isinstance(part, sp.Determinant):
                slope = sp.MatMul(part, sp.Inverse(matrix), slope)
            total += partial * sp.Trace(slope)
        return total
    parts = value.args
    if isinstance(value, Diagonal):
        return Diagonal(derivative(value.entry, x), value.rows)
    if isinstance(value, sp.MatAdd | sp.Transpose):
        return value.func(*(derivative(part, x) for part in parts))
    if isinstance(value, sp.Inverse):
        return sp.MatMul(-1, value, derivative(value.arg, x), value)
    if isinstance(value, sp.MatMul):
        moving = (k for k, part in enumerate(parts) if part.has(x))
        return sp.MatAdd(
            *(sp.MatMul(*parts[:k], derivative(parts[k], x), *parts[k + 1 :]) for k in moving)
        )
    raise StepError(f"cannot differentiate {value}")


def gradient(scalar: sp.Expr, x: sp.MatrixSymbol) -> sp.MatrixExpr:
    terms = [sp.ZeroMatrix(*x.shape)]
    for part, partial in _chain_rule(scalar, x)[1]:
        matrix = part.args[0]
        if isinstance(part, SquaredNorm):
            weight = sp.MatMul(2, matrix)
        elif isinstance(part, sp.Determinant):
            weight = sp.MatMul(part, transposed(sp.Inverse(matrix)))
        else:
            weight = sp.Identity(matrix.rows)
        terms += _pulled_back(matrix, sp.MatMul(partial, weight), x)
    return sp.MatAdd(*terms)


def _pulled_back(
    matrix: sp.MatrixExpr, weight: sp.MatrixExpr, x: sp.MatrixSymbol
) -> Iterator[sp.MatrixExpr]:
    """The terms of the gradient of tr(WᵀM), with the weight W held fixed."""
    budget.check()
    if matrix == x:
        yield weight
    elif not matrix.has(x):
        return
    elif isinstance(matrix, sp.MatAdd):
        for part in matrix.args:
            yield from _pulled_back(part, weight, x)
    elif isinstance(matrix, sp.Transpose):
        yield from _pulled_back(matrix.arg, transposed(weight), x)
    elif isinstance(matrix, sp.Inverse):
        inner = sp.MatMul(-1, transposed(matrix), weight, transposed(matrix))
        yield from _pulled_back(matrix.arg, inner, x)
    elif not isinstance(matrix, sp.MatMul):
        raise StepError(f"cannot differentiate {matrix}")
    else:
        for k, part in enumerate(matrix.args):
            before, after = matrix.args[:k], matrix.args[k + 1 :]
            if part.is_Matrix:
                sides = (map(transposed, reversed(side)) for side in (before, after))
                yield from _pulled_back(part, sp.MatMul(*next(sides), weight, *next(sides)), x)
            elif part.has(x):
                size = sp.Trace(sp.MatMul(transposed(weight), *before, *after))
                yield sp.MatMul(size, gradient(part, x))


def jacobian(vector: sp.MatrixExpr, x: sp.MatrixSymbol) -> sp.MatrixExpr:
    if vector == x:
        return sp.Identity(x.rows)
    if not vector.has(x):
        return sp.ZeroMatrix(vector.rows, x.rows)
    if isinstance(vector, sp.MatAdd):
        return sp.MatAdd(*(jacobian(part, x) for part in vector.args))
    scale, chain = matrix_factors(vector)
    end = next(k for k, part in enumerate(chain, 1) if part.cols == 1)
    *matrices, column = chain[:end]
    if chain[end:]:
        scale *= sp.Trace(sp.MatMul(*chain[end:]))
    if column == vector or any(matrix.has(x) for matrix in matrices):
        raise StepError(f"cannot differentiate {vector}")
    return sp.MatAdd(
        sp.MatMul(scale, *matrices, jacobian(column, x)),
        sp.MatMul(*matrices, column, transposed(gradient(scale, x))),
    )


class _Monomial(NamedTuple):
    """A fixed number, times the traces of some random products, times one more product."""

    number: sp.Expr
    traces: tuple[Chain, ...] = ()
    chain: Chain = ()

    def times(self, other: "_Monomial") -> "_Monomial":
        budget.check()
        return _Monomial(
            self.number * other.number, self.traces + other.traces, self.chain + other.chain
        )


def mean(value: sp.Expr, variances: Mapping[sp.MatrixSymbol, sp.Expr]) -> sp.Expr:
    """The mean over uncorrelated vectors, each with mean 0 and covariance variance·I.

    That fixes the mean of a polynomial of degree at most 2 in them, and of nothing else.
    """
    for vector in variances:
        _refuse_aliases(value, vector)
        if sp.Tuple(*variances.values()).has(vector):
            raise StepError("a variance cannot be random")
    means = (_monomial_mean(term, variances) for term in _monomials(value, tuple(variances)))
    terms = [term for term in means if term is not None]
    if not value.is_Matrix:
        return sp.Add(*(term.number for term in terms))
    products = (sp.MatMul(t.number, *t.chain or [sp.Identity(value.rows)]) for t in terms)
    return sp.MatAdd(sp.ZeroMatrix(*value.shape), *products)


def _monomials(value: sp.Expr, random: Chain) -> list[_Monomial]:
    if value in random or not value.has(*random):
        return [_Monomial(sp.S.One, (), (value,)) if value.is_Matrix else _Monomial(value)]
    if isinstance(value, sp.MatAdd | sp.Add):
        return [term for part in value.args for term in _monomials(part, random)]
    if isinstance(value, sp.MatMul | sp.Mul) or (value.is_Pow and value.exp == 2):
        parts = [value.base] * 2 if value.is_Pow else value.args
        expanded = (_monomials(part, random) for part in parts)
        return reduce(lambda left, right: [a.times(b) for a in left for b in right], expanded)
    if isinstance(value, SquaredNorm):
        return _monomials(value.trace, random)
    if isinstance(value, sp.Transpose):
        return [t._replace(chain=_reversed(t.chain)) for t in _monomials(value.arg, random)]
    if isinstance(value, sp.Trace):
        return [
            _Monomial(number, (*traces, chain))
            if any(part.has(*random) for part in chain)
            else _Monomial(number * sp.Trace(sp.MatMul(*chain)), traces)
            for number, traces, chain in _monomials(value.arg, random)
        ]
    raise StepError("the mean needs more of the noise than its first two moments")


def _reversed(chain: Chain) -> Chain:
    return tuple(map(transposed, reversed(chain)))


def _monomial_mean(
    term: _Monomial, variances: Mapping[sp.MatrixSymbol, sp.Expr]
) -> _Monomial | None:
    def places(chain: Chain) -> list[int]:
        return [k for k, part in enumerate(chain) if part.has(*variances)]

    def as_inner_product(trace: Chain) -> Chain:
        """The trace of a product with one ε in it, as εᵀa."""
        (k,) = places(trace)
        if trace[k] in variances:
            return _reversed(trace[k + 1 :] + trace[: k + 1])
        return trace[k:] + trace[:k]

    number, traces, chain = term
    degree = sum(len(places(part)) for part in (*traces, chain))
    if degree > 2:
        raise StepError("the mean needs more of the noise than its first two moments")
    if degree < 2:
        return None if degree else term

    # Bring both random factors into one product, which is the open one if it has any.
    is_open = bool(places(chain))
    joined, *others = (chain, *traces) if is_open else traces
    if others:
        (k,), other = places(joined), as_inner_product(others[0])
        if joined[k] in variances:
            joined = joined[: k + 1] + other + joined[k + 1 :]
        else:
            joined = joined[:k] + _reversed(other) + joined[k:]
    first, second = places(joined)
    (noise,), between = joined[first].atoms(sp.MatrixSymbol), joined[first + 1 : second]
    if not joined[second].has(noise):
        return None
    number *= variances[noise]
    if joined[first] == joined[second]:  # εaᵀε is εεᵀa
        between = _reversed(between)
    else:
        number *= sp.Trace(sp.MatMul(*between)) if between else joined[first].cols
        between = ()
    rest = joined[:first] + between + joined[second + 1 :]
    if is_open:
        return _Monomial(number, (), rest)
    return _Monomial(number * (sp.Trace(sp.MatMul(*rest)) if rest else joined[0].rows), (), chain)
