import numpy as np
import pytest
import scipy.stats

import pyverify
from pyverify import InputError, exact
from pyverify.solvers import factorisation, linalg, problem

RNG = np.random.default_rng(2)
X, Y, W = RNG.normal(size=(12, 4)) + 3, RNG.normal(size=12), RNG.uniform(0.5, 2, 12)


def test_path_and_leverages_are_exact(case, size, assert_close):
    right = exact.Ridge(case.X, case.y, **case.model)
    whole = pyverify.decompose(case.X, case.y, **case.model)
    lams = [case.lam, 7 * case.lam]
    path = whole.path(lams)
    assert_close(path.coefs, [right.fit(lam).coef for lam in lams])
    assert_close(path.intercepts, [right.fit(lam).intercept for lam in lams])
    leverages = exact.rounded(right.leverages(case.lam))
    assert_close(whole.leverages(case.lam), leverages)
    assert_close(whole.df(case.lam), leverages.sum())
    assert_close(whole.fit(case.lam).coef, right.fit(case.lam).coef)


def test_spectrum_of_standardised_data(assert_close):
    whole = pyverify.decompose(X, Y, standardize=True)
    Z = (X - X.mean(axis=0)) / X.std(axis=0)
    d = np.linalg.svd(Z, compute_uv=False)
    assert_close(whole.scales, X.std(axis=0))
    assert_close(whole.singular_values, d)
    assert_close(whole.directions * d**2 @ whole.directions.T, Z.T @ Z)
    assert_close(whole.shrinkage(2), d**2 / (d**2 + 2))
    assert_close(whole.condition_number(2), np.linalg.cond(Z.T @ Z + 2 * np.eye(4)))
    assert pyverify.decompose(X[:3], Y[:3]).condition_number(0) == np.inf


def test_the_default_path_runs_from_no_shrinkage_to_all(assert_close):
    path = pyverify.path(X, Y)
    assert_close(path.df[[0, -1]], [5, 1], 1e-3)
    assert_close(path.predict(X)[40], pyverify.fit(X, Y, path.lams[40]).predict(X))


@pytest.mark.parametrize("rows", [12, 3])
@pytest.mark.parametrize("standardize", [False, True])
def test_risk_has_the_moments_of_the_linear_map(rows, standardize, assert_close):
    A, model = X[:rows], {"weights": W[:rows], "standardize": standardize}
    beta, linear = np.arange(4.0), exact.ridge(A, np.eye(rows), 2, **model).coef
    risk = pyverify.risk(A, [2], beta=beta, sigma=0.5, **model)
    bias, variance = linear @ A @ beta - beta, 0.25 * np.sum(linear**2 / W[:rows])
    assert_close(risk.bias, [bias])
    assert_close(risk.variance, [variance])
    assert_close(risk.mse, [bias @ bias + variance])


@pytest.mark.parametrize("rows", [12, 3])
@pytest.mark.parametrize("units", [1, [1e9, 1, 1e-9, 1]])
def test_posterior_with_known_noise(rows, units, assert_close):
    A, y, w = X[:rows] * units, Y[:rows], W[:rows]
    right = exact.Ridge(A, y, weights=w)
    covariance = exact.rounded(right.covariance(2, 0.25))
    got = pyverify.posterior(A, y, 2, sigma=0.5, weights=w)
    assert_close(got.covariance, covariance)
    assert_close(got.std / np.sqrt(covariance.diagonal()), np.ones(4))
    assert_close(got.credible_interval(0.9), scipy.stats.norm.interval(0.9, got.mean, got.std))
    spread = 0.5 * np.sqrt((1 + exact.rounded(right.leverages(2))) / w)
    interval = scipy.stats.norm.interval(0.95, right.fit(2).predict(A), spread)
    assert_close(got.predictive_interval(A, weights=w), interval)


def test_a_zero_column_with_a_vague_prior_leaves_the_others_alone(assert_close):
    got = pyverify.posterior(np.c_[X, np.zeros(12)], Y, 1e-30, sigma=1).covariance
    assert_close(got[:4, :4], exact.rounded(exact.Ridge(X, Y).covariance(1e-30)))


def test_without_sigma_or_penalty_the_intervals_are_those_of_least_squares(assert_close):
    import statsmodels.api as sm

    ols, got = sm.OLS(Y, sm.add_constant(X)).fit(), pyverify.posterior(X, Y, 0)
    assert_close(got.credible_interval(), ols.conf_int()[1:].T)
    assert_close(got.predictive_interval(X), ols.get_prediction().conf_int(obs=True).T)


def test_sigma_is_estimated_from_the_least_objective(assert_close):
    both = np.c_[Y, Y**2]
    right = exact.Ridge(X, both)
    fit = right.fit(2)
    least = exact.rounded(right.objective(2, fit.rational_coef, fit.rational_intercept))
    got = pyverify.posterior(X, both, 2)
    assert_close(got.sigma, np.sqrt(least / 11))
    assert_close(got.covariance[1].diagonal(), got.std[:, 1] ** 2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pyverify.path(X, Y, []), "lams must be a non-empty"),
        (lambda: pyverify.risk(X, [1], beta=[1], sigma=1), "beta must have"),
        (lambda: pyverify.risk([[1], [1, 2]], [1], beta=[1], sigma=1), "X must be a rectangular"),
        (lambda: pyverify.risk(X, [1], beta=X[0], sigma=-1), "sigma must not be negative"),
        (lambda: pyverify.posterior(X[:3], Y[:3], 0, sigma=1), "lam must be positive"),
        (lambda: pyverify.posterior(X[:5], Y[:5], 0), "sigma must be given"),
        (lambda: pyverify.posterior(X, Y, 1).credible_interval(95), "level must be between"),
        (lambda: pyverify.decompose(X, Y).grid(1), "size must be"),
    ],
)
def test_errors_name_the_argument(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize("spread", [1e3, 8e3, 5e4])
@pytest.mark.parametrize("weighted", [False, True])
def test_ill_conditioned_wide_data_need_no_orthogonal_factors(spread, weighted, monkeypatch):
    rng = np.random.default_rng(0)
    U, _, Vt = np.linalg.svd(rng.standard_normal((200, 400)), full_matrices=False)
    X, y = U * np.geomspace(1, 1 / spread, 200) @ Vt, rng.standard_normal(200)
    model = {"weights": rng.uniform(1, 1.1, 200) if weighted else None}
    with monkeypatch.context() as patch:
        patch.setattr(factorisation, "from_rows", lambda *_: None)
        stable = pyverify.decompose(X, y, **model)
    monkeypatch.setattr(factorisation, "from_qr_factor", None)
    fast, lams = pyverify.decompose(X, y, **model), [0, 1e-8, 1e-4, 1]
    np.testing.assert_allclose(fast.singular_values, stable.singular_values, rtol=3e-11)
    np.testing.assert_allclose(fast.select(lams).scores, stable.select(lams).scores, rtol=3e-11)
    for ours, right in zip(fast.path(lams).coefs, stable.path(lams).coefs, strict=True):
        assert np.linalg.norm(ours - right) < 3e-11 * np.linalg.norm(right)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("lam", [0, 1e308])
def test_extreme_penalties_on_dependent_columns_raise_no_warning(lam, assert_close):
    whole = pyverify.decompose(np.c_[X, X[:, 0], np.ones(12)], Y)
    assert whole.df(lam) == pytest.approx(1 if lam else 5)
    assert whole.condition_number(lam) == (1 if lam else np.inf)
    assert_close(whole.loo_residuals(lam), pyverify.decompose(X, Y).loo_residuals(lam))


def one_hot(n):
    rng = np.random.default_rng(0)
    levels = [np.eye(count)[rng.integers(count, size=n)] for count in (5, 7, 9)]
    return np.hstack([rng.integers(-99, 100, (n, 1)) / 16, *levels]), rng.normal(size=n)


@pytest.mark.parametrize("model", [{}, {"intercept": False}, {"standardize": True}])
@pytest.mark.parametrize("weighted", [False, True])
def test_one_hot_columns_need_no_orthogonal_factors(model, weighted, monkeypatch, assert_close):
    X, y = one_hot(300)
    model = model | {"weights": np.arange(300) % 3 if weighted else None}
    monkeypatch.setattr(problem, "_SMALL_VALUES", 0)
    monkeypatch.setattr(factorisation, "from_qr_factor", None)
    whole, right = pyverify.decompose(X, y, **model), exact.Ridge(X, y, **model)
    assert_close(whole.path([0, 1]).coefs, [right.fit(lam).coef for lam in (0, 1)], 1e-12)
    assert_close(whole.loo_residuals(1), exact.rounded(right.loo_residuals(1)), 1e-12)


@pytest.mark.parametrize("difference", [2.0**-15, 2.0**-38])
def test_nearly_dependent_columns_are_not_taken_for_dependent(difference, monkeypatch):
    X, y = one_hot(300)
    rank = pyverify.decompose(X, y).rank
    X[0, 1] += difference
    monkeypatch.setattr(problem, "_SMALL_VALUES", 0)
    assert pyverify.decompose(X, y).rank == rank + 1


@pytest.mark.parametrize(("unit", "needs_jacobi"), [(2.0**8, False), (2.0**40, True)])
def test_jacobi_is_kept_for_a_wide_spread(unit, needs_jacobi, monkeypatch, assert_close):
    X, y = one_hot(100)
    X[:, 9] *= unit
    calls, jacobi = [], linalg._graded_svd
    monkeypatch.setattr(linalg, "_JACOBI_IS_SLOW", 0)
    monkeypatch.setattr(linalg, "_graded_svd", lambda R: calls.append(R) or jacobi(R))
    sizes = X.max(axis=0)
    right = exact.ridge(X, y, 1).coef
    assert_close(pyverify.path(X, y, [1]).coefs[0] * sizes, right * sizes, 1e-11)
    assert bool(calls) == needs_jacobi


@pytest.mark.parametrize("model", [{}, {"intercept": False, "weights": np.arange(300) % 3 + 1}])
@pytest.mark.parametrize("rest", [0, 1e-3])
def test_a_row_with_a_column_of_its_own_needs_no_refit(model, rest, monkeypatch, assert_close):
    X, y = one_hot(300)
    X = np.c_[X, np.eye(300)[:, :2]]
    X[9, -1] = rest
    monkeypatch.setattr(problem, "_SMALL_VALUES", 0)
    if not rest:
        monkeypatch.setattr(factorisation, "from_qr_factor", None)
    right = exact.rounded(exact.Ridge(X, y, **model).loo_residuals(1e-9))
    assert_close(pyverify.decompose(X, y, **model).loo_residuals(1e-9), right, 1e-11)


def test_columns_that_share_a_huge_row_are_not_taken_for_dependent(monkeypatch, assert_close):
    X, y = one_hot(300)
    X = X[:, :3]
    X[5], X[6, 0] = 1e20, 1e20
    monkeypatch.setattr(problem, "_SMALL_VALUES", 0)
    assert_close(pyverify.path(X, y, [1]).coefs[0], exact.ridge(X, y, 1).coef)
