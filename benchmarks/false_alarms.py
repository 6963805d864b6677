"""Whether `pyverify.check` accuses right solvers, and how close they come to their budgets.

Every run holds problems in both float64 and float32. Findings are printed as they come.
"""

import argparse
import sys
from collections import Counter

import harness
from samples import textbook

import pyverify

SOLVERS = {
    **{name: (solver, {}) for name, solver in (textbook.TEXTBOOK | textbook.VARIATIONS).items()},
    "SVD, --strict": (textbook.svd, {"strict": True}),
    "QR, --strict": (textbook.qr, {"strict": True}),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", help=f"some of: {'; '.join(SOLVERS)}")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--textbook", action="store_true", help="leave out the variations")
    arguments = parser.parse_args()
    names = arguments.methods or list(textbook.TEXTBOOK if arguments.textbook else SOLVERS)
    trials, alarms, margins = Counter(), Counter(), dict.fromkeys(names, 17.0)
    for seed in range(arguments.first, arguments.first + arguments.seeds):
        for name in names:  # solvers share the exact answers of one seed
            solver, settings = SOLVERS[name]
            result = pyverify.check(solver, seed=seed, **settings)
            judged = [trial.headline for trial in result.trials if trial.headline]
            trials[name] += len(judged)
            alarms[name] += len(result.findings)
            demanding = (found for found in judged if 0 < found.digits_supported < 15)
            spare = (found.digits_right - found.digits_supported for found in demanding)
            margins[name] = min(margins[name], *spare)
            if not result.ok:
                print(f"{name}: {result}", end="\n\n", flush=True)
        least = min(margins.values())
        print(f"seed {seed}: {alarms.total()} findings so far; margin {least:.1f}", file=sys.stderr)
    print(harness.machine(), end="\n\n")
    harness.print_table(
        ["method", "seeds", "fits judged", "findings", "least margin, in digits"],
        ((n, arguments.seeds, f"{trials[n]:,}", alarms[n], f"{margins[n]:.1f}") for n in names),
    )
