"""The inputs of the laws: small numbers, on which float64 is accurate enough to judge by.

Hard inputs need an error budget each, and are the job of `pyverify.check`.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar

import numpy as np
from hypothesis import strategies as st

import pyverify
from pyverify.checker import problems
from pyverify.data import Array

T = TypeVar("T")

FULL_RANK = ("ordinary",)
SEVERAL_ROWS = ("ordinary", "wide")
ANY_SHAPE = ("ordinary", "wide", "degenerate")

_ZERO = 1e-11
_WORST_CONDITION = 300


def _in_quarters(problem: Any) -> tuple[Array, Array, float]:
    """Quarters are exact in binary, so columns that look dependent are exactly so."""
    return np.round(4 * problem.X) / 4 + 0.0, np.round(4 * problem.y) / 4 + 0.0, float(problem.lam)


@cache
def _data(regime: str) -> st.SearchStrategy[tuple[Array, Array, float]]:
    def has_clear_rank(data: tuple[Array, Array, float]) -> bool:
        d = np.linalg.svd(data[0], compute_uv=False)
        sound = d > max(_ZERO, d[0] / _WORST_CONDITION)
        return bool((sound | ((d < _ZERO) & (regime not in FULL_RANK))).all())

    return problems(regime).map(_in_quarters).filter(has_clear_rank)


class Case:
    """X, y and λ > 0, with X = U·diag(d)·Vᵀ. A law draws whatever else it needs, by name."""

    def __init__(self, draw: Callable[[Any], Any], regimes: tuple[str, ...]) -> None:
        self._draw = draw
        X, y, lam = draw(st.one_of([_data(regime) for regime in regimes]))
        self._inputs: dict[str, Any] = {"X": X.tolist(), "y": y.tolist(), "lam": lam}
        self.X: Array = X
        self.y: Array = y
        self.lam: float = lam
        self.n, self.p = X.shape
        U, d, Vt = np.linalg.svd(X, full_matrices=False)
        self.U, self.d, self.V = U[:, d > _ZERO], d[d > _ZERO], Vt[d > _ZERO].T
        self.A: Array = X.T @ X + lam * np.eye(self.p)
        self.lams: Array = lam * 4.0 ** np.arange(-1, 4)

    def __str__(self) -> str:
        return "\n".join(f"  {name} = {value!r}" for name, value in self._inputs.items())

    def pick(self, name: str, *options: T) -> T:
        index: int = self._draw(st.integers(0, len(options) - 1))
        self._inputs[name] = options[index]
        return options[index]

    def vector(self, name: str, size: int, least: int = -3, most: int = 3) -> Array:
        """Whole numbers."""
        entries = st.lists(st.integers(least, most), min_size=size, max_size=size)
        self._inputs[name] = self._draw(entries)
        return np.array(self._inputs[name], dtype=float)

    def order(self, name: str, size: int) -> Sequence[int]:
        self._inputs[name] = order = list(self._draw(st.permutations(range(size))))
        return order

    def weights(self) -> Array:
        """Whole numbers that may be 0, except in the first two rows."""
        weights = self.vector("weights", self.n, 0, 3)
        weights[:2] = np.maximum(weights[:2], 1)
        self._inputs["weights"] = weights.tolist()
        return weights

    def model(self) -> dict[str, Any]:
        """Options for a solver: with or without an intercept, and with or without weights."""
        weights = self.weights() if self.pick("weighted", False, True) else None
        return {"intercept": self.pick("intercept", False, True), "weights": weights}

    def centred(self, intercept: bool, weights: Array | None) -> tuple[Array, Array]:
        """√W·X̃ and √W·ỹ, for which the model is plain ridge."""
        data = np.column_stack([self.X, self.y])
        data = data - intercept * np.average(data, axis=0, weights=weights)
        data = data if weights is None else np.sqrt(weights)[:, None] * data
        return data[:, :-1], data[:, -1]

    def objective(self, beta: Array, lam: float, lam1: float = 0.0) -> float:
        return squared(self.y - self.X @ beta) + lam * squared(beta) + lam1 * sum(np.abs(beta))


def ridge(X: Array, y: Array, lam: float, **options: Any) -> Array:
    """β̂ from the built-in solver, without an intercept."""
    return pyverify.fit(X, y, lam, intercept=False, **options).coef


def operator(X: Array, lam: float) -> Array:
    """The matrix that the built-in solver applies to y."""
    return ridge(X, np.eye(len(X)), lam)


def squared(values: Array) -> float:
    return float(np.sum(values * values))


def norm(values: Array) -> float:
    return float(np.linalg.norm(values))
