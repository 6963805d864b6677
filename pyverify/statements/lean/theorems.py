"""States a theorem, and names the tactic that is to prove it."""

import json
from dataclasses import dataclass

import numpy as np
from flint import fmpq

from pyverify.statements import budget
from pyverify.statements.errors import StepError
from pyverify.statements.lean.printing import Printer, type_of
from pyverify.statements.lean.terms import parts, propositions
from pyverify.statements.refutation.evaluation import Input
from pyverify.statements.refutation.matrices import Value
from pyverify.statements.syntax import SIZES, SYMBOLS, Statement

SECONDS = 10.0
"""The CPU time after which the writing of a proposition is given up."""
_WIDTH = 96
_NOISE = (
    "∀ (Ω : Type) [MeasurableSpace Ω] (P : Measure Ω) [IsProbabilityMeasure P]",
    "(ε : Ω → Fin n → ℝ), IsWhiteNoise ε 1 P →",
)


@dataclass(frozen=True)
class LeanTheorem:
    name: str
    statement: Statement
    proposition: str
    proof: str = ""
    obstacle: str | None = None
    """Why there is no proof. The text then only defines the proposition."""

    @property
    def text(self) -> str:
        source = _comment(" given ".join([self.statement.text, *self.statement.given]))
        if self.obstacle:
            definition = f"def {self.name} : Prop :=\n    {self.proposition}\n"
            note = _comment(f"Not proved: {self.obstacle}.")
            return f"{source}\n{note}\n{definition if self.proposition else ''}"
        head = f"theorem {self.name}" if self.name else "example"
        proof = self.proof.replace("\n", "\n    ")
        return f"{source}\n{head} :\n    {self.proposition} := by\n  {proof}\n"


def _comment(text: str) -> str:
    """It ends at the line's end, and no character of the text can end the line."""
    return f"-- {text}" if text.isprintable() else f"-- {json.dumps(text)}"


def _variables(statement: Statement) -> list[str]:
    return [name for name in statement.symbols if name not in SIZES]


def _filled(pieces: list[str]) -> list[str]:
    """Lines that break only between the pieces."""
    lines = pieces[:1]
    for piece in pieces[1:]:
        fits = len(lines[-1]) + len(piece) < _WIDTH
        lines[-1:] = [f"{lines[-1]} {piece}"] if fits else [lines[-1], piece]
    return lines


def proposition(statement: Statement, *, negated: bool = False) -> str:
    """Raises `StepError` if the statement has something in it that cannot be said in Lean."""
    hypotheses, conclusions = map(propositions, (statement.hypotheses, statement.conclusions))
    show, variables = Printer(), _variables(statement)
    binders = ["¬" * negated + "∀ (n p : ℕ) [NeZero n] [NeZero p]"]
    binders += (f"({name} : {type_of(SYMBOLS[name].shape)})" for name in variables)
    binders[-1] += ","
    if any(x.op == "E" for x in parts(*hypotheses, *conclusions)):
        binders += _NOISE
    supposed = [f"0 < {name} →" for name in variables if SYMBOLS[name].positive]
    supposed += (f"{show.proposition(x)} →" for x in hypotheses)
    *conditions, last = map(show.proposition, conclusions)
    claim = [*supposed, *(f"{text} ∧" for text in conditions), last]
    return "\n    ".join([*_filled(binders), *show.definitions(), *_filled(claim)])


def _fractions(value: Value) -> str:
    if isinstance(value, fmpq):
        return str(value).replace("/", " / ")
    if not isinstance(value, np.ndarray):
        raise StepError("the counterexample is not made of fractions")
    if value.ndim == 1:
        return f"![{', '.join(map(_fractions, value))}]"
    return f"!![{'; '.join(', '.join(map(_fractions, row)) for row in value)}]"


def theorem(name: str, statement: Statement, counterexample: Input | None = None) -> LeanTheorem:
    """The statement or, if there is a counterexample, its negation. Lean has yet to check it."""
    stated, proof = "", "ridge"
    try:
        with budget.limited_to(SECONDS):
            stated = proposition(statement, negated=counterexample is not None)
        if counterexample:
            values = (counterexample.values[x] for x in (*SIZES, *_variables(statement)))
            proof = f"refute [{', '.join(map(_fractions, values))}]"
    except StepError as error:
        return LeanTheorem(name, statement, stated, obstacle=str(error))
    except RecursionError:
        return LeanTheorem(name, statement, stated, obstacle="a formula is too deep for Lean")
    return LeanTheorem(name, statement, stated, proof)
