"""Time and peak memory of `pyverify fit` on files of two sizes, ten times apart.

Writes up to 4 GB at a time to the temporary folder.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import harness
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

COLUMNS = 50
BLOCK = 100_000


def blocks(rows):
    rng = np.random.default_rng(0)
    beta = rng.standard_normal(COLUMNS - 1)
    for _ in range(rows // BLOCK):
        block = rng.random((BLOCK, COLUMNS))
        block[:, 0] += block[:, 1:] @ beta
        yield block


def write_npy(path, rows):
    with path.open("wb") as file:
        header = {"descr": "<f8", "fortran_order": False, "shape": (rows, COLUMNS)}
        np.lib.format.write_array_header_1_0(file, header)
        for block in blocks(rows):
            block.tofile(file)


def write_parquet(path, rows):
    schema = pa.schema([(str(column), pa.float64()) for column in range(COLUMNS)])
    with pq.ParquetWriter(path, schema, use_dictionary=False) as writer:
        for block in blocks(rows):
            writer.write_table(pa.table(list(np.ascontiguousarray(block.T)), schema=schema))


def measure(path):
    start = time.perf_counter()
    command = [sys.executable, "-m", "pyverify", "fit", path, "--target", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        digits = json.load(process.stdout)["certificate"]["digits"]
        peak_kilobytes = os.wait4(process.pid, 0)[2].ru_maxrss
    return harness.duration(time.perf_counter() - start), f"{peak_kilobytes / 1e3:.0f} MB", digits


def results():
    for suffix, write in ((".npy", write_npy), (".parquet", write_parquet)):
        for rows in (1_000_000, 10_000_000):
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, f"data{suffix}")
                write(path, rows)
                size = f"{path.stat().st_size / 1e9:.1f} GB"
                yield suffix, f"{rows:,} × {COLUMNS}", size, *measure(path)


if __name__ == "__main__":
    header = ["file", "shape", "size", "time", "peak memory", "certified digits"]
    harness.print_table(header, results())
    print(harness.machine())
