"""The steps of a lesson, and the sections that they form."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import FunctionType

from pyverify.derivations.facts import Fact
from pyverify.derivations.terms import Term
from pyverify.statements.errors import StepError
from pyverify.statements.writing import markdown
from pyverify.statements.writing.formats import as_item
from pyverify.statements.writing.notation import LINE_WIDTH, Notation
from pyverify.statements.writing.prose import Prose

FIXED_SIZE = "Checked exactly, at this fixed size only."


class Step:
    """A sentence of reason and the facts that it leads to.

    Mathematics in the reason is Unicode between dollar signs. `cites` names a theorem that the
    reason relies on and that SymPy does not check. `part` is a heading that goes before the step.
    """

    def __init__(self, reason: str, *facts: Fact, cites: str = "", part: str = "") -> None:
        if not facts:
            raise StepError(f"a step needs a formula to go with its reason: {reason}")
        self.reason = Prose(reason)
        self.facts = facts
        self.cites = cites
        self.part = part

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
            notes.append(FIXED_SIZE)
        if provisos := dict.fromkeys(str(proviso) for fact in checked for proviso in fact.provisos):
            notes.append(f"Where {' and '.join(f'${proviso}$' for proviso in provisos)}.")
        if self.cites:
            notes.append(f"Takes {self.cites} as known.")
        return " ".join(notes)

    def _repr_markdown_(self) -> str:
        return markdown.written(as_item(self))


@dataclass(frozen=True)
class Section:
    """The steps that one script yielded."""

    script: FunctionType
    numbers: Mapping[str, Term]
    steps: tuple[Step, ...]
