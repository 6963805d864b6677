"""Decides a statement: true with a derivation, false with a counterexample, or open."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from pyverify.statements import budget
from pyverify.statements.algebra.proof import Knowledge, prove
from pyverify.statements.errors import StepError
from pyverify.statements.explanation import Explanation, explain
from pyverify.statements.parser import parse
from pyverify.statements.refutation.counterexample import Counterexample
from pyverify.statements.refutation.inputs import meets
from pyverify.statements.refutation.search import FIRST_LOOK, LONG_SEARCH, Search
from pyverify.statements.syntax import Statement
from pyverify.statements.writing.formulas import written_statement

SECONDS = 6.5
"""The CPU time after which a statement is left open."""
_PROOF_SECONDS = 3.5
_HINT_SECONDS = 1.0
_USUAL_HYPOTHESES = (
    "X != 0", "v != 0", "y != 0", "beta != 0", "X.T @ y != 0", "lam != mu", "rank(X) == p",
    "rank(X) == n", "lam < mu", "mu < lam", "X.T @ X == I",
)  # fmt: skip


@dataclass(frozen=True, repr=False)
class Decision:
    statement: Statement
    verdict: Literal["true", "false", "open"]
    trials: int
    """How many exact inputs that meet the hypotheses were tried."""
    derivation: Explanation | None = None
    counterexample: Counterexample | None = None
    hint: str | None = None
    """A usual hypothesis under which a false statement was shown to be true."""
    obstacle: str | None = None
    """Why an open statement was not shown."""

    @property
    def summary(self) -> str:
        if self.counterexample:
            hint = f"; true given {self.hint}" if self.hint else ""
            return self.counterexample.reason + hint
        if self.verdict == "true":
            is_fixed = self.statement.has_fixed_size
            return "derived at this fixed size only" if is_fixed else "derived for all n and p"
        return f"no counterexample in {self.trials} exact trials; {self.obstacle}"

    def as_json(self) -> dict[str, object]:
        return {
            "statement": self.statement.text,
            "given": list(self.statement.given),
            "verdict": self.verdict,
            "summary": self.summary,
            "trials": self.trials,
            "counterexample": self.counterexample and self.counterexample.as_json(),
            "hint": self.hint,
            "derivation": self.derivation and self.derivation.text(),
        }

    def __repr__(self) -> str:
        given = "".join(f"\n  given {hypothesis}" for hypothesis in self.statement.given)
        if self.derivation:
            details = self.derivation.text().rstrip()
        elif self.counterexample:
            details = repr(self.counterexample)
            details += f"\n\nIt is true given {self.hint}." if self.hint else ""
        else:
            details = f"{'It was' if self.verdict == 'true' else 'Not decided:'} {self.summary}."
        return f"{self.verdict}: {self.statement.text}{given}\n\n{details}"

    def _repr_markdown_(self) -> str:
        if self.derivation:
            return self.derivation.markdown()
        formulas = ", ".join(line._repr_latex_() for line in written_statement(self.statement))
        details = repr(self).partition("\n\n")[2]
        details = details if self.verdict == "true" else f"```\n{details}\n```"
        return f"**{self.verdict}:** {formulas}\n\n{details}"


def decide(statement: str, given: Sequence[str] | str = ()) -> Decision:
    """Is the statement true for all n, p and values that meet the hypotheses in `given`?

    Raises `InputError` for text that is not in the language, which docs/statements.md describes.
    """
    return decide_parsed(parse(statement, given))


def decide_parsed(statement: Statement, *, explained: bool = True) -> Decision:
    """A verdict that need not be `explained` has no derivation, and is far quicker if true."""
    search, cases, obstacle = Search(statement), None, ""
    with budget.limited_to(SECONDS):
        if not explained and is_shown(statement, _PROOF_SECONDS / 2):
            if not search.is_satisfiable:
                search.run([*FIRST_LOOK, *LONG_SEARCH], until_satisfied=True)
            if search.is_satisfiable and not search.failure:
                return Decision(statement, "true", search.trials)
        with budget.limited_to(SECONDS / 4):
            search.run(FIRST_LOOK)
        if not search.failure:
            try:
                with budget.limited_to(_PROOF_SECONDS):
                    cases = prove(statement)
            except StepError as error:
                obstacle = str(error)
            # Hypotheses that nothing meets would make anything true.
            if not cases or not search.is_satisfiable:
                search.run(LONG_SEARCH)
    if search.failure:
        example = Counterexample.of(search.failure, statement)
        return Decision(statement, "false", search.trials, None, example, _hint(statement, example))
    if cases and search.is_satisfiable:
        with budget.limited_to(_HINT_SECONDS):
            derivation = explain(statement, cases) if explained else None
        return Decision(statement, "true", search.trials, derivation)
    if not search.is_satisfiable:
        obstacle = "no input was found that meets the hypotheses, which may contradict one another"
    return Decision(
        statement, "open", search.trials, obstacle=obstacle or "nothing could be worked out"
    )


def is_shown(statement: Statement, seconds: float) -> bool:
    """Whether the conclusions follow at once, with no cases to take apart and nothing to read."""
    sides = [side for conclusion in statement.conclusions for side in conclusion.sides]
    with budget.limited_to(seconds), suppress(StepError):
        known = Knowledge(statement.hypotheses, sides)
        goals = [condition.relation for condition in known.translate.conditions(*sides)]
        return all(
            map(known.shows, [*goals, *map(known.translate.relation, statement.conclusions)])
        )
    return False


def _hint(statement: Statement, example: Counterexample) -> str | None:
    with budget.limited_to(_HINT_SECONDS), suppress(StepError):
        for hypothesis in _USUAL_HYPOTHESES:
            narrower = replace(
                statement, hypotheses=parse(hypothesis).conclusions + statement.hypotheses
            )
            is_about_it = set(narrower.symbols) - {"p", "n"} <= set(statement.symbols)
            if not is_about_it or meets(example.failure.at, narrower.hypotheses):
                continue
            search = Search(narrower)
            with suppress(StepError):
                if prove(narrower):
                    search.run(FIRST_LOOK[:2])
            if search.is_satisfiable and not search.failure:
                return hypothesis
    return None
