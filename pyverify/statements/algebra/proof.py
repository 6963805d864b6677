"""Shows a whole statement: that each of its parts has a value, and then that it holds."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from pyverify.statements.algebra.directions import Directions
from pyverify.statements.algebra.prover import Argument, Prover, Relation, provers
from pyverify.statements.algebra.rewriting import Rewriting
from pyverify.statements.algebra.translation import NOISE, Condition, Translation
from pyverify.statements.errors import StepError, TooHardError
from pyverify.statements.syntax import Comparison, Node, Statement, Symbol, derivative, walk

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
        sides = (side for hypothesis in hypotheses for side in hypothesis.sides)
        self.relations = self.translate.facts(*sides, *parts)
        for hypothesis in hypotheses:
            with suppress(StepError):
                self.relations += self._assumed(hypothesis)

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
    try:
        return list(_cases(statement))
    except RecursionError:
        raise TooHardError("a formula grew too deep") from None


def _cases(statement: Statement) -> Iterator[Case]:
    sides = [side for conclusion in statement.conclusions for side in conclusion.sides]
    corners = _norms_under_derivatives(sides)
    vectors = [norm.args[0].args[0] for norm, _ in corners]
    if corners:  # the cases below speak of these vectors, so they must have values first
        list(_proved(statement, Translation(), (), vectors, ()))
    for choice in itertools.product((False, True), repeat=len(corners)):
        suppositions, conclusions = [], []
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
    known = Knowledge([*statement.hypotheses, *suppositions], parts, translate)
    conditions = translate.conditions(*parts)
    for prover in known.provers:
        yield Case(
            tuple(suppositions),
            prover.directions,
            [(c, known.argument(prover, c.relation, "has a value")) for c in conditions],
            [(c, known.argument(prover, translate.relation(c), "holds")) for c in conclusions],
        )
