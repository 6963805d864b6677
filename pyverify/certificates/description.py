"""What a certificate says about where its data came from. Lean proves nothing about it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from .accuracy import DEFAULT_DIGITS, MAX_DIGITS

Setting = str | bool | Sequence[str] | None


@dataclass(frozen=True)
class Description:
    names: Sequence[str] = ()
    """Of the columns of X, if they have any."""
    target: str | None = None
    weights: str | None = None
    encoding: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For each name that is an indicator, its column in the file and its level."""
    dropped_rows: Sequence[int] = ()
    """The numbers in the file of the rows that were not used."""
    reading: Mapping[str, Setting] = field(default_factory=dict)
    """The options with which the file was read."""
    ones: bool = False
    """Whether a last column of ones stands for a penalised intercept."""
    rescaled: bool = False
    """Whether the numbers were computed from the file's, and are not the file's own."""
    digits: int = DEFAULT_DIGITS
    """How many digits were required of the fit."""

    def to_json(self) -> str:
        """One line of ASCII."""
        return json.dumps(asdict(self))

    @staticmethod
    def from_json(text: str, n_columns: int) -> "Description":
        """Raises ValueError unless `to_json` could have written it, for so many columns."""
        try:
            read = Description(**json.loads(text))
        except (TypeError, RecursionError) as error:
            raise ValueError("it is not an object with the known keys") from error
        valid = {
            "names": _all(read.names, str) and len(read.names) in (0, n_columns),
            "target": isinstance(read.target, str | None),
            "weights": isinstance(read.weights, str | None),
            "encoding": isinstance(read.encoding, dict)
            and all(_all(pair, str) and len(pair) == 2 for pair in read.encoding.values()),
            "dropped_rows": _all(read.dropped_rows, int),
            "reading": isinstance(read.reading, dict)
            and all(
                isinstance(v, str | bool | None) or _all(v, str) for v in read.reading.values()
            ),
            "ones": isinstance(read.ones, bool),
            "rescaled": isinstance(read.rescaled, bool),
            "digits": type(read.digits) is int and 0 <= read.digits <= MAX_DIGITS,
        }
        if wrong := [key for key, holds in valid.items() if not holds]:
            raise ValueError(f"{wrong[0]} has a value that it cannot have")
        return read


def _all(values: Any, kind: type) -> bool:
    return isinstance(values, list | tuple) and all(isinstance(value, kind) for value in values)
