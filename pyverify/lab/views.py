"""Rows made from other rows: a part of them, or all of them in other units."""

import functools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyverify.data import Array, Chunk, Rows
from pyverify.errors import InputError
from pyverify.lab.scores import Spread, spreads
from pyverify.solvers.results import Fit


def random_part(n_rows: int, fraction: float, seed: int | None) -> NDArray[np.bool_]:
    """That fraction of the rows: the last ones, if there is no seed."""
    count = round(fraction * n_rows)
    if not 0 < count < n_rows:
        raise InputError(f"a fraction of {fraction:g} of {n_rows:,} rows leaves one part empty")
    chosen = np.arange(n_rows) >= n_rows - count
    return chosen if seed is None else np.random.default_rng(seed).permutation(chosen)


class Part(Rows):
    def __init__(self, rows: Rows, chosen: NDArray[np.bool_]) -> None:
        self._rows, self._chosen = rows, chosen
        self.n_rows, self.n_columns, self.names = int(chosen.sum()), rows.n_columns, rows.names

    def chunks(self, task: str) -> Iterator[Chunk]:
        end = 0
        for X, y, weights in self._rows.chunks(task):
            start, end = end, end + len(y)
            chosen = self._chosen[start:end]
            yield X[chosen], y[chosen], None if weights is None else weights[chosen]


class Scaling(NamedTuple):
    """How textbooks prepare data, after which they fit no intercept."""

    means: Array
    deviations: Array
    level: float
    """The mean of y over the training rows."""

    @staticmethod
    def of(training: Rows, held_out: Sequence[Rows]) -> "Scaling":
        """Columns get mean 0 and variance 1, with divisor n − 1, over all the rows together."""
        X, y = spreads(training, lambda block: block.X, lambda block: block.y)
        others = (spreads(rows, lambda block: block.X)[0] for rows in held_out)
        X = functools.reduce(Spread.merge, others, X)
        n = training.n_rows + sum(rows.n_rows for rows in held_out)
        deviations = np.sqrt(X.variance * (n / max(n - 1, 1)))
        return Scaling(X.mean, np.where(deviations > 0, deviations, 1), float(y.mean[0]))

    def apply(self, X: Array) -> Array:
        return (X - self.means) / self.deviations

    def in_data_units(self, fit: Fit) -> Fit:
        coef = fit.coef / self.deviations
        return Fit(coef, self.level - float(self.means @ coef), fit.lam, fit.names)


class Scaled(Rows):
    def __init__(self, rows: Rows, scaling: Scaling) -> None:
        self._rows, self._scaling = rows, scaling
        self.n_rows, self.n_columns, self.names = rows.n_rows, rows.n_columns, rows.names

    def chunks(self, task: str) -> Iterator[Chunk]:
        for X, y, weights in self._rows.chunks(task):
            yield self._scaling.apply(X), y - self._scaling.level, weights
