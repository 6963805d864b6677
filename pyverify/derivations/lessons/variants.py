"""Problems that are ridge in disguise."""

from collections.abc import Iterator

from pyverify.derivations.calculus import (
    INFINITY,
    derivative,
    evaluated,
    limit,
    simplified,
    summand,
    worked,
)
from pyverify.derivations.facts import assume, definition, equal, holds
from pyverify.derivations.lessons.estimator import solved
from pyverify.derivations.lessons.models import (
    Centred,
    Ridge,
    Svd,
    X,
    beta,
    d,
    lam,
    n,
    ones,
    p,
    take,
    y,
    z,
)
from pyverify.derivations.steps import Step, derives
from pyverify.derivations.terms import (
    Term,
    matrix,
    norm2,
    scalar,
    shape,
    sqrt,
    stack,
    zeros,
)


@derives(
    "We show that fitting an intercept $b$ with no penalty is the same as running ridge on "
    "centred data.",
)
def intercept() -> Iterator[Step]:
    data, one, b = Centred(X, y), ones(n.value), scalar("b")
    yield Step(
        "Subtract the means. Here $𝟏$ is the vector of $n$ ones.",
        definition(data.x_bar),
        definition(data.y_bar),
        definition(data.X),
        definition(data.y),
    )
    yield Step("Centred columns sum to $0$.", equal(data.X.T * one, 0), equal(one.T * data.y, 0))
    offset = data.y_bar - data.x_bar.T * beta - b
    residual = y - b * one - X * beta
    yield Step(
        "So the residual splits into a centred part and a constant, which are orthogonal.",
        equal(residual, data.y - data.X * beta + offset * one),
        equal(
            norm2(residual) + lam * norm2(beta),
            norm2(data.y - data.X * beta) + lam * norm2(beta) + n * offset**2,
        ),
    )
    ridge = Ridge(data.X, data.y)
    beta_hat = (ridge.A.body.inv * data.X.T * data.y).named("β̂")
    b_hat = (data.y_bar - data.x_bar.T * beta_hat).named("b̂")
    yield Step(
        "Only the last term holds $b$, and $b$ can always make it $0$. The rest is ridge on the "
        "centred data (see closed-form).",
        definition(beta_hat),
        definition(b_hat),
    )
    c, t = matrix("c", p), scalar("t")
    moved = Centred((X + one * c.T).named("X′"), (y + t * one).named("y′"), mark="′")
    yield Step(
        "Shift the columns by $c$ and the responses by $t$. Centring undoes both, so $β̂$ stays "
        "and only the intercept moves.",
        *map(definition, moved.raw),
        equal(moved.X, data.X),
        equal(moved.y, data.y),
        equal(moved.y_bar - moved.x_bar.T * beta_hat, b_hat + t - c.T * beta_hat),
    )
    x = matrix("x", p)
    yield Step(
        "The fit costs no more than $β = 0$ does, so $λ‖β̂‖² ≤ ‖ỹ‖²$. As $λ$ grows the slopes "
        "therefore vanish, and the prediction at any $x$ tends to $ȳ$.",
        evaluated(limit(norm2(data.y) / lam, lam, INFINITY)),
        equal(b_hat + x.T * beta_hat, data.y_bar + (x - data.x_bar).T * beta_hat),
    )


@intercept.example
def _(X: Term, y: Term, lam: Term) -> Iterator[Step]:
    yield take(X, y, lam)
    data, one = Centred(X, y), ones(shape(X)[0])
    yield Step("Centre the data.", *map(evaluated, (data.x_bar, data.y_bar, data.X, data.y)))
    ridge = Ridge(data.X, data.y, lam)
    b_hat = (data.y_bar - data.x_bar.T * ridge.beta_hat).named("b̂")
    yield Step(
        "Run ridge on the centred data, then recover the intercept.",
        worked(ridge.A),
        evaluated(ridge.A.inv),
        *map(worked, (ridge.beta_hat, b_hat)),
    )
    residual = (y - b_hat * one - X * ridge.beta_hat).named("r")
    yield Step(
        "Check it on the original data: the derivatives in $b$ and in $β$ are both $0$.",
        worked(residual),
        equal(one.T * residual, 0),
        equal(X.T * residual - lam * ridge.beta_hat, 0),
    )


@derives(
    "We show that the penalty $λ‖β − β₀‖²$ gives $β₀$ plus an ordinary ridge fit of what $β₀$ "
    "leaves unexplained.",
)
def shrink_to_target() -> Iterator[Step]:
    beta0, h = matrix("β₀", p), matrix("h", p)
    rest = (y - X * beta0).named("r")
    beta = (beta0 + h).named("β")
    yield Step(
        "Measure $β$ from the target, and let $r$ be the target's residual.",
        definition(beta),
        definition(rest),
    )
    yield Step(
        "In terms of $h$, the objective is ordinary ridge with the response $r$.",
        equal(
            norm2(y - X * beta) + lam * norm2(beta - beta0), norm2(rest - X * h) + lam * norm2(h)
        ),
    )
    A = Ridge().A
    best = (beta0 + A.inv * X.T * rest.body).named("β̂")
    yield Step(
        "Its only minimiser is $h = A⁻¹Xᵀr$ (see closed-form). Add the target back.",
        definition(A),
        definition(best),
    )
    yield Step(
        "Collect the terms in $β₀$. The answer blends the data with the target, and it solves "
        "the normal equations of the new objective.",
        equal(best, A.inv * (X.T * y + lam * beta0)),
        equal(X.T * (y - X * best), lam * (best - beta0)),
    )


@shrink_to_target.example
def _(X: Term, y: Term, beta0: Term, lam: Term) -> Iterator[Step]:
    yield take(X, y, beta0, lam)
    rest = (y - X * beta0).named("r")
    ridge = Ridge(X, rest, lam)
    h = ridge.beta_hat.body.named("h")
    yield Step(
        "Fit ridge to the target's residual.",
        worked(rest),
        worked(ridge.A),
        evaluated(ridge.A.inv),
        worked(h),
    )
    yield Step(
        "Add the target back. The blended formula agrees.",
        evaluated((beta0 + h).named("β̂"), beta0 + h, ridge.A.inv * (X.T * y + lam * beta0)),
    )


@derives(
    "We show that ridge is least squares with $p$ made-up rows, each of which says that one "
    "coefficient is $0$.",
)
def augmented_data() -> Iterator[Step]:
    ridge = Ridge()
    tall = stack(X, sqrt(lam) * ridge.I).named("Z")
    padded = stack(y, zeros(p.value)).named("w")
    yield Step("Put $√λ I$ under $X$, and zeros under $y$.", definition(tall), definition(padded))
    yield Step(
        "The new rows add the penalty to the sum of squares.",
        equal(
            norm2(padded - tall * beta),
            norm2(stack(y - X * beta, -sqrt(lam) * beta)),
            norm2(y - X * beta) + lam * norm2(beta),
        ),
    )
    yield Step(
        "Multiply block by block.",
        equal(tall.T * tall, ridge.A.body),
        equal(tall.T * padded, X.T * y),
    )
    yield Step(
        "So $Z$ has full column rank (see gram-posdef), and least squares on it is ridge.",
        equal((tall.T * tall).inv * tall.T * padded, ridge.A.body.inv * X.T * y, ridge.beta_hat),
    )


@augmented_data.example
def _(X: Term, y: Term, lam: Term) -> Iterator[Step]:
    yield take(X, y, lam)
    ridge = Ridge(X, y, lam)
    tall = stack(X, sqrt(lam) * ridge.I).named("Z")
    padded = stack(y, zeros(shape(X)[1])).named("w")
    yield Step("Add the made-up rows.", evaluated(tall), evaluated(padded))
    yield Step(
        "Least squares on them gives the ridge fit.",
        evaluated(tall.T * tall),
        evaluated(tall.T * padded),
        evaluated((tall.T * tall).inv),
        evaluated((tall.T * tall).inv * tall.T * padded, ridge.beta_hat),
    )


@derives(
    "We show that $β̂$ is the best fit in the ball of its own radius, and that each radius below "
    "that of least squares belongs to exactly one $λ$.",
)
def constrained_form() -> Iterator[Step]:
    beta_hat = Ridge().beta_hat
    gap = beta - beta_hat
    loss = norm2(y - X * beta) - norm2(y - X * beta_hat)
    squares = norm2(X * gap) + lam * norm2(gap)
    room = lam * (norm2(beta_hat) - norm2(beta))
    yield Step(
        "Complete the square (see closed-form), and move the penalties to the right.",
        equal(loss, squares + room),
    )
    inside = assume(norm2(beta_hat), "≥", norm2(beta))
    yield Step(
        "Inside the ball no term is negative, so no point there fits better than $β̂$.",
        inside,
        holds(loss, "=", squares + room, "≥", 0, given=[inside]),
    )
    svd = Svd()
    yield svd.fit_step()
    radius = norm2(svd.beta_hat)
    shortest = svd.outer_sum(svd.V, 1 / d, svd.U, svd.y).named("β⁺")
    yield Step(
        "So the squared radius is a continuous function of $λ$. It starts at that of $β⁺$, the "
        "shortest least-squares solution, and ends at $0$.",
        evaluated(radius),
        definition(shortest),
        evaluated(limit(radius, lam, 0), norm2(shortest)),
        evaluated(limit(radius, lam, INFINITY)),
    )
    slope = simplified(derivative(radius, lam))
    signal = assume(z, "≠", 0)
    yield Step(
        "No term ever rises, and if $β⁺ ≠ 0$ then some $zⱼ ≠ 0$ and its term falls strictly. So "
        "the radius passes through each value between $0$ and $‖β⁺‖$ exactly once.",
        holds(derivative(radius, lam), "=", slope, "≤", 0),
        signal,
        holds(summand(slope), "<", 0, given=[signal]),
        cites="the intermediate value theorem",
    )


@constrained_form.example
def _(X: Term, y: Term, lam: Term) -> Iterator[Step]:
    yield take(X, y, lam)
    ridge = Ridge(X, y, lam)
    yield solved(ridge)
    yield Step(
        "No point in the ball of this squared radius has a smaller sum of squares than this.",
        evaluated(norm2(ridge.beta_hat)),
        evaluated(norm2(y - X * ridge.beta_hat)),
    )
    yield Step(
        "The direction in which the fit improves fastest points straight out of the ball.",
        evaluated(X.T * (y - X * ridge.beta_hat), lam * ridge.beta_hat),
    )
