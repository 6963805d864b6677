"""Fits and cross-validation against exact arithmetic, on data in which a few rows dominate.

Usage: python benchmarks/outlier_campaign.py [PROBLEMS]
"""

import sys
import warnings
from collections import Counter

import numpy as np
import scipy.sparse

import pyverify
from pyverify import exact
from pyverify.data import Rows

TOLERANCE = 1e-6
KINDS = (
    "one cell", "several cells", "one-row column", "whole rows", "x and y", "y",
    "missing-value codes", "heavy rows", "uneven weights",
)  # fmt: skip


class Streamed(Rows):
    def __init__(self, X, y, weights):
        self.parts, (self.n_rows, self.n_columns) = (X, y, weights), X.shape
        self.n_targets = y.shape[1]

    def chunks(self, task):
        for i in range(0, self.n_rows, 7):
            yield tuple(None if part is None else part[i : i + 7] for part in self.parts)


def draw(seed):
    rng, kind = np.random.default_rng(seed), KINDS[seed % len(KINDS)]
    n, p = (
        (rng.integers(12, 25), rng.integers(2, 6))
        if rng.random() < 0.6
        else rng.integers([6, 9], [10, 13])
    )
    X = rng.normal(size=(n, p)).round(2)
    y = (X @ rng.normal(size=(p, rng.integers(1, 3))) + rng.normal(size=(n, 1))).round(2)
    if rng.random() < 0.4:
        X *= 10.0 ** rng.integers(0, 10, p)
    weights = rng.integers(1, 5, n) * 1.0 if rng.random() < 0.3 else None
    rows, sizes = rng.permutation(n)[: rng.integers(1, 4)], 10 ** rng.uniform(3, 20, 3)
    for row, size in zip(rows[: 1 if kind == "one cell" else 3], sizes, strict=False):
        column = rng.integers(p)
        if kind == "one-row column":
            X[:, column] = 0
        if kind in ("one cell", "several cells", "one-row column", "x and y"):
            X[row, column] = size
        if kind in ("x and y", "y"):
            y[row] = size * rng.normal()
        if kind == "whole rows":
            X[row] *= size
        if kind == "missing-value codes":
            X[row, rng.random(p) < 0.6] = sizes[0].round()
        if kind == "heavy rows":
            weights = np.ones(n) if weights is None else weights
            weights[row] = size**2
    if kind == "uneven weights":
        weights = 10 ** rng.uniform(-15, 15, n)
    model = {"intercept": rng.random() < 0.7, "standardize": rng.random() < 0.25}
    lam = rng.choice([0, 1e-9, 1e-3, 1, 1, 1e3, 1e12, 1e30])
    return kind, X, y, weights, lam, model, rng.choice(["dense", "sparse", "streamed"])


def comparisons(X, y, weights, lam, model, form):
    """By name, a function that gives pyverify's answer, and the right one."""
    n, w = len(X), np.ones(len(X)) if weights is None else weights
    right = exact.Ridge(X, y, weights=weights, **model)
    limit = lam or 1e-200
    fit, loo = right.fit(limit), exact.rounded(right.loo_residuals(limit))
    residuals = exact.rational(y) - fit.rational_predict(X)
    inflated = exact.rounded(residuals / (1 - right.leverages(limit).sum() / n))

    def score(errors, rows=slice(None)):
        return np.average(errors**2, axis=0, weights=w[rows]).mean()

    def fold_score(out):
        part = exact.ridge(X[~out], y[~out], limit, weights=w[~out], **model)
        return score(exact.rounded(exact.rational(y[out]) - part.rational_predict(X[out])), out)

    data, labels = (X if form == "dense" else scipy.sparse.csr_array(X), y), np.arange(n) % 3
    options = model | {"weights": weights}
    if form == "streamed":
        data, options = (Streamed(X, y, weights), None), model

    def select(**how):
        return lambda: pyverify.select(*data, [lam], **options, **how).score

    def coefficients():
        found = pyverify.fit(*data, lam, **options)
        return np.vstack([found.coef, found.intercept])

    return {
        "fit": (coefficients, np.vstack([fit.coef, fit.intercept])),
        "leave-one-out score": (select(), score(loo)),
        "leave-one-out residuals": (
            lambda: pyverify.decompose(*data, **options).loo_residuals(lam),
            loo,
        ),
        "GCV": (select(method="gcv"), score(inflated)),
        "K-fold": (
            select(method="kfold", folds=labels),
            np.mean([fold_score(labels == fold) for fold in range(3)]),
        ),
    }


def verdict(compute, right):
    """Each value is judged by its own size, or by the median size if that is larger."""
    try:
        error = np.abs(compute() - right)
    except pyverify.InputError:
        return "refused"
    sizes = np.maximum(np.abs(right), np.median(np.abs(right)))
    return "right" if (error <= TOLERANCE * np.where(sizes, sizes, sizes.max())).all() else "wrong"


def report(comparisons_for, problems):
    warnings.simplefilter("ignore")
    counts, problems = Counter(), int(sys.argv[1]) if sys.argv[1:] else problems
    for seed in range(problems):
        for name, pair in comparisons_for(seed).items():
            counts[name, verdict(*pair)] += 1
    print(f"| of {problems} problems | right | refused | wrong |\n|---|---|---|---|")
    for name in dict.fromkeys(name for name, _ in counts):
        print(f"| {name} |", *(f"{counts[name, v]} |" for v in ("right", "refused", "wrong")))


if __name__ == "__main__":
    report(lambda seed: comparisons(*draw(seed)[1:]), 1800)
