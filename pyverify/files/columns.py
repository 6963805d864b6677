"""Turns one column's cells into numbers or levels, batch after batch, and keeps its first fault."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pyverify.data import Array, as_floats
from pyverify.errors import InputError
from pyverify.files import dates, numerals
from pyverify.files.names import PADDING, shell_word
from pyverify.files.numerals import Mask, matches
from pyverify.files.tables import ReadOptions
from pyverify.limits import MAX_LEVELS

_TRUTH_VALUES = {"true": 1.0, "false": 0.0, "t": 1.0, "f": 0.0}
_SPREADSHEET_ERROR = r"^(#[A-Z/0_]+[!?]|#GETTING_DATA|Err:\d{3})$"
_NEARLY_A_NUMBER = r"^\W{0,2}\d[\d.,:/ ]*(\D{0,8}|[eEdD][-+]?\d+)$|^[A-Z]{3} ?\d[\d., ]*$"


def is_text(kind: pa.DataType) -> bool:
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return kind in (pa.string(), pa.large_string(), pa.string_view(), pa.binary())


def as_text(cells: Any) -> pa.Array:
    if isinstance(cells, np.ndarray):
        cells = pa.array(cells.astype(cells.dtype.newbyteorder("=")))
    return cells if cells.type == pa.string() else pc.cast(cells, pa.string())


def trimmed(cells: Any) -> pa.Array:
    return pc.utf8_trim(as_text(cells), PADDING)


@dataclass
class Fault:
    row: int
    problem: str
    count: int = 0


class Column:
    """A cell at fault is read as NaN, so that one pass finds the faults of every column."""

    def __init__(self, name: str, options: ReadOptions) -> None:
        self.name, self._options = name, options
        self.fault: Fault | None = None

    def read(self, cells: Any, row_numbers: Any) -> Array:
        try:
            return self._read(cells, row_numbers)
        except InputError as error:
            problem = str(error)
        except pa.ArrowException:
            problem = f"it holds {getattr(cells, 'type', None) or cells.dtype}, which is no number"
        self.fault = self.fault or Fault(0, f"{problem}.")
        return np.full(len(cells), np.nan)

    def _read(self, cells: Any, row_numbers: Any) -> Array:
        raise NotImplementedError

    def _refuse(self, faulty: Mask, cells: pa.Array, row_numbers: Any, problem: str) -> None:
        if faulty.any():
            at = int(faulty.argmax())
            text = cells[at].as_py()[:60]
            problem = problem.replace("{cell}", shell_word(text))
            self.fault = self.fault or Fault(int(row_numbers[at]), f"{text!r} {problem}")
            self.fault.count += int(faulty.sum())

    def _refuse_spreadsheet_errors(self, cells: pa.Array, row_numbers: Any) -> Mask:
        errors = matches(cells, _SPREADSHEET_ERROR)
        problem = "is a spreadsheet's error. Mend the formula, or pass --missing {cell}."
        self._refuse(errors, cells, row_numbers, problem)
        return errors

    def advice(self) -> str:
        """What to do about the fault, which may depend on the cells that came after it."""
        return ""

    def notes(self) -> list[str]:
        return []


class NumberColumn(Column):
    """Numbers, amounts, percentages, truth values or dates; but one of these throughout."""

    def __init__(self, name: str, options: ReadOptions, mark: str, *, is_feature: bool) -> None:
        super().__init__(name, options)
        self._mark, self._is_feature = mark, is_feature
        self._missing_numbers = [
            float(word)
            for word in options.missing
            if word.lstrip("-").replace(".", "", 1).isdecimal()
        ]
        self.kind: str | None = None
        """ "number", "truth value" or "date", once a value has been seen."""
        self._date_unit = ""
        self._date_form: str | None = None
        self._usual_date_form: str | None = None
        self._unit: str | None = None
        self._has_bare_numbers = False
        self._numeric_cells = self._other_cells = 0
        self._first_text = ""

    def follow(self, other: "NumberColumn") -> None:
        """Count dates as they were counted in this column of another file."""
        self._date_unit, self._usual_date_form = other._date_unit, other._date_form

    @property
    def measure(self) -> str:
        """What the numbers stand for, as far as two files must agree on it."""
        return "dates" if self.kind == "date" else "percentages" if self._unit == "%" else "numbers"

    def _read(self, cells: Any, row_numbers: Any) -> Array:
        values = self._convert(cells, row_numbers)
        if self._missing_numbers:
            return np.where(np.isin(values, self._missing_numbers), np.nan, values)
        return values

    def _convert(self, cells: Any, row_numbers: Any) -> Array:
        if isinstance(cells, np.ndarray):
            if cells.dtype.kind in "biuf":
                return self._exactly(cells, np.isfinite(cells))
            cells = pa.array(cells)
        if cells.type == pa.float64():
            return self._plain(cells.to_numpy(zero_copy_only=False))
        if pa.types.is_dictionary(cells.type):
            cells = cells.dictionary_decode()
        kind = cells.type
        if pa.types.is_floating(kind) or pa.types.is_null(kind):
            return self._plain(np.asarray(pc.cast(cells, pa.float64())))
        if pa.types.is_integer(kind) or pa.types.is_boolean(kind):
            filled = np.asarray(cells.fill_null(False if pa.types.is_boolean(kind) else 0))
            values = self._exactly(filled, np.ones(len(cells), bool))
            return np.where(np.asarray(cells.is_null()), np.nan, values)
        if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
            return self._in_date_units(dates.seconds_of(cells))
        if not is_text(kind) and not pa.types.is_decimal(kind):
            raise InputError(f"it holds {kind}; leave it out with --ignore {shell_word(self.name)}")
        return self._from_text(trimmed(cells), row_numbers, self._mark if is_text(kind) else ".")

    def _exactly(self, values: Any, finite: Mask) -> Array:
        with np.errstate(over="ignore"):
            floats: Array = values.astype(np.float64)
        floats[finite] = as_floats(values[finite], "it")
        return self._plain(floats)

    def _plain(self, values: Array) -> Array:
        if not self._has_bare_numbers and (np.abs(values) > 0).any():
            self._has_bare_numbers, self.kind = True, self.kind or "number"
        self._numeric_cells += len(values)
        if self.kind not in (None, "number") and not np.isnan(values).all():
            raise InputError(f"it has both numbers and {self.kind}s")
        if self._unit == "%" and self._has_bare_numbers:
            raise InputError("only some of its numbers have a per cent sign; give all or none one")
        return values

    def _from_text(self, cells: pa.Array, row_numbers: Any, mark: str) -> Array:
        if mark == "." and self.kind in (None, "number") and not self._options.date_format:
            with suppress(pa.ArrowInvalid):
                return self._plain(_nearest_floats(cells))
        words = {*map(str.lower, self._options.missing_words), "none"}
        words -= set(map(str.lower, filter(None, self._options.not_missing)))
        missing = pc.is_in(pc.utf8_lower(cells), pa.array(words))
        cells = pc.if_else(missing, None, cells)
        present = np.asarray(cells.is_valid())
        if not present.any():
            return np.full(len(cells), np.nan)
        self.kind = self.kind or self._find_kind(cells.drop_null())
        if self.kind == "date":
            values = self._in_date_units(dates.parse_dates(cells, self._find_date_form(cells)))
        elif self.kind == "truth value":
            places = pc.index_in(pc.utf8_lower(cells), pa.array(_TRUTH_VALUES)).fill_null(-1)
            values = np.array([*_TRUTH_VALUES.values(), np.nan])[np.asarray(places)]
        else:
            values = self._from_numerals(cells, row_numbers, mark)
        faulty = present & np.isnan(values)
        if faulty.any():
            errors = self._refuse_spreadsheet_errors(cells, row_numbers)
            if self.fault is None:
                self._first_text = cells[int(faulty.argmax())].as_py()[:60]
            self._refuse(faulty & ~errors, cells, row_numbers, f"is not a {self.kind}.")
            nearly = matches(cells, f"{_NEARLY_A_NUMBER}|{dates.LOOKS_LIKE_A_DATE[4:]}")
            self._other_cells += int((faulty & ~nearly).sum())
            self._numeric_cells += int((faulty & nearly).sum())
        self._numeric_cells += int((present & ~faulty).sum())
        return values

    def _find_kind(self, cells: pa.Array) -> str:
        if self._options.date_format:
            seconds = dates.parse_dates(cells[:20], self._options.date_format)
            if np.isfinite(seconds).mean() > 0.5:
                self._date_form = self._options.date_format
                return "date"
        if matches(cells, dates.LOOKS_LIKE_A_DATE).mean() > 0.5:
            return "date"
        spelled_out = matches(cells, "(?i)^(true|false)$").mean() > 0.5
        return "truth value" if spelled_out or matches(cells, "^[TF]$").all() else "number"

    def _find_date_form(self, cells: pa.Array) -> str:
        if self._date_form:
            return self._date_form
        forms = dates.find_forms(cells, self._usual_date_form)
        if not forms:
            raise InputError(
                f"give the form of dates such as {cells.drop_null()[0].as_py()!r} with "
                f"--date-format, as in '%d/%m/%y', or pass --ignore {shell_word(self.name)}"
            )
        if len(forms) == 1:  # dates such as 01/01/2020 leave it open for the later rows
            self._date_form = forms[0]
        return forms[0]

    def _from_numerals(self, cells: pa.Array, row_numbers: Any, mark: str) -> Array:
        text, units = numerals.without_units(cells)
        good = numerals.readable(text, mark)
        other_mark = ~good & numerals.readable(text, "," if mark == "." else ".")
        self._refuse(other_mark, cells, row_numbers, numerals.other_mark_problem(mark))
        text = numerals.with_point(pc.if_else(good, text, None), mark)
        values = _nearest_floats(text).copy()
        signed = good & np.asarray(units.is_valid()) if units is not None else good & False
        if units is not None and signed.any():
            self._unit = self._unit or units[int(signed.argmax())].as_py()
            others = signed & np.asarray(pc.not_equal(units, self._unit).fill_null(False))
            problem = f"is among values in {self._unit}. Use one unit throughout."
            self._refuse(others, cells, row_numbers, problem)
            if self._unit == "%":
                values[signed] = numerals.hundredths(text.filter(signed))
        self._numeric_cells -= int((good & ~signed).sum())  # the caller counts them
        self._plain(values[good & ~signed])
        return values

    def _in_date_units(self, seconds: Array) -> Array:
        self.kind = "date"
        if not self._date_unit and not np.isnan(seconds).all():
            self._date_unit = "seconds" if np.nan_to_num(seconds % dates.DAY).any() else "days"
        return seconds / dates.DAY if self._date_unit == "days" else seconds

    def advice(self) -> str:
        if not self._first_text:
            return ""
        name = shell_word(self.name)
        if self._other_cells > self._numeric_cells and self._is_feature:
            return f" Use --encode {name} to make indicators, or --ignore {name} to leave it out."
        if self._other_cells > self._numeric_cells:
            return " This column must hold numbers."
        return (
            f" Correct it or, if it means no value, pass --missing {shell_word(self._first_text)}."
        )

    def notes(self) -> list[str]:
        if self.kind == "date":
            return [f"Column {self.name!r} was read as {self._date_unit} since 1970-01-01."]
        if self._unit == "%":
            return [f"Column {self.name!r} was read as fractions: 50% is 0.5."]
        return []


def _nearest_floats(cells: pa.Array) -> Array:
    """A decimal fraction has to be rounded, but an integer is exact or refused."""
    values: Array = np.asarray(pc.cast(cells, pa.float64()))
    large = np.isfinite(values) & (np.abs(values) >= 2**53)
    if large.any():
        whole = cells.filter(large & matches(cells, r"^[-+]?\d+(\.0*)?$")).to_pylist()
        as_floats(np.array([int(text.partition(".")[0]) for text in whole], dtype=object), "it")
    return values


class LevelColumn(Column):
    """Gives each value the number of its place in `levels`, which grows as values are met."""

    def __init__(self, name: str, options: ReadOptions) -> None:
        super().__init__(name, options)
        self.levels: dict[str, int] = {}
        self._missing_words: frozenset[str] | None = None

    def _read(self, cells: Any, row_numbers: Any) -> Array:
        cells = pc.utf8_normalize(trimmed(cells), "NFC")
        coded = cells.dictionary_encode()
        values = coded.dictionary.to_pylist()
        if self._missing_words is None:
            self._missing_words = self._options.missing_words
            if "+" in values and "-" not in self._options.missing:
                self._missing_words -= {"-"}  # the low level of a designed experiment
        for value in values:
            if value not in self._missing_words and len(self.levels) <= MAX_LEVELS:
                self.levels.setdefault(value, len(self.levels))
        if len(self.levels) > MAX_LEVELS:
            raise InputError(
                f"it has more than {MAX_LEVELS:,} different values, the limit for --encode"
            )
        codes: Array = np.array([*(self.levels.get(value, np.nan) for value in values), np.nan])
        codes = codes.take(np.asarray(coded.indices.fill_null(-1)))
        if matches(coded.dictionary, _SPREADSHEET_ERROR).any():
            self._refuse_spreadsheet_errors(pc.if_else(np.isnan(codes), None, cells), row_numbers)
        return codes
