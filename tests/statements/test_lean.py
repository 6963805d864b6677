"""Statements as Lean theorems. benchmarks/decide.py has Lean check the whole of both sheets."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest
from flint import fmpq

from pyverify.claims import find_claim, theorems_by_claim
from pyverify.errors import MissingToolError
from pyverify.proofs import LeanProject
from pyverify.proofs.theorem_file import faults_in
from pyverify.properties.formulas import law_of
from pyverify.statements import decide, parse
from pyverify.statements.catalogue import claim_texts
from pyverify.statements.lean import claims, files, theorems
from pyverify.statements.lean.theorems import proposition, theorem
from pyverify.statements.refutation.evaluation import Evaluation, Input
from pyverify.statements.sheet import split_line

SAMPLE = """\
inv(A) @ X.T == X.T @ inv(K + lam*I)
diff(trace(H), lam) < 0 given X != 0
cov(beta_hat) == sigma**2 * inv(A) @ X.T @ X @ inv(A)
norm(beta_hat) <= norm(y) / (2 * lam**0.5)
H @ H == H
H > 0 given X != 0
inv(X.T @ X) @ X.T @ y == inv(X.T @ X) @ X.T @ y
E((y - X @ beta)[0]**3) == 0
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
        ("H(c) == H(c)", "IsUnit (A c) ∧"),
        ("c > 0 given inv(K) == K", "IsUnit (X * Xᵀ) →"),
        ("v / c == v / c", "c ≠ 0 ∧"),
        ("c**-2 > 0", "c ^ 2 ≠ 0 ∧"),
        ("c**0.5 >= 0", "0 ≤ c ∧"),
        ("c**lam >= 0", "c < 0 ∧ ∃ k : ℤ, lam = k) ∧"),
        ("v[1] == v[1]", "1 < (p : ℝ) ∧"),
        ("outer(v, w) >= 0", "(vecMulVec v w)ᵀ = vecMulVec v w ∧ PosSemidef (vecMulVec v w)"),
        ("K < I", "PosDef (1 - X * Xᵀ)"),
        ("diff(abs(c), c) <= 1", "DifferentiableAt ℝ (fun z1 : ℝ ↦ abs z1) c ∧"),
        ("diff(sqrt(-c**2), c) == 0", "(∀ᶠ z1 : ℝ in 𝓝 c, 0 ≤ -(z1 ^ 2)) ∧"),
        ("grad(v @ v, v) == v", "HasPartials (fun z1 : Fin p → ℝ ↦ z1 ⬝ᵥ z1) v ∧"),
        ("E(y) == y", "(∫ ω1, X *ᵥ beta + sigma • ε ω1 ∂P) = y"),
        ("E(y) == y", "Integrable (fun ω1 ↦ X *ᵥ beta + sigma • ε ω1) P ∧"),
        ("E(1 / y[0]) == 0", "(∀ᵐ ω1 ∂P, (X *ᵥ beta + sigma • ε ω1 : Fin n → ℝ) 0 ≠ 0) ∧"),
        ("E(grad(y @ X @ beta, beta)) == v", "((X *ᵥ beta + sigma • ε ω2) ᵥ* X) ⬝ᵥ z1) beta"),
    ],
)
def test_the_theorem_says_that_each_part_has_a_value(line, part):
    assert part in " ".join(proposition(parsed(line)).split())


@pytest.mark.parametrize(
    ("op", "line"), [("ones", "ones(n) @ y == 0"), ("exp", "exp(c) > 0"), ("log", "log(lam) < lam")]
)
def test_an_operation_with_no_translation_gives_no_theorem(op, line):
    found = theorem("wrong", parse(line))
    assert found.obstacle == f"`{op}` is not translated into Lean"
    assert not re.search("theorem|def", found.text)


def test_the_writing_of_a_theorem_stops_at_its_time_limit(monkeypatch):
    monkeypatch.setattr(theorems, "SECONDS", 0)
    assert "time limit" in theorem("slow", parse("H < I")).obstacle


def faults(project, found):
    return faults_in(project, files.source(found), [each.name for each in found])


FALSE = [
    "H @ H == H", "trace(H) > 0", "inv(K) == inv(K)", "det(A) > lam**p", "y @ y / c >= 0",
    "1 / c * c == 1", "sqrt(c) >= 0", "v[1] == v[1]", "diff(abs(c), c) <= 1", "outer(v, w) >= 0",
    "n - 2 >= 0", "1 - 2 >= 0", "1 / 2 == 0", "c**0.3 >= 0", "0 * E(1 / y[0]) == 0",
]  # fmt: skip


def test_lean_proves_no_false_statement(project):
    """Most would be true of natural numbers, or with Mathlib's values for 1/0 and the like."""
    found = [theorem(f"wrong{k}", parsed(line)) for k, line in enumerate(FALSE)]
    said = faults(project, found)
    assert list(said.values()) == ["Lean said: no proof was found"] * len(FALSE)


# Each has its own way to be misread: by precedence, by a cast, by a norm or by a bound name.
NUMBERS = [
    "lam - (mu - c) - c", "lam / (mu / c) / c", "lam / mu * c", "lam / (mu * c)", "-c**2",
    "2**3**2", "(2**3)**2", "lam - -c", "1 - 2", "1 / 2 * c", "(1 - 2) * c", "p - n", "p / n",
    "rank(X) - n", "rank(X) / 3", "2**n - lam**p", "lam**(p - n)", "c**-2", "(mu**2)**0.5",
    "abs(c - 1) - 1", "min(lam, c) - max(mu, 1)", "norm(v)", "norm(X)**2", "det(2 * A) / det(A)**2",
    "trace(H(mu) - 2 * I)", "trace(I - K / 2)", "X[2, 1] - X.T[0, 1]", "X[:, 1] @ y", "X[1] @ v",
    "(y @ X)[1]", "(X @ (v - w) / c)[2]", "outer(v, w)[0, 1]", "eye(n)[1, 1] - eye(p)[0, 1]",
    "(-H)[0, 1] * H[1, 2]", "beta_hat(2 * lam - c)[1]", "inv(K + mu * I)[0, 1]", "solve(A, v) @ w",
    "v @ (inv(A) @ (X.T @ u))", "diff(lam * diff(lam**3 * mu, lam), lam)", "diff(H, lam)[0, 1]",
    "diff(diff(trace(H @ H(mu)), mu), lam)", "grad(X @ v * (v @ w), v)[2, 1]", "E(y @ y) - y @ y",
    "var(u @ y + E(y[0]))", "cov(beta_hat, y)[1, 2]", "diff(E(y @ H @ y), sigma)",
    "(-c)**3", "0.1 * 3",
    "grad(E(y @ y), beta)[1]", "E(grad(y @ X @ beta, beta)) @ v", "E(diff(sigma * y[0], sigma))",
]  # fmt: skip
POINT = {
    "n": 3, "p": 2, "X": [[1, 2], [-3, 5], [4, -1]], "y": [2, -1, 7], "u": [1, 6, -2],
    "beta": [5, -2], "v": [3, -4], "w": [2, 9], "lam": 2, "mu": 5, "sigma": 3, "c": -7,
}  # fmt: skip


def test_lean_gives_each_term_the_value_that_the_exact_evaluator_does(project):
    """To refute `0 == 1` at a point, Lean has to show that the point meets the hypothesis."""
    at = Input({name: np.array(value, dtype=object) * fmpq(1) for name, value in POINT.items()})
    found = []
    for k, text in enumerate(NUMBERS):
        value = Evaluation(at)(parse(f"{text} == 0").sides[0])
        found.append(theorem(f"value{k}", parse("0 == 1", f"{text} == {value}"), at))
    found.append(theorem("wrong", parse("0 == 1", "norm(v) == 4"), at))
    assert list(faults(project, found)) == ["wrong"]


def test_the_users_text_stays_a_comment():
    statement = replace(parse("H < I"), text="x\naxiom bad : False /-")
    first, second, *_ = theorem("good", statement).text.splitlines()
    assert (first, second) == (r'-- "x\naxiom bad : False /-"', "theorem good :")


@pytest.mark.parametrize(
    ("statement", "status", "written", "reason"),
    [
        ("H < I", 0, "theorem statement :\n    ∀", "Lean is not on PATH"),
        ("H @ H == H", 1, "theorem statement :\n    ¬∀", "Lean is not on PATH"),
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
    assert [row["verdict"] for row in rows] == ["true"] * 4 + ["false"] * 4
    assert [(row["lean"], row["lean_reason"]) for row in rows[:7]] == [("checked", None)] * 7
    assert rows[7]["lean"] == "unchecked"
    assert "def line_8 : Prop" in (tmp_path / "a.lean").read_text(encoding="utf-8")


def test_each_formula_of_a_claim_is_a_theorem_of_that_claim(root):
    text = (root / "lean" / "Ridge" / "Generated.lean").read_text(encoding="utf-8")
    stated = dict(re.findall(r"^theorem (\w+) :\n    (.*?) := by$", text, re.M | re.S))
    expected = {}
    for claim in claim_texts():
        for name, formula in claims.named_formulas(claim):
            expected[name] = proposition(formula, negated=claim.is_pitfall)
            assert f"{claims.NAMESPACE}.{name}" in theorems_by_claim()[claim.id]
    assert stated == expected, claims.__doc__
    assert len(claims.library_proofs()) == text.count("  ridge using")


def test_each_proof_from_the_library_cites_a_theorem_of_its_claim():
    owners = {name: c.id for c in claim_texts() for name, _ in claims.named_formulas(c)}
    for name, proof in claims.library_proofs().items():
        listed = {full.rpartition(".")[2] for full in theorems_by_claim()[owners[name]]}
        assert listed & set(re.findall(r"\w+", proof)), name
    joined = {owners[name] for name in claims.library_proofs()}
    assert len(joined) >= 25
    assert joined >= set(SPOILED)


SPOILED = {
    "gram-posdef": ("A > 0", "A > lam * I"),
    "closed-form": ("lam * norm(beta - beta_hat)", "norm(beta - beta_hat)"),
    "push-through": ("inv(K + lam*I)", "inv(K + 2*lam*I)"),
}


def spoiled(claim_id):
    claim = find_claim(claim_id)
    return replace(claim, formulas=tuple(f.replace(*SPOILED[claim_id]) for f in claim.formulas))


@pytest.mark.parametrize("claim_id", SPOILED)
def test_a_spoiled_formula_fails_in_hypothesis(claim_id):
    assert law_of(find_claim(claim_id)).run().failure is None
    assert law_of(spoiled(claim_id)).run(shrink=False).failure


def test_a_spoiled_formula_fails_in_lean(project):
    """Neither the library's theorem, which proves the sound formula, nor `ridge` does for it."""
    sound, wrong = [], []
    for claim_id in SPOILED:
        pairs = zip(*map(claims.theorems, (find_claim(claim_id), spoiled(claim_id))), strict=True)
        right, changed = next(pair for pair in pairs if pair[0].text != pair[1].text)
        assert right.proof == changed.proof != "ridge"
        sound.append(right)
        wrong.append(replace(changed, name=f"spoiled_{right.name}"))
        wrong.append(replace(changed, name=f"searched_{right.name}", proof="ridge"))
    assert set(faults(project, sound + wrong)) == {each.name for each in wrong}
