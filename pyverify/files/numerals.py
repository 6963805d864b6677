"""Reads numbers from text, with a decimal point or a decimal comma, and never guesses which."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pyverify.data import Array
from pyverify.errors import InputError

Mask = NDArray[np.bool_]

MISSING = frozenset(
    ["", "NA", "N/A", "n/a", "N/a", "n.a.", "#N/A", "<NA>", "NaN", "nan", "NAN", "NaT"]
) | {"NULL", "null", "Null", "\\N", "?", ".", "-", "–", "—"}
"""In any column. Among numbers letter case does not matter, and None is missing too."""

CURRENCY = "[$€£¥₹₩₽₺₪]"
_SPACES = " \u00a0\u202f"
_GROUPERS = _SPACES + "'\u2019"
_OTHER_MARK = {".": ",", ",": "."}
_GAP = f"[{_SPACES}]*"
_CHOOSE = "name it with --decimal point or --decimal comma."


def _numeral(mark: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:[{_OTHER_MARK[mark]}{_GROUPERS}]\d{{3}})+"
    return rf"[-+−]?(?:(?:\d+|{grouped})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?"


_NUMBER = re.compile(
    rf"(?:[-+−(]?{CURRENCY}{_GAP})?(?:{_numeral('.')}|{_numeral(',')})\)?(?:{_GAP}(?:{CURRENCY}|%))?"
)


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell.strip(' \t\u00a0"')))


def count_numbers(cells: Sequence[str]) -> int:
    return sum(map(is_number, cells))


def matches(cells: pa.Array, pattern: str) -> Mask:
    return np.asarray(pc.match_substring_regex(cells, pattern).fill_null(False))


def without_units(cells: pa.Array) -> tuple[pa.Array, pa.Array | None]:
    """The cells less a currency or per cent sign, and that sign; None if no cell has one."""
    units = pc.struct_field(pc.extract_regex(cells, f"(?P<unit>{CURRENCY}|%)"), 0)
    if units.null_count == len(units):
        return cells, None
    for pattern, plain in (
        (rf"^(?:\({CURRENCY}|{CURRENCY}{_GAP}\(){_GAP}(.*)\)$", r"-\1"),  # an accountant's minus
        (rf"^([-+−]?){CURRENCY}{_GAP}", r"\1"),
        (rf"{_GAP}(?:{CURRENCY}|%)$", ""),
    ):
        cells = pc.replace_substring_regex(cells, pattern, plain, max_replacements=1)
    return cells, units


def readable(cells: pa.Array, mark: str) -> Mask:
    return matches(cells, f"^{_numeral(mark)}$")


def with_point(cells: pa.Array, mark: str) -> pa.Array:
    """Readable cells as a programming language writes them."""
    cells = pc.replace_substring_regex(cells, f"[{_OTHER_MARK[mark]}{_GROUPERS}]", "")
    return pc.replace_substring(pc.replace_substring(cells, ",", "."), "−", "-")


def hundredths(numerals: pa.Array) -> Array:
    """Moving the point rounds once, where dividing would round twice."""
    moved = [
        f"{digits}e{int(exponent or 0) - 2}"
        for digits, _, exponent in (text.lower().partition("e") for text in numerals.to_pylist())
    ]
    return np.array(moved, dtype=np.float64)


class DecimalMark:
    """Works out a file's decimal mark from the cells that it is shown.

    A cell such as 1.5 or 1.234,5 proves the mark. A cell such as 1,234 can be read both ways.
    """

    def __init__(self, usual: str, *, usual_is_safe: bool) -> None:
        """`usual` is the mark of most files of this kind, or of nearly all if it is safe."""
        self._usual, self._usual_is_safe = usual, usual_is_safe
        self._proofs = {".": 0, ",": 0}
        self._proved_columns: set[str] = set()
        self._ambiguous: dict[str, tuple[int, str]] = {}
        self._with_whole_numbers: set[str] = set()
        self._with_hundreds: set[str] = set()

    @property
    def proved(self) -> bool:
        return any(self._proofs.values())

    def observe(self, names: Sequence[str], cells: pa.Array, row_numbers: Any) -> None:
        """`cells` holds the named columns one after another."""
        numerals, units = without_units(cells)
        marked = matches(numerals, "[.,]")
        point, comma = readable(numerals, "."), readable(numerals, ",")
        if units is not None:
            comma = comma & ~matches(cells, r"^[-(]?[$£] *\d+,\d{3}\)?$")
        self._proofs["."] += int((point & ~comma).sum())
        self._proofs[","] += int((comma & ~point).sum())
        shape = len(names), len(row_numbers)
        proved = (point != comma).reshape(shape).any(axis=1)
        self._proved_columns.update(name for name, yes in zip(names, proved, strict=True) if yes)
        if proved.all():
            return
        ambiguous = (point & marked).reshape(shape)
        padded = ambiguous & matches(numerals, "0$").reshape(shape)
        whole = (point & ~marked & ~matches(numerals, "^-?0*$")).reshape(shape)
        hundreds = matches(numerals, r"^-?[1-9]\d\d+$").reshape(shape)
        for place in np.flatnonzero(~proved).tolist():
            name = names[place]
            if padded[place].any() or (name not in self._ambiguous and ambiguous[place].any()):
                at = int((padded if padded[place].any() else ambiguous)[place].argmax())
                self._ambiguous[name] = (
                    int(row_numbers[at]),
                    numerals[place * shape[1] + at].as_py(),
                )
            self._with_whole_numbers.update([name] if whole[place].any() else [])
            self._with_hundreds.update([name] if hundreds[place].any() else [])

    def decide(self) -> tuple[str, list[str]]:
        """The mark, and a note if it had to be assumed."""
        mark = max((self._usual, _OTHER_MARK[self._usual]), key=self._proofs.__getitem__)
        trusted, notes = self.proved or self._usual_is_safe, []
        for name, (row, text) in self._ambiguous.items():
            if name in self._proved_columns:
                continue
            # A format that wrote the last zero of 1.100 as a decimal would write 930 as 930.000.
            thousands = text.endswith("0") and name in self._with_hundreds
            if mark in text:
                in_doubt = thousands or (name in self._with_whole_numbers and not trusted)
            else:
                in_doubt = not (self.proved or thousands)
            if in_doubt:
                raise InputError(
                    f"row {row}, column {name!r}: {text!r} leaves the decimal mark in doubt; "
                    + _CHOOSE
                )
            if mark in text and not trusted:
                notes = [f"No number proves the decimal mark, so {text} was read as a decimal."]
        return mark, notes


def other_mark_problem(mark: str) -> str:
    return f"does not have the decimal mark {mark!r}. Use one mark throughout, and {_CHOOSE}"
