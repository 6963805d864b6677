"""Kernel ridge as estimators."""

from typing import Any

import pyverify
from pyverify.data import Array, ArrayRows, as_flag

from .base import Regressor, validation


class _Kernel(Regressor):
    kernel: Any
    gamma: float | None
    degree: int
    coef0: float
    fit_intercept: bool
    model_: pyverify.KernelFit

    @property
    def dual_coef_(self) -> Array:
        return self.model_.dual_coef

    @property
    def intercept_(self) -> Any:
        return self.model_.intercept

    def _model(self) -> dict[str, Any]:
        kernel = {name: getattr(self, name) for name in ("kernel", "gamma", "degree", "coef0")}
        intercept = as_flag(self.fit_intercept, "fit_intercept")
        return kernel | {"intercept": intercept}

    def _predict(self, X: Any) -> Array:
        return self.model_.predict(X)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags


class KernelRidge(_Kernel):
    """`pyverify.fit_kernel`, with λ = `alpha`. Unlike scikit-learn's, it fits an intercept."""

    def __init__(
        self,
        alpha: Any = 1.0,
        *,
        kernel: Any = "linear",
        gamma: float | None = None,
        degree: int = 3,
        coef0: float = 1.0,
        fit_intercept: bool = True,
    ) -> None:
        self.alpha = alpha
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.fit_intercept = fit_intercept

    def _fit(self, rows: ArrayRows) -> None:
        alpha = rows.target_penalties(self.alpha, "alpha")
        self.model_ = pyverify.fit_kernel(rows, None, alpha, **self._model())


class KernelRidgeCV(_Kernel):
    """`pyverify.select_kernel`: by leave-one-out, or by the folds of `cv`."""

    def __init__(
        self,
        alphas: Any = (0.1, 1.0, 10.0),
        *,
        kernel: Any = "linear",
        gamma: float | None = None,
        degree: int = 3,
        coef0: float = 1.0,
        fit_intercept: bool = True,
        cv: Any = None,
        one_standard_error: bool = False,
    ) -> None:
        self.alphas = alphas
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.fit_intercept = fit_intercept
        self.cv = cv
        self.one_standard_error = one_standard_error

    def _fit(self, rows: ArrayRows) -> None:
        options = validation(self.cv, self.one_standard_error, rows)
        found = pyverify.select_kernel(rows, None, self.alphas, **options, **self._model())
        self._keep_choice(found)
        self.model_ = found.fit
