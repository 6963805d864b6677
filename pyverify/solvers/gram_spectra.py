"""Spectra from Gram matrices: fast, and None wherever they would lose digits.

Paths and scores are not refined, so κ must be within the problem's `gram_limit`. Wide data may go
up to a third of its square, since their small singular values are found again from X.
"""

from collections.abc import Callable
from functools import partial
from operator import add

import numpy as np

from pyverify.data import Array, Block, Indices
from pyverify.limits import MAX_LOADED_VALUES

from .centring import EPS, Centre, column_norms, column_squares
from .deflation import deflate, looks_ill_conditioned
from .design import Design
from .linalg import Cholesky, rank_tolerance, singular_vectors
from .problem import RegressionProblem
from .spectrum import UNIFORM, Spectrum, count_unpenalised, penalty_scales
from .summaries import Moments
from .threads import threads_for

_NARROWEST_TIER, _WIDEST_TIER = 3, 100


def from_moments(
    problem: RegressionProblem, moments: Moments, roots: Array = UNIFORM
) -> Spectrum | None:
    """For tall data. `moments` may be those of some of the problem's rows."""
    if not moments.safe:
        return None
    xx, xy = moments.products(problem.intercept)
    norms = np.sqrt(np.maximum(xx.diagonal(), 0))
    live = np.flatnonzero(norms)
    if not 0 < len(live) <= moments.centre.count - problem.intercept:
        return None
    scales, free = penalty_scales(problem, np.sqrt(moments.variances()), roots, norms)
    if len(live) < problem.p:
        xx, xy = xx[np.ix_(live, live)], xy[live]
    origin, separate = problem.origin(moments.centre), None
    if moments is problem.moments and not (problem.small or len(free)):
        separate = partial(_without_null_space, problem, origin, live, scales[live])
    found = _diagonalise(xx, xy, scales[live], problem.gram_limit, separate)
    if found is None:
        return None
    d, c, directions, condition = found
    V = np.zeros((problem.p, len(d)))
    V[live] = directions
    unpenalised = count_unpenalised(d, norms / scales, free)
    return Spectrum(
        origin, scales, d, c, V.__matmul__, V.T.__matmul__, condition, unpenalised=unpenalised
    )


def _diagonalise(
    xx: Array,
    xy: Array,
    scales: Array,
    limit: float,
    separate: Callable[[Array, Array, Array], Array | None] | None,
) -> tuple[Array, Array, Array, float] | None:
    """d, c, V and the condition number that bounds their errors."""
    norms = np.sqrt(xx.diagonal()) / scales
    if norms.min() > 1e-100 and norms.max() < min(1e100, np.sqrt(limit) * norms.min()):
        d, V = _eigenvectors(xx / scales / scales[:, None], limit)
        kept = V if len(d) == len(xx) else separate and separate(d, V, norms)
        if isinstance(kept, np.ndarray):
            return d, kept.T @ (xy / scales[:, None]) / d[:, None], kept, float(d[0] / d[-1]) ** 2
    # Columns in different units: their Cholesky factor is still as accurate as its columns allow.
    factor = Cholesky.of(xx, limit)
    if factor is None:
        return None
    U, d, right = singular_vectors(factor.R * (factor.S.T / scales), EPS)
    c = U.T @ factor.over_transpose(xy)
    return d, c, right.rotate(np.eye(len(d))), factor.condition


def _without_null_space(
    problem: RegressionProblem,
    origin: Centre,
    live: Indices,
    scales: Array,
    d: Array,
    vectors: Array,
    norms: Array,
) -> Array | None:
    """The vectors that go with d, if X has nothing in the others, as with one-hot columns.

    A Gram matrix cannot tell a small singular value from 0. So one pass over the data corrects the
    angle between the two sets of vectors, and another tests them as orthogonal factors would.
    """
    V, null = np.hsplit(vectors, [len(d)])
    if null.shape[1] > len(d):
        return None

    def products(basis: Array) -> tuple[Array, Array]:
        coef = np.zeros((problem.p, basis.shape[1]))
        coef[live] = basis / scales[:, None]
        sums: Array = problem.sum(
            partial(_products, origin, coef), add, "Testing rank", finite=False
        )
        return sums[live] / scales[:, None], np.sqrt(sums[-1])

    gradients, lengths = products(null)
    if lengths.max() > np.sqrt(EPS) * d[-1]:
        return None
    angles = V.T @ gradients / (d * d)[:, None]
    V, null = V + null @ angles.T, null - V @ angles
    noise = rank_tolerance(problem.n, problem.p) * column_norms(norms[:, None] * null)
    return V if (products(null)[1] <= noise).all() else None


def _products(origin: Centre, coef: Array, block: Block) -> Array:
    """XᵀWX·coef, with a last row for the weighted sums of squares of X·coef."""
    X = origin.subtract(block.X, slice(len(coef)))
    fitted = X @ coef
    weighed = fitted if block.weights is None else fitted * block.weights[:, None]
    return np.vstack([X.T @ weighed, (fitted * weighed).sum(axis=0)])


def _eigenvectors(gram: Array, limit: float) -> tuple[Array, Array]:
    """The roots of the eigenvalues within a factor `limit` of the first, and every eigenvector."""
    with threads_for(gram):
        values, vectors = np.linalg.eigh(gram)
    return np.sqrt(values[values > values[-1] / limit][::-1]), vectors[:, ::-1].copy()


def from_rows(problem: RegressionProblem, roots: Array) -> Spectrum | None:
    problem.require_direct()
    design = Design(problem, roots)
    if not design.safe:
        return None
    if looks_ill_conditioned(problem, design):
        return _from_deflated(problem, design) or _from_kernel(problem, design)
    return _from_kernel(problem, design) or _from_deflated(problem, design)


def _from_deflated(problem: RegressionProblem, design: Design) -> Spectrum | None:
    """Z = LQᵀ, with L from the Cholesky factor and Q = ZᵀL⁻ᵀ never formed; then the SVD of L."""
    found = deflate(problem, design)
    if found is None:
        return None
    factor, rank = found.factor, len(found.Z)
    with threads_for(factor.R):
        W, d, Ut = np.linalg.svd(factor.R * factor.S.T)
    left = np.eye(len(found.t))
    left[:rank, :rank] = Ut.T
    c = left.T @ found.t
    return Spectrum(
        problem.origin(design.centre),
        design.scales,
        d,
        c[:rank],
        lambda coordinates: found.transposed(factor.over_factor(W @ coordinates)),
        lambda gamma: W.T @ factor.over_transpose(found.times(gamma)),
        max(factor.condition, min(d[0] / d[-1], problem.gram_limit)),
        unexplained=column_squares(c[rank:]),
        left=found.reflections.restore(left),
        left_y=c,
    )


def _from_kernel(problem: RegressionProblem, design: Design) -> Spectrum | None:
    kernel = design.kernel()
    if kernel is None:
        return None
    limit = problem.gram_limit
    refines = problem.n * problem.p <= MAX_LOADED_VALUES
    d, left = _eigenvectors(kernel, limit**2 / _NARROWEST_TIER if refines else limit)
    if not len(d):
        return None
    if len(d) == len(left) and d[0] > np.sqrt(limit) * d[-1]:
        _refine_small_values(design, d, left, limit)
        condition = limit
    else:
        d = d[d >= d[0] / np.sqrt(limit)]
        condition = float(d[0] / d[-1]) ** 2
    U, beyond = left[:, : len(d)], left[:, len(d) :]
    # Repeated rows leave ZZᵀ singular. That is harmless if Z has nothing in those directions.
    noise = rank_tolerance(problem.n, problem.p) * np.sqrt(condition)
    if beyond.size and (problem.small or not design.is_orthogonal_to(beyond, noise)):
        return None
    c = left.T @ design.t
    return Spectrum(
        problem.origin(design.centre),
        design.scales,
        d,
        c[: len(d)],
        lambda coordinates: design.transposed(U @ (coordinates / d[:, None])),
        lambda gamma: U.T @ design.times(gamma) / d[:, None],
        condition,
        unexplained=column_squares(c[len(d) :]),
        left=design.to_rows(left),
        left_y=c,
    )


def _refine_small_values(design: Design, d: Array, left: Array, limit: float) -> None:
    """Finds the small singular values and their vectors again, from Z's part in their span.

    A Gram matrix errs by ε·d₁², which swamps them. Eigenvalues within a factor `tier` of the first
    are kept. The error that stays between those and the rest grows to ε·√(κ·tier), not ε·κ.
    """
    top, tier = 0, min(_WIDEST_TIER, (limit * d[-1] / d[0]) ** 2)
    while d[top] > np.sqrt(limit) * d[-1]:
        top = int(np.count_nonzero(d > d[top] / np.sqrt(tier)))
        part = design.transposed(left[:, top:])
        d[top:], rotation = _eigenvectors(part.T @ part, np.inf)
        left[:, top:] = left[:, top:] @ rotation
