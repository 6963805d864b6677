import re

from pyverify.report import mathml
from pyverify.statements.writing.prose import Prose


def symbols(latex):
    return [[re.sub("<[^>]*>", "", piece) for piece in pieces] for pieces in mathml.display(latex)]


def test_a_line_is_cut_between_formulas_and_before_relations():
    assert symbols(r"a = -b < c, \qquad \lambda \ge 0") == [["a", "=−b", "&lt;c,"], ["λ", "≥0"]]


def test_aligned_lines_run_on_and_keep_their_matrices():
    latex = (
        r"\begin{aligned} &x \\ &\quad = \begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix} \end{aligned}"
    )
    assert symbols(latex) == [["x", "=(1234)"]]
    assert mathml.display(latex)[0][1].count("<mtd") == 4


def test_a_long_side_is_cut_between_its_summands_and_never_in_brackets():
    (pieces,) = symbols(r"\|y - X b\|^{2} + a (b + c)^{2} - (d + e) f = 0")
    assert pieces == ["‖y−Xb‖2", "+a(b+c)2", "−(d+e)f", "=0"]


def test_words_are_escaped_and_a_formula_keeps_its_punctuation():
    assert mathml.prose(Prose("<b> ($λ$), so")) == (
        '&lt;b&gt; <span class="inline">(<span><math><mi>λ</mi></math>),</span></span> so'
    )
