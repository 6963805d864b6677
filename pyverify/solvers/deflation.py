"""Wide data that are nearly of low rank, such as spectra, at about the cost of one Gram matrix.

ZZᵀ errs by ε·d₁², which swamps the small singular values. A few reflections first gather the
dominant directions into the top rows, and leave the other rows small. Each entry of the Gram
matrix then errs in proportion to its own two rows, so only its condition number with a unit
diagonal counts. The directions come from a random sketch, but nothing rests on their being right:
any reflections are as stable as QR, and that condition number is tested afterwards.
"""

from typing import NamedTuple

import numpy as np
import scipy.linalg

from pyverify.data import Array

from .centring import EPS, column_norms, column_squares
from .design import Design
from .linalg import BALANCED, Cholesky, Reflections, rank_tolerance
from .outliers import may_have_outliers
from .problem import RegressionProblem
from .threads import threads_for

_FEWEST_ROWS = 16
_SKETCH_COLUMNS = 128
_ABOVE_NOISE = 3
"""Noise alone spreads the rows of R by about 2, for a sketch with twice as many rows as columns."""
_HARMLESS_SPREAD = 1e5
"""Up to this ‖Z‖/d, rounding errors of size ε‖Z‖ are no worse than a trusted Gram matrix's."""
_CLEARLY_ABOVE_ROUNDING = 4


class Deflated(NamedTuple):
    """The design's Z and t, reflected. Rows of Z that hold only rounding error are left out."""

    Z: Array
    t: Array
    reflections: Reflections
    gram: Array
    factor: Cholesky

    def to_rows(self, A: Array) -> Array:
        return self.reflections.restore(np.pad(A, [(0, len(self.t) - len(A)), (0, 0)]))

    def times(self, gamma: Array) -> Array:
        return self.Z @ gamma

    def transposed(self, alpha: Array) -> Array:
        return (alpha.T @ self.Z).T


def looks_ill_conditioned(problem: RegressionProblem, design: Design) -> bool:
    """A guess, from a few evenly spaced columns, at whether ZZᵀ is past the trusted condition."""
    if not _applies(problem, design):
        return False
    step = problem.p // min(len(design.t) // 2, _SKETCH_COLUMNS // 2 + len(design.t) // 16)
    sample = design.from_rows(design.matrix[:, step // 2 :: step])
    gram = sample.T @ sample
    if not np.isfinite(gram).all():
        return False
    with threads_for(gram):
        values = np.linalg.eigvalsh(gram)
    # Few columns of noise have larger singular values, for their number, than all have.
    return bool(values[-1] * len(sample) > problem.gram_limit * values[0] * len(gram))


def deflate(problem: RegressionProblem, design: Design) -> Deflated | None:
    """None unless the result is as accurate as orthogonal factors or a trusted Gram matrix."""
    if not _applies(problem, design):
        return None
    noise = rank_tolerance(problem.n, problem.p)
    sketch = design.from_rows(_sketch(design))
    if not 1e-60 < np.abs(sketch).max() < 1e60:  # NaN fails too
        return None
    with threads_for(sketch):
        # The rows of a pivoted R stand in for singular values and right vectors (Stewart's QLP).
        R, order = scipy.linalg.qr(sketch, mode="r", pivoting=True, check_finite=False)
        d = column_norms(R[: len(order)].T)
        above = np.flatnonzero(d > max(_ABOVE_NOISE * d[-1], noise * d[0]))
        if not len(above):
            return None
        rank = above[-1] + 1
        dominant = sketch[:, order] @ np.linalg.qr(R[:rank].T).Q
    reflections = Reflections(design.to_rows(dominant), design.constant)
    Z = reflections.remove(design.matrix)
    if d[rank] <= noise * d[0] and _is_rounding_error(Z[rank:], Z[:rank], noise):
        if _has_outliers(problem, design):  # beside which real rows look like rounding error
            return None
        Z = Z[:rank]
    gram = Z @ Z.T
    factor = Cholesky.of(gram.copy(), problem.gram_limit)
    if factor is None:
        return None
    found = Deflated(Z, reflections.remove(design.to_rows(design.t)), reflections, gram, factor)
    probe = np.random.default_rng(0).standard_normal((len(Z), 1))
    if gram.trace() <= _HARMLESS_SPREAD**2 * column_squares(_weakest(found, factor, probe)[1])[0]:
        return found
    return found if is_inherently_sensitive(problem, design, found, factor, probe) else None


def _applies(problem: RegressionProblem, design: Design) -> bool:
    in_memory = isinstance(design.matrix, np.ndarray)
    return in_memory and not problem.tiny and len(design.t) >= _FEWEST_ROWS


def _sketch(design: Design) -> Array:
    """Random sums of columns, in two passes: of neighbours, and of columns far apart."""
    Z, m = design.matrix, len(design.t)
    (n, p), count = Z.shape, min(m // 2, max(_SKETCH_COLUMNS, m // 4)) // 2
    size, rng = p // count, np.random.default_rng(0)
    grouped, rest = Z[:, : count * size], Z[:, count * size :]
    near, far = rng.standard_normal((count, size)), rng.standard_normal((size, count))
    sums = np.hstack(
        [
            np.einsum("ijk,jk->ij", grouped.reshape(n, count, size), near),
            np.einsum("ikj,kj->ij", grouped.reshape(n, size, count), far),
        ]
    )
    return sums + rest @ rng.standard_normal((rest.shape[1], 2 * count)) / np.sqrt(count)  # type: ignore[no-any-return]


def _is_rounding_error(rest: Array, top: Array, noise: float) -> bool:
    """Whether it is in every column, for that column's own size."""
    sizes = column_squares(top)
    measurable = (sizes > 1e-200) | ~rest.any(axis=0) if sizes.min() <= 1e-200 else True
    return bool(np.all(measurable & (column_squares(rest) <= noise**2 * sizes)))


def _weakest(Z: Design | Deflated, factor: Cholesky, left: Array) -> tuple[Array, Array]:
    """Unit vectors u that inverse iteration turns from `left` to the weak directions, and Zᵀu."""
    for _ in range(2):
        left = factor.solve(left / column_norms(left))
    left /= column_norms(left)
    return left, Z.transposed(left)


def is_inherently_sensitive(
    problem: RegressionProblem, design: Design, Z: Design | Deflated, factor: Cholesky, left: Array
) -> bool:
    """Whether orthogonal factors too would err by ε‖Z‖ in the weak directions of `left`.

    They would not if Z has only rounding error there, which they treat as 0; nor if those
    directions belong to small columns or small rows, which pivoting preserves.
    """
    if not _applies(problem, design):
        return False
    (left, right), squares = _weakest(Z, factor, left), design.squares
    least = column_norms(right)
    # The errors of a Gram matrix make a null vector look like a direction of strength ε√κ·‖Z‖.
    noise = max(rank_tolerance(problem.n, problem.p), EPS * np.sqrt(factor.condition))
    if not (least > _CLEARLY_ABOVE_ROUNDING * noise * np.sqrt(squares.sum())).all():
        return False
    if not _involves_large(right / least, squares):
        return False
    # Without weights, centring mixes the rows' sizes for every method.
    if design.constant is None or np.ptp(design.constant):
        row_squares = column_squares(design.matrix.T)
        if not _involves_large(Z.to_rows(left), row_squares):
            return False
    return not _has_outliers(problem, design)


def _involves_large(vectors: Array, squares: Array) -> bool:
    """Whether unit vectors have weight on rows or columns of about the average sum of `squares`."""
    return bool((BALANCED**2 * (squares @ vectors**2) >= squares.mean()).all())


def _has_outliers(problem: RegressionProblem, design: Design) -> bool:
    norms = np.sqrt(design.squares) * design.scales
    return may_have_outliers(problem.rows, norms) and problem.outliers is not None
