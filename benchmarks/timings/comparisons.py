"""Jobs that are timed beside a peer. Each yields its cases."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import himalaya.kernel_ridge
import himalaya.ridge
import numpy as np
from flint import arb_mat, ctx
from sklearn import kernel_ridge, linear_model
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.model_selection import GridSearchCV, KFold

import pyverify
from pyverify import estimators

from . import problems
from .problems import common_factor, gaussian, sparse

LAMS = np.logspace(-3, 5, 100)
JOBS = {}


class Case(NamedTuple):
    name: str
    ours: Callable
    peers: list[tuple[Callable, float]]
    """Each with the factor by which its time is scaled to the whole job. The fastest counts."""


def job(title, peer):
    def register(cases):
        JOBS[cases.__name__] = title, peer, cases
        return cases

    return register


def beside(ours, theirs, data):
    for name, X, y in data:
        yield Case(name, partial(ours, X, y), [(partial(theirs, X, y), 1)])


def fits(data, **options):
    return beside(partial(pyverify.fit, lam=1.0), Ridge(**options).fit, data)


def selections(data):
    return beside(partial(pyverify.select, lams=LAMS), RidgeCV(LAMS).fit, data)


@job("one fit", "`Ridge`")
def fit():
    return fits(problems.standard())


@job("one fit, common factor", "`Ridge`")
def fit_common_factor():
    shapes = (20_000, 300), (5_000, 1_000), (1_500, 1_500), (300, 5_000), (1_000, 5_000)
    return fits(common_factor(*shape) for shape in shapes)


@job("one fit, nearly low rank", "`Ridge`")
def fit_low_rank():
    return fits(problems.nearly_low_rank())


@job("one fit, sparse", "`Ridge(tol=1e-11)`")
def fit_sparse():
    even = (2_000, 100, 0.05), (50_000, 1_000, 0.01), (2_000, 50_000, 0.002), (30_000, 15_000, 1e-3)
    yield from fits((sparse(*shape) for shape in even), tol=1e-11)
    skewed = (20_000, 5_000, 0.004), (5_000, 30_000, 0.002)
    yield from fits((sparse(*shape, skewed=True) for shape in skewed), tol=1e-11)


@job("one fit, float32", "`Ridge`")
def fit_float32():
    shapes = (2_000, 30), (200_000, 20), (50_000, 100), (10_000, 500), (300, 10_000)
    return fits(gaussian(*shape, dtype=np.float32) for shape in shapes)


@job("leave-one-out", "`RidgeCV`")
def leave_one_out():
    return selections(problems.standard())


@job("leave-one-out, nearly low rank or one-hot", "`RidgeCV`")
def leave_one_out_low_rank():
    yield from selections(problems.nearly_low_rank())
    yield from selections([problems.one_hot(1_500, 3, 250)])


@job("small or tall, ill conditioned: one fit, and leave-one-out", "`Ridge`, `RidgeCV`")
def ill_conditioned():
    data = [
        problems.spectra(20, 100, 1e-4), problems.spectra(3_000, 200, 1e-4),
        problems.low_rank(300, 300, 1e-4, 10), problems.low_rank(5_000, 60, 1e-5, 5),
    ]  # fmt: skip
    yield from beside(partial(pyverify.fit, lam=1e-4), Ridge(1e-4).fit, data)
    yield from selections((f"{name}, leave-one-out", X, y) for name, X, y in data)


@job("5-fold", "`GridSearchCV` or himalaya")
def k_fold():
    # scikit-learn refits for each λ, so a few of them tell its time for all. himalaya builds a
    # test rows × training rows matrix for each λ, which exhausts memory on tall data.
    grid, options = {"alpha": LAMS[::25]}, {"alphas": LAMS, "cv": KFold(5), "fit_intercept": True}
    search = GridSearchCV(Ridge(), grid, cv=KFold(5), scoring="neg_mean_squared_error", refit=False)
    for name, X, y in problems.standard():
        peers = [(partial(search.fit, X, y), 25)]
        if X.size * len(X) <= 10**8:
            peers.append((partial(himalaya.ridge.RidgeCV(**options).fit, X, y), 1))
        elif len(X) <= X.shape[1]:
            peers.append((partial(himalaya.kernel_ridge.KernelRidgeCV(**options).fit, X, y), 1))
        yield Case(name, partial(pyverify.select, X, y, LAMS, method="kfold", seed=None), peers)


@job("RBF kernel, 5-fold", "himalaya")
def kernel_k_fold():
    lams = np.logspace(-3, 3, 30)
    peer = himalaya.kernel_ridge.KernelRidgeCV(
        lams, kernel="rbf", kernel_params={"gamma": 0.05}, fit_intercept=True
    )
    ours = partial(pyverify.select_kernel, lams=lams, gamma=0.05, method="kfold", seed=None)
    return beside(ours, peer.fit, [gaussian(400, 20), gaussian(2_000, 20)])


def _compile_lasso():
    pyverify.lasso_path(*gaussian(100, 2_000)[1:], tol=0.01)


@job("one lasso fit, sparse or wide", "`Lasso`")
def lasso():
    """Both stop at scikit-learn's default gap, which is tol·‖y‖² on half of our objective."""
    _compile_lasso()
    data = (
        sparse(20_000, 500, 0.02, 50), sparse(2_000, 20_000, 0.005, 50), gaussian(300, 3_000),
        gaussian(200, 5_000, 20), common_factor(300, 3_000, 20),
    )  # fmt: skip
    for name, X, y in data:
        largest = np.abs(X.T @ (y - y.mean())).max() / len(y)
        for share in 0.3, 0.03:
            ours, peer = (
                estimators.Lasso(share * largest, tol=2e-4),
                linear_model.Lasso(share * largest),
            )
            yield from beside(ours.fit, peer.fit, [(f"{name}, {share} of the largest λ", X, y)])


@job("lasso path", "`lasso_path`")
def lasso_path():
    """Centred, as scikit-learn's path has no intercept."""
    _compile_lasso()
    for name, X, y in problems.standard():
        X, y = X - X.mean(axis=0), y - y.mean()
        lams = 2 * np.abs(X.T @ y).max() * np.geomspace(1, 1e-3, 100)
        ours = partial(pyverify.lasso_path, lams=lams, intercept=False, tol=2e-4)
        yield from beside(
            ours, partial(linear_model.lasso_path, alphas=lams / (2 * len(y))), [(name, X, y)]
        )


@job("estimators", "their namesakes")
def estimator():
    _compile_lasso()
    options = {"Ridge": {}, "RidgeCV": {"alphas": LAMS[::10]}, "ElasticNet": {"alpha": 0.1}}
    for name, X, y in (gaussian(*shape) for shape in [(442, 10), (30_000, 60), (500, 5_000)]):
        for model, chosen in options.items():
            both = (getattr(module, model)(**chosen).fit for module in (estimators, linear_model))
            yield from beside(*both, [(f"{name}, {model}", X, y)])
    both = (module.KernelRidge(kernel="rbf").fit for module in (estimators, kernel_ridge))
    yield from beside(*both, [("2,000 × 10, KernelRidge", *gaussian(2_000, 10)[1:])])


def _certified_fit(X, y):
    certificate = pyverify.certified_fit(X, y, 1.0).certificate
    assert certificate.reason is None, certificate.reason


@job("`certified_fit`", "`Ridge`, uncertified")
def certified_fit():
    return beside(_certified_fit, Ridge().fit, problems.standard())


def _solve_in_balls(X, y):
    """The normal equations in Arb, with enough bits for bounds as narrow as a certificate's."""
    n, p = X.shape
    with ctx.workprec(106):
        Z = arb_mat(np.column_stack([X, np.ones(n)]).tolist())
        transposed = Z.transpose()
        A = transposed * Z + arb_mat(np.diag([1.0] * p + [0]).tolist())
        return A.solve(transposed * arb_mat(n, 1, y.tolist()))


@job("`certified_fit`", "Arb's ball arithmetic")
def certified_fit_beside_arb():
    return beside(_certified_fit, _solve_in_balls, [gaussian(5_000, 50), gaussian(20_000, 100)])


def audited_models(y):
    """Each kind of model, with a response that suits it."""
    newton = {"solver": "newton-cholesky"}
    counts = np.random.default_rng(0).poisson(np.exp((y - y.mean()) / 2))
    return [
        (linear_model.Ridge(), y),
        (linear_model.LinearRegression(), y),
        (linear_model.Lasso(0.01), y),
        (linear_model.ElasticNet(0.01), y),
        (linear_model.LogisticRegression(**newton), y > np.median(y)),
        (linear_model.PoissonRegressor(alpha=0.01, **newton), counts),
    ]


@job("`audit`, six models", "fitting the model")
def audit():
    for shape in (500, 10), (5_000, 50), (20_000, 20), (200_000, 200):
        name, X, response = gaussian(*shape)
        for model, y in audited_models(response):
            ours = partial(pyverify.audit, model.fit(X, y))
            yield from beside(ours, model.fit, [(f"{name}, {type(model).__name__}", X, y)])
