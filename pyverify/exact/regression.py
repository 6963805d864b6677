"""Exact ridge regression: Σ wᵢ(yᵢ − b − xᵢβ)² + Σ λⱼβⱼ², with b unpenalised."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyverify.data import (
    Names,
    as_penalty,
    by_column,
    by_row,
    column_names,
    column_order,
    row_labels,
)
from pyverify.errors import InputError

from .rational import Rationals, check_order, matmul, matrix_rank, rational, rounded, solve


@dataclass(frozen=True)
class Fit:
    """Coefficients, of shape (p,) or (p, k), and the intercept, of shape () or (k,)."""

    rational_coef: Rationals
    rational_intercept: Rationals
    names: Names | None = field(default=None, repr=False)

    @cached_property
    def coef(self) -> NDArray[np.float64]:
        return rounded(self.rational_coef)

    @cached_property
    def intercept(self) -> Any:
        return rounded(self.rational_intercept)[()]

    def rational_predict(self, X: Any) -> Rationals:
        rows = rational(X, "X")
        if rows.shape[1:] != self.rational_coef.shape[:1]:
            raise InputError(f"X must have {len(self.rational_coef)} columns, not {rows.shape}")
        rows = rows[:, column_order(column_names(X), self.names, "X") or slice(None)]
        return np.asarray(matmul(rows, self.rational_coef) + self.rational_intercept)

    def predict(self, X: Any) -> NDArray[np.float64]:
        return rounded(self.rational_predict(X))


def row_weights(weights: Any, rows: int) -> Rationals:
    w = rational(np.ones(rows, int) if weights is None else weights, "weights")
    if w.shape != (rows,) or (w < 0).any() or not w.sum() > 0:
        raise InputError(f"weights must be {rows} numbers that are at least 0, and not all 0")
    return w


def responses(y: Any, rows: int) -> Rationals:
    values = rational(y, "y")
    if values.ndim not in (1, 2) or len(values) != rows or not values.size:
        raise InputError(f"y must have {rows} rows, as X has, but its shape is {values.shape}")
    return values


class Ridge:
    """One data set, from which fits at any λ follow.

    `lam` has the shapes that `pyverify.fit` takes; only `fit` and `objective` take one per target.
    With `standardize` it is multiplied by each column's weighted variance. Where the minimiser is
    not unique, the answer is the one of least norm.
    """

    def __init__(
        self,
        X: Any,
        y: Any,
        *,
        intercept: bool = True,
        weights: Any = None,
        standardize: bool = False,
    ) -> None:
        self.X, self.names, index = rational(X, "X"), column_names(X), row_labels(X, y)
        self._target_names = column_names(y)
        y, weights = by_row(y, index, "y"), by_row(weights, index, "weights")
        if self.X.ndim != 2 or not self.X.size:
            raise InputError(f"X must be a matrix with rows and columns, not {self.X.shape}")
        check_order(min(self.X.shape))
        n, p = self.X.shape
        self.y = responses(y, n)
        self.weights = row_weights(weights, n)
        self.intercept = intercept
        self._Y = self.y.reshape(n, -1)
        self._shares = self.weights[None, :] / self.weights.sum()
        self.x_mean = matmul(self._shares, self.X)[0] * int(intercept)
        self.y_mean = matmul(self._shares, self._Y)[0] * int(intercept)
        self.centred = self.X - self.x_mean if intercept else self.X
        self._metric = self.variances if standardize else rational(np.ones(p, int))

    @cached_property
    def variances(self) -> Rationals:
        """Of the columns: weighted, with divisor Σw."""
        deviations = self.X - matmul(self._shares, self.X)
        return np.asarray(matmul(self._shares, deviations * deviations)[0])

    @cached_property
    def _weighted(self) -> Rationals:
        return np.asarray(self.centred.T * self.weights)

    @cached_property
    def _gram(self) -> Rationals:
        check_order(self.X.shape[1])
        return matmul(self._weighted, self.centred)

    def _penalties(self, lam: Any, targets: int) -> Rationals:
        """A row for each column of X; one column, or one for each target."""
        p, labels = len(self._metric), (self.names, self._target_names)
        return np.asarray(
            self._metric[:, None] * as_penalty(lam, p, targets, *labels, convert=rational)
        )

    def gram(self, lam: Any = 0) -> Rationals:
        """A = X̃ᵀWX̃ + λI."""
        return np.asarray(self._gram + np.diag(self._penalties(lam, 1)[:, 0]))

    def rank(self, lam: Any = 0) -> int:
        """Of A. The minimiser is unique exactly when this is the number of columns."""
        free = self._penalties(lam, 1)[:, 0] == 0
        return int((~free).sum()) + matrix_rank(self.centred[np.ix_(self.weights > 0, free)])

    def _slopes(self, penalty: Rationals, Y: Rationals | None, rows: Any = ...) -> Rationals:
        """A⁻¹X̃ᵀWY, or when Y is None the columns of A⁻¹X̃ᵀW that belong to `rows`."""
        n, p = self.X.shape
        penalised = (penalty > 0).any()
        metric = penalty if penalised else self._metric
        if p <= n or not (metric > 0).all():
            rhs = self._weighted[:, rows] if Y is None else matmul(self._weighted, Y)
            return solve(self._gram + np.diag(penalty), rhs, self._metric)
        kept = self.weights > 0
        design, w = self.centred[kept], self.weights[kept]
        rhs = (np.eye(n, dtype=object)[:, rows] if Y is None else Y)[kept]
        back = design.T / metric[:, None]
        kernel = matmul(design, back)
        if penalised:
            return matmul(back, solve(kernel + np.diag(1 / w), rhs))
        return matmul(back, solve(matmul(kernel * w, kernel), matmul(kernel * w, rhs)))

    def fit(self, lam: Any) -> Fit:
        penalties = self._penalties(lam, self._Y.shape[1])
        groups = np.hsplit(self._Y - self.y_mean, penalties.shape[1])
        slopes = [self._slopes(penalty, Y) for penalty, Y in zip(penalties.T, groups, strict=True)]
        return self.with_intercept(np.hstack(slopes))

    def with_intercept(self, coef: Rationals) -> Fit:
        """These slopes, and the intercept that is best for them."""
        intercept = self.y_mean - matmul(self.x_mean[None, :], coef)[0]
        shape = self.y.shape[1:]
        return Fit(coef.reshape(-1, *shape), intercept.reshape(shape), self.names)

    def objective(self, lam: Any, coef: Any, intercept: Any = 0) -> Rationals:
        """The objective of each target at any coefficients."""
        slopes = rational(by_column(coef, self.names, "coef"), "coef").reshape(
            len(self._metric), -1
        )
        residuals = self._Y - matmul(self.X, slopes) - rational(intercept, "intercept")
        penalty = (self._penalties(lam, self._Y.shape[1]) * slopes * slopes).sum(axis=0)
        total = matmul(self.weights[None, :], residuals * residuals)[0] + penalty
        return np.asarray(total.reshape(self.y.shape[1:]))

    def leverages(self, lam: Any, rows: Any = ...) -> Rationals:
        """The hat matrix's diagonal, or some rows of it; its sum is the degrees of freedom."""
        operator = self._slopes(self._penalties(lam, 1)[:, 0], None, rows)
        diagonal = (self.centred[rows] * operator.T).sum(axis=1)
        return np.asarray(diagonal + self._shares[0, rows] * int(self.intercept))

    def loo_residuals(self, lam: Any) -> Rationals:
        """Each row's residual in a fit without it. Standardising keeps all rows' variances."""
        remainder = 1 - self.leverages(lam)
        if not (remainder > 0).all():
            raise InputError("a row has leverage 1, so the other rows do not determine its fit")
        residuals = self.y - self.fit(lam).rational_predict(self.X)
        return np.asarray((residuals.T / remainder).T)

    def covariance(self, lam: Any, noise_variance: Any = 1) -> Rationals:
        """The slopes' posterior covariance σ²A⁻¹."""
        gram = self.gram(lam)
        if self.rank(lam) < len(gram):
            raise InputError("there is no posterior: the unpenalised columns are dependent")
        inverse = solve(gram, np.eye(len(gram), dtype=object))
        return np.asarray(inverse * rational(noise_variance, "noise_variance"))


def ridge(
    X: Any,
    y: Any,
    lam: Any,
    *,
    intercept: bool = True,
    weights: Any = None,
    standardize: bool = False,
) -> Fit:
    """The exact ridge fit; see `Ridge` for the forms of `lam`."""
    return Ridge(X, y, intercept=intercept, weights=weights, standardize=standardize).fit(lam)
