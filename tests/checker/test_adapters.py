import numpy as np
import pytest
from sklearn import kernel_ridge, linear_model
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import pyverify
from pyverify import PyverifyError


def held(result):
    assert result.ok, result
    return {row.claim for row in result.claims if row.status == "holds"}


@pytest.mark.parametrize(
    ("solver", "options", "claim"),
    [
        (pyverify.fit, {}, "closed-form"),
        (linear_model.Ridge(solver="svd"), {}, "sample-weights"),
        (linear_model.Ridge, {"solver": "lsqr"}, "push-through"),
        (linear_model.Ridge, {"alpha": [1, 2]}, "closed-form"),
        (linear_model.LinearRegression, {}, "least-squares-limit"),
        (linear_model.RidgeCV, {"gcv_mode": "svd"}, "leave-one-out"),
        (linear_model.RidgeCV, {"alphas": [1, 5], "alpha_per_target": True}, "leave-one-out"),
        (linear_model.BayesianRidge, {}, "posterior"),
        (linear_model.Lasso, {}, "elastic-net-kkt"),
        (linear_model.ElasticNet, {"l1_ratio": 0.25}, "elastic-net-kkt"),
        (kernel_ridge.KernelRidge, {}, "kernel-ridge"),
        (kernel_ridge.KernelRidge, {"kernel": "rbf", "gamma": 0.05}, "kernel-ridge"),
        (kernel_ridge.KernelRidge, {"kernel": "poly", "degree": 2}, "kernel-ridge"),
    ],
)
def test_right_estimators_hold_their_claims(check, solver, options, claim):
    # scikit-learn's leave-one-out values do lose digits on wide data.
    regimes = ("weights", "many-targets", *["wide"] * (claim != "leave-one-out"))
    assert claim in held(check(solver, *regimes, options=options))


def test_statsmodels_ridge_is_read_in_its_own_convention(check):
    api = pytest.importorskip("statsmodels.api")
    assert "sample-weights" in held(check(api.WLS, "weights", options={"L1_wt": 0}))


def test_himalaya_needs_no_adapter(check):
    ridge, kernel = (pytest.importorskip(f"himalaya.{m}") for m in ("ridge", "kernel_ridge"))
    assert "intercept" in held(check(ridge.Ridge, "wide", "no-intercept"))
    assert "kernel-ridge" in held(check(kernel.KernelRidge, "wide", "no-intercept"))


def test_a_pipeline_is_judged_by_its_predictions(check):
    (finding,) = check(make_pipeline(StandardScaler(), linear_model.Ridge())).findings
    assert finding.option == "--convention standardized"


def spoiled(base, attribute):
    class Spoiled(base):
        def fit(self, X, y):
            super().fit(X, y)
            setattr(self, attribute, getattr(self, attribute) * 1.2)
            return self

    return Spoiled


@pytest.mark.parametrize(
    ("base", "attribute", "law"),
    [
        (linear_model.BayesianRidge, "sigma_", "posterior-covariance"),
        (linear_model.BayesianRidge, "X_offset_", "predictive-variance"),
        (linear_model.BayesianRidge, "coef_", "posterior-mean"),
        (linear_model.Lasso, "coef_", "optimality"),
        (linear_model.Lasso, "intercept_", "intercept"),
        (kernel_ridge.KernelRidge, "dual_coef_", "dual-coefficients"),
        (kernel_ridge.KernelRidge, "X_fit_", "kernel-predictions"),
    ],
)
def test_each_exposed_quantity_is_checked(check, base, attribute, law):
    assert [finding.law for finding in check(spoiled(base, attribute)).findings] == [law]


def test_a_function_is_an_adapter(check):
    def adapter(X, y, lam, *, intercept, error=0):
        fits = pyverify.decompose(X, y, intercept=intercept)
        loo = y - fits.loo_residuals(lam) + error
        return {"coef": fits.fit(lam).coef, "loo_predictions": loo}

    assert "leave-one-out" in held(check(adapter, "no-intercept"))
    (finding,) = check(adapter, options={"error": 1e-6}).findings
    assert finding.law == "loo-predictions"


class Damped:
    def __init__(self, damping=1.0):
        self.damping = damping

    def fit(self, X, y):
        self.coef_ = np.linalg.solve(X.T @ X + self.damping * np.eye(X.shape[1]), X.T @ y)


def test_an_unusual_name_for_the_penalty_is_asked_for(check):
    with pytest.raises(PyverifyError, match="--penalty"):
        check(Damped)
    assert "closed-form" in held(check(Damped, "wide", penalty="damping"))


@pytest.mark.parametrize(
    ("solver", "options", "message"),
    [
        (3, {}, "a solver is a function"),
        (lambda X, y, lam: 0, {"tol": 1}, "tol"),
        (linear_model.Ridge, {"alhpa": 1}, "no parameter is called alhpa"),
        (linear_model.RidgeClassifier, {"positive": True}, "positive"),
        (kernel_ridge.KernelRidge, {"kernel": "sigmoid"}, "no exact answer"),
    ],
)
def test_what_cannot_be_checked_is_an_error_and_no_finding(check, solver, options, message):
    with pytest.raises(PyverifyError, match=message):
        check(solver, options=options)
