"""Adapters for libraries' classes, and the choice of the one that suits a solver."""

from __future__ import annotations

import inspect
from typing import Any

from ..adapter import Adapter, Estimator, Function, Message, parameters
from ..responses import BY_MODEL
from . import (
    glum,
    scikit_learn,
    scipy_nnls,
    sklearn_gaussian_process,
    sklearn_glm,
    sklearn_validation,
    statsmodels,
    statsmodels_glm,
)

ADAPTERS: tuple[type[Adapter], ...] = (
    scikit_learn.Ridge,
    scikit_learn.LinearRegression,
    scikit_learn.KernelRidge,
    sklearn_validation.RidgeCV,
    sklearn_validation.BayesianRidge,
    scikit_learn.ElasticNet,
    scikit_learn.Pipeline,
    sklearn_validation.ElasticNetCV,
    sklearn_validation.LassoLars,
    sklearn_validation.RidgeClassifier,
    sklearn_validation.RidgeClassifierCV,
    sklearn_glm.LogisticRegression,
    sklearn_glm.LogisticRegressionCV,
    sklearn_glm.PoissonRegressor,
    sklearn_gaussian_process.GaussianProcessRegressor,
    statsmodels.FitRegularized,
    statsmodels_glm.Glm,
    glum.GeneralizedLinearRegressor,
    glum.GeneralizedLinearRegressorCV,
    scipy_nnls.Nnls,
)


def _short_name(solver: object) -> str:
    package = str(getattr(solver, "__module__", "")).split(".")[0]
    return f"{package}.{getattr(solver, '__name__', '')}"


def _is_ready_made(kind: type) -> bool:
    """Whether it is one of scikit-learn's estimators, and not a base for writing one's own."""
    base = kind.__name__.startswith("_") or inspect.isabstract(kind)
    return kind.__module__.startswith("sklearn.") and hasattr(kind, "fit") and not base


def adapter_for(
    solver: Any, options: Message, penalty: str | None = None, model: str | None = None
) -> Adapter:
    kind = _suited(solver, model)
    return kind(solver, {**kind.options_for.get(model or "", {}), **options}, penalty)


def _suited(solver: Any, model: str | None) -> type[Adapter]:
    """That of the nearest ancestor that has one, or else one that suits the parameters."""
    for_function, for_class = BY_MODEL.get(model or "", (Function, Estimator))
    by_class = {name: adapter for adapter in ADAPTERS for name in adapter.classes}
    if not hasattr(solver, "fit"):
        return by_class.get(_short_name(solver), for_function)
    ancestors = (solver if inspect.isclass(solver) else type(solver)).__mro__
    for kind in ancestors:
        name = _short_name(kind)
        if name in by_class:
            return by_class[name]
        if _is_ready_made(kind):
            if model:
                return for_class
            known = ", ".join(n.split(".")[1] for n in by_class if n.startswith("sklearn."))
            raise ValueError(
                f"scikit-learn's {kind.__name__} has no adapter, so its objective is not known. "
                f"These have one: {known}. If it solves one of our models, name that with --model"
            )
    taken = {name for kind in ancestors for name in parameters(vars(kind).get("__init__", len))}
    suited = (a for a in ADAPTERS if any(taken.issuperset(names) for names in a.signatures))
    return for_class if model in BY_MODEL else next(suited, Estimator)


def objective_of(fitted: Any, y: Any, weights: Any = None) -> Message:
    """The model, `intercept` and the plain penalties of an estimator that was fitted to y."""
    adapter = adapter_for(fitted, {})
    lam = adapter.setting(adapter.penalty) if adapter.penalty else 0.0
    intercept = adapter.setting(adapter.intercept) if adapter.intercept else None
    own = adapter.objective(fitted, {"y": y, "weights": weights, "lam": lam})
    return {"model": adapter.model, "intercept": intercept, "lam": lam, **own}
