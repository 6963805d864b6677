"""The bounds for any objective, against answers in rational and ball arithmetic."""

import os

import numpy as np
import pytest
from flint import arb, ctx
from scipy import sparse

from pyverify import InputError, exact
from pyverify.certificates.balls import U
from pyverify.certificates.convex import certify_convex
from pyverify.certificates.losses import EXP_ERROR, exp
from pyverify.certificates.objective import Objective
from pyverify.certificates.observations import Observations
from pyverify.data import as_rows

SEEDS = range(int(os.environ.get("PYVERIFY_SEEDS", "25")))


def hard_design(rng, wide=False):
    n, p = (6, 9) if wide else (int(rng.integers(12, 30)), int(rng.integers(1, 5)))
    X = rng.standard_normal((n, p))
    if p > 1 and rng.random() < 0.3:
        X[:, 1] = X[:, 0] + 10.0 ** -rng.uniform(1, 4) * X[:, 1]
    signal = X @ rng.standard_normal(p) * 10.0 ** rng.uniform(-1, 1)
    if rng.random() < 0.3:
        X += 10.0 ** rng.uniform(0, 3, p)
    if rng.random() < 0.4:
        X *= 10.0 ** rng.uniform(-4, 4, p)
    weights = None
    if rng.random() < 0.4:
        weights = 10.0 ** rng.uniform(-3, 3, n) * (np.arange(n) != 5)
    return X, signal, weights


def spoiled(rng, answer):
    fit = np.vstack([answer.coef.reshape(len(answer.coef), -1), np.ravel(answer.intercept)]).T
    return fit * (1 + 10.0 ** rng.uniform(-16, 1) * rng.standard_normal(fit.shape))


def holds(bounds, values, errors=0.0):
    low, high = exact.rational(bounds[..., 0]), exact.rational(bounds[..., 1])
    errors = exact.rational(errors)
    return bool(np.all(low <= values + errors) and np.all(values - errors <= high))


def certified(X, y, fit, weights=None, offset=None, **objective):
    return certify_convex(Observations(as_rows(X, y, weights), offset), Objective(**objective), fit)


def test_exp_is_as_accurate_as_the_analysis_takes_it_to_be():
    x = np.random.default_rng(0).uniform(-1, 1, (3, 300)) * [[0.4], [20], [700]]
    with ctx.workprec(120):
        for argument, value in zip(x.flat, exp(x).flat, strict=True):
            assert abs(arb(value).log() - argument) < EXP_ERROR + 4 * U * abs(argument)


@pytest.mark.parametrize("as_if_large", [False, True])
@pytest.mark.parametrize("loss", ["logistic", "poisson", "multinomial"])
def test_intervals_hold_the_minimiser_of_a_generalised_linear_model(loss, as_if_large, monkeypatch):
    if as_if_large:
        monkeypatch.setattr("pyverify.certificates.newton._HESSIAN_PAYS", 0)
    bounded = 0
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        X, signal, weights = hard_design(rng)
        noisy = signal + rng.logistic(size=len(X)) * rng.integers(2)  # or else separable
        ranks = noisy.argsort().argsort()
        y = {
            "logistic": (ranks >= rng.choice([2, len(X) // 2])) * 1.0,
            "poisson": rng.poisson(np.exp(np.clip(signal, -5, 8)) * rng.choice([3, 1e6])) * 1.0,
            "multinomial": 3 * ranks // len(X) * 1.0,
        }[loss]
        offset = rng.standard_normal(len(X)) if loss != "multinomial" and seed % 3 == 0 else None
        lam, intercept = 10.0 ** rng.uniform(-4, 3), seed % 4 != 0
        options = {"intercept": intercept, "weights": weights, "offset": offset}
        answer = getattr(exact, loss)(X, y, lam, **options)
        fit = spoiled(rng, answer)
        found = certified(X, y, fit, loss=loss, lam=lam, **options)
        if not found.bounded:
            continue
        bounded += 1
        assert holds(found.coef_bounds, answer.rational_coef.T, answer.coef_error.T), seed
        if intercept and loss != "multinomial":
            assert holds(found.intercept_bounds, answer.rational_intercept, answer.intercept_error)
        distance = np.linalg.norm(fit[:, :-1] - answer.coef.T)
        rounding = 4 * U * np.linalg.norm(answer.coef) + 4 * U * distance
        assert found.lower - rounding <= distance <= found.upper + rounding
        with ctx.workprec(300):
            model = loss, X, y, weights, offset, lam
            best = np.append(answer.rational_coef, answer.rational_intercept).reshape(-1, len(fit))
            assert not deviance(*model, exact.rational(fit)) - deviance(*model, best.T) > found.gap
    assert bounded >= (0.3 if as_if_large else 0.95) * len(SEEDS)


def deviance(loss, X, y, weights, offset, lam, fit):
    eta = exact.rational(np.column_stack([X, np.ones(len(X))])) @ fit.T
    total = arb(lam) * (fit[:, :-1] ** 2).sum()
    for i, row in enumerate(eta):
        row = [arb(value) + (0 if offset is None else offset[i]) for value in row]
        if loss == "multinomial":
            term = sum(value.exp() for value in row).log() - row[int(y[i])]
        else:
            term = (row[0].exp() if loss == "poisson" else row[0].exp().log1p()) - row[0] * y[i]
        total += 2 * term * (1 if weights is None else weights[i])
    return total


@pytest.mark.parametrize("kind", ["lasso", "elastic-net", "wide", "positive"])
def test_intervals_hold_the_exact_lasso(kind):
    unique = 0
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        X, signal, weights = hard_design(rng, wide=kind == "wide")
        y = signal + rng.standard_normal(len(X)) + rng.choice([0, 1e4])
        l1, lam = 10.0 ** rng.uniform(-2, 2), 10.0 ** rng.uniform(-3, 2) * (kind == "elastic-net")
        options = {"intercept": seed % 4 != 0, "weights": weights}
        data = exact.Ridge(X, y, **options)
        positive = kind == "positive"
        answer = exact.nonnegative(data, l1) if positive else exact.elastic_net(data, l1, lam2=lam)
        fit = spoiled(rng, answer)
        found = certified(X, y, fit, lam=lam, l1=l1, positive=positive, **options)
        if found.unique:
            unique += 1
            assert holds(found.coef_bounds, answer.rational_coef), seed
            if options["intercept"]:
                assert holds(found.intercept_bounds, answer.rational_intercept), seed
        if found.gap < np.inf:
            assert excess(X, y, weights, fit, answer, l1, lam) <= exact.rational(found.gap), seed
    assert unique >= 0.95 * len(SEEDS)


def excess(X, y, weights, fit, answer, l1=0.0, lam=0.0):
    def value(coef, intercept):
        residuals = exact.rational(y) - exact.rational(X) @ coef - intercept
        loss = (residuals**2 * (1 if weights is None else exact.rational(weights))).sum()
        return loss + exact.rational(l1) * abs(coef).sum() + exact.rational(lam) * (coef**2).sum()

    *coef, intercept = exact.rational(fit[0])
    return value(np.array(coef), intercept) - value(answer.rational_coef, answer.rational_intercept)


@pytest.mark.parametrize("l1", [0.0, 0.5])
def test_with_many_minimisers_the_objective_is_bounded(l1):
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        X = rng.standard_normal((20, 2)) * 10.0 ** rng.uniform(0, 2, 2)
        X = np.column_stack([X, X[:, 0], np.eye(3)[np.arange(20) % 3]])
        y = 3 * X[:, 0] + X[:, 3] + rng.standard_normal(20)
        data = exact.Ridge(X, y)
        answer = exact.elastic_net(data, l1) if l1 else data.fit(0)
        fit = spoiled(rng, answer)
        found = certified(X, y, fit, l1=l1)
        true = excess(X, y, None, fit, answer, l1)
        assert found.bounded
        assert not found.unique
        assert "rounding" not in found.reason
        assert true <= exact.rational(found.gap)
        assert l1 or found.gap <= 2.1 * float(true) + 1e-15 * y @ y


def test_dependence_that_is_only_within_rounding_is_called_so(data):
    X, y = data
    found = certified(np.column_stack([X, X[:, 0] / 3 + X[:, 1]]), y, np.zeros((1, 5)))
    assert "within rounding" in found.reason


def test_separated_classes_with_no_penalty_get_no_bound(data):
    X, _ = data
    found = certified(X, X[:, 0] > 0, np.array([[50.0, 0, 0, 0]]), loss="logistic")
    assert not found.bounded
    assert "there may be none" in found.reason


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_a_lasso_with_many_columns_finds_those_that_the_fit_left_out(container):
    import pyverify

    rng = np.random.default_rng(0)
    X = rng.standard_normal((40, 400))
    y = X[:, :3] @ [3, -2, 1] + rng.standard_normal(40)
    found = certified(container(X), y, np.zeros((1, 401)), l1=20.0)
    assert np.allclose(found.coef_bounds.T, pyverify.fit_lasso(X, y, 20.0).coef, atol=1e-7)


def test_a_response_that_the_model_cannot_have_is_refused(data):
    for loss in ("logistic", "poisson"):
        with pytest.raises(InputError, match="needs y"):
            certified(*data, np.zeros((1, 4)), loss=loss)


def test_no_bound_is_given_where_a_probe_of_the_arithmetic_fails(data, monkeypatch):
    monkeypatch.setattr("pyverify.certificates.assumptions._NEAREST_EVEN", [])
    found = certified(*data, np.zeros((1, 4)), l1=1.0)
    assert not found.bounded
    assert "round to nearest" in found.reason
