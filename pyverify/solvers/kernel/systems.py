"""The dual equations (K + λW⁻¹)a + b = y, with Σa = 0 when the intercept b is fitted."""

from functools import cached_property

import numpy as np
from scipy import linalg

from pyverify.data import Array
from pyverify.errors import InputError

from ..centring import EPS, column_norms
from ..linalg import Reflection, singular_vectors
from ..summaries import heavy_first
from ..threads import threads_for

# Kernels computed in float32 have negative eigenvalues of up to about this relative size.
_INDEFINITE = 1e-5
_CHOLESKYS_PER_SPECTRUM = 8
_UNEVEN_DIAGONAL = 1e3
_SAFE_CONDITION = 1e6
_ABOVE_ROUNDING, _ABOVE_NEGATIVE = 1e5, 100


class Contrasts:
    """A map T from free coordinates c to dual coefficients a = Tc, with TᵀW⁻¹T = I.

    With an intercept its range is Σa = 0, so c has one entry fewer than a. Centring alone would
    leave an eigenvalue that is 0 only up to rounding, and a tiny λ would magnify it.
    """

    def __init__(self, weights: Array, intercept: bool) -> None:
        self.shares = weights / weights.sum() * intercept
        self._order = heavy_first(weights)
        self._roots = np.sqrt(weights[self._order])[:, None]
        self._reflection = Reflection(self._roots[:, 0]) if intercept else None
        self.free_weights = weights[self._order][int(intercept) :]

    def reduce(self, columns: Array) -> Array:
        """Tᵀ·columns."""
        columns = columns[self._order]
        if not self._reflection:
            return columns * self._roots
        columns = columns - columns[0]  # exact, however large an offset the rows share
        columns *= self._roots
        return self._reflection.remove(columns)

    def lift(self, columns: Array) -> Array:
        """T·columns."""
        full = self._reflection.restore(columns) if self._reflection else columns
        lifted = np.empty(full.shape)
        lifted[self._order] = self._roots * full
        return lifted


class DualSystem:
    """One kernel matrix with positive weights, solved for any y (n × k) and λ."""

    def __init__(self, K: Array, weights: Array, intercept: bool) -> None:
        self.contrasts = Contrasts(weights, intercept)
        self.matrix = self.contrasts.reduce(self.contrasts.reduce(K).T)
        self.diagonal = K.diagonal().copy()
        self.kernel_means = K @ self.contrasts.shares
        self.largest_entry = max(float(K.max()), -float(K.min()))
        # Eigenvalues below this are lost in the rounding of K.
        self.resolution = EPS * self.largest_entry * float(self.contrasts.free_weights.sum())
        self._diagonalised = self._unresolved = False

    @cached_property
    def spectrum(self) -> tuple[Array, Array]:
        """Eigenvalues, ascending, and eigenvectors."""
        self._diagonalised = True
        values, vectors = np.linalg.eigh(self.matrix)
        if len(values) and values[0] < -_INDEFINITE * self.resolution / EPS:
            raise InputError(
                f"the kernel is not positive semidefinite: it has the eigenvalue {values[0]:.3g}"
            )
        return values, vectors

    def intercepts(self, y: Array, duals: Array) -> Array:
        """b for each a in `duals`, which is n × k or n × L × k."""
        return np.asarray(self.contrasts.shares @ y - np.tensordot(self.kernel_means, duals, 1))

    def duals(self, y: Array, lams: Array) -> Array:
        """a for each λ, as n × L × k."""
        target = self.contrasts.reduce(y)
        if not len(target):  # one row, which the intercept fits
            return np.zeros((len(y), len(lams), y.shape[1]))
        solved = np.empty((len(target), len(lams), y.shape[1]))
        pending = np.ones(len(lams), dtype=bool)
        for i in self._worth_factoring(lams):
            if (factor := self._cholesky(lams[i])) is not None:
                solved[:, i] = linalg.cho_solve((factor.T, False), target, check_finite=False)
                pending[i] = False
        if pending.any():
            vectors = self.spectrum[1]
            scaled = self._gains(lams[pending])[:, :, None] * (vectors.T @ target)[:, None]
            solved[:, pending] = np.tensordot(vectors, scaled, 1)
        flat = solved.reshape(len(target), len(lams) * y.shape[1])
        return self.contrasts.lift(flat).reshape(len(y), len(lams), -1)

    def duals_by_target(self, y: Array, lams: Array) -> Array:
        """a, as n × k, for one λ or for one per target."""
        distinct, which = np.unique(np.broadcast_to(lams, y.shape[1]), return_inverse=True)
        self._diagonalised |= len(distinct) > _CHOLESKYS_PER_SPECTRUM
        duals = np.empty(y.shape)
        for i in range(len(distinct)):
            duals[:, which == i] = self.duals(y[:, which == i], distinct[i : i + 1])[:, 0]
        return duals

    def loo_residuals(self, y: Array, lams: Array, scales: Array) -> tuple[Array, float]:
        """Each row's residual in a fit without it, as n × L × k, and their `rounding_error`.

        With a = Gy it is aᵢ/Gᵢᵢ. That is (yᵢ − ŷᵢ)/(1 − Hᵢᵢ) without either subtraction.
        """
        diagonals = np.empty((len(y), len(lams)))
        pending = np.ones(len(lams), dtype=bool)
        for i in self._worth_factoring(lams):
            if (factor := self._cholesky(lams[i])) is not None:
                with threads_for(factor):
                    inverse, _ = linalg.lapack.dtrtri(factor.T, overwrite_c=True)
                diagonals[:, i] = (self.contrasts.lift(inverse) ** 2).sum(axis=1)
                pending[i] = False
        if pending.any():
            squares = np.square(self.contrasts.lift(self.spectrum[1]))
            diagonals[:, pending] = squares @ self._gains(lams[pending])
        duals = self.duals(y, lams)
        error = max(self.rounding_error(duals, scales), EPS * self.largest_entry * diagonals.max())
        return duals / diagonals[:, :, None], error

    @property
    def safe_lam(self) -> float:
        """A λ that outweighs the rounding of K, and any negative eigenvalue that has been seen."""
        negative = -self.spectrum[0].min(initial=0) if self._diagonalised else 0
        return float(max(_ABOVE_ROUNDING * self.resolution, _ABOVE_NEGATIVE * negative))

    def rounding_error(self, duals: Array, scales: Array) -> float:
        """Rounding K acts like changing y by about ε·|K|·‖a‖. The worst share of y's `scales`."""
        if self._unresolved:
            return np.inf
        norms = column_norms(duals.reshape(len(duals), -1)).reshape(duals.shape[1:])
        return float(np.nan_to_num(EPS * self.largest_entry * norms / scales, nan=np.inf).max())

    def _gains(self, lams: Array) -> Array:
        """1/(eigenvalue + λ), with the sum kept above what rounding can resolve."""
        least = self.spectrum[0].min(initial=0)
        if least < -_ABOVE_NEGATIVE * self.resolution and least + lams.min() <= self.resolution:
            raise InputError(
                f"the kernel matrix has the eigenvalue {least:.3g}, as rounding to float32 may "
                f"cause; compute it in float64, or use lam of at least {2 * self.safe_lam:.0e}"
            )
        self._unresolved |= bool((self.spectrum[0] + lams.min() < self.resolution).any())
        floor = self.resolution or 1.0 * (lams == 0)
        return np.asarray(1 / np.maximum(self.spectrum[0][:, None] + lams, floor))

    def _worth_factoring(self, lams: Array) -> list[int]:
        """The λ to solve by Cholesky: all of a few, or those that the spectrum would get wrong.

        Cholesky does not mind rows of very different sizes, as uneven weights make them, but an
        eigendecomposition errs in proportion to the largest.
        """
        if len(lams) <= _CHOLESKYS_PER_SPECTRUM and not self._diagonalised:
            return list(range(len(lams)))
        diagonal, values = self.matrix.diagonal(), self.spectrum[0]
        if not len(values) or diagonal.max() <= _UNEVEN_DIAGONAL * np.quantile(diagonal, 0.1):
            return []
        return np.flatnonzero(values[-1] > _SAFE_CONDITION * (values[0] + lams)).tolist()

    def _cholesky(self, lam: float) -> Array | None:
        diagonal = np.einsum("ii->i", self.matrix)  # a view that can be written to
        unshifted = diagonal.copy()
        diagonal += lam
        try:
            # SciPy's BLAS threads would compete with NumPy's, which have just made the kernel.
            factor = np.linalg.cholesky(self.matrix).astype(float, copy=False)
        except linalg.LinAlgError:
            return None
        finally:
            diagonal[:] = unshifted
        noise = EPS * self.largest_entry * self.contrasts.free_weights
        return factor if (factor.diagonal() ** 2 > len(noise) * noise).all() else None


def duals_of_features(
    features: Array, y: Array, lam: Array | float, weights: Array, intercept: bool
) -> Array:
    """a for K = features·featuresᵀ, from an SVD, since forming K would square the condition."""
    contrasts = Contrasts(weights, intercept)
    target = contrasts.reduce(y)
    if not len(target):
        return np.zeros(y.shape)
    reduced = contrasts.reduce(features)
    Q, R = np.linalg.qr(reduced) if len(reduced) > reduced.shape[1] else (None, reduced)
    U, d, _ = singular_vectors(R, EPS * max(features.shape))
    U = U[:, : len(d)] if Q is None else Q @ U[:, : len(d)]
    along, lams = U.T @ target, np.broadcast_to(lam, y.shape[1])
    solved = U @ (along / (d[:, None] ** 2 + lams))
    # At λ = 0 the equations may have no solution; leave out what K cannot reach.
    if len(d) < len(U):
        solved += (target - U @ along) / np.where(lams > 0, lams, np.inf)
    return contrasts.lift(solved)
