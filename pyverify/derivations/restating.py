"""Turns the formulas of a step into statements, and decides a student's version of one."""

import ast
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import sympy as sp

from pyverify.derivations.facts import Fact, assume, holds
from pyverify.derivations.instances import counterexample
from pyverify.derivations.sections import Step
from pyverify.derivations.spelling import Vocabulary
from pyverify.derivations.terms import Term, shape
from pyverify.errors import InputError
from pyverify.statements.errors import StepError
from pyverify.statements.writing.notation import Notation
from pyverify.statements.writing.prose import Prose

_SIGNS = {ast.Eq: "=", ast.NotEq: "≠", ast.Lt: "<", ast.LtE: "≤", ast.Gt: ">", ast.GtE: "≥"}
_SPELLINGS = {"=": "==", "≠": "!=", "≤": "<=", "≥": ">="}
_LONGEST = 100_000


@dataclass(frozen=True, repr=False)
class Ruling:
    verdict: Literal["true", "false", "open"]
    formula: Notation
    remark: str = ""
    counterexample: Sequence[Notation] = ()

    def __repr__(self) -> str:
        lines = [f"{self.verdict}: {self.formula.text}", str(Prose(self.remark))]
        return "\n".join(filter(None, [*lines, *(line.text for line in self.counterexample)]))

    def _repr_markdown_(self) -> str:
        lines = [f"**{self.verdict}:** {self.formula._repr_latex_()}", Prose(self.remark).markdown]
        values = ", ".join(line._repr_latex_() for line in self.counterexample)
        return "\n\n".join(filter(None, [*lines, values]))


class StepReader:
    """A name means what it does in the step, or else what it last meant before."""

    def __init__(self, step: Step, earlier: Sequence[Step]) -> None:
        self._vocabulary = Vocabulary()
        self._hypotheses: dict[str, Fact] = {}
        self.statements: list[tuple[str, list[str]]] = []
        """Each formula that can be decided, with the hypotheses that it uses."""
        # A definition may hold an inverse that the step supposes to exist.
        inverses = [
            fact
            for fact in step.facts
            if fact.kind == "assumption" and isinstance(fact.terms[0].value, sp.Determinant)
        ]
        for fact in step.facts:
            statement = self._spell(fact)
            is_inverted = fact.kind == "definition" and fact.terms[0].conditions
            given = {self._spell(used): used for used in (inverses if is_inverted else fact.given)}
            self._hypotheses |= given
            is_datum = fact.kind == "definition" and not fact.terms[0].value.free_symbols
            if statement and fact.kind != "assumption" and not is_datum:
                self.statements.append((statement, list(given)))
        for fact in (fact for other in reversed(earlier) for fact in other.facts):
            self._spell(fact)

    def _spell(self, fact: Fact) -> str:
        """The chain up to any rounding at its end; empty if that leaves no relation."""
        signs = fact.signs[: (*fact.signs, "≈").index("≈")]
        first, *others = map(self._vocabulary.spell, fact.terms[: len(signs) + 1])
        links = (f" {_SPELLINGS.get(s, s)} {side}" for s, side in zip(signs, others, strict=True))
        return first + "".join(links) if signs else ""

    def _read(self, text: str) -> Fact:
        """The chain as it is written, with nothing checked."""
        if not isinstance(text, str) or len(text) > _LONGEST:
            raise InputError(f"a statement is a string of at most {_LONGEST} characters")
        try:
            tree = ast.parse(f"({text}\n)", mode="eval").body
            if not isinstance(tree, ast.Compare) or not {*map(type, tree.ops)} <= set(_SIGNS):
                raise InputError(f"a statement needs one of == != < <= > >= in it: {text}")
            sides = tuple(map(self._vocabulary.read, [tree.left, *tree.comparators]))
        except InputError:
            raise
        except (SyntaxError, TypeError, ValueError, RecursionError, StepError) as error:
            raise InputError(f"cannot read {text}: {error}") from None
        if len({shape(side) for side in sides if side.value != 0}) > 1:
            raise InputError(f"the sides have different shapes: {text}")
        return Fact(sides, tuple(_SIGNS[type(sign)] for sign in tree.ops), "definition")

    def _hypothesis(self, text: str) -> Fact:
        if text in self._hypotheses:
            return self._hypotheses[text]
        fact = self._read(text)
        if len(fact.signs) > 1:
            raise InputError(f"a hypothesis is one relation: {text}")
        try:
            return assume(fact.terms[0], fact.signs[0], fact.terms[1])
        except StepError as error:
            raise InputError(str(error)) from None

    def decide(self, statement: str, given: Sequence[str]) -> Ruling:
        fact, hypotheses = self._read(statement), list(map(self._hypothesis, given))
        chain: list[Term | str] = [fact.terms[0]]
        chain += [part for link in zip(fact.signs, fact.terms[1:], strict=True) for part in link]
        formula = Fact(fact.terms, fact.signs, "checked").written
        with suppress(StepError):
            return Ruling("true", formula, Step("", holds(*chain, given=hypotheses)).note)
        if (values := counterexample(fact, hypotheses)) is not None:
            return Ruling("false", formula, "It fails here.", values)
        return Ruling(
            "open", formula, "SymPy could not confirm it, and no counterexample was found."
        )
