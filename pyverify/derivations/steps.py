"""Steps, lessons and finished derivations."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import takewhile

import sympy as sp

from pyverify.derivations import formats, notebook
from pyverify.derivations.errors import StepError
from pyverify.derivations.facts import LINE_WIDTH, Fact
from pyverify.derivations.formats import Prose
from pyverify.derivations.notation import Notation
from pyverify.derivations.numbers import choose_example, exact_numbers
from pyverify.derivations.terms import Term

Script = Callable[..., Iterator["Step"]]


class Step:
    """A sentence of reason and the facts that it leads to.

    Mathematics in the reason is Unicode between dollar signs. `cites` names a theorem that the
    reason relies on and that SymPy does not check.
    """

    def __init__(self, reason: str, *facts: Fact, cites: str = "") -> None:
        if not facts:
            raise StepError(f"a step needs a formula to go with its reason: {reason}")
        self.reason = Prose(reason)
        self.facts = facts
        self.cites = cites

    @property
    def formulas(self) -> list[Notation]:
        """The displayed formulas. Short facts share a line."""
        lines: list[Notation] = []
        for before, fact in zip((None, *self.facts), self.facts, strict=False):
            written = fact.written
            new_case = before and (before.kind, fact.kind) == ("checked", "assumption")
            if lines and not new_case and len(lines[-1].text + written.text) + 4 <= LINE_WIDTH:
                last = lines.pop()
                written = Notation(
                    f"{last.text},   {written.text}", rf"{last.latex}, \qquad {written.latex}"
                )
            lines.append(written)
        return lines

    @property
    def note(self) -> str:
        """What limits the check of this step; empty if it was checked in general."""
        notes = []
        checked = [fact for fact in self.facts if fact.kind == "checked"]
        if any(term.fixed_size for fact in checked for term in fact.terms):
            notes.append(formats.FIXED_SIZE)
        if provisos := dict.fromkeys(proviso for fact in checked for proviso in fact.provisos):
            notes.append(f"Where {' and '.join(f'${proviso}$' for proviso in provisos)}.")
        if self.cites:
            notes.append(f"Takes {self.cites} as known.")
        return " ".join(notes)

    def _repr_markdown_(self) -> str:
        return formats.step_markdown(self, self.note)


@dataclass(frozen=True)
class Section:
    """The steps that one script yielded, with the line of the script that yielded each."""

    script: Script
    numbers: Mapping[str, Term]
    steps: tuple[Step, ...]
    lines: tuple[int, ...]


@dataclass(frozen=True, repr=False)
class Derivation:
    """A derivation whose steps have all been checked. It renders itself in Jupyter."""

    id: str
    title: Prose
    goal: Prose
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

    def text(self) -> str:
        return formats.text(self)

    def markdown(self) -> str:
        return formats.markdown(self)

    def latex(self) -> str:
        """A whole document, which needs only LaTeX's base packages."""
        return formats.latex(self)

    def ipynb(self) -> str:
        """A notebook whose cells hold the code that checks each step."""
        return notebook.ipynb(self)

    def __repr__(self) -> str:
        return self.text()

    def _repr_markdown_(self) -> str:
        return self.markdown()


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
            sections.append(Section(script, arguments, tuple(done[first:]), tuple(lines)))
        return Derivation(claim_id, Prose(self.title), Prose(self.goal), tuple(sections))


def _refuse_hidden_hypotheses(step: Step, earlier: list[Step]) -> None:
    shown = {fact for other in (*earlier, step) for fact in other.facts}
    for hypothesis in (hypothesis for fact in step.facts for hypothesis in fact.given):
        if hypothesis not in shown:
            raise StepError(f"it relies on {hypothesis}, which no step shows")


def lesson(title: str, goal: str) -> Callable[[Script], Lesson]:
    """Make a lesson of a function that yields steps."""
    return lambda script: Lesson(title, goal, script)
