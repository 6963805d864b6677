"""Fitted kernel models."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import numpy as np

from pyverify.data import Array, dense, new_rows
from pyverify.data.rows import BLOCK_VALUES, require_loadable

from ..ridge import fit
from .sample import Sample
from .systems import DualSystem, duals_of_features


class KernelFit(ABC):
    """The function f(x) = Σ aᵢ·k(xᵢ, x) + b, where a is `dual_coef` and b is `intercept`."""

    intercept: Any
    """A float, or shape (k,) for 2-D y. It is 0 in a model without one."""

    def __init__(self, sample: Sample, lams: Array) -> None:
        self._sample = sample
        self.lam = lams.item() if len(lams) == 1 else lams

    def __repr__(self) -> str:
        return f"KernelFit(kernel={self._sample.kernel.kind!r}, lam={self.lam!r})"

    @cached_property
    def dual_coef(self) -> Array:
        """Shape (n,), or (n, k) for 2-D y. Rows without weight have 0."""
        duals = np.zeros((len(self._sample.kept), self._sample.y.shape[1]))
        duals[self._sample.kept] = self._duals()
        return np.asarray(self._sample.like_y(duals))

    def predict(self, X: Any) -> Array:
        """With a precomputed kernel, X has the kernel of each new row with each training row."""
        X = new_rows(X, self._sample.n_columns, self._sample.names)
        height = max(1, 16 * BLOCK_VALUES // self._width())
        blocks = [self._predict(X[i : i + height]) for i in range(0, X.shape[0], height)]
        return np.asarray(self._sample.like_y(np.concatenate(blocks)))

    @abstractmethod
    def _duals(self) -> Array: ...

    @abstractmethod
    def _width(self) -> int:
        """How many numbers a prediction works with, for each row."""

    @abstractmethod
    def _predict(self, X: Any) -> Array: ...


class DualFit(KernelFit):
    def __init__(self, sample: Sample, lams: Array, system: DualSystem) -> None:
        super().__init__(sample, lams)
        self._solution = system.duals_by_target(sample.y, lams)
        system.warn_if_inaccurate(sample.y, self._solution)
        self._offset = system.intercepts(sample.y, self._solution)
        self.intercept = sample.like_y(self._offset)

    def _duals(self) -> Array:
        return self._solution

    def _width(self) -> int:
        return len(self._solution)

    def _predict(self, X: Any) -> Array:
        return self._sample.kernel_with(X) @ self._solution + self._offset


class FeatureFit(KernelFit):
    """Ridge on the kernel's explicit features, which keeps the digits that forming K would lose."""

    def __init__(self, sample: Sample, lams: Array) -> None:
        super().__init__(sample, lams)
        features = sample.kernel.features(sample.X)
        self._fit = fit(
            features, sample.y, lams[None], intercept=sample.intercept, weights=sample.weights
        )
        self.intercept = sample.like_y(self._fit.intercept)

    def _duals(self) -> Array:
        sample = self._sample
        features = sample.kernel.features(sample.X)
        require_loadable(*features.shape)
        return duals_of_features(
            dense(features), sample.y, self.lam, sample.weights, sample.intercept
        )

    def _width(self) -> int:
        return len(self._fit.coef)

    def _predict(self, X: Any) -> Array:
        return self._fit.predict(self._sample.kernel.features(X))
