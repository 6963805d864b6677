"""Time and resident memory of fitting, selecting and certifying on a memory map and on Dask.

python benchmarks/large_data.py [GIGABYTES]
"""

import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import harness
import numpy as np

import pyverify

COLUMNS, CHUNK_ROWS = 100, 50_000


def write(path, n):
    """An .npy file whose last column is y, written without holding it in memory."""
    header = {"descr": "<f8", "fortran_order": False, "shape": (n, COLUMNS)}
    chunk = np.column_stack(harness.synthetic(CHUNK_ROWS, COLUMNS - 1))
    rng = np.random.default_rng(1)
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, header)
        for start in range(0, n, CHUNK_ROWS):
            chunk[:, -1] += rng.normal(scale=0.1, size=CHUNK_ROWS)
            chunk[: n - start].tofile(file)


def timings(data):
    X, y = data[:, :-1], data[:, -1]
    fit = pyverify.fit(X, y, 1.0)  # also pays for the imports
    for job in (
        lambda: pyverify.fit(X, y, 1.0),
        lambda: pyverify.select(X, y),
        lambda: pyverify.certify(X, y, 1.0, fit.coef, intercept=fit.intercept),
    ):
        start = time.perf_counter()
        job()
        yield harness.duration(time.perf_counter() - start)


def peak_memory():
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak * 1024


def on_memory_map(path):
    return *timings(np.load(path, mmap_mode="r")), f"{peak_memory() / 1e6:.0f} MB"


def on_dask(path):
    import dask
    import dask.array as da
    from distributed import Client

    @dask.delayed
    def read(rows):
        return np.array(np.load(path, mmap_mode="r")[rows.start : rows.stop])

    rows = range(len(np.load(path, mmap_mode="r")))
    parts = (rows[start : start + CHUNK_ROWS] for start in rows[::CHUNK_ROWS])
    data = da.concatenate([da.from_delayed(read(p), (len(p), COLUMNS), float) for p in parts])
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with Client(
        n_workers=2, threads_per_worker=1, scheduler_kwargs={"dashboard": False}, **local
    ) as client:
        return *timings(data), f"{max(client.run(peak_memory).values()) / 1e6:.0f} MB a worker"


def measurements(gigabytes):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "data.npy"
        for size in (gigabytes / 10, gigabytes):
            n = round(size * 1e9 / 8 / COLUMNS)
            write(path, n)
            for name, job in ("memory map", on_memory_map), ("Dask, 2 workers", on_dask):
                with ProcessPoolExecutor(1, get_context("spawn")) as fresh_process:
                    yield (
                        name,
                        f"{size:g} GB, {n:,} rows",
                        *fresh_process.submit(job, path).result(),
                    )


if __name__ == "__main__":
    print(harness.machine(), end="\n\n")
    header = ["source", "data", "fit", "select", "certify", "peak resident memory"]
    harness.print_table(header, measurements(float(sys.argv[1]) if sys.argv[1:] else 1))
