"""`fit` of each estimator against scikit-learn's of the same name, both with their defaults."""

import warnings
from functools import partial

import harness
import numpy as np
import scipy.sparse
from sklearn import kernel_ridge, linear_model
from sklearn.exceptions import ConvergenceWarning

from pyverify import estimators

SHAPES = [(442, 10), (20_000, 8), (100_000, 100), (5_000, 1_000), (500, 5_000)]
OPTIONS = {
    "Ridge": {},
    "RidgeCV": {"alphas": np.logspace(-3, 3, 10)},
    "Lasso": {"alpha": 0.05},
    "ElasticNet": {"alpha": 0.1},
}


def speed_up(name, peers, X, y, **options):
    ours, theirs = (
        harness.seconds(partial(getattr(module, name)(**options).fit, X, y), budget=0.6)
        for module in (estimators, peers)
    )
    return f"{harness.duration(ours)}, {theirs / ours:.1f}×"


def linear_rows():
    for name, X, y in harness.problems(SHAPES):
        yield name, *(speed_up(model, linear_model, X, y, **OPTIONS[model]) for model in OPTIONS)
    rng = np.random.default_rng(0)
    X = scipy.sparse.random_array((20_000, 500), density=0.02, format="csr", rng=rng)
    y = X @ rng.normal(0, 10, 500) + rng.standard_normal(20_000)
    times = (speed_up(model, linear_model, X, y, **OPTIONS[model]) for model in OPTIONS)
    yield "20,000 × 500, sparse", *times


def kernel_rows():
    for name, X, y in ((f"{n:,} × 10", *harness.synthetic(n, 10)) for n in (442, 3_000)):
        kernels = ("linear", "polynomial", "rbf")
        yield name, *(speed_up("KernelRidge", kernel_ridge, X, y, kernel=k) for k in kernels)


if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)
    estimators.Lasso(0.01).fit(*harness.synthetic(20, 60))  # loads the compiled loops
    print(harness.machine(), end="\n\n")
    harness.print_table(["time, speed-up", *OPTIONS], linear_rows())
    harness.print_table(["KernelRidge", "linear", "polynomial", "rbf"], kernel_rows())
