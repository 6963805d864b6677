"""The proofs against the exact evaluation, with which they share no arithmetic."""

import random

import numpy as np
import pytest
import sympy as sp
from flint import fmpq

from pyverify.statements import budget, parse
from pyverify.statements.algebra.directions import ALL_FAMILIES
from pyverify.statements.algebra.proof import prove
from pyverify.statements.algebra.prover import Prover
from pyverify.statements.algebra.signs import Signs
from pyverify.statements.algebra.translation import Translation, symbol
from pyverify.statements.errors import StepError
from pyverify.statements.refutation.evaluation import Evaluation, Input, UndefinedError
from pyverify.statements.refutation.search import Round, Search

# A capital in braces is any formula of that shape: a Scalar, a vector of length N or P, or a
# matrix of size p × p (Q), n × n (M) or n × p (R).
GRAMMAR = {
    "S": (
        ["lam", "mu", "n", "p", "2", "c", "trace(H)", "norm(y)**2"],
        [
            "trace({Q})", "trace({M})", "{P} @ {P}", "{N} @ {N}", "norm({P})**2", "norm({R})**2",
            "{S} * {S}", "{S} - {S}", "{S} + {S}", "{S} / lam", "det({Q})", "diff({S}, lam)",
            "E({S})", "E({N} @ {N})", "cov({P} @ v)",
        ],
    ),
    "P": (
        ["beta", "v", "beta_hat", "beta_hat(mu)"],
        [
            "{Q} @ {P}", "{N} @ {R}", "{P} - {P}", "{S} * {P}", "grad({S}, beta)",
            "diff({P}, lam)", "E({P})",
        ],
    ),
    "N": (["y", "u"], ["{R} @ {P}", "{M} @ {N}", "{N} + {N}", "{S} * {N}", "grad({S}, y)"]),
    "Q": (
        ["A", "inv(A)", "eye(p)", "X.T @ X", "inv(A(mu))"],
        [
            "{Q} @ {Q}", "{Q} - {Q}", "{Q}.T", "{R}.T @ {R}", "outer({P}, {P})", "cov({P})",
            "inv(A + outer(v, v))", "grad({P}, beta)", "E({Q})", "diff({Q}, lam)",
        ],
    ),
    "M": (
        ["H", "K", "eye(n)", "inv(K + lam*I)", "H(mu)"],
        ["{M} @ {M}", "{M} - {M}", "{S} * {M}", "{R} @ {R}.T", "E(outer({N}, {N}))"],
    ),
    "R": (["X"], ["{M} @ {R}", "{R} @ {Q}", "outer({N}, {P})", "E(outer({N}, {P}) @ {Q})"]),
}  # fmt: skip
HYPOTHESES = [
    "rank(X) == p", "rank(X) == n", "rank(X) < p", "X != 0", "X.T @ X == I", "K == mu * I",
    "n > p", "n == p", "p == 1", "n == 1", "lam < mu", "lam <= 1", "lam == 2 * mu", "c > 0",
    "v != 0", "X @ v == 0", "X.T @ y != 0", "norm(v) == 1", "y == X @ beta", "X.T @ X <= I",
    "X.T @ X @ v == mu * v", "norm(beta) <= norm(v)", "lam * norm(beta)**2 <= sigma**2",
    "det(X.T @ X) != 0", "trace(H) >= 1", "v @ beta == 0", "rank(X) == 1", "c != 0",
]  # fmt: skip


def formula(kind, depth, rng):
    leaves, forms = GRAMMAR[kind]
    if depth == 0 or rng.random() < 0.15:
        return f"({rng.choice(leaves)})"
    text, *parts = rng.choice(forms).split("{")
    return f"({text}{''.join(formula(part[0], depth - 1, rng) + part[2:] for part in parts)})"


def random_statement(rng):
    kind = rng.choice("SSSSSSQMP")
    sign = rng.choice(["==", "!="] + ["<", "<=", ">", ">="] * 2 * (kind != "P"))
    left, right = (formula(kind, rng.randint(0, 2), rng) for _ in range(2))
    if kind == "S" and rng.random() < 0.5:
        left = rng.choice(
            [
                f"abs({left})",
                f"{formula('P', 1, rng)}[0]**2",
                f"{formula('M', 1, rng)}[0, 0]",
                f"min({left}, n)",
                f"diff(norm({formula('N', 1, rng)}), lam)",
                f"norm({formula('P', 1, rng)})",
                f"rank({formula('Q', 1, rng)})",
            ]
        )
    right = "0" if rng.random() < 0.35 else right
    return parse(f"{left} {sign} {right}", rng.sample(HYPOTHESES, rng.randint(0, 3)))


def at_diagonal_design(prover, value, at, rank):
    """A normal form's value at a diagonal X, whose SVD has the usual bases."""
    directions, algebra = prover.directions, prover.directions.algebra
    names = {symbol(name): name for name in at.values}
    spans = {
        "range": range(rank),
        "null": range(rank, at.size("p")),
        "left null": range(rank, at.size("n")),
    }

    def number(x):
        return sp.Rational(int(x.p), int(x.q))

    def worked_out(formula, k=None):
        values = {}
        for x in formula.free_symbols:
            if x in directions.totals:
                operation, family, entry = directions.totals[x]
                terms = (worked_out(entry, index) for index in spans[family.space])
                values[x] = (sp.Add if operation == "sum" else sp.Mul)(*terms)
            elif x == algebra.d:
                values[x] = number(at.values["X"][k, k])
            elif x in directions.local:
                (vector,) = (v for v, coordinate in algebra.coordinates.items() if coordinate == x)
                values[x] = number(at.values[names[vector]][k])
            else:
                values[x] = number(at.values[names[x]])
        return formula.xreplace(values)

    return worked_out(value)


@pytest.mark.parametrize("seed", range(4))
def test_normal_forms_have_the_values_that_evaluation_finds(seed):
    rng, count, compared = random.Random(seed), 25, 0
    for _ in range(count):
        text = formula("S", 3, rng)
        node = parse(f"{text} == 0").conclusions[0].left
        n, p = rng.choice([(3, 2), (2, 3), (3, 3)])
        rank = rng.randint(1, 2)
        values = {"n": fmpq(n), "p": fmpq(p), "X": np.full((n, p), fmpq(0), dtype=object)}
        values["X"][range(rank), range(rank)] = [fmpq(2), fmpq(1, 3)][:rank]
        for name, size in {"y": n, "u": n, "beta": p, "v": p}.items():
            values[name] = np.array([fmpq(rng.randint(-5, 5)) for _ in range(size)], dtype=object)
        values |= {name: fmpq(rng.randint(1, 9), 2) for name in ("lam", "mu", "sigma", "c")}
        prover = Prover([], ALL_FAMILIES)
        try:
            with budget.limited_to(2):
                normal = prover.value(Translation()(node))
                right = Evaluation(Input(values))(node)
        except (StepError, UndefinedError):
            continue
        assert str(at_diagonal_design(prover, normal, Input(values), rank)) == str(right), text
        compared += 1
    assert compared > count / 2


@pytest.mark.parametrize("seed", [0])
def test_no_random_statement_is_both_shown_and_refuted(seed):
    rng, count, shown = random.Random(seed), 50, 0
    for _ in range(count):
        statement = random_statement(rng)
        try:
            with budget.limited_to(0.3):
                prove(statement)
        except StepError:
            continue
        search = Search(statement)
        search.run([Round(1, 15), Round(2, 30), Round(3, 15)])
        assert search.failure is None, (statement.text, statement.given)
        shown += search.trials > 0
    assert shown >= count / 20


def test_signs_of_polynomials():
    a, b = sp.symbols("a b", real=True)
    d, lam = sp.symbols("d lam", positive=True)
    for polynomial, weak, strict in [
        (a**2 - a * b + b**2, 1, None),
        (a**2 - 3 * a * b + b**2, None, None),
        (-(a**2) + a - 1, -1, -1),
        ((d**2 + lam) ** 2 - 4 * lam * d**2, 1, None),
        ((d**2 + lam) ** 3 - 6 * lam**2 * d**2, 1, 1),
        ((d**2 + lam) ** 3 - 7 * lam**2 * d**2, None, None),
        (a * d / lam, None, None),
        (a - a, 0, None),
    ]:
        signs = (Signs().of(polynomial, strictly=strictly) for strictly in (False, True))
        assert [sign and sign.direction for sign in signs] == [weak, strict], polynomial
