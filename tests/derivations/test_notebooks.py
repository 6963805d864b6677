import ast
import json
import runpy

import nbformat
import pytest
from nbclient import NotebookClient

import pyverify
from pyverify import course
from pyverify.errors import InputError


def code_cells(notebook):
    return [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]


def stored(cells):
    return [out["data"]["text/plain"] for cell in cells for out in cell["outputs"]]


def run(cells):
    """Each lesson's first cell is a program, and the others are one call."""
    namespace = {}
    exec(cells[0]["source"], namespace)
    return [repr(eval(cell["source"], namespace)) for cell in cells[1:]]


def test_every_checked_formula_is_a_cell_that_is_decided_true(derived, claim_id):
    derivation = derived(claim_id)[0]
    notebook = json.loads(derivation.ipynb())
    nbformat.validate(notebook)
    _, *cells = code_cells(notebook)
    cells = cells[len(derivation.claim.formulas) :]
    assert {output.partition(":")[0] for output in stored(cells)} == {"true"}
    numbers = [ast.parse(cell["source"]).body[0].value.args[0].value for cell in cells]
    for number, step in enumerate(derivation.steps, 1):
        checked = [f for f in step.facts if f.kind == "checked" and f.signs[0] != "≈"]
        assert numbers.count(number) >= len(checked)


def test_a_cell_spells_out_what_sympy_computed(derived):
    source = derived("hoerl-kennard-derivative")[0].ipynb()
    assert "MSE_prime(0) == -2 * sigma ** 2 * sum(1 / d_j ** 4, p) < 0" in source


@pytest.mark.parametrize(
    ("claim", "step", "statement", "given", "verdict"),
    [
        ("hoerl-kennard-derivative", 7, "MSE_prime(0)==-2*sigma**2*sum(1/d_j**2,p)", [], "false"),
        ("hoerl-kennard-derivative", 7, "MSE_prime(0) == -sum(2*sigma**2 / d_j**4, p)", [], "true"),
        ("hoerl-kennard-derivative", 3, "E((u_j @ eps)**2) == 2 * sigma**2", [], "false"),
        ("gram-posdef", 2, "v @ A @ v > 0", ["v != 0"], "true"),
        ("gram-posdef", 2, "v @ A @ v > 0", [], "false"),
        ("gram-posdef", 2, "A > X.T @ X", [], "true"),
        ("gram-posdef", 2, "A < X.T @ X", [], "false"),
        ("push-through", 3, "inv(A) @ X.T == 2 * X.T @ inv(B)", [], "false"),
        ("logistic-ridge", 1, "loss_prime(eta) == y - m", [], "false"),
        ("logistic-ridge", 1, "exp(eta) >= 1 + eta", [], "open"),
        ("one-predictor", 6, "beta_hat(5) == 0.9", [], "true"),
        ("one-predictor", 6, "beta_hat(5) == 1", [], "false"),
        ("hoerl-kennard", 3, "MSE(0) > MSE(lam)", [], "false"),
        ("hoerl-kennard", 3, "MSE(0) > MSE(lam)", ["lam * alpha_j**2 <= 3 * sigma**2"], "false"),
        ("hoerl-kennard", 3, "MSE(0) > MSE(lam)", ["lam * alpha_j**2 <= sigma**2"], "true"),
        ("degrees-of-freedom", 4, "limit(df(lam), lam, 0) == p", [], "false"),
        ("hat-matrix", 3, "U @ U.T == I", [], "false"),
        ("gram-posdef", 1, "trace(H) < p", [], "true"),
        ("gcv", 5, "(1 - h) / (1 - h) == 1", [], "false"),
        ("intercept", 2, "X.T @ ones(n) == 0", [], "false"),
        ("k-fold", 1, "X.T @ X == X1.T @ X1", [], "false"),
        ("optimism", 2, "E(norm(H @ eps)**2) == sigma**2 * trace(H @ H)", [], "false"),
        ("optimism", 3, "cov(y_prime, H @ y) == 0", [], "true"),
        ("sample-weights", 2, "S @ W == W", [], "false"),
        ("bridge-threshold", 2, "b**q >= b", [], "false"),
        ("pitfall-projection", 1, "H[0, 1] == 1/5", [], "true"),
        ("pitfall-projection", 1, "H == [[2/5, 1/5], [1/5, 1/5]]", [], "false"),
    ],
)  # fmt: skip
def test_a_changed_formula_is_decided_again(derived, claim, step, statement, given, verdict):
    ruling = derived(claim)[0].decide(step, statement, given)
    assert ruling.verdict == verdict
    assert bool(ruling.counterexample) == (verdict == "false")
    assert repr(ruling).startswith(verdict)
    assert ruling.as_json()["verdict"] == verdict


@pytest.mark.parametrize(
    ("step", "statement", "message"),
    [
        (2, "A", "a statement needs"),
        (2, "A == ", "invalid syntax"),
        (2, "Q == A", "unknown name Q; the names are .*A"),
        (2, "print(1) == 0", "unknown name print"),
        (2, "A == v", "the shapes differ"),
        (2, "X.T @ X + lam == A", "multiply the number by I"),
        (2, "A * A == A", "use @"),
        (2, "sum(A, p) == 0", "must be a number"),
        (2, "sum(lam) == 0", "takes 2 arguments"),
        (2, "sum(lam, lam) == 0", "not a number of terms"),
        (2, "[v, 1] == 0", "a list holds numbers"),
        (2, "limit(A, lam, 0) == 0", "not an explicit function"),
        (99, "A == A", "numbered from 1"),
    ],
)
def test_a_statement_that_cannot_be_read_is_an_error(derived, step, statement, message):
    with pytest.raises(InputError, match=message):
        derived("gram-posdef")[0].decide(step, statement)


def test_a_hypothesis_that_cannot_hold_makes_nothing_true(derived, monkeypatch):
    monkeypatch.setattr("pyverify.statements.decision.LONG_SEARCH", ())
    ruling = derived("gram-posdef")[0].decide(2, "lam == 2", "v @ v < 0")
    assert ruling.verdict == "open"
    assert "contradict" in ruling.summary


def test_a_mean_does_not_hold_the_response_fixed(derived):
    with pytest.raises(InputError, match="as fixed"):
        derived("monotone-path")[0].decide(1, "E(beta_hat) == beta_hat")


def test_a_cell_in_the_usual_names_is_a_statement_of_decide(derived):
    statement, given = derived("gram-posdef")[0].vocabulary(2).statements[0]
    assert pyverify.decide(statement, given).verdict == "true"


OWN_LESSON = """
import fractions
from pyverify.derivations import terms as t
from pyverify.derivations.facts import equal as same
from pyverify.derivations.lessons.models import Ridge, lam
from pyverify.derivations.steps import Step, lesson

TWO = int(fractions.Fraction(2))

def doubled(term):
    return TWO * term

def shared():
    yield Step("Again.", same(lam, lam))

@lesson("Mine", "It uses names of its own.")
def mine():
    H = Ridge().H
    reason = 'Single quotes.'
    yield Step(reason, same(doubled(t.trace(H)), t.trace(H + H)), cites='nothing')
    yield from shared()

NOTEBOOK = mine().ipynb()
"""


@pytest.mark.parametrize("script", ["the example", "one with its own names"])
def test_the_notebook_of_a_users_script_runs_elsewhere(root, tmp_path, script):
    example = (root / "examples" / "own_derivation.py").read_text(encoding="utf-8")
    source = (
        example + "NOTEBOOK = residual_angle().ipynb()" if script == "the example" else OWN_LESSON
    )
    (tmp_path / "script.py").write_text(source, encoding="utf-8")
    names = runpy.run_path(str(tmp_path / "script.py"), run_name="__main__")
    cells = code_cells(json.loads(names["NOTEBOOK"]))
    assert run(cells) == stored(cells) != []
    assert all(output.startswith("true") for output in stored(cells))


def test_a_handouts_notebook_runs_in_a_jupyter_kernel():
    handout = course.handout("closed-form", "push-through", X="1,0;1,1", y="1,1/2")
    notebook = nbformat.reads(handout.ipynb(), as_version=4)
    before = stored(code_cells(notebook))
    NotebookClient(notebook, timeout=300, startup_timeout=300).execute()
    goals = [cell for cell in code_cells(notebook) if cell["source"].startswith("pyverify.decide")]
    assert [output.partition(":")[0] for output in stored(goals)] == ["true"] * 5
    assert stored(cell for cell in code_cells(notebook) if cell not in goals) == before != []
