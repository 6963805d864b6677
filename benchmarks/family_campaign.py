"""Whether `pyverify.check` finds faults planted in the further models, and spares right solvers.

Usage: family_campaign.py planted|right|libraries [--seeds N] [--first N] [WORD ...]
A WORD keeps the solvers whose name or model holds it. The time is the checker's own CPU time;
a library runs in a process of its own.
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
LINEAR, GLUM = "sklearn.linear_model:", "glum:GeneralizedLinearRegressor"
LOGISTIC = ("lbfgs", "liblinear", "newton-cg", "newton-cholesky", "sag", "saga")
GLMS = ("logistic", "poisson")
LIBRARIES = [
    *((LINEAR + "LogisticRegression", None, {"solver": s, "random_state": 0}) for s in LOGISTIC),
    *((LINEAR + "PoissonRegressor", None, {"solver": s}) for s in ("lbfgs", "newton-cholesky")),
    *((name, model, {}) for name in (GLUM, "statsmodels.api:GLM") for model in GLMS),
    *((LINEAR + name, None, {"positive": True}) for name in ("Ridge", "Lasso")),
    ("scipy.optimize:nnls", None, {}),
    ("sklearn.gaussian_process:GaussianProcessRegressor", None, {"normalize_y": True}),
    *((LINEAR + name, None, {}) for name in ("RidgeClassifier", "RidgeClassifierCV")),
    *((LINEAR + name, None, {"cv": 3}) for name in ("RidgeCV", "LassoCV", "ElasticNetCV")),
    (GLUM + "CV", "poisson", {"cv": 2}),
    (LINEAR + "BayesianRidge", None, {}),
]
SOLVERS = {
    "right": [(solver, model, {}) for model, each in family.RIGHT.items() for solver in each],
    "planted": [(solver, model, {}) for solver, model, _ in family_planted.PLANTED.values()],
    "libraries": LIBRARIES,
}


def label(solver, model, options):
    if not isinstance(solver, str):
        return solver.__name__
    return " ".join([solver, *filter(None, [model]), *(f"{k}={v}" for k, v in options.items())])


def run(solver, model, options, seed):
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
    target = solver if isinstance(solver, type | str) else timed
    result = pyverify.check(target, model=model, options=options, seed=seed)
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
        for solver, model, options in SOLVERS[arguments.kind]:
            name = label(solver, model, options)
            if any(word in f"{name} {model}" for word in arguments.words or [""]):
                result, seconds = run(solver, model, options, seed)
                passed = [trial for trial in result.trials if trial.status == "passed"]
                excess = max((c.excess for t in passed for c in t.comparisons), default=0)
                found, judged = (
                    [f.id for f in result.findings],
                    sum(t.judged for t in result.trials),
                )
                runs[name].append((found, judged, excess, seconds))
                if found and arguments.kind == "right":
                    print(result, end="\n\n", flush=True)
    print(harness.machine(), end="\n\n")
    header = ["solver", "fits judged", "seeds with a finding", "most budget used", "slowest", "ids"]
    harness.print_table(header, (summary(*entry) for entry in runs.items()))
    always = sum(all(found for found, *_ in each) for each in runs.values())
    ever = sum(any(found for found, *_ in each) for each in runs.values())
    print(f"Of {len(runs)} solvers, {always} had a finding on every seed, and {ever} on some seed.")
