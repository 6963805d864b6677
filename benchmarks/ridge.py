"""One ridge fit beside scikit-learn.

python benchmarks/ridge.py [fit] [hard] [sparse] [memory]
"""

import sys
import warnings
from functools import partial

import harness
import numpy as np
import scipy.sparse
from scipy.linalg import LinAlgWarning
from sklearn.linear_model import Ridge

import pyverify


def one_fit(problems):
    for name, X, y in problems:
        yield name, partial(pyverify.fit, X, y, 1.0), partial(Ridge(alpha=1.0).fit, X, y)


def fit():
    harness.compare("one fit", "Ridge", one_fit(harness.problems()), budget=0.7)


def hard():
    def problems():
        X, y = harness.synthetic(100_000, 100)
        yield "100,000 × 100, correlated 0.99", X + 10 * X[:, :1], y
        yield "100,000 × 100, units from 1e-6 to 1e6", X * np.logspace(-6, 6, 100), y
        yield "100,000 × 100, two equal columns", np.column_stack([X[:, 1:], X[:, 1]]), y
        yield "100,000 × 100, column-major", np.asfortranarray(X), y
        yield "100,000 × 100, float32", X.astype(np.float32), y.astype(np.float32)
        yield "100,000 × 100, 20 targets", X, X[:, :20] + y[:, None]
        yield "2,000 × 2,000", *harness.synthetic(2_000, 2_000)
        X, y = harness.synthetic(500, 20_000)
        yield "500 × 20,000, nearly of rank 50", 30 * X[:, :50] @ X[:50] + 1e-6 * X, y

    harness.compare("one fit, harder data", "Ridge", one_fit(problems()))


def sparse():
    def problems():
        rng = np.random.default_rng(0)
        for n, p, density in [
            (2_000, 100, 0.05),
            (100_000, 1_000, 0.01),
            (2_000, 50_000, 0.002),
            (100_000, 50_000, 0.0005),
        ]:
            X = scipy.sparse.random_array((n, p), density=density, format="csr", rng=rng)
            y = X @ rng.standard_normal(p) + rng.standard_normal(n)
            yield f"{n:,} × {p:,}, {density:.2%} filled", X, y

    def at_equal_accuracy():
        for name, X, y in problems():
            yield name, partial(pyverify.fit, X, y, 1.0), partial(Ridge(tol=1e-11).fit, X, y)

    harness.compare("one sparse fit", "Ridge (tol=1e-4)", one_fit(problems()))
    harness.compare("one sparse fit", "Ridge(tol=1e-11)", at_equal_accuracy())


def memory():
    def rows():
        for n, p in harness.SHAPES[1:4]:
            X, y = harness.synthetic(n, p)
            peak = harness.peak_bytes(partial(pyverify.fit, X, y, 1.0))
            yield f"{n:,} × {p:,}", f"{peak / 1e6:.2f} MB", f"{peak / X.nbytes:.1%}"

    pyverify.fit([[0], [1]], [0, 1], 1)  # imports are not the fit's memory
    harness.print_table(["one fit", "extra memory", "of X"], rows())


if __name__ == "__main__":
    warnings.simplefilter("ignore", LinAlgWarning)  # scikit-learn's, on the harder data
    jobs = {job.__name__: job for job in (fit, hard, sparse, memory)}
    print(harness.machine(), end="\n\n")
    for name in sys.argv[1:] or jobs:
        jobs[name]()
