"""Finds the table in a file: what separates its cells, its header, and the remarks round it."""

import csv
import itertools
import re
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pyverify.errors import InputError
from pyverify.files.names import folded, uncommented
from pyverify.files.numerals import MISSING, count_numbers, is_number
from pyverify.limits import MAX_LINE_BYTES

SAMPLE_ROWS = 100
_SAMPLE_CELLS = 40
_FOOTNOTE = re.compile(r"[^\W\d][\w ]*:(\s|$)|[*†‡©]")

Record = list[str]


@dataclass(frozen=True)
class Separator:
    character: str
    gap: str | None = None
    """In aligned columns, the pattern of the space that stands for one `character`."""

    def normalise(self, text: str) -> str:
        if self.gap is None:
            return text
        return re.sub(self.gap, self.character, re.sub(r"(?m)^[ \t]+|[ \t]+$", "", text))

    @property
    def spaces(self) -> bool:
        return self.character == " " or self.gap is not None

    @property
    def usual_decimal(self) -> str:
        return "," if self.character == ";" else "."


ALIGNED = Separator(" ", gap=r"[ \t]+")
# The earlier one wins a tie, so commas between digits are decimal commas if they can be.
SEPARATORS = (
    *map(Separator, "\t;|,"),
    ALIGNED,
    Separator("\t", gap=r"[ \t]{2,}"),
    Separator(" "),
)


def is_comment(record: Sequence[str], width: int) -> bool:
    """A row of data may start with # too, as #N/A and #12 do, but not with # and a space."""
    first = record[0].lstrip() if record else ""
    if not first.startswith("#") or first.startswith("#N/A"):
        return False
    return first.startswith("# ") or len(record) <= width / 2 or not count_numbers(record[1:])


def is_blank(record: Sequence[str]) -> bool:
    return not any(map(str.strip, record))


def split_records(lines: Sequence[str], separator: Separator) -> Iterator[tuple[Record, int]]:
    """Each record, with how many lines it takes. Stops before a quote that is never closed."""
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_LINE_BYTES))
    delimiter, at = separator.character, 0
    while at < len(lines):
        line, taken = lines[at], 1
        if line.startswith("# "):
            record = line[2:].lstrip(" ").split(delimiter)
            record[0] = f"# {record[0]}"
        elif '"' in line:
            # The empty line at the end is taken only by a quote that is still open.
            onward = itertools.chain((lines[i] + "\n" for i in range(at, len(lines))), ["\n"])
            # Between spaces, as R's write.table has it, a backslash escapes a quote.
            escape = "\\" if delimiter == " " else None
            reader = csv.reader(
                onward, delimiter=delimiter, skipinitialspace=not escape, escapechar=escape
            )
            record, taken = next(reader), reader.line_num
            if at + taken > len(lines):
                return
        else:
            record = line.split(delimiter)
        at += taken
        yield record, taken


def _names(record: Sequence[str], target: str) -> list[int]:
    wanted = uncommented(target)
    return [at for at, cell in enumerate(record) if wanted and uncommented(cell) == wanted]


def _widths_of_data(records: Sequence[Record]) -> list[int]:
    return [
        len(record)
        for record in records
        if not record[0].startswith("# ")
        and count_numbers(record[:_SAMPLE_CELLS] + record[-_SAMPLE_CELLS:])
    ]


def find_separator(text: str, target: str = "") -> Separator:
    """The one that cuts out the target's name, then rows of one width, then the most numbers."""

    def merit(separator: Separator) -> tuple[bool, bool, bool, float, int]:
        lines = separator.normalise(text).split("\n")
        whole = [record for record, _ in split_records(lines, separator)]
        records = [record for record in whole if len(record) > 1]
        widths = _widths_of_data(records)
        width = statistics.mode(widths or [0])
        regular = widths.count(width) / max(1, len(widths), sum(map(bool, lines)) // 2)
        near = [r for r in records if not widths or width - 1 <= len(r) <= max(widths) + 1]
        named = any(_names(record, target) for record in near if target in folded(" ".join(record)))
        numbers = sum(count_numbers(record[:_SAMPLE_CELLS]) for record in whole)
        punctuated = regular >= 0.5 and not separator.spaces
        return named, regular >= 0.8, punctuated, regular, numbers

    target = uncommented(target)
    present = [s for s in SEPARATORS if (" " if s.gap else s.character) in text or s.gap]
    best = max(present, key=merit)
    if not merit(best)[0] and target and target in map(uncommented, text.split("\n")[:1]):
        return Separator("\t")  # one column, in which a comma or a space is part of the value
    single_spaces = best.character == " " and best.normalise(text) == text
    return Separator(" ") if single_spaces else best


class Header(NamedTuple):
    names: list[str]
    """One for each cell of a row; empty where the header gives none."""
    rows_above_data: int
    notes: list[str]


def find_header(records: Sequence[Record], target: str, has_header: bool | None) -> Header:
    """Below any title, the row above the numbers that names the target; or else the first."""
    filled = [sum(bool(cell.strip()) for cell in record) for record in records]
    if not any(filled):
        raise InputError("it is empty")
    width = statistics.mode(_widths_of_data(records) or [max(map(len, records))])
    plain = [at for at, r in enumerate(records) if filled[at] and not is_comment(r, width)]
    usual = statistics.median_high([filled[at] for at in plain] or [0])
    full = [at for at in plain if filled[at] > usual / 2] or [filled.index(max(filled))]
    numeric = (at for at in full if abs(len(records[at]) - width) <= 1)
    first_data = next((at for at in numeric if count_numbers(records[at]) > usual / 2), full[-1])

    def merit(at: int) -> tuple[bool, bool, bool, int]:
        below = next((records[row] for row in plain if row > at), [])
        heads_numbers = bool(count_numbers(below))
        fits = abs(len(records[at]) - width) <= 1 and filled[at] > usual / 2
        return fits, heads_numbers, at in plain, -at if at in plain else at

    naming = [at for at in range(first_data + 1) if _names(records[at], target)]
    commented = [at for at in range(first_data) if len(records[at]) == width and at not in plain]
    if not naming and full[0] == first_data and has_header is not False:
        naming = [at for at in commented if filled[at] == width and not target.isdigit()][-1:]
    row = max(naming, key=merit, default=full[0])
    if has_header is None:
        has_header = _is_header(records[row], target)
    if not has_header:
        note = f"There is no header, so the columns are named 0 to {width - 1}."
        start = next((at for at in full if count_numbers(records[at])), full[0])
        return Header(list(map(str, range(width))), start, [note])
    names = list(records[row])
    names[0] = re.sub(r"^# (?!of\b)", "", names[0])  # as numpy.savetxt writes a header
    return Header(names, row + 1, [])


def _is_header(record: Record, target: str) -> bool:
    """A row of numbers is data, unless it numbers the columns or the target is one of them."""
    cells = [cell.strip() for cell in record if cell.strip() not in MISSING]
    if count_numbers(cells) < len(cells):
        return True
    named = bool(_names(cells, target))
    if named and cells == list(map(str, range(len(cells)))):
        return True
    if named and target.isdecimal() and int(target) < len(record):
        raise InputError(
            f"its first row is all numbers, and {target} is one of them. Pass --header if that "
            "row names the columns, or --no-header to have them named 0, 1, …"
        )
    return named


def count_footnotes(records: Sequence[Record], width: int, target_at: int | None) -> int:
    """How many of the last records are text below the table, or blank."""
    count = 0
    for at in reversed(range(len(records))):
        cells = [cell.strip() for cell in records[at] if cell.strip()]
        if cells and not is_comment(records[at], width):
            if is_number(cells[0]) or MISSING.intersection(cells) - {"-", "–", "—"}:
                break
            set_apart = at > 0 and is_blank(records[at - 1])
            marked = bool(_FOOTNOTE.match(cells[0]))
            has_target = target_at is None or count_numbers(records[at][target_at:][:1])
            if not count_numbers(cells):
                remark = set_apart or marked or len(cells) == 1 or len(records[at]) != width
            elif has_target:
                remark = marked and (set_apart or len(records[at]) != width)
            else:
                remark = marked or set_apart or len(records[at]) > width
            if not remark:
                break
        count += 1
    return count


def place_of(target: str, names: Sequence[str]) -> int | None:
    return next((at for at, name in enumerate(names) if folded(name) == folded(target)), None)
