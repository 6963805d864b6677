import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.optimize import nnls

from pyverify import exact


@given(st.data(), st.sampled_from([0, 3]), st.sampled_from([0, 0.5]), st.booleans())
def test_the_optimality_conditions_hold_exactly(data, l1, l2, intercept):
    n, p = data.draw(st.integers(1, 5)), data.draw(st.integers(1, 6))
    X, y, start = (
        data.draw(arrays(int, shape, elements=st.integers(-3, 3), fill=st.nothing()))
        for shape in ((n, p), n, p)
    )
    w = np.arange(1, n + 1)
    problem = exact.Ridge(X, y, weights=w, intercept=intercept)
    fit = exact.nonnegative(problem, l1, lam2=l2, start=start)
    coef, residuals = fit.rational_coef, y - fit.rational_predict(X)
    gradient = l1 + int(2 * l2) * coef - 2 * X.T @ (w * residuals)
    assert (coef >= 0).all()
    assert (gradient >= 0).all()
    assert (gradient * coef == 0).all()
    assert not intercept or w @ residuals == 0


def test_scipy_agrees():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(12, 6)), rng.normal(size=12)
    coef = exact.nonnegative(exact.Ridge(X, y, intercept=False)).coef
    assert 0 < np.count_nonzero(coef) < 6
    assert coef == pytest.approx(nnls(X, y)[0])
