"""Shows a whole statement: that each of its parts has a value, and then that it holds."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from pyverify.statements.algebra.directions import Directions
from pyverify.statements.algebra.prover import Argument, Prover, Relation, provers
from pyverify.statements.algebra.rewriting import Rewriting
from pyverify.statements.algebra.translation import NOISE, Condition, Translation
from pyverify.statements.errors import StepError, TooHardError
from pyverify.statements.syntax import (
    Comparison,
    Node,
    Statement,
    Symbol,
    contraction,
    declared,
    derivative,
    symbol_node,
    walk,
)

_MAX_CORNERS = 3


class Knowledge:
    """What follows from some hypotheses, about formulas that are made of `parts`.

    A relation is reduced to one between numbers either in the bases of an SVD, or by `rewriting`.
    """

    def __init__(
        self,
        hypotheses: Sequence[Comparison],
        parts: Sequence[Node],
        translate: Translation | None = None,
    ) -> None:
        self.translate = translate or Translation()
        parts = [*(side for hypothesis in hypotheses for side in hypothesis.sides), *parts]
        self.relations = self.translate.facts(*parts)
        for hypothesis in hypotheses:
            with suppress(StepError):
                self.relations += self._assumed(hypothesis)
        if pairs := list(self.translate.orthogonality(*parts)):
            cases = list(provers(self.relations))
            self.relations += [fact for size, fact in pairs if all(p.argument(size) for p in cases)]

    def _assumed(self, hypothesis: Comparison) -> list[Relation]:
        """A hypothesis is met only where it has a value, so that much is supposed too."""
        conditions = self.translate.conditions(*hypothesis.sides)
        if not all(map(self._is_necessary, conditions)):
            return []
        return [*(c.relation for c in conditions), self.translate.relation(hypothesis)]

    def _is_necessary(self, condition: Condition) -> bool:
        """A derivative or a power such as (−1)ᶜ can exist where its condition fails, and a mean
        says nothing of other noises."""
        node = condition.node
        if node.op == "**":
            return bool(self.translate(node.args[1]).is_number)
        return node.op != "diff" and not condition.relation.left.has(NOISE)

    @cached_property
    def rewriting(self) -> Rewriting:
        return Rewriting(self.relations)

    @cached_property
    def provers(self) -> list[Prover]:
        """One for each case, and so none if the hypotheses were found to contradict."""
        return list(provers(self.relations))

    def shows(self, goal: Relation) -> bool:
        """Rewriting comes first here, as it is the quicker."""
        with suppress(StepError):
            return self.rewriting.shows(goal) or all(p.argument(goal) for p in self.provers)
        return False

    def argument(self, prover: Prover, goal: Relation, what: str) -> Argument | None:
        """The SVD comes first here, as it gives more to read. None means that rewriting did it."""
        obstacle = StepError(f"SymPy could not show that the statement always {what}")
        try:
            if argument := prover.argument(goal):
                return argument
        except StepError as error:
            obstacle = error
        if not self.rewriting.shows(goal):
            raise obstacle
        return None


class Case(NamedTuple):
    """The proof of a statement under some further `suppositions`, in one set of `directions`."""

    suppositions: tuple[Comparison, ...]
    directions: Directions
    conditions: list[tuple[Condition, Argument | None]]
    conclusions: list[tuple[Comparison, Argument | None]]


def prove(statement: Statement) -> list[Case]:
    """Cases that cover all values that meet the hypotheses. Raises `StepError` if one fails."""
    obstacles = []
    for attempt in _attempts(statement):
        try:
            return list(attempt)
        except RecursionError:
            raise TooHardError("a formula grew too deep") from None
        except StepError as error:
            obstacles.append(error)
    raise obstacles[0]


def _attempts(statement: Statement) -> Iterator[Iterator[Case]]:
    yield _cases(statement, ())
    if splits := _signs_under_bars(statement):
        yield (case for signs in itertools.product(*splits) for case in _cases(statement, signs))
    if any(map(_equates_vectors, statement.hypotheses)):
        yield _cases(replace(statement, hypotheses=tuple(_projected(statement))), ())


def _equates_vectors(hypothesis: Comparison) -> bool:
    return hypothesis.sign == "==" and len(hypothesis.left.shape) == 1


def _projected(statement: Statement) -> Iterator[Comparison]:
    """The hypotheses, with each equation between vectors multiplied by each vector. That turns an
    eigenvalue into a Rayleigh quotient."""
    vectors = list(map(symbol_node, declared(*statement.sides).values()))
    for hypothesis in sorted(statement.hypotheses, key=_equates_vectors):
        left, _, right = hypothesis
        if not _equates_vectors(hypothesis):
            yield hypothesis
            continue
        for vector in (vector for vector in vectors if vector.shape == left.shape):
            yield Comparison(contraction(vector, left), "==", contraction(vector, right))


def _signs_under_bars(statement: Statement) -> list[tuple[Comparison, Comparison]]:
    """The two cases of each |a|, min and max of numbers that always have a value."""
    translate, found = Translation(), {}
    for node in (node.args[0] for node in walk(statement.sides) if node.op == "abs"):
        is_plain = not any(part.shape for part in walk([node])) and not translate.conditions(node)
        if is_plain and -translate(node) not in found:
            zero = Node("number")
            found[translate(node)] = Comparison(node, ">=", zero), Comparison(node, "<", zero)
    return list(found.values())[:_MAX_CORNERS]


def _cases(statement: Statement, signs: Sequence[Comparison]) -> Iterator[Case]:
    sides = [side for conclusion in statement.conclusions for side in conclusion.sides]
    corners = _norms_under_derivatives(sides)
    vectors = [norm.args[0].args[0] for norm, _ in corners]
    if corners:  # the cases below speak of these vectors, so they must have values first
        list(_proved(statement, Translation(), signs, vectors, ()))
    for choice in itertools.product((False, True), repeat=len(corners)):
        suppositions, conclusions = list(signs), []
        for is_flat, vector, (_, variable) in zip(choice, vectors, corners, strict=True):
            zero = Node("0", shape=vector.shape)
            suppositions.append(Comparison(vector, "==" if is_flat else "!=", zero))
            if is_flat:
                slope = derivative(vector, variable)
                conclusions.append(Comparison(slope, "==", Node("0", shape=slope.shape)))
        flat = {norm for (norm, _), is_flat in zip(corners, choice, strict=True) if is_flat}
        conclusions += statement.conclusions
        parts = [side for conclusion in conclusions for side in conclusion.sides]
        yield from _proved(statement, Translation(flat), suppositions, parts, conclusions)


def _norms_under_derivatives(sides: Sequence[Node]) -> list[tuple[Node, Symbol]]:
    """Where a vector is 0, its norm has a derivative only if the vector stands still. So that case
    is taken apart. This covers a first derivative, outside any mean."""
    outer = [node for node in walk(sides) if node.op in ("diff", "E")]
    nested = {node for parent in outer for node in walk(parent.args) if node.op in ("diff", "E")}
    corners = [
        (node, parent.symbol)
        for parent in outer
        if parent.op == "diff" and parent not in nested and not nested & set(walk([parent]))
        for node in walk(parent.args)
        if node.op == "sqrt" and node.args[0].op == "norm2"
        if len(node.args[0].args[0].shape) == 1 and parent.name in node.free
    ]
    norms = {norm for norm, _ in corners}
    is_nested = any(norms & set(walk(norm.args)) for norm in norms)
    return [] if is_nested or len(corners) > _MAX_CORNERS else corners


def _proved(
    statement: Statement,
    translate: Translation,
    suppositions: Sequence[Comparison],
    parts: Sequence[Node],
    conclusions: Sequence[Comparison],
) -> Iterator[Case]:
    known = Knowledge([*suppositions, *statement.hypotheses], parts, translate)
    conditions = translate.conditions(*parts)
    for prover in known.provers:
        yield Case(
            tuple(suppositions),
            prover.directions,
            [(c, known.argument(prover, c.relation, "has a value")) for c in conditions],
            [(c, known.argument(prover, translate.relation(c), "holds")) for c in conclusions],
        )
