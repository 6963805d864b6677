"""Logistic, multinomial and Poisson ridge: Σ wᵢ·(negative log-likelihood) + Σ λⱼβⱼ²/2.

The intercept is free. The minimisers are irrational, so each comes with a proved error bound.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyverify.data import as_penalty, by_row, column_names, row_labels
from pyverify.errors import InputError

from .balls import balls, centres, product, upper_bounds, with_enough_bits
from .likelihoods import Likelihood, Logistic, Multinomial, Poisson
from .newton import Objective, minimiser
from .rational import Rationals, check_order, matrix_rank, rational, rounded
from .regression import Fit, responses, row_weights


@dataclass(frozen=True, kw_only=True)
class GlmFit(Fit):
    """`predict` gives the linear predictors, without any offset."""

    coef_error: NDArray[np.float64]
    """The minimiser is proved to be within this of `rational_coef`."""
    intercept_error: NDArray[np.float64]
    likelihood: Likelihood = field(repr=False)

    def means(self, X: Any, offset: Any = None) -> NDArray[np.float64]:
        """Probabilities, or expected counts."""
        eta = self.rational_predict(X)
        columns = eta.reshape(len(eta), -1)
        columns = columns + _offsets(by_row(offset, row_labels(X), "offset"), columns.shape)
        means = with_enough_bits(lambda: centres(self.likelihood.means(balls(columns))), "")
        return rounded(means).reshape(eta.shape)


def logistic(
    X: Any, y: Any, lam: Any, *, intercept: bool = True, weights: Any = None, offset: Any = None
) -> GlmFit:
    """For y in {0, 1}, or proportions. `lam` is a number, or one for each column."""
    data = _Data(X, y, weights, offset)
    if data.y.ndim != 1 or ((data.y < 0) | (data.y > 1)).any():
        raise InputError("y must be one column of numbers from 0 to 1")
    if intercept and ((data.y[data.kept] == 0).all() or (data.y[data.kept] == 1).all()):
        raise InputError("there is no minimiser: only one class has any weight")
    return data.fit(Logistic(), data.y, lam, intercept)


def multinomial(
    X: Any, y: Any, lam: Any, *, intercept: bool = True, weights: Any = None, offset: Any = None
) -> GlmFit:
    """For y in {0, …, k − 1}. Coefficients have shape (p, k), and sum to 0 over the classes."""
    data = _Data(X, y, weights, offset)
    classes = sorted(set(data.y.flat))
    if data.y.ndim != 1 or len(classes) < 2 or classes != list(range(len(classes))):
        raise InputError("y must number two or more classes 0, 1, 2 and so on, leaving none out")
    if intercept and len(set(data.y[data.kept])) < len(classes):
        raise InputError("there is no minimiser: a class has no weight")
    indicators = rational((data.y[:, None] == np.array(classes)).astype(int))
    return data.fit(Multinomial(len(classes)), indicators, lam, intercept)


def poisson(
    X: Any, y: Any, lam: Any, *, intercept: bool = True, weights: Any = None, offset: Any = None
) -> GlmFit:
    """For counts or rates y ≥ 0, with the log link."""
    data = _Data(X, y, weights, offset)
    if data.y.ndim != 1 or (data.y < 0).any():
        raise InputError("y must be one column of numbers that are at least 0")
    if intercept and (data.y[data.kept] == 0).all():
        raise InputError("there is no minimiser: every count that has any weight is 0")
    return data.fit(Poisson(), data.y, lam, intercept)


def _offsets(offset: Any, shape: tuple[int, ...]) -> Rationals:
    values = rational(np.zeros(shape, int) if offset is None else offset, "offset")
    if values.shape != shape and (*values.shape, 1) != shape:
        raise InputError(f"offset must have one number for each row and predictor, {shape}")
    return values.reshape(shape)


class _Data:
    def __init__(self, X: Any, y: Any, weights: Any, offset: Any) -> None:
        self.X, self.names, index = rational(X, "X"), column_names(X), row_labels(X, y)
        if self.X.ndim != 2 or not self.X.size:
            raise InputError(f"X must be a matrix with rows and columns, not {self.X.shape}")
        self.y = responses(by_row(y, index, "y"), len(self.X))
        self.weights = row_weights(by_row(weights, index, "weights"), len(self.X))
        self.offset, self.kept = by_row(offset, index, "offset"), self.weights > 0

    def fit(self, likelihood: Likelihood, y: Rationals, lam: Any, intercept: bool) -> GlmFit:
        p, kept, Y = self.X.shape[1], self.kept, y.reshape(len(y), -1)
        check_order((p + intercept) * len(likelihood.contrasts))
        penalty = as_penalty(lam, p, None, self.names, convert=rational)[:, 0]
        design, penalty = self.X[kept], np.broadcast_to(penalty, p)
        # Measuring the columns from a row of the data keeps the start in floats accurate.
        origin = design[0] * int(intercept)
        if intercept:
            design = np.column_stack([design - origin, rational(np.ones(len(design), int))])
            penalty = np.append(penalty, rational(0))
        if matrix_rank(design[:, penalty == 0]) < (penalty == 0).sum():
            raise InputError("there is no unique minimiser: the unpenalised columns are dependent")
        offset = _offsets(self.offset, Y.shape)[kept]
        objective = Objective(likelihood, design, Y[kept], self.weights[kept], offset, penalty)
        theta = minimiser(objective, exists=bool((penalty[:p] > 0).all()))

        def result() -> GlmFit:
            coef = product(theta, likelihood.contrasts)
            level = coef[p:].sum(axis=0) - product(balls(origin)[None, :], coef[:p])
            both = np.vstack([coef[:p], level]).reshape(p + 1, *y.shape[1:])
            values = centres(both)
            errors = upper_bounds(both - balls(values))
            return GlmFit(
                values[:p],
                values[p, ...],
                self.names,
                coef_error=errors[:p],
                intercept_error=errors[p],
                likelihood=likelihood,
            )

        return with_enough_bits(result, "")
