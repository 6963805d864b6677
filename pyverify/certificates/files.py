"""The certificate file: words and hexadecimal floats, and a checksum.

Version 2 is version 1 with one more line, which describes the data. Lean reads all but that line.
"""

import codecs
import hashlib
import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from pyverify.data import Block, Rows, as_rows
from pyverify.errors import InputError
from pyverify.limits import MAX_CERTIFICATE_ENTRIES

VERSION = 2
LEAN_VERSION = 1

HEADER = b"pyverify-certificate"
_OPENING = re.compile(HEADER + rb" 2\ndescription ([ -~]*)\n")
_WORD = re.compile(rb"\S+")
_TRAILER = re.compile(rb"\nsha256 ([0-9a-f]{64})\s*\Z")


def refuse_unsavable(n_rows: int, n_columns: int) -> None:
    """Raise if data of this shape are too large for a certificate file."""
    if n_rows * n_columns > MAX_CERTIFICATE_ENTRIES:
        raise InputError(
            f"a certificate file holds its data, and {n_rows:,} × {n_columns:,} is past the limit "
            f"of {MAX_CERTIFICATE_ENTRIES:,} entries"
        )


def line(*words: object) -> str:
    return " ".join(map(str, words)) + "\n"


def opening(description: str) -> list[str]:
    return [line(HEADER.decode(), VERSION), line("description", description)]


def separate(contents: bytes) -> tuple[str | None, bytes]:
    """The description, if there is one, and the version 1 file that is left for Lean."""
    if (found := _OPENING.match(contents)) is None:
        return None, contents
    # The blank line keeps the line numbers in Lean's messages true.
    return found[1].decode(), b"%s %d\n\n%s" % (HEADER, LEAN_VERSION, contents[found.end() :])


def hexadecimal(values: Any) -> str:
    return " ".join(map(float.hex, np.ravel(values).tolist()))


def data_lines(block: Block) -> Iterator[str]:
    """One line `w y x₁ … xₚ` for each row."""
    X, y, weights, _ = block
    table = np.column_stack([np.ones(len(y)) if weights is None else weights, y, X])
    return (" ".join(map(float.hex, row.tolist())) + "\n" for row in table)


def problem_lines(
    shape: tuple[int, int],
    data: Iterable[str],
    lam: Iterable[str],
    *,
    intercept: bool,
    standardize: bool,
) -> Iterator[str]:
    yield line("rows", shape[0], "columns", shape[1])
    yield line("intercept", "yes" if intercept else "no")
    yield line("standardize", "yes" if standardize else "no")
    yield line("data")
    yield from data
    yield line("penalties", *lam)


def sealed(lines: Iterable[str]) -> Iterator[bytes]:
    """The lines, and then their checksum."""
    digest = hashlib.sha256()
    for encoded in map(str.encode, lines):
        digest.update(encoded)
        yield encoded
    yield line("sha256", digest.hexdigest()).encode()


def as_written(contents: bytes) -> bytes:
    """Undo what Git or an editor may do to a text file: its line ends and its first bytes."""
    return b"\n".join(map(bytes.rstrip, contents.removeprefix(codecs.BOM_UTF8).splitlines()))


def damage(contents: bytes) -> str | None:
    """Why these are not the bytes that `sealed` wrote, if they are not."""
    trailer = _TRAILER.search(contents, max(contents.rfind(b"\nsha256 "), 0))
    if trailer is None:
        return "the file does not end with its checksum: it was cut short or added to"
    body = memoryview(contents)[: trailer.start() + 1]
    if hashlib.sha256(body).hexdigest() != trailer[1].decode():
        return "the checksum does not match: the file was changed after it was written"
    return None


def data_digest(X: Any, y: Any, weights: Any = None) -> str:
    """The `data_sha256` that `recheck` reports for a certificate about exactly these data."""
    rows = as_rows(X, y, weights)
    refuse_unsavable(rows.n_rows, rows.n_columns)
    digest = hashlib.sha256()
    for text in data_lines(rows.load()):
        digest.update(text.encode())
    return digest.hexdigest()


def stored_data_digest(contents: bytes) -> str:
    """Of a file that the checker has accepted, so that each of the two keywords occurs once."""
    return hashlib.sha256(memoryview(contents)[slice(*_data_span(contents))]).hexdigest()


def stored_rows(contents: bytes, n_rows: int) -> Rows:
    """The data of a file that the checker has accepted."""
    words = _WORD.finditer(contents, *_data_span(contents))
    numbers = np.fromiter((float.fromhex(word[0].decode()) for word in words), float)
    table = numbers.reshape(n_rows, -1)
    return as_rows(table[:, 2:], table[:, 1], table[:, 0])


def _data_span(contents: bytes) -> tuple[int, int]:
    return contents.index(b"data") + len("data\n"), contents.index(b"penalties")
