"""Rows that dominate columns, where the shortcuts of cross-validation cancel."""

import numpy as np
import pytest
import scipy.sparse

import pyverify
from pyverify import InputError, exact
from pyverify.data import ArrayRows
from pyverify.solvers import high_leverage, outliers

pytestmark = pytest.mark.filterwarnings("error")


def one_cell(X, y, w):
    X[3, 0] = 1e15


def nested_cells(X, y, w):
    X[3, 0], X[4, 0], X[5, 1] = 1e24, 1e12, -1e18


def one_row_column(X, y, w):
    X[:, 0], X[:, 1] = 0, X[:, 1] * 1e9
    X[3, 0] = 5e9


def whole_rows(X, y, w):
    X[3] *= 1e15
    X[4] *= 1e9


def in_x_and_y(X, y, w):
    X[3, 0], y[3] = 1e15, 2e15


def codes_in_one_fold(X, y, w):
    X[[0, 3, 6], :2] = 1e15


def heavy_rows(X, y, w):
    w[3], w[4] = 1e34, 1e30


@pytest.fixture(
    params=[
        one_cell,
        nested_cells,
        one_row_column,
        whole_rows,
        in_x_and_y,
        codes_in_one_fold,
        heavy_rows,
    ]
)
def spoil(request):
    return request.param


def draw(n, p):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, p)).round(2)
    return X, (X[:, :2] + rng.normal(size=(n, 2))).round(2), 1.0 + np.arange(n) % 2


@pytest.mark.parametrize("shape", [(18, 4), (9, 11)], ids=["tall", "wide"])
@pytest.mark.parametrize(
    ("form", "model"),
    [
        (np.asarray, {}),
        (np.asarray, {"standardize": True}),
        (scipy.sparse.csr_array, {"intercept": False}),
    ],
    ids=["plain", "standardised", "sparse-no-intercept"],
)
def test_everything_is_exact(spoil, shape, form, model, size):
    X, y, w = draw(*shape)
    spoil(X, y, w)
    right, labels = exact.Ridge(X, y, weights=w, **model), np.arange(len(y)) % 3
    whole, fit = pyverify.decompose(form(X), y, weights=w, **model), right.fit(0.5)

    def assert_close(got, expected):
        np.testing.assert_allclose(got, expected, rtol=1e-7)

    def score(errors, rows=slice(None)):
        return np.average(exact.rounded(errors) ** 2, axis=0, weights=w[rows]).mean()

    def fold_score(out):
        part = exact.ridge(X[~out], y[~out], 0.5, weights=w[~out], **model)
        return score(exact.rational(y[out]) - part.rational_predict(X[out]), out)

    assert_close(whole.loo_residuals(0.5), exact.rounded(right.loo_residuals(0.5)))
    assert_close(
        whole.select([0.5, 1e9]).scores, [score(right.loo_residuals(lam)) for lam in (0.5, 1e9)]
    )
    residuals, leverages = exact.rational(y) - fit.rational_predict(X), right.leverages(0.5)
    assert_close(whole.leverages(0.5), exact.rounded(leverages))
    gcv = score(residuals / (1 - leverages.sum() / len(y)))
    assert_close(whole.select([0.5], method="gcv").score, gcv)
    k_fold = np.mean([fold_score(labels == fold) for fold in range(3)])
    assert_close(whole.select([0.5], method="kfold", folds=labels).score, k_fold)
    alone = pyverify.fit(form(X), y, 0.5, weights=w, **model)
    np.testing.assert_allclose(alone.coef, fit.coef, atol=1e-9 * abs(fit.coef).max())
    assert_close(alone.intercept, fit.intercept)
    assert_close(whole.path([0.5]).intercepts[0], fit.intercept)


def test_graded_heavy_rows_beside_one_light_row():
    rng = np.random.default_rng(0)
    for _ in range(30):
        X, y, w = rng.normal(size=(4, 9)), rng.normal(size=4), [3e36, 3, 5e24, 1e32]
        right = exact.ridge(X, y, 1e-9, weights=w).coef
        np.testing.assert_allclose(pyverify.fit(X, y, 1e-9, weights=w).coef, right, rtol=1e-8)


def test_rare_categories_need_no_refit(monkeypatch):
    X, y, _ = draw(60, 3)
    X = np.c_[X * [1, 100, 1e4], np.eye(60)[:, :10]]
    monkeypatch.setattr(high_leverage, "Predictor", None)
    found = pyverify.select(X, y)
    right = exact.rounded(exact.Ridge(X, y).loo_residuals(found.lams[0]))
    assert found.scores[0] == pytest.approx(np.mean(right**2), rel=1e-9)


def test_a_prediction_that_float64_cannot_hold_is_refused():
    X, y, _ = draw(18, 4)
    X[:3, :2] = 1e15
    with pytest.raises(InputError, match="codes for missing values"):
        pyverify.select(X, y, method="kfold", folds=np.arange(18) % 3)


def test_too_many_outliers_are_refused_unless_they_are_mild(monkeypatch):
    monkeypatch.setattr(outliers, "_CHEAP_WORK", 0)
    monkeypatch.setattr(outliers, "MAX_OUTLIER_WORK", 10)
    X, y, _ = draw(18, 4)
    X[:3, :2] = 1e8
    np.testing.assert_allclose(pyverify.fit(X, y, 1).coef, exact.ridge(X, y, 1).coef)
    X[:3, :2] = 1e15
    with pytest.raises(InputError, match=r"such as row 0 .* too many"):
        pyverify.fit(X, y, 1)


def test_long_tails_and_fading_weights_are_not_outliers(monkeypatch):
    monkeypatch.setattr(outliers, "_CHEAP_WORK", 0)
    x = np.random.default_rng(0).uniform(size=(3000, 1))
    bumps = [np.exp(-(((x - np.linspace(0, 1, 40)) / width) ** 2)) for width in (0.01, 0.1)]
    for X in x ** np.arange(20), *bumps:
        assert outliers.find_outliers(ArrayRows(X, x[:, 0]), 500) is None
    X, y, _ = draw(3000, 4)
    assert outliers.find_outliers(ArrayRows(X, y, 0.9 ** np.arange(3000)), 500) is None
    X[500:, :2] = 1e15  # where most rows hold a code, the rest stand out
    assert len(outliers.find_outliers(ArrayRows(X, y), 500).positions) == 500


def test_standardising_by_an_outlier_is_refused_where_it_swamps_the_other_columns():
    X, y, w = draw(18, 4)
    in_x_and_y(X, y, w)
    whole = pyverify.decompose(X, y, standardize=True)
    for job in whole.fit, whole.loo_residuals:
        with pytest.raises(InputError, match="standardising by them"):
            job(0)


@pytest.mark.parametrize("shape", [(15, 4), (9, 11)], ids=["tall", "wide"])
@pytest.mark.parametrize("intercept", [False, True])
def test_a_coefficient_that_codes_hold_near_zero_keeps_its_digits(shape, intercept):
    """The codes fix β₀, β₂ and β₁ + β₃ near 0, and leave β₁ − β₃ to the other rows."""
    X, y, _ = draw(*shape)
    X[1, :4] = X[4, 1:4] = X[7, [0, 1, 3]] = 640904559123
    path = pyverify.path(X, y, [1e-3, 5], intercept=intercept)
    for lam, on_path in zip(path.lams, path.coefs, strict=True):
        right = exact.ridge(X, y, lam, intercept=intercept).coef
        for found in on_path, pyverify.fit(X, y, lam, intercept=intercept).coef:
            np.testing.assert_allclose(found, right, rtol=1e-10)


def test_gcv_where_heavy_rows_decide_every_coefficient():
    X, y, w = draw(15, 2)
    w[[3, 4]] = 3e34, 2e34
    right = exact.Ridge(X, y, weights=w, intercept=False)
    residuals = exact.rational(y) - right.fit(1).rational_predict(X)
    inflated = exact.rounded(residuals / (1 - right.leverages(1).sum() / len(y)))
    found = pyverify.select(X, y, [1], method="gcv", weights=w, intercept=False)
    np.testing.assert_allclose(found.score, np.average(inflated**2, axis=0, weights=w).mean(), 1e-9)


def test_k_fold_where_only_a_training_set_hides_its_outlier():
    """Rows 0 and 10 disagree, which makes every coefficient huge. Without row 0 they are not."""
    X, y, _ = draw(12, 5)
    X[0, 2], X[6, 4], X[10, 2] = 1.4e16, 1.4e16, 5.6e15
    y, labels = y[:, 0], np.arange(12) % 3
    y[[0, 6, 10]] = -2.6e15, -8.7e15, 3.1e15
    errors = [
        exact.rational(y[out]) - exact.ridge(X[~out], y[~out], 1).rational_predict(X[out])
        for out in (labels == fold for fold in range(3))
    ]
    found = pyverify.select(X, y, [1], method="kfold", folds=labels)
    np.testing.assert_allclose(found.score, np.mean(exact.rounded(np.array(errors)) ** 2), 1e-9)


def test_a_huge_lam_keeps_the_digits_of_the_columns_without_codes():
    X, y, _ = draw(20, 5)
    X[8, [0, 3]] = 11170000000123
    right = exact.ridge(X, y, 1e30, intercept=False).coef
    np.testing.assert_allclose(pyverify.fit(X, y, 1e30, intercept=False).coef, right, rtol=1e-10)
