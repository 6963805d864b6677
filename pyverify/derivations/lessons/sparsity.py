"""Which penalties set coefficients to exactly 0."""

from collections.abc import Iterator

import sympy as sp

from pyverify.derivations.calculus import (
    derivative,
    evaluated,
    limit,
    worked,
)
from pyverify.derivations.facts import assume, definition, equal, holds
from pyverify.derivations.lessons.models import lam, n, p, take
from pyverify.derivations.steps import Step, derives
from pyverify.derivations.terms import (
    Term,
    applied,
    as_matrix,
    diagonal,
    entries,
    exp,
    explicit,
    identity,
    indexed,
    matrix,
    norm2,
    scalar,
    shape,
    term,
    total,
)
from pyverify.errors import InputError
from pyverify.statements.algebra.letters import Complement, Orthonormal


def elastic(b: Term, z: Term, lam1: Term, lam2: Term) -> Term:
    """The share of one coefficient in the elastic-net objective."""
    return applied("f", b, (z - b) ** 2 + lam1 * abs(b) + lam2 * b**2)


def thresholded(z: Term, lam1: Term) -> Term:
    return explicit([sp.sign(e.value) * max(abs(e.value) - lam1.value / 2, 0) for e in entries(z)])


@derives(
    "Let $XᵀX = I$. We minimise $F(β) = ‖y − Xβ‖² + λ₁‖β‖₁ + λ₂‖β‖²$, where $λ₁, λ₂ ≥ 0$, and "
    "see why the lasso gives exact zeros.",
)
def soft_threshold() -> Iterator[Step]:
    lam1, lam2 = scalar("λ₁", nonnegative=True), scalar("λ₂", nonnegative=True)
    I_p = diagonal(term(1), p)
    X, beta = (matrix("X", n, p, Orthonormal) * I_p).named("X"), (I_p * matrix("β", p)).named("β")
    z = (I_p * matrix("z", p)).named("z")
    y = (X * z + matrix("X", n, n - p, Complement) * matrix("y⊥", n - p)).named("y")
    yield Step(
        "Let $z$ be the least-squares fit. Its residual is orthogonal to the columns, and $X$ "
        "keeps lengths, so the sum of squares splits.",
        equal(z, X.T * y),
        equal(norm2(y - X * beta), norm2(y - X * z) + norm2(z - beta)),
    )
    b_j, z_j = indexed("β"), indexed("z")
    F = (norm2(y - X * beta) + lam1 * total(abs(b_j), p) + lam2 * norm2(beta)).named("F(β)")
    yield Step(
        "The penalties split too, so each coefficient has a problem of its own.",
        equal(F, norm2(y - X * z) + total(elastic(b_j, z_j, lam1, lam2).body, p)),
    )
    b, z = scalar("b"), scalar("z")
    f = elastic(b, z, lam1, lam2)
    yield Step("Take one of them and drop the index.", definition(f))
    above = assume(z, ">", lam1 / 2)
    best = ((z - lam1 / 2) / (1 + lam2)).named("b̂")
    yield Step(
        "If $z$ is above the threshold, this $b̂$ is positive. Completing the square leaves two "
        "terms that are never negative, and the first is $0$ only at $b̂$.",
        above,
        definition(best),
        equal(
            f - elastic(best, z, lam1, lam2),
            (1 + lam2) * (b - best) ** 2 + lam1 * (abs(b) - b),
            given=[above],
        ),
        holds(abs(b) - b, "≥", 0),
    )
    below = assume(z, "<", -(lam1 / 2))
    best = ((z + lam1 / 2) / (1 + lam2)).named("b̂")
    yield Step(
        "Below the negative threshold, the mirror image holds.",
        below,
        definition(best),
        equal(
            f - elastic(best, z, lam1, lam2),
            (1 + lam2) * (b - best) ** 2 + lam1 * (abs(b) + b),
            given=[below],
        ),
        holds(abs(b) + b, "≥", 0),
    )
    between = assume(lam1, "≥", 2 * abs(z))
    yield Step(
        "In between, the penalty outweighs any gain in fit, and the minimiser is exactly $0$. So "
        "in all three cases: move $z$ toward $0$ by $λ₁/2$, stop at $0$, and divide by $1 + λ₂$.",
        between,
        holds(
            f - elastic(term(0), z, lam1, lam2),
            "=",
            (1 + lam2) * b**2 + lam1 * abs(b) - 2 * z * b,
            "≥",
            (1 + lam2) * b**2,
            given=[between],
        ),
    )


@soft_threshold.example
def _(X: Term, y: Term, lam1: Term, lam: Term) -> Iterator[Step]:
    if not as_matrix(X.T * X - identity(shape(X)[1])).is_zero_matrix:
        raise InputError("X must have orthonormal columns, as [[3/5, 4/5], [4/5, -3/5]] has")
    lam2 = lam.body.named("λ₂")
    yield take(X, y, lam1, lam2)
    z = (X.T * y).named("z")
    yield Step("Start from least squares.", equal(X.T * X, identity(shape(X)[1])), worked(z))
    moved = thresholded(z, lam1).named("s")
    best = (moved / (1 + lam2)).named("β̂")
    yield Step(
        "Move each entry toward $0$ by $λ₁/2$, stopping at $0$, and then divide.",
        definition(moved),
        worked(best),
    )
    yield Step(
        "Check the negative gradient. An entry is $λ₁$ times the sign where the coefficient is "
        "not $0$, and at most $λ₁$ in size where it is.",
        evaluated(2 * X.T * (y - X * best) - 2 * lam2 * best),
    )


def bridge(b: Term, z: Term, q: Term, lam: Term = lam) -> Term:
    """The objective with the penalty |b|^q, where b is a size and so is not negative."""
    return applied("f", b, (z - b) ** 2 + lam * b**q)


@derives(
    "We minimise $(z − b)² + λ|b|^q$ over $b$, where $λ > 0$. For $q > 1$ the answer is $0$ only "
    "when $z = 0$. For $0 < q ≤ 1$ it is $0$ for all small $z$.",
)
def bridge_threshold() -> Iterator[Step]:
    b, z, q = scalar("b", positive=True), scalar("z", nonnegative=True), scalar("q", positive=True)
    f, zero = bridge(b, z, q), term(0)
    yield Step(
        "Changing the signs of both $z$ and $b$ changes nothing, so let $z ≥ 0$. Then $−b$ has "
        "the same penalty as $b > 0$ and fits no better, so only $b > 0$ can beat $0$.",
        holds((z + b) ** 2 - (z - b) ** 2, "=", 4 * z * b, "≥", 0),
    )
    gain = f - bridge(zero, z, q)
    yield Step(
        "Compare such a $b$ with $0$.", definition(f), equal(gain, b**2 - 2 * z * b + lam * b**q)
    )
    nothing = assume(z, "=", 0)
    yield Step(
        "If $z = 0$, then $0$ wins for every $q$.", nothing, holds(gain, ">", 0, given=[nothing])
    )
    steep = (1 + scalar("s", positive=True)).named("q")
    chord = (bridge(b, z, steep) - bridge(zero, z, steep)) / b
    signal = assume(z, ">", 0)
    yield Step(
        "Let $q > 1$, so that $s > 0$ below. The penalty is flat at $0$ and the fit is not. So "
        "for any other $z$, a small $b$ beats $0$.",
        definition(steep),
        signal,
        equal(chord, b - 2 * z + lam * b ** (steep - 1)),
        holds(limit(chord, b, 0), "=", -2 * z, "<", 0, given=[signal]),
    )
    t = scalar("t", nonnegative=True)
    slope = derivative(exp(-t * q), q)
    yield Step(
        "Now let $q ≤ 1$. Any $b ≤ 1$ is $exp(−t)$ for some $t ≥ 0$, and its power $b^q$ does "
        "not rise with $q$. So $b^q ≥ b$ there.",
        holds(slope, "=", -t * exp(-t * q), "≤", 0),
    )
    corner, weak = assume(b**q, "≥", b), assume(lam, "≥", 2 * z)
    yield Step(
        "So for $b ≤ 1$ and small $z$, the penalty outweighs the gain in fit.",
        corner,
        weak,
        holds(gain, "≥", b**2 + (lam - 2 * z) * b, ">", 0, given=[corner, weak]),
    )
    far = assume(b, "≥", 2 * z)
    yield Step(
        "For $b > 1$ and $z ≤ 1/2$, the fit itself is no better than at $0$. Hence $0$ is the "
        "only minimiser whenever $|z| ≤ min(λ, 1)/2$.",
        far,
        holds(gain, ">", b * (b - 2 * z), "≥", 0, given=[far]),
    )


@bridge_threshold.example
def _(y: Term, lam: Term) -> Iterator[Step]:
    z = y.body.named("z")
    yield take(z, lam)
    yield Step(
        "Treat each entry as a problem of its own. With $q = 2$, an entry is $0$ only if it was.",
        worked((z / (1 + lam)).named("b̂")),
    )
    yield Step(
        "With $q = 1$, each entry within $λ/2$ of $0$ becomes $0$ (see soft-threshold).",
        definition(thresholded(z, lam).named("b̂")),
    )
