"""Evaluates the values of terms at small exact numbers, with SymPy's explicit matrices alone.

It shares nothing with the algebra that confirms a step, so the tests use it to check that too.
"""

import operator
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

import sympy as sp

from pyverify.derivations.facts import Fact
from pyverify.derivations.terms import Term, term
from pyverify.statements.algebra.letters import (
    Complement,
    Diagonal,
    Orthonormal,
    SquaredNorm,
    Symmetric,
    Unit,
    entry,
)
from pyverify.statements.algebra.prover import Relation
from pyverify.statements.writing import notation
from pyverify.statements.writing.notation import Notation

_ORDERS = {"<": operator.lt, "≤": operator.le, ">": operator.gt, "≥": operator.ge}
_TRIALS = 60


class UndefinedError(ValueError):
    """A formula has no value at these numbers, or they do not settle its sign."""


class Instance:
    """Draws a value for each symbol when it is first needed. `sizes` are n, p and the rank r."""

    def __init__(self, seed: int = 0, sizes: Sequence[int] = (4, 3, 2), spread: int = 4) -> None:
        self.random, self.spread = random.Random(seed), spread
        self.leaves: dict[sp.Expr, Any] = {}
        self.sizes = dict(zip("npr", sizes, strict=True)) | {"m": 2, "q": 3}
        self.orthogonal = cache(self._reflection)

    def _reflection(self, size: int) -> sp.Matrix:
        v = sp.Matrix([self.random.randint(1, 3) for _ in range(size)])
        return sp.eye(size) - 2 * v * v.T / v.dot(v)

    def leaf(self, symbol: sp.Expr) -> Any:
        if symbol not in self.leaves:
            self.leaves[symbol] = self._drawn(symbol)
        return self.leaves[symbol]

    def _drawn(self, symbol: sp.Expr) -> Any:
        if symbol.is_integer:
            return sp.Integer(self.sizes.get(str(symbol), 2))
        if not symbol.is_Matrix:
            least = 1 if symbol.is_positive else 0 if symbol.is_nonnegative else -self.spread
            return sp.Rational(self.random.randint(least, self.spread), self.random.randint(1, 2))
        rows, columns = map(self, symbol.shape)
        if isinstance(symbol, Orthonormal):
            if not 0 <= columns <= rows:
                raise UndefinedError
            start = rows - columns if isinstance(symbol, Complement) else 0
            return self.orthogonal(rows)[:, start : start + columns]
        entries = sp.Matrix(
            rows, columns, lambda *_: self.random.randint(-self.spread, self.spread)
        )
        return entries * entries.T if isinstance(symbol, Symmetric) else entries

    def _entry(self, value: sp.Indexed, index: int) -> sp.Expr:
        signs = {"positive": value.is_positive, "nonnegative": value.is_nonnegative}
        name = f"{value.base}{notation.subscript(str(index))}"
        return sp.Symbol(name, **{sign: True for sign, known in signs.items() if known})

    def __call__(self, value: sp.Expr, index: int = 1) -> Any:
        def of(part: sp.Expr) -> Any:
            return self(part, index)

        if isinstance(value, Unit):
            return sp.eye(size := of(value.rows))[:, min(index, size) - 1]
        if type(value) is sp.MatrixSymbol and value.cols == 1:
            rows = range(1, of(value.rows) + 1)
            if value.name in ("α", "z", "β"):  # lessons also use the entries of these
                return sp.Matrix([self(entry(value.name), k) for k in rows])
        if isinstance(value, sp.Indexed):
            return self.leaf(self._entry(value, index))
        if isinstance(value, sp.MatrixSymbol | sp.Symbol):
            return self.leaf(value)
        if isinstance(value, Diagonal):
            return sp.diag(*(self(value.entry, k + 1) for k in range(of(value.rows))))
        if isinstance(value, sp.Sum):
            return sp.Add(*(self(value.function, k + 1) for k in range(of(value.limits[0][2]))))
        if isinstance(value, sp.MatrixBase):
            return sp.Matrix(value).applyfunc(of)
        if value.is_number:
            return value
        parts = list(map(of, value.args))
        operations: dict[type, Callable[[], Any]] = {
            sp.MatMul: lambda: sp.prod(parts),
            sp.MatAdd: lambda: sum(parts[1:], parts[0]),
            sp.Transpose: lambda: parts[0].T,
            sp.Inverse: lambda: parts[0].inv(),
            sp.Trace: lambda: parts[0].trace(),
            sp.Determinant: lambda: parts[0].det(),
            SquaredNorm: lambda: parts[0].dot(parts[0]),
            sp.Identity: lambda: sp.eye(*parts),
            sp.ZeroMatrix: lambda: sp.zeros(*parts),
        }
        return operations.get(type(value), lambda: value.func(*parts))()

    def _gap(self, left: sp.Expr, right: sp.Expr, index: int = 1) -> Any:
        a, b = self(left, index), self(right, index)
        return a if b == 0 else -b if a == 0 else a - b

    def meets(self, hypothesis: Relation) -> bool:
        """A hypothesis about entry j has to hold for every j."""
        is_termwise = sp.Tuple(hypothesis.left, hypothesis.right).has(sp.Indexed)
        count = max(self.sizes[size] for size in "np") if is_termwise else 1
        return all(self.satisfies(*hypothesis, index) for index in range(1, count + 1))

    def satisfies(self, left: sp.Expr, sign: str, right: sp.Expr, index: int = 1) -> bool:
        gap = self._gap(left, right, index)
        if gap.is_Matrix and sign in _ORDERS:
            gap = gap if sign in ">≥" else -gap
            is_definite = gap.is_positive_definite if sign in "<>" else gap.is_positive_semidefinite
            return bool(gap.is_symmetric() and is_definite)
        signs = [_sign(number) for number in (gap if gap.is_Matrix else [gap])]
        return bool(_ORDERS[sign](signs[0], 0)) if sign in _ORDERS else any(signs) == (sign == "≠")

    def arrange(self, hypotheses: Sequence[Relation]) -> None:
        """Change some values so that the equations among the hypotheses hold, if that is easy."""
        fixed: set[sp.Expr | None] = set()
        for left, _, right in (relation for relation in hypotheses if relation.sign == "="):
            letters = sp.Tuple(left, right).atoms(sp.MatrixSymbol, sp.Symbol) - fixed
            letters = [s for s in letters if type(s) in (sp.MatrixSymbol, sp.Symbol)]
            letters.sort(key=lambda s: (bool(s.is_Matrix), s.name))
            if isinstance(left, sp.Indexed):
                for k in range(1, max(self.sizes.values()) + 1):
                    self.leaves[self._entry(left, k)] = self(right)
            elif right.has(Diagonal) and len(bases := right.atoms(Orthonormal)) == 1:
                # XᵀX = VD²Vᵀ
                (V,), X = bases, letters[-1]
                U, D = Orthonormal("U", X.rows, V.cols), Diagonal(*right.atoms(sp.Indexed), V.cols)
                self.leaves[X] = self(U) * self(D) * self(V).T
            else:
                fixed.add(next((s for s in letters if self._solve(s, left, right)), None))

    def _solve(self, letter: sp.Expr, left: sp.Expr, right: sp.Expr) -> bool:
        if letter.is_integer:
            return False
        before = self.leaf(letter)
        unknowns = sp.symbols(f"u:{len(before) if letter.is_Matrix else 1}")
        unknown = sp.Matrix(*before.shape, unknowns) if letter.is_Matrix else unknowns[0]
        self.leaves[letter] = unknown
        try:
            equations = sp.Tuple(*sp.Matrix([self._gap(left, right)]).expand())
        finally:
            self.leaves[letter] = before
        if not equations.has(*unknowns) or not all(
            e.is_polynomial(*unknowns) and sp.total_degree(e, *unknowns) <= 1 for e in equations
        ):
            return False
        for values in sp.linsolve([*equations], unknowns):
            found = unknown.subs(
                zip(unknowns, values.subs(dict.fromkeys(unknowns, 1)), strict=True)
            )
            if not letter.is_nonnegative or (found > 0 if letter.is_positive else found >= 0):
                self.leaves[letter] = found
                return True
        return False


def _sign(number: sp.Expr) -> int:
    """Exact for a fraction. Any other number counts as 0 unless 30 digits show that it is not."""
    number = sp.expand(number)
    if not number.is_Rational:
        number = number.evalf(60, chop=1e-30)
    if not (number.is_number and number.is_real):
        raise UndefinedError
    return int(sp.sign(number))


def instances(fact: Fact, given: Sequence[Fact]) -> Iterator[Instance]:
    """Tall, wide and 1 × 1 inputs that meet the hypotheses, and at which every term has a value.

    Their entries are so small that they are often singular or 0.
    """
    hypotheses = [other.relation for other in given if other.kind == "assumption"]
    needs = [other.relation for other in given]
    needs += [
        Relation(condition.value, condition.kind, sp.S.Zero)
        for part in fact.terms
        for condition in part.conditions
        if condition.kind != "invertible"
    ]
    for seed in range(_TRIALS):
        sizes = [(4, 3, 2), (1, 1, 1), (2, 3, 1), (2, 2, 1)][seed % 4]
        instance = Instance(seed, sizes, spread=4 if seed % 3 == 0 else 1)
        with suppress(ValueError):  # which includes a matrix with no inverse
            instance.arrange(hypotheses)
            values = sp.Tuple(*(sp.sympify(instance(part.value)) for part in fact.terms))
            is_defined = not values.has(sp.nan, sp.zoo)
            if is_defined and all(map(instance.meets, needs)):
                yield instance


def counterexample(fact: Fact, given: Sequence[Fact]) -> list[Notation] | None:
    """The values of the symbols, and of the two sides of a link of the chain that fails there."""
    failures = []
    for tried, instance in enumerate(instances(fact, given)):
        for left, sign, right in zip(fact.terms, fact.signs, fact.terms[1:], strict=False):
            with suppress(UndefinedError):
                if not instance.satisfies(left.value, sign, right.value):
                    failures.append(_values(instance, left, right))
        if failures and tried:  # the second instance is the smallest
            break
    return min(failures, key=lambda lines: sum(len(x.text) for x in lines), default=None)


def _values(instance: Instance, *sides: Term) -> list[Notation]:
    known = [
        (notation.name(symbol.name + "⊥" * isinstance(symbol, Complement)), value)
        for symbol, value in sorted(instance.leaves.items(), key=lambda pair: pair[0].name)
    ]
    formulas = (side for side in sides if not (side.origin and side.origin.operation == "value"))
    known += [(side.written, instance(side.value)) for side in formulas]
    return [
        notation.chain(name, [_shown(value)])
        for name, value in known
        if not value.is_Matrix or len(value)
    ]


def _shown(value: sp.Expr) -> tuple[str, Notation]:
    try:
        return "=", term(value.as_immutable() if value.is_Matrix else value).written
    except NotImplementedError:  # such as a logarithm
        return "≈", notation.name(str(value.evalf(4)).replace("-", "−"))
