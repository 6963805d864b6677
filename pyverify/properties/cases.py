"""The inputs of the laws: small numbers, on which float64 is accurate enough to judge by.

Hard inputs need an error budget each, and are the job of `pyverify.check`.
"""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from hypothesis.errors import UnsatisfiedAssumption

import pyverify
from pyverify.checker.drawing import draw
from pyverify.checker.regimes import BY_NAME, regimes_of
from pyverify.checker.regimes.regime import Pick
from pyverify.data import Array

T = TypeVar("T")

FULL_RANK = ("ordinary",)
SEVERAL_ROWS = ("ordinary", "wide")
ANY_SHAPE = ("ordinary", "wide", "degenerate")

_ZERO = 1e-11
_WORST_CONDITION = 300
_MAX_DRAWS = 20


def _in_quarters(problem: Any) -> tuple[Array, Array, float]:
    """Quarters are exact in binary, so columns that look dependent are exactly so."""
    return np.round(4 * problem.X) / 4 + 0.0, np.round(4 * problem.y) / 4 + 0.0, float(problem.lam)


def _data(pick: Pick, regime: str) -> tuple[Array, Array, float]:
    """A problem in the regime whose rank is clear. Any other is drawn again."""
    for _ in range(_MAX_DRAWS):
        mixture = {} if regime == "ordinary" else {regime: pick(BY_NAME[regime].variants)}
        problem = draw(pick, mixture, each_entry=True)
        X, y, lam = _in_quarters(problem)
        d = np.linalg.svd(X, compute_uv=False)
        sound = d > max(_ZERO, d[0] / _WORST_CONDITION)
        clear = (sound | ((d < _ZERO) & (regime not in FULL_RANK))).all()
        if clear and regimes_of(problem).issuperset(mixture):
            return X, y, lam
    raise UnsatisfiedAssumption


class Case:
    """X, y and λ > 0, with X = U·diag(d)·Vᵀ. A law draws whatever else it needs, by name.

    `choose` picks one of some options. The first option is the simplest.
    """

    def __init__(self, choose: Pick, regimes: tuple[str, ...]) -> None:
        self._choose = choose
        X, y, lam = _data(choose, choose(regimes))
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
        self._inputs[name] = chosen = self._choose(options)
        return chosen

    def vector(self, name: str, size: int, least: int = -3, most: int = 3) -> Array:
        """Whole numbers."""
        entries = sorted(range(least, most + 1), key=lambda entry: (abs(entry), entry < 0))
        self._inputs[name] = [self._choose(entries) for _ in range(size)]
        return np.array(self._inputs[name], dtype=float)

    def order(self, name: str, size: int) -> Sequence[int]:
        left = list(range(size))
        self._inputs[name] = order = [left.pop(self._choose(range(len(left)))) for _ in range(size)]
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
