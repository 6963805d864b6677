"""Estimates of the test error, by which λ is chosen."""

from collections.abc import Iterator

from pyverify.derivations.calculus import evaluated, expectation, solution, worked
from pyverify.derivations.facts import assume, definition, equal
from pyverify.derivations.lessons.estimator import solved
from pyverify.derivations.lessons.models import Ridge, X, beta, eps, lam, n, p, sigma, take, y
from pyverify.derivations.steps import Step, derives
from pyverify.derivations.terms import (
    Term,
    added,
    as_matrix,
    entries,
    explicit,
    identity,
    indexed,
    matrix,
    norm2,
    scalar,
    shape,
    stack,
    term,
    total,
    trace,
    zeros,
)
from pyverify.errors import InputError
from pyverify.statements.algebra.letters import Semidefinite, whole
from pyverify.statements.writing.notation import subscript

i = whole("i")
row_residual, row_leverage = indexed("r", i), indexed("Hᵢ", i)


def loo_score() -> Term:
    return (1 / n * total((row_residual / (1 - row_leverage)) ** 2, n, i)).named("LOO")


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


@derives(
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
    ridge, rows = Ridge(X, zeros(shape(X)[0]), lam), term(shape(X)[0]).named("n")
    H = ridge.H
    yield Step(
        "Find the degrees of freedom.",
        worked(ridge.A),
        evaluated(ridge.A.inv),
        worked(H),
        evaluated(trace(H)),
    )
    yield Step(
        "On average, the test error exceeds the training error by this much.",
        evaluated(2 * sigma**2 * trace(H) / rows),
    )


@derives(
    "A fair test of a $λ$ predicts each row from a fit that never saw it (see optimism). That "
    "seems to need $n$ fits. We find all those errors from the full fit alone. Here $xᵢ$ is row "
    "$i$ of $X$, written as a column.",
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
    yield Step(
        "The leave-one-out score is the mean square of these errors, where $rᵢ = yᵢ − ŷᵢ$ is the "
        "residual of the full fit. Compute it for many $λ$, and choose the one with the least.",
        definition(loo_score()),
    )
    W, centred, one = matrix("W", n, n, Semidefinite), matrix("X̃", n, p), matrix("𝟏", n)
    w, mass, x = scalar("wᵢ", nonnegative=True), scalar("Σw", positive=True), matrix("x̃ᵢ", p)
    means = [assume(centred.T * W * one, "=", 0), assume(one.T * W * one, "=", mass)]
    A = (centred.T * W * centred + lam * ridge.I).named("A")
    b = scalar("b")
    residual = y - b * one - centred * beta
    y_bar = (one.T * W * y / mass).named("ȳ")
    yield Step(
        "This part can wait for a second reading. Add an intercept $b$ and weights (see "
        "sample-weights). Centre the columns at their weighted means, so that the normal "
        "equations for $b$ and $β$ come apart.",
        *means,
        definition(A),
        definition(y_bar),
        equal(one.T * W * residual, (y_bar - b) * mass, given=means),
        equal(centred.T * W * residual - lam * beta, centred.T * W * y - A * beta, given=means),
        part="Second part: an intercept and weights",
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
    mean_square = added([e**2 for e in shortcuts]) / term(shape(X)[0]).named("n")
    yield Step("The score is their mean square.", worked(mean_square.named("LOO")))
    rest = Ridge(term(as_matrix(X)[1:, :]), term(as_matrix(y)[1:, :]), lam).beta_hat.named("β₋₁")
    x, y_1 = term(as_matrix(X)[0, :].T).named("x₁"), entries(y)[0].named("y₁")
    yield Step(
        "Check the first one the slow way, by refitting without that row.",
        evaluated(rest),
        evaluated(y_1 - x.T * rest, shortcuts[0]),
    )


@derives(
    "Leave-one-out has two drawbacks. It needs every leverage, and a row whose leverage is near "
    "$1$ can swamp the score. Generalised cross-validation (GCV) replaces each leverage by their "
    "average, which needs only the degrees of freedom.",
)
def gcv() -> Iterator[Step]:
    r, leverage, h, loo = row_residual, row_leverage, scalar("h"), loo_score()
    yield Step(
        "Let $r = y − Hy$ be the residuals. This is the mean square of the errors on rows that "
        "were left out (see leave-one-out).",
        definition(loo),
    )
    rss, df = total(r**2, n, i).named("‖y − Hy‖²"), total(leverage, n, i).named("tr H")
    score = (1 / n * (rss / (1 - df / n) ** 2)).named("GCV")
    yield Step(
        "The leverages add up to the degrees of freedom, so their average is $tr(H)/n$. Put "
        "that in place of each. The score is the training error, raised for a flexible fit.",
        definition(rss),
        definition(df),
        definition(score),
    )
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
    yield Step(
        "With unequal leverages the two differ, but GCV has a reason of its own. For a small "
        "$h = tr(H)/n$, its factor is about $1 + 2h$. So it adds $2 tr(H)/n$ times the training "
        "error, which stands in for $σ²$. That is the optimism (see optimism).",
        equal(1 / (1 - h) ** 2, 1 + 2 * h + h**2 * (3 - 2 * h) / (1 - h) ** 2),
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


@derives(
    "Cut the rows into a few folds. Fit without each fold in turn, and score the fit on that "
    "fold. We show that one pass over the rows is enough for all the fits and all the scores."
)
def k_fold() -> Iterator[Step]:
    m, q = (scalar(name, integer=True, positive=True) for name in "mq")
    X1, X2, y1, y2 = matrix("X₁", m, p), matrix("X₂", q, p), matrix("y₁", m), matrix("y₂", q)
    X, y = stack(X1, X2).named("X"), stack(y1, y2).named("y")
    yield Step(
        "The order of the rows does not matter (see equivariance), so put one fold on top and "
        "the other rows below it. The normal equations need only two sums over the rows.",
        definition(X),
        definition(y),
        equal(X.T * X, X1.T * X1 + X2.T * X2),
        equal(X.T * y, X1.T * y1 + X2.T * y2),
    )
    rest = Ridge(X2, y2)
    yield Step(
        "Subtract the fold's share from both sums. What is left are the normal equations of the "
        "other rows, so the solution is the same as that of a refit.",
        equal(X.T * X - X1.T * X1 + lam * rest.I, rest.A.body),
        equal(X.T * y - X1.T * y1, X2.T * y2),
    )
    yield Step(
        "The error of any $β$ on the fold needs only the fold's sums too. The score of a $λ$ "
        "averages the errors of the folds, and their spread gives its standard error. The "
        "one-standard-error rule is a convention: among scores that close, prefer more penalty.",
        equal(
            norm2(y1 - X1 * beta), y1.T * y1 - 2 * beta.T * X1.T * y1 + beta.T * X1.T * X1 * beta
        ),
    )


@k_fold.example
def _(X: Term, y: Term, lam: Term) -> Iterator[Step]:
    rows, columns = shape(X)
    if rows < 2:
        raise InputError("leaving a fold out needs at least two rows")
    yield take(X, y, lam)
    X1 = term(as_matrix(X)[: rows // 2, :]).named("X₁")
    y1 = term(as_matrix(y)[: rows // 2, :]).named("y₁")
    B = (X.T * X - X1.T * X1 + lam * identity(columns)).named("B")
    without = (B.inv * (X.T * y - X1.T * y1)).named("β")
    yield Step(
        "Hold out the first half of the rows, rounded down, and subtract their share.",
        definition(X1),
        definition(y1),
        worked(B),
        evaluated(B.inv),
        worked(without),
    )
    yield Step("This is the squared error on them.", evaluated(norm2(y1 - X1 * without)))
