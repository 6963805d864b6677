"""A wrong step must fail, and what passes must be true."""

import functools
import itertools
import random

import pytest
import sympy as sp

from pyverify.derivations import StepError, calculus, derive
from pyverify.derivations.calculus import derivative, expectation
from pyverify.derivations.facts import assume, equal, holds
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
from pyverify.derivations.letters import (
    Complement,
    Diagonal,
    Orthonormal,
    SquaredNorm,
    Symmetric,
    Unit,
)
from pyverify.derivations.steps import Step, lesson
from pyverify.derivations.terms import explicit, matrix, norm2, scalar, shape, term, total, trace

OPPOSITE = {"<": "≥", "≤": ">", ">": "≤", "≥": "<", "≠": "="}


def checked_links(derivation):
    for step in derivation.steps:
        for fact in step.facts:
            if fact.kind == "checked":
                for link in zip(fact.terms, fact.signs, fact.terms[1:], strict=False):
                    yield *link, fact.given


class Instance:
    """Evaluates values at random small matrices, with SymPy's explicit matrices alone."""

    SIZES = {"n": 4, "p": 3, "r": 2, "m": 2, "q": 3}  # noqa: RUF012

    def __init__(self):
        self.random = random.Random(0)
        self.leaf = functools.cache(self.leaf)
        self.orthogonal = functools.cache(self.orthogonal)

    def integers(self, rows, columns):
        return sp.Matrix(rows, columns, lambda *_: self.random.randint(-4, 4))

    def orthogonal(self, size):
        v = sp.Matrix([self.random.randint(1, 3) for _ in range(size)])
        return sp.eye(size) - 2 * v * v.T / v.dot(v)

    def leaf(self, symbol):
        if not symbol.is_Matrix:
            return sp.Integer(self.SIZES.get(str(symbol), self.random.randint(2, 5)))
        rows, columns = (self(size) for size in symbol.shape)
        if isinstance(symbol, Orthonormal):
            last = isinstance(symbol, Complement)
            return (
                self.orthogonal(rows)[:, -columns:] if last else self.orthogonal(rows)[:, :columns]
            )
        entries = self.integers(rows, columns)
        return entries + entries.T if isinstance(symbol, Symmetric) else entries

    def __call__(self, value, index=1):
        def of(part):
            return self(part, index)

        if isinstance(value, Unit):
            return sp.eye(of(value.rows))[:, index - 1]
        if isinstance(value, sp.MatrixSymbol) and value.name in "αzβ":
            rows = range(1, of(value.rows) + 1)
            return sp.Matrix([self.leaf(sp.Symbol(f"{value.name}[{k}]")) for k in rows])
        if isinstance(value, sp.Indexed):
            return self.leaf(sp.Symbol(f"{value.base}[{index}]"))
        if isinstance(value, sp.MatrixSymbol | sp.Symbol):
            return self.leaf(value)
        if isinstance(value, Diagonal):
            return sp.diag(*(self(value.entry, k + 1) for k in range(of(value.rows))))
        if isinstance(value, sp.Sum):
            return sum(self(value.function, k + 1) for k in range(of(value.limits[0][2])))
        if isinstance(value, sp.MatrixBase):
            return sp.Matrix(value).applyfunc(of)
        parts = [of(part) for part in value.args]
        operations = {
            sp.MatMul: lambda: sp.prod(parts),
            sp.MatAdd: lambda: sum(parts[1:], parts[0]),
            sp.Transpose: lambda: parts[0].T,
            sp.Inverse: lambda: parts[0].inv(),
            sp.Trace: lambda: parts[0].trace(),
            SquaredNorm: lambda: parts[0].dot(parts[0]),
            sp.Identity: lambda: sp.eye(*parts),
            sp.ZeroMatrix: lambda: sp.zeros(*parts),
        }
        return operations.get(type(value), lambda: value.func(*parts) if parts else value)()


def is_zero(value):
    return value.is_zero_matrix if value.is_Matrix else sp.expand(value) == 0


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


def test_unconditional_equations_hold_at_explicit_matrices(claim_id, derived):
    instance = Instance()
    steps = derived(claim_id)[0].sections[0].steps
    for fact in (fact for step in steps for fact in step.facts if not fact.given):
        for left, sign, right in zip(fact.terms, fact.signs, fact.terms[1:], strict=False):
            if fact.kind == "checked" and sign == "=":
                a, b = instance(left.value), instance(right.value)
                assert is_zero(a if b == 0 else a - b), fact


def test_expectation_is_the_average_over_a_noise_with_those_moments():
    instance = Instance()
    error = Ridge(y=X * beta + eps).beta_hat - beta
    design, truth, penalty, spread = (instance(t.value) for t in (X, beta, lam, sigma))
    smoother = (design.T * design + penalty * sp.eye(3)).inv() * design.T
    errors = [
        smoother * (design * truth + spread * sp.Matrix(signs)) - truth
        for signs in itertools.product((-1, 1), repeat=4)
    ]
    mean = functools.partial(expectation, variances={eps: sigma**2})
    assert instance(mean(error).value) == sum(errors, sp.zeros(3, 1)) / 16
    assert instance(mean(norm2(error)).value) == sum(e.dot(e) for e in errors) / 16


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
        "λ hidden in an inverse": lambda: derivative(norm2(ridge.beta_hat), lam),
        "a fourth moment": lambda: expectation(norm2(eps * eps.T * y), {eps: sigma**2}),
        "a circular hypothesis": lambda: equal(B, C, given=[assume(B, "=", B * C)]),
        "an unsymmetric inverse": lambda: equal(B.inv.T, B.inv),
    }


@pytest.mark.parametrize("name", false_claims())
def test_false_or_unsupported_claims_are_refused(name):
    with pytest.raises(StepError):
        false_claims()[name]()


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
    assert "hoerl-kennard-derivative, step 5" in result.stderr
    assert result.stdout == ""


def test_only_steps_with_explicit_matrices_are_noted_as_fixed_size():
    notes = [bool(step.note) for step in derive("kernel-ridge").steps]
    assert notes == [False] * 5 + [True]
    assert "fixed size" in derive("kernel-ridge").steps[-1].note
    assert "spectral theorem" in derive("svd-shrinkage").steps[0].note
