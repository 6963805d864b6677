"""Time and peak memory of `pyverify fit` on files of two sizes.

For CSV it also times pandas with RidgeCV, where that fits in memory. Writes up to 4 GB at a time to
the temporary folder; pass endings, such as .csv, to time only those.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import harness
import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

BLOCK = 20_000
PEER = """
import sys, numpy, pandas, sklearn.linear_model
X = pandas.read_csv(sys.argv[1])
y = X.pop("0")
sklearn.linear_model.RidgeCV(numpy.logspace(-3, 8, 100)).fit(X, y)
"""


def blocks(rows, columns):
    rng = np.random.default_rng(0)
    beta = rng.standard_normal(columns - 1)
    for _ in range(rows // BLOCK):
        block = rng.random((BLOCK, columns))
        block[:, 0] += block[:, 1:] @ beta
        yield block


def write_npy(path, rows, columns):
    with path.open("wb") as file:
        header = {"descr": "<f8", "fortran_order": False, "shape": (rows, columns)}
        np.lib.format.write_array_header_1_0(file, header)
        for block in blocks(rows, columns):
            block.tofile(file)


def write_table(path, rows, columns):
    schema = pa.schema([(str(column), pa.float64()) for column in range(columns)])
    parquet = partial(pq.ParquetWriter, use_dictionary=False)
    with (pa.csv.CSVWriter if path.suffix == ".csv" else parquet)(path, schema) as writer:
        for block in blocks(rows, columns):
            writer.write_table(pa.table(list(np.ascontiguousarray(block.T)), schema=schema))


def measure(path):
    start = time.perf_counter()
    command = [sys.executable, "-m", "pyverify", "fit", path, "--target", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        digits = json.load(process.stdout)["certificate"]["digits"]
        peak_kilobytes = os.wait4(process.pid, 0)[2].ru_maxrss
    return harness.duration(time.perf_counter() - start), f"{peak_kilobytes / 1e3:.0f} MB", digits


def time_peer(path):
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", PEER, path], check=True)
    return harness.duration(time.perf_counter() - start)


def results(suffixes):
    for suffix in suffixes:
        columns, most_rows = (20, 5_200_000) if suffix == ".csv" else (50, 10_000_000)
        for rows in (1_000_000, most_rows):
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, f"data{suffix}")
                (write_npy if suffix == ".npy" else write_table)(path, rows, columns)
                size, ours = f"{path.stat().st_size / 1e9:.1f} GB", measure(path)
                peer = time_peer(path) if suffix == ".csv" and rows < most_rows else ""
                yield suffix, f"{rows:,} × {columns}", size, *ours, peer


if __name__ == "__main__":
    header = ["file", "shape", "size", "time", "peak memory", "certified digits", "pandas, RidgeCV"]
    harness.print_table(header, results(sys.argv[1:] or [".csv", ".npy", ".parquet"]))
    print(harness.machine())
