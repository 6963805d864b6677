"""Reduces a relation to one between plain numbers without an SVD, for the `Prover` to show.

It multiplies out, uses each equation among the hypotheses to remove its left side, and gathers
sums. That serves for matrices that are not functions of X, such as weights or other features.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

import sympy as sp

from pyverify.statements.algebra.letters import (
    Diagonal,
    Root,
    Semidefinite,
    is_explicit,
    j,
    matrix_factors,
    termwise,
)
from pyverify.statements.algebra.polynomials import is_zero
from pyverify.statements.algebra.prover import Prover, Relation, provers
from pyverify.statements.algebra.words import Algebra, Word, Words, combine, times
from pyverify.statements.errors import StepError
from pyverify.statements.syntax import SIGNS_OF_SYMBOLS

_ZERO = sp.S.Zero
_MOST_TO_SIMPLIFY = 120
"""Operations in a formula. SymPy's `simplify` cannot be interrupted."""


class Rewriting:
    """A hypothesis that it cannot use is left out, which can only make it show less."""

    def __init__(self, hypotheses: Sequence[Relation] = ()) -> None:
        self.algebra = Algebra()
        self._hypotheses = hypotheses
        self._substitutions: list[dict[sp.Expr, sp.Expr]] = []
        self._stand_ins: dict[tuple[sp.Expr, str], sp.Dummy] = {}
        self._provers: dict[object, list[Prover]] = {}
        for left, _, right in (h for h in hypotheses if h.sign == "="):
            with suppress(StepError):
                if left.is_Matrix:
                    self.algebra.assume(left, sp.ZeroMatrix(*left.shape) if right == 0 else right)
                elif isinstance(left, sp.Trace) and left.arg.shape == (1, 1):
                    self.algebra.assume(left.arg, sp.MatMul(right, sp.Identity(1)))
                elif not (left.is_number or left.is_integer):  # sizes have to stay as they are
                    self._substitutions.append({left: right})

    def normal(self, scalar: sp.Expr) -> sp.Expr:
        """A scalar as an ordinary SymPy formula, in which inner products are symbols."""
        normal = self._substituted(self.algebra.scalar(self._substituted(scalar)))
        constant = (s for s in normal.atoms(sp.Sum) if not s.function.has(*s.variables))
        normal = normal.xreplace({s: s.limits[0][2] * s.function for s in constant})
        return normal.replace(lambda x: type(x) is Root and not x.has(sp.MatrixExpr), _plain_root)

    def shows(self, goal: Relation) -> bool:
        try:
            return goal.is_evident or self._shows(goal)
        except (StepError, RecursionError):  # such as an inverse that words cannot cancel
            return False

    def _shows(self, goal: Relation) -> bool:
        left, sign, right = goal
        if isinstance(left, sp.Determinant) and sign == "≠" and right == 0:
            return self._is_invertible(left.arg)
        if is_explicit(gap := goal.gap):
            entries = (self.shows(Relation(entry, sign, _ZERO)) for entry in gap)
            return sign in "=≠" and (all if sign == "=" else any)(entries)
        if gap.is_Matrix and sign not in "=≠":
            side = left if left != 0 else right  # the other is symmetric if the gap is too
            forms = (gap, self.algebra.multiplied_out(gap))
            is_definite = any(self._is_definite(form, strictly=goal.is_strict) for form in forms)
            return is_definite and self.shows(Relation(side, "=", sp.Transpose(side)))
        if gap.is_Matrix:
            return sign == "=" and any(map(self._vanishes, self._multiples(gap)))
        if sign == "=" and self._is_zero(self._one_term(gap)):
            return True
        # Multiplying out shows what cancels, but hides that a squared norm is not negative.
        return any(self._has_sign(goal, form) for form in (self._opaque, self._multiplied_out))

    def _substituted(self, value: sp.Expr) -> sp.Expr:
        for substitution in self._substitutions:
            value = value.xreplace(substitution)
        return value

    def _one_term(self, value: sp.Expr) -> sp.Expr:
        """A formula whose sign, if it has just one, is that of `value`."""
        normal = self.normal(value)
        gathered = termwise(normal)
        return normal if gathered is None else gathered.spread

    def _multiplied_out(self, value: sp.Expr, *, is_goal: bool) -> sp.Expr:
        return self._opaque(self._one_term(value) if is_goal else self.normal(value))

    def _opaque(self, value: sp.Expr, *, is_goal: bool = False) -> sp.Expr:
        """With a symbol for each part that is not arithmetic, of which only the sign is kept."""
        if value.is_Rational or value.is_Symbol:
            return value
        is_power = value.is_Pow and value.exp.is_Rational
        if is_power or isinstance(value, sp.Add | sp.Mul | sp.Abs | Root):
            return value.func(*map(self._opaque, value.args))
        if value.has(sp.nan, sp.zoo, sp.oo, -sp.oo, sp.I):
            raise StepError("a formula has no real value")
        sign = next((sign for sign in SIGNS_OF_SYMBOLS if getattr(value, f"is_{sign}")), "real")
        if isinstance(value, sp.Trace) and self._is_definite(value.arg, strictly=False):
            sign = "nonnegative"
        key = self.algebra.scalar(value), sign
        return self._stand_ins.setdefault(key, sp.Dummy(**{"real": True, sign: True}))

    def _has_sign(self, goal: Relation, form: Callable[..., sp.Expr]) -> bool:
        if form not in self._provers:
            known = []
            for hypothesis in self._hypotheses:
                with suppress(StepError):
                    if hypothesis.gap.is_Matrix and hypothesis.sign != "≠":
                        continue
                    gap, sign, _ = hypothesis.as_scalar
                    known.append(Relation(form(gap, is_goal=False), sign, _ZERO))
            self._provers[form] = list(provers(known))
        gap, sign, _ = goal.as_scalar
        plain = Relation(form(gap, is_goal=True), sign, _ZERO)
        with suppress(StepError):
            return plain.is_evident or all(p.argument(plain) for p in self._provers[form])
        return False

    @staticmethod
    def _is_zero(value: sp.Expr) -> bool:
        if is_zero(value):
            return True
        is_transcendental = value.has(sp.exp, sp.log) or any(
            not power.exp.is_Rational for power in value.atoms(sp.Pow)
        )
        is_small = sp.count_ops(value) <= _MOST_TO_SIMPLIFY and not value.has(sp.MatrixExpr)
        is_small = is_small and all(abs(x) <= 12 for x in value.atoms(sp.Integer))
        return bool(is_transcendental and is_small and sp.simplify(value) == 0)

    def _multiples(self, matrix: sp.MatrixExpr) -> Iterator[Words]:
        """The matrix, then its products with invertible matrices that may clear an inverse."""
        words = self.algebra.matrix(self._substituted(matrix))
        yield words
        for first in {word[0] for word in words if word and isinstance(word[0], sp.Inverse)}:
            yield self.algebra.reduce(times(self.algebra.matrix(first.arg), words))

    def _vanishes(self, words: Words) -> bool:
        def without_diagonal(word: Word, coefficient: sp.Expr) -> tuple[Word, sp.Expr]:
            # L diag(f) R + L diag(g) R vanishes if f + g does.
            diagonals = [letter for letter in word if isinstance(letter, Diagonal)]
            if len(diagonals) != 1 or coefficient.has(j):
                return word, coefficient
            frame = tuple(None if isinstance(letter, Diagonal) else letter for letter in word)
            return frame, coefficient * diagonals[0].entry

        gathered = combine(without_diagonal(*item) for item in words.items())
        return all(self.shows(Relation(weight, "=", _ZERO)) for weight in gathered.values())

    def _is_invertible(self, matrix: sp.Expr) -> bool:
        if not matrix.is_Matrix or isinstance(matrix, Diagonal):
            return self.shows(Relation(getattr(matrix, "entry", matrix), "≠", _ZERO))
        if matrix.rows != matrix.cols:
            return False
        supposed = (
            left.arg
            for left, sign, right in self._hypotheses
            if isinstance(left, sp.Determinant) and sign in "≠><" and right == 0
        )
        if any(self.shows(Relation(matrix, "=", other)) for other in supposed):
            return True
        if isinstance(matrix, sp.MatMul) and all(map(self._is_invertible, matrix.args)):
            return True
        if isinstance(matrix, sp.Inverse | sp.Transpose):
            return self._is_invertible(matrix.arg)
        return self._is_definite(matrix, strictly=True) or self._is_definite(
            self.algebra.multiplied_out(matrix), strictly=True
        )

    def _is_definite(self, matrix: sp.Expr, *, strictly: bool) -> bool:
        """Whether a matrix is positive (semi)definite by the way in which it is built."""
        if not matrix.is_Matrix or isinstance(matrix, Diagonal):
            entry = getattr(matrix, "entry", matrix)
            return self.shows(Relation(entry, ">" if strictly else "≥", _ZERO))
        if isinstance(matrix, sp.MatAdd):
            return all(self._is_definite(part, strictly=False) for part in matrix.args) and (
                not strictly or any(self._is_definite(part, strictly=True) for part in matrix.args)
            )
        if isinstance(matrix, sp.Inverse):
            return self._is_definite(matrix.arg, strictly=True)
        if not isinstance(matrix, sp.MatMul):
            return matrix.is_Identity or (
                not strictly and isinstance(matrix, Semidefinite | sp.ZeroMatrix)
            )
        numbers, factors = matrix_factors(matrix)
        while len(factors) > 1 and not strictly:  # MᵀSM is semidefinite if S is
            first, *factors, last = factors
            if not self.shows(Relation(sp.Transpose(first), "=", last)):
                return False
        return len(factors) <= 1 and all(
            self._is_definite(part, strictly=strictly) for part in (numbers, *factors)
        )


def _plain_root(root: Root) -> sp.Expr:
    return sp.sqrt(root.args[0])
