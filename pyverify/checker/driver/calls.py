"""The lines of Python that call a plain function or a scikit-learn-style class.

They may use np, copy, solver, options, X, y, lam, weights, intercept and X_new, and they leave
the fit in `model`.
"""

from __future__ import annotations

import inspect
from collections.abc import Iterable, Mapping
from typing import Any, Dict

import numpy as np

Request = Dict[str, Any]

PENALTY_NAMES = (
    *("alpha", "lam", "lambda_", "lmbda", "lamb", "lambd", "l2", "l2_penalty", "reg_lambda"),
    *("ridge", "reg", "regularization", "alphas", "lams", "lambdas", "penalty"),
)
INTERCEPT_NAMES = ("fit_intercept", "intercept")
WEIGHT_NAMES = ("sample_weight", "weights", "sample_weights", "weight", "w")
QUANTITIES = (
    *("coef", "intercept", "predictions", "dual_coef", "loo_predictions", "loo_losses"),
    *("covariance", "predictive_variance", "noise_variance", "lam", "grid", "l1", "accuracy"),
)


def _both(template: str) -> str:
    return f"X, X_new = {template.format('X')}, {template.format('X_new')}"


CONTAINERS = {
    "array": [],
    **{
        name: ["from scipy import sparse", _both(f"sparse.{name}_array({{}})")]
        for name in ("csr", "csc", "coo")
    },
    "column-major": [_both("np.asfortranarray({})"), "y = np.asfortranarray(y)"],
    "strided": [_both("np.repeat({}, 2, axis=1)[:, ::2]"), "y = np.repeat(y, 2, axis=0)[::2]"],
    "reversed": [_both("{}[::-1, ::-1].copy()[::-1, ::-1]"), "y = y[::-1].copy()[::-1]"],
    "read-only": ["X.flags.writeable = y.flags.writeable = X_new.flags.writeable = False"],
    "list": ["X, y, X_new = X.tolist(), y.tolist(), X_new.tolist()"],
    "frame": [
        "import pandas as pd",
        "labels = [f'x{j}' for j in range(X.shape[1], 0, -1)]",
        _both("pd.DataFrame({0}, columns=labels, index=range(len({0}), 0, -1))"),
        "y = (pd.Series if y.ndim == 1 else pd.DataFrame)(y, index=X.index)",
    ],
}


def parameters(function: Any) -> dict[str, inspect.Parameter]:
    """The named parameters; for a class that forwards **kwargs, its bases' too."""
    found: dict[str, inspect.Parameter] = {}
    for owner in function.__mro__[:-1] if inspect.isclass(function) else [function]:
        listed = inspect.signature(owner).parameters.values()
        found.update((p.name, p) for p in listed if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL))
        if not any(p.kind == p.VAR_KEYWORD for p in listed):
            break
    return found


def find(wanted: Iterable[str], names: Iterable[str]) -> str | None:
    """The first wanted name that is there, by itself or as a pipeline step's `step__name`."""
    return next((name for w in wanted for name in names if name.split("__")[-1] == w), None)


def attributes(model: Any, **candidates: tuple[str, ...]) -> dict[str, str]:
    found = {key: [n for n in names if hasattr(model, n)] for key, names in candidates.items()}
    reads = {quantity: f"model.{names[0]}" for quantity, names in found.items() if names}
    if hasattr(model, "predict"):
        reads["predictions"] = "model.predict(X_new)"
    return reads


class Adapter:
    """What every way of calling a solver shares."""

    penalty: str | None = None
    intercept: str | None = None
    weights: str | None = None
    # What is worth a probe; what fails its probe is not tested.
    tries: tuple[str, ...] = ("per-column", "per-target", "zero-penalty")
    minimum_norm = False

    def __init__(self, solver: Any, options: dict[str, Any], penalty: str | None) -> None:
        self.solver, self.options = solver, dict(options)
        self.defaults: dict[str, Any] = {}
        self.inspect(penalty)
        self.pins = {
            key: self.options.pop(name)
            for key, name in (("lam", self.penalty), ("intercept", self.intercept))
            if name in self.options
        }
        self.may_overwrite = self.setting("copy_X", True) is False

    def inspect(self, penalty: str | None) -> None:
        """Find the names of λ, the intercept option and the weights."""
        raise NotImplementedError

    def setting(self, name: str, default: Any = None) -> Any:
        return self.options.get(name, self.defaults.get(name, default))

    def kernel(self) -> dict[str, Any]:
        """The reply's entry for a kernel that is named as in scikit-learn's pairwise metrics."""
        if self.setting("kernel") is None:
            return {}
        given = {key: self.setting(key) for key in ("gamma", "degree", "coef0")}
        kernel = {key: value for key, value in given.items() if value is not None}
        kernel = kernel or self.setting("kernel_params") or {}
        return {"kernel": {**kernel, "name": str(self.setting("kernel"))}}

    def describe(self) -> dict[str, Any]:
        named = [name for name in ("intercept", "weights") if getattr(self, name)]
        forms = ["many-targets", "integer", "float32", "refit", *CONTAINERS]
        folds = self.setting("cv")
        return {
            **self.kernel(),
            "least": [2 * folds if isinstance(folds, int) else 1, 1],
            "takes": [*named, *self.tries, *forms],
            "pins": self.pins if self.penalty else {**self.pins, "lam": 0.0},
            "options": repr(self.options),
            "minimum_norm": self.minimum_norm,
        }

    def call(self, X: str, y: str, lam: str, weights: str | None) -> list[str]:
        """The lines that fit these expressions."""
        raise NotImplementedError

    def prepare(self, request: Request) -> list[str]:
        """The lines of an earlier fit, which must leave no trace on the next."""
        weights = None if request["weights"] is None else "weights"
        if request["refit"] == "other-data":
            return self.call("X[::-1] * 2", "y * 3", "lam", weights)
        if request["refit"] == "other-shape":
            narrower = len(request["X"][0]) > 1 and not np.ndim(request["lam"])
            X = "np.vstack([X, X])" + "[:, 1:]" * narrower
            return self.call(X, "np.concatenate([y, y])", "lam", weights and "np.tile(weights, 2)")
        if request["refit"] == "other-penalty":
            return self.call("X", "y", "lam * 4", weights)
        if request["refit"] == "other-weights":
            return self.call("X", "y", "lam", self.weights and "1.0 + np.arange(len(y)) % 3")
        if request["refit"] == "same-buffers":
            (fit,) = self.call("X", "y", "lam", weights)
            return ["X *= -1", "try:", f"    {fit}", "finally:", "    X *= -1"]
        return []

    def fit(self, request: Request) -> list[str]:
        return self.call("X", "y", "lam", None if request["weights"] is None else "weights")

    def reads(self, model: Any, request: Request) -> dict[str, str]:
        """An expression for each quantity that the fit exposes."""
        return attributes(
            model,
            coef=("coef_", "coef", "coefficients"),
            intercept=("intercept_", "intercept"),
            dual_coef=("dual_coef_", "dual_coef"),
        )

    def remarks(self, model: Any, request: Request) -> dict[str, Any]:
        """Further entries of the reply: `accuracy` or `warning`."""
        return {}


class Function(Adapter):
    """f(X, y, lam), which returns coefficients, (coef, intercept), a mapping or a fit object."""

    def inspect(self, penalty: str | None) -> None:
        if not callable(self.solver):
            raise TypeError("a solver is a function, or a class or instance with a fit method")
        listed = parameters(self.solver)
        names = list(listed)
        self.defaults = {n: p.default for n, p in listed.items() if p.default is not p.empty}
        self.intercept, self.weights = find(INTERCEPT_NAMES, names), find(WEIGHT_NAMES, names[2:])
        self.new_rows = "X_new" in names
        others = [n for n in names[2:] if n not in (self.intercept, self.weights, "X_new")]
        self.penalty = penalty or (others[0] if others else None if len(names) > 1 else "lam")
        if penalty == "none":
            self.penalty = None
        self.by_name = self.penalty in listed and (
            names[2:3] != [self.penalty] or listed[names[2]].kind == inspect.Parameter.KEYWORD_ONLY
        )
        # A call that cannot be made is the user's to mend, and no fault of the solver.
        given = {n: 0 for n in (*self.options, self.intercept) if n and n != self.penalty}
        if self.weights:
            given[self.weights] = 0
            self.always_weighted = listed[self.weights].default is inspect.Parameter.empty
        if self.new_rows:
            given["X_new"] = 0
        if self.penalty and self.by_name:
            given[self.penalty] = 0
        positional = 3 if self.penalty and not self.by_name else 2
        inspect.signature(self.solver).bind(*range(positional), **given)

    def describe(self) -> dict[str, Any]:
        return {**super().describe(), "function": True}

    def call(self, X: str, y: str, lam: str, weights: str | None) -> list[str]:
        arguments = [X, y]
        if self.penalty:
            arguments.append(f"{self.penalty}={lam}" if self.by_name else lam)
        if self.intercept:
            arguments.append(f"{self.intercept}=intercept")
        if self.weights and (weights or self.always_weighted):
            arguments.append(f"{self.weights}={weights or 'np.ones(len(y))'}")
        if self.new_rows:
            arguments.append(f"X_new={'X_new' if X == 'X' else X}")
        return [f"model = solver({', '.join(arguments)}, **options)"]

    def reads(self, model: Any, request: Request) -> dict[str, str]:
        if isinstance(model, Mapping):
            return {key: f"model[{key!r}]" for key in QUANTITIES if key in model}
        reads = super().reads(model, request)
        if reads:
            return reads
        if isinstance(model, (tuple, list)) and len(model) == 2:
            depth = 0 if isinstance(model, tuple) else np.ndim(model[1])
            if np.ndim(model[0]) > depth:
                return {"coef": "model[0]", "intercept": "model[1]"}
        return {"coef": "model"}

    def remarks(self, model: Any, request: Request) -> dict[str, Any]:
        keys = ("kernel", "warning") if isinstance(model, Mapping) else ()
        return {key: model[key] for key in keys if key in model}


class Estimator(Adapter):
    """A class or an instance with fit(X, y), whose λ is a parameter."""

    penalty_names: tuple[str, ...] = PENALTY_NAMES

    def inspect(self, penalty: str | None) -> None:
        solver = self.solver
        if inspect.isclass(solver):
            listed = parameters(solver).items()
            self.defaults = {name: parameter.default for name, parameter in listed}
        else:
            self.defaults = solver.get_params() if hasattr(solver, "get_params") else vars(solver)
        self.intercept = find(INTERCEPT_NAMES, self.defaults)
        self.weights = find(WEIGHT_NAMES, parameters(solver.fit))
        self.penalty = None if penalty == "none" else penalty
        if penalty is None and self.penalty_names:
            self.penalty = find(self.penalty_names, self.defaults)
            if not self.penalty and set(self.defaults) - {self.intercept}:
                raise ValueError(
                    f"which of {', '.join(self.defaults)} is λ? Name it with --penalty, "
                    "or say --penalty none for least squares"
                )
        if self.setting("positive") is True:
            raise ValueError("no claim covers fits that are constrained to be positive")
        for name in (*self.options, self.penalty):
            if name and name not in self.defaults:
                raise ValueError(f"no parameter is called {name}, only {', '.join(self.defaults)}")

    def penalty_value(self, lam: str) -> str:
        return f"[{lam}]" if self.penalty in ("alphas", "lams", "lambdas") else lam

    def prepare(self, request: Request) -> list[str]:
        chosen = {self.penalty: self.penalty_value("lam"), self.intercept: "intercept"}
        keywords = "".join(f"{name}={value}, " for name, value in chosen.items() if name)
        if inspect.isclass(self.solver):
            lines = [f"model = solver({keywords}**options)"]
        else:
            update = (
                "model.set_params" if hasattr(self.solver, "set_params") else "vars(model).update"
            )
            lines = ["model = copy.deepcopy(solver)", f"{update}({keywords}**options)"]
        return lines + super().prepare(request)

    def call(self, X: str, y: str, lam: str, weights: str | None) -> list[str]:
        fit = f"model.fit({X}, {y}{f', {self.weights}={weights}' if weights else ''})"
        if lam == "lam" or not (self.penalty and hasattr(self.solver, "set_params")):
            return [fit]
        change, restore = (
            f"model.set_params({self.penalty}={self.penalty_value(v)})" for v in (lam, "lam")
        )
        return [change, fit, restore]

    def reads(self, model: Any, request: Request) -> dict[str, str]:
        reads = super().reads(model, request)
        if reads.get("intercept") == f"model.{self.intercept}":
            del reads["intercept"]  # that is the option, not the fitted value
        return reads
