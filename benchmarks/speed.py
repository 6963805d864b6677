"""Each kind of job beside the fastest peer, on the shapes where the gap is narrowest.

python benchmarks/speed.py [--cpu] [JOB ...]

--cpu counts processor time, which on one BLAS thread is fair on a busy machine too.
"""

import os
import subprocess
import sys
import tempfile
import time
import warnings
from functools import partial
from statistics import geometric_mean

import harness
import numpy as np
import scipy.sparse
from sklearn import linear_model
from sklearn.linear_model import Ridge, RidgeCV

import pyverify
from pyverify import estimators

LAMS = np.logspace(-3, 5, 100)
CLOCK = time.process_time if "--cpu" in sys.argv else time.perf_counter


def with_response(X, used=None):
    rng = np.random.default_rng(1)
    signal = X[:, :used] @ rng.standard_normal(used or X.shape[1])
    return X, signal / signal.std() + 0.3 * rng.standard_normal(X.shape[0])


def spectra(n, p, noise, peaks=20):
    """Mixtures of overlapping Gaussian peaks, with a little noise."""
    rng = np.random.default_rng(0)
    centres, widths = rng.uniform([[0], [0.01]], [[1], [0.1]], (2, peaks))[:, :, None]
    shapes = np.exp(-(((np.linspace(0, 1, p) - centres) / widths) ** 2))
    return with_response(rng.random((n, peaks)) @ shapes + noise * rng.standard_normal((n, p)))


def low_rank(n, p, noise, rank):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((n, rank)) @ rng.standard_normal((rank, p))
    return with_response(X + noise * rng.standard_normal((n, p)))


def common_factor(n, p):
    X, _ = harness.synthetic(n, p)
    return with_response(X + 2 * np.random.default_rng(2).standard_normal((n, 1)))


def sparse(n, p, density, used=None, *, skewed=False):
    """Skewed data have a few common columns and many rare ones, as counts of words do."""
    rng, stored = np.random.default_rng(0), int(n * p * density)
    columns = (p ** rng.random(stored) - 1).astype(int) if skewed else rng.integers(p, size=stored)
    places = np.array([rng.integers(n, size=stored), columns], np.int32)
    return with_response(scipy.sparse.csr_array((rng.random(stored), places), (n, p)), used)


def nearly_low_rank():
    yield "spectra, noise 1e-3", *spectra(200, 4_000, 1e-3)
    yield "spectra, noise 1e-5", *spectra(400, 8_000, 1e-5)
    yield "rank 10, noise 1e-4", *low_rank(300, 3_000, 1e-4, 10)
    yield "rank 50, noise 1e-6", *low_rank(500, 10_000, 1e-6, 50)


def fits(problems, **options):
    for name, X, y in problems:
        yield name, X, partial(pyverify.fit, X, y, 1.0), partial(Ridge(**options).fit, X, y)


def selections(problems):
    for name, X, y in problems:
        yield name, X, partial(pyverify.select, X, y, LAMS), partial(RidgeCV(LAMS).fit, X, y)


def low_rank_fit():
    return fits(nearly_low_rank())


def low_rank_select():
    return selections(nearly_low_rank())


def common_factor_fit():
    shapes = (20_000, 300), (5_000, 1_000), (1_500, 1_500), (300, 5_000), (1_000, 5_000)
    return fits(("common factor", *common_factor(*shape)) for shape in shapes)


def sparse_fit():
    def problems():
        for shape in (2_000, 100, 0.05), (50_000, 1_000, 0.01), (2_000, 50_000, 0.002):
            yield "uniform", *sparse(*shape)
        yield "uniform", *sparse(30_000, 15_000, 0.001)
        yield "skewed", *sparse(20_000, 5_000, 0.004, skewed=True)
        yield "skewed", *sparse(5_000, 30_000, 0.002, skewed=True)

    return fits(problems(), tol=1e-11)


def float32_fit():
    shapes = (200_000, 20), (50_000, 100), (10_000, 500), (300, 10_000)
    return fits(("float32", *(A.astype("f4") for A in harness.synthetic(*s))) for s in shapes)


def lasso_fit():
    """With default options: pyverify goes on to rounding error, the peer to a gap of 1e-4."""
    problems = (
        ("sparse", *sparse(20_000, 500, 0.02, 50)),
        ("sparse", *sparse(2_000, 20_000, 0.005, 50)),
        ("sparse by column", *with_response(sparse(20_000, 500, 0.02)[0].tocsc())),
        ("dense, all columns matter", *harness.synthetic(300, 3_000)),
        ("dense", *with_response(harness.synthetic(200, 5_000)[0], 20)),
        ("common factor", *with_response(common_factor(300, 3_000)[0], 20)),
    )
    for name, X, y in problems:
        largest = np.abs(X.T @ (y - y.mean())).max() / len(y)
        for share in 0.3, 0.03:
            ours, theirs = (m.Lasso(share * largest).fit for m in (estimators, linear_model))
            yield f"{name}, λ/λmax {share}", X, partial(ours, X, y), partial(theirs, X, y)


def leave_one_out():
    shapes = (442, 10), (20_000, 8), (20_000, 100), (3_000, 300), (600, 600), (300, 10_000)
    return selections(("Gaussian", *harness.synthetic(*shape)) for shape in shapes)


def one_hot_select():
    rng = np.random.default_rng(0)
    levels = [np.eye(250)[rng.integers(250, size=1_500)] for _ in range(3)]
    return selections([("one-hot", *with_response(np.hstack([rng.random((1_500, 1)), *levels])))])


JOBS = (
    low_rank_fit, low_rank_select, common_factor_fit, sparse_fit, float32_fit, lasso_fit,
    leave_one_out, one_hot_select,
)  # fmt: skip


def first_lasso_fit():
    """The time of the first fit in a new process, with nothing compiled yet."""
    code = (
        "import time, numpy as np, pyverify\n"
        "X = np.random.default_rng(0).normal(size=(442, 10))\n"
        f"start = time.{CLOCK.__name__}()\n"
        "pyverify.fit_lasso(X, X[:, 0] + X[:, 1] ** 2, 10.0)\n"
        f"print(time.{CLOCK.__name__}() - start)"
    )
    with tempfile.TemporaryDirectory() as empty:
        environment = os.environ | {"NUMBA_CACHE_DIR": empty}
        return float(subprocess.check_output([sys.executable, "-c", code], env=environment))


def rows(job, ratios):
    for name, X, ours, theirs in job():
        mine, other = (harness.seconds(run, budget=0.25, clock=CLOCK) for run in (ours, theirs))
        ratios.append(other / mine)
        times = map(harness.duration, (mine, other))
        yield f"{X.shape[0]:,} × {X.shape[1]:,}, {name}", *times, f"{ratios[-1]:.1f}×"


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # scikit-learn's, on conditioning and convergence
    asked = [word for word in sys.argv[1:] if word != "--cpu"]
    print(harness.machine(), end="\n\n")
    if not asked or "lasso_fit" in asked:
        pyverify.lasso_path(*harness.synthetic(100, 2_000), tol=0.01)  # compiles the loops
    summary = []
    for job in JOBS:
        if not asked or job.__name__ in asked:
            title, ratios = job.__name__.replace("_", " "), []
            harness.print_table([title, "pyverify", "scikit-learn", "speed-up"], rows(job, ratios))
            summary.append((title, f"{min(ratios):.1f}×", f"{geometric_mean(ratios):.1f}×"))
    harness.print_table(["job", "worst", "geometric mean"], summary)
    if not asked or "first_lasso_fit" in asked:
        print("The first small lasso fit after an install:", harness.duration(first_lasso_fit()))
