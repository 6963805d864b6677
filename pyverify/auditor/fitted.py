"""Reads a fitted model: its coefficients, the objective that it documents, and its rows."""

import copy
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from pyverify.certificates.objective import Objective
from pyverify.checker.driver.libraries import ADAPTERS, adapter_for, objective_of
from pyverify.data import (
    Array,
    ArrayRows,
    Names,
    Rows,
    as_floats,
    as_rows,
    by_row,
    column_names,
    column_order,
    in_memory,
    is_absent,
    row_labels,
)
from pyverify.errors import InputError
from pyverify.solvers.results import Fit

_LOSSES = {
    **dict.fromkeys(("ridge", "least-squares", "lasso", "elastic-net"), "squared"),
    **dict.fromkeys(("nonnegative", "ridge-classifier"), "squared"),
    "logistic": "logistic",
    "poisson": "poisson",
}
_ADAPTED = {name for adapter in ADAPTERS for name in adapter.classes}
_OUR_ESTIMATORS = {"pyverify.Ridge", "pyverify.RidgeCV", "pyverify.ElasticNet"}
_KNOWN = (
    "scikit-learn's ridge, least-squares, lasso, elastic-net, logistic and Poisson estimators, "
    "alone or ending a Pipeline or a search; statsmodels' results; glum; and pyverify's own fits"
)


class Fitted(NamedTuple):
    rows: Rows
    """With a target for each row of `coef`, unless the loss is multinomial."""
    coef: Array
    """A row for each linear predictor: its slopes, and then its intercept or a 0."""
    objectives: list[Objective]
    """One for each target."""
    labels: Names = ()
    """Of the classes or the targets."""
    offset: Array | None = None
    knows_penalty: bool = True
    tolerance: float | None = None
    """As `Case` has it."""
    scaling: str | None = None
    """How the library's own parameter becomes λ, as `Claim.of` takes it."""


def unknown(model: object, why: str = "its objective is not known") -> InputError:
    return InputError(f"{type(model).__name__} cannot be audited: {why}. These can: {_KNOWN}")


def in_row_order(X: Any, y: Any, weights: Any) -> tuple[Any, Any]:
    """y and the weights, paired with the rows of X for good: X may now lose its labels."""
    index = row_labels(X, y)
    y, weights = by_row(y, index, "y"), by_row(weights, index, "sample_weight")
    return np.asarray(y), weights if row_labels(weights) is None else weights.to_numpy()


def in_column_order(X: Any, fitted: Any) -> Any:
    """A frame's columns in the order of the names that the model was fitted with."""
    names = None if fitted is None else tuple(map(str, fitted))
    if (order := column_order(column_names(X), names, "X")) is None:
        return X
    return X.iloc[:, order] if hasattr(X, "iloc") else X.select(list(names or ()))


def read_own(fit: Fit, X: Any, y: Any, weights: Any) -> Fitted:
    if fit.shrink_to is not None:
        raise unknown(fit, "it was shrunk toward a target other than 0")
    rows = as_rows(in_column_order(X, fit.names), y, weights)
    slopes = fit.coef.reshape(len(fit.coef), -1).T
    (k, p), lam = slopes.shape, np.asarray(fit.lam, float)
    if lam.size == k == p > 1:
        raise unknown(fit, "its penalties may be one for each column or one for each target")
    lams = np.broadcast_to(lam.reshape(p if lam.size % p == 0 and lam.size != k else 1, -1), (p, k))
    intercept, lam2 = not is_absent(fit.intercept), getattr(fit, "lam2", None)
    penalties = [(each, 0.0) if lam2 is None else (lam2, each) for each in lams.T]
    objectives = [
        Objective("squared", l2, l1, intercept, standardize=fit.standardize) for l2, l1 in penalties
    ]
    return Fitted(rows, unknowns(slopes, fit.intercept), objectives)


def unknowns(slopes: Any, intercepts: Any) -> Array:
    slopes = np.atleast_2d(as_floats(slopes, "the model's coefficients"))
    levels = as_floats(intercepts, "the model's intercept").ravel()
    return np.column_stack([slopes, np.broadcast_to(levels, len(slopes))])


def read_estimator(model: Any, X: Any, y: Any, weights: Any) -> Fitted:
    """A class with scikit-learn's interface, by the adapter that `pyverify check` has for it."""
    if isinstance(model, type):
        raise InputError(f"{model.__name__} is a class; audit takes a fitted model")
    ancestors = {f"{kind.__module__.split('.')[0]}.{kind.__name__}" for kind in type(model).__mro__}
    if "sklearn.BaseSearchCV" in ancestors:
        if not hasattr(model, "best_estimator_"):
            raise InputError(f"this {type(model).__name__} has not been fitted with refit=True")
        return read_estimator(model.best_estimator_, X, y, weights)
    if "sklearn.Pipeline" in ancestors:
        return _read_pipeline(model, X, y, weights)
    if type(model).__name__ in ("LassoLarsCV", "LassoLarsIC") and hasattr(model, "alpha_"):
        from sklearn.linear_model import LassoLars

        chosen = LassoLars()
        vars(chosen).update(vars(model), alpha=model.alpha_)
        return read_estimator(chosen, X, y, weights)
    if ancestors.isdisjoint(_ADAPTED | _OUR_ESTIMATORS):
        raise unknown(model)
    ridged, l1_ratio = _without_lasso_penalty(model, ancestors)
    try:
        adapter = adapter_for(ridged, {})
    except ValueError as error:
        reason = "its objective is not known" if "no adapter" in str(error) else str(error)
        raise unknown(model, reason) from error
    kind = adapter.model or "ridge"
    if kind not in _LOSSES:
        raise unknown(model, "it has no coefficients for the columns")
    if not hasattr(model, "coef_"):
        raise InputError(f"this {type(model).__name__} has not been fitted")

    coef, loss = unknowns(model.coef_, model.intercept_), _LOSSES[kind]
    labels = tuple(map(str, getattr(model, "classes_", ())))
    X = _as_fitted(model, X)
    if classifies := hasattr(model, "classes_"):
        y, weights = in_row_order(X, y, weights)
        classes = _class_numbers(y, model.classes_)
    rows = as_rows(X, classes if classifies else y, weights)
    if rows.n_targets is not None or classifies or not isinstance(rows, ArrayRows):
        rows = in_memory(rows)
    assert isinstance(rows, ArrayRows)
    stated = objective_of(ridged, y.ravel() if classifies else rows.y, rows.weights)
    if classifies:
        if kind == "logistic" and len(coef) > 1 and "many-classes" in adapter.describe()["takes"]:
            loss = "multinomial"
        rows = _coded(rows, stated, loss, len(coef))
    objectives = [
        _objective(model, stated, loss, l1_ratio, lam)
        for lam in np.broadcast_to(
            np.ravel(stated["lam"]), 1 if loss == "multinomial" else len(coef)
        )
    ]
    labels = labels if len(coef) > 1 else ()
    mean_loss = "l1" in stated or loss != "squared" or hasattr(model, "family")
    scaling = "reciprocal" if "sklearn.LogisticRegression" in ancestors else "total-weight"
    return Fitted(
        rows,
        coef,
        objectives,
        labels,
        None,
        True,
        _tolerance(model),
        scaling if mean_loss else None,
    )


def _tolerance(model: Any) -> float:
    limit, taken = getattr(model, "max_iter", None), getattr(model, "n_iter_", None)
    if taken is None:
        return float(model.tol) if getattr(model, "solver_", None) == "sparse_cg" else 0.0
    if limit is not None and np.max(taken) >= limit:
        return np.inf
    return float(getattr(model, "tol", None) or getattr(model, "gradient_tol", None) or 1e-4)


def _objective(
    model: Any, stated: Mapping[str, Any], loss: str, l1_ratio: float, lam: float
) -> Objective:
    scaled = getattr(model, "standardize", False) or getattr(model, "scale_predictors", False)
    on_intercept = np.sqrt(stated["intercept_lam"] / lam) if stated.get("intercept_lam") else 0
    return Objective(
        loss,
        float(lam * (1 - l1_ratio)),
        float(stated.get("l1", 0) + 2 * lam * l1_ratio),
        bool(stated["intercept"]),
        float(on_intercept),
        bool(scaled),
        bool(getattr(model, "positive", False)),
    )


def _without_lasso_penalty(model: Any, ancestors: set[str]) -> tuple[Any, float]:
    """Adapters for other losses know only the ridge penalty, so the lasso's share is split off."""
    penalty = getattr(model, "penalty", "deprecated")  # then `l1_ratio` decides
    if "sklearn.LogisticRegression" in ancestors and penalty not in (None, "none", "l2"):
        changes = {"penalty": "l2", "l1_ratio": 0.0, "l1_ratios": None}
    elif any(name.startswith("glum.") for name in ancestors):
        changes = {"l1_ratio": 0.0, "l1_ratio_": 0.0}
    else:
        return model, 0.0
    ratio = 1.0 if penalty == "l1" else getattr(model, "l1_ratio_", getattr(model, "l1_ratio", 0))
    ridged = copy.copy(model)
    vars(ridged).update({key: value for key, value in changes.items() if key in vars(model)})
    return ridged, float(np.ravel(ratio)[0] or 0)


def _read_pipeline(model: Any, X: Any, y: Any, weights: Any) -> Fitted:
    """The last step is judged on the columns that the others give it."""
    *first, (_, last) = model.steps
    if first:
        before = model[:-1]
        for step in before.get_params().values():
            if type(step).__name__ == "TargetEncoder" or hasattr(step, "fit_resample"):
                cause = f"its {type(step).__name__} cannot give again the rows that were fitted"
                raise unknown(model, cause)
        y, weights = in_row_order(X, y, weights)
        if any(key.endswith("copy") and not value for key, value in before.get_params().items()):
            X = copy.deepcopy(X)  # or that step would overwrite the user's data
        X = before.transform(in_column_order(X, getattr(model, "feature_names_in_", None)))
    fitted = read_estimator(last, X, y, weights)
    if first and fitted.rows.names is None:
        try:
            fitted.rows.names = tuple(map(str, before.get_feature_names_out()))
        except (AttributeError, ValueError):  # a step does not name its columns
            return fitted
    return fitted


def _as_fitted(model: Any, X: Any) -> Any:
    """glum takes categories as they are, and names an indicator for each level."""
    names = getattr(model, "feature_names_", None)
    if names is not None and column_names(X) and set(names) != set(column_names(X) or ()):
        if any("[" in name for name in names):
            import pandas as pd

            from pyverify.files import model_matrix

            return pd.DataFrame(model_matrix(X, names).X, row_labels(X), names)
        names = None
    return in_column_order(X, getattr(model, "feature_names_in_", names))


def _class_numbers(y: Array, classes: Any) -> Array:
    found, places = np.unique(y.ravel(), return_inverse=True)
    if found.tolist() != list(np.asarray(classes).tolist()):
        raise InputError(
            f"y has the classes {found.tolist()[:8]}, but the model was fitted to "
            f"{np.asarray(classes).tolist()[:8]}; give audit the rows that it was fitted to"
        )
    return places.astype(float)


def _coded(rows: ArrayRows, stated: Mapping[str, Any], loss: str, predictors: int) -> ArrayRows:
    """Rows whose y numbers the classes, with the targets and the weights that the loss is of."""
    classes, weights, y = rows.y.astype(int), rows.weights, rows.y
    if "class_weights" in stated:
        factors = np.asarray(stated["class_weights"], float)[classes]
        weights = factors if weights is None else factors * as_floats(weights, "sample_weight")
    if loss != "multinomial":
        y = y if predictors == 1 else (classes[:, None] == np.arange(predictors)) * 1.0
        y = 2 * y - 1 if loss == "squared" else y
    coded = ArrayRows(rows.X, y, weights)
    coded.names = rows.names
    return coded
