"""Factorisations that do not mind columns in very different units.

The SVD is Jacobi's, which keeps small singular values, unless the columns are of one size or there
are many singular values of a mild spread.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
import scipy.linalg
from scipy.linalg import blas, lapack

from pyverify.data import Array, Indices
from pyverify.errors import PyverifyError

from .centring import EPS, column_norms
from .threads import threads_for

_JACOBI_IS_CHEAP = 32
BALANCED = 100
"""Columns whose norms are within this factor count as being of one size."""

_JACOBI_IS_SLOW, _MILD_SPREAD = 200, 1e4
_REFLECTORS_AT_ONCE = 32


def rank_tolerance(n: int, p: int) -> float:
    """What rounding in a factorisation can leave of a dependent column, relative to its norm."""
    return float(8 * EPS * np.sqrt(n + p))


class Cholesky(NamedTuple):
    """A = SRᵀRS, where S holds the roots of A's diagonal."""

    R: Array
    S: Array
    condition: float
    """An estimate for RᵀR. This, and not A's own condition number, is what limits accuracy."""

    @staticmethod
    def of(A: Array, limit: float) -> "Cholesky | None":
        """Factorise A, which is overwritten, unless its condition is past `limit`."""
        diagonal = A.diagonal()
        if not (diagonal.min() > 0 and diagonal.max() < np.inf):
            return None
        S = np.sqrt(diagonal)[:, None]
        A /= S
        A /= S.T
        try:
            R = np.asarray(np.linalg.cholesky(A.T if A.flags.c_contiguous else A).T, float)
        except np.linalg.LinAlgError:
            return None
        # The estimate can miss a dependence that a small pivot gives away.
        reciprocal = min(lapack.dpocon(R, lapack.dlange("I", A.T))[0], R.diagonal().min() ** 2)
        return Cholesky(R, S, 1 / reciprocal) if reciprocal * limit >= 1 else None

    def solve(self, rhs: Array) -> Array:
        return self.over_factor(self.over_transpose(rhs))

    def over_factor(self, rhs: Array) -> Array:
        """(RS)⁻¹·rhs."""
        return self._substitute(rhs, transposed=False) / self.S

    def over_transpose(self, rhs: Array) -> Array:
        """(RS)⁻ᵀ·rhs."""
        return self._substitute(rhs / self.S, transposed=True)

    def _substitute(self, rhs: Array, *, transposed: bool) -> Array:
        if rhs.shape[1] == 1:
            return blas.dtrsv(self.R, rhs[:, 0], trans=transposed)[:, None]  # type: ignore[no-any-return]
        with threads_for(self.R, rhs.shape[1]):
            return blas.dtrsm(1.0, self.R, rhs, trans_a=transposed)  # type: ignore[no-any-return]


class Reflection:
    """The Householder reflection that takes a vector to a multiple of the first axis.

    Applied to rows with the intercept's column as that vector, it leaves n − 1 centred rows.
    """

    def __init__(self, vector: Array) -> None:
        self._v = vector / np.abs(vector).max()
        self._v[0] += np.copysign(np.linalg.norm(self._v), self._v[0])
        self._v *= np.sqrt(2) / np.linalg.norm(self._v)

    def remove(self, A: Array) -> Array:
        """The columns of A in a basis of the vector's orthogonal complement."""
        along = np.multiply(self._v[1:, None], self._v @ A, out=np.empty_like(A[1:]))
        return np.subtract(A[1:], along, out=along)  # type: ignore[no-any-return]

    def remove_both(self, A: Array) -> Array:
        """`remove` for the rows and the columns of a symmetric A, as one update of rank 2."""
        v, w = self._v, A @ self._v
        w -= v * (v @ w / 2)
        along = np.array([v[1:], w[1:]]).T @ np.array([w[1:], v[1:]])
        return np.subtract(A[1:, 1:], along, out=along)  # type: ignore[no-any-return]

    def restore(self, A: Array) -> Array:
        """The transpose of `remove`."""
        restored = -self._v[:, None] * (self._v[1:] @ A)
        restored[1:] += A
        return restored  # type: ignore[no-any-return]


class Reflections:
    """Reflections that take the span of some vectors to the first axes, as I − VTVᵀ.

    A `constant` vector goes first, and its axis is left out as in `Reflection`.
    """

    def __init__(self, vectors: Array, constant: Array | None) -> None:
        self._skipped = int(constant is not None)
        if constant is not None:
            vectors = np.column_stack([constant / constant.max(), vectors])
        count = vectors.shape[1]
        with threads_for(vectors):
            reflectors, T, _ = lapack.dgeqrt(count, vectors)
        self._V = np.tril(reflectors, -1) + np.eye(len(vectors), count)
        self._VT = self._V @ np.triu(T)

    def remove(self, A: Array) -> Array:
        kept = A[self._skipped :]
        along = np.matmul(self._V[self._skipped :], self._VT.T @ A, out=np.empty_like(kept))
        return np.subtract(kept, along, out=along)

    def restore(self, A: Array) -> Array:
        """The transpose of `remove`."""
        restored = -self._VT @ (self._V[self._skipped :].T @ A)
        restored[self._skipped :] += A
        return restored  # type: ignore[no-any-return]


class Directions(NamedTuple):
    """Right singular vectors V. For wide data, forming V costs more than the factorisation did."""

    n_columns: int
    bands: list[tuple[Indices, Array, Array]]
    """Columns that were rotated into fewer, with the `householder` factors that did it."""
    others: Indices
    narrow: Array
    """V for the rotated columns of each band in turn, and then for the others."""

    def rotate(self, coordinates: Array) -> Array:
        """V·coordinates."""
        narrow = self.narrow @ coordinates
        result = np.zeros((self.n_columns, narrow.shape[1]))
        for columns, reflectors, factors in self.bands:
            padded = np.zeros((len(columns), narrow.shape[1]), order="F")
            padded[: reflectors.shape[1]], narrow = np.split(narrow, [reflectors.shape[1]])
            result[columns] = reflect(reflectors, factors, padded, "N")
        result[self.others] = narrow
        return result

    def project(self, vectors: Array) -> Array:
        """Vᵀ·vectors."""
        rotated = [
            reflect(reflectors, factors, vectors[columns], "T")[: factors.shape[1]]
            for columns, reflectors, factors in self.bands
        ]
        return self.narrow.T @ np.vstack([*rotated, vectors[self.others]])  # type: ignore[no-any-return]


def singular_vectors(Z: Array, noise: float) -> tuple[Array, Array, Directions]:
    """U (square), d > 0 and V with Z = U[:, :r]·diag(d)·Vᵀ.

    A column counts as dependent if it is within `noise` of the others, relative to their own
    sizes. So a column in tiny units is kept, and its singular value has full relative accuracy.
    """
    m, norms = len(Z), column_norms(Z)
    live = np.flatnonzero(norms)
    if not live.size:
        return np.eye(m), np.empty(0), Directions(len(norms), [], live, np.empty((0, 0)))
    bands, narrow, sizes = [], [], []
    if m > _JACOBI_IS_CHEAP:
        # In wide data, many columns of about one size can be rotated into just m of them.
        levels = np.floor((np.log(norms.max()) - np.log(norms[live])) / np.log(BALANCED))
        for level, count in zip(*np.unique(levels, return_counts=True), strict=True):
            if count > 2 * m:
                columns = live[levels == level]
                reflectors, factors = householder(Z[:, columns].T)
                bands.append((columns, reflectors, factors))
                narrow.append(np.triu(reflectors[:m]).T)
                sizes.append(np.full(m, column_norms(narrow[-1]).max()))
                live, levels = live[levels != level], levels[levels != level]
    Z = np.hstack([*narrow, Z[:, live]])
    with threads_for(Z):
        U, d, right = _svd(Z, np.hstack([*sizes, norms[live]]), noise)
    return U, d, Directions(len(norms), bands, live, right)


def householder(A: Array) -> tuple[Array, Array]:
    """The QR factors of a tall A, which may be overwritten, in the form that `reflect` applies."""
    with threads_for(A):
        at_once = min(A.shape[1], _REFLECTORS_AT_ONCE)
        reflectors, factors, _ = lapack.dgeqrt(at_once, A, overwrite_a=True)
    return reflectors, factors


def reflect(reflectors: Array, factors: Array, A: Array, trans: Literal["N", "T"]) -> Array:
    """QA, or with "T" QᵀA."""
    with threads_for(reflectors, A.shape[1]):
        return lapack.dgemqrt(reflectors, factors, A, trans=trans)[0]  # type: ignore[no-any-return]


def _svd(Z: Array, sizes: Array, noise: float) -> tuple[Array, Array, Array]:
    if min(Z.shape) > _JACOBI_IS_CHEAP and sizes.max() <= BALANCED * sizes.min():
        U, d, Vt = np.linalg.svd(Z, full_matrices=Z.shape[0] > Z.shape[1])
        d = d[d > noise * d[0]]
        return U, d, Vt[: len(d)].T
    return _pivoted_svd(Z, sizes, noise, np.ones(len(sizes)), _graded_or_plain_svd)


def row_graded_svd(Z: Array, sizes: Array, noise: float) -> tuple[Array, Array, Directions]:
    """As `singular_vectors`, where some rows dwarf the columns' `sizes` in the other rows.

    With its rows sorted, pivoted QR errs in proportion to each row (Cox and Higham, 1998).
    """
    live = np.flatnonzero(Z.any(axis=0))
    if not live.size:
        return singular_vectors(Z, noise)
    order = np.argsort(-np.abs(Z).max(axis=1), kind="stable")
    A, sizes = Z[np.ix_(order, live)], sizes[live]
    # A column that only such rows have is as sound as its least entry, or the least row.
    entries = np.where(A == 0, np.inf, np.abs(A))
    least_row = np.abs(A[A.any(axis=1)][-1]).max()
    sizes = np.where(sizes > 0, sizes, np.minimum(entries.min(axis=0), least_row))
    # Standardised columns tie in norm. Those that such rows dominate must be eliminated first.
    priority = np.where(column_norms(A) > BALANCED * sizes, 4.0, 1.0)
    with threads_for(A):
        U, d, right = _pivoted_svd(A, sizes, noise, priority, _graded_svd)
    return U[np.argsort(order)], d, Directions(Z.shape[1], [], live, right)


def _pivoted_svd(
    Z: Array,
    sizes: Array,
    noise: float,
    priority: Array,
    svd: Callable[[Array], tuple[Array, Array, Array]],
) -> tuple[Array, Array, Array]:
    U, R, order = _reveal_rank(Z * priority, sizes * priority, noise)
    left, d, V = svd(R / priority[order])
    U[:, : len(d)] = U[:, : len(d)] @ left
    return U, d, V[np.argsort(order)]


def _graded_or_plain_svd(R: Array) -> tuple[Array, Array, Array]:
    """Divide and conquer errs by ε·d₁. That is harmless if no singular value is far below d₁."""
    pivots = np.abs(R.diagonal())
    if len(R) > _JACOBI_IS_SLOW and pivots.max() <= _MILD_SPREAD * pivots.min():
        U, d, Vt = np.linalg.svd(R, full_matrices=False)
        if d[0] <= _MILD_SPREAD * d[-1]:
            return U, d, Vt.T
    return _graded_svd(R)


def _graded_svd(R: Array) -> tuple[Array, Array, Array]:
    """U, d and V for the result of pivoted QR, whose rows may differ hugely in size."""
    Q, T = scipy.linalg.qr(R.T, mode="economic", check_finite=False)
    d, V, U, work, _, info = lapack.dgejsv(T, joba=0, jobr=0, jobp=0)
    if info:
        raise PyverifyError("the singular value decomposition of X did not converge")
    d *= work[0] / work[1]
    # A huge column has a tiny part in a weak direction. Jacobi finds it to absolute accuracy only,
    # which is too coarse once it is multiplied by the column; substitution finds all its digits.
    tiny = np.abs(T.diagonal())[:, None] > BALANCED * d
    U[tiny] = lapack.dtrtrs(T, V * d)[0][tiny]  # likewise for a huge row, and its huge y
    V[tiny] = lapack.dtrtrs(T, U * d, trans=1)[0][tiny]
    return U, d, Q @ V


def _reveal_rank(Z: Array, norms: Array, noise: float) -> tuple[Array, Array, Indices]:
    """Q (square), R of full row rank and a column order, with Z[:, order] = Q[:, :r]·R.

    This is QR with column pivoting, but what is left of a dependent column is set to zero: the
    rounding error of a huge column would otherwise pass for data, and outweigh a tiny column.
    """
    Q, R, order = scipy.linalg.qr(Z, pivoting=True, check_finite=False)
    settled = 0
    while True:
        unit = R / norms[order]
        tails = np.sqrt(np.cumsum(unit[::-1] ** 2, axis=0)[::-1])
        unit[tails <= noise] = R[tails <= noise] = 0
        rank = max(settled, _sound_pivots(unit, noise))
        if rank < len(R):
            # A column that is a combination of others inherits the rounding errors of them all.
            shares = scipy.linalg.solve_triangular(unit[:rank, :rank], unit[:rank, rank:])
            dependent = tails[rank, rank:] <= noise * (1 + np.abs(shares).sum(axis=0))
            R[rank:, rank:][:, dependent] = 0
        if not R[rank:].any():
            return Q, R[:rank], order
        rotation, R[rank:, rank:], moves = scipy.linalg.qr(R[rank:, rank:], pivoting=True)
        Q[:, rank:] = Q[:, rank:] @ rotation
        R[:rank, rank:], order[rank:] = R[:rank, rank + moves], order[rank + moves]
        settled = rank + 1


def _sound_pivots(unit: Array, noise: float) -> int:
    """How many leading columns of a triangle with unit columns are clearly independent."""
    count = int(np.append(unit.diagonal(), 0).astype(bool).argmin())
    inverse, _ = lapack.dtrtri(unit[:count, :count])
    with np.errstate(all="ignore"):
        return int(np.append(np.abs(inverse).sum(axis=0) * noise < 1, False).argmin())
