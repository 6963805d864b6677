"""What ridge does along each principal direction."""

from collections.abc import Iterator

import sympy as sp

from pyverify.derivations.calculus import (
    INFINITY,
    compared,
    derivative,
    evaluated,
    limit,
    rounded,
    simplified,
    worked,
)
from pyverify.derivations.facts import assume, definition, equal, holds
from pyverify.derivations.lessons.estimator import solved
from pyverify.derivations.lessons.models import Ridge, Svd, X, d, lam, p, take, z
from pyverify.derivations.steps import Step, derives
from pyverify.derivations.terms import (
    Term,
    added,
    as_matrix,
    entries,
    matrix,
    norm2,
    shape,
    term,
    trace,
    zeros,
)
from pyverify.errors import InputError
from pyverify.statements.algebra.letters import Orthonormal
from pyverify.statements.writing.notation import subscript


def principal_directions(X: Term) -> list[tuple[Term, Term]]:
    """Each dⱼ², largest first, with an eigenvector of XᵀX; none unless all are rational."""
    gram = as_matrix(X.T * X)
    if gram.is_zero_matrix:
        raise InputError("X must not be 0, as it then has no singular values")
    squares = gram.charpoly().ground_roots()
    if sum(squares.values()) < gram.rows:
        return []
    pairs = [
        (square, vector)
        for square in sorted(set(squares) - {0}, reverse=True)
        for vector in sp.GramSchmidt((gram - square * sp.eye(gram.rows)).nullspace())
    ]
    return [
        (term(square).named(f"d{subscript(str(k))}²"), term(vector).named(f"w{subscript(str(k))}"))
        for k, (square, vector) in enumerate(pairs, 1)
    ]


def directions_step(X: Term) -> Step:
    directions = principal_directions(X)
    return Step(
        "Find the eigenvalues $dⱼ² > 0$ of $XᵀX$ and orthogonal eigenvectors $wⱼ$. Each $wⱼ$ is "
        "a positive multiple of $vⱼ$, which spares us square roots.",
        *(definition(part) for pair in directions for part in pair),
        *(equal(X.T * X * w, square * w) for square, w in directions),
    )


def irrational_step(X: Term, lam: Term) -> Step:
    roots = sp.real_roots(as_matrix(X.T * X).charpoly())
    facts = []
    for k, root in enumerate((root for root in reversed(roots) if root != 0), 1):
        square = term(root).provided(X).named(f"d{subscript(str(k))}²")
        share = (square / (square + lam)).named(f"f{subscript(str(k))}")
        facts += [holds(value, "≈", rounded(value)) for value in (square, share)]
    return Step(
        "The eigenvalues $dⱼ²$ of $XᵀX$ are not all fractions, so we round them. Each direction "
        "keeps the share $fⱼ = dⱼ²/(dⱼ² + λ) > 0$ of its least-squares fit.",
        *facts,
    )


def factors(ds: Term, lam: Term) -> list[Term]:
    """The shrinkage factor of each singular value."""
    return [simplified(value**2 / (value**2 + lam)) for value in entries(ds)]


def factors_step(ds: Term, lam: Term) -> Step:
    return Step(
        "Each direction keeps the share $fⱼ = dⱼ²/(dⱼ² + λ)$ of its least-squares fit.",
        *(
            evaluated(
                f.named(f"f{subscript(str(k))}"), simplified(v**2) / (simplified(v**2) + lam.body)
            )
            for k, (f, v) in enumerate(zip(factors(ds, lam), entries(ds), strict=True), 1)
        ),
    )


@derives(
    "We write ridge in a thin SVD of $X$, and see that it shrinks most where the data vary "
    "least. If $X = 0$, all the sums are empty.",
)
def svd_shrinkage() -> Iterator[Step]:
    svd = Svd()
    V, D = matrix("V", p, svd.rank, Orthonormal) * svd.I_r, svd.D
    V = V.named("V")
    spectral = assume(X.T * X, "=", V * D**2 * V.T)
    yield Step(
        "A thin SVD exists. The matrix $XᵀX$ is symmetric with no negative eigenvalue. Put its "
        "$r$ positive ones, $dⱼ²$, on the diagonal of $D²$, and their orthonormal eigenvectors "
        "in $V$.",
        spectral,
        cites="the spectral theorem",
    )
    U = (X * V * D.inv).named("U")
    missed = X - U * D * V.T
    yield Step(
        "Then this $U$ has orthonormal columns, and $X = UDVᵀ$, because a matrix $M$ with "
        "$MᵀM = 0$ is $0$.",
        definition(U),
        equal(U.T * U, svd.I_r, given=[spectral]),
        equal(missed.T * missed, 0, given=[spectral]),
    )
    U, V, v = svd.U, svd.V, svd.v
    yield Step(
        "Each column $vⱼ$ of $V$ is an eigenvector of $A = XᵀX + λI$, and so of its inverse.",
        equal(svd.A * v, (d**2 + lam) * v),
        equal(svd.A_inv * v, v / (d**2 + lam)),
    )
    yield Step(
        "The vector $Xᵀy$ is a combination of the $vⱼ$, so apply $A⁻¹$ to it term by term.",
        equal(svd.X.T * svd.y, svd.outer_sum(V, d, U, svd.y)),
        equal(svd.beta_hat, svd.beta_hat.body, svd.outer_sum(V, d / (d**2 + lam), U, svd.y)),
    )
    factor = d**2 / (d**2 + lam)
    yield Step(
        "Multiply by $X$. Least squares would keep all of $y$ along each $uⱼ$; ridge keeps a "
        "share, which is smallest where $dⱼ$ is.",
        equal(svd.X * v, d * svd.u),
        equal(svd.X * svd.beta_hat, svd.outer_sum(U, factor, U, svd.y)),
    )


@svd_shrinkage.example
def _(X: Term, y: Term, lam: Term) -> Iterator[Step]:
    yield take(X, y, lam)
    ridge, directions = Ridge(X, y, lam), principal_directions(X)
    yield solved(ridge)
    if directions:
        yield directions_step(X)
        parts = [
            simplified(square / (square + lam))
            * simplified(w.T * X.T * y / (square * norm2(w)))
            * w
            for square, w in directions
        ]
        yield Step(
            "Each term is the share $dⱼ²/(dⱼ² + λ)$, times the least-squares coefficient of "
            "$wⱼ$, times $wⱼ$. Together they give the same fit.",
            evaluated(ridge.beta_hat, added(parts)),
        )
    else:
        yield irrational_step(X, lam)


@derives(
    "The fitted values are $Hy$. For $λ > 0$, we show that $H$ is symmetric with eigenvalues in "
    "$[0, 1)$, and is a projection only when $X = 0$.",
)
def hat_matrix() -> Iterator[Step]:
    ridge = Ridge()
    yield Step(
        "The matrix $A$ is symmetric, so its inverse is, and so is $H$.",
        definition(ridge.A),
        definition(ridge.H),
        equal(ridge.H.T, ridge.H),
    )
    svd = Svd()
    f = (d**2 / (d**2 + lam)).named("fⱼ")
    yield Step(
        "Take a thin SVD $X = UDVᵀ$ (see svd-shrinkage). Each $uⱼ$ is an eigenvector of $H$.",
        definition(f),
        equal(svd.H, svd.outer_sum(svd.U, f, svd.U)),
        equal(svd.H * svd.u, f * svd.u),
    )
    yield Step(
        "Any vector $y⊥$ orthogonal to all the $uⱼ$ has the eigenvalue $0$. That accounts for "
        "the whole space, so every eigenvalue lies in $[0, 1)$.",
        equal(svd.H * svd.y_perp, 0),
        holds(0, "<", f, "<", 1),
    )
    yield Step(
        "If $X ≠ 0$ there is at least one $uⱼ$, and smoothing it twice is not smoothing it once.",
        holds(
            svd.u.T * (svd.H - svd.H**2) * svd.u,
            "=",
            f * (1 - f),
            "=",
            simplified(f * (1 - f)),
            ">",
            0,
        ),
    )
    nothing = assume(X, "=", 0)
    yield Step(
        "That leaves one case, in which $H² = H$ does hold.",
        nothing,
        equal(ridge.H**2, ridge.H, given=[nothing]),
    )


@hat_matrix.example
def _(X: Term, lam: Term) -> Iterator[Step]:
    yield take(X, lam)
    ridge = Ridge(X, zeros(shape(X)[0]), lam)
    H = ridge.H
    yield Step(
        "The hat matrix is symmetric.",
        worked(ridge.A),
        evaluated(ridge.A.inv),
        worked(H),
        equal(H.T, H),
    )
    yield Step(
        "The trace of $H − H²$ is the sum of $fⱼ(1 − fⱼ)$, which is $0$ only for a projection.",
        evaluated(trace(H)),
        evaluated(trace(H - H**2)),
    )


@derives(
    "For least squares, the trace of the hat matrix counts the independent coefficients. For "
    "ridge we call it the degrees of freedom. For $X ≠ 0$, we show that they fall strictly from "
    "the rank of $X$ to $0$. For $X = 0$ they are always $0$.",
)
def degrees_of_freedom() -> Iterator[Step]:
    svd = Svd()
    factor = d**2 / (d**2 + lam)
    yield Step(
        "Take a thin SVD $X = UDVᵀ$, where $r$ is the rank of $X$ (see svd-shrinkage).",
        equal(svd.H, svd.outer_sum(svd.U, factor, svd.U)),
    )
    df = trace(svd.H).named("df(λ)")
    yield Step(
        "Each $uⱼ$ has length $1$, so the trace is the sum of the shrinkage factors.",
        evaluated(trace(svd.u * svd.u.T)),
        worked(df),
    )
    slope = derivative(df, lam).named("df′(λ)")
    yield Step(
        "Every factor falls as $λ$ grows.",
        holds(slope, "=", simplified(slope, constants_first=True), "<", 0),
    )
    yield Step(
        "Each of the $r$ factors starts at $1$ and ends at $0$.",
        evaluated(limit(df, lam, 0)),
        evaluated(limit(df, lam, INFINITY)),
    )


@degrees_of_freedom.example
def _(X: Term, lam: Term) -> Iterator[Step]:
    yield take(X, lam)
    ridge = Ridge(X, zeros(shape(X)[0]), lam)
    yield Step(
        "Add up the diagonal of the hat matrix.",
        worked(ridge.A),
        evaluated(ridge.A.inv),
        worked(ridge.H),
        evaluated(trace(ridge.H)),
    )


@degrees_of_freedom.example
def _(d: Term, lam: Term) -> Iterator[Step]:
    yield take(d, lam)
    yield factors_step(d, lam)
    yield Step("Add them up.", worked(added(factors(d, lam)).named(f"df({lam.body})")))


@derives(
    "We follow $β̂$ as $λ$ grows. It moves smoothly, its length never rises, the training error "
    "never falls, and it ends at $0$.",
)
def monotone_path() -> Iterator[Step]:
    svd = Svd()
    yield svd.fit_step()
    coordinate = svd.v.T * svd.beta_hat
    yield Step(
        "Each coordinate is a rational function with no pole at any $λ > 0$, so $β̂$ is smooth. "
        "Its velocity is $−A⁻¹β̂$.",
        evaluated(coordinate),
        evaluated(derivative(coordinate, lam), -(svd.v.T * svd.A_inv * svd.beta_hat)),
    )
    length = norm2(svd.beta_hat)
    slope = derivative(length, lam)
    yield Step(
        "The $vⱼ$ are orthonormal, so the squared length is a sum, and none of its terms rises.",
        evaluated(length),
        holds(slope, "=", simplified(slope, constants_first=True), "≤", 0),
    )
    rss, outside = norm2(svd.y - svd.X * svd.beta_hat), norm2(svd.y_perp)
    rise = derivative(rss, lam)
    yield Step(
        "The residual holds the part $y⊥$ of $y$ that no fit can reach, and the share "
        "$λ/(dⱼ² + λ)$ of each $zⱼ$. None of its terms falls.",
        equal(rss, outside + simplified(rss - outside)),
        holds(rise, "=", simplified(rise, constants_first=True), "≥", 0),
    )
    yield Step("In the end the penalty wins.", evaluated(limit(length, lam, INFINITY)))


@monotone_path.example
def _(X: Term, y: Term, lam: Term) -> Iterator[Step]:
    yield take(X, y, lam)
    ridge, larger = Ridge(X, y, lam), simplified(lam + 1)
    before, stronger = ridge.beta_hat.named(f"β̂({lam.body})"), Ridge(X, y, larger)
    after = stronger.beta_hat.named(f"β̂({larger})")
    yield Step(
        "Fit at this $λ$ and at $λ + 1$.",
        evaluated(ridge.A.body.inv),
        evaluated(before),
        evaluated(stronger.A.body.inv),
        evaluated(after),
    )
    yield Step(
        "The length has not risen.",
        evaluated(norm2(before)),
        evaluated(norm2(after)),
        compared(norm2(after), norm2(before)),
    )
    errors = [norm2(y - X * fit) for fit in (before, after)]
    yield Step(
        "The training error has not fallen.", *map(evaluated, errors), compared(*errors[::-1])
    )


@derives(
    "We show that wherever $y$ has a component along $uⱼ$, ridge keeps a component of the same "
    "sign along $vⱼ$, however large $λ$ is.",
)
def no_principal_zeros() -> Iterator[Step]:
    svd = Svd()
    yield svd.fit_step()
    coordinate, weight = svd.v.T * svd.beta_hat, d / (d**2 + lam)
    yield Step(
        "Multiply by $vⱼᵀ$, which picks out one term. Its weight is positive at every finite $λ$.",
        equal(coordinate, weight * z),
        holds(weight, ">", 0),
    )
    signal = assume(z, "≠", 0)
    yield Step(
        "So the two have a positive product: the coordinate is not $0$, and has the sign of $zⱼ$.",
        signal,
        holds(z * coordinate.bracketed, "=", simplified(z * coordinate), ">", 0, given=[signal]),
    )


@no_principal_zeros.example
def _(X: Term, y: Term, lam: Term) -> Iterator[Step]:
    yield take(X, y, lam)
    ridge, directions = Ridge(X, y, lam), principal_directions(X)
    yield solved(ridge)
    if directions:
        yield directions_step(X)
        products = [part for _, w in directions for part in ((X * w).T * y, w.T * ridge.beta_hat)]
        yield Step(
            "The vector $Xwⱼ$ is a positive multiple of $uⱼ$. The signs agree in each direction.",
            *map(evaluated, products),
        )
    else:
        yield irrational_step(X, lam)


@svd_shrinkage.example
@hat_matrix.example
@no_principal_zeros.example
def _(d: Term, lam: Term) -> Iterator[Step]:
    yield take(d, lam)
    yield factors_step(d, lam)
