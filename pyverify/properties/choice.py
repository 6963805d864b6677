"""Laws of the ways to choose λ, and of kernels."""

from typing import Any

import numpy as np
from scipy.linalg import circulant

import pyverify
from pyverify.data import Array

from .cases import SEVERAL_ROWS, Case
from .law import agree, holds, law


def _refitted_residuals(c: Case, held_out: Any, lam: float, model: dict[str, Any]) -> Array:
    weights = None if model["weights"] is None else model["weights"][~held_out]
    X, y = c.X[~held_out], c.y[~held_out]
    rest = pyverify.fit(X, y, lam, intercept=model["intercept"], weights=weights)
    return np.asarray(c.y[held_out] - rest.predict(c.X[held_out]))


@law("leave-one-out", SEVERAL_ROWS)
def leverages_give_the_refitted_residuals(c: Case) -> None:
    model = c.model()
    rows = np.eye(c.n, dtype=bool)
    refitted = np.concatenate([_refitted_residuals(c, row, c.lam, model) for row in rows])
    whole = pyverify.decompose(c.X, c.y, **model)
    residuals = c.y - whole.fit(c.lam).predict(c.X)
    agree("y − ŷ = (1 − H)·refitted residual", residuals, (1 - whole.leverages(c.lam)) * refitted)
    agree("the leave-one-out residuals", whole.loo_residuals(c.lam), refitted)
    score = pyverify.select(c.X, c.y, [c.lam], method="loo", **model).score
    agree("the leave-one-out score", score, np.average(refitted**2, weights=model["weights"]))


@law("gcv", SEVERAL_ROWS)
def gcv_is_leave_one_out_at_equal_leverages(c: Case) -> None:
    intercept = c.pick("intercept", False, True)

    def score(X: Array, method: str) -> float:
        return pyverify.select(X, c.y, [c.lam], method=method, intercept=intercept).score

    H = pyverify.fit(c.X, np.eye(c.n), c.lam, intercept=intercept).predict(c.X)
    spare = 1 - np.trace(H) / c.n
    right = np.mean((c.y - H @ c.y) ** 2) / spare**2
    agree("GCV = n⁻¹‖y − Hy‖²/(1 − tr H/n)²", score(c.X, "gcv"), right)
    balanced = circulant(c.X[:, 0])  # rotating its rows only permutes its columns
    agree("GCV when the leverages are equal", score(balanced, "gcv"), score(balanced, "loo"))


@law("k-fold", SEVERAL_ROWS)
def fast_folds_match_refitting(c: Case) -> None:
    model, count = c.model(), min(c.n, c.pick("folds", 2, 3, 4))
    labels = np.array(c.order("row order", c.n)) % count
    if model["weights"] is not None:
        model["weights"] = model["weights"] + 0.5  # so that no fold is without weight
    weights = np.ones(c.n) if model["weights"] is None else model["weights"]
    by_fold = np.array([
        [np.average(_refitted_residuals(c, out, lam, model) ** 2, weights=weights[out])
         for lam in c.lams]
        for out in labels == np.arange(count)[:, None]
    ])  # fmt: skip
    found = pyverify.select(
        c.X, c.y, c.lams, method="kfold", folds=labels, one_standard_error=True, **model
    )
    agree("the K-fold scores", found.scores, by_fold.mean(axis=0))
    errors, best = np.asarray(found.standard_errors), found.scores.argmin()
    right = by_fold.std(axis=0, ddof=1) / np.sqrt(count)
    agree("their standard errors", errors, right, unit=1 + by_fold.max())
    within = c.lams[found.scores <= found.scores[best] + errors[best]]
    holds("the rule picks the largest λ within a standard error", found.lam == within.max())


@law("kernel-ridge")
def kernel_fit_is_ridge_on_features(c: Case) -> None:
    model = c.model()
    X = c.X / 8  # or the cubes would be ill-conditioned
    new = np.vstack([X, c.vector("new row", c.p) / 4])

    def predictions(kernel: Any, **options: Any) -> Array:
        return pyverify.fit_kernel(X, c.y, c.lam, kernel=kernel, **options).predict(new)

    k = np.exp(-0.5 * np.square(new[:, None] - X).sum(axis=2))
    right = k @ np.linalg.solve(k[:-1] + c.lam * np.eye(c.n), c.y)
    agree("the prediction k(x)ᵀ(K + λI)⁻¹y", predictions("rbf", gamma=0.5, intercept=False), right)

    squares = (new[:, :, None] * new[:, None, :]).reshape(len(new), -1)
    powers = np.ones((len(new), 1)), new, squares

    def on_features(*coefficients: float) -> Array:
        features = np.hstack([np.sqrt(a) * P for a, P in zip(coefficients, powers, strict=True)])
        return pyverify.fit(features[:-1], c.y, c.lam, **model).predict(features)

    agree("the linear kernel", predictions("linear", **model), on_features(0, 1, 0))
    quadratic = predictions("polynomial", gamma=0.5, degree=2, coef0=3, **model)
    agree("the kernel (xᵀz/2 + 3)²", quadratic, on_features(9, 3, 1 / 4))
    coefficients = c.vector("coefficients of the kernel", 3, 0, 3)
    general = predictions(lambda A, B: np.polyval(coefficients[::-1], A @ B.T), **model)
    agree("a polynomial kernel", general, on_features(*coefficients))
