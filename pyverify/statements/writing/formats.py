"""What can be written as terminal text, Markdown, LaTeX, slides or a notebook."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from pyverify.statements.writing import latex, markdown, terminal
from pyverify.statements.writing.blocks import Block, Item, Paragraph
from pyverify.statements.writing.cells import Cell, notebook
from pyverify.statements.writing.notation import Notation
from pyverify.statements.writing.prose import Prose


class WrittenStep(Protocol):
    @property
    def reason(self) -> Prose: ...
    @property
    def formulas(self) -> list[Notation]: ...
    @property
    def note(self) -> str: ...


def as_item(step: WrittenStep, number: int | str = "") -> Item:
    return Item(str(number), step.reason, step.formulas, step.note)


class Writable(ABC):
    """A title and blocks, which render themselves in Jupyter."""

    title: Prose

    @abstractmethod
    def blocks(self) -> Sequence[Block]: ...

    @property
    def plain_title(self) -> str:
        return str(self.title)

    def text(self) -> str:
        return terminal.text(self.plain_title, self.blocks())

    def markdown(self) -> str:
        return markdown.document(self.title, self.blocks())

    def latex(self) -> str:
        """A whole document, which needs only LaTeX's base packages."""
        return latex.article(self.title, self.blocks())

    def fragment(self) -> str:
        """LaTeX to include in a document of your own."""
        return latex.fragment(self.title, self.blocks())

    def beamer(self) -> str:
        return latex.slides(self.title, self.blocks())

    def cells(self) -> Iterator[Cell]:
        return markdown.cells(self.title, self.blocks())

    def ipynb(self) -> str:
        return notebook(self.cells())

    def __repr__(self) -> str:
        return self.text()

    def _repr_markdown_(self) -> str:
        return self.markdown()


@dataclass(frozen=True, repr=False)
class Document(Writable):
    """A goal, and the numbered steps that reach it."""

    id: str
    title: Prose
    goal: Prose

    @property
    @abstractmethod
    def steps(self) -> Sequence[WrittenStep]: ...

    @property
    @abstractmethod
    def closing(self) -> Prose:
        """What was checked."""

    @property
    def plain_title(self) -> str:
        return f"{self.title} ({self.id})" if self.id else str(self.title)

    def argument(self) -> list[Block]:
        return [as_item(step, number) for number, step in enumerate(self.steps, 1)]

    def blocks(self) -> list[Block]:
        return [Paragraph(self.goal), *self.argument(), Paragraph(self.closing, is_aside=True)]
