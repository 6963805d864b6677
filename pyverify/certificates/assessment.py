"""Chooses the bound that suits an objective, and judges the fit by it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pyverify.data import Array

from .accuracy import DEFAULT_DIGITS, Accuracy, Minimiser, judge
from .certificate import Certificate, certificate_of, fast_certificate
from .convex import ConvexCertificate, certify_convex
from .objective import Objective
from .observations import Observations
from .problem import CertifiedProblem

AnyCertificate = Certificate | ConvexCertificate


class Assessment(NamedTuple):
    objective: Objective
    certificate: AnyCertificate
    accuracy: Accuracy


@np.errstate(all="ignore")
def assess(
    observations: Observations, objective: Objective, fit: Array, required: int = DEFAULT_DIGITS
) -> Assessment:
    """`fit` has a row for each linear predictor: its slopes, and then its intercept or a 0."""
    if objective.intercept_penalty:
        return _with_penalised_intercept(observations, objective, fit, required)

    def judged(certificate: AnyCertificate) -> Assessment:
        accuracy = judge(
            observations,
            fit,
            _minimiser(certificate),
            intercept=objective.intercept,
            in_units_of_y=objective.loss == "squared",
            required=required,
        )
        return Assessment(objective, certificate, accuracy)

    if not objective.is_ridge or observations.offset is not None:
        return judged(certify_convex(observations, objective, fit))
    intercept, standardize = objective.intercept, objective.standardize
    problem = CertifiedProblem(
        observations, objective.lam, intercept=intercept, standardize=standardize
    )
    unknowns = fit[0, : problem.size]
    if problem.lam.all():
        return judged(certificate_of(problem, unknowns))
    if quick := fast_certificate(problem, unknowns):
        return judged(quick)

    # Dependent columns are far cheaper to find in floating point than in exact arithmetic.
    convex = certify_convex(observations, objective, fit)
    if convex.unique or not convex.bounded:
        return judged(certificate_of(problem, unknowns))
    held = judged(convex)
    if held.accuracy.ok or not convex.nearly_dependent:
        return held
    exact = judged(certificate_of(problem, unknowns))
    return exact if exact.accuracy.ok else held


def accuracy_of(certificate: Certificate, coef: Array, intercept: float | None) -> Accuracy:
    """The verdict on the fit that `pyverify.certify` gave this certificate for."""
    problem = certificate._problem
    observations = problem.observations
    fit = np.append(coef, intercept or 0.0)[None]
    if not certificate.bounded:
        objective = Objective(lam=problem.lam, intercept=problem.intercept)
        return assess(
            observations, replace(objective, standardize=problem.standardize), fit
        ).accuracy
    return judge(observations, fit, _minimiser(certificate), intercept=problem.intercept)


def _minimiser(certificate: AnyCertificate) -> Minimiser | None:
    if isinstance(certificate, ConvexCertificate):
        return certificate.minimiser
    low, high = np.vstack([certificate.coef_bounds, certificate.intercept_bounds or (0, 0)]).T
    return Minimiser(low[None], high[None]) if certificate.bounded else None


def _with_penalised_intercept(
    observations: Observations, objective: Objective, fit: Array, required: int
) -> Assessment:
    """The intercept is one more coefficient, so it counts in the distance as well."""

    def extended(penalty: float | Array, factor: float) -> Array:
        return np.append(np.broadcast_to(penalty, observations.p), np.max(penalty) * factor)

    factor = objective.intercept_penalty
    lam, l1 = extended(objective.lam, factor * factor), extended(objective.l1, factor)
    plain = replace(objective, lam=lam, l1=l1, intercept=False, intercept_penalty=0.0)
    padded = np.column_stack([fit, np.zeros(len(fit))])
    _, whole, accuracy = assess(observations.with_ones(), plain, padded, required)
    slopes, level = whole.coef_bounds[..., :-1, :], whole.coef_bounds[..., -1, :]
    certificate: AnyCertificate
    if isinstance(whole, ConvexCertificate):
        certificate = replace(whole, coef_bounds=slopes, intercept_bounds=level)
    else:
        certificate = replace(
            whole,
            coef_bounds=slopes,
            coef_digits=whole.coef_digits[:-1],
            intercept_bounds=(float(level[0]), float(level[1])),
            intercept_digits=int(whole.coef_digits[-1]),
        )
    if (found := accuracy.minimiser) is not None:
        found = found._replace(low=found.low[:, :-1], high=found.high[:, :-1])
    digits = accuracy.unknown_digits[:, :-1]
    accuracy = replace(accuracy, fit=fit, minimiser=found, unknown_digits=digits)
    return Assessment(objective, certificate, accuracy)
