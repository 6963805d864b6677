"""The time that certificates take: against scikit-learn, against ball arithmetic, and in Lean."""

import tempfile
from functools import partial
from pathlib import Path

import harness
import numpy as np
from flint import arb_mat, ctx
from sklearn.linear_model import Ridge

import pyverify
from pyverify.certificates import lean

LAM = 1.0


def certified_fit(X, y, lam=LAM, **options):
    fit = pyverify.fit(X, y, lam, **options)
    certificate = pyverify.certify(X, y, lam, fit.coef, intercept=fit.intercept, **options)
    assert certificate.reason is None
    return certificate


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


def main():
    cases = (
        (name, partial(certified_fit, X, y), partial(Ridge(LAM).fit, X, y))
        for name, X, y in harness.problems()
    )
    harness.compare("fit and certificate", "scikit-learn Ridge, uncertified", cases)
    shapes = [(5_000, 50), (20_000, 100)]
    cases = (
        ("{:,} × {:,}".format(*shape), partial(certified_fit, *data), partial(ball_solve, *data))
        for shape in shapes
        for data in [harness.synthetic(*shape)]
    )
    harness.compare("fit and certificate", "python-flint arb_mat", cases)
    if lean.is_available():
        with tempfile.TemporaryDirectory() as folder:
            harness.print_table(["certificate", "file", "save", "recheck"], lean_rows(folder))
    print(harness.machine())


if __name__ == "__main__":
    main()
