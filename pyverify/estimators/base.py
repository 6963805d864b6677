"""What the estimators share: scikit-learn's input protocol and its cross-validation splitters."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.model_selection import check_cv
from sklearn.utils.validation import check_is_fitted, validate_data

from pyverify.data import Array, as_floats, dense
from pyverify.errors import InputError
from pyverify.solvers.choice import Choice

# The solvers notice NaN and infinity as they read X, which saves a pass over it.
_READING = {"accept_sparse": "csr", "ensure_all_finite": False}


class Regressor(MultiOutputMixin, RegressorMixin, BaseEstimator, ABC):  # type: ignore[misc]
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        # Arrays of floats need no conversion, and the solvers' own checks are far quicker.
        plain = _is_plain(X, (2,)) and _is_plain(y, (1, 2))
        options = {"skip_check_array": plain, "multi_output": True, "y_numeric": True}
        X, y = validate_data(self, X, y, **options, **_READING)
        y = dense(y)
        if sample_weight is not None:
            sample_weight = as_floats(sample_weight, "sample_weight")
            if not sample_weight.ndim:
                sample_weight = np.full(X.shape[0], sample_weight)
        self._fit(X, y, sample_weight)
        return self

    def predict(self, X: Any) -> Array:
        check_is_fitted(self)
        return self._predict(validate_data(self, X, reset=False, **_READING))

    @abstractmethod
    def _fit(self, X: Any, y: Any, weights: Array | None) -> None: ...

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


def _is_plain(array: Any, ndims: tuple[int, ...]) -> bool:
    return (
        type(array) is np.ndarray
        and array.dtype.kind == "f"
        and array.ndim in ndims
        and array.size > 0
    )


def validation(cv: Any, one_standard_error: bool, X: Any, y: Any) -> dict[str, Any]:
    """The options of `select` that stand for scikit-learn's `cv`."""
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
