"""A guaranteed bound on how far a lasso or elastic-net objective is from its least value."""

import math
import operator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from pyverify.data import as_number

from .dyadic import DigitMatrix, Dyadic, nearest_float
from .problem import Problem
from .system import System, exact_weights


@dataclass(frozen=True)
class GapCertificate:
    """F(coef, intercept) − min F ≤ gap."""

    objective: float
    """F(coef, intercept), to the nearest float."""
    gap: float
    reason: str | None
    """None, or why the gap says nothing: it is then no smaller than the objective."""


def certify_lasso(
    X: Any, y: Any, l1: Any, coef: Any, *, intercept: Any, l2: Any = 0.0, weights: Any = None
) -> GapCertificate:
    """Bound F(coef) − min F, for F = Σ wᵢ(yᵢ − b − xᵢβ)² + l1·‖β‖₁ + l2·‖β‖².

    `intercept` is the fitted b, or None for a model without one. The bound is the duality gap at a
    multiple of the centred residuals, computed exactly and rounded up.
    """
    l1, l2 = Fraction(as_number(l1, "l1")), Fraction(as_number(l2, "l2"))
    fitted = intercept is not None
    problem = Problem(X, y, 0.0, intercept=fitted, weights=weights, standardize=False)
    p, point = problem.p, Dyadic.of(problem.unknowns(coef, intercept))
    # Weighted sums of the residual r times each column of [X, 1, y]; they also give Σ wr².
    products = System(problem).correlations(point)
    squares = (products[-1] - (products[: problem.size] * point).sum()).fractions()
    slopes = point[:p]
    objective = (
        squares + l1 * abs(slopes).sum().fractions() + l2 * (slopes * slopes).sum().fractions()
    )
    total = Fraction(1)
    if fitted:  # the dual point must be orthogonal to the intercept's column
        sums = problem.total(
            lambda Z, w: DigitMatrix.of(Z).T @ exact_weights(w, Z.shape[0]), operator.add
        )
        total = sums[p].fractions()
        squares -= products[p].fractions() ** 2 / total
        products = products * sums[p] - sums * products[p]
    pulls, along_y = 2 * abs(products[:p]).fractions() / total, products[-1].fractions() / total

    shrink = l1 / pulls.max() if pulls.max() > l1 else 1
    duals = [0, 2 * shrink * along_y - shrink**2 * squares]
    if l2:
        duals.append(2 * along_y - squares - ((pulls[pulls > l1] - l1) ** 2).sum() / (4 * l2))
    gap = objective - max(duals)
    reason = None
    if gap >= objective > 0:
        reason = (
            "the coefficients are too far from the minimiser for so small a penalty"
            if l1 or l2
            else "with no penalty this is least squares: use certify with lam = 0"
        )
    rounded = nearest_float(*gap.as_integer_ratio())
    return GapCertificate(
        objective=nearest_float(*objective.as_integer_ratio()),
        gap=rounded if rounded >= gap else math.nextafter(rounded, math.inf),
        reason=reason,
    )
