"""The parts of a document, before they are written in any format."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from pyverify.statements.catalogue import claim_titles
from pyverify.statements.writing.cells import Cell
from pyverify.statements.writing.notation import Notation
from pyverify.statements.writing.prose import Prose

_REFERENCE = re.compile(r"(?<=\b[Ss]ee )([a-z]+(?:-[a-z]+)*)")


@dataclass(frozen=True)
class Heading:
    """Starts a section. References to the claim named in `label` lead here."""

    title: Prose
    label: str = ""


@dataclass(frozen=True)
class Subheading:
    title: Prose


@dataclass(frozen=True)
class Paragraph:
    """`lead` is a word or two in bold at its start."""

    text: Prose
    lead: str = ""
    is_aside: bool = False


@dataclass(frozen=True)
class Definitions:
    """Each symbol with its meaning."""

    entries: Sequence[tuple[Prose, Prose]]


@dataclass(frozen=True)
class Item:
    """A numbered sentence, and the formulas that go with it."""

    number: str
    text: Prose
    formulas: Sequence[Notation] = ()
    note: str = ""


@dataclass(frozen=True)
class NotebookOnly:
    """Cells that the other formats leave out, and so need not compute."""

    cells: Callable[[], Sequence[Cell]]


Block: TypeAlias = Heading | Subheading | Paragraph | Definitions | Item | NotebookOnly


def split_references(text: Prose) -> list[Prose | str]:
    """The text, cut at each "see ID". The id of a claim is given as a string."""
    pieces: list[Prose | str] = []
    start = 0
    for match in _REFERENCE.finditer(text.source):
        if match[1] in claim_titles():
            pieces += [Prose(text.source[start : match.start()]), match[1]]
            start = match.end()
    return [*pieces, Prose(text.source[start:])]


def references(text: Prose) -> list[str]:
    return [piece for piece in split_references(text) if isinstance(piece, str)]


def labels(blocks: Sequence[Block]) -> set[str]:
    return {block.label for block in blocks if isinstance(block, Heading)}
