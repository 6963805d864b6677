"""Works out a statement at given numbers, exactly and from the definitions.

Derivatives come from infinitesimals and means from a finite noise, not from the formulas that the
proofs use for them.
"""

import itertools
import math
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from flint import fmpq

from pyverify.statements import budget
from pyverify.statements.refutation import matrices, numbers
from pyverify.statements.refutation.matrices import Array, Value, array, entries, is_zero
from pyverify.statements.refutation.numbers import ZERO, NotComputableError, Real, is_moving, sign
from pyverify.statements.syntax import Comparison, Node, size_value, walk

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
    """A value for each symbol and size, and a distribution for the noise. An index such as j is 1
    unless it has a value, and an entry dⱼ has a vector as its value."""

    values: Mapping[str, Value]
    noise: Noise = "signs"

    def size(self, size: str) -> int:
        return int(size_value(size, lambda letter: self.values.get(letter, numbers.ONE).p))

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
                numbers.refuse_huge(next(iter(entries(value)), ZERO))
        return self._known[node]

    def compute(self, node: Node) -> Value:
        match node.op:
            case "number":
                return fmpq(node.number.numerator, node.number.denominator)
            case "symbol":
                return self._symbol(node)
            case "constant":
                raise NotComputableError
            case "I":
                return matrices.identity(self.at.size(node.shape[0]))
            case "unit":
                choices = matrices.identity(self.at.size(node.shape[0]))
                return choices[min(self.at.size(node.name), len(choices)) - 1]
            case "0" | "ones":
                entry = ZERO if node.op == "0" else numbers.ONE
                return np.full(list(map(self.at.size, node.shape)), entry, dtype=object)
            case "array":
                return array(list(map(self, node.args))).reshape(list(map(int, node.shape)))[()]
            case "sum" | "diag":
                indices = map(fmpq, range(1, int(self(node.args[1])) + 1))
                terms = [self.within(node.name, k)(node.args[0]) for k in indices]
                return (
                    sum(terms, ZERO) if node.op == "sum" else matrices.identity(len(terms)) * terms
                )
            case "E":
                return self._mean(node.args[0], node.noise) if node.noise else self._over_y(node)
            case "diff":
                if np.shape(self.at.values[node.name]) != tuple(
                    map(self.at.size, node.symbol.shape)
                ):
                    raise NotComputableError  # the variable is only a part of its value
                return self.derivative(node.args[0], node.name)
            case "named":
                return list(map(self, node.args))[0]  # noqa: RUF015  (all must have values)
        return self._apply(node, *map(self, node.args))

    def _symbol(self, node: Node) -> Value:
        value, index = self.at.values[node.name], node.symbol.subscript
        if index:
            if self.at.size(index) > len(value):
                raise NotComputableError
            return value[self.at.size(index) - 1]
        return value[: self.at.size(node.shape[0])] if len(node.shape) == 1 else value

    def _apply(self, node: Node, x: Value, y: Value = None) -> Value:
        if node.op == "@" and not len(y):  # NumPy has no 0 to start an empty sum from
            return np.full(x.shape[:-1] + y.shape[1:], ZERO, dtype=object)[()]
        if node.op in _ARITHMETIC:
            return _ARITHMETIC[node.op](*(x, y)[: len(node.args)])
        match node.op:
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
                return sum(x.ravel() * x.ravel(), ZERO)
            case "stack":
                return np.concatenate([x, y])
            case "exp":
                return numbers.exp(x)
            case "log":
                if sign(x) <= 0:
                    raise UndefinedError(node.args[0], "is not positive, so it has no logarithm", x)
                return numbers.log(x)
            case "sqrt":
                return self._root(node.args[0], x)
            case "abs":
                return self._length([x]) if sign(x) == 0 and is_moving(x) else x * sign(x)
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
        if self._order:  # a rank can jump at a point that infinitesimals do not see
            raise NotComputableError
        return fmpq(matrices.rank(x))

    @property
    def _order(self) -> int:
        """How many derivatives this lies within."""
        return len(
            {
                g
                for value in self.at.values.values()
                for x in entries(value)
                for g in numbers.infinitesimals(x)
            }
        )

    def _length(self, vector: list[Real]) -> Real:
        """The norm of what is 0 here, a positive infinitesimal step away. That settles a first
        derivative alone."""
        if self._order != 1:
            raise NotComputableError
        if not (steps := [x for x in vector if isinstance(x, numbers.Extended) and is_moving(x)]):
            return ZERO
        speed = self._roots.of(sum((x.b * x.b for x in steps), ZERO))
        return numbers.extended(ZERO, speed, steps[0].generator)

    def _reciprocal(self, node: Node, x: Real) -> Real:
        if sign(x) == 0:
            raise UndefinedError(node, "is 0, and the statement divides by it", x)
        return numbers.reciprocal(x)

    def _root(self, node: Node, x: Real) -> Real:
        if sign(x) < 0:
            raise UndefinedError(node, "is negative, so it has no real root", x)
        if sign(x) == 0 and self._order:
            if node.op != "norm2":  # √(t²) has a corner, and t² no infinitesimal part to show it
                raise NotComputableError
            return self._length(entries(self(node.args[0])))
        return self._roots.of(x)

    def _power(self, base: Node, x: Real, exponent: Real) -> Real:
        if not isinstance(exponent, fmpq) or exponent.q not in (1, 2, 4):
            if sign(x) > 0:
                return numbers.exp(exponent * numbers.log(x))
            if sign(x) == 0 < sign(exponent) and not self._order:
                return ZERO
            raise NotComputableError
        for _ in range(exponent.q.bit_length() - 1):
            x = self._root(base, x)
        if exponent < 0:
            x = self._reciprocal(base, x)
        return numbers.power(x, abs(int(exponent.p)))

    def within(self, name: str, value: Value) -> "Evaluation":
        return type(self)(self.at.changed(name, value), self, name)

    def _mean(self, node: Node, noise: Sequence[tuple[Node, Node]]) -> Value:
        if not noise:
            return self(node)
        (vector, variance), *others = noise
        deviation = self._root(variance, self(variance))
        return sum(
            self.within(vector.name, outcome * deviation)._mean(node, others) * chance
            for chance, outcome in _outcomes(self.at.noise, self.at.size(vector.shape[0]))
        )

    def _over_y(self, mean: Node) -> Value:
        if "y" not in (node := mean.args[0]).free:
            return self(node)
        X, beta, sigma = (self.at.values[name] for name in ("X", "beta", "sigma"))
        return sum(
            self.within("y", X @ beta + noise * sigma)(node) * chance
            for chance, noise in _outcomes(self.at.noise, len(X))
        )

    def derivative(self, node: Node, name: str) -> Value:
        point, generator = self.at.values[name], numbers.infinitesimal(self._depth)
        step = numbers.Extended(ZERO, numbers.ONE, generator)
        slope = np.frompyfunc(lambda x: numbers.parts(x, generator)[1], 1, 1)
        may_have_corner = any(part.op in ("abs", "sqrt") for part in walk([node]))

        def along(direction: Value) -> Value:
            right = slope(self.within(name, point + direction * step)(node))
            if may_have_corner:
                left = -slope(self.within(name, point - direction * step)(node))
                if not is_zero(left - right):
                    raise UndefinedError(node, "has no derivative", self(node))
            return right

        if not isinstance(point, np.ndarray):
            return along(numbers.ONE)
        return array(list(map(along, matrices.identity(len(point))))).T
