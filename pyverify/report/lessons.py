"""What the page of one claim shows, and the links between claims."""

from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import TYPE_CHECKING, Any

from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from pyverify.claims.glossary import Symbol, symbols_in
from pyverify.course.handouts import formulas_in
from pyverify.course.syllabus import topic_of
from pyverify.derivations import derive
from pyverify.derivations.steps import Derivation
from pyverify.statements.catalogue import ClaimText, claim_titles
from pyverify.statements.writing.blocks import Block, Paragraph, references, split_references
from pyverify.statements.writing.formats import as_item
from pyverify.statements.writing.formulas import written_statement
from pyverify.statements.writing.prose import Prose

from . import mathml
from .lean_source import READABLE_MODULE, LeanSource

if TYPE_CHECKING:
    from pyverify.claims import ClaimStatus


def lean(code: str) -> Markup:
    return Markup(highlight(code, get_lexer_by_name("lean4"), HtmlFormatter(nowrap=True)).rstrip())


def lean_comment(text: str) -> Markup:
    pieces = enumerate(text.replace("**", "").split("`"))
    return Markup().join(Markup("<code>{}</code>").format(s) if k % 2 else s for k, s in pieces)


class Lessons:
    def __init__(self, verdicts: Sequence["ClaimStatus"], source: LeanSource) -> None:
        self._source = source
        self._claims = {verdict.claim.id: verdict.claim for verdict in verdicts}
        # Only a derivation that SymPy confirmed is shown.
        self._derivations: Mapping[str, Derivation] = {
            v.claim.id: derive(v.claim.id) for v in verdicts if v.derivation == "derived"
        }
        self._builds_on = {claim_id: self._cited(claim_id) for claim_id in self._claims}
        self._symbols = {claim.id: self._symbols_of(claim) for claim in self._claims.values()}

    def _symbols_of(self, claim: ClaimText) -> list[Symbol]:
        blocks: list[Block] = [Paragraph(prose) for prose in claim.wording if prose]
        if derivation := self._derivations.get(claim.id):
            blocks += [Paragraph(derivation.goal), *map(as_item, derivation.steps)]
        return symbols_in(formulas_in(blocks), [topic_of(claim).id])

    def _cited(self, claim_id: str) -> list[str]:
        if not (derivation := self._derivations.get(claim_id)):
            return []
        texts = [derivation.goal, *(step.reason for step in derivation.steps)]
        cited = {other for text in texts for other in references(text)}
        return [other for other in self._claims if other in cited]

    def link(self, claim_id: str) -> Markup:
        title = mathml.prose(claim_titles()[claim_id])
        if claim_id not in self._claims:
            return Markup("“{}”").format(title)
        return Markup('<a href="{}.html">{}</a>').format(claim_id, title)

    def prose(self, text: Prose | str) -> Markup:
        """Typeset, with each reference as a link."""
        pieces = split_references(Prose(text) if isinstance(text, str) else text)
        return Markup().join(
            self.link(p) if isinstance(p, str) else mathml.prose(p) for p in pieces
        )

    def page(self, verdict: "ClaimStatus") -> dict[str, Any]:
        """The values of the page's template."""
        claim, derivation = verdict.claim, self._derivations.get(verdict.claim.id)
        topic = topic_of(claim)
        symbols = self._symbols[claim.id]
        earlier = takewhile(claim.id.__ne__, self._symbols)
        known = {symbol for other in earlier for symbol in self._symbols[other]}
        theorems = sorted(verdict.theorems, key=lambda theorem: theorem.module != READABLE_MODULE)
        readable = [theorem for theorem in theorems if theorem.module == READABLE_MODULE]
        first = readable or theorems
        others = [c for c in self._claims.values() if not c.is_pitfall]
        return {
            "verdict": verdict,
            "topic": topic,
            "derivation": derivation,
            "new_symbols": [symbol for symbol in symbols if symbol not in known],
            "known_symbols": [symbol for symbol in symbols if symbol in known],
            "formulas": [
                (text, written_statement(formula))
                for text, formula in zip(claim.formulas, claim.parsed_formulas, strict=True)
            ],
            "links": {
                "Corrected by": claim.about,
                "Builds on": [c for c in self._builds_on[claim.id] if c not in claim.about],
                "Used by": [c.id for c in others if claim.id in self._builds_on[c.id]],
                "Pitfalls": [
                    c.id
                    for c in self._claims.values()
                    if c.is_pitfall and claim.id in (*c.about, *self._builds_on[c.id])
                ],
            },
            "written": self._source.theorems,
            "theorem_groups": [
                (group, self._source.definitions(group))
                for group in (first, theorems[len(first) :])
            ],
        }
