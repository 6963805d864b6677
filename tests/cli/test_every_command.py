"""Each command, end to end. It needs no development tool, so `make lowest` can run it."""

import json

import numpy as np
import pytest

import pyverify

RENTS = "examples/rents.csv"


@pytest.fixture
def run(cli, root, monkeypatch):
    monkeypatch.chdir(root)

    def run(*arguments, status=0):
        result = cli(*arguments)
        assert result.exit_code == status, result.output
        return result.stdout

    return run


def test_fit_then_certify(run, tmp_path):
    fit = run("fit", RENTS, "--target", "rent", "--json", "--figures", tmp_path / "figures")
    (tmp_path / "fit.json").write_text(fit)
    options = "--lam", json.loads(fit)["lam"], "--coef", tmp_path / "fit.json", "--digits", 10
    assert "digits" in run("certify", RENTS, "--target", "rent", *options)


def test_check(run):
    assert "λ" in run("check", "examples/solvers.py:halved", status=1)


def test_teaching(run):
    assert "closed-form" in run("claims")
    assert "\\lambda" in run("derive", "closed-form", "--format", "latex")


def test_solvers_on_one_row():
    for fit in pyverify.fit, pyverify.fit_kernel, pyverify.fit_lasso:
        assert np.allclose(fit([[2.0]], [3.0], 1).predict([[2.0]]), 3)
