"""Dates and times as numbers, counted from the start of 1970 as R counts them."""

from contextlib import suppress
from datetime import UTC, datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pyverify.data import Array, as_floats
from pyverify.errors import InputError

DAY = 86_400
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
LOOKS_LIKE_A_DATE = (
    rf"(?i)^(?:\d{{4}}-\d\d$|\d{{1,4}}[-/]\d\d?[-/]\d{{1,4}}|\d\d?\.\d\d?\.(?:\d{{4}}|\d\d$)"
    rf"|\d\d?[- ]{_MONTH}[- ]\d\d|{_MONTH}[- ]\d\d?,? \d{{4}})"
)
# A year of two digits has no sure century or place, so it needs --date-format.
_DAYS = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y-%m", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y"),
    *("%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y"),
)
_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
_ISO = "ISO 8601"


def seconds_of(moments: pa.Array) -> Array:
    """Of Arrow's dates or timestamps; NaN where one is missing."""
    if pa.types.is_timestamp(moments.type) and moments.type.unit == "ns":
        ticks = np.asarray(pc.cast(moments.drop_null(), pa.int64()))
        as_floats(ticks[ticks % 1000 != 0], "in nanoseconds, it")
    micro = pc.cast(moments, pa.timestamp("us", getattr(moments.type, "tz", None)), safe=False)
    whole, part = np.divmod(np.asarray(pc.cast(micro, pa.int64()).fill_null(0)), 10**6)
    return np.where(np.asarray(moments.is_null()), np.nan, whole + part / 1e6)


def _parse_one(text: str, form: str) -> float:
    try:
        moment = datetime.fromisoformat(text) if form == _ISO else datetime.strptime(text, form)
    except ValueError:
        return np.nan
    if text.isdecimal() and form != _ISO and moment.strftime(form) != text:
        return np.nan  # strptime would read the number 200811 as 2008-01-01
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def parse_dates(cells: pa.Array, form: str) -> Array:
    """Seconds, and NaN for a cell that is missing or has another form."""
    if form == _ISO:
        for zone in (None, "UTC"):
            with suppress(pa.ArrowInvalid):
                return seconds_of(pc.cast(cells, pa.timestamp("us", zone)))
        for zone in (None, "UTC"):
            with suppress(pa.ArrowInvalid):
                return seconds_of(pc.cast(cells, pa.timestamp("ns", zone)))
    coded = cells.dictionary_encode()
    seconds = np.array([*(_parse_one(text, form) for text in coded.dictionary.to_pylist()), np.nan])
    return seconds.take(np.asarray(coded.indices.fill_null(-1)))


def find_forms(cells: pa.Array, usual: str | None) -> list[str]:
    """The `usual` form if it reads every cell, or else those that read the most, and all alike."""
    cells = pc.unique(cells.drop_null())
    some = cells[:5].to_pylist()
    forms = [
        form
        for form in (_ISO, *(day + time for day in _DAYS for time in _TIMES))
        if not all(np.isnan(_parse_one(text, form)) for text in some)
    ]
    if not forms or forms[0] == _ISO:
        return forms[:1]
    readings = {form: parse_dates(cells, form) for form in forms}
    unread = {form: np.isnan(seconds).sum() for form, seconds in readings.items()}
    if usual and unread.get(usual) == 0:
        return [usual]
    best = [form for form in forms if unread[form] == min(unread.values())]
    for form in best:
        if not np.array_equal(readings[form], readings[best[0]], equal_nan=True):
            raise InputError(
                f"the dates may have the day or the month first; say which with "
                f"--date-format '{best[0]}' or --date-format '{form}'"
            )
    return best
