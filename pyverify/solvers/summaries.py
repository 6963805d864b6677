"""Two summaries of rows that merge exactly: a fast one, and a stable one."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from pyverify.data import Array, Block, dense
from pyverify.data.arguments import is_sparse

from .centring import Centre, RowWeights, column_squares, squares_are_safe

_DENSE_IS_FASTER = 0.04
_REFLECTORS_AT_ONCE = 32


class Moments(NamedTuple):
    """XᵀWX and XᵀWy about the centre's shift. Solving with them squares X's condition number."""

    centre: Centre
    xx: Array
    xy: Array
    safe: bool
    """False if the data are not finite, or if squaring them overflowed or underflowed."""

    @staticmethod
    @np.errstate(all="ignore")
    def of(block: Block, centred: bool) -> "Moments":
        X = block.X
        if is_sparse(X) and X.nnz > _DENSE_IS_FASTER * X.shape[0] * X.shape[1]:
            X = X.toarray()
        weights = RowWeights(block.weights, len(block.y))
        x, y = weights.shift(X, centred=centred), weights.shift(block.y, centred=centred)
        Z, t = x.values, y.values
        xx = dense(Z.T @ Z)
        safe = squares_are_safe(Z, xx.diagonal()) and squares_are_safe(t, column_squares(t))
        return Moments(weights.centre(x, y), xx, Z.T @ t, safe)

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
        _, weight, shift, offset = self.centre
        p = len(self.xx)
        if intercept:
            U, V = offset[:p, None], -weight * offset[None]
        else:
            U, V = np.array([shift, offset])[:, :p].T, weight * np.array([shift + offset, shift])
        xx = U @ V[:, :p]
        xx += self.xx
        return xx, U @ V[:, p:] + self.xy


class Condensed(NamedTuple):
    """The rows √w·[1, X − shift | y − shift], rotated into as few rows as there are columns."""

    centre: Centre
    x: Array
    y: Array
    lost: Array
    """For each target, the sum of squares in the rows that were rotated away."""

    @staticmethod
    def uncompressed(block: Block, centred: bool) -> "Condensed":
        weights = RowWeights(block.weights, len(block.y))
        x, y = weights.shift(block.X, centred=centred), weights.shift(block.y, centred=centred)
        rows = np.empty((len(block.y), 1 + block.X.shape[1]), order="F")
        rows[:, 0], rows[:, 1:] = weights.roots, x.values
        return Condensed(weights.centre(x, y), rows, y.values, np.zeros(block.y.shape[1]))

    @staticmethod
    def of(block: Block, centred: bool) -> "Condensed":
        return Condensed.uncompressed(block, centred)._compress()

    def merge(self, other: "Condensed") -> "Condensed":
        return self.stack(other)._compress()

    def stack(self, other: "Condensed") -> "Condensed":
        centre, p = self.centre.merge(other.centre), self.x.shape[1] - 1
        xs, ys = [], []
        for part in (self, other):
            move, ones = part.centre.shift - centre.shift, part.x[:, :1]
            xs.append(part.x + ones * np.concatenate([[0], move[:p]]))
            ys.append(part.y + ones * move[p:])
        return Condensed(centre, np.vstack(xs), np.vstack(ys), self.lost + other.lost)

    @np.errstate(over="ignore")
    def _compress(self) -> "Condensed":
        x, y, width = self.x, self.y, self.x.shape[1]
        if len(x) <= width:
            return self
        roots = np.abs(x[:, 0])
        if (np.diff(roots) > 0).any():
            order = heavy_first(roots)
            x, y = x[order], y[order]
        reflectors, factors, _ = lapack.dgeqrt(min(width, _REFLECTORS_AT_ONCE), x, overwrite_a=True)
        y, _ = lapack.dgemqrt(reflectors, factors, y, trans="T")
        lost = self.lost + column_squares(y[width:])
        return Condensed(self.centre, np.triu(reflectors[:width]), y[:width].copy(), lost)


def heavy_first(roots: Array) -> Array:
    """The order of rows in which Householder reflections do not swamp the light ones."""
    return np.argsort(-np.abs(roots), kind="stable")  # type: ignore[return-value]
