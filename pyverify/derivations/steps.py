"""Lessons, and the derivations that they give."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import takewhile
from types import FunctionType
from typing import cast

import sympy as sp

from pyverify.derivations.facts import SECONDS
from pyverify.derivations.notebook import HOW_TO, goal_cells, opening, step_cells
from pyverify.derivations.numbers import choose_example, exact_numbers
from pyverify.derivations.sections import FIXED_SIZE, Section, Step
from pyverify.derivations.terms import Term
from pyverify.derivations.vocabulary import Vocabulary
from pyverify.errors import InputError
from pyverify.statements.catalogue import ClaimText, claim_texts
from pyverify.statements.decision import Decision, decide_parsed, is_shown
from pyverify.statements.errors import StepError
from pyverify.statements.writing.blocks import Block, Item, NotebookOnly, Paragraph, Subheading
from pyverify.statements.writing.formats import Document
from pyverify.statements.writing.formulas import written_statement
from pyverify.statements.writing.prose import Prose

__all__ = ["FOOTER", "Derivation", "Lesson", "Step", "derives", "lesson"]

Script = Callable[..., Iterator[Step]]

EXAMPLE_HEADING = "Worked example, exact for these numbers"
FOOTER = (
    "SymPy checked every displayed formula that is not defined (:=) or supposed, for all sizes "
    "except where noted. It does not check the sentences between them."
)
_SHOWN = Prose("In symbols, for all values of the letters:")
_REFUTED = Prose("In symbols, this is what we refute:")
_NOTATION = Prose(
    "Unless a step says otherwise, $X$ holds $n$ rows of $p$ predictors, $y$ their responses and "
    "$β$ the coefficients. The penalty is $λ > 0$, and $A = XᵀX + λI$. The ridge fit is "
    "$β̂ = A⁻¹Xᵀy$, and the hat matrix is $H = XA⁻¹Xᵀ$."
)


@dataclass(frozen=True, repr=False)
class Derivation(Document):
    """A derivation whose steps have all been checked."""

    sections: tuple[Section, ...]
    claim: ClaimText | None = None
    """Its formulas are the goal in symbols."""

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
    def closing(self) -> Prose:
        return Prose(FOOTER)

    def decide(self, step: int, statement: str, given: Sequence[str] | str = ()) -> Decision:
        """Decide a statement in the names of one step, as the cells of the notebook do."""
        if not isinstance(step, int) or not 1 <= step <= len(self.steps):
            raise InputError(f"the steps are numbered from 1 to {len(self.steps)}")
        return self.vocabulary(step).decide(statement, given)

    def vocabulary(self, step: int) -> Vocabulary:
        return Vocabulary(self.steps[step - 1], self.steps[: step - 1])

    def argument(self) -> list[Block]:
        variable, general = self.id.replace("-", "_"), len(self.sections[0].steps)
        blocks: list[Block] = [NotebookOnly(partial(opening, variable, self.sections))]
        if self.claim and (goals := self.claim.parsed_formulas):
            lines = [line for goal in goals for line in written_statement(goal)]
            blocks.append(Item("", _REFUTED if self.claim.is_pitfall else _SHOWN, lines))
            blocks.append(NotebookOnly(partial(goal_cells, goals)))
        for number, step in enumerate(self.steps, 1):
            if heading := EXAMPLE_HEADING if number == general + 1 else step.part:
                blocks.append(Subheading(Prose(heading)))
            # The heading of the example speaks for all its steps.
            note = step.note if number <= general else step.note.removeprefix(FIXED_SIZE).strip()
            blocks.append(Item(str(number), step.reason, step.formulas, note))
            cells = partial(step_cells, variable, number, partial(self.vocabulary, number))
            blocks.append(NotebookOnly(cells))
        return blocks

    def blocks(self) -> list[Block]:
        goal, *rest = super().blocks()
        return [goal, Paragraph(_NOTATION, is_aside=True), HOW_TO, *rest]


@dataclass(frozen=True)
class Lesson:
    """The script of a derivation, and those of its worked examples. Call it to run them."""

    title: str
    goal: str
    script: Script
    claim: ClaimText | None = None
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
        if self.claim:
            _check_goals(self.claim)
        sections = []
        done: list[Step] = []
        for script, arguments in runs:
            first = len(done)
            try:
                for step in script(**arguments):
                    _refuse_hidden_hypotheses(step, done)
                    done.append(step)
            except StepError as error:
                raise StepError(f"{claim_id}, step {len(done) + 1}: {error}") from error
            function = cast(FunctionType, script)
            sections.append(Section(function, arguments, tuple(done[first:])))
        return Derivation(
            claim_id, Prose(self.title), Prose(self.goal), tuple(sections), self.claim
        )


@cache
def _check_goals(claim: ClaimText) -> None:
    for goal in claim.parsed_formulas:
        if claim.is_pitfall and decide_parsed(goal, explained=False).verdict != "false":
            raise StepError(f"{claim.id}: no counterexample was found to {goal.text}")
        if not claim.is_pitfall and not is_shown(goal, SECONDS):
            raise StepError(f"{claim.id}: SymPy could not confirm that {goal.text}")


def _refuse_hidden_hypotheses(step: Step, earlier: list[Step]) -> None:
    shown = {fact for other in (*earlier, step) for fact in other.facts}
    for hypothesis in (hypothesis for fact in step.facts for hypothesis in fact.given):
        if hypothesis not in shown:
            raise StepError(f"it relies on {hypothesis}, which no step shows")


def lesson(title: str, goal: str) -> Callable[[Script], Lesson]:
    """Make a lesson of a function that yields steps."""
    return lambda script: Lesson(title, goal, script)


def derives(goal: str) -> Callable[[Script], Lesson]:
    """Make the lesson of the claim that the function is named after. `goal` introduces it in
    words; its formulas are the claim's own."""

    def of_claim(script: Script) -> Lesson:
        claim_id = script.__name__.replace("_", "-")
        (claim,) = (claim for claim in claim_texts() if claim.id == claim_id)
        return Lesson(claim.wording.title.source, goal, script, claim)

    return of_claim
