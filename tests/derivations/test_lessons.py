import ast
import graphlib
import runpy
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import sympy as sp

import pyverify
from pyverify.derivations import DERIVATIONS, StepError, derive
from pyverify.derivations.numbers import choose_example, exact_numbers, parameters
from pyverify.errors import InputError
from pyverify.statements.catalogue import claim_texts
from pyverify.statements.writing.blocks import split_references
from pyverify.statements.writing.formulas import written_statement


def test_every_claim_has_a_derivation():
    assert list(DERIVATIONS) == [claim.id for claim in claim_texts()]


@pytest.mark.parametrize("claim", [c for c in claim_texts() if c.formulas], ids=lambda c: c.id)
def test_a_lessons_goal_is_its_claims_formulas(derived, claim):
    lines = [line for goal in claim.parsed_formulas for line in written_statement(goal)]
    assert all(line.latex in derived(claim.id)[0].markdown() for line in lines)


@pytest.mark.parametrize(
    ("claim", "formula"), [("hat-matrix", "H @ H == H"), ("pitfall-projection", "H.T == H")]
)
def test_a_lesson_fails_if_its_claims_formula_is_spoiled(claim, formula):
    lesson = DERIVATIONS[claim]
    with pytest.raises(StepError, match=formula):
        replace(lesson, claim=replace(lesson.claim, formulas=(formula,)))()


def test_a_lesson_refers_only_to_earlier_lessons_and_by_see(derived, claim_id):
    order, derivation = list(DERIVATIONS), derived(claim_id)[0]
    for text in (derivation.goal, *(step.reason for step in derivation.steps)):
        for piece in split_references(text):
            if isinstance(piece, str):
                assert order.index(piece) < order.index(claim_id)
            else:
                assert not {"gram-posdef", "closed-form", "svd-shrinkage"} & {*str(piece).split()}


def test_a_worked_example_shows_an_inverse_before_it_uses_it(derived, claim_id):
    for example in (section for d in derived(claim_id) for section in d.sections[1:]):
        facts = [str(fact) for step in example.steps for fact in step.facts]
        if uses := [fact for fact in facts if "⁻¹" in fact]:
            assert uses[0].partition(" = ")[0].endswith("⁻¹")


def test_every_claim_but_a_pitfall_has_a_worked_example(derived, claim_id):
    sections = 1 if claim_id.startswith("pitfall-") else 2
    assert {len(derivation.sections) for derivation in derived(claim_id)} == {sections}


def test_imports_form_no_circle(root):
    imports = {}
    for folder in ("statements", "derivations"):
        for path in (root / "pyverify" / folder).rglob("*.py"):
            name = ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
            nodes = ast.walk(ast.parse(path.read_text(encoding="utf-8")))
            imports[name] = {
                module
                for node in nodes
                if isinstance(node, ast.ImportFrom)
                for module in (node.module, *(f"{node.module}.{a.name}" for a in node.names))
            }
    assert "pyverify.derivations.steps" in graphlib.TopologicalSorter(imports).static_order()
    used = (module for name in imports if ".statements" in name for module in imports[name])
    assert not [module for module in used if ".derivations" in module]


def test_listing_the_derivations_does_not_import_sympy():
    code = (
        "import sys; from pyverify.derivations import DERIVATIONS as D;"
        "assert 'gcv' in D and list(D) and 'sympy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("claim", "line"),
    [
        ("hoerl-kennard-derivative", "MSE′(λ) = Σⱼ 2dⱼ²(λαⱼ² − σ²)/(dⱼ² + λ)³"),
        ("hoerl-kennard-derivative", "MSE′(0) = −2σ² Σⱼ 1/dⱼ⁴ < 0"),
        ("orthonormal-optimum", "(λ²‖β‖² + pσ²)/(1 + λ)²"),
        ("orthonormal-optimum", "λ* = pσ²/‖β‖²"),
        ("bayes-risk", "λ* = σ²/τ²"),
        ("one-predictor", "β̂(0) = 9/5,   β̂(1) = 3/2,   β̂(5) = 9/10,   β̂(20) = 9/25"),
        ("pitfall-derivative-power", "MSE′(0) = −1/8,   −2σ²/d² = −1/2"),
        ("pitfall-sup-norm", "= 2 < 20/9"),
        ("pitfall-coefficient-path", "β̂₁(λ) = (λ − 1)/(λ² + 3λ + 1)"),
        ("pitfall-prior-optimum", "λ* ≈ 1.335"),
        ("pitfall-prior-optimum", "λ* ≈ 2.563"),
        ("pitfall-intercept-df", "tr H = 3/2 ≠ 1/2"),
    ],
)
def test_sympy_arrives_at_the_known_results(derived, claim, line):
    assert line in derived(claim)[0].text()


def test_a_worked_example_agrees_with_the_floating_point_fit():
    X, y = np.array([[1.5, 0.1], [2, -1], [0.25, 3], [4, 4]]), np.array([1, 0.2, -3, 2])
    results = derive("intercept", X=X, y=y, lam=0.3).results
    fit = pyverify.fit(X, y, 0.3)
    assert all(entry.is_Rational for entry in results["β̂"])
    np.testing.assert_allclose([float(entry) for entry in results["β̂"]], fit.coef, rtol=1e-12)
    assert float(results["b̂"]) == pytest.approx(fit.intercept, rel=1e-12)


@pytest.mark.parametrize(
    "X",
    [
        "1,0; 0.1,1/3", "[[1, 0], [0.1, 1/3]]", "1 0\n1e-1 1/3", [[1, 0], [0.1, "1/3"]],
        sp.Matrix([[1, 0], [sp.Rational(1, 10), sp.Rational(1, 3)]]),
    ],
)  # fmt: skip
def test_numbers_are_read_exactly(X):
    assert derive("gram-posdef", X=X).results["X"] == sp.Matrix(sp.S("[[1, 0], [1/10, 1/3]]"))


@pytest.mark.parametrize(
    ("X", "y"),
    [
        ("[[2]]", "3"),
        ("[[1, 2, 3]]", "1"),
        ("1,2,3", "0,0,0"),
        ("0,0;0,0", "1,2"),
        ("1,1;1,1", "1,2"),
    ],
)
@pytest.mark.parametrize("lam", [0, 2])
def test_degenerate_numbers_give_an_example_or_a_clear_error(X, y, lam):
    worked = 0
    for claim, lesson in DERIVATIONS.items():
        for example in lesson.examples[:1]:
            wanted = parameters(example)
            given = {
                name: value for name, value in (("X", X), ("y", y), ("lam", lam)) if name in wanted
            }
            try:
                script, numbers = choose_example(claim, lesson.examples, exact_numbers(given))
                worked += bool(list(script(**numbers)))
            except InputError:
                continue
    assert worked


@pytest.mark.parametrize(
    ("claim", "numbers", "message"),
    [
        ("closed-from", {}, "did you mean closed-form"),
        (["gcv"], {}, "there is no derivation"),
        ("closed-form", {"X": [1, 2]}, r"takes X, y, \[lam\], but was given X"),
        ("closed-form", {"X": [1, 2], "y": [1, 2], "tau": 1}, "but was given X, y, tau"),
        ("closed-form", {"X": [1, 2], "y": [1]}, "y needs 2 entries"),
        ("closed-form", {"X": [[1, 2], [3]], "y": [1, 2]}, "different lengths"),
        ("closed-form", {"X": [1], "y": [float("nan")]}, "not a number"),
        ("closed-form", {"X": [1], "y": "__import__"}, "not a number"),
        ("closed-form", {"X": [1], "y": "1/0"}, "not a number"),
        ("closed-form", {"X": [1], "y": "1e999"}, "more than 20 digits"),
        ("closed-form", {"X": [1], "y": [1], "lam": -1}, "must not be negative"),
        ("closed-form", {"X": [1], "y": [1], "lam": [1, 2]}, "single number"),
        ("closed-form", {"X": [1, 2], "y": [[1, 2], [3, 4]]}, "must be a vector"),
        ("closed-form", {"X": [[1, 1]], "y": [1], "lam": 0}, "no inverse"),
        ("closed-form", {"X": np.ones((11, 2)), "y": [1]}, "from 1 to 10"),
        ("closed-form", {"X": [], "y": []}, "from 1 to 10"),
        ("closed-form", {"weights": [1]}, "not one of the numbers"),
        ("gram-posdef", {"X": np.random.default_rng(0).random((10, 10))}, "over 250 digits"),
        ("hoerl-kennard", {"d": [1, 0], "alpha": [1, 1]}, "d must be positive"),
        ("orthonormal-optimum", {"alpha": [0, 0]}, "pitfall-zero-signal"),
        ("svd-shrinkage", {"X": [0, 0], "y": [1, 2]}, "no singular values"),
        ("soft-threshold", {"X": [1, 1], "y": [1, 2]}, "orthonormal columns"),
        ("pitfall-projection", {"lam": 1}, "takes no numbers"),
    ],
)
def test_bad_input_is_named(claim, numbers, message):
    with pytest.raises(InputError, match=message):
        derive(claim, **numbers)


@pytest.mark.parametrize("claim", ["elastic-net-kkt", "nonnegative-kkt"])
def test_the_examples_minimiser_is_no_worse_than_any_point_of_a_grid(claim):
    X, y = np.array([[1, 2], [2, 1], [1, 1]]), np.array([-3, 4, 1])
    best = np.array(derive(claim, X=X, y=y, lam1=2, lam=1).results["β"], float).T
    axis = np.linspace(0 if claim == "nonnegative-kkt" else -3, 3, 121)
    points = np.vstack([best, np.stack(np.meshgrid(axis, axis), -1).reshape(-1, 2)])
    F = ((y - points @ X.T) ** 2).sum(1) + 2 * abs(points).sum(1) + (points**2).sum(1)
    assert F[0] <= F.min() + 1e-12
    assert (best.min() < 0) == (claim == "elastic-net-kkt")


def test_the_logistic_examples_bound_holds_the_true_minimiser():
    X, y = np.array([[1], [2], [-1], [0], [1], [-1]]), np.array([1, 1, 1, 0, 0, 0])
    results = derive("glm-error-bound", X=X, y=y, lam=4).results
    Z, M, theta = np.array(results["Z"], float), np.array(results["M"], float), np.zeros(2)
    for _ in range(200):
        theta -= np.linalg.solve(M, Z.T @ (1 / (1 + np.exp(-Z @ theta)) - y) + [0, 4] * theta)
    nu, R = (float(results[name]) ** 0.5 for name in ("ν²", "R²"))
    assert 0 < np.sqrt(theta @ M @ theta) <= nu / (1 - R * nu)


def test_irrational_singular_values_are_rounded_and_the_fit_stays_exact():
    text = derive("svd-shrinkage", X=[[1, 1], [0, 1]], y=[1, 2]).text()
    assert "d₁² ≈ 2.618,   f₁ ≈ 0.7236,   d₂² ≈ 0.3820,   f₂ ≈ 0.2764" in text
    assert "β̂ = A⁻¹Xᵀy = (0, 1)ᵀ" in text


@pytest.mark.parametrize(
    ("script", "line"),
    [
        ("hoerl_kennard_derivative", "is -257/8"),
        ("orthonormal_optimum", "σ = 1: λ* = 2/25"),
        ("leave_one_out_handout", "Wrote leave-one-out.tex"),
        ("own_derivation", "(Xβ̂)ᵀr = λ‖β̂‖² ≥ 0"),
    ],
)
def test_the_teachers_scripts_run(root, tmp_path, monkeypatch, capsys, script, line):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(root / "examples" / f"{script}.py"), run_name="__main__")
    assert line in capsys.readouterr().out
