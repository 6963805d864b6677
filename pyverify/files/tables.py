"""What every kind of file is read as: named columns, a batch of rows at a time."""

import lzma
import re
import zipfile
import zlib
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from gzip import BadGzipFile
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from pyverify.data import Array
from pyverify.errors import InputError
from pyverify.files.layout import Record, count_footnotes, is_blank, place_of
from pyverify.files.names import tidy
from pyverify.files.numerals import MISSING, is_number

BATCH_VALUES = 2**21
# What R, readr and pandas call row labels that were written to a file and read again.
_ROW_LABELS = re.compile(r"Unnamed: 0(\.\d+)*|__index_level_\d+__|\.\.\.1|(?i:row[._ ]?names)")


@dataclass(frozen=True)
class ReadOptions:
    """What the user says about a file that leaves something in doubt."""

    sheet: str | None = None
    header: bool | None = None
    decimal: str | None = None
    date_format: str | None = None
    missing: Sequence[str] = ()
    not_missing: Sequence[str] = ()

    @property
    def missing_words(self) -> frozenset[str]:
        return MISSING.union(self.missing).difference(self.not_missing) | {""}


class Batch(NamedTuple):
    row_numbers: Any
    """As a spreadsheet shows them, from 1 at the top of the file."""
    columns: Mapping[int, Any]
    """Arrow or NumPy arrays, of text or of the file's own types."""
    done: float
    """The fraction of the file that has been read."""
    numbers: Array | None = None
    """The numeric columns side by side, in place of `columns`, if the file has them so."""


class Table(ABC):
    path: Path | str
    options: ReadOptions
    names: list[str]
    n_rows: int | None = None
    """If it is known before the rows are read."""
    row_labels: Sequence[int] = ()
    """Columns that hold another tool's row labels, and are no features unless asked for."""
    margins: Sequence[int] = ()
    """Columns with no name and, in the first rows, no values."""
    text_columns: Sequence[int] = ()
    usual_decimal = "."
    usual_decimal_is_safe = False
    slow_to_read = False

    @abstractmethod
    def batches(
        self, numeric: Sequence[int], textual: Sequence[int], mark: str | None
    ) -> Iterator[Batch]:
        """Given the decimal `mark`, a table may itself convert numeric columns that are text."""

    def notes(self) -> list[str]:
        """What was left out or assumed, once every batch has been read."""
        return []

    def _set_names(self, names: Sequence[str], index: Collection[str] = ()) -> None:
        self.names = list(map(tidy, names))
        self.row_labels = [
            at
            for at, name in enumerate(names)
            if name in index or _ROW_LABELS.fullmatch(tidy(name))
        ]


class TypedByHand(Table):
    """Delimited text or a worksheet: people add titles, margins and remarks to these."""

    slow_to_read = True

    def _set_columns(self, names: Sequence[str], target: str, sample: Sequence[Record]) -> None:
        self._set_names(names)
        self._target_at = place_of(target, self.names)
        self._remarks: list[str] = []
        padded = (record + [""] * (len(names) - len(record)) for record in sample)
        columns = list(zip(*padded, strict=False))[: len(names)] or [()] * len(names)
        self.margins = [at for at, c in enumerate(columns) if not self.names[at] and is_blank(c)]
        inside = [at for at in range(len(names)) if at not in self.margins]
        if inside and not self.names[inside[0]]:
            self.row_labels = [inside[0], *self.row_labels]
        self.text_columns = [
            at
            for at in inside
            if at == inside[0]
            or not all(cell.strip() in MISSING or is_number(cell) for cell in columns[at][:5])
        ]

    def _without_footnotes(self, records: list[Record], first_row: int) -> list[Record]:
        end = len(records) - count_footnotes(records, len(self.names), self._target_at)
        for at in range(end, len(records)):
            if not is_blank(records[at]):
                text = tidy(" ".join(records[at]))[:60]
                self._remarks.append(f"Left out the text from row {first_row + at} on: {text!r}.")
                break
        return records[:end]


@contextmanager
def reading(path: Path | str) -> Iterator[None]:
    """Puts the file's name on whatever goes wrong with it."""
    try:
        yield
    except (EOFError, BadGzipFile, zipfile.BadZipFile, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"{path}: it cannot be unpacked: {error}") from error
    except (ValueError, OSError, NotImplementedError, pa.ArrowException) as error:
        raise InputError(f"{path}: {error}") from error
