"""Chooses the reader for a file by the ending of its name."""

from pathlib import Path

from pyverify.errors import InputError
from pyverify.files.tables import ReadOptions, Table, reading
from pyverify.files.text import unpacked

PARQUET = (".parquet", ".pq")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def ending_of(path: Path) -> str:
    """That of the content, if the file is compressed."""
    if not path.is_file():
        raise InputError("it is read more than once, so it must be a file and not a pipe")
    with unpacked(path) as (content, file, ending):
        if content is not file and ending in (*PARQUET, *WORKBOOKS, ".npy"):
            raise InputError(f"only text is read compressed; unpack the {ending} file first")
    return ending


def open_table(path: Path, target: str, options: ReadOptions | None = None) -> Table:
    """`target` is a name that the header has; it tells the header from a title above it."""
    options = options or ReadOptions()
    with reading(path):
        ending = ending_of(path)
        if ending in (*PARQUET, ".npy"):
            from pyverify.files.binary import NpyTable, ParquetTable

            return (NpyTable if ending == ".npy" else ParquetTable)(path, options)
        if ending in WORKBOOKS:
            from pyverify.files.workbooks import WorkbookTable

            return WorkbookTable(path, target, options)
        from pyverify.files.delimited import DelimitedTable

        return DelimitedTable(path, target, options)
