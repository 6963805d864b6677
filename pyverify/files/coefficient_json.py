"""Coefficients in JSON, in the shapes that pandas, jsonlite and hand-written exports give them."""

import json
import re
from collections.abc import Sequence
from typing import Any

from pyverify.data import as_floats
from pyverify.errors import InputError
from pyverify.files.coding import is_intercept, letters
from pyverify.files.names import listing

VALUE_HEADINGS = {"coef", "coefs", "coefficient", "coefficients", "estimate", "params", "beta"}
_OTHER_VALUE_HEADINGS = {"estimates", "betas", "weights", "values", "value", "data"}
_NUMBER = re.compile(r"-?\d+(\.\d+)?([eE][-+]?\d+)?")

Pairs = list[tuple[str | None, float]]
"""Each coefficient's name, if it has one, and its value."""


def value_heading(headings: Sequence[str]) -> int:
    if len(headings) == 1:
        return 0
    for known in (VALUE_HEADINGS, _OTHER_VALUE_HEADINGS):
        named = [at for at, heading in enumerate(headings) if letters(heading) in known]
        if len(named) == 1:
            return named[0]
        if named:
            break
    raise InputError(
        "it should have one column of coefficients, or one named 'coef'; "
        f"it has {listing(headings) or 'none'}"
    )


def from_json(text: str) -> Pairs:
    try:
        return _from_document(json.loads(text, object_pairs_hook=_without_repeats))
    except RecursionError:
        raise InputError("it is nested too deeply to be a list of coefficients") from None


def _without_repeats(members: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in members:
        if key in found:
            raise InputError(f"{key!r} is given twice")
        found[key] = value
    return found


def _unboxed(value: Any) -> Any:
    """jsonlite writes a number as [1.5], and scikit-learn may hold one row of coefficients."""
    return value[0] if isinstance(value, list) and len(value) == 1 else value


def _names_in(value: Any) -> list[str] | None:
    """The text in a list, or in a column as pandas writes it."""
    items = list(value.values()) if isinstance(value, dict) else value
    is_text = isinstance(items, list) and items and all(isinstance(item, str) for item in items)
    return items if is_text else None


def _is_one_coefficient(key: str, value: Any) -> bool:
    is_vector = isinstance(value, list) and letters(key) in VALUE_HEADINGS
    return not is_vector and not isinstance(_unboxed(value), dict | list | str)


def _from_document(document: Any) -> Pairs:
    match document:
        case [dict() as row] if not any(isinstance(value, str) for value in row.values()):
            document = row
        case [[_, *_] as row] if not isinstance(row[0], str):
            return _from_list(row)
        case list():
            return _from_list(document)
    if all(_is_one_coefficient(key, value) for key, value in document.items()):
        return [(name, _number(name, value)) for name, value in document.items()]
    name_lists = {
        key: names
        for key, value in document.items()
        if letters(key) not in VALUE_HEADINGS and (names := _names_in(value))
    }
    nested = [
        key
        for key, value in document.items()
        if isinstance(value, dict | list) and key not in name_lists and not is_intercept(key)
    ]
    if not nested:
        return [(name, _number(name, value)) for name, value in document.items()]
    values = document[nested[value_heading(nested)]]
    pairs = _from_document(values)
    if not isinstance(values, dict):
        pairs = _named(pairs, name_lists) if pairs and pairs[0][0] is None else pairs
    elif columns := [
        k for k in name_lists if isinstance(document[k], dict) and set(document[k]) == set(values)
    ]:
        pairs = _named(pairs, {key: [document[key][row] for row in values] for key in columns})
    if _unboxed(document.get("fit_intercept", True)):
        pairs += [
            ("(Intercept)", _number(key, value))
            for key, value in document.items()
            if (is_intercept(key) or letters(key) in ("a0", "bias")) and value is not None
        ]
    return pairs


def _named(pairs: Pairs, name_lists: dict[str, list[str]]) -> Pairs:
    """Values take their names from the one list of text that is as long."""
    fitting = {key: names for key, names in name_lists.items() if len(names) == len(pairs)}
    if len(set(map(tuple, fitting.values()))) > 1:
        raise InputError(f"any of {listing(list(fitting))} could name the coefficients; keep one")
    for names in fitting.values():
        return [(name, value) for name, (_, value) in zip(names, pairs, strict=True)]
    for key, names in name_lists.items():
        if len(names) > 1 and any(word in key.lower() for word in ("name", "feature", "column")):
            raise InputError(f"it has {len(pairs)} coefficients, but {len(names)} names in {key!r}")
    return pairs


def _from_list(entries: list[Any]) -> Pairs:
    """Records or pairs that each have a name and a value, or bare numbers."""
    pairs: Pairs = []
    for place, entry in enumerate(entries, 1):
        match entry:
            case [str() as name, value]:
                pairs.append((name, _number(name, value)))
            case dict():
                labels = [value for value in entry.values() if isinstance(value, str)]
                if len(labels) != 1:
                    raise InputError(f"record {place} should have one name and a value")
                keys = [key for key, value in entry.items() if not isinstance(value, str)]
                pairs.append((labels[0], _number(labels[0], entry[keys[value_heading(keys)]])))
            case _:
                pairs.append((None, _number(f"number {place}", entry)))
    return pairs


def _number(name: str, value: object) -> float:
    value = _unboxed(value)
    if isinstance(value, str) and _NUMBER.fullmatch(value):
        return float(value)
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise InputError(f"the coefficient of {name!r} is {str(value)[:60]}, not a number")
    return value if isinstance(value, float) else float(as_floats(value, repr(name)))
