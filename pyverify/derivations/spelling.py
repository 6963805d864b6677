"""Writes terms as NumPy-like text, and reads such text back. Text is parsed and never executed."""

import ast
import keyword
import operator
import re
import unicodedata
from collections.abc import Callable
from functools import reduce

import sympy as sp

import pyverify.derivations.terms as terms
from pyverify.derivations.calculus import INFINITY, derivative, limit
from pyverify.derivations.terms import Term, explicit, shape, term
from pyverify.errors import InputError

_WORDS = {
    "λ": "lam", "ε": "eps", "ℓ": "loss", "\u0302": "hat", "\u0303": "tilde", "\u0304": "bar",
    "′": "prime", "″": "prime2", "⊥": "perp", "*": "star", "⁺": "plus", "₋": "minus", "⁻¹": "inv",
    "²": "sq", "𝟏": "ones", "Σ": "sum", "∇": "grad", "Δ": "Delta", "Λ": "Lam", "Φ": "Phi",
}  # fmt: skip
_ARITHMETIC: dict[type, Callable[[Term, Term], Term]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Div: operator.truediv, ast.Pow: operator.pow,
}  # fmt: skip
_OPERATORS = {"+": ast.Add, "-": ast.Sub, "/": ast.Div, "**": ast.Pow}
_FUNCTIONS: dict[str, Callable[..., Term]] = {
    "inv": lambda matrix: matrix.inv, "trace": terms.trace, "det": terms.determinant,
    "norm": lambda vector: terms.sqrt(terms.norm2(vector)), "abs": abs, "sqrt": terms.sqrt,
    "exp": terms.exp, "log": terms.log, "diff": derivative, "limit": limit,
    "sum": terms.total, "diag": terms.diagonal, "stack": terms.stack,
    "outer": lambda left, right: left * right.T,
}  # fmt: skip
_LARGEST_EXPONENT = 20


def identifier(symbol: str) -> str:
    """β̂₁ is beta_hat1, and dⱼ is d_j."""
    text = re.sub("‖(.*?)‖", r" norm \1 ", unicodedata.normalize("NFD", symbol))
    text = re.sub("[ᵢⱼₖₚ]+", r" \g<0>", text).replace("−", " minus ")
    for sign, word in _WORDS.items():
        text = text.replace(sign, f" {word} ")
    text = re.sub("[α-ω]", lambda m: f" {unicodedata.name(m[0]).split()[-1].lower()} ", text)
    words = re.findall("[A-Za-z0-9]+", unicodedata.normalize("NFKC", text))
    name = re.sub(r"(?<=[a-z])_(\d)$", r"\1", "_".join(words))
    is_taken = keyword.iskeyword(name) or name in (*_FUNCTIONS, "E", "inf")
    return name if name.isidentifier() and not is_taken else f"the_{name}"


def _call(function: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(function), list(arguments), [])


def _product(left: Term, right: Term) -> Term:
    """As in NumPy, a vector on the left of a matrix or a vector is a row."""
    is_column = left.value.is_Matrix and shape(left)[1] == 1
    if is_column and shape(left)[0] == shape(right)[0]:
        left = left.T
    if shape(left)[1] != shape(right)[0]:
        raise InputError(f"the shapes of {left} and {right} do not fit in a product with @")
    return left * right


class Vocabulary:
    """The names of the terms that have been spelled, by which text is read."""

    def __init__(self) -> None:
        self.names: dict[str, Term] = {"inf": INFINITY}
        self._functions: dict[str, Callable[..., Term]] = {}

    def spell(self, formula: Term) -> str:
        return ast.unparse(self._node(formula))

    def _named(self, formula: Term, name: str, *arguments: ast.expr) -> ast.expr:
        """A name of its own for each value. A second matrix I, with n rows, is I_n."""
        sized = f"{name}_{identifier(str(shape(formula)[0])).removeprefix('the_')}"
        for candidate in (name, sized, *(f"{name}_{k}" for k in range(2, len(self.names) + 3))):
            node = _call(candidate, *arguments) if arguments else ast.Name(candidate)
            if self.names.setdefault(ast.unparse(node), formula).value == formula.value:
                break
        return node

    def _node(self, formula: Term) -> ast.expr:
        text, origin = formula.written.text, formula.origin
        if origin is None:
            if text == "0":
                return self._named(formula, "zeros")
            if (call := re.fullmatch(r"([^ ()]+)\((\d+|\w)\)", text)) is None:
                return self._named(formula, identifier(text))
            argument = ast.Name(call[2] if call[2].isdecimal() else identifier(call[2]))
            return self._named(formula, identifier(call[1]), argument)
        if origin.operation == "value":
            return self._value(formula.value)
        operation, parts = origin.operation, list(map(self._node, origin.operands))
        if origin.repeat is None:
            return self._named(formula, identifier(operation), *parts)
        if operation == "*":
            are_matrices = all(part.value.is_Matrix for part in origin.operands)
            return ast.BinOp(parts[0], ast.MatMult() if are_matrices else ast.Mult(), parts[1])
        if operation in _OPERATORS:
            return ast.BinOp(parts[0], _OPERATORS[operation](), parts[1])
        if operation == "neg":
            return ast.UnaryOp(ast.USub(), parts[0])
        if operation == ".T":
            return ast.Attribute(parts[0], "T")
        if operation == "norm2":
            return ast.BinOp(_call("norm", *parts), ast.Pow(), ast.Constant(2))
        self._functions.setdefault(operation, origin.repeat)
        return _call(operation, *parts)

    def _value(self, value: sp.Expr) -> ast.expr:
        """What SymPy computed, written out in full."""
        if isinstance(value, sp.MatrixBase):
            rows = [ast.List(list(map(self._value, row))) for row in value.tolist()]
            return ast.List([row.elts[0] for row in rows] if value.cols == 1 else [*rows])
        if value is sp.oo:
            return ast.Name("inf")
        if value.is_Integer and value >= 0:
            return ast.Constant(int(value))
        if isinstance(value, sp.Sum):
            index, _, size = value.limits[0]
            self._functions.setdefault("sum", lambda each, count: terms.total(each, count, index))
            return _call("sum", self._value(value.function), self._value(size))
        if isinstance(value, sp.Abs):
            return _call("abs", self._value(value.args[0]))
        if value.is_Add:
            first, *others = sorted(value.as_ordered_terms(), key=_is_negative)
            return reduce(self._plus, others, self._value(first))
        if value.is_Mul or value.is_Pow or value.is_Rational:
            return self._quotient(value)
        return self._named(term(value), identifier(str(term(value))))

    def _plus(self, left: ast.expr, right: sp.Expr) -> ast.expr:
        if _is_negative(right):
            return ast.BinOp(left, ast.Sub(), self._value(-right))
        return ast.BinOp(left, ast.Add(), self._value(right))

    def _quotient(self, value: sp.Expr) -> ast.expr:
        number, rest = value.as_coeff_Mul()
        top: list[ast.expr] = [ast.Constant(abs(number.p))] * (abs(number.p) != 1)
        bottom: list[ast.expr] = [ast.Constant(number.q)] * (number.q != 1)
        for factor in () if rest == 1 else rest.as_ordered_factors():
            base, exponent = factor.as_base_exp()
            size = -exponent if exponent.is_negative else exponent
            node = self._value(base)
            node = node if size == 1 else ast.BinOp(node, ast.Pow(), self._value(size))
            (bottom if exponent.is_negative else top).append(node)
        top = top or [ast.Constant(1)]
        if number < 0:
            top[0] = ast.UnaryOp(ast.USub(), top[0])
        lines = [reduce(lambda a, b: ast.BinOp(a, ast.Mult(), b), x) for x in (top, bottom) if x]
        return reduce(lambda a, b: ast.BinOp(a, ast.Div(), b), lines)

    def read(self, node: ast.expr) -> Term:
        if (known := self.names.get(ast.unparse(node))) is not None:
            return known
        match node:
            case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
                return term(number)
            case ast.List(elts=[ast.List(), *_] as rows):
                return explicit([terms.as_matrix(self.read(row)).flat() for row in rows])
            case ast.List(elts=[_, *_] as entries):
                return explicit([self.read(entry).value for entry in entries])
            case ast.Attribute(attr="T"):
                return self.read(node.value).T
            case ast.UnaryOp(op=ast.USub()):
                return -self.read(node.operand)
            case ast.BinOp(ast.Call(ast.Name("norm"), [vector]), ast.Pow(), ast.Constant(2)):
                return terms.norm2(self.read(vector))
            case ast.BinOp():
                return self._operate(self.read(node.left), node.op, self.read(node.right))
            case ast.Call(ast.Name(name), arguments, []):
                if function := self._functions.get(name, _FUNCTIONS.get(name)):
                    return function(*map(self.read, arguments))
        raise InputError(
            f"{ast.unparse(node)} means nothing in this step, which has {', '.join(self.names)} "
            f"and the functions {', '.join(_FUNCTIONS | self._functions)}"
        )

    @staticmethod
    def _operate(left: Term, operation: ast.operator, right: Term) -> Term:
        if isinstance(operation, ast.MatMult):
            return _product(left, right)
        if isinstance(operation, ast.Mult):
            if left.value.is_Matrix and right.value.is_Matrix:
                raise InputError(f"write @ for the product of {left} and {right}")
            return left * right
        if type(operation) not in _ARITHMETIC:
            raise InputError("the operators are + - * / ** and @")
        is_power = isinstance(operation, ast.Pow) and right.value.is_number
        if is_power and not abs(right.value) <= _LARGEST_EXPONENT:
            raise InputError(f"an exponent can be at most {_LARGEST_EXPONENT}")
        if isinstance(operation, ast.Add | ast.Sub) and shape(left) != shape(right):
            raise InputError(f"{left} and {right} have different shapes, and cannot be added")
        return _ARITHMETIC[type(operation)](left, right)


def _is_negative(value: sp.Expr) -> bool:
    return bool(value.as_coeff_Mul()[0] < 0)
