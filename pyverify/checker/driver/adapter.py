"""How to call a solver, what to read from its fit, and which objective that fit is for."""

from __future__ import annotations

import contextlib
import copy
import inspect
from collections.abc import Iterable, Mapping
from typing import Any, Dict

import numpy as np

from .containers import LAYOUTS, SPARSE, conversion
from .expressions import (
    INTERCEPT,
    LAM,
    MODEL,
    SOLVER,
    WEIGHTS,
    X_NEW,
    Expression,
    Statement,
    X,
    Y,
    assign,
    helper,
    variable,
)
from .refits import REFITS

Message = Dict[str, Any]

PENALTY_NAMES = (
    *("alpha", "lam", "lambda_", "lmbda", "lamb", "lambd", "l2", "l2_penalty", "reg_lambda"),
    *("ridge", "reg", "regularization", "alphas", "lams", "lambdas", "penalty"),
)
INTERCEPT_NAMES = ("fit_intercept", "intercept")
WEIGHT_NAMES = ("sample_weight", "weights", "sample_weights", "weight", "w")
TOLERANCE_NAMES = ("tol", "tolerance", "rtol", "cnvrg_tol")
ITERATION_NAMES = ("max_iter", "maxiter")
TIGHTEST, MOST_ITERATIONS = 1e-14, 100_000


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


def total_weight(request: Message) -> float:
    weights = request["weights"]
    return float(len(request["y"]) if weights is None else np.sum(weights, dtype=float))


class Adapter:
    """What every way of calling a solver shares. A subclass overrides what its library changes."""

    # The classes or functions that it suits, as "package.name"; and sets of parameters that do.
    classes: tuple[str, ...] = ()
    signatures: tuple[tuple[str, ...], ...] = ()
    # The model that the solver documents. If None, its first answer shows which.
    model: str | None = None
    # The options that make it solve a model, if it can solve several.
    options_for: Mapping[str, Message] = {}
    minimum_norm = False
    # The forms of λ that are worth a probe.
    penalty_forms: tuple[str, ...] = ("per-column", "per-target", "zero-penalty")
    # The names of the solver's parameters, if it has them.
    penalty: str | None = None
    intercept: str | None = None
    weights: str | None = None

    def __init__(self, solver: Any, options: Message, penalty: str | None = None) -> None:
        self.solver, self.options = solver, dict(options)
        self.defaults: Message = {}
        self.inspect(penalty)
        if self.setting("positive") is True:
            self.model = "nonnegative"
        self.fixed = {
            key: self.options.pop(name)
            for key, name in (("lam", self.penalty), ("intercept", self.intercept))
            if name in self.options
        }
        self.may_overwrite = self.setting("copy_X", True) is False
        self.tolerance = find(TOLERANCE_NAMES, self.defaults)
        self.precomputed = self.setting("kernel") == "precomputed"

    def inspect(self, penalty: str | None) -> None:
        """Find the defaults, and the names of λ, the intercept option and the weights."""
        raise NotImplementedError

    def setting(self, name: str, default: Any = None) -> Any:
        return self.options.get(name, self.defaults.get(name, default))

    def promises(self) -> list[str]:
        """The capabilities that the solver declares, on which an unintended error is a fault."""
        return ["weights"] if self.weights else []

    def describe(self) -> Message:
        takes = [name for name in ("intercept", "weights") if getattr(self, name)]
        takes += [*self.penalty_forms, "many-targets", "float32"]
        if not self.precomputed:
            takes += ["integer", "small-integer", "bool", "refit", *SPARSE, *LAYOUTS]
            if not ("kernel" in self.defaults and self.setting("kernel") == "linear"):
                takes.remove("precomputed")
        folds = self.setting("cv")
        return {
            "model": self.model,
            "least": [2 * folds if isinstance(folds, int) else 1, 1],
            "takes": takes,
            "promises": self.promises(),
            "fixed": self.fixed if self.penalty else {**self.fixed, "lam": 0.0},
            "penalised": bool(self.penalty),
            "tolerance": self.tolerance,
            "minimum_norm": self.minimum_norm,
        }

    def keywords(self, request: Message) -> Message:
        """The user's options, and those that this request changes."""
        keywords = dict(self.options)
        if request["container"] == "precomputed":
            keywords["kernel"] = "precomputed"
        if request.get("tighten") and self.tolerance:
            keywords[self.tolerance] = TIGHTEST
            limit = find(ITERATION_NAMES, self.defaults)
            keywords.update({limit: MOST_ITERATIONS} if limit else {})
        return keywords

    def create(self, request: Message) -> list[Statement]:
        """What comes before any fit."""
        return []

    def call(
        self,
        request: Message,
        X: Expression,
        y: Expression,
        lam: Expression,
        weights: Expression | None,
    ) -> list[Statement]:
        """What fits these inputs, and leaves the fit in `model`."""
        raise NotImplementedError

    def prepare(self, request: Message) -> list[Statement]:
        """All that comes before the fit that is judged."""
        statements, refit = self.create(request), request["refit"]
        if refit:
            weights = None if request["weights"] is None else WEIGHTS
            inputs = helper(REFITS[refit])(X, Y, LAM, weights)
            weighted = weights is not None or (self.weights and refit == "other-weights")
            statements.append(assign("X0, y0, lam0, weights0", inputs))
            X0, y0, lam0, weights0 = map(variable, ("X0", "y0", "lam0", "weights0"))
            lam0 = lam0 if refit == "other-penalty" else LAM
            statements += self.call(request, X0, y0, lam0, weights0 if weighted else None)
            statements += [inputs] if refit == "same-buffers" else []
        return statements + conversion("precomputed" if self.precomputed else request["container"])

    def fit(self, request: Message) -> list[Statement]:
        return self.call(request, X, Y, LAM, None if request["weights"] is None else WEIGHTS)

    def outputs(self, fitted: Any, request: Message) -> dict[str, Expression]:
        """An expression for each quantity that the fit exposes."""
        spellings = {
            "coef": ("coef_", "coef", "coefficients"),
            "intercept": ("intercept_", "intercept"),
            "dual_coef": ("dual_coef_", "dual_coef"),
        }
        found = {key: [n for n in names if hasattr(fitted, n)] for key, names in spellings.items()}
        outputs = {key: getattr(MODEL, names[0]) for key, names in found.items() if names}
        if hasattr(fitted, "predict"):
            outputs["predictions"] = MODEL.predict(X_NEW)
        return outputs

    def objective(self, fitted: Any, request: Message) -> Message:
        """The parameters of the plain objective that the fit is for, such as `lam` and `l1`."""
        if self.setting("kernel") is None:
            ratio = self.setting("l1_ratio")
            return {} if ratio is None else {"l1_ratio": ratio}
        if self.precomputed:
            return {"kernel": {"name": "linear"}}
        # The kernel is named as in scikit-learn's pairwise metrics.
        given = {key: self.setting(key) for key in ("gamma", "degree", "coef0")}
        kernel = {key: value for key, value in given.items() if value is not None}
        kernel = kernel or self.setting("kernel_params") or {}
        return {"kernel": {**kernel, "name": str(self.setting("kernel"))}}

    def remarks(self, fitted: Any, request: Message) -> Message:
        """How well the solver says that it has solved it: `accuracy` or `warning`."""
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
        self.always_weighted = self.weights not in (None, *self.defaults)
        self.new_rows = "X_new" in names
        others = [n for n in names[2:] if n not in (self.intercept, self.weights, "X_new")]
        self.penalty = penalty or (others[0] if others else None if len(names) > 1 else "lam")
        if penalty == "none":
            self.penalty = None
        self.by_name = self.penalty in listed and (
            names[2:3] != [self.penalty] or listed[names[2]].kind == inspect.Parameter.KEYWORD_ONLY
        )
        # A call that cannot be made is the user's to mend, and no fault of the solver.
        given = [name for name in (*self.options, self.intercept) if name != self.penalty]
        given += [self.weights, "X_new" * self.new_rows, self.penalty if self.by_name else None]
        positional = range(3 if self.penalty and not self.by_name else 2)
        inspect.signature(self.solver).bind(*positional, **dict.fromkeys(filter(None, given)))

    def describe(self) -> Message:
        return {**super().describe(), "function": True}

    def call(
        self,
        request: Message,
        X: Expression,
        y: Expression,
        lam: Expression,
        weights: Expression | None,
    ) -> list[Statement]:
        keywords = self.keywords(request)
        if self.penalty and self.by_name:
            keywords[self.penalty] = lam
        if self.intercept:
            keywords[self.intercept] = INTERCEPT
        if self.weights and weights is not None:
            keywords[self.weights] = weights
        elif self.weights and self.always_weighted:
            keywords[self.weights] = helper(equal_weights)(y)
        if self.new_rows:
            keywords["X_new"] = X_NEW if str(X) == "X" else X
        positional = [X, y, lam] if self.penalty and not self.by_name else [X, y]
        return [assign("model", SOLVER(*positional, **keywords))]

    def outputs(self, fitted: Any, request: Message) -> dict[str, Expression]:
        if isinstance(fitted, Mapping):
            return {str(key): MODEL[key] for key in fitted}
        outputs = super().outputs(fitted, request)
        if outputs:
            return outputs
        if isinstance(fitted, (tuple, list)) and len(fitted) == 2:
            depth = 0 if isinstance(fitted, tuple) else np.ndim(fitted[1])
            if np.ndim(fitted[0]) > depth:
                return {"coef": MODEL[0], "intercept": MODEL[1]}
        return {"coef": MODEL}


def equal_weights(y: Any) -> Any:
    return np.ones(len(y))


def changed_copy(estimator: Any, **changes: object) -> Any:
    import copy

    estimator = copy.deepcopy(estimator)
    getattr(estimator, "set_params", vars(estimator).update)(**changes)
    return estimator


def in_a_list(lam: object) -> list[object]:
    return [lam]


class Estimator(Adapter):
    """A class or an instance with fit(X, y), whose λ is a parameter."""

    penalty_names: tuple[str, ...] = PENALTY_NAMES

    def inspect(self, penalty: str | None) -> None:
        solver = self.solver
        if inspect.isclass(solver):
            self.defaults = {name: p.default for name, p in parameters(solver).items()}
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
        for name in (*self.options, self.penalty):
            if name and name not in self.defaults:
                raise ValueError(f"no parameter is called {name}, only {', '.join(self.defaults)}")

    def promises(self) -> list[str]:
        """Those of the signature, and of scikit-learn's estimator tags."""
        promised = super().promises()
        with contextlib.suppress(Exception):  # it has no tags, or cannot be built without λ
            built: Any = self.solver() if inspect.isclass(self.solver) else copy.copy(self.solver)
            vars(built).update(self.options)
            if not hasattr(built, "__sklearn_tags__"):  # before scikit-learn 1.6
                return promised + ["many-targets"] * bool(built._get_tags()["multioutput"])
            tags = built.__sklearn_tags__()
            promised += ["float32", "integer"]
            promised += list(SPARSE) if tags.input_tags.sparse else []
            promised += ["many-targets"] if tags.target_tags.multi_output else []
        return promised

    def penalty_value(self, lam: Expression) -> object:
        """What the penalty's parameter is set to."""
        return helper(in_a_list)(lam) if self.penalty in ("alphas", "lams", "lambdas") else lam

    def create(self, request: Message) -> list[Statement]:
        chosen = {self.penalty: self.penalty_value(LAM), self.intercept: INTERCEPT}
        keywords = {**{name: chosen[name] for name in chosen if name}, **self.keywords(request)}
        if inspect.isclass(self.solver):
            return [assign("model", SOLVER(**keywords))]
        return [assign("model", helper(changed_copy)(SOLVER, **keywords))]

    def call(
        self,
        request: Message,
        X: Expression,
        y: Expression,
        lam: Expression,
        weights: Expression | None,
    ) -> list[Statement]:
        fit = MODEL.fit(X, y, **({self.weights: weights} if self.weights and weights else {}))
        if lam is LAM or not (self.penalty and hasattr(self.solver, "set_params")):
            return [fit]
        change, restore = ({self.penalty: self.penalty_value(value)} for value in (lam, LAM))
        return [MODEL.set_params(**change), fit, MODEL.set_params(**restore)]

    def outputs(self, fitted: Any, request: Message) -> dict[str, Expression]:
        outputs = super().outputs(fitted, request)
        if str(outputs.get("intercept")) == f"model.{self.intercept}":
            del outputs["intercept"]  # that is the option, not the fitted value
        return outputs
