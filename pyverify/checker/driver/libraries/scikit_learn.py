"""scikit-learn's estimators, in the conventions and tolerances that they document."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..adapter import Estimator, Message, parameters, total_weight
from ..containers import SPARSE
from ..expressions import LAM, MODEL, X_NEW, Expression, helper


def elastic_net_penalties(request: Message, ratio: float) -> Message:
    """RSS/(2Σw) + α(ρ‖β‖₁ + (1 − ρ)‖β‖²/2), multiplied by 2Σw."""
    scaled = total_weight(request) * np.asarray(request["lam"])
    return {"lam": scaled * (1 - ratio), **({"l1": 2 * scaled * ratio} if ratio else {})}


class Ridge(Estimator):
    """Its iterative solvers stop at `tol`."""

    classes = ("sklearn.Ridge",)
    model = "ridge"

    def remarks(self, fitted: Any, request: Message) -> Message:
        method = self.setting("solver", "auto")
        if self.setting("positive"):  # L-BFGS-B, which has `tol` for its gradient and its progress
            return {"accuracy": self.setting("tol"), "gradient_tolerance": self.setting("tol")}
        direct = method in ("svd", "cholesky") or (
            method == "auto" and request["container"] not in SPARSE
        )
        # These two test the change over one pass, which can be far smaller than the residual.
        slack = 100 if method in ("sag", "saga") else 1
        return {} if direct else {"accuracy": slack * self.setting("tol", fitted.tol)}


class LinearRegression(Estimator):
    """Least squares of minimum norm; on sparse input, LSQR to `tol`."""

    classes = ("sklearn.LinearRegression",)
    model = "least-squares"
    penalty_names = ()
    minimum_norm = True

    def remarks(self, fitted: Any, request: Message) -> Message:
        return {"accuracy": self.setting("tol", 1e-6)} if request["container"] in SPARSE else {}


class KernelRidge(Estimator):
    classes = ("sklearn.KernelRidge",)
    model = "kernel-ridge"


def three_penalties(lam: float) -> list[float]:
    return [lam, lam * 16, lam / 16]


def at_chosen_penalty(stored: Any, chosen: Any, grid: Any) -> Any:
    place = np.abs(np.subtract.outer(chosen, grid)).argmin(axis=-1)
    return np.choose(place, np.moveaxis(stored, -1, 0))


class RidgeCV(Estimator):
    """Picks λ from a grid, by leave-one-out unless `cv` is set."""

    classes = ("sklearn.RidgeCV",)
    signatures: tuple[tuple[str, ...], ...] = (
        ("alphas", "store_cv_results"),
        ("alphas", "store_cv_values"),
    )
    model = "ridge"
    penalty_forms = ()

    def inspect(self, penalty: str | None) -> None:
        super().inspect(penalty)
        self.store = "cv_results_" if "store_cv_results" in self.defaults else "cv_values_"
        self.leaves_one_out = self.setting("cv") is None
        if self.leaves_one_out and self.setting("store_cv_values") is not True:
            self.options[f"store_{self.store[:-1]}"] = True
        self.grid = self.options.get(self.penalty or "")
        if self.grid is not None:
            self.grid = np.ravel(self.grid).astype(float).tolist()
            self.options[self.penalty or ""] = self.grid[0]

    def penalty_value(self, lam: Expression) -> object:
        return self.grid or helper(three_penalties)(lam)

    def outputs(self, fitted: Any, request: Message) -> dict[str, Expression]:
        outputs = {**super().outputs(fitted, request), "lam": MODEL.alpha_}
        if self.leaves_one_out:
            stored = getattr(MODEL, self.store)
            name = "loo_losses" if self.setting("scoring") is None else "loo_predictions"
            outputs[name] = helper(at_chosen_penalty)(stored, MODEL.alpha_, self.penalty_value(LAM))
        return outputs

    def objective(self, fitted: Any, request: Message) -> Message:
        return {"lam": fitted.alpha_}

    def remarks(self, fitted: Any, request: Message) -> Message:
        scoring = self.setting("scoring")
        # Whether a scorer is given the weights has changed from release to release.
        squared = scoring == "neg_mean_squared_error" and request["weights"] is None
        if self.leaves_one_out and (scoring is None or squared):
            return {"grid": self.grid or three_penalties(request["lam"])}
        return {}


def predictive_variance(model: Any, X_new: Any) -> Any:
    return model.predict(X_new, return_std=True)[1] ** 2


class BayesianRidge(Estimator):
    """Estimates both precisions, so the posterior is checked at the values that it reports."""

    classes = ("sklearn.BayesianRidge",)
    signatures = (("alpha_init", "lambda_init"),)
    model = "ridge"
    penalty_names = ("lambda_init",)
    penalty_forms = ()

    def outputs(self, fitted: Any, request: Message) -> dict[str, Expression]:
        outputs = {**super().outputs(fitted, request), "covariance": MODEL.sigma_}
        if "return_std" in parameters(fitted.predict):
            outputs["predictive_variance"] = helper(predictive_variance)(MODEL, X_NEW)
        return outputs

    def objective(self, fitted: Any, request: Message) -> Message:
        precision = float(fitted.alpha_)
        return {"lam": float(fitted.lambda_) / precision, "noise_variance": 1 / precision}


class ElasticNet(Estimator):
    """ElasticNet and Lasso, which stop at a duality gap of `tol`·‖y‖²."""

    classes = ("sklearn.ElasticNet", "sklearn.Lasso")
    signatures = (("alpha", "l1_ratio"),)
    penalty_forms = ()

    def inspect(self, penalty: str | None) -> None:
        super().inspect(penalty)
        self.ratio = float(self.setting("l1_ratio", 1.0))
        self.model = "lasso" if self.ratio == 1 else "elastic-net"

    def objective(self, fitted: Any, request: Message) -> Message:
        return {"l1": 0.0, **elastic_net_penalties(request, self.ratio)}

    def remarks(self, fitted: Any, request: Message) -> Message:
        return {"accuracy": self.setting("tol", 0.0)}


class Pipeline(Estimator):
    """Judged by its predictions, so only scaling may come before a plain ridge step."""

    classes = ("sklearn.Pipeline",)

    def inspect(self, penalty: str | None) -> None:
        *first, last = (type(step) for _, step in getattr(self.solver, "steps", [("", None)]))
        plain_ridge = last.__name__ in ("Ridge", "LinearRegression")
        if last.__module__.startswith("sklearn.") and not plain_ridge:
            raise ValueError(f"a Pipeline that ends in {last.__name__} has no adapter")
        for kind in first:
            if kind.__name__ not in ("StandardScaler", "str", "NoneType"):
                raise ValueError(f"a Pipeline with a {kind.__name__} solves an unknown objective")
        if last.__name__ == "LinearRegression":
            self.penalty_names = ()
        super().inspect(penalty)
