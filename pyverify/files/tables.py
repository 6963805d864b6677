"""Each kind of file as named columns that are read a piece at a time."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet
import python_calamine
from numpy.lib import format as npy

from pyverify.data import Array
from pyverify.errors import InputError
from pyverify.files.grids import Grid, read_delimited, read_workbook
from pyverify.files.names import PADDING, tidy
from pyverify.files.numerals import CellError, to_numbers

PIECE_VALUES = 2**21
# What R and pandas leave above their row labels.
_ROW_LABELS = re.compile(r"|Unnamed: 0|__index_level_\d+__")


class Piece(NamedTuple):
    row_numbers: Any
    numbers: Array
    """One column for each numeric column asked for; NaN marks a missing value."""
    labels: Sequence[pa.Array]
    """One array of text for each other column asked for; null marks a missing value."""


class Table(ABC):
    path: Path
    names: list[str]
    n_rows: int
    row_labels: Sequence[int] = ()
    """Columns that hold another tool's row labels, and are no features unless asked for."""
    decimal: str | None = None
    in_memory = False

    @abstractmethod
    def pieces(self, numeric: Sequence[int], textual: Sequence[int]) -> Iterator[Piece]: ...

    def _parse(
        self, cells: pa.ChunkedArray, columns: Sequence[int], rows: Any, usual_decimal: str
    ) -> Array:
        """`cells` holds the columns one after another."""
        try:
            return to_numbers(cells, self.decimal, usual_decimal).reshape(len(columns), -1).T
        except CellError as error:
            column, row = divmod(error.position, len(rows))
            name, text = self.names[columns[column]], cells[error.position].as_py()[:60]
            problem = (
                "leaves the decimal mark in doubt. Use one mark throughout, and name it with "
                "--decimal point or --decimal comma."
                if error.ambiguous
                else "is not a number. Correct it, or for a feature use "
                f"--encode {name!r} to make indicators or --ignore {name!r} to leave it out."
            )
            raise InputError(f"row {rows[row]}, column {name!r}: {text!r} {problem}") from None


def _as_labels(column: Any) -> pa.Array:
    text = pc.utf8_trim(pc.utf8_normalize(pc.cast(column, pa.string()), "NFC"), PADDING)
    return pc.if_else(pc.is_in(text, pa.array(["", "NA", "nan"])), None, text)


class TextTable(Table):
    """Delimited text or a worksheet, less its empty rows and its empty, unnamed columns."""

    in_memory = True

    def __init__(self, path: Path, grid: Grid, decimal: str | None) -> None:
        cells = pc.utf8_trim(_end_to_end(grid.columns), PADDING)
        filled = np.asarray(pc.not_equal(cells, "")).reshape(len(grid.columns), -1)
        names = list(map(tidy, grid.header))
        kept = [at for at, name in enumerate(names) if name or filled[at].any()]
        rows = np.flatnonzero(filled.any(axis=0))
        self.path, self.decimal, self.n_rows = path, decimal, len(rows)
        self.names = [names[at] for at in kept]
        self.row_labels = [0] if _ROW_LABELS.fullmatch(self.names[0]) else []
        self._columns = [grid.columns[at] for at in kept]
        if len(rows) < len(grid.row_numbers):
            self._columns = [column.take(rows) for column in self._columns]
        self._row_numbers, self._usual_decimal = grid.row_numbers[rows], grid.usual_decimal

    def pieces(self, numeric: Sequence[int], textual: Sequence[int]) -> Iterator[Piece]:
        cells = _end_to_end([self._columns[at] for at in numeric])
        numbers = self._parse(cells, numeric, self._row_numbers, self._usual_decimal)
        yield Piece(self._row_numbers, numbers, [_as_labels(self._columns[at]) for at in textual])


def _end_to_end(columns: Sequence[pa.ChunkedArray]) -> pa.ChunkedArray:
    return pa.chunked_array([chunk for column in columns for chunk in column.chunks], pa.string())


class ParquetTable(Table):
    def __init__(self, path: Path, decimal: str | None) -> None:
        # Buffered reads keep memory small however large the writer made its row groups.
        self._file = pa.parquet.ParquetFile(path, buffer_size=2**16, pre_buffer=False)
        self._fields = self._file.schema_arrow.names
        self.path, self.decimal, self.n_rows = path, decimal, self._file.metadata.num_rows
        self.names = list(map(tidy, self._fields))
        index = (self._file.schema_arrow.pandas_metadata or {}).get("index_columns", [])
        self.row_labels = [
            at
            for at, field in enumerate(self._fields)
            if field in index or _ROW_LABELS.fullmatch(field)
        ]

    def pieces(self, numeric: Sequence[int], textual: Sequence[int]) -> Iterator[Piece]:
        fields = [self._fields[at] for at in (*numeric, *textual)]
        start = 1
        for batch in self._file.iter_batches(max(1, PIECE_VALUES // len(fields)), columns=fields):
            rows = np.arange(start, start + len(batch))
            start += len(batch)
            numbers = np.empty((len(batch), len(numeric)), order="F")
            for place, at in enumerate(numeric):
                numbers[:, place] = self._numbers(batch[self._fields[at]], at, rows)
            yield Piece(rows, numbers, [_as_labels(batch[self._fields[at]]) for at in textual])

    def _numbers(self, column: pa.Array, at: int, rows: Any) -> Any:
        kind = column.type
        if pa.types.is_floating(kind) or pa.types.is_integer(kind) or pa.types.is_boolean(kind):
            return pc.cast(column, pa.float64(), safe=False).to_numpy(zero_copy_only=False)
        if pa.types.is_nested(kind):
            raise InputError(f"column {self.names[at]!r} holds {kind}; leave it out with --ignore")
        return self._parse(pa.chunked_array([pc.cast(column, pa.string())]), [at], rows, ".")[:, 0]


class NpyTable(Table):
    """A matrix, whose columns are named 0, 1, ..., or an array of records.

    It is read rather than mapped, so that it may be larger than a cap on address space.
    """

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            version = npy.read_magic(file)
            read = npy.read_array_header_1_0 if version == (1, 0) else npy.read_array_header_2_0
            shape, self._by_column, self._dtype = read(file)
            self._start = file.tell()
        self._fields = self._dtype.names
        kinds = [self._dtype[field] for field in self._fields or ()] or [self._dtype]
        if len(shape) != (1 if self._fields else 2) or any(k.kind not in "biuf" for k in kinds):
            raise InputError(
                f"it holds {self._dtype} in the shape {shape}, not a table of real numbers"
            )
        if path.stat().st_size < self._start + math.prod(shape) * self._dtype.itemsize:
            raise InputError(f"it is cut short of its shape, {shape}")
        self.path, self.n_rows = path, shape[0]
        self.names = [tidy(str(name)) for name in self._fields or range(shape[-1])]

    def _read(self, first: int, count: int) -> Any:
        offset = self._start + first * self._dtype.itemsize
        return np.fromfile(self.path, self._dtype, count, offset=offset)

    def _rows(self, start: int, count: int) -> Any:
        width = len(self.names)
        if self._fields:
            records = self._read(start, count)
            return np.column_stack([records[field] for field in self._fields])
        if self._by_column:
            return np.array([self._read(at * self.n_rows + start, count) for at in range(width)]).T
        return self._read(start * width, count * width).reshape(count, width)

    def pieces(self, numeric: Sequence[int], textual: Sequence[int]) -> Iterator[Piece]:
        step = max(1, PIECE_VALUES // len(self.names))
        for start in range(0, self.n_rows, step):
            part = self._rows(start, min(step, self.n_rows - start))
            rows = np.arange(start + 1, start + len(part) + 1)
            numbers = np.asarray(part.take(numeric, axis=1), dtype=np.float64)
            yield Piece(rows, numbers, [_as_labels(pa.array(part[:, at])) for at in textual])


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Puts the file's name on whatever goes wrong with it."""
    try:
        yield
    except (ValueError, pa.ArrowException, python_calamine.CalamineError) as error:
        raise InputError(f"{path}: {error}") from error


def open_table(
    path: Path, target: str, *, sheet: str | None = None, decimal: str | None = None
) -> Table:
    """`target` is a name that the header has; it tells the header from a title above it."""
    suffix = path.suffix.lower()
    with reading(path):
        if suffix in (".parquet", ".pq"):
            return ParquetTable(path, decimal)
        if suffix == ".npy":
            return NpyTable(path)
        if suffix in (".xlsx", ".xlsm", ".xls", ".ods"):
            return TextTable(path, read_workbook(path, target, sheet, decimal), decimal)
        return TextTable(path, read_delimited(path, target), decimal)
