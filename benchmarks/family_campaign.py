"""Whether `pyverify.check` finds faults planted in the further models, and spares right solvers.

Usage: family_campaign.py planted|right [--seeds N] [--first N] [WORD ...]
A WORD keeps the solvers whose name or model holds it. The time is the checker's own CPU time.
"""

import argparse
import functools
import importlib
import time
from collections import defaultdict

import harness
import samples  # noqa: F401 - it puts the examples on the path

import pyverify

family, family_planted = map(importlib.import_module, ("family", "family_planted"))
SOLVERS = {
    "right": [(solver, model) for model, each in family.RIGHT.items() for solver in each],
    "planted": [(solver, model) for solver, model, _ in family_planted.PLANTED.values()],
}


def run(solver, model, seed):
    """The result, and the CPU time that was spent outside a solver that is a function."""
    inside = 0.0

    @functools.wraps(solver)
    def timed(*arguments, **keywords):
        nonlocal inside
        start = time.process_time()
        try:
            return solver(*arguments, **keywords)
        finally:
            inside += time.process_time() - start

    start = time.process_time()
    result = pyverify.check(solver if isinstance(solver, type) else timed, model=model, seed=seed)
    return result, time.process_time() - start - inside


def summary(name, runs):
    judged = sum(count for _, count, _, _ in runs)
    ids = " ".join(sorted({id for found, *_ in runs for id in found}))
    excess, seconds = (max(run[k] for run in runs) for k in (2, 3))
    flagged = sum(bool(found) for found, *_ in runs)
    return name, f"{judged:,}", flagged, f"{excess:.2g}", f"{seconds:.1f} s", ids


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=SOLVERS)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    arguments = parser.parse_intermixed_args()
    runs = defaultdict(list)
    for seed in range(arguments.first, arguments.first + arguments.seeds):
        for solver, model in SOLVERS[arguments.kind]:
            if any(word in f"{solver.__name__} {model}" for word in arguments.words or [""]):
                result, seconds = run(solver, model, seed)
                passed = [trial for trial in result.trials if trial.status == "passed"]
                excess = max((c.excess for t in passed for c in t.comparisons), default=0)
                found, judged = (
                    [f.id for f in result.findings],
                    sum(t.judged for t in result.trials),
                )
                runs[solver.__name__].append((found, judged, excess, seconds))
                if found and arguments.kind == "right":
                    print(result, end="\n\n", flush=True)
    print(harness.machine(), end="\n\n")
    header = ["solver", "fits judged", "seeds with a finding", "most budget used", "slowest", "ids"]
    harness.print_table(header, (summary(*entry) for entry in runs.items()))
    always = sum(all(found for found, *_ in each) for each in runs.values())
    ever = sum(any(found for found, *_ in each) for each in runs.values())
    print(f"Of {len(runs)} solvers, {always} had a finding on every seed, and {ever} on some seed.")
