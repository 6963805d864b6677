from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import pyverify
from pyverify import InputError, exact


@st.composite
def data_sets(draw):
    n, p = draw(st.integers(2, 5)), draw(st.integers(1, 6))
    small = st.integers(-3, 3)
    X = draw(arrays(float, (n, p), elements=small, fill=st.nothing())) / 4
    y = draw(arrays(float, n, elements=small, fill=st.nothing()))
    w = np.array([1, 2, *draw(arrays(int, n - 2, elements=st.integers(0, 3)))])
    return X, y, {"weights": w, "intercept": draw(st.booleans())}


def test_one_predictor():
    slopes = [exact.ridge([[2], [1]], [4, 1], lam, intercept=False) for lam in (0, 1, 5, 20)]
    expected = [Fraction(9, 5), Fraction(3, 2), Fraction(9, 10), Fraction(9, 25)]
    assert [exact.fraction(fit.rational_coef) for fit in slopes] == expected


def test_numbers_are_taken_exactly_and_rounded_correctly():
    values = [0.1, np.float32(0.1), 2**70 + 1, Fraction(1, 3), 5e-324]
    assert [exact.fraction(v) for v in exact.rational(values)] == [
        Fraction(*v.as_integer_ratio()) for v in values
    ]
    assert list(exact.rounded(exact.rational([Fraction(1, 3), -(10**400)]))) == [1 / 3, -np.inf]


@given(data_sets(), st.sampled_from([0, 0.5, "per column"]), st.booleans())
def test_the_gradient_vanishes(data, lam, standardize):
    X, y, options = data
    lam = np.arange(X.shape[1]) % 3 if lam == "per column" else lam
    model = exact.Ridge(X, y, standardize=standardize, **options)
    fit = model.fit(lam)
    weighted = model.weights * (model.y - fit.rational_predict(X))
    penalty = exact.rational(lam) * (model.variances if standardize else 1)
    assert (model.X.T @ weighted == penalty * fit.rational_coef).all()
    assert (weighted.sum() if options["intercept"] else fit.intercept) == 0


@given(data_sets(), st.booleans())
def test_zero_penalty_is_the_limit(data, standardize):
    X, y, options = data
    model = exact.Ridge(X, y, standardize=standardize, **options)
    assert model.fit(0).coef == pytest.approx(model.fit(1e-40).coef, abs=1e-20)


def test_each_target_has_its_own_penalty():
    X, Y = [[1, 4], [3, -2], [-2, 1]], np.array([[1, 2], [3, 5], [-4, 1]])
    both = exact.ridge(X, Y, [[1, 7]])
    for target, lam in enumerate((1, 7)):
        alone = exact.ridge(X, Y[:, target], lam)
        assert (both.coef[:, target] == alone.coef).all()
        assert both.intercept[target] == alone.intercept


@pytest.mark.parametrize("lam", [2, [2], [1, 7], [[1, 7]], [1, 0, 3], [[1], [0], [3]]])
def test_the_solvers_read_lam_and_the_defaults_alike(lam):
    X, Y = np.hsplit(np.random.default_rng(0).normal(size=(6, 5)), [3])
    assert exact.ridge(X, Y, lam).coef == pytest.approx(pyverify.fit(X, Y, lam).coef)
    if np.size(lam) != 3:
        right = exact.kernel_ridge(K := exact.polynomial_kernel(X, X), Y, lam).predict(K)
        assert pyverify.fit_kernel(X, Y, lam, kernel="polynomial").predict(X) == pytest.approx(
            right
        )


@pytest.mark.parametrize("solver", [exact.ridge, pyverify.fit])
@pytest.mark.parametrize("lam", [[1, 2], np.ones((2, 2)), [1, 2, 3]])
def test_the_solvers_refuse_the_same_shapes_of_lam(solver, lam):
    with pytest.raises(InputError, match=r"lam (is ambiguous|must be one number)"):
        solver(np.eye(2), np.eye(2), lam)


@given(data_sets())
def test_leave_one_out_equals_refitting(data):
    X, y, options = data
    residuals = exact.Ridge(X, y, **options).loo_residuals(0.5)
    for row in range(len(y)):
        weights = options["weights"] * (np.arange(len(y)) != row)
        refit = exact.ridge(X, y, 0.5, **options | {"weights": weights})
        assert residuals[row] == int(y[row]) - refit.rational_predict(X)[row]


@given(data_sets())
def test_covariance_and_linear_kernel(data):
    X, y, options = data
    model, kernel = exact.Ridge(X, y, **options), exact.linear_kernel(X, X)
    assert (model.gram(2) @ model.covariance(2, 3) == 3 * np.eye(X.shape[1], dtype=object)).all()
    dual = exact.kernel_ridge(kernel, y, 2, **options)
    assert (dual.rational_predict(kernel) == model.fit(2).rational_predict(X)).all()


@given(data_sets(), st.sampled_from([0, 0.125, 2]), st.sampled_from([0, 1]))
def test_elastic_net_is_optimal_and_the_gap_bounds_any_other_point(data, l1, l2):
    X, y, options = data
    model = exact.Ridge(X, y, **options)
    best = exact.elastic_net(model, l1, lam2=l2).rational_coef
    assert (exact.kkt_violation(model, l1, best, lam2=l2) == 0).all()
    assert exact.duality_gap(model, l1, best, lam2=l2) == 0
    least, other = (exact.elastic_net_objective(model, l1, b, lam2=l2) for b in (best, best + 1))
    assert least <= other <= least + exact.duality_gap(model, l1, best + 1, lam2=l2)
    assert (other == least) == (exact.kkt_violation(model, l1, best + 1, lam2=l2) == 0).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: exact.ridge([[np.nan]], [1], 1), "X must hold finite"),
        (lambda: exact.ridge([["1"]], [1], 1), "X must hold finite"),
        (lambda: exact.ridge([1], [1], 1), "X must be a matrix"),
        (lambda: exact.ridge([[1]], [1, 2], 1), "y must have 1 rows"),
        (lambda: exact.ridge([[1]], [1], -1), "lam must"),
        (lambda: exact.ridge([[1]], [1], 1, weights=[0]), "weights must"),
        (lambda: exact.ridge(np.zeros((401, 401)), np.zeros(401), 1), "the limit is 400"),
        (lambda: exact.ridge(np.zeros((10**6, 3)), [1], 1), "over 2,000,000 entries"),
        (lambda: exact.solve(exact.rational(np.eye(300) * 1e300), np.ones(300, object)), "much"),
        (lambda: exact.Ridge([[1]], [1]).loo_residuals(1), "leverage 1"),
        (lambda: exact.Ridge([[1, 1]], [1]).covariance(0), "no posterior"),
        (lambda: exact.kernel_ridge([[1]], [1], 0), "positive"),
        (lambda: exact.elastic_net(exact.Ridge([[1]], [1]), -1), "at least 0"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()
