"""The lines on the board. Making one with `holds` or `equal` has it checked, as `decide` would."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Literal

import sympy as sp

from pyverify.derivations.terms import Operand, Term, shape, term
from pyverify.statements import budget
from pyverify.statements.algebra.proof import Knowledge
from pyverify.statements.algebra.prover import Relation
from pyverify.statements.errors import StepError
from pyverify.statements.parser import parse
from pyverify.statements.syntax import NEGATION, SIGNS, Comparison
from pyverify.statements.writing import notation
from pyverify.statements.writing.formulas import written
from pyverify.statements.writing.notation import Notation

SPELLINGS = {sign: spelling for spelling, sign in SIGNS.items()}
SECONDS = 30.0
"""For one fact. It is far more than any lesson needs, so that a slow machine fails none."""


@dataclass(frozen=True, eq=False, repr=False)
class Fact:
    """A chain such as a = b ≤ c: one sign between each two terms."""

    terms: tuple[Term, ...]
    signs: tuple[str, ...]
    kind: Literal["checked", "definition", "assumption"]
    given: tuple["Fact", ...] = ()
    provisos: tuple["Fact", ...] = ()
    """Conditions such as a ≠ 0, without which a term has no value and which may fail."""

    @property
    def comparison(self) -> Comparison:
        """What the chain says of its two ends, for use in a later step."""
        signs = set(self.signs) - {"="}
        if len(signs) > 1 or "≈" in signs or self.signs.count("≠") > 1:
            raise StepError(f"{self} cannot be used as one relation")
        sign = SPELLINGS[signs.pop() if signs else "="]
        return Comparison(self.terms[0].node, sign, self.terms[-1].node)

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


def knowledge(given: Sequence[Fact], terms: Sequence[Term]) -> Knowledge:
    """What follows from these facts about these terms."""
    supposed = [fact for fact in given if fact.kind == "assumption"]
    if _contradict(tuple(fact.comparison for fact in supposed)):
        hypotheses = " and ".join(map(str, supposed))
        raise StepError(f"{hypotheses}: that cannot hold, given the signs of the symbols")
    return Knowledge([fact.comparison for fact in given], [part.node for part in terms])


def _negation(relation: Relation) -> Relation:
    return relation._replace(sign=SIGNS[NEGATION[SPELLINGS[relation.sign]]])


@lru_cache(maxsize=256)
def _contradict(hypotheses: tuple[Comparison, ...]) -> bool:
    """Anything would follow from a contradiction."""
    with budget.limited_to(SECONDS):
        for k, hypothesis in enumerate(hypotheses):
            others = Knowledge(hypotheses[:k] + hypotheses[k + 1 :], hypothesis.sides)
            if others.rewriting.shows(_negation(others.translate.relation(hypothesis))):
                return True
        return bool(hypotheses) and not Knowledge(hypotheses, ()).provers


def provisos_of(terms: Sequence[Term], given: Sequence[Fact]) -> list[Fact]:
    """The conditions that the board has to state. An inverse must be known to exist."""
    known = knowledge(given, terms)
    provisos = [proviso for fact in given for proviso in fact.provisos]
    conditions = known.translate.conditions(*(part.node for part in terms))
    for _, subject, relation in sorted(conditions, key=lambda c: len(written(c.subject).text)):
        if known.shows(relation):
            continue
        if subject.op == "det":
            matrix = written(subject.args[0]).text
            raise StepError(f"{matrix} may have no inverse; suppose that its determinant is not 0")
        proviso = Fact((Term(subject), term(relation.right)), (relation.sign,), "checked")
        if known.shows(_negation(relation)):
            raise StepError(f"a formula has no value here, as it needs {proviso}")
        if not (provisos and knowledge([*given, *provisos], terms).shows(relation)):
            provisos.append(proviso)
    return provisos


def _split(chain: Sequence[Operand | str]) -> tuple[tuple[Term, ...], tuple[str, ...]]:
    terms, signs = tuple(map(term, chain[::2])), tuple(map(str, chain[1::2]))
    if not signs or len(terms) != len(signs) + 1 or not set(signs) <= {*SPELLINGS, "≈"}:
        raise StepError(f"a chain needs terms with one of {' '.join(SPELLINGS)} ≈ between each two")
    for left, sign, right in zip(terms, signs, terms[1:], strict=False):
        shapes = {shape(side) for side in (left, right) if side.value != 0}
        is_square = all(rows == columns for rows, columns in shapes)
        if len(shapes) > 1 or not (sign in "=≠" or is_square):
            raise StepError(f"the shapes do not allow {left} {sign} {right}")
    return terms, signs


def _is_near(value: sp.Expr, rounded: sp.Expr) -> bool:
    """To four significant digits."""
    if value.is_Matrix or rounded.is_Matrix:
        return False
    return bool((abs(value - rounded) - abs(rounded) / 2000).evalf(30).is_nonpositive)


def holds(*chain: Operand | str, given: Sequence[Fact] = ()) -> Fact:
    """Check a chain such as `holds(a, "=", b, ">", 0)`, using only the facts in `given`."""
    terms, signs = _split(chain)
    with budget.limited_to(SECONDS):
        known, provisos = knowledge(given, terms), provisos_of(terms, given)
        for left, sign, right in zip(terms, signs, terms[1:], strict=False):
            values = known.translate(left.node), known.translate(right.node)
            relation = Relation(values[0], sign, values[1])
            if not (_is_near(*values) if sign == "≈" else known.shows(relation)):
                raise StepError(f"SymPy could not confirm that {left} {sign} {right}")
    return Fact(terms, signs, "checked", tuple(given), tuple(provisos))


def equal(first: Operand, *others: Operand, given: Sequence[Fact] = ()) -> Fact:
    """Check that each term equals the next."""
    return holds(first, *(part for other in others for part in ("=", other)), given=given)


def _read_chain(statement: str) -> list[Term | str]:
    conclusions = parse(statement).conclusions
    for before, after in pairwise(conclusions):
        if written(before.right) != written(after.left):
            raise StepError(f"a fact is one chain, so split this at `and`: {statement}")
    links = ((SIGNS[sign], Term(right)) for _, sign, right in conclusions)
    return [Term(conclusions[0].left), *(part for link in links for part in link)]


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
    knowledge([hypothesis], ())
    symbol, bound = (side.value for side in hypothesis.terms)
    # "Suppose λ ≥ 0" reads as if it let λ be 0, while SymPy would go on using λ > 0.
    is_bound = sign in ("≥", ">") and isinstance(symbol, sp.Symbol | sp.Indexed) and bound.is_number
    if is_bound and (symbol - bound).is_positive and (sign == "≥" or bound < 0):
        raise StepError(f"{hypothesis} allows values that the symbol {left} cannot take")
    return hypothesis
