"""scikit-learn's logistic and Poisson regression, with the rule at which each solver stops."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..adapter import Message, find, parameters, total_weight
from ..expressions import Expression, helper
from ..responses import GlmEstimator, LogisticEstimator, offering, reciprocal
from .scikit_learn import three_penalties


class LogisticRegression(LogisticEstimator):
    """Σ wᵢ·loss + α‖β‖²/2, where α is 1/C until 1.10. liblinear penalises the intercept too."""

    classes: tuple[str, ...] = ("sklearn.LogisticRegression",)
    penalty_forms: tuple[str, ...] = ("zero-penalty",)

    def setting(self, name: str, default: Any = None) -> Any:
        """A parameter that is on its way out has the value "deprecated" until it is set."""
        value = super().setting(name, default)
        return default if isinstance(value, str) and value == "deprecated" else value

    def inspect(self, penalty: str | None) -> None:
        super().inspect(penalty)
        if penalty is None and self.penalty and self.setting(self.penalty) is None:
            self.penalty = find(("alpha", "alphas"), self.defaults)
        self.intercept_scaling = self.setting("intercept_scaling", 1.0)
        kind, self.method = self.setting("penalty", "deprecated"), self.setting("solver")
        ratios = self.setting("l1_ratio", self.setting("l1_ratios"))
        mixed = kind == "deprecated" and not isinstance(ratios, str) and np.any(ratios)
        if kind in ("l1", "elasticnet") or mixed:
            raise ValueError("no model covers logistic regression with an L1 penalty")
        self.unpenalised = kind in (None, "none")
        if self.unpenalised:
            self.penalty = None
        self.scheme = self.setting("multi_class", "auto")
        if self.scheme == "multinomial":
            raise ValueError('leave multi_class unset: "multinomial" halves the λ of two classes')

    def describe(self) -> Message:
        multinomial = self.method != "liblinear" and self.scheme != "ovr"
        # Where multi_class is still an option, newton-cholesky may fit one class against the rest.
        multinomial &= not (self.method == "newton-cholesky" and "multi_class" in self.defaults)
        without = ("zero-penalty",) * (self.method == "liblinear")
        return offering(super().describe(), ["many-classes"] * multinomial, without=without)

    def balancing_weights(self, request: Message) -> Any:
        from sklearn.utils import compute_class_weight

        return request["weights"] if "sample_weight" in parameters(compute_class_weight) else None

    def penalty_used(self, fitted: Any) -> float:
        return float(fitted.alpha) if self.penalty == "alpha" else reciprocal(float(fitted.C))

    def objective(self, fitted: Any, request: Message) -> Message:
        lam = 0.0 if self.unpenalised else self.penalty_used(fitted)
        stated = {**super().objective(fitted, request), "lam": lam}
        if self.method == "liblinear" and fitted.fit_intercept:
            stated["intercept_lam"] = lam / self.intercept_scaling**2
        return stated

    def remarks(self, fitted: Any, request: Message) -> Message:
        tol, y = self.setting("tol"), np.asarray(request["y"], int)
        w = np.ones(len(y)) if request["weights"] is None else np.asarray(request["weights"], float)
        w = (
            w
            * np.asarray(
                self.objective(fitted, request).get("class_weights", np.ones(y.max() + 1))
            )[y]
        )
        if self.method in ("sag", "saga"):
            # They test the change over one pass, which can be far smaller than the gradient.
            return {"accuracy": 100 * tol}
        if self.method != "liblinear":
            return {"gradient_tolerance": tol * w.sum()}  # on the mean loss
        if self.setting("dual"):
            return {"accuracy": 100 * tol}
        # LIBLINEAR stops once the gradient's length has fallen to tol times that at 0, or less.
        design = np.column_stack([request["X"], np.full(len(y), self.intercept_scaling)])
        return {"gradient_tolerance": tol * np.linalg.norm((w * (y - 0.5)) @ design)}


class LogisticRegressionCV(LogisticRegression):
    """Only its refit is judged, at the C that it chose."""

    classes = ("sklearn.LogisticRegressionCV",)
    penalty_names = ("Cs", "alphas")
    penalty_forms = ()

    def inspect(self, penalty: str | None) -> None:
        super().inspect(penalty)
        if not self.setting("refit"):
            raise ValueError("without a refit it averages the folds' fits, which minimises nothing")
        self.grid = self.options.get(str(self.penalty))
        if self.grid is not None:
            self.options[str(self.penalty)] = 1.0

    def describe(self) -> Message:
        return {**super().describe(), "least": [4 * (self.setting("cv") or 5), 1]}

    def remarks(self, fitted: Any, request: Message) -> Message:
        return {**super().remarks(fitted, request), "unjudged": "the scores, and the choice of C"}

    def penalty_value(self, lam: Expression) -> object:
        if self.grid is not None:
            return self.grid
        return helper(three_penalties)(helper(reciprocal)(lam) if self.penalty == "Cs" else lam)

    def penalty_used(self, fitted: Any) -> float:
        if hasattr(fitted, "alpha_"):
            return float(fitted.alpha_)
        return reciprocal(float(np.ravel(fitted.C_)[0]))


class PoissonRegressor(GlmEstimator):
    """The mean of half the deviance + α‖β‖²/2. It stops at a gradient within `tol`."""

    classes = ("sklearn.PoissonRegressor",)
    model = "poisson"
    penalty_forms = ("zero-penalty",)

    def objective(self, fitted: Any, request: Message) -> Message:
        return {"lam": total_weight(request) * request["lam"]}

    def remarks(self, fitted: Any, request: Message) -> Message:
        return {"gradient_tolerance": total_weight(request) * self.setting("tol")}
