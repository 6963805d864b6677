"""One document of several lessons, with their notation first."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from pyverify.claims.glossary import symbols_in
from pyverify.claims.registry import NOT_PROVED, theorems_by_claim
from pyverify.course.syllabus import chosen_claims, topic_of
from pyverify.derivations import DERIVATIONS
from pyverify.derivations.notebook import HOW_TO
from pyverify.derivations.numbers import exact_numbers, numbers_taken
from pyverify.derivations.steps import FOOTER, Derivation
from pyverify.errors import InputError
from pyverify.statements.catalogue import ClaimText
from pyverify.statements.writing.blocks import Block, Definitions, Heading, Item, Paragraph
from pyverify.statements.writing.formats import Writable
from pyverify.statements.writing.prose import Prose


@dataclass(frozen=True, repr=False)
class Handout(Writable):
    title: Prose
    contents: tuple[Block, ...]
    omissions: tuple[str, ...] = ()
    """Why some lessons have no worked example, where numbers were given."""

    def blocks(self) -> tuple[Block, ...]:
        return self.contents


def formulas_in(blocks: Iterable[Block]) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, Paragraph | Item):
            yield from block.text.formulas
        if isinstance(block, Item):
            yield from (formula.text for formula in block.formulas)


def notation_first(blocks: Sequence[Block], topics: Iterable[str]) -> tuple[Block, ...]:
    symbols = symbols_in(formulas_in(blocks), set(topics))
    entries = [(entry.symbol, entry.meaning) for entry in symbols]
    return Heading(Prose("Notation")), Definitions(entries), *blocks


def title_of(claims: Iterable[ClaimText]) -> Prose:
    first, *others = dict.fromkeys(map(topic_of, claims))
    return Prose("Ridge regression" + ("" if others else f": {first.title.source}"))


def _lesson(claim: ClaimText, derivation: Derivation) -> Iterator[Block]:
    yield Heading(claim.wording.title, claim.id)
    if claim.wording.false:
        yield Paragraph(claim.wording.false, "False.")
    yield Paragraph(claim.wording.statement, "True." if claim.is_pitfall else "Claim.")
    if claim.id not in theorems_by_claim():
        yield Paragraph(Prose(NOT_PROVED), is_aside=True)
    yield Paragraph(derivation.goal, "Derivation.")
    yield from derivation.argument()


def _derived(
    claims: Sequence[ClaimText], numbers: Mapping[str, object]
) -> tuple[list[Derivation], list[str]]:
    """Each lesson, with a worked example if the numbers suit it; and why they did not."""
    exact_numbers(numbers)  # a mistake in the numbers is an error, and no reason to go without
    derivations, omissions, used = [], [], set()
    for claim in claims:
        lesson = DERIVATIONS[claim.id]
        taken = {name: numbers[name] for name in numbers_taken(lesson.examples, numbers)}
        try:
            derivations.append(lesson(**taken))
            used |= set(taken)
            if numbers and lesson.examples and not taken:
                omissions.append(f"{claim.id}: its example takes other numbers")
        except InputError as error:
            derivations.append(lesson())
            omissions.append(f"{claim.id}: {error}")
    if unused := [name for name in numbers if name not in used]:
        reasons = "".join(f"\n  {omission}" for omission in omissions)
        raise InputError(f"no worked example of these claims can use {', '.join(unused)}{reasons}")
    return derivations, omissions


def handout(*names: str, **numbers: object) -> Handout:
    """The lessons of these claims and topics. Numbers add the worked examples that they suit."""
    claims = chosen_claims(names)
    derivations, omissions = _derived(claims, {k: v for k, v in numbers.items() if v is not None})
    lessons = [block for pair in zip(claims, derivations, strict=True) for block in _lesson(*pair)]
    blocks = [HOW_TO, *lessons, Paragraph(Prose(FOOTER), is_aside=True)]
    contents = notation_first(blocks, (topic_of(claim).id for claim in claims))
    return Handout(title_of(claims), contents, tuple(omissions))
