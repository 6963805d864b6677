"""One fit of wide data, from the n × n system (ZZᵀ + λI)α = t and γ = Zᵀα."""

import numpy as np

from pyverify.data import Array

from .centring import column_norms
from .deflation import Deflated, deflate, is_inherently_sensitive
from .design import Design
from .linalg import Cholesky
from .problem import RegressionProblem
from .refinement import REFINABLE_CONDITION, TRUSTED_CONDITION

_MAX_STEPS = 4
_HARMLESS_CANCELLATION = 1e5


def solve_dual(problem: RegressionProblem, design: Design, lam: float, t: Array) -> Array | None:
    """γ, or None if orthogonal factors would give it more accurately."""
    gamma = _solve(problem, design, design, design.kernel(), lam, t)
    if gamma is None and (found := deflate(problem, design)):
        t = found.reflections.remove(design.to_rows(t))[: len(found.Z)]
        return _solve(problem, design, found, found.gram, lam, t)
    return gamma


def _solve(
    problem: RegressionProblem,
    design: Design,
    Z: Design | Deflated,
    K: Array | None,
    lam: float,
    t: Array,
) -> Array | None:
    if K is None:
        return None
    size, trusted = np.sqrt(K.trace()), min(TRUSTED_CONDITION, problem.gram_limit)
    K[np.diag_indices_from(K)] += lam
    factor = Cholesky.of(K, trusted if problem.small else REFINABLE_CONDITION)
    if factor is None:
        return None
    alpha = factor.solve(t)
    gamma = Z.transposed(alpha)
    if factor.condition <= trusted:
        return gamma
    for _ in range(_MAX_STEPS):
        step = factor.solve(t - Z.times(gamma) - lam * alpha)
        alpha += step
        gamma += Z.transposed(step)
        change, whole = column_norms(factor.S * step), column_norms(factor.S * alpha)
        if (change * factor.condition <= whole).all():
            break
    if isinstance(Z, Deflated):  # its errors have been judged already
        return gamma
    # Refinement cannot see errors outside the row space, which come from cancellation in Zᵀα.
    cancels = ~(size * column_norms(alpha) <= _HARMLESS_CANCELLATION * column_norms(gamma))
    if cancels.any() and not is_inherently_sensitive(
        problem, design, design, factor, alpha[:, cancels]
    ):
        return None
    return gamma
