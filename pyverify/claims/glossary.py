"""The symbols of the claims and the lessons, each defined in words."""

import re
import tomllib
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from pyverify.statements.writing.prose import Prose


@dataclass(frozen=True)
class Symbol:
    symbol: Prose
    meaning: Prose
    pattern: str
    topics: tuple[str, ...]
    """The ids of the only topics in which the symbol means this; empty if it does in all."""


@cache
def glossary() -> tuple[Symbol, ...]:
    text = files(__package__).joinpath("notation.toml").read_text(encoding="utf-8")
    return tuple(
        Symbol(
            Prose(f"${e['symbol']}$"), Prose(e["meaning"]), e["pattern"], (*e.get("topics", ()),)
        )
        for e in tomllib.loads(text)["symbols"]
    )


def symbols_in(formulas: Iterable[str], topics: Collection[str]) -> list[Symbol]:
    """The symbols of these formulas, after those that are needed to define them."""
    text, found = " ".join(formulas), []
    for entry in reversed(glossary()):
        applies = not entry.topics or any(topic in topics for topic in entry.topics)
        if applies and re.search(entry.pattern, text):
            found.append(entry)
            text = " ".join([text, *entry.meaning.formulas])
    return found[::-1]
