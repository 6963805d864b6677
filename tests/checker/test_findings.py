import numpy as np
import pytest

import pyverify
from pyverify import InputError, exact
from pyverify.checker import LAWS


def ids(result):
    return [finding.id for finding in result.findings]


@pytest.mark.parametrize(
    ("fault", "regimes", "expected", "claim"),
    [
        ("last column unpenalised", "wide", "coef.ordinary", "closed-form"),
        ("weights squared", "weights wide", "coef.weights", "sample-weights"),
        ("no penalty when wide", "wide weights", "coef.wide", "push-through"),
        ("absolute rank cut-off", "units", "coef.units", "equivariance"),
        ("one-pass covariance", "offset", "coef.offset", "closed-form"),
        ("eigenvalues of XᵀX", "column-scales", "coef.column-scales", "closed-form"),
        ("last block dropped", "large", "coef.large", "closed-form"),
        ("first fit's weights kept", "refit", "coef.refit", "closed-form"),
        ("column-major read as row-major", "layout", "coef.layout", "closed-form"),
        ("sparse X not centred", "sparse", "coef.sparse", "closed-form"),
        ("integer output for integer X", "integer", "coef.integer", "closed-form"),
        ("NaN for a constant column", "degenerate", "coef.degenerate", "closed-form"),
        ("one mean for all targets", "many-targets", "intercept.many-targets", "intercept"),
        ("prediction without intercept", "", "predictions.ordinary", "closed-form"),
        ("X centred in place", "refit", "modified-input.ordinary", "closed-form"),
        ("crash on one row", "wide degenerate", "crash.wide+degenerate", "gram-posdef"),
        ("leave-one-out ignores weights", "weights", "loo-losses.weights", "leave-one-out"),
        (
            "shortcut at a lone outlier",
            "outlier column-scales",
            "loo-losses.column-scales+outlier",
            "leave-one-out",
        ),
        ("worst λ chosen", "", "lam.ordinary", "leave-one-out"),
    ],
)
def test_one_fault_is_one_finding(check, planted, fault, regimes, expected, claim):
    (finding,) = check(planted.PLANTED[fault], *regimes.split()).findings
    assert (finding.id, finding.claim) == (expected, claim)
    assert set(finding.needs) <= set(finding.regimes)


def test_the_estimators_that_faults_are_planted_in_are_right(check, planted):
    assert check(planted.Right, "wide", "weights", "many-targets", "sparse", "layout", "refit").ok
    assert check(planted.RightCV, "wide", "penalty", "weights", "outlier").ok


def test_a_halved_penalty_is_shrunk_diagnosed_and_declarable(check, planted):
    solver = planted.PLANTED["halved penalty"]
    (finding,) = check(solver, "units", "offset", "weights").findings
    assert (finding.id, finding.option) == ("convention.half", "--convention half")
    assert set(finding.regimes) == {"ordinary", "units", "offset", "weights"}
    problem = finding.problem
    assert problem.X.size <= 3
    assert np.abs([*problem.X.flat, *problem.y, problem.lam]).max() < 10
    assert finding.exact == exact.ridge(problem.X, problem.y, problem.lam).coef
    assert ids(check(solver, seed=0)) == ["convention.half"]
    assert check(solver, "weights", "wide", convention="half").ok


def _standard_deviations(X, w):
    return np.sqrt(np.cov(X.T, aweights=w, ddof=0).reshape(X.shape[1], -1).diagonal())


@pytest.mark.parametrize(
    ("convention", "penalty"),
    [
        ("rows", lambda X, y, w: len(X)),
        ("total-weight", lambda X, y, w: w.sum()),
        ("standardized", lambda X, y, w: _standard_deviations(X, w) ** 2),
        ("total-weight,y-deviation", lambda X, y, w: w.sum() / _standard_deviations(y[:, None], w)),
    ],
)
def test_conventions_are_told_apart(check, textbook, convention, penalty):
    def solver(X, y, lam, weights):
        return textbook.qr(X, y, lam * penalty(X, y, weights), weights)

    assert [f.option for f in check(solver, "weights").findings] == [f"--convention {convention}"]
    assert check(solver, "weights", convention=convention).ok


def test_a_penalised_intercept_is_diagnosed(check, textbook):
    def solver(X, y, lam):
        coef, _ = textbook.qr(np.column_stack([X, np.ones(len(X))]), y, lam, intercept=False)
        return coef[:-1], coef[-1]

    assert ids(check(solver, "wide")) == ["convention.penalized-intercept"]
    assert check(solver, "wide", convention="penalized-intercept").ok


def test_two_faults_are_two_findings_and_a_slight_one_hides_no_gross_one(check, planted):
    class Twice(planted.PLANTED["penalty off by 1e-8"], planted.PLANTED["weights ignored"]):
        pass

    assert ids(check(Twice, "weights", "wide")) == ["coef.ordinary", "coef.weights"]


def test_a_rare_fault_on_ordinary_input_hides_no_common_one(check, textbook):
    seen = []

    def solver(X, y, lam, weights=None):
        seen.append(X)
        rare = len(seen) >= 2 and np.array_equal(X, seen[1])
        return textbook.qr(X, y, lam, intercept=False)[0] * (1 + rare)

    assert ids(check(solver, "weights")) == ["coef.ordinary", "coef.weights"]


def test_ids_do_not_depend_on_the_seed(check, planted):
    assert ids(check(planted.PLANTED["weights squared"], "weights", seed=7)) == ["coef.weights"]


def test_minimum_norm_is_demanded_only_where_promised(check, textbook):
    def solver(X, y, lam):
        Z, z, x_mean, y_mean = textbook.prepared(X, y, None, True)
        coef = textbook.augmented_least_squares(Z, z, np.full(Z.shape[1], lam))[:, 0]
        if not np.any(lam) and Z.shape[1] > len(Z):
            coef += np.linalg.svd(Z)[2][-1]
        return coef, y_mean[0] - x_mean @ coef

    assert check(solver, "wide", options={"lam": 0}).ok
    (finding,) = check(solver, "wide", options={"lam": 0}, minimum_norm=True).findings
    assert finding.claim == "least-squares-limit"


def test_known_failures_pass_with_their_reason(check, planted):
    known = {"coef.weights": "reported upstream", "coef.wide": "long since fixed"}
    result = check(planted.PLANTED["weights ignored"], "weights", known=known)
    assert result.ok
    assert [finding.reason for finding in result.known] == ["reported upstream"]
    assert {row.claim: row.status for row in result.claims}["sample-weights"] == "known"
    assert [note.subject for note in result.notes if note.kind == "not seen"] == ["coef.wide"]


def test_pins_and_magnitudes_limit_what_the_solver_sees(check, textbook):
    seen = []

    def solver(X, y, lam, intercept=True):
        seen.append((lam, intercept, np.abs(X).max()))
        return textbook.qr(X, y, lam, intercept=intercept)

    options, regimes = {"lam": 3, "intercept": False}, ("units", "offset", "penalty")
    assert check(solver, *regimes, options=options, magnitudes=(1e-6, 1e6)).ok
    assert {row[:2] for row in seen} == {(3, False)}
    assert 1e4 < max(row[2] for row in seen) <= 1e6


def test_laws_have_distinct_names_and_cover_the_proved_claims():
    assert len({law.name for law in LAWS}) == len(LAWS)
    proved = {"gram-posdef", "normal-equations", "closed-form", "push-through"}
    assert proved <= {law.claim for law in LAWS}


@pytest.mark.parametrize(
    "settings",
    [
        {"seed": 1.5},
        {"skip": ["tall"]},
        {"skip": "ordinary"},
        {"magnitudes": (1e3, 1e6)},
        {"magnitudes": 5},
        {"convention": "thirds"},
        {"accuracy": 2},
        {"timeout": 0},
        {"time_limit": -1},
        {"model": "forest"},
        {"fail_on": "any"},
        {"require": "speed"},
        {"require": "wide", "skip": "wide"},
        {"data": 3},
        {"database": 3},
        {"baseline": "no such file.json"},
        {"known": {"coef.wide": ""}},
        {"known": "no such file.toml"},
        {"options": {"lam": -1}},
        {"options": {"intercept": "yes"}},
        {"options": ["lam"]},
        {"python": "python3"},
        {"command": "cat"},
    ],
)
def test_bad_settings_are_refused(textbook, settings):
    with pytest.raises(InputError):
        pyverify.check(textbook.qr, **settings)
