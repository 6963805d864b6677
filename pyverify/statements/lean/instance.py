"""Proves or refutes a proposition of matrix algebra at the numbers of a counterexample."""

from collections.abc import Sequence

import numpy as np
import sympy as sp
from flint import fmpq, fmpq_mat

from pyverify.statements.errors import StepError
from pyverify.statements.lean.arithmetic import Arithmetic
from pyverify.statements.lean.script import Rewrite, Script, listed, rewrites_in
from pyverify.statements.lean.signs import text
from pyverify.statements.lean.terms import Term, parts, symbol, term
from pyverify.statements.refutation import matrices
from pyverify.statements.refutation.evaluation import Evaluation, Input, UndefinedError
from pyverify.statements.refutation.matrices import Array, Value, array
from pyverify.statements.refutation.numbers import NotComputableError
from pyverify.statements.syntax import Comparison

_DENIALS = {"==": "!=", "!=": "==", "<": "<=", "<=": "<"}


def _fractions(value: Value) -> str:
    if not isinstance(value, np.ndarray):
        return str(value).replace("/", " / ")
    if value.ndim == 1:
        return f"![{', '.join(map(_fractions, value))}]"
    return (
        f"!![{'; '.join(', '.join(map(_fractions, row)) for row in value)}]" if value.size else "0"
    )


def _literal(value: Value) -> str:
    if not isinstance(value, np.ndarray):
        return f"(({_fractions(value)} : ℚ) : ℝ)"
    return f"({'ofRatVec' if value.ndim == 1 else 'ofRat'} {_fractions(value)})"


def _congruence(matrix: Array) -> tuple[Array, Array]:
    """Rows b and the values bᵀMb. Either one of these is negative, or BMBᵀ is diagonal."""
    basis = matrices.identity(len(matrix))
    for i, row in enumerate(basis):
        pivot = row @ matrix @ row
        for other in basis[i + 1 :]:
            overlap = row @ matrix @ other
            if pivot != 0:
                other -= row * (overlap / pivot)
            elif overlap != 0:
                other -= row * ((other @ matrix @ other + 1) / (2 * overlap))
                return array([other]), array([other @ matrix @ other])
    return basis, array([row @ matrix @ row for row in basis])


def _pivots(matrix: Array) -> list[int]:
    reduced, rank = fmpq_mat(matrix.tolist()).rref()
    return [row.index(fmpq(1)) for row in reduced.tolist()[:rank]]


class Instance:
    def __init__(self, script: Script, at: Input, symbols: Sequence[str]) -> None:
        self._script, self._print, self._evaluation = script, script.print, Evaluation(at)
        self._rewrites: dict[Term, Rewrite] = {}
        self._irrational = _Irrational(script, self)
        for name in symbols:
            value, kind = _literal(at.values[name]), self._print.type(symbol(name).shape)
            script.obtain([name, f"h{name}"], "⟨_, rfl⟩", f"∃ x : {kind}, x = {value}")
            self._rewrites[symbol(name)] = Rewrite(f"h{name}")

    def value(self, x: Term) -> Value:
        try:
            return self._evaluation(x)
        except (UndefinedError, NotComputableError):
            raise StepError("a part of the statement has no exact value here") from None

    def is_rational(self, x: Term) -> bool:
        return all(isinstance(self.value(part), fmpq) for part in parts(x) if part.op == "sqrt")

    def by_evaluation(self, *terms: Term) -> str:
        if not all(map(self.is_rational, terms)):
            raise StepError("a vector or a matrix of the counterexample is not made of fractions")
        for part in parts(*terms):
            if part.op in ("inv", "rank", "sqrt") and part not in self._rewrites:
                self._rewrites[part] = Rewrite(self._certificate(part, part.args[0]))
        return f"(by evaluate {listed(rewrites_in(terms, self._rewrites))})"

    def _certificate(self, x: Term, inner: Term) -> str:
        value, proof, show = self.value(x), self.by_evaluation(inner), self._print
        if x.op == "sqrt":
            return self._script.have(f"{show(x)} = {_literal(value)}", f"sqrt_eq_of_sq {proof}")
        if x.op == "inv":
            both = f"{show(term('invertible', inner))} ∧ {show(x)} = {_literal(value)}"
            return f"{self._script.have(both, f'inverse_of_mul {proof}')}.2"
        matrix = self.value(inner)
        rows, columns, unit = _pivots(matrix.T), _pivots(matrix), matrices.identity(len(matrix))
        left = matrices.inverse(matrix[np.ix_(rows, columns)]) @ unit[rows] if rows else unit[:0]
        factors = f"{value} {_literal(left)} {_literal(unit[:, columns])}"
        statement = f"rank {show.argument(inner)} = {value}"
        return self._script.have(statement, f"rank_of_factors {factors} {proof}")

    def holds(self, claim: Term) -> bool:
        first, *_ = map(self.value, claim.args)
        if claim.op == "invertible":
            return bool(matrices.determinant(first) != 0)
        if claim.op in _DENIALS:
            return self._evaluation.holds(Comparison(claim.args[0], claim.op, claim.args[1]))
        return matrices.least_eigenvalue_sign(first) >= (claim.op == "definite")

    def prove(self, claim: Term) -> str:
        if not self.holds(claim):
            raise StepError("a rule of calculus does not apply at the counterexample")
        first = claim.args[0]
        if not first.shape and not self.is_rational(claim):
            return self._irrational.prove_comparison(claim)
        if claim.op == "invertible":
            self.by_evaluation(inverse := term("inv", first))
            return self._rewrites[inverse].proof.removesuffix("2") + "1"
        proof = self.by_evaluation(claim)
        if claim.op in _DENIALS:
            return proof
        basis, diagonal = _congruence(self.value(first))
        given = f"{_literal(matrices.inverse(basis).T)} {_fractions(diagonal)} (by decide +kernel)"
        if claim.op == "semidefinite":
            return f"(posSemidef_of_factors {given} {proof})"
        invertible = f"(inverse_of_mul (N := {_literal(basis.T)}) (by evaluate [])).1"
        return f"(posDef_of_factors {given} {invertible} {proof})"

    def refute(self, claim: Term) -> str:
        first = claim.args[0]
        if not first.shape and not self.is_rational(claim):
            sides = claim.args[:: -1 if "<" in claim.op else 1]
            proof = self._irrational.prove_comparison(term(_DENIALS[claim.op], *sides))
            turn = {"==": "id", "!=": "not_not.2", "<": "not_lt.2", "<=": "not_le.2"}[claim.op]
            return f"({turn} {proof})"
        proof = self.by_evaluation(claim)
        if claim.op in _DENIALS:
            return proof
        matrix = self.value(first)
        basis, diagonal = _congruence(matrix.T @ matrix if claim.op == "invertible" else matrix)
        lemma = {"invertible": "isUnit", "semidefinite": "posSemidef", "definite": "posDef"}
        return f"(not_{lemma[claim.op]}_of_vector {_literal(basis[np.argmin(diagonal)])} {proof})"


class _Irrational(Arithmetic):
    """Numbers that have a root in them which is not a fraction."""

    def __init__(self, script: Script, instance: Instance) -> None:
        super().__init__(script)
        self._instance = instance

    def atom(self, x: Term) -> sp.Expr | None:
        has_arrays = any(arg.shape for arg in x.args)
        if not (has_arrays or (x.free and self._instance.is_rational(x))):
            return None
        proof, found = self._instance.by_evaluation(x), self._instance.value(x)
        value = sp.Rational(int(found.p), int(found.q))
        self.rewrites[x] = Rewrite(self.script.have(f"{self.print(x)} = {text(value)}", proof))
        return value
