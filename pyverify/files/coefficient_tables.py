"""Coefficients in a table, with their names down a column or along a row, or with none."""

import re
import statistics
from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa

from pyverify.errors import InputError
from pyverify.files import layout
from pyverify.files.coding import is_intercept
from pyverify.files.coefficient_json import Pairs, value_heading
from pyverify.files.columns import NumberColumn
from pyverify.files.layout import Record
from pyverify.files.names import tidy
from pyverify.files.numerals import DecimalMark, count_numbers, is_number
from pyverify.files.tables import ReadOptions

IsName = Callable[[str], bool]


def from_text(text: str, is_name: IsName, decimal: str | None) -> Pairs:
    # R prints glmnet's coefficients below this line, with a dot for each 0.
    text, is_sparse = re.subn(r"(?m)^\d+ x \d+ sparse Matrix of class .*$", "", text)
    if is_sparse:
        text = re.sub(r"(?m) \. *$", " 0", text)
    separator = layout.ALIGNED if is_sparse else _find_separator(text)
    lines = separator.normalise(text).split("\n")
    split = list(layout.split_records(lines, separator))
    if sum(taken for _, taken in split) < len(lines):
        raise InputError(f'row {len(split) + 1} opens a quote (") and does not close it')
    records = [record for record, _ in split]
    if separator.spaces:
        records = _unwrapped(list(map(_with_whole_name, records)))
    safe = separator.character == "," or separator.spaces
    mark = decimal or DecimalMark(separator.usual_decimal, usual_is_safe=safe)
    return from_records(records, is_name, mark)


def _find_separator(text: str) -> layout.Separator:
    lines = text.split("\n")[: layout.SAMPLE_ROWS]
    bare = [line for line in lines if line[:1] not in "#"]
    if len(bare) > 1 and all(is_number(line) and '"' not in line for line in bare):
        return layout.Separator("\t")  # one number a line, perhaps with a decimal comma
    return layout.find_separator("\n".join(lines))


def _with_whole_name(record: Record) -> Record:
    """Between spaces, the words before a row's first number are one name."""
    first = next((at for at, cell in enumerate(record) if is_number(cell)), 0)
    is_remark = record[0].startswith("# ") or record[0].endswith(":")
    return record if first < 2 or is_remark else [" ".join(record[:first]), *record[first:]]


def _unwrapped(records: list[Record]) -> list[Record]:
    """R prints a long vector as a line of names above a line of values, again and again."""
    filled = [record for record in records if not layout.is_blank(record)]
    names, values = filled[::2], filled[1::2]
    if len(filled) < 4 or len(filled) % 2 or any(map(count_numbers, names)):
        return records
    if any(count_numbers(line) < len(line) for line in values):
        return records
    return [[cell for line in lines for cell in line] for lines in (names, values)]


def _table_alone(records: list[Record], is_name: IsName) -> list[Record]:
    """Less the comments, blank rows and footnotes; every row is made as wide as the widest."""
    rows = [r for r in records if count_numbers(r) and not r[0].startswith("# ")]
    width = statistics.mode(map(len, rows)) if rows else 0
    footnotes = layout.count_footnotes(records, width, None)
    for at in range(len(records) - footnotes, len(records)):
        if rows and records[at] and is_name(records[at][0]) and len(records[at]) < width:
            footnotes = len(records) - at - 1  # a name that lacks its value
    table = [r for r in records[: len(records) - footnotes] if not layout.is_blank(r)]
    comments = [r for r in table if r[0].lstrip().startswith("#") and not is_name(r[0])]
    comments += [r for r in table if r[0].startswith("# ") and not count_numbers(r[1:])]
    table = [list(map(tidy, record)) for record in table if record not in comments]
    if all(count_numbers(record) == len(record) for record in table) and len(table) == 1:
        # numpy.savetxt writes its header as a comment.
        headers = [r for r in comments if len(r) == width and any(map(is_name, r))]
        table[:0] = [[tidy(cell.lstrip("#")) for cell in record] for record in headers[-1:]]
    for at, record in enumerate(table):
        if len(record) >= width and count_numbers(record):
            break
        if len(record) == width - 1 and table[at + 1 :] and table[at + 1][-1]:
            table[at] = ["", *record]  # R's write.table puts no heading above the row labels
    width = max(map(len, table), default=0)
    return [record + [""] * (width - len(record)) for record in table]


def from_records(records: list[Record], is_name: IsName, mark: str | DecimalMark) -> Pairs:
    def mentions(line: Sequence[str]) -> int:
        return sum(bool(cell) and is_name(cell) for cell in line)

    records = _table_alone(records, is_name)
    columns = [list(column) for column in zip(*records, strict=True)]
    if max(map(mentions, records), default=0) > max(map(mentions, columns), default=0):
        records, columns = columns, records  # the names run along a row
    labels: list[str] = max(
        reversed(columns), key=lambda line: (mentions(line), -count_numbers(line)), default=[]
    )
    # Numbers before the names are an index, unless there are no others.
    place = next((at for at, column in enumerate(columns) if column is labels), 0)
    before, after = (
        list(filter(count_numbers, s)) for s in (columns[:place], columns[place + 1 :])
    )
    numeric = after or before
    if not mentions(labels) or not numeric:
        cells = _unnamed(records)
        return [(None, value) for value in _numbers([""] * len(cells), cells, mark)]

    def has_value(at: int) -> bool:
        # Not a title or a heading; pandas labels a nameless vector 0, and R labels it 1.
        numerals = [column[at] for column in numeric if is_number(column[at])]
        below_heading = at > 0 and any(column[at - 1] for column in numeric)
        return bool(numerals) and (
            bool(labels[at]) or below_heading or numerals[0] not in ("0", "1")
        )

    def is_heading(at: int) -> bool:
        if is_intercept(labels[at]):
            return False  # or one with a bad value would be lost, and the model have none
        words = (column[at] for column in numeric)
        return labels[at] in labels[at + 1 :] or all(
            word[:1].isalpha() and word != "NA" for word in words
        )

    first = next(
        (
            at
            for at in range(len(labels))
            if has_value(at) or (mentions([labels[at]]) and not is_heading(at))
        ),
        0,
    )
    values = numeric[value_heading([column[first - 1] if first else "" for column in numeric])]
    rows = [
        (a, b) for a, b in zip(labels[first:], values[first:], strict=True) if mentions([a]) or b
    ]
    names = [name for name, _ in rows]
    return list(zip(names, _numbers(names, [cell for _, cell in rows], mark), strict=True))


def _unnamed(records: list[Record]) -> list[str]:
    """One row or column of numbers, perhaps below a heading and beside an index."""
    rows = [record for record in records if count_numbers(record) == len(record)]
    if rows and len(rows) >= len(records) - 1 and rows[-1] is records[-1]:
        if len(rows) == 1:
            return rows[0]
        counts = ([str(at + start) for at in range(len(rows))] for start in (0, 1))
        if len(rows[0]) == 1 or (len(rows[0]) == 2 and [row[0] for row in rows] in counts):
            return [row[-1] for row in rows]
    return []


def _numbers(names: Sequence[str], texts: Sequence[str], mark: str | DecimalMark) -> list[float]:
    cells, rows = pa.array(texts, pa.string()), np.arange(1, len(texts) + 1)
    if isinstance(mark, DecimalMark):
        mark.observe(["coefficients"], cells, rows)
        mark = mark.decide()[0]
    column = NumberColumn("", ReadOptions(), mark, is_feature=False)
    column.kind = "number"
    values = column.read(cells, rows)
    if fault := column.fault:
        which = repr(names[fault.row - 1]) if fault.row else "one feature"
        raise InputError(f"the coefficient of {which}: {fault.problem}")
    return list(map(float, values))
