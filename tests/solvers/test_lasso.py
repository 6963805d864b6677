import os
import subprocess
import sys

import numpy as np
import pytest
import scipy.sparse

import pyverify
from pyverify import InputError, exact
from pyverify.solvers.lasso import compilation, descent, fits, loops, reduction

pytestmark = pytest.mark.filterwarnings("error")


def noisy(n, p, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.integers(-99, 100, (n, p)) / 16
    return X, X[:, :3].sum(axis=1) + rng.integers(-99, 100, n) / 16


def breach(X, y, fit, weights=1.0):
    """Of the optimality conditions, relative to λ₁."""
    g = 2 * X.T @ (weights * (y - fit.predict(X))) - 2 * fit.lam2 * fit.coef
    slack = np.where(fit.coef != 0, abs(g - fit.lam * np.sign(fit.coef)), abs(g) - fit.lam)
    return slack.max() / fit.lam


@pytest.mark.parametrize(("share", "ridge_share"), [(0.2, 0), (1e-9, 0), (1e-3, 1)])
def test_objective_is_least_on_hard_problems(case, size, share, ridge_share):
    X, y, lam, model = case
    y = y.reshape(len(y), -1)[:, 0]
    model = {key: value for key, value in model.items() if key != "standardize"}
    l1, l2 = share * pyverify.lasso_path(X, y, tol=1, **model).lams[0], ridge_share * lam
    fit, data = pyverify.fit_lasso(X, y, l1, lam2=l2, **model), exact.Ridge(X, y, **model)
    best = exact.elastic_net(data, l1, lam2=l2, start=fit.coef)
    ours, least, zero = (
        exact.elastic_net_objective(data, l1, coef, lam2=l2)
        for coef in (fit.coef, best.rational_coef, 0 * fit.coef)
    )
    assert float((ours - least) / zero) < 1e-20
    np.testing.assert_allclose(fit.predict(X), best.predict(X), atol=1e-8 * abs(y).max())


@pytest.mark.parametrize("closeness", [1, 1e-3, 1e-6])
def test_coefficients_keep_their_digits_on_nearly_equal_columns(closeness):
    X, _ = noisy(30, 4)
    X[:, 1] = X[:, 0] + closeness * X[:, 1]
    y = X @ [1, -2, 3, 0]
    fit = pyverify.fit_lasso(X, y, 1e-14)
    right = exact.elastic_net(exact.Ridge(X, y), 1e-14)
    np.testing.assert_allclose(fit.coef, right.coef, atol=1e-13 / closeness)


@pytest.mark.parametrize(("lam2", "by_gram"), [(1e-9, False), (5, True), (1e40, True)])
@pytest.mark.parametrize("standardize", [False, True])
def test_the_ridge_penalty_spares_one_hot_columns_a_qr(lam2, by_gram, standardize, monkeypatch):
    X, y = np.tile(np.eye(4), (15, 1)), noisy(60, 3)[1]
    monkeypatch.setattr(reduction, "_from_qr" if by_gram else "TriangularColumns", None)
    fit = pyverify.fit_lasso(X, y, 0.5, lam2=lam2, standardize=standardize)
    scale = X[:, 0].std() if standardize else 1
    right = exact.elastic_net(exact.Ridge(X, y), 0.5 * scale, lam2=lam2 * scale**2)
    assert right.coef.any()
    np.testing.assert_allclose(fit.coef, right.coef, rtol=1e-12 if by_gram else 1e-4)


@pytest.mark.parametrize("model", [{}, {"intercept": False}, {"weights": np.arange(8) % 3}])
def test_wide_data_in_many_panels(model, monkeypatch):
    monkeypatch.setattr(reduction, "_PANEL_VALUES", 0)
    X, y = noisy(8, 70)
    X[:, 40] += 2**30
    fit = pyverify.fit_lasso(X, y, 1.0, lam2=1.0, **model)
    right = exact.elastic_net(exact.Ridge(X, y, **model), 1.0, lam2=1.0, start=fit.coef)
    np.testing.assert_allclose(fit.coef, right.coef, atol=1e-12)
    X[4, 69] = -np.inf
    with pytest.raises(InputError, match=r"X\[4, 69\] is infinite"):
        pyverify.fit_lasso(X, y, 1.0, **model)


def test_a_coefficient_that_touches_zero_is_revisited(real_fault):
    fault = real_fault("sm-lasso-frozen-zero")
    lam = 2 * len(fault["y"]) * fault["params"]["alpha"]
    fit = pyverify.fit_lasso(fault["X"], fault["y"], lam, intercept=False)
    np.testing.assert_allclose(fit.coef, fault["right"], rtol=1e-13)


@pytest.mark.parametrize("shape", [(200, 70), (40, 300)])
@pytest.mark.parametrize(("lam", "lam2"), [(50, 0), (0.01, 0), (0.01, 1)])
def test_working_sets_miss_no_column(shape, lam, lam2):
    X, y = noisy(*shape)
    X = X.cumsum(axis=1)
    assert breach(X, y, pyverify.fit_lasso(X, y, lam, lam2=lam2)) < 1e-7


@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.csr_array])
@pytest.mark.parametrize("shape", [(600, 250), (900, 1000)])
@pytest.mark.parametrize("offset", [0, 1e3, 1e13])
@pytest.mark.parametrize("intercept", [True, False])
def test_screening_misses_no_column(form, shape, offset, intercept):
    """Column 1 is useless alone, and enters only once column 0 has."""
    X, _ = noisy(*shape)
    y = 3 * X[:, 0]
    X[:, 0] += X[:, 1]
    X[:, 1:5] += offset * intercept
    Y, weights = np.c_[y, X[:, 7]], np.arange(len(y)) % 3
    options = {"intercept": intercept, "weights": weights, "lam2": 0.5}
    lam = 0.25 * pyverify.lasso_path(X, Y, tol=1, **options).lams[0]
    fit = pyverify.fit_lasso(form(X), Y, lam, **options)
    whole = pyverify.lasso_path(X, Y, [lam, lam], **options)
    assert fit.coef[1, 0] < 0
    np.testing.assert_allclose(fit.coef, whole.coefs[0], atol=1e-12)
    np.testing.assert_allclose(fit.intercept, whole.intercepts[0], rtol=1e-10)


def test_a_memory_map_is_streamed_and_not_screened(tmp_path, monkeypatch):
    X, y = noisy(600, 250)
    np.save(tmp_path / "X.npy", X)
    screened = pyverify.fit_lasso(X, y, 8000)
    monkeypatch.setattr("pyverify.data.ArrayRows.load", None)
    streamed = pyverify.fit_lasso(np.load(tmp_path / "X.npy", mmap_mode="r"), y, 8000)
    np.testing.assert_allclose(streamed.coef, screened.coef, atol=1e-13)


def test_screening_keeps_few_columns_and_names_a_bad_value_in_the_others(monkeypatch):
    X, y = noisy(600, 250)
    widths, reduce = [], fits.reduce
    monkeypatch.setattr(
        fits, "reduce", lambda part, *rest: widths.append(part.p) or reduce(part, *rest)
    )
    assert np.count_nonzero(pyverify.fit_lasso(X, y, 8000).coef) == 3
    assert max(widths) < 10
    X[5, 200] = np.nan
    with pytest.raises(InputError, match=r"X\[5, 200\] is NaN"):
        pyverify.fit_lasso(X, y, 8000)


@pytest.mark.parametrize("shape", [(60, 200), (300, 150), (900, 20), (2000, 250)])
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("standardize", [True, False])
def test_sparse_input_gives_the_dense_fit(shape, intercept, standardize):
    X, y = noisy(*shape)
    X[:, 1:] *= np.random.default_rng(1).random(X[:, 1:].shape) < 0.03
    X[:, 0] += 1e4
    options = {"intercept": intercept, "standardize": standardize, "lam2": 0.1}
    options["weights"] = np.arange(len(y)) % 4
    sparse, dense = (pyverify.fit_lasso(A, y, 3, **options) for A in (scipy.sparse.coo_array(X), X))
    np.testing.assert_allclose(sparse.coef, dense.coef, atol=1e-9)
    assert sparse.intercept == pytest.approx(dense.intercept, rel=1e-9)


@pytest.mark.parametrize("shape", [(30, 5), (6, 9)])
def test_standardising_penalises_the_scaled_columns(shape):
    X, y = noisy(*shape)
    X *= 10.0 ** np.arange(shape[1])
    fit = pyverify.fit_lasso(np.c_[X, np.full(len(y), 0.1)], y, 5, lam2=2, standardize=True)
    by_hand = pyverify.fit_lasso(X / X.std(axis=0), y, 5, lam2=2)
    np.testing.assert_allclose(fit.coef * np.r_[X.std(axis=0), 1], np.r_[by_hand.coef, 0])


def test_default_path_starts_where_the_first_coefficient_enters():
    X, y = noisy(40, 6)
    path = pyverify.lasso_path(X, y)
    assert path.lams[0] == pytest.approx(2 * abs(X.T @ (y - y.mean())).max())
    assert path.lams[-1] == pytest.approx(path.lams[0] / 1000)
    assert not path.coefs[0].any()
    assert path.coefs[1].any()


def test_path_keeps_the_order_given_and_fits_each_target():
    X, y = noisy(20, 5)
    Y, lams, lam2s = np.c_[y, y[::-1], np.ones(20)], [3, 0, 300, 30], [0, 2, 1, 0]
    path = pyverify.lasso_path(X, Y, lams, lam2=lam2s)
    for i, (lam, lam2) in enumerate(zip(lams, lam2s, strict=True)):
        for k in range(3):
            fit = pyverify.fit_lasso(X, Y[:, k], lam, lam2=lam2)
            np.testing.assert_allclose(path.predict(X)[i, :, k], fit.predict(X), atol=1e-11)
    np.testing.assert_allclose(path.coefs[1], pyverify.fit(X, Y, 2).coef)


@pytest.mark.parametrize("shape", [(50, 8), (10, 20)])
def test_reported_gap_is_the_exact_one_and_within_tol(shape):
    X, y = noisy(*shape)
    X = X.cumsum(axis=1)
    fit = pyverify.fit_lasso(X, y, 200, tol=0.05)
    right = float(exact.duality_gap(exact.Ridge(X, y), 200, fit.coef))
    assert fit.gap == pytest.approx(right, abs=1e-8)
    assert fit.gap < 0.05 * len(y) * y.var()


@pytest.mark.parametrize(
    ("shape", "lam"), [((20, 5), 1), ((600, 250), 8000)], ids=["plain", "screened"]
)
def test_stopping_short_is_an_error(shape, lam, monkeypatch):
    monkeypatch.setattr(descent, "_MAX_ROUNDS", 0)
    with pytest.raises(InputError, match="did not converge"):
        pyverify.fit_lasso(*noisy(*shape), lam)


def test_a_row_that_would_swamp_the_others_is_refused():
    X, y = noisy(20, 5)
    X[3] *= 1e7
    right = exact.elastic_net(exact.Ridge(X, y), 1).coef
    np.testing.assert_allclose(pyverify.fit_lasso(X, y, 1).coef, right, atol=1e-6)
    X[3] *= 1e8
    with pytest.raises(InputError, match="such as row 3"):
        pyverify.fit_lasso(X, y, 1)


def test_sweeps_get_their_full_number_where_no_newton_step_can_help(monkeypatch):
    monkeypatch.setattr(descent, "_MAX_FACE", 0)
    monkeypatch.setattr(descent, "_MAX_ROUNDS", 5)
    X, y = noisy(200, 150)
    X = X + 0.2 * X.cumsum(axis=1)
    assert breach(X, y, pyverify.fit_lasso(X, y, 1.0)) < 1e-7


@pytest.mark.parametrize("shape", [(20, 5), (4, 9)])
@pytest.mark.parametrize(
    ("name", "spoil"),
    [
        ("X", lambda X: X * np.nan),
        ("y", lambda y: y + np.inf),
        ("y", lambda y: y[1:]),
        ("lam", lambda lam: -1),
        ("lam2", lambda lam2: [1, 2]),
        ("tol", lambda tol: -1),
        ("weights", lambda weights: -weights),
        ("weights", lambda weights: 0 * weights),
    ],
)
def test_bad_arguments_are_named(shape, name, spoil):
    X, y = noisy(*shape)
    arguments = {"X": X, "y": y, "lam": 1, "lam2": 0, "tol": 0, "weights": np.ones(len(y))}
    with pytest.raises(InputError, match=f"^{name} "):
        pyverify.fit_lasso(**arguments | {name: spoil(arguments[name])})


def test_path_needs_one_lam2_or_one_each():
    with pytest.raises(InputError, match="lam2"):
        pyverify.lasso_path(*noisy(9, 3), [1, 2, 3], lam2=[1, 2])


def test_loops_compile_when_no_cache_can_be_written(monkeypatch):
    monkeypatch.setattr("numba.core.caching.CacheImpl._locator_classes", [])
    R = np.array([[1.0, 3.0], [0.0, 4.0]])
    compilation._compiled.__wrapped__(loops.drop_variable)(R, 0)
    np.testing.assert_allclose(R, [[1, 0], [0, 5]])


@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.csr_array])
@pytest.mark.parametrize("shape", [(30, 6), (20, 70)])
def test_the_loops_give_the_same_fits_as_plain_python(form, shape, monkeypatch):
    X, y = noisy(*shape)
    X = X.cumsum(axis=1) * (np.random.default_rng(0).random(shape) < 0.1 + (form is np.asarray))
    paths = []
    for compiled in True, False:
        monkeypatch.setattr(compilation, "is_worth_compiling", lambda _, answer=compiled: answer)
        paths.append(pyverify.lasso_path(form(X), y, [100, 30, 10, 1], lam2=0.1).coefs)
    np.testing.assert_allclose(*paths, atol=1e-11)


def test_a_small_first_fit_compiles_nothing(tmp_path):
    code = (
        "import pyverify; from pyverify.solvers.lasso import compilation as c\n"
        "assert pyverify.fit_lasso([[1], [2], [3]], [1, 2, 3], 2).coef.round(9) == 0.5\n"
        "assert not c.is_worth_compiling(10) and c.is_worth_compiling(10**6)\n"
        "c._seconds_interpreted += 5; assert c.is_worth_compiling(10)"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, "-c", code], env=environment, check=True)
    assert not list(tmp_path.rglob("*.nbi"))


def test_numba_waits_for_the_first_fit():
    code = "import sys, pyverify; pyverify.fit_lasso; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    ("z", "lam", "q", "right"),
    [
        (3, 2, 2, 1),
        (-3, 2, 1, -2),
        (0.9, 2, 1, 0),
        (5, 0, 0.5, 5),
        (1.49, 2, 0.5, 0),
        (1.5 + 2e-15, 2, 0.5, 1),
        (4.25, 2, 0.5, 4),
        (-7, 2, 1.5, -4),
        (0, 1, 3, 0),
        (1e-100, 1e100, 2, 1e-200),
    ],
)
def test_bridge_threshold(z, lam, q, right):
    assert pyverify.bridge_threshold(z, lam, q) == pytest.approx(right, rel=1e-14, abs=0)


def test_bridge_power_must_be_positive():
    with pytest.raises(InputError, match="q must be positive"):
        pyverify.bridge_threshold(1, 1, 0)
