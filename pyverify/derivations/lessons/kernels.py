"""Ridge on features that are known only through their inner products."""

from collections.abc import Iterator

from pyverify.derivations.calculus import evaluated, worked
from pyverify.derivations.facts import definition, equal
from pyverify.derivations.lessons.models import Ridge, lam, n, take, y
from pyverify.derivations.steps import Step, lesson
from pyverify.derivations.terms import (
    Term,
    as_matrix,
    explicit,
    identity,
    matrix,
    scalar,
    shape,
    sqrt,
    stack,
    term,
    trace,
)


def quadratic_features(first: Term, second: Term) -> Term:
    a, b, root2 = first.value, second.value, sqrt(term(2)).value
    return explicit([1, root2 * a, root2 * b, a**2, root2 * a * b, b**2])


@lesson(
    "Kernel ridge regression",
    "We show that ridge on features $φ(x)$ needs only the kernel $φ(x)ᵀφ(x′)$, and that every "
    "polynomial in $xᵀx′$ with no negative coefficient is such a kernel.",
)
def kernel_ridge() -> Iterator[Step]:
    m, q = (scalar(name, integer=True, positive=True) for name in "mq")
    Phi, phi = matrix("Φ", n, m), matrix("φ(x)", m)
    ridge = Ridge(Phi, y)
    K, k = (Phi * Phi.T).named("K"), (Phi * phi).named("k(x)")
    yield Step(
        "Let the rows of $Φ$ be the features of the training points. Every entry of $K$ and of "
        "$k(x)$ is a value of the kernel.",
        definition(K),
        definition(k),
    )
    dual = (K + lam * identity(n.value)).inv
    pushed = equal(ridge.A.body.inv * Phi.T, Phi.T * dual)
    yield Step("Move the inverse to the other side (see push-through).", pushed)
    yield Step(
        "The features now appear only in inner products. With $φ(x) = x$ this is the linear "
        "kernel, and the prediction is that of ordinary ridge.",
        equal(phi.T * ridge.beta_hat, phi.T * Phi.T * dual * y, k.T * dual * y, given=[pushed]),
    )
    phi, phi2, psi, psi2 = matrix("φ", m), matrix("φ′", m), matrix("ψ", q), matrix("ψ′", q)
    yield Step(
        "Write $φ$ and $ψ$ for two sets of features of $x$, and $φ′$ and $ψ′$ for those of $x′$. "
        "The product of their kernels is a kernel, whose features are the entries of $φψᵀ$. So "
        "every power of $xᵀx′$ is one.",
        equal(
            (phi.T * phi2).bracketed * (psi.T * psi2).bracketed,
            trace((phi * psi.T).T * (phi2 * psi2.T).bracketed),
        ),
    )
    a, b = scalar("a", nonnegative=True), scalar("b", nonnegative=True)
    yield Step(
        "So is a combination with $a, b ≥ 0$: scale the features and stack them. That gives "
        "every such polynomial.",
        equal(
            a * (phi.T * phi2) + b * (psi.T * psi2),
            stack(sqrt(a) * phi, sqrt(b) * psi).T * stack(sqrt(a) * phi2, sqrt(b) * psi2),
        ),
    )
    point, other = [scalar("x₁"), scalar("x₂")], [scalar("t₁"), scalar("t₂")]
    x, t = (
        explicit([c.value for c in point]).named("x"),
        explicit([c.value for c in other]).named("t"),
    )
    features = quadratic_features(*point).named("φ(x)")
    yield Step(
        "For example, in the plane the quadratic kernel has six features.",
        definition(features),
        equal(features.T * quadratic_features(*other).named("φ(t)"), (1 + x.T * t) ** 2),
    )


@kernel_ridge.example
def _(X: Term, y: Term, lam: Term) -> Iterator[Step]:
    yield take(X, y, lam)
    K, I_n = (X * X.T).named("K"), identity(shape(X)[0])
    yield Step(
        "With the linear kernel, the fitted values are those of ordinary ridge.",
        worked(K),
        evaluated(K * (K + lam * I_n).inv * y, X * Ridge(X, y, lam).beta_hat),
    )
    K = term(as_matrix(K).applyfunc(lambda product: (1 + product) ** 2)).named("K₂")
    yield Step(
        "For the kernel $(1 + xᵀx′)²$, add $1$ to each entry and square it.",
        definition(K),
        evaluated(K * (K + lam * I_n).inv * y),
    )
