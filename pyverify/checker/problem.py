"""One input for a solver."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyverify.models.conventions import Convention, column_penalties

from .driver.containers import LAYOUTS, SPARSE, conversion
from .driver.expressions import run
from .driver.refits import REFITS
from .protocol import Message, encode

Floats = NDArray[np.float64]
# Of any numeric type: floats of either precision, integers or booleans.
Numbers = NDArray[Any]
Penalty = float | Floats
Selection = slice | Numbers  # a slice, a mask or indices

SMALL_ROWS, SMALL_COLUMNS = 32, 16
EVERYTHING = slice(None)


class Spreads(NamedTuple):
    """Of the columns of X and then of y, over the rows that have weight."""

    data: Floats
    varies: NDArray[np.bool_]
    size: Floats  # the largest magnitude
    spread: Floats  # half the range; for a constant column, its size
    x_scales: Floats  # the spreads of the columns of X that vary
    y_scale: float


@dataclass(frozen=True, eq=False)
class Problem:
    """X and y are dense, in the dtype that the solver gets; `arguments` adds the container.

    `lam` is a number, one per column with shape (p,), or one per target with shape (1, k).
    `refit` names an earlier fit that the same solver object is put through. `response` says what
    y holds, and `extras` are a model's further inputs: an array there has an entry for each row,
    and anything else is JSON.
    """

    X: Numbers
    y: Numbers
    lam: Penalty
    weights: Numbers | None = None
    intercept: bool = True
    container: str = "array"
    refit: str | None = None
    response: str = "real"
    extras: Mapping[str, object] = field(default_factory=dict)
    # What has been worked out about it, which every solver given this problem can share.
    cache: dict[object, Any] = field(default_factory=dict, init=False, repr=False)

    def __repr__(self) -> str:
        return f"Problem({self.to_json()})" if self.X.size <= 200 else f"Problem{self.X.shape}"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """For Hypothesis, whose printer is slow field by field and rounds the numbers."""
        printer.text(repr(self))

    def arguments(self) -> tuple[Any, Any]:
        """Fresh copies of X and y as the solver gets them: sparse, strided, in lists, ..."""
        variables = {"X": self.X.copy(), "y": self.y.copy(), "X_new": self.X[:1].copy()}
        run(conversion(self.container), variables)
        return variables["X"], variables["y"]

    @cached_property
    def w(self) -> Floats:
        return np.ones(len(self.X)) if self.weights is None else self.weights.astype(float)

    @cached_property
    def Y(self) -> Floats:
        """y as a matrix, with a column for each target, or for each of three or more classes."""
        if self.response == "classes" and self.y.max() > 1:
            return np.array(self.y[:, None] == np.unique(self.y), float)
        return self.y.reshape(len(self.X), -1).astype(float)

    @cached_property
    def predicted_rows(self) -> NDArray[np.intp]:
        """The training rows that the solver is asked to predict: all, or a sample of many."""
        n = len(self.X)
        return np.arange(n - 1, -1, -1 - n // SMALL_ROWS)

    @cached_property
    def X_new(self) -> Numbers:
        """The rows to predict: training rows, a row mixed from them, and the origin."""
        n, p = self.X.shape
        mixed = self.X[np.arange(p) % n, np.arange(p)]
        return np.vstack([self.X[self.predicted_rows], mixed, np.zeros_like(mixed)])

    @property
    def eps(self) -> float:
        single = np.float32 in (self.X.dtype, self.y.dtype)
        return float(np.finfo(np.float32 if single else np.float64).eps)

    @property
    def wide(self) -> bool:
        return bool(self.X.shape[1] >= len(self.X))

    @property
    def small(self) -> bool:
        return len(self.X) <= SMALL_ROWS and self.X.shape[1] <= SMALL_COLUMNS

    @cached_property
    def spreads(self) -> Spreads:
        # Classes and counts have no units or origin, and repeat by nature; they have own regimes.
        plain = self.response == "real" or not np.ptp(self.y[self.w > 0])
        Y = self.Y if plain else np.linspace(0, 1, len(self.X))[:, None]
        data, p = np.hstack([self.X, Y])[self.w > 0], self.X.shape[1]
        low, high = data.min(axis=0), data.max(axis=0)
        varies, size = high > low, np.maximum(high, -low)
        spread = np.where(varies, (high - low) / 2, size)
        scales = spread[:p][varies[:p]] if varies[:p].any() else np.array([size[:p].max() or 1])
        return Spreads(data, varies, size, spread, scales, spread[p:].max() or 1)

    @cached_property
    def magnitudes(self) -> tuple[float, float]:
        """The least and the greatest size, other than 0, in X, y, √w and √λ."""
        roots = np.sqrt(np.append(self.w, self.lam))
        sizes = np.abs(np.concatenate([self.X.ravel(), self.y.ravel(), roots]))
        return sizes[sizes != 0].min(), sizes.max()

    def within(self, low: float, high: float) -> bool:
        return low <= self.magnitudes[0] and self.magnitudes[1] <= high

    @cached_property
    def fingerprint(self) -> tuple[object, ...]:
        """Equal for problems that are the same input."""
        arrays = (np.asarray(a) for a in (self.X, self.y, self.lam, self.w))
        contents = ((array.shape, array.dtype, array.tobytes()) for array in arrays)
        forms = self.weights is None, self.intercept, self.container, self.refit
        return *contents, *forms, encode(self.extras)

    def penalties(self, lam: Penalty, convention: Convention) -> Floats:
        """The plain λ of each column."""
        X = self.X.astype(float)
        return column_penalties(convention, lam, X, self.Y, self.w, intercept=self.intercept)

    def part(
        self,
        rows: Selection = EVERYTHING,
        columns: Selection = EVERYTHING,
        targets: Selection = EVERYTHING,
    ) -> "Problem":
        lam, y = self.lam, self.y[rows]
        if isinstance(lam, np.ndarray) and lam.ndim:
            lam = lam[columns] if lam.ndim == 1 else lam[:, targets]
        return replace(
            self,
            X=self.X[rows][:, columns],
            y=y[:, targets] if y.ndim == 2 else y,
            lam=lam,
            weights=None if self.weights is None else self.weights[rows],
            extras={k: v[rows] if isinstance(v, np.ndarray) else v for k, v in self.extras.items()},
        )

    def with_values(self, lam: Penalty | None = None, **arrays: Numbers) -> "Problem":
        """With other numbers for λ, X, y or the weights, rounded to the types that it has."""
        with np.errstate(all="ignore"):
            typed: dict[str, Any] = {k: a.astype(getattr(self, k).dtype) for k, a in arrays.items()}
        lam = self.lam if lam is None else lam
        return replace(self, lam=lam if np.ndim(lam) else float(lam), **typed)

    def with_extras(self, **changes: object) -> "Problem":
        """None takes an extra away."""
        extras = {**self.extras, **changes}
        return replace(self, extras={k: v for k, v in extras.items() if v is not None})

    def in_single_precision(self, *, y_too: bool = True) -> "Problem":
        """The nearest problem whose numbers all fit in float32."""
        y, lam = self.y.astype(np.float32), np.asarray(self.lam, np.float32).astype(float)[()]
        weights = self.weights
        if weights is not None and weights.dtype.kind == "f":
            weights = weights.astype(np.float32)
        X = self.X.astype(np.float32)
        return replace(self, X=X, y=y if y_too else y.astype(float), lam=lam, weights=weights)

    @property
    def _row_extras(self) -> dict[str, Numbers]:
        return {name: v for name, v in self.extras.items() if isinstance(v, np.ndarray)}

    def request(self) -> Message:
        """This problem as a message of the protocol."""
        arrays = {"X": self.X, "y": self.y, "weights": self.weights, "X_new": self.X_new}
        arrays |= self._row_extras
        return {
            "op": "fit",
            **self.extras,
            **arrays,
            "lam": np.ravel(self.lam) if np.ndim(self.lam) else float(self.lam),
            "intercept": self.intercept,
            "dtypes": {k: "float64" if a is None else a.dtype.name for k, a in arrays.items()},
            "container": self.container,
            "refit": self.refit,
            # A program for real responses may refuse a key that it does not know.
            **({} if self.response == "real" else {"response": self.response}),
        }

    def to_json(self) -> Message:
        """Rarely used entries are left out while they are at their defaults."""
        arrays = {"X": self.X, "y": self.y, "lam": self.lam, "weights": self.weights}
        others = {
            "y_dtype": (self.y.dtype.name, "float64"),
            "weights_dtype": (getattr(self.weights, "dtype", self.w.dtype).name, "float64"),
            "response": (self.response, "real"),
            "extras": (json.loads(encode(self.extras)), {}),
            "extras_dtypes": ({name: v.dtype.name for name, v in self._row_extras.items()}, {}),
        }
        return {
            **{name: np.asarray(array).tolist() for name, array in arrays.items()},
            "intercept": self.intercept,
            "dtype": self.X.dtype.name,
            "container": self.container,
            "refit": self.refit,
            **{name: value for name, (value, usual) in others.items() if value != usual},
        }

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> "Problem":
        """Raises KeyError, TypeError, ValueError or OverflowError unless it is a problem."""
        lam, weights = np.array(saved["lam"], float), saved["weights"]
        extras = dict(saved.get("extras", {}))
        for name, dtype in dict(saved.get("extras_dtypes", {})).items():
            extras[name] = np.array(extras[name], dtype)
        problem = cls(
            np.array(saved["X"], saved["dtype"]),
            np.array(saved["y"], saved.get("y_dtype", float)),
            lam if lam.ndim else float(lam),
            None if weights is None else np.array(weights, saved.get("weights_dtype", float)),
            bool(saved["intercept"]),
            saved["container"],
            saved["refit"],
            saved.get("response", "real"),
            extras,
        )
        if not problem.well_formed:
            raise ValueError("its arrays do not make a problem")
        return problem

    @property
    def well_formed(self) -> bool:
        X, y, w, lam = self.X, self.y, self.w, np.asarray(self.lam)
        return bool(
            X.ndim == 2
            and y.ndim in (1, 2)
            and X.size * y.size > 0
            and y.shape[:1] == w.shape == X.shape[:1]
            and lam.shape in ((), X.shape[1:], (1, *y.shape[1:]))
            and all(a.dtype.kind in "biuf" and np.isfinite(a).all() for a in (X, y, w, lam))
            and min(w.min(), lam.min()) >= 0 < w.max()
            and self.container in ("array", *SPARSE, *LAYOUTS)
            and self.refit in (None, *REFITS)
        )
