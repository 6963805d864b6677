"""The verdicts of `pyverify decide` on the tests' sheets, and the CPU time of each command."""

import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
from harness import duration, machine, print_table

from pyverify.statements.sheet import read_sheet

SHEETS = Path(__file__).parents[1] / "tests" / "statements"


def decided(statement, given):
    line = [sys.executable, "-m", "pyverify", "decide", statement, "--json"]
    line += [f"--given={hypothesis}" for hypothesis in given]
    start = sum(os.times()[:4])
    answer = json.loads(subprocess.run(line, capture_output=True).stdout)
    return answer["verdict"], sum(os.times()[:4]) - start


def rows():
    for truth in ("true", "false"):
        entries = read_sheet(SHEETS / f"{truth}.txt")
        verdicts, times = zip(*(decided(e.statement, e.given) for e in entries), strict=True)
        counts = Counter(verdicts)
        tally = [str(counts[verdict]) for verdict in ("true", "false", "open")]
        yield f"{len(entries)} {truth}", *tally, duration(np.median(times)), duration(max(times))


if __name__ == "__main__":
    print(machine(), end="\n\n")
    print_table(["statements", "true", "false", "open", "median", "slowest"], rows())
