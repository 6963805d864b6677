"""Logistic and Poisson regression with a ridge penalty."""

from collections.abc import Iterator

import sympy as sp

from pyverify.derivations.calculus import (
    INFINITY,
    at,
    compared,
    derivative,
    evaluated,
    limit,
    rounded,
    worked,
)
from pyverify.derivations.facts import assume, definition, equal, holds
from pyverify.derivations.lessons.models import n, p, take
from pyverify.derivations.steps import Step, derives
from pyverify.derivations.terms import (
    Term,
    applied,
    as_matrix,
    exp,
    explicit,
    log,
    matrix,
    scalar,
    shape,
    sqrt,
    term,
)
from pyverify.errors import InputError
from pyverify.statements.algebra.letters import Semidefinite

eta, response = scalar("η"), scalar("y")
chance = (1 / (1 + exp(-eta))).named("m")
EXTREME_VALUES = "the extreme value theorem"


def logistic_loss(eta: Term, y: Term = response) -> Term:
    return applied("ℓ", eta, log(1 + exp(eta)) - y * eta)


def score_step() -> Step:
    Z, W, Lambda = matrix("Z", n, p), matrix("W", n, n, Semidefinite), penalty_matrix()
    gradient = (Lambda * matrix("θ", p) - Z.T * W * (matrix("y", n) - matrix("m", n))).named("∇f")
    return Step(
        "Put $b$ above $β$ in one vector $θ$, and a column of ones before $X$ in $Z$. The "
        "diagonal matrix $Λ$ has $0$ for $b$ and $λ$ for the rest. Add the slopes of the rows. "
        "A convex function is least exactly where its gradient is $0$: the score equations.",
        definition(gradient),
        cites="the chain rule",
    )


def penalty_matrix() -> Term:
    return matrix("Λ", p, p, Semidefinite)


def newton_step() -> Step:
    Z, C, Lambda = matrix("Z", n, p), matrix("C", n, n, Semidefinite), penalty_matrix()
    theta, u = matrix("θ", p), matrix("u", n)
    hessian, gradient = (Z.T * C * Z + Lambda).named("∇²f"), Lambda * theta - Z.T * C * u
    return Step(
        "Let $C$ be diagonal with the entries $wᵢℓᵢ″(ηᵢ)$, and let $uᵢ = (yᵢ − mᵢ)/ℓᵢ″(ηᵢ)$, so "
        "that $Cu = W(y − m)$. Newton's next point $θ′$ solves $∇²f θ′ = ∇²f θ − ∇f$. These are "
        "the normal equations for the response $Zθ + u$ and the weights $C$ (see sample-weights).",
        definition(hessian),
        equal(hessian * theta - gradient, Z.T * C * (Z * theta + u)),
    )


class AtZero:
    """The gradient and the Hessian at θ = 0, where every row has this mean and curvature."""

    def __init__(self, X: Term, y: Term, lam: Term, mean: sp.Expr, curvature: sp.Expr) -> None:
        if lam.value == 0:
            raise InputError("lam must be positive for this example")
        rows, columns = shape(X)
        self.Z = term(sp.ImmutableMatrix(sp.ones(rows, 1).row_join(as_matrix(X)))).named("Z")
        self.Lambda = term(sp.ImmutableMatrix(sp.diag(0, *[lam.value] * columns))).named("Λ")
        self.m = explicit([mean] * rows).named("m")
        self.gradient = (self.Z.T * (self.m - y)).named("∇f")
        self.hessian = (term(curvature) * self.Z.T * self.Z + self.Lambda).named("M")

    def steps(self) -> Iterator[Step]:
        yield Step(
            "Start from $θ = 0$, with all weights $1$. Every linear predictor is then $0$.",
            *map(definition, (self.Z, self.Lambda, self.m)),
        )
        yield Step(
            "Find the gradient, and the matrix $M$ of second derivatives.",
            worked(self.gradient),
            worked(self.hessian),
            evaluated(self.hessian.inv),
        )

    def newton(self) -> Step:
        return Step(
            "One Newton step gives the intercept and the coefficients below.",
            worked((-self.hessian.inv * self.gradient).named("θ′")),
        )


def logistic_at_zero(X: Term, y: Term, lam: Term) -> AtZero:
    if set(as_matrix(y)) != {0, 1}:
        raise InputError("y must hold 0 and 1, and nothing else")
    return AtZero(X, y, lam, sp.Rational(1, 2), sp.Rational(1, 4))


@derives(
    "Each response is $0$ or $1$, and the model gives $1$ the chance $m$. There is no formula "
    "for the fit, so we show that it exists and how to find it."
)
def logistic_ridge() -> Iterator[Step]:
    loss, m = logistic_loss(eta), chance
    slope = derivative(loss, eta)
    yield Step(
        "Take one row. The slope of its loss is the mean less the response.",
        definition(loss),
        definition(m),
        equal(slope.named("ℓ′(η)"), m - response),
    )
    yield Step(
        "The second derivative is positive. So the loss is convex, and so is $f$, which adds "
        "convex functions of linear functions of $b$ and $β$.",
        holds(derivative(slope, eta).named("ℓ″(η)"), "=", m * (1 - m), ">", 0),
    )
    yield score_step()
    zero, one = (logistic_loss(eta, term(k)).named(f"ℓ{mark}") for k, mark in enumerate("₀₁"))
    yield Step(
        "Here are the losses $ℓ₀$ and $ℓ₁$ of the two classes. Both are positive, so where "
        "$f ≤ f(0)$ the penalty bounds $β$. Also $ℓ₀ > η$ and $ℓ₁ > −η$, so one row of each "
        "class bounds $b$ on both sides. On that bounded set, $f$ has a least value.",
        holds(exp(zero), "=", 1 + exp(eta), ">", 1),
        holds(exp(one), "=", 1 + exp(-eta), ">", 1),
        cites=EXTREME_VALUES,
    )
    yield newton_step()


@logistic_ridge.example
def _(X: Term, y: Term, lam: Term) -> Iterator[Step]:
    yield take(X, y, lam)
    start = logistic_at_zero(X, y, lam)
    yield from start.steps()
    yield start.newton()


@derives(
    "Each response is a count, and the model gives it the mean $m = exp(η)$. The argument is "
    "that for two classes (see logistic-ridge), with another loss."
)
def poisson_ridge() -> Iterator[Step]:
    loss, m = applied("ℓ", eta, exp(eta) - response * eta), exp(eta).named("m")
    slope = derivative(loss, eta)
    yield Step(
        "Take one row. The slope of its loss is again the mean less the response, and its "
        "second derivative is positive. So the loss is convex, and so is $f$.",
        definition(loss),
        definition(m),
        equal(slope.named("ℓ′(η)"), m - response),
        holds(derivative(slope, eta).named("ℓ″(η)"), "=", m, ">", 0),
    )
    yield score_step()
    count = scalar("y", positive=True)
    slope = derivative(exp(eta) - count * eta, eta)
    yield Step(
        "If the count $y$ is positive, its loss has a falling tangent and a rising one. It lies "
        "above both, so it is bounded below and grows without limit on both sides.",
        holds(at(slope, eta, log(count / 2), "ℓ′(log(y/2))"), "=", -(count / 2), "<", 0),
        holds(at(slope, eta, log(2 * count), "ℓ′(log(2y))"), "=", count, ">", 0),
    )
    yield Step(
        "The loss of a count of $0$ is bounded below too. So where $f ≤ f(0)$, the penalty "
        "bounds $β$, and then one positive count bounds $b$. On that bounded set, $f$ has a "
        "least value.",
        holds(exp(eta), ">", 0),
        cites=EXTREME_VALUES,
    )
    yield newton_step()


@poisson_ridge.example
def _(X: Term, y: Term, lam: Term) -> Iterator[Step]:
    if min(as_matrix(y)) < 0 or max(as_matrix(y)) == 0:
        raise InputError("y must hold counts, not all of them 0")
    yield take(X, y, lam)
    start = AtZero(X, y, lam, sp.S.One, sp.S.One)
    yield from start.steps()
    yield start.newton()


@derives(
    "The bound for any convex loss (see convex-loss) needs a penalty on every coefficient, and "
    "ignores the curvature of the loss. We use the curvature at one point, and show that it "
    "cannot fade quickly nearby."
)
def glm_error_bound() -> Iterator[Step]:
    m = chance
    v = (m * (1 - m)).named("v")
    slope = derivative(v, eta).named("v′")
    yield Step(
        "Let $v$ be the curvature $ℓ″(η)$ of a row. For the logistic loss $|v′| < v$, and for "
        "the Poisson loss $v′ = v$. So $log v$ has a slope of size at most $1$, and moving $η$ "
        "by $s$ multiplies $v$ by at least $exp(−|s|)$.",
        definition(m),
        definition(v),
        holds(v + slope, "=", 2 * (1 - m) * v, ">", 0),
        holds(v - slope, "=", 2 * m * v, ">", 0),
        equal(derivative(exp(eta), eta), exp(eta)),
        cites="the mean value theorem",
    )
    q, rows = scalar("q", positive=True), scalar("c₁", nonnegative=True)
    penalty = scalar("c₂", nonnegative=True)
    fading, start = assume(q, "≤", 1), assume(rows, "≥", 1 - penalty)
    yield Step(
        "Walk along a ray: $ψ(t) = f(θ + th)$, where $hᵀMh = 1$. At $t = 0$, its curvature has a "
        "part $c₁$ from the rows and $c₂$ from the penalty, which add up to at least $1$. By $t$, "
        "no $ηᵢ$ has moved more than $Rt$. So with $q = exp(−Rt)$, $ψ″(t)$ is at least this.",
        fading,
        start,
        holds(q * rows + penalty, "≥", q * (rows + penalty), given=[fading]),
        holds(q * (rows + penalty), "≥", q, given=[start]),
    )
    R, nu, t = scalar("R", positive=True), scalar("ν", nonnegative=True), scalar("t", positive=True)
    u = scalar("t")
    floor = ((1 - exp(-R * u)) / R - nu).named("B(t)")
    yield Step(
        "Let $R > 0$; for $R = 0$, take $B(t) = t − ν$ and skip the next step. The slope $ψ′$ "
        "starts no lower than $B$ and rises no slower, so $ψ′(t) ≥ B(t)$.",
        definition(floor),
        equal(at(floor, u, 0, "B(0)"), -nu),
        equal(derivative(floor, u), exp(-R * u)),
        cites="the mean value theorem",
    )
    tangent = assume(q, "≤", 1 / (1 + R * t))
    yield Step(
        "The exponential lies above its tangent at $0$, which bounds $q$ and simplifies $B$.",
        tangent,
        holds((1 - q) / R - nu, "≥", t / (1 + R * t) - nu, given=[tangent]),
        cites="the inequality $exp(x) ≥ 1 + x$",
    )
    R = scalar("R", nonnegative=True)
    rho = (nu / (1 - R * nu)).named("ρ")
    yield Step(
        "If $Rν < 1$, that is positive for every $t > ρ$. So $f$ rises along every ray outside "
        "the set $eᵀMe ≤ ρ²$, and its least value on that set is its least anywhere. By the "
        "first step its curvature is nowhere $0$, in any direction, so there is one minimiser.",
        definition(rho),
        equal(t / (1 + R * t) - nu, (1 - R * nu) * (t - rho) / (1 + R * t)),
        cites=EXTREME_VALUES,
    )
    M, e, w, c = matrix("M", p, p, Semidefinite), matrix("e", p), matrix("u", p), scalar("c")
    a = (M * w).named("a")
    yield Step(
        "Last, write $a = Mu$. This quadratic in $c$ is never negative, so its discriminant is "
        "not positive: $(aᵀe)² ≤ eᵀMe · aᵀM⁻¹a$.",
        definition(a),
        equal((e - c * w).T * M * (e - c * w), e.T * M * e - 2 * c * (a.T * e) + c**2 * (a.T * w)),
    )


@glm_error_bound.example
def _(X: Term, y: Term, lam: Term) -> Iterator[Step]:
    yield take(X, y, lam)
    start = logistic_at_zero(X, y, lam)
    yield from start.steps()
    inverse, g = start.hessian.inv, start.gradient
    nu2 = (g.T * inverse * g).named("ν²")
    reaches = as_matrix(start.Z * inverse * start.Z.T).diagonal()
    R2 = term(max(reaches)).named("R²")
    yield Step(
        "For the logistic loss, the least $ν²$ is this, and the least $R²$ is the largest "
        "diagonal entry of $ZM⁻¹Zᵀ$. The bound applies if their product is below $1$.",
        worked(nu2),
        evaluated(R2),
        compared(R2 * nu2, term(1)),
    )
    if (R2 * nu2).value < 1:
        rho = (sqrt(nu2) / (1 - sqrt(R2 * nu2))).named("ρ")
        yield Step("The minimiser is within this distance.", holds(rho, "≈", rounded(rho)))


@derives(
    "Least squares always has a minimiser, and it is often assumed that logistic regression "
    "does too. We give two points at which it has none."
)
def pitfall_separation() -> Iterator[Step]:
    b, slope = scalar("b"), scalar("β")
    total = log(1 + exp(b - slope)) + log(1 + exp(-(b + slope)))
    yield Step(
        "Put the class $0$ at $x = −1$ and the class $1$ at $x = 1$. Their total loss is "
        "positive for every $b$ and $β$ (see logistic-ridge).",
        holds(total.named("L(b, β)"), "=", total, ">", 0),
    )
    centred = at(total, b, 0, "L(0, β)")
    yield Step(
        "But it comes as near to $0$ as we like. So no point is best, and a solver's slope "
        "grows until it gives up.",
        equal(centred, 2 * log(1 + exp(-slope))),
        equal(limit(centred, slope, INFINITY), 0),
    )
    margin, t = scalar("a", positive=True), scalar("t", positive=True)
    yield Step(
        "The same happens whenever each row lies on its own side of a hyperplane, by a margin "
        "$a > 0$. Multiply the coefficients by $t$, and the loss of every row vanishes. A "
        "penalty grows with $t²$, and so stops this.",
        equal(limit(log(1 + exp(-t * margin)), t, INFINITY), 0),
    )
