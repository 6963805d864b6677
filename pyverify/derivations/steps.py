"""Lessons, and the derivations that they give."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import takewhile
from types import FunctionType
from typing import cast

import sympy as sp

from pyverify.derivations.notebook import section_cells
from pyverify.derivations.numbers import choose_example, exact_numbers
from pyverify.derivations.sections import Section, Step
from pyverify.derivations.terms import Term
from pyverify.statements.errors import StepError
from pyverify.statements.writing.cells import Cell, markdown_cell
from pyverify.statements.writing.formats import EXAMPLE_HEADING, Document, Prose

__all__ = ["FOOTER", "Derivation", "Lesson", "Step", "lesson"]

Script = Callable[..., Iterator[Step]]

FOOTER = (
    "SymPy checked every formula that is not defined (:=) or supposed, for all sizes except where "
    "noted."
)
_NOTATION = (
    "Unless a step says otherwise, $X$ is $n × p$, $λ > 0$, $A = XᵀX + λI$, $β̂ = A⁻¹Xᵀy$ and "
    "$H = XA⁻¹Xᵀ$."
)
_HOW_TO = Prose(
    f"{_NOTATION} Each code cell has SymPy check its formulas before it shows them. "
    "Change one into something false and the cell raises `StepError`."
)


@dataclass(frozen=True, repr=False)
class Derivation(Document):
    """A derivation whose steps have all been checked."""

    sections: tuple[Section, ...]

    @property
    def steps(self) -> tuple[Step, ...]:
        """The general argument, and then the worked example if there is one."""
        return tuple(step for section in self.sections for step in section.steps)

    @property
    def results(self) -> dict[str, sp.Expr]:
        """The SymPy value last shown to equal each left side, such as "λ*"."""
        return {
            str(fact.terms[0]): fact.terms[last].value
            for step in self.steps
            for fact in step.facts
            if fact.kind != "assumption" and (last := len(list(takewhile("=".__eq__, fact.signs))))
        }

    @property
    def general_steps(self) -> int:
        return len(self.sections[0].steps)

    @property
    def closing(self) -> Prose:
        return Prose(f"{_NOTATION} {FOOTER}")

    def cells(self) -> Iterator[Cell]:
        general, *examples = self.sections
        yield markdown_cell(f"{self.heading}\n\n{_HOW_TO.markdown}")
        yield from section_cells(general, 1)
        for example in examples:
            yield markdown_cell(f"## {EXAMPLE_HEADING}")
            yield from section_cells(example, self.general_steps + 1)


@dataclass(frozen=True)
class Lesson:
    """The script of a derivation, and those of its worked examples. Call it to run them."""

    title: str
    goal: str
    script: Script
    examples: list[Script] = field(default_factory=list)

    def example(self, script: Script) -> Script:
        """Add a worked example, whose parameters name the numbers that it needs."""
        self.examples.append(script)
        return script

    def __call__(self, **numbers: object) -> Derivation:
        claim_id = self.script.__name__.replace("_", "-")
        runs: list[tuple[Script, Mapping[str, Term]]] = [(self.script, {})]
        if numbers:
            runs.append(choose_example(claim_id, self.examples, exact_numbers(numbers)))
        sections = []
        done: list[Step] = []
        for script, arguments in runs:
            first, lines, running = len(done), [], script(**arguments)
            try:
                for step in running:
                    _refuse_hidden_hypotheses(step, done)
                    done.append(step)
                    lines.append(running.gi_frame.f_lineno)  # type: ignore[attr-defined]
            except StepError as error:
                raise StepError(f"{claim_id}, step {len(done) + 1}: {error}") from error
            function = cast(FunctionType, script)
            sections.append(Section(function, arguments, tuple(done[first:]), tuple(lines)))
        return Derivation(claim_id, Prose(self.title), Prose(self.goal), tuple(sections))


def _refuse_hidden_hypotheses(step: Step, earlier: list[Step]) -> None:
    shown = {fact for other in (*earlier, step) for fact in other.facts}
    for hypothesis in (hypothesis for fact in step.facts for hypothesis in fact.given):
        if hypothesis not in shown:
            raise StepError(f"it relies on {hypothesis}, which no step shows")


def lesson(title: str, goal: str) -> Callable[[Script], Lesson]:
    """Make a lesson of a function that yields steps."""
    return lambda script: Lesson(title, goal, script)
