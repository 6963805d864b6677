"""The ridge estimator: why it exists, what it minimises, and its two closed forms."""

from collections.abc import Iterator

from pyverify.derivations.calculus import at, derivative, evaluated, simplified, solution, worked
from pyverify.derivations.facts import assume, definition, equal, holds
from pyverify.derivations.lessons.models import Ridge, X, beta, lam, n, p, take, y
from pyverify.derivations.steps import Step, derives
from pyverify.derivations.terms import (
    Term,
    applied,
    as_matrix,
    determinant,
    explicit,
    identity,
    matrix,
    norm2,
    scalar,
    shape,
    term,
    zeros,
)
from pyverify.errors import InputError
from pyverify.statements.writing import notation


def solved(ridge: Ridge) -> Step:
    """The fit in numbers."""
    return Step(
        "Form the normal equations $Aβ = Xᵀy$, invert $A$, and multiply.",
        worked(ridge.A),
        evaluated(ridge.X.T * ridge.y),
        evaluated(ridge.A.inv),
        worked(ridge.beta_hat),
    )


@derives(
    "With several columns, the divisor $Σx² + λ$ of one predictor (see one-predictor) becomes the "
    "matrix $A = XᵀX + λI$. We show that we can always divide by it.",
)
def gram_posdef() -> Iterator[Step]:
    A = Ridge().A
    yield Step("The matrix is symmetric.", definition(A), equal(A.T, A))
    v = matrix("v", p)
    nonzero = assume(v, "≠", 0)
    yield Step(
        "A symmetric matrix is called positive definite if $vᵀAv > 0$ for every vector $v ≠ 0$. "
        "Here that number is a sum of two squares, and the second is positive. In particular "
        "$Av ≠ 0$, so $A$ has an inverse.",
        nonzero,
        holds(v.T * A * v, "=", norm2(X * v) + lam * norm2(v), ">", 0, given=[nonzero]),
    )
    mu = scalar("μ")
    yield Step(
        "An eigenvector is a $v ≠ 0$ that a matrix merely multiplies by a number $μ$, its "
        "eigenvalue. Adding $λI$ keeps every eigenvector and adds $λ$ to its eigenvalue, since "
        "one side below is $0$ exactly when the other is.",
        equal(A * v - (mu + lam) * v, X.T * X * v - mu * v),
    )
    largest, smallest = scalar("μ₁", nonnegative=True), scalar("μₚ", nonnegative=True)
    kappa = ((largest + lam) / (smallest + lam)).named("κ(λ)")
    yield Step(
        "The condition number says how much solving with $A$ can magnify a relative error. It "
        "is the largest eigenvalue over the smallest. Let $μ₁$ and $μₚ$ be those of $XᵀX$. "
        "Neither is negative, as $vᵀXᵀXv = ‖Xv‖²$.",
        definition(kappa),
    )
    ordered = assume(largest, "≥", smallest)
    slope = derivative(kappa, lam).named("κ′(λ)")
    yield Step(
        "Differentiate. The condition number never rises.",
        ordered,
        holds(slope, "=", simplified(slope), "≤", 0, given=[ordered]),
    )


@gram_posdef.example
def _(X: Term, lam: Term) -> Iterator[Step]:
    yield take(X, lam)
    A = Ridge(X, zeros(shape(X)[0]), lam).A
    yield Step("Add $λ$ along the diagonal.", evaluated(X.T * X), worked(A))
    corners = [as_matrix(A)[:k, :k] for k in range(1, shape(A)[0] + 1)]
    minors = [determinant(term(c).named(f"A{notation.subscript(str(c.rows))}")) for c in corners]
    yield Step(
        "Let $Aₖ$ be the top left $k × k$ corner. Every one has a positive determinant, so $A$ "
        "is positive definite.",
        *(holds(minor, "=", simplified(minor), ">", 0) for minor in minors),
        cites="Sylvester's criterion",
    )
    yield Step("So it has an inverse.", evaluated(A.inv))


@derives(
    "For any $λ ≥ 0$, we show that $β$ minimises the ridge objective exactly when $Aβ = Xᵀy$.",
)
def normal_equations() -> Iterator[Step]:
    lam = scalar("λ", nonnegative=True)
    ridge = Ridge(lam=lam)
    A, J = ridge.A, ridge.J
    g = (A * beta - X.T * y).named("g")
    yield Step(
        "Write down the objective, and let $g$ be the amount by which $β$ misses the equations.",
        definition(J(beta)),
        definition(A),
        definition(g),
    )
    h = matrix("h", p)
    change = J(beta + h) - J(beta)
    yield Step(
        "Move $β$ by any $h$ and multiply out. The linear part shows that the gradient is $2g$.",
        equal(change, 2 * h.T * g + norm2(X * h) + lam * norm2(h)),
    )
    stationary = assume(A * beta, "=", X.T * y)
    yield Step(
        "If the equations hold, only squares are left. No move lowers $J$, so $β$ is a minimiser.",
        stationary,
        holds(change, "=", norm2(X * h) + lam * norm2(h), "≥", 0, given=[stationary]),
    )
    t = scalar("t")
    along = J(beta - t * g).named("f(t)")
    missed = assume(g, "≠", 0)
    yield Step(
        "If they fail, walk against $g$. At first $J$ falls, so $β$ is not a minimiser.",
        missed,
        definition(along),
        holds(at(derivative(along, t), t, 0, "f′(0)"), "=", -2 * norm2(g), "<", 0, given=[missed]),
    )


@normal_equations.example
def _(X: Term, y: Term, lam: Term) -> Iterator[Step]:
    yield take(X, y, lam)
    ridge = Ridge(X, y, lam)
    yield solved(ridge)
    residual = (y - X * ridge.beta_hat).named("r")
    yield Step(
        "Read another way, each column's correlation with the residual is $λ$ times its "
        "coefficient.",
        worked(residual),
        evaluated(X.T * residual, lam * ridge.beta_hat),
    )


@derives(
    "For any $X$ and any $λ > 0$, we complete the square to show that $β̂ = A⁻¹Xᵀy$ is the only "
    "minimiser of the ridge objective.",
)
def closed_form() -> Iterator[Step]:
    ridge = Ridge()
    A, J, beta_hat = ridge.A, ridge.J, ridge.beta_hat
    yield Step(
        "Write down the objective and the candidate. The inverse exists (see gram-posdef).",
        definition(J(beta)),
        definition(A),
        definition(beta_hat),
    )
    yield Step(
        "Multiply out, and use $Xᵀy = Aβ̂$.",
        equal(
            J(beta),
            beta.T * A * beta - 2 * beta.T * X.T * y + y.T * y,
            beta.T * A * beta - 2 * beta.T * A * beta_hat + y.T * y,
        ),
    )
    gap = beta - beta_hat
    squares = norm2(X * gap) + lam * norm2(gap)
    yield Step(
        "Subtract the same formula at $β̂$. What is left is a complete square.",
        equal(J(beta) - J(beta_hat), gap.T * A * gap, squares),
    )
    elsewhere = assume(gap, "≠", 0)
    yield Step(
        "Away from $β̂$ the last term is positive, so $β̂$ is the only minimiser.",
        elsewhere,
        holds(J(beta) - J(beta_hat), "=", squares, ">", 0, given=[elsewhere]),
    )
    a, b = matrix("a", p), matrix("b", p)
    s, t = scalar("s", positive=True), scalar("t", positive=True)
    mixture = assume(s, "=", 1 - t)
    apart = assume(a - b, "≠", 0)
    sag = s * t * (norm2(X * (a - b)) + lam * norm2(a - b))
    yield Step(
        "The same square measures how far a chord lies above the graph. With weights "
        "$s, t > 0$ it is positive, so $J$ is strictly convex.",
        mixture,
        apart,
        holds(s * J(a) + t * J(b) - J(s * a + t * b), "=", sag, ">", 0, given=[mixture, apart]),
    )


@closed_form.example
def _(X: Term, y: Term, lam: Term) -> Iterator[Step]:
    yield take(X, y, lam)
    ridge = Ridge(X, y, lam)
    J, beta_hat = ridge.J, ridge.beta_hat
    yield solved(ridge)
    yield Step("This is the least value of the objective.", worked(J(beta_hat)))
    yield Step(
        "Any other point costs more, by the two squares. Try $β = 0$.",
        evaluated(J(zeros(shape(X)[1])) - J(beta_hat), norm2(X * beta_hat) + lam * norm2(beta_hat)),
    )


@derives(
    "For any $X$ and any $λ > 0$, we trade the $p × p$ inverse in ridge for an $n × n$ one. "
    "That is far smaller when there are more columns than rows.",
)
def push_through() -> Iterator[Step]:
    ridge, I_n = Ridge(), identity(n.value)
    A, K = ridge.A, (X * X.T).named("K")
    B = (K + lam * I_n).named("B")
    yield Step(
        "Both $A$ and $B$ are invertible, as $B$ is the ridge matrix of $Xᵀ$ (see gram-posdef).",
        definition(A),
        definition(K),
        definition(B),
    )
    yield Step(
        "One expression factors in two ways, which pushes $Xᵀ$ through.",
        equal(X.T * B, X.T * X * X.T + lam * X.T, A * X.T),
    )
    pushed = equal(A.inv * X.T, X.T * B.inv)
    yield Step("Multiply by $A⁻¹$ on the left and by $B⁻¹$ on the right.", pushed)
    yield Step(
        "So the fitted values need only $K$, the inner products of the rows.",
        equal(X * ridge.beta_hat, X * A.inv * X.T * y, K * B.body.inv * y, given=[pushed]),
    )


@push_through.example
def _(X: Term, y: Term, lam: Term) -> Iterator[Step]:
    yield take(X, y, lam)
    ridge = Ridge(X, y, lam)
    yield solved(ridge)
    K = (X * X.T).named("K")
    dual = ((K + lam * identity(shape(X)[0])).inv * y).named("a")
    yield Step(
        "Now solve the $n × n$ system instead.",
        worked(K),
        evaluated((K + lam * identity(shape(X)[0])).inv),
        worked(dual),
    )
    yield Step(
        "Both routes give the same coefficients and fitted values.",
        evaluated(X.T * dual, ridge.beta_hat),
        evaluated(K * dual, X * ridge.beta_hat),
    )


@derives(
    "With a single column $x ≠ 0$, we show that ridge multiplies the least-squares slope by a "
    "factor between $0$ and $1$.",
)
def one_predictor() -> Iterator[Step]:
    x, b = matrix("x", n), scalar("β")
    xx, xy, yy = scalar("Σx²", positive=True), scalar("Σxy"), scalar("Σy²")
    sums = [assume(x.T * x, "=", xx), assume(x.T * y, "=", xy), assume(y.T * y, "=", yy)]
    yield Step("Name three sums over the rows. They are all that we need of the data.", *sums)
    J = applied("J", b, norm2(y - b * x) + lam * b**2)
    parabola = (xx + lam) * b**2 - 2 * b * xy + yy
    yield Step("The objective is a parabola in $β$.", equal(J, J.body, parabola, given=sums))
    slope = derivative(parabola, b).named("J′(β)")
    beta_hat = solution(slope, b, name="β̂")
    yield Step(
        "It opens upward, so it is least where its slope is $0$.",
        equal(slope, 2 * (xx + lam) * b - 2 * xy),
        equal(beta_hat, xy / (xx + lam)),
    )
    factor = xx / (xx + lam)
    yield Step(
        "Take out the least-squares slope, which is the case $λ = 0$. The rest is the shrinkage.",
        equal(beta_hat, xy / xx * factor),
        holds(0, "<", factor, "<", 1),
    )
    x, responses = explicit([2, 1]).named("x"), explicit([4, 1]).named("y")
    path = (x.T * responses / (x.T * x + lam)).named("β̂(λ)")
    yield Step("Try it on two points.", definition(x), definition(responses), evaluated(path))
    yield Step(
        "The slope shrinks toward $0$, and is halved when $λ = Σx² = 5$.",
        *(evaluated(at(path, lam, k, f"β̂({k})")) for k in (0, 1, 5, 20)),
    )


@one_predictor.example
def _(X: Term, y: Term, lam: Term) -> Iterator[Step]:
    if shape(X)[1] != 1 or as_matrix(X).is_zero_matrix:
        raise InputError("X must be a single column that is not 0")
    yield take(X, y, lam)
    xx, xy = (X.T * X).named("Σx²"), (X.T * y).named("Σxy")
    yield Step("Form the sums.", evaluated(xx), evaluated(xy))
    yield Step(
        "Multiply the least-squares slope by the shrinkage factor.",
        evaluated(
            Ridge(X, y, lam).beta_hat,
            xy / xx * (xx / (xx + lam)),
            simplified(xy / xx) * simplified(xx / (xx + lam)),
        ),
    )
