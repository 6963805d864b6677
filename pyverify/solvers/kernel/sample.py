"""A kernel problem's arguments, checked."""

from typing import Any

import numpy as np

from pyverify.data import (
    Array,
    as_flag,
    as_matrix,
    as_rows,
    as_targets,
    as_weights,
    in_memory,
)
from pyverify.errors import InputError
from pyverify.limits import MAX_KERNEL_ROWS

from .kernels import as_kernel


class Sample:
    """The kernel and a copy of the rows that have weight; `kept` says which those are."""

    def __init__(
        self, X: Any, y: Any, weights: Any, intercept: Any, kernel: Any, **parameters: Any
    ) -> None:
        rows = self.rows = as_rows(X, y, weights)
        n, self.n_columns = rows.n_rows, rows.n_columns
        self.intercept = as_flag(intercept, "intercept")
        self.kernel = as_kernel(kernel, **parameters, n_columns=self.n_columns, intercept=intercept)
        self.precomputed = self.kernel.kind == "precomputed"
        self.has_few_features = self.kernel.has_few_features(n, self.n_columns)
        if n > MAX_KERNEL_ROWS and not self.has_few_features:
            raise InputError(
                f"X has {n:,} rows, and the limit for a dense kernel matrix is {MAX_KERNEL_ROWS:,}"
            )
        rows = in_memory(rows)
        self.names = rows.names
        self._one_target = rows.n_targets is None
        given = as_weights(rows.weights, n)
        all_weights = np.ones(n) if given is None else given
        self.kept = all_weights > 0
        self.weights = all_weights[self.kept]
        self.y = as_targets(rows.y, n).reshape(n, -1)[self.kept]
        self.X = as_matrix(rows.X, sparse=True)[self.kept]
        if self.precomputed and self.n_columns != n:
            raise InputError(f"X must be square for a precomputed kernel, not {rows.X.shape}")

    def like_y(self, values: Array) -> Any:
        """Without the last axis, if y has none for its targets."""
        return values[..., 0][()] if self._one_target else values

    def kernel_with(self, X: Any) -> Array:
        """The kernel of each row of X with each row that is kept."""
        return self.kernel.between(self._kept_columns(X), self.X)

    def kernel_matrix(self) -> Array:
        return self.kernel.matrix(self._kept_columns(self.X))

    def _kept_columns(self, X: Any) -> Any:
        return X[:, self.kept] if self.precomputed and not self.kept.all() else X
