"""Does `pyverify check` find faults of released libraries, and stop when they are fixed?

Each fault in examples/faults/real is sought in an environment of its pinned packages, which uv
builds on first use. The check gets the estimator's name and options, less λ and the intercept
option. The fault's own input only serves to recognise the finding afterwards.

Usage: real_faults.py [--seed N] [--regimes A,B] [--environments DIR] [SLUG ...]
"""

import argparse
import functools
import hashlib
import json
import subprocess
import sys
from pathlib import Path

import harness
import numpy as np
import platformdirs

import pyverify
from pyverify.checker import MODELS, REGIMES, Problem, regimes_of

FAULTS = Path(__file__).parents[1] / "examples" / "faults" / "real"
VARIED = ("alpha", "alphas", "fit_intercept", "lambda_init", "C")
RESPONSES = {"Logistic": "logistic", "Poisson": "poisson", "Classifier": "ridge-classifier"}
QUANTITIES = {
    "coef": ("coef", "optimality"),
    "prediction_std": ("predictive_variance",),
    "alpha_max": ("grid_top",),
    "best_score": ("best_score", "mean_score"),
    "prediction": ("predictions", "dual_coef", "intercept"),
    "sigma": ("covariance",),
    "loo_prediction": ("loo_predictions",),
    "loo_sq_error": ("loo_losses",),
    "X_after_fit": ("inputs",),
}


def environment(folder, pins, python):
    home = folder / hashlib.sha256(" ".join(pins).encode()).hexdigest()[:12]
    uv = [sys.executable, "-m", "uv", "--quiet"]
    if not home.exists():
        subprocess.run([*uv, "venv", "--python", python, home], check=True)
    subprocess.run([*uv, "pip", "install", "--python", home, *pins], check=True)
    return home / "bin" / "python"


def matches(fault, finding):
    """It concerns the same quantity, and needs the regimes of the fault's input and no others."""
    params, weights = fault["params"], fault["sample_weight"]
    lam = np.squeeze(params.get("alpha", params.get("alphas", 1.0)))
    lam = 0.0 if fault["estimator"].endswith("LinearRegression") else lam
    problem = Problem(
        np.array(fault["X"], fault["dtype"]),
        np.array(fault["y"], float),
        lam,
        weights and np.array(weights),
        container="csr" if fault["sparse"] else "array",
    )
    if model := next((m for word, m in RESPONSES.items() if word in fault["estimator"]), None):
        problem = MODELS[model].pose(problem)
    if "y_dtype" in fault and problem.response == "classes":
        problem = problem.with_extras(labels={"values": [0, 1], "dtype": fault["y_dtype"]})
    # A size that was chosen by hand may take the search a larger problem.
    needs = set(finding.needs) - {"large"}
    # Mixed-up axes give a wrong result on a square input, and a crash on any other.
    same = finding.quantity in QUANTITIES.get(fault["quantity"], ()) or (
        finding.kind == "crash" and needs
    )
    return same and needs <= regimes_of(problem)


def rows(arguments):
    @functools.cache
    def findings(estimator, options, version, pins):
        python = environment(arguments.environments, pins, version)
        settings = {"options": json.loads(options), "python": python, "seed": arguments.seed}
        settings["skip"] = set(REGIMES) - {"ordinary", *(arguments.regimes or REGIMES)}
        try:
            return pyverify.check(estimator, **settings).findings
        except pyverify.PyverifyError as error:
            print(f"{estimator}: {error}", file=sys.stderr)
            return ()

    for path in sorted(FAULTS.glob("*.json")):
        fault = json.loads(path.read_text())
        if arguments.slugs and fault["slug"] not in arguments.slugs:
            continue
        options = json.dumps({k: v for k, v in fault["params"].items() if k not in VARIED})
        version = fault.get("python", sys.executable)
        run = functools.partial(findings, fault["estimator"], options, version)
        everything = run(tuple(fault["pins"]))
        found = max((f for f in everything if matches(fault, f)), key=specificity, default=None)
        after = "no fixed release"
        if found and "fixed_pins" in fault:
            remains = found.id in [f.id for f in run(tuple(fault["fixed_pins"]))]
            after = f"{'STILL THERE' if remains else 'absent'} in {fault['fixed_version']}"
        others = ", ".join(f.id for f in everything if f is not found)
        yield fault["slug"], fault["bad_version"], found.id if found else "MISSED", after, others


def specificity(finding):
    return "large" not in finding.needs, len(finding.needs), finding.kind != "crash"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("slugs", nargs="*")
    parser.add_argument(
        "--regimes", type=lambda text: text.split(","), help="only these, to be quick"
    )
    parser.add_argument("--seed", type=int, default=0)
    cache = platformdirs.user_cache_path("pyverify") / "environments"
    parser.add_argument("--environments", type=Path, default=cache)
    print(harness.machine(), end="\n\n")
    header = ["fault", "version", "finding", "after the fix", "other findings"]
    harness.print_table(header, rows(parser.parse_args()))
