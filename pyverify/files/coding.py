"""What the names of a model's coefficients say about its columns, and how its factors are coded.

Everything here works on names alone, so it serves files and data frames alike.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from pyverify.errors import InputError
from pyverify.files.names import folded, listing, tidy
from pyverify.files.numerals import is_number

# As `letters` spells them. MASS::lm.ridge leaves the intercept's name empty.
_INTERCEPTS = {"intercept", "xintercept", "const", "constant", "cons", ""}
_AS_A_FACTOR = re.compile(
    r"(?:(?:C|(?:as\.)?(?:factor|character)|as_factor|relevel)\()+"
    r"""(?P<column>Q\(.*?\)|`.*?`|[^,()]+)(?:[,)].*?)??\)(?P<level>[^)]*(?:\(.*\).*)?)"""
)
_AS_IT_IS = re.compile(r"""(?:Q|I|as\.numeric|as\.integer|as\.Date|as\.POSIXct)\((.*)\)""")
_BRACKETED = re.compile(r"(?P<column>.+?)\[(?:T\.)?(?P<level>.*)\]")
_OTHER_CONTRAST = re.compile(r".*(\.[LQC]|\[[SHD]\..*\]|\[\.(Linear|Quadratic|Cubic)\])")
_OPERATOR = re.compile(r"[*^]|:(?! )")
_TRUTH = {"t": "true", "f": "false"}


class Feature(NamedTuple):
    """A column of X: a column of the table, or the indicator of one of its levels."""

    column: str
    level: str | None = None

    @property
    def name(self) -> str:
        return self.column if self.level is None else f"{self.column}={self.level}"


def letters(name: str) -> str:
    """R turns `a b` into `a.b`, and other tools into `a_b`."""
    return re.sub(r"[\W_]", "", folded(name))


def is_intercept(label: str) -> bool:
    return letters(label) in _INTERCEPTS and (not label or bool(letters(label)))


def _as_in_r(name: str) -> str:
    """R puts X before a name that does not start with a letter."""
    return letters(f"X{name}" if letters(name) and not name[0].isalpha() else name)


def _value(level: str) -> str:
    """One spelling for 6 and 6.0, and for T, TRUE and True."""
    try:
        return repr(float(level))
    except ValueError:
        return _TRUTH.get(folded(level), folded(level))


def same_level(first: str, second: str) -> bool:
    return _value(first) == _value(second)


class _Index:
    """Finds names by the strictest spelling under which any matches."""

    def __init__(self, names: Iterable[str], *spellings: Callable[[str], str]) -> None:
        self._tables: list[tuple[Callable[[str], str], dict[str, list[str]]]] = [
            (spelling, {}) for spelling in spellings
        ]
        for name in dict.fromkeys(names):
            for spelling, table in self._tables:
                table.setdefault(spelling(name), []).append(name)

    def find(self, *texts: str) -> list[str]:
        for spelling, table in self._tables:
            for text in texts:
                # An operator makes a new term: x^2 is neither x2 nor a level of x.
                operators = _OPERATOR.findall(text)
                found = table.get(spelling(text), []) if spelling(text) else []
                if found := [name for name in found if all(sign in name for sign in operators)]:
                    return found
        return []


def _loosely(name: str) -> str:
    """Punctuation is part of a number, so 1.5 is not 15."""
    return folded(name) if is_number(name) else letters(name)


class Coding:
    """Reads coefficients' names against a table's columns."""

    def __init__(self, columns: Sequence[str]) -> None:
        self.columns = list(filter(None, columns))
        self._index = _Index(columns, tidy, folded, _loosely, _as_in_r)

    def _columns_called(self, text: str) -> list[str]:
        while not (found := self._index.find(text)) and (call := _AS_IT_IS.fullmatch(text)):
            text = call[1]
        return found if not is_number(text) else [n for n in found if is_number(n) and n == text]

    def readings(self, label: str) -> list[Feature]:
        """Each column, or level of a column, that `label` may mean; the level as it is written."""
        label = tidy(label)
        if label == "(Intercept)":
            return []
        texts = [label, *(label[step.end() :] for step in re.finditer("__(?=.)", label))]
        for text in texts:
            if found := self._columns_called(text):
                return list(map(Feature, found))
        if is_intercept(label) or is_number(label):
            return []
        return [reading for text in texts for reading in self._indicators(text)]

    def _indicators(self, label: str) -> list[Feature]:
        splits = []
        if bracketed := _BRACKETED.fullmatch(label):
            call = _AS_A_FACTOR.fullmatch(bracketed["column"])
            splits.append(((call or bracketed)["column"], bracketed["level"]))
        if call := _AS_A_FACTOR.fullmatch(label):
            splits.append((call["column"], call["level"]))
        splits += [(label[:at], label[at:]) for at in range(1, min(len(label), 200))]
        found = (
            Feature(name, level) for text, level in splits for name in self._columns_called(text)
        )
        return list(dict.fromkeys(found))

    def roles(self, labels: Sequence[str]) -> tuple[list[str], list[str]]:
        """The columns that the labels take as numbers, and those that they take as factors."""
        readings = [reading for label in labels for reading in self.readings(label)]
        numbers = dict.fromkeys(column for column, level in readings if level is None)
        factors = dict.fromkeys(column for column, _ in readings if column not in numbers)
        return list(numbers), list(factors)

    def features(
        self, labels: Sequence[str], levels: Mapping[str, Sequence[str]]
    ) -> list[Feature | None]:
        """The feature that each label names, given each factor's levels; None for the intercept."""
        indexes = {
            name: _Index(found, tidy, folded, _value, _loosely) for name, found in levels.items()
        }
        features: dict[Feature | None, None] = {}
        for label in labels:
            feature = self._feature(label, indexes, levels)
            if feature in features:
                raise InputError(f"{label!r} is given twice")
            features[feature] = None
        return list(features)

    def _feature(
        self, label: str, indexes: Mapping[str, _Index], levels: Mapping[str, Sequence[str]]
    ) -> Feature | None:
        readings = self.readings(label)
        if not readings and is_intercept(label):
            return None
        found = [
            feature
            for feature in readings
            if feature.level is None and feature.column not in levels
        ]
        factors = [name for name in dict.fromkeys(r.column for r in readings) if name in levels]
        for name in factors:
            written = [level for column, level in readings if column == name and level]
            found += [Feature(name, level) for level in indexes[name].find(*written)]
        if len(found) > 1:
            raise InputError(f"{label!r} could be any of {listing([f.name for f in found])}")
        if found:
            return found[0]
        if factors and _OTHER_CONTRAST.fullmatch(label):
            raise InputError(
                f"{label!r} is a contrast of {factors[0]!r}, not an indicator. "
                "Save the model matrix with the target, and use that as the data"
            )
        if re.search(r"\S[:^*]\S|\w\(", _AS_A_FACTOR.sub(r"\g<column>\g<level>", label)):
            raise InputError(
                f"{label!r} is computed from the columns. "
                "Save the model matrix with the target, and use that as the data"
            )
        if factors:
            name = max(factors, key=len)
            raise InputError(
                f"{label!r} is no level of {name!r}, which has {listing(levels[name])}"
            )
        raise InputError(f"{label!r} is none of the features {listing(self.columns)}")


def reference_levels(
    features: Iterable[Feature], levels: Mapping[str, Sequence[str]]
) -> dict[str, str]:
    """For each factor that has one level with no indicator, that level."""
    present, references = set(features), {}
    for column, known in levels.items():
        absent = [level for level in known if Feature(column, level) not in present]
        if len(absent) > 1 and len(absent) < len(known):
            raise InputError(
                f"it has no coefficient for the levels {listing(absent)} of {column!r}, "
                "and only one level can be the reference"
            )
        if len(absent) == 1:
            references[column] = absent[0]
    return references
