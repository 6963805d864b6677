"""Finds unpenalised columns that are combinations of others, so that there are many minimisers.

Holding them fixed loses no prediction. The dependence is exact if error-free sums and products
confirm it, or if there are as many independent columns as rows.
"""

import operator
from functools import partial
from typing import NamedTuple

import numpy as np

from pyverify.data import Array, Block, Indices, dense
from pyverify.solvers.error_free import two_product, two_sum

from .balls import U
from .blocks import centred_with_ones
from .expansion import ConvexProblem, Hessian, Mask
from .objective import Objective

_SMALL_PIVOT = 2.0**-40
_ROUNDING = 32 * U
_SHORT_FRACTION = 2.0**12


class Dependence(NamedTuple):
    columns: Indices
    exact: bool
    """If not, they are only known to be within rounding error of such combinations."""


def dependence(problem: ConvexProblem, hessian: Hessian, candidates: Indices) -> Dependence | None:
    """Which of the `candidates` are combinations of the others, and can be held fixed."""
    observations, ones = problem.observations, problem.observations.p
    if (candidates == ones).all():
        return None
    places = np.searchsorted(hessian.columns, candidates)
    gram = hessian.matrix[places[:, None], places]
    if _basis(gram, candidates == ones).all():
        return None
    if problem.loss.growth:  # the curvature can be tiny where the columns are not
        squared = ConvexProblem(observations, Objective(intercept=problem.objective.intercept))
        gram = squared.expand(np.zeros((1, ones + 1)), candidates).hessian.matrix
    kept = _basis(gram, candidates == ones)
    basis, rest = candidates[kept], candidates[~kept]
    if len(rest) == 0 or len(basis) > observations.summary.n_rows:
        return None
    if len(basis) == observations.summary.n_rows:
        return Dependence(rest, exact=True)

    # Each column of `null_vectors` combines the shifted columns into nearly nothing.
    null_vectors, among = np.zeros((ones + 1, len(rest))), gram[np.ix_(kept, kept)]
    null_vectors[rest, np.arange(len(rest))] = 1
    products = gram[np.ix_(kept, ~kept)]
    for _ in range(2):
        null_vectors[basis] -= np.linalg.solve(among, products)
        sums = observations.sum(
            partial(_residual_products, problem.centre, null_vectors), operator.add, finite=False
        )
        products = sums[basis]
    sizes = np.hypot(observations.spread.mean, observations.spread.deviation)[:-1] * np.sqrt(
        observations.weight
    )
    found = np.sqrt(sums[-1]) <= _ROUNDING * (sizes @ abs(null_vectors))
    if not found.any():
        return None
    null_vectors[ones] -= problem.centre @ null_vectors
    short = np.round(null_vectors[:, found] * _SHORT_FRACTION) / _SHORT_FRACTION
    constant = observations.constant[rest[found]] & (ones in basis)
    vanish = partial(_vanish_exactly, short[:, ~constant])
    return Dependence(rest[found], observations.sum(vanish, bool.__and__, finite=False))


def _basis(gram: Array, first: Mask) -> Mask:
    """Independent columns, by Cholesky's method with pivoting."""
    from scipy.linalg.lapack import dpstrf

    diagonal = gram.diagonal()
    scales = np.where(diagonal > 0, (1 + first) / np.sqrt(diagonal), 0)
    _, pivots, rank, _ = dpstrf(gram * scales * scales[:, None], tol=_SMALL_PIVOT)
    kept = np.zeros(len(gram), bool)
    kept[pivots[:rank] - 1] = True
    return kept


def _residual_products(centre: Array, null_vectors: Array, block: Block) -> Array:
    """The weighted products of Z·null_vectors with each column of Z, and then with itself."""
    Z = centred_with_ones(block.X, centre)
    left = Z @ null_vectors
    weighted = left if block.weights is None else left * block.weights[:, None]
    return np.vstack([Z.T @ weighted, (left * weighted).sum(axis=0)])


def _vanish_exactly(null_vectors: Array, block: Block) -> bool:
    """Whether each combination of [X, 1] is zero, with nothing lost to rounding on the way."""
    for null_vector in null_vectors.T:
        used = np.flatnonzero(null_vector[:-1])
        total = np.full(len(block.y), null_vector[-1])
        for column, factor in zip(dense(block.X[:, used]).T, null_vector[used], strict=True):
            term, lost_in_product = two_product(column, factor)
            total, lost_in_sum = two_sum(total, term)
            underflowed = (column != 0) & (abs(term) < 2.0**-900)
            if lost_in_product.any() or lost_in_sum.any() or underflowed.any():
                return False
        if total.any():
            return False
    return True
