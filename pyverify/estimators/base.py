"""What the estimators share: scikit-learn's input protocol and its cross-validation splitters."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from numbers import Real
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.metrics import r2_score
from sklearn.model_selection import check_cv
from sklearn.utils.validation import check_array, check_is_fitted, check_X_y, validate_data

from pyverify.data import (
    Array,
    ArrayRows,
    as_floats,
    as_matrix,
    as_rows,
    as_weights,
    column_names,
    in_memory,
    new_rows,
)
from pyverify.errors import InputError
from pyverify.solvers.choice import Choice


class Regressor(MultiOutputMixin, RegressorMixin, BaseEstimator, ABC):  # type: ignore[misc]
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        with _scikit_learn_errors(check_X_y, X, y, multi_output=True, y_numeric=True):
            rows = _rows(X, y, sample_weight)
        validate_data(self, X, y, skip_check_array=True)
        self._columns = rows.n_columns, rows.names
        self._fit(rows)
        return self

    def predict(self, X: Any) -> Array:
        check_is_fitted(self)
        with _scikit_learn_errors(check_array, X):
            matrix = as_matrix(X, sparse=True)
        return self._predict_named(matrix, X)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R², with the rows of y and of the weights paired with those of X as in `fit`."""
        check_is_fitted(self)
        rows = _rows(X, y, sample_weight)
        predicted = self._predict_named(rows.X, X)
        return float(r2_score(as_floats(rows.y, "y"), predicted, sample_weight=rows.weights))

    def _predict_named(self, matrix: Any, X: Any) -> Array:
        validate_data(self, X, reset=False, skip_check_array=True)
        return self._predict(new_rows(matrix, *self._columns, given=column_names(X)))

    @abstractmethod
    def _fit(self, rows: ArrayRows) -> None: ...

    @abstractmethod
    def _predict(self, X: Any) -> Array: ...

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _keep_choice(self, choice: Choice) -> None:
        self.alpha_, self.alphas_ = choice.lam, choice.lams
        self.best_score_, self.mse_path_ = -choice.score, choice.scores
        self.at_edge_ = choice.at_edge


def _rows(X: Any, y: Any, weights: Any) -> ArrayRows:
    if isinstance(weights, Real) or getattr(weights, "ndim", None) == 0:
        rows = in_memory(as_rows(X, y))
        rows.weights = as_weights(np.full(rows.n_rows, weights), rows.n_rows)
        return rows
    return in_memory(as_rows(X, y, weights))


@contextmanager
def _scikit_learn_errors(check: Callable[..., Any], *data: Any, **options: Any) -> Iterator[None]:
    """Where scikit-learn would refuse the data too, its own error is the one that tools expect."""
    try:
        yield
    except InputError:
        check(*data, accept_sparse=True, **options)
        raise


def validation(cv: Any, one_standard_error: bool, rows: ArrayRows) -> dict[str, Any]:
    """The options of `select` that stand for scikit-learn's `cv`."""
    X, y = rows.X, rows.y
    if X.shape[0] == 1:
        raise InputError("alpha cannot be chosen from 1 sample")
    return {
        "method": "loo" if cv is None else "kfold",
        "folds": cv if cv is None or isinstance(cv, int | np.integer) else _fold_labels(cv, X, y),
        "seed": None,  # scikit-learn's KFold keeps the order of the rows
        "one_standard_error": one_standard_error,
    }


def _fold_labels(cv: Any, X: Any, y: Any) -> Any:
    rows = np.arange(X.shape[0])
    labels, times_held_out = np.zeros((2, len(rows)), dtype=int)
    for fold, (training, held_out) in enumerate(check_cv(cv).split(X, y)):
        if not np.array_equal(np.sort(np.concatenate([rows[training], rows[held_out]])), rows):
            raise InputError("cv must train on all the rows that it does not hold out")
        labels[held_out] = fold
        times_held_out[held_out] += 1
    if (times_held_out != 1).any():
        raise InputError("cv must hold out each row exactly once")
    return labels
