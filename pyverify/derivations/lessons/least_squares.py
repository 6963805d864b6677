"""Ridge beside least squares: its limit, and what the two guarantee."""

from collections.abc import Iterator

import sympy as sp

from pyverify.derivations.calculus import (
    compared,
    evaluated,
    expectation,
    limit,
    worked,
)
from pyverify.derivations.facts import assume, definition, equal, holds
from pyverify.derivations.lessons.models import (
    Ridge,
    Svd,
    X,
    beta,
    d,
    eps,
    lam,
    n,
    p,
    sigma,
    take,
)
from pyverify.derivations.lessons.risk import noise
from pyverify.derivations.steps import Step, derives
from pyverify.derivations.terms import (
    Term,
    as_matrix,
    determinant,
    identity,
    matrix,
    norm2,
    shape,
    term,
    zeros,
)
from pyverify.errors import InputError


@derives(
    "With dependent columns, least squares has many solutions. We find the one that ridge "
    "approaches as the penalty fades."
)
def least_squares_limit() -> Iterator[Step]:
    svd = Svd()
    yield svd.fit_step()
    shortest = svd.outer_sum(svd.V, 1 / d, svd.U, svd.y).named("β⁺")
    distance = norm2(svd.beta_hat - shortest)
    yield Step(
        "Put $λ = 0$ in each term, and call the result $β⁺$. The distance to it tends to $0$.",
        definition(shortest),
        evaluated(distance),
        evaluated(limit(distance, lam, 0)),
    )
    h, X, y = matrix("h", p), svd.X, svd.y
    yield Step(
        "It solves the normal equations of least squares. So a move by $h$ raises the sum of "
        "squares unless $Xh = 0$.",
        equal(X.T * X * shortest, X.T * y),
        equal(norm2(y - X * (shortest + h)), norm2(y - X * shortest) + norm2(X * h)),
    )
    yield Step(
        "The other solutions therefore add a vector $β⊥$ with $Xβ⊥ = 0$. That is orthogonal to "
        "every $vⱼ$, and so to $β⁺$, which makes them longer. With independent columns there "
        "are no others, and the normal equations give $β⁺ = (XᵀX)⁻¹Xᵀy$.",
        equal(X * svd.beta_perp, 0),
        equal(norm2(shortest + svd.beta_perp), norm2(shortest) + norm2(svd.beta_perp)),
    )


@least_squares_limit.example
def _(X: Term, y: Term) -> Iterator[Step]:
    yield take(X, y)
    shortest = term(sp.ImmutableMatrix(as_matrix(X).pinv() * as_matrix(y))).named("β⁺")
    yield Step(
        "This is the shortest solution of the normal equations of least squares.",
        definition(shortest),
        evaluated(X.T * X * shortest, X.T * y),
    )
    penalties = [term(sp.Rational(1, 10**k)) for k in range(3)]
    fits = [Ridge(X, y, penalty).beta_hat.named(f"β̂({penalty})") for penalty in penalties]
    yield Step(
        "Ridge approaches it as $λ$ falls.",
        *(fact for fit in fits for fact in (evaluated(fit), evaluated(norm2(fit - shortest)))),
    )


@derives(
    "Let $y = Xβ + ε$, where $X$ has independent columns. We show that least squares is the "
    "best estimator that is linear and unbiased, and why ridge can still beat it."
)
def gauss_markov() -> Iterator[Step]:
    G, y, C = (X.T * X).named("G"), (X * beta + eps).named("y"), matrix("C", p, n)
    independent = assume(determinant(G), "≠", 0)
    rival = ((G.inv * X.T + C) * y).named("β̃")
    yield Step(
        "A linear estimator is a fixed matrix times $y$. Write that matrix as the one of least "
        "squares, $G⁻¹Xᵀ$, plus some $C$.",
        definition(G),
        independent,
        definition(rival),
    )
    yield Step(
        "An estimator is unbiased if its mean is $β$, whatever $β$ is. This one is so exactly "
        "when $CX = 0$.",
        equal(expectation(rival, noise), beta + C * X * beta, given=[independent]),
    )
    unbiased = assume(C * X, "=", 0)
    given, error = [independent, unbiased], rival - beta
    yield Step(
        "Then its error is linear in the noise. In the covariance, the cross terms hold $CX$ "
        "and vanish.",
        unbiased,
        equal(error, (G.inv * X.T + C) * eps, given=given),
        equal(expectation(error * error.T, noise), sigma**2 * (G.inv + C * C.T), given=given),
    )
    v = matrix("v", p)
    yield Step(
        "Least squares is the case $C = 0$. Any other $C$ adds this to the variance of the "
        "estimate of a combination $vᵀβ$.",
        holds(sigma**2 * v.T * C * C.T * v, "=", sigma**2 * norm2(C.T * v), "≥", 0),
    )
    ridge, signal = Ridge(y=y), assume(beta, "≠", 0)
    bias = expectation(ridge.beta_hat, noise) - beta
    yield Step(
        "Ridge is linear, but its bias is not $0$ (see bias-variance). So the theorem says "
        "nothing about it, and does not contradict its smaller error (see hoerl-kennard).",
        equal(ridge.A * bias, -lam * beta),
        signal,
        holds(norm2(lam * beta), ">", 0, given=[signal]),
    )


@gauss_markov.example
def _(X: Term, sigma: Term, lam: Term) -> Iterator[Step]:
    G = (X.T * X).named("G")
    if determinant(G).value == 0:
        raise InputError("X must have independent columns")
    yield take(X, sigma, lam)
    yield Step(
        "No linear unbiased estimator has a smaller covariance than this.",
        worked(G),
        evaluated(G.inv),
        evaluated(sigma**2 * G.inv),
    )
    A = Ridge(X, zeros(shape(X)[0]), lam).A
    yield Step(
        "Ridge has the first matrix below as its covariance. It pays with a bias: its mean is "
        "the second matrix times $β$.",
        worked(A),
        evaluated(A.inv),
        evaluated(sigma**2 * A.inv * G * A.inv),
        evaluated(A.inv * G),
    )


@derives(
    "Let $y = Xβ + ε$, where $X$ has independent columns. The MSE adds up the errors of all the "
    "coefficients. We show more: a small penalty is no worse for any combination of them, such "
    "as a prediction."
)
def theobald() -> Iterator[Step]:
    G, ridge = (X.T * X).named("G"), Ridge(y=(X * beta + eps).named("y"))
    A, error = ridge.A, ridge.beta_hat - beta
    M = expectation(error * error.T, noise).named("M")
    yield Step(
        "The mean squared error of $vᵀβ̂$ is $vᵀMv$, where $M$ is the covariance plus the bias "
        "times its transpose (see bias-variance).",
        definition(G),
        equal(M, M.body, A.inv * (sigma**2 * G + lam**2 * beta * beta.T) * A.inv),
    )
    independent = assume(determinant(G), "≠", 0)
    M0 = (sigma**2 * G.inv).named("M₀")
    yield Step(
        "Least squares has $M₀$ in its place (see gauss-markov). Multiply the difference by "
        "$A = G + λI$ on both sides, which clears the inverses of $A$.",
        independent,
        definition(M0),
        equal(
            A * (M0 - M) * A,
            lam * (2 * sigma**2 * ridge.I - lam * beta * beta.T) + lam**2 * M0,
            given=[independent],
        ),
    )
    w = matrix("w", p)
    yield Step(
        "Any $v$ is $Aw$ for some $w$, so put the right side between $wᵀ$ and $w$. Its last "
        "term gives a square.",
        holds(w.T * M0 * w, "=", sigma**2 * norm2(X * G.inv * w), "≥", 0, given=[independent]),
    )
    small = assume(2 * sigma**2, "≥", lam * norm2(beta))
    floor = (2 * sigma**2 - lam * norm2(beta)) * norm2(w)
    yield Step(
        "Its first term is not negative either, by the Cauchy–Schwarz inequality and the bound "
        "on $λ$. So $vᵀM₀v ≥ vᵀMv$ for every $v$.",
        holds(2 * sigma**2 * norm2(w) - lam * (w.T * beta) ** 2, "≥", floor),
        small,
        holds(floor, "≥", 0, given=[small]),
    )


@theobald.example
def _(d: Term, alpha: Term, sigma: Term, lam: Term) -> Iterator[Step]:
    yield take(d, alpha, sigma, lam)
    size, limit_ = lam * norm2(alpha), 2 * sigma**2
    yield Step(
        "The theorem applies if the left side is no larger than the right.",
        evaluated(size),
        evaluated(limit_),
        compared(size, limit_),
    )
    G = term(sp.ImmutableMatrix(sp.diag(*(value**2 for value in as_matrix(d))))).named("G")
    A = (G + lam * identity(shape(d)[0])).named("A")
    M = (A.inv * (sigma**2 * G + lam**2 * alpha * alpha.T) * A.inv).named("M")
    yield Step(
        "Work along the principal directions, where $G$ is diagonal and $β$ is $α$.",
        definition(G),
        evaluated(A.inv),
        evaluated(M),
        evaluated(sigma**2 * G.inv - M),
    )
