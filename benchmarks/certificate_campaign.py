"""Certificates against exact arithmetic, on seeded hard problems.

    python benchmarks/certificate_campaign.py [PROBLEMS]

It exits with 1 if any bound is false or any call fails. The problems and the audit are the tests'.
"""

import sys
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import harness

import pyverify

sys.path.append(str(Path(__file__).parents[1] / "tests" / "certificates"))
from hard_problems import DIFFICULTIES, audit, trial


def judge(seed):
    difficulties, case, fit = trial(seed)
    try:
        return difficulties, audit(case, fit, pyverify.certify(**case.arguments(fit)))
    except Exception as error:  # one crash should not cost the rest of a long run
        print(f"seed {seed}: {error!r}", file=sys.stderr)
        return difficulties, "crash"


def main(count):
    outcomes = ("sharp", "loose", "no bound", "not unique", "crash", "false")
    tallies = defaultdict(Counter)
    with ProcessPoolExecutor() as pool:
        for seed, (difficulties, outcome) in enumerate(
            pool.map(judge, range(count), chunksize=100)
        ):
            if outcome not in ("sharp", "not unique"):
                print(
                    f"seed {seed}: {outcome} ({', '.join(sorted(difficulties))})", file=sys.stderr
                )
            for name in (*difficulties, "all"):
                tallies[name][outcome] += 1
    rows = (
        [
            name,
            *(
                f"{tally:,}"
                for tally in [tallies[name].total(), *map(tallies[name].__getitem__, outcomes)]
            ),
        ]
        for name in (*DIFFICULTIES, "all")
    )
    harness.print_table(["problems with", "count", *outcomes], rows)
    print(harness.machine())
    return tallies["all"]["false"] + tallies["all"]["crash"] > 0


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if len(sys.argv) > 1 else 10_000))
