"""Works out a statement at given numbers, exactly and from the definitions.

Derivatives come from infinitesimals and means from a finite noise, not from the formulas that the
proofs use for them.
"""

import itertools
import math
import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from flint import fmpq

from pyverify.statements import budget
from pyverify.statements.refutation import matrices, numbers
from pyverify.statements.refutation.matrices import Array, Value, array, entries, is_zero
from pyverify.statements.refutation.numbers import ZERO, NotComputableError, Real, is_moving, sign
from pyverify.statements.syntax import Comparison, Node

Noise = Literal["signs", "skewed"]

_ARITHMETIC: dict[str, Callable[..., Value]] = {
    "+": operator.add,
    "-": operator.sub,
    "@": operator.matmul,
    "neg": operator.neg,
}
_ORDERS = {
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le,
    ">": operator.gt, ">=": operator.ge,
}  # fmt: skip


class UndefinedError(Exception):
    """A part of a statement has no value at these numbers."""

    def __init__(self, node: Node, problem: str, value: Value) -> None:
        super().__init__(problem)
        self.node, self.problem, self.value = node, problem, value


@dataclass(frozen=True)
class Input:
    """A value for each symbol, with n and p among them, and a distribution for the noise."""

    values: Mapping[str, Value]
    noise: Noise = "signs"

    def size(self, name: str) -> int:
        return int(self.values[name].p)

    def changed(self, name: str, value: Value) -> "Input":
        return replace(self, values={**self.values, name: value})


def hadamard(rows: int, columns: int) -> Array:
    """Signs whose columns are orthogonal, if `rows` is a power of 2 and at least `columns`."""
    signs = [[(-1) ** (i & k).bit_count() for k in range(columns)] for i in range(rows)]
    return array(array(signs) * numbers.ONE)


def _outcomes(noise: Noise, n: int) -> Iterator[tuple[fmpq, Array]]:
    """Probabilities and values of a noise with mean 0 and covariance I."""
    if noise == "signs":
        count = 2 ** n.bit_length()
        yield from ((fmpq(1, count), row[1:]) for row in hadamard(count, n + 1))
    else:
        single = [(fmpq(1, 5), fmpq(2)), (fmpq(4, 5), fmpq(-1, 2))]
        for draws in itertools.product(single, repeat=n):
            yield math.prod(chance for chance, _ in draws), array([value for _, value in draws])


class Evaluation:
    """The values of nodes at one input, which differs from the `outer` one's in `changed`."""

    def __init__(self, at: Input, outer: "Evaluation | None" = None, changed: str = "") -> None:
        self.at, self._outer, self._changed = at, outer, changed
        self._roots: numbers.Roots = outer._roots if outer else numbers.Roots()
        self._depth: int = outer._depth + 1 if outer else 0
        self._known: dict[Node, Value] = {}

    def holds(self, comparison: Comparison) -> bool:
        try:
            gap = self(comparison.left) - self(comparison.right)
        except NotComputableError:
            self(comparison.right)  # which may have no value, and that is an answer
            raise
        compare = _ORDERS[comparison.sign]
        if not comparison.left.shape:
            return bool(compare(sign(gap), 0))
        if not comparison.is_loewner:
            return is_zero(gap) == (comparison.sign == "==")
        for side in comparison.sides:
            if not is_zero(self(side) - self(side).T):
                raise UndefinedError(side, "is not symmetric, so it has no order", self(side))
        direction = 1 if ">" in comparison.sign else -1
        return bool(compare(direction * matrices.least_eigenvalue_sign(direction * gap), 0))

    def __call__(self, node: Node) -> Value:
        if self._outer and self._changed not in node.free:
            return self._outer(node)
        if node not in self._known:
            budget.check()
            self._known[node] = value = self.compute(node)
            if node.op in ("*", "/", "@", "inv", "det", "norm2"):
                numbers.refuse_huge(entries(value)[0])
        return self._known[node]

    def compute(self, node: Node) -> Value:
        match node.op:
            case "number":
                return fmpq(node.number.numerator, node.number.denominator)
            case "symbol":
                return self.at.values[node.name]
            case "I":
                return matrices.identity(self.at.size(node.shape[0]))
            case "0":
                return np.full([self.at.size(size) for size in node.shape], ZERO, dtype=object)
            case "E":
                return self._mean(node.args[0])
            case "diff":
                self._refuse_corner(node.args[0], node.name)
                return self.derivative(node.args[0], node.name)
        return self._apply(node, *map(self, node.args))

    def _apply(self, node: Node, x: Value, y: Value = None) -> Value:
        if node.op in _ARITHMETIC:
            return _ARITHMETIC[node.op](*(x, y)[: len(node.args)])
        match node.op:
            case "named":
                return x
            case "*":
                return y * x if node.args[1].shape else x * y
            case "/":
                return x * self._reciprocal(node.args[1], y)
            case "**":
                return self._power(node.args[0], x, y)
            case "T":
                return x.T
            case "entry":
                if node.number >= len(x):
                    raise UndefinedError(node.args[0], f"has no entry {node.number}", x)
                return x[int(node.number)]
            case "norm2":
                return x.ravel() @ x.ravel()
            case "sqrt":
                return self._root(node.args[0], x)
            case "abs":
                if is_moving(x) and sign(x) == 0:
                    raise NotComputableError
                return x * sign(x)
            case "inv":
                if sign(matrices.determinant(x)) == 0:
                    raise UndefinedError(node.args[0], "has no inverse", x)
                return matrices.inverse(x)
            case "trace":
                return x.trace()
            case "det":
                return matrices.determinant(x)
            case "outer":
                return np.outer(x, y)
        if self._is_in_derivative():  # a rank can jump at a point that infinitesimals do not see
            raise NotComputableError
        return fmpq(matrices.rank(x))

    def _is_in_derivative(self) -> bool:
        return any(is_moving(x) for value in self.at.values.values() for x in entries(value))

    def _reciprocal(self, node: Node, x: Real) -> Real:
        if sign(x) == 0:
            raise UndefinedError(node, "is 0, and the statement divides by it", x)
        return numbers.reciprocal(x)

    def _root(self, node: Node, x: Real) -> Real:
        if sign(x) < 0:
            raise UndefinedError(node, "is negative, so it has no real root", x)
        if sign(x) == 0 and self._is_in_derivative():
            # √(t²) has a corner, and yet t² has no infinitesimal part to show it. A norm is
            # flat only if the vector stands still, and that settles a first derivative alone.
            is_still = node.op == "norm2" and not any(map(is_moving, entries(self(node.args[0]))))
            if not (is_still and self._depth == 1):
                raise NotComputableError
        return self._roots.of(x)

    def _power(self, base: Node, x: Real, exponent: Real) -> Real:
        if not isinstance(exponent, fmpq) or exponent.q not in (1, 2, 4):
            raise NotComputableError
        for _ in range(exponent.q.bit_length() - 1):
            x = self._root(base, x)
        if exponent < 0:
            x = self._reciprocal(base, x)
        return numbers.power(x, abs(int(exponent.p)))

    def within(self, name: str, value: Value) -> "Evaluation":
        return type(self)(self.at.changed(name, value), self, name)

    def _mean(self, node: Node) -> Value:
        if "y" not in node.free:
            return self(node)
        X, beta, sigma = (self.at.values[name] for name in ("X", "beta", "sigma"))
        return sum(
            self.within("y", X @ beta + noise * sigma)(node) * chance
            for chance, noise in _outcomes(self.at.noise, len(X))
        )

    def _refuse_corner(self, node: Node, name: str) -> None:
        """A size or a norm has no derivative where what is within it passes through 0."""
        if node.op == "abs" or (node.op, node.name) == ("named", "norm"):
            (inner,) = node.shown or node.args
            if is_zero(self(inner)) and not is_zero(self.derivative(inner, name)):
                raise UndefinedError(node, "has no derivative", ZERO)

    def derivative(self, node: Node, name: str) -> Value:
        point, generator = self.at.values[name], numbers.infinitesimal(self._depth)
        step = numbers.Extended(ZERO, numbers.ONE, generator)
        slope = np.frompyfunc(lambda x: numbers.parts(x, generator)[1], 1, 1)
        if not isinstance(point, np.ndarray):
            return slope(self.within(name, point + step)(node))
        directions = matrices.identity(len(point))
        return array([slope(self.within(name, point + e * step)(node)) for e in directions]).T
