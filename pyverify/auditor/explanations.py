"""Finds what a fit does solve, certifies that, and says it in words."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from pyverify.certificates.accuracy import DEFAULT_DIGITS, count_digits
from pyverify.certificates.assessment import Assessment, assess
from pyverify.certificates.assumptions import UnsoundArithmetic
from pyverify.certificates.expansion import ConvexProblem
from pyverify.certificates.objective import Objective
from pyverify.certificates.observations import Observations
from pyverify.data import Array
from pyverify.models import conventions

from .candidates import TOOLS, Candidate, candidates, ranked
from .claim import Claim, without
from .local import Local, Shape
from .readings import Reading, readings

NOTHING_FITS = (
    "No explanation was found: no other λ, convention, scaling or model that was tried gives these "
    "coefficients."
)
_MODELS = {
    "least-squares": "least squares",
    "lasso": "the lasso",
    "elastic-net": "the elastic net",
    "nonnegative": "non-negative least squares",
    "logistic": "logistic regression",
    "poisson": "Poisson regression",
}
_MOST = 2
_MOST_CERTIFIED = 4
_CONCLUSIVE = 1e-5
_SMALL_GRADIENT = 3e-3
_NEARLY_THERE = 2e-5


@dataclass(frozen=True, eq=False)
class Explanation:
    """A problem that the coefficients are proved to solve to `digits` digits."""

    text: str
    lam: float
    """In `convention`."""
    convention: list[str]
    digits: int
    model: str
    assessment: Assessment = field(repr=False)
    claim: Claim = field(repr=False)
    as_given: bool = field(repr=False)
    """Whether the coefficients and the rows are read as they were given."""

    def __str__(self) -> str:
        return self.text

    def fields(self) -> dict[str, object]:
        keys = ("text", "lam", "convention", "digits", "model")
        mixed = {"l1_ratio": self.claim.l1_ratio} if 0 < self.claim.l1_ratio < 1 else {}
        return {key: getattr(self, key) for key in keys} | mixed


class Case(NamedTuple):
    """A fit, and all that is known about it."""

    observations: Observations
    fit: Array
    claim: Claim
    required: int = DEFAULT_DIGITS
    tolerance: float | None = None
    """Its solver's, if that is known: 0 for a direct one, and infinite if it ran out of steps."""


@np.errstate(all="ignore")
def explain(case: Case, stated: Assessment | None) -> list[Explanation]:
    """The best first. `stated` is the verdict under the claim, if that has a λ."""
    try:
        return _explain(case, stated)
    except UnsoundArithmetic:
        return []


def _explain(case: Case, stated: Assessment | None) -> list[Explanation]:
    given = Reading(case.observations, case.claim.loss, case.fit, case.claim.intercept)
    if stated and (rounding := _rounding(stated)):
        text = f"They are the exact coefficients rounded to {rounding}, which is too coarse."
        return [_explanation(text, given, case.claim, stated)]
    explanations = _solved(case, _search(case, given, stated, by_gradient=False))
    cost = None
    if stated and all(_could_be_early(one, case.claim, stated) for one in explanations):
        cost = _early_stop(given, stated, case.tolerance)
    # Another problem, stopped early, shows in a small gradient and not in accurate coefficients.
    # A solver that is known to iterate on the stated problem gets the benefit of the doubt.
    unsettled = not explanations and not (cost and case.tolerance)
    if unsettled and (rivals := _search(case, given, stated, by_gradient=True)):
        return _nearly_solved(case, rivals)
    if stated and cost:
        cause = "stopped early" if case.tolerance != 0 else "lost the directions where it is flat"
        text = f"The objective is the right one, but the solver {cause}: {cost}."
        return [_explanation(text, given, case.claim, stated)]
    return explanations


def _search(
    case: Case, given: Reading, stated: Assessment | None, *, by_gradient: bool
) -> list[Candidate]:
    """The few problems that fit best, if they fit far better than the stated one."""
    found: list[Candidate] = []
    stated_miss = np.inf
    for reading in readings(given, stated and stated.accuracy.minimiser):
        observations, loss, fit, intercept, *_ = reading
        local = Local(observations, loss, fit, intercept=intercept, diagonal=by_gradient)
        if not local.usable:
            continue
        if stated and reading is given:
            o = stated.objective
            l2, l1 = float(np.max(o.lam)), float(np.max(o.l1))
            stated_miss = local.miss(Shape.of(o), l2, l1, positive=o.positive)
        found += candidates(reading, local, case.claim)
        if any(one.miss < _CONCLUSIVE and one.spare >= 2 for one in found):
            break
    # Stopping early shrinks as a penalty does, so a λ that was estimated has more to prove.
    factor = 10 if by_gradient else 30
    found = [one for one in found if one.miss * (factor if one.estimated else 5) < stated_miss]
    if by_gradient:
        found = [one for one in found if one.spare >= 3 and one.miss <= _SMALL_GRADIENT]
    return ranked(found)[:_MOST_CERTIFIED]


def _solved(case: Case, best: list[Candidate]) -> list[Explanation]:
    """The first that is proved, and any that keep λ and are proved to as many digits."""
    explanations: list[Explanation] = []
    for one in best:
        if explanations and (one.estimated or len(explanations) == _MOST):
            break
        if any(replace(known.claim, positive=True) == one.claim for known in explanations):
            continue  # a constraint that the fit meets anyway explains nothing more
        text, found = _certified(case, one)
        if found.accuracy.digits >= (explanations[0].digits if explanations else DEFAULT_DIGITS):
            explanations.append(_explanation(f"{text}.", one.reading, one.claim, found))
    return explanations


def _nearly_solved(case: Case, best: list[Candidate]) -> list[Explanation]:
    for one in best:
        text, found = _certified(case, one)
        if found.accuracy.digits >= DEFAULT_DIGITS:
            return [_explanation(f"{text}.", one.reading, one.claim, found)]
        if found.accuracy.digits and (cost := _early_stop(one.reading, found, case.tolerance)):
            text += f", and the solver stopped early: {cost}."
            return [_explanation(text, one.reading, one.claim, found)]
    return []


def _could_be_early(explanation: Explanation, claim: Claim, stated: Assessment) -> bool:
    """Whether it only nudges the penalty, and fits no better than an early stop might."""
    found, claimed = explanation.assessment.objective, stated.objective
    ratio = np.max(found.lam + found.l1) / np.max(claimed.lam + claimed.l1)
    near = (
        0.8 < ratio < 1.25
        if found.standardize == claimed.standardize
        else stated.accuracy.digits > 1
    )
    alike = explanation.as_given and found.model == claimed.model and explanation.lam != claim.lam
    return bool(alike and near and explanation.digits < 5)


def _certified(case: Case, candidate: Candidate) -> tuple[str, Assessment]:
    reading, claim = candidate.reading, candidate.claim
    objective = claim.objective(reading.observations)
    found = assess(reading.observations, objective, reading.fit, case.required)
    digits = count_digits(found.accuracy.digits)
    return f"They solve {_in_words(reading, claim, objective)}, to {digits}", found


def _explanation(text: str, reading: Reading, claim: Claim, found: Assessment) -> Explanation:
    return Explanation(
        text,
        claim.lam or 0.0,
        claim.convention_names(),
        found.accuracy.digits,
        found.objective.model,
        found,
        claim,
        reading.remarks in ((), ("no intercept",)),
    )


def _in_words(reading: Reading, claim: Claim, objective: Objective) -> str:
    model = _MODELS.get(objective.model, objective.model)
    terms, details = claim.convention, list(reading.remarks)
    if not claim.lam:
        model += " with no penalty" * (objective.loss != "squared")
    elif 0 < claim.l1_ratio < 1 and not without(terms, "columns", "intercept"):
        model += f" at {objective.penalties()}"
    else:
        name = "C" if "reciprocal" in terms else "λ"
        model += f" at {name} = {claim.lam:.12g}"
        model += f" and l1_ratio = {claim.l1_ratio:.6g}" * (0 < claim.l1_ratio < 1)
        model += " on the absolute values" * (objective.loss != "squared" and claim.l1_ratio == 1)
    if terms:
        meanings = " and ".join(conventions.TERMS[term].meaning for term in terms)
        tool = TOOLS.get(without(terms, "columns", "intercept"))
        if claim.l1_factor == 2 and claim.l1_ratio:
            meanings, tool = f"{meanings} and λ doubled on the absolute values", None
        tool = "MATLAB's ridge" if terms == conventions.ALIASES["matlab"] else tool
        details.insert(0, meanings + f" (as in {tool})" * bool(tool))
    details += ["no negative coefficient allowed"] * (claim.positive and bool(claim.lam))
    return model + f", with {' and '.join(details)}" * bool(details)


def _rounding(stated: Assessment) -> str | None:
    """How the minimiser was rounded, if the fit is just that."""
    fit, minimiser = stated.accuracy.fit.ravel(), stated.accuracy.minimiser
    if minimiser is None or not minimiser.unique or not fit.any():
        return None
    exact = (minimiser.low / 2 + minimiser.high / 2).ravel()
    for count in range(15):
        forms = {f"{count} decimal{'s' * (count != 1)}": f".{count}f"}
        forms[f"{count + 1} significant digit{'s' * (count != 0)}"] = f".{count}e"
        for name, form in forms.items():
            if all(float(format(a, form)) == b for a, b in zip(exact, fit, strict=True)):
                return name
    return None


def _early_stop(reading: Reading, found: Assessment, tolerance: float | None) -> str | None:
    """What stopping early has cost, if the error is of the kind that an iterative solver leaves.

    That error is in most of the coefficients. It is within reach of the solver's tolerance, or lies
    where the objective is flat.
    """
    minimiser, objective, fit = found.accuracy.minimiser, found.objective, reading.fit
    if minimiser is None or found.accuracy.verdict != "wrong":
        return None
    exact, problem = (
        minimiser.low / 2 + minimiser.high / 2,
        ConvexProblem(reading.observations, objective),
    )
    null = np.zeros_like(exact)
    null[:, -1] = problem.shift(exact)[:, -1] * objective.intercept
    here, least, start = (
        2 * problem.value(problem.expand(problem.shift(point), np.array([reading.observations.p])))
        + _on_intercept(objective, point)
        for point in (fit, exact, null)
    )
    excess, remaining = max(here - least, 0.0), (here - least) / (start - least)
    used = (fit[:, :-1] != 0) & minimiser.unique
    inexact = (abs(fit - exact) > 1e-5 * abs(exact))[:, :-1][used]
    widespread = not used.any() or inexact.sum() >= max(used.sum() / 2, min(used.sum(), 2))
    if not (tolerance == np.inf and remaining < 1):
        if not (widespread and remaining < 0.9):
            return None
        local = Local(reading.observations, reading.loss, fit, intercept=reading.intercept)
        l2 = 0.0 if objective.standardize else float(np.min(objective.lam))
        near = remaining <= max(_NEARLY_THERE, 100 * (tolerance or 0) ** 2)
        if not near and not local.is_flat_along(fit - exact, exact, l2):
            return None
    share = f" ({100 * excess / least:.3g}% of it)" if least > 0 else ""
    return f"the objective is about {excess:.2g} above its least value{share}"


def _on_intercept(objective: Objective, point: Array) -> float:
    sizes = abs(point[:, -1]) * objective.intercept_penalty
    return float(np.max(objective.lam) * (sizes @ sizes) + np.max(objective.l1) * sizes.sum())
