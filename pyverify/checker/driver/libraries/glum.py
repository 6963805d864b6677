"""glum: the mean of half the deviance + α(ρ‖β‖₁ + (1 − ρ)‖β‖²/2), for three of its families."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..adapter import Message, total_weight
from ..expressions import MODEL, WEIGHTS, Expression, Statement, Y, helper
from ..folds import (
    elastic_net_candidates,
    for_folds,
    require_weight_in_each_fold,
    times_total_weight,
    validation,
)
from ..responses import GlmEstimator, offering
from .scikit_learn import elastic_net_penalties, three_penalties
from .sklearn_validation import first

# Each family's model, its canonical link, and its scorer with the factor from the deviance.
FAMILIES = {
    "normal": ("ridge", "identity", "neg_mean_squared_error", -1.0),
    "binomial": ("logistic", "logit", "neg_log_loss", -0.5),
    "poisson": ("poisson", "log", "neg_mean_poisson_deviance", -1.0),
}
OTHER_OBJECTIVES = (
    *("P1", "P2", "lower_bounds", "upper_bounds", "A_ineq", "monotonic_constraints", "formula"),
    "alpha_search",
)


def _name(choice: object, suffix: str) -> str:
    """Of a family or a link, given by name or as an object."""
    name = choice if isinstance(choice, str) else type(choice).__name__.replace(suffix, "").lower()
    return name.replace("gaussian", "normal")


class GeneralizedLinearRegressor(GlmEstimator):
    classes: tuple[str, ...] = ("glum.GeneralizedLinearRegressor",)
    options_for: Mapping[str, Message] = {
        "logistic": {"family": "binomial"},
        "poisson": {"family": "poisson"},
    }
    penalty_forms: tuple[str, ...] = ("zero-penalty",)

    def __init__(self, solver: Any, options: Message, penalty: str | None = None) -> None:
        super().__init__(solver, options, penalty)
        self.tolerance = "gradient_tol"

    def inspect(self, penalty: str | None) -> None:
        super().inspect(penalty)
        self.family = _name(self.setting("family"), "Distribution")
        self.ratios = np.ravel(self.setting("l1_ratio")).astype(float)
        if self.family not in FAMILIES:
            raise ValueError(
                f"no model covers the family {self.family}, only {', '.join(FAMILIES)}"
            )
        self.model, link = FAMILIES[self.family][:2]
        if _name(self.setting("link"), "Link") not in ("auto", link):
            raise ValueError(f"no model covers the {self.family} family without the {link} link")
        for name in OTHER_OBJECTIVES:
            value = self.setting(name)
            if not (value is None or value is False or str(value) == "identity"):
                raise ValueError(f"no model covers the objective that {name} makes")
        if self.ratios.any():
            if self.family != "normal" or self.setting("scale_predictors"):
                raise ValueError("an L1 penalty is covered only for the normal family, unscaled")
            self.model = "lasso" if (self.ratios == 1).all() else "elastic-net"

    def describe(self) -> Message:
        convention = "standardized" if self.setting("scale_predictors") else None
        return {**super().describe(), "convention": convention}

    def objective(self, fitted: Any, request: Message) -> Message:
        alpha = getattr(fitted, "alpha_", request["lam"] or 0.0)
        stated = elastic_net_penalties({**request, "lam": alpha}, self._ratio(fitted))
        return {"l1": 0.0, **stated} if self.ratios.any() else stated

    def _ratio(self, fitted: Any) -> float:
        return float(getattr(fitted, "l1_ratio_", self.ratios[0]))

    def remarks(self, fitted: Any, request: Message) -> Message:
        """`gradient_tol` is documented for the gradient, and applied to that in scaled columns."""
        usual = 1e-8 if self.setting("solver") == "trust-constr" else 1e-4
        tol, w = self.setting("gradient_tol") or usual, request["weights"]
        data = np.column_stack([request["X"], request["y"]]).astype(float)
        means = np.average(data, axis=0, weights=w)
        deviations = np.sqrt(np.average((data - means) ** 2, axis=0, weights=w))
        sizes = np.maximum(deviations + np.abs(means), 1)[:-1]
        remarks = {"gradient_tolerance": tol * total_weight(request) * sizes}
        if self.family != "normal":
            return {**remarks, "accuracy": self.setting("step_size_tol")}
        if getattr(fitted, "_solver", None) == "closed-form":
            return {}
        # As a share of the gradient at 0, which is smaller where the data are.
        smallest = np.min(deviations[:-1], initial=1.0, where=deviations[:-1] > 0)
        return {**remarks, "accuracy": 10 * tol / min(max(smallest * deviations[-1], tol), 1)}


def scores_by_fold(deviances: Any, factor: float) -> Any:
    """A row for each candidate, and a column for each fold."""
    return factor * np.reshape(deviances, (len(deviances), -1)).T


class GeneralizedLinearRegressorCV(GeneralizedLinearRegressor):
    """It is left to make a lasso's grid; a ridge grid is given, since λ should vary."""

    classes = ("glum.GeneralizedLinearRegressorCV",)
    penalty_names = ("alphas",)
    penalty_forms = ()

    def inspect(self, penalty: str | None) -> None:
        super().inspect(penalty)
        if self.ratios.any() or self.setting("alphas") is not None:
            self.penalty = None

    def describe(self) -> Message:
        return {**offering(super().describe(), []), **for_folds(self.setting("cv"))}

    def penalty_value(self, lam: Expression) -> object:
        return helper(three_penalties)(lam)

    def prepare(self, request: Message) -> list[Statement]:
        require_weight_in_each_fold(self.setting("cv"), request)
        return super().prepare(request)

    def outputs(self, fitted: Any, request: Message) -> dict[str, Expression]:
        outputs, plain = super().outputs(fitted, request), helper(times_total_weight)
        outputs["lam"] = plain(MODEL.alpha_, Y, WEIGHTS, 1 - self._ratio(fitted))
        outputs["fold_scores"] = helper(scores_by_fold)(
            MODEL.deviance_path_, FAMILIES[self.family][3]
        )
        if self.ratios.any():
            outputs["l1"] = plain(MODEL.alpha_, Y, WEIGHTS, 2 * self._ratio(fitted))
        if self.ratios[0] and self.setting("alphas") is None:
            outputs["grid_top"] = plain(
                helper(first)(MODEL.alphas_), Y, WEIGHTS, 2 * float(self.ratios[0])
            )
        return outputs

    def remarks(self, fitted: Any, request: Message) -> Message:
        grid = elastic_net_candidates(fitted.alphas_, self.ratios, request)
        plan = validation(self.setting("cv"), request, FAMILIES[self.family][2], grid)
        return {**super().remarks(fitted, request), **plan}
