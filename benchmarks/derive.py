"""How long `pyverify derive` takes, from the command line and in one process."""

import os
import subprocess
import sys

import numpy as np
from harness import duration, machine, print_table

from pyverify.derivations import DERIVATIONS, derive


def elapsed(job):
    """CPU time, with that of child processes."""
    start = sum(os.times()[:4])
    job()
    return sum(os.times()[:4]) - start


def command(*arguments):
    line = [sys.executable, "-m", "pyverify", "derive", *arguments]
    return elapsed(lambda: subprocess.run(line, check=True, capture_output=True))


def listed(values):
    return ";".join(",".join(map(str, row)) for row in np.atleast_2d(values))


def rows():
    yield (
        f"all {len(DERIVATIONS)} in one process",
        duration(elapsed(lambda: list(map(derive, DERIVATIONS)))),
    )
    times = {claim: command(claim, "--format", "ipynb") for claim in DERIVATIONS}
    slowest = max(times, key=times.get)
    yield "one command, the median", duration(np.median(list(times.values())))
    yield f"one command, slowest (`{slowest}`)", duration(times[slowest])
    rng = np.random.default_rng(0)
    X, y = listed(rng.integers(-9, 10, (10, 10))), listed(rng.integers(-9, 10, 10))
    yield "`leave-one-out` with a 10 × 10 X", duration(command("leave-one-out", "--X", X, "--y", y))
    risk = ("hoerl-kennard-derivative", "--d", listed(np.arange(1, 11) / 4), "--alpha", y)
    yield "`hoerl-kennard-derivative` with 10 singular values", duration(command(*risk))


if __name__ == "__main__":
    print(machine(), end="\n\n")
    print_table(["job", "CPU time"], rows())
