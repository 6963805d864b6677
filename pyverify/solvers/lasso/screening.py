"""One lasso fit from the few columns that can matter, without copying or summarising the rest."""

from collections.abc import Callable

import numpy as np

from pyverify.data import Array, ArrayRows

from ..centring import EPS, column_squares, squares_are_safe
from ..problem import RegressionProblem

Solution = tuple[Array, Array, Array, float]
"""By λ: coefficients, intercepts and duality gaps. Then the worst gap at which descent gave up."""

_FEWEST_COLUMNS = 200
_LARGEST_SHARE = 0.4
_NEARLY_ENTERS = 0.85


@np.errstate(all="ignore")
def screened(
    problem: RegressionProblem, lam: float, solve: Callable[[RegressionProblem], Solution]
) -> Solution | None:
    """`solve` on more and more columns, until no other could enter; None if most of them might.

    A column is left out only if its gradient is below λ₁ by more than rounding could hide. The
    duality gap of the smaller problem is then that of the whole.
    """
    rows, (n, p, k) = problem.rows, (problem.n, problem.p, problem.k)
    in_place = isinstance(rows, ArrayRows) and rows.X.dtype == np.float64 and not rows.mapped
    if not in_place or p < _FEWEST_COLUMNS or problem.standardize:
        return None
    X, y, given, _ = rows.load(sparse=True, finite=False)
    weights = np.ones(n) if given is None else given
    coefs, gaps, worst = np.zeros((1, p, k)), np.zeros((1, k)), 0.0
    intercepts = problem.intercept * (weights @ y / weights.sum())[None]

    def gradients_at(residuals: Array) -> Array:
        return 2 * np.abs(X.T @ (weights[:, None] * residuals))  # type: ignore[no-any-return]

    gradients = gradients_at(y - intercepts)
    if np.mean(gradients.max(axis=1) > _NEARLY_ENTERS * lam) > _LARGEST_SHARE:
        return None
    squares, y_squares = column_squares(X), column_squares(y)
    if not (squares_are_safe(X, squares) and squares_are_safe(y, y_squares)):
        return None
    norms, y_norms, chosen = np.sqrt(squares), np.sqrt(y_squares), np.zeros(p, bool)
    while True:
        terms = y_norms + np.sqrt(n) * abs(intercepts) + norms @ abs(coefs[0])
        gradients += 4 * (n + p) * EPS * weights.max() * norms[:, None] * terms
        gradient = np.where(chosen, 0, gradients.max(axis=1))
        if chosen.any() and gradient.max() <= lam:
            return coefs, intercepts, gaps, worst
        chosen |= ~(gradient <= _NEARLY_ENTERS * lam)
        chosen[gradient.argmax()] = True
        if chosen.mean() > _LARGEST_SHARE:
            return None
        columns = X[:, chosen] if problem.sparse else X.compress(chosen, axis=1)
        part = RegressionProblem(ArrayRows(columns, y, given), problem.intercept, standardize=False)
        coefs[:, chosen], intercepts, gaps, worst = solve(part)
        gradients = gradients_at((y - intercepts) - columns @ coefs[0, chosen])
