"""Ridge as the posterior of a Gaussian model."""

from collections.abc import Iterator

from pyverify.derivations.calculus import (
    at,
    derivative,
    evaluated,
    expectation,
    simplified,
    solution,
    summand,
    worked,
)
from pyverify.derivations.facts import assume, definition, equal, holds
from pyverify.derivations.lessons.estimator import solved
from pyverify.derivations.lessons.models import (
    Ridge,
    Svd,
    X,
    beta,
    d,
    eps,
    lam,
    p,
    r,
    sigma,
    take,
    tau,
    y,
)
from pyverify.derivations.steps import Step, derives
from pyverify.derivations.terms import Term, added, entries, exp, norm2, scalar

likelihood = exp(-(norm2(y - X * beta) / (2 * sigma**2))).named("L(β)")
prior = exp(-(norm2(beta) / (2 * tau**2))).named("π(β)")
ratio = assume(lam, "=", sigma**2 / tau**2)


def model_step() -> Step:
    return Step(
        "By Bayes' rule the posterior density is proportional to the likelihood times the prior. "
        "Here they are, less the factors that do not depend on $β$.",
        definition(likelihood),
        definition(prior),
    )


def exponent_step() -> Step:
    J = Ridge().J(beta)
    return Step(
        "Add the exponents. With this $λ$, their sum is a multiple of the ridge objective.",
        ratio,
        definition(J),
        equal(likelihood * prior, exp(-(J / (2 * sigma**2))), given=[ratio]),
    )


@derives(
    "Let $y$ given $β$ be $N(Xβ, σ²I)$. We show that the posterior density is largest at the "
    "ridge fit under the prior $N(0, τ²I)$, and at a lasso fit under a Laplace prior.",
)
def map_estimate() -> Iterator[Step]:
    yield model_step()
    yield exponent_step()
    J = scalar("J")
    slope = derivative(exp(-(J / (2 * sigma**2))), J)
    yield Step(
        "The density falls as $J$ rises. So it is largest where $J$ is least, which is at $β̂$ "
        "(see closed-form).",
        holds(slope, "=", -(1 / (2 * sigma**2)) * exp(-(J / (2 * sigma**2))), "<", 0),
    )
    s, l1_norm = scalar("s", positive=True), scalar("‖β‖₁", nonnegative=True)
    laplace = exp(-(l1_norm / s)).named("π₁(β)")
    yield Step(
        "Now give each coefficient an independent Laplace prior of scale $s$. Here $‖β‖₁$ "
        "is the sum of the sizes $|βⱼ|$, and the lasso is the fit that penalises that sum.",
        definition(laplace),
    )
    lam1 = (2 * sigma**2 / s).named("λ₁")
    F = (norm2(y - X * beta) + lam1 * l1_norm).named("F(β)")
    yield Step(
        "This time the exponents add up to the lasso objective, so the density is largest at "
        "each of its minimisers.",
        definition(lam1),
        definition(F),
        equal(likelihood * laplace, exp(-(F / (2 * sigma**2)))),
    )


@map_estimate.example
def _(X: Term, y: Term, sigma: Term, tau: Term) -> Iterator[Step]:
    yield take(X, y, sigma, tau)
    lam = (sigma**2 / tau**2).named("λ")
    yield Step("The two variances fix the penalty. The mode is the ridge fit.", worked(lam))
    yield solved(Ridge(X, y, lam))


@derives(
    "Let $y$ given $β$ be $N(Xβ, σ²I)$, and let $β$ be $N(0, τ²I)$. We show that the posterior "
    "is Gaussian, with mean $β̂$ and covariance $σ²A⁻¹$.",
)
def posterior() -> Iterator[Step]:
    yield model_step()
    yield exponent_step()
    ridge = Ridge()
    A, J, beta_hat = ridge.A, ridge.J, ridge.beta_hat
    gap = beta - beta_hat
    yield Step(
        "Complete the square.",
        definition(A),
        definition(beta_hat),
        equal(J(beta), J(beta_hat) + gap.T * A * gap),
    )
    C = (sigma**2 * A.inv).named("C")
    precision = (A / sigma**2).named("C⁻¹")
    yield Step(
        "Let $C$ be the inverse of $A/σ²$. It is positive definite, as $A$ is.",
        definition(C),
        equal(C * precision.body, ridge.I),
    )
    yield Step(
        "The first factor does not depend on $β$, and the second is the density of $N(β̂, C)$ up "
        "to a constant. Both densities integrate to $1$, so the posterior is $N(β̂, C)$.",
        equal(
            exp(-(J(beta) / (2 * sigma**2))),
            exp(-(J(beta_hat) / (2 * sigma**2))) * exp(-(gap.T * precision * gap / 2)),
        ),
        cites="the form of the Gaussian density",
    )


@posterior.example
def _(X: Term, y: Term, sigma: Term, tau: Term) -> Iterator[Step]:
    yield take(X, y, sigma, tau)
    lam = (sigma**2 / tau**2).named("λ")
    yield Step("The two variances fix the penalty. The mean is the ridge fit.", worked(lam))
    ridge = Ridge(X, y, lam)
    yield solved(ridge)
    yield Step(
        "The covariance does not depend on $y$.", worked((sigma**2 * ridge.A.inv).named("C"))
    )


@derives(
    "Let $y = Xβ + ε$, where $β$ is $N(0, τ²I)$ and $ε$ is $N(0, σ²I)$, independently. We show "
    "that, averaged over both, the error of ridge is least at $λ = σ²/τ²$, whatever $X$ is.",
)
def bayes_risk() -> Iterator[Step]:
    svd = Svd()
    truth = (svd.I * beta).named("β")
    error = svd.estimate(svd.X * truth + eps) - truth
    randomness = {beta: tau**2, eps: sigma**2}
    yield Step(
        "Take a thin SVD $X = UDVᵀ$ of rank $r$. Along $vⱼ$ the error has two independent "
        "parts, with $vⱼᵀβ$ of variance $τ²$ and $uⱼᵀε$ of variance $σ²$.",
        equal(
            svd.v.T * error,
            -(lam / (d**2 + lam)) * (svd.v.T * truth) + d / (d**2 + lam) * (svd.u.T * eps),
        ),
    )
    risk, unseen = expectation(norm2(error), randomness).named("R(λ)"), (p - r) * tau**2
    yield Step(
        "Square, take the mean and add. In the $p − r$ directions that $X$ cannot see, ridge "
        "answers $0$ at every $λ$. If $X = 0$, that is all there is.",
        equal(risk, risk.body, unseen + simplified(risk - unseen)),
    )
    slope = simplified(derivative(risk, lam))
    best = solution(summand(slope), lam, name="λ*")
    yield Step(
        "Differentiate. Every term changes sign at the same $λ$, which does not depend on $dⱼ$.",
        equal(derivative(risk, lam).named("R′(λ)"), slope),
        evaluated(best),
    )
    excess = risk - at(risk, lam, best, "R(λ*)")
    yield Step(
        "Any other $λ$ does worse, by a sum of squares.",
        holds(excess, "=", simplified(excess), "≥", 0),
    )


@bayes_risk.example
def _(d: Term, sigma: Term, tau: Term) -> Iterator[Step]:
    yield take(d, sigma, tau)
    parts = [(lam**2 * tau**2 + sigma**2 * v**2) / (v**2 + lam) ** 2 for v in entries(d)]
    risk = added([simplified(part) for part in parts]).named("R(λ)")
    yield Step("Write one term for each direction, with full column rank.", definition(risk))
    best = (sigma**2 / tau**2).named("λ*")
    yield Step(
        "The slope vanishes at the ratio of the variances. Compare the risk with least squares.",
        worked(best),
        evaluated(at(derivative(risk, lam), lam, best, "R′(λ*)")),
        evaluated(at(risk, lam, best, "R(λ*)")),
        evaluated(at(risk, lam, 0, "R(0)")),
    )
