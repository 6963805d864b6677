"""Wide data that are nearly of low rank: the fast ways, and the data that they must pass on."""

import numpy as np
import pytest

import pyverify
from pyverify import exact
from pyverify.solvers import deflation, design, dual, factorisation, problem, spectrum

N, P = 24, 120
RNG = np.random.default_rng(0)
Y = RNG.integers(-99, 100, N) / 16
LOW_RANK = RNG.integers(-99, 100, (N, 3)) @ RNG.integers(-99, 100, (3, P)) * 1.0
NOISE = RNG.integers(-99, 100, (N, P)) / 64


@pytest.fixture(autouse=True)
def _as_large(monkeypatch):
    monkeypatch.setattr(problem, "_SMALL_VALUES", 0)


def assert_exact(X, lam, tolerance, assert_close, **model):
    right, whole = exact.Ridge(X, Y, **model), pyverify.decompose(X, Y, **model)
    coef, sizes = right.fit(lam).coef, np.ptp(X, axis=0)
    fits = pyverify.fit(X, Y, lam, **model).coef, whole.fit(lam).coef, whole.path([lam]).coefs[0]
    for found in fits:
        assert_close(found, coef, tolerance)
        assert_close(found * sizes, coef * sizes, tolerance)
    assert_close(whole.loo_residuals(lam), exact.rounded(right.loo_residuals(lam)), tolerance)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("lam", [1e-9, 1e3])
@pytest.mark.parametrize(
    "model", [{}, {"intercept": False}, {"weights": np.arange(N) % 4 + 1, "standardize": True}]
)
def test_noisy_data_need_no_orthogonal_factors(order, lam, model, monkeypatch, assert_close):
    monkeypatch.setattr(factorisation, "from_qr_factor", None)
    X = np.asarray(LOW_RANK + NOISE / 64, order=order)
    assert_exact(X, lam, 5e-10, assert_close, **model)


@pytest.mark.parametrize("lam", [0, 1])
def test_data_of_exactly_low_rank_keep_every_digit(lam, monkeypatch, assert_close):
    monkeypatch.setattr(factorisation, "from_qr_factor", None)
    assert pyverify.decompose(LOW_RANK, Y).rank == 3
    assert_exact(LOW_RANK, lam, 1e-13, assert_close)


def test_a_small_table_of_spectra_needs_no_orthogonal_factors(monkeypatch, assert_close):
    monkeypatch.undo()
    monkeypatch.setattr(factorisation, "from_qr_factor", None)
    X = np.tile(LOW_RANK, 2) + np.c_[NOISE, NOISE[::-1]] / 64
    assert_close(pyverify.fit(X, Y, 1e-3).coef, exact.ridge(X, Y, 1e-3).coef, 1e-10)


def test_k_fold_on_nearly_low_rank_data(assert_close):
    X, labels = LOW_RANK + NOISE / 64, np.arange(N) % 4
    errors = [
        Y[out] - exact.ridge(X[~out], Y[~out], 0.01).predict(X[out])
        for out in (labels == fold for fold in range(4))
    ]
    found = pyverify.select(X, Y, [0.01], method="kfold", folds=labels)
    assert_close(found.score, np.mean(np.square(errors)), 1e-9)


HARD = {
    "huge dependent columns": np.c_[LOW_RANK[:, :60] * 2.0**10, NOISE[:, 60:]],
    "tiny columns": np.c_[LOW_RANK[:, :60], NOISE[:, 60:] * 2.0**-50],
    "huge rows": NOISE * 2.0 ** np.repeat([30, 0], [2, N - 2])[:, None],
    "rows past rounding": NOISE * 2.0 ** np.repeat([70, 0], [2, N - 2])[:, None],
    "a repeated row": np.r_[(LOW_RANK + NOISE)[1:], (LOW_RANK + NOISE)[1:2]],
}


@pytest.mark.parametrize("name", HARD)
def test_data_that_deflation_would_spoil_are_passed_on(name, assert_close):
    data = problem.RegressionProblem.of(HARD[name], Y, None, True, False)
    assert deflation.deflate(data, design.Design(data, spectrum.UNIFORM)) is None
    assert_close(pyverify.fit(HARD[name], Y, 0).coef, exact.ridge(HARD[name], Y, 0).coef, 1e-10)


def test_light_rows_are_not_mixed_with_heavy_ones(assert_close):
    weights = np.repeat([2.0**-36, 1], [N - 4, 4])
    data = problem.RegressionProblem.of(NOISE, Y, weights, True, False)
    assert deflation.deflate(data, design.Design(data, spectrum.UNIFORM)) is None
    right = exact.ridge(NOISE, Y, 0, weights=weights).coef
    assert_close(pyverify.fit(NOISE, Y, 0, weights=weights).coef, right, 1e-12)


def test_cancellation_is_accepted_only_where_no_method_avoids_it(monkeypatch):
    monkeypatch.setattr(dual, "deflate", lambda *_: None)

    def solved(X):
        data = problem.RegressionProblem.of(X, Y, None, True, False)
        Z = design.Design(data, spectrum.UNIFORM)
        return dual.Dual(data, Z, 1e3).solve(Z.t) is not None

    assert solved(LOW_RANK + NOISE / 64)
    assert not solved(LOW_RANK)


@pytest.mark.parametrize("model", [{}, {"weights": np.arange(N) % 4, "standardize": True}])
@pytest.mark.parametrize("largest_copy", [0, 2**25])
@pytest.mark.parametrize("far", [0, 1e12])
def test_in_place_copied_or_in_panels(model, largest_copy, far, monkeypatch, assert_close):
    monkeypatch.setattr(design, "_LARGEST_COPY", largest_copy)
    monkeypatch.setattr(design, "_PANEL_VALUES", 1)
    assert_exact(NOISE + far * (np.arange(P) == 100), 1, 1e-12, assert_close, **model)
