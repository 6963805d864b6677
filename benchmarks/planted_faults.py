"""How many of the faults in examples/faults/planted.py `pyverify.check` finds, on each seed.

Each run is printed as it ends. Words on the command line pick the faults whose names hold one.
"""

import argparse
from collections import defaultdict

import harness
from samples import planted

import pyverify

CONTROLS = {"(none)": planted.Right, "(none, with a grid)": planted.RightCV}


def runs(solvers, seeds, found):
    for seed in seeds:  # solvers share the exact answers of one seed
        for name, solver in solvers.items():
            findings = pyverify.check(solver, seed=seed).findings
            found[name].append(frozenset(finding.id for finding in findings))
            yield name, seed, ", ".join(f"{f.id} ({f.severity})" for f in findings) or "NONE"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    arguments = parser.parse_args()
    solvers = {
        name: solver
        for name, solver in (CONTROLS | planted.PLANTED).items()
        if not arguments.words or any(word in name for word in arguments.words)
    }
    seeds, found = range(arguments.first, arguments.first + arguments.seeds), defaultdict(list)
    print(harness.machine(), end="\n\n")
    harness.print_table(["planted fault", "seed", "findings"], runs(solvers, seeds, found))
    faulty = [each for name, each in found.items() if name not in CONTROLS]
    counts = [len(ids) for each in faulty for ids in each]
    print(f"{sum(map(all, faulty))} of {len(faulty)} faults were found on all {len(seeds)} seeds.")
    print(f"{counts.count(1)} of {len(counts)} runs gave exactly one finding.")
    print(f"{sum(len(set(each)) == 1 for each in faulty)} faults had the same ids on every seed.")
    print(f"{sum(any(found[name]) for name in CONTROLS)} right estimators had a finding.")
