"""The lines on the board. Making one with `holds` or `equal` has SymPy check it."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pyverify.derivations.decide import RELATIONS, Context, Relation
from pyverify.derivations.errors import StepError
from pyverify.derivations.notation import Notation, to_latex
from pyverify.derivations.terms import Operand, Term, term

LINE_WIDTH = 72


@dataclass(frozen=True, eq=False, repr=False)
class Fact:
    """A chain such as a = b ≤ c: one sign between each two terms."""

    terms: tuple[Term, ...]
    signs: tuple[str, ...]
    kind: Literal["checked", "definition", "assumption"]
    given: tuple["Fact", ...] = ()

    @property
    def relation(self) -> Relation:
        """What the chain says of its two ends, for use in a later step."""
        signs = set(self.signs) - {"="}
        if len(signs) > 1 or "≈" in signs or self.signs.count("≠") > 1:
            raise StepError(f"{self} cannot be used as one relation")
        return Relation(self.terms[0].value, signs.pop() if signs else "=", self.terms[-1].value)

    @property
    def written(self) -> Notation:
        """On one line if that fits, and otherwise with the signs under one another."""
        first = self.terms[0].written
        if self.kind == "assumption":
            first = Notation(f"suppose {first.text}", rf"\text{{suppose}}\; {first.latex}")
        defines = self.kind == "definition" and self.terms[0].value.free_symbols
        signs = [":="] if defines else self.signs
        links = list(zip(signs, (t.written for t in self.terms[1:]), strict=True))
        texts = [f"{sign} {right.text}" for sign, right in links]
        latex = [f"{to_latex(sign)} {right.latex}" for sign, right in links]
        if len(line := " ".join([first.text, *texts])) <= LINE_WIDTH:
            return Notation(line, " ".join([first.latex, *latex]))
        if len(first.text) + max(map(len, texts)) < LINE_WIDTH or len(first.text) < 12:
            rows = rf"{first.latex} &" + r" \\ &".join(latex)
            text = f"{first.text} " + f"\n{' ' * _columns(first.text)} ".join(texts)
        else:
            rows = rf"&{first.latex} \\ &\quad " + r" \\ &\quad ".join(latex)
            text = "\n  ".join([first.text, *texts])
        return Notation(text, rf"\begin{{aligned}} {rows} \end{{aligned}}")

    def __repr__(self) -> str:
        return self.written.text

    def _repr_latex_(self) -> str:
        return self.written._repr_latex_()


def _columns(text: str) -> int:
    return sum(not unicodedata.combining(character) for character in text)


def context(given: Sequence[Fact]) -> Context:
    return Context([fact.relation for fact in given])


def _split(chain: Sequence[Operand | str]) -> tuple[tuple[Term, ...], tuple[str, ...]]:
    terms, signs = tuple(map(term, chain[::2])), tuple(map(str, chain[1::2]))
    if not signs or len(terms) != len(signs) + 1 or not set(signs) <= set(RELATIONS):
        raise StepError(f"a chain needs terms with one of {' '.join(RELATIONS)} between each two")
    return terms, signs


def holds(*chain: Operand | str, given: Sequence[Fact] = ()) -> Fact:
    """Check a chain such as `holds(a, "=", b, ">", 0)`, using only the facts in `given`."""
    terms, signs = _split(chain)
    known = context(given)
    for left, sign, right in zip(terms, signs, terms[1:], strict=False):
        if not known.confirms(Relation(left.value, sign, right.value)):
            raise StepError(f"SymPy could not confirm that {left} {sign} {right}")
    return Fact(terms, signs, "checked", tuple(given))


def equal(first: Operand, *others: Operand, given: Sequence[Fact] = ()) -> Fact:
    """Check that each term equals the next."""
    return holds(first, *(part for other in others for part in ("=", other)), given=given)


def definition(name: Term) -> Fact:
    """Show what a named term stands for."""
    return Fact((name, name.body), ("=",), "definition")


def assume(left: Term, sign: str, right: Operand) -> Fact:
    """A hypothesis. Put on the left the quantity that later steps are to be rid of."""
    return Fact(*_split((left, sign, right)), "assumption")
