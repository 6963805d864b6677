import pickle

import numpy as np
import pytest
import scipy.sparse
from scipy.spatial.distance import cdist

import pyverify
from pyverify import InputError, exact
from pyverify.limits import MAX_KERNEL_ROWS
from pyverify.solvers.kernel import precision

pytestmark = pytest.mark.filterwarnings("error")

RNG = np.random.default_rng(0)
X, NEW = RNG.integers(-20, 21, (2, 15, 3)) / 8
Y = RNG.integers(-20, 21, (15, 2)) / 4
WEIGHTS = {"none": None, "zeros": np.arange(15) % 4 * 1.0, "uneven": 10 ** RNG.uniform(-2, 12, 15)}


def laplacian(A, B):
    return np.exp(-cdist(A, B, "cityblock"))


def rbf(A, B):
    return np.exp(-cdist(A, B, "sqeuclidean") / A.shape[1])


KERNELS = {
    "linear": exact.linear_kernel,
    "polynomial": lambda A, B: exact.polynomial_kernel(A, B, degree=3, gamma=1 / 3, coef0=1),
    "rbf": rbf,
    laplacian: laplacian,
}


@pytest.fixture(params=[(w, b) for w in WEIGHTS for b in (True, False)], ids=str)
def model(request):
    return {"weights": WEIGHTS[request.param[0]], "intercept": request.param[1]}


@pytest.mark.parametrize("kernel", KERNELS)
def test_fit_is_the_exact_one(kernel, model):
    fit = pyverify.fit_kernel(X, Y, 0.25, kernel=kernel, **model)
    right = exact.kernel_ridge(KERNELS[kernel](X, X), Y, 0.25, **model)
    np.testing.assert_allclose(fit.predict(NEW), right.predict(KERNELS[kernel](NEW, X)), rtol=1e-8)
    np.testing.assert_allclose(fit.intercept, right.intercept, rtol=1e-8)
    np.testing.assert_allclose(fit.dual_coef, right.coef, atol=1e-8 * abs(right.coef).max())


def test_precomputed_kernel_is_not_modified_and_gives_the_same_fit(model):
    K = rbf(X, X)
    K.flags.writeable = False
    fit = pyverify.fit_kernel(K, Y[:, 0], 0.25, kernel="precomputed", **model)
    right = pyverify.fit_kernel(X, Y[:, 0], 0.25, **model).predict(NEW)
    np.testing.assert_allclose(fit.predict(rbf(NEW, X)), right, rtol=1e-10)


@pytest.mark.parametrize("precomputed", [False, True])
def test_weights_and_an_intercept_together(real_fault, precomputed):
    fault = real_fault("him-kernelridge-weights-intercept")
    rows = np.array(fault["X"])
    rows, kernel = (rows @ rows.T, "precomputed") if precomputed else (rows, "linear")
    fit = pyverify.fit_kernel(rows, fault["y"], 1, kernel=kernel, weights=fault["sample_weight"])
    np.testing.assert_allclose(fit.predict(rows), fault["right"], rtol=1e-13)


def test_polynomial_of_years_keeps_its_digits():
    years, options = np.arange(2000.0, 2015)[:, None], {"degree": 3, "gamma": 1, "coef0": 1}
    K = exact.polynomial_kernel(years, years, **options)
    fit = pyverify.fit_kernel(years, Y, 1, kernel="polynomial", **options)
    right = exact.kernel_ridge(K, Y, 1, intercept=True).predict(K)
    np.testing.assert_allclose(fit.predict(years), right, atol=1e-7)


def test_polynomial_with_too_many_features_uses_its_matrix():
    wide = np.tile(X, 10) / 4
    K = (wide @ wide.T / 30 + 1) ** 3
    fit = pyverify.fit_kernel(wide, Y, 1, kernel="polynomial", intercept=False)
    np.testing.assert_allclose(fit.dual_coef, np.linalg.solve(K + np.eye(15), Y))


@pytest.mark.parametrize("form", [np.array, scipy.sparse.csr_matrix])
def test_rbf_resolves_close_rows_in_distant_clusters(form):
    far = X + 1e9 * (np.arange(15) % 2)[:, None]
    fit = pyverify.fit_kernel(form(far), Y, 1, intercept=False)
    K = rbf(far, far)
    for rows in (far, scipy.sparse.csc_array(far)):
        np.testing.assert_allclose(fit.predict(rows), K @ np.linalg.solve(K + np.eye(15), Y))


def test_very_wide_rbf_tends_to_the_linear_kernel():
    fit = pyverify.fit_kernel(X, Y, 2e-20, gamma=1e-20)
    np.testing.assert_allclose(fit.predict(NEW), pyverify.fit(X, Y, 1).predict(NEW), rtol=1e-10)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("targets", [2, 12])
def test_one_penalty_per_target(kernel, targets):
    y, lams = np.tile(Y, targets // 2), np.arange(targets) / 2
    fit = pyverify.fit_kernel(X, y, lams, kernel=kernel)
    for k, lam in enumerate(lams):
        alone = pyverify.fit_kernel(X, y[:, k], lam, kernel=kernel)
        np.testing.assert_allclose(fit.predict(NEW)[:, k], alone.predict(NEW))
        np.testing.assert_allclose(fit.dual_coef[:, k], alone.dual_coef)


@pytest.mark.parametrize("kernel", KERNELS)
def test_one_row_predicts_its_response(kernel):
    fit = pyverify.fit_kernel(X[:1], [2.5], 1, kernel=kernel)
    np.testing.assert_array_equal(fit.predict(NEW), 2.5)
    np.testing.assert_array_equal(fit.dual_coef, [0])


def test_no_penalty_interpolates():
    np.testing.assert_allclose(pyverify.fit_kernel(X, Y, 0).predict(X), Y, atol=1e-11)


@pytest.mark.parametrize("lam", [0, 1e-18])
def test_repeated_rows_are_averaged_at_a_penalty_below_rounding(lam):
    fit = pyverify.fit_kernel(np.r_[X, X[:1]], np.arange(16), lam)
    np.testing.assert_allclose(fit.predict(X), [7.5, *range(1, 15)])


def badly_scaled(kind):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(18, {"income": 20, "outlier": 3, "timestamps": 1}[kind])).round(2)
    if kind == "income":
        rows[:, 2] = rng.integers(10_000, 90_000, 18)
    if kind == "outlier":
        rows[3, 0] = 999_999_999
    return rows + 1.7e9 * (kind == "timestamps")


@pytest.mark.parametrize("kind", ["income", "outlier", "timestamps"])
@pytest.mark.parametrize("intercept", [False, True])
def test_badly_scaled_polynomial_is_exact(kind, intercept):
    rows, weights = badly_scaled(kind), 1.0 + np.arange(15) % 3
    K = exact.polynomial_kernel(rows, rows[:15], degree=3, gamma=0.5, coef0=1)
    options = {"kernel": "poly", "gamma": 0.5, "intercept": intercept, "weights": weights}

    def refit(train):
        return exact.kernel_ridge(K[:15], Y, 1, intercept=intercept, weights=weights * train)

    found, right = pyverify.select_kernel(rows[:15], Y, [1], **options), refit(np.ones(15))
    for fit in (
        found.fit,
        pickle.loads(pickle.dumps(pyverify.fit_kernel(rows[:15], Y, 1, **options))),
    ):
        np.testing.assert_allclose(fit.predict(rows), right.predict(K), rtol=1e-8, atol=1e-10)
        np.testing.assert_allclose(fit.intercept, right.intercept, rtol=1e-8)
        np.testing.assert_allclose(fit.dual_coef, right.coef, atol=1e-8 * abs(right.coef).max())
    errors = np.array([Y[i] - refit(np.arange(15) != i).predict(K)[i] for i in range(15)])
    assert found.score == pytest.approx(np.average(errors**2, axis=0, weights=weights).mean())


def test_default_grid_reaches_the_small_columns_beside_a_large_one():
    assert pyverify.select_kernel(badly_scaled("income")[:15], Y, kernel="poly").lams[0] < 1e12


@pytest.mark.parametrize("job", [pyverify.fit_kernel, pyverify.select_kernel])
def test_what_cannot_be_had_precisely_is_refused(job, monkeypatch):
    twice, y = np.r_[X, X[:1]], np.arange(16)
    with pytest.raises(InputError, match=r"too small.*use lam of at least 7e-10"):
        job(rbf(twice, twice), y, [1e-18], kernel="precomputed")
    monkeypatch.setattr(precision, "MAX_PRECISE_KERNEL_WORK", 1)
    with pytest.raises(InputError, match="too small"):
        job(twice, y, [1e-18])
    for kind in "income", "outlier":
        with pytest.raises(InputError, match="standardise the columns"):
            job(badly_scaled(kind)[:15], Y, [1e-9], kernel="poly")


def test_a_float32_kernel_is_not_fitted_below_its_rounding():
    x = np.linspace(0, 6, 60)[:, None]
    K, y = rbf(x, x).astype(np.float32), np.sin(x[:, 0])
    assert pyverify.select_kernel(K, y, kernel="precomputed").lam > 1e-6
    with pytest.raises(InputError, match="compute it in float64"):
        pyverify.fit_kernel(K, y, 1e-9, kernel="precomputed")


@pytest.mark.parametrize("kernel", ["polynomial", "rbf"])
@pytest.mark.parametrize("count", [2, 9], ids=["few-lams", "many-lams"])
@pytest.mark.parametrize("method", ["loo", "kfold"])
def test_scores_are_those_of_refitting(kernel, count, method, model):
    lams, labels = np.geomspace(1e-2, 1e2, count), np.arange(15) // (1 if method == "loo" else 5)
    w = np.ones(15) if model["weights"] is None else model["weights"]
    folds = {"folds": 3, "seed": None} if method == "kfold" else {}
    found = pyverify.select_kernel(X, Y, lams, method=method, kernel=kernel, **folds, **model)
    for i in (0, -1):
        squares = np.empty(15)
        for out in labels == np.unique(labels)[:, None]:
            options = model | {"weights": w[~out], "kernel": kernel}
            fit = pyverify.fit_kernel(X[~out], Y[~out], lams[i], **options)
            squares[out] = np.mean((Y[out] - fit.predict(X[out])) ** 2, axis=1)
        shape = (1, 15) if method == "loo" else (3, 5)
        right = np.average(squares.reshape(shape), axis=1, weights=w.reshape(shape)).mean()
        assert found.scores[i] == pytest.approx(right, rel=1e-7)
    right = pyverify.fit_kernel(X, Y, lams[found.scores.argmin()], kernel=kernel, **model)
    np.testing.assert_allclose(found.fit.predict(NEW), right.predict(NEW), rtol=1e-7)


def test_default_grid_holds_the_best_penalty_of_a_smooth_curve():
    x = np.linspace(0, 6, 80)[:, None]
    y = np.sin(x[:, 0]) + np.random.default_rng(0).normal(0, 0.2, 80)
    found = pyverify.select_kernel(x, y)
    assert not found.at_edge
    assert abs(found.fit.predict(x) - np.sin(x[:, 0])).mean() < 0.08
    folded = {"method": "kfold", "seed": 0}
    cautious = pyverify.select_kernel(x, y, one_standard_error=True, **folded)
    assert cautious.lam > pyverify.select_kernel(x, y, **folded).lam


def test_dense_kernels_stop_at_the_limit_but_explicit_features_do_not():
    x = np.linspace(0, 1, MAX_KERNEL_ROWS + 1)[:, None]
    for job in (pyverify.fit_kernel, pyverify.select_kernel):
        with pytest.raises(InputError, match="limit for a dense kernel matrix is 10,000"):
            job(x, x[:, 0], 1)
    fit = pyverify.fit_kernel(x, x[:, 0] ** 2, 1e-9, kernel="polynomial")
    assert fit.predict([[0.5]]) == pytest.approx(0.25)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"kernel": "sigmoid"}, "kernel must be"),
        ({"kernel": "precomputed"}, "square"),
        ({"kernel": "precomputed", "X": np.tri(15)}, "symmetric"),
        ({"kernel": "precomputed", "X": -9 * np.eye(15)}, "positive semidefinite"),
        ({"kernel": lambda A, B: 1.0}, "must return a matrix"),
        ({"kernel": "polynomial", "X": X * 1e200}, "polynomial kernel must be finite"),
        ({"gamma": 0}, "gamma"),
        ({"degree": 2.5}, "degree"),
        ({"coef0": -1}, "coef0"),
        ({"lam": -1}, "lam"),
        ({"lam": [1, 2, 3]}, "one per target"),
        ({"X": X * np.nan}, "X must be finite"),
        ({"weights": -np.ones(15)}, "weights"),
    ],
)
def test_bad_arguments_are_named(change, message):
    with pytest.raises(InputError, match=message):
        pyverify.fit_kernel(**{"X": X, "y": Y, "lam": 1} | change)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "gcv"}, "method must be"),
        ({"folds": 3}, "kfold"),
        ({"weights": np.eye(15)[0]}, "two rows"),
        ({"method": "kfold", "weights": np.arange(15) > 11}, "one of the folds"),
    ],
)
def test_bad_selections_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        pyverify.select_kernel(X, Y, **options)
