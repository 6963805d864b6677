"""Shows a whole statement: that each of its parts has a value, and then that it holds."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from pyverify.statements.algebra.directions import Directions
from pyverify.statements.algebra.prover import Argument, Prover, Relation, provers
from pyverify.statements.algebra.translation import NOISE, Condition, Translation
from pyverify.statements.errors import StepError, TooHardError
from pyverify.statements.syntax import SYMBOLS, Comparison, Node, Statement, walk

_MAX_CORNERS = 3


class Case(NamedTuple):
    """The proof of a statement under some further `suppositions`, in one set of `directions`."""

    suppositions: tuple[Comparison, ...]
    directions: Directions
    conditions: list[tuple[Condition, Argument]]
    conclusions: list[tuple[Comparison, Argument]]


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
        for is_flat, vector, (_, name) in zip(choice, vectors, corners, strict=True):
            zero = Node("0", shape=vector.shape)
            suppositions.append(Comparison(vector, "==" if is_flat else "!=", zero))
            if is_flat:
                slope = Node("diff", (vector,), vector.shape + SYMBOLS[name].shape, name)
                conclusions.append(Comparison(slope, "==", Node("0", shape=slope.shape)))
        flat = {norm for (norm, _), is_flat in zip(corners, choice, strict=True) if is_flat}
        conclusions += statement.conclusions
        parts = [side for conclusion in conclusions for side in conclusion.sides]
        yield from _proved(statement, Translation(flat), suppositions, parts, conclusions)


def _norms_under_derivatives(sides: Sequence[Node]) -> list[tuple[Node, str]]:
    """Where a vector is 0, its norm has a derivative only if the vector stands still. So that case
    is taken apart. This covers a first derivative, outside any mean."""
    outer = [node for node in walk(sides) if node.op in ("diff", "E")]
    nested = {node for parent in outer for node in walk(parent.args) if node.op in ("diff", "E")}
    corners = [
        (node, parent.name)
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
    hypotheses: list[Relation] = []
    for hypothesis in statement.hypotheses:
        with suppress(StepError):
            hypotheses += _assumed(translate, hypothesis)
    hypotheses += map(translate.relation, suppositions)
    conditions = translate.conditions(*parts)
    goals = list(map(translate.relation, conclusions))
    for prover in provers([*translate.facts, *hypotheses]):
        yield Case(
            tuple(suppositions),
            prover.directions,
            [(c, _argument(prover, c.relation, "has a value")) for c in conditions],
            [
                (c, _argument(prover, goal, "holds"))
                for c, goal in zip(conclusions, goals, strict=True)
            ],
        )


def _assumed(translate: Translation, hypothesis: Comparison) -> list[Relation]:
    """A hypothesis is met only where it has a value, so that much is supposed too."""
    conditions = translate.conditions(*hypothesis.sides)
    # A derivative can exist where these conditions fail, and a mean says nothing of other noises.
    if any(c.node.op == "diff" or c.relation.left.has(NOISE) for c in conditions):
        return []
    return [*(condition.relation for condition in conditions), translate.relation(hypothesis)]


def _argument(prover: Prover, goal: Relation, what: str) -> Argument:
    if argument := prover.argument(goal):
        return argument
    raise StepError(f"SymPy could not show that the statement always {what}")
