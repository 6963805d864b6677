"""Logistic ridge regression, of two classes or of several."""

import numpy as np

from pyverify import exact

from ..answers import Answer
from ..glm_budget import Likelihood
from ..problem import Floats, Problem
from ..quantities.classes import PREDICTED_CLASSES
from ..quantities.quantity import Law
from ..responses import CLASS_WEIGHTS, count_classes, posed_classes, with_class_weights
from .glm import Glm, has_ray, laws_for

BINOMIAL = Likelihood(
    cumulant=lambda eta: np.logaddexp(0, eta[:, 0]),
    mean=lambda eta: np.exp(-np.logaddexp(0, -eta)),
    is_probability=True,
)
MULTINOMIAL = Likelihood(
    cumulant=lambda eta: np.logaddexp.reduce(eta, axis=1),
    mean=lambda eta: np.exp(eta - np.logaddexp.reduce(eta, axis=1, keepdims=True)),
    is_probability=True,
)


class Logistic(Glm):
    name = "logistic"
    objective = (
        "Σ wᵢ(log(1 + exp(ηᵢ)) − yᵢηᵢ) + λ‖β‖²/2, where ηᵢ = b + xᵢβ + oᵢ; with more than two "
        "classes, the multinomial loss, with coefficients for each class"
    )
    response = "classes"
    parameters = (*Glm.parameters, CLASS_WEIGHTS)
    own_quantities = (PREDICTED_CLASSES,)
    own_laws = (
        *laws_for("logistic-ridge", "the probabilities 1/(1 + exp(−η))"),
        Law("likeliest-class", "logistic-ridge", "predicted_classes", "it is the likeliest"),
    )

    def pose(self, problem: Problem) -> Problem | None:
        posed = posed_classes(problem)
        if posed is None or (count_classes(posed) > 2 and "offset" in posed.extras):
            return None
        return self.if_well_posed(posed, may_change=problem.response != self.response)

    def likelihood(self, problem: Problem) -> Likelihood:
        return MULTINOMIAL if count_classes(problem) > 2 else BINOMIAL

    def weighted(self, problem: Problem, answer: Answer) -> Problem:
        return with_class_weights(problem, answer)

    def solve(
        self, problem: Problem, X: Floats, penalty: Floats, *, intercept: bool
    ) -> exact.GlmFit:
        solve = exact.multinomial if count_classes(problem) > 2 else exact.logistic
        offset = problem.extras.get("offset")
        return solve(X, problem.y, penalty, intercept=intercept, weights=problem.w, offset=offset)

    def escapes(self, problem: Problem, design: Floats) -> bool:
        """Along such a direction no class gains on any row's own."""
        units = np.eye(count_classes(problem))
        gaps = units[problem.y.astype(int), None] - units
        margins = gaps[:, :, 1:, None] * design[:, None, None]
        return has_ray(margins.reshape(gaps.shape[0] * len(units), -1))

    def with_a_minimiser(self, problem: Problem) -> Problem:
        """No plane parts a row from a copy of it that is in the other class."""
        n, p = problem.X.shape
        longer = problem.part(rows=np.append(np.arange(n), np.arange(p + 1)))
        return longer.with_values(y=np.append(problem.y, 1 - problem.y[: p + 1]))
