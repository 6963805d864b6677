"""Kernel ridge at one λ, and the choice of λ."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pyverify.data import Array, as_grid
from pyverify.errors import InputError

from ..choice import DEFAULT_SEED, Choice, choose, default_grid, require_method
from ..decomposition import select
from ..k_fold import Folds
from .models import DualFit, FeatureFit, KernelFit
from .sample import Sample, as_target_penalties
from .systems import DualSystem

METHODS = ("loo", "kfold")
_ABOVE_ROUNDING = 1e4


@dataclass(frozen=True, eq=False)
class KernelSelection(Choice):
    """The chosen λ, the scores behind it, and the fit to all the data at that λ."""

    method: str
    fit: KernelFit = field(repr=False)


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
    lam = as_target_penalties(lam, "lam", sample.rows)
    if sample.has_few_features:
        return FeatureFit(sample, lam)
    return DualFit(sample, lam, DualSystem(sample.kernel_matrix(), sample.weights, intercept))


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
    if sample.has_few_features:
        found = select(
            sample.kernel.features(sample.X), sample.y, grid, method=method, intercept=intercept,
            weights=sample.weights, folds=labels, one_standard_error=one_standard_error,
        )  # fmt: skip
        fields: dict[str, Any] = vars(found) | {"fit": FeatureFit(sample, np.array([found.lam]))}
        return KernelSelection(**fields)
    if len(sample.y) < 2:
        raise InputError("choosing lam needs at least two rows of positive weight")
    K = sample.kernel_matrix()
    system = DualSystem(K, sample.weights, intercept)
    if grid is None:
        values = system.spectrum[0]
        grid = _resolvable_grid(values[values > system.resolution], len(K), system.resolution)
    with np.errstate(over="ignore"):
        if labels is None:
            scores = _mean_squares(system.loo_residuals(sample.y, grid), sample.weights)
        else:
            scores = np.array(
                [_fold_scores(sample, K, labels == f, grid) for f in np.unique(labels)]
            )
    choice = choose(grid, scores, one_standard_error=one_standard_error)
    fit = DualFit(sample, np.array([choice["lam"]]), system)
    return KernelSelection(**choice, method=method, fit=fit)


def _fold_labels(sample: Sample, folds: Any, seed: int | None) -> Any:
    folds = sample.rows.in_row_order(5 if folds is None else folds, "folds")
    split = Folds.of(folds, seed, len(sample.kept))
    labels = split.by_row()[sample.kept]
    if len(np.unique(labels)) < split.size:
        raise InputError("weights are all zero in one of the folds")
    return labels


def _resolvable_grid(eigenvalues: Array, n_rows: int, resolution: float) -> Array:
    """The grid of `select`, but a smooth kernel's spectrum runs down to rounding, so stop above."""
    grid = default_grid(np.sqrt(eigenvalues), n_rows)
    least = min(max(grid[0], _ABOVE_ROUNDING * resolution), grid[-1] / _ABOVE_ROUNDING)
    return np.geomspace(least, grid[-1], len(grid))


def _fold_scores(sample: Sample, K: Array, held_out: Any, lams: Array) -> Array:
    rest = ~held_out
    system = DualSystem(K[rest][:, rest], sample.weights[rest], sample.intercept)
    duals = system.duals(sample.y[rest], lams)
    residuals = sample.y[held_out, None] - system.intercepts(sample.y[rest], duals)
    residuals -= np.tensordot(K[held_out][:, rest], duals, 1)
    return _mean_squares(residuals, sample.weights[held_out])


def _mean_squares(residuals: Array, weights: Array) -> Array:
    return np.asarray(weights / weights.sum() @ np.square(residuals).mean(axis=2))
