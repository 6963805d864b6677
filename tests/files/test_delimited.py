import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pyverify import InputError
from pyverify.files import grids

CLEAN = "größe,age,y\n1.5,2000,3\n-0.25,5,6.125\n7,8,9\n"
NAMES = ("größe", "age")
ROWS = [[1.5, 2000, 3], [-0.25, 5, 6.125], [7, 8, 9]]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")

SAME_AS_CLEAN = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": EUROPEAN,
    "tabs and decimal commas": EUROPEAN.replace(";", "\t"),
    "quoted decimal commas": 'größe,age,y\n"1,5",2000,3\n"-0,25",5,"6,125"\n7,8,9\n',
    "thousands": CLEAN.replace("2000", '"2,000"'),
    "european thousands": EUROPEAN.replace("2000", "2.000"),
    "spaced thousands": EUROPEAN.replace("2000", "2\u202f000"),
    "typeset minus": CLEAN.replace("-", "−"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "title": "Survey of 2024\n\n" + CLEAN,
    "padded title": "Survey,,\n,,\n" + CLEAN,
    "title with commas": "Survey, spring, final\n" + CLEAN,
    "excel's hint": "sep=;\n" + EUROPEAN,
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n  \n,,\n"),
    "stray spaces": CLEAN.replace(",", " , "),
    "spaces before quotes": CLEAN.replace("größe,age,y", '"größe", "age", "y"'),
    "letter case": CLEAN.replace("y", "Y"),
    "trailing delimiters": CLEAN.replace("\n", ",\n"),
    "trailing delimiter on the header": CLEAN.replace("y", "y,"),
    "trailing delimiters on the rows": CLEAN.replace("\n", ",\n").replace("y,", "y"),
}


@pytest.mark.parametrize("content", SAME_AS_CLEAN.values(), ids=SAME_AS_CLEAN)
def test_files_as_people_save_them(write, read, content):
    assert read(write(content))[:2] == (NAMES, ROWS)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("x,y\n", "no rows"),
        ("y\n1\n", "no feature"),
        ("x,z\n1,2\n", "no column 'y'.*'x', 'z'"),
        ("1,2\n3,4\n", "no column 'y'"),
        ("x,y,y\n1,2,3\n", "columns 2 and 3"),
        ("x,x,y\n1,2,3\n", "2 columns are named 'x'"),
        ("x,,y\n1,2,3\n", "column 2 has values but no name"),
        ("Title\n\nx,y\n1,2\n\n \n3,\n", "row 7, column 'y'.*--drop-missing"),
        ("x,y\n1,2\nNA,3\n", "row 3, column 'x'.*--drop-missing"),
        ("x,y\n1,2\nten,3\n", "row 3, column 'x': 'ten'.*--encode"),
        ("x,y\n1,2\n1e999,3\n", "row 3, column 'x'.*not finite"),
        ("x,z,y\n1,2,3\n4,5\n6,7,8\n", "row 3 has 2 fields"),
        ("x,y\n1,2,3\n4,5,6\n", "row 2 has 3 fields"),
        ('x,y\n"1,234",2\n', "row 2, column 'x'.*--decimal"),
        ("x;y\n1.234;2\n", "row 2, column 'x'.*--decimal"),
        ("x;y\n1,5;2,5\n1.5;2\n", "row 3, column 'x'.*--decimal"),
    ],
)
def test_a_fault_is_named(write, read, content, message):
    with pytest.raises(InputError, match=f"data.csv: .*{message}"):
        read(write(content))


@pytest.mark.parametrize(("decimal", "value"), [(".", 1234), (",", 1.234)])
def test_the_option_settles_a_doubtful_decimal_mark(write, read, decimal, value):
    assert read(write('x,y\n"1,234",2\n'), decimal=decimal)[1] == [[value, 2]]


def test_a_header_of_numbers(write, read):
    assert read(write("0,1\n5,1\n7,8\n"), target="1")[:2] == (("0",), [[5, 1], [7, 8]])


def test_text_past_the_limit_is_refused(write, read, monkeypatch):
    monkeypatch.setattr(grids, "MAX_TEXT_BYTES", 10)
    with pytest.raises(InputError, match="Parquet"):
        read(write(CLEAN))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1), st.booleans())
def test_every_float_is_read_exactly(write, read, values, european):
    text = "x,y\n" + "".join(f"{value!r},0.5\n" for value in values)
    text = text.replace(",", ";").replace(".", ",") if european else text
    assert read(write(text))[1] == [[value, 0.5] for value in values]
