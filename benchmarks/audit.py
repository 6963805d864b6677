"""How long an audit takes beside scikit-learn's fit, and how long explaining a failure takes.

With --cpu the times are CPU times, for a busy machine; use one BLAS thread with that.
"""

import sys
import time
from statistics import fmean, geometric_mean, median

import harness
import numpy as np
from sklearn import linear_model

import pyverify

SHAPES = [(500, 10), (5_000, 50), (20_000, 20), (200_000, 200)]
CLOCK = time.process_time if "--cpu" in sys.argv else time.perf_counter


def seconds(job):
    times = []
    while sum(times) < 0.3:
        start = CLOCK()
        job()
        times.append(CLOCK() - start)
    return median(times[1:] or times)


def models(y):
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


def audits():
    ratios = []
    for name, X, response in harness.problems(SHAPES):
        if not name[0].isdigit():
            break
        cells = []
        for model, y in models(response):
            fitting = seconds(lambda model=model, X=X, y=y: model.fit(X, y))
            auditing = seconds(lambda model=model, X=X, y=y: pyverify.audit(model, X, y))
            ratios.append(auditing / fitting)
            cells.append(f"{harness.duration(auditing)}, {ratios[-1]:.1f}×")
        yield name, *cells
    yield f"mean {fmean(ratios):.1f}×, geometric mean {geometric_mean(ratios):.1f}×", *[""] * 6


def explanations():
    """Noise is the slowest failure to explain, since every explanation is tried."""
    X, response = harness.synthetic(20_000, 20)
    weights = np.random.default_rng(0).uniform(0.5, 2, len(X))
    for model, y in models(response):
        model.fit(X, y, sample_weight=weights)
        model.coef_ *= np.random.default_rng(1).uniform(0.9, 1.1, 20)
        both = seconds(lambda model=model, y=y: pyverify.audit(model, X, y, weights).explanations)
        yield type(model).__name__, harness.duration(both)


if __name__ == "__main__":
    print(harness.machine(), end="\n\n")
    names = [type(model).__name__ for model, _ in models(np.zeros(2))]
    harness.print_table(["audit, and its ratio to the fit", *names], audits())
    harness.print_table(["20,000 × 20", "audit and explanation"], explanations())
