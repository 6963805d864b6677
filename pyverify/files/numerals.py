"""Reads numbers from text, with a decimal point or a decimal comma, and never guesses which."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pyverify.data import Array
from pyverify.files.names import PADDING

MISSING = pa.array(["", "na", "n/a", "#n/a", "nan", "null", "none"])
_SPACERS = " '\u00a0\u202f\u2019"
_OTHER_MARK = {".": ",", ",": "."}


class CellError(Exception):
    """The cell at `position` is no number, or is `ambiguous` between the two decimal marks."""

    def __init__(self, position: int, *, ambiguous: bool) -> None:
        self.position, self.ambiguous = position, ambiguous


def numeral_pattern(mark: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:[{_OTHER_MARK[mark]}{_SPACERS}]\d{{3}})+"
    return rf"^[-+−]?(?:(?:\d+|{grouped})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?$"


def to_numbers(cells: pa.ChunkedArray, decimal: str | None, usual: str = ".") -> Array:
    """The nearest float to each cell, and NaN where it is missing.

    Without `decimal`, the cells show their mark. Where they do not, as when all are like 1,234,
    it is `usual` for this kind of file, provided no cell holds the other mark.
    """
    if (decimal or usual) == ".":
        try:
            return np.asarray(pc.cast(cells, pa.float64()))
        except pa.ArrowInvalid:
            pass  # not all plain numerals: take the slower road, which also finds the cell at fault
    cells = pc.utf8_trim(cells, PADDING)
    cells = pc.if_else(pc.is_in(pc.utf8_lower(cells), MISSING), None, cells)
    readable = {
        mark: np.asarray(pc.match_substring_regex(cells, numeral_pattern(mark)).fill_null(True))
        for mark in _OTHER_MARK
    }
    _refuse(~(readable["."] | readable[","]), ambiguous=False)
    if decimal is None:
        decimal = max((usual, _OTHER_MARK[usual]), key=lambda mark: readable[mark].sum())
        if all(mask.all() for mask in readable.values()):
            holds_other = pc.match_substring(cells, _OTHER_MARK[usual]).fill_null(False)
            _refuse(np.asarray(holds_other), ambiguous=True)
    _refuse(~readable[decimal], ambiguous=True)
    cells = pc.replace_substring_regex(cells, f"[{_OTHER_MARK[decimal]}{_SPACERS}]", "")
    cells = pc.replace_substring(pc.replace_substring(cells, ",", "."), "−", "-")
    return np.asarray(pc.cast(cells, pa.float64()))


def _refuse(faulty: "np.typing.NDArray[np.bool_]", *, ambiguous: bool) -> None:
    if faulty.any():
        raise CellError(int(faulty.argmax()), ambiguous=ambiguous)
