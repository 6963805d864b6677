"""Kernel fits and their cross-validation against ball arithmetic, on badly scaled data.

Usage: python benchmarks/kernel_campaign.py [PROBLEMS]
"""

import numpy as np
from flint import arb, arb_mat, ctx
from outlier_campaign import report

import pyverify

KINDS = ("plain", "large units", "tiny units", "offset", "outlier", "repeated row", "heavy rows")


def draw(seed):
    rng, kind = np.random.default_rng(seed), KINDS[seed % len(KINDS)]
    n, p = rng.integers(9, 25), rng.choice([1, 2, 3, 20])
    X = rng.normal(size=(n + 3, p)).round(2)  # the last three rows are new ones
    y, weights = (X[:n, 0] ** 2 + rng.normal(size=n)).round(2), np.ones(n)
    size = 10 ** rng.uniform(1, 10)
    if kind in ("large units", "tiny units"):
        X[:, 0] *= size if kind == "large units" else 1 / size
    if kind == "offset":
        X[:, 0] += size
    if kind == "outlier":
        X[3, 0] = size
    if kind == "repeated row":
        X[1] = X[0]
    if kind == "heavy rows":
        weights[3:5] = size**2, size**3
    model = {"kernel": rng.choice(["rbf", "polynomial"]), "intercept": rng.random() < 0.7}
    return kind, X, y, weights, rng.choice([1e-18, 1e-9, 1e-3, 1, 1, 1e6]), model


def comparisons(X, y, weights, lam, model):
    n, gamma, rows = len(y), arb(1 / X.shape[1]), np.arange(len(y))

    def kernel(a, b):
        pairs = [(arb(u), arb(v)) for u, v in zip(a, b, strict=True)]
        if model["kernel"] == "rbf":
            return (-gamma * sum((u - v) * (u - v) for u, v in pairs)).exp()
        return (gamma * sum(u * v for u, v in pairs) + 1) ** 3

    def predict(train, test):
        b = int(model["intercept"])
        A = arb_mat([[*K[i, train], b] for i in train] + [[b] * len(train) + [1 - b]])
        for place, i in enumerate(train):
            A[place, place] += arb(lam) / weights[i]
        duals = A.solve(arb_mat([[value] for value in [*y[train], 0]]))
        return np.array((arb_mat([[*K[i, train], b] for i in test]) * duals).entries())

    def squares(out):
        return (predict(rows[~out], rows[out]) - y[out]).astype(float) ** 2

    with ctx.workprec(1000):
        K = np.array([[kernel(a, b) for b in X[:n]] for a in X])
        fitted = predict(rows, range(len(X))).astype(float)
        loo = np.average([squares(rows == i)[0] for i in rows], weights=weights)
        folds = [np.average(squares(rows % 3 == f), weights=weights[f::3]) for f in range(3)]
    data, options = (X[:n], y), model | {"weights": weights}

    def select(**how):
        return lambda: pyverify.select_kernel(*data, [lam], **options, **how).score

    return {
        "predictions": (lambda: pyverify.fit_kernel(*data, lam, **options).predict(X), fitted),
        "leave-one-out score": (select(), loo),
        "K-fold": (select(method="kfold", folds=rows % 3), np.mean(folds)),
    }


if __name__ == "__main__":
    report(lambda seed: comparisons(*draw(seed)[1:]), 700)
