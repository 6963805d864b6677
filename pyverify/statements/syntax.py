"""A statement as a tree, in which every part has a shape."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

Shape = tuple[str, ...]
"""() for a number, ("n",) or ("p",) for a vector, and two of those for a matrix."""


class Symbol(NamedTuple):
    letter: str
    shape: Shape = ()
    positive: bool = False


SIZES = ("n", "p")
SYMBOLS = {
    "n": Symbol("n", positive=True),
    "p": Symbol("p", positive=True),
    "X": Symbol("X", ("n", "p")),
    "y": Symbol("y", ("n",)),
    "u": Symbol("u", ("n",)),
    "beta": Symbol("β", ("p",)),
    "v": Symbol("v", ("p",)),
    "w": Symbol("w", ("p",)),
    "lam": Symbol("λ", positive=True),
    "mu": Symbol("μ", positive=True),
    "sigma": Symbol("σ", positive=True),
    "tau": Symbol("τ", positive=True),
    "c": Symbol("c"),
}
NEGATION = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}


@dataclass(eq=False)
class Node:
    """An operation on `args`. Nodes can be shared, and are compared by identity.

    | `op` | meaning |
    |---|---|
    | number, symbol | `number`; the symbol `name` |
    | I, 0 | the identity; the zero vector or matrix |
    | + - * / @ ** neg T | as in NumPy. At most one factor of `*` is a vector or a matrix |
    | entry | the entry or row at `number` |
    | norm2 | the sum of the squares of the entries; a norm is its `sqrt` |
    | sqrt abs inv trace det rank outer E | functions |
    | diff | the derivative by the number or vector `name` |
    | named | its one argument, written as `name` applied to `shown` |
    """

    op: str
    args: tuple["Node", ...] = ()
    shape: Shape = ()
    name: str = ""
    number: Fraction = Fraction(0)
    shown: tuple["Node", ...] = ()

    @cached_property
    def free(self) -> frozenset[str]:
        """The symbols whose values matter. Inside a mean, y stands for Xβ + ε."""
        names = frozenset[str]().union(*(arg.free for arg in self.args))
        if self.op == "E" and "y" in names:
            return names - {"y"} | {"X", "beta", "sigma"}
        return names | {self.name} if self.op in ("symbol", "diff") else names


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


def free_symbols(*roots: Node) -> list[str]:
    return [name for name in SYMBOLS if any(name in root.free for root in roots)]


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
    """All of `conclusions` hold, at every size and for all values that meet `hypotheses`."""

    text: str
    given: tuple[str, ...]
    conclusions: tuple[Comparison, ...]
    hypotheses: tuple[Comparison, ...]

    @property
    def sides(self) -> list[Node]:
        return [side for part in self.hypotheses + self.conclusions for side in part.sides]

    @property
    def symbols(self) -> list[str]:
        return free_symbols(*self.sides)
