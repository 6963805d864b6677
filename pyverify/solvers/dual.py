"""One fit of wide data, from the n × n system (ZZᵀ + λI)α = t and γ = Zᵀα."""

from functools import cached_property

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


class Dual:
    """The system at one λ. It is factorised once, and then solved for any t."""

    def __init__(self, problem: RegressionProblem, design: Design, lam: float) -> None:
        self._problem, self.design, self._lam = problem, design, lam
        self._trusted = min(TRUSTED_CONDITION, problem.gram_limit)

    def solve(self, t: Array) -> Array | None:
        """γ, or None if orthogonal factors would give it more accurately."""
        design = self.design
        size, factor = self._plain
        if factor:
            alpha, gamma = self._refined(design, factor, t)
            # Refinement cannot see errors outside the row space, from cancellation in Zᵀα.
            cancels = ~(size * column_norms(alpha) <= _HARMLESS_CANCELLATION * column_norms(gamma))
            if (
                factor.condition <= self._trusted
                or not cancels.any()
                or is_inherently_sensitive(self._problem, design, design, factor, alpha[:, cancels])
            ):
                return gamma
        found, factor = self._deflated
        if not (found and factor):
            return None
        t = found.reflections.remove(design.to_rows(t))[: len(found.Z)]
        return self._refined(found, factor, t)[1]  # deflation has judged its errors already

    @cached_property
    def _plain(self) -> tuple[float, Cholesky | None]:
        """Z's Frobenius norm, and the factor."""
        K = self.design.kernel()
        return (0.0, None) if K is None else (np.sqrt(K.trace()), self._factorise(K))

    @cached_property
    def _deflated(self) -> tuple[Deflated | None, Cholesky | None]:
        found = deflate(self._problem, self.design)
        return found, self._factorise(found.gram) if found else None

    def _factorise(self, K: Array) -> Cholesky | None:
        K[np.diag_indices_from(K)] += self._lam
        return Cholesky.of(K, self._trusted if self._problem.tiny else REFINABLE_CONDITION)

    def _refined(self, Z: Design | Deflated, factor: Cholesky, t: Array) -> tuple[Array, Array]:
        """α and γ."""
        alpha = factor.solve(t)
        gamma = Z.transposed(alpha)
        for _ in range(_MAX_STEPS if factor.condition > self._trusted else 0):
            step = factor.solve(t - Z.times(gamma) - self._lam * alpha)
            alpha += step
            gamma += Z.transposed(step)
            change, whole = column_norms(factor.S * step), column_norms(factor.S * alpha)
            if (change * factor.condition <= whole).all():
                break
        return alpha, gamma
