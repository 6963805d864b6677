"""statsmodels' GLM: `fit_regularized` with L1_wt = 0, or `fit` if there is no penalty."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..adapter import Adapter, Message, total_weight
from ..containers import SPARSE
from ..expressions import (
    INTERCEPT,
    MODEL,
    SOLVER,
    X_NEW,
    Expression,
    Statement,
    Y,
    assign,
    helper,
    variable,
)
from ..responses import offering

MODELS = {"binomial": "logistic", "poisson": "poisson"}


def family(name: str) -> Any:
    from statsmodels.genmod import families

    return getattr(families, name.title())()


def with_constant(X: Any, intercept: bool) -> Any:
    """It has no option for an intercept, which is a last column of ones with no penalty."""
    return np.column_stack([X, np.ones(len(X), np.asarray(X).dtype)]) if intercept else X


def column_penalties(lam: Any, X: Any, intercept: bool) -> Any:
    return np.append(np.broadcast_to(lam, np.shape(X)[1]), [0.0] * intercept)


def slopes(model: Any, intercept: bool) -> Any:
    return np.asarray(model.params)[: -1 if intercept else None]


def level(model: Any, intercept: bool) -> Any:
    return np.asarray(model.params)[-1] if intercept else 0.0


class Glm(Adapter):
    """−loglike/n + α‖β‖²/2, where n counts the rows, whatever their `freq_weights`."""

    classes = ("statsmodels.GLM",)
    options_for: Mapping[str, Message] = {model: {"family": name} for name, model in MODELS.items()}
    intercept, weights = "intercept", "freq_weights"
    penalty_forms = ("per-column", "zero-penalty")

    def inspect(self, penalty: str | None) -> None:
        self.penalty = None if penalty == "none" else "alpha"
        self.family = str(self.options.pop("family", "")).lower()
        if self.family not in MODELS or self.options.pop("L1_wt", 0):
            raise ValueError(
                "say --model logistic or --model poisson; no model covers an L1 penalty"
            )
        self.model = MODELS[self.family]
        self.defaults = {} if self.penalty else {"tol": 1e-8, "maxiter": 100}

    def describe(self) -> Message:
        return offering(super().describe(), ["row-offsets"], without=("refit", *SPARSE))

    def call(
        self,
        request: Message,
        X: Expression,
        y: Expression,
        lam: Expression,
        weights: Expression | None,
    ) -> list[Statement]:
        given = {"freq_weights": weights} if weights else {}
        if request.get("offset") is not None:
            given["offset"] = variable("offset")
        data = SOLVER(Y, helper(with_constant)(X, INTERCEPT), helper(family)(self.family), **given)
        if not self.penalty:
            return [assign("model", data.fit(**self.keywords(request)))]
        alpha = helper(column_penalties)(lam, X, INTERCEPT)
        return [
            assign("model", data.fit_regularized(alpha=alpha, L1_wt=0, **self.keywords(request)))
        ]

    def outputs(self, fitted: Any, request: Message) -> dict[str, Expression]:
        return {
            "coef": helper(slopes)(MODEL, INTERCEPT),
            "intercept": helper(level)(MODEL, INTERCEPT),
            "predictions": MODEL.predict(helper(with_constant)(X_NEW, INTERCEPT)),
        }

    def objective(self, fitted: Any, request: Message) -> Message:
        return {"lam": len(request["y"]) * np.asarray(request["lam"])}

    def remarks(self, fitted: Any, request: Message) -> Message:
        if self.penalty:  # SciPy's minimisers stop where the gradient is within 1e-5
            return {"gradient_tolerance": 1e-5 * len(request["y"])}
        # It stops when the deviance, which is quadratic in the error, changes by less than tol.
        remarks = {"accuracy": np.sqrt(self.setting("tol") / min(total_weight(request), 1))}
        return remarks if fitted.converged else {**remarks, "warning": "converged is False"}
