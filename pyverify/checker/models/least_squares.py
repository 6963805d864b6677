"""Least squares, which is ridge regression at λ = 0."""

import numpy as np

from ..answers import Answer
from ..budget import Standard
from ..problem import Problem
from ..quantities.quantity import Reference
from .model import Model
from .ridge import ridge_reference


class LeastSquares(Model):
    name = "least-squares"
    objective = "Σ wᵢ(yᵢ − b − xᵢβ)²"
    penalised = False

    def reference(self, problem: Problem, answer: Answer, standard: Standard) -> Reference | None:
        return ridge_reference(problem, np.zeros(()), standard)
