import pickle

import numpy as np
import pandas as pd
import pytest

import pyverify as pv
from pyverify.estimators import Ridge

RNG = np.random.default_rng(0)
IDS = pd.Index(RNG.permutation(30) + 100)
X = pd.DataFrame(RNG.normal(size=(30, 3)) + 1, IDS, list("abc"))
Y = X @ [1, 2, 3.0] + 5 + RNG.normal(size=30)
RIGHT = pv.fit(X.to_numpy(), Y.to_numpy(), 1)
same = np.testing.assert_allclose


def test_weights_follow_the_labels_of_y_if_X_has_none():
    w = pd.Series(RNG.uniform(size=30), IDS)
    same(pv.fit(X.to_numpy(), Y, 1, weights=w[::-1]).coef, pv.fit(X, Y, 1, weights=w).coef)


def test_a_list_of_labelled_rows_follows_the_first():
    rows = [row[::-1] if i else row for i, (_, row) in enumerate(X.iterrows())]
    same(pv.fit(rows, Y, 1).coef, RIGHT.coef)


def test_fold_labels_are_aligned():
    folds = pd.Series(np.arange(30) // 11, IDS)
    for select in pv.select, pv.select_kernel:
        got, right = (select(X, Y, [1], method="kfold", folds=f) for f in (folds[::-1], folds))
        assert got.score == right.score


def test_rows_without_labels_of_their_own_pair_by_position():
    same(pv.fit(X.reset_index(drop=True), Y, 1).coef, RIGHT.coef)
    same(pv.fit(X, Y.reset_index(drop=True), 1).coef, RIGHT.coef)


def test_equal_labels_may_repeat():
    same(pv.fit(X.set_axis(IDS % 3), Y.set_axis(IDS % 3), 1).coef, RIGHT.coef)


@pytest.mark.parametrize(
    ("of_X", "of_y", "cause"),
    [
        (pd.RangeIndex(30), IDS - 100, "in different orders"),
        (IDS - 100, pd.RangeIndex(30), "in different orders"),
        (IDS, IDS + 1, "different row labels"),
        (IDS % 3, IDS[::-1] % 3, "repeated ones"),
    ],
)
def test_rows_that_could_be_paired_either_way_are_refused(of_X, of_y, cause):
    with pytest.raises(pv.InputError, match=rf"{cause}.*y\.loc\[X.index\].*y\.to_numpy"):
        pv.fit(X.set_axis(of_X), Y.set_axis(of_y), 1)


def test_a_named_index_is_a_label_even_if_it_counts():
    ids = pd.Index(range(30), name="id")
    same(pv.fit(X.set_axis(ids), Y.set_axis(ids).iloc[::-1], 1).coef, RIGHT.coef)


@pytest.mark.parametrize("names", [list("abc"), [2019, 2020, 2021], [0, 1, 2], [0.5, (1, 2), "c"]])
def test_values_by_column_are_aligned(names):
    named, values = X.set_axis(pd.Index(names), axis=1), np.array([0.0, 5, 1e6])
    backwards = pd.Series(values, named.columns).iloc[::-1]
    same(pv.fit(named, Y, backwards).coef, pv.fit(X, Y, values).coef)
    same(pv.fit(named, Y, 1, shrink_to=backwards).coef, pv.fit(X, Y, 1, shrink_to=values).coef)
    same(*(pv.risk(named, [1], beta=beta, sigma=1).mse for beta in (backwards, values)))
    coef = pd.Series(RIGHT.coef, named.columns).iloc[::-1]
    for given in coef, coef.to_frame(), coef.to_frame().T:
        assert pv.certify(named, Y, 1, given, intercept=RIGHT.intercept).digits > 12
    for model in pv.fit(named, Y, 1), pv.fit_kernel(named, Y, 1, kernel="linear"):
        same(model.predict(named.iloc[:, ::-1]), RIGHT.predict(X))


def test_an_estimator_aligns_names_that_are_not_text():
    years = X.set_axis([2019, 2020, 2021], axis=1)
    same(Ridge().fit(years, Y).predict(years.iloc[:, ::-1]), RIGHT.predict(X))


@pytest.mark.parametrize("labels", [list("abd"), list("aab"), ["a"], [7, 8, 9]])
def test_other_labels_by_column_are_refused(labels):
    with pytest.raises(pv.InputError, match="lam has the labels"):
        pv.fit(X, Y, pd.Series(1.0, labels))


def test_labels_say_whether_a_penalty_is_by_column_or_by_target():
    targets = pd.DataFrame({"u": Y, "v": 2 * Y, "w": -Y})
    values = np.array([[1.0, 10, 100]])
    by_target, by_column = (pd.Series(values[0], list(of))[::-1] for of in (targets, X))
    right = pv.fit(X, targets, values).coef
    same(pv.fit(X, targets, by_target).coef, right)
    same(Ridge(by_target).fit(X, targets).coef_.T, right)
    same(pv.fit(X, targets, by_column).coef, pv.fit(X, targets, values.T).coef)
    with pytest.raises(pv.InputError, match="ambiguous"):
        pv.fit(X, targets, pd.Series(values[0]))


def fits_without_an_intercept():
    fit = pv.fit(X, Y, 1, intercept=False)
    path = pv.path(X, Y, [1, 2], intercept=False)
    both = pv.fit(X, np.c_[Y, -Y], 1, intercept=False)
    column = pv.fit(X, Y.to_frame(), 1, intercept=False)
    model = Ridge(fit_intercept=False).fit(X, Y)
    return [
        (fit.coef, fit.intercept),
        (fit.coef, pickle.loads(pickle.dumps(fit)).intercept),
        next(zip(path.coefs, path.intercepts, strict=True)),
        (both.coef[:, 0], both.intercept[0]),
        (column.coef, column.intercept),
        (model.coef_, model.intercept_),
    ]


def test_a_fit_says_that_it_has_no_intercept():
    for coef, intercept in fits_without_an_intercept():
        assert intercept == 0
        certificate = pv.certify(X, Y, 1, coef, intercept=intercept)
        assert certificate.digits > 12
        assert certificate.intercept_bounds is None
    lasso = pv.fit_lasso(X, Y, 1, intercept=False)
    assert pv.certify_lasso(X, Y, 1, lasso.coef, intercept=lasso.intercept).gap < 1e-9


def test_a_plain_zero_is_still_a_fitted_intercept():
    assert pv.certify(X, Y, 1, pv.fit(X, Y, 1, intercept=False).coef, intercept=0.0).digits == 0
