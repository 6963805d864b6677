"""Matches the names that users type with the names in their files."""

import difflib
import shlex
import unicodedata
from collections import Counter
from collections.abc import Sequence

from pyverify.errors import InputError

# A space before a quote keeps a CSV reader from taking the quotes off.
PADDING = ' \t\r\n\u00a0\u200b\ufeff"'


def tidy(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).strip(PADDING).split())


def folded(name: str) -> str:
    return unicodedata.normalize("NFKC", tidy(name)).casefold()


def uncommented(name: str) -> str:
    """A header may be written as a comment, and then # is no part of the first name."""
    return folded(name).removeprefix("#").lstrip()


def shell_word(text: str) -> str:
    """For advice that the user may paste into a command."""
    return shlex.quote(text) if text.isprintable() else repr(text)


def listing(names: Sequence[str], most: int = 12) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + rest


def find_column(wanted: str, names: Sequence[str], option: str) -> int:
    """The column of that name; letter case matters only where it tells two columns apart."""
    for spelling in (tidy, folded, uncommented):
        found = [at for at, name in enumerate(names) if spelling(name) == spelling(wanted)]
        found = [at for at in found if names[at] or spelling is tidy]
        if len(found) > 1:
            columns = " and ".join(str(at + 1) for at in found)
            raise InputError(f"{option} {wanted!r} matches columns {columns}; rename one of them")
        if found:
            return found[0]
    near = difflib.get_close_matches(wanted, names, n=1)
    hint = f"Did you mean {near[0]!r}?" if near else f"The columns are {listing(names)}."
    raise InputError(f"{option}: there is no column {wanted!r}. {hint}")


def find_columns(wanted: Sequence[str], names: Sequence[str], option: str) -> list[int]:
    """Each entry is one name, or several joined by commas."""
    whole_names = set(map(folded, names))
    parts = (entry.split(",") if folded(entry) not in whole_names else [entry] for entry in wanted)
    counts = Counter(names)
    exact = {name: at for at, name in enumerate(names) if counts[name] == 1}  # spares a search
    found = (
        exact[name] if name in exact else find_column(name, names, option)
        for part in parts
        for name in part
    )
    return list(dict.fromkeys(found))
