"""The centred, weighted and scaled X as an operator, for data too wide or sparse to summarise."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pyverify.data import Array, dense, is_sparse
from pyverify.data.arguments import require_some_weight
from pyverify.data.rows import weighed_rows

from .centring import (
    Centre,
    RowWeights,
    column_norms,
    column_squares,
    layout,
    squares_are_safe,
)
from .linalg import Reflection
from .problem import RegressionProblem

_PANEL_VALUES = 2**20


class Design:
    """Z and t, such that the problem is ‖t − Zγ‖² + λ‖γ‖² with γ = scales·β.

    With an intercept they have n − 1 rows, so centring does not leave ZZᵀ singular. Dense X is
    centred a panel of columns at a time and never copied whole. Use nothing else unless `safe`.
    """

    @np.errstate(all="ignore")
    def __init__(self, problem: RegressionProblem, roots: Array, *, kernel: bool) -> None:
        X, y, w, _ = weighed_rows(problem.rows.load(sparse=True, finite=False))
        require_some_weight(len(y))
        self._X, self._problem, self._weights = X, problem, RowWeights(w, len(y))
        self._reflection = Reflection(self._weights.roots) if problem.intercept else None
        self._shift, self._offset = np.zeros(problem.p), np.zeros(problem.p)
        self.scales = roots * np.ones(problem.p)
        target = self._weights.shift(y, centred=problem.intercept)
        self.t = self.from_rows(target.values)
        self.safe = len(self.t) > 0 and squares_are_safe(self.t, column_squares(target.values))
        self.sparse: Any = None
        products = np.zeros((len(y), len(y)) if kernel else (0, 0))
        for columns in self._panels():
            Z = self._scaled_panel(columns)
            if is_sparse(Z):
                self.sparse = Z
            if kernel:
                products += dense(Z @ Z.T)
        if kernel:
            self.safe &= bool(1e-200 < products.trace() < 1e200)
            self.kernel = self.from_rows(self.from_rows(products).T)
        shift = np.concatenate([self._shift, target.shift])
        offset = np.concatenate([self._offset, target.offset])
        self.centre = Centre(len(y), self._weights.total, shift, offset)

    def _panels(self) -> Iterator[slice]:
        n, p = self._X.shape
        width = p if is_sparse(self._X) else max(n, _PANEL_VALUES // n)
        return (slice(j, j + width) for j in range(0, p, width))

    def _scaled_panel(self, columns: slice) -> Any:
        problem, weights = self._problem, self._weights
        X = self._X if is_sparse(self._X) else self._X[:, columns]
        Z, shift, offset = weights.shift(X, centred=problem.centred)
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

    def _shifted_panels(self) -> Iterator[tuple[slice, Array]]:
        for columns in self._panels():
            X = self._X[:, columns]
            if self._problem.intercept:
                X = np.subtract(X, self._shift[columns], order=layout(X))
            yield columns, X

    def from_rows(self, A: Array) -> Array:
        return self._reflection.remove(A) if self._reflection else A

    def to_rows(self, A: Array) -> Array:
        return self._reflection.restore(A) if self._reflection else A

    def times(self, gamma: Array) -> Array:
        if self.sparse is not None:
            return self.from_rows(self.sparse @ gamma)
        coef = gamma / self.scales[:, None]
        fitted = sum(X @ coef[columns] for columns, X in self._shifted_panels())
        return self.from_rows(self._weights.roots[:, None] * fitted)

    def is_orthogonal_to(self, basis: Array, tolerance: float) -> bool:
        """Whether each column of Z is, for its size. Two fixed random mixtures probe the basis."""
        probes = basis @ np.random.default_rng(0).standard_normal((basis.shape[1], 2))
        if self.sparse is not None:
            norms = np.sqrt(column_squares(self.sparse))
        else:
            roots = self._weights.roots[:, None]
            norms = np.concatenate([column_norms(roots * X) for _, X in self._shifted_panels()])
            norms /= self.scales
        leaks = np.abs(self.transposed(probes / column_norms(probes)))
        return bool((leaks <= tolerance * norms[:, None]).all())

    def transposed(self, alpha: Array) -> Array:
        alpha = self.to_rows(alpha)
        if self.sparse is not None:
            return self.sparse.T @ alpha  # type: ignore[no-any-return]
        alpha = self._weights.roots[:, None] * alpha
        return np.vstack([X.T @ alpha for _, X in self._shifted_panels()]) / self.scales[:, None]
