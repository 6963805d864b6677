"""Ridge on features that are known only through their inner products."""

from collections.abc import Iterator

from pyverify.derivations.calculus import evaluated, expectation, worked
from pyverify.derivations.facts import assume, definition, equal, holds
from pyverify.derivations.lessons.models import Ridge, eps, lam, n, take, y
from pyverify.derivations.steps import Step, derives
from pyverify.derivations.terms import (
    Term,
    as_matrix,
    explicit,
    identity,
    matrix,
    norm2,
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


@derives(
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
        evaluated((K + lam * I_n).inv),
        evaluated(K * (K + lam * I_n).inv * y, X * Ridge(X, y, lam).beta_hat),
    )
    K = term(as_matrix(K).applyfunc(lambda product: (1 + product) ** 2)).named("K₂")
    yield Step(
        "For the kernel $(1 + xᵀx′)²$, add $1$ to each entry and square it.",
        definition(K),
        evaluated((K + lam * I_n).inv),
        evaluated(K * (K + lam * I_n).inv * y),
    )


@derives(
    "A curve in $x$ is often a linear function of features $φ(x)$, such as the powers of $x$. "
    "There may be very many features. We show that only $n$ numbers have to be found."
)
def representer() -> Iterator[Step]:
    m = scalar("m", integer=True, positive=True)
    Phi, h = matrix("Φ", n, m), matrix("h", m)
    K = (Phi * Phi.T).named("K")
    a = ((K + lam * identity(n.value)).inv * y).named("a")
    best = (Phi.T * a).named("β̂")
    yield Step(
        "Let the rows of $Φ$ be the feature vectors. Our candidate combines them with the "
        "weights $a$. The inverse exists, as it does for any design (see push-through).",
        definition(K),
        definition(a),
        definition(best),
    )
    yield Step("Its residual is a multiple of $a$.", equal(y - Phi * best, y - K * a, lam * a))
    J = Ridge(Phi, y).J
    yield Step(
        "Move it by any $h$, and multiply out. The two linear terms cancel.",
        definition(J(best)),
        equal(
            J(best + h) - J(best),
            norm2(Phi * h) + lam * norm2(h) - 2 * (lam * a).T * Phi * h + 2 * lam * best.T * h,
            norm2(Phi * h) + lam * norm2(h),
        ),
    )
    moved = assume(h, "≠", 0)
    yield Step(
        "So every other point is worse. SymPy checks this for any finite number of features. "
        "That covers any inner product space, since the $n$ vectors and $h$ span a finite one.",
        moved,
        holds(norm2(Phi * h) + lam * norm2(h), ">", 0, given=[moved]),
    )


@representer.example
def _(X: Term, y: Term, lam: Term) -> Iterator[Step]:
    yield take(X, y, lam)
    K = (X * X.T).named("K")
    inverse = (K + lam * identity(shape(X)[0])).inv
    a = (inverse * y).named("a")
    yield Step("Let the features be the rows themselves.", worked(K), evaluated(inverse), worked(a))
    yield Step(
        "That combination of the rows is the ridge fit.",
        evaluated(X.T * a, Ridge(X, y, lam).beta_hat),
    )


@derives(
    "A Gaussian process is a random function $f$ whose values are jointly Gaussian. We find "
    "what $n$ noisy values $y$ tell us about its value at a new point $x$."
)
def gaussian_process() -> Iterator[Step]:
    m = scalar("m", integer=True, positive=True)
    Phi, phi, w = matrix("Φ", n, m), matrix("φ(x)", m), matrix("w", m)
    K, k, prior = (Phi * Phi.T).named("K"), (Phi * phi).named("k(x)"), norm2(phi).named("k(x, x)")
    random = {w: term(1), eps: lam}
    value, y = (phi.T * w).named("f(x)"), (Phi * w + eps).named("y")
    B = (K + lam * identity(n.value)).named("B")
    yield Step(
        "The covariances at the $n + 1$ points are inner products of some features. So write "
        "the process with a standard Gaussian vector $w$, and give the noise $ε$ variance $λ$.",
        *map(definition, (value, y, K, k, B)),
        equal(expectation(y * y.T, random), B),
        cites="the spectral theorem",
    )
    miss = (value - k.T * B.inv * y).named("e")
    yield Step(
        "The error $e$ of the kernel ridge prediction (see kernel-ridge) is uncorrelated with "
        "$y$, and so independent of it. Given $y$, then, $f(x)$ has that prediction as its mean, "
        "and the variance of $e$ as its variance.",
        definition(miss),
        equal(expectation(y * miss, random), k - B * B.inv * k, 0),
        cites="the independence of uncorrelated, jointly Gaussian variables",
    )
    explained, a = k.T * B.inv * k, (B.inv * k).named("a")
    yield Step("Multiply out.", equal(expectation(miss**2, random), prior - explained))
    yield Step(
        "Both the variance and the part that was subtracted are sums of squares.",
        definition(a),
        holds(prior - explained, "=", norm2(phi - Phi.T * a) + lam * norm2(a), "≥", 0),
        holds(explained, "=", norm2(Phi.T * a) + lam * norm2(a), "≥", 0),
    )


@gaussian_process.example
def _(X: Term, y: Term, lam: Term) -> Iterator[Step]:
    yield take(X, y, lam)
    x = explicit([1] * shape(X)[1]).named("x")
    K, k = (X * X.T).named("K"), (X * x).named("k(x)")
    inverse = (K + lam * identity(shape(X)[0])).inv
    yield Step(
        "Take the linear kernel, and the new point whose entries are all $1$.",
        definition(x),
        worked(K),
        worked(k),
        evaluated(inverse),
    )
    yield Step(
        "These are the mean, the variance before the data, and the variance after.",
        evaluated(k.T * inverse * y),
        evaluated(x.T * x),
        evaluated(x.T * x - k.T * inverse * k),
    )
