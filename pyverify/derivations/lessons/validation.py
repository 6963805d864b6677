"""Estimates of the test error, by which λ is chosen."""

from collections.abc import Iterator

import sympy as sp

from pyverify.derivations.calculus import evaluated, expectation, solution, worked
from pyverify.derivations.facts import assume, definition, equal
from pyverify.derivations.lessons.estimator import solved
from pyverify.derivations.lessons.models import Ridge, X, beta, eps, lam, n, p, sigma, take, y
from pyverify.derivations.steps import Step, lesson
from pyverify.derivations.terms import (
    Term,
    as_matrix,
    entries,
    explicit,
    identity,
    indexed,
    matrix,
    norm2,
    scalar,
    shape,
    term,
    total,
    trace,
    zeros,
)
from pyverify.errors import InputError
from pyverify.statements.algebra.letters import Semidefinite
from pyverify.statements.writing.notation import subscript


def leverages(ridge: Ridge) -> Term:
    """The diagonal of the hat matrix, for an example that leaves rows out."""
    diagonal = list(as_matrix(ridge.H).diagonal())
    if len(diagonal) < 2 or 1 in diagonal:
        raise InputError("leaving a row out needs at least two rows, and here also lam > 0")
    return explicit(diagonal).named("diag H")


def residuals_step(ridge: Ridge) -> Step:
    return Step(
        "Find the residuals and the leverages.",
        worked((ridge.y - ridge.X * ridge.beta_hat).named("r")),
        evaluated(leverages(ridge)),
    )


def left_out(ridge: Ridge) -> list[Term]:
    """Each residual divided by one minus its leverage."""
    pairs = zip(entries(ridge.y - ridge.X * ridge.beta_hat), entries(leverages(ridge)), strict=True)
    return [(r / (1 - h)).named(f"e{subscript(str(k))}") for k, (r, h) in enumerate(pairs, 1)]


@lesson(
    "The optimism of the training error",
    "Fit to $y = Xβ + ε$ and test on $y′ = Xβ + ε′$ at the same rows. The two noises are "
    "uncorrelated, each with mean $0$ and covariance $σ²I$. We find by how much the training "
    "error flatters the fit.",
)
def optimism() -> Iterator[Step]:
    H, I_n, fresh = matrix("H", n, n), identity(n.value), matrix("ε′", n)
    noise = {eps: sigma**2, fresh: sigma**2}
    y, y_new = (X * beta + eps).named("y"), (X * beta + fresh).named("y′")
    bias = ((I_n - H) * X * beta).named("m")
    yield Step(
        "All we need of ridge is that its fit is $Hy$ for a fixed $H$, so an intercept is "
        "covered too. Both residuals have the same mean $m$.",
        definition(bias),
        equal(y - H * y, bias + (I_n - H) * eps),
        equal(y_new - H * y, bias + fresh - H * eps),
    )
    spread = sigma**2 * trace(H.T * H)
    yield Step(
        "For any fixed matrix, the mean square of its product with the noise is a trace.",
        equal(expectation(norm2(H * eps), noise), spread),
    )
    test = expectation(norm2(y_new - H * y), noise)
    yield Step(
        "On fresh responses the two noises are uncorrelated, so their mean squares add.",
        equal(test, norm2(bias) + n * sigma**2 + spread),
    )
    training = expectation(norm2(y - H * y), noise)
    yield Step(
        "In training the same noise is in the response and in the fit, which leaves a cross term.",
        equal(
            training,
            norm2(bias) + sigma**2 * trace((I_n - H).T * (I_n - H)),
            norm2(bias) + n * sigma**2 + spread - 2 * sigma**2 * trace(H),
        ),
    )
    yield Step(
        "Subtract and divide by $n$. Each degree of freedom costs $2σ²/n$.",
        equal(test / n, training / n + 2 * sigma**2 * trace(H) / n),
    )


@optimism.example
def _(X: Term, sigma: Term, lam: Term) -> Iterator[Step]:
    yield take(X, sigma, lam)
    H, rows = Ridge(X, zeros(shape(X)[0]), lam).H, term(shape(X)[0]).named("n")
    yield Step("Find the degrees of freedom.", worked(H), evaluated(trace(H)))
    yield Step(
        "On average, the test error exceeds the training error by this much.",
        evaluated(2 * sigma**2 * trace(H) / rows),
    )


@lesson(
    "Leave-one-out without refitting",
    "We find the residual of row $i$ in a fit that never saw it, from the full fit alone.",
)
def leave_one_out() -> Iterator[Step]:
    ridge = Ridge()
    A, beta_hat = ridge.A, ridge.beta_hat
    x, y_i, without = matrix("xᵢ", p), scalar("yᵢ"), matrix("β₋ᵢ", p)
    refit = assume((A - x * x.T) * without, "=", X.T * y - y_i * x)
    e = (y_i - x.T * without).named("eᵢ")
    yield Step(
        "Let $β₋ᵢ$ be the fit without row $i$. Its normal equations are the full ones less that "
        "row's share. We want its residual on row $i$.",
        refit,
        definition(e),
    )
    yield Step(
        "Gather the terms in $xᵢ$, and multiply by $A⁻¹$. Dropping the row moves the fit along "
        "$A⁻¹xᵢ$.",
        equal(A * without, X.T * y - e * x, given=[refit]),
        equal(without, beta_hat - e * A.inv * x, given=[refit]),
    )
    h, fitted = (x.T * A.inv * x).named("Hᵢᵢ"), (x.T * beta_hat).named("ŷᵢ")
    e = scalar("eᵢ")
    yield Step(
        "Predict row $i$ with it. The left side is $eᵢ$, which now appears on both sides.",
        definition(fitted),
        definition(h),
        equal(y_i - x.T * (beta_hat - e * A.inv * x), y_i - fitted + h * e),
    )
    yield Step(
        "Solve for it. We may divide, because $Hᵢᵢ < 1$ (see hat-matrix).",
        equal(solution(y_i - fitted + h * e - e, e, name="eᵢ"), (y_i - fitted) / (1 - h)),
    )
    W, centred, one = matrix("W", n, n, Semidefinite), matrix("X̃", n, p), matrix("𝟏", n)
    w, mass, x = scalar("wᵢ", nonnegative=True), scalar("Σw", positive=True), matrix("x̃ᵢ", p)
    means = [assume(centred.T * W * one, "=", 0), assume(one.T * W * one, "=", mass)]
    A = (centred.T * W * centred + lam * ridge.I).named("A")
    b = scalar("b")
    residual = y - b * one - centred * beta
    y_bar = (one.T * W * y / mass).named("ȳ")
    yield Step(
        "Now add an intercept and weights $W = diag(w)$. Centre the columns at their weighted "
        "means, so that the normal equations for $b$ and $β$ come apart.",
        *means,
        definition(A),
        definition(y_bar),
        equal(one.T * W * residual, (y_bar - b) * mass, given=means),
        equal(centred.T * W * residual - lam * beta, centred.T * W * y - A * beta, given=means),
    )
    beta_hat = (A.inv * centred.T * W * y).named("β̂")
    b, without = (y_bar - w * e / mass).named("b₋ᵢ"), (beta_hat - w * e * A.inv * x).named("β₋ᵢ")
    residual = y - b * one - centred * without
    yield Step(
        "Without row $i$, the two equations lose its shares $wᵢeᵢ$ and $wᵢeᵢx̃ᵢ$. These solve them.",
        definition(beta_hat),
        definition(b),
        definition(without),
        equal(one.T * W * residual, w * e, given=means),
        equal(centred.T * W * residual - lam * without, w * e * x, given=means),
    )
    h, fitted = (
        (w * (1 / mass + x.T * A.inv * x)).named("Hᵢᵢ"),
        (y_bar + x.T * beta_hat).named("ŷᵢ"),
    )
    yield Step(
        "Predict row $i$ as before. If the other rows have positive weight then the refit is "
        "unique, so this equation fixes $eᵢ$, and the same formula follows.",
        definition(fitted),
        definition(h),
        equal(y_i - b - x.T * without, y_i - fitted + h * e),
        equal(solution(y_i - fitted + h * e - e, e, name="eᵢ"), (y_i - fitted) / (1 - h)),
    )


@leave_one_out.example
def _(X: Term, y: Term, lam: Term) -> Iterator[Step]:
    yield take(X, y, lam)
    ridge = Ridge(X, y, lam)
    yield solved(ridge)
    yield residuals_step(ridge)
    shortcuts = left_out(ridge)
    yield Step("Divide each residual by one minus its leverage.", *map(worked, shortcuts))
    rest = Ridge(term(as_matrix(X)[1:, :]), term(as_matrix(y)[1:, :]), lam).beta_hat.named("β₋₁")
    x, y_1 = term(as_matrix(X)[0, :].T).named("x₁"), entries(y)[0].named("y₁")
    yield Step(
        "Check the first one the slow way, by refitting without that row.",
        evaluated(rest),
        evaluated(y_1 - x.T * rest, shortcuts[0]),
    )


@lesson(
    "Generalised cross-validation",
    "We show that GCV is the leave-one-out mean square with each leverage replaced by their "
    "average, so the two agree when the leverages are equal.",
)
def gcv() -> Iterator[Step]:
    i = sp.Symbol("i", integer=True)
    r, leverage, h = indexed("r", i), indexed("Hᵢ", i), scalar("h")
    loo = (1 / n * total((r / (1 - leverage)) ** 2, n, i)).named("LOO")
    yield Step(
        "Let $r = y − Hy$ be the residuals. This is the mean square of the errors on rows that "
        "were left out (see leave-one-out).",
        definition(loo),
    )
    rss, df = total(r**2, n, i).named("‖y − Hy‖²"), total(leverage, n, i).named("tr H")
    score = (1 / n * (rss / (1 - df / n) ** 2)).named("GCV")
    yield Step("GCV uses only two sums.", definition(rss), definition(df), definition(score))
    level = assume(leverage, "=", h)
    yield Step(
        "If all the leverages are equal, each is their average.",
        level,
        equal(df / n, h, given=[level]),
    )
    yield Step(
        "Then the common denominator comes out of the sum.",
        equal(loo, 1 / n * (rss / (1 - h) ** 2), score, given=[level]),
    )


@gcv.example
def _(X: Term, y: Term, lam: Term) -> Iterator[Step]:
    yield take(X, y, lam)
    ridge, rows = Ridge(X, y, lam), term(shape(X)[0]).named("n")
    yield solved(ridge)
    yield residuals_step(ridge)
    errors = explicit([e.value for e in left_out(ridge)]).named("e")
    yield Step(
        "Leave-one-out divides each residual by one minus its own leverage.",
        evaluated(errors),
        worked((norm2(errors) / rows).named("LOO")),
    )
    H = ridge.H
    yield Step(
        "GCV uses the average leverage for every row.",
        evaluated(trace(H) / rows),
        worked((1 / rows * (norm2(y - H * y) / (1 - trace(H) / rows) ** 2)).named("GCV")),
    )
