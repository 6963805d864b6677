"""Writes output files whole or not at all."""

import shutil
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pyverify.errors import InputError


def refuse_overwriting(output: Path, inputs: Iterable[Path]) -> None:
    """Raise if `output` is one of `inputs`, under any name or link."""
    for source in inputs:
        if output.exists() and source.exists() and output.samefile(source):
            raise InputError(f"{output} is an input of this command; choose another output name")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path whose contents become those of `path` only if the block succeeds.

    A link is followed, a pipe or a device is written to, and a file keeps its permissions.
    """
    if path.exists() and not (path.is_file() and path.stat().st_nlink == 1):
        # Another file cannot take its place: it is no ordinary file, or it has other names.
        with tempfile.TemporaryDirectory() as folder:
            scratch = Path(folder, f"output{path.suffix}")
            yield scratch
            with scratch.open("rb") as source, path.open("wb") as destination:
                shutil.copyfileobj(source, destination)
        return
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        yield scratch
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")
