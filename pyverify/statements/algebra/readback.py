"""Turns what SymPy computed back into a tree, in a lecturer's order: 2dⱼ²(λαⱼ² − σ²), and not
−2(σ² − αⱼ²λ)dⱼ²."""

from fractions import Fraction
from functools import reduce

import sympy as sp

from pyverify.statements.algebra.letters import (
    KINDS,
    Diagonal,
    Ones,
    Over,
    Rank,
    Root,
    SquaredNorm,
    Unit,
    is_explicit,
    j,
)
from pyverify.statements.algebra.translation import VALUES, size_expression
from pyverify.statements.errors import StepError
from pyverify.statements.syntax import (
    SIGNS_OF_SYMBOLS,
    Node,
    Shape,
    Symbol,
    product,
    symbol_node,
    transpose,
)
from pyverify.statements.writing import notation
from pyverify.statements.writing.formulas import written

# Sizes come first in a product, then the penalty and the noise, then the data.
_ORDER = "npλστdαμz"
_FUNCTIONS = {
    sp.Abs: "abs", sp.exp: "exp", sp.log: "log", Root: "sqrt", sp.Trace: "trace", Rank: "rank",
    sp.Determinant: "det", SquaredNorm: "norm2",
}  # fmt: skip
_FILLED = {sp.Identity: "I", sp.ZeroMatrix: "0", Ones: "ones", Unit: "unit"}


def shape_of(rows: sp.Expr, columns: sp.Expr) -> Shape:
    for size in (rows, columns):
        if size_expression(str(size)) != size:
            raise StepError(f"the size {size} is not a sum of positive whole numbers")
    return tuple(str(size) for size in (rows, columns) if size != 1)


def as_node(value: sp.Expr) -> Node:
    node = _node(value)
    if not value.is_Matrix or (is_explicit(value) and node.shape and not node.is_row):
        VALUES[node] = value  # as SymPy arranged it, which the tree need not give again
    return node


def _node(value: sp.Expr) -> Node:
    if value.is_Matrix:
        return _array(value) if is_explicit(value) else _matrix(value)
    if value.is_Add:
        return _sum(value)
    if value.is_Symbol or isinstance(value, sp.Indexed):
        return _scalar_symbol(value)
    if value.is_Integer and value >= 0:
        return Node("number", number=Fraction(int(value)))
    if isinstance(value, Over):
        operator, entry = value.args[0].name, written(as_node(value.args[1]))
        label = notation.operator(operator, notation.to_latex(operator), entry)
        return Node("constant", label=label)
    if isinstance(value, sp.Sum):
        (index, _, size), each = value.limits[0], as_node(value.function)
        if value.function.as_coeff_Mul()[0] < 0 and each.op == "neg":
            return Node("neg", (as_node(sp.Sum(-value.function, *value.limits)),))
        return Node("sum", (each, as_node(size)), name=str(index))
    if type(value) in _FUNCTIONS:
        inner = as_node(value.args[0])
        is_idle = isinstance(value, sp.Trace) and not inner.shape
        return inner if is_idle else Node(_FUNCTIONS[type(value)], (inner,))
    if value.is_Pow and not value.exp.is_negative:
        base = as_node(value.base)
        is_root = value.exp == sp.S.Half
        return Node("sqrt", (base,)) if is_root else Node("**", (base, as_node(value.exp)))
    if value.is_Mul or value.is_Pow or value.is_Rational:
        return _product(value)
    if value is sp.E:
        return Node("exp", (as_node(sp.S.One),))
    if not value.is_number:
        raise StepError(f"there is no notation for {value}")
    return Node("constant", label=notation.name("∞" if value is sp.oo else str(value)))


def _scalar_symbol(value: sp.Symbol | sp.Indexed) -> Node:
    sign = next((sign for sign in SIGNS_OF_SYMBOLS if getattr(value, f"is_{sign}")), "")
    if isinstance(value, sp.Indexed):
        return symbol_node(Symbol(str(value.base), sign=sign, subscript=str(value.indices[0])))
    return symbol_node(Symbol(value.name, sign=sign, kind="integer" if value.is_integer else ""))


def _matrix(value: sp.MatrixExpr) -> Node:
    shape = shape_of(*value.shape)
    if type(value) in _FILLED:
        if not shape:
            return as_node(sp.S.Zero if value.is_ZeroMatrix else sp.S.One)
        node = Node(_FILLED[type(value)], shape=shape, name=str(j))
        return transpose(node) if value.rows == 1 else node
    if isinstance(value, sp.MatrixSymbol):
        kind = next(name for name, kind in KINDS.items() if type(value) is kind)
        return symbol_node(Symbol(value.name, shape, kind=kind))
    parts = tuple(map(as_node, value.args))
    if isinstance(value, Diagonal):
        return Node("diag", parts, shape, str(j))
    if isinstance(value, sp.MatAdd):
        return reduce(lambda a, b: Node("+", (a, b), shape), parts)
    if isinstance(value, sp.Inverse):
        return Node("inv", parts[:1], shape)
    if isinstance(value, sp.MatMul):
        return reduce(product, parts)
    if isinstance(value, sp.Transpose):
        return transpose(parts[0])
    raise StepError(f"there is no notation for {value}")


def _rank(factor: sp.Expr) -> tuple[int, int, str]:
    base = factor.as_base_exp()[0]
    if base.is_number:
        return 0, 0, str(base)
    if isinstance(base, Over):
        return 3, len(str(base)), str(base)
    if base.is_Add or isinstance(base, sp.Sum):
        return 2, len(str(base)), str(base)
    letter = str(base).lstrip("_")[0]
    return 1, _ORDER.index(letter) if letter in _ORDER else len(_ORDER), str(base)


def _sum(value: sp.Add) -> Node:
    def place(term: sp.Expr) -> tuple[object, ...]:
        factors = [f for f in sp.Mul.make_args(term) if not f.is_number]
        degree = sum(f.exp if f.is_Pow and f.exp.is_Integer else 1 for f in factors)
        return term.could_extract_minus_sign(), -degree, sorted(map(_rank, factors))

    first, *others = sorted(value.args, key=place)
    if str(first) == "λ" and len(others) == 1 and not others[0].could_extract_minus_sign():
        first, others = others[0], [first]  # the penalty is added to something: 1 + λ
    node = as_node(first)
    for term in others:
        sign, size = ("-", -term) if term.could_extract_minus_sign() else ("+", term)
        node = Node(sign, (node, as_node(size)))
    return node


def _product(value: sp.Expr) -> Node:
    number, rest = value.as_coeff_Mul()
    top, bottom = [], []
    for factor in sorted(sp.Mul.make_args(rest), key=_rank):
        base, exponent = factor.as_base_exp()
        if number < 0 and exponent == 1 and _is_difference(base):
            number, factor = -number, -base
        if exponent.is_negative:
            bottom.append(1 / factor)
        elif factor != 1:
            top.append(factor)

    def line(integer: int, factors: list[sp.Expr]) -> Node:
        shown = factors if factors and integer == 1 else [sp.Integer(integer), *factors]
        return reduce(product, map(as_node, shown))

    node = line(abs(number.p), top)
    if bottom or number.q != 1:
        node = Node("/", (node, line(number.q, bottom)))
    return Node("neg", (node,)) if number < 0 else node


def _is_difference(value: sp.Expr) -> bool:
    return bool(value.is_Add) and any(term.could_extract_minus_sign() for term in value.args)


def _array(value: sp.MatrixBase) -> Node:
    """A common denominator is written once, in front, unless the entries are short without."""

    def plain(entries: sp.MatrixBase) -> Node:
        shape, name = (
            shape_of(*map(sp.Integer, value.shape)),
            "row" * (value.rows == 1 < value.cols),
        )
        return Node("array", tuple(map(as_node, entries)), shape, name)

    denominator = sp.lcm([sp.denom(entry) for entry in value])
    is_short = denominator.is_number and (value.cols == 1 or 10**6 % denominator == 0)
    if is_short or len(value) == 1:
        return plain(value)
    scale = as_node(1 / sp.factor(denominator))
    return product(scale, plain((denominator * value).applyfunc(sp.factor)))
