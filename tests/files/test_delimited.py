import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pyverify import InputError
from pyverify.files import pieces, text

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
    "spaces": CLEAN.replace(",", " "),
    "spaces and decimal commas": EUROPEAN.replace(";", " "),
    "aligned": "  größe   age      y\n    1.5  2000      3\n  -0.25     5  6.125\n 7 8 9\n",
    "aligned with a title": "Flats by y, age and size\n" + CLEAN.replace(",", "   "),
    "write.table": '"größe" "age" "y"\n"1" 1.5 2000 3\n"4" -0.25 5 6.125\n"9" 7 8 9\n',
    "write.table, tabs": "größe\tage\ty\n1\t1.5\t2000\t3\n4\t-0.25\t5\t6.125\n9\t7\t8\t9\n",
    "currency": 'größe,age,y\n$1.50,"$2,000",3 €\n-$0.25,$5,6.125 €\n$ 7,8,€9\n',
    "accounting": CLEAN.replace("-0.25", "($0.25)"),
    "per cent": "größe,age,y\n150%,2000,3\n-25 %,5,6.125\n7e2%,8,9\n",
    "comment that names the target": "# size, age, y\n" + CLEAN,
    "many comments": '# it"s, 1, 2\n' * 300 + CLEAN,
    "comment between rows": CLEAN.replace("\n7", '\n# from 2020, 5" wide\n#moved\n7'),
    "rows commented out": CLEAN.replace("\n7", "\n#1,2,3\n# 4,5,6\n7"),
    "commented header": "# " + CLEAN,
    "footnotes": CLEAN + "\nSource: survey, 2020\n* provisional,,\n",
    "footnote straight below": CLEAN + "All prices are net\n",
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
        ("1,2\n3,4\n", "no column 'y'.*'0', '1'"),
        ("x,y,y\n1,2,3\n", "columns 2 and 3"),
        ("x,x,y\n1,2,3\n", "2 columns are named 'x'"),
        ("x,,y\n1,2,3\n", "column 2 has values but no name"),
        ("Title\n\nx,y\n1,2\n\n \n3,\n", "row 7, column 'y'.*--drop-missing"),
        ("x,y\n1,2\nNA,3\n", "row 3, column 'x'.*--drop-missing"),
        ("x,y\n1,2\nten,3\n", "row 3, column 'x': 'ten' is not a number. Correct it"),
        ("x,y\nred,2\nblue,3\n", "row 2, column 'x': 'red'.*--encode x"),
        ("x,y\nF,2\nM,3\nF,4\n", "'F' is not a number.*--encode x"),
        ("x,y\n5%,2\n7,3\n", "only some of its numbers have a per cent sign"),
        ("x,y\n$5,2\n€7,3\n", "row 3.*Use one unit"),
        ("x,y\n#DIV/0!,2\n7,3\n", "row 2.*spreadsheet's error"),
        ("x,y\n1700000000000000037,2\n7,3\n", "column 'x'.*float64 cannot hold"),
        ("x;y\n1,5;1.700.000.000.000.000.037\n", "column 'y'.*float64 cannot hold"),
        ('x,y,z\n1,2,a\n3,4,"b\n5,6,c\n', "row 3 opens a quote"),
        ('x,y,z\n1,2,"a\n3,4,b\n5,6,"c"\n7,8,d\n', "row 2 opens a quote"),
        ('x,y,z\n1,2,"a\n3,4,12"\n5,6,c\n', "row 2 opens a quote"),
        ('x,z,w,y\n1,"a,"b",2\n', "row 2 opens a quote"),
        ("x,y\nElm St,1\n# 5 Oak St,2\n", "row 3 may be a comment"),
        ("x;y\n71;930\n84;1,100\n", "row 3, column 'y'.*--decimal"),
        ("x;y\n71,5;930\n84;1,100\n", "row 3, column 'y'.*--decimal"),
        ("x\ty\n71\t930\n84\t1.125\n", "row 3, column 'y'.*--decimal"),
        ("x,y\n71,930\n84,1.100\n", "row 3, column 'y'.*--decimal"),
        ("x,y\n01/02/2020,1\n03/04/2020,2\n", "day or the month first.*--date-format"),
        ("x,y\n2020-01-02,1\n2020-02-30,2\n", "row 3.*is not a date. Correct it"),
        ("x,y\n1,2\n1e999,3\n", "row 3, column 'x'.*not finite"),
        ("x,z,y\n1,2,3\n4,5\n6,7,8\n", "row 3, column 'y': the value is missing"),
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


def test_numbers_with_no_header(write, read):
    path = write("7.5 3 1\n2 4 6\n")
    assert read(path, target="2")[:2] == (("0", "1"), [[7.5, 3, 1], [2, 4, 6]])
    with pytest.raises(InputError, match="--no-header"):
        read(path, target="1")
    assert read(path, target="1", header=False)[1] == [[7.5, 1, 3], [2, 6, 4]]
    assert read(path, target="1", header=True)[:2] == (("7.5", "3"), [[2, 4, 6]])


@pytest.mark.parametrize(
    ("cells", "options", "values"),
    [
        (["TRUE", "false", "True"], {}, [1, 0, 1]),
        (["T", "F"], {}, [1, 0]),
        (["930", '"1,100"'], {}, [930, 1100]),
        (['"$1,125"', '"$2,375"'], {}, [1125, 2375]),
        (["0.07%", "0"], {}, [0.0007, 0]),
        (["9007199254740994", "1e300"], {}, [2**53 + 2, 1e300]),
        (["1", "?", ".", "-", "<NA>", "None", "#N/A", "2"], {"drop_missing": True}, [1, 2]),
        (["1", "-999.0", "n.d."], {"drop_missing": True, "missing": ["-999", "n.d."]}, [1]),
        (["1970-01-02", "2020-03-01"], {}, [1, 18322]),
        (["02/01/1970", "31/01/1970"], {}, [1, 30]),
        (["19700102", "19700201"], {"date_format": "%Y%m%d"}, [1, 31]),
        (["200811"], {"date_format": "%Y%m%d"}, [200811]),
        (["1970-01-02"], {"date_format": "%d/%m/%Y"}, [1]),
        (["2.1.1970", "3.2.1970"], {}, [1, 33]),
        (["01/02/70", "02/01/70"], {"date_format": "%m/%d/%y"}, [1, 31]),
        (["1970-01-01 00:01:00.5", "1970-01-01T02:00+01:00"], {}, [60.5, 3600]),
    ],
)
def test_ways_to_write_a_value(write, read, cells, options, values):
    path = write("x,y\n" + "".join(f"{cell},5\n" for cell in cells))
    assert read(path, **options)[1] == [[value, 5] for value in values]


def test_rows_that_look_odd_but_are_whole(write, read):
    content = (
        'id,x,y,note\n#1,1,2,5" pipe\n#2,3,4\n#3,5,6,"two\nlines, at 5"\nTotal,7,8,\n#5,9,1,a\n'
    )
    _, rows, notes = read(write(content), features=["x"])
    assert rows == [[1, 2], [3, 4], [5, 6], [7, 8], [9, 1]]
    assert "from row 3" in notes[0]


def test_a_cell_may_hold_the_targets_name_or_a_quoted_hash(write, read):
    content = 'a,b,c,x,y\nn,y,n,1,2\n"# 5",n,n,3,4\ny,n,n,5,6\n'
    assert read(write(content), features=["x"])[1] == [[1, 2], [3, 4], [5, 6]]


def test_aligned_names_may_have_spaces(write, read):
    content = "town       body mass    y\nNew York         1.5    2\nBern               3    4\n"
    assert read(write(content), ignore=["town"])[:2] == (("body mass",), [[1.5, 2], [3, 4]])


def test_a_gap_in_aligned_columns_shifts_nothing(write, read):
    with pytest.raises(InputError, match="row 3 has 2 fields"):
        read(write("x  y  z\n1  2  3\n   5  6\n7  8  9\n"), ignore=["z"])


def test_every_bad_column_is_reported_at_once(write, read):
    with pytest.raises(InputError) as caught:
        read(write("town,mass,age,y\nOslo,5 kg,1,a\nBern,7 kg,,b\n"))
    town, mass, age, y = str(caught.value).splitlines()
    assert "--encode town" in town
    assert "--drop-missing" in age
    assert "--encode" not in mass + y


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize(("separator", "mark"), [",.", ";,", " ."])
def test_where_the_blocks_end_makes_no_difference(
    write, read, small_blocks, separator, mark, encoding
):
    odd = {50: '"two\r\nlines"', 90: "Zürich", 260: '"a' + "\r\nb" * 150 + '"'}
    lines, expected = ["Title", "x|y|note"], []
    for i in range(400):
        x = f"{i / 8}".replace(".", mark) if i != 300 else "NA"
        lines += [f"{x}|{i * i}|{odd.get(i, 'a')}", *{120: [""], 170: ["# aside"]}.get(i, [])]
        expected += [[i / 8, i * i]] * (i != 300)
    content = "\r\n".join([*lines, "", "Source: us"]).replace("|", separator).encode(encoding)
    assert read(write(content), ignore=["note"], drop_missing=True)[1] == expected
    with pytest.raises(InputError, match="row 305, column 'x'"):
        read(write(content), ignore=["note"])


@pytest.mark.parametrize("row", range(200, 224, 2))
def test_a_fault_is_found_in_any_block(write, read, small_blocks, row):
    lines = ["x,y,note", *(f"{i}.5,{i},a" for i in range(300))]
    faults = {'1,2,"a': "opens a quote", "1,2,a,4": "has 4 fields", f"{2**53 + 1},2,a": "float64"}
    for line, message in faults.items():
        with pytest.raises(InputError, match=message):
            read(write("\n".join([*lines[:row], line, *lines[row:]])), ignore=["note"])


def test_the_first_block_does_not_settle_what_it_cannot_show(write, read, small_blocks):
    with pytest.raises(InputError, match="day or the month first"):
        read(write("x,y\n" + "01/01/2020,1\n" * 200 + "01/02/2020,2\n"))


@pytest.fixture
def small_blocks(monkeypatch):
    for name in ("FIRST_BLOCK_BYTES", "BLOCK_BYTES", "LAST_BLOCK_BYTES"):
        monkeypatch.setattr(text, name, 256)
    monkeypatch.setattr(pieces, "MAX_KEPT_VALUES", 100)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1), st.booleans())
def test_every_float_is_read_exactly(write, read, values, european):
    text = "x,y\n" + "".join(f"{value!r},0.5\n" for value in values)
    text = text.replace(",", ";").replace(".", ",") if european else text
    assert read(write(text))[1] == [[value, 0.5] for value in values]
