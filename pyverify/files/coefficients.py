"""Reads coefficients that other tools saved, and the data as that model had them."""

import dataclasses
import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pyverify.data import Array, as_floats
from pyverify.errors import InputError
from pyverify.files.coding import Coding, Feature, is_intercept, reference_levels
from pyverify.files.coefficient_json import Pairs, from_json
from pyverify.files.coefficient_tables import IsName, from_records, from_text
from pyverify.files.dataset import Dataset, Progress
from pyverify.files.formats import PARQUET, WORKBOOKS, ending_of
from pyverify.files.names import listing
from pyverify.files.numerals import DecimalMark
from pyverify.files.roles import Places, Roles
from pyverify.files.tables import Table, reading
from pyverify.files.text import read_text
from pyverify.limits import MAX_COEFFICIENT_BYTES


@dataclass(frozen=True)
class Coefficients:
    coef: Array
    intercept: float | None
    """None if the file has none."""


def read_model(
    table: Table, roles: Roles, path: Path, progress: Progress = lambda task, done: None
) -> tuple[Dataset, Coefficients]:
    """The data and the coefficients in `path`, whose names say which columns are factors.

    The file must give one value for each feature, less at most one level of each factor.
    """
    with reading(table.path):
        places = Places(table, roles)
    coding = Coding([table.names[at] for at in (*places.features, *places.labels)])
    with reading(path):
        pairs = _read_pairs(path, coding, table.options.decimal)
        if not pairs:
            raise InputError(f"it names none of the features {listing(coding.columns)}")
    numbers, factors = coding.roles([label for label, _ in pairs if label is not None])
    roles = dataclasses.replace(
        roles, keep=[*roles.keep, *numbers], encode=[*roles.encode, *factors]
    )
    data = Dataset(table, roles, progress)
    with reading(path):
        values = _by_feature(pairs, coding, data)
        intercept = values.pop(None, None)
        references = reference_levels(filter(None, values), data.levels)
        used = [f for f in data.features if f.level is None or references.get(f.column) != f.level]
        if absent := [feature.name for feature in used if feature not in values]:
            raise InputError(
                f"it has no coefficient for {listing(absent)}; if the model leaves a column out, "
                "say so with --ignore or --features"
            )
        data.use_features(used)
    data.notes += [
        f"Column {column!r} is a factor whose reference level is {level!r}."
        for column, level in references.items()
    ]
    return data, Coefficients(np.array([values[feature] for feature in used]), intercept)


def _read_pairs(path: Path, coding: Coding, decimal: str | None) -> Pairs:
    @functools.cache
    def is_name(label: str) -> bool:
        return bool(label) and (is_intercept(label) or bool(coding.readings(label)))

    ending = ending_of(path)
    if ending == ".npy":
        array = np.load(path, mmap_mode="r").squeeze()
        if array.dtype.names and not array.ndim:
            return [(name, float(as_floats(array[name], name))) for name in array.dtype.names]
        if array.ndim > 1:
            raise InputError(f"it should hold one vector, but has the shape {array.shape}")
        return [(None, value) for value in as_floats(array, "it").ravel().tolist()]
    if ending in (*WORKBOOKS, *PARQUET):
        mark = decimal or DecimalMark(".", usual_is_safe=False)
        return from_records(_typed_records(path, ending, is_name), is_name, mark)
    text = read_text(path, MAX_COEFFICIENT_BYTES)
    if text.lstrip().startswith(("{", "[")):
        return from_json(text)
    return from_text(text, is_name, decimal)


def _typed_records(path: Path, ending: str, is_name: IsName) -> list[list[str]]:
    from pyarrow import parquet

    from pyverify.files.workbooks import as_numeral, read_sheet

    if ending in WORKBOOKS:
        cells, _ = read_sheet(path, None, is_name, "the features' names")
    else:
        table = parquet.read_table(path)
        cells = [table.column_names, *(list(row.values()) for row in table.to_pylist())]
    return [list(map(as_numeral, row)) for row in cells]


def _by_feature(pairs: Pairs, coding: Coding, data: Dataset) -> dict[Feature | None, float]:
    named = [(label, value) for label, value in pairs if label is not None]
    unnamed = [value for label, value in pairs if label is None]
    features = coding.features([label for label, _ in named], data.levels)
    values = dict(zip(features, (value for _, value in named), strict=True))
    if unnamed:
        _require_one_each(unnamed, data.names, alone=not any(features))
        values |= dict(zip(data.features, unnamed, strict=True))
        data.notes.append("The coefficients have no names, so they follow the columns' order.")
    for feature, value in values.items():
        if not math.isfinite(value):
            name = "the intercept" if feature is None else repr(feature.name)
            raise InputError(f"the coefficient of {name} is missing or not finite")
    return values


def _require_one_each(values: Sequence[float], names: Sequence[str], *, alone: bool) -> None:
    if not alone:
        raise InputError("only some of its values have names")
    if len(values) != len(names):
        hint = "; name them, to show which is the intercept" * (len(values) == len(names) + 1)
        raise InputError(f"it lists {len(values)} unnamed values for {len(names)} features{hint}")
