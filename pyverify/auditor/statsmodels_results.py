"""Reads statsmodels' results. They hold their model, its weights and its offsets, but not its λ."""

from typing import Any

import numpy as np

from pyverify.certificates.objective import Objective
from pyverify.data import ArrayRows, as_floats, as_rows, column_names, in_memory
from pyverify.errors import InputError

from .fitted import Fitted, in_column_order, in_row_order, unknown, unknowns

_LOSSES = {
    "OLS": "squared",
    "WLS": "squared",
    "Logit": "logistic",
    "Poisson": "poisson",
    "GLM of the Gaussian family with the identity link": "squared",
    "GLM of the Binomial family with the logit link": "logistic",
    "GLM of the Poisson family with the log link": "poisson",
}


def read_results(results: Any, X: Any, y: Any, weights: Any) -> Fitted:
    if not hasattr(results, "params") or not hasattr(results, "model"):
        raise unknown(results, "it is a model, and audit takes what its fit() returns")
    model, kind = results.model, type(results.model).__name__
    if kind == "GLM":
        link = type(model.family.link).__name__.lower()
        kind += f" of the {type(model.family).__name__} family with the {link} link"
    if kind not in _LOSSES:
        raise unknown(model, f"the objective of {kind} is not known")
    if getattr(results, "regularized", False) or hasattr(results, "constraints"):
        raise unknown(model, "it was refitted on some of its columns, or under constraints")

    y, weights = in_row_order(X, y, weights)
    if weights is None and kind == "WLS":
        weights = model.weights
    elif weights is None and kind.startswith("GLM"):
        weights = model.freq_weights * model.var_weights
        weights = None if (weights == 1).all() else weights
    if _LOSSES[kind] == "logistic" and y.shape[1:] == (2,):  # successes and failures
        trials = y.sum(axis=1)
        y, weights = y[:, 0] / np.maximum(trials, 1), trials * (1 if weights is None else weights)
    rows, coef, intercept = _columns(results, X, y, weights)
    # Its `exposure` is already a logarithm.
    offsets = [getattr(model, name, None) for name in ("offset", "exposure")]
    offset = sum(as_floats(part, "the offset") for part in offsets if part is not None)
    penalised = any(word in type(results).__name__ for word in ("Regularized", "L1"))
    retvals = getattr(results, "mle_retvals", None) or {}
    return Fitted(
        rows,
        coef,
        [Objective(_LOSSES[kind], intercept=intercept)],
        offset=np.asarray(offset) if np.ndim(offset) else None,
        knows_penalty=not penalised,
        tolerance=None if getattr(results, "converged", retvals.get("converged", True)) else np.inf,
    )


def _columns(results: Any, X: Any, y: Any, weights: Any) -> tuple[ArrayRows, Any, bool]:
    """A column of ones, in X or only in the model, becomes the intercept."""
    model, params = results.model, np.asarray(results.params)
    names = list(map(str, model.exog_names))
    ones = [j for j in np.flatnonzero(model.exog[0] == 1) if (model.exog[:, j] == 1).all()]
    at = ones[0] if ones and len(names) > 1 else None
    others = [name for j, name in enumerate(names) if j != at]
    if (given := column_names(X)) is not None:
        if matching := [wanted for wanted in (names, others) if set(wanted) == set(given)]:
            X = in_column_order(X, matching[0])
        elif hasattr(model, "formula"):
            from statsmodels.base.model import Results

            X = Results(model, params)._transform_predict_exog(X)[0]
        elif hasattr(model.data.orig_exog, "columns"):
            raise InputError(f"X has the columns {list(given)}, but the model has {names}")
    rows = in_memory(as_rows(X, y, weights))
    if at is not None and rows.n_columns == len(names):
        if not (rows.X[:, at] == 1).all():
            raise InputError(f"column {at + 1} of X should hold the ones of {names[at]!r}")
        rest = rows.X[:, 1:] if at == 0 else np.delete(rows.X, at, axis=1)
        rows = ArrayRows(rest, rows.y, rows.weights)
    rows.names = tuple(others) if len(others) == rows.n_columns else None
    if at is None:
        return rows, unknowns(params, 0.0), False
    return rows, unknowns(np.delete(params, at), params[at]), True
