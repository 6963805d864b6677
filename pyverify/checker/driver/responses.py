"""How to call a solver whose y holds classes or counts, whichever library it is from."""

from __future__ import annotations

from typing import Any

import numpy as np

from .adapter import PENALTY_NAMES, Adapter, Estimator, Function, Message, parameters
from .expressions import MODEL, X_NEW, Expression, Statement, Y, assign, helper, variable

LABELS = ["label-types", "label-values", "text-labels"]


def offering(description: Message, more: list[str], *, without: tuple[str, ...] = ()) -> Message:
    """A description with more capabilities. None of these solvers is given several targets."""
    takes = [
        name
        for name in description["takes"]
        if name not in ("many-targets", "per-target", *without)
    ]
    return {**description, "takes": takes + more}


def as_labels(y: Any, values: list[Any], dtype: str) -> Any:
    return np.array(values, dtype)[y.astype(int)]


def probabilities(model: Any, X_new: Any) -> Any:
    """Of two classes, that of the second, read from each column in turn so that both count."""
    table = np.asarray(model.predict_proba(X_new))
    if table.shape[1:] != (2,):
        return table
    return np.where(np.arange(len(table)) % 2, 1 - table[:, 0], table[:, 1])


def predicted_classes(model: Any, X_new: Any, y: Any) -> Any:
    """Each prediction's place among the sorted labels; −1 if it is no label."""
    labels = np.unique(y).tolist()
    predicted = np.ravel(model.predict(X_new)).tolist()
    return [labels.index(label) if label in labels else -1 for label in predicted]


def reciprocal(lam: float) -> float:
    return 1 / lam if lam else np.inf


class Labelled(Adapter):
    """Turns the classes 0, 1, 2 and so on into the labels that a request asks for."""

    def create(self, request: Message) -> list[Statement]:
        labels = request.get("labels")
        first = [assign("y", helper(as_labels)(Y, **labels))] if labels else []
        return [*first, *super().create(request)]


class GlmFunction(Function):
    """It gets offsets if it takes `offset`, and more than two classes if it takes `classes`."""

    def describe(self) -> Message:
        offered = {"offset": "row-offsets", "classes": "many-classes"}
        free = [name for name in offered if name in self.defaults and name not in self.options]
        return offering(super().describe(), [offered[name] for name in free])

    def call(
        self,
        request: Message,
        X: Expression,
        y: Expression,
        lam: Expression,
        weights: Expression | None,
    ) -> list[Statement]:
        # An earlier fit has other rows, so the offsets are not its own.
        return super().call(request if y is Y else {**request, "offset": None}, X, y, lam, weights)

    def keywords(self, request: Message) -> Message:
        keywords = super().keywords(request)
        if request.get("offset") is not None:
            keywords["offset"] = variable("offset")
        if "classes" in self.defaults and np.max(request["y"]) > 1:
            keywords["classes"] = int(np.max(request["y"])) + 1
        return keywords


class ClassifierFunction(Labelled, GlmFunction):
    def describe(self) -> Message:
        return offering(super().describe(), ["label-types"], without=("row-offsets",))


class GlmEstimator(Estimator):
    """It gets offsets if its `fit` takes `offset`."""

    def describe(self) -> Message:
        offsets = "offset" in parameters(self.solver.fit)
        return offering(super().describe(), ["row-offsets"] * offsets)

    def call(
        self,
        request: Message,
        X: Expression,
        y: Expression,
        lam: Expression,
        weights: Expression | None,
    ) -> list[Statement]:
        if y is not Y or request.get("offset") is None:
            return super().call(request, X, y, lam, weights)
        weighted = {self.weights: weights} if self.weights and weights else {}
        return [MODEL.fit(X, y, offset=variable("offset"), **weighted)]


class Classifier(Labelled, GlmEstimator):
    """A class with scikit-learn's names. Its λ may be `C`, which is then 1/λ."""

    penalty_names: tuple[str, ...] = ("C", *PENALTY_NAMES)

    def __init__(self, solver: Any, options: Message, penalty: str | None = None) -> None:
        super().__init__(solver, options, penalty)
        if self.penalty == "C":
            self.penalty_forms = ("zero-penalty",)
            if "lam" in self.fixed:
                self.fixed["lam"] = reciprocal(float(self.fixed["lam"]))

    def describe(self) -> Message:
        free = self.setting("class_weight", "absent") is None
        # Labels of other kinds are owed only by a class that says it keeps a list of them.
        labels = LABELS if hasattr(self.solver, "get_params") else []
        return offering(super().describe(), ["class-weights"] * free + labels)

    def penalty_value(self, lam: Expression) -> object:
        return helper(reciprocal)(lam) if self.penalty == "C" else super().penalty_value(lam)

    def _labels(self, request: Message) -> list[Any]:
        if request.get("labels"):
            count = int(np.max(request["y"])) + 1
            return list(as_labels(np.arange(count), **request["labels"]).tolist())
        return list(np.unique(request["y"]).tolist())

    def keywords(self, request: Message) -> Message:
        keywords, asked = super().keywords(request), request.get("class_weights")
        if isinstance(asked, list):
            keywords["class_weight"] = dict(zip(self._labels(request), asked * 10))
        elif asked:
            keywords["class_weight"] = asked
        elif isinstance(keywords.get("class_weight"), dict):  # JSON's keys are text
            given = {float(key): value for key, value in keywords["class_weight"].items()}
            keywords["class_weight"] = given
        return keywords

    def balancing_weights(self, request: Message) -> Any:
        """The weights with which `class_weight="balanced"` counts each class's rows."""
        return None

    def objective(self, fitted: Any, request: Message) -> Message:
        stated = getattr(fitted, "class_weight", None)
        if isinstance(stated, dict):
            return {"class_weights": [stated.get(label, 1.0) for label in self._labels(request)]}
        if stated != "balanced":
            return {}
        classes = np.unique(request["y"], return_inverse=True)[1].ravel()
        totals = np.bincount(classes, self.balancing_weights(request))
        return {"class_weights": totals.mean() / totals}

    def outputs(self, fitted: Any, request: Message) -> dict[str, Expression]:
        outputs = super().outputs(fitted, request)
        if outputs.pop("predictions", None) is not None:
            outputs["predicted_classes"] = helper(predicted_classes)(MODEL, X_NEW, Y)
        if hasattr(fitted, "predict_proba"):
            outputs["predictions"] = helper(probabilities)(MODEL, X_NEW)
        elif hasattr(fitted, "decision_function") and self.model != "logistic":
            outputs["predictions"] = MODEL.decision_function(X_NEW)
        return outputs


class LogisticEstimator(Classifier):
    model = "logistic"


# For a solver with no adapter of its own: that for a function, and that for a class.
BY_MODEL: dict[str, tuple[type[Adapter], type[Adapter]]] = {
    "logistic": (GlmFunction, LogisticEstimator),
    "poisson": (GlmFunction, GlmEstimator),
    "ridge-classifier": (ClassifierFunction, Classifier),
}
