"""Which model a solver is judged for, and what it is told if it solves another."""

import numpy as np
import pytest
from hypothesis import currently_in_test_context
from sklearn import linear_model
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

from pyverify import PyverifyError
from pyverify.checker import MODELS, Problem
from pyverify.checker.answers import Answer
from pyverify.checker.driver.libraries import objective_of
from pyverify.checker.judge import Judge


@pytest.mark.parametrize(
    "solver",
    [
        linear_model.SGDRegressor,
        linear_model.MultiTaskLasso,
        linear_model.ARDRegression,
        type("Mine", (linear_model.HuberRegressor,), {}),
        GaussianProcessClassifier,
        make_pipeline(PolynomialFeatures(), linear_model.Ridge()),
        make_pipeline(linear_model.SGDRegressor()),
    ],
)
def test_a_scikit_learn_class_with_no_adapter_is_refused(check, solver):
    with pytest.raises(PyverifyError, match=r"no adapter|unknown objective"):
        check(solver)


def lasso(X, y, lam):
    fit = linear_model.Lasso(lam, tol=1e-7, max_iter=10**5).fit(X, y)
    return fit.coef_, fit.intercept_


def least_squares(X, y, lam):
    return np.linalg.lstsq(X, y)[0]


@pytest.mark.parametrize(
    ("solver", "model", "convention"),
    [(lasso, "lasso", "double,rows"), (least_squares, "least-squares", "")],
)
def test_a_solver_of_another_model_is_told_the_option(check, solver, model, convention):
    (finding,) = check(solver, "wide").findings
    words = finding.option.split()
    declared = {key[2:]: value for key, value in zip(words[::2], words[1::2], strict=True)}
    assert (finding.id, declared.get("convention", "")) == (f"model.{model}", convention)
    declared["accuracy"] = float(declared["accuracy"]) if "accuracy" in declared else None
    result = check(solver, "wide", **declared)
    assert result.ok, result
    assert result.to_json()["model"]["name"] == model


def test_an_elastic_net_with_a_ratio_of_its_own_is_told_how_to_declare_it(check):
    def solver(X, y, lam):
        fit = linear_model.ElasticNet(lam, l1_ratio=0.2, tol=1e-10, max_iter=10**5).fit(X, y)
        return {"coef": fit.coef_, "intercept": fit.intercept_}

    def declared(X, y, lam):
        return solver(X, y, lam) | {"l1": 0.4 * lam * len(X), "lam": 0.8 * lam * len(X)}

    (finding,) = check(solver, "wide").findings
    assert finding.id == "model.elastic-net"
    assert check(declared, "wide", model="elastic-net", accuracy=1e-9).ok


def test_a_convention_is_diagnosed_from_predictions_alone(check):
    def solver(X, y, lam, X_new):
        Z, Z_new = (np.column_stack([rows, np.ones(len(rows))]) for rows in (X, X_new))
        return {"predictions": Z_new @ np.linalg.solve(Z.T @ Z + lam * np.eye(len(Z.T)), Z.T @ y)}

    (finding,) = check(solver, "wide").findings
    assert finding.option == "--convention penalized-intercept"
    assert check(solver, "wide", convention="penalized-intercept").ok


def test_a_lasso_that_selects_nothing_is_a_finding(check):
    class Dense(linear_model.Lasso):
        def fit(self, X, y):
            super().fit(X, y).coef_ += 1e-14

    assert [finding.id for finding in check(Dense).findings] == ["zeros.ordinary"]


def test_leave_one_out_is_judged_at_a_lone_outlier():
    X = np.array([[3.0, 0], [-4, 0], [0, 0], [1, 5e9]])
    problem = Problem(X, np.array([-8.0, -2, 7, 5]), 1.0)
    for last, fails in (-145 / 77, False), (-1.7, True):
        answer = Answer({"loo_predictions": np.c_[[12.5, 22, -92 / 17, last]]})
        assert Judge(MODELS["ridge"])(problem, answer)[0].failed == fails


def test_a_fitted_estimator_s_objective_is_read_by_its_adapter():
    X, y, weights = np.eye(4), np.arange(4.0), np.array([1, 2, 3, 4])
    net = objective_of(linear_model.ElasticNet(2, l1_ratio=0.25).fit(X, y), y, weights)
    assert (net["model"], net["lam"], net["l1"], net["intercept"]) == ("elastic-net", 15, 10, True)
    assert objective_of(linear_model.RidgeCV([7.0]).fit(X, y), y)["lam"] == 7


def test_hypothesis_runs_the_solver_and_climbs_to_a_fault_that_needs_three_regimes(check, textbook):
    inside = []

    def solver(X, y, lam, weights=None, intercept=True):
        inside.append(currently_in_test_context())
        coef, offset = textbook.qr(X, y, lam, weights, intercept)
        odd = weights is not None and not intercept and np.ndim(y) == 2
        return coef * (1 + odd), offset

    result = check(solver, "weights", "no-intercept", "many-targets")
    assert [f.id for f in result.findings] == ["coef.no-intercept+weights+many-targets"]
    assert np.mean(inside) > 0.8
