"""Reads a statement and checks its shapes. Python's parser reads the text; nothing executes it."""

import ast
import difflib
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NoReturn

from pyverify.errors import InputError
from pyverify.limits import (
    MAX_CHARACTERS,
    MAX_DEPTH,
    MAX_HYPOTHESES,
    MAX_INDEX,
    MAX_LITERAL_DIGITS,
    MAX_POWER,
)
from pyverify.statements.errors import StepError
from pyverify.statements.syntax import (
    SYMBOLS,
    Comparison,
    Node,
    Shape,
    Statement,
    contraction,
    derivative,
    mean,
    named,
    symbol_node,
    transpose,
    walk,
)

_SIGNS = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
OPERATORS = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.MatMult: "@", ast.Pow: "**",
}  # fmt: skip
_PENALISED = ("A", "H", "beta_hat")
_ARGUMENT_COUNTS = {
    **dict.fromkeys((*_PENALISED, "inv", "trace", "det", "rank", "norm", "sqrt", "abs"), (1,)),
    **dict.fromkeys(("E", "var", "eye", "ones", "zeros", "exp", "log"), (1,)),
    **dict.fromkeys(("diff", "grad", "outer", "solve", "min", "max"), (2,)),
    "cov": (1, 2),
}
_NAMES = (*SYMBOLS, "I", "K", *_ARGUMENT_COUNTS)
FUNCTIONS = _ARGUMENT_COUNTS.keys() - {*_PENALISED}
_UNKNOWN_SIZE = "size "
_SPELLINGS = {symbol.letter: name for name, symbol in SYMBOLS.items()} | {
    "β̂": "beta_hat", "tr": "trace", "matrix_rank": "rank",
}  # fmt: skip
_SLIPS = {
    r"\blambda\b": "write the penalty as lam",
    r"(?<![=!<>])=(?!=)": "write == for equality",
    r"'|\^\s*\(?T\b": "write a transpose as .T",
    r"[≤≥≠−·×ᵀ²‖]": "write the formula as in NumPy, with <=, >=, !=, -, *, @, .T, ** and norm",
}


@dataclass(frozen=True)
class Scope:
    """What a lesson adds to the language. Its names, such as `d_j` or `J(beta)`, come first."""

    names: Mapping[str, Node] = field(default_factory=dict)
    functions: Mapping[str, Callable[..., Node]] = field(default_factory=dict)
    """The one called "[]" reads a list."""
    noise: Sequence[tuple[Node, Node]] = ()
    """The random vectors, with their variances. A mean with none of them is over y."""
    characters: int = MAX_CHARACTERS
    digits: int = MAX_LITERAL_DIGITS


def parse(text: str, given: Sequence[str] | str = (), scope: Scope | None = None) -> Statement:
    """Raises `InputError`, which points at the place, for whatever is not in the language."""
    hypotheses = (given,) if isinstance(given, str) else given
    if not isinstance(hypotheses, Sequence) or len(hypotheses) > MAX_HYPOTHESES:
        raise InputError(f"given must be a list of at most {MAX_HYPOTHESES} statements")
    readers = [_Reader(source, scope or Scope()) for source in (text, *hypotheses)]
    conclusions, *others = (reader.comparisons() for reader in readers)
    texts = [reader.text for reader in readers]
    return Statement(texts[0], tuple(texts[1:]), conclusions, sum(others, ()))


def _transposed(node: Node) -> Node:
    return transpose(node) if len(node.shape) == 2 else node


def _shorthand(name: str, X: Node, y: Node, lam: Node, *penalty: Node) -> Node:
    if name == "K":
        return named(name, contraction(X, transpose(X)))
    square = X.shape[1:] * 2
    ridge = Node("*", (*(penalty or [lam]), Node("I", shape=square)), square)
    A = named("A", Node("+", (contraction(transpose(X), X), ridge), square), *penalty)
    inverse = Node("inv", (A,), square)
    if name == "H":
        return named(name, contraction(contraction(X, inverse), transpose(X)), *penalty)
    fit = contraction(inverse, contraction(transpose(X), y))
    return A if name == "A" else named(name, fit, *penalty)


def _extreme(sign: str, a: Node, b: Node) -> Node:
    """(a + b ± |a − b|)/2."""
    twice = Node(sign, (Node("+", (a, b)), Node("abs", (Node("-", (a, b)),))))
    return Node("/", (twice, Node("number", number=Fraction(2))))


class _Reader:
    """Reads one text. Each I starts with a size of its own, which its neighbours then fix."""

    def __init__(self, text: object, scope: Scope) -> None:
        if not isinstance(text, str):
            raise InputError(f"a statement must be a string, not {type(text).__name__}")
        if len(text) > scope.characters:
            raise InputError(f"a statement may have at most {scope.characters} characters")
        self._scope = scope
        self.text = " ".join(text.split())
        if not self.text.isprintable():
            raise InputError(f"the statement {self.text!r} has a character that cannot be printed")
        self._fixed: dict[str, str] = {}
        self._identities: dict[str, ast.expr] = {}

    def comparisons(self) -> tuple[Comparison, ...]:
        found = tuple(self._relations(self._tree()))
        self._settle([side for comparison in found for side in comparison.sides])
        return found

    def _settle(self, roots: Sequence[Node]) -> None:
        """Give each I its size."""
        for node in walk(roots):
            if node.op == "I" and not self._is_known(node.shape[0]):
                place = self._identities[node.shape[0]]
                self._refuse(place, "nothing fixes the size of this I; write eye(n) or eye(p)")
            node.shape = self._shape(node)

    def _tree(self) -> ast.expr:
        if "#" in self.text:  # Python would drop the rest in silence
            self._point(self.text.index("#"), 1, "a statement has no comments")
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(self.text, mode="eval").body
        except SyntaxError as error:
            for pattern, advice in _SLIPS.items():
                if slip := re.search(pattern, self.text):
                    self._point(slip.start(), len(slip[0]), advice)
            self._point(error.offset - 1 if error.offset else len(self.text), 1, error.msg)
        except (RecursionError, MemoryError):  # how Python's parser reports deep nesting
            raise InputError(f"a statement may be nested at most {MAX_DEPTH} deep") from None

    def _point(self, start: int, length: int, message: str) -> NoReturn:
        first = max(0, start - 60)
        marks = " " * (start - first) + "^" * min(max(length, 1), 100 - start + first)
        raise InputError(f"{message}\n  {self.text[first : first + 100]}\n  {marks}") from None

    def _refuse(self, place: ast.expr, message: str) -> NoReturn:
        before = self.text.encode()[: place.col_offset].decode()  # Python counts bytes
        self._point(len(before), len(self._source(place)), message)

    def _source(self, place: ast.expr) -> str:
        return self.text.encode()[place.col_offset : place.end_col_offset].decode()

    def _size(self, size: str) -> str:
        while size in self._fixed:
            size = self._fixed[size]
        return size

    def _is_known(self, size: str) -> bool:
        return not self._size(size).startswith(_UNKNOWN_SIZE)

    def _shape(self, node: Node) -> Shape:
        return tuple(map(self._size, node.shape))

    def _match(self, first: Shape, second: Shape) -> bool:
        for pair in zip(first, second, strict=False):
            unknown, other = sorted(map(self._size, pair), key=self._is_known)
            if unknown != other:
                if self._is_known(unknown):
                    return False
                self._fixed[unknown] = other
        return len(first) == len(second)

    def _described(self, node: Node) -> str:
        shape = self._shape(node)
        if len(shape) == 2:
            return "a matrix" + f" of size {' × '.join(shape)}" * self._is_known(shape[0])
        return f"a vector of length {shape[0]}" if shape else "a number"

    def _relations(self, tree: ast.expr) -> list[Comparison]:
        if isinstance(tree, ast.BoolOp) and isinstance(tree.op, ast.And):
            return [found for part in tree.values for found in self._relations(part)]
        if not isinstance(tree, ast.Compare) or not all(type(op) in _SIGNS for op in tree.ops):
            self._refuse(tree, "a statement needs == != < <= > or >=; join several with `and`")
        sides = [tree.left, *tree.comparators]
        links = zip(sides, tree.ops, sides[1:], strict=False)
        return [self._comparison(tree, a, _SIGNS[type(op)], b) for a, op, b in links]

    def _comparison(self, place: ast.expr, a: ast.expr, sign: str, b: ast.expr) -> Comparison:
        left, right = self._read(a, 0), self._read(b, 0)
        if left.shape and right.op == "number" and right.number == 0:
            right = Node("0", shape=left.shape)
        if right.shape and left.op == "number" and left.number == 0:
            left = Node("0", shape=right.shape)
        if not self._match(left.shape, right.shape):
            both = f"{self._described(left)} with {self._described(right)}"
            self._refuse(place, f"the shapes differ: this compares {both}")
        if left.shape and sign not in ("==", "!=") and not self._is_square(left):
            found = self._described(left)
            self._refuse(place, f"only numbers and square matrices have an order, not {found}")
        return Comparison(left, sign, right)

    def _is_square(self, node: Node) -> bool:
        return len(node.shape) == 2 and self._match(node.shape[:1], node.shape[1:])

    def _read(self, tree: ast.expr, depth: int) -> Node:  # noqa: RET503
        if depth > MAX_DEPTH:
            self._refuse(tree, f"a statement may be nested at most {MAX_DEPTH} deep")
        depth += 1
        match tree:
            case ast.Constant(value=int() | float()) if not isinstance(tree.value, bool):
                return self._number(tree)
            case ast.Name():
                return self._name(tree)
            case ast.Attribute(value=inner, attr="T"):
                return _transposed(self._read(inner, depth))
            case ast.UnaryOp(op=ast.UAdd(), operand=inner):
                return self._read(inner, depth)
            case ast.UnaryOp(op=ast.USub(), operand=inner):
                operand = self._read(inner, depth)
                return Node("neg", (operand,), operand.shape)
            case ast.BinOp(op=ast.BitXor()):
                self._refuse(tree, "write ** for a power, .T for a transpose, inv for an inverse")
            case ast.BinOp(left=left, op=op, right=right) if type(op) in OPERATORS:
                operands = self._read(left, depth), self._read(right, depth)
                return self._operation(tree, OPERATORS[type(op)], *operands)
            case ast.Subscript(value=inner):
                return self._entry(tree, self._read(inner, depth))
            case ast.Call(keywords=[]) if (text := ast.unparse(tree)) in self._scope.names:
                return self._scope.names[text]
            case ast.Call(ast.Name(name), parts, []) if name in self._scope.functions:
                return self._own_call(tree, name, [self._read(part, depth) for part in parts])
            case ast.List(parts) if parts and "[]" in self._scope.functions:
                return self._own_call(tree, "[]", [self._read(part, depth) for part in parts])
            case ast.Call(keywords=[]):
                self._known(tree.func)
                return self._call(tree, [self._read(arg, depth) for arg in tree.args])
            case _:
                self._refuse(tree, "this is not in the language of statements")

    def _number(self, tree: ast.Constant) -> Node:
        source = self._source(tree)
        is_decimal = re.fullmatch(r"[\d_.]+([eE][-+]?\d{1,2})?", source)
        digits = self._scope.digits
        if not is_decimal or max(Fraction(source).as_integer_ratio()) > 10**digits:
            self._refuse(tree, f"a number must be a decimal of at most {digits} digits")
        return Node("number", number=Fraction(source))

    def _known(self, tree: ast.expr) -> str:
        source = re.sub(r"^(np|numpy)\.(linalg\.)?", "", self._source(tree))
        name = _SPELLINGS.get(source, source)
        if name not in _NAMES and name not in self._scope.names:
            names = list(dict.fromkeys([*self._scope.names, *_NAMES, *self._scope.functions]))
            close = difflib.get_close_matches(name, names, n=1)
            hint = f"did you mean {close[0]}?" if close else f"the names are {', '.join(names)}"
            self._refuse(tree, f"unknown name {name[:40]}; {hint}")
        return name

    def _symbol(self, name: str) -> Node:
        return self._scope.names.get(name) or symbol_node(SYMBOLS[name])

    def _name(self, tree: ast.Name) -> Node:
        name = self._known(tree)
        if name in SYMBOLS or name in self._scope.names:
            return self._symbol(name)
        if name == "I":
            self._identities[size := f"{_UNKNOWN_SIZE}{len(self._identities)}"] = tree
            return Node("I", shape=(size, size))
        if name not in ("K", *_PENALISED):
            self._refuse(tree, f"{name} is a function; write {name}(...)")
        return self._shorthand(tree, name)

    def _shorthand(self, place: ast.expr, name: str, *penalty: Node) -> Node:
        X, y, lam = map(self._symbol, ("X", "y", "lam"))
        if len(X.shape) != 2 or lam.shape or (name == "beta_hat" and y.shape != X.shape[:1]):
            self._refuse(place, f"{name} cannot be made of the X, y and lam of this step")
        return _shorthand(name, X, y, lam, *penalty)

    def _own_call(self, place: ast.expr, name: str, args: list[Node]) -> Node:
        self._settle(args)
        try:
            return self._scope.functions[name](*args)
        except StepError as error:
            self._refuse(place, str(error))

    def _mean(self, place: ast.expr, node: Node) -> Node:
        noise = self._scope.noise
        try:
            return mean(node, noise if any(vector.name in node.free for vector, _ in noise) else ())
        except StepError as error:
            self._refuse(place, str(error))

    def _covariance(self, place: ast.expr, *pair: Node) -> Node:
        shape = pair[0].shape + pair[1].shape
        deviations = tuple(Node("-", (x, self._mean(place, x)), x.shape) for x in pair)
        return self._mean(place, Node("outer" if len(shape) == 2 else "*", deviations, shape))

    def _operation(self, place: ast.expr, op: str, left: Node, right: Node) -> Node:
        a, b = self._described(left), self._described(right)
        if op == "@":
            if not (left.shape and right.shape):
                self._refuse(place, f"@ cannot multiply {a} by {b}; use * with a number")
            if not self._match(left.shape[-1:], right.shape[:1]):
                self._refuse(place, f"the shapes do not fit: @ cannot multiply {a} by {b}")
            return contraction(left, right)
        # NumPy would work entry by entry in what follows, which a formula seldom means.
        if op in "+-" and not self._match(left.shape, right.shape):
            advice = (
                "; multiply the number by I"
                if {*map(len, (left.shape, right.shape))} == {0, 2}
                else ""
            )
            self._refuse(place, f"the shapes differ: {op} cannot join {a} and {b}{advice}")
        if op == "*" and left.shape and right.shape:
            self._refuse(place, f"* cannot multiply {a} by {b}; use @ or outer")
        if op == "/" and right.shape:
            self._refuse(place, f"cannot divide by {b}; use inv for a matrix")
        if op == "**":
            if left.shape or right.shape:
                self._refuse(place, "** is for numbers; write M @ M, inv(M) or norm(v)**2")
            if any(part.number > MAX_POWER for part in walk([right])):
                self._refuse(place, f"a power may be at most {MAX_POWER}")
            if left.op == "named" and left.name == "norm" and left.shown and right.op == "number":
                return self._power_of_norm(left, right)
        return Node(op, (left, right), left.shape or right.shape)

    def _power_of_norm(self, norm: Node, exponent: Node) -> Node:
        """An even power has no root in it, and so has a derivative even where the norm is 0."""
        if exponent.number % 2:
            return Node("**", (norm, exponent))
        square, half = Node("norm2", norm.shown), Node("number", number=exponent.number / 2)
        return square if half.number == 1 else Node("**", (square, half))

    def _entry(self, tree: ast.Subscript, array: Node) -> Node:
        indices = tree.slice.elts if isinstance(tree.slice, ast.Tuple) else [tree.slice]
        if len(indices) > len(array.shape):
            self._refuse(tree, f"too many indices for {self._described(array)}")
        for position, index in enumerate(indices):
            match index:
                case ast.Slice(lower=None, upper=None, step=None):
                    array = _transposed(array) if position == 0 and len(indices) == 2 else array
                case ast.Constant(value=int(k)) if type(k) is int and k <= MAX_INDEX:
                    array = Node("entry", (array,), array.shape[1:], number=Fraction(k))
                case _:
                    self._refuse(tree, f"an index must be : or a whole number up to {MAX_INDEX}")
        if len(array.shape) == 2:
            self._refuse(tree, "this index picks no entry, row or column")
        return array

    def _call(self, tree: ast.Call, args: list[Node]) -> Node:
        name = self._known(tree.func)
        if name not in _ARGUMENT_COUNTS:
            self._refuse(tree.func, f"{name} is not a function; write * or @ for a product")
        if len(args) not in _ARGUMENT_COUNTS[name]:
            counts = " or ".join(map(str, _ARGUMENT_COUNTS[name]))
            self._refuse(tree, f"{name} takes {counts} argument{'s' * (counts != '1')}")
        first, last = args[0], args[-1]

        def require(condition: object, what: str, index: int = 0) -> None:
            if not condition:
                found = self._described(args[index])
                self._refuse(tree.args[index], f"{name} needs {what} here, and this is {found}")

        match name:
            case "A" | "H" | "beta_hat":
                require(not first.shape, "a penalty")
                return self._shorthand(tree, name, first)
            case "sqrt" | "abs" | "exp" | "log":
                require(not first.shape, "a number")
                return Node(name, (first,))
            case "min" | "max":
                require(not first.shape, "a number")
                require(not last.shape, "a number", 1)
                return named(name, _extreme("-" if name == "min" else "+", first, last), *args)
            case "eye" | "ones" | "zeros":
                is_size = first.op == "symbol" and first.symbol.kind == "integer"
                is_fixed = self._scope.names and re.fullmatch(r"1?\d", str(first.number or ""))
                require((is_size and first.symbol.positive) or is_fixed, "n or p")
                shape = (first.name or str(first.number),) * (2 if name == "eye" else 1)
                return Node({"eye": "I", "zeros": "0"}.get(name, name), shape=shape)
            case "inv" if not first.shape:
                return Node("/", (Node("number", number=Fraction(1)), first))
            case "inv" | "trace" | "det" | "solve":
                require(self._is_square(first), "a square matrix")
                if name == "solve":
                    return self._operation(tree, "@", Node("inv", (first,), first.shape), last)
                return Node(name, (first,), first.shape if name == "inv" else ())
            case "rank":
                require(len(first.shape) == 2, "a matrix")
                return Node(name, (first,))
            case "norm" if not first.shape:
                return Node("abs", (first,))
            case "norm":
                return named(name, Node("sqrt", (Node("norm2", (first,)),)), first)
            case "outer":
                require(len(first.shape) == 1, "a vector")
                require(len(last.shape) == 1, "a vector", 1)
                return Node(name, (first, last), first.shape + last.shape)
            case "E":
                return self._mean(tree, first)
            case "cov" | "var":
                require(len(first.shape) < 2, "a number or a vector")
                require(len(last.shape) < 2, "a number or a vector", -1)
                require(name == "cov" or not first.shape, "a number")
                return named(name, self._covariance(tree, first, last), *args)
        is_variable = last.op == "symbol" and not last.symbol.kind
        if name == "diff":
            require(is_variable and not last.shape, "a symbol such as lam (or use grad)", 1)
        else:
            require(is_variable and len(last.shape) == 1, "a symbol such as beta (or use diff)", 1)
            require(len(first.shape) < 2, "a number or a vector")
        return derivative(first, last.symbol)
