import importlib
import sys

import numpy as np
import pytest
from sklearn import kernel_ridge, linear_model
from sklearn.model_selection import GridSearchCV, KFold, ShuffleSplit, TimeSeriesSplit
from sklearn.utils.estimator_checks import check_estimator

import pyverify
from pyverify import estimators
from pyverify.errors import InputError, MissingToolError

RNG = np.random.default_rng(0)
X, Y, WEIGHTS = RNG.normal(size=(30, 2)), RNG.normal(size=(30, 2)), RNG.uniform(0.5, 2, 30)


@pytest.mark.parametrize(
    "estimator",
    [getattr(estimators, name)() for name in estimators.__all__]
    + [estimators.KernelRidgeCV(kernel="rbf")],
    ids=repr,
)
def test_passes_check_estimator(estimator):
    results = check_estimator(estimator, on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


def test_a_precomputed_kernel_fails_only_the_check_that_passes_it_an_indefinite_one():
    results = check_estimator(
        estimators.KernelRidge(kernel="precomputed"), on_skip=None, on_fail=None
    )
    (failure,) = (result["exception"] for result in results if result["status"] == "failed")
    assert "not positive semidefinite" in str(failure)


@pytest.mark.parametrize(
    "estimator", [estimators.ElasticNet(l1_ratio=1.0), estimators.KernelRidge()], ids=repr
)
def test_passes_the_strict_check(estimator):
    result = pyverify.check(estimator, strict=True, skip=["large"])
    assert result.ok, result


@pytest.mark.parametrize("y", [Y[:, 0], Y], ids=["one-target", "two-targets"])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("Ridge", {"alpha": 3, "fit_intercept": False}),
        ("RidgeCV", {"alphas": [1, 30, 900], "store_cv_results": True}),
        ("Lasso", {"alpha": 0.02, "tol": 1e-14}),
        ("ElasticNet", {"alpha": 0.05, "l1_ratio": 0.3, "tol": 1e-14}),
    ],
)
def test_conventions_are_those_of_scikit_learn(name, options, y):
    ours, theirs = (
        getattr(module, name)(**options).fit(X, y, sample_weight=WEIGHTS)
        for module in (estimators, linear_model)
    )
    assert ours.coef_.shape == theirs.coef_.shape
    for attribute in {"coef_", "intercept_", "alpha_", "cv_results_"} & set(vars(theirs)):
        np.testing.assert_allclose(getattr(ours, attribute), getattr(theirs, attribute), atol=1e-7)


def test_alphas_go_by_target_even_when_the_columns_are_as_many():
    ours, theirs = (module.Ridge([1, 50]).fit(X, Y) for module in (estimators, linear_model))
    np.testing.assert_allclose(ours.coef_, theirs.coef_)


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
def test_kernels_are_those_of_scikit_learn(kernel):
    ours = estimators.KernelRidge(kernel=kernel, fit_intercept=False).fit(X, Y, WEIGHTS)
    theirs = kernel_ridge.KernelRidge(kernel=kernel).fit(X, Y, WEIGHTS)
    np.testing.assert_allclose(ours.dual_coef_, theirs.dual_coef_)
    np.testing.assert_allclose(ours.predict(X + 1), theirs.predict(X + 1))


@pytest.mark.parametrize("cv", [3, KFold(4, shuffle=True, random_state=0)])
@pytest.mark.parametrize(
    ("name", "options", "data"),
    [("Ridge", {}, X), ("KernelRidge", {"kernel": "precomputed"}, X @ X.T)],
)
def test_folds_score_as_a_grid_search_does(cv, name, options, data):
    found = getattr(estimators, f"{name}CV")([1, 30], cv=cv, **options).fit(data, Y)
    plain, scoring = getattr(estimators, name)(**options), "neg_mean_squared_error"
    search = GridSearchCV(plain, {"alpha": [1, 30]}, cv=cv, scoring=scoring).fit(data, Y)
    np.testing.assert_allclose(-found.mse_path_, search.cv_results_["mean_test_score"])


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (estimators.Ridge(-1), "alpha"),
        (estimators.Ridge([1, 2, 3]), "alpha"),
        (estimators.ElasticNet(l1_ratio=2), "l1_ratio"),
        (estimators.RidgeCV(cv=3, store_cv_results=True), "store_cv_results"),
        (estimators.RidgeCV(cv=TimeSeriesSplit()), "train on all"),
        (estimators.RidgeCV(cv=ShuffleSplit(random_state=0)), "exactly once"),
    ],
)
def test_bad_parameters_are_named(estimator, message):
    with pytest.raises(InputError, match=message):
        estimator.fit(X, Y)


def test_missing_scikit_learn_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn", None)
    with pytest.raises(MissingToolError, match=r"pyverify\[sklearn\]"):
        importlib.reload(estimators)
