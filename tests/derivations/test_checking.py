"""A wrong step must fail, and what passes must be true."""

from pathlib import Path

import pytest
import sympy as sp

from pyverify.derivations import StepError, calculus, derive
from pyverify.derivations.calculus import at, derivative, expectation, limit, solution
from pyverify.derivations.facts import assume, equal, holds, stated, supposed
from pyverify.derivations.lessons import risk
from pyverify.derivations.lessons.models import (
    Ridge,
    Svd,
    X,
    alpha,
    beta,
    d,
    eps,
    lam,
    n,
    p,
    r,
    sigma,
    y,
)
from pyverify.derivations.steps import Step, lesson
from pyverify.derivations.terms import (
    determinant,
    exp,
    explicit,
    indexed,
    log,
    matrix,
    norm2,
    scalar,
    shape,
    sqrt,
    term,
    total,
    trace,
)
from pyverify.statements import parse
from pyverify.statements.algebra.letters import Semidefinite, whole
from pyverify.statements.refutation.search import Round, Search
from pyverify.statements.sheet import read_sheet

OPPOSITE = {"<": "≥", "≤": ">", ">": "≤", "≥": "<", "≠": "="}


def checked_links(derivation):
    for step in derivation.steps:
        for fact in step.facts:
            if fact.kind == "checked":
                for link in zip(fact.terms, fact.signs, fact.terms[1:], strict=False):
                    yield *link, fact.given


def test_every_checked_link_fails_when_it_is_spoiled(derived, claim_id):
    links = list(checked_links(derived(claim_id)[0]))
    assert links
    for left, sign, right, given in links:
        if sign in OPPOSITE:
            spoiled = (left, OPPOSITE[sign], right)
        elif not left.value.is_Matrix:
            spoiled = (left, sign, right + 1)
        else:
            rows, columns = map(term, shape(left))
            error = (
                explicit(sp.ones(*shape(left))) if left.fixed_size else matrix("E", rows, columns)
            )
            spoiled = (left + error, sign, right)
        with pytest.raises(StepError):
            holds(*spoiled, given=given)


def test_no_accepted_relation_has_an_exact_counterexample(claim_id, derived):
    """By the search of `decide`, whose arithmetic shares nothing with the algebra."""
    derivation = derived(claim_id)[0]
    for number in range(1, len(derivation.sections[0].steps) + 1):
        vocabulary = derivation.vocabulary(number)
        for text, given in vocabulary.statements:
            search = Search(parse(text, given, vocabulary.scope))
            search.run([Round(1, 2), Round(3, 4)])
            if not search.is_satisfiable:
                search.run([Round(1, 60), Round(2, 200)], until_satisfied=True)
            assert search.is_satisfiable, f"nothing met the hypotheses of {text}"
            assert search.failure is None, text


def false_claims():
    ridge, svd = Ridge(), Svd()
    B, C, x = matrix("B", p, p), matrix("C", p, p), scalar("x")
    small = assume(2 * sigma**2, "≥", lam * alpha**2)
    return {
        "matrices commute": lambda: equal(B * C, C * B),
        "every matrix is symmetric": lambda: equal(B.T, B),
        "traces ignore order": lambda: equal(trace(B * C * B.T), trace(C * B * B.T)),
        "zeros of different shapes": lambda: equal(X - X, X.T - X.T),
        "H is a projection": lambda: equal(ridge.H**2, ridge.H),
        "a thin U is square": lambda: equal(svd.U * svd.U.T * svd.y, svd.y),
        "a thin V is square": lambda: equal(svd.V * svd.V.T, svd.I),
        "the rank is p": lambda: equal(trace(svd.V.T * svd.V), p),
        "a norm is never 0": lambda: holds(norm2(X * beta), ">", 0),
        "X keeps a vector from 0": lambda: holds(
            norm2(X * beta), ">", 0, given=[assume(beta, "≠", 0)]
        ),
        "a square is never 0": lambda: holds(x**2, ">", 0),
        "a size is never 0": lambda: holds(abs(x), ">", 0),
        "sums multiply termwise": lambda: equal(total(d, p) * total(d, p), total(d**2, p)),
        "an entry moves into a sum": lambda: equal(d * total(d, p), total(d**2, p)),
        "an entry moves into a diagonal": lambda: equal(d * svd.I_r, svd.D),
        "ranges do not matter": lambda: equal(total(d, p), total(d, r)),
        "a bound holds unasked": lambda: holds(2 * sigma**2 - lam * alpha**2, "≥", 0),
        "a bound is strict": lambda: holds(2 * sigma**2 - lam * alpha**2, ">", 0, given=[small]),
        "1/0 is a number": lambda: equal(1 / (x - x), 1 / (x - x)),
        "a rough decimal": lambda: holds(term(4) / 3, "≈", term(1335) / 1000),
        "explicit matrices": lambda: equal(explicit([1, 2]), explicit([1, 3])),
        "an unknown sign": lambda: holds(x, "==", x),
        "λ hidden in an inverse": lambda: equal(derivative(norm2(ridge.beta_hat), lam), 0),
        "a fourth moment": lambda: expectation(norm2(eps * eps.T * y), {eps: sigma**2}),
        "a circular hypothesis": lambda: equal(B, C, given=[assume(B, "=", B * C)]),
        "a positive symbol is 0": lambda: assume(lam, "=", 0),
        "a positive symbol is negative": lambda: assume(lam + d, "<", 0),
        "a positive symbol may be 0": lambda: assume(lam, "≥", 0),
        "hypotheses contradict": lambda: equal(x, x, given=[assume(x, ">", 1), assume(x, "<", 0)]),
        "a coefficient may be 0": lambda: equal(B, 0, given=[assume(x * B, "=", 0)]),
        "XᵀX has an inverse": lambda: equal(trace(X * (X.T * X).inv * X.T), p),
        "a power hides an inverse": lambda: equal((X.T * X) ** -1 * X.T * X, ridge.I),
        "an inverse is left out": lambda: equal(ridge.A**-1 * ridge.A, ridge.A),
        "any shift has an inverse": lambda: equal(
            (X.T * X + x * ridge.I).inv * (X.T * X + x * ridge.I), ridge.I
        ),
        "a matrix divides": lambda: y / ridge.A,
        "0/0 is 1": lambda: equal(x / x, 1, given=[assume(x, "=", 0)]),
        "y is not random": lambda: expectation(ridge.beta_hat, {eps: sigma**2}),
        "y is not random beside ε": lambda: expectation(svd.y + eps, {eps: sigma**2}),
        "|x| has a slope at 0": lambda: at(derivative(abs(x), x), x, 0, "f′(0)"),
        "√x² has a slope at 0": lambda: at(derivative(sqrt(x**2), x), x, 0, "f′(0)"),
        "λ is negative": lambda: at(abs(lam), lam, -1, "f(−1)"),
        "an entry is a variable of its sum": lambda: derivative(total(d**2, p), d),
        "an empty sum is positive": lambda: holds(total(d, n - r), ">", 0),
        "an entry is no part of its vector": lambda: derivative(norm2(beta), indexed("β")),
        "a vector hides in its entries": lambda: derivative(indexed("β") ** 2, beta),
        "a random vector hides in its entries": lambda: expectation(
            indexed("ε") * (eps.T * X * beta), {eps: sigma**2}
        ),
        "λ/λ has a value at 0": lambda: at(lam / lam, lam, 0, "f(0)"),
        "XᵀX + λI has an inverse at 0": lambda: equal(
            at(trace(ridge.A.inv * ridge.A), lam, 0, "f(0)"), p
        ),
        "a root is where there is no value": lambda: solution(
            (x**2 - 1) / (x - 1) - 2, x, name="x"
        ),
        "two indices differ": lambda: derivative(d, indexed("d", whole("i"), positive=True)),
        "a variance is negative": lambda: equal(expectation(norm2(eps), {eps: -lam}), -n * lam),
        "a variance is random": lambda: expectation(norm2(eps), {eps: norm2(eps)}),
        "a limit depends on a sign": lambda: limit(exp(-x * lam), lam, calculus.INFINITY),
        "a square of a matrix is semidefinite": lambda: holds(B * B, "≥", 0),
        "unsymmetric matrices have an order": lambda: holds(B + C.T * C, "≥", B),
        "a semidefinite matrix is definite": lambda: holds(B.T * B, ">", 0),
        "a limit is infinite": lambda: limit(1 / lam, lam, 0),
        "a row is a column": lambda: equal(beta.T, beta),
        "vectors have an order": lambda: holds(beta, "≥", beta),
        "a logarithm of what is negative": lambda: equal(log(-lam), log(-lam)),
        "an unsymmetric inverse": lambda: equal(B.inv.T, B.inv),
    }


@pytest.mark.parametrize("name", false_claims())
def test_false_or_unsupported_claims_are_refused(name):
    with pytest.raises(StepError):
        false_claims()[name]()


def test_an_inverse_may_be_supposed_to_exist():
    G = X.T * X
    assert equal(trace(X * G.inv * X.T), p, given=[assume(determinant(G), "≠", 0)])


def test_other_matrices_have_the_signs_that_their_form_shows():
    W, M = matrix("W", n, n, Semidefinite), matrix("M", p, p)
    assert holds(y.T * W * y, "≥", 0)
    assert holds(trace(M.T * M), "≥", 0)
    assert holds(X.T * W * X + lam * Ridge().I, ">", 0)


def test_logarithms_of_determinants_are_compared_by_their_exponentials():
    size = log(determinant(Ridge().A))
    assert holds(size, "≥", p * log(lam))
    for sign, bound in [(">", p * log(lam)), ("≥", n * log(lam)), ("≤", p * log(lam))]:
        with pytest.raises(StepError):
            holds(size, sign, bound)


def test_lessons_have_the_language_and_the_reach_of_decide():
    full_rank, ridge = supposed("rank(X) == p"), Ridge()
    assert str(stated("0 <= H < I")) == "0 ≤ H < I"
    assert stated("trace(H(0)) == p", given=[full_rank])
    assert holds((X.T * X).inv, ">", ridge.A.inv, given=[full_rank])
    assert holds(norm2(ridge.H * y), "≤", norm2(y))
    assert equal(derivative(ridge.J(beta), beta), 2 * ridge.A * beta - 2 * X.T * y)
    assert equal(derivative(ridge.beta_hat, lam), -ridge.A.inv * ridge.beta_hat)
    assert "Where $yᵀy ≠ 0$" in Step("So.", stated("y @ y / (y @ y) == 1")).note


@pytest.mark.parametrize(
    "entry", read_sheet(Path(__file__).parents[1] / "statements/false.txt")[::3]
)
def test_a_false_statement_is_no_step_unless_a_note_excludes_where_it_fails(entry, monkeypatch):
    monkeypatch.setattr("pyverify.derivations.facts.SECONDS", 0.3)
    try:
        given = [supposed(part) for text in entry.given for part in text.split(" and ")]
        fact = stated(entry.statement, given=given)
    except StepError:
        return
    assert fact.provisos


def test_a_step_says_where_its_formulas_have_a_value():
    a, x = scalar("a"), scalar("x")
    for fact, note in [
        (equal(a / a, 1), "Where $a ≠ 0$."),
        (equal(log(a), log(a)), "Where $a > 0$."),
        (equal(sqrt(a) ** 2, a), "Where $a ≥ 0$."),
        (equal(a * derivative(abs(a), a), a * derivative(abs(a), a)), "Where $a ≠ 0$."),
        (equal(limit(a / (a + lam), lam, 0), 1), "$a ≠ 0$"),
        (equal(solution(a * x, x, name="x"), 0), "Where $a ≠ 0$."),
    ]:
        assert note in Step("So.", fact).note
    assert not Step("So.", equal(lam / lam, 1)).note


def test_a_wrong_step_fails_the_run_and_is_named():
    @lesson("Wrong", "The second step drops λ.")
    def wrong():
        ridge = Ridge()
        yield Step("Right.", equal(ridge.A * ridge.beta_hat, X.T * y))
        yield Step("Wrong.", equal(X.T * X * ridge.beta_hat, X.T * y))

    with pytest.raises(StepError, match="wrong, step 2: SymPy could not confirm that XᵀXβ̂ = Xᵀy"):
        wrong()


def test_a_hypothesis_must_be_on_the_board():
    @lesson("Hidden", "The hypothesis is not shown.")
    def hidden():
        yield Step("Trust me.", equal(n, p, given=[assume(n, "=", p)]))

    with pytest.raises(StepError, match="which no step shows"):
        hidden()


def test_the_command_exits_1_when_a_step_is_wrong(cli, monkeypatch):
    monkeypatch.setattr(risk, "derivative", lambda of, by: -calculus.derivative(of, by))
    result = cli("derive", "hoerl-kennard-derivative")
    assert result.exit_code == 1
    assert "hoerl-kennard-derivative, step 7" in result.stderr
    assert result.stdout == ""


def test_only_steps_with_explicit_matrices_are_noted_as_fixed_size():
    notes = [bool(step.note) for step in derive("kernel-ridge").steps]
    assert notes == [False] * 5 + [True]
    assert "fixed size" in derive("kernel-ridge").steps[-1].note
    assert "spectral theorem" in derive("svd-shrinkage").steps[0].note
