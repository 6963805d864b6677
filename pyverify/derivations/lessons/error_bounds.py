"""How far given coefficients are from the exact fit."""

from collections.abc import Iterator

import sympy as sp

from pyverify.derivations.calculus import compared, evaluated, worked
from pyverify.derivations.facts import assume, definition, equal, holds
from pyverify.derivations.lessons.estimator import solved
from pyverify.derivations.lessons.models import Ridge, X, beta, lam, n, p, take, y
from pyverify.derivations.steps import Step, derives
from pyverify.derivations.terms import (
    Term,
    applied,
    as_matrix,
    explicit,
    matrix,
    norm2,
    scalar,
    shape,
    term,
)
from pyverify.errors import InputError

mu = scalar("μ", positive=True)


def defect(ridge: Ridge, beta: Term) -> Term:
    return applied("g", beta, ridge.X.T * (ridge.y - ridge.X * beta) - ridge.lam * beta)


def to_places(vector: Term, places: int) -> Term:
    scale = 10**places
    return term(as_matrix(vector).applyfunc(lambda v: sp.floor(v * scale + sp.S.Half) / scale))


def penalised(X: Term, y: Term, lam: Term) -> Ridge:
    if lam.value == 0:
        raise InputError("lam must be positive, as this example divides by it")
    return Ridge(X, y, lam)


@derives(
    "A program gives us coefficients $β$ with rounding errors. We bound their distance from "
    "the exact fit $β̂$, which we do not know, by something that we can compute."
)
def residual_bound() -> Iterator[Step]:
    ridge = Ridge()
    A, g = ridge.A, defect(ridge, beta)
    yield Step(
        "Put $β$ into the normal equations. Since $Xᵀy = Aβ̂$, what is left over is $A$ times "
        "the error.",
        definition(g),
        equal(g, X.T * y - A * beta, A * (ridge.beta_hat - beta)),
    )
    e, S = matrix("e", p), (A - mu * ridge.I).named("S")
    parts = norm2(S * e) + 2 * mu * (e.T * S * e) + mu**2 * norm2(e)
    yield Step(
        "Call the error $e$. Split $A$ into $S + μI$, and multiply out.",
        definition(S),
        equal(norm2(A * e), parts),
    )
    semidefinite = assume(e.T * S * e, "≥", 0)
    yield Step(
        "If $S$ is positive semidefinite, the first two terms are not negative. Take square "
        "roots and divide by $μ$.",
        semidefinite,
        holds(parts, "≥", mu**2 * norm2(e), given=[semidefinite]),
    )
    yield Step(
        "The choice $μ = λ$ always works. A larger $μ$ gives a tighter bound.",
        holds(e.T * (A - lam * ridge.I) * e, "=", norm2(X * e), "≥", 0),
    )


@residual_bound.example
def _(X: Term, y: Term, lam: Term) -> Iterator[Step]:
    yield take(X, y, lam)
    ridge = penalised(X, y, lam)
    yield solved(ridge)
    near = to_places(ridge.beta_hat, 1).named("β")
    g = defect(ridge, near)
    yield Step("Round the fit to one decimal place.", definition(near), worked(g))
    error, bound = norm2(near - ridge.beta_hat), norm2(g) / lam**2
    yield Step(
        "Compare the squared error with its bound for $μ = λ$.",
        evaluated(error),
        evaluated(bound),
        compared(error, bound),
    )


@derives(
    "The residual's bound can be far too large, and it has no lower side. We mend both with a "
    "rough correction $δ$, which need not be trusted."
)
def error_enclosure() -> Iterator[Step]:
    ridge, delta = Ridge(), matrix("δ", p)
    A, beta_hat = ridge.A, ridge.beta_hat
    e = (beta_hat - (beta + delta)).named("e")
    yield Step(
        "Let $e$ be the error that is left after the correction. Then $‖e‖ ≤ ρ$, by the bound "
        "at the point $β + δ$ (see residual-bound).",
        definition(e),
        equal(defect(ridge, beta + delta), A * e),
    )
    yield Step(
        "The error of $β$ is $δ + e$. So its length differs from that of $δ$ by at most $‖e‖$.",
        equal(beta_hat - beta, delta + e),
        cites="the triangle inequality",
    )
    entry, rest = scalar("eⱼ"), scalar("s", nonnegative=True)
    yield Step(
        "No entry of $e$ is larger than its length, since the squares of the other entries add "
        "up to some $s ≥ 0$. So each entry of the error is within $ρ$ of that of $δ$.",
        holds(entry**2, "≤", entry**2 + rest),
    )
    best = (A.inv * defect(ridge, beta)).named("δ")
    yield Step(
        "This $δ$ would give $ρ = 0$. Computed in floating point, it gives a tiny $ρ$.",
        definition(best),
        equal(defect(ridge, beta + best), 0),
    )


@error_enclosure.example
def _(X: Term, y: Term, lam: Term) -> Iterator[Step]:
    yield take(X, y, lam)
    ridge = penalised(X, y, lam)
    yield solved(ridge)
    near = to_places(ridge.beta_hat, 0).named("β")
    delta = to_places(ridge.beta_hat - near, 2).named("δ")
    g = defect(ridge, near + delta)
    yield Step(
        "Round the fit to whole numbers, and take a correction with two decimal places.",
        definition(near),
        definition(delta),
        worked(g),
    )
    missed, radius = norm2(ridge.beta_hat - near - delta), (norm2(g) / lam**2).named("ρ²")
    yield Step(
        "With $μ = λ$, the error of $β$ is within $ρ$ of $δ$.",
        worked(radius),
        evaluated(missed),
        compared(missed, radius),
    )


@derives(
    "Data are rounded and measured with error. We bound how far a change in them can move the "
    "fit. A prime marks the changed data."
)
def perturbation() -> Iterator[Step]:
    ridge, dX, dy = Ridge(), matrix("ΔX", n, p), matrix("Δy", n)
    beta_hat = ridge.beta_hat
    X_new, y_new = (X + dX).named("X′"), (y + dy).named("y′")
    A_new = (X_new.T * X_new + lam * ridge.I).named("A′")
    a, s = (dX.T * (y - X * beta_hat)).named("a"), (dy - dX * beta_hat).named("s")
    yield Step(
        "Name the changed data, and the two vectors in the bound.",
        *map(definition, (X_new, y_new, A_new, a, s)),
    )
    yield Step(
        "Put the old fit into the new normal equations. What is left over is $A′$ times the "
        "move (see residual-bound), so the move is $(A′)⁻¹a + (A′)⁻¹(X′)ᵀs$.",
        equal(X_new.T * y_new - A_new * beta_hat, a + X_new.T * s),
    )
    Z, s = matrix("X′", n, p), matrix("s", n)
    A_new = (Z.T * Z + lam * ridge.I).named("A′")
    h = (A_new.inv * Z.T * s).named("h")
    yield Step(
        "The first part is no longer than $‖a‖/μ$, as in that lesson. The second part, $h$, is "
        "the ridge fit of $s$, so we can do better.",
        definition(h),
        holds(norm2(s) - h.T * A_new * h, "=", norm2(s - Z * h) + lam * norm2(h), "≥", 0),
    )
    semidefinite = assume(h.T * A_new * h, "≥", mu * norm2(h))
    yield Step(
        "By the choice of $μ$, this gives $μ‖h‖² ≤ ‖s‖²$. Add the lengths of the two parts.",
        semidefinite,
        cites="the triangle inequality",
    )


@perturbation.example
def _(X: Term, y: Term, lam: Term) -> Iterator[Step]:
    yield take(X, y, lam)
    ridge = penalised(X, y, lam)
    yield solved(ridge)
    dy = explicit([1, *[0] * (shape(y)[0] - 1)]).named("Δy")
    move = (ridge.A.inv * X.T * dy).named("h")
    bound = norm2(dy) / lam
    yield Step(
        "Add $1$ to the first response, and keep $X$. Compare the square of the move $h$ with "
        "its bound for $μ = λ$.",
        definition(dy),
        worked(move),
        evaluated(norm2(move)),
        evaluated(bound),
        compared(norm2(move), bound),
    )
