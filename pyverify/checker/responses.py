"""Problems whose y holds classes or counts, made from those whose y is any real number."""

from dataclasses import replace

import numpy as np

from .answers import Answer, Parameter
from .problem import SMALL_ROWS, Floats, Numbers, Problem
from .protocol import as_numbers

MOST_CLASSES = 10
# Beyond it, float64 no longer holds every whole number.
LARGEST_COUNT = 1e15

CLASS_WEIGHTS = Parameter("class_weights", lambda value, _: as_numbers(value).ravel())


def with_response(problem: Problem, response: str, y: Numbers) -> Problem:
    """y stays in floating point, in its precision; the driver turns classes into labels."""
    y = y.astype(problem.y.dtype if problem.y.dtype.kind == "f" else float)
    if problem.response == response and np.array_equal(y, problem.y):
        return problem
    return replace(problem, y=y, response=response)


def upper_half(values: Floats) -> Floats:
    """1 above the middle value and 0 below, with both present unless all are equal."""
    above = values > np.median(values)
    return (above if above.any() else values == values.max()).astype(float)


def as_classes(problem: Problem) -> Problem:
    """Classes are numbered 0, 1, 2 and so on. A y that does not hold classes is cut in two."""
    y = problem.y.reshape(len(problem.y), -1)[:, 0].astype(float)
    labels, numbered = np.unique(y, return_inverse=True)
    whole = bool((labels == np.abs(np.round(labels))).all()) and len(labels) <= MOST_CLASSES
    # A few small numbers that were drawn at random may look like classes by chance.
    meant = problem.response == "classes" or len(y) > SMALL_ROWS
    return with_response(problem, "classes", numbered if whole and meant else upper_half(y))


def as_counts(problem: Problem) -> Problem:
    y = np.abs(problem.y.reshape(len(problem.y), -1)[:, 0].astype(float))
    if y.any() and not 0.5 < y.max() <= LARGEST_COUNT:
        y = y / y.max() * 9
    return with_response(problem, "counts", np.round(y))


def count_classes(problem: Problem) -> int:
    return int(problem.y.max()) + 1


def posed_classes(problem: Problem) -> Problem | None:
    """The problem with classes, if there are at least two and each has some weight."""
    if problem.y.ndim != 1 or np.ndim(problem.lam) == 2:
        return None
    problem = as_classes(problem)
    count, labels = count_classes(problem), problem.extras.get("labels")
    if isinstance(labels, dict) and len(labels["values"]) < count:
        return None
    return problem if 2 <= count == len(np.unique(problem.y[problem.w > 0])) else None


def with_class_weights(problem: Problem, answer: Answer) -> Problem:
    """With each row's weight multiplied by its class's: as the solver states, or else as asked."""
    asked, classes = problem.extras.get("class_weights"), problem.y.astype(int)
    if asked is None and CLASS_WEIGHTS.name not in answer:
        return problem
    counts = np.bincount(classes)
    usual = counts.mean() / counts if asked in ("balanced", None) else as_numbers(asked)
    factors = np.resize(answer.get(CLASS_WEIGHTS, usual), len(counts))
    return replace(problem, weights=problem.w * factors[classes])
