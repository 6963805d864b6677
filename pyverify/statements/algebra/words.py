"""Multiplies out SymPy matrix expressions whose sizes are symbols.

SymPy checks the shapes of such expressions but cannot tell that two of them are equal. Here a
matrix becomes a sum of *words*, which are products of letters such as Xᵀ, X and A⁻¹, each with a
scalar coefficient, and a scalar becomes an ordinary SymPy expression in which traces and inner
products are symbols. Every rewrite is an identity, so a zero found here is a zero at every size.
"""

from collections.abc import Iterable
from functools import reduce

import sympy as sp

from pyverify.statements import budget
from pyverify.statements.algebra.letters import (
    Complement,
    Diagonal,
    Orthonormal,
    Rank,
    Spectral,
    SquaredNorm,
    Symmetric,
    Unit,
    entry,
    j,
    transposed,
)
from pyverify.statements.algebra.polynomials import factor
from pyverify.statements.errors import StepError, TooHardError

Word = tuple[sp.MatrixExpr, ...]
Words = dict[Word, sp.Expr]

_MAX_WORDS = 10_000


def combine(terms: Iterable[tuple[Word, sp.Expr]]) -> Words:
    total: Words = {}
    for word, coefficient in terms:
        total[word] = total.get(word, 0) + coefficient
    return {word: coefficient for word, coefficient in total.items() if coefficient != 0}


def times(left: Words, right: Words) -> Words:
    budget.check()
    if len(left) * len(right) > _MAX_WORDS:
        raise TooHardError("a formula grew too large")
    return combine((u + v, a * b) for u, a in left.items() for v, b in right.items())


def _scaled(words: Words, scale: sp.Expr) -> Words:
    return times({(): scale}, words)


def _order(word: Word) -> tuple[int, list[int]]:
    return len(word), [hash(letter) for letter in word]


def _longest(words: Words) -> Word:
    return max(words, key=lambda word: (len(word), str(word)))


def _rotations(word: Word) -> list[Word]:
    return [word[k:] + word[:k] for k in range(len(word))]


def _has_unit(word: Word) -> bool:
    return any(letter.has(Unit) for letter in word)


def _assemble(words: Words, shape: tuple[sp.Expr, sp.Expr]) -> sp.MatrixExpr:
    terms = (
        sp.MatMul(words[word], *word or [sp.Identity(shape[0])])
        for word in sorted(words, key=_order)
    )
    return sp.MatAdd(sp.ZeroMatrix(*shape), *terms)


class Algebra:
    """Normal forms under the equations it has been told to `assume`."""

    def __init__(self) -> None:
        self._rules: dict[Word, Words] = {}
        self._symbols: dict[Word, sp.Expr] = {}
        self._inverses: dict[sp.MatrixExpr, Words] = {}

    def assume(self, left: sp.MatrixExpr, right: sp.MatrixExpr) -> None:
        """From now on, use this equation to remove the longest word on its left."""
        words = self._expand if left.shape == (1, 1) else self.matrix
        sides = [words(side) for side in (left, right, sp.Transpose(left), sp.Transpose(right))]
        self._add_rule(*sides[:2])
        self._add_rule(*sides[2:])

    def matrix(self, value: sp.MatrixExpr) -> Words:
        return self.reduce(self._expand(value))

    def multiplied_out(self, value: sp.MatrixExpr) -> sp.MatrixExpr:
        return self.restore(_assemble(self.matrix(value), value.shape))

    def scalar(self, value: sp.Expr) -> sp.Expr:
        def normal(node: sp.Expr) -> sp.Expr:
            inside = node.trace.arg if isinstance(node, SquaredNorm) else node.arg
            return self._trace(self._expand(inside), inside.rows)

        if isinstance(value, sp.Determinant | Rank):
            return value
        if isinstance(value, sp.Trace | SquaredNorm):
            return normal(value)
        if value.has(sp.Trace, SquaredNorm):
            return value.func(*map(self.scalar, value.args))
        return value

    def restore(self, value: sp.Expr) -> sp.Expr:
        """Put back the traces and inner products that `scalar` replaced by symbols."""
        return value.xreplace({s: sp.Trace(sp.MatMul(*word)) for word, s in self._symbols.items()})

    def hides(self, variable: sp.Symbol) -> bool:
        """Whether a symbol made by `scalar` stands for something that depends on `variable`."""
        return any(letter.has(variable) for word in self._symbols for letter in word)

    def reduce(self, words: Words) -> Words:
        done, pending = [], list(words.items())
        while pending:
            budget.check()
            word, coefficient = pending.pop()
            rewritten = self._rewrite(word)
            if rewritten is None:
                done.append((word, coefficient))
            else:
                pending += _scaled(rewritten, coefficient).items()
        return combine(done)

    def _expand(self, value: sp.Expr) -> Words:
        if not value.is_Matrix:
            return {(): self.scalar(value)}
        if isinstance(value, sp.MatAdd):
            return combine(term for part in value.args for term in self._expand(part).items())
        if isinstance(value, sp.MatMul):
            return reduce(times, map(self._expand, value.args))
        if isinstance(value, sp.Transpose):
            return {self._transposed(word): c for word, c in self._expand(value.arg).items()}
        if isinstance(value, sp.Inverse):
            return self._inverse(value.arg)
        if isinstance(value, sp.Identity | sp.ZeroMatrix):
            return {(): sp.S.One} if isinstance(value, sp.Identity) else {}
        if isinstance(value, sp.MatrixSymbol | Diagonal):
            return {(value,): sp.S.One}
        raise StepError(f"cannot multiply out {value}")

    def _transposed(self, word: Word) -> Word:
        def flip(letter: sp.MatrixExpr) -> sp.MatrixExpr:
            if isinstance(letter, Diagonal | Symmetric | sp.Inverse):
                return letter
            if isinstance(letter, Spectral):
                return Spectral(*letter.args[:2], letter.cols, letter.rows)
            return transposed(letter)

        return tuple(map(flip, reversed(word)))

    def _inverse(self, matrix: sp.MatrixExpr) -> Words:
        """The inverse of a symmetric matrix: a new letter, with the rules that cancel it."""
        if matrix in self._inverses:
            return self._inverses[matrix]
        words = {w: e for w, c in self.matrix(matrix).items() if (e := factor(c)) != 0}
        if not words or words != {self._transposed(word): c for word, c in words.items()}:
            raise StepError(f"only a symmetric matrix other than 0 can be inverted: {matrix}")
        inverse: Words
        if set(words) == {()}:
            inverse = {(): 1 / words[()]}
        elif all(
            len(w) == 1 and isinstance(w[0], Diagonal) and not c.has(j) for w, c in words.items()
        ):
            diagonal = sp.Add(*(c * w[0].entry for w, c in words.items()))
            inverse = {(Diagonal(1 / diagonal, matrix.rows),): sp.S.One}
        else:
            inverse = {(sp.Inverse(self.restore(_assemble(words, matrix.shape))),): sp.S.One}
            self._add_rule(times(words, inverse), {(): sp.S.One})
            self._add_rule(times(inverse, words), {(): sp.S.One})
        self._inverses[matrix] = inverse
        return inverse

    def _add_rule(self, left: Words, right: Words) -> None:
        if not left or not left[lead := _longest(left)].is_nonzero:
            return
        rest = combine([*right.items(), *((w, -c) for w, c in left.items() if w != lead)])
        if any(word[k : k + len(lead)] == lead for word in rest for k in range(len(word) + 1)):
            raise StepError("a hypothesis cannot remove a product that is also on its other side")
        self._rules[lead] = _scaled(rest, 1 / left[lead])

    def _rewrite(self, word: Word) -> Words | None:
        """One step toward the normal form, or None if the word is in it."""

        def spliced(start: int, stop: int, middle: Words) -> Words:
            return {word[:start] + inner + word[stop:]: c for inner, c in middle.items()}

        for k in range(len(word) - 1):
            if (product := _adjacent(word[k], word[k + 1])) is not None:
                return spliced(k, k + 2, product)
        for lead, replacement in self._rules.items():
            for k in range(len(word) - len(lead) + 1):
                if word[k : k + len(lead)] == lead:
                    return spliced(k, k + len(lead), replacement)
        start = next((k for k, letter in enumerate(word) if letter.rows == 1), len(word))
        for k in range(start, len(word)):
            if word[k].cols == 1:
                return spliced(start, k + 1, {(): self._inner_product(word[start : k + 1])})
        return None

    def _inner_product(self, word: Word) -> sp.Expr:
        """The scalar that a 1×1 word stands for; aᵀ diag(f) b is the sum of aⱼfⱼbⱼ."""
        diagonals = [k for k, letter in enumerate(word) if isinstance(letter, Diagonal)]
        if len(diagonals) == 1 and not _has_unit(word):
            k = diagonals[0]
            unit = Unit.of(word[k].rows)
            picked = (*word[:k], word[k], unit, sp.Transpose(unit), *word[k + 1 :])
            return sp.Sum(self._trace({picked: sp.S.One}, 1), (j, 1, unit.rows))
        forms = [word, self._transposed(word)]
        for first, *rest in forms:
            is_vector = len(rest) == 1 and type(rest[0]) is sp.MatrixSymbol
            if is_vector and first == sp.Transpose(Unit.of(first.cols)):
                return entry(rest[0].name)
        return self._symbol(forms)

    def _trace(self, words: Words, size: sp.Expr) -> sp.Expr:
        def of(word: Word) -> sp.Expr:
            if not word:
                return size
            if len(word) == 1 and isinstance(word[0], Diagonal):
                return sp.Sum(word[0].entry, (j, 1, size))
            for turned in _rotations(word):
                if (rewritten := self._rewrite(turned)) is not None:
                    return self._trace(rewritten, turned[0].rows)
            return self._irreducible_trace(word)

        return sp.Add(*(c * of(word) for word, c in self.reduce(words).items()))

    def _irreducible_trace(self, word: Word) -> sp.Expr:
        return self._symbol(_rotations(word) + _rotations(self._transposed(word)))

    def _symbol(self, forms: list[Word]) -> sp.Expr:
        """One symbol for a scalar that has these equal forms."""
        word = min(forms, key=_order)
        if word not in self._symbols:
            fresh = sp.Dummy(real=True)
            self._symbols[word] = sp.IndexedBase(fresh, real=True)[j] if _has_unit(word) else fresh
        return self._symbols[word]


def _adjacent(left: sp.MatrixExpr, right: sp.MatrixExpr) -> Words | None:
    """The product of two neighbouring letters, if what they are makes it simpler."""
    if isinstance(left, Spectral) and isinstance(right, Spectral):
        entries = (a * b for a, b in zip(left.args[:2], right.args[:2], strict=True))
        return {(Spectral(*entries, left.rows, right.cols),): sp.S.One}
    flipped = left.arg if isinstance(left, sp.Transpose) else None
    if isinstance(right, Orthonormal) and flipped == right:
        return {(): sp.S.One}
    for one, other in ((flipped, right), (right, flipped)):
        if isinstance(one, Complement) and one.completes == other:
            return {}
    if isinstance(left, Diagonal) and isinstance(right, Diagonal):
        return {(Diagonal(left.entry * right.entry, left.rows),): sp.S.One}
    if isinstance(left, Diagonal) and isinstance(right, Unit):
        return {(right,): left.entry}
    if isinstance(flipped, Unit) and isinstance(right, Diagonal):
        return {(left,): right.entry}
    return None
