import inspect
import re
import subprocess
import sys
from dataclasses import replace
from operator import attrgetter

import numpy as np
import pytest

import pyverify
from pyverify.claims.verification import verify
from pyverify.properties import LAWS
from pyverify.properties.formulas import law_of
from pyverify.statements.catalogue import claim_texts
from pyverify.statements.sheet import split_line

BY_NAME = {law.name: law for law in LAWS}
# The law written by hand, where a claim has one beside that of its formulas.
BY_CLAIM = {law.claim: law for law in reversed(LAWS)}
JOINED = [claim for claim in claim_texts() if claim.formulas]
REFUTED = {claim.id for claim in JOINED if claim.is_pitfall}


def with_lam(change):
    return lambda solver: (
        lambda X, y, lam=None, **options: solver(
            X, y, None if lam is None else change(np.asarray(lam, dtype=float)), **options
        )
    )


def with_options(**forced):
    return lambda solver: lambda *args, **options: solver(*args, **options | forced)


def with_result(name, change):
    def breaking(solver):
        def broken(*args, **options):
            result = solver(*args, **options)
            return replace(result, **{name: change(getattr(result, name))})

        return broken

    return breaking


def with_method(name, change):
    def breaking(solver):
        def broken(*args, **options):
            result = solver(*args, **options)
            method = getattr(result, name)
            setattr(result, name, lambda lam: change(method(lam)))
            return result

        return broken

    return breaking


SLIGHTLY_OFF = with_lam(lambda lam: 1.001 * lam)
NO_PENALTY = with_lam(lambda lam: 0 * lam)
ROUNDED = with_result("coef", lambda coef: coef.round(4))

# A solver to break, and how, for each claim.
FAULTS = {
    "gram-posdef": ("decompose", with_method("condition_number", np.sqrt)),
    "normal-equations": ("fit", with_lam(lambda lam: np.maximum(lam, 1e-2))),
    "closed-form": ("fit", SLIGHTLY_OFF),
    "push-through": ("fit_kernel", SLIGHTLY_OFF),
    "one-predictor": ("fit", SLIGHTLY_OFF),
    "intercept": ("fit", with_result("intercept", lambda b: 0.999 * b)),
    "sample-weights": ("fit", with_options(weights=None)),
    "equivariance": ("fit", with_lam(lambda lam: lam + 1e-3)),
    "standardisation": ("fit", with_options(standardize=False)),
    "shrink-to-target": ("fit", with_options(shrink_to=None)),
    "augmented-data": ("fit", with_lam(np.square)),
    "constrained-form": ("fit", with_result("lam", lambda lam: 1.001 * lam)),
    "least-squares-limit": ("fit", with_lam(lambda lam: np.maximum(lam, 1e-4))),
    "svd-shrinkage": ("decompose", with_method("shrinkage", np.sqrt)),
    "hat-matrix": ("fit", SLIGHTLY_OFF),
    "degrees-of-freedom": ("decompose", with_options(intercept=False)),
    "monotone-path": ("path", with_lam(np.flip)),
    "no-principal-zeros": ("fit", ROUNDED),
    "bias-variance": ("risk", with_result("variance", np.sqrt)),
    "hoerl-kennard-derivative": ("fit", SLIGHTLY_OFF),
    "hoerl-kennard": ("fit", with_lam(lambda lam: 10 * lam)),
    "theobald": ("fit", with_lam(lambda lam: 2 * lam)),
    "orthonormal-optimum": ("fit", SLIGHTLY_OFF),
    "gauss-markov": ("fit", NO_PENALTY),
    "optimism": ("decompose", with_options(intercept=False)),
    "map-estimate": ("fit", with_result("coef", np.negative)),
    "posterior": ("posterior", with_options(sigma=1.0)),
    "bayes-risk": ("fit", with_lam(lambda lam: 1.2 * lam)),
    "leave-one-out": ("select", with_options(weights=None)),
    "gcv": ("select", with_options(method="loo")),
    "k-fold": ("select", with_options(one_standard_error=False)),
    "kernel-ridge": ("fit_kernel", with_options(weights=None)),
    "elastic-net-kkt": ("fit_lasso", with_options(tol=1e-3)),
    "soft-threshold": ("fit_lasso", with_lam(lambda lam: 2 * lam)),
    "duality-gap": ("fit_lasso", with_result("gap", lambda gap: 0.0)),
    "grouping": ("fit_lasso", with_options(lam2=0.0)),
    "bridge-threshold": ("bridge_threshold", lambda right: lambda z, lam, q: right(z, lam, 1)),
    "residual-bound": ("certify", with_result("upper", lambda upper: 0.99 * upper)),
    "error-enclosure": ("certify", with_result("lower", lambda lower: 1.01 * lower)),
    "perturbation": ("fit", with_result("coef", lambda coef: coef.round(2))),
    "gaussian-process": ("exact.gaussian_process", with_result("covariance", lambda C: 0.999 * C)),
    "nonnegative-kkt": ("exact.nonnegative", with_options(lam2=0)),
    "convex-loss": ("exact.poisson", SLIGHTLY_OFF),
    "logistic-ridge": ("exact.logistic", with_options(offset=None)),
    "poisson-ridge": ("exact.poisson", with_options(weights=None)),
    "glm-error-bound": (
        "certificates.convex.certify_convex",
        with_result("upper", lambda upper: 0.99 * upper),
    ),
    "pitfall-separation": (
        "certificates.convex.certify_convex",
        lambda right: lambda data, model, fit: right(data, replace(model, lam=1e-3), fit),
    ),
}


@pytest.mark.parametrize("name", BY_NAME)
def test_law_holds_on_the_built_in_solvers(name):
    outcome = BY_NAME[name].run(seed=1)
    assert outcome.ok, outcome.failure
    assert outcome.examples >= (1 if name.startswith("pitfall-") else 30)


def test_at_least_25_claims_are_joined_by_their_formulas():
    assert len([claim for claim in JOINED if not claim.is_pitfall]) >= 25


@pytest.mark.parametrize("claim", JOINED, ids=lambda claim: claim.id)
def test_a_spoiled_formula_fails_as_a_law(claim):
    """Each relation is negated in turn, which also shows that its hypotheses get met."""
    opposite = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
    for formula in ["H == H"] if claim.is_pitfall else claim.formulas:
        statement, given = split_line(formula)
        if not claim.is_pitfall:
            statement = re.sub("[=!<>]=|[<>]", lambda sign: opposite[sign[0]], statement, count=1)
        law = law_of(replace(claim, formulas=(" given ".join([statement, *given]),)))
        assert "should" in first_failure(law), formula


@pytest.mark.parametrize(("factor", "is_true"), [("1", True), ("1.001", False)])
def test_a_derivative_at_a_penalty_of_zero_has_the_right_value(factor, is_true):
    slope = f"diff(beta_hat(c), c) == -{factor} * inv(X.T @ X) @ beta_hat(0)"
    claim = replace(JOINED[0], formulas=(f"{slope} given rank(X) == p and c == 0",))
    assert (first_failure(law_of(claim)) == "") == is_true


def test_a_hypothesis_that_holds_only_by_the_rounding_of_the_penalty_is_not_met():
    """This seed draws λ = 0.1 where pσ²/‖β‖² is 1/10, so the strict inequality is a tie."""
    assert BY_NAME["orthonormal-optimum-formulas"].run(seed=4, shrink=False).ok


def first_failure(law):
    """In the run that `verify` makes."""
    return law.run(inspect.signature(verify).parameters["seed"].default, shrink=False).failure or ""


@pytest.mark.parametrize("claim", BY_CLAIM)
def test_law_fails_on_a_broken_solver(claim, monkeypatch):
    name, breaking = ("fit", SLIGHTLY_OFF) if claim in REFUTED else FAULTS[claim]
    monkeypatch.setattr(f"pyverify.{name}", breaking(attrgetter(name)(pyverify)))
    assert "should" in first_failure(BY_CLAIM[claim])


def test_failure_shows_the_clause_and_a_shrunk_input(monkeypatch):
    monkeypatch.setattr(pyverify, "fit", SLIGHTLY_OFF(pyverify.fit))
    outcome = BY_CLAIM["augmented-data"].run()
    clause, X, _, lam = outcome.failure.splitlines()
    assert not outcome.ok
    assert clause.startswith("β̂ is least squares")
    assert X.count(".") <= 4
    assert lam == "  lam = 1.0"


def test_a_crash_is_a_failure(monkeypatch):
    monkeypatch.setattr(pyverify, "fit", lambda *args, **options: 1 / 0)
    assert BY_CLAIM["closed-form"].run(shrink=False).failure.startswith("ZeroDivisionError")


def test_a_run_leaves_no_files(tmp_path):
    code = "from pyverify.properties import LAWS; assert LAWS[0].run().ok"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    assert not list(tmp_path.iterdir())
