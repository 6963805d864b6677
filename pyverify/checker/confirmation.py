"""Has the proved Lean checker confirm the exact answer that a finding rests on."""

import numpy as np

from pyverify import exact
from pyverify.certificates import confirm_exact

from .findings import Finding


def confirmable(finding: Finding) -> bool:
    """Whether its exact answer is the coefficients of a ridge fit."""
    return finding.quantity == "coef" and finding.lam is not None and finding.target is None


def confirm(finding: Finding) -> bool:
    """Whether Lean accepts a minimiser that rounds to the finding's exact coefficients."""
    problem, lam, shown_coef = finding.problem, finding.lam, finding.exact
    assert shown_coef is not None
    X, w = problem.X.astype(float), problem.w
    for y, shown in zip(problem.Y.T, np.reshape(shown_coef.T, (-1, X.shape[1])), strict=True):
        fit = exact.ridge(X, y, lam, intercept=problem.intercept, weights=w)
        intercept = fit.rational_intercept if problem.intercept else None
        proved = confirm_exact(X, y, lam, fit.rational_coef, intercept=intercept, weights=w)
        if not (proved and np.array_equal(fit.coef, shown)):
            return False
    return True
