"""Iterative refinement: correct a solution by the gradient that the data themselves give.

The gradient has about 20 extra bits if the data are small or very ill conditioned.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from pyverify.data import Array, Block

from .centring import EPS, Centre, layout, shifted
from .error_free import split_off, two_sum
from .problem import RegressionProblem

TRUSTED_CONDITION = 1e3
"""Up to here, solving with a Gram matrix is within about 1e-13 and needs no refinement."""

REFINABLE_CONDITION = 1e10
"""Up to here, each step of refinement gains at least 5 digits."""

_PLAIN_CONDITION = 1e8
_ALWAYS_REFINED_VALUES = 2**12
_MAX_STEPS = 8


class System(NamedTuple):
    """What refinement needs of a factorised problem."""

    origin: Centre
    penalty_roots: Array
    """The roots of each coefficient's penalty."""
    target: Array | float
    solve: Callable[[Array], Array]
    """Roughly A⁻¹g."""
    sizes: Array
    """How much a unit of each coefficient weighs, when comparing corrections."""
    condition: float


def refine(problem: RegressionProblem, system: System, coef: Array) -> tuple[Array, Array]:
    """Coefficients and intercepts, improved where that is needed or costs next to nothing."""
    origin, p = system.origin, problem.p
    values = problem.n * (p + problem.k)
    best = coef, origin.intercept(coef)
    if values > _ALWAYS_REFINED_VALUES and system.condition <= TRUSTED_CONDITION:
        return best
    extended = problem.small or system.condition > _PLAIN_CONDITION
    shift, offset = origin.shift[:p], origin.offset[:p]
    before, previous = best, np.inf
    for _ in range(_MAX_STEPS):
        coef = best[0]
        level = origin.shift[p:] + (origin.offset[p:] - offset @ coef)
        summarise = partial(_extended_sums if extended else _plain_sums, shift, level, coef)
        high, low = problem.sum(summarise, _add_pairs, "Refining", finite=False)
        penalty_gradient = system.penalty_roots * (system.penalty_roots * (coef - system.target))
        total = high[p] + low[p]
        step = system.solve((high[:p] - penalty_gradient) + (low[:p] - offset[:, None] * total))
        size = _relative_size(step, coef, system.sizes)
        if not size < previous:
            return before
        intercept = best[1]
        if problem.intercept:
            at_zero = _Split(np.zeros((1, p)), shift).residuals(np.zeros((1, 1)), level, coef)[0]
            intercept = (total / origin.weight - (shift + offset) @ step) - at_zero
        before, best = best, (coef + step, intercept)
        if size * min(system.condition * EPS, 1) <= EPS or size > previous / 2:
            break
        previous = size
    return best


def _relative_size(step: Array, coef: Array, sizes: Array) -> float:
    change = np.abs(sizes * step).max(axis=0)
    whole = np.maximum(np.abs(sizes * coef).max(axis=0), change)
    return float((change / np.where(whole > 0, whole, 1)).max())


def _weigh(residuals: Array, block: Block) -> Array:
    return residuals if block.weights is None else residuals * block.weights[:, None]


@np.errstate(all="ignore")
def _plain_sums(shift: Array, level: Array, coef: Array, block: Block) -> tuple[Array, Array]:
    """[X − shift, 1]ᵀWr, as a high and a low part."""
    X = shifted(block.X, shift)
    r = _weigh((block.y - level) - X @ coef, block)
    sums = np.vstack([X.T @ r, r.sum(axis=0)])
    return sums, np.zeros_like(sums)


@np.errstate(all="ignore")
def _extended_sums(shift: Array, level: Array, coef: Array, block: Block) -> tuple[Array, Array]:
    """The same sums with about 20 more bits, which survive their cancellation."""
    X = _Split(block.X, shift)
    r = _weigh(X.residuals(block.y, level, coef), block)
    r_high, r_low = _split(r, X.bits)
    high = np.vstack([X.unit * (X.high.T @ r_high), r_high.sum(axis=0)])
    low = np.vstack([X.unit * (X.high.T @ r_low + X.low.T @ r), r_low.sum(axis=0)])
    return high, low


class _Split:
    """X − shift = (high + low)·unit, where `high` holds integers so short that BLAS multiplies
    and sums them without rounding (Ozaki's splitting)."""

    def __init__(self, X: Array, shift: Array) -> None:
        self.bits = (52 - max(X.shape).bit_length()) // 2
        X = np.asarray(X, order=layout(X))
        reach = np.maximum(X.max(axis=0) - shift, shift - X.min(axis=0))
        unit = _unit(reach, self.bits)
        self.low, shift = X / unit, shift / unit
        self.high = split_off(self.low)
        self.high -= split_off(shift)
        self.low -= shift
        self.unit = np.where(reach > 0, unit, 0)[:, None]

    def residuals(self, y: Array, level: Array, coef: Array) -> Array:
        coef = coef * self.unit
        coef_high, coef_low = _split(coef, self.bits)
        high, low = two_sum(y, -(self.high @ coef_high))
        return (high - level) + (low - (self.high @ coef_low + self.low @ coef))


def _unit(reach: Array, bits: int) -> Array:
    return np.asarray(np.ldexp(1.0, np.frexp(reach)[1] - bits))


def _split(values: Array, bits: int) -> tuple[Array, Array]:
    low = values.copy(order="K")
    return split_off(low, _unit(np.abs(values).max(axis=0), bits)), low


@np.errstate(all="ignore")
def _add_pairs(a: tuple[Array, Array], b: tuple[Array, Array]) -> tuple[Array, Array]:
    high, low = two_sum(a[0], b[0])
    return high, low + a[1] + b[1]
