"""What a solver need not support, and the benign problems that find out whether it does."""

from dataclasses import replace

import numpy as np

from .generate import single_precision
from .problem import Problem

# Code written without a thought for these may still accept them, and go wrong by accident.
UNPROMISED = frozenset(
    {"many-targets", "per-column", "per-target", "integer", "csr", "csc", "coo", "list", "frame"}
)


def needed_by(problem: Problem) -> frozenset[str]:
    needs = {
        "weights": problem.weights is not None,
        "many-targets": problem.y.ndim == 2,
        "per-column": np.ndim(problem.lam) == 1,
        "per-target": np.ndim(problem.lam) == 2,
        "zero-penalty": not np.any(problem.lam),
        "integer": problem.X.dtype.kind == "i",
        "float32": problem.X.dtype == np.float32,
        "refit": problem.refit is not None,
        problem.container: problem.container != "array",
    }
    return frozenset(name for name, needed in needs.items() if needed)


def benign(columns: int = 3, *, wide: bool = False) -> Problem:
    """Its rows, columns and targets all differ in number, so that no broadcast passes by luck."""
    n, p = (4, 7) if wide else (2 * columns + 5, columns)
    data = np.random.default_rng(1).integers(-5, 10, (n, p + 1)).astype(float)
    return Problem(data[:, :p].copy(), data[:, p].copy(), 2.0)


def equip(problem: Problem, capabilities: frozenset[str], *, like: Problem) -> Problem:
    """Make a benign problem use these capabilities, in the forms that `like` has them."""
    (n, p), X, y, lam = problem.X.shape, problem.X, problem.y, problem.lam
    if capabilities & {"many-targets", "per-target"}:
        y = np.column_stack([np.roll(y, j) + j for j in range(5 if n > p else 2)])
    if "per-column" in capabilities:
        lam = 1.0 + 2 * np.arange(p)
    if "per-target" in capabilities:
        lam = 1.0 + 2 * np.arange(y.shape[1])[None, :]
    if "integer" in capabilities:
        X, y = X.astype(like.X.dtype), y.astype(like.y.dtype)
    weights = None
    if "weights" in capabilities and like.weights is not None:
        weights = (1 + np.arange(n) % 3).astype(like.weights.dtype)
    equipped = replace(
        problem,
        X=X,
        y=y,
        lam=0.0 if "zero-penalty" in capabilities else lam,
        weights=weights,
        container=like.container if like.container in capabilities else "array",
    )
    if "float32" in capabilities:
        return single_precision(equipped, y_too=like.y.dtype == np.float32)
    return equipped


def pools_the_targets(problem: Problem, coef: np.ndarray, intercept: np.ndarray) -> bool:
    """Whether the intercepts come from y.mean(), as in code that was written for one target."""
    return bool(np.allclose(intercept + problem.X.mean(axis=0) @ coef, problem.y.mean()))
