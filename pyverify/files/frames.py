"""Data frames with categories, truth values and dates, as matrices of numbers."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from pyverify.data import Array
from pyverify.errors import InputError
from pyverify.files.coding import Coding, reference_levels
from pyverify.files.columns import is_text
from pyverify.files.dataset import Dataset
from pyverify.files.numerals import MISSING
from pyverify.files.roles import Roles
from pyverify.files.tables import Batch, ReadOptions, Table, reading


class ModelMatrix(NamedTuple):
    X: Array
    names: tuple[str, ...]
    """`column`, or `column=level` for an indicator."""
    intercept_at: int | None
    """The place of the intercept among the labels. X has no column for it."""
    references: dict[str, str]
    """For each factor that has a level with no indicator, that level."""
    notes: list[str]


class _FrameTable(Table):
    def __init__(self, frame: Any) -> None:
        # A frame marks its missing values itself, so no word stands for one.
        self.path, self.options = "X", ReadOptions(not_missing=[*MISSING, "None"])
        self._frame, self._labels = frame, list(getattr(frame, "column_names", frame.columns))
        self._set_names(list(map(str, self._labels)))
        self.n_rows = len(frame)

    def column(self, at: int) -> Any:
        column = self._frame[self._labels[at]]
        if isinstance(getattr(column, "dtype", None), np.dtype) and column.dtype.kind in "biuf":
            return np.asarray(column)
        cells = pa.array(column, from_pandas=True)
        return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells

    def is_factor(self, at: int) -> bool:
        kind = getattr(self.column(at), "type", None)
        return kind is not None and (is_text(kind) or pa.types.is_dictionary(kind))

    def batches(
        self, numeric: Sequence[int], textual: Sequence[int], mark: str | None
    ) -> Iterator[Batch]:
        columns = {at: self.column(at) for at in (*numeric, *textual)}
        yield Batch(np.arange(len(self._frame)) + 1, columns, 1.0)


def model_matrix(frame: Any, labels: Sequence[str] | None = None) -> ModelMatrix:
    """A pandas or Arrow table as numbers, read as `pyverify certify` reads a file.

    With `labels`, the names of a model's coefficients, X has a column for each in that order.
    Without, it has each column of the frame, and an indicator for each level of a category.
    """
    table = _FrameTable(frame)
    coding = Coding(table.names)
    with reading(table.path):
        if labels is None:
            columns = table.names
            factors = [name for at, name in enumerate(columns) if table.is_factor(at)]
        else:
            columns, factors = coding.roles(labels)
            if not columns + factors:
                raise InputError("the coefficients name none of its columns")
    data = Dataset(table, Roles(None, features=columns or factors, encode=factors, totals="keep"))
    with reading(table.path):
        features = list(data.features) if labels is None else coding.features(labels, data.levels)
        data.use_features(list(filter(None, features)))
        references = reference_levels(data.features, data.levels)
    intercept_at = features.index(None) if None in features else None  # type: ignore[arg-type]
    return ModelMatrix(data.load().X, data.names, intercept_at, references, data.notes)
