"""What the benchmarks share: data, side-by-side timing and the Markdown that they print."""

import csv
import os
import platform
import time
import tracemalloc
from pathlib import Path
from statistics import geometric_mean, median

import numpy as np
from threadpoolctl import threadpool_info

SHAPES = [(442, 10), (20_000, 8), (100_000, 100), (20_000, 1_000), (1_000, 1_000), (500, 20_000)]
DATA = Path(__file__).parents[2] / "shared" / "data"
TARGETS = {"diabetes": -1, "california_housing": -1}


def synthetic(n, p, seed=0):
    """Gaussian columns with means away from 0, and a noisy linear response."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n, p))
    X += rng.uniform(-3, 3, p)
    return X, X @ rng.standard_normal(p) / np.sqrt(p) + rng.standard_normal(n)


def real_data():
    """(name, X, y) for each public data set that is beside the checkout."""
    for name, target in TARGETS.items():
        path = DATA / f"{name}.csv"
        if path.exists():
            with path.open() as file:
                values = np.array(list(csv.reader(file))[1:], dtype=float)
            yield name, np.delete(values, target, axis=1), values[:, target].copy()


def problems(shapes=SHAPES):
    """(name, X, y) for each shape and then for the real data."""
    for n, p in shapes:
        yield f"{n:,} × {p:,}", *synthetic(n, p)
    yield from real_data()


def seconds(job, *, budget=0.5, clock=time.perf_counter):
    """The median time of `job()` over `budget` seconds. A job slower than that runs only once."""
    time.sleep(0.15)  # BLAS threads spin for a while after the previous job
    times = []
    while sum(times) < budget:
        start = clock()
        job()
        times.append(clock() - start)
    return median(times[1:] or times)


def peak_bytes(job):
    """The most memory that `job()` holds at once, beyond what was held before."""
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def duration(value):
    return f"{value:.3g} s" if value >= 0.9995 else f"{value * 1e3:.3g} ms"


def machine():
    """The processor, and the BLAS kernels that are loaded."""
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    models = (line.split(":")[1].strip() for line in lines if line.startswith("model name"))
    kernels = {
        f"{pool['internal_api']} {pool.get('architecture', '')} on {pool['num_threads']} threads"
        for pool in threadpool_info()
        if pool["user_api"] == "blas"
    }
    return (
        f"{next(models, platform.processor())}, {os.cpu_count()} cores; "
        f"{', '.join(sorted(kernels))}; Python {platform.python_version()}, NumPy {np.__version__}"
    )


def print_table(header, rows):
    """Print a Markdown table, each row as soon as it is ready."""
    print("| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()


def compare(title, peer, cases, *, budget=0.5):
    """Time each (name, ours, theirs) of `cases` side by side, and print the table."""

    def rows():
        ratios = []
        for name, ours, theirs in cases:
            mine, other = seconds(ours, budget=budget), seconds(theirs, budget=budget)
            ratios.append(other / mine)
            yield name, duration(mine), duration(other), f"{ratios[-1]:.1f}×"
        yield "geometric mean", "", "", f"**{geometric_mean(ratios):.1f}×**"

    print_table([title, "pyverify", peer, "speed-up"], rows())
