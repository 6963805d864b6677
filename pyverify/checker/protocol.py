"""The messages of docs/protocol.md. Nothing that a solver sends is used before it is read here."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from pyverify.errors import PyverifyError
from pyverify.models.conventions import Floats

# Parsed JSON, or what the driver would turn into JSON if it ran in another process.
Message = dict[str, Any]

T = TypeVar("T")

MAX_TEXT = 500
MAX_KEYS = 100


def encode(request: Mapping[str, object]) -> str:
    """Python writes the shortest decimal that reads back as the same float."""
    return json.dumps(request, default=lambda array: array.tolist())


def as_text(value: object) -> str:
    """A solver's words as one short line, with control characters spelt out."""
    line = " ".join(str(value)[: 20 * MAX_TEXT].split())
    line = "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in line)
    return line if len(line) <= MAX_TEXT else f"{line[:MAX_TEXT]}…"


class NotAvailableError(ValueError):
    """R's NA, by which `lm` says that it has left out a column."""


def as_numbers(value: object) -> Floats:
    """Numbers from JSON, where a string may hold a hexadecimal float, NaN or an infinity."""

    def read(entry: object) -> object:
        if isinstance(entry, list):
            return [read(each) for each in entry]
        if entry is None or (isinstance(entry, str) and entry == "NA"):
            raise NotAvailableError("it returned NA")
        return float.fromhex(entry) if isinstance(entry, str) and "x" in entry.lower() else entry

    try:
        return np.array(read(value), dtype=float)
    except (TypeError, OverflowError, RecursionError) as error:
        raise ValueError(f"these are not numbers: {error}") from error


@dataclass(frozen=True)
class Reply:
    """The reply to a fit. `blame` is refused, breakdown, crash, death or hang."""

    entries: Mapping[str, object] = field(default_factory=dict)  # outputs and parameters, unread
    error: str | None = None
    blame: str | None = None
    warning: str | None = None
    modified: tuple[str, ...] = ()

    @classmethod
    def read(cls, message: Message) -> "Reply":
        entries = {key: value for key, value in message.items() if value is not None}
        entries.pop("id", None)
        error, blame, warning = (
            as_text(entries.pop(key)) if key in entries else None
            for key in ("error", "blame", "warning")
        )
        modified = entries.pop("modified", [])
        names = tuple(map(as_text, modified if isinstance(modified, list) else [modified]))
        if len(entries) > MAX_KEYS:
            return cls(error=f"its reply has {len(entries):,} keys", blame="crash")
        return cls(entries, error, None if error is None else blame or "refused", warning, names)

    @property
    def fatal(self) -> bool:
        return self.blame in ("hang", "death")


@dataclass(frozen=True)
class Description:
    """The reply to the first request."""

    name: str
    version: str
    takes: frozenset[str]
    promises: frozenset[str]
    least: tuple[int, int]
    convention: tuple[str, ...]
    minimum_norm: bool
    model: str | None
    # The rest comes only from our own driver.
    fixed: Message | None
    columns: int | None  # if its options fit only this many, as a kernel's length scales do
    penalised: bool
    share: float  # of the mixed problems, if each of its answers is costly to judge
    function: bool
    tolerance: str | None
    source: tuple[str, ...]  # a module or file, a name in it, and the arguments that build it

    @classmethod
    def read(cls, message: Message) -> "Description":
        if message.get("error") is not None:
            raise PyverifyError(f"cannot load the solver: {as_text(message['error'])}")

        def entry(key: str, kind: type, default: T, due: str) -> T:
            value: T = default if message.get(key) is None else message[key]
            if value is not default and not isinstance(value, kind):
                raise PyverifyError(f"the solver's {key} must be {due}, not {as_text(value)}")
            return value

        def words(key: str) -> tuple[str, ...]:
            if isinstance(message.get(key), str):
                return tuple(as_text(message[key]).split(","))
            return tuple(map(as_text, entry(key, list, [], "a list of names")))

        least = entry("least", list, [1, 1], "[rows, columns]")
        if len(least) != 2 or not all(type(n) in (int, float) and 0 <= n <= 200 for n in least):
            raise PyverifyError(
                f"the solver's least must be [rows, columns], up to 200, not {as_text(least)}"
            )
        return cls(
            name=as_text(message.get("name") or "the solver"),
            version=as_text(message.get("version") or ""),
            takes=frozenset(words("takes")),
            promises=frozenset(words("promises" if "promises" in message else "takes")),
            least=(int(least[0]), int(least[1])),
            convention=words("convention"),
            minimum_norm=bool(message.get("minimum_norm")),
            model=next(iter(words("model")), None),
            fixed=entry("fixed", dict, None, "an object"),
            columns=entry("columns", int, None, "a whole number"),
            share=min(entry("share", float, 1.0, "a fraction"), 1.0),
            penalised=bool(message.get("penalised", True)),
            function=bool(message.get("function")),
            tolerance=next(iter(words("tolerance")), None),
            source=tuple(map(str, entry("source", list, [], "a list"))),
        )
