"""Statements that are often taught and are false, each with a witness and its correction."""

from collections.abc import Iterator

import sympy as sp

from pyverify.derivations.calculus import (
    INFINITY,
    approximate_root,
    at,
    derivative,
    evaluated,
    expectation,
    limit,
    simplified,
    solution,
    summand,
    worked,
)
from pyverify.derivations.facts import definition, equal, holds
from pyverify.derivations.lessons.models import (
    Centred,
    Ridge,
    Svd,
    beta,
    d,
    eps,
    lam,
    n,
    ones,
    p,
)
from pyverify.derivations.lessons.risk import mean_squared_error, mse_curve, noise
from pyverify.derivations.steps import Step, derives
from pyverify.derivations.terms import (
    Term,
    entries,
    explicit,
    matrix,
    norm2,
    scalar,
    sup_norm2,
    trace,
    zeros,
)
from pyverify.statements.algebra.letters import Orthonormal


def number(name: str, value: int) -> Term:
    return explicit([value]).named(name)


def vector(name: str, *values: int) -> Term:
    return explicit(values).named(name)


@derives(
    "It is often written that $MSE′(0) = −2σ² Σⱼ 1/dⱼ²$. With $dⱼ$ the singular values, this is "
    "false: the power is $4$.",
)
def pitfall_derivative_power() -> Iterator[Step]:
    d_1, noise_level = number("d", 2), number("σ", 1)
    yield Step(
        "Take one direction, with any true coefficient $α$.",
        definition(d_1),
        definition(noise_level),
    )
    mse = mse_curve(d_1, scalar("α"), noise_level)
    slope = derivative(mse, lam).named("MSE′(λ)")
    yield Step(
        "Write down the error (see bias-variance) and differentiate.",
        evaluated(mse),
        evaluated(slope),
    )
    start, claimed = at(slope, lam, 0, "MSE′(0)"), -2 * noise_level**2 / d_1**2
    yield Step(
        "The slope at $0$ is not what the formula says.",
        evaluated(start),
        evaluated(claimed),
        holds(start, "≠", claimed),
    )
    start = at(derivative(mean_squared_error(Svd(full_rank=True)), lam), lam, 0, "MSE′(0)")
    yield Step(
        "This is the correct formula. A square is right only if $dⱼ$ is an eigenvalue of $XᵀX$.",
        equal(start, simplified(start, constants_first=True)),
    )


@derives(
    "In Lean's Mathlib, the norm of a plain tuple of reals is its largest entry in size. It is "
    "false that $β̂$ minimises the objective written with that norm.",
)
def pitfall_sup_norm() -> Iterator[Step]:
    X, y, penalty = vector("X", 1, 1), vector("y", 0, 2), number("λ", 1)
    ridge = Ridge(X, y, penalty)
    beta_hat, rival = ridge.beta_hat, number("β", 1)
    yield Step(
        "Take one column and two rows.", *map(definition, (X, y, penalty)), evaluated(beta_hat)
    )
    at_fit, at_rival = (sup_norm2(y - X * b) + penalty * sup_norm2(b) for b in (beta_hat, rival))
    yield Step(
        "Score the ridge fit in the sup norm.", evaluated(y - X * beta_hat), evaluated(at_fit)
    )
    yield Step(
        "Another point scores better.",
        definition(rival),
        evaluated(y - X * rival),
        holds(at_rival, "=", simplified(at_rival), "<", simplified(at_fit)),
    )
    yield Step(
        "With the Euclidean norm, the order is as it should be.",
        worked(ridge.J(beta_hat)),
        worked(ridge.J(rival)),
    )
    ridge = Ridge()
    gap = beta - ridge.beta_hat
    yield Step(
        "The correct statement needs the Euclidean norm, which comes from an inner product and "
        "so lets us complete the square.",
        holds(
            ridge.J(beta) - ridge.J(ridge.beta_hat),
            "=",
            norm2(ridge.X * gap) + lam * norm2(gap),
            "≥",
            0,
        ),
    )


@derives(
    "It is often said that each ridge coefficient shrinks steadily, keeps its sign and is never "
    "exactly $0$. All three are false.",
)
def pitfall_coefficient_path() -> Iterator[Step]:
    X, y = explicit([[0, 1], [1, 1]]).named("X"), vector("y", 2, 1)
    ridge = Ridge(X, y)
    yield Step("Take two correlated columns.", definition(X), definition(y))
    first = entries(ridge.beta_hat)[0].named("β̂₁(λ)")
    yield Step(
        "Solve for every $λ$ at once.", worked(ridge.A), worked(ridge.beta_hat), evaluated(first)
    )
    path = [at(first, lam, k, f"β̂₁({k})") for k in range(4)]
    yield Step(
        "The first coefficient starts negative, is exactly $0$ at $λ = 1$, and then grows.",
        *map(evaluated, path),
        holds(path[0], "<", path[1], "<", path[2], "<", path[3]),
    )
    svd = Svd()
    weight = d / (d**2 + lam)
    yield Step(
        "The correct statement is about the coordinates along the singular vectors. Each is a "
        "fixed number times a weight that is positive and falls.",
        equal(svd.v.T * svd.beta_hat, weight * (svd.u.T * svd.y)),
        holds(weight, ">", 0),
        holds(derivative(weight, lam), "<", 0),
    )


@derives(
    "It is often said that the eigenvalues of $H$ lie strictly between $0$ and $1$. This is "
    "false whenever $X$ has more rows than its rank.",
)
def pitfall_hat_spectrum() -> Iterator[Step]:
    X, v = vector("X", 1, 1), vector("v", 1, -1)
    H = Ridge(X, zeros(sp.Integer(2))).H
    yield Step("Take two rows and one column.", definition(X), evaluated(H))
    yield Step(
        "A vector orthogonal to the column has the eigenvalue $0$.", definition(v), equal(H * v, 0)
    )
    svd = Svd()
    yield Step(
        "The same holds in general for any $y⊥$ orthogonal to the columns, and those vectors "
        "fill $n − rank X$ dimensions.",
        equal(svd.X.T * svd.y_perp, 0),
        equal(svd.H * svd.y_perp, svd.H.body * svd.y_perp, zeros(n.value)),
    )
    factor = d**2 / (d**2 + lam)
    yield Step(
        "Only the other eigenvalues lie strictly between. The correct range is $[0, 1)$.",
        equal(svd.H * svd.u, factor * svd.u),
        holds(0, "<", factor, "<", 1),
    )


@derives(
    "It is often said that the degrees of freedom fall from $p$ to $0$. They start from the rank "
    "of $X$, which may be less.",
)
def pitfall_df_start() -> Iterator[Step]:
    X = explicit([[1, 1]]).named("X")
    ridge = Ridge(X, number("y", 0))
    yield Step("Take one row and $p = 2$ columns.", definition(X), worked(ridge.A))
    df = trace(ridge.H.body).named("df(λ)")
    start = limit(df, lam, 0)
    yield Step(
        "The degrees of freedom start from $1$.",
        worked(df),
        holds(start, "=", simplified(start), "≠", number("p", 2)),
    )
    df = trace(Svd().H).named("df(λ)")
    yield Step(
        "In general there is one term for each of the $r = rank X$ positive singular values.",
        evaluated(df),
        evaluated(limit(df, lam, 0)),
    )


@derives(
    "It is often said that for a fixed $β$ the best $λ$ is $pσ²/‖β‖²$ at any design, by analogy "
    "with $σ²/τ²$. This is false: the direction of $β$ matters too.",
)
def pitfall_prior_optimum() -> Iterator[Step]:
    ds, noise_level = vector("d", 1, 2), number("σ", 1)
    weak, strong = vector("α", 1, 0), vector("α", 0, 1)
    claimed = number("p", 2) * noise_level**2 / norm2(weak).named("‖β‖²")
    yield Step(
        "Take two unequal singular values, and any $β$ of length $1$. The formula gives $2$.",
        definition(ds),
        definition(noise_level),
        evaluated(claimed),
    )
    mse = mse_curve(ds, weak, noise_level)
    slope = derivative(mse, lam).named("MSE′(λ)")
    yield Step(
        "Put the signal along the weak direction. The slope starts negative and has one positive "
        "root, so that root is the best $λ$. At $2$ the error is already rising.",
        definition(weak),
        definition(mse),
        evaluated(at(slope, lam, 0, "MSE′(0)")),
        evaluated(at(slope, lam, claimed, "MSE′(2)")),
        approximate_root(slope, lam, "λ*"),
    )
    mse = mse_curve(ds, strong, noise_level)
    slope = derivative(mse, lam).named("MSE′(λ)")
    yield Step(
        "Put it along the strong direction instead. At $2$ the error is still falling.",
        definition(strong),
        definition(mse),
        evaluated(at(slope, lam, claimed, "MSE′(2)")),
        evaluated(at(slope, lam, 3, "MSE′(3)")),
        approximate_root(slope, lam, "λ*"),
    )
    slope = derivative(mean_squared_error(Svd(full_rank=True)), lam).named("MSE′(λ)")
    yield Step(
        "In general each direction wants its own $λ$, and the best one is a compromise weighted "
        "by the $dⱼ$. The formula is right at an orthonormal design (see orthonormal-optimum), "
        "and $σ²/τ²$ is right on average over the prior (see bayes-risk).",
        evaluated(slope),
        evaluated(solution(summand(simplified(slope)), lam, name="λⱼ")),
    )


@derives(
    "It is often said that at an orthonormal design some $λ > 0$ minimises the mean squared "
    "error. This is false when $β = 0$.",
)
def pitfall_zero_signal() -> Iterator[Step]:
    X = matrix("X", n, p, Orthonormal)
    beta_hat = Ridge(X, eps).beta_hat
    mse = expectation(norm2(beta_hat), noise).named("MSE(λ)")
    yield Step(
        "With $β = 0$ the response is pure noise, and shrinking brings no bias.",
        equal(beta_hat, X.T * eps / (1 + lam)),
        worked(mse),
    )
    slope = derivative(mse, lam).named("MSE′(λ)")
    yield Step(
        "The error falls for ever, toward a value that it never reaches.",
        holds(slope, "=", simplified(slope), "<", 0),
        evaluated(limit(mse, lam, INFINITY)),
        holds(mse, ">", 0),
    )
    length = scalar("‖β‖", positive=True)
    beta = length * matrix("direction", p, 1, Orthonormal)
    mse = expectation(norm2(Ridge(X, X * beta + eps).beta_hat - beta), noise)
    best = solution(derivative(mse, lam), lam, name="λ*")
    yield Step(
        "The correct statement needs $β ≠ 0$ (see orthonormal-optimum). As the signal fades, the "
        "best $λ$ grows without bound.",
        evaluated(best),
        evaluated(limit(1 / best, length, 0)),
    )


@derives(
    "It is often assumed that with a fitted intercept the degrees of freedom are still "
    "$Σⱼ dⱼ²/(dⱼ² + λ)$. This is false: the intercept adds $1$.",
)
def pitfall_intercept_df() -> Iterator[Step]:
    x, penalty, one = vector("x", -1, 1), number("λ", 2), ones(sp.Integer(2))
    slope_part = x * x.T / (x.T * x + penalty)
    H = (one * one.T / number("n", 2) + slope_part).named("H")
    yield Step(
        "Take one centred column. The fit is the mean of $y$ plus a ridge slope (see intercept).",
        definition(x),
        definition(penalty),
        worked(H),
    )
    square = (x.T * x).named("d²")
    claimed = square / (square + penalty)
    yield Step(
        "Its trace is more than the formula says.",
        worked(square),
        holds(trace(H), "=", simplified(trace(H)), "≠", simplified(claimed), "=", claimed),
    )
    svd, one = Svd(), ones(n.value)
    H = (one * one.T / n + svd.H.named("H̃")).named("H")
    yield Step(
        "In general, let $H̃$ and the $dⱼ$ belong to the centred columns. The mean is not "
        "shrunk, so it counts in full.",
        definition(H),
        equal(trace(H), 1 + simplified(trace(svd.H))),
    )
    X, y = explicit([[1, 0, 0, 1], [0, 1, 0, 1], [0, 0, 2, 0]]).named("X"), vector("y", 1, 2, 4)
    data, rows = Centred(X, y), number("n", 3)
    H = Ridge(data.X, data.y).H.named("H̃")
    rss, df = norm2(data.y - H * data.y).named("RSS"), trace(H)
    yield Step(
        "The slip matters on wide data. As $λ$ goes to $0$ the fit passes through every point, "
        "yet the formula counts only $n − 1$ degrees of freedom.",
        definition(X),
        definition(y),
        evaluated(limit(rss, lam, 0)),
        evaluated(limit(df, lam, 0)),
    )
    yield Step(
        "So the wrong GCV tends to a perfect score and picks $λ = 0$. The right one does not "
        "tend to $0$.",
        evaluated(limit(rss / (rows * (1 - df / rows) ** 2), lam, 0)),
        evaluated(limit(rss / (rows * (1 - (1 + df) / rows) ** 2), lam, 0)),
    )


@derives(
    "Least-squares predictions do not depend on the units of a column, and it is often assumed "
    "that the same holds for ridge. It does not.",
)
def pitfall_scale_invariance() -> Iterator[Step]:
    x, y, penalty = vector("x", 2, 1), vector("y", 4, 1), number("λ", 5)
    before = Ridge(x, y, penalty).beta_hat
    yield Step(
        "Take two points and one predictor.",
        *map(definition, (x, y, penalty)),
        evaluated(before),
        evaluated(x * before),
    )
    doubled = (2 * x).named("x′")
    after = Ridge(doubled, y, penalty).beta_hat.named("β̂′")
    yield Step(
        "Double the column. The slope does not halve, so the predictions change.",
        worked(doubled),
        evaluated(after),
        holds(doubled * after, "=", simplified(doubled * after), "≠", x * before),
    )
    c, ridge = scalar("c", positive=True), Ridge()
    X, y = ridge.X, ridge.y
    scaled = ((c * X).T * (c * X).bracketed + c**2 * lam * ridge.I).inv * (c * X).T * y
    yield Step(
        "The predictions stay only if the penalty changes with the units: $cX$ needs $c²λ$. "
        "Standardising does this for each column.",
        equal(scaled, ridge.beta_hat / c),
    )


@derives(
    "The hat matrix of least squares is a projection, and that of ridge is often called one too. "
    "It is not.",
)
def pitfall_projection() -> Iterator[Step]:
    x, y, penalty = vector("x", 2, 1), vector("y", 4, 1), number("λ", 5)
    H = (x * x.T / (x.T * x + penalty)).named("H")
    yield Step("Take two points and one predictor.", *map(definition, (x, y, penalty)), worked(H))
    yield Step(
        "A projection would leave its own output alone. Here a second fit halves it again.",
        evaluated(H * y),
        evaluated(H**2 * y),
        holds(H**2, "=", H / 2, "≠", H),
    )
    svd = Svd()
    weight = lam * d**2 / (d**2 + lam) ** 2
    yield Step(
        "In general $H$ shrinks each direction and does not keep it. So $H² ≠ H$ unless $X = 0$.",
        equal(svd.H - svd.H**2, svd.outer_sum(svd.U, weight, svd.U)),
        holds(weight, ">", 0),
    )
