"""Laws made from the claims' formulas, in which β̂ and H are the built-in solver's.

Everything else in a formula is worked out exactly, so the only rounding errors are the solver's.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import partial

import numpy as np
from flint import fmpq

from pyverify.data import Array
from pyverify.exact.rational import rational
from pyverify.statements.catalogue import ClaimText, claim_texts
from pyverify.statements.refutation import matrices
from pyverify.statements.refutation.evaluation import Evaluation, Input
from pyverify.statements.refutation.inputs import adjusted
from pyverify.statements.refutation.matrices import Value
from pyverify.statements.refutation.numbers import ball
from pyverify.statements.refutation.search import FIRST_LOOK, LONG_SEARCH, Search
from pyverify.statements.syntax import SYMBOLS, Comparison, Node, Statement
from pyverify.statements.writing.formulas import written_comparison

from .cases import ANY_SHAPE, Case, operator, ridge
from .law import Law, Outcome, ViolationError, agree, at_most, holds

# Differences whose error is of sixth order in the step: the weight of each point, in sixtieths.
_CENTRAL = {-3: -1, -2: 9, -1: -45, 1: 45, 2: -9, 3: 1}
_FORWARD = dict(enumerate((-147, 360, -450, 400, -225, 72, -10)))
_STEP = fmpq(1, 256)


def _floats(value: Value) -> Array:
    return np.asarray(np.vectorize(lambda x: float(ball(x)), otypes=[float])(value))


def _fractions(value: Array | float | Decimal) -> Value:
    return rational(value)[()]  # A lone number comes out of its array.


def _least_eigenvalue(X: Array) -> Value:
    """Of XᵀX, zeros aside, and 1 at most: the scale on which a fit changes near λ = 0."""
    d = np.linalg.svd(X, compute_uv=False)[: np.linalg.matrix_rank(X)]
    return _fractions(d.min(initial=1) ** 2)


class SolverEvaluation(Evaluation):
    def compute(self, node: Node) -> Value:
        if node.op != "named" or node.name not in ("beta_hat", "H"):
            return super().compute(node)
        X = _floats(self.at.values["X"])
        lam = float(_floats(self(node.shown[0]) if node.shown else self.at.values["lam"]))
        if node.name == "H":
            return self.at.values["X"] @ _fractions(operator(X, lam))
        return _fractions(ridge(X, _floats(self.at.values["y"]), lam))

    def derivative(self, node: Node, name: str) -> Value:
        """By differences, since a solver cannot take an infinitesimal."""
        point = self.at.values[name]

        def along(step: Value, stencil: dict[int, int] = _CENTRAL) -> Value:
            return sum(
                self.within(name, point + step * k)(node) * fmpq(weight, 60)
                for k, weight in stencil.items()
            )

        if SYMBOLS[name].shape:
            return matrices.array(list(map(along, matrices.identity(len(point))))).T
        if point == 0:  # From the right only, since a solver refuses a negative penalty.
            step = _least_eigenvalue(_floats(self.at.values["X"])) * _STEP
            return along(step, _FORWARD) / step
        return along(point * _STEP) / (point * _STEP)

    def require(self, comparison: Comparison) -> None:
        """Raise `ViolationError` unless it holds. Only = and ≤ get a tolerance."""
        clause = " ".join(written_comparison(comparison).text.split())
        sides = comparison.sides[:: -1 if ">" in comparison.sign else 1]
        lesser, greater = (_floats(self(side)) for side in sides)
        unit = float(np.abs([lesser, greater]).max(initial=1))
        if comparison.sign == "==":
            agree(clause, lesser, greater)
        elif comparison.sign == "!=":
            holds(clause, not np.allclose(lesser, greater, rtol=1e-12, atol=1e-12))
        else:
            gap = _floats(self(sides[1]) - self(sides[0]))
            if comparison.is_loewner:
                agree(f"{clause} compares symmetric matrices", gap, gap.T, unit=unit)
                gap = np.linalg.eigvalsh(gap).astype(float)
            if "=" in comparison.sign:
                at_most(clause, 0, gap, unit=unit)
            else:
                holds(clause, gap > 0)


def _drawn(c: Case, names: list[str]) -> Input:
    # 0.1 stands for 1/10. As a double it would meet λ ≠ 1/10, by less than a solver can show.
    lam = Decimal(f"{c.lam:.12g}")
    drawn: dict[str, Array | float | Decimal] = {"n": c.n, "p": c.p, "X": c.X, "y": c.y, "lam": lam}
    for name in (name for name in names if name not in drawn):
        shape, positive = SYMBOLS[name].shape, SYMBOLS[name].positive
        if shape:
            drawn[name] = c.vector(name, c.n if shape == ("n",) else c.p)
        else:
            drawn[name] = c.pick(name, 1.0, 4.0, 0.5, 2.0 if positive else -3.0)
    return Input({name: _fractions(value) for name, value in drawn.items()})


def _require_all(formulas: list[Statement], c: Case) -> None:
    names = [name for name in SYMBOLS if any(name in formula.symbols for formula in formulas)]
    drawn, variant = _drawn(c, names), c.pick("way to meet the hypotheses", *range(6))
    for formula in formulas:
        if (at := adjusted(drawn, formula.hypotheses, variant)) is None:
            continue
        try:
            for conclusion in formula.conclusions:
                SolverEvaluation(at).require(conclusion)
        except ViolationError as error:
            changed = (name for name in names if at.values[name] is not drawn.values[name])
            changes = (f", with {k} made {_floats(at.values[k]).tolist()}" for k in changed)
            raise ViolationError(f"{error}{''.join(changes)}") from None


@dataclass(frozen=True)
class Refutation(Law):
    """A pitfall's formulas fail in exact arithmetic, and with the solver at the same inputs."""

    formulas: tuple[Statement, ...] = ()

    def run(self, seed: int = 0, *, shrink: bool = True) -> Outcome:
        examples = 0
        for formula in self.formulas:
            search = Search(formula)
            search.run([*FIRST_LOOK, *LONG_SEARCH])
            examples += search.trials
            if not search.failure:
                return Outcome(examples, f"{formula.text} should have a counterexample")
            at, conclusion, _ = search.failure
            try:
                for side in conclusion.sides:
                    found, right = SolverEvaluation(at)(side), Evaluation(at)(side)
                    agree(f"the counterexample to {formula.text}", _floats(found), _floats(right))
            except ViolationError as error:
                return Outcome(examples, str(error))
        return Outcome(examples)


def law_of(claim: ClaimText) -> Law:
    name, formulas = f"{claim.id}-formulas", claim.parsed_formulas
    body = partial(_require_all, formulas)
    if claim.is_pitfall:
        return Refutation(name, claim.id, (), body, tuple(formulas))
    return Law(name, claim.id, ANY_SHAPE, body)


def laws() -> Iterator[Law]:
    return (law_of(claim) for claim in claim_texts() if claim.formulas)
