"""The algebra of words, in the bases of an SVD X = UDVᵀ.

The bases have three families of directions: r pairs of singular vectors, the null space of X and
that of Xᵀ. Any function of X, XᵀX and XXᵀ multiplies each direction by a number, so it is one
`Spectral` letter. Traces and inner products become sums over the directions, and determinants
products. Each of those is a new symbol here, whose meaning is an `Aggregate`.
"""

from typing import Literal, NamedTuple

import sympy as sp

from pyverify.statements import budget
from pyverify.statements.algebra.letters import (
    Diagonal,
    Rank,
    Root,
    Spectral,
    SquaredNorm,
    transposed,
    whole,
)
from pyverify.statements.algebra.polynomials import factor
from pyverify.statements.algebra.words import Algebra, Word, Words, combine, times
from pyverify.statements.errors import StepError

Space = Literal["range", "null", "left null"]
Operation = Literal["sum", "product", "rank"]

n, p = map(whole, "np")
X = sp.MatrixSymbol("X", n, p)
_NULL_SPACES: dict[sp.Expr, Space] = {p: "null", n: "left null"}


class Aggregate(NamedTuple):
    """The sum or the product of an entry over directions, or the count of entries other than 0."""

    operation: Operation
    entries: tuple[tuple[Space, sp.Expr], ...]


class SpectralAlgebra(Algebra):
    """`d` and the `coordinates` of the vectors differ from one direction to the next."""

    def __init__(self) -> None:
        super().__init__()
        self.d = sp.Dummy("d", positive=True)
        self.coordinates: dict[sp.MatrixSymbol, sp.Dummy] = {}
        self.aggregates: dict[sp.Dummy, Aggregate] = {}
        self.radicands: dict[sp.Dummy, sp.Expr] = {}
        self._pivots: dict[sp.MatrixExpr, list[sp.Expr]] = {}
        self._expanded: dict[sp.Expr, Words] = {}
        self._stand_ins: dict[Aggregate | sp.Expr, sp.Dummy] = {}

    def divisors(self, value: sp.Expr) -> list[sp.Expr]:
        """What must not be 0 for the normal form of `value`, once computed, to be right."""
        inverted = [self._pivots[part.arg] for part in value.atoms(sp.Inverse)]
        eliminated = [self._pivots[part.arg][:-1] for part in value.atoms(sp.Determinant)]
        return [pivot for pivots in inverted + eliminated for pivot in pivots]

    def is_spectral(self, matrix: sp.MatrixExpr) -> bool:
        return all(map(_is_spectral, self.matrix(matrix)))

    def entries(self, matrix: sp.MatrixExpr) -> tuple[tuple[Space, sp.Expr], ...]:
        """The number by which a function of X multiplies each direction of its columns."""
        if not self.is_spectral(matrix):
            raise StepError("a matrix is not a function of X alone")
        return _by_space(matrix.cols, *_diagonal(self.matrix(matrix)))

    def scalar(self, value: sp.Expr) -> sp.Expr:
        if isinstance(value, sp.Trace | SquaredNorm):
            return super().scalar(value)
        if isinstance(value, sp.Determinant):
            self._eliminate(value.arg, invert=False)
            return sp.Mul(*self._pivots[value.arg])
        if isinstance(value, Rank):
            return self._rank(value.args[0])
        if isinstance(value, Root):
            return self._root(self.scalar(value.args[0]))
        if isinstance(value, sp.Abs):
            return self._root(self.scalar(value.args[0]) ** 2)
        if value.is_Pow:
            return self._power(self.scalar(value.base), value.exp)
        if value.is_Add or value.is_Mul:
            return value.func(*map(self.scalar, value.args))
        if value in (n, p):
            return self._aggregate("sum", _by_space(value, sp.S.One, sp.S.One))
        if value.has(sp.MatrixExpr, sp.Sum):
            raise StepError("a formula is not a rational function of sums over the directions")
        return value

    def _power(self, base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
        """A power such as λᵖ is a product over the directions."""
        result = sp.S.One
        for term, times_taken in sp.expand(exponent).as_coefficients_dict().items():
            if term in (n, p):
                part = self._aggregate("product", _by_space(term, base, base))
            elif term == Rank(X):
                part = self._aggregate("product", (("range", base),))
            elif term == 1:
                part = base
            else:
                raise StepError(f"cannot work with the exponent {exponent}")
            if times_taken.q not in (1, 2, 4):
                raise StepError(f"cannot work with the exponent {exponent}")
            for _ in range(times_taken.q.bit_length() - 1):
                part = self._root(part)
            result *= part**times_taken.p
        return result

    def _rank(self, matrix: sp.MatrixExpr) -> sp.Expr:
        """Each term of rank one moves it by at most 1: by (a − b)/(a + b), for some a, b ≥ 0."""
        words = self.matrix(matrix)
        rank = self._aggregate("rank", _by_space(matrix.cols, *_diagonal(words)))
        a, b = (
            self._stand_ins.setdefault(sp.Tuple(Rank(matrix), k), sp.Dummy(name, nonnegative=True))
            for k, name in enumerate("ab")
        )
        return rank + sum(not _is_spectral(word) for word in words) * (a - b) / (a + b)

    def _root(self, radicand: sp.Expr) -> sp.Dummy:
        symbol = self._stand_ins.setdefault(radicand, sp.Dummy(nonnegative=True))
        self.radicands[symbol] = radicand
        return symbol

    def _aggregate(
        self, operation: Operation, entries: tuple[tuple[Space, sp.Expr], ...]
    ) -> sp.Dummy:
        symbol = self._stand_ins.setdefault(Aggregate(operation, entries), sp.Dummy(real=True))
        self.aggregates[symbol] = Aggregate(operation, entries)
        return symbol

    def _expand(self, value: sp.Expr) -> Words:
        budget.check()
        if value == X:
            return {(Spectral(self.d, 0, n, p),): sp.S.One}
        is_letter = isinstance(value, sp.MatrixSymbol | Diagonal)
        if is_letter and not (value.cols == 1 and value.rows in (n, p)):
            raise StepError(f"{value} is not a function of X")
        if value not in self._expanded:
            self._expanded[value] = self.reduce(super()._expand(value))
        return self._expanded[value]

    def _inverse(self, matrix: sp.MatrixExpr) -> Words:
        return self._eliminate(matrix, invert=True)

    def _eliminate(self, matrix: sp.MatrixExpr, *, invert: bool) -> Words:
        """Invert the spectral part, then take in each term of rank one by Sherman and Morrison.

        The determinant is the product of the pivots, and needs no division by the last of them.
        """
        words = self.matrix(matrix)
        diagonal = list(map(factor, _diagonal(words)))
        pivots = [self._aggregate("product", _by_space(matrix.rows, *diagonal))]
        # The first pivot is 0 unless the directions with an entry of 0 do not exist.
        reciprocals = (entry and 1 / entry for entry in diagonal)
        inverse: Words = {(Spectral(*reciprocals, *matrix.shape),): sp.S.One}
        updates = [(word, c) for word, c in words.items() if not _is_spectral(word)]
        for count, (word, coefficient) in enumerate(updates, 1):
            solved = self.reduce(times(inverse, {word: coefficient}))
            pivots.append(1 + self._trace(solved, matrix.rows))
            if invert or count < len(updates):
                change = self.reduce(times(solved, inverse)).items()
                inverse = combine([*inverse.items(), *((w, -c / pivots[-1]) for w, c in change)])
        self._pivots[matrix] = pivots
        return inverse

    def _inner_product(self, word: Word) -> sp.Expr:
        row, *middle, column = word
        weight = sp.S.One
        for vector in (transposed(row), column):
            weight *= self.coordinates.setdefault(vector, sp.Dummy(vector.name, real=True))
        return self._sum({tuple(middle): weight}, column.rows)

    def _irreducible_trace(self, word: Word) -> sp.Expr:
        return self._sum({word: sp.S.One}, word[0].rows)

    def _sum(self, words: Words, size: sp.Expr) -> sp.Expr:
        if not all(map(_is_spectral, words)):
            raise StepError("a product is not a function of X alone")
        return self._aggregate("sum", _by_space(size, *_diagonal(words)))

    def _trace(self, words: Words, size: sp.Expr) -> sp.Expr:
        return super()._trace(words, self.scalar(size))


def _is_spectral(word: Word) -> bool:
    return all(isinstance(letter, Spectral) for letter in word)


def _diagonal(words: Words) -> tuple[sp.Expr, sp.Expr]:
    """The entries of the spectral words' sum: on the singular vectors, and on the null space."""
    letters = [(w[0].args if w else (1, 1), c) for w, c in words.items() if _is_spectral(w)]
    on_range, on_null = (sp.Add(*(c * entries[k] for entries, c in letters)) for k in (0, 1))
    return on_range, on_null


def _by_space(
    size: sp.Expr, on_range: sp.Expr, on_null: sp.Expr
) -> tuple[tuple[Space, sp.Expr], ...]:
    if size not in _NULL_SPACES:
        raise StepError(f"{size} is neither n nor p")
    return ("range", on_range), (_NULL_SPACES[size], on_null)
