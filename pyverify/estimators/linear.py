"""Ridge, the lasso and the elastic net as estimators."""

from typing import Any

import numpy as np

import pyverify
from pyverify.data import Array, ArrayRows, as_flag, as_number, as_weights
from pyverify.errors import InputError

from .base import Regressor, validation


class _Linear(Regressor):
    fit_intercept: bool
    standardize: bool

    def _model(self) -> dict[str, Any]:
        intercept = as_flag(self.fit_intercept, "fit_intercept")
        return {"intercept": intercept, "standardize": self.standardize}

    def _keep(self, fit: pyverify.Fit) -> None:
        self.coef_, self.intercept_ = fit.coef.T, fit.intercept

    def _predict(self, X: Any) -> Array:
        return np.asarray(X @ self.coef_.T + self.intercept_)


class Ridge(_Linear):
    """`pyverify.fit`, with λ = `alpha`: one number, or one for each target."""

    def __init__(
        self, alpha: Any = 1.0, *, fit_intercept: bool = True, standardize: bool = False
    ) -> None:
        self.alpha = alpha
        self.fit_intercept = fit_intercept
        self.standardize = standardize

    def _fit(self, rows: ArrayRows) -> None:
        alpha = rows.target_penalties(self.alpha, "alpha")
        self._keep(pyverify.fit(rows, None, alpha[None], **self._model()))


class RidgeCV(_Linear):
    """`pyverify.select`: by leave-one-out, or by the folds of `cv`."""

    def __init__(
        self,
        alphas: Any = (0.1, 1.0, 10.0),
        *,
        fit_intercept: bool = True,
        standardize: bool = False,
        cv: Any = None,
        one_standard_error: bool = False,
        store_cv_results: bool = False,
    ) -> None:
        self.alphas = alphas
        self.fit_intercept = fit_intercept
        self.standardize = standardize
        self.cv = cv
        self.one_standard_error = one_standard_error
        self.store_cv_results = store_cv_results

    def _fit(self, rows: ArrayRows) -> None:
        options = validation(self.cv, self.one_standard_error, rows)
        if as_flag(self.store_cv_results, "store_cv_results"):
            if self.cv is not None:
                raise InputError("store_cv_results needs leave-one-out, which is cv=None")
            whole = pyverify.decompose(rows, None, **self._model())
            found = whole.select(self.alphas, **options)
            squares = np.array([whole.loo_residuals(lam).T ** 2 for lam in found.lams])
            self.cv_results_ = (squares if rows.weights is None else squares * rows.weights).T
        else:
            found = pyverify.select(rows, None, self.alphas, **options, **self._model())
            self.__dict__.pop("cv_results_", None)
        self._keep_choice(found)
        self._keep(found.fit)


class ElasticNet(_Linear):
    """Minimises Σwr²/(2Σw) + α·l1_ratio·‖β‖₁ + α(1 − l1_ratio)‖β‖²/2, by `pyverify.fit_lasso`."""

    def __init__(
        self,
        alpha: float = 1.0,
        *,
        l1_ratio: float = 0.5,
        fit_intercept: bool = True,
        standardize: bool = False,
        tol: float = 0.0,
    ) -> None:
        self.alpha = alpha
        self.l1_ratio = l1_ratio
        self.fit_intercept = fit_intercept
        self.standardize = standardize
        self.tol = tol

    def _fit(self, rows: ArrayRows) -> None:
        alpha, ratio = as_number(self.alpha, "alpha"), as_number(self.l1_ratio, "l1_ratio")
        if ratio > 1:
            raise InputError(f"l1_ratio must be from 0 to 1, not {ratio:g}")
        weights = as_weights(rows.weights, rows.n_rows)
        total = rows.n_rows if weights is None else weights.sum()
        lam, lam2 = 2 * total * alpha * ratio, total * alpha * (1 - ratio)
        fit = pyverify.fit_lasso(rows, None, lam, lam2=lam2, tol=self.tol, **self._model())
        self._keep(fit)
        self.dual_gap_ = fit.gap / (2 * total)


class Lasso(ElasticNet):
    """`ElasticNet` with l1_ratio = 1."""

    def __init__(
        self,
        alpha: float = 1.0,
        *,
        fit_intercept: bool = True,
        standardize: bool = False,
        tol: float = 0.0,
    ) -> None:
        super().__init__(
            alpha, l1_ratio=1.0, fit_intercept=fit_intercept, standardize=standardize, tol=tol
        )
