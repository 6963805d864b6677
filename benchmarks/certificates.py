"""The time that certificates take: against scikit-learn, against ball arithmetic, and in Lean."""

import tempfile
from functools import partial
from itertools import islice
from pathlib import Path

import harness
import numpy as np
from flint import arb_mat, ctx
from sklearn.linear_model import Ridge

import pyverify
from pyverify.certificates import lean

LAM = 1.0


def certified_fit(X, y, lam=LAM, **options):
    certificate = pyverify.certified_fit(X, y, lam, **options).certificate
    assert certificate.reason is None
    return certificate


def fit_then_certify(X, y):
    fit = pyverify.fit(X, y, LAM)
    assert pyverify.certify(X, y, LAM, fit.coef, intercept=fit.intercept).reason is None


def ball_solve(X, y):
    """The normal equations in Arb, with enough bits for bounds as narrow as a certificate's."""
    n, p = X.shape
    with ctx.workprec(106):
        Z = arb_mat(np.column_stack([X, np.ones(n)]).tolist())
        transposed = Z.transpose()
        A = transposed * Z + arb_mat(np.diag([LAM] * p + [0]).tolist())
        return A.solve(transposed * arb_mat(n, 1, y.tolist()))


def lean_rows(folder):
    path = Path(folder, "fit.cert")
    lean.build()
    for name, shape, options in [
        ("λ = 1", (1_000, 100), {}),
        ("λ = 1", (10_000, 100), {}),
        ("λ = 1", (40_000, 100), {}),
        ("λ = 1", (100, 10_000), {}),
        ("λ = 1", (1_000_000, 1), {}),
        ("λ = 0", (10_000, 100), {"lam": 0}),
        ("λ = 1, standardised", (10_000, 100), {"standardize": True}),
    ]:
        certificate = certified_fit(*harness.synthetic(*shape), **options)
        saving = harness.seconds(partial(certificate.save, path))
        checking = harness.seconds(lambda: pyverify.recheck(path).statement.upper)
        size = f"{path.stat().st_size / 1e6:.0f} MB"
        yield (
            "{:,} × {:,}, ".format(*shape) + name,
            size,
            *map(harness.duration, (saving, checking)),
        )


def rows_beside(peer, problems, rounds=1):
    """The peer's time, and ours in one call and in two, each with its speed-up."""
    ratios = []
    for name, X, y in problems:
        jobs = (peer, certified_fit, fit_then_certify)
        times = [[harness.seconds(partial(job, X, y)) for job in jobs] for _ in range(rounds)]
        theirs, *ours = np.median(times, axis=0)
        ratios.append(theirs / np.array(ours))
        cells = (f"{harness.duration(time)}, {theirs / time:.1f}×" for time in ours)
        yield name, harness.duration(theirs), *cells
    yield (
        "geometric mean",
        "",
        *(f"**{mean:.1f}×**" for mean in np.exp(np.log(ratios).mean(axis=0))),
    )


def main():
    ours = ["`certified_fit`", "`fit`, then `certify`"]
    rows = rows_beside(Ridge(LAM).fit, harness.problems())
    harness.print_table(["data", "scikit-learn Ridge, uncertified", *ours], rows)
    problems = islice(harness.problems([(5_000, 50), (20_000, 100)]), 2)
    rows = rows_beside(ball_solve, problems, rounds=9)
    harness.print_table(["data", "python-flint arb_mat", *ours], rows)
    if lean.is_available():
        with tempfile.TemporaryDirectory() as folder:
            harness.print_table(["certificate", "file", "save", "recheck"], lean_rows(folder))
    print(harness.machine())


if __name__ == "__main__":
    main()
