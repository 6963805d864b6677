import numpy as np
import pytest
import scipy.sparse

import pyverify
from pyverify import InputError, exact

RNG = np.random.default_rng(3)
X = RNG.normal(size=(40, 8))
Y = X[:, 0] + RNG.normal(size=40)


def weights_of(case):
    return case.model.get("weights", np.ones(len(case.y)))


def mean_square(errors, weights):
    return np.mean(np.average(errors**2, axis=0, weights=weights))


def refitted(case, train, test, lam):
    """The errors at the test rows of an exact fit to the training rows."""
    model = case.model | {"weights": weights_of(case)[train]}
    fit = exact.ridge(case.X[train], case.y[train], lam, **model)
    return exact.rounded(exact.rational(case.y[test]) - fit.rational_predict(case.X[test]))


def test_leave_one_out_is_refitting(case, size, assert_close):
    if case.model.get("standardize"):  # the scales of all the rows stay
        right = exact.rounded(exact.Ridge(case.X, case.y, **case.model).loo_residuals(case.lam))
    else:
        rows = np.arange(len(case.y))
        right = np.concatenate([refitted(case, rows != i, rows == i, case.lam) for i in rows])
    whole = pyverify.decompose(case.X, case.y, **case.model)
    assert_close(whole.loo_residuals(case.lam), right, 1e-9)
    scores = whole.select([1e3 * case.lam, case.lam]).scores
    assert_close(scores[1], mean_square(right, weights_of(case)), 1e-9)


def test_gcv_is_its_formula(case, size, assert_close):
    lam, weights = case.lam or 1e-30, weights_of(case)
    right, n = exact.Ridge(case.X, case.y, **case.model), int(np.count_nonzero(weights))
    residuals = exact.rational(case.y) - right.fit(lam).rational_predict(case.X)
    inflated = exact.rounded(residuals / (1 - right.leverages(lam).sum() / n))
    got = pyverify.select(case.X, case.y, [case.lam], method="gcv", **case.model)
    assert_close(got.score, mean_square(inflated[weights > 0], weights[weights > 0]), 1e-9)


@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.csr_array])
def test_k_fold_is_refitting(case, size, form, assert_close):
    rows = np.arange(len(case.y))
    for folds, labels in (3, rows * 3 // len(rows)), (rows % 2, rows % 2):
        tests = [labels == fold for fold in np.unique(labels)]
        right = [mean_square(refitted(case, ~t, t, case.lam), weights_of(case)[t]) for t in tests]
        options = {"method": "kfold", "folds": folds, "seed": None, **case.model}
        got = pyverify.select(form(case.X), case.y, [case.lam], **options)
        assert_close(got.scores, [np.mean(right)], 1e-9)
        assert_close(got.standard_errors, [np.std(right, ddof=1) / np.sqrt(len(tests))], 1e-7)


@pytest.mark.parametrize("difference", [0, 2.0**-20])
def test_repeated_rows_are_told_from_nearly_repeated_ones(difference, size, assert_close):
    X, y = np.random.default_rng(0).integers(-9, 10, (8, 50)) * 1.0, np.arange(8.0) % 3
    X[-1] = X[0]
    X[-1, 0] += difference
    right = exact.rounded(exact.Ridge(X, y).loo_residuals(1e-13))
    assert_close(pyverify.decompose(X, y).loo_residuals(1e-13), right, 1e-6)


def test_as_many_folds_as_rows_is_leave_one_out(assert_close):
    by_folds = pyverify.select(X, Y, method="kfold", folds=len(Y), seed=1)
    assert_close(by_folds.scores, pyverify.select(X, Y).scores)


def test_a_seed_shuffles_the_folds():
    scores = [pyverify.select(X, Y, [1], method="kfold", seed=s).score for s in (None, 0, 0, 1)]
    assert scores[1] == scores[2]
    assert len(set(scores)) == 3


@pytest.mark.parametrize("select", [pyverify.select, pyverify.select_kernel])
def test_k_fold_shuffles_unless_told_to_keep_the_order(select):
    def score(**options):
        return select(X, Y, [1], method="kfold", **options).score

    assert score() == score(seed=0) != score(seed=None)
    assert score(seed=None) == pytest.approx(score(folds=np.arange(40) // 8))


def test_one_standard_error_takes_the_largest_lam_that_is_nearly_best():
    lams = RNG.permutation(np.logspace(-2, 4, 30))
    best = pyverify.select(X, Y, lams, method="kfold")
    near = best.scores <= best.score + best.standard_errors[best.scores.argmin()]
    chosen = pyverify.select(X, Y, lams, method="kfold", one_standard_error=True)
    assert chosen.lam == lams[near].max() > best.lam
    assert chosen.fit.lam == chosen.lam


@pytest.mark.parametrize("select", [pyverify.select, pyverify.select_kernel])
def test_the_edge_of_the_grid_is_named(select):
    for inside in select(X, Y), select(X, Y, [1]):
        assert (inside.edge, inside.at_edge, inside.edge_note) == (None, False, None)
    for edge, lams in ("smallest", [1e5, 1e4, 1e6]), ("largest", [1e-2, 1e-3]):
        found = select(X, Y, lams)
        assert (found.edge, found.at_edge) == (edge, True)
        assert f"{edge} λ of the grid" in found.edge_note


def test_the_default_grid_follows_the_units(assert_close):
    assert_close(pyverify.select(X * 1e50, Y).lam, pyverify.select(X, Y).lam * 1e100)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"method": "aic"}, "method must be one of"),
        ({"lams": [1, -1]}, "lams must not be negative"),
        ({"seed": 3}, 'need method="kfold"'),
        ({"folds": 3}, 'need method="kfold"'),
        ({"method": "kfold", "folds": 41}, "folds must be from 2"),
        ({"method": "kfold", "folds": 2.5}, "folds must be a whole number"),
        ({"method": "kfold", "folds": np.zeros(40)}, "two different labels"),
        ({"method": "kfold", "seed": -1}, "seed must be"),
        ({"method": "kfold", "weights": np.arange(40) > 36}, "all zero in one of the folds"),
        ({"method": "kfold", "y": np.r_[Y[1:], np.nan]}, r"y\[39\] is NaN"),
        (
            {
                "method": "kfold",
                "seed": 0,
                "y": np.r_[Y[1:], np.nan],
                "weights": np.arange(40) < 39,
            },
            r"y\[39\] is NaN",
        ),
        ({"method": "hkb", "X": X[:, :2]}, "rank 3 or more"),
        ({"X": X[:1], "y": Y[:1]}, "at least two rows"),
        ({"y": Y * 1e200}, "rescale y"),
    ],
)
def test_errors_name_the_argument(change, message):
    with pytest.raises(InputError, match=message):
        pyverify.select(**{"X": X, "y": Y} | change)
