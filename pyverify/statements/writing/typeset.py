"""Writes what SymPy computed in a lecturer's order: 2dⱼ²(λαⱼ² − σ²), not −2(σ² − αⱼ²λ)dⱼ²."""

from functools import reduce

import sympy as sp

from pyverify.statements.algebra.letters import Over
from pyverify.statements.writing import notation
from pyverify.statements.writing.notation import Notation

# Sizes come first in a product, then the penalty and the noise, then the data.
_ORDER = "npλστdαμz"


def typeset(value: sp.Expr) -> Notation:
    if isinstance(value, sp.MatrixBase):
        return _matrix(value)
    if value.is_Add:
        return _sum(value)
    if value.is_Symbol:
        return notation.name(value.name)
    if isinstance(value, Over):
        label, entry = value.args
        return notation.operator(label.name, notation.to_latex(label.name), typeset(entry))
    if value.is_Integer and value >= 0:
        return notation.name(str(value))
    if value is sp.oo:
        return notation.name("∞")
    if isinstance(value, sp.Indexed):
        return notation.name(f"{value.base}{notation.subscript(str(value.indices[0]))}")
    if isinstance(value, sp.Sum):
        index, _, size = value.limits[0]
        if value.function.as_coeff_Mul()[0] < 0 and typeset(value.function).negated:
            return notation.negate(typeset(sp.Sum(-value.function, *value.limits)))
        return notation.summation(str(index), str(size), typeset(value.function))
    if isinstance(value, sp.Abs):
        return typeset(value.args[0]).within("|", "|")
    if value.is_Pow and not value.exp.is_negative:
        base = typeset(value.base)
        return (
            notation.root(base)
            if value.exp == sp.S.Half
            else notation.power(base, typeset(value.exp))
        )
    if value.is_Mul or value.is_Pow or value.is_Rational:
        return _product(value)
    raise NotImplementedError(f"no notation for {value}")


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


def _sum(value: sp.Add) -> Notation:
    def place(term: sp.Expr) -> tuple[object, ...]:
        factors = [f for f in sp.Mul.make_args(term) if not f.is_number]
        degree = sum(f.exp if f.is_Pow and f.exp.is_Integer else 1 for f in factors)
        return term.could_extract_minus_sign(), -degree, sorted(map(_rank, factors))

    first, *others = sorted(value.args, key=place)
    if str(first) == "λ" and len(others) == 1 and not others[0].could_extract_minus_sign():
        first, others = others[0], [first]  # the penalty is added to something: 1 + λ
    written = typeset(first)
    for term in others:
        sign, size = ("−", -term) if term.could_extract_minus_sign() else ("+", term)
        written = notation.add(written, sign, typeset(size))
    return written


def _product(value: sp.Expr) -> Notation:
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

    def line(integer: int, factors: list[sp.Expr]) -> Notation:
        shown = factors if factors and integer == 1 else [sp.Integer(integer), *factors]
        return reduce(notation.multiply, map(typeset, shown))

    written = line(abs(number.p), top)
    if bottom or number.q != 1:
        written = notation.divide(written, line(number.q, bottom))
    return notation.negate(written) if number < 0 else written


def _is_difference(value: sp.Expr) -> bool:
    return bool(value.is_Add) and any(term.could_extract_minus_sign() for term in value.args)


def _on_one_line(entry: sp.Expr) -> Notation:
    written = typeset(entry)
    return notation.name(written.text) if entry.is_number else written


def _matrix(value: sp.MatrixBase) -> Notation:
    """A common denominator is written once, in front, unless the entries are short without."""
    denominator = sp.lcm([sp.denom(entry) for entry in value])
    if denominator.is_number and (value.cols == 1 or 10**6 % denominator == 0):
        return notation.grid([list(map(_on_one_line, row)) for row in value.tolist()])
    rows = (denominator * value).applyfunc(sp.factor).tolist()
    written = notation.grid([[typeset(entry) for entry in row] for row in rows])
    return notation.multiply(typeset(1 / sp.factor(denominator)), written)
