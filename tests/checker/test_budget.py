import json

import numpy as np
import pytest

import pyverify
from pyverify.checker import MODELS, REGIMES, Problem
from pyverify.checker.answers import Answer
from pyverify.checker.drawing import sweep
from pyverify.checker.judge import Judge
from pyverify.checker.models.elastic_net import ElasticNetReference
from pyverify.checker.regimes import for_response


@pytest.mark.parametrize("method", ["cholesky", "dual", "svd", "qr", "qr_with_ones"])
def test_textbook_methods_pass_everywhere(textbook, method):
    result = pyverify.check(getattr(textbook, method))
    assert result.ok, result
    passed = {r for trial in result.trials if trial.status == "passed" for r in trial.regimes}
    assert passed == {"ordinary", *(regime.name for regime in for_response("real"))}


def test_strict_tells_normal_equations_from_stable_methods(check, textbook):
    assert check(textbook.qr, "collinear", "penalty", strict=True).ok
    assert check(textbook.svd, "collinear", "penalty", strict=True).ok
    findings = check(textbook.cholesky, "collinear", "penalty", strict=True).findings
    assert any("collinear" in finding.needs for finding in findings)


def test_lost_digits_are_counted(check, planted):
    (finding,) = check(planted.PLANTED["intercept off by 1e-9"]).findings
    assert (finding.kind, finding.claim) == ("lost-digits", "intercept")
    assert 8.9 < finding.digits_right < 11 < finding.digits_supported


def test_an_iterative_solver_passes_only_at_its_declared_accuracy(check, planted):
    solver = planted.PLANTED["penalty off by 1e-8"]
    assert check(solver, "wide", accuracy=1e-7).ok
    assert not check(solver, "wide", accuracy=1e-12).ok


def test_single_precision_is_diagnosed_and_can_be_declared(check, textbook):
    def solver(X, y, lam):
        return textbook.qr(np.float32(X), y, lam)

    (finding,) = check(solver, "wide", "offset").findings
    assert finding.option == "--float32"
    assert check(solver, "wide", "offset", float32=True).ok


@pytest.mark.parametrize(
    ("slug", "quantity"),
    [
        ("intelex-ridge-timestamp-offset", "coef"),
        ("sk-ridge-sparse-unscaled", "coef"),
        ("sk-ridgecv-tiny-alpha", "coef"),
        ("sk-ridgecv-unscaled-column", "coef"),
        ("sk-ridgecv-loo-wide-tiny-alpha", "loo_losses"),
    ],
)
def test_no_budget_excuses_a_real_numerical_fault(root, slug, quantity):
    fault = json.loads((root / "examples/faults/real" / f"{slug}.json").read_text())
    lam = float(np.squeeze(fault["params"].get("alpha", fault["params"].get("alphas"))))
    problem = Problem(np.array(fault["X"], float), np.array(fault["y"], float), lam)
    answers = (Answer({quantity: np.c_[fault[key]]}) for key in ("right", "got"))
    right, got = (Judge(MODELS["ridge"])(problem, answer)[0] for answer in answers)
    assert right.excess < 0.1
    assert got.excess > 1e3


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("l2", [0.0, 0.3])
def test_the_lasso_s_gap_in_floats_never_falls_below_the_true_excess(l2):
    for problem in sweep(0, skip=set(REGIMES) - {"offset", "weights", "wide", "no-intercept"}):
        best = ElasticNetReference(problem, np.zeros((problem.X.shape[1], 1)), 5, l2, 0).minimiser()
        for factor in 1, 1.001:
            reference = ElasticNetReference(problem, factor * best.coef[:, None], 5, l2, 0)
            found = reference.against(best)
            assert found.excess * reference.allowed <= reference._gap_in_floats()
