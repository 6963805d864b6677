from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pytest

from pyverify import InputError
from pyverify.files import dataset, tables

FRAME = pd.DataFrame({"a": [1.5, -0.1, 7.0], "b": [2, 5, 8], "y": [3.0, 6.125, 9.0]})
ROWS = FRAME.to_numpy().tolist()

WRITERS = {
    "data.parquet": lambda path: FRAME.to_parquet(path, row_group_size=2),
    "indexed.parquet": FRAME.set_axis([7, 3, 4]).to_parquet,
    "decimal.parquet": FRAME.assign(a=[Decimal(x) for x in ("1.5", "-0.1", "7")]).to_parquet,
    "data.xlsx": lambda path: FRAME.to_excel(path, index=False),
    "offset.xlsx": lambda path: FRAME.to_excel(path, startrow=3, startcol=2),
    "records.npy": lambda path: np.save(path, FRAME.to_records(index=False)),
    "indexed.csv": FRAME.to_csv,
}


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_rows(tmp_path, read, monkeypatch, name, streamed):
    if streamed:
        monkeypatch.setattr(dataset, "MAX_KEPT_VALUES", 0)
        monkeypatch.setattr(tables, "PIECE_VALUES", 6)
    WRITERS[name](tmp_path / name)
    names, rows, notes = read(tmp_path / name)
    assert (names, rows) == (("a", "b"), ROWS)
    assert bool(notes) == name.startswith(("indexed", "offset"))


@pytest.mark.parametrize("order", "CF")
def test_a_matrix_has_numbered_columns(tmp_path, read, monkeypatch, order):
    monkeypatch.setattr(tables, "PIECE_VALUES", 6)
    np.save(tmp_path / "m.npy", np.array(ROWS, order=order))
    names, rows, _ = read(tmp_path / "m.npy", target="0")
    assert (names, rows) == (("1", "2"), [[b, y, a] for a, b, y in ROWS])


@pytest.mark.parametrize("array", [np.zeros(3), np.zeros((2, 2), complex), np.full((2, 2), None)])
def test_an_array_that_is_no_table_is_refused(tmp_path, read, array):
    np.save(tmp_path / "m.npy", array)
    with pytest.raises(InputError, match=r"m\.npy"):
        read(tmp_path / "m.npy", target="0")


@pytest.mark.parametrize("name", ["data.parquet", "data.xlsx", "records.npy"])
@pytest.mark.parametrize("kept", [0, 0.5, 0.9])
def test_a_truncated_file_is_refused(tmp_path, read, name, kept):
    path = tmp_path / name
    WRITERS[name](path)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * kept)])
    with pytest.raises(InputError, match=name):
        read(path)


def test_a_missing_value_in_a_later_piece_names_its_row(tmp_path, read, monkeypatch):
    monkeypatch.setattr(tables, "PIECE_VALUES", 3)
    FRAME.assign(b=[1, 2, None]).to_parquet(tmp_path / "data.parquet")
    with pytest.raises(InputError, match="row 3, column 'b'"):
        read(tmp_path / "data.parquet")


def test_the_sheet_with_the_target_is_read_unless_two_have_it(tmp_path, read):
    workbook, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    workbook.active.append(["About this survey"])
    for title, x in (("Spring", 1), ("Autumn", 2)):
        sheet = workbook.create_sheet(title)
        sheet.append(["x", "y", title])
        sheet.append([x, 3, 4])
    workbook.save(path)
    assert read(path, target="spring")[1] == [[1, 3, 4]]
    assert read(path, sheet="autumn")[1] == [[2, 4, 3]]
    with pytest.raises(InputError, match="pick one with --sheet"):
        read(path)
    with pytest.raises(InputError, match="no 'Winter'"):
        read(path, sheet="Winter")


def test_a_table_past_the_limit_is_refused_before_it_is_read(tmp_path, read, monkeypatch):
    np.lib.format.open_memmap(tmp_path / "m.npy", "w+", bool, (10_001, 10_002))
    monkeypatch.setattr(tables.NpyTable, "pieces", None)
    with pytest.raises(InputError, match="at most 10,000"):
        read(tmp_path / "m.npy", target="0")
