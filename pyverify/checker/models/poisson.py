"""Poisson ridge regression, with the log link."""

import numpy as np

from pyverify import exact

from ..glm_budget import Likelihood
from ..problem import Floats, Problem
from ..responses import as_counts
from .glm import Glm, has_ray, laws_for

POISSON = Likelihood(cumulant=lambda eta: np.exp(eta[:, 0]), mean=np.exp, is_probability=False)


class Poisson(Glm):
    name = "poisson"
    objective = "Σ wᵢ(exp(ηᵢ) − yᵢηᵢ) + λ‖β‖²/2, where ηᵢ = b + xᵢβ + oᵢ"
    response = "counts"
    own_laws = laws_for("poisson-ridge", "exp(η)")

    def pose(self, problem: Problem) -> Problem | None:
        if problem.y.ndim != 1 or np.ndim(problem.lam) == 2:
            return None
        posed = as_counts(problem)
        if not posed.y[posed.w > 0].any():
            return None
        return self.if_well_posed(posed, may_change=problem.response != self.response)

    def likelihood(self, problem: Problem) -> Likelihood:
        return POISSON

    def solve(
        self, problem: Problem, X: Floats, penalty: Floats, *, intercept: bool
    ) -> exact.GlmFit:
        offset = problem.extras.get("offset")
        return exact.poisson(
            X, problem.y, penalty, intercept=intercept, weights=problem.w, offset=offset
        )

    def escapes(self, problem: Problem, design: Floats) -> bool:
        """Along such a direction the means fall at counts of 0, and stay at the others."""
        zero = problem.y == 0
        return bool(zero.any()) and has_ray(-design[zero], design[~zero])

    def with_a_minimiser(self, problem: Problem) -> Problem:
        return problem.with_values(y=problem.y + 1)
