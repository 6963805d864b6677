"""How to recognise the minimiser of the elastic net, which has no formula."""

from collections.abc import Iterator, Sequence
from itertools import product

import sympy as sp

from pyverify.derivations.calculus import at, compared, derivative, evaluated, limit, worked
from pyverify.derivations.facts import assume, definition, equal, holds
from pyverify.derivations.lessons.models import X, beta, n, p, take, y
from pyverify.derivations.steps import Step, derives
from pyverify.derivations.terms import (
    Term,
    applied,
    as_matrix,
    entries,
    matrix,
    norm2,
    scalar,
    shape,
    term,
    zeros,
)
from pyverify.errors import InputError

lam1, lam2 = scalar("λ₁", nonnegative=True), scalar("λ₂", nonnegative=True)
# Trying every pattern of signs takes 3ᵖ solves.
_MOST_COLUMNS = 4


def correlations(X: Term, y: Term, beta: Term, lam2: Term) -> Term:
    return (2 * X.T * (y - X * beta) - 2 * lam2 * beta).named("g")


def smooth_step() -> Step:
    def smooth(b: Term) -> Term:
        return applied("S", b, norm2(y - X * b) + lam2 * norm2(b))

    g, h = correlations(X, y, beta, lam2), matrix("h", p)
    return Step(
        "Let $S$ be $F$ without its lasso term. Move $β$ by any $h$ and multiply out, as for ridge "
        "(see normal-equations). The vector $g$ is minus the gradient of $S$: twice the "
        "correlations of the columns with the residual, less the ridge term.",
        definition(smooth(beta)),
        definition(g),
        equal(smooth(beta + h) - smooth(beta), norm2(X * h) + lam2 * norm2(h) - g.T * h),
    )


def minimiser(X: Term, y: Term, lam1: Term, lam2: Term, signs: Sequence[int] = (0, 1, -1)) -> Term:
    """The coefficients, with signs from `signs`, that meet the optimality conditions."""
    count, bound = shape(X)[1], lam1.value
    if count > _MOST_COLUMNS:
        raise InputError(f"this example takes at most {_MOST_COLUMNS} columns")
    gram, moments = as_matrix(X.T * X) + lam2.value * sp.eye(count), as_matrix(X.T * y)
    for pattern in product(signs, repeat=count):
        active, b = [k for k, sign in enumerate(pattern) if sign], sp.zeros(count, 1)
        if gram[active, active].det() == 0:
            continue
        targets = sp.Matrix([moments[k] - bound * pattern[k] / 2 for k in active])
        for k, value in zip(active, active and gram[active, active].solve(targets), strict=True):
            b[k] = value
        gs = 2 * (moments - gram * b)
        if all(b[k] * pattern[k] > 0 for k in active) and all(
            g * sign <= bound for g in gs for sign in signs
        ):
            return term(sp.ImmutableMatrix(b)).named("β")
    raise AssertionError("some minimiser has independent active columns")


def _conditions_met(X: Term, y: Term, lam1: Term, lam: Term, *signs: int) -> Iterator[Step]:
    lam2 = lam.body.named("λ₂")
    yield take(X, y, lam1, lam2)
    yield Step(
        "At $β = 0$, the vector $g$ is this. Compare each entry with $λ₁$.", evaluated(2 * X.T * y)
    )
    best = minimiser(X, y, lam1, lam2, signs)
    yield Step(
        "Guess the sign of each coefficient, solve the linear equations $gⱼ = λ₁ sign βⱼ$ for "
        "those that are not $0$, and check the rest. This guess meets all the conditions.",
        definition(best),
        worked(correlations(X, y, best, lam2)),
    )


@derives(
    "The size $|βⱼ|$ has no derivative at $0$, so we cannot set a gradient to $0$. We find the "
    "conditions that take the place of the normal equations."
)
def elastic_net_kkt() -> Iterator[Step]:
    yield smooth_step()
    b, c, g = scalar("βⱼ"), scalar("c"), scalar("gⱼ")
    share = (lam1 * (abs(c) - abs(b)) - g * (c - b)).named("sⱼ")
    yield Step(
        "So $F$ changes by two squares, plus a share for each coefficient. This is the share "
        "of one that moves from $βⱼ$ to $c$.",
        definition(share),
    )
    bounded, aligned = assume(lam1, "≥", abs(g)), assume(g * b, "=", lam1 * abs(b))
    yield Step(
        "The conditions say the same as the two below. Under them no share is negative, so no "
        "move lowers $F$.",
        bounded,
        aligned,
        equal(share, lam1 * abs(c) - g * c + (g * b - lam1 * abs(b))),
        holds(lam1 * abs(c) - g * c, "≥", 0, given=[bounded]),
    )
    kappa, t, size = scalar("κ", nonnegative=True), scalar("t"), scalar("a", positive=True)

    def change(start: Term, move: Term) -> Term:
        return kappa * move**2 + lam1 * (abs(start + move) - abs(start)) - g * move

    yield Step(
        "Conversely, move only one coefficient of a minimiser, by $t$. The squares add $κt²$, "
        "for some $κ ≥ 0$. If $βⱼ$ is $a > 0$ or $−a$, then $F$ has a slope at $t = 0$, which "
        "must be $0$.",
        equal(at(derivative(change(size, t), t), t, 0, "F′(a)"), lam1 - g),
        equal(at(derivative(change(-size, t), t), t, 0, "F′(−a)"), -lam1 - g),
    )
    t = scalar("t", positive=True)
    yield Step(
        "If $βⱼ = 0$, then $F$ has one slope to the right and another to the left. Neither may "
        "be negative, which says that $|gⱼ| ≤ λ₁$.",
        equal(limit((kappa * t**2 + lam1 * abs(t) - g * t) / t, t, 0), lam1 - g),
        equal(limit((kappa * t**2 + lam1 * abs(-t) + g * t) / t, t, 0), lam1 + g),
    )
    yield Step(
        "At $β = 0$, the vector $g$ is this. So $0$ is a minimiser exactly when none of its "
        "entries exceeds $λ₁$ in size.",
        equal(correlations(X, y, zeros(p.value), lam2).named("g(0)"), 2 * X.T * y),
    )


@elastic_net_kkt.example
def _(X: Term, y: Term, lam1: Term, lam: Term) -> Iterator[Step]:
    yield from _conditions_met(X, y, lam1, lam, 0, 1, -1)


@derives(
    "Amounts and concentrations cannot be negative. We minimise $F$ over the $β$ with no "
    "negative entry, and find the conditions for a minimiser."
)
def nonnegative_kkt() -> Iterator[Step]:
    yield smooth_step()
    b, c, g = scalar("βⱼ", nonnegative=True), scalar("c", nonnegative=True), scalar("gⱼ")
    share = lam1 * (abs(c) - abs(b)) - g * (c - b)
    yield Step(
        "So $F$ changes by two squares, plus a share for each coefficient (see elastic-net-kkt). "
        "For a move from $βⱼ ≥ 0$ to $c ≥ 0$, the share is linear.",
        equal(share, (lam1 - g) * c - (lam1 - g) * b),
    )
    bounded = assume(g, "≤", lam1)
    yield Step(
        "Under the conditions, one factor of $(λ₁ − gⱼ)βⱼ$ is $0$, and the other term is not "
        "negative. So no allowed move lowers $F$.",
        bounded,
        holds((lam1 - g) * c, "≥", 0, given=[bounded]),
    )
    kappa, t = scalar("κ", nonnegative=True), scalar("t", positive=True)
    yield Step(
        "Conversely, raise one coefficient of a minimiser by $t$. The squares add $κt²$, for "
        "some $κ ≥ 0$. The slope may not be negative, so $gⱼ ≤ λ₁$.",
        equal(limit((kappa * t**2 + (lam1 - g) * t) / t, t, 0), lam1 - g),
    )
    yield Step(
        "If $βⱼ > 0$ we may lower it too, so $gⱼ ≥ λ₁$ as well.",
        equal(limit((kappa * t**2 - (lam1 - g) * t) / t, t, 0), g - lam1),
    )


@nonnegative_kkt.example
def _(X: Term, y: Term, lam1: Term, lam: Term) -> Iterator[Step]:
    yield from _conditions_met(X, y, lam1, lam, 0, 1)


@derives(
    "We show that the elastic net gives similar columns $xᵢ$ and $xⱼ$ similar coefficients, and "
    "that the lasso need not."
)
def grouping() -> Iterator[Step]:
    x_i, x_j, r = matrix("xᵢ", n), matrix("xⱼ", n), matrix("r", n)
    b_i, b_j = scalar("βᵢ"), scalar("βⱼ")
    g_i = (2 * x_i.T * r - 2 * lam2 * b_i).named("gᵢ")
    g_j = (2 * x_j.T * r - 2 * lam2 * b_j).named("gⱼ")
    gap, apart = (b_i - b_j).named("δ"), (x_i - x_j).T * r
    yield Step(
        "Let $r = y − Xβ$ be the residual of the minimiser. Subtract $g$'s entries for the two "
        "coefficients (see elastic-net-kkt), and multiply by their difference $δ$.",
        definition(g_i),
        definition(g_j),
        definition(gap),
        equal((g_i - g_j) * gap, 2 * gap * apart - 2 * lam2 * gap**2),
    )
    g_i, g_j = scalar("gᵢ"), scalar("gⱼ")
    bounds = [assume(lam1, "≥", abs(g)) for g in (g_i, g_j)]
    yield Step(
        "The left side is not negative. For $gᵢβᵢ = λ₁|βᵢ|$ and $gⱼβⱼ = λ₁|βⱼ|$, so it is the "
        "sum of the two terms below. Hence $λ₂|δ| ≤ |(xᵢ − xⱼ)ᵀr|$.",
        *bounds,
        holds(lam1 * abs(b_i) - g_j * b_i, "≥", 0, given=bounds[1:]),
        holds(lam1 * abs(b_j) - g_i * b_j, "≥", 0, given=bounds[:1]),
    )
    yield Step(
        "Apply the Cauchy–Schwarz inequality. Finally $‖r‖² ≤ F(β) ≤ F(0) = ‖y‖²$, because $β$ "
        "is a minimiser.",
        holds(apart**2, "≤", norm2(x_i - x_j) * norm2(r)),
    )
    s, t = scalar("s", nonnegative=True), scalar("t", nonnegative=True)
    b, x, split = scalar("b"), matrix("x", n), assume(s, "=", 1 - t)
    yield Step(
        "Now let $λ₂ = 0$, and let a column $x$ occur twice. Divide its coefficient $b$ in any "
        "shares $s, t ≥ 0$. Neither the fit nor the lasso's penalty changes.",
        split,
        equal(s * b * x + t * b * x, b * x, given=[split]),
        equal(abs(s * b) + abs(t * b), abs(b), given=[split]),
    )


@grouping.example
def _(X: Term, y: Term, lam1: Term, lam: Term) -> Iterator[Step]:
    if shape(X)[1] < 2:
        raise InputError("X must have at least two columns")
    yield from _conditions_met(X, y, lam1, lam, 0, 1, -1)
    lam2 = lam.body.named("λ₂")
    first, second, *_ = entries(minimiser(X, y, lam1, lam2))
    x_1, x_2 = (term(as_matrix(X)[:, k]).named(name) for k, name in enumerate(("x₁", "x₂")))
    left = lam2**2 * (first.named("β₁") - second.named("β₂")) ** 2
    right = norm2(y) * norm2(x_1 - x_2)
    yield Step(
        "Compare the squares of the two sides, for the first two columns.",
        evaluated(left),
        evaluated(right),
        compared(left, right),
    )


@derives(
    "We find a number that $F$ cannot go below. An iterative solver that is close to this "
    "number knows that it can stop."
)
def duality_gap() -> Iterator[Step]:
    theta = matrix("θ", n)
    residual = y - X * beta
    floor = 2 * theta.T * y - norm2(theta) - 2 * (X.T * theta).T * beta
    yield Step(
        "For any vector $θ$, the sum of squares is at least something linear in $β$.",
        holds(norm2(residual) - floor, "=", norm2(residual - theta), "≥", 0),
    )
    b, c, s = scalar("βⱼ"), scalar("cⱼ"), scalar("sⱼ", nonnegative=True)
    covers = assume(s, "≥", 2 * abs(c) - lam1)
    yield Step(
        "Let $cⱼ = xⱼᵀθ$, and add the penalties. Then $F(β)$ is at least $2θᵀy − ‖θ‖²$ plus one "
        "term for each coefficient. By the choice of $sⱼ$, we can bound that term.",
        covers,
        holds(
            lam2 * b**2 + lam1 * abs(b) - 2 * c * b, "≥", lam2 * b**2 - s * abs(b), given=[covers]
        ),
    )
    ridge = scalar("λ₂", positive=True)
    yield Step(
        "If $sⱼ = 0$, that is not negative. If $λ₂ > 0$, complete the square: it is at least "
        "$−sⱼ²/(4λ₂)$, whatever $βⱼ$ is. Add over $j$.",
        holds(
            ridge * b**2 - s * abs(b) + s**2 / (4 * ridge),
            "=",
            (2 * ridge * abs(b) - s) ** 2 / (4 * ridge),
            "≥",
            0,
        ),
    )


@duality_gap.example
def _(X: Term, y: Term, lam1: Term, lam: Term) -> Iterator[Step]:
    if lam.value == 0:
        raise InputError("lam must be positive for this example")
    yield from _conditions_met(X, y, lam1, lam, 0, 1, -1)
    lam2 = lam.body.named("λ₂")
    best = minimiser(X, y, lam1, lam2)
    theta = (y - X * best).named("θ")
    s = term(as_matrix(X.T * theta).applyfunc(lambda c: max(0, 2 * abs(c) - lam1.value)))
    size = term(sum(map(abs, as_matrix(best)))).named("‖β‖₁")
    yield Step(
        "Take its residual as $θ$. The bound then equals $F(β)$, so nothing does better.",
        worked(theta),
        definition(s := s.named("s")),
        evaluated(
            2 * theta.T * y - norm2(theta) - norm2(s) / (4 * lam2),
            norm2(theta) + lam1 * size + lam2 * norm2(best),
        ),
    )
