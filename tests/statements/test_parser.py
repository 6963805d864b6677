import contextlib
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pyverify import InputError
from pyverify.statements import budget, parse
from pyverify.statements.algebra.proof import prove
from pyverify.statements.errors import StepError
from pyverify.statements.refutation.search import Round, Search
from pyverify.statements.writing.formulas import written_comparison


@pytest.mark.parametrize(
    ("text", "message", "place"),
    [
        ("X @ X == A", "cannot multiply a matrix of size n × p by a matrix of size n × p", "X @ X"),
        ("H == A", "the shapes differ", "H == A"),
        ("inv(X.T @ X + lam) == A", "multiply the number by I", "X.T @ X + lam"),
        ("H * H == H", "use @", "H * H"),
        ("H**2 == H", "write M @ M", "H**2"),
        ("A^-1 == A", "inv for an inverse", "A^-1"),
        ("y / A == y", "cannot divide", "y / A"),
        ("inv(X) == X.T", "needs a square matrix", "X"),
        ("y >= 0", "have an order", "y >= 0"),
        ("H <= 1", "the shapes differ", "H <= 1"),
        ("trace(I) == p", "eye", "I"),
        ("λ * betahat == v", "did you mean beta_hat", "betahat"),
        ("lambda > 0", "write the penalty as lam", "lambda"),
        ("inv(X'X) == A", "transpose as .T", "'"),
        ("H = H", "write ==", "="),
        ("H ≤ I", "as in NumPy", "≤"),
        ("trace(H)", "a statement needs", "trace(H)"),
        ("n > 1 or p > 1", "join several with", "n > 1 or p > 1"),
        ("diff(H, n) == 0", "such as lam", "n"),
        ("n > 0 # and n < 0", "no comments", "#"),
        ("2**1000 > 0", "at most 100", "2**1000"),
        ("1e400 > 0", "at most 40 digits", "1e400"),
        ("True == 1", "not in the language", "True"),
        ("X.__class__ == 0", "not in the language", "X.__class__"),
        ("norm(y, ord=1) >= 0", "not in the language", "norm(y, ord=1)"),
        ("y[-1] == 0", "an index must be", "y[-1]"),
    ],
)
def test_an_error_points_at_its_place(text, message, place):
    with pytest.raises(InputError, match=re.escape(message)) as error:
        parse(text)
    _, line, marks = str(error.value).split("\n")
    assert line[marks.index("^") : len(marks)] == place


@pytest.mark.parametrize(
    "text",
    [
        "(" * 900 + "n" + ")" * 900,
        "-" * 1900 + "n > 0",
        "n+" * 900 + "n > 0",
        "n" * 3000,
        "n\0",
        "",
        3,
    ],
)
def test_text_past_the_limits_is_refused(text):
    with pytest.raises(InputError):
        parse(text)


def test_nothing_is_executed(tmp_path):
    with pytest.raises(InputError):
        parse(f"open({str(tmp_path / 'made')!r}, 'w') == 0")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("np.linalg.inv(A) @ X.T == X.T @ inv(K + λ*I)", "A⁻¹Xᵀ = Xᵀ(K + λI)⁻¹"),
        ("y @ H @ y <= 0.1 * (y @ y)", "yᵀHy ≤ 1/10 · (yᵀy)"),
        ("y @ X == X[:, 0] @ y * v", "Xᵀy = ((Xᵀ)₁ᵀy)v"),
        ("cov(beta_hat(mu)) >= 0", "Cov(β̂(μ)) ⪰ 0"),
        ("H[0][1] - (lam - mu) == -norm(v)**2", "H₁₂ − (λ − μ) = −‖v‖²"),
    ],
)
def test_a_statement_is_typeset_as_on_paper(text, written):
    assert written_comparison(parse(text).conclusions[0]).text == written


TOKENS = [*"XyvIAHKnpc()[],:+-*/@01", "lam", "**", ".T", "==", "<=", "!=", "inv(", "E(", "0.5", " "]
FUNCTIONS = ["inv", "trace", "det", "rank", "norm", "sqrt", "abs", "E", "cov", "A", "H", "-"]
FORMS = [
    "{} + {}",
    "{} * {}",
    "{} / {}",
    "{} @ {}",
    "{} ** {}",
    "diff({}, lam) - {}",
    "outer({}, {})",
]
FORMS += ["grad({}, v) @ {}", "{}[0] * {}", "{}.T @ {}"]
formulas = st.recursive(
    st.sampled_from(["X", "y", "v", "I", "H", "lam", "n", "c", "0", "1", "0.5", "100"]),
    lambda parts: (
        st.builds("{}({})".format, st.sampled_from(FUNCTIONS), parts)
        | st.builds(
            lambda form, a, b: f"({form.format(a, b)})", st.sampled_from(FORMS), parts, parts
        )
    ),
    max_leaves=5,
)
texts = st.one_of(
    st.text(max_size=30),
    st.lists(st.sampled_from(TOKENS), max_size=12).map("".join),
    st.builds("{} {} {}".format, formulas, st.sampled_from(["==", "!=", "<", ">="]), formulas),
    st.builds("{} {} 0".format, formulas, st.sampled_from(["==", "!=", "<", ">="])),
)


@settings(max_examples=400, suppress_health_check=list(HealthCheck))
@given(texts)
def test_any_text_is_refused_or_can_be_worked_on(text):
    try:
        statement = parse(text)
    except InputError:
        return
    assert written_comparison(statement.conclusions[0]).latex.isascii()
    search = Search(statement)
    with budget.limited_to(0.3), contextlib.suppress(StepError):
        prove(statement)
        search.run([Round(2, 10)])
    assert search.failure is None
