"""The lines on the board. Making one with `holds` or `equal` has SymPy check it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import sympy as sp

from pyverify.derivations.context import RELATIONS, Context
from pyverify.derivations.terms import Condition, Operand, Term, term
from pyverify.statements.algebra.prover import Relation
from pyverify.statements.errors import StepError
from pyverify.statements.writing import notation
from pyverify.statements.writing.notation import Notation

_OPPOSITE = {"=": "≠", "≠": "=", "<": "≥", "≤": ">", ">": "≤", "≥": "<"}


@dataclass(frozen=True, eq=False, repr=False)
class Fact:
    """A chain such as a = b ≤ c: one sign between each two terms."""

    terms: tuple[Term, ...]
    signs: tuple[str, ...]
    kind: Literal["checked", "definition", "assumption"]
    given: tuple["Fact", ...] = ()
    provisos: tuple[str, ...] = ()
    """Conditions such as "a ≠ 0", without which a term has no value and which may fail."""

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
        return notation.chain(
            first, list(zip(signs, (t.written for t in self.terms[1:]), strict=True))
        )

    def __repr__(self) -> str:
        return self.written.text

    def _repr_latex_(self) -> str:
        return self.written._repr_latex_()


def context(given: Sequence[Fact]) -> Context:
    """What follows from these facts. Anything would follow from a contradiction."""
    relations = [fact.relation for fact in given]
    for k, (left, sign, right) in enumerate(relations):
        if given[k].kind != "assumption":
            continue
        others = Context(relations[:k] + relations[k + 1 :])
        if others.confirms(Relation(left, _OPPOSITE[sign], right)):
            raise StepError(
                f"{given[k]} contradicts the signs of its symbols or another hypothesis"
            )
    return Context(relations)


def _provisos(conditions: Sequence[Condition], known: Context) -> tuple[str, ...]:
    """The conditions that the board has to state. An inverse must be known to exist."""
    provisos: dict[str, sp.Expr] = {}
    for value, kind, text in sorted(dict.fromkeys(conditions), key=lambda c: len(c.text)):
        if kind == "invertible":
            if not known.is_invertible(value):
                raise StepError(
                    f"{text} may have no inverse; suppose that its determinant is not 0"
                )
        elif not known.confirms(Relation(value, kind, sp.S.Zero)):
            if known.confirms(Relation(value, _OPPOSITE[kind], sp.S.Zero)):
                raise StepError(f"a formula has no value here, as it needs {text} {kind} 0")
            stated = (Relation(value**2, "=", other**2) for other in provisos.values())
            if kind == "≥" or not any(map(known.confirms, stated)):
                provisos[f"{text} {kind} 0"] = value if kind == "≠" else sp.S.One
    return tuple(provisos)


def _split(chain: Sequence[Operand | str]) -> tuple[tuple[Term, ...], tuple[str, ...]]:
    terms, signs = tuple(map(term, chain[::2])), tuple(map(str, chain[1::2]))
    if not signs or len(terms) != len(signs) + 1 or not set(signs) <= set(RELATIONS):
        raise StepError(f"a chain needs terms with one of {' '.join(RELATIONS)} between each two")
    return terms, signs


def holds(*chain: Operand | str, given: Sequence[Fact] = ()) -> Fact:
    """Check a chain such as `holds(a, "=", b, ">", 0)`, using only the facts in `given`."""
    terms, signs = _split(chain)
    known = context(given)
    provisos = _provisos([c for part in terms for c in part.conditions], known)
    provisos += tuple(proviso for fact in given for proviso in fact.provisos)
    for left, sign, right in zip(terms, signs, terms[1:], strict=False):
        if not known.confirms(Relation(left.value, sign, right.value)):
            raise StepError(f"SymPy could not confirm that {left} {sign} {right}")
    return Fact(terms, signs, "checked", tuple(given), provisos)


def equal(first: Operand, *others: Operand, given: Sequence[Fact] = ()) -> Fact:
    """Check that each term equals the next."""
    return holds(first, *(part for other in others for part in ("=", other)), given=given)


def definition(name: Term) -> Fact:
    """Show what a named term stands for."""
    return Fact((name, name.body), ("=",), "definition")


def assume(left: Term, sign: str, right: Operand) -> Fact:
    """A hypothesis. Put on the left the quantity that later steps are to be rid of."""
    hypothesis = Fact(*_split((left, sign, right)), "assumption")
    context([hypothesis])
    symbol, _, bound = hypothesis.relation
    # "Suppose λ ≥ 0" reads as if it let λ be 0, while SymPy would go on using λ > 0.
    is_bound = sign in ("≥", ">") and isinstance(symbol, sp.Symbol | sp.Indexed) and bound.is_number
    if is_bound and (symbol - bound).is_positive and (sign == "≥" or bound < 0):
        raise StepError(f"{hypothesis} allows values that the symbol {left} cannot take")
    return hypothesis
