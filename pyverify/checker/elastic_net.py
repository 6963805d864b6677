"""Judges a lasso or elastic-net fit of one target.

The minimiser need not be unique, so the objective is judged, and the rest must agree with the
coefficients that were returned.
"""

from typing import Any

import numpy as np

from pyverify import exact

from .budget import norms, rounding_units
from .comparison import Answer, Comparison, Expected, Verdict, compare, ratio
from .problem import Problem


def judge_elastic_net(
    problem: Problem, answer: Answer, l1: float, l2: float, accuracy: float
) -> Verdict:
    coef = answer["coef"]
    data = exact.Ridge(problem.X, problem.Y[:, 0], intercept=problem.intercept, weights=problem.w)

    def objective(slopes: Any) -> Any:
        return exact.elastic_net_objective(data, l1, l2, slopes)

    finite = np.isfinite(coef).all()
    slopes = coef[:, 0] if finite else np.zeros(len(coef))
    root_w, gamma = np.sqrt(problem.w), rounding_units(problem.eps, *problem.X.shape)[0]
    centred = problem.Y[:, 0] - exact.rounded(data.y_mean)
    zero = problem.w @ centred**2
    size = norms(root_w[:, None] * problem.X) @ np.abs(slopes) + norms(root_w * problem.Y[:, 0])
    allowed = 2 * accuracy * zero + gamma * size * (np.sqrt(zero) + gamma * size)
    # A small duality gap settles it, and costs far less than the minimiser.
    best, gap = coef, exact.rounded(exact.duality_gap(data, l1, l2, slopes)) if finite else np.inf
    verdict = Verdict()
    if not gap <= allowed:
        minimiser = exact.elastic_net(data, l1, l2, start=slopes)
        best, value = minimiser.coef[:, None], objective(slopes)
        gap = exact.rounded(value - objective(minimiser.rational_coef)) if finite else np.inf
        verdict.worse_than_zero = not (finite and exact.rounded(value) <= zero + allowed)
    halfway = np.full_like(best, np.nan_to_num(np.abs(coef - best).max() / 2))
    shares = (float(ratio(*pair)) for pair in ((gap, allowed), (gap, zero), (allowed, zero)))
    remark = f"the objective is {gap:.3g} above its least value; {allowed:.3g} is allowed"
    excess, error, supported = shares
    # The objective is quadratic in the coefficients' error.
    verdict.comparisons.append(
        Comparison("optimality", coef, best, halfway, excess, error**0.5, supported**0.5, remark)
    )
    if finite:
        own = data.with_intercept(exact.rational(coef))
        level = (np.abs(problem.X_new) @ np.abs(coef)).max() + size / np.sqrt(problem.w.sum())
        for quantity, values in (
            ("intercept", own.intercept),
            ("predictions", own.predict(problem.X_new)),
        ):
            if quantity in answer:
                values = np.reshape(values, answer[quantity].shape)
                expected = Expected(values, np.full_like(values, (gamma + accuracy) * level), level)
                verdict.comparisons += compare(quantity, answer[quantity], expected)
    return verdict
