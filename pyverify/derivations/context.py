"""Decides with SymPy whether a relation holds. Each answer is "yes" or "not shown"."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import sympy as sp

from pyverify.statements import budget
from pyverify.statements.algebra.letters import (
    Diagonal,
    Semidefinite,
    SquaredNorm,
    j,
    matrix_factors,
    termwise,
)
from pyverify.statements.algebra.prover import Relation, provers, shows
from pyverify.statements.algebra.signs import Signs
from pyverify.statements.algebra.words import Algebra, Word, Words, combine, times
from pyverify.statements.errors import StepError

_SIGNS = {">": (1, True), "≥": (1, False), "<": (-1, True), "≤": (-1, False)}
RELATIONS = ("=", "≠", "≈", *_SIGNS)
_SECONDS = 10.0


class Context:
    """What follows from some hypotheses. Each is used to remove its left side from a formula."""

    def __init__(self, hypotheses: Sequence[Relation] = ()) -> None:
        self.algebra = Algebra()
        self._general_hypotheses = [h for h in hypotheses if not _is_explicit(h)]
        self._substitutions: list[dict[sp.Expr, sp.Expr]] = []
        self._bounds = [h for h in hypotheses if h.sign != "="]
        for left, _, right in (h for h in hypotheses if h.sign == "="):
            if left.is_Matrix:
                self.algebra.assume(left, sp.ZeroMatrix(*left.shape) if right == 0 else right)
            elif isinstance(left, sp.Trace) and left.arg.shape == (1, 1):
                self.algebra.assume(left.arg, sp.MatMul(right, sp.Identity(1)))
            elif not (left.is_number or (left.is_integer and right.is_number)):
                # A size stays a symbol, or matrices would be taken for vectors.
                self._substitutions.append({left: right})

    def normal(self, scalar: sp.Expr) -> sp.Expr:
        """A scalar as an ordinary SymPy formula, with no matrices left in it."""
        normal = self._substituted(self.algebra.scalar(self._substituted(scalar)))
        constant = (s for s in normal.atoms(sp.Sum) if not s.function.has(*s.variables))
        return normal.xreplace({s: s.limits[0][2] * s.function for s in constant})

    def confirms(self, relation: Relation) -> bool:
        """By rewriting with the hypotheses, or else as `decide` would, in the bases of an SVD."""
        if self.rewrites(relation):
            return True
        if relation.sign == "≈" or _is_explicit(relation):
            return False
        with budget.limited_to(_SECONDS):
            return shows(relation, self._general_hypotheses)

    def is_contradictory(self) -> bool:
        with budget.limited_to(_SECONDS):
            return not any(provers(self._general_hypotheses))

    def rewrites(self, relation: Relation) -> bool:
        try:
            return self._rewrites(relation)
        except StepError:  # such as an inverse that words cannot cancel
            return False

    def _rewrites(self, relation: Relation) -> bool:
        left, sign, right = relation
        if left.is_Matrix or right.is_Matrix:
            return self._compare_matrices(left, sign, right)
        if sign == "=":
            return self._is_zero(left - right)
        if sign == "≠":
            sizes = (left - right) ** 2, left - right, right - left
            return any(self._is_positive(size, strictly=True) for size in sizes)
        if sign == "≈":
            return bool((abs(left - right) - abs(right) / 2000).evalf(30).is_nonpositive)
        direction, strictly = _SIGNS[sign]
        return self._is_positive(direction * (left - right), strictly=strictly)

    def is_invertible(self, matrix: sp.Expr) -> bool:
        if not isinstance(matrix, sp.MatrixExpr) or isinstance(matrix, sp.MatrixBase):
            determinant = matrix.det() if matrix.is_Matrix else matrix
            return self.confirms(Relation(determinant, "≠", sp.S.Zero))
        if matrix.rows != matrix.cols:
            return False
        supposed = (
            left.arg
            for left, sign, right in self._bounds
            if isinstance(left, sp.Determinant) and sign in ("≠", ">", "<") and right == 0
        )
        if any(self.confirms(Relation(matrix, "=", other)) for other in supposed):
            return True
        if isinstance(matrix, Diagonal):
            return self.is_invertible(matrix.entry)
        if isinstance(matrix, sp.MatMul) and all(map(self.is_invertible, matrix.args)):
            return True
        if isinstance(matrix, sp.Inverse | sp.Transpose):
            return self.is_invertible(matrix.arg)
        with suppress(StepError):
            forms = (matrix, self.algebra.multiplied_out(matrix))
            if any(self._is_definite(form, strictly=True) for form in forms):
                return True
        return self.confirms(Relation(sp.Determinant(matrix), "≠", sp.S.Zero))

    def _is_definite(self, matrix: sp.Expr, *, strictly: bool) -> bool:
        """Whether a matrix is positive (semi)definite by the way in which it is built."""
        if not matrix.is_Matrix or isinstance(matrix, Diagonal):
            return self._is_positive(getattr(matrix, "entry", matrix), strictly=strictly)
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
            if not self.rewrites(Relation(sp.Transpose(first), "=", last)):
                return False
        return len(factors) <= 1 and all(
            self._is_definite(part, strictly=strictly) for part in (numbers, *factors)
        )

    def _substituted(self, value: sp.Expr) -> sp.Expr:
        for substitution in self._substitutions:
            value = value.xreplace(substitution)
        return value

    def _compare_matrices(self, left: sp.Expr, sign: str, right: sp.Expr) -> bool:
        if right != 0 and getattr(left, "shape", None) != getattr(right, "shape", None):
            return False
        if isinstance(left, sp.MatrixBase):
            difference = left if right == 0 else left - right
            if sign == "≠":
                return any(self.confirms(Relation(e, "≠", sp.S.Zero)) for e in difference)
            return sign == "=" and all(map(self._is_zero, difference))
        difference = self._substituted(
            left if right == 0 else sp.MatAdd(left, sp.MatMul(-1, right))
        )
        return sign == "=" and any(map(self._vanishes, self._multiples(difference)))

    def _multiples(self, matrix: sp.MatrixExpr) -> Iterator[Words]:
        """The matrix, then its products with invertible matrices that may clear an inverse."""
        words = self.algebra.matrix(matrix)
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
        return all(map(self._is_zero, gathered.values()))

    def _form(self, value: sp.Expr) -> sp.Expr:
        """A formula whose sign, if it has just one, is that of `value`."""
        normal = self.normal(value)
        gathered = termwise(normal)
        return normal if gathered is None else gathered.spread

    def _bounded(self, value: sp.Expr) -> sp.Expr:
        """Use each hypothesis a ≥ b by writing a as b plus a symbol that is not negative."""
        for left, sign, right in self._bounds:
            if (left.has(sp.Indexed) or right.has(sp.Indexed)) and value.has(sp.Sum, Diagonal):
                continue  # the slack would differ from term to term
            if sign == "≠" and left.is_Matrix and right == 0:
                value = value.xreplace({SquaredNorm(left): sp.Dummy(positive=True)})
                continue
            if left.is_Matrix or right.is_Matrix or left.is_number:
                continue
            if sign == "≠":
                slack = sp.Dummy(real=True, nonzero=True)
            else:
                direction, strictly = _SIGNS[sign]
                slack = direction * (
                    sp.Dummy(positive=True) if strictly else sp.Dummy(nonnegative=True)
                )
            factor, core = left.as_coeff_Mul()
            value = value.subs(core, (right + slack) / factor)
        return value

    def _is_zero(self, value: sp.Expr) -> bool:
        form = self._bounded(self._form(value))
        if form.has(sp.nan, sp.zoo):
            return False
        numerator = sp.numer(sp.together(form))
        if numerator.is_number:
            return bool(sp.expand(numerator) == 0)
        if len(form.free_symbols) == 1 and form.is_rational_function():
            return bool(sp.poly(numerator).is_zero)  # far quicker than expanding a long sum
        return bool(
            sp.expand(numerator) == 0
            or (not form.is_rational_function() and sp.simplify(form) == 0)
        )

    def _is_positive(self, value: sp.Expr, *, strictly: bool) -> bool:
        if value.has(SquaredNorm):
            whole = self._bounded(value)
            whole = whole.xreplace(
                {n: sp.Dummy(nonnegative=True) for n in whole.atoms(SquaredNorm)}
            )
            if not whole.has(sp.Trace) and _has_sign(whole, strictly):
                return True
        form = self._form(value)
        return _has_sign(self._bounded(form), strictly) or _has_sign(form, strictly)


def _is_explicit(relation: Relation) -> bool:
    return any(isinstance(side, sp.MatrixBase) for side in (relation.left, relation.right))


def _has_sign(value: sp.Expr, strictly: bool) -> bool:
    if value.is_positive if strictly else value.is_nonnegative:
        return True
    with suppress(StepError):
        if Signs().positive(value, strictly=strictly):
            return True
    for size in value.atoms(sp.Abs):
        if (variable := size.args[0]).is_Symbol:
            positive = sp.Dummy(positive=True)
            cases = [positive, -positive] + ([] if variable.is_nonzero else [sp.S.Zero])
            return all(_has_sign(value.xreplace({variable: case}), strictly) for case in cases)
    return False
