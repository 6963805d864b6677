"""Records how a certificate's data were read from a file, and reads a file in that way again."""

from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from pyverify.certificates import data_digest
from pyverify.certificates.description import Description, Setting
from pyverify.certificates.observations import Observations
from pyverify.certificates.verdict import Statement
from pyverify.errors import InputError
from pyverify.files.coding import Feature
from pyverify.files.dataset import Dataset
from pyverify.files.formats import open_table
from pyverify.files.names import listing
from pyverify.files.roles import Roles
from pyverify.files.tables import ReadOptions


def describe(data: Dataset, reading: Mapping[str, Setting]) -> Description:
    """`reading` has the fields of `ReadOptions`, and `totals`."""
    encoding = {f.name: (f.column, f.level) for f in data.features if f.level is not None}
    given = {key: value for key, value in reading.items() if value not in (None, ())}
    return Description(data.names, data.target, data.weights, encoding, data.dropped_rows, given)


def difference(
    path: Path, statement: Statement, description: Description, target: str | None
) -> str | None:
    """Why the certificate is not about this file, or None if it is."""
    if description.rescaled:
        raise InputError("the certificate is about rescaled columns, which no file of yours holds")
    if not (target := target or description.target):
        raise InputError("the certificate does not name its target, so give --target")
    reading: dict[str, Any] = dict(description.reading)
    options = ReadOptions(
        **{f.name: reading[f.name] for f in fields(ReadOptions) if f.name in reading}
    )
    table = open_table(path, target, options)
    names = description.names[: -1 if description.ones else None]
    features = [Feature(*description.encoding.get(name, (name, None))) for name in names]
    columns = list(dict.fromkeys(feature.column for feature in features))
    needed = [*columns, *filter(None, (description.target and target, description.weights))]
    if missing := [name for name in needed if name not in table.names]:
        return f"it has no column {listing(missing)}"
    roles = Roles(
        target,
        features=columns,
        encode=list(dict.fromkeys(f.column for f in features if f.level is not None)),
        weights=description.weights,
        drop_missing=bool(description.dropped_rows) or not description.target,
        totals=reading.get("totals"),
    )
    data = Dataset(table, roles)
    if features:
        data.use_features(features)
    if description.dropped_rows:
        used = ~np.isin(data.row_numbers(), description.dropped_rows)
        if not used.any():
            return "it has none of the rows that were used"
        data = data.subset(used)
    rows = Observations(data).with_ones().rows if description.ones else data
    if (rows.n_rows, rows.n_columns) != (statement.n_rows, len(statement.coef)):
        shape = f"{statement.n_rows:,} × {len(statement.coef):,}"
        return f"it gives {rows.n_rows:,} × {rows.n_columns:,} values, not {shape}"
    if data_digest(rows, None) != statement.data_sha256:
        return "its values, or the order of its rows, are not those in the certificate"
    return None
