"""What the benchmarks share: the description of the machine, and the Markdown that they print."""

import os
import platform
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_info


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


def table_lines(header, rows):
    yield "| " + " | ".join(header) + " |"
    yield "|---" * len(header) + "|"
    for row in rows:
        yield "| " + " | ".join(map(str, row)) + " |"


def print_table(header, rows):
    """Print a Markdown table, each row as soon as it is ready."""
    for line in table_lines(header, rows):
        print(line, flush=True)
    print()
