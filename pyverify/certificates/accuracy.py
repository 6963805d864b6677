"""The verdict on a fit: each coefficient's error is judged by its effect on the predictions.

No change of a column's units can alter it. docs/audit.md states the rule.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyverify.data import Array, Block

from .balls import gamma
from .observations import Observations
from .rounding import at_least, at_most, supported

DEFAULT_DIGITS = 3
MAX_DIGITS = 16
INTERCEPT = "(intercept)"

# Each is a little below its power of ten, so that no rounding can grant a digit.
DIGIT_LIMITS = 10.0 ** -np.arange(1.0, MAX_DIGITS + 1) * (1 - 2.0**-40)
_ROUNDING_LIMITS = np.minimum(DIGIT_LIMITS, 1e-5)
_HARMFUL_CHANGE = 0.01
_FAINTEST_SIGNAL = 1e-6
_NOISE_OF_MEAN = 2.0**-40
_MARGIN = 2.0**-30


class Minimiser(NamedTuple):
    """Intervals for each linear predictor's slopes and then its intercept, which may be 0."""

    low: Array
    high: Array
    unique: bool = True
    slack: float = 0.0
    """How far beyond the intervals its predictions may be, in root mean square."""


@dataclass(frozen=True, eq=False)
class Accuracy:
    """How many digits of a fit are right, by their effect on its predictions."""

    required: int
    digits: int
    """Proved to be right."""
    possible: int
    """It is proved that no more are."""
    prediction_change: tuple[float, float]
    """Bounds the largest change in a row's linear predictor, from the fit to the minimiser."""
    fit: Array = field(repr=False)
    minimiser: Minimiser | None = field(repr=False)
    unknown_digits: NDArray[np.int64] = field(repr=False)
    """Laid out as `fit` is."""
    worst: tuple[int, int] | None = None
    """The worst unknown's place in `fit`, if there is one minimiser."""

    @property
    def ok(self) -> bool:
        return self.minimiser is not None and self.digits >= self.required

    @property
    def verdict(self) -> str:
        return "right" if self.ok else "wrong" if self.possible < self.required else "not judged"

    @property
    def status(self) -> int:
        """A command's exit status."""
        return {"right": 0, "wrong": 1, "not judged": 2}[self.verdict]

    def worst_name(self, names: Sequence[str], classes: Sequence[str] = ()) -> str | None:
        if self.worst is None:
            return None
        k, j = self.worst
        name = names[j] if j < len(names) else INTERCEPT
        return f"{name} for {classes[k]}" if classes else name

    def sentence(
        self, names: Sequence[str], classes: Sequence[str] = (), prediction: str = "prediction"
    ) -> str:
        """The verdict, the worst coefficient and the largest change in a prediction."""
        if self.minimiser is None:
            return "The fit is not judged, since no bound could be proved."
        has, needs = count_digits(self.digits), f"the {self.required} required"
        opening = {
            "right": f"The fit is right to {has}",
            "wrong": f"The fit is wrong, with {has} right of {needs}",
            "not judged": f"The fit is not judged, with {has} proved of {needs}",
        }[self.verdict]
        if self.ok and self.digits == 0:
            opening = "The fit has no correct digit, and none was required"
        low, high = self.prediction_change
        change = f"no {prediction} changes by more than {at_most(high)}"
        if not self.ok and low > 0:
            size = supported(low, high, 3) if high < 1.01 * low else f"at least {at_least(low)}"
            change = f"the largest change in a {prediction} is {size}"
        if self.worst is None:
            return f"{opening}: it is judged by its predictions alone, and {change}."
        exact = supported(self.minimiser.low[self.worst], self.minimiser.high[self.worst], 6)
        worst = f"the worst coefficient is {self.worst_name(names, classes)}"
        if not self.ok:
            worst += f" ({self.fit[self.worst]:.6g}, where the exact value is {exact})"
        return f"{opening}: {worst}, and {change}."


def count_digits(count: int) -> str:
    return f"{count} digit{'s' * (count != 1)}"


class _Predictions(NamedTuple):
    """Of the minimiser, and of the fit's error. Each is in units that keep its square in range."""

    sums: Array
    squares: Array
    largest: Array
    least_weight: float

    @staticmethod
    def of(vectors: Array, levels: Array, block: Block) -> "_Predictions":
        w = np.ones(len(block.y)) if block.weights is None else block.weights
        values = np.ascontiguousarray((block.X @ vectors[:, :-1].T).T)
        values += (vectors[:, -1] - levels)[:, None]
        largest = abs(values + levels[:, None]).max(axis=1)
        return _Predictions(values @ w, (values * values) @ w, largest, w.min())

    def merge(self, other: "_Predictions") -> "_Predictions":
        return _Predictions(
            self.sums + other.sums,
            self.squares + other.squares,
            np.maximum(self.largest, other.largest),
            min(self.least_weight, other.least_weight),
        )


class Effects(NamedTuple):
    """What a unit change in each unknown of [X, 1] does to the predictions."""

    mean: Array
    effect: Array
    level: int | None
    """The unknown that sets the level: the intercept, or else a constant column."""

    @staticmethod
    def of(observations: Observations, *, intercept: bool) -> "Effects":
        mean, deviation = observations.spread.mean[:-1], observations.spread.deviation[:-1]
        constants = np.flatnonzero((deviation[:-1] == 0) & (mean[:-1] != 0))
        level = observations.p if intercept else int(constants[-1]) if len(constants) else None
        sizes = np.hypot(mean, deviation)
        effect = sizes if level is None else np.where(deviation > 0, deviation, sizes)
        return Effects(mean, np.where(effect > 0, effect, 1), level)


def unjudged(fit: Array, required: int, *, refuted: bool = False) -> Accuracy:
    """With no bound. Some other argument may have `refuted` the fit."""
    possible = required - 1 if refuted else MAX_DIGITS
    return Accuracy(required, 0, possible, (0.0, np.inf), fit, None, np.zeros(fit.shape, int))


@np.errstate(all="ignore")
def judge(
    observations: Observations,
    fit: Array,
    minimiser: Minimiser | None,
    *,
    intercept: bool,
    in_units_of_y: bool = True,
    required: int = DEFAULT_DIGITS,
) -> Accuracy:
    """`fit` is laid out as `minimiser` is. A linear predictor is `in_units_of_y`, or has none."""
    if minimiser is None:
        return unjudged(fit, required)
    low, high, unique, slack = minimiser
    mean, effect, level = Effects.of(observations, intercept=intercept)
    exact, classes = low + (high - low) / 2, len(fit)
    error = fit - exact
    uncertainty = (high - low) + gamma(fit.shape[1] + 4) * abs(error)
    extents = observations.extents(np.zeros(observations.p + 1))
    centred = exact - exact.mean(axis=0) * (classes > 1)
    deviations, largest, least_weight = _predict(observations, np.vstack([centred, error]), extents)

    y_mean, y_deviation = observations.spread.mean[-1], observations.spread.deviation[-1]
    y_scale = y_deviation if in_units_of_y else 1.0
    floor = max(_FAINTEST_SIGNAL * y_scale, _NOISE_OF_MEAN * abs(y_mean) * in_units_of_y)
    signal = max(deviations[:classes].max(), floor)
    y_scale = max(y_scale, signal)

    # Each thing that is judged has an error, its uncertainty, and an error that is worth no digit.
    level_error, sizes = (
        abs(error @ mean),
        np.minimum(abs(low), abs(high)) * ((low > 0) | (high < 0)),
    )
    changes = np.hypot(deviations[classes:], level_error)
    harmful = changes.max() > _HARMFUL_CHANGE * y_scale
    roundings = sizes[..., None] * _ROUNDING_LIMITS
    if harmful:
        roundings = np.minimum(roundings, _last_places(fit)[..., None])
    units = signal / effect
    if level is not None:
        units[level] = y_scale / effect[level]
    each = _Errors.of(abs(error), uncertainty, units, roundings)
    overall = _Errors.of(
        level_error, uncertainty @ abs(mean) + slack, y_scale, _sum(roundings, abs(mean))
    )
    slopes = np.arange(observations.p + 1) != level
    if unique:
        # An error in the intercept that only makes up for those of the slopes does not count twice.
        digits = min(each.digits[:, slopes].min(), overall.digits.min())
        possible = min(each.possible[:, slopes].min(), overall.possible.min())
    else:
        widths = observations.spread.deviation[:-1]
        spread_uncertainty = (
            uncertainty @ widths + slack + gamma(observations.p + 4) * (abs(error) @ extents)
        )
        spread = _Errors.of(
            deviations[classes:], spread_uncertainty, signal, _sum(roundings, widths)
        )
        digits = min(spread.digits.min(), overall.digits.min())
        possible = min(spread.possible.min(), overall.possible.min())

    shares = np.where(slopes, each.shares, -1)[:, : observations.p + intercept]
    slopes_pass = each.digits[:, slopes].min() >= required
    if level is not None and slopes_pass and overall.shares.max() > shares.max():
        shares = abs(error * mean)
    k, j = np.unravel_index(shares.argmax(), shares.shape)
    change_uncertainty = (uncertainty @ extents).max() + slack * np.sqrt(
        observations.weight / least_weight
    )
    change = largest[classes:].max()
    bounds = (
        max((change - change_uncertainty) * (1 - _MARGIN), 0.0),
        (change + change_uncertainty) * (1 + _MARGIN),
    )
    if not np.isfinite([signal, *effect]).all():
        return unjudged(fit, required)
    return Accuracy(
        required,
        int(digits),
        int(possible),
        (float(bounds[0]), float(bounds[1])) if bounds[1] < np.inf else (0.0, np.inf),
        fit,
        minimiser,
        each.digits * unique,
        (int(k), int(j)) if unique else None,
    )


class _Errors(NamedTuple):
    digits: NDArray[np.int64]
    possible: NDArray[np.int64]
    shares: Array
    """Of the error that three digits allow."""

    @staticmethod
    def of(error: Array, uncertainty: Array, unit: float | Array, roundings: Array) -> "_Errors":
        allowed = np.maximum(np.asarray(unit)[..., None] * DIGIT_LIMITS, roundings)
        most, least = (error + uncertainty)[..., None], (error - uncertainty)[..., None]
        return _Errors(
            (most <= allowed).sum(axis=-1),
            MAX_DIGITS - (least > allowed * (1 + _MARGIN)).sum(axis=-1),
            np.where(error > 0, error / allowed[..., DEFAULT_DIGITS - 1], 0),
        )


def _sum(roundings: Array, factors: Array) -> Array:
    """What the roundings of all the unknowns add up to, in the class where that is most."""
    return np.asarray((factors @ roundings).max(axis=0))


def _predict(
    observations: Observations, vectors: Array, extents: Array
) -> tuple[Array, Array, float]:
    """The deviation and the largest size of each vector's predictions, and the least weight."""
    reach = abs(vectors) @ extents
    units = np.ldexp(1.0, np.frexp(reach)[1] - 1)
    vectors = vectors / units[:, None]
    summarise = partial(_Predictions.of, vectors, vectors @ observations.spread.mean[:-1])
    found = observations.sum(summarise, _Predictions.merge, finite=False, large=True, square=False)
    variances = found.squares / observations.weight - (found.sums / observations.weight) ** 2
    return np.sqrt(np.maximum(variances, 0)) * units, found.largest * units, found.least_weight


def _last_places(fit: Array) -> Array:
    """A unit in the last place of each number, as it is written in decimals."""
    places = [
        Decimal(repr(value)).normalize().as_tuple().exponent for value in fit.ravel().tolist()
    ]
    units = 10.0 ** np.array(places, float).reshape(fit.shape)
    return np.asarray(np.maximum(units, 2.0**-44 * abs(fit)))
