"""Fitted kernel models."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from pyverify.data import Array, dense, new_rows
from pyverify.data.rows import BLOCK_VALUES, require_loadable

from ..ridge import fit
from .sample import Sample
from .systems import DualSystem, duals_of_features

if TYPE_CHECKING:
    from .newton import NewtonBasis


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
    @np.errstate(all="ignore")
    def dual_coef(self) -> Array:
        """Shape (n,), or (n, k) for 2-D y. Rows without weight have 0."""
        duals = np.zeros((len(self._sample.kept), self._sample.y.shape[1]))
        duals[self._sample.kept] = self._duals()
        return np.asarray(self._sample.like_y(duals))

    @np.errstate(all="ignore")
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
    def __init__(self, sample: Sample, lams: Array, system: DualSystem, duals: Array) -> None:
        super().__init__(sample, lams)
        self._solution = duals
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

    def __init__(self, sample: Sample, lams: Array, features: Any) -> None:
        super().__init__(sample, lams)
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


class PreciseFit(FeatureFit):
    """Ridge on a Newton basis. Its predictions are summed in high precision."""

    def __init__(self, sample: Sample, lams: Array, basis: "NewtonBasis") -> None:
        features = basis.features
        super().__init__(sample, lams, features)
        self._expansion, self._solution = basis.expand(self._fit.coef)
        self._origin = basis.origin
        if len(basis.pivots) + sample.intercept < len(features):
            # The expansion uses only the pivots, but `dual_coef` solves the dual equations.
            model = sample.weights, sample.intercept
            self._solution = duals_of_features(features, sample.y, self.lam, *model)
        if basis.origin is not None:
            at_origin = self._expansion.change_from(None, basis.origin[None])[0]
            self.intercept = sample.like_y(self._fit.intercept - at_origin)

    def _duals(self) -> Array:
        return self._solution

    def _predict(self, X: Any) -> Array:
        return self._expansion.change_from(self._origin, X) + self._fit.intercept  # type: ignore[no-any-return]
