"""Delimited text of any size. Arrow cuts the regular blocks, and Python the few that are not.

A reader that finds the layout itself would not spare the rules for rows and cells: DuckDB's read 5
of 15 everyday files rightly, and took more time and memory than Arrow.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from pyverify.data import Indices
from pyverify.errors import InputError
from pyverify.files import layout
from pyverify.files.layout import SAMPLE_ROWS, Record, is_blank, is_comment
from pyverify.files.numerals import count_numbers, is_number, matches
from pyverify.files.tables import Batch, ReadOptions, TypedByHand
from pyverify.files.text import line_blocks
from pyverify.limits import MAX_LINE_BYTES

_SAMPLE_BYTES = 2**20


def _first_lines(path: Path) -> list[str]:
    """Any comments at the top, however many, and enough lines after them to show the layout."""
    lines: list[str] = []
    count = size = 0
    for block, _ in line_blocks(path):
        for line in block.decode().split("\n")[:-1]:
            lines.append(line)
            if count or (line.strip() and not line.startswith("#")):
                count, size = count + 1, size + len(line)
            if count >= SAMPLE_ROWS or (size > _SAMPLE_BYTES and count >= 10):
                return lines
    return lines


class DelimitedTable(TypedByHand):
    def __init__(self, path: Path, target: str, options: ReadOptions) -> None:
        self.path: Path = path
        self.options = options
        text = "\n".join(_first_lines(path))
        self._separator = separator = layout.find_separator(text, target)
        self.usual_decimal = separator.usual_decimal
        self.usual_decimal_is_safe = separator.character == "," or separator.spaces
        lines = separator.normalise(text).split("\n")
        split = list(layout.split_records(lines, separator))
        records = [record for record, _ in split]
        if all(map(is_blank, records)) and text.strip():
            raise _open_quote(len(records) + 1)
        names, self._rows_above, self._notes = layout.find_header(records, target, options.header)
        self._lines_above = sum(taken for _, taken in split[: self._rows_above])
        below = records[self._rows_above :]
        rows = [r for r in below if count_numbers(r[:40]) and not r[0].startswith("#")]
        if rows and all(len(row) == len(names) + 1 for row in rows[:-1] or rows):
            quoted = lines[self._lines_above].startswith('"')
            if not any(row[-1].strip() for row in rows):
                names = [*names, ""]  # a delimiter ends each row
            elif self._starts_with_labels(rows, quoted):
                names = ["", *names]  # as R's write.table heads its row labels
        self._set_columns(names, target, rows or below)
        first_cells = [row[0] for row in rows if row[0].strip() not in options.missing_words]
        self._starts_with_numbers = 0 < len(first_cells) == count_numbers(first_cells)
        self._short_rows: list[int] = []
        self._comments = 0

    def _starts_with_labels(self, rows: Sequence[Record], quoted: bool) -> bool:
        labels = [row[0].strip() for row in rows]
        if len(set(labels)) < len(labels):
            return False
        if quoted or not count_numbers(labels):
            return True
        if not all(map(str.isdecimal, labels)):
            return False
        # Between commas, the extra cell could be half of a number with a decimal comma.
        counting = (np.diff(list(map(float, labels))) == 1).all() and float(labels[0]) <= 1
        return bool(counting and len(labels) >= 5) or self._separator.character != ","

    def notes(self) -> list[str]:
        notes = self._notes + self._remarks
        if self._comments:
            notes.append(f"Left out comment lines: {self._comments:,}.")
        if self._short_rows:
            notes.append(
                f"Rows with fewer fields than the header ({len(self._short_rows):,}, from row "
                f"{self._short_rows[0]}) were taken to lack their last values."
            )
        return notes

    def batches(
        self, numeric: Sequence[int], textual: Sequence[int], mark: str | None
    ) -> Iterator[Batch]:
        self._remarks, self._short_rows, self._comments = [], [], 0
        wanted = list(dict.fromkeys([*numeric, *textual]))
        # Dates such as 20200131 would pass for numbers.
        converted = set(numeric) if mark and not self.options.date_format else set()
        row, to_skip, unfinished = self._rows_above + 1, self._lines_above, b""
        for block, done in line_blocks(self.path):
            if to_skip:
                *skipped, block = block.split(b"\n", to_skip)
                to_skip -= len(skipped)
            if self._separator.gap:
                block = self._separator.normalise(block.decode()).encode()
            block, unfinished = unfinished + block, b""
            if not block:
                continue
            columns = self._cut_regular(block, wanted, converted, mark) if done < 1 else None
            if columns is None and converted and done < 1:
                columns = self._cut_regular(block, wanted, set(), mark)
                if columns is not None:
                    converted = {at for at in converted if self._is_plain(columns[at], mark)}
            if columns is not None:
                count = len(columns[wanted[0]])
                yield Batch(np.arange(row, row + count), columns, done)
            else:
                records, unfinished = self._split(block, row, last=done == 1)
                count = len(records)
                numbers, columns = self._as_columns(records, row, wanted, last=done == 1)
                if converted and mark == ".":
                    columns |= _as_floats({at: columns[at] for at in converted})
                yield Batch(numbers, columns, done)
            row += count

    def _is_plain(self, cells: pa.Array, mark: str | None) -> bool:
        plain = pc.match_substring_regex(cells, rf"^ *-?\d{{0,15}}([{mark}]\d*)?([eE][-+]?\d+)? *$")
        missing = pc.is_in(cells, pa.array(self.options.missing_words))
        return bool(pc.all(pc.or_(plain, missing)).as_py())

    def _cut_regular(
        self, block: bytes, wanted: Sequence[int], converted: set[int], mark: str | None
    ) -> dict[int, pa.Array] | None:
        """None unless each line is one full row, with plain numerals in the converted columns."""
        if b"#" in block and (block.startswith(b"#") or b"\n#" in block):
            return None
        quoted = b'"' in block
        types = {str(at): pa.float64() if at in converted else pa.string() for at in wanted}
        try:
            table = pa.csv.read_csv(
                pa.BufferReader(block + b"\n" if quoted else block),
                pa.csv.ReadOptions(
                    column_names=list(map(str, range(len(self.names)))),
                    block_size=max(2**20, 2**11 * len(self.names)),
                ),
                pa.csv.ParseOptions(
                    delimiter=self._separator.character,
                    newlines_in_values=quoted,
                    ignore_empty_lines=False,
                ),
                pa.csv.ConvertOptions(
                    column_types=types,
                    include_columns=list(types),
                    null_values=list(self.options.missing_words),
                    decimal_point=mark or ".",
                ),
            )
        except pa.ArrowInvalid:
            return None
        if quoted:  # a quote that runs past the end of its line swallows the next, or the added one
            if len(table) != block.count(b"\n") + 1:
                return None
            table = table[:-1]
        columns = {
            at: pa.concat_arrays(c.chunks) for at, c in zip(wanted, table.columns, strict=True)
        }
        if _has_long_integers([columns[at] for at in converted]):
            return None
        return None if _may_have_blank_rows(list(columns.values())) else columns

    def _split(self, block: bytes, first_row: int, *, last: bool) -> tuple[list[Record], bytes]:
        """The block's whole records, and the start of one that goes on in the next block."""
        lines, width = block.decode().split("\n")[:-1], len(self.names)
        records: list[Record] = []
        at = 0
        for record, taken in layout.split_records(lines, self._separator):
            if taken > 1:
                own = (line.split(self._separator.character) for line in lines[at : at + taken])
                if sum(len(cells) >= width and any(map(is_number, cells)) for cells in own) > 1:
                    raise _open_quote(first_row + len(records))
            if self._is_comment(lines[at], record, first_row + len(records)):
                record, self._comments = [], self._comments + 1
            if 1 < len(record) < width and "".join(lines[at : at + taken]).count('"') % 2:
                raise _open_quote(first_row + len(records))
            records.append(record)
            at += taken
        unfinished = "".join(line + "\n" for line in lines[at:]).encode()
        if unfinished and (last or len(unfinished) > MAX_LINE_BYTES):
            raise _open_quote(first_row + len(records))
        return records, unfinished

    def _is_comment(self, line: str, record: Record, row: int) -> bool:
        """A whole row after # was commented out if the first column holds numbers."""
        if not line.startswith("#") or line.startswith("#N/A"):
            return False
        if not record[0].startswith("# ") and record[0].endswith(("!", "?")):
            return False  # a spreadsheet's error, such as #DIV/0!
        if self._starts_with_numbers:
            return True
        at = self._target_at
        is_row = len(record) == len(self.names) and at is not None and is_number(record[at])
        if is_row and line.startswith("# "):
            raise InputError(
                f"row {row} may be a comment, or a row whose first cell is {record[0][:60]!r}. "
                "Delete the line, or put that cell in quotes"
            )
        return is_comment(record, len(self.names))

    def _as_columns(
        self, records: list[Record], first_row: int, wanted: Sequence[int], *, last: bool
    ) -> tuple[Indices, dict[int, pa.Array]]:
        """The numbers of the records that are rows of data, and their cells."""
        if last:
            records = self._without_footnotes(records, first_row)
        width, numbers, rows = len(self.names), [], []
        named = max((at for at, name in enumerate(self.names) if name), default=0) + 1
        for number, record in enumerate(records, first_row):
            if is_blank(record):
                continue
            # In aligned columns, nothing shows which value a short row lacks.
            shifted = self._separator.gap and max(wanted) < len(record) < named
            if shifted or not is_blank(record[width:]):
                between = "spaces" if self._separator.spaces else repr(self._separator.character)
                start = self._separator.character.join(record)[:60]
                raise InputError(
                    f"row {number} has {len(record)} fields separated by {between}, but the table "
                    f"has {width} columns. It starts {start!r}"
                )
            if len(record) < named:
                self._short_rows.append(number)
            numbers.append(number)
            rows.append(record + [""] * (width - len(record)))
        cells, count = pa.array([row[at] for at in wanted for row in rows], pa.string()), len(rows)
        columns = {at: cells.slice(place * count, count) for place, at in enumerate(wanted)}
        return np.array(numbers, dtype=np.intp), columns


def _as_floats(columns: dict[int, pa.Array]) -> dict[int, pa.Array]:
    """All the columns or none, converted in one call, which saves time in a wide file."""
    try:
        floats = pc.cast(pa.concat_arrays(list(columns.values())), pa.float64())
    except pa.ArrowInvalid:
        return {}
    if _has_long_integers([floats]):
        return {}
    count = len(floats) // len(columns)
    return {at: floats.slice(place * count, count) for place, at in enumerate(columns)}


def _has_long_integers(columns: Sequence[pa.Array]) -> bool:
    """Whether some may have been rounded. They stay text, so that this can be checked."""
    if not columns:
        return False
    values = pa.concat_arrays(columns).to_numpy(zero_copy_only=False)
    return bool(max(np.fmax.reduce(values, initial=0), -np.fmin.reduce(values, initial=0)) >= 2**53)


def _may_have_blank_rows(columns: Sequence[pa.Array]) -> bool:
    blank = np.ones(len(columns[0]), dtype=bool)
    for column in columns:
        is_text = column.type == pa.string()
        blank &= matches(column, r"^\s*$") if is_text else np.asarray(column.is_null())
        if not blank.any():
            return False
    return True


def _open_quote(row: int) -> InputError:
    return InputError(
        f'row {row} opens a quote (") and does not close it, so the rows below would be read as '
        "part of that cell. Close the quote or remove it"
    )
