"""How many of the faults in planted.py `pyverify.check` finds, on each of several seeds."""

import argparse
from collections import defaultdict

import harness
from samples import planted

import pyverify

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=1)
    seeds = range(parser.parse_args().seeds)
    found = defaultdict(list)
    for seed in seeds:  # solvers share the exact answers of one seed
        for name, solver in {
            "(none)": planted.Right,
            "(none, with a grid)": planted.RightCV,
            **planted.PLANTED,
        }.items():
            found[name].append([f.id for f in pyverify.check(solver, seed=seed).findings])
    print(harness.machine(), end="\n\n")
    harness.print_table(
        ["planted fault", "seeds with a finding", "findings on each", "ids"],
        (
            (
                name,
                sum(map(bool, runs)),
                [len(ids) for ids in runs],
                " ".join(sorted(set().union(*runs))),
            )
            for name, runs in found.items()
        ),
    )
    faulty = [found[name] for name in planted.PLANTED]
    runs = [ids for each in faulty for ids in each]
    print(f"{sum(map(all, faulty))} of {len(faulty)} faults were found on all {len(seeds)} seeds.")
    print(f"{sum(len(ids) == 1 for ids in runs)} of {len(runs)} runs gave exactly one finding.")
    steady = sum(len(set(map(frozenset, each))) == 1 for each in faulty)
    print(f"{steady} faults had the same ids on every seed.")
