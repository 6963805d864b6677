"""Writes a document as Unicode text. A reference stays an id, which `pyverify derive` takes."""

import re
import textwrap
from collections.abc import Iterator, Sequence

from pyverify.statements.writing.blocks import (
    Block,
    Definitions,
    Heading,
    Item,
    Paragraph,
    Subheading,
)
from pyverify.statements.writing.prose import Prose

_WIDTH = 80
_INDENT = " " * 8


def _wrapped(prose: Prose, first: str = "", indent: int | None = None) -> str:
    unbroken = re.sub(r"\$(.*?)\$", lambda match: match[1].replace(" ", "\0"), prose.source)
    later = " " * (len(first) if indent is None else indent)
    lines = textwrap.wrap(
        unbroken, _WIDTH, initial_indent=first, subsequent_indent=later, break_on_hyphens=False
    )
    return "\n".join(lines).replace("\0", " ")


def _paragraphs(block: Block) -> Iterator[str]:
    match block:
        case Heading(title, label):
            heading = f"{title} ({label})" if label else str(title)
            yield f"\n{heading}\n{'─' * min(len(heading), _WIDTH)}"
        case Subheading(title):
            yield str(title)
        case Paragraph(text, lead):
            yield _wrapped(text, lead and f"{lead} ", 0)
        case Definitions(entries):
            yield "\n".join(_wrapped(meaning, f"  {symbol}: ", 6) for symbol, meaning in entries)
        case Item(number, text, formulas, note):
            yield _wrapped(text, f"{number:>2}. " if number else "    ")
            lines = [textwrap.indent(formula.text, _INDENT) for formula in formulas]
            if note:
                lines.append(_wrapped(Prose(f"[{note}]"), _INDENT))
            if lines:
                yield "\n".join(lines)


def text(title: str, blocks: Sequence[Block]) -> str:
    return "\n\n".join([title, *(part for block in blocks for part in _paragraphs(block))]) + "\n"
