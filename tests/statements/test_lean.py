"""Statements as Lean theorems. benchmarks/decide.py has Lean check the whole of both sheets."""

import json
import re
from dataclasses import replace

import pytest

from pyverify.claims import find_claim, theorems_by_claim
from pyverify.errors import MissingToolError
from pyverify.proofs import LeanProject
from pyverify.proofs.theorem_file import faults_in
from pyverify.properties.formulas import law_of
from pyverify.statements import decide, parse
from pyverify.statements.catalogue import claim_texts
from pyverify.statements.lean import claims, files, theorems
from pyverify.statements.lean.theorems import proposition, theorem
from pyverify.statements.sheet import split_line

SAMPLE = """\
inv(A) @ X.T == X.T @ inv(K + lam*I)
diff(trace(H), lam) < 0 given X != 0
cov(beta_hat) == sigma**2 * inv(A) @ X.T @ X @ inv(A)
norm(beta_hat) <= norm(y) / (2 * lam**0.5)
H @ H == H
H > 0 given X != 0
inv(X.T @ X) @ X.T @ y == inv(X.T @ X) @ X.T @ y
"""


def parsed(line):
    return parse(*split_line(line))


@pytest.fixture(scope="module")
def project(root):
    try:
        LeanProject(root).require_tools()
    except MissingToolError as missing:
        pytest.skip(str(missing))
    return LeanProject(root)


@pytest.fixture
def no_mathlib(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))


@pytest.mark.parametrize(
    ("line", "part"),
    [
        ("H == H", "[NeZero n] [NeZero p]"),
        ("inv(X.T @ X) == inv(X.T @ X)", "IsUnit (Xᵀ * X) ∧"),
        ("c > 0 given inv(K) == K", "IsUnit (X * Xᵀ) →"),
        ("v / c == v / c", "c ≠ (0 : ℝ) ∧"),
        ("c**-2 > 0", "c ^ 2 ≠ (0 : ℝ) ∧"),
        ("c**0.5 >= 0", "(0 : ℝ) ≤ c ∧"),
        ("c**lam >= 0", "c < 0 ∧ ∃ k : ℤ, lam = k) ∧"),
        ("v[1] == v[1]", "(1 : ℝ) < (p : ℝ) ∧"),
        ("outer(v, w) >= 0", "(vecMulVec v w)ᵀ = vecMulVec v w ∧\n    PosSemidef (vecMulVec v w)"),
        ("K < I", "PosDef ((1 : Matrix (Fin n) (Fin n) ℝ) - X * Xᵀ)"),
        ("diff(abs(c), c) <= 1", "DifferentiableAt ℝ (fun z1 : ℝ ↦ abs z1) c ∧"),
        ("diff(sqrt(-c**2), c) == 0", "(∀ᶠ z1 : ℝ in 𝓝 c, (0 : ℝ) ≤ -(z1 ^ 2)) ∧"),
        ("grad(v @ v, v) == v", "HasPartials (fun z1 : Fin p → ℝ ↦ z1 ⬝ᵥ z1) v ∧"),
        ("E(y) == y", "(∫ ω1, X *ᵥ beta + sigma • ε ω1 ∂P) = y"),
        ("E(y) == y", "(Integrable (fun ω1 ↦ X *ᵥ beta + sigma • ε ω1) P) ∧"),
        ("E(1 / y[0]) == 0", "(∀ᵐ ω1 ∂P, (X *ᵥ beta + sigma • ε ω1 : Fin n → ℝ) 0 ≠ (0 : ℝ)) ∧"),
        ("E(grad(y @ X @ beta, beta)) == v", "((X *ᵥ beta + sigma • ε ω2) ᵥ* X) ⬝ᵥ z1) beta"),
    ],
)
def test_the_theorem_says_that_each_part_has_a_value(line, part):
    assert part in proposition(parsed(line))


@pytest.mark.parametrize(
    "line", ["H @ H == H", "trace(H) > 0", "inv(K) == inv(K)", "det(A) > lam**p", "y @ y / c >= 0"]
)
def test_no_proof_is_written_for_a_false_statement(line):
    found = theorem("wrong", parsed(line))
    assert found.obstacle
    assert "def wrong : Prop" in found.text
    assert not re.search("theorem|sorry", found.text)


def test_the_search_for_a_proof_stops_at_its_time_limit(monkeypatch):
    monkeypatch.setattr(theorems, "SECONDS", 0)
    assert "time limit" in theorem("slow", parse("H < I")).obstacle


def test_the_users_text_stays_a_comment():
    statement = replace(parse("H < I"), text="x\naxiom bad : False /-")
    first, second, *_ = theorem("good", statement).text.splitlines()
    assert (first, second) == (r'-- "x\naxiom bad : False /-"', "theorem good :")


@pytest.mark.parametrize(
    ("statement", "status", "written", "reason"),
    [
        ("H < I", 0, "theorem statement :\n    ∀", "Lean is not on PATH"),
        ("H @ H == H", 1, "theorem statement :\n    ¬∀", "Lean is not on PATH"),
        ("E((y - X @ beta)[0]**3) == 0", 1, "def statement : Prop :=\n    ¬∀", "two moments"),
        ("n < 1000", 2, "def statement : Prop :=\n    ∀", "the verdict is open"),
    ],
)
def test_what_lean_did_not_check_is_said_to_be_unchecked(
    cli, tmp_path, no_mathlib, statement, status, written, reason
):
    result = cli("decide", statement, "--lean", tmp_path / "a.lean", "--json")
    answer = json.loads(result.stdout)
    assert (result.exit_code, answer["lean"]) == (status, "unchecked")
    assert reason in answer["lean_reason"]
    assert written in (tmp_path / "a.lean").read_text(encoding="utf-8")


def test_the_lean_file_does_not_replace_another_file_of_the_command(cli, tmp_path):
    (sheet := tmp_path / "sheet.txt").write_text("H < I")
    assert cli("decide", "--file", sheet, "--lean", sheet).exit_code == 2
    assert cli("decide", "H < I", "--out", sheet, "--lean", sheet).exit_code == 2
    assert sheet.read_text() == "H < I"


def test_a_proof_that_lean_refuses_is_taken_out_of_the_file(monkeypatch):
    monkeypatch.setattr(files, "faults_in", lambda *_: {"second": "Lean said: no"})
    text, unchecked = files.lean_file({"first": decide("H < I"), "second": decide("A > 0")})
    assert list(unchecked) == ["second"]
    assert "theorem first" in text
    assert "def second : Prop" in text


def test_lean_checks_a_sheet(cli, tmp_path, project):
    (tmp_path / "sheet").write_text(SAMPLE)
    result = cli("decide", "--file", tmp_path / "sheet", "--lean", tmp_path / "a.lean", "--json")
    rows = json.loads(result.stdout)
    assert [row["verdict"] for row in rows] == ["true"] * 4 + ["false"] * 3
    assert [(row["lean"], row["lean_reason"]) for row in rows] == [("checked", None)] * 7


def test_each_formula_of_a_claim_is_a_theorem_of_that_claim(root):
    text = (root / "lean" / "Ridge" / "Generated.lean").read_text(encoding="utf-8")
    stated = dict(re.findall(r"^theorem (\w+) :\n    (.*?) := by$", text, re.M | re.S))
    expected = {}
    for claim in claim_texts():
        for name, formula in claims.named_formulas(claim):
            expected[name] = proposition(formula, negated=claim.is_pitfall)
            assert f"{claims.NAMESPACE}.{name}" in theorems_by_claim()[claim.id]
    assert stated == expected, claims.__doc__


SPOILED = {
    "gram-posdef": ("A > 0", "A > lam * I"),
    "closed-form": ("== inv(A) @", "== inv(A(2*lam)) @"),
    "push-through": ("inv(K + lam*I)", "inv(K + 2*lam*I)"),
}


def spoiled(claim_id):
    claim = find_claim(claim_id)
    return replace(claim, formulas=(claim.formulas[0].replace(*SPOILED[claim_id]),))


@pytest.mark.parametrize("claim_id", SPOILED)
def test_a_spoiled_formula_fails_in_hypothesis(claim_id):
    assert law_of(find_claim(claim_id)).run().failure is None
    assert law_of(spoiled(claim_id)).run(shrink=False).failure


def test_a_spoiled_formula_fails_in_lean(project):
    """It gets no proof of its own, and the proof of the sound formula does not do for it."""
    found = []
    for claim_id in SPOILED:
        name, formula = next(claims.named_formulas(find_claim(claim_id)))
        (wrong,) = spoiled(claim_id).parsed_formulas
        assert theorem(name, wrong).obstacle
        found.append(sound := theorem(name, formula))
        found.append(replace(sound, name=f"spoiled_{name}", proposition=proposition(wrong)))
    names = [each.name for each in found]
    assert sorted(faults_in(project, files.source(found), names)) == sorted(names[1::2])
