"""Asks whether a failing solver is exactly right for some other objective."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from . import conventions
from .attempts import Attempt
from .conventions import Convention
from .judge import Judge
from .problem import Problem

# Agreement to fewer digits than this could be luck.
CONVINCING_DIGITS = 2.5
WITNESSES = 3

SLIPS: dict[str, Callable[[Problem], dict[str, Any]]] = {
    "the weights ignored": lambda problem: {"weights": None},
    "the weights squared": lambda problem: {"weights": problem.w**2},
    "the square roots of the weights": lambda problem: {"weights": np.sqrt(problem.w)},
    "an intercept": lambda problem: {"intercept": True},
    "no intercept": lambda problem: {"intercept": False},
}


@dataclass(frozen=True)
class Diagnosis:
    """`convention` is set if the solver keeps to one throughout, so that it can be declared."""

    objective: str
    convention: Convention | None = None


Explains = Callable[[Attempt], bool]


def _agrees(judge: Judge, attempt: Attempt, answer: Any = None, **changes: Any) -> bool:
    found = judge(replace(attempt.problem, **changes), answer or attempt.answer).comparisons
    return bool(found) and all(comparison.excess <= 1 for comparison in found)


def _agrees_at_another_penalty(judge: Judge, attempt: Attempt) -> bool:
    problem, answer = attempt.problem, attempt.answer
    if "coef" not in answer or np.ndim(problem.lam):
        return False
    with np.errstate(all="ignore"):
        reference, coef = judge.ridge(problem, answer, problem.lam), answer["coef"]
        if reference is None:
            return False
        Z, z = reference.budget.Z, reference.budget.z
        lam = np.sum(coef * (Z.T @ (z - Z @ coef))) / np.sum(coef**2)
    return _agrees(replace(judge, convention=()), attempt, {**answer, "lam": max(lam, 0)})


def _hypotheses(judge: Judge, *, numerical: bool) -> Iterator[tuple[Diagnosis, Explains]]:
    if numerical:
        return
    for convention in conventions.candidates():
        other = replace(judge, convention=convention)
        diagnosis = Diagnosis(conventions.describe(convention), convention)
        yield diagnosis, lambda attempt, other=other: _agrees(other, attempt)  # type: ignore[misc]
    for name, slip in SLIPS.items():
        yield Diagnosis(name), lambda a, slip=slip: _agrees(judge, a, **slip(a.problem))  # type: ignore[misc]


def _telling(attempts: list[Attempt]) -> list[Attempt]:
    """The plainest of the attempts that could tell one objective from another."""

    def tells(attempt: Attempt) -> bool:
        digits = [comparison.digits_supported for comparison in attempt.verdict.comparisons]
        small = "large" not in attempt.problem.regimes and min(attempt.problem.X.shape) > 1
        return small and max(digits, default=0) >= CONVINCING_DIGITS

    return sorted(filter(tells, attempts), key=lambda a: (a.problem.hard, len(a.problem.regimes)))


def diagnose(judge: Judge, failed: list[Attempt], passed: list[Attempt]) -> Diagnosis | None:
    telling = _telling(failed)
    witnesses = telling[:WITNESSES]
    if len(witnesses) < WITNESSES:
        return None
    # Some conventions differ only with weights, or only without an intercept.
    others = [
        attempt
        for regime in ("weights", "no-intercept", "wide")
        for attempt in [a for a in telling if regime in a.problem.regimes][:5]
    ]
    numerical = all(attempt.problem.hard for attempt in witnesses)
    fitting = [h for h in _hypotheses(judge, numerical=numerical) if all(map(h[1], witnesses))]
    if fitting:
        diagnosis, explains = max(fitting, key=lambda h: sum(map(h[1], others)))
        throughout = all(explains(a) for a in _telling(passed)[:8] if not a.problem.hard)
        return diagnosis if throughout else replace(diagnosis, convention=None)
    if all(_agrees_at_another_penalty(judge, attempt) for attempt in telling[: 2 * WITNESSES]):
        return Diagnosis("a λ other than the one it was given")
    return None
