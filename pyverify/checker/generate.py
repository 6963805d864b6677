"""Builds problems: small, well-conditioned numbers, twisted into each regime asked for.

Every choice goes through `pick`, so that Hypothesis or a seeded generator can make it. The
simplest option comes first, which is where Hypothesis shrinks to.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .driver.adapters import SPARSE
from .problem import Floats, Problem

Pick = Callable[[Sequence[Any]], Any]

# A pair is a power of ten for float64 and one for float32. Twists apply in this order.
VARIANTS: dict[str, tuple[Any, ...]] = {
    "ordinary": (None,),
    "wide": ("wider", "square", "much wider"),
    "large": ("rows", "rank", "more rows", "more rank", "most rows"),
    "sparse": SPARSE,
    "many-targets": ("few", "more than rows", "as many as columns", "one"),
    "collinear": ((3, 2), (5, 2), (7, 3), "exact"),
    "degenerate": (
        *("constant column", "zero column", "equal columns", "repeated rows", "one row"),
        *("constant y", "zero y", "zero row"),
    ),
    "column-scales": ((3, 3), (6, 4), (9, 4), (-6, -3)),
    "offset": (("X", 2000, 500), ("X", 1e6, 2000), ("X", 1.7e9, 1e4), ("y", 1e9, 1e4)),
    "units": (
        *(("X", 5, 4), ("X", -5, -4), ("X", 18, 7), ("X", -18, -7)),
        *(("y", 12, 6), ("y", -12, -6), ("both", 36, 5), ("both", -36, -5)),
    ),
    "weights": ("uneven", "zero", "integer", "spread", "tiny", "huge", "equal"),
    "penalty": ((-6, -4), (-10, -5), (-15, -9), (7, 7), (14, 10), "zero", "columns", "targets"),
    "no-intercept": (None,),
    "integer": ("int64", "int32", "y too"),
    "float32": ("all", "X alone"),
    "layout": ("column-major", "strided", "reversed", "read-only", "list", "frame"),
    "refit": ("other-data", "other-shape", "other-penalty", "other-weights", "same-buffers"),
}
DIGITS = (0, 1, -1, 2, -2, 3, -3, 4, -4, 5, -5, 6, -6, 7, -7, 8, -8, 9, -9)
PENALTIES = (1.0, 2.0, 0.5, 3.0, 0.1, 10.0, 0.7, 40.0)


class Builder:
    """Holds a problem in the making; each regime has a method that twists it."""

    def __init__(self, pick: Pick, variants: Mapping[str, Any]) -> None:
        self.pick, self.variants = pick, variants
        self.single, self.whole = "float32" in variants, "integer" in variants
        self.random = np.random.default_rng(pick(range(2**16)))
        # Tenths fill the whole significand, which shows rounding that integers would hide.
        self.divisor = 1 if self.whole or "large" in variants else pick((1, 10))
        self.n, self.p = self._shape()
        self.X, self.y = self._ordinary_data()
        self.lam: Any = pick(PENALTIES)
        self.w: Floats | None = None
        self.forms: dict[str, Any] = {}

    def _shape(self) -> tuple[int, int]:
        pick, large, wide = self.pick, self.variants.get("large"), self.variants.get("wide")
        if large and (wide or "rank" in large):
            rank = pick(range(130, 136) if large == "more rank" else range(65, 70))
            longer = rank + (0 if wide == "square" else pick(range(5, 12)))
            return (rank, longer) if wide else (longer, rank)
        if large:
            least = {"rows": 2049, "more rows": 4097, "most rows": 10_001}[large]
            return least + pick(range(200)), pick((2, 3))
        if wide:
            n = pick((3, 2, 4, 5, 6))
            return n, n + pick({"square": (0,), "wider": (1, 2, 3), "much wider": (7, 10)}[wide])
        needs_two = {"collinear", "column-scales", "degenerate", "penalty"} & set(self.variants)
        p = pick((2, 3, 4, 5) if needs_two else (1, 2, 3, 3, 4, 6))
        return p + pick((2, 3, 1, 4, 5, 8, 17)), p

    def _numbers(self, *shape: int) -> Floats:
        whole = self.random.integers(-9 * self.divisor, 9 * self.divisor + 1, shape)
        return np.asarray(whole / self.divisor)

    def _ordinary_data(self) -> tuple[Floats, Floats]:
        n, p = self.n, self.p
        if "large" in self.variants:
            X = self._numbers(n, p) + self.random.integers(0, 3, p)
            return X, X[:, :3] @ self.random.choice((-2, -1, 1, 2), min(p, 3)) + self._numbers(n)
        data = np.reshape([self.pick(DIGITS) for _ in range(n * (p + 1))], (n, -1)).astype(float)
        if self.divisor > 1:
            data = np.round(data + self._numbers(n, p + 1) / 10, 1)
        while Problem(data[:, :p], data[:, p], 1.0).regimes - {"wide"}:
            data = self._numbers(n, p + 1)
        return data[:, :p].copy(), data[:, p].copy()

    def _power(self, double: int, single: int) -> float:
        exponent = single if self.single else double
        return float(f"1e{min(abs(exponent), 9) if self.whole else exponent}")

    def _two_columns(self) -> tuple[int, int]:
        first = self.pick(range(self.p))
        return first, (first + self.pick(range(1, self.p))) % self.p

    def sparse(self, variant: str) -> None:
        self.X[(self.random.random(self.X.shape) < 0.3) & (self.X.max(axis=0) != self.X)] = 0
        self.forms["container"] = variant

    def many_targets(self, variant: str) -> None:
        count = {"one": 1, "as many as columns": self.p, "more than rows": self.n + 2}
        k = count.get(variant, int(self.pick((2, 3))))
        k = min(k, 3) if "large" in self.variants else k
        self.y = np.column_stack([self.y, self._numbers(self.n, k - 1) + np.arange(1, k)])

    def collinear(self, variant: Any) -> None:
        i, j = self._two_columns()
        # With few rows it takes dependent rows to lower the rank.
        lines = self.X if self.p >= self.n > 2 else self.X.T
        i, j = (0, 1) if lines is self.X else (i, j)
        if variant == "exact":
            lines[j] = lines[i] * (
                1 if lines is self.X else self.pick((2, -1, 0.5 + self.whole / 2))
            )
        elif self.whole:
            noise = lines[j].copy()
            self.X *= self._power(*variant)
            self.lam *= self._power(*variant) ** 2
            lines[j] = lines[i] + noise
        else:
            lines[j] = lines[i] + lines[j] / self._power(*variant)
        self.lam *= self.pick((1, 1e-2, 1e-3))
        # Only a close fit tells a method that squares the condition number from one that does not.
        if self.y.ndim == 1 and not self.whole and self.pick((False, True)):
            self.y = self.X @ np.arange(1, self.p + 1)

    def degenerate(self, variant: str) -> None:
        i, j = self._two_columns()
        if variant in ("constant column", "zero column"):
            self.X[:, j] = 0 if variant == "zero column" else self.X[0, j] or 1
        elif variant == "equal columns":
            self.X[:, j] = self.X[:, i]
        elif variant == "repeated rows":
            self.X[-1], self.y[-1] = self.X[0], self.y[0]
        elif variant == "zero row":
            self.X[0], self.X[:, j] = 0, 0
        elif variant == "one row":
            self.X, self.y, self.n = self.X[:1], self.y[:1], 1
        else:
            self.y[:] = 0 if variant == "zero y" else 3 + 1 / self.divisor

    def column_scales(self, variant: tuple[int, int]) -> None:
        plain, scaled = self._two_columns()
        chosen = self.random.random(self.p) < 0.3
        chosen[plain], chosen[scaled] = False, True
        self.X[:, chosen] *= self._power(*variant)

    def offset(self, variant: tuple[str, float, float]) -> None:
        shift = variant[2 if self.single else 1] * self.pick((1, 1, -1))
        if variant[0] == "y":
            self.y += shift
        else:
            columns = self.pick((self.pick(range(self.p)), slice(None)))
            magnitude = 10 ** np.floor(np.log10(np.abs(self.X[:, columns]).max(axis=0) + 1e-30))
            self.X[:, columns] += shift * np.clip(magnitude, 1, 1e3)

    def units(self, variant: tuple[str, int, int]) -> None:
        factor = self._power(*variant[1:])
        if variant[0] != "y":
            self.X, self.lam = self.X * factor, self.lam * factor**2
        if variant[0] != "X":
            self.y = self.y * factor

    def weights(self, variant: str) -> None:
        values = {
            "integer": (1, 2, 3, 9),
            "zero": (0.0, 1.0, 2.0, 0.5),
            "spread": (1.0, self._power(-5, -2), self._power(3, 2)),
            "equal": (self.pick((2.0, 0.25, 1.0)),),
        }.get(variant, (1.0, 4.0, 0.5, 2.5, 9.0, 0.1, 30.0))
        self.w = w = self.random.choice(values, self.n)
        if variant == "zero":
            w[self.pick(range(self.n))] = 0
            w[w.argmax()] = w.max() or 1
        if variant in ("tiny", "huge"):
            factor = (1e5 if self.single else self.pick((1e12, 1e20))) ** (variant == "huge" or -1)
            self.w, self.lam = w * factor, self.lam * factor

    def penalty(self, variant: Any) -> None:
        if variant == "zero":
            self.lam = 0.0
        elif variant == "columns":
            factors = self.random.choice(PENALTIES, self.p)
            factors[self.pick(range(self.p))] = self.pick((5.0, 0.0))
            self.lam = self.lam * factors
        elif variant == "targets":
            if self.y.ndim == 1:
                self.y = np.column_stack([self.y, self.y[::-1]])
            self.lam = self.lam * np.resize(PENALTIES[::-1], (1, self.y.shape[1]))
        else:
            self.lam *= 10.0 ** variant[self.single]
        # One λ per column and one per target must not look alike.
        if np.ndim(self.lam) and self.y.shape[1:] == (self.p,):
            self.y = np.column_stack([self.y, self.y[::-1, 0]])
            if variant == "targets":
                self.lam = np.column_stack([self.lam, self.lam[:, 0]])

    def no_intercept(self, variant: None) -> None:
        self.forms["intercept"] = False

    def layout(self, variant: str) -> None:
        self.forms.setdefault("container", variant)

    def refit(self, variant: str) -> None:
        self.forms["refit"] = variant

    def build(self) -> Problem:
        for regime in VARIANTS:
            twist = getattr(self, regime.replace("-", "_"), None)
            if regime in self.variants and twist:
                twist(self.variants[regime])
        problem = Problem(self.X, self.y, self.lam, self.w, **self.forms)
        if self.single:
            return single_precision(problem, y_too=self.variants["float32"] == "all")
        if self.whole and max(np.abs(self.X).max(), np.abs(self.y).max()) < 2**53:
            variant = self.variants["integer"]
            narrow = variant == "int32" and np.abs(self.X).max() < 2**31
            X = self.X.astype(np.int32 if narrow else np.int64)
            return replace(problem, X=X, y=self.y.astype(int) if variant == "y too" else self.y / 4)
        return problem


def single_precision(problem: Problem, *, y_too: bool = True) -> Problem:
    """The nearest problem whose numbers all fit in float32."""
    y, lam = problem.y.astype(np.float32), np.float32(problem.lam).astype(float)
    weights = problem.weights
    if weights is not None and weights.dtype.kind == "f":
        weights = weights.astype(np.float32)
    X = problem.X.astype(np.float32)
    return replace(problem, X=X, y=y if y_too else y.astype(float), lam=lam, weights=weights)
