"""The mean squared error of ridge when y = Xβ + ε."""

from collections.abc import Iterator
from functools import cache

import sympy as sp

from pyverify.derivations.calculus import (
    INFINITY,
    at,
    compared,
    derivative,
    evaluated,
    expectation,
    limit,
    simplified,
    solution,
    summand,
    worked,
)
from pyverify.derivations.facts import assume, definition, equal, holds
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
    penalty,
    sigma,
    take,
)
from pyverify.derivations.steps import Step, derives
from pyverify.derivations.terms import (
    Term,
    added,
    entries,
    matrix,
    norm2,
    scalar,
    shape,
    term,
    trace,
)
from pyverify.errors import InputError
from pyverify.statements.algebra.letters import Orthonormal

noise = {eps: sigma**2}


def mean_squared_error(svd: Svd) -> Term:
    estimate = svd.estimate(svd.X * svd.beta + eps)
    return expectation(norm2(estimate - svd.beta), noise).named("MSE(λ)")


def error_along_a_direction(svd: Svd) -> Iterator[Step]:
    """Works out the mean squared error of ridge along vⱼ."""
    u, v, y = svd.u, svd.v, (svd.X * svd.beta + eps).named("y")
    yield Step(
        "Take a thin SVD $X = UDVᵀ$ (see svd-shrinkage). The vector $vⱼ$ is an eigenvector of "
        "$A$, and $Xvⱼ = dⱼuⱼ$. So multiplying $β̂ = A⁻¹Xᵀy$ by $vⱼᵀ$ leaves only numbers.",
        equal(v.T * svd.A_inv, v.T / (d**2 + lam)),
        equal(v.T * svd.X.T, d * u.T),
        equal(v.T * svd.estimate(y), d / (d**2 + lam) * (u.T * y)),
    )
    error = v.T * (svd.estimate(y) - svd.beta)
    yield Step(
        "Put in $y = Xβ + ε$, and subtract the true coordinate $αⱼ = vⱼᵀβ$. The error is a fixed "
        "bias plus a multiple of the noise $uⱼᵀε$.",
        equal(u.T * y, d * alpha + u.T * eps),
        equal(
            error,
            d * (d * alpha + u.T * eps) / (d**2 + lam) - alpha,
            -(lam * alpha / (d**2 + lam)) + d / (d**2 + lam) * (u.T * eps),
        ),
    )
    yield Step(
        "That noise has mean $0$, and variance $σ²$ because $uⱼ$ has length $1$. So when we "
        "square the error and take its mean, the cross term vanishes.",
        equal(expectation((u.T * eps) ** 2, noise), noise[eps]),
        equal(
            expectation(error**2, noise),
            lam**2 * alpha**2 / (d**2 + lam) ** 2 + noise[eps] * d**2 / (d**2 + lam) ** 2,
        ),
    )


@cache
def _summand() -> sp.Expr:
    return simplified(mean_squared_error(Svd(full_rank=True))).value.function


def mse_terms(ds: Term, alphas: Term, noise_level: Term) -> list[Term]:
    """The general term of MSE(λ), with each direction's numbers put into it."""
    symbols = (d.value, alpha.value, sigma.value)
    return [
        simplified(
            term(_summand().subs(zip(symbols, (a.value, b.value, noise_level.value), strict=True)))
        )
        for a, b in zip(entries(ds), entries(alphas), strict=True)
    ]


def mse_curve(ds: Term, alphas: Term, noise_level: Term) -> Term:
    return added(mse_terms(ds, alphas, noise_level)).named("MSE(λ)")


@derives(
    "Let $y = Xβ + ε$, where $ε$ has mean $0$ and covariance $σ²I$. We find the mean and "
    "covariance of $β̂$, and see that a larger $λ$ trades variance for bias.",
)
def bias_variance() -> Iterator[Step]:
    ridge = Ridge(y=(X * beta + eps).named("y"))
    A, beta_hat = ridge.A, ridge.beta_hat
    yield Step(
        "Put the model into the estimator. One part is fixed and one is linear in the noise.",
        definition(A),
        equal(beta_hat, beta_hat.body, A.inv * X.T * X * beta + A.inv * X.T * eps),
    )
    mean = expectation(beta_hat, noise)
    yield Step(
        "The noise has mean $0$, so only the fixed part survives. It falls short of $β$.",
        equal(mean, A.inv * X.T * X * beta, beta - lam * A.inv * beta),
    )
    covariance = expectation((beta_hat - mean) * (beta_hat - mean).T, noise).named("Cov β̂")
    yield Step(
        "The covariance comes from the other part, with $E[εεᵀ] = σ²I$.",
        equal(
            covariance,
            A.inv * X.T * expectation(eps * eps.T, noise) * X * A.inv,
            sigma**2 * A.inv * X.T * X * A.inv,
        ),
    )
    mse = expectation(norm2(beta_hat - beta), noise).named("MSE(λ)")
    yield Step(
        "The cross term has mean $0$, so the error splits into squared bias and variance.",
        equal(mse, mse.body, norm2(mean - beta) + trace(covariance)),
    )
    svd = Svd()
    yield from error_along_a_direction(svd)
    estimate = svd.estimate(svd.X * svd.beta + eps)
    centre = expectation(estimate, noise)
    bias = norm2(centre - svd.beta).named("bias²")
    variance = expectation(norm2(estimate - centre), noise).named("Var")
    yield Step(
        "The $r$ directions are orthonormal, so their squared errors add. If $β$ has a part $β⊥$ "
        "that is orthogonal to them all, the data cannot see it, and all of it is bias.",
        equal(bias, bias.body, norm2(svd.beta_perp) + simplified(bias - norm2(svd.beta_perp))),
        evaluated(variance, variance.body),
    )
    yield Step(
        "As $λ$ grows, the squared bias never falls.",
        holds(derivative(bias, lam), "=", simplified(derivative(bias, lam)), "≥", 0),
    )
    slope = derivative(variance, lam)
    yield Step(
        "The variance falls, all the way to $0$.",
        holds(slope, "=", simplified(slope, constants_first=True), "<", 0),
        evaluated(limit(variance, lam, INFINITY)),
    )
    yield Step(
        "With full column rank there is no $β⊥$, and the two sums add up to the total.",
        evaluated(mean_squared_error(Svd(full_rank=True))),
    )


@bias_variance.example
def _(d: Term, alpha: Term, sigma: Term, lam: Term) -> Iterator[Step]:
    yield take(d, alpha, sigma, lam)
    mse = mse_curve(d, alpha, sigma)
    yield Step("Write one term for each direction.", definition(mse))
    bias = at(mse_curve(d, alpha, term(0)), penalty, lam, "bias²")
    variance = at(mse_curve(d, 0 * alpha, sigma), penalty, lam, "Var")
    yield Step(
        "At the given $λ$, the terms in $α$ are the squared bias and those in $σ$ the variance.",
        evaluated(bias),
        evaluated(variance),
        evaluated(at(mse, penalty, lam, f"MSE({lam.body})"), bias + variance),
    )
    yield Step(
        "Compare least squares, which has no bias.", evaluated(at(mse, penalty, 0, "MSE(0)"))
    )


@derives(
    "Let $y = Xβ + ε$, where $X$ has full column rank and $ε$ has mean $0$ and covariance $σ²I$. "
    "We show that the mean squared error of ridge falls as $λ$ leaves $0$, whatever $β$ is.",
)
def hoerl_kennard_derivative() -> Iterator[Step]:
    svd = Svd(full_rank=True)
    error = svd.estimate(svd.X * svd.beta + eps) - svd.beta
    yield from error_along_a_direction(svd)
    mse = expectation(norm2(error), noise).named("MSE(λ)")
    yield Step("Add over the $p$ orthonormal directions (see bias-variance).", worked(mse))
    one_term = summand(simplified(mse))
    top, bottom = (term(part) for part in one_term.value.as_numer_denom())
    top_slope, bottom_slope = (simplified(derivative(part, lam)) for part in (top, bottom))
    yield Step(
        "Differentiate one term by the quotient rule, then cancel a factor $dⱼ² + λ$ and collect.",
        evaluated(
            derivative(one_term, lam),
            (top_slope * bottom - bottom_slope * top) / simplified(bottom**2),
        ),
    )
    slope = derivative(mse, lam).named("MSE′(λ)")
    yield Step("Add the terms. Term $j$ is negative for as long as $λαⱼ² < σ²$.", evaluated(slope))
    start = at(slope, lam, 0, "MSE′(0)")
    yield Step(
        "Put $λ = 0$. The unknown $α$ drops out and every term is negative, so a little ridge "
        "always beats least squares. Note the fourth power: small singular values gain the most.",
        holds(start, "=", simplified(start, constants_first=True), "<", 0),
    )


@hoerl_kennard_derivative.example
def _(d: Term, alpha: Term, sigma: Term, lam: Term) -> Iterator[Step]:
    yield take(d, alpha, sigma, lam)
    mse = mse_curve(d, alpha, sigma)
    yield Step("Write one term for each direction.", definition(mse))
    slopes = [simplified(derivative(part, penalty)) for part in mse_terms(d, alpha, sigma)]
    slope = derivative(mse, penalty).named("MSE′(λ)")
    yield Step("Differentiate term by term.", equal(slope, added(slopes)))
    yield Step(
        "The slope at $0$ is negative. Its sign at the given $λ$ says whether more would help.",
        evaluated(at(slope, penalty, 0, "MSE′(0)")),
        evaluated(at(slope, penalty, lam, f"MSE′({lam.body})")),
    )


@derives(
    "Let $y = Xβ + ε$, where $X$ has full column rank and $ε$ has mean $0$ and covariance $σ²I$. "
    "We show that every $λ > 0$ with $λ max αⱼ² ≤ 2σ²$ beats least squares.",
)
def hoerl_kennard() -> Iterator[Step]:
    svd = Svd(full_rank=True)
    mse = mean_squared_error(svd)
    least_squares = at(mse, lam, 0, "MSE(0)")
    yield Step(
        "Start from the error in the coordinates $α = Vᵀβ$ of the SVD (see bias-variance). "
        "Least squares is the case $λ = 0$.",
        evaluated(mse),
        evaluated(least_squares),
    )
    gain = least_squares - mse
    one_term = (
        lam * (d**2 * (2 * sigma**2 - lam * alpha**2) + lam * sigma**2) / (d**2 * (d**2 + lam) ** 2)
    )
    yield Step("Subtract term by term, over a common denominator.", equal(gain, svd.sum(one_term)))
    small = assume(2 * sigma**2, "≥", lam * alpha**2)
    floor = svd.sum(lam**2 * sigma**2 / (d**2 * (d**2 + lam) ** 2))
    yield Step(
        "Suppose $λ$ is small enough that the inner bracket is not negative for any $j$. "
        "Dropping it leaves a positive sum.",
        small,
        holds(gain, "≥", floor, ">", 0, given=[small]),
    )
    rest = scalar("rest", nonnegative=True)
    size = (alpha**2 + rest).named("‖α‖²")
    choice = (2 * sigma**2 / (1 + size)).named("λ₀")
    yield Step(
        "Such a $λ$ exists, whatever $β$ is. Here is one, since $αⱼ² ≤ ‖α‖²$.",
        definition(choice),
        holds(choice, ">", 0),
        holds(choice * alpha**2, "<", 2 * sigma**2),
    )


@hoerl_kennard.example
def _(d: Term, alpha: Term, sigma: Term, lam: Term) -> Iterator[Step]:
    yield take(d, alpha, sigma, lam)
    mse = mse_curve(d, alpha, sigma)
    least_squares = at(mse, penalty, 0, "MSE(0)")
    yield Step("Write one term for each direction.", definition(mse), evaluated(least_squares))
    largest = term(max(entry.value**2 for entry in entries(alpha))).named("max αⱼ²")
    if largest.value != 0:
        bound = (2 * sigma**2 / largest).named("λ₀")
        edge = at(mse, penalty, bound, "MSE(λ₀)")
        yield Step(
            "The theorem promises a gain for every $λ$ up to $λ₀$, and at $λ₀$ itself.",
            worked(bound),
            evaluated(edge),
            holds(edge, "<", least_squares),
        )
    chosen = at(mse, penalty, lam, f"MSE({lam.body})")
    yield Step(
        "Now compare the given $λ$ with least squares.",
        evaluated(chosen),
        compared(chosen, least_squares),
    )


@derives(
    "Let $y = Xβ + ε$, where $XᵀX = I$, $β ≠ 0$, and $ε$ has mean $0$ and covariance $σ²I$. "
    "We find the one $λ$ that minimises the mean squared error.",
)
def orthonormal_optimum() -> Iterator[Step]:
    Q = matrix("X", n, p, Orthonormal)
    beta = (scalar("‖β‖", positive=True) * matrix("direction", p, 1, Orthonormal)).named("β")
    ridge = Ridge(Q, (Q * beta + eps).named("y"))
    beta_hat = ridge.beta_hat
    yield Step(
        "Since $XᵀX = I$, ridge is least squares, $Xᵀy$, divided by $1 + λ$.",
        equal(beta_hat, ridge.A.body.inv * Q.T * ridge.y, Q.T * ridge.y / (1 + lam)),
    )
    yield Step(
        "Put in $y = Xβ + ε$. The error is a noise term and a bias.",
        equal(beta_hat - beta, (Q.T * eps - lam * beta) / (1 + lam)),
    )
    mse = expectation(norm2(beta_hat - beta), noise).named("MSE(λ)")
    yield Step(
        "Square and take the mean. The cross term has mean $0$, and each of the $p$ entries of "
        "$Xᵀε$ has variance $σ²$.",
        evaluated(expectation(norm2(Q.T * eps), noise)),
        worked(mse),
    )
    slope = derivative(mse, lam).named("MSE′(λ)")
    yield Step("Differentiate by the quotient rule.", evaluated(slope))
    best = solution(slope, lam, name="λ*")
    least = at(mse, lam, best, "MSE(λ*)")
    yield Step(
        "The slope is negative at first and vanishes just once, at the ratio of noise to signal.",
        evaluated(best),
        evaluated(at(slope, lam, best, "MSE′(λ*)")),
        evaluated(least),
    )
    excess = mse - least
    yield Step(
        "Any other $λ$ does worse by a square that is not $0$, so $λ*$ is the only minimiser.",
        holds(excess, "=", simplified(excess), "≥", 0),
    )


@orthonormal_optimum.example
def _(alpha: Term, sigma: Term) -> Iterator[Step]:
    if norm2(alpha).value == 0:
        raise InputError("alpha must not be 0: no λ is best then (see pitfall-zero-signal)")
    yield take(alpha, sigma)
    size, signal = term(shape(alpha)[0]).named("p"), norm2(alpha).named("‖β‖²")
    mse = ((lam**2 * signal + size * sigma**2) / (1 + lam) ** 2).named("MSE(λ)")
    yield Step(
        "All that matters about $β$ is its length, which is that of $α$.",
        evaluated(size),
        evaluated(signal),
        evaluated(mse),
    )
    best = solution(derivative(mse, lam), lam, name="λ*")
    yield Step(
        "The slope vanishes where the formula says. Compare the error there with least squares.",
        evaluated(best, size * sigma**2 / signal),
        evaluated(at(mse, lam, best, "MSE(λ*)")),
        evaluated(at(mse, lam, 0, "MSE(0)")),
    )
