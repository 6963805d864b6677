import shutil
import subprocess

import pytest

from pyverify.derivations import DERIVATIONS
from pyverify.derivations.lessons.models import X, beta, d, lam, p, y
from pyverify.derivations.terms import sqrt, total
from pyverify.statements.catalogue import claim_titles
from pyverify.statements.writing.blocks import split_references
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
            for piece in split_references(step.reason):
                words = claim_titles()[piece] if isinstance(piece, str) else piece
                assert words.markdown in markdown
                assert words.latex in latex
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
