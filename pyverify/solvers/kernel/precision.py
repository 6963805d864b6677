"""Whether float64 is enough for a kernel fit, and what is done where it is not.

The first of these that is accurate enough is used. A linear kernel is ridge on X. A polynomial with
few features takes ridge on them, and then a precise basis. Any other polynomial takes the kernel
matrix, a precise basis, and then its features. The RBF takes the matrix and then a precise basis.
A precomputed kernel, or a function, has only its matrix.
"""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pyverify.data import Array, dense
from pyverify.errors import InputError
from pyverify.limits import MAX_PRECISE_KERNEL_WORK

from ..centring import EPS, column_norms
from ..linalg import Cholesky
from .models import FeatureFit, KernelFit, PreciseFit
from .sample import Sample

if TYPE_CHECKING:
    from .newton import NewtonBasis

_WORST_ERROR = 1e-5
"""A fit whose estimated error is a larger share of y's spread is never returned."""

NEGLIGIBLE_ERROR = 1e-9
_MOST_FEATURES = 6_000
_GRAM_CONDITION = 1e13
_CHEAP_WORK = 5e6
_COST_PER_ENTRY = 250


class Features(NamedTuple):
    """Columns on which ridge is the kernel's fit: explicit features, or those of a `basis`."""

    values: Any
    basis: "NewtonBasis | None" = None

    def fit(self, sample: Sample, lams: Array) -> KernelFit:
        if self.basis:
            return PreciseFit(sample, lams, self.basis)
        return FeatureFit(sample, lams, self.values)


def explicit_features(sample: Sample, least_lam: float, values: Any = None) -> Features:
    """The kernel's features, or a precise basis if rounding them would matter at `least_lam`."""
    values = sample.kernel.features(sample.X) if values is None else values
    error = _feature_error(sample, values, least_lam)
    if basis := _precise_basis(sample, error, least_lam):
        return Features(basis.features, basis)
    if not error <= _WORST_ERROR:
        raise _too_small_error(sample, least_lam, None)
    return Features(values)


def features_for_matrix(
    sample: Sample, error: float, least_lam: float, safe_lam: float
) -> Features | None:
    """Features to replace a kernel matrix whose rounding causes `error`; None if it can stay."""
    if basis := _precise_basis(sample, error, least_lam):
        return Features(basis.features, basis)
    if error <= _WORST_ERROR:
        return None
    if sample.kernel.has_features_within(_MOST_FEATURES, *sample.X.shape):
        return explicit_features(sample, least_lam)
    raise _too_small_error(sample, least_lam, safe_lam)


def _precise_basis(sample: Sample, error: float, least_lam: float) -> "NewtonBasis | None":
    """A basis in high precision, if float64's estimated `error` calls for one and it can be had.

    Where that costs little, it is also made to remove an error that could be tolerated.
    """
    if error <= NEGLIGIBLE_ERROR or sample.kernel.kind not in ("rbf", "polynomial"):
        return None
    n, p = sample.X.shape
    work = (_CHEAP_WORK if error <= _WORST_ERROR else MAX_PRECISE_KERNEL_WORK) / n
    per_column = 2 * p + _COST_PER_ENTRY
    max_rank = int((np.sqrt(per_column**2 + 4 * work) - per_column) / 2)  # r·(r + that) = work
    # The rank of a smooth RBF may be low, but only trying shows it.
    may_stop_early = sample.kernel.kind == "rbf" and not error <= _WORST_ERROR
    if min(n, sample.kernel.count_features(p)) > max_rank and not may_stop_early:
        return None
    from .newton import NewtonBasis  # imports FLINT

    basis = NewtonBasis(sample, least_lam, max_rank)
    if sample.kernel.kind == "rbf" and not least_lam:  # only repeated rows may be left out
        distinct = len(np.unique(dense(sample.X), axis=0))
        return basis if len(basis.pivots) == distinct - sample.intercept else None
    return basis if basis.complete else None


def _too_small_error(sample: Sample, least_lam: float, safe_lam: float | None) -> InputError:
    remedy = f"use lam of at least {2 * safe_lam:.0e}" if safe_lam else "use a larger lam"
    if sample.kernel.kind != "rbf":
        remedy = f"standardise the columns that the kernel is made from, drop outliers, or {remedy}"
    return InputError(
        f"lam = {least_lam:.3g} is too small beside this kernel's values: their rounding "
        f"could leave the fit fewer than 5 right digits; {remedy}"
    )


def _feature_error(sample: Sample, features: Array, least_lam: float) -> float:
    """An estimate of what rounding the polynomial's features does to the fit, as a share of y."""
    if sample.kernel.kind == "linear":  # its features are the data, which are exact
        return 0.0
    roots = np.sqrt(sample.weights)[:, None]
    Z, penalty = features * roots, np.full(features.shape[1], np.sqrt(least_lam))
    norms = column_norms(Z)
    if EPS * norms.max() <= NEGLIGIBLE_ERROR * penalty[0]:
        return 0.0
    if sample.intercept:  # it takes the place of the first feature, which is constant
        Z[:, :1], penalty[0], norms[0] = roots, 0, np.sqrt(sample.weights.sum())
    sizes = np.hypot(norms, penalty)[norms > 0]
    Z, penalty = Z[:, norms > 0] / sizes, penalty[norms > 0] / sizes
    if not sizes.size:
        return 0.0
    if factor := Cholesky.of(Z.T @ Z + np.diag(penalty**2), _GRAM_CONDITION):
        return float(EPS * np.sqrt(factor.condition))
    return float(EPS * np.linalg.cond(np.linalg.qr(np.vstack([Z, np.diag(penalty)]), mode="r")))


def target_scales(sample: Sample, diagonal: Array) -> Array:
    """The spread of each target. A row that the kernel sees as huge counts for that much less."""
    y = sample.y - np.median(sample.y, axis=0) * sample.intercept
    typical = np.median(diagonal)
    shares = typical / np.maximum(diagonal, typical) if typical > 0 else np.ones(len(y))
    spreads: Array = (np.abs(y) * np.sqrt(shares)[:, None]).max(axis=0)
    return np.where(spreads > 0, spreads, np.inf)
