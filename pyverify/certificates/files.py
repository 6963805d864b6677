"""The certificate file: words and hexadecimal floats, and a checksum. Only Lean parses it."""

import codecs
import hashlib
import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from pyverify.data import Block, as_rows
from pyverify.errors import InputError

VERSION = 1
# As in lean/checker/Checker/Parse.lean.
MAX_ENTRIES = 10_000_000
MAX_ANCHOR_WORK = 30_000_000
MAX_BYTES = 2**30

HEADER = b"pyverify-certificate"
_TRAILER = re.compile(rb"\nsha256 ([0-9a-f]{64})\s*\Z")


def refuse_unsavable(n_rows: int, n_columns: int) -> None:
    """Raise if data of this shape are too large for a certificate file."""
    if n_rows * n_columns > MAX_ENTRIES:
        raise InputError(
            f"a certificate file holds its data, and {n_rows:,} × {n_columns:,} is past the limit "
            f"of {MAX_ENTRIES:,} entries"
        )


def line(*words: object) -> str:
    return " ".join(map(str, words)) + "\n"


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
    start, stop = contents.index(b"data") + len("data\n"), contents.index(b"penalties")
    return hashlib.sha256(memoryview(contents)[start:stop]).hexdigest()
