"""Reads coefficients as R, pandas and JSON writers save them, and matches them by name."""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from pyverify.data import Array
from pyverify.errors import InputError
from pyverify.files import grids
from pyverify.files.names import folded, listing, tidy
from pyverify.files.numerals import CellError, to_numbers
from pyverify.files.tables import reading

# As `_letters` spells them. MASS::lm.ridge leaves the intercept's name empty.
INTERCEPT_NAMES = {"intercept", "const", "constant", "cons", ""}
VALUE_HEADINGS = {"coef", "coefs", "coefficient", "coefficients", "estimate", "params", "beta"}

Pairs = list[tuple[str, float]]


@dataclass(frozen=True)
class Coefficients:
    coef: Array
    intercept: float | None
    """None if the file has none."""


def read_coefficients(
    path: Path, names: Sequence[str], *, decimal: str | None = None
) -> Coefficients:
    """The file must give exactly one value for each of `names`, and at most an intercept more."""
    with reading(path):
        text = grids.read_text(path).strip("\r\n")
        if text.lstrip().startswith(("{", "[")):
            pairs = _from_json(json.loads(text, object_pairs_hook=_without_repeats), names)
        else:
            pairs = _from_delimited(text, names, decimal)
        return _match(pairs, names)


def _letters(name: str) -> str:
    """R turns `a b` into `a.b`; indicators are `sexmale` in R, `sex_male` in pandas."""
    return re.sub(r"[\W_]", "", folded(name))


def _without_repeats(members: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in members:
        if found.setdefault(key, value) is not value:
            raise InputError(f"{key!r} is given twice")
    return found


def _value_heading(headings: Sequence[str]) -> int:
    named = [at for at, heading in enumerate(headings) if _letters(heading) in VALUE_HEADINGS]
    if len(headings) != 1 and len(named) != 1:
        raise InputError(
            f"it should have one column of coefficients, or one named 'coef'; "
            f"it has {listing(headings) or 'none'}"
        )
    return named[0] if named else 0


def _from_json(document: Any, names: Sequence[str]) -> Pairs:
    match document:
        case [dict() as row] if not any(isinstance(value, str) for value in row.values()):
            document = row
        case list():
            return _from_json_list(document, names)
    nested = [key for key, value in document.items() if isinstance(value, dict | list)]
    if not nested:
        return [(name, _number(name, value)) for name, value in document.items()]
    pairs = _from_json(document[nested[_value_heading(nested)]], names)
    if document.get("fit_intercept", True):
        pairs += [
            ("(Intercept)", _number(key, value))
            for key, value in document.items()
            if _letters(key) in INTERCEPT_NAMES and value is not None
        ]
    return pairs


def _from_json_list(entries: list[Any], names: Sequence[str]) -> Pairs:
    """Records that each have a name and a value, or bare numbers in the columns' order."""
    if not all(isinstance(entry, dict) for entry in entries):
        if len(entries) != len(names):
            raise InputError(f"it lists {len(entries)} unnamed values for {len(names)} features")
        return [(name, _number(name, value)) for name, value in zip(names, entries, strict=True)]
    pairs = []
    for entry in entries:
        labels = [value for value in entry.values() if isinstance(value, str)]
        if len(labels) != 1:
            raise InputError(f"the record {entry} should have one name and a value")
        keys = [key for key, value in entry.items() if not isinstance(value, str)]
        pairs.append((labels[0], _number(labels[0], entry[keys[_value_heading(keys)]])))
    return pairs


def _number(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise InputError(f"the coefficient of {name!r} is {value!r}, not a number")
    return float(str(value))  # an integer too large for a float becomes infinite, and is refused


def _from_delimited(text: str, names: Sequence[str], decimal: str | None) -> Pairs:
    delimiter = grids.find_delimiter(text)
    records = [list(map(tidy, record)) for record in grids.split_records(text, delimiter)]
    records = [record for record in records if any(record)]
    known = {_letters(name) for name in names} | INTERCEPT_NAMES - {""}

    def mentions(line: Sequence[str]) -> int:
        return sum(_letters(cell) in known for cell in line)

    width = max(map(len, records), default=0)
    records = [record + [""] * (width - len(record)) for record in records]
    columns = [list(column) for column in zip(*records, strict=True)]
    if max(map(mentions, records), default=0) > max(map(mentions, columns), default=0):
        records, columns = columns, records  # the names run along a row
    if not any(map(mentions, columns)):
        raise InputError(f"it names none of the features {listing(names)}")
    labels = max(reversed(columns), key=mentions)

    # Numbers before the names are an index, unless there are no others.
    place = columns.index(labels)
    before, after = (
        list(filter(grids.count_numerals, side)) for side in (columns[:place], columns[place + 1 :])
    )
    numeric = after or before

    def has_value(at: int) -> bool:
        # Not a title or a heading; pandas labels a nameless vector 0, and R labels it 1.
        numerals = [column[at] for column in numeric if grids.NUMERAL.match(column[at])]
        below_heading = at > 0 and any(column[at - 1] for column in numeric)
        return bool(numerals) and (
            bool(labels[at]) or below_heading or numerals[0] not in ("0", "1")
        )

    first = next(at for at, label in enumerate(labels) if mentions([label]) or has_value(at))
    values = numeric[_value_heading([column[first - 1] if first else "" for column in numeric])]
    rows = [
        (a, b) for a, b in zip(labels[first:], values[first:], strict=True) if mentions([a]) or b
    ]
    try:
        cells = pa.chunked_array([[value for _, value in rows]], pa.string())
        numbers = to_numbers(cells, decimal, grids.usual_decimal(delimiter))
    except CellError as error:
        label, value = rows[error.position]
        problem = "whose decimal mark needs --decimal" if error.ambiguous else "not a number"
        raise InputError(f"the coefficient of {label!r} is {value!r}, {problem}") from None
    return [(label, float(number)) for (label, _), number in zip(rows, numbers, strict=True)]


def _match(pairs: Pairs, names: Sequence[str]) -> Coefficients:
    spellings = (tidy, folded, _letters)
    places: list[dict[str, list[int]]] = [{} for _ in spellings]
    for spelling, table in zip(spellings, places, strict=True):
        for at, name in enumerate(names):
            table.setdefault(spelling(name), []).append(at)

    values: dict[int | None, float] = {}
    for label, value in pairs:
        hits = (table.get(spell(label)) for spell, table in zip(spellings, places, strict=True))
        found = [] if label == "(Intercept)" else next(filter(None, hits), [])
        if len(found) > 1:
            raise InputError(f"{label!r} could be any of {listing([names[at] for at in found])}")
        if not found and _letters(label) not in INTERCEPT_NAMES:
            raise InputError(f"{label!r} is none of the features {listing(names)}")
        if not math.isfinite(value):
            raise InputError(f"the coefficient of {label!r} is missing or not finite")
        place = found[0] if found else None
        if place in values:
            raise InputError(f"{label!r} is given twice")
        values[place] = value
    if absent := [name for at, name in enumerate(names) if at not in values]:
        raise InputError(
            f"it has no coefficient for {listing(absent)}; if the model leaves a column out, "
            "say so with --ignore or --features"
        )
    return Coefficients(np.array([values[at] for at in range(len(names))]), values.get(None))
