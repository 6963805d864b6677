"""Exercises and their solutions. No answer is stored: each one is computed or decided."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from random import Random
from typing import NamedTuple

import sympy as sp

from pyverify.course.calculations import CALCULATIONS
from pyverify.course.handouts import Handout, notation_first, title_of
from pyverify.course.syllabus import Topic, find_topic, topics, unknown
from pyverify.derivations import derive
from pyverify.derivations.facts import Fact
from pyverify.derivations.steps import FOOTER, Step
from pyverify.derivations.terms import term
from pyverify.errors import InputError
from pyverify.statements import decide
from pyverify.statements.catalogue import claim_titles
from pyverify.statements.decision import Decision
from pyverify.statements.refutation.counterexample import Counterexample, Exact
from pyverify.statements.sheet import split_line
from pyverify.statements.syntax import SYMBOLS
from pyverify.statements.writing import notation
from pyverify.statements.writing.blocks import Block, Item, Paragraph, Subheading
from pyverify.statements.writing.formats import WrittenStep, as_item
from pyverify.statements.writing.formulas import written, written_statement
from pyverify.statements.writing.notation import Notation
from pyverify.statements.writing.prose import Prose

_CALCULATIONS, _STATEMENTS = 2, 4
_LATEST_GAP = 5
_TRUE_OR_FALSE = Prose(
    "Show that each statement holds for all sizes and values, or give a counterexample. Here $μ$ "
    "is any positive number, $c$ any number, and $u$ and $v$ any vectors. We write $K$ for $XXᵀ$, "
    "and $β̂(μ)$ or $H(μ)$ for the penalty $μ$."
)


class Exercise(NamedTuple):
    title: str
    question: Sequence[Block]
    solution: Sequence[Block]


class Sheet(NamedTuple):
    questions: Handout
    solutions: Handout


def _numbered(steps: Sequence[WrittenStep], first: int = 1) -> list[Block]:
    return [as_item(step, number) for number, step in enumerate(steps, first)]


def calculation(claim_id: str, random: Random) -> Exercise:
    task, draw = CALCULATIONS[claim_id]
    data, *working = derive(claim_id, **draw(random)).sections[-1].steps
    question = Item("", Prose(task), data.formulas)
    steps = [Item(str(k), step.reason, step.formulas) for k, step in enumerate(working, 1)]
    return Exercise(claim_titles()[claim_id].source, [question], [question, *steps])


def _can_be_asked(fact: Fact) -> bool:
    """Whether the fact works something out, in symbols or as a number other than 0."""
    return fact.kind == "checked" and fact.signs[0] == "=" and fact.terms[1].written.text != "0"


def _with_gaps(step: Step) -> list[Notation]:
    gap = ("=", Notation("?", r"\;?"))
    return [
        notation.chain(fact.terms[0].written, [gap]) if _can_be_asked(fact) else fact.written
        for fact in step.facts
    ]


def missing_step(claim_ids: Sequence[str], random: Random) -> Iterator[Exercise]:
    for claim_id in random.sample(claim_ids, len(claim_ids)):
        derivation = derive(claim_id)
        steps = derivation.steps
        places = [k for k, step in enumerate(steps) if any(map(_can_be_asked, step.facts))]
        if not (places := [k for k in places if 1 <= k < _LATEST_GAP]):
            continue
        k = random.choice(places)
        task = Prose(f"{derivation.goal.source} Supply step {k + 1}, and justify it.")
        gap = Item(str(k + 1), Prose("This step is left out."), _with_gaps(steps[k]))
        shown = [*_numbered(steps[:k]), gap, *_numbered(steps[k + 1 : k + 2], k + 2)]
        title = f"A step left out. {derivation.title.source}"
        yield Exercise(title, [Paragraph(task), *shown], [as_item(steps[k], k + 1)])


def _value(value: Exact) -> Notation:
    exact = sp.sympify(value)
    return term(sp.ImmutableMatrix(exact) if isinstance(exact, list) else exact).written


def _refutation(example: Counterexample) -> list[Block]:
    values = [
        notation.chain(notation.name(SYMBOLS[name].letter), [("=", _value(value))])
        for name, value in example.values.items()
    ]
    taken = Item("", Prose("Take these values."), [notation.listed(values)])
    _, conclusion, undefined = example.failure
    if undefined or example.left is None or example.right is None:
        return [taken, Paragraph(Prose("There a part of the statement has no value."))]
    sides = [
        notation.chain(written(side), [("=", _value(value))])
        for side, value in zip(conclusion.sides, (example.left, example.right), strict=True)
        if side.op not in ("0", "number")
    ]
    return [taken, Item("", Prose("Then it fails, because of this."), sides)]


def true_or_false(decisions: Sequence[Decision]) -> Exercise:
    question: list[Block] = [Paragraph(_TRUE_OR_FALSE)]
    solution: list[Block] = []
    for letter, decision in zip("abcdefgh", decisions, strict=False):
        formulas = written_statement(decision.statement)
        question.append(Item(letter, Prose("True or false?"), formulas))
        solution.append(Item(letter, Prose(f"This is {decision.verdict}."), formulas))
        if decision.derivation:
            reasons = decision.derivation.steps[1:]  # the first repeats the statement
            solution += [as_item(step, f"{letter}{k}") for k, step in enumerate(reasons, 1)]
        elif decision.counterexample:
            solution += _refutation(decision.counterexample)
    return Exercise("True or false", question, solution)


def _exercises(topic: Topic, seed: int) -> Iterator[Exercise]:
    random, ids = Random(f"{topic.id} {seed}"), [claim.id for claim in topic.claims]
    related = dict.fromkeys(chain(ids, *(claim.about for claim in topic.claims)))
    sums = [claim_id for claim_id in related if claim_id in CALCULATIONS]
    for claim_id in sorted(random.sample(sums, _CALCULATIONS), key=sums.index):
        yield calculation(claim_id, random)
    yield from islice(missing_step(ids, random), 1)
    lines = random.sample(topic.true_or_false, len(topic.true_or_false))
    decisions = (decide(*split_line(line)) for line in lines)
    yield true_or_false([*islice((d for d in decisions if d.verdict != "open"), _STATEMENTS)])


def _topic(name: str) -> Topic:
    if topic := find_topic(name):
        return topic
    for topic in topics():
        if name in (claim.id for claim in topic.claims):
            raise InputError(f"{name} is a claim, and exercises are set by topic; use {topic.id}")
    raise unknown(name, "topic", (topic.id for topic in topics()))


def exercises(*names: str, seed: int = 0) -> Sheet:
    """A sheet on these topics, and its solutions. The same seed gives the same sheet."""
    if not (chosen := list(dict.fromkeys(map(_topic, names)))):
        raise InputError("name at least one topic")
    questions: list[Block] = []
    solutions: list[Block] = []
    found = (exercise for topic in chosen for exercise in _exercises(topic, seed))
    for number, (title, question, solution) in enumerate(found, 1):
        questions += [Subheading(Prose(f"Exercise {number}. {title}")), *question]
        solutions += [Subheading(Prose(f"Solution {number}. {title}")), *solution]
    solutions.append(Paragraph(Prose(FOOTER), is_aside=True))
    title = title_of(claim for topic in chosen for claim in topic.claims).source
    ids = [topic.id for topic in chosen]
    return Sheet(
        Handout(Prose(f"{title}. Exercises, set {seed}"), notation_first(questions, ids)),
        Handout(Prose(f"{title}. Solutions, set {seed}"), tuple(solutions)),
    )
