"""Other ways to read the same coefficients: in other units, for other rows, or for another loss."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from pyverify.certificates.accuracy import Minimiser
from pyverify.certificates.expansion import Mask
from pyverify.certificates.observations import MappedRows, Observations
from pyverify.data import Array, ArrayRows, Chunk

_UNITS = {
    "multiplied by 100, as percentages are": 1e2,
    "divided by 100": 1e-2,
    "multiplied by 1,000": 1e3,
    "divided by 1,000": 1e-3,
    "in seconds, not days": 86_400.0,
    "in milliseconds, not days": 86_400e3,
    "in microseconds, not days": 86_400e6,
    "in nanoseconds, not days": 86_400e9,
    "in nanoseconds, not seconds": 1e9,
}
_DAYS_BEFORE_1970 = {"the year 1, as by toordinal": 719_163.0, "1900, as by spreadsheets": 25_569.0}


class Reading(NamedTuple):
    observations: Observations
    loss: str
    fit: Array
    """In the columns' own units."""
    intercept: bool
    remarks: tuple[str, ...] = ()
    """How this differs from what was claimed, other than in the loss."""
    scaled: bool = False

    def but(self, remark: str, fit: Array | None = None, **changes: bool) -> "Reading":
        changed = self._replace(fit=self.fit if fit is None else fit, **changes)  # type: ignore[arg-type]
        return changed._replace(remarks=(*self.remarks, remark))


def readings(claimed: Reading, minimiser: Minimiser | None) -> Iterator[Reading]:
    """The claimed one first. `minimiser` is that of the claimed objective, if it is known."""
    yield from _of_coefficients(claimed)
    if minimiser is not None and len(claimed.fit) == 1 and not claimed.observations.sparse:
        yield from _in_other_units(claimed, (minimiser.low / 2 + minimiser.high / 2)[0])
    if claimed.observations.weighted:
        ignored = claimed._replace(observations=_unweighted(claimed.observations))
        yield from _of_coefficients(ignored.but("the weights ignored"))
    if claimed.loss == "logistic":
        yield claimed.but("the other class counted as 1", -claimed.fit)
    low, high = claimed.observations.summary.low[-1], claimed.observations.summary.high[-1]
    possible = {"squared": True, "logistic": low == 0 and high == 1, "poisson": low >= 0}
    for loss, can_be in possible.items():
        if can_be and claimed.loss not in (loss, "multinomial"):
            yield claimed._replace(loss=loss)


def _of_coefficients(given: Reading) -> Iterator[Reading]:
    yield given
    observations, fit, squared = given.observations, given.fit, given.loss == "squared"
    means, deviations = observations.spread.mean, observations.spread.deviation
    # Centring y as well leaves an intercept of 0, or none.
    centred = squared and abs(fit[0, -1]) <= 1e-6 * min(deviations[-1], abs(fit).max())

    def levelled(slopes: Array, at_means: float | Array) -> Array:
        return np.column_stack([slopes, at_means - slopes @ means[:-2]])

    if given.intercept and not fit[:, -1].any():
        yield given.but("no intercept", intercept=False)
    if centred:
        restored = levelled(fit[:, :-1], means[-1])
        remark = f"the intercept left out, as for centred data (it is {restored[0, -1]:.6g})"
        yield given.but(remark, restored, intercept=True)
    for divisor, name in ((observations.n, "n"), (max(observations.n - 1, 1), "n − 1")):
        scales = deviations * np.sqrt(observations.n / divisor)
        slopes = fit[:, :-1] / np.where(scales[:-2] > 0, scales[:-2], 1)
        remark = f"the coefficients left in scaled units (those of standardised columns, by {name})"
        level = means[-1] if centred else fit[:, -1]
        if centred or given.intercept:
            yield given.but(remark, levelled(slopes, level), intercept=True, scaled=True)
        uncentred = np.column_stack([slopes, fit[:, -1]])
        yield given.but(f"{remark}, not centred", uncentred, scaled=True)
        if centred:
            both = levelled(slopes * scales[-1], level)
            yield given.but(f"{remark}, y included", both, intercept=True, scaled=True)


def _in_other_units(claimed: Reading, exact: Array) -> Iterator[Reading]:
    """Where a coefficient is off by about a common factor, or the intercept by a common origin."""
    observations, fit = claimed.observations, claimed.fit[0]

    def recoded(columns: Mask, how: str, factor: float, shift: float) -> Reading:
        change = partial(_recode, np.where(columns, factor, 1), np.where(columns, shift, 0))
        names = observations.rows.names or [f"x{j}" for j in range(observations.p)]
        remark = f"{', '.join(np.array(names)[columns])} {how}"
        changed = Observations(
            MappedRows(observations.rows, change, observations.p), observations.offset
        )
        return claimed._replace(observations=changed).but(remark)

    for how, factor in _UNITS.items():
        ratios = (exact / fit / factor)[:-1]
        if (columns := (ratios > 1 / 5) & (ratios < 5)).any():
            yield recoded(columns, how, factor, 0)
    for origin, days in _DAYS_BEFORE_1970.items():
        if (columns := abs((exact[-1] - fit[-1]) / fit[:-1] / days - 1) < 1e-3).sum() == 1:
            yield recoded(columns, f"counted in days from {origin}", 1, days)


def _recode(factors: Array, shifts: Array, chunk: Chunk) -> Chunk:
    return chunk[0] * factors + shifts, chunk[1], chunk[2]


def _unweighted(observations: Observations) -> Observations:
    rows = observations.rows
    if isinstance(rows, ArrayRows):
        return Observations(ArrayRows(rows.X, rows.y), observations.offset)
    return Observations(MappedRows(rows, _drop_weights, observations.p), observations.offset)


def _drop_weights(chunk: Chunk) -> Chunk:
    return chunk[0], chunk[1], None
