import mpmath
import numpy as np
import pytest
from flint import ctx
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.linear_model import LogisticRegression, PoissonRegressor

from pyverify import InputError, exact
from pyverify.exact.balls import balls, upper_bounds
from pyverify.exact.likelihoods import Logistic, Multinomial, Poisson
from pyverify.exact.newton import Objective

X = np.array([[1.0, 4], [3, -2], [-2, 1], [5, 3], [0, -3], [2, 2]])
LABELS, CLASSES = np.array([1, 0, 0, 1, 1, 0]), np.array([0, 1, 2, 2, 0, 1])
COUNTS, WEIGHTS = np.array([3, 0, 1, 9, 0, 2]), np.array([1, 4, 2, 0, 3, 1])


def precise(values):
    return np.frompyfunc(lambda v: mpmath.mpf(int(v.p)) / int(v.q), 1, 1)(exact.rational(values))


def newton_correction(fit, X, y, lam, w, offset, counts):
    """The next Newton step in 600 digits, written apart from the code under test."""
    with mpmath.workdps(600):
        Z = np.column_stack([precise(X), precise(np.ones(len(X)))])
        theta = precise(np.append(fit.rational_coef, fit.rational_intercept))
        odds = np.frompyfunc(mpmath.exp, 1, 1)(Z @ theta + precise(offset))
        mean, curvature = (odds, odds) if counts else (odds / (1 + odds), odds / (1 + odds) ** 2)
        penalty = precise([lam] * X.shape[1] + [0])
        gradient = Z.T @ (precise(w) * (mean - precise(y))) + penalty * theta
        hessian = (Z.T * (precise(w) * curvature)) @ Z + np.diag(penalty)
        step = mpmath.lu_solve(mpmath.matrix(hessian.tolist()), mpmath.matrix(gradient.tolist()))
        return np.array([abs(float(entry)) for entry in step])


@settings(max_examples=60)
@given(st.data(), st.booleans(), st.sampled_from([1e-18, 1e-6, 1, 1e12]))
def test_the_minimiser_is_within_the_bound(data, counts, lam):
    n, p = data.draw(st.integers(2, 7)), data.draw(st.integers(1, 3))
    scales = data.draw(arrays(float, p, elements=st.sampled_from([1, 1e-20, 1e3, 1e9])))
    X = data.draw(arrays(int, (n, p), elements=st.integers(-4, 4), fill=st.nothing())) * scales
    X = X + data.draw(st.sampled_from([0, 1.7e9]))
    values = st.sampled_from([0, 1, 7, 10**9] if counts else [0, 1])
    y = data.draw(arrays(int, n, elements=values, fill=st.nothing()))
    w = data.draw(arrays(float, n, elements=st.sampled_from([1, 0, 1e-6, 1e6])))
    offset = data.draw(arrays(float, n, elements=st.sampled_from([0, 0.5, -30, 800])))
    assume(y[w > 0].any() and (counts or not y[w > 0].all()))
    fit = (exact.poisson if counts else exact.logistic)(X, y, lam, weights=w, offset=offset)
    errors = np.append(fit.coef_error, fit.intercept_error)
    assert (newton_correction(fit, X, y, lam, w, offset, counts) <= errors).all()
    assert (np.abs(X) @ fit.coef_error <= 1e-18 * (1 + np.abs(X) @ np.abs(fit.coef))).all()


@pytest.mark.parametrize(
    ("likelihood", "solve", "y"),
    [
        (Logistic(), exact.logistic, LABELS),
        (Poisson(), exact.poisson, COUNTS),
        (Multinomial(3), exact.multinomial, CLASSES),
    ],
)
def test_the_bound_holds_away_from_the_minimiser_or_is_withheld(likelihood, solve, y):
    free = len(likelihood.contrasts)
    best = solve(X, y, 0.5, intercept=False).coef.reshape(2, -1)[:, :free]
    Y = np.eye(3)[y] if free > 1 else y[:, None] * 1.0
    objective = Objective(likelihood, *map(balls, (X, Y, np.ones(6), 0 * Y, np.full(2, 0.5))))
    rng, outcomes = np.random.default_rng(0), set()
    for size in np.geomspace(1e-6, 1, 40):
        error = size * rng.normal(size=best.shape)
        radii = objective.radii(objective.step(balls(best + error)))
        outcomes.add(radii is None)
        assert radii is None or (np.abs(error) <= upper_bounds(radii)).all()
    assert outcomes == {True, False}


@pytest.mark.parametrize("intercept", [True, False])
def test_scikit_learn_agrees(intercept):
    tight = {"solver": "newton-cholesky", "tol": 1e-13, "fit_intercept": intercept}
    for solve, y, model in (
        (exact.logistic, LABELS, LogisticRegression(C=1 / 2, **tight)),
        (exact.multinomial, CLASSES, LogisticRegression(C=1 / 2, **tight)),
        (exact.poisson, COUNTS, PoissonRegressor(alpha=2 / WEIGHTS.sum(), **tight)),
    ):
        fit = solve(X, y, 2, intercept=intercept, weights=WEIGHTS)
        model.fit(X, y, WEIGHTS)
        assert pytest.approx(np.squeeze(model.coef_)) == fit.coef.T
        assert fit.intercept == pytest.approx(np.squeeze(model.intercept_))
        means = getattr(model, "predict_proba", model.predict)(X)
        assert fit.means(X) == pytest.approx(means[:, 1] if y is LABELS else means)


def test_closed_forms():
    groups = exact.poisson([[0], [0], [1]], [1, 3, 6], 0, offset=[0, 0, 1])
    assert groups.coef[0] == pytest.approx(np.log(3) - 1, rel=1e-14)
    assert groups.means([[0], [1]], [0, 1]).tolist() == [2, 6]
    balanced = exact.logistic([[1], [1], [2], [2]], [0, 1, 0, 1], 3)
    assert (balanced.coef[0], balanced.intercept) == (0, 0)
    tiny = exact.logistic([[2.0**-200]], [1], 1, intercept=False)
    assert tiny.coef[0] == 2.0**-201


def test_two_classes_are_logistic_with_half_the_penalty():
    both = exact.multinomial(X, LABELS, 2)
    assert (both.coef[:, 1] - both.coef[:, 0]).tolist() == exact.logistic(
        X, LABELS, 1
    ).coef.tolist()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: exact.logistic([[0], [1]], [0, 1], 0), "separates"),
        (lambda: exact.logistic([[0], [1], [1]], [0, 1, 0], 0), "separates"),
        (lambda: exact.poisson([[0], [1]], [0, 4], 0), "zero counts"),
        (lambda: exact.logistic(X, LABELS, 1, weights=LABELS), "one class"),
        (lambda: exact.poisson(X, 0 * COUNTS, 1), "every count"),
        (lambda: exact.multinomial(X, CLASSES, 1, weights=CLASSES), "no weight"),
        (lambda: exact.multinomial(X, 2 * LABELS, 1), "leaving none out"),
        (lambda: exact.logistic(X[:, [0, 0]], LABELS, 0), "dependent"),
        (lambda: exact.logistic(X, 2 * LABELS - 1, 1), "from 0 to 1"),
        (lambda: exact.poisson(X, -COUNTS, 1), "at least 0"),
        (lambda: exact.poisson(X, COUNTS, -1), "lam"),
        (lambda: exact.poisson(X, COUNTS, 1, offset=[1, 2]), "offset"),
    ],
)
def test_a_problem_with_no_answer_is_refused(call, cause):
    before = ctx.prec
    with pytest.raises(InputError, match=cause):
        call()
    assert ctx.prec == before
