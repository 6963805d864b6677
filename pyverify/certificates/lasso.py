"""A guaranteed bound on how far a lasso or elastic-net objective is from its least value."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from pyverify.data import Array, as_number, is_absent

from .assumptions import UnsoundArithmetic, require_ieee_arithmetic
from .dyadic import DigitMatrix, Dyadic, nearest_float
from .problem import CertifiedProblem
from .system import System, exact_weights

_BITS = 160


@dataclass(frozen=True)
class GapCertificate:
    """F(coef, intercept) − min F ≤ gap."""

    objective: float
    """F(coef, intercept), rounded."""
    gap: float
    reason: str | None
    """None, or why the gap says nothing: it is then the whole objective, or infinite."""


def certify_lasso(
    X: Any,
    y: Any,
    lam: Any,
    coef: Any,
    *,
    intercept: Any,
    lam2: Any = 0.0,
    weights: Any = None,
    standardize: bool = False,
) -> GapCertificate:
    """Bound F(coef) − min F, for F = Σ wᵢ(yᵢ − b − xᵢβ)² + lam·‖β‖₁ + lam2·‖β‖².

    `intercept` is the fitted b, or None for a model without one. With `standardize` the penalties
    fall on sⱼβⱼ. The bound is the duality gap at a multiple of the centred residuals.
    """
    l1, l2 = Fraction(as_number(lam, "lam")), Fraction(as_number(lam2, "lam2"))
    fitted = not is_absent(intercept)
    problem = CertifiedProblem.of(
        X, y, 1.0, intercept=fitted, weights=weights, standardize=standardize
    )
    fit = problem.unknowns(coef, intercept)
    try:
        require_ieee_arithmetic()
        return _duality_gap(problem, fit, l1, l2)
    except UnsoundArithmetic as error:
        return GapCertificate(math.nan, math.inf, str(error))


def _duality_gap(
    problem: CertifiedProblem, fit: Array, l1: Fraction, l2: Fraction
) -> GapCertificate:
    p, point, standardize = problem.p, Dyadic.of(fit), problem.standardize
    with np.errstate(all="ignore"):
        system = System(problem)
    variances = system.penalty[:p].fractions() / system.factor.fractions()
    below, above = np.frompyfunc(_root_bounds, 1, 2)(variances) if standardize else (variances,) * 2

    # Weighted sums of the residuals r times each column of [X, 1, y]; they also give Σ wr².
    products = system.correlations(point)
    squares = (products[-1] - (products[: problem.size] * point).sum()).fractions()
    sizes = abs(point[:p]).fractions()
    objective = squares + l1 * (above @ sizes) + l2 * (variances @ sizes**2)

    total = Fraction(1)
    if problem.intercept:  # the dual point must be orthogonal to the intercept's column
        sums = problem.observations.total(
            lambda Z, w: DigitMatrix.of(Z).T @ exact_weights(w, Z.shape[0]), Dyadic.__add__
        )
        total = sums[p].fractions()
        squares -= products[p].fractions() ** 2 / total
        products = products * sums[p] - sums * products[p]
    correlations, along_y = (
        2 * abs(products[:p]).fractions() / total,
        products[-1].fractions() / total,
    )

    over = correlations > l1 * below
    shrink = min(l1 * below[over] / correlations[over], default=1)
    duals = [Fraction(0), 2 * shrink * along_y - shrink**2 * squares]
    if l2 and variances[over].all():
        excess = (correlations - l1 * below)[over] ** 2 / (4 * l2 * variances[over])
        duals.append(2 * along_y - squares - sum(map(_shortened, excess)))
    return _gap_certificate(objective, max(duals))


def _gap_certificate(objective: Fraction, dual: Fraction) -> GapCertificate:
    gap = objective - dual
    rounded = nearest_float(*gap.as_integer_ratio())
    reason = "the coefficients are too far from the minimiser, or one of them has no penalty"
    return GapCertificate(
        objective=nearest_float(*objective.as_integer_ratio()),
        gap=rounded if rounded >= gap else math.nextafter(rounded, math.inf),
        reason=reason if dual == 0 < objective else None,
    )


def _log2(x: Fraction) -> int:
    return x.numerator.bit_length() - x.denominator.bit_length()


def _shortened(x: Fraction) -> Fraction:
    """A dyadic number just above x: long sums of other fractions grow long denominators."""
    unit = Fraction(2) ** (_log2(x) - _BITS)
    return math.ceil(x / unit) * unit


def _root_bounds(x: Fraction) -> tuple[Fraction, Fraction]:
    unit = Fraction(2) ** (_log2(x) // 2 - _BITS)
    root = math.isqrt(math.floor(x / unit**2)) * unit
    return root, root if root**2 == x else root + unit
