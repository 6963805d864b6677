"""The lasso path against scikit-learn's, on the same 100 penalties and to the same duality gap."""

import warnings
from functools import partial

import harness
import numpy as np
import scipy.sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import lasso_path

import pyverify

TOL = 1e-4  # scikit-learn's default: it stops at a gap of tol·‖y‖² on half of our objective


def worst_gap(X, y, lams, coefs):
    """The largest duality gap on a path, as a share of ‖y‖², from the coefficients alone."""
    residuals = y[:, None] - X @ coefs.T
    thetas = residuals * np.minimum(1, lams / (2 * np.abs(X.T @ residuals).max(axis=0)))
    primal = (residuals**2).sum(axis=0) + lams * np.abs(coefs).sum(axis=1)
    return (primal - 2 * y @ thetas + (thetas**2).sum(axis=0)).max() / (y @ y)


def problems():
    """Centred, as scikit-learn's path has no intercept."""
    for name, X, y in harness.problems():
        yield name, X - X.mean(axis=0), y - y.mean()
    rng = np.random.default_rng(0)
    X = rng.standard_normal((2_000, 300)).cumsum(axis=1)
    y = X[:, ::30] @ rng.standard_normal(10) + rng.normal(size=2_000)
    yield "2,000 × 300, correlated", X, y
    X = scipy.sparse.random_array((1_000, 5_000), density=0.01, format="csc", rng=rng)
    yield "1,000 × 5,000, sparse", X, X[:, :50] @ rng.standard_normal(50) + rng.normal(size=1_000)


def timed(job):
    """The time of a job, and its result."""
    results = []
    return harness.seconds(lambda: results.insert(0, job()), budget=0.3), results[0]


def rows():
    ratios = []
    for name, X, y in problems():
        lams = 2 * np.abs(X.T @ y).max() * np.geomspace(1, 1e-3, 100)
        path = partial(pyverify.lasso_path, X, y, lams, intercept=False)
        ours, found = timed(partial(path, tol=2 * TOL))
        theirs, peer = timed(partial(lasso_path, X, y, alphas=lams / (2 * len(y)), tol=TOL))
        default, _ = timed(path)
        ratios.append(theirs / ours)
        gaps = (f"{worst_gap(X, y, lams, coefs):.1e}" for coefs in (found.coefs, peer[1].T))
        times = map(harness.duration, (ours, theirs))
        yield name, *times, f"{ratios[-1]:.1f}×", " / ".join(gaps), harness.duration(default)
    yield "geometric mean", "", "", f"**{np.exp(np.log(ratios).mean()):.1f}×**", "", ""


if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)  # the gaps in the table show it
    pyverify.lasso_path(*harness.synthetic(20, 60))  # loads the compiled loops
    print(harness.machine(), end="\n\n")
    header = ["lasso path", "pyverify", "scikit-learn", "speed-up", "worst gaps", "to rounding"]
    harness.print_table(header, rows())
