"""Confirms docs/findings.md's entries on the further models without pyverify, against mpmath.

It needs celer, glum and mlpack for their entries, and leaves those out if they are missing.
"""

import contextlib
import multiprocessing
import warnings
from importlib.util import find_spec

import harness
import mpmath
import numpy as np
from confirm_findings import ridge, row
from scipy import sparse
from sklearn import linear_model as sk

mpmath.mp.dps = 60
X = np.array([[3.0, 1], [-2, -4], [-3, 3], [0, 1], [4, -1], [1, 2]])
LABELS, COUNTS = np.array([1, 0, 0, 1, 1, 0]), np.array([3, 0, 1, 9, 4, 2])
Y = np.array([-2.0, -4, 4, 2, 7, 1])


def glm(X, y, lam, counts=False, w=1):
    """The slopes, then the intercept, by Newton's method with short steps, in 60 digits."""
    Z = np.frompyfunc(mpmath.mpf, 1, 1)(np.column_stack([X, np.ones(len(X))]))
    theta, penalty = 0 * Z[0], np.array([lam] * X.shape[1] + [0], object)
    while True:
        odds = np.frompyfunc(mpmath.exp, 1, 1)(Z @ theta)
        mean, variance = (odds, odds) if counts else (odds / (1 + odds), odds / (1 + odds) ** 2)
        hessian = mpmath.matrix(((Z.T * (w * variance)) @ Z + np.diag(penalty)).tolist())
        step = np.array(
            list(mpmath.lu_solve(hessian, list(Z.T @ (w * (mean - y)) + penalty * theta)))
        )
        move = np.abs(Z @ step).max()
        theta = theta - step / max(move, 1)
        if move < 1e-25:
            return theta


def lasso(X, y, alpha, signs, intercept=True):
    """With these signs, which it checks, a fit meets the lasso's optimality conditions."""
    shift = len(y) * alpha * np.array([*signs, *[0] * intercept])
    best = ridge(X, y, 0, intercept=intercept, shift=shift)[: len(signs)]
    assert list(np.sign(np.array(best, float))) == signs
    return best


def scikit_learn():
    for name, model, data, lam in (
        ("lbfgs, scales", sk.LogisticRegression(), X * [1e9, 1], 1),
        ("lbfgs, units", sk.LogisticRegression(C=1e-14), X * 1e7, 1e14),
        (
            "saga, scales",
            sk.LogisticRegression(solver="saga", max_iter=10**4, random_state=0),
            X * [1e4, 1],
            1,
        ),
        ("CV, scales", sk.LogisticRegressionCV(Cs=[1], cv=2), X * [1e9, 1], 1),
        ("CV, units", sk.LogisticRegressionCV(Cs=[1e-14], cv=2), X * 1e7, 1e14),
    ):
        yield (
            f"LogisticRegression, {name}",
            model.fit(data, LABELS).coef_[0],
            glm(data, LABELS, lam)[:-1],
        )
    # liblinear penalises the intercept too, but by a λ of 10⁻⁵⁰.
    tiny = sk.LogisticRegression(solver="liblinear", C=1e50).fit(X * 1e-25, LABELS)
    yield "LogisticRegression, liblinear, units", tiny.coef_[0], glm(X, LABELS, 1)[:-1] * 1e25
    y = np.array([1, 0, 0, 1, 1, 1])
    saga = sk.LogisticRegression(solver="saga", max_iter=10**4, random_state=0)
    saga.fit(sparse.csr_array(X), y)
    yield "LogisticRegression, saga, sparse", saga.coef_[0], glm(X, y, 1)[:-1]
    data, y, w = np.array([[0.0], [-4], [-2]]), np.array([0, 1, 0]), np.array([1, 0.5, 0])
    saga = sk.LogisticRegression(solver="saga", random_state=0)
    yield (
        "LogisticRegression, saga, weights",
        saga.fit(data, y, w).coef_[0],
        glm(data, y, 1, w=w)[:-1],
    )
    data, y = np.array([[-60.0], [0], [50]]), np.array([0, 0, 1])
    sag = sk.LogisticRegression(C=1 / 4000, solver="sag", random_state=0)
    yield "LogisticRegression, sag", sag.fit(data, y).coef_[0], glm(data, y, 4000)[:-1]
    data, y = np.array([[-300.0, -600], [-200, -200], [-500, -900]]), np.array([2, 5, 7])
    yield (
        "PoissonRegressor",
        sk.PoissonRegressor(alpha=40).fit(data, y).coef_,
        glm(data, y, 120, True)[:-1],
    )
    held_out = [ridge(X, 2 * LABELS - 1, 1, np.arange(6) != i) for i in range(6)]
    right = [
        (fit.dot([*x, 1]) > 0) == bool(y) for fit, x, y in zip(held_out, X, LABELS, strict=True)
    ]
    model = sk.RidgeClassifierCV([1], scoring="accuracy").fit(X, LABELS)
    yield "RidgeClassifierCV, accuracy", model.best_score_, [np.mean(right)]
    data = np.array(
        [[6.4, 0, 9], [0, 6.4, -3.5], [-4.1, -4.2, 0], [-4.8, -1.5, -4], [-1.5, -4.8, 4.9]]
    )
    y = np.array([0.1, 0.1, -5, 2, 2])
    best = ridge(data[:, 1:], y, 1)
    assert (
        data[:, 0] @ (y - np.c_[data[:, 1:], np.ones(5)] @ np.array(best, float)[:, 0])
        < 0
        < min(best[:2])
    )
    yield "Ridge, positive", sk.Ridge(positive=True).fit(data, y).coef_[1:], best[:2]
    data, y = np.array([[1.0, 1], [6, -2], [1, -4]]), np.array([0.0, -4, -3])
    yield "LassoLars", sk.LassoLars(0.1).fit(data, y).coef_, lasso(data, y, 0.1, [-1, 1])
    overwritten = np.asfortranarray(X)
    sk.LassoCV(cv=2, fit_intercept=False).fit(overwritten, Y, np.arange(1.0, 7))
    yield "LassoCV, X after the fit", overwritten.ravel()[:6], X.ravel()[:6]
    top = np.abs((X - X.mean(axis=0)).T @ Y).max() / 6 * 1e-18
    yield "LassoCV, top of the grid", sk.LassoCV(cv=2).fit(X, Y * 1e-18).alphas_[0], [top]
    halves = sparse.csc_array(
        ([3, 3, -2.5, -2.5], np.int32([0, 0, 1, 1]), np.int32([0, 4])), (3, 1)
    )
    y = np.array([1.0, -2, -4])
    yield (
        "Lasso, repeated entries",
        sk.Lasso(0.1).fit(halves, y).coef_,
        lasso(halves.toarray(), y, 0.1, [1]),
    )
    stamps = X + 1.7e9
    yield (
        "Lasso, sparse, offset",
        sk.Lasso(0.1).fit(sparse.csc_array(stamps), Y).coef_,
        lasso(stamps, Y, 0.1, [1, 1]),
    )


def scikit_learn_kernels():
    from sklearn.gaussian_process import GaussianProcessRegressor, kernels
    from sklearn.kernel_ridge import KernelRidge

    def dual(kernel, y):
        return list(mpmath.lu_solve(mpmath.matrix(kernel) + mpmath.eye(len(y)), y))

    bits, y = [[1, 1], [0, 1], [0, 0]], [0, -4, -3]
    model = GaussianProcessRegressor(kernels.DotProduct(), alpha=1, optimizer=None)
    model.fit(np.array(bits, bool), y)
    yield "GaussianProcessRegressor, booleans", model.alpha_, dual(np.inner(bits, bits) + 1, y)
    halves = sparse.csr_array(([-3.5, -3.5, -1, -1], np.int32([0] * 4), np.int32([0, 2, 4])))
    model, near = KernelRidge(kernel="rbf").fit(halves, [1, -2]), mpmath.exp(-25)
    yield "KernelRidge, repeated entries", model.dual_coef_, dual([[1, near], [near, 1]], [1, -2])


def statsmodels():
    import statsmodels.api as sm

    data, y = np.array([[3.0, -600], [-2, -200], [-4, -900]]), np.array([0, 4, 3])
    model = sm.GLM(y, np.column_stack([data, np.ones(3)]), sm.families.Poisson())
    fit = model.fit_regularized(alpha=np.array([10, 10, 0]), L1_wt=0)
    yield "statsmodels GLM, Poisson ridge", fit.params, glm(data, y, 30, True)
    data, offset = X[:, 1:], np.full(6, 12.0)
    fit = sm.GLM(LABELS, data, sm.families.Binomial(), offset=offset).fit()

    def score(slope):
        means = (1 / (1 + mpmath.exp(-12 - slope * x)) for x in data[:, 0])
        return sum(x * (mean - y) for x, mean, y in zip(data[:, 0], means, LABELS, strict=True))

    yield (
        f"statsmodels GLM, offset, converged is {fit.converged}",
        fit.params,
        [mpmath.findroot(score, (-50, 50), "bisect", verify=False)],
    )


def celer():
    from celer import Lasso

    yield "celer, units", Lasso(0.1).fit(X, Y * 1e26).coef_, lasso(X, Y * 1e26, 0.1, [1, 1])


def glum():
    from glum import GeneralizedLinearRegressor

    y = np.array([1.0, -2])
    for name, data, alpha in (
        ("offset", np.array([[2.0], [-5]]) + 1.7e9, 0.1),
        ("units, float32", np.float32([[0.003], [0]]), 1e-6),
    ):
        fit = GeneralizedLinearRegressor(alpha=alpha).fit(data, y)
        yield f"glum, {name}", fit.coef_, ridge(data, y, 2 * alpha)[:-1]


def mlpack():
    from mlpack import linear_regression_train

    trained = linear_regression_train(X.copy(), training_responses=Y.copy(), lambda_=1.0)
    (fit,) = trained["output_model"].get_cpp_params().values()
    yield "mlpack, intercept", fit["parameters"].ravel()[0], ridge(X, Y, 1)[-1:]


def sag_heavy_weights():
    sk.LogisticRegression(C=1e-19, solver="sag").fit(X, LABELS, np.full(6, 1e19))


def celer_cv():
    from celer import LassoCV

    LassoCV(cv=2).fit(X, Y)


def glum_constant_fold():
    from glum import GeneralizedLinearRegressorCV

    GeneralizedLinearRegressorCV(family="poisson", cv=2).fit(X[:4], [1, 2, 4, 4])


def mlpack_two_targets():
    from mlpack import linear_regression_train

    linear_regression_train(X.copy(), training_responses=np.column_stack([Y, Y]), lambda_=1.0)


def exit_status(call):
    """In a process of its own, which prints any error. A negative status is a signal."""
    process = multiprocessing.Process(target=call)
    process.start()
    process.join()
    return call.__name__, str(process.exitcode)


LIBRARIES = [scikit_learn, scikit_learn_kernels, statsmodels, celer, glum, mlpack]
NO_ANSWER = {
    "sklearn": sag_heavy_weights,
    "celer": celer_cv,
    "glum": glum_constant_fold,
    "mlpack": mlpack_two_targets,
}

if __name__ == "__main__":
    print(harness.machine(), end="\n\n")
    rows = []
    for library in LIBRARIES:
        with contextlib.suppress(ImportError), warnings.catch_warnings(record=True) as warned:
            warnings.simplefilter("always")
            for entry in library():
                rows.append((*row(*entry), ", ".join({w.category.__name__ for w in warned})))
                warned.clear()
    harness.print_table(["entry", "largest relative error", "warnings"], rows)
    calls = [call for library, call in NO_ANSWER.items() if find_spec(library)]
    harness.print_table(["entry", "exit status"], map(exit_status, calls))
