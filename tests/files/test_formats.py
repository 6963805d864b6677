import zipfile
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pytest

from pyverify import InputError
from pyverify.files import binary, pieces, tables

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
    "indexed.txt": lambda path: path.write_text(FRAME.to_string()),
    "savetxt.txt": lambda path: np.savetxt(path, FRAME, header="a b y"),
    "savetxt.csv": lambda path: np.savetxt(path, FRAME, delimiter=",", header="Flats\na,b,y"),
    "savetxt.txt.gz": lambda path: np.savetxt(path, FRAME, fmt="%9.3f", header="a b y"),
    **{
        f"data.csv.{packing}": lambda path: FRAME.to_csv(path, index=False)
        for packing in ("gz", "bz2", "xz", "zip")
    },
}


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_rows(tmp_path, read, monkeypatch, name, streamed):
    if streamed:
        monkeypatch.setattr(pieces, "MAX_KEPT_VALUES", 0)
        monkeypatch.setattr(tables, "BATCH_VALUES", 6)
    WRITERS[name](tmp_path / name)
    names, rows, notes = read(tmp_path / name)
    assert (names, rows) == (("a", "b"), ROWS)
    assert bool(notes) == name.startswith(("indexed", "offset"))


@pytest.mark.parametrize("order", "CF")
def test_a_matrix_has_numbered_columns(tmp_path, read, monkeypatch, order):
    monkeypatch.setattr(tables, "BATCH_VALUES", 6)
    np.save(tmp_path / "m.npy", np.array(ROWS, order=order))
    names, rows, _ = read(tmp_path / "m.npy", target="0")
    assert (names, rows) == (("1", "2"), [[b, y, a] for a, b, y in ROWS])


@pytest.mark.parametrize("array", [np.zeros(3), np.zeros((2, 2), complex), np.full((2, 2), None)])
def test_an_array_that_is_no_table_is_refused(tmp_path, read, array):
    np.save(tmp_path / "m.npy", array)
    with pytest.raises(InputError, match=r"m\.npy"):
        read(tmp_path / "m.npy", target="0")


@pytest.mark.parametrize(
    "name", ["data.parquet", "data.xlsx", "records.npy", "data.csv.gz", "data.csv.zip"]
)
@pytest.mark.parametrize("kept", [0, 0.5, 0.9])
def test_a_truncated_file_is_refused(tmp_path, read, name, kept):
    path = tmp_path / name
    WRITERS[name](path)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * kept)])
    with pytest.raises(InputError, match=name):
        read(path)


def test_a_missing_value_in_a_later_piece_names_its_row(tmp_path, read, monkeypatch):
    monkeypatch.setattr(tables, "BATCH_VALUES", 3)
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
    monkeypatch.setattr(binary.NpyTable, "batches", None)
    with pytest.raises(InputError, match="at most 10,000"):
        read(tmp_path / "m.npy", target="0")


@pytest.mark.filterwarnings("ignore:Stored array in format 3.0")
def test_field_names_in_any_script(tmp_path, read):
    np.save(tmp_path / "r.npy", FRAME.set_axis(["größe", "面积", "y"], axis=1).to_records(False))
    assert read(tmp_path / "r.npy")[:2] == (("größe", "面积"), ROWS)


LARGE = 1_700_000_000_000_000_000
SAVERS = {
    "d.parquet": lambda frame, path: frame.to_parquet(path),
    "d.npy": lambda frame, path: np.save(path, frame.to_records(index=False)),
    "d.csv": lambda frame, path: frame.to_csv(path, index=False),
}


@pytest.mark.parametrize("name", SAVERS)
def test_a_large_integer_is_exact_or_refused(tmp_path, read, name):
    SAVERS[name](FRAME.assign(b=[LARGE, LARGE + 256, 0]), tmp_path / name)
    assert [row[1] for row in read(tmp_path / name)[1]] == [LARGE, LARGE + 256, 0]
    SAVERS[name](FRAME.assign(b=[LARGE, LARGE + 37, 0]), tmp_path / name)
    with pytest.raises(InputError, match=r"column 'b'.*float64 cannot hold"):
        read(tmp_path / name)
    assert read(tmp_path / name, ignore=["b"])[0] == ("a",)


def test_other_numbers_that_float64_cannot_hold_are_refused(tmp_path, read):
    FRAME.assign(b=pd.to_datetime([LARGE, LARGE + 37, 0])).to_parquet(tmp_path / "times.parquet")
    FRAME.assign(b=[LARGE, LARGE + 37_000, 0]).to_excel(tmp_path / "book.xlsx", index=False)
    np.save(tmp_path / "whole.npy", np.array([[1, LARGE + 37], [2, 3]]))
    cases = [("times.parquet", "y"), ("book.xlsx", "y"), ("whole.npy", "0")]
    if np.finfo(np.longdouble).nmant > 52:
        np.save(tmp_path / "long.npy", np.array([[1, LARGE + 37], [2, 3]], np.longdouble))
        cases.append(("long.npy", "0"))
    for name, target in cases:
        with pytest.raises(InputError, match="float64"):
            read(tmp_path / name, target=target)


@pytest.mark.parametrize("name", [*SAVERS, "d.xlsx"])
def test_dates_and_truth_values_are_the_same_in_every_format(tmp_path, read, name):
    frame = FRAME.assign(a=pd.to_datetime([3, 1, 9], unit="D"), b=[True, False, True])
    SAVERS.get(name, lambda frame, path: frame.to_excel(path, index=False))(frame, tmp_path / name)
    assert read(tmp_path / name)[1] == [[3, 1, 3], [1, 0, 6.125], [9, 1, 9]]


def test_a_spreadsheet_error_is_not_dropped_as_missing(tmp_path, read):
    workbook, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    for row in (["x", "y"], [1, 2], ["#DIV/0!", 3], ["#N/A", 4], [6.125, 5], [], ["Source: us"]):
        workbook.active.append(row)
    workbook.save(path)
    for encode in ([], ["x"]):
        with pytest.raises(InputError, match="row 3, column 'x': '#DIV/0!' is a spreadsheet's"):
            read(path, drop_missing=True, encode=encode)
    assert read(path, drop_missing=True, missing=["#DIV/0!"])[1] == [[1, 2], [6.125, 5]]


def test_a_hidden_sheet_is_read_only_by_name(tmp_path, read):
    workbook, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    old = workbook.create_sheet("Old", 0)
    for sheet, rows in (
        (old, [["x", "y", "z"], [1, 2, 3]]),
        (workbook["Sheet"], [["x", "y"], [4, 5]]),
    ):
        for row in rows:
            sheet.append(row)
    workbook.active, old.sheet_state = 1, "hidden"
    workbook.save(path)
    assert read(path)[1] == [[4, 5]]
    assert read(path, sheet="Old")[1] == [[1, 3, 2]]
    with pytest.raises(InputError, match="only hidden sheets"):
        read(path, target="z")


def test_an_archive_holds_one_table(tmp_path, read):
    with zipfile.ZipFile(tmp_path / "two.zip", "w") as archive:
        for name in ("a.csv", "b.csv", "__MACOSX/._a.csv"):
            archive.writestr(name, "x,y\n1,2\n")
    with pytest.raises(InputError, match=r"holds 'a.csv', 'b.csv'$"):
        read(tmp_path / "two.zip")
