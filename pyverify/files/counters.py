"""Columns that only number the rows. The values show that one does, and its name says why."""

import re

import numpy as np

from pyverify.data import Array
from pyverify.files.names import shell_word

_FEWEST_ROWS = 5
_LABEL = re.compile(
    r"(?i)(.*[ _.])?(id|idx|index|row|obs|observation|case|record|serial|key|no|nr|n°|#)"
    r"([ _.]?(id|no|nr|num|number))?\.?|level_\d|unnamed.*|X\.\d+|\.\.\.\d+|(?-i:.*[a-z]I[Dd])"
)
_TIME = re.compile(
    r"(?i)(.*[ _.])?(t|time|trend|year|yr|jahr|année|quarter|month|week|day|date|hour|minute"
    r"|second|period|step|epoch|age)s?([ _.].*)?|.*trend"
)


class RowCounters:
    """Watches the first columns of each piece of a table, which have the given names."""

    def __init__(self, names: list[str]) -> None:
        self._names, self._rows = names, 0
        self._counting = np.arange(len(names))
        self._first = np.zeros(len(names))
        self._distinct: set[int] = set()

    def observe(self, values: Array) -> None:
        if not self._rows and len(values):
            self._first = values[0, : len(self._names)].copy()
            for place, name in enumerate(self._names):
                if _LABEL.fullmatch(name) and len(values) >= 4 * _FEWEST_ROWS:
                    column = values[:, place]
                    if len(np.unique(column[column == np.floor(column)])) == len(column):
                        self._distinct.add(place)
        for some in (values[:2], values):  # two rows rule out most columns at no cost
            steps = np.arange(self._rows, self._rows + len(some))[:, None]
            counts = some[:, self._counting] == self._first[self._counting] + steps
            self._counting = self._counting[counts.all(axis=0)]
        self._rows += len(values)

    def verdicts(self) -> dict[int, str]:
        """By place: "label" to leave a column out, "time" to keep it, or "ambiguous"."""
        found = dict.fromkeys(sorted(self._distinct), "ambiguous")
        for place in self._counting.tolist() if self._rows >= _FEWEST_ROWS else ():
            name, first = self._names[place], self._first[place]
            if _TIME.fullmatch(name):
                found[place] = "time"
            elif _LABEL.fullmatch(name) and first == np.floor(first):
                found[place] = "label"
            elif first in (0, 1):
                found[place] = "ambiguous"
        return found


def ambiguity_of(name: str) -> str:
    word = shell_word(name)
    return (
        f"column {name!r} seems only to number the rows. Pass --ignore {word} if it does, "
        f"or --keep {word} if it is a feature."
    )
