"""Writes a document as Markdown, or as a notebook whose text is that Markdown."""

from collections.abc import Collection, Iterator, Sequence

from pyverify.statements.catalogue import claim_titles
from pyverify.statements.writing.blocks import (
    Block,
    Definitions,
    Heading,
    Item,
    NotebookOnly,
    Paragraph,
    Subheading,
    labels,
    split_references,
)
from pyverify.statements.writing.cells import Cell, markdown_cell
from pyverify.statements.writing.prose import Prose


def _prose(text: Prose, present: Collection[str]) -> str:
    def reference(claim_id: str) -> str:
        title = claim_titles()[claim_id].markdown
        return f"[{title}](#{claim_id})" if claim_id in present else f"“{title}”"

    pieces = split_references(text)
    return "".join(reference(p) if isinstance(p, str) else p.markdown for p in pieces)


def written(block: Block, present: Collection[str] = ()) -> str:
    """`present` has the claims that the document holds, which references can link to."""
    match block:
        case Heading(title, label):
            anchor = f'<a id="{label}"></a>\n\n' if label else ""
            return f"{anchor}## {title.markdown}"
        case Subheading(title):
            return f"{'###' if present else '##'} {title.markdown}"
        case Paragraph(text, lead, is_aside):
            words = _prose(text, present)
            return (lead and f"**{lead}** ") + (f"*{words}*" if is_aside else words)
        case Definitions(entries):
            return "\n".join(f"- {a.markdown}: {b.markdown}" for a, b in entries)
        case Item(number, text, formulas, note):
            parts = [(number and f"**{number}.** ") + _prose(text, present)]
            parts += [f"$$\n{formula.latex}\n$$" for formula in formulas]
            return "\n\n".join([*parts, f"*{Prose(note).markdown}*"] if note else parts)
    return ""


def document(title: Prose, blocks: Sequence[Block]) -> str:
    present = labels(blocks)
    parts = (written(block, present) for block in blocks)
    return "\n\n".join([f"# {title.markdown}", *filter(None, parts)]) + "\n"


def cells(title: Prose, blocks: Sequence[Block]) -> Iterator[Cell]:
    present = labels(blocks)
    yield markdown_cell(f"# {title.markdown}")
    for block in blocks:
        if isinstance(block, NotebookOnly):
            yield from block.cells()
        else:
            yield markdown_cell(written(block, present))
