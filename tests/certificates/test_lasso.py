import numpy as np
import pytest
from scipy.sparse import csr_array

import pyverify
from pyverify import InputError, certify_lasso, exact

PENALTIES = [(5.0, 0.0), (5.0, 2.0), (0.0, 2.0), (1e4, 0.0)]


@pytest.mark.parametrize(("lam", "lam2"), PENALTIES)
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("error", [0, 1e-6, 1])
@pytest.mark.parametrize("layout", [np.array, csr_array])
def test_the_gap_is_at_least_the_exact_excess(data, lam, lam2, intercept, error, layout):
    X, y = data
    weights = np.arange(30) % 4 / 2
    model = exact.Ridge(X, y, intercept=intercept, weights=weights)
    best = exact.elastic_net(model, lam, lam2=lam2)

    def objective(coef, b):
        penalty = exact.rational(lam) * abs(exact.rational(coef)).sum()
        return model.objective(lam2, coef, b).item() + penalty

    coef, b = best.coef + error, best.intercept - error if intercept else None
    found = certify_lasso(layout(X), y, lam, coef, intercept=b, lam2=lam2, weights=weights)
    value = objective(coef, b or 0)
    assert found.objective == exact.rounded(value)
    assert value - objective(best.rational_coef, best.rational_intercept) <= exact.rational(
        found.gap
    )
    assert error or found.gap < 1e-12 * found.objective


@pytest.mark.parametrize(("lam", "lam2"), PENALTIES)
@pytest.mark.parametrize("error", [0, 1e-3])
def test_standardising_is_the_same_as_scaling_the_columns(data, lam, lam2, error):
    X, y = data[0] * [1, 100, 0.01], data[1]
    scales = X.std(axis=0)
    fit = exact.elastic_net(exact.Ridge(X / scales, y), lam, lam2=lam2)
    coef, options = fit.coef + error, {"intercept": fit.intercept, "lam2": lam2}
    scaled = certify_lasso(X / scales, y, lam, coef, **options)
    found = certify_lasso(X, y, lam, coef / scales, standardize=True, **options)
    assert found.objective == pytest.approx(scaled.objective, rel=1e-12)
    assert found.gap == pytest.approx(scaled.gap, rel=1e-6, abs=1e-10)


def test_with_no_penalty_the_gap_says_nothing_and_says_so(data):
    fit = pyverify.fit(*data, 0)
    found = certify_lasso(*data, 0, fit.coef, intercept=fit.intercept)
    assert "no penalty" in found.reason


def test_a_negative_penalty_is_refused(data):
    with pytest.raises(InputError, match="lam2 must not be negative"):
        certify_lasso(*data, 1, np.ones(3), intercept=None, lam2=-1)
