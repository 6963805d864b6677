"""Kernel ridge at one λ, and the choice of λ."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pyverify.data import Array, as_grid, dense
from pyverify.errors import InputError

from ..choice import DEFAULT_SEED, Choice, choose, default_grid, require_method
from ..decomposition import select
from ..k_fold import Folds
from ..outliers import median_and_spread
from ..selection import Selection
from .models import DualFit, KernelFit
from .precision import (
    NEGLIGIBLE_ERROR,
    Features,
    explicit_features,
    features_for_matrix,
    target_scales,
)
from .sample import Sample
from .systems import DualSystem

METHODS = ("loo", "kfold")
_NARROWEST_GRID = 1e4
_BELOW_WEAKEST = 1e-3


@dataclass(frozen=True, eq=False)
class KernelSelection(Choice):
    """The chosen λ, the scores behind it, and the fit to all the data at that λ."""

    method: str
    fit: KernelFit = field(repr=False)


@np.errstate(all="ignore")
def fit_kernel(
    X: Any,
    y: Any,
    lam: Any,
    *,
    kernel: Any = "rbf",
    gamma: float | None = None,
    degree: int = 3,
    coef0: float = 1.0,
    intercept: bool = True,
    weights: Any = None,
) -> KernelFit:
    """Minimise Σ wᵢ(yᵢ − b − f(xᵢ))² + λ‖f‖² over the kernel's functions f, with b unpenalised.

    Args:
        X: n × p, or the n × n kernel matrix if the kernel is "precomputed".
        y: n values, or n × k for k targets.
        lam: One λ ≥ 0, or one for each target.
        kernel: "rbf" for exp(−γ‖x − z‖²), "linear" for xᵀz, "polynomial" for
            (γ·xᵀz + coef0)^degree, "precomputed", or a function that takes two matrices and
            returns the kernel of each row of the first with each row of the second.
        gamma: γ; by default 1/p.
        intercept: Whether to fit b.
        weights: n weights, none negative.
    """
    sample = Sample(X, y, weights, intercept, kernel, gamma=gamma, degree=degree, coef0=coef0)
    lam = sample.rows.target_penalties(lam)
    if sample.has_few_features:
        return explicit_features(sample, lam.min()).fit(sample, lam)
    return _fit_matrix(sample, lam, DualSystem(sample.kernel_matrix(), sample.weights, intercept))


@np.errstate(all="ignore")
def select_kernel(
    X: Any,
    y: Any,
    lams: Any = None,
    *,
    method: str = "loo",
    kernel: Any = "rbf",
    gamma: float | None = None,
    degree: int = 3,
    coef0: float = 1.0,
    intercept: bool = True,
    weights: Any = None,
    folds: Any = None,
    seed: int | None = DEFAULT_SEED,
    one_standard_error: bool = False,
) -> KernelSelection:
    """Choose λ by "loo" or "kfold". The arguments are those of `select` and `fit_kernel`."""
    require_method(method, METHODS, folds, seed, one_standard_error)
    grid = None if lams is None else as_grid(lams)
    sample = Sample(X, y, weights, intercept, kernel, gamma=gamma, degree=degree, coef0=coef0)
    labels = _fold_labels(sample, folds, seed) if method == "kfold" else None
    if not sample.has_few_features and len(sample.y) < 2:
        raise InputError("choosing lam needs at least two rows of positive weight")
    least = _least_useful_lam(sample) if grid is None else float(grid.min())

    def select_on(features: Features) -> Selection:
        return select(
            features.values, sample.y, grid, method=method, intercept=intercept,
            weights=sample.weights, folds=labels, one_standard_error=one_standard_error,
        )  # fmt: skip

    if sample.has_few_features:
        features = explicit_features(sample, least)
        found = select_on(features)
        if found.lams.min() < least and features.basis is None:  # the grid asks for more digits
            features = explicit_features(sample, found.lams.min(), features.values)
            found = select_on(features) if features.basis else found
        fit = features.fit(sample, np.array([found.lam]))
    else:
        K = sample.kernel_matrix()
        system = DualSystem(K, sample.weights, intercept)
        tried = _resolvable_grid(system) if grid is None else grid
        scores, error = _scores(sample, K, system, labels, tried)
        if grid is None:  # it stays above rounding, which is sound unless useful λ lie below
            error = np.inf if least < system.safe_lam else 0.0
        substitute = features_for_matrix(sample, error, least, system.safe_lam)
        if substitute is None:
            choice = choose(tried, scores, one_standard_error=one_standard_error)
            fit = _fit_matrix(sample, np.array([choice["lam"]]), system)
            return KernelSelection(**choice, method=method, fit=fit)
        found = select_on(substitute)
        fit = _fit_matrix(sample, np.array([found.lam]), system, substitute)
    fields: dict[str, Any] = vars(found) | {"fit": fit}
    return KernelSelection(**fields)


def _fit_matrix(
    sample: Sample, lams: Array, system: DualSystem, features: Features | None = None
) -> KernelFit:
    """From the kernel matrix if its rounding allows, and else from features, given or new."""
    duals = system.duals_by_target(sample.y, lams)
    error = system.rounding_error(duals, target_scales(sample, system.diagonal))
    if error > NEGLIGIBLE_ERROR:
        features = features or features_for_matrix(sample, error, lams.min(), system.safe_lam)
        if features:
            return features.fit(sample, lams)
    return DualFit(sample, lams, system, duals)


def _least_useful_lam(sample: Sample) -> float:
    """A grid that stops above this misses the fits that use the polynomial's weakest column."""
    kernel = sample.kernel
    if kernel.kind != "polynomial":
        return np.inf
    spread = median_and_spread(dense(sample.X[:: 1 + len(sample.y) // 256]))[1].min()
    linear = kernel.gamma * spread**2
    term = linear * np.float64(kernel.coef0 or linear) ** (kernel.degree - 1)
    return float(_BELOW_WEAKEST * term * np.median(sample.weights))


def _fold_labels(sample: Sample, folds: Any, seed: int | None) -> Any:
    folds = sample.rows.in_row_order(5 if folds is None else folds, "folds")
    split = Folds.of(folds, seed, len(sample.kept))
    labels = split.by_row()[sample.kept]
    if len(np.unique(labels)) < split.size:
        raise InputError("weights are all zero in one of the folds")
    return labels


def _resolvable_grid(system: DualSystem) -> Array:
    """The grid of `select`, but a smooth kernel's spectrum runs down to rounding, so stop above."""
    values, resolution = system.spectrum[0], system.resolution
    grid = default_grid(np.sqrt(values[values > resolution]), len(system.diagonal))
    least = max(grid[0], system.safe_lam)
    return np.geomspace(least, max(grid[-1], _NARROWEST_GRID * least), len(grid))


def _scores(
    sample: Sample, K: Array, system: DualSystem, labels: Any, lams: Array
) -> tuple[Array, float]:
    """The scores, by fold if there are `labels`, and their estimated error from rounding K."""
    scales = target_scales(sample, system.diagonal)
    if labels is None:
        residuals, error = system.loo_residuals(sample.y, lams, scales)
        return _mean_squares(residuals, sample.weights), error
    scores, error = [], 0.0
    for held_out in labels == np.unique(labels)[:, None]:
        rest = ~held_out
        part = DualSystem(K[rest][:, rest], sample.weights[rest], sample.intercept)
        duals = part.duals(sample.y[rest], lams)
        residuals = sample.y[held_out, None] - part.intercepts(sample.y[rest], duals)
        residuals -= np.tensordot(K[held_out][:, rest], duals, 1)
        scores.append(_mean_squares(residuals, sample.weights[held_out]))
        error = max(error, part.rounding_error(duals, scales))
    return np.array(scores), error


def _mean_squares(residuals: Array, weights: Array) -> Array:
    return np.asarray(weights / weights.sum() @ np.square(residuals).mean(axis=2))
