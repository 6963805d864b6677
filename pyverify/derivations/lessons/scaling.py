"""What happens to the fit when rows are weighted, or columns are turned and rescaled."""

from collections.abc import Iterator

import sympy as sp

from pyverify.derivations.calculus import evaluated, worked
from pyverify.derivations.facts import assume, definition, equal
from pyverify.derivations.lessons.estimator import solved
from pyverify.derivations.lessons.models import Centred, Ridge, X, beta, lam, n, ones, p, take, y
from pyverify.derivations.steps import Step, derives
from pyverify.derivations.terms import (
    Term,
    as_matrix,
    diagonal,
    identity,
    indexed,
    matrix,
    norm2,
    scalar,
    shape,
    sqrt,
    term,
)
from pyverify.errors import InputError
from pyverify.statements.algebra.letters import Orthonormal, Semidefinite


@derives(
    "Some rows deserve more trust than others. We multiply the squared error of each row by a "
    "weight, and show that this is ridge on rescaled rows."
)
def sample_weights() -> Iterator[Step]:
    w, I_p = indexed("w", nonnegative=True), identity(p.value)
    W, S = diagonal(w, n).named("W"), diagonal(sqrt(w), n).named("S")
    yield Step(
        "Put the weights on the diagonal of $W$, and their square roots on that of $S$. A "
        "product with $S$ on the left scales each row.",
        definition(W),
        definition(S),
        equal(S.T * S, W),
    )
    residual = y - X * beta
    yield Step(
        "The weighted sum of squares is the plain one for the scaled rows $SX$ and $Sy$.",
        equal(residual.T * W * residual, norm2(S * y - S * X * beta)),
    )
    scaled = S * X
    yield Step(
        "So the only minimiser is the ridge fit of those rows (see closed-form).",
        equal(
            (scaled.T * scaled + lam * I_p).inv * scaled.T * S * y,
            (X.T * W * X + lam * I_p).inv * X.T * W * y,
        ),
    )
    weight, e = scalar("w", nonnegative=True), scalar("e")
    yield Step(
        "A row with the error $e$ adds $we²$ to the objective. To raise its weight by $1$ is "
        "to add a copy of the row, and at the weight $0$ it adds nothing.",
        equal((weight + 1) * e**2, weight * e**2 + e**2),
    )
    W, one, b = matrix("W", n, n, Semidefinite), matrix("𝟏", n), scalar("b")
    mass = scalar("Σw", positive=True)
    weighed = assume(one.T * W * one, "=", mass)
    x_bar, y_bar = (X.T * W * one / mass).named("x̄"), (one.T * W * y / mass).named("ȳ")
    yield Step(
        "With an intercept $b$, the derivative in $b$ is $0$ when the weighted residuals add up "
        "to $0$. That gives $b = ȳ − x̄ᵀβ$ as before (see intercept), now with weighted means.",
        weighed,
        definition(x_bar),
        definition(y_bar),
        equal(
            one.T * W * (y - b * one - X * beta),
            (y_bar - x_bar.T * beta - b) * mass,
            given=[weighed],
        ),
    )


@sample_weights.example
def _(X: Term, y: Term, lam: Term) -> Iterator[Step]:
    yield take(X, y, lam)
    rows, columns = shape(X)
    W = term(sp.ImmutableMatrix(sp.diag(2, *[1] * (rows - 1)))).named("W")
    A = (X.T * W * X + lam * identity(columns)).named("A")
    beta_hat = (A.inv * X.T * W * y).named("β̂")
    yield Step(
        "Give the first row the weight $2$.",
        definition(W),
        worked(A),
        evaluated(A.inv),
        evaluated(X.T * W * y),
        worked(beta_hat),
    )
    Z, t = (term(as_matrix(data)[[0, *range(rows)], :]) for data in (X, y))
    Z, t = Z.named("Z"), t.named("t")
    yield Step(
        "Write that row twice instead, with no weights. The equations are the same.",
        definition(Z),
        definition(t),
        evaluated(Z.T * Z + lam * identity(columns), A),
        evaluated(Z.T * t),
    )


@derives(
    "We change the data in four ways, and find the new fit each time. It is enough to check "
    "that a guess solves the new normal equations, since they have one solution."
)
def equivariance() -> Iterator[Step]:
    ridge = Ridge()
    A, beta_hat, I_p = ridge.A, ridge.beta_hat, ridge.I
    c, other = scalar("c"), matrix("y′", n)
    yield Step(
        "The fit is a fixed matrix times $y$ (see closed-form), so it is linear in $y$.",
        equal(A.inv * X.T * (c * y + other), c * beta_hat + A.inv * X.T * other),
    )
    P = matrix("P", n, n, Orthonormal)
    yield Step(
        "To reorder the rows is to multiply by a matrix $P$ with $PᵀP = I$. That changes "
        "neither side of the normal equations.",
        equal((P * X).T * P * X, X.T * X),
        equal((P * X).T * P * y, X.T * y),
    )
    Q = matrix("Q", p, p, Orthonormal)
    square = assume(Q * Q.T, "=", I_p)
    turned = X * Q
    yield Step(
        "Turn the columns by an orthogonal matrix $Q$, which is one with $QᵀQ = QQᵀ = I$. The "
        "new fit is $Qᵀβ̂$, and the fitted values do not move.",
        square,
        equal((turned.T * turned + lam * I_p) * Q.T * beta_hat, turned.T * y, given=[square]),
        equal(turned * Q.T * beta_hat, X * beta_hat, given=[square]),
    )
    nonzero = assume(c, "≠", 0)
    yield Step(
        "Multiply $X$ by $c$ and $λ$ by $c²$. The new fit is $β̂/c$.",
        nonzero,
        equal(
            ((c * X).T * (c * X).bracketed + c**2 * lam * I_p) * (beta_hat / c),
            (c * X).T * y,
            given=[nonzero],
        ),
    )


@equivariance.example
def _(X: Term, y: Term, lam: Term) -> Iterator[Step]:
    yield take(X, y, lam)
    ridge = Ridge(X, y, lam)
    yield solved(ridge)
    Z = (2 * X).named("Z")
    B = (Z.T * Z + 4 * lam * ridge.I).named("B")
    yield Step(
        "Double $X$ and multiply $λ$ by $4$. The coefficients are halved.",
        worked(Z),
        worked(B),
        evaluated(B.inv),
        evaluated(B.inv * Z.T * y, ridge.beta_hat / 2),
    )


@derives(
    "The penalty treats all coefficients alike, but a column in metres needs a coefficient "
    "1000 times that of the column in millimetres. We show that standardising mends this."
)
def standardisation() -> Iterator[Step]:
    x, one, c, t = matrix("x", n), ones(n.value), scalar("c"), scalar("t")

    def centred(column: Term) -> Term:
        return column - one.T * column / n * one

    x_tilde = centred(x).named("x̃")
    yield Step(
        "To standardise a column $x$, subtract its mean, and divide by its standard deviation "
        "$s$, where $s² = ‖x̃‖²/n$.",
        definition(x_tilde),
    )
    moved = (c * x + t * one).named("x′")
    yield Step(
        "A change of units multiplies the column by some $c ≠ 0$ and adds some $t$. Centring "
        "removes $t$, and the standard deviation becomes $|c|s$.",
        definition(moved),
        equal(centred(moved), c * x_tilde),
        equal(norm2(c * x_tilde) / n, c**2 * (norm2(x_tilde) / n)),
    )
    s, nonzero = scalar("s", positive=True), assume(c, "≠", 0)
    yield Step(
        "So the standardised column changes at most its sign, at old and new rows alike. That "
        "is an orthogonal change of the columns, which moves no prediction (see equivariance).",
        nonzero,
        equal(c * x_tilde / (abs(c) * s), c / abs(c) * (x_tilde / s), given=[nonzero]),
        equal((c / abs(c)) ** 2, 1, given=[nonzero]),
    )
    e, beta_hat = matrix("e", p), Ridge().beta_hat
    empty = assume(X * e, "=", 0)
    yield Step(
        "A constant column becomes $0$, and is not divided. Let the vector $e$ pick it out. By "
        "the normal equations, its coefficient $eᵀβ̂$ is $0$.",
        equal(centred(t * one), 0),
        equal(lam * e.T * beta_hat, (X * e).T * (y - X * beta_hat)),
        empty,
        equal((X * e).T * (y - X * beta_hat), 0, given=[empty]),
    )


@standardisation.example
def _(X: Term, y: Term, lam: Term) -> Iterator[Step]:
    yield take(X, y, lam)
    data = Centred(X, y)
    variances = (as_matrix(data.X.T * data.X) / shape(X)[0]).diagonal()
    if 0 in variances:
        raise InputError("X must have no constant column, whose standard deviation is 0")
    S = term(sp.ImmutableMatrix(sp.diag(*variances))).named("S")
    yield Step(
        "Centre the data, and put the variances $s²$ of the columns on the diagonal of $S$.",
        evaluated(data.X),
        evaluated(data.y),
        definition(S),
    )
    B = (data.X.T * data.X + lam * S).named("B")
    beta_hat = (B.inv * data.X.T * data.y).named("β̂")
    yield Step(
        "To divide a column by $s$ is to multiply its penalty by $s²$, which spares us square "
        "roots. These are the coefficients in the original units.",
        worked(B),
        evaluated(B.inv),
        worked(beta_hat),
    )
    yield Step(
        "Ten times $X$ has a hundred times the $B$, and the same centred predictions.",
        evaluated(10 * data.X * (100 * B).inv * (10 * data.X).T * data.y, data.X * beta_hat),
    )
