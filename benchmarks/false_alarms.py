"""Whether `pyverify.check` accuses right solvers, and how close they come to their budgets.

Every run holds problems in both float64 and float32.
"""

import argparse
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
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--textbook", action="store_true", help="leave out the variations")
    arguments = parser.parse_args()
    if arguments.textbook:
        SOLVERS = {name: SOLVERS[name] for name in textbook.TEXTBOOK}
    trials, alarms, margins = Counter(), Counter(), dict.fromkeys(SOLVERS, 17.0)
    for seed in range(arguments.first, arguments.first + arguments.seeds):
        for name, (solver, settings) in SOLVERS.items():
            result = pyverify.check(solver, seed=seed, **settings)
            judged = [t.headline for t in result.trials if t.headline]
            trials[name] += len(judged)
            alarms[name] += len(result.findings)
            spare = (
                t.digits_right - t.digits_supported for t in judged if 0 < t.digits_supported < 15
            )
            margins[name] = min(margins[name], *spare)
            if not result.ok:
                print(result, end="\n\n", flush=True)
    print(harness.machine(), end="\n\n")
    harness.print_table(
        ["method", "seeds", "fits judged", "findings", "least margin, in digits"],
        ((n, arguments.seeds, f"{trials[n]:,}", alarms[n], f"{margins[n]:.1f}") for n in SOLVERS),
    )
