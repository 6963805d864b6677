"""A formula as a tree, in which every part has a shape. The parser builds these from text, and a
lesson from Python's operators."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from pyverify.statements.errors import StepError
from pyverify.statements.writing.notation import Notation

Shape = tuple[str, ...]
"""() for a number, one size for a vector and two for a matrix. A size is "n" or "p", and in a
lesson also such as "3" or "n - r"."""


class Symbol(NamedTuple):
    letter: str
    shape: Shape = ()
    sign: str = ""
    """One of `SIGNS_OF_SYMBOLS`, if the sign is known."""
    kind: str = ""
    """"integer", or for a matrix one of `algebra.letters.KINDS`."""
    subscript: str = ""
    """The j of an entry such as dⱼ."""

    @property
    def positive(self) -> bool:
        return self.sign == "positive"

    @property
    def name(self) -> str:
        """Under which an input holds its value. A vector z and the entry zⱼ share theirs."""
        if self.kind == "integer":
            return self.letter
        if (len(self.shape) == 1 or self.subscript) and not (self.sign or self.kind):
            return _VECTORS.get(self.letter, f"entries of {self.letter}")
        return _NAMES.get(self) or repr(self)

    def allows(self, sign: int) -> bool:
        return sign in SIGNS_OF_SYMBOLS.get(self.sign, (1, 0, -1))


SIGNS_OF_SYMBOLS = {
    "positive": (1,), "negative": (-1,), "nonnegative": (1, 0), "nonpositive": (-1, 0),
    "nonzero": (1, -1),
}  # fmt: skip
SIZES = ("n", "p")
SYMBOLS = {
    "n": Symbol("n", sign="positive", kind="integer"),
    "p": Symbol("p", sign="positive", kind="integer"),
    "X": Symbol("X", ("n", "p")),
    "y": Symbol("y", ("n",)),
    "u": Symbol("u", ("n",)),
    "beta": Symbol("β", ("p",)),
    "v": Symbol("v", ("p",)),
    "w": Symbol("w", ("p",)),
    "lam": Symbol("λ", sign="positive"),
    "mu": Symbol("μ", sign="positive"),
    "sigma": Symbol("σ", sign="positive"),
    "tau": Symbol("τ", sign="positive"),
    "c": Symbol("c"),
}
NEGATION = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
SIGNS = {"==": "=", "!=": "≠", "<": "<", "<=": "≤", ">": ">", ">=": "≥"}
_NAMES = {symbol: name for name, symbol in SYMBOLS.items()}
_VECTORS = {symbol.letter: name for name, symbol in SYMBOLS.items() if len(symbol.shape) == 1}


def size_terms(size: str) -> list[tuple[int, str]]:
    """ "2*n - 1" is 2 of "n" and −1 of ""."""
    terms = re.findall(r"(?=\S)([-+]?) ?(\d*)\*?([^\s+-]*)", size)
    return [(int(sign + (count or "1")), letter) for sign, count, letter in terms]


def size_value(size: str, value_of: Callable[[str], Any]) -> Any:
    return sum(count * (value_of(letter) if letter else 1) for count, letter in size_terms(size))


@dataclass(eq=False, repr=False)
class Node:
    """An operation on `args`. Nodes can be shared, and are compared by identity.

    | `op` | meaning |
    |---|---|
    | number, symbol | `number`; the `symbol`, whose name is `name` |
    | I, 0, ones | the identity; the zero vector or matrix; the vector of ones |
    | + - * / @ ** neg T | as in NumPy. At most one factor of `*` is a vector or a matrix |
    | entry | the entry or row at `number` |
    | norm2 | the sum of the squares of the entries; a norm is its `sqrt` |
    | sqrt abs exp log inv trace det rank outer | functions |
    | E | the mean over y = Xβ + ε, or else over the `noise` |
    | diff | the derivative by the `symbol` |
    | named | its first argument, where the others have values |

    A named node is written as its `label`, or as `name` applied to `shown`. Without a name it only
    changes how its argument is laid out. Lessons also have these:

    | `op` | meaning |
    |---|---|
    | array | the vector or matrix of these entries, which is a row if `name` is "row" |
    | sum, diag | of the first argument, as the index `name` runs from 1 to the second |
    | unit | the vector that picks the entry at the index `name` |
    | stack | one vector or matrix over another |
    | constant | a value such as ∞, which only SymPy can work with |
    """

    op: str
    args: tuple["Node", ...] = ()
    shape: Shape = ()
    name: str = ""
    number: Fraction = Fraction(0)
    shown: tuple["Node", ...] = ()
    declared: Symbol | None = None
    label: Notation | None = None

    @property
    def symbol(self) -> Symbol:
        return self.declared or SYMBOLS[self.name]

    @property
    def noise(self) -> list[tuple["Node", "Node"]]:
        """The random vectors of a mean, each with the variance of its entries."""
        return list(zip(self.args[1::2], self.args[2::2], strict=True))

    @cached_property
    def free(self) -> frozenset[str]:
        """The symbols and indices whose values matter."""
        names = frozenset[str]().union(*(arg.free for arg in self.args))
        if self.op == "E" and self.noise:
            return names - {vector.name for vector, _ in self.noise}
        if self.op == "E" and "y" in names:
            return names - {"y"} | {"X", "beta", "sigma"}
        if self.op in ("symbol", "diff"):
            return names | {self.name, self.symbol.subscript} - {""}
        if self.op in ("sum", "diag"):
            return names - {self.name}
        return names | {self.name} if self.op == "unit" else names

    @cached_property
    def is_row(self) -> bool:
        """Whether a vector is written as a row. As in NumPy, that does not change its value."""
        if len(self.shape) != 1 or self.op in ("array", "symbol"):
            return self.op == "array" and self.name == "row"
        if self.op == "T":
            return not self.args[0].is_row
        return any(arg.is_row for arg in self.args[: 2 if self.op == "*" else 1])

    @property
    def dimensions(self) -> tuple[str, ...]:
        """The rows and columns that it has on paper."""
        return ("1", *self.shape) if self.is_row else (*self.shape, "1", "1")[:2]

    @cached_property
    def has_fixed_size(self) -> bool:
        is_fixed = self.op == "array" or any(map(str.isdigit, self.shape))
        return is_fixed or any(arg.has_fixed_size for arg in self.args)


def symbol_node(symbol: Symbol) -> Node:
    return Node("symbol", shape=symbol.shape, name=symbol.name, declared=symbol)


def named(name: str, body: Node, *shown: Node, label: Notation | None = None) -> Node:
    return Node("named", (body,), body.shape, name, shown=shown, label=label)


def transpose(node: Node) -> Node:
    return Node("T", (node,), node.shape[::-1]) if node.shape else node


def contraction(left: Node, right: Node) -> Node:
    return Node("@", (left, right), left.shape[:-1] + right.shape[1:])


def product(left: Node, right: Node) -> Node:
    """The product as on paper, where a column times a row is a matrix."""
    if not (left.shape and right.shape):
        return Node("*", (left, right), left.shape or right.shape)
    if left.dimensions[1] == "1":
        return Node("outer", (left, right), left.shape + right.shape)
    return contraction(left, right)


def derivative(of: Node, by: Symbol) -> Node:
    return Node("diff", (of,), of.shape + by.shape, by.name, declared=by)


def mean(of: Node, noise: Sequence[tuple[Node, Node]] = ()) -> Node:
    """Refuses to hold fixed what its letter says is random: y, its coordinates z, and ε."""
    random = {vector.symbol for vector, _ in noise} or {SYMBOLS["y"]}
    fixed = {node.symbol for node in walk([of]) if node.op == "symbol" and node.name in of.free}
    for letter in (symbol.letter for symbol in fixed - random):
        if letter.startswith(("y", "z") if noise else ("y", "z", "ε")):
            raise StepError(f"a mean would treat {letter} as fixed; write the response as Xβ + ε")
    return Node("E", (of, *(part for pair in noise for part in pair)), of.shape)


def walk(roots: Iterable[Node]) -> Iterator[Node]:
    """Each node once, and after its arguments."""
    seen: set[Node] = set()

    def visit(node: Node) -> Iterator[Node]:
        if node not in seen:
            seen.add(node)
            for arg in node.args:
                yield from visit(arg)
            yield node

    for root in roots:
        yield from visit(root)


def declared(*roots: Node) -> dict[str, Symbol]:
    """The free symbols, by their names."""
    own = {node.name: node.symbol for node in walk(roots) if node.op in ("symbol", "diff")}
    free = frozenset[str]().union(*(root.free for root in roots))
    return {name: symbol for name, symbol in (SYMBOLS | own).items() if name in free}


def free_symbols(*roots: Node) -> list[str]:
    return list(declared(*roots))


class Comparison(NamedTuple):
    left: Node
    sign: str
    right: Node

    @property
    def sides(self) -> tuple[Node, Node]:
        return self.left, self.right

    @property
    def is_loewner(self) -> bool:
        return len(self.left.shape) == 2 and self.sign not in ("==", "!=")


@dataclass(frozen=True)
class Statement:
    """All of `conclusions` hold, at every size and for all values that meet `hypotheses`.

    A hypothesis about entry j is about every entry.
    """

    text: str
    given: tuple[str, ...]
    conclusions: tuple[Comparison, ...]
    hypotheses: tuple[Comparison, ...]

    @property
    def sides(self) -> list[Node]:
        return [side for part in self.hypotheses + self.conclusions for side in part.sides]

    @cached_property
    def symbols(self) -> list[str]:
        return free_symbols(*self.sides)

    @property
    def has_fixed_size(self) -> bool:
        return any(side.has_fixed_size for side in self.sides)

    @cached_property
    def is_standard(self) -> bool:
        """Whether it has no symbol or size of a lesson's own."""
        symbols = (node.symbol for node in walk(self.sides) if node.op in ("symbol", "diff"))
        is_general = set(self.sizes) <= set(SIZES) and not self.has_fixed_size
        return is_general and all(symbol in _NAMES for symbol in symbols)

    @cached_property
    def sizes(self) -> list[str]:
        """The letters in the shapes of its parts."""
        sizes = (size for node in walk(self.sides) for size in node.shape)
        return sorted({letter for size in sizes for _, letter in size_terms(size)} - {""})
