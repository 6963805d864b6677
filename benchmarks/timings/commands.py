"""Jobs that are timed by themselves, most in a new process. Each yields (what, result) rows."""

import json
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from harness import duration

import pyverify
from pyverify.certificates import lean
from pyverify.statements.sheet import read_sheet

from .comparisons import audited_models
from .problems import gaussian

ROOT = Path(__file__).parents[2]
JOBS = {}

_FIRST_LASSO = """
import time, numpy, pyverify
X = numpy.random.default_rng(0).normal(size=(442, 10))
start = time.{0}()
pyverify.fit_lasso(X, X[:, 0] + X[:, 1] ** 2, 10.0)
print(time.{0}() - start)
"""
_PANDAS = """
import sys, numpy, pandas, sklearn.linear_model
X = pandas.read_csv(sys.argv[1])
y = X.pop("0")
sklearn.linear_model.RidgeCV(numpy.logspace(-3, 8, 100)).fit(X, y)
"""
_DASK = """
import sys, numpy, dask.array, pyverify
n, p = numpy.load(sys.argv[1], mmap_mode="r").shape
read = dask.delayed(lambda i: numpy.array(numpy.load(sys.argv[1], mmap_mode="r")[i : i + 50_000]))
chunks = [dask.array.from_delayed(read(i), (50_000, p), float) for i in range(0, n, 50_000)]
data = dask.array.concatenate(chunks)
pyverify.select(data[:, 1:], data[:, 0])
"""
_BLOCK_ROWS = 20_000


def job(rows):
    JOBS[rows.__name__] = rows
    return rows


@job
def first_lasso(clock):
    with tempfile.TemporaryDirectory() as empty:
        run = clock.python("-c", _FIRST_LASSO.format(clock.now.__name__), NUMBA_CACHE_DIR=empty)
    yield "the first small lasso fit after an install", duration(float(run.output))


@job
def explanation(clock):
    """Noise is the slowest failure to explain, since every explanation is tried."""
    _, X, response = gaussian(20_000, 20)
    weights, times = np.random.default_rng(0).uniform(0.5, 2, len(X)), []
    for model, y in audited_models(response):
        model.fit(X, y, sample_weight=weights)
        model.coef_ *= np.random.default_rng(1).uniform(0.9, 1.1, X.shape[1])
        times.append(clock.once(lambda m=model, y=y: pyverify.audit(m, X, y, weights).explanations))
    yield "explaining a failed audit, 20,000 × 20", f"at most {duration(max(times))}"


@job
def recheck(clock):
    what = "saving a certificate of 10,000 × 100; `recheck`"
    if not lean.is_available():
        yield what, "not measured, as Lean was not on PATH"
        return
    lean.build()
    certificate = pyverify.certified_fit(*gaussian(10_000, 100)[1:], 1.0).certificate
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "fit.cert")
        saving = clock.once(partial(certificate.save, path))
        yield what, f"{duration(saving)}; {duration(clock.pyverify('recheck', path).seconds)}"


@job
def check(clock):
    examples = ROOT / "examples" / "solvers.py"
    for what, status, targets in [
        ("right solvers", 0, [f"{examples}:right", "pyverify:fit"]),
        ("solvers with findings", 1, [f"{examples}:halved", "sklearn.linear_model:Ridge"]),
    ]:
        times = [clock.pyverify("check", target, statuses=[status]).seconds for target in targets]
        yield f"`check`, two {what}", " and ".join(map(duration, times))


@job
def decide(clock):
    """All are ranked in this process. The median one and the slowest are then run as commands."""
    entries = [
        entry
        for name in ("true", "false")
        for entry in read_sheet(ROOT / "tests" / "statements" / f"{name}.txt")
    ]
    pyverify.decide("H == H")  # pays for the imports
    entries.sort(key=lambda e: clock.once(partial(pyverify.decide, e.statement, e.given)))
    times = (
        clock.pyverify(
            "decide", *(f"--given={h}" for h in e.given), "--", e.statement, statuses=[0, 1, 2]
        ).seconds
        for e in (entries[len(entries) // 2], entries[-1])
    )
    yield f"`decide`, {len(entries)} statements: median; slowest", "; ".join(map(duration, times))


@job
def derive(clock):
    yield "`derive leave-one-out`", duration(clock.pyverify("derive", "leave-one-out").seconds)


def _write(path, rows, columns):
    """A file whose column 0 is the response. It repeats one block of X, with new noise."""
    rng = np.random.default_rng(0)
    block = rng.random((_BLOCK_ROWS, columns))
    signal = block[:, 1:] @ rng.standard_normal(columns - 1)

    def blocks():
        for _ in range(rows // _BLOCK_ROWS):
            block[:, 0] = signal + rng.random(_BLOCK_ROWS)
            yield block

    if path.suffix == ".npy":
        with path.open("wb") as file:
            header = {"descr": "<f8", "fortran_order": False, "shape": (rows, columns)}
            np.lib.format.write_array_header_1_0(file, header)
            file.writelines(blocks())
        return
    schema = pa.schema([(str(column), pa.float64()) for column in range(columns)])
    parquet = partial(pa.parquet.ParquetWriter, use_dictionary=False, compression="none")
    with (pa.csv.CSVWriter if path.suffix == ".csv" else parquet)(path, schema) as writer:
        for values in blocks():
            writer.write_table(pa.table(list(np.ascontiguousarray(values.T)), schema=schema))


def _fit_file(clock, suffix, rows, columns, peer=None):
    """`pyverify fit`, which chooses λ and certifies the fit; and a `peer` as (name, program)."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"data{suffix}")
        _write(path, rows, columns)
        run = clock.pyverify("fit", path, "--target", "0", "--json")
        assert json.loads(run.output)["rows"] == rows
        what = f"`fit`, {path.stat().st_size / 1e9:.1f} GB of {suffix}, {columns} columns"
        yield what, f"{duration(run.seconds)}, {run.megabytes:.0f} MB"
        if peer:
            other = clock.python("-c", peer[1], path)
            yield peer[0], f"{duration(other.seconds)}, {other.megabytes:.0f} MB"


@job
def csv(clock):
    yield from _fit_file(
        clock, ".csv", 1_000_000, 20, ("the same by pandas and `RidgeCV`", _PANDAS)
    )


@job
def large_csv(clock):
    yield from _fit_file(clock, ".csv", 5_200_000, 20)


@job
def large_data(clock):
    yield from _fit_file(clock, ".parquet", 2_500_000, 50)
    yield from _fit_file(
        clock, ".npy", 2_500_000, 50, ("`select` on that file through Dask", _DASK)
    )
