"""A failure as the user gets it: the numbers, and what the statement comes to there."""

from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

import numpy as np
from flint import fmpq

from pyverify.statements.refutation import matrices
from pyverify.statements.refutation.evaluation import Evaluation
from pyverify.statements.refutation.matrices import Value
from pyverify.statements.refutation.search import Failure
from pyverify.statements.syntax import SIZES, Statement, walk
from pyverify.statements.writing.formulas import written, written_comparison

Exact: TypeAlias = "Fraction | str | list[Exact]"
"""A fraction, a formula in square roots, or a vector or a matrix of those as lists."""

_NOISES = {
    "signs": "the entries of ε are uncorrelated, and each is σ or −σ with equal chances",
    "skewed": "the entries of ε are independent, and each is 2σ with chance 1/5 and else −σ/2",
}


def _exact(value: Value) -> Exact:
    if isinstance(value, np.ndarray):
        return list(map(_exact, value))
    return Fraction(int(value.p), int(value.q)) if isinstance(value, fmpq) else str(value)


def _as_strings(value: Exact) -> object:
    return list(map(_as_strings, value)) if isinstance(value, list) else str(value)


def _text(value: Exact) -> str:
    return f"[{', '.join(map(_text, value))}]" if isinstance(value, list) else str(value)


@dataclass(frozen=True, repr=False)
class Counterexample:
    """`values` has n, p and each symbol that matters. `left` and `right` are the sides of the
    relation that fails, and are None if one has no value; `reason` then says why."""

    values: dict[str, Exact]
    left: "Exact | None"
    right: "Exact | None"
    reason: str
    workings: tuple[str, ...]
    failure: Failure

    @classmethod
    def of(cls, failure: Failure, statement: Statement) -> "Counterexample":
        at, conclusion, undefined = failure
        values = {name: _exact(at.values[name]) for name in (*SIZES, *statement.symbols)}
        has_mean = any(node.op == "E" for node in walk(statement.sides))
        noise = [_NOISES[at.noise]] * has_mean
        if undefined:
            part = written(undefined.node).text
            workings = (f"{part} = {_text(_exact(undefined.value))}", *noise)
            return cls(values, None, None, f"{part} {undefined.problem}", workings, failure)
        left, right = sides = list(map(Evaluation(at), conclusion.sides))
        lines = []
        for node, side in zip(conclusion.sides, sides, strict=True):
            line = f"{written(node).text} = {_text(_exact(side))}"
            is_whole = node.shape or (isinstance(side, fmpq) and side.q == 1)
            if node.op not in ("number", "0"):
                lines.append(line if is_whole else f"{line} ≈ {matrices.approximately(side)}")
        reason = f"{' '.join(written_comparison(conclusion).text.split())} does not hold"
        return cls(values, _exact(left), _exact(right), reason, (*lines, *noise), failure)

    def as_json(self) -> dict[str, object]:
        """Numbers are strings, so that they stay exact."""
        sides = {"left": self.left, "right": self.right}
        return {
            **{name: _as_strings(value) for name, value in self.values.items()},
            **{size: int(str(self.values[size])) for size in SIZES},
            **{name: None if side is None else _as_strings(side) for name, side in sides.items()},
            "reason": self.reason,
        }

    def __repr__(self) -> str:
        values = [f"{name} = {_text(value)}" for name, value in self.values.items()]
        inputs = [", ".join(values[:2]), *values[2:]]
        indented = ("\n".join(f"    {line}" for line in lines) for lines in (inputs, self.workings))
        return f"Take\n{next(indented)}\nThen {self.reason}:\n{next(indented)}".rstrip(":\n")
