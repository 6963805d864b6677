"""A failure as the user gets it: the numbers, and what the statement comes to there."""

from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

import numpy as np
from flint import arb, fmpq

from pyverify.statements.refutation import matrices
from pyverify.statements.refutation.evaluation import Evaluation
from pyverify.statements.refutation.matrices import Value
from pyverify.statements.refutation.search import Failure
from pyverify.statements.syntax import SIZES, SYMBOLS, Statement, declared, walk
from pyverify.statements.writing.formulas import written, written_comparison

Exact: TypeAlias = "Fraction | str | list[Exact]"
"""A fraction, a formula in square roots, a rounded decimal, or lists of those."""

_NOISES = {
    "signs": "the entries of ε are uncorrelated, and each is σ or −σ with equal chances",
    "skewed": "the entries of ε are independent, and each is 2σ with chance 1/5 and else −σ/2",
}


def _exact(value: Value) -> Exact:
    if isinstance(value, np.ndarray):
        return list(map(_exact, value))
    if isinstance(value, arb):
        return matrices.approximately(value)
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
        sizes = SIZES if statement.is_standard else statement.sizes
        values = {size: _exact(at.values[size]) for size in sizes}
        for name, symbol in declared(*statement.sides).items():
            is_free = name not in SYMBOLS and name not in sizes
            label = symbol.letter + "⊥" * (symbol.kind == "complement") if is_free else name
            while is_free and label in values:
                label += "′"
            values[label] = _exact(at.values[name])
        has_mean = any(node.op == "E" for node in walk(statement.sides))
        noise = [_NOISES[at.noise]] * has_mean
        if undefined:
            part = written(undefined.node).text
            workings = (f"{part} = {_text(_exact(undefined.value))}", *noise)
            return cls(values, None, None, f"{part} {undefined.problem}", workings, failure)
        left, right = sides = list(map(Evaluation(at), conclusion.sides))
        lines = []
        for node, side in zip(conclusion.sides, sides, strict=True):
            is_rounded = any(isinstance(x, arb) for x in matrices.entries(side))
            line = f"{written(node).text} {'≈' if is_rounded else '='} {_text(_exact(side))}"
            is_whole = node.shape or is_rounded or (isinstance(side, fmpq) and side.q == 1)
            if node.op not in ("number", "0"):
                lines.append(line if is_whole else f"{line} ≈ {matrices.approximately(side)}")
        reason = f"{' '.join(written_comparison(conclusion).text.split())} does not hold"
        return cls(values, _exact(left), _exact(right), reason, (*lines, *noise), failure)

    def as_json(self) -> dict[str, object]:
        """Numbers are strings, so that they stay exact."""
        sides = {"left": self.left, "right": self.right}
        return {
            **{name: _as_strings(value) for name, value in self.values.items()},
            **{size: int(str(self.values[size])) for size in SIZES if size in self.values},
            **{name: None if side is None else _as_strings(side) for name, side in sides.items()},
            "reason": self.reason,
        }

    def __repr__(self) -> str:
        values = {name: f"{name} = {_text(value)}" for name, value in self.values.items()}
        sizes = ", ".join(values.pop(size) for size in SIZES if size in values)
        inputs = [*filter(None, [sizes]), *values.values()] or ["the numbers of the step."]
        indented = ("\n".join(f"    {line}" for line in lines) for lines in (inputs, self.workings))
        return f"Take\n{next(indented)}\nThen {self.reason}:\n{next(indented)}".rstrip(":\n")
