"""Confirms the entries of docs/findings.md without pyverify: direct calls, against SymPy."""

import warnings

import harness
import himalaya.kernel_ridge
import himalaya.ridge
import numpy as np
import statsmodels.api as sm
import sympy
from scipy.sparse import csr_array
from sklearn.linear_model import LinearRegression, Ridge, RidgeCV


def rational(values):
    return sympy.Matrix(np.asarray(values, float).tolist()).applyfunc(sympy.Rational)


def ridge(X, y, lam, w=None, intercept=True, shift=0):
    """The slopes, then the intercept, from the normal equations with a column of ones."""
    design = rational(np.column_stack([X, np.ones((len(X), int(intercept)))]))
    weighted = design.T * sympy.diag(*rational(np.ones(len(X)) if w is None else w))
    penalty = sympy.diag(*rational(np.full(X.shape[1], lam)), *[0] * intercept)
    rhs = weighted * rational(y) - rational(np.full(design.cols, shift))
    return (weighted * design + penalty).solve(rhs)


def loo_losses(X, y, lam, w):
    fits = (ridge(X, y, lam, w * (np.arange(len(y)) != i)) for i in range(len(y)))
    rows = zip(fits, X, rational(y), w, strict=True)
    return [weight * (value - fit.dot(rational([*x, 1]))) ** 2 for fit, x, value, weight in rows]


def entries():
    X = np.array([[3.0, 1, 0], [-2, -4, -4], [-3, 3, 1], [0, 1, 4], [4, -1, 2]])
    y, w, ones = np.array([-2.0, -4, 4, 2, 7]), np.array([30.0, 4, 1, 9, 2]), np.ones(5)
    scaled, shifted = X * [1, 1e9, 1], X + np.array([1.7e9, 0, 0])
    for name, model, data, form, lam in (
        ("Ridge, sparse, scales", Ridge(), scaled, csr_array, 1),
        ("Ridge, svd, units", Ridge(1e-36, solver="svd"), X * 1e-18, np.array, 1e-36),
        ("RidgeCV, scales", RidgeCV([1]), scaled, np.array, 1),
        ("RidgeCV, sparse, offset", RidgeCV([1]), shifted, csr_array, 1),
        ("LinearRegression, scales", LinearRegression(), scaled, np.array, 0),
        ("LinearRegression, sparse, units", LinearRegression(), X * 1e-36, csr_array, 0),
        ("himalaya Ridge, integers", himalaya.ridge.Ridge(1, True), shifted, np.int64, 1),
    ):
        yield name, model.fit(form(data), y).coef_, ridge(data, y, lam)[:-1]
    pair = np.array([[0.0], [-6]]), np.array([-8.0, 6])
    saga = Ridge(3, solver="saga", random_state=0).fit(*pair, [30, 4])
    yield "Ridge, saga, weights", saga.coef_, ridge(*pair, 3, [30, 4])[:-1]
    alike = np.column_stack([X[:, :2], X[:, 0] + 1e-7 * X[:, 2]])
    yield (
        "LinearRegression, collinear",
        LinearRegression().fit(alike, y).coef_,
        ridge(alike, y, 0)[:-1],
    )
    for name, data, lam, weights in (
        ("wide", X[:2], 1e-15, ones[:2]),
        ("collinear", alike, 1e-13, ones),
        ("weights", X[:4], 1, np.array([1e-5, 1e3, 1, 1e3])),
        ("outlier", np.array([[-3.0], [-8], [8], [5e9]]), 1, ones[:4]),
    ):
        target = y[: len(data)]
        model = RidgeCV([lam], store_cv_results=True).fit(data, target, weights)
        yield (
            f"RidgeCV leave-one-out, {name}",
            model.cv_results_[:, 0],
            loo_losses(data, target, lam, weights),
        )
    kernel = himalaya.kernel_ridge.KernelRidge(fit_intercept=True).fit(X, y, w)
    yield (
        "himalaya KernelRidge, weights",
        kernel.predict(X),
        rational(np.c_[X, ones]) * ridge(X, y, 1, w),
    )
    alphas = np.array([1.0, 2, 5])
    wide = sm.OLS(y[:2], X[:2]).fit_regularized(alpha=alphas, L1_wt=0)
    yield (
        "statsmodels, α per column, wide",
        wide.params,
        ridge(X[:2], y[:2], 2 * alphas, intercept=False),
    )
    # A solution with the signs assumed for it meets the lasso's optimality conditions.
    X, y, signs = (
        np.array([[7.0, 5], [-8, -2], [-8, -3], [2, 7]]),
        np.array([5.0, -9, 9, 9]),
        [-1, 1],
    )
    best = ridge(X, y, 0, intercept=False, shift=4 * 0.7 * np.array(signs))
    assert list(map(sympy.sign, best)) == signs
    yield "statsmodels, lasso", sm.OLS(y, X).fit_regularized(alpha=0.7).params, best


def row(name, got, right):
    right = np.array(list(right), float)
    return name, f"{np.max(np.abs(got - right) / np.abs(right)):.1e}"


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(harness.machine(), end="\n\n")
    harness.print_table(["entry", "largest relative error"], (row(*entry) for entry in entries()))
