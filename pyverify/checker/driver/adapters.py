"""Adapters for estimators whose documented conventions differ from the plain ones."""

from __future__ import annotations

import inspect
from typing import Any

import numpy as np

from .calls import Adapter, Estimator, Function, Request, parameters

SPARSE = ("csr", "csc", "coo")
TOTAL_WEIGHT = "(len(y) if weights is None else np.sum(weights, dtype=float))"


def _elastic_net(ratio: float) -> dict[str, str]:
    """RSS/(2Σw) + α(ρ‖β‖₁ + (1 − ρ)‖β‖²/2), multiplied by 2Σw."""
    ridge = {"lam": f"{TOTAL_WEIGHT} * lam * {1 - ratio!r}"}
    return {**ridge, "l1": f"2 * {TOTAL_WEIGHT} * lam * {ratio!r}"}


class Ridge(Estimator):
    """scikit-learn's Ridge, whose iterative solvers stop at `tol`."""

    def remarks(self, model: Any, request: Request) -> dict[str, Any]:
        method = self.setting("solver", "auto")
        direct = method in ("svd", "cholesky") or (
            method == "auto" and request["container"] not in SPARSE
        )
        # These two test the change over one pass, which can be far smaller than the residual.
        slack = 100 if method in ("sag", "saga") else 1
        return {} if direct else {"accuracy": slack * model.tol}


class LinearRegression(Estimator):
    """Least squares of minimum norm; on sparse input, LSQR to `tol`."""

    penalty_names = ()
    minimum_norm = True

    def remarks(self, model: Any, request: Request) -> dict[str, Any]:
        return {"accuracy": self.setting("tol", 1e-6)} if request["container"] in SPARSE else {}


class RidgeCV(Estimator):
    """Picks λ from a grid, by leave-one-out unless `cv` is set."""

    tries = ()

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

    def penalty_value(self, lam: str) -> str:
        return repr(self.grid) if self.grid else f"[{lam}, {lam} * 16, {lam} / 16]"

    def reads(self, model: Any, request: Request) -> dict[str, str]:
        reads = {**super().reads(model, request), "lam": "model.alpha_"}
        if not self.leaves_one_out:
            return reads
        grid, scoring = self.penalty_value("lam"), self.setting("scoring")
        chosen = f"np.abs(np.subtract.outer(model.alpha_, {grid})).argmin(axis=-1)"
        stored = f"np.choose({chosen}, np.moveaxis(model.{self.store}, -1, 0))"
        reads["loo_losses" if scoring is None else "loo_predictions"] = stored
        # Whether a scorer is given the weights has changed from release to release.
        if scoring is None or (scoring == "neg_mean_squared_error" and request["weights"] is None):
            reads["grid"] = grid
        return reads


class BayesianRidge(Estimator):
    """Estimates both precisions, so the posterior is checked at the values that it reports."""

    penalty_names = ("lambda_init",)
    tries = ()

    def reads(self, model: Any, request: Request) -> dict[str, str]:
        reads = super().reads(model, request)
        if "return_std" in parameters(model.predict):
            reads["predictive_variance"] = "model.predict(X_new, return_std=True)[1] ** 2"
        return {
            **reads,
            "lam": "float(model.lambda_) / float(model.alpha_)",
            "noise_variance": "1 / float(model.alpha_)",
            "covariance": "model.sigma_",
        }


class ElasticNet(Estimator):
    """scikit-learn's ElasticNet and Lasso, which stop at a duality gap of `tol`·‖y‖²."""

    tries = ()

    def reads(self, model: Any, request: Request) -> dict[str, str]:
        reads = {**super().reads(model, request), **_elastic_net(self.setting("l1_ratio", 1.0))}
        return {**reads, "accuracy": repr(self.setting("tol", 0.0))}


class FitRegularized(Adapter):
    """statsmodels' OLS and WLS; the options go to `fit_regularized`."""

    def inspect(self, penalty: str | None) -> None:
        self.penalty = "alpha"
        self.weights = "weights" if "weights" in parameters(self.solver.__init__) else None
        self.ratio = float(self.setting("L1_wt", 1.0))
        self.tries = () if self.ratio else ("per-column", "zero-penalty")

    def call(self, X: str, y: str, lam: str, weights: str | None) -> list[str]:
        data = f"{y}, {X}, weights={weights}" if weights else f"{y}, {X}"
        return [f"model = solver({data}).fit_regularized(alpha={lam}, **options)"]

    def reads(self, model: Any, request: Request) -> dict[str, str]:
        reads = {"coef": "model.params", **_elastic_net(self.ratio)}
        if self.ratio:
            return {**reads, "accuracy": repr(self.setting("cnvrg_tol", 1e-10))}
        return {key: reads[key] for key in ("coef", "lam")}

    def remarks(self, model: Any, request: Request) -> dict[str, Any]:
        return {} if getattr(model, "converged", True) else {"warning": "converged is False"}


# An adapter suits a class that has, or inherits from one that has, this package and name ...
BY_ANCESTOR = {
    ("sklearn", "Ridge"): Ridge,
    ("sklearn", "LinearRegression"): LinearRegression,
    ("statsmodels", "WLS"): FitRegularized,
}
# ... or these parameters, in whichever package.
BY_PARAMETERS = {
    ("alphas", "store_cv_results"): RidgeCV,
    ("alphas", "store_cv_values"): RidgeCV,
    ("alpha_init", "lambda_init"): BayesianRidge,
    ("alpha", "l1_ratio"): ElasticNet,
}


def adapter_for(solver: Any, options: dict[str, Any], penalty: str | None) -> Adapter:
    if not hasattr(solver, "fit"):
        return Function(solver, options, penalty)
    kind = solver if inspect.isclass(solver) else type(solver)
    ancestors = [(base.__module__.split(".")[0], base.__name__) for base in kind.__mro__]
    suited: list[type[Adapter]] = [BY_ANCESTOR[key] for key in ancestors if key in BY_ANCESTOR]
    taken = {name for base in kind.__mro__ for name in parameters(base.__init__)}  # type: ignore[misc]
    suited += [adapter for names, adapter in BY_PARAMETERS.items() if set(names) <= taken]
    return (suited[0] if suited else Estimator)(solver, options, penalty)
