import tracemalloc

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import pyverify
from pyverify import InputError, exact
from pyverify.solvers import design, iterative, problem, routes

X = np.array([[1, 4], [3, -2], [-2, 1], [5, 3], [0, -3]])
Y = np.array([3, -1, 4, 9, -6])


def noisy(n, p):
    rng = np.random.default_rng(n + p)
    return rng.integers(-999, 1000, (n, p)) / 256, rng.integers(-999, 1000, n) / 256


@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.csc_matrix])
def test_fit_is_the_exact_fit(case, size, form, assert_close):
    right = exact.ridge(case.X, case.y, case.lam, **case.model)
    got = pyverify.fit(form(case.X), case.y, case.lam, **case.model)
    columns = np.abs(case.X - case.X[0]).max(axis=0)
    assert_close(got.coef, right.coef)
    assert_close(got.coef.T * columns, right.coef.T * columns)
    assert_close(got.intercept, right.intercept)


def test_one_lam_per_column_and_some_zero(case, size, assert_close):
    lam = case.lam * np.resize([0, 1, 1e3, 1e-3], case.X.shape[1])
    right = exact.ridge(case.X, case.y, lam, **case.model)
    assert_close(pyverify.fit(case.X, case.y, lam[:, None], **case.model).coef, right.coef)


@pytest.mark.parametrize("shape", [(12, 4), (4, 12)])
def test_one_lam_per_target(shape, assert_close):
    X, y = noisy(*shape)
    Y, lam = np.c_[y, y**2, -y], np.array([0, 1, 50.0])
    assert_close(pyverify.fit(X, Y, lam).coef, exact.ridge(X, Y, lam[None]).coef)


def test_shrinking_to_a_target_fits_what_it_leaves(case, assert_close):
    spread = np.ptp(case.X, axis=0)
    target = 2.0 ** -np.frexp(spread)[1]
    left = exact.rational(case.y).T - exact.matmul(exact.rational(case.X), exact.rational(target))
    right = exact.ridge(case.X, left.T, case.lam, **case.model).rational_coef.T
    got = pyverify.fit(case.X, case.y, case.lam, shrink_to=target, **case.model)
    assert_close(got.coef.T, exact.rounded(right + exact.rational(target)))


@pytest.mark.parametrize(
    ("n", "p", "common", "lam"),
    [(5000, 6, 0, 1), (5000, 6, 2**8, 1), (5000, 6, 2**22, 0), (40, 2000, 2**7, 1e-3)],
    ids=["cholesky", "refined", "orthogonal", "refined-dual"],
)
def test_each_route_on_larger_data(n, p, common, lam, assert_close):
    X, y = noisy(n, p)
    X = X + common * X[:, :1] + 2.0**30
    assert_close(pyverify.fit(X, y, lam).coef, exact.ridge(X, y, lam).coef)


@pytest.mark.parametrize("shape", [(90, 35), (35, 45)])
def test_least_norm_with_many_dependent_columns(shape, assert_close):
    X, y = noisy(*shape)
    X = np.c_[X, X[:, :5] - X[:, 5:10]]
    X[-1] = X[0]
    assert_close(pyverify.fit(X, y, 0).coef, exact.ridge(X, y, 0).coef)


@pytest.mark.parametrize("lam", [0, 1e-9])
def test_wide_data_in_bands_of_very_different_units(lam, assert_close):
    X, y = noisy(35, 203)
    X[:, 3:103] = np.tile(X[:, 3:13], 10)
    X[-1] = X[0]
    units = 2.0 ** np.repeat([40, 20, 0], [3, 100, 100])
    right = exact.ridge(X * units, y, lam).coef
    assert_close(pyverify.path(X * units, y, [lam]).coefs[0] * units, right * units, 1e-9)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("order", "CF")
def test_nearly_centred_columns_are_summed_in_place(intercept, order, assert_close):
    rng = np.random.default_rng(0)
    X, y = rng.integers(-80, 100, (700, 66)) / 16, 1e9 + rng.integers(-99, 100, (700, 2))
    fit = pyverify.fit(np.asarray(X, order=order), y, 3, intercept=intercept)
    right = exact.Ridge(X, y, intercept=intercept).fit(3)
    assert_close(fit.coef, right.coef, 1e-13)
    assert_close(fit.intercept, right.intercept, 1e-15)


def test_a_pattern_that_misleads_the_sampled_mean(assert_close):
    X, y = noisy(256 * 100, 2)
    X[::100, 0] += 1e6
    assert_close(pyverify.fit(X, y, 1).coef, exact.ridge(X, y, 1).coef, 1e-12)


def from_one_factorisation(X, y, lam, *, intercept=True, weights=None):
    whole = pyverify.decompose(X, y, intercept=intercept, weights=weights)
    if np.ndim(lam):
        fit = whole.fit(lam)
        return {"coef": fit.coef, "intercept": fit.intercept}
    path = whole.path([lam])
    found = {"coef": path.coefs[0], "intercept": path.intercepts[0]}
    if (len(y) if weights is None else np.count_nonzero(weights)) > 1:
        found["loo_predictions"] = np.asarray(y, float) - whole.loo_residuals(lam)
    if lam > 0 and np.ndim(y) == 1:
        found |= {"covariance": whole.posterior(lam, sigma=1).covariance, "noise_variance": 1.0}
    return found


@pytest.mark.parametrize("solver", [pyverify.fit, from_one_factorisation])
def test_the_strict_check_passes(solver):
    result = pyverify.check(solver, strict=True, minimum_norm=True, seed=0)
    assert result.ok, result


def test_degenerate_data():
    assert pyverify.fit([[2.0, 3.0]], [5.0], 0).predict([[9, 9]]) == [5]
    assert not pyverify.fit(X, np.full(5, 0.1), 1).coef.any()
    assert not pyverify.fit(np.zeros((3, 2)), [1, 2, 3], 0, intercept=False).coef.any()
    assert pyverify.fit(X, Y, 1, weights=[0, 0, 3, 0, 0]).intercept == 4


@pytest.mark.parametrize("model", [{}, {"standardize": True}, {"intercept": False}])
@pytest.mark.parametrize("shape", [(3000, 700), (700, 3000)])
def test_sparse_iteration_agrees_with_factorising(shape, model, monkeypatch, assert_close):
    rng = np.random.default_rng(1)
    X = scipy.sparse.random(*shape, density=0.004, format="lil", random_state=1)
    if not model:
        X[:, 0] = 1e9 + rng.uniform(size=(shape[0], 1))
    y, model = rng.normal(size=shape[0]), model | {"weights": rng.integers(0, 3, shape[0])}
    right = pyverify.fit(X.toarray(), y, 2, **model).coef
    with monkeypatch.context() as patch:
        patch.setattr(routes, "_FEWEST_USEFUL_STEPS", np.inf)
        assert_close(pyverify.fit(X, y, 2, **model).coef, right)
    monkeypatch.setattr(routes, "MAX_ORDER", 10)
    monkeypatch.setattr(problem, "MAX_ORDER", 10)
    assert_close(pyverify.fit(X, y, 2, **model).coef, right, 1e-9)


@pytest.mark.filterwarnings("error")
def test_a_sparse_fit_with_a_weaker_bound_gives_a_warning(assert_close):
    huge, y = scipy.sparse.eye(20_000, format="csr"), np.arange(20_000.0)
    assert_close(pyverify.fit(huge, y, 1, intercept=False).coef, y / 2)
    with pytest.warns(pyverify.AccuracyWarning, match="bounded by 1e-07, not 1e-10"):
        fit = pyverify.fit(huge, y, 1e-7, intercept=False)
    assert_close(fit.coef, y / (1 + 1e-7), 1e-7)


@pytest.mark.parametrize("model", [{}, {"intercept": False}, {"weights": np.arange(12) % 4}])
def test_small_spectra_need_orthogonal_factors_only_at_a_tiny_lam(model, monkeypatch, assert_close):
    (A, y), (B, _), (noise, _) = noisy(12, 3), noisy(3, 60), noisy(12, 60)
    X = A @ B + noise / 2**16
    assert_close(pyverify.fit(X, y, 1e-13, **model).coef, exact.ridge(X, y, 1e-13, **model).coef)
    monkeypatch.setattr(routes, "stable_spectrum", None)
    right = exact.ridge(X, y, 1e-3, **model).coef
    assert_close(pyverify.fit(X, y, 1e-3, **model).coef, right, 1e-13)
    with pytest.raises(TypeError, match="not callable"):
        pyverify.fit(X, y, 1e-13, **model)


def test_sizes_past_the_limits_are_refused():
    huge, y = scipy.sparse.eye(20_000, format="csr"), np.arange(20_000.0)
    with pytest.raises(InputError, match="at most 10,000"):
        pyverify.select(huge, y)
    with pytest.raises(InputError, match="at most 10,000"):
        pyverify.fit(np.broadcast_to(1.0, huge.shape), y, 1)
    with pytest.raises(InputError, match="lam is too small"):
        pyverify.fit(huge, y, 1e-20)
    with pytest.raises(InputError, match=r"y\[0\] is NaN"):
        pyverify.fit(huge, y * np.nan, 1)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_a_tall_fit_needs_little_memory(dtype):
    X, y = noisy(60_000, 40)
    X = X.astype(dtype)
    pyverify.fit(X[:50], y[:50], 1)
    tracemalloc.start()
    pyverify.fit(X, y, 1, weights=y * y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak - y.nbytes < X.nbytes / 4


@pytest.mark.parametrize("shape", [(30, 6), (6, 30)])
def test_lam_from_df_and_from_radius(shape, assert_close):
    X, y = noisy(*shape)
    lam = pyverify.fit(X, y, df=3.5).lam
    assert_close(exact.rounded(exact.Ridge(X, y).leverages(lam)).sum(), 3.5)
    assert pyverify.fit(X, y, df=min(len(X), 7)).lam == 0
    target = np.full(shape[1], 0.5)
    bound = pyverify.fit(X, np.c_[y, 2 * y], radius=0.1, shrink_to=target)
    assert_close(np.linalg.norm(bound.coef.T - target, axis=1), [0.1, 0.1])
    assert pyverify.fit(X, y, radius=1e6).lam == 0


def test_predict_matches_columns_by_name(assert_close):
    frame = pd.DataFrame(X, columns=["a", "b"])
    fit = pyverify.fit(frame, pd.Series(Y), 1)
    assert_close(fit.predict(frame[["b", "a"]]), exact.ridge(X, Y, 1).predict(X))
    with pytest.raises(InputError, match="has the labels"):
        fit.predict(frame.rename(columns={"a": "c"}))
    with pytest.raises(InputError, match="3 columns"):
        fit.predict([[1, 2, 3]])


def test_arguments_are_never_written_to(case):
    frozen = [np.array(a, order="F") for a in (case.X, case.y, np.ones(len(case.y)))]
    for array in frozen:
        array.flags.writeable = False
    model = case.model | {"weights": frozen[2]}
    pyverify.fit(*frozen[:2], case.lam, **model)
    pyverify.select(*frozen[:2], [case.lam], **model)
    # LAPACK's wrappers do not respect the flag.
    assert np.array_equal(frozen[0], case.X)
    assert np.array_equal(frozen[1], case.y)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"X": np.where(X == 5, np.nan, X)}, r"X\[3, 0\] is NaN"),
        ({"X": np.where(X == 5, np.nan, X), "weights": [1, 1, 1, 0, 1]}, r"X\[3, 0\] is NaN"),
        ({"X": np.c_[X, X, np.full(5, np.inf)]}, r"X\[0, 4\] is infinite"),
        ({"y": [1, 2, np.inf, 4, 5]}, r"y\[2\] is infinite"),
        ({"y": [1, 2]}, "y has 2 rows"),
        ({"X": np.empty((0, 2)), "y": []}, "X is empty"),
        ({"lam": -1}, "lam must not be negative"),
        ({"lam": np.nan}, "lam must be finite"),
        ({"lam": [1, 2, 3]}, "lam must be one number"),
        ({"lam": [1, 2], "y": X}, "lam is ambiguous"),
        ({"lam": None}, "exactly one of"),
        ({"df": 2}, "exactly one of"),
        ({"lam": None, "df": 3.5}, "df must be above 1 and at most 3"),
        ({"lam": None, "radius": 0}, "radius must be positive"),
        ({"weights": [1, -1, 1, 1, 1]}, "weights must not be negative"),
        ({"weights": np.zeros(5)}, "weights are all zero"),
        ({"weights": [1]}, "weights must have one entry"),
        ({"shrink_to": [1]}, "shrink_to must have"),
        ({"intercept": "no"}, "intercept must be True or False"),
        ({"X": X * 1e-300, "y": Y * 1e300, "lam": 0}, "too large for float64"),
    ],
)
def test_errors_name_the_argument(change, message):
    with pytest.raises(InputError, match=message):
        pyverify.fit(**{"X": X, "y": Y, "lam": 1} | change)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("p", [3, 40])
@pytest.mark.parametrize("misleading", [0, 1e4])
def test_float32_is_solved_in_float64(order, p, misleading, assert_close):
    X, y = noisy(256 * 100, p)
    X[::100, 0] += misleading
    X = np.asarray(X + 1000 * (p == 3), np.float32, order=order)
    right = pyverify.fit(X.astype(float), y, 1, weights=np.ones(len(y)))
    assert_close(pyverify.fit(X, y, 1).coef, right.coef, 1e-12)
    X[7, 1] = np.nan
    with pytest.raises(InputError, match=r"X\[7, 1\] is NaN"):
        pyverify.fit(X, y, 1)


@pytest.mark.parametrize("intercept", [True, False])
def test_common_columns_do_not_slow_sparse_iteration(intercept, monkeypatch, assert_close):
    rng = np.random.default_rng(0)
    places = rng.integers(400, size=12_000), (3000 ** rng.random(12_000)).astype(int)
    X, y = scipy.sparse.csr_array((rng.random(12_000), places), (400, 3000)), rng.normal(size=400)
    Z = design.Design(problem.RegressionProblem.of(X, y, None, intercept, False), np.ones(1))
    right = pyverify.fit(X.toarray(), y, 1, intercept=intercept).coef
    assert_close(iterative.solve_sparse(Z, Z.t, 1.0, 1e-10, 45)[:, 0], right, 1e-9)
    monkeypatch.setattr(iterative, "_MOST_HEAVY_COLUMNS", 0)
    assert iterative.solve_sparse(Z, Z.t, 1.0, 1e-10, 45) is None
