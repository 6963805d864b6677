"""`pyverify.audit` on the libraries' own objects: right when they are, and wrong when spoiled."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import sparse
from sklearn import linear_model as lm
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_breast_cancer, load_diabetes
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler, TargetEncoder

import pyverify
from pyverify import InputError, audit, estimators

pytestmark = pytest.mark.filterwarnings("ignore")

N = 120
RNG = np.random.default_rng(0)
X = RNG.standard_normal((N, 5)) + 0.5 * RNG.standard_normal((N, 1)) + 0.3
Y = X @ [1, -2, 0.5, 0, 1] + RNG.standard_normal(N) + 1
W = RNG.uniform(0.2, 3, N)
COUNTS = RNG.poisson(np.exp(Y / 3))
TWO, THREE = np.where(Y > 2, "yes", "no"), np.array(list("cab"))[np.digitize(Y, [0, 2])]
FRAME = pd.DataFrame(X, columns=list("abcde")).assign(g=pd.Categorical(list("uvw") * (N // 3)))
TIGHT = {"tol": 1e-12, "max_iter": 20_000}
NEWTON = {"solver": "newton-cholesky", **TIGHT}

ESTIMATORS = [
    (lm.Ridge(3), Y),
    (lm.Ridge([3, 30], fit_intercept=False), np.column_stack([Y, COUNTS])),
    (lm.Ridge(3, positive=True, **TIGHT), Y),
    (lm.RidgeCV(), Y),
    (lm.LinearRegression(), Y),
    (lm.Lasso(0.1, **TIGHT), Y),
    (lm.Lasso(0.1, positive=True, **TIGHT), Y),
    (lm.ElasticNet(0.1, **TIGHT), Y),
    (lm.LassoCV(cv=2, **TIGHT), Y),
    (lm.ElasticNetCV(l1_ratio=[0.3, 0.8], cv=2, **TIGHT), Y),
    (lm.RidgeClassifier(class_weight="balanced"), THREE),
    (lm.LogisticRegression(C=0.3, **NEWTON), TWO),
    (lm.LogisticRegression(C=np.inf, **NEWTON), THREE),
    (lm.LogisticRegression(class_weight="balanced", **NEWTON), THREE),
    (lm.LogisticRegression(class_weight={"yes": 4}, **NEWTON), TWO),
    (lm.LogisticRegression(solver="liblinear", intercept_scaling=2, **TIGHT), TWO),
    (lm.LogisticRegression(C=0.1, l1_ratio=0.5, solver="saga", **TIGHT), TWO),
    (lm.LogisticRegressionCV(Cs=3, cv=2, **NEWTON), TWO),
    (lm.PoissonRegressor(alpha=0.1, **NEWTON), COUNTS),
    (estimators.Ridge(3, standardize=True), Y),
    (estimators.RidgeCV(), Y),
    (estimators.Lasso(0.1, standardize=True), Y),
    (estimators.ElasticNet(0.1, fit_intercept=False), Y),
]


@pytest.mark.parametrize("weights", [None, W], ids=["plain", "weighted"])
@pytest.mark.parametrize(("model", "y"), ESTIMATORS, ids=lambda x: type(x).__name__)
def test_an_estimator_is_right_until_it_is_spoiled(model, y, weights):
    model = clone(model).fit(X, y, sample_weight=weights)
    result = audit(model, X, y, weights)
    assert result.ok, result
    assert result.digits >= 4
    assert result.explanations == []
    model.coef_ = model.coef_ * [1.05, 1, 1, 1, 1]
    assert audit(model, X, y, weights).verdict == "wrong"


def test_pipelines_searches_frames_and_sparse_columns():
    columns = make_column_transformer((OneHotEncoder(), ["g"]), remainder=StandardScaler())
    pipeline = make_pipeline(columns, lm.Ridge())
    search = GridSearchCV(pipeline, {"ridge__alpha": [3, 30]}, cv=2).fit(FRAME, Y)
    shuffled = pd.Series(Y, [f"r{i}" for i in range(N)])
    result = audit(search, FRAME.set_axis(shuffled.index).iloc[:, ::-1], shuffled[::-1])
    assert result.ok
    assert "onehotencoder__g_u" in repr(result)
    assert not audit(search, FRAME, Y + X[:, 0]).ok
    assert audit(lm.LogisticRegression(**NEWTON).fit(X, THREE), sparse.csr_matrix(X), THREE).ok


@pytest.mark.parametrize("extra", [X[:, :1], X[:, :1] / 3 + X[:, 1:2], np.ones((N, 1)), 0 * X])
def test_with_dependent_columns_the_predictions_are_judged(extra):
    Z = np.column_stack([X, extra])
    model = lm.LinearRegression().fit(Z, Y)
    result = audit(model, Z, Y)
    assert result.ok
    assert result.certificate.gap < 1e-12
    model.coef_[2] *= 1.1
    assert audit(model, Z, Y).verdict == "wrong"


def test_wide_least_squares_and_a_lasso_with_twin_columns():
    assert audit(lm.LinearRegression().fit(X[:4], Y[:4]), X[:4], Y[:4]).ok
    Z = np.column_stack([X, X[:, 0]])
    result = audit(lm.Lasso(0.1, **TIGHT).fit(Z, Y), Z, Y)
    assert result.ok
    assert not result.certificate.unique


def test_least_angle_regression_at_the_penalty_that_it_chose():
    assert audit(lm.LassoLarsCV(cv=2).fit(X, Y), X, Y).ok


def test_a_pipeline_that_works_in_place_leaves_the_data_alone():
    pipeline, given = make_pipeline(StandardScaler(copy=False), lm.Ridge()), X.copy()
    assert audit(pipeline.fit(X.copy(), Y, ridge__sample_weight=2.0), given, Y, 2.0).ok
    assert (given == X).all()


def test_our_own_fits():
    for fit in [
        pyverify.fit(X, Y, [1, 2, 0, 4, 5], intercept=False),
        pyverify.select(X, Y, standardize=True),
        pyverify.fit_lasso(X, Y, 20.0, lam2=3.0, standardize=True),
    ]:
        assert audit(fit, X, Y).digits >= 8
    with pytest.raises(InputError, match="shrunk toward"):
        audit(pyverify.fit(X, Y, 1.0, shrink_to=np.ones(5)), X, Y)


def test_statsmodels_results():
    Z, data, families = sm.add_constant(X), FRAME.assign(y=Y), sm.families
    trials = np.column_stack([COUNTS, 1 + COUNTS[::-1]])
    for results, columns, y in [
        (sm.OLS(Y, Z).fit(), Z, Y),
        (sm.WLS(Y, Z, W).fit(), X, Y),
        (smf.ols("y ~ a * g + np.exp(b)", data).fit(), data, Y),
        (sm.Logit(Y > 2, Z).fit(disp=0), Z, Y > 2),
        (sm.GLM(COUNTS, Z, families.Poisson(), exposure=W, var_weights=W).fit(), Z, COUNTS),
        (sm.GLM(trials, Z, families.Binomial()).fit(), Z, trials),
        (sm.OLS(Y, Z).fit_regularized(alpha=0.2, L1_wt=0), Z, Y),
        (sm.OLS(Y, X).fit_regularized(alpha=0.2, L1_wt=1), X, Y),
    ]:
        assert audit(results, columns, y).ok, results.model
        assert not audit(results, columns, y[::-1]).ok
    with pytest.raises(InputError, match="Probit"):
        audit(sm.Probit(Y > 2, Z).fit(disp=0), Z, Y > 2)


@pytest.mark.parametrize("l1_ratio", [0, 0.5])
def test_glum(l1_ratio):
    glum = pytest.importorskip("glum")
    for family, y in [("normal", Y), ("poisson", COUNTS), ("binomial", (Y > 2) * 1)]:
        options = {"family": family, "alpha": 0.05, "l1_ratio": l1_ratio, "gradient_tol": 1e-10}
        model = glum.GeneralizedLinearRegressor(**options)
        assert audit(model.fit(FRAME, y, W, offset=W / 9), FRAME, y, W, offset=W / 9).ok
        assert not audit(model, FRAME, y).ok
        assert audit(model.set_params(scale_predictors=True).fit(X, y), X, y).ok


@pytest.mark.parametrize("options", [{}, {"solver": "saga", "max_iter": 3000, "tol": 1e-4}])
def test_a_solver_that_stopped_early_is_told_what_that_cost(options):
    Z, y = load_breast_cancer(return_X_y=True)
    result = audit(lm.LogisticRegression(**options).fit(Z, y), Z, y)
    assert (result.verdict, result.digits) == ("wrong", 0)
    assert "stopped early: the objective is about" in result.explanations[0].text


def test_forgotten_weights_and_a_changed_parameter_are_explained():
    model = lm.LogisticRegression(C=0.2, **NEWTON).fit(X, THREE)
    assert "weights ignored" in audit(model, X, THREE, W).explanations[0].text
    assert audit(lm.Ridge(7).fit(X, Y).set_params(alpha=90), X, Y).explanations[0].lam == 7
    for model in (lm.Lasso(0.07, **TIGHT), lm.ElasticNet(0.07, **TIGHT)):
        assert audit(model.fit(X, Y).set_params(alpha=0.9), X, Y).explanations[0].lam == 0.07


def test_an_early_stop_is_not_taken_for_another_penalty():
    Z, y = load_diabetes(return_X_y=True)
    for model, data in [(lm.Lasso(0.01), (Z, y)), (lm.LogisticRegression(tol=1e-2), (X, TWO))]:
        assert "stopped early" in audit(model.fit(*data), *data).explanations[0].text


def test_thousands_of_sparse_columns_need_no_hessian():
    words = sparse.random(N, 6000, 0.005, "csr", random_state=0)
    model = lm.LogisticRegression(**TIGHT).fit(words, THREE)
    assert audit(model, words, THREE).ok
    assert audit(model.set_params(C=7), words, THREE).explanations[0].lam == pytest.approx(1, 1e-4)


def test_no_minimiser_is_no_accusation():
    y = X[:, 0] > 0
    assert audit(lm.LogisticRegression(C=np.inf).fit(X, y), X, y).verdict == "not judged"


def test_what_is_not_understood_is_refused_by_name():
    for model in [RandomForestRegressor(2), lm.HuberRegressor(), lm.SGDRegressor()]:
        with pytest.raises(InputError, match=f"{type(model).__name__} cannot be audited"):
            audit(model.fit(X, Y), X, Y)
    both = np.column_stack([Y, Y])
    with pytest.raises(InputError, match="MultiTaskLasso"):
        audit(lm.MultiTaskLasso().fit(X, both), X, both)
    with pytest.raises(InputError, match="TargetEncoder"):
        audit(make_pipeline(TargetEncoder(), lm.Ridge()).fit(FRAME, Y), FRAME, Y)
    with pytest.raises(InputError, match="has not been fitted"):
        audit(lm.Ridge(), X, Y)
    with pytest.raises(InputError, match="4 columns"):
        audit(lm.Ridge().fit(X, Y), X[:, :4], Y)


def test_names_stay_text_in_a_terminal_and_a_notebook():
    frame = pd.DataFrame(X[:, :2], columns=["<script>", "\x1b[31m"])
    result = audit(lm.Ridge().fit(frame, Y), frame, Y)
    assert "\x1b" not in repr(result)
    assert "&lt;script&gt;" in result._repr_html_()
    assert repr(result).splitlines()[-1].startswith("The fit is right to 1")
