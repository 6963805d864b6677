import json
import shutil
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import nbformat
import numpy as np
import pytest

import pyverify
from pyverify.statements import budget, decision, parse
from pyverify.statements.algebra.proof import prove
from pyverify.statements.errors import StepError
from pyverify.statements.explanation import explain
from pyverify.statements.refutation.search import Search
from pyverify.statements.sheet import read_sheet

HERE = Path(__file__).parent


def sheet(name):
    entries = read_sheet(HERE / f"{name}.txt")
    return [pytest.param(parse(text, given), id=f"line {line}") for line, text, given in entries]


@pytest.mark.parametrize("statement", sheet("true"))
def test_a_true_statement_is_shown_and_survives_the_search(statement):
    found = decision.decide_parsed(statement)
    assert found.verdict == "true", found
    assert found.derivation.latex().isascii()


@pytest.mark.parametrize("statement", sheet("false"))
def test_a_false_statement_is_refuted_and_has_no_proof(statement, monkeypatch):
    monkeypatch.setattr("pyverify.statements.refutation.search._SHRINKING_SECONDS", 0)
    search = Search(statement)
    search.run([*decision.FIRST_LOOK, *decision.LONG_SEARCH])
    assert search.failure, statement.text
    with pytest.raises(StepError), budget.limited_to(0.5):
        prove(statement)


def test_a_counterexample_is_small_exact_and_right():
    example = pyverify.decide("H @ H == H").counterexample
    assert example.values == {"n": 1, "p": 1, "X": [[1]], "lam": 1}
    assert (example.left, example.right) == ([[Fraction(1, 4)]], [[Fraction(1, 2)]])

    example = pyverify.decide("norm(beta_hat) <= norm(y) / 3").counterexample
    X, y, lam = (np.array(example.values[name], dtype=float) for name in ("X", "y", "lam"))
    beta = np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)
    assert np.linalg.norm(beta) == pytest.approx(float(example.left))
    assert example.left > example.right


@pytest.mark.parametrize(
    ("statement", "reason", "hint"),
    [
        ("norm(beta_hat) <= norm(inv(X.T @ X) @ X.T @ y)", "XᵀX has no inverse", "rank(X) == p"),
        ("diff(trace(H), lam) < 0", "does not hold", "X != 0"),
        ("outer(v, beta) - outer(beta, v) >= 0", "is not symmetric", None),
        ("diff(abs(c), c) <= 1", "|c| has no derivative", None),
        ("v[1] == v[1]", "v has no entry 1", None),
        ("H == 2 * H + I", "does not hold", None),
    ],
)
def test_a_refutation_says_why_and_what_would_mend_it(statement, reason, hint):
    found = pyverify.decide(statement)
    assert reason in found.counterexample.reason
    assert found.hint == hint


@pytest.mark.parametrize(
    ("statement", "given", "obstacle"),
    [
        ("H == 2 * H + I", ["lam == 0"], "contradict"),
        ("1 == 2", ["rank(X) == p", "n < p"], "contradict"),
        ("n < 1000", [], "could not show"),
        ("E(norm(y)) >= 0", [], "first two moments"),
        ("(lam + mu + sigma + tau + trace(H))**100 > 0 * det(A + outer(v, v))**c", [], ""),
    ],
)
def test_what_is_not_shown_is_never_called_true(statement, given, obstacle, monkeypatch):
    monkeypatch.setattr(decision, "LONG_SEARCH", ())
    found = pyverify.decide(statement, given)
    assert found.verdict == "open"
    assert obstacle in found.summary
    assert f"no counterexample in {found.trials} exact trials" in found.summary


def test_a_wrong_proof_would_not_outweigh_a_counterexample(monkeypatch):
    monkeypatch.setattr(decision, "prove", lambda _: prove(parse("H == H")))
    assert pyverify.decide("H @ H == H").verdict == "false"


def test_work_stops_at_the_time_limit(monkeypatch):
    monkeypatch.setattr(decision, "SECONDS", 0)
    assert pyverify.decide("H == H").verdict == "open"


def test_the_derivation_shows_the_sums():
    text = pyverify.decide("diff(trace(H), lam) <= 0").derivation.text()
    assert "d/dλ tr(H) = −Σⱼ dⱼ²/(dⱼ² + λ)²" in text


def test_the_derivations_compile_as_latex(tmp_path):
    if shutil.which("pdflatex") is None:
        pytest.skip("pdflatex is not installed")
    statements = [case.values[0] for case in sheet("true")]
    documents = [explain(s, prove(s)).latex().split(r"\begin{document}") for s in statements]
    bodies = "".join(body.replace(r"\end{document}", r"\clearpage") for _, body in documents)
    (tmp_path / "all.tex").write_text(
        rf"{documents[0][0]}\begin{{document}}{bodies}\end{{document}}"
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "all.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout[-2000:]


@pytest.mark.parametrize(
    ("arguments", "status", "verdict"),
    [
        (["-H <= 0"], 0, "true"),
        (["beta_hat == X.T @ y / (1 + lam)", "--given", "X.T @ X == I"], 0, "true"),
        (["H @ H == H"], 1, "false"),
        (["1 == 2", "--given", "lam < 0"], 2, "open"),
    ],
)
def test_the_command_gives_the_verdict_as_its_status(cli, arguments, status, verdict, monkeypatch):
    monkeypatch.setattr(decision, "LONG_SEARCH", ())
    result = cli("decide", *arguments)
    assert (result.exit_code, result.stdout.partition(":")[0]) == (status, verdict)
    answer = json.loads(cli("decide", *arguments, "--json").stdout)
    assert (answer["verdict"], answer["lean"]) == (verdict, None)
    assert (answer["counterexample"] is not None) == (verdict == "false")


def test_the_command_writes_each_format(cli, tmp_path):
    derivation = pyverify.decide("H < I").derivation
    for form, suffix in {"text": "txt", "latex": "tex", "markdown": "md", "ipynb": "ipynb"}.items():
        assert cli("decide", "H < I", "--out", tmp_path / f"x.{suffix}").exit_code == 0
        assert (tmp_path / f"x.{suffix}").read_text(encoding="utf-8") == getattr(derivation, form)()
    assert cli("decide", "H < I", "--format", "latex").stdout == derivation.latex()
    notebook = nbformat.read(tmp_path / "x.ipynb", as_version=4)
    nbformat.validate(notebook)
    exec(notebook.cells[-1].source, {})
    assert cli("decide", "H > I", "--out", tmp_path / "no.tex").exit_code == 1
    assert cli("decide", "H < I", "--out", tmp_path / "no.pdf").exit_code == 2
    assert not list(tmp_path.glob("no.*"))


@pytest.mark.parametrize(
    ("lines", "status"),
    [(["H < I"], 0), (["H < I", "H <"], 2), (["H <", "H > 0", "H < I"], 1), (["# nothing"], 2)],
)
def test_a_sheet_fails_if_a_line_does(cli, tmp_path, lines, status):
    (tmp_path / "sheet").write_text("\n".join(lines))
    assert cli("decide", "--file", tmp_path / "sheet").exit_code == status


def test_a_sheet_is_read_as_a_teacher_would_save_it(cli, tmp_path):
    text = "# Week 1\r\n\r\ntrace(H) > 0, given X != 0  # df\r\n  H @ H == H\r\n"
    (tmp_path / "sheet").write_bytes(text.encode("utf-8-sig"))
    rows = json.loads(cli("decide", "--file", tmp_path / "sheet", "--json").stdout)
    assert [(row["line"], row["verdict"]) for row in rows] == [(3, "true"), (4, "false")]
    assert "1 true, 1 false, 0 open" in cli("decide", "--file", tmp_path / "sheet").stdout


def test_a_run_leaves_no_files(tmp_path):
    command = [sys.executable, "-m", "pyverify", "decide", "H > 0"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 1
    assert not list(tmp_path.iterdir())
