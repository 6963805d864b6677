"""Parquet and .npy files of any size, whose columns have types of their own."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet
from numpy.lib import format as npy

from pyverify.errors import InputError
from pyverify.files import tables
from pyverify.files.columns import is_text
from pyverify.files.tables import Batch, ReadOptions, Table


class ParquetTable(Table):
    n_rows: int

    def __init__(self, path: Path, options: ReadOptions) -> None:
        # Buffered reads keep memory small however large the writer made its row groups.
        self._file = pa.parquet.ParquetFile(path, buffer_size=2**16, pre_buffer=False)
        schema = self._file.schema_arrow
        self._fields = schema.names
        self.path, self.options, self.n_rows = path, options, self._file.metadata.num_rows
        self._set_names(self._fields, (schema.pandas_metadata or {}).get("index_columns", []))
        self.text_columns = [at for at, field in enumerate(schema) if is_text(field.type)]

    def batches(
        self, numeric: Sequence[int], textual: Sequence[int], mark: str | None
    ) -> Iterator[Batch]:
        fields = {at: self._fields[at] for at in (*numeric, *textual)}
        if twice := [name for name in fields.values() if self._fields.count(name) > 1]:
            raise InputError(f"several columns are named {twice[0]!r}; rename them")
        step, end = max(1, tables.BATCH_VALUES // len(fields)), 0
        for batch in self._file.iter_batches(step, columns=list(fields.values())):
            start, end = end, end + len(batch)
            columns = {at: batch[field] for at, field in fields.items()}
            yield Batch(np.arange(start, end) + 1, columns, end / self.n_rows)


class NpyTable(Table):
    """A matrix, whose columns are named 0, 1, ..., or an array of records.

    It is read rather than mapped, so that it may be larger than a cap on address space.
    """

    n_rows: int

    def __init__(self, path: Path, options: ReadOptions) -> None:
        with path.open("rb") as file:
            version = npy.read_magic(file)
            read = npy.read_array_header_1_0 if version == (1, 0) else npy.read_array_header_2_0
            shape, self._by_column, self._dtype = read(file, max_header_size=2**22)
            self._start = file.tell()
        self._fields = self._dtype.names
        kinds = [self._dtype[field].kind for field in self._fields or ()]
        if self._fields:
            is_table = len(shape) == 1 and set(kinds) <= set("biufUSM")
        else:
            is_table = len(shape) == 2 and self._dtype.kind in "biuf"
        if not is_table:
            raise InputError(
                f"it holds {self._dtype} in the shape {shape}, not a table of real numbers"
            )
        if path.stat().st_size < self._start + math.prod(shape) * self._dtype.itemsize:
            raise InputError(f"it is cut short of its shape, {shape}")
        self.path, self.options, self.n_rows = path, options, shape[0]
        names = list(map(str, self._fields or range(shape[-1])))
        if version >= (3, 0):  # its header is in UTF-8, but NumPy's public reader takes Latin-1
            names = [name.encode("latin-1").decode() for name in names]
        self._set_names(names)
        self.text_columns = [at for at, kind in enumerate(kinds) if kind in "US"]

    def _read(self, first: int, count: int) -> Any:
        offset = self._start + first * self._dtype.itemsize
        return np.fromfile(self.path, self._dtype, count, offset=offset)

    def _rows(self, start: int, count: int) -> Any:
        width = len(self.names)
        if self._fields:
            return self._read(start, count)
        if self._by_column:
            return np.array([self._read(at * self.n_rows + start, count) for at in range(width)]).T
        return self._read(start * width, count * width).reshape(count, width)

    def batches(
        self, numeric: Sequence[int], textual: Sequence[int], mark: str | None
    ) -> Iterator[Batch]:
        step = max(1, tables.BATCH_VALUES // len(self.names))
        fits_float64 = self._dtype.itemsize <= (8 if self._dtype.kind == "f" else 4)
        at_once = fits_float64 and not self._fields and not self.options.missing
        for start in range(0, self.n_rows, step):
            part = self._rows(start, min(step, self.n_rows - start))
            end = start + len(part)
            columns = {
                at: part[self._fields[at]] if self._fields else part[:, at]
                for at in (textual if at_once else (*numeric, *textual))
            }
            numbers = np.asarray(part.take(numeric, axis=1), np.float64) if at_once else None
            yield Batch(np.arange(start, end) + 1, columns, end / self.n_rows, numbers)
