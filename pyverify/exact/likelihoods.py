"""Negative log-likelihoods of one row, less their constants, as functions of its predictors.

The formulas serve floats and balls alike, and avoid subtracting a probability from 1. In each, a
change s in the predictors leaves at least e^(−|s|) of the curvature; with several classes |s| is
max s − min s. That is all that the error bound in `newton` needs to know.
"""

import itertools
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from .balls import product

Numbers = NDArray[Any]
"""Floats, or balls. Predictors have a row for each observation."""


class Likelihood(Protocol):
    @property
    def contrasts(self) -> NDArray[np.int_]:
        """Maps the free predictors, one for each of its rows, to the model's predictors."""

    def means(self, eta: Numbers) -> Numbers: ...

    def losses(self, eta: Numbers, y: Numbers) -> Numbers: ...

    def derivatives(self, eta: Numbers, y: Numbers) -> tuple[Numbers, Numbers]:
        """Each row's gradient and Hessian in the free predictors."""


class Logistic:
    contrasts = np.array([[1]])

    def means(self, eta: Numbers) -> Numbers:
        return np.asarray(1 / (1 + np.exp(-eta)))

    def losses(self, eta: Numbers, y: Numbers) -> Numbers:
        return np.asarray(y * np.log1p(np.exp(-eta)) + (1 - y) * np.log1p(np.exp(eta)))[:, 0]

    def derivatives(self, eta: Numbers, y: Numbers) -> tuple[Numbers, Numbers]:
        odds = np.exp(eta)
        failure = 1 / (1 + odds)
        success = odds * failure
        return (1 - y) * success - y * failure, (success * failure)[:, :, None]


class Poisson:
    contrasts = np.array([[1]])

    def means(self, eta: Numbers) -> Numbers:
        return np.asarray(np.exp(eta))

    def losses(self, eta: Numbers, y: Numbers) -> Numbers:
        return np.asarray(np.exp(eta) - y * eta)[:, 0]

    def derivatives(self, eta: Numbers, y: Numbers) -> tuple[Numbers, Numbers]:
        means = np.exp(eta)
        return means - y, means[:, :, None]


@dataclass(frozen=True)
class Multinomial:
    """The coefficients sum to 0 over the classes, as any ridge penalty makes the slopes do."""

    classes: int

    @property
    def contrasts(self) -> NDArray[np.int_]:
        free = self.classes - 1
        return np.column_stack([np.eye(free, dtype=int), np.full(free, -1)])

    def means(self, eta: Numbers) -> Numbers:
        odds = np.exp(eta)
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def losses(self, eta: Numbers, y: Numbers) -> Numbers:
        odds = np.exp(eta)
        others = product(odds, 1 - np.eye(self.classes, dtype=int))
        return np.asarray((y * np.log1p(others / odds)).sum(axis=1))

    def derivatives(self, eta: Numbers, y: Numbers) -> tuple[Numbers, Numbers]:
        means, contrasts = self.means(eta), self.contrasts
        first, second = np.array(list(itertools.combinations(range(self.classes), 2))).T
        gaps = (contrasts[:, first] - contrasts[:, second]).T
        squares = (gaps[:, :, None] * gaps[:, None, :]).reshape(len(gaps), -1)
        slopes = means[:, first] * y[:, second] - means[:, second] * y[:, first]
        hessians = product(means[:, first] * means[:, second], squares)
        return product(slopes, gaps), hessians.reshape(len(y), *[len(contrasts)] * 2)
