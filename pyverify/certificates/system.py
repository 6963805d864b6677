"""The problem in exact arithmetic, just as lean/checker/Checker/Check.lean has it."""

from functools import cached_property
from typing import Any

import numpy as np

from pyverify.data import Array

from .dyadic import DigitMatrix, Dyadic, gram
from .problem import CertifiedProblem


def exact_weights(weights: Array | None, rows: int) -> Dyadic:
    return Dyadic(np.ones(rows, object)) if weights is None else Dyadic.of(weights)


class System:
    """`factor`·Σ wᵢ(yᵢ − zᵢθ)² + Σ `penalty`ⱼθⱼ², which is `factor` times the objective."""

    def __init__(self, problem: CertifiedProblem) -> None:
        self.problem = problem
        p = problem.p
        self.factor, scales = Dyadic(1), Dyadic(1)
        if problem.standardize:
            first, second = problem.observations.total(
                _moments, lambda a, b: (a[0] + b[0], a[1] + b[1])
            )
            total = first[p]
            self.factor = total * total
            scales = (total * second - first * first + self.factor.masked(problem.degenerate))[:p]
        self.penalty = (Dyadic.of(problem.lam) * scales).placed(problem.size, slice(p))
        self.free = np.flatnonzero(self.penalty.integers == 0)
        """The unknowns that have no penalty."""

    def correlations(self, point: Dyadic) -> Dyadic:
        """[X, 1, y]ᵀW(y − Zθ) at θ = `point`."""
        width = self.problem.p + 2
        vector = Dyadic(1).placed(width, slice(-1, None)) - point.placed(
            width, slice(self.problem.size)
        )

        def summarise(Z: Any, w: Array | None) -> Dyadic:
            digits = DigitMatrix.of(Z)
            residuals = digits @ vector
            return digits.T @ (residuals if w is None else residuals * Dyadic.of(w))

        return self.problem.observations.total(summarise, Dyadic.__add__)

    def gradient(self, point: Dyadic) -> Dyadic:
        """Half the downhill gradient."""
        return self.factor * self.correlations(point)[: self.problem.size] - self.penalty * point

    @cached_property
    def hessian(self) -> Dyadic:
        """Half the Hessian."""
        size = self.problem.size
        matrix = self.problem.observations.total(
            lambda Z, w: gram(Z[:, :size], exact_weights(w, Z.shape[0])), Dyadic.__add__
        )
        return self.factor * matrix + self.penalty.placed((size, size), np.diag_indices(size))


def is_uncorrelated(problem: CertifiedProblem) -> bool:
    """Whether the gradient is 0 where every slope is 0 and the intercept is the mean of y."""
    system, p, zero = System(problem), problem.p, np.zeros(problem.size)
    products = system.correlations(Dyadic.of(zero))
    if problem.intercept:
        sums = products - system.correlations(Dyadic.of(np.append(zero[:p], 1.0)))
        products = products * sums[p] - sums * products[p]
    return not products[:p].integers.any()


def _moments(Z: Any, w: Array | None) -> tuple[Dyadic, Dyadic]:
    """Σ wz and Σ wz² for each column."""
    rows, columns = Z.nonzero()
    values, weights = Dyadic.of(Z[rows, columns]), exact_weights(w, Z.shape[0])
    terms = values * values * weights[rows]
    second = np.zeros(Z.shape[1], object)
    np.add.at(second, columns, terms.integers)
    return DigitMatrix.of(Z).T @ weights, Dyadic(second, terms.exponent)
