"""Cuts delimited text and workbooks into a header and columns of text."""

import csv
import io
import itertools
import re
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.csv
import python_calamine

from pyverify.errors import InputError
from pyverify.files.names import folded, listing
from pyverify.files.numerals import numeral_pattern

MAX_TEXT_BYTES = 500_000_000
MAX_WORKBOOK_BYTES = 100_000_000
SAMPLE_ROWS = 60
# Commas come last, so that in a tie they are decimal commas.
DELIMITERS = "\t;|,"
NUMERAL = re.compile(f"{numeral_pattern('.')}|{numeral_pattern(',')}")

Records = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Grid:
    """Rows are numbered as a spreadsheet shows them, from 1 at the top of the file."""

    header: Sequence[str]
    header_row: int
    columns: Sequence[pa.ChunkedArray]
    row_numbers: "np.typing.NDArray[np.int64]"
    usual_decimal: str


def _require_size(path: Path, limit: int) -> None:
    if path.stat().st_size > limit:
        raise InputError(
            f"this kind of file is read whole, up to {limit // 10**6} MB; "
            "save it as Parquet or .npy, which may have any size"
        )


def read_text(path: Path) -> str:
    _require_size(path, MAX_TEXT_BYTES)
    encodings = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
    match = charset_normalizer.from_path(path, cp_isolation=encodings, threshold=1).best()
    if match is None:
        raise InputError("it is not text in UTF-8, UTF-16 or Windows-1252")
    return str(match)


def split_records(text: str, delimiter: str, most: int | None = None) -> list[list[str]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
    try:
        return list(itertools.islice(reader, most))
    except csv.Error as error:
        raise InputError(f"line {reader.line_num} is malformed: {error}") from error


def _head(text: str) -> str:
    return "".join(line[0] for line in itertools.islice(re.finditer(".*\n?", text), SAMPLE_ROWS))


def count_numerals(record: Sequence[str]) -> int:
    return sum(bool(NUMERAL.match(cell.strip())) for cell in record)


def find_delimiter(text: str) -> str:
    """The one that cuts the top of the file into the most numbers."""
    lines = _head(text).splitlines()

    def merit(delimiter: str) -> tuple[int, int]:
        records = [line.replace('"', "").split(delimiter) for line in lines if delimiter in line]
        return sum(map(count_numerals, records)), len(records)

    return max(DELIMITERS, key=merit)


def usual_decimal(delimiter: str) -> str:
    return "," if delimiter == ";" else "."


def _find_header(records: Records, target: str) -> int:
    """Below any title: the full row above the numbers that names the target, or else the first."""
    filled = [sum(bool(cell.strip()) for cell in record) for record in records]
    if not any(filled):
        raise InputError("it is empty")
    width = statistics.median_high(filter(None, filled))
    full_rows = [at for at, count in enumerate(filled) if count > width / 2]
    for at in full_rows:
        if folded(target) in map(folded, records[at]):
            return at
        if count_numerals(records[at]) > width / 2:
            break
    return full_rows[0]


def read_delimited(path: Path, target: str) -> Grid:
    text = read_text(path)
    delimiter = find_delimiter(text)
    sample = split_records(_head(text), delimiter, SAMPLE_ROWS)
    header_row = _find_header(sample, target) + 1
    header = sample[header_row - 1]
    # A delimiter may end the header alone, or each row alone.
    widths = [len(record) for record in sample[header_row:] if len(record) > 1]
    width = statistics.mode(widths or [len(header)])
    if any(
        "".join(record[min(width, len(header)) :]).strip() for record in sample[header_row - 1 :]
    ):
        width = len(header)
    header = (header + [""] * width)[:width]

    passed_over: list[int] = []
    ragged: list[pa.csv.InvalidRow] = []

    def on_other_width(row: pa.csv.InvalidRow) -> str:
        if row.number > header_row and row.text.replace(delimiter, "").strip():
            ragged.append(row)
            return "error"
        passed_over.append(row.number)
        return "skip"

    labels = [str(at) for at in range(width)]
    try:
        table = pa.csv.read_csv(
            pa.BufferReader(text.encode()),
            pa.csv.ReadOptions(column_names=labels, use_threads=False, block_size=2**24),
            pa.csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=on_other_width,
            ),
            pa.csv.ConvertOptions(column_types=dict.fromkeys(labels, pa.string())),
        )
    except pa.ArrowInvalid as error:
        if not ragged:
            raise
        raise InputError(
            f"row {ragged[0].number} has {ragged[0].actual_columns} fields separated by "
            f"{delimiter!r}, but the header in row {header_row} has {width}. "
            f"It starts {ragged[0].text[:60]!r}"
        ) from error
    all_rows = np.arange(1, table.num_rows + len(passed_over) + 1)
    numbers = np.delete(all_rows, np.array(passed_over, dtype=int) - 1)
    start = int(np.searchsorted(numbers, header_row, side="right"))
    return Grid(
        header, header_row, table[start:].columns, numbers[start:], usual_decimal(delimiter)
    )


def read_workbook(path: Path, target: str, sheet: str | None, decimal: str | None) -> Grid:
    _require_size(path, MAX_WORKBOOK_BYTES)
    workbook = python_calamine.CalamineWorkbook.from_path(path)
    titles = [title for title in workbook.sheet_names if folded(title) == folded(sheet or title)]
    if not titles:
        raise InputError(f"--sheet: there is no {sheet!r} among {listing(workbook.sheet_names)}")

    def as_text(value: object) -> str:
        if isinstance(value, int | float):
            return repr(float(value)).removesuffix(".0").replace(".", decimal or ".")
        return str(value)

    def records(title: str, most: int | None = None) -> Records:
        rows = sheets[title].to_python(skip_empty_area=False, nrows=most)
        return [list(map(as_text, row)) for row in rows]

    sheets = {title: workbook.get_sheet_by_name(title, load_merged_cells=False) for title in titles}
    with_target = [
        title
        for title in titles
        if folded(target) in map(folded, itertools.chain(*records(title, SAMPLE_ROWS)))
    ]
    if len(with_target) > 1:
        raise InputError(f"sheets {listing(with_target)} have {target!r}; pick one with --sheet")
    rows = records((with_target or titles)[0])
    header_row = _find_header(rows[:SAMPLE_ROWS], target) + 1
    columns = [
        pa.chunked_array([column[header_row:]], pa.string()) for column in zip(*rows, strict=True)
    ]
    numbers = np.arange(header_row + 1, len(rows) + 1)
    return Grid(rows[header_row - 1], header_row, columns, numbers, ".")
