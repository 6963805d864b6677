"""What is reported without being a finding, and where those excuses end."""

import itertools
import time
import warnings

import numpy as np
import pytest


def ill_conditioned(X):
    return np.linalg.cond(X - np.mean(X, axis=0)) > 1e3


@pytest.fixture
def on_hard_input(textbook):
    def build(react):
        def solver(X, y, lam):
            coef, intercept = textbook.qr(X, y, lam)
            return react(coef, intercept, X) if ill_conditioned(X) else (coef, intercept)

        return solver

    return build


def kinds(items):
    return [item.kind for item in items]


def test_a_hard_input_may_be_refused_but_not_crashed_on(check, on_hard_input):
    def refuse(*_):
        raise ValueError("the columns are too alike")

    result = check(on_hard_input(refuse), "collinear")
    assert result.ok
    assert "refused" in kinds(result.notes)
    assert kinds(check(on_hard_input(lambda coef, *_: coef[99]), "collinear").findings) == ["crash"]


def test_refusing_everything_does_not_pass(check):
    def solver(X, y, lam):
        raise ValueError("this is too hard")

    assert [finding.id for finding in check(solver, "wide").findings] == ["refusal.ordinary"]


@pytest.mark.parametrize(
    ("message", "factor", "expected"),
    [
        ("the matrix is ill-conditioned", 0.9, []),
        ("the matrix is ill-conditioned", -1, ["objective.collinear"]),
        ("a new version is out", 0.9, ["coef.collinear"]),
    ],
)
def test_an_accuracy_warning_excuses_all_but_a_fit_worse_than_none(
    check, on_hard_input, message, factor, expected
):
    def warn(coef, intercept, X):
        warnings.warn(message, stacklevel=1)
        return factor * coef, intercept + (1 - factor) * X.mean(axis=0) @ coef

    assert [f.id for f in check(on_hard_input(warn), "collinear").findings] == expected


def test_always_warning_excuses_no_easy_input(check, textbook):
    def solver(X, y, lam, weights=None):
        warnings.warn("results may be inaccurate", stacklevel=1)
        return textbook.qr(X, y, lam)

    assert "coef.weights" in [finding.id for finding in check(solver, "weights").findings]


def test_a_warning_excuses_no_regime_as_a_whole(check, textbook):
    def solver(X, y, lam):
        coef, _ = textbook.qr(X, y, lam, intercept=False)
        if X.shape[1] <= len(X):
            return coef
        warnings.warn("did not converge", stacklevel=1)
        return coef / 2

    assert [finding.id for finding in check(solver, "wide").findings] == ["coef.wide"]


def test_what_plain_code_never_offered_is_not_tested(check):
    def solver(X, y, lam):
        x_mean, y_mean = X.mean(axis=0), y.mean()
        Z = X - x_mean
        if Z.shape[1] >= len(Z):
            coef = Z.T @ np.linalg.solve(Z @ Z.T + lam * np.eye(len(Z)), y - y_mean)
        else:
            coef = np.linalg.solve(Z.T @ Z + lam * np.eye(Z.shape[1]), Z.T @ (y - y_mean))
        return coef, y_mean - x_mean @ coef

    result = check(solver, "wide", "penalty", "many-targets", "layout", "sparse", "refit")
    assert result.ok, result
    untested = {
        n for note in result.notes if note.kind == "not tested" for n in note.subject.split(", ")
    }
    assert {"many-targets", "list", "per-column + wide"} <= untested


def test_a_hang_is_interrupted_in_process(check, textbook):
    def solver(X, y, lam):
        if X.shape[1] >= len(X):
            time.sleep(600)
        return textbook.qr(X, y, lam)

    assert "hang" in kinds(check(solver, "wide", timeout=1).findings)


def timing_out(textbook, late_calls):
    calls = itertools.count()

    def solver(X, y, lam):
        if next(calls) in late_calls:
            time.sleep(600)
        return textbook.qr(X, y, lam)

    return solver


@pytest.mark.parametrize("call", [0, 1, 20])
def test_a_time_out_that_does_not_repeat_is_no_hang(check, textbook, call):
    result = check(timing_out(textbook, [call]), "wide", timeout=1)
    assert result.ok, result
    assert ("not judged", "1 time-out") in [(note.kind, note.subject) for note in result.notes]
    assert len(result.trials) == len(check(timing_out(textbook, []), "wide").trials)


def test_a_solver_that_keeps_timing_out_hangs(check, textbook):
    result = check(timing_out(textbook, [10, 15, 20]), "wide", timeout=1)
    assert kinds(result.findings) == ["hang"]


def test_a_solver_that_is_slow_on_large_problems_has_not_hung(check, textbook):
    def solver(X, y, lam):
        time.sleep(600 if len(X) > 2048 else 0.06 if len(X) > 1000 else 0)
        return textbook.qr(X, y, lam)

    result = check(solver, "large", timeout=3)
    assert result.ok
    assert any(note.detail.startswith("too slow") for note in result.notes)
