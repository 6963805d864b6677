"""Features for a kernel whose matrix float64 cannot hold, from a Cholesky factor in high precision.

With pivoting, K = LLᵀ has columns that are far from parallel, however much their sizes differ (the
Newton basis of Müller and Schaback). So L survives rounding to float64, and ridge on it is the fit.
"""

import math
from typing import Any

import numpy as np
from flint import arb, arb_mat, ctx

from pyverify.data import Array, dense

from ..multiprecision import to_matrix, to_numbers
from .kernels import Kernel
from .sample import Sample

_PANEL = 32
_SPARE_BITS, _GUARD_BITS, _BITS_WITHOUT_PENALTY = 60, 64, 600


class PreciseKernel:
    """The RBF or polynomial kernel of some rows with any other, at FLINT's current precision."""

    def __init__(self, kernel: Kernel, X: Array) -> None:
        self._kernel, self._rows = kernel, to_matrix(X)
        self._squares = (to_numbers(self._rows) ** 2).sum(axis=1)

    def diagonal(self) -> Array:
        return self._of_products(self._squares, self._squares)

    def column(self, row: Array) -> Array:
        vector = to_matrix(row[:, None])
        square = (vector.transpose() * vector)[0, 0]
        return self._of_products(to_numbers(self._rows * vector)[:, 0], square)

    def _of_products(self, products: Array, squares: Any) -> Array:
        gamma, coef0 = arb(self._kernel.gamma), arb(self._kernel.coef0)
        if self._kernel.kind == "rbf":
            return np.exp(_midpoints((2 * products - self._squares - squares) * gamma))
        return _midpoints(products * gamma + coef0) ** self._kernel.degree


class Expansion:
    """Σ aⱼ·k(zⱼ, x), with coefficients and sums in high precision, as the terms cancel."""

    def __init__(self, kernel: Kernel, centres: Array, duals: Array, bits: int) -> None:
        self._kernel, self._centres, self._bits = kernel, centres, bits
        # As integers, since FLINT's numbers cannot be pickled.
        self._duals = [[tuple(map(int, a.mid().man_exp())) for a in row] for row in duals.T]

    def change_from(self, origin: Array | None, X: Any) -> Array:
        """The values at the rows of X, less that at `origin`."""
        X = dense(X)
        with ctx.workprec(self._bits + _distance_bits(self._kernel, X)):
            kernel = PreciseKernel(self._kernel, self._centres)
            duals = arb_mat([[arb(a) for a in row] for row in self._duals])

            def value(row: Array) -> Array:
                return to_numbers(duals * to_matrix(kernel.column(row)[:, None]))[:, 0]

            base = 0 if origin is None else value(origin)
            return np.array([value(row) - base for row in X]).astype(float)


class NewtonBasis:
    """`features` has a row for each row of the sample. With an intercept they are taken about one
    row, `origin`, so that no common offset costs digits."""

    def __init__(self, sample: Sample, least_lam: float, max_rank: int) -> None:
        self._kernel, self._X = sample.kernel, dense(sample.X)
        self._panels: list[arb_mat] = []
        self._columns: list[Array] = []
        self.pivots: list[int] = []
        with ctx.workprec(_GUARD_BITS):
            logs = np.array([_log2(k) for k in PreciseKernel(self._kernel, self._X).diagonal()])
        self._origin = int(np.argsort(logs)[len(logs) // 2]) if sample.intercept else None
        self.origin = None if self._origin is None else self._X[self._origin]
        # What is left out of K must be small beside λ², for predictions far from the rows too.
        span = _BITS_WITHOUT_PENALTY + np.ptp(logs)
        if least_lam:
            span = 2 * max(logs.max() + math.log2(sample.weights.sum()) - math.log2(least_lam), 0)
        if self._kernel.kind == "rbf":  # a very wide one varies only in its last digits
            reach = self._kernel.gamma * np.ptp(self._X, axis=0).max() ** 2
            span += -min(np.frexp(reach)[1], 0)
        resolved = int(span + np.ptp(logs)) + _SPARE_BITS
        self._bits = resolved + _GUARD_BITS + _distance_bits(self._kernel, self._X)
        with ctx.workprec(self._bits):
            self.complete = self._factorise(sample.weights, arb(2) ** -resolved, max_rank)

    @property
    def features(self) -> Array:
        columns = self._columns or [np.zeros(len(self._X))]
        return np.array([column.astype(float) for column in columns]).T

    def _factorise(self, weights: Array, share: arb, max_rank: int) -> bool:
        kernel, origin = PreciseKernel(self._kernel, self._X), self._origin
        remaining = scale = kernel.diagonal()
        if origin is not None:
            with_origin = kernel.column(self._X[origin])
            scale = scale + with_origin[origin]
            remaining = scale - 2 * with_origin
        floor, remaining = _midpoints(scale * share), _midpoints(remaining)
        while (live := np.flatnonzero(remaining > floor)).size:
            if len(self.pivots) == max_rank:
                return False
            pivot = int(live[_midpoints(remaining[live] * weights[live]).argmax()])
            column = kernel.column(self._X[pivot])
            if origin is not None:
                column = (column - with_origin) - (column[origin] - with_origin[origin])
            column = self._less_known(column, pivot)
            column = _midpoints(column * (1 / column[pivot].sqrt()))
            # Rows that earlier features determine have no part in this one, only rounding.
            column[~(remaining > floor)] = arb(0)
            remaining = _midpoints(remaining - column * column)
            remaining[pivot] = arb(0)
            self.pivots.append(pivot)
            self._columns.append(column)
        return True

    def _less_known(self, column: Array, pivot: int) -> Array:
        """A column of K less that of LLᵀ so far. Whole panels of L are kept as FLINT's matrices."""
        first = _PANEL * len(self._panels)
        if len(self._columns) == first + _PANEL:
            self._panels.append(to_matrix(np.array(self._columns[first:]).T))
            first += _PANEL
        rest = to_matrix(column[:, None])
        row = np.array([known[pivot] for known in self._columns])[:, None]
        for i, panel in enumerate(self._panels):
            rest -= panel * to_matrix(row[i * _PANEL : (i + 1) * _PANEL])
        if latest := self._columns[first:]:
            rest -= to_matrix(np.array(latest).T) * to_matrix(row[first:])
        return to_numbers(rest)[:, 0]

    def expand(self, coef: Array) -> tuple[Expansion, Array]:
        """The function with these coefficients, and its dual coefficients, rounded, by row."""
        rank, pivots = len(self.pivots), self.pivots
        with ctx.workprec(self._bits):
            duals = to_numbers(to_matrix(coef))[:rank]
            for j in reversed(range(rank)):
                column = self._columns[j][pivots]
                known = column[j + 1 :] @ duals[j + 1 :]
                duals[j] = _midpoints((duals[j] - known) / column[j])
            # The origin's coefficient makes their sum 0, as an intercept demands.
            last = -duals.sum(axis=0) if self._origin is not None else 0
            duals = np.vstack([duals, np.full(coef.shape[1], arb(0)) + last])
        centres = [*pivots, self._origin or 0]
        by_row = np.zeros((len(self._X), coef.shape[1]))
        np.add.at(by_row, centres, duals.astype(float))
        return Expansion(self._kernel, self._X[centres], duals, self._bits), by_row


def _midpoints(numbers: Array) -> Array:
    return np.array([number.mid() for number in numbers], dtype=object)


def _log2(number: arb) -> float:
    mantissa, exponent = number.mid().man_exp()
    return float(int(mantissa).bit_length() + int(exponent))


def _distance_bits(kernel: Kernel, X: Array) -> int:
    """The bits that ‖a‖² + ‖b‖² − 2aᵀb loses in the RBF's exponent."""
    size = math.frexp(kernel.gamma)[1] + 2 * math.frexp(np.abs(X).max())[1]
    return max(size, 0) if kernel.kind == "rbf" else 0
