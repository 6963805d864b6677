"""The lines on the board. Making one with `holds` or `equal` has SymPy check it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Literal

import sympy as sp

from pyverify.derivations.context import RELATIONS, Context
from pyverify.derivations.terms import Condition, Operand, Term, term
from pyverify.statements.algebra.prover import Relation
from pyverify.statements.algebra.translation import SIGNS, Translation
from pyverify.statements.errors import StepError
from pyverify.statements.parser import parse
from pyverify.statements.syntax import Node
from pyverify.statements.writing import notation
from pyverify.statements.writing.formulas import written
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
    if _contradict(tuple(fact.relation for fact in given if fact.kind == "assumption")):
        hypotheses = " and ".join(str(fact) for fact in given if fact.kind == "assumption")
        raise StepError(f"{hypotheses}: that cannot hold, given the signs of the symbols")
    return Context([fact.relation for fact in given])


@lru_cache(maxsize=256)
def _contradict(hypotheses: tuple[Relation, ...]) -> bool:
    for k, (left, sign, right) in enumerate(hypotheses):
        others = Context(hypotheses[:k] + hypotheses[k + 1 :])
        if others.rewrites(Relation(left, _OPPOSITE[sign], right)):
            return True
    return bool(hypotheses) and Context(hypotheses).is_contradictory()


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


def _read_chain(statement: str) -> list[Term | str]:
    conclusions, translate = parse(statement).conclusions, Translation()

    def as_term(node: Node) -> Term:
        conditions = (
            Condition(left.arg, "invertible", written(subject.args[0]).text)
            if part.op == "inv"
            else Condition(left - right, "≠" if sign == "≠" else "≥", _less(subject, right))
            for part, subject, (left, sign, right) in translate.conditions(node)
        )
        return Term(translate(node), written(node)).provided(*conditions)

    for before, after in pairwise(conclusions):
        if written(before.right) != written(after.left):
            raise StepError(f"a fact is one chain, so split this at `and`: {statement}")
    links = ((SIGNS[sign], as_term(right)) for _, sign, right in conclusions)
    return [as_term(conclusions[0].left), *(part for link in links for part in link)]


def _less(subject: Node, bound: sp.Expr) -> str:
    return written(subject).text + (f" − {bound}" if bound else "")


def stated(statement: str, *, given: Sequence[Fact] = ()) -> Fact:
    """Check a chain in the language of `decide`, such as `stated("0 <= H < I")`."""
    return holds(*_read_chain(statement), given=given)


def supposed(statement: str) -> Fact:
    """A hypothesis in the language of `decide`, such as `supposed("rank(X) == p")`."""
    match _read_chain(statement):
        case [Term() as left, str(sign), Term() as right]:
            return assume(left, sign, right)
    raise StepError(f"a hypothesis is one relation: {statement}")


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
