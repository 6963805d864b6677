"""A table's chosen columns as matrices of numbers, a few rows at a time."""

import tempfile
import weakref
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pyverify.data import Array
from pyverify.files.columns import Column, LevelColumn, NumberColumn, as_text, is_text, trimmed
from pyverify.files.numerals import DecimalMark, matches
from pyverify.files.tables import Batch, Table

MAX_KEPT_VALUES = 2**23
"""Data up to this size stay in memory."""
_ROWS_FOR_THE_MARK = 200
_CELLS_FOR_THE_MARK = 50_000
_CAPTION_COLUMNS = 3
_SUMMARY_WORD = (
    r"(?i)^(.{0,40} )?(sub-?)?(totals?|totale|totaal|totalt|(gesamt|zwischen)?summe|(ins)?gesamt)\b"
    r"|^(sum|somme|suma|all|overall|mean|average|avg|mittelwert|durchschnitt|moyenne|median"
    r"|min|max|minimum|maximum|count|sd|std|stdev|合计|总计|合計|итого|Σ|∑)[.:]?$"
)


class Piece(NamedTuple):
    row_numbers: Any
    values: Array
    """The numeric columns, then the others as the numbers of their levels. NaN is missing."""
    captions: dict[int, str]
    """By row number, a word such as Total that the row has in a cell."""
    done: float

    def take(self, rows: Any) -> "Piece":
        return self._replace(row_numbers=self.row_numbers[rows], values=self.values[rows])


def _holds_text(cells: Any) -> bool:
    return cells.dtype.kind in "US" if isinstance(cells, np.ndarray) else is_text(cells.type)


def find_decimal_mark(table: Table, numeric: Sequence[int]) -> tuple[str, list[str]]:
    """Reads on until the numbers prove the mark, which the first few usually do."""
    if table.options.decimal:
        return table.options.decimal, []
    if not table.slow_to_read:
        numeric = [at for at in numeric if at in table.text_columns]
    mark = DecimalMark(table.usual_decimal, usual_is_safe=table.usual_decimal_is_safe)
    rows = 0
    for batch in table.batches(numeric, [], None) if numeric else ():
        if text := {at: as_text(c) for at, c in batch.columns.items() if _holds_text(c)}:
            cells = trimmed(pa.concat_arrays(list(text.values())))
            mark.observe([table.names[at] for at in text], cells, batch.row_numbers)
        rows += len(batch.row_numbers)
        enough = rows >= _ROWS_FOR_THE_MARK or rows * len(numeric) >= _CELLS_FOR_THE_MARK
        if enough and (mark.proved or table.usual_decimal_is_safe):
            break
    return mark.decide()


class PieceReader:
    def __init__(
        self, table: Table, numeric: Sequence[int], textual: Sequence[int], features: Sequence[int]
    ) -> None:
        self._table, self._numeric, self._textual = table, numeric, textual
        self._mark, self._notes = find_decimal_mark(table, numeric)
        names, options, is_feature = table.names, table.options, set(features).__contains__
        self.numbers = {
            at: NumberColumn(names[at], options, self._mark, is_feature=is_feature(at))
            for at in numeric
        }
        self.levels = {at: LevelColumn(names[at], options) for at in textual}
        self.columns: dict[int, Column] = {**self.numbers, **self.levels}
        """By their places in the table, and in the order in which a piece has them."""

    def notes(self) -> list[str]:
        of_columns = (note for column in self.columns.values() for note in column.notes())
        return [*self._table.notes(), *self._notes, *of_columns]

    def pieces(self) -> Iterator[Piece]:
        captioned = self._table.text_columns[:_CAPTION_COLUMNS]
        textual = [*self._textual, *(at for at in captioned if at not in self.columns)]
        for batch in self._table.batches(self._numeric, textual, self._mark):
            if len(batch.row_numbers):
                yield self._convert(batch, captioned)

    def _convert(self, batch: Batch, captioned: Sequence[int]) -> Piece:
        rows, cells = batch.row_numbers, dict(batch.columns)
        captions: dict[int, str] = {}
        for at in reversed(captioned):
            if _holds_text(cells[at]):
                text = trimmed(cells[at])
                found = matches(text, _SUMMARY_WORD)
                captions |= dict(
                    zip(rows[found].tolist(), text.filter(found).to_pylist(), strict=True)
                )
                if at in self.numbers and found.any():
                    cells[at] = pc.if_else(found, None, text)
        if batch.numbers is not None and not self.levels:
            return Piece(rows, batch.numbers, captions, batch.done)
        values = np.empty((len(rows), len(self.columns)), order="F")
        for place, (at, column) in enumerate(self.columns.items()):
            ready = batch.numbers is not None and at in self.numbers
            values[:, place] = batch.numbers[:, place] if ready else column.read(cells[at], rows)  # type: ignore[index]
        return Piece(rows, values, captions, batch.done)


class PieceStore:
    """Keeps pieces for later passes: in memory while they are few, then in a temporary file."""

    def __init__(self, *, use_disk: bool) -> None:
        self._use_disk, self._size = use_disk, 0
        self._in_memory: list[Piece] = []
        self._on_disk: list[tuple[int, float]] = []
        self._file: Any = None
        self.complete = True

    def add(self, piece: Piece) -> None:
        self._size += piece.values.size
        if self._size <= MAX_KEPT_VALUES:
            self._in_memory.append(piece._replace(captions={}))
        elif self._use_disk:
            if self._file is None:
                self._file = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as we do)
                weakref.finalize(self, self._file.close)
            self._on_disk.append((self._file.tell(), piece.done))
            np.save(self._file, piece.row_numbers)
            np.save(self._file, piece.values)
        else:
            self._in_memory, self.complete = [], False

    def __iter__(self) -> Iterator[Piece]:
        yield from self._in_memory
        for offset, done in self._on_disk:
            self._file.seek(offset)
            yield Piece(np.load(self._file), np.load(self._file), {}, done)
