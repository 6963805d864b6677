"""Asks whether a failing solver is exactly right for some other objective."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from pyverify.models import conventions
from pyverify.models.conventions import Convention

from .attempts import Attempt
from .judge import Judge
from .problem import Problem

# Looser agreement than this could be luck.
CONVINCING = 3e-3
WITNESSES = 3

SLIPS: dict[str, Callable[[Problem], dict[str, Any]]] = {
    "the weights ignored": lambda problem: {"weights": None},
    "the weights squared": lambda problem: {"weights": problem.w**2},
    "the square roots of the weights": lambda problem: {"weights": np.sqrt(problem.w)},
    "a fit with an intercept": lambda problem: {"intercept": True},
    "a fit with no intercept": lambda problem: {"intercept": False},
}


@dataclass(frozen=True)
class Diagnosis:
    """`option` is the one that declares this behaviour, if the solver keeps to it throughout."""

    text: str
    option: str | None = None
    convention: Convention | None = None


Explains = Callable[[Attempt], bool]


def _agrees(judge: Judge, change: Callable[[Problem], dict[str, Any]], attempt: Attempt) -> bool:
    problem = replace(attempt.problem, **change(attempt.problem))
    found = judge(problem, attempt.answer).comparisons
    return bool(found) and all(comparison.excess <= 1 for comparison in found)


def _unchanged(_: Problem) -> dict[str, Any]:
    return {}


def _at_another_penalty(judge: Judge, attempt: Attempt) -> bool:
    problem, answer = attempt.problem, attempt.answer
    if "coef" not in answer or "l1" in answer or np.ndim(problem.lam):
        return False
    with np.errstate(all="ignore"):
        reference, coef = judge.ridge(problem, answer, problem.lam), answer["coef"]
        if reference is None:
            return False
        Z, z = reference.budget.Z, reference.budget.z
        lam = max(np.sum(coef * (Z.T @ (z - Z @ coef))) / np.sum(coef**2), 0)
    refitted = replace(attempt, answer={**answer, "lam": lam})
    return _agrees(replace(judge, convention=()), _unchanged, refitted)


def _in_single_precision(judge: Judge, attempt: Attempt) -> bool:
    broken = attempt.verdict.broken
    if broken is None or not 1e-9 < broken.error < 1e-4:
        return False
    return _agrees(judge, lambda problem: {"y": problem.y.astype(np.float32)}, attempt)


def _objectives(judge: Judge) -> Iterator[tuple[str, Convention | None, Explains]]:
    for convention in conventions.candidates():
        explains = partial(_agrees, replace(judge, convention=convention), _unchanged)
        yield conventions.describe(convention), convention, explains
    for name, slip in SLIPS.items():
        yield name, None, partial(_agrees, judge, slip)


def _telling(attempts: list[Attempt]) -> list[Attempt]:
    """The plainest of the attempts that could tell one objective from another."""

    def tells(attempt: Attempt) -> bool:
        tightest = min((found.supported for found in attempt.verdict.comparisons), default=1)
        small = "large" not in attempt.problem.regimes and min(attempt.problem.X.shape) > 1
        return small and tightest < CONVINCING

    return sorted(filter(tells, attempts), key=lambda a: (a.problem.hard, len(a.problem.regimes)))


def _other_objective(
    judge: Judge, failed: list[Attempt], passed: list[Attempt]
) -> Diagnosis | None:
    fitting = [found for found in _objectives(judge) if all(map(found[2], failed[:WITNESSES]))]
    if not fitting:
        return None
    # Some objectives differ only with weights, or only without an intercept.
    rivals = [
        attempt
        for regime in ("weights", "no-intercept", "wide")
        for attempt in [a for a in failed if regime in a.problem.regimes][:5]
    ]
    name, convention, explains = max(fitting, key=lambda found: sum(map(found[2], rivals)))
    if convention is None or not all(explains(a) for a in passed[:8] if not a.problem.hard):
        return Diagnosis(f"where it fails, it is exactly right for {name}")
    option = f"--convention {','.join(convention)}" if convention else "leave out --convention"
    return Diagnosis(f"it is exactly right for {name}", option, convention)


def diagnose(judge: Judge, failed: list[Attempt], passed: list[Attempt]) -> Diagnosis | None:
    failed = _telling(failed)
    if len(failed) < WITNESSES:
        return None
    # Another objective would show on easy problems too.
    if not failed[0].problem.hard and (found := _other_objective(judge, failed, _telling(passed))):
        return found
    if all(_at_another_penalty(judge, attempt) for attempt in failed[: 2 * WITNESSES]):
        return Diagnosis("where it fails, it is exactly right for a λ other than the one given")
    if all(_in_single_precision(judge, attempt) for attempt in failed[:WITNESSES]):
        option = "--float32" if failed[0].ordinary else None
        return Diagnosis("where it fails, it is right to single precision only", option)
    return None
