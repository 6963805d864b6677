"""Two summaries of rows that merge exactly: a fast one, and a stable one."""

from typing import NamedTuple

import numpy as np

from pyverify.data import Array, Block, Indices, is_sparse
from pyverify.data.rows import check_zero_weights, drop_zero_weights, take

from .centring import (
    Centre,
    RowWeights,
    column_norms,
    column_squares,
    near_means,
    products_are_safe,
    squares_are_safe,
)
from .linalg import Reflection, householder, reflect
from .sums import DENSE_IS_FASTER, gram_matrix, shifted_sums

_SAMPLE_ROWS = 256
_MANY_COLUMNS = 32
"""Past this, it pays to find out whether X can be summed without a shifted copy."""


class Moments(NamedTuple):
    """XᵀWX and XᵀWy about the centre's shift. Solving with them squares X's condition number."""

    centre: Centre
    xx: Array
    xy: Array
    safe: bool
    """False if the data are not finite, or if squaring them overflowed or underflowed."""

    @staticmethod
    @np.errstate(all="ignore")
    def of(block: Block, centred: bool, step: int) -> "Moments | None":
        """The moments of a block of any size, copying `step` rows at a time; None if weightless."""
        X, y, w, _ = block
        if w is not None and not w.any():
            check_zero_weights(block)
            return None
        if is_sparse(X):
            if X.nnz <= DENSE_IS_FASTER * X.shape[0] * X.shape[1]:
                return _sparse_moments(drop_zero_weights(block), centred)
            block = block._replace(X=X.toarray())
        if not centred:
            return _dense_moments(block, np.zeros(X.shape[1] + y.shape[1]), step)
        if w is None and len(y) > 2 * _SAMPLE_ROWS:
            sample = take(block, slice(None, None, len(y) // _SAMPLE_ROWS))
            shift = _near_means(sample)
            if X.shape[1] > _MANY_COLUMNS and _is_nearly_centred(sample.X, shift[: X.shape[1]]):
                shift[: X.shape[1]] = 0
            moments = _dense_moments(block, shift, step)
            offset = moments.centre.offset[: X.shape[1]]
            if (offset * offset <= moments.variances()).all():  # the sample was a fair one
                return moments
        return _dense_moments(block, _near_means(block), step)

    @np.errstate(all="ignore")
    def merge(self, other: "Moments") -> "Moments":
        centre, p = self.centre.merge(other.centre), len(self.xx)
        left, right = [], []
        for part in (self.centre, other.centre):
            move = part.shift - centre.shift
            left += [move, part.offset]
            right += [part.weight * (part.offset + move), part.weight * move]
        U, V = np.array(left)[:, :p].T, np.array(right)
        xx = U @ V[:, :p]
        xx += self.xx
        xx += other.xx
        safe = self.safe and other.safe and bool(np.isfinite(xx.trace()))
        return Moments(centre, xx, U @ V[:, p:] + self.xy + other.xy, safe)

    def variances(self) -> Array:
        offset = self.centre.offset[: len(self.xx)]
        return np.maximum(self.xx.diagonal() / self.centre.weight - offset * offset, 0)

    def products(self, intercept: bool) -> tuple[Array, Array]:
        """New arrays XᵀWX and XᵀWy: about the means with an intercept, and else about zero."""
        weight, shift, offset = self.centre.weight, self.centre.shift, self.centre.offset
        p = len(self.xx)
        if intercept:
            U, V = offset[:p, None], -weight * offset[None]
        else:
            U, V = np.array([shift, offset])[:, :p].T, weight * np.array([shift + offset, shift])
        xx = np.multiply(U, V[:, :p]) if intercept else U @ V[:, :p]
        xx += self.xx
        return xx, U @ V[:, p:] + self.xy


def _near_means(block: Block) -> Array:
    return np.concatenate([near_means(A, block.weights) for A in (block.X, block.y)])


def _is_nearly_centred(X: Array, means: Array) -> bool:
    return bool((4 * means * means < column_squares(X) / len(X)).all())


def _dense_moments(block: Block, shift: Array, step: int) -> Moments:
    X, y, w, _ = block
    (n, p), (sums, _) = X.shape, shifted_sums(block, shift, step)
    count, weight = (n, n) if w is None else (np.count_nonzero(w), w.sum())
    centre = Centre(int(count), float(weight), shift, sums[0, 1:] / weight)
    xx, xy = sums[1 : 1 + p, 1 : 1 + p], sums[1 : 1 + p, 1 + p :]
    weighed = slice(None) if w is None else w > 0
    safe = products_are_safe(
        xx.diagonal(), lambda tiny: (X[:, tiny][weighed] != shift[:p][tiny]).any()
    ) and products_are_safe(
        np.abs(xy).max(axis=0), lambda tiny: (y[:, tiny][weighed] != shift[p:][tiny]).any()
    )
    return Moments(centre, xx, xy, safe)


def _sparse_moments(block: Block, centred: bool) -> Moments:
    weights = RowWeights(block.weights, len(block.y))
    x, y = weights.shift(block.X, centred=centred), weights.shift(block.y, centred=centred)
    Z, t = x.values, y.values
    xx = gram_matrix(Z)
    safe = squares_are_safe(Z, xx.diagonal()) and squares_are_safe(t, column_squares(t))
    return Moments(weights.centre(x, y), xx, Z.T @ t, safe)


class QRFactor(NamedTuple):
    """The rows √w·[1, X − shift | y − shift], rotated into as few rows as there are columns."""

    centre: Centre
    x: Array
    y: Array
    lost: Array
    """For each target, the sum of squares in the rows that were rotated away."""

    @staticmethod
    def uncompressed(block: Block, centred: bool) -> "QRFactor":
        weights = RowWeights(block.weights, len(block.y))
        x, y = weights.shift(block.X, centred=centred), weights.shift(block.y, centred=centred)
        rows = np.empty((len(block.y), 1 + block.X.shape[1]), order="F")
        rows[:, 0], rows[:, 1:] = weights.roots, x.values
        return QRFactor(weights.centre(x, y), rows, y.values, np.zeros(block.y.shape[1]))

    @staticmethod
    def of(block: Block, centred: bool) -> "QRFactor":
        return QRFactor.uncompressed(block, centred)._compress()

    def merge(self, other: "QRFactor") -> "QRFactor":
        return self.stack(other)._compress()

    def stack(self, other: "QRFactor") -> "QRFactor":
        centre, p = self.centre.merge(other.centre), self.x.shape[1] - 1
        xs, ys = [], []
        for part in (self, other):
            move, ones = part.centre.shift - centre.shift, part.x[:, :1]
            xs.append(part.x + ones * np.concatenate([[0], move[:p]]))
            ys.append(part.y + ones * move[p:])
        return QRFactor(centre, np.vstack(xs), np.vstack(ys), self.lost + other.lost)

    def reduced(self, intercept: bool) -> tuple[Array, Array, Array]:
        """X and y less the intercept or with the shift undone, and each column's deviation."""
        ones, X, shift = self.x[:, :1], self.x[:, 1:], self.centre.shift
        reflection, p = Reflection(ones[:, 0]), X.shape[1]
        centred = reflection.remove(X)
        deviations = column_norms(centred) / np.sqrt(self.centre.weight)
        if intercept:
            return centred, reflection.remove(self.y), deviations
        return X + ones * shift[:p], self.y + ones * shift[p:], deviations

    @np.errstate(over="ignore")
    def _compress(self) -> "QRFactor":
        x, y, width = self.x, self.y, self.x.shape[1]
        if len(x) <= width:
            return self
        order = heavy_first(x[:, 0])
        x, y = x[order], y[order]
        reflectors, factors = householder(x)
        y = reflect(reflectors, factors, y, "T")
        lost = self.lost + column_squares(y[width:])
        return QRFactor(self.centre, np.triu(reflectors[:width]), y[:width].copy(), lost)


def heavy_first(roots: Array) -> Indices | slice:
    """The order of rows in which Householder reflections do not swamp the light ones."""
    sizes = np.abs(roots)
    # A slice spares the copy where the rows are in that order already.
    return np.argsort(-sizes, kind="stable") if (np.diff(sizes) > 0).any() else slice(None)
