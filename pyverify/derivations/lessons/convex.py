"""The ridge penalty with any convex loss."""

from collections.abc import Iterator

from pyverify.derivations.calculus import compared, evaluated, worked
from pyverify.derivations.facts import assume, definition, equal, holds
from pyverify.derivations.lessons.error_bounds import penalised
from pyverify.derivations.lessons.estimator import solved
from pyverify.derivations.lessons.models import beta, lam, p, take
from pyverify.derivations.steps import Step, derives
from pyverify.derivations.terms import Term, matrix, norm2, scalar


@derives(
    "Much of what we know about ridge needs only that the loss is convex. We show that the "
    "penalty still gives exactly one minimiser, and that the gradient bounds the distance to it."
)
def convex_loss() -> Iterator[Step]:
    h, slope = matrix("h", p), matrix("∇L(β)", p)
    here, there = scalar("L(β)"), scalar("L(β + h)")
    g = (slope + 2 * lam * beta).named("g")
    convex = assume(there, "≥", here + slope.T * h)
    change = (there + lam * norm2(beta + h)) - (here + lam * norm2(beta))
    yield Step(
        "A convex function lies above each of its tangents. Add the penalty, and let $g$ be the "
        "gradient of $f$ at $β$. Then $f$ lies above its tangent by at least $λ‖h‖²$.",
        convex,
        definition(g),
        equal(change, (there - here - slope.T * h) + g.T * h + lam * norm2(h)),
    )
    g = matrix("g", p)
    yield Step(
        "That lower bound on $f(β + h) − f(β)$ is positive outside a ball. On the ball, the "
        "continuous function $f$ has a least value, so a minimiser exists.",
        equal(g.T * h + lam * norm2(h), lam * norm2(h + g / (2 * lam)) - norm2(g) / (4 * lam)),
        cites="the extreme value theorem",
    )
    moved = assume(h, "≠", 0)
    yield Step(
        "At a minimiser the gradient is $0$, so any move by $h$ costs at least this. Hence there "
        "is no other.",
        moved,
        holds(lam * norm2(h), ">", 0, given=[moved]),
    )
    drop = scalar("D")
    bounds = [assume(drop, "≥", lam * norm2(h)), assume(g.T * h, "≤", -drop - lam * norm2(h))]
    yield Step(
        "Now let $β$ be any point, $β + h$ the minimiser, and $D = f(β) − f(β + h)$. Use the "
        "first step at the minimiser and at $β$, and add the two.",
        *bounds,
        holds(g.T * h + 2 * lam * norm2(h), "≤", 0, given=bounds[::-1]),
    )
    descent = assume(g.T * h, "≤", -2 * lam * norm2(h))
    yield Step(
        "Complete a square. So $2λ‖h‖ ≤ ‖g‖$, which is the bound.",
        descent,
        holds(
            norm2(g) - 4 * lam**2 * norm2(h),
            "=",
            norm2(g + 2 * lam * h) - 4 * lam * (g.T * h + 2 * lam * norm2(h)),
            "≥",
            0,
            given=[descent],
        ),
    )


@convex_loss.example
def _(X: Term, y: Term, lam: Term) -> Iterator[Step]:
    yield take(X, y, lam)
    ridge = penalised(X, y, lam)
    g = (-2 * X.T * y).named("g")
    bound = norm2(g) / (2 * lam) ** 2
    yield Step(
        "Take the loss $‖y − Xβ‖²$ and the point $β = 0$. Its gradient bounds its squared "
        "distance from the minimiser.",
        worked(g),
        evaluated(bound),
    )
    yield solved(ridge)
    distance = norm2(ridge.beta_hat)
    yield Step("Compare the true distance.", evaluated(distance), compared(distance, bound))
