"""The class that a classifier predicts."""

import numpy as np
from numpy.typing import NDArray

from ..answers import Answer, Comparison, Expected, compare
from ..problem import Floats, Problem
from .fit import PREDICTIONS
from .quantity import Context, Quantity, Reference


def winners(scores: Expected, threshold: float) -> tuple[Floats, NDArray[np.bool_]]:
    """Each row's class of highest score, and whether no error within budget could change it.

    With one column of scores, the class is 1 where that is above `threshold`.
    """
    values, allowed, _ = scores
    if values.shape[1] == 1:
        values = np.column_stack([np.full(len(values), threshold), values])
        allowed = np.column_stack([np.zeros(len(values)), allowed])
    best, rows = values.argmax(axis=1), np.arange(len(values))
    beaten = (values - allowed)[rows, best, None] > values + allowed
    return best.astype(float), beaten.sum(axis=1) == values.shape[1] - 1


class PredictedClasses(Quantity):
    """The reference's `threshold` divides two classes."""

    def compare(
        self, context: Context, problem: Problem, answer: Answer, reference: Reference
    ) -> Comparison | None:
        scores = reference.expected(PREDICTIONS.name, answer)
        if not isinstance(scores, Expected):
            return None
        best, certain = winners(scores, getattr(reference, "threshold", 0.0))
        expected = Expected(best, np.where(certain, 0.0, np.inf), 1.0)
        return compare(self.name, answer[self.name], expected)


PREDICTED_CLASSES = PredictedClasses("predicted_classes", (), lambda problem: (len(problem.X_new),))
