"""Means and variances over rows, and how well a fit predicts them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pyverify.data import Array, Block, Rows
from pyverify.data.rows import sum_present
from pyverify.solvers.results import Fit


class Spread(NamedTuple):
    """Each column's weighted mean, and its variance with the total weight as divisor."""

    weight: float
    mean: Array
    variance: Array

    @staticmethod
    def of(values: Array, weights: Array | None) -> "Spread":
        weights = np.ones(len(values)) if weights is None else weights
        total, origin = weights.sum(), values[weights.argmax()]
        shifted = values - origin  # so that a constant column's variance is exactly 0
        mean = weights @ shifted / total
        shifted -= mean
        return Spread(total, origin + mean, weights @ np.square(shifted, out=shifted) / total)

    def merge(self, other: "Spread") -> "Spread":
        weight, step = self.weight + other.weight, other.mean - self.mean
        ours, theirs = self.weight / weight, other.weight / weight
        variance = ours * self.variance + theirs * other.variance + ours * theirs * step**2
        return Spread(weight, self.mean + theirs * step, variance)


@np.errstate(all="ignore")
def spreads(rows: Rows, *quantities: Callable[[Block], Array]) -> list[Spread]:
    """Of each quantity, which has a row for each row of a block, in one pass."""

    def summarise(block: Block) -> list[Spread] | None:
        if block.weights is not None and not block.weights.any():
            return None
        return [Spread.of(quantity(block), block.weights) for quantity in quantities]

    def merge(earlier: list[Spread], later: list[Spread]) -> list[Spread]:
        return list(map(Spread.merge, earlier, later))

    return sum_present(rows, summarise, merge, task="Scoring")


class Score(NamedTuple):
    rows: int
    mean_square: float
    standard_error: float
    """Of the mean square, if the rows are independent and were not fitted; NaN with weights."""
    r_squared: float
    """1 less the mean square over the variance of y in these rows; NaN if y is constant."""
    deviations: Array
    """The standard deviation of each column of X."""


@np.errstate(all="ignore")
def score(rows: Rows, fit: Fit, *, weighted: bool) -> Score:
    def squared_errors(block: Block) -> Array:
        return np.asarray((block.y - (block.X @ fit.coef + fit.intercept)[:, None]) ** 2)

    X, y, squares = spreads(rows, lambda block: block.X, lambda block: block.y, squared_errors)
    error = np.nan if weighted else np.sqrt(squares.variance[0] / (rows.n_rows - 1))
    explained = 1 - squares.mean[0] / y.variance[0] if y.variance[0] else np.nan
    return Score(
        rows.n_rows, float(squares.mean[0]), float(error), float(explained), np.sqrt(X.variance)
    )
