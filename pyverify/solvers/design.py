"""The centred, weighted and scaled X as an operator, for data too wide or sparse to summarise."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from pyverify.data import Array, is_sparse
from pyverify.data.arguments import require_some_weight
from pyverify.data.rows import drop_zero_weights

from .centring import (
    RowWeights,
    Shifted,
    column_norms,
    column_squares,
    shifted,
    squares_are_safe,
)
from .linalg import Reflection
from .problem import RegressionProblem
from .sums import gram_matrix

_PANEL_VALUES = 2**20
_LARGEST_COPY = 2**25
_SAMPLE_ROWS = 32


class Design:
    """Z and t, such that the problem is ‖t − Zγ‖² + λ‖γ‖² with γ = scales·β.

    With an intercept they have n − 1 rows, so centring does not leave ZZᵀ singular. Use nothing
    else unless `safe`.
    """

    matrix: Any
    """The n rows of which Z is `from_rows`. None if X is dense and too large to copy: it is then
    centred a panel of columns at a time."""

    @np.errstate(all="ignore")
    def __init__(self, problem: RegressionProblem, roots: Array) -> None:
        X, y, w, _ = drop_zero_weights(problem.rows.load(sparse=True, finite=False))
        require_some_weight(len(y))
        self._X, self._problem, self._weights = X, problem, RowWeights(w, len(y))
        self.constant = self._weights.roots if problem.intercept else None
        self._reflection = Reflection(self._weights.roots) if problem.intercept else None
        self._shift, self._offset = np.zeros(problem.p), np.zeros(problem.p)
        self.scales = roots * np.ones(problem.p)
        target = self._weights.shift(y, centred=problem.intercept)
        self.t = self.from_rows(target.values)
        self.safe = len(self.t) > 0 and squares_are_safe(self.t, column_squares(target.values))
        if is_sparse(X) or X.size <= _LARGEST_COPY:
            self.matrix = self._scaled(X, slice(None))
        else:
            self.matrix, panels = None, (self._scaled(X[:, j], j).T for j in self._panels())
            self._products = sum(map(gram_matrix, panels), np.zeros((len(y), len(y))))
        self.centre = self._weights.centre(Shifted(self.matrix, self._shift, self._offset), target)

    @np.errstate(all="ignore")
    def kernel(self) -> Array | None:
        """ZZᵀ as a new array; None if it is not finite, or near overflow or underflow."""
        Z = self.matrix
        products = self._products if Z is None else gram_matrix(Z.T)
        if not 1e-200 < products.trace() < 1e200:
            return None
        return self._reflection.remove_both(products) if self._reflection else products.copy()

    @cached_property
    def squares(self) -> Array:
        """The sum of squares of each column of `matrix`."""
        return column_squares(self.matrix)

    def _panels(self) -> Iterator[slice]:
        n, p = self._X.shape
        width = max(n, _PANEL_VALUES // n)
        return (slice(j, j + width) for j in range(0, p, width))

    def _scaled(self, X: Any, columns: slice) -> Any:
        problem, weights = self._problem, self._weights
        Z, shift, offset = weights.shift(X, centred=problem.centred and not self._is_centred(X))
        scales = self.scales[columns]
        if problem.standardize:
            squares = column_squares(Z)
            self.safe &= squares_are_safe(Z, squares)
            scales *= np.sqrt(np.maximum(squares / weights.total - offset * offset, 0))
            if not problem.intercept:
                Z, shift, offset = weights.shift(X, centred=False)
        self._shift[columns], self._offset[columns] = shift, offset
        if not scales.all():
            self.safe &= not abs(Z[:, scales == 0]).sum()  # a column with no penalty
            scales[scales == 0] = 1
        if (scales == 1).all():
            return Z
        return (Z * (1 / scales)).tocsr() if is_sparse(Z) else Z / scales

    def _is_centred(self, X: Any) -> bool:
        """Whether the means are so small that X can be used in place: `from_rows` removes them."""
        if is_sparse(X) or self._weights.given is not None or self._problem.small:
            return False
        # The spread of a few rows is a lower bound on that of all.
        sample = X[:: 1 + len(X) // _SAMPLE_ROWS]
        few = sample[:, :_SAMPLE_ROWS]
        if not (np.abs(few.mean(axis=0)) < few.std(axis=0)).all():
            return False
        means = self._weights.roots @ X / len(X)
        return bool((len(X) * means * means < 4 * column_squares(sample - means)).all())

    def _shifted_panels(self) -> Iterator[tuple[slice, Array]]:
        for columns in self._panels():
            X = self._X[:, columns]
            if self._problem.intercept:
                X = shifted(X, self._shift[columns])
            yield columns, X

    def from_rows(self, A: Array) -> Array:
        return self._reflection.remove(A) if self._reflection else A

    def to_rows(self, A: Array) -> Array:
        return self._reflection.restore(A) if self._reflection else A

    def times(self, gamma: Array) -> Array:
        if self.matrix is not None:
            return self.from_rows(self.matrix @ gamma)
        coef = gamma / self.scales[:, None]
        fitted = sum(X @ coef[columns] for columns, X in self._shifted_panels())
        return self.from_rows(self._weights.roots[:, None] * fitted)

    def is_orthogonal_to(self, basis: Array, tolerance: float) -> bool:
        """Whether each column of Z is, for its size. Two fixed random mixtures probe the basis."""
        probes = basis @ np.random.default_rng(0).standard_normal((basis.shape[1], 2))
        if self.matrix is not None:
            Z = self.matrix
            norms = np.sqrt(self.squares) if is_sparse(Z) else column_norms(Z)
        else:
            roots = self._weights.roots[:, None]
            norms = np.concatenate([column_norms(roots * X) for _, X in self._shifted_panels()])
            norms /= self.scales
        components = np.abs(self.transposed(probes / column_norms(probes)))
        return bool((components <= tolerance * norms[:, None]).all())

    def transposed(self, alpha: Array) -> Array:
        alpha = self.to_rows(alpha)
        if self.matrix is not None:
            return self.matrix.T @ alpha  # type: ignore[no-any-return]
        alpha = self._weights.roots[:, None] * alpha
        return np.vstack([X.T @ alpha for _, X in self._shifted_panels()]) / self.scales[:, None]
