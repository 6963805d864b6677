"""The time of a whole `pyverify check`, from the shell, on right and faulty solvers."""

import subprocess
import sys
import time
from pathlib import Path

import harness

EXAMPLES = Path(__file__).parents[1] / "examples" / "solvers.py"
RUNS = (
    [f"{EXAMPLES}:right"],
    ["pyverify:fit"],
    ["sklearn.linear_model:Ridge", "--set", "solver=cholesky"],
    ["sklearn.linear_model:Lasso", "--skip", "sparse"],
    [f"{EXAMPLES}:halved"],
    ["sklearn.linear_model:Ridge"],
    ["sklearn.linear_model:RidgeCV"],
)


def timed(arguments):
    start = time.perf_counter()
    run = subprocess.run(
        [sys.executable, "-m", "pyverify", "check", *arguments], capture_output=True
    )
    name = " ".join(arguments).replace(str(EXAMPLES), "examples/solvers.py")
    return f"`{name}`", run.returncode, f"{time.perf_counter() - start:.1f} s"


if __name__ == "__main__":
    print(harness.machine(), end="\n\n")
    harness.print_table(["target", "exit status", "time"], map(timed, RUNS))
