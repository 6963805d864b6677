"""Asks whether a failing solver is exactly right for some other objective."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np

from pyverify.models import conventions
from pyverify.models.conventions import Convention

from .judge import Judge
from .models import ALL
from .models.elastic_net import L1, ElasticNet, implied_penalties
from .problem import Problem
from .regimes import is_hard
from .trials import Trial

# Looser agreement than this could be luck.
CONVINCING = 3e-3
WITNESSES = 3
# The accuracies at which another model's solver may stop, the strictest first.
ACCURACIES = (0.0, 1e-10, 1e-8, 1e-6, 1e-4)

Change = Callable[[Problem], Problem]
Explains = Callable[[Trial], bool]

SLIPS: dict[str, Change] = {
    "the weights ignored": lambda problem: replace(problem, weights=None),
    "the weights squared": lambda problem: replace(problem, weights=problem.w**2),
    "the square roots of the weights": lambda problem: replace(problem, weights=problem.w**0.5),
    "a fit with an intercept": lambda problem: replace(problem, intercept=True),
    "a fit with no intercept": lambda problem: replace(problem, intercept=False),
}


@dataclass(frozen=True)
class Diagnosis:
    """`option` is the one that declares this behaviour, if the solver keeps to it throughout."""

    text: str
    option: str | None = None
    id: str | None = None  # of the finding, if the whole solver is right for another objective


def _agrees(judge: Judge, trial: Trial, change: Change = lambda problem: problem) -> bool:
    found = judge(change(trial.problem), trial.answer)
    return bool(found) and not any(comparison.failed for comparison in found)


def _under(judge: Judge, convention: Convention, accuracy: float = 0.0) -> Judge:
    accuracy = accuracy or judge.standard.accuracy
    return replace(
        judge, standard=replace(judge.standard, convention=convention, accuracy=accuracy)
    )


def _telling(trials: Sequence[Trial]) -> list[Trial]:
    """The plainest of the trials that could tell one objective from another."""

    def tells(trial: Trial) -> bool:
        tightest = min((found.supported for found in trial.comparisons), default=1)
        return trial.problem.small and min(trial.problem.X.shape) > 1 and tightest < CONVINCING

    return sorted(filter(tells, trials), key=lambda t: (is_hard(t.problem), len(t.regimes)))


def _rivals(failed: list[Trial]) -> list[Trial]:
    """Some objectives differ only with weights, or only without an intercept."""
    return [
        trial
        for regime in ("weights", "no-intercept", "wide")
        for trial in [t for t in failed if regime in t.regimes][:5]
    ]


def _variations(judge: Judge) -> Iterator[tuple[str, Convention | None, Explains]]:
    for convention in judge.model.conventions() if judge.model.penalised else ():
        explains = partial(_agrees, _under(judge, convention))
        yield conventions.describe(convention), convention, explains
    for name, slip in SLIPS.items():
        yield name, None, partial(_agrees, judge, change=slip)


def _same_model(judge: Judge, failed: list[Trial], passed: list[Trial]) -> Diagnosis | None:
    fitting = [found for found in _variations(judge) if all(map(found[2], failed[:WITNESSES]))]
    if not fitting:
        return None
    rivals = _rivals(failed)
    name, convention, explains = max(fitting, key=lambda found: sum(map(found[2], rivals)))
    if convention is None or not all(map(explains, passed)):
        return Diagnosis(f"where it fails, it is exactly right for {name}")
    option = f"--convention {','.join(convention)}" if convention else "leave out --convention"
    label = f"convention.{'+'.join(convention) or 'plain'}"
    return Diagnosis(f"it is exactly right for {name}", option, label)


def _other_model(judge: Judge, failed: list[Trial], passed: list[Trial]) -> Diagnosis | None:
    easy = [trial for trial in failed if not is_hard(trial.problem)]
    witnesses = [*easy[: 4 * WITNESSES], *_rivals(easy), *passed]
    witnesses = [trial for trial in witnesses if not trial.answer.warned]
    if len(witnesses) < 2 * WITNESSES or all(
        _agrees(_under(judge, judge.standard.convention, ACCURACIES[-1]), t) for t in witnesses
    ):
        return None  # it is too nearly right for its own model to tell
    for model in ALL:
        if model is judge.model or model.response != judge.model.response:
            continue
        other = replace(judge, model=model)
        # Without a penalty the minimiser may not be unique, and then nothing is judged.
        shown = [t for t in witnesses if model.penalised or "wide" not in t.regimes]
        for convention in model.conventions() if model.penalised else [()]:
            if not all(_agrees(_under(other, convention, ACCURACIES[-1]), t) for t in shown):
                continue
            strictest = (
                accuracy
                for accuracy in ACCURACIES
                if all(_agrees(_under(other, convention, accuracy), t) for t in shown)
            )
            accuracy, text = next(strictest), f"{model.name}, {model.objective}"
            option = f"--model {model.name}"
            if convention:
                text += f", with {conventions.describe(convention)}"
                option += f" --convention {','.join(convention)}"
            option += f" --accuracy {accuracy:g}" if accuracy else ""
            how = "right" if accuracy else "exactly right"
            return Diagnosis(
                f"it is {how} for another model: {text}", option, f"model.{model.name}"
            )
    return None


def _elastic_net_of_its_own(judge: Judge, failed: list[Trial]) -> Diagnosis | None:
    """An elastic net that shares λ between its penalties in a way that no option can declare."""
    if judge.model.response != ElasticNet.response:
        return None
    easy = (t for t in failed if not is_hard(t.problem) and "l1" not in t.answer)
    implied = ((t, implied_penalties(t.problem, t.answer)) for t in easy)
    witnesses = list(islice(((t, found) for t, found in implied if found), 2 * WITNESSES))
    if len(witnesses) < 2 * WITNESSES:
        return None
    other = _under(replace(judge, model=ElasticNet()), (), ACCURACIES[2])
    for trial, (l1, l2) in witnesses:
        stated = replace(trial.answer, parameters={L1.name: l1}).at(l2)
        if l1 <= CONVINCING * l2 or not _agrees(other, replace(trial, answer=stated)):
            return None
    trial, (l1, l2) = witnesses[0]
    return Diagnosis(
        f"it is right for another model: {ElasticNet.name}, with the penalty {l1:.3g}‖β‖₁ + "
        f"{l2:.3g}‖β‖² at λ = {trial.problem.lam} on {len(trial.problem.X)} rows",
        f'--model {ElasticNet.name}, and return the two penalties as "l1" and "lam" beside "coef"',
        f"model.{ElasticNet.name}",
    )


def _at_another_penalty(judge: Judge, trial: Trial) -> bool:
    with np.errstate(all="ignore"):
        lam = judge.model.implied_penalty(trial.problem, trial.answer)
    if lam is None or np.ndim(trial.problem.lam):
        return False
    return _agrees(_under(judge, ()), replace(trial, answer=trial.answer.at(lam)))


def _in_single_precision(judge: Judge, trial: Trial) -> bool:
    failed = trial.first_failed
    if failed is None or not 1e-9 < failed.error < 1e-4:
        return False
    return _agrees(judge, trial, lambda problem: replace(problem, y=problem.y.astype(np.float32)))


def diagnose(judge: Judge, failed: Sequence[Trial], passed: Sequence[Trial]) -> Diagnosis | None:
    failed = _telling(failed)
    if len(failed) < WITNESSES:
        return None
    # Another objective would show on easy problems too.
    if not is_hard(failed[0].problem):
        easy = [trial for trial in _telling(passed)[:8] if not is_hard(trial.problem)]
        found = _same_model(judge, failed, easy)
        if not found and not failed[0].needs:
            found = _other_model(judge, failed, easy) or _elastic_net_of_its_own(judge, failed)
        if found:
            return found
    if all(_at_another_penalty(judge, trial) for trial in failed[: 2 * WITNESSES]):
        return Diagnosis("where it fails, it is exactly right for a λ other than the one given")
    if all(_in_single_precision(judge, trial) for trial in failed[:WITNESSES]):
        option = None if failed[0].needs else "--float32"
        return Diagnosis("where it fails, it is right to single precision only", option)
    return None
