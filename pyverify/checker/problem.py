"""One input for a solver, and the regimes that it lies in."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyverify.errors import InputError
from pyverify.models.conventions import Convention, column_penalties

from .driver.adapters import SPARSE
from .driver.calls import CONTAINERS

Floats = NDArray[np.float64]

REGIMES = (
    *("ordinary", "no-intercept", "wide", "collinear", "degenerate", "offset", "column-scales"),
    *("units", "penalty", "weights", "many-targets", "integer", "float32", "sparse", "layout"),
    *("refit", "large"),
)
# Regimes that strain the arithmetic, and not just the interface.
HARD = frozenset({"collinear", "degenerate", "offset", "column-scales", "units", "penalty"})
SMALL_ROWS, SMALL_COLUMNS = 32, 16


def check_regimes(names: tuple[str, ...]) -> None:
    for name in names:
        if name not in REGIMES:
            raise InputError(f"no regime is called {name!r}; choose from {', '.join(REGIMES)}")


def in_order(regimes: frozenset[str] | set[str]) -> tuple[str, ...]:
    return tuple(regime for regime in REGIMES if regime in regimes)


@dataclass(frozen=True, eq=False)
class Problem:
    """X and y are dense, in the dtype that the solver gets; `arguments` adds the container.

    `lam` is a number, one per column with shape (p,), or one per target with shape (1, k).
    `refit` names an earlier fit that the same solver object is put through.
    """

    X: NDArray[Any]
    y: NDArray[Any]
    lam: Any
    weights: NDArray[Any] | None = None
    intercept: bool = True
    container: str = "array"
    refit: str | None = None
    # Exact answers already worked out, which every solver given this problem can share.
    answers: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    def arguments(self) -> tuple[Any, Any]:
        """Fresh copies of X and y as the solver gets them: sparse, strided, in lists, ..."""
        names = {"np": np, "X": self.X.copy(), "y": self.y.copy(), "X_new": self.X.copy()}
        exec("\n".join(CONTAINERS[self.container]), names)
        return names["X"], names["y"]

    @cached_property
    def w(self) -> Floats:
        return np.ones(len(self.X)) if self.weights is None else self.weights.astype(float)

    @cached_property
    def Y(self) -> Floats:
        return self.y.reshape(len(self.X), -1).astype(float)

    @cached_property
    def predicted_rows(self) -> NDArray[np.intp]:
        """The training rows that the solver is asked to predict: all, or a sample of many."""
        n = len(self.X)
        return np.arange(n - 1, -1, -1 - n // SMALL_ROWS)

    @cached_property
    def X_new(self) -> NDArray[Any]:
        """The rows to predict: training rows, a row mixed from them, and the origin."""
        n, p = self.X.shape
        mixed = self.X[np.arange(p) % n, np.arange(p)]
        return np.vstack([self.X[self.predicted_rows], mixed, np.zeros_like(mixed)])

    def penalties(self, lam: Any, convention: Convention) -> Floats:
        return column_penalties(convention, lam, self.X, self.Y, self.w, intercept=self.intercept)

    @property
    def eps(self) -> float:
        single = np.float32 in (self.X.dtype, self.y.dtype)
        return float(np.finfo(np.float32 if single else np.float64).eps)

    @cached_property
    def regimes(self) -> frozenset[str]:
        """Measured on the data, so they stay true while a problem shrinks; none if ordinary."""
        n, p = self.X.shape
        inside = {
            "no-intercept": not self.intercept,
            "wide": p >= n,
            "weights": self.weights is not None,
            "many-targets": self.y.ndim == 2,
            "integer": self.X.dtype.kind == "i",
            "float32": self.X.dtype == np.float32,
            "sparse": self.container in SPARSE,
            "layout": self.container not in ("array", *SPARSE),
            "refit": self.refit is not None,
            "large": n > SMALL_ROWS or p > SMALL_COLUMNS,
            **self._numerical_regimes(),
        }
        return frozenset(regime for regime, holds in inside.items() if holds)

    def _numerical_regimes(self) -> dict[str, Any]:
        data = np.hstack([self.X, self.Y])[self.w > 0]
        n, p = len(data), self.X.shape[1]
        low, high = data.min(axis=0), data.max(axis=0)
        varies, size = high > low, np.maximum(high, -low)
        spread = np.where(varies, (high - low) / 2, size)
        scales = spread[:p][varies[:p]] if varies[:p].any() else np.array([size[:p].max() or 1])
        y_scale = spread[p:].max() or 1
        shapes = ((data - data[0]) / np.where(varies, spread, 1))[:, :p][:, varies[:p]]
        singular = np.linalg.svd(shapes - shapes.mean(axis=0), compute_uv=False)[: n - 1]
        repeats = len({column.tobytes() for column in data.T[:p]}) < p or (
            n <= SMALL_ROWS and len({row.tobytes() for row in data}) < n
        )
        penalty = np.max(self.lam) / self.w.mean()
        return {
            "collinear": len(singular) and singular[0] > 50 * singular[-1],
            "degenerate": repeats or not varies.all(),
            "offset": (size > 50 * spread).any(),
            "column-scales": scales.max() > 50 * scales.min(),
            "units": min(scales.max(), y_scale) < 1e-2
            or max(scales.min(), y_scale) > 1e3
            or not 1e-4 < self.w.max() < 1e4,
            "penalty": np.ndim(self.lam)
            or not 1e-4 * scales.min() ** 2 <= penalty <= 1e3 * n * scales.max() ** 2,
        }

    @property
    def hard(self) -> bool:
        extreme_weights = self.w.min() < 1e-2 or self.w.max() > 1e2
        return bool(self.regimes & HARD or extreme_weights)

    def within(self, low: float, high: float) -> bool:
        """Whether the entries of X, y, √w and √λ that are not 0 have sizes in this range."""
        roots = np.sqrt(np.append(self.w, self.lam))
        sizes = np.abs(np.concatenate([self.X.ravel(), self.y.ravel(), roots]))
        return bool(((sizes == 0) | ((low <= sizes) & (sizes <= high))).all())

    def request(self) -> dict[str, Any]:
        """This problem as a message of the protocol."""
        arrays = {"X": self.X, "y": self.y, "weights": self.weights, "X_new": self.X_new}
        return {
            "op": "fit",
            **arrays,
            "lam": np.ravel(self.lam) if np.ndim(self.lam) else float(self.lam),
            "intercept": self.intercept,
            "dtypes": {k: "float64" if a is None else a.dtype.name for k, a in arrays.items()},
            "container": self.container,
            "refit": self.refit,
        }
