"""The errors of a fit at rows that it has not seen, for all λ at once."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pyverify.data import Array, Block

from .centring import EPS, Centre
from .outliers import Subset, outlier_error
from .spectrum import Spectrum

_WORST_ERROR = 1e-5


class Predictor(NamedTuple):
    origin: Centre
    coefs: Array
    """By target, λ and column."""
    origin_residuals: Array
    """By target and λ."""
    deviations: Array | None
    """By target, the standard deviation of the least-squares residuals, if there are outliers."""

    @staticmethod
    def of(spectrum: Spectrum, lams: Array) -> "Predictor":
        coefs = np.ascontiguousarray(spectrum.coefs(lams).transpose(2, 0, 1))
        deviations = None
        if spectrum.outliers and spectrum.unexplained is not None:
            deviations = np.sqrt(spectrum.unexplained / spectrum.origin.weight)
        return Predictor(spectrum.origin, coefs, spectrum.origin_residuals(lams).T, deviations)

    def residuals(self, block: Block) -> Iterator[Array]:
        """For each target, y − ŷ by λ and row."""
        p = self.coefs.shape[2]
        X = self.origin.subtract(block.X, slice(p)).T
        y = self.origin.subtract(block.y, slice(p, None)).T
        for coefs, column, at_origin in zip(self.coefs, y, self.origin_residuals, strict=True):
            errors = coefs @ X
            np.subtract(column, errors, out=errors)
            yield errors + at_origin[:, None] if at_origin.any() else errors

    def sums(self, block: Block) -> Array:
        """The weighted sum of squared errors at each λ, followed by the sum of the weights."""
        weights = np.ones(len(block.y)) if block.weights is None else block.weights
        squares = sum(np.square(e, out=e) @ weights for e in self.residuals(block))
        return np.append(squares / len(self.coefs), weights.sum())

    def require_accuracy(self, outliers: Subset | None) -> None:
        """A fit to one outlier makes xᵀβ cancel at another like it, beyond what float64 holds."""
        if outliers is None or self.deviations is None:
            return
        X = np.abs(self.origin.subtract(outliers.rows.X, slice(self.coefs.shape[2]))).T
        residuals = self.residuals(outliers.rows)
        for coefs, errors, deviation in zip(self.coefs, residuals, self.deviations, strict=True):
            sizes = np.maximum(np.abs(errors).max(axis=1), deviation)
            if (EPS * (np.abs(coefs) @ X).max(axis=1) > _WORST_ERROR * sizes).any():
                raise outlier_error(outliers, "float64 cannot predict one of them from the others")
