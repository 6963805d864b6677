"""Reads a sheet: a text file with one statement on each line."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pyverify.errors import InputError
from pyverify.limits import MAX_SHEET_BYTES, MAX_STATEMENTS


class Entry(NamedTuple):
    line: int
    statement: str
    given: Sequence[str]


def split_line(line: str) -> tuple[str, list[str]]:
    """A line is `statement`, or `statement given hypothesis`."""
    statement, *given = re.split(r"[\s,;]given\b:?", line)
    return statement.rstrip(" \t,;"), [hypothesis.strip(" \t,;") for hypothesis in given]


def read_sheet(path: Path) -> list[Entry]:
    """A comment starts with #."""
    with path.open("rb") as file:
        content = file.read(MAX_SHEET_BYTES + 1)
    if len(content) > MAX_SHEET_BYTES:
        raise InputError(f"{path} is larger than {MAX_SHEET_BYTES} bytes")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text; save it as that ({error})") from None
    entries = []
    for number, line in enumerate(text.splitlines(), 1):
        if formula := line.partition("#")[0].strip():
            entries.append(Entry(number, *split_line(formula)))
    if not 1 <= len(entries) <= MAX_STATEMENTS:
        raise InputError(f"{path} must have from 1 to {MAX_STATEMENTS} statements")
    return entries
