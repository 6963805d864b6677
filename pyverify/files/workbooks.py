"""Excel and OpenDocument workbooks, which are read whole."""

from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from pyverify.errors import InputError
from pyverify.files.layout import SAMPLE_ROWS, Record, find_header, is_blank, is_comment
from pyverify.files.names import folded, listing
from pyverify.files.tables import Batch, ReadOptions, TypedByHand
from pyverify.limits import MAX_WORKBOOK_BYTES

Cells = list[list[Any]]


def as_text(value: Any) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return str(getattr(value, "value", value))  # an error such as #DIV/0! has its text there


def _may_be_rounded(value: float) -> bool:
    """A workbook gives every number as a float, also one that was written as a 64-bit integer."""
    return 2**53 <= abs(value) < 2**64


def as_numeral(value: Any) -> str:
    """A cell's text, in which a number has no decimal mark that could be taken for the other."""
    if type(value) is not float or not np.isfinite(value):
        return as_text(value)
    if _may_be_rounded(value):
        return str(int(Decimal(repr(value))))
    sign, digits, exponent = Decimal(as_text(value)).as_tuple()
    return "-" * sign + "".join(map(str, digits)) + (f"e{exponent}" if exponent else "")


def read_sheet(
    path: Path, sheet: str | None, is_wanted: Callable[[str], bool], wanted: str
) -> tuple[Cells, list[str]]:
    """The cells of the sheet named, or else of the visible one with a wanted name; and notes."""
    if path.stat().st_size > MAX_WORKBOOK_BYTES:
        raise InputError(
            f"a workbook is read whole, up to {MAX_WORKBOOK_BYTES // 10**6} MB; "
            "save it as CSV or Parquet, which may have any size"
        )
    try:
        workbook = CalamineWorkbook.from_path(path)
        about = [s for s in workbook.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        sheets = {
            s.name: workbook.get_sheet_by_name(s.name, load_merged_cells=False)
            for s in about
            if sheet is None or folded(s.name) == folded(sheet)
        }
    except CalamineError as error:
        raise InputError(f"it cannot be read as a workbook: {error}") from error
    if not sheets:
        raise InputError(f"--sheet: there is no {sheet!r} among {listing(workbook.sheet_names)}")

    def cells(title: str, most: int | None = None) -> Cells:
        return sheets[title].to_python(skip_empty_area=False, nrows=most, preserve_errors=True)

    hidden = {s.name for s in about if s.visible != SheetVisibleEnum.Visible and sheet is None}
    naming = [
        title
        for title in sheets
        if any(is_wanted(as_text(cell)) for row in cells(title, SAMPLE_ROWS) for cell in row)
    ]
    visible = [title for title in naming or sheets if title not in hidden]
    if not visible:
        titles = listing(naming or list(sheets))
        raise InputError(f"only hidden sheets have {wanted}: {titles}. Name one with --sheet")
    if naming and len(visible) > 1:
        raise InputError(f"sheets {listing(visible)} have {wanted}; pick one with --sheet")
    passed_over = [title for title in naming if title in hidden]
    note = f"Read the sheet {visible[0]!r}, not the hidden {listing(passed_over)}."
    return cells(visible[0]), [note] if passed_over else []


class WorkbookTable(TypedByHand):
    def __init__(self, path: Path, target: str, options: ReadOptions) -> None:
        self.path, self.options = path, options
        cells, self._notes = read_sheet(
            path, options.sheet, lambda text: folded(text) == folded(target), repr(target)
        )

        def records(rows: Cells) -> list[Record]:
            return [list(map(as_text, row)) for row in rows]

        names, start, notes = find_header(records(cells[:SAMPLE_ROWS]), target, options.header)
        self._notes += notes
        self._set_columns(names, target, records(cells[start:][:SAMPLE_ROWS]))
        tail = max(start, len(cells) - SAMPLE_ROWS)
        end = tail + len(self._without_footnotes(records(cells[tail:]), tail + 1))

        def is_data(row: list[Any]) -> bool:
            if isinstance(row[0], float):
                return True
            record = list(map(as_text, row))
            return not is_blank(record) and not (record[0][:2] == "# " and is_comment(record, 0))

        kept = [at for at in range(start, end) if is_data(cells[at])]
        self._rows, self._row_numbers = [cells[at] for at in kept], np.array(kept, dtype=int) + 1
        self.n_rows = len(kept)

    def notes(self) -> list[str]:
        return self._notes + self._remarks

    def batches(
        self, numeric: Sequence[int], textual: Sequence[int], mark: str | None
    ) -> Iterator[Batch]:
        columns = {at: pa.array([as_text(row[at]) for row in self._rows]) for at in textual}
        for at in numeric:
            values = [row[at] for row in self._rows]
            plain = all(type(value) is float and not _may_be_rounded(value) for value in values)
            as_they_are = plain and not self.options.missing
            columns[at] = pa.array(values if as_they_are else list(map(as_numeral, values)))
        yield Batch(self._row_numbers, columns, 1.0)
