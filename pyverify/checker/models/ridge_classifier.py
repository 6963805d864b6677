"""The ridge classifier: ridge regression on classes that are coded as −1 and +1."""

from dataclasses import replace

import numpy as np

from ..answers import Answer
from ..budget import Standard
from ..problem import Problem
from ..quantities.classes import PREDICTED_CLASSES
from ..quantities.quantity import Law, Reference
from ..responses import CLASS_WEIGHTS, posed_classes, with_class_weights
from .ridge import Ridge


class RidgeClassifier(Ridge):
    name = "ridge-classifier"
    objective = (
        "Σ wᵢ(tᵢ − b − xᵢβ)² + λ‖β‖², where tᵢ is +1 for the later of two classes and −1 for the "
        "other; with more classes, one such fit for each against the rest"
    )
    response = "classes"
    parameters = (CLASS_WEIGHTS,)
    own_quantities = (PREDICTED_CLASSES,)
    own_laws = (
        Law("highest-score", "closed-form", "predicted_classes", "it has the highest score"),
    )
    share = 0.5

    def pose(self, problem: Problem) -> Problem | None:
        return posed_classes(problem)

    def reference(self, problem: Problem, answer: Answer, standard: Standard) -> Reference | None:
        return super().reference(_coded(problem, answer), answer, standard)

    def implied_penalty(self, problem: Problem, answer: Answer) -> float | None:
        return super().implied_penalty(_coded(problem, answer), answer)


def _coded(problem: Problem, answer: Answer) -> Problem:
    weighted = with_class_weights(problem, answer)
    key = "coded", weighted.w.tobytes()
    if key not in problem.cache:
        codes = (2 * problem.Y - 1).astype(problem.y.dtype)
        y = np.squeeze(codes, 1) if codes.shape[1] == 1 else codes
        problem.cache[key] = replace(weighted, y=y, response="real")
    coded: Problem = problem.cache[key]
    return coded
