import json
import runpy
import shutil
import subprocess
import sys
from types import SimpleNamespace

import nbformat
import pytest
from nbclient import NotebookClient

from pyverify.derivations import DERIVATIONS, StepError
from pyverify.derivations.lessons.models import X, beta, d, lam, p, y
from pyverify.derivations.terms import sqrt, total
from pyverify.statements.writing.notation import to_latex


@pytest.mark.parametrize(
    ("formula", "text", "latex"),
    [
        (y - (X * beta - y), "y − (Xβ − y)", r"y - (X \beta - y)"),
        ((X * beta).T * y, "(Xβ)ᵀy", r"(X \beta)^{\top} y"),
        (1 / (2 * lam), "1/(2λ)", r"\frac{1}{2 \lambda}"),
        (-(1 / lam) * p, "−1/λ · p", r"-\frac{1}{\lambda}\,p"),
        (-sqrt(lam) * p, "−√λ · p", r"-\sqrt{\lambda}\,p"),
        ((-lam) ** 2, "(−λ)²", r"(-\lambda)^{2}"),
        (lam * 2, "λ · 2", r"\lambda \cdot 2"),
        (total(d + 1, p) * p, "(Σⱼ (dⱼ + 1))p", r"\left(\sum_{j=1}^{p} (d_{j} + 1)\right) p"),
    ],
)
def test_brackets_keep_the_meaning(formula, text, latex):
    assert (formula.written.text, formula.written.latex) == (text, latex)


def test_unicode_formulas_become_latex():
    assert to_latex("β̂₁ ≠ A⁻¹x̃ᵢ") == r"\hat{\beta}_{1} \ne A^{-1}\tilde{x}_{i}"


def test_every_format_shows_every_step(derived, claim_id):
    for derivation in derived(claim_id):
        text, markdown, latex = derivation.text(), derivation.markdown(), derivation.latex()
        assert derivation._repr_markdown_() == markdown
        assert latex.isascii()
        assert "$" not in text
        for step in derivation.steps:
            assert str(step.reason).endswith(".")
            assert str(step.reason) in " ".join(text.split())
            assert step.reason.markdown in markdown
            assert step.reason.latex in latex
            assert all(f.latex in markdown and f.latex in latex for f in step.formulas)


def test_all_the_latex_compiles_within_the_margins(derived, tmp_path):
    if shutil.which("pdflatex") is None:
        pytest.skip("pdflatex is not installed")
    documents = [d.latex().split(r"\begin{document}") for c in DERIVATIONS for d in derived(c)]
    bodies = "".join(body.replace(r"\end{document}", r"\clearpage") for _, body in documents)
    source = rf"{documents[0][0]}\begin{{document}}{bodies}\end{{document}}"
    (tmp_path / "all.tex").write_text(source)
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "all.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout[-2000:]
    assert "Overfull" not in run.stdout


def code_cells(notebook):
    return [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]


@pytest.fixture
def shown(monkeypatch):
    """What the cells pass to `display`, when they run in this process."""
    facts = []
    display = SimpleNamespace(display=lambda *more: facts.extend(more))
    monkeypatch.setitem(sys.modules, "IPython.display", display)
    return facts


def test_every_notebook_runs_and_shows_its_stored_output(derived, claim_id, shown):
    notebook = json.loads(derived(claim_id)[-1].ipynb())
    nbformat.validate(notebook)
    namespace = {}
    for cell in code_cells(notebook):
        shown.clear()
        exec(cell["source"], namespace)
        assert list(map(repr, shown)) == [out["data"]["text/plain"] for out in cell["outputs"]]
    stored = sum(len(cell["outputs"]) for cell in code_cells(notebook))
    assert stored == sum(len(step.facts) for step in derived(claim_id)[-1].steps)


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
def test_the_notebook_of_a_users_script_runs_elsewhere(root, tmp_path, shown, script):
    example = (root / "examples" / "own_derivation.py").read_text(encoding="utf-8")
    source = (
        example + "NOTEBOOK = residual_angle().ipynb()" if script == "the example" else OWN_LESSON
    )
    (tmp_path / "script.py").write_text(source, encoding="utf-8")
    names = runpy.run_path(str(tmp_path / "script.py"), run_name="__main__")
    cells, namespace = code_cells(json.loads(names["NOTEBOOK"])), {}
    for cell in cells:
        exec(cell["source"], namespace)
    stored = [out["data"]["text/plain"] for cell in cells for out in cell["outputs"]]
    assert list(map(repr, shown)) == stored != []


def test_a_notebook_cell_that_is_made_false_fails(derived, shown):
    cells = code_cells(json.loads(derived("closed-form")[0].ipynb()))
    source = "\n".join(cell["source"] for cell in cells)
    with pytest.raises(StepError):
        exec(source.replace("- 2 * beta.T * X.T * y", "- beta.T * X.T * y"), {})


def test_a_notebook_runs_in_a_jupyter_kernel(derived):
    notebook = nbformat.reads(derived("hoerl-kennard-derivative")[0].ipynb(), as_version=4)
    stored = [[out.data for out in cell.outputs] for cell in code_cells(notebook)]
    NotebookClient(notebook, timeout=300, startup_timeout=300).execute()
    assert [[out.data for out in cell.outputs] for cell in code_cells(notebook)] == stored
