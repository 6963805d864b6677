"""A text file, compressed or not, as blocks of whole lines in UTF-8."""

import bz2
import codecs
import gzip
import lzma
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import IO, Any

import charset_normalizer

from pyverify.errors import InputError
from pyverify.files.names import listing
from pyverify.limits import MAX_LINE_BYTES

FIRST_BLOCK_BYTES = 2**16
BLOCK_BYTES = 2**23
LAST_BLOCK_BYTES = 2**14
"""The last block has at least this much of the file's end, so that it holds any footnotes."""

_DECOMPRESSORS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


def _only_member(archive: zipfile.ZipFile) -> str:
    """Less the folders, and the hidden files that macOS adds."""
    members = [
        name
        for name in archive.namelist()
        if not name.endswith("/") and not PurePath(name).name.startswith(".")
    ]
    if len(members) != 1:
        raise InputError(f"it should hold one file, but holds {listing(members) or 'none'}")
    if archive.getinfo(members[0]).flag_bits & 1:
        raise InputError("it needs a password; unpack it first")
    return members[0]


@contextmanager
def unpacked(path: Path) -> Iterator[tuple[IO[bytes], IO[bytes], str]]:
    """The file's content, the file itself, and the ending of the content's name."""
    suffix = path.suffix.lower()
    with path.open("rb") as file:
        if suffix == ".zip":
            with zipfile.ZipFile(file) as archive, archive.open(_only_member(archive)) as content:
                yield content, file, PurePath(content.name).suffix.lower()
        elif suffix in _DECOMPRESSORS:
            with _DECOMPRESSORS[suffix](file) as content:
                yield content, file, PurePath(path.stem).suffix.lower()
        else:
            yield file, file, suffix


def _decoder(block: bytes) -> codecs.IncrementalDecoder:
    match = charset_normalizer.from_bytes(block, cp_isolation=_ENCODINGS, threshold=1).best()
    if match is None:
        raise InputError("it is not text in UTF-8, UTF-16 or Windows-1252")
    return codecs.getincrementaldecoder(match.encoding.replace("utf_8", "utf_8_sig"))()


def _as_utf8(content: IO[bytes]) -> Iterator[bytes]:
    """The first block that is not plain ASCII shows the encoding."""
    decoder, size = None, FIRST_BLOCK_BYTES
    while block := content.read(size):
        size = BLOCK_BYTES
        if decoder is None and b"\0" in block:
            decoder = _decoder(block)
        elif decoder is None and not block.isascii():
            block += content.readline(MAX_LINE_BYTES)  # so as not to end inside a character
            decoder = _decoder(block)
        yield decoder.decode(block).encode() if decoder else block
    if decoder:
        decoder.decode(b"", final=True)


def line_blocks(path: Path) -> Iterator[tuple[bytes, float]]:
    """Each block ends with a line feed. It comes with the fraction read: 1 for the last alone."""
    size, rest = path.stat().st_size, b""
    with unpacked(path) as (content, file, _):
        for block in _as_utf8(content):
            rest += block
            if b"\r" in rest:  # one at the very end may be the first half of a Windows line end
                rest = rest.replace(b"\r\n", b"\n")
                rest = rest[:-1].replace(b"\r", b"\n") + rest[-1:]
            end = rest.rfind(b"\n", 0, max(0, len(rest) - LAST_BLOCK_BYTES)) + 1
            if end:
                yield rest[:end], file.tell() / (size + 1)
                rest = rest[end:]
            if len(rest) > MAX_LINE_BYTES:
                raise InputError(f"a line is longer than {MAX_LINE_BYTES // 2**20} MB")
    yield rest.rstrip(b"\r\n\x1a") + b"\n", 1.0


def read_text(path: Path, most_bytes: int) -> str:
    text = bytearray()
    for block, _ in line_blocks(path):
        text += block
        if len(text) > most_bytes:
            raise InputError(f"it is larger than {most_bytes // 10**6} MB")
    return text.decode()
