"""Measures every timing that the manual gives.

python benchmarks/speed.py --write    all jobs; rewrites docs/speed.md
python benchmarks/speed.py JOB ...    prints each case of these jobs
"""

import argparse
import sys
import time
import warnings
from importlib.metadata import version
from pathlib import Path
from statistics import geometric_mean

import harness
from timings import commands, comparisons
from timings.clock import Clock

PAGE = Path(__file__).parents[1] / "docs" / "speed.md"
PACKAGES = ("scipy", "scikit-learn", "himalaya", "pandas")
TEMPLATE = """\
# Speed

`python benchmarks/speed.py --write` measured all of this in one run, and wrote the page. Name a job
to see its cases.

{machine}.

## Beside a peer

A speed-up is the peer's time over pyverify's, so below 1× pyverify is slower. Times are medians of
calls that take turns, and can differ by a third between runs. The standard cases are Gaussian data
from 442 × 10 to 100,000 × 100 and 500 × 20,000, and two public data sets. Searches try 100 λ, or 30
with a kernel. `GridSearchCV` is timed on four and scaled. Lasso rows stop at the same duality gap
on both sides.

{comparisons}

The arithmetic sets floors:

- With hundreds of rows and columns, both sides spend most of their time on one Gram matrix, and to
  choose λ, on its eigenvectors. That holds leave-one-out on square or wide data to about 3×.
- On float32 data the peer forms that matrix in float32, in half the time and with a third of the
  digits. Refining its answer in float64 costs more than it saves, below a few hundred columns.
- A certificate adds a pass for the columns' ranges and one for an exact gradient, which together
  take about as long as the peer's whole fit of a narrow table.
- On ill-conditioned data pyverify takes a QR and an SVD, and keeps 12 to 16 digits. The peer stays
  with the Gram matrix, and keeps 6 to 11.
- By default the `ElasticNet` estimator runs to rounding error, and its namesake to a gap of 10⁻⁴.

## Whole jobs

Commands include their start-up. `fit` chooses λ and certifies the result. Memory is the resident
peak, with the file in the page cache.

{commands}
"""


def compare(name, clock):
    """Prints each case, and returns the job's row."""
    title, peer, cases = comparisons.JOBS[name]
    ratios = []

    def rows():
        for case in cases():
            peers, factors = zip(*case.peers, strict=True)
            ours, *others = clock.medians(case.ours, *peers)
            theirs = min(seconds * factor for seconds, factor in zip(others, factors, strict=True))
            ratios.append(theirs / ours)
            yield case.name, *map(harness.duration, (ours, theirs)), speed_up(ratios[-1])

    harness.print_table([title, "pyverify", peer, "speed-up"], rows())
    return title, peer, speed_up(min(ratios)), speed_up(geometric_mean(ratios))


def speed_up(ratio):
    return f"{ratio:.{2 if ratio < 1 else 1 if ratio < 10 else 0}f}×"


def main():
    jobs = [*comparisons.JOBS, *commands.JOBS]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("jobs", nargs="*", metavar="JOB", help="\n".join(jobs))
    parser.add_argument("--write", action="store_true", help="rewrite docs/speed.md")
    parser.add_argument(
        "--cpu", action="store_true", help="count processor time; use one BLAS thread"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.jobs) - set(jobs):
        parser.error(f"no such job: {', '.join(sorted(unknown))}")
    if arguments.write and arguments.jobs:
        parser.error("--write measures every job")
    warnings.simplefilter("ignore")  # scikit-learn's, on conditioning and convergence
    machine = ", ".join([harness.machine(), *(f"{name} {version(name)}" for name in PACKAGES)])
    machine += ". All times are processor times" * arguments.cpu
    print(machine, end="\n\n")

    clock, compared, timed = Clock(arguments.cpu), [], []
    for name in arguments.jobs or jobs:
        start = time.perf_counter()
        if name in comparisons.JOBS:
            compared.append(compare(name, clock))
        else:
            rows = list(commands.JOBS[name](clock))
            harness.print_table([name, "time"], rows)
            timed += rows
        print(f"({name} took {time.perf_counter() - start:.0f} s)\n", file=sys.stderr)
    tables = {
        "comparisons": harness.table_lines(["job", "peer", "worst", "geometric mean"], compared),
        "commands": harness.table_lines(["job", "time"], timed),
    }
    tables = {name: "\n".join(lines) for name, lines in tables.items()}
    print(*tables.values(), sep="\n\n")
    if arguments.write:
        PAGE.write_text(TEMPLATE.format(machine=machine, **tables), encoding="utf-8")


if __name__ == "__main__":
    main()
