import numpy as np
import pandas as pd
import pytest

from pyverify import InputError
from pyverify.files import columns

TABLE = "id,town,x,w,y\na,Oslo,1,2,3\nb, Bern,4,5,6\nc,Rome,,8,9\nd,Oslo,7,0,1\n"


def test_chosen_features_keep_their_order_and_other_columns_may_hold_anything(write, read):
    names, rows, notes = read(write(TABLE), target="Y", features=["W"])
    assert (names, rows, notes) == (("w",), [[2, 3], [5, 6], [8, 9], [0, 1]], [])


def test_indicators_weights_and_dropped_rows(write, read):
    names, rows, notes = read(
        write(TABLE), ignore=["id"], encode=["town"], weights="w", drop_missing=True
    )
    assert names == ("town=Bern", "town=Oslo", "x")
    assert rows == [[0, 1, 1, 3, 2], [1, 0, 4, 6, 5], [0, 1, 7, 1, 0]]
    assert notes == ["Dropped 1 of 4 rows for missing values."]


def test_a_name_may_hold_a_comma_or_differ_only_in_case(write, read):
    path = write('"a,b",a,A,y\n1,2,3,4\n')
    assert read(path, features=["a,b"])[1] == [[1, 4]]
    assert read(path, features=["A,a"])[1] == [[3, 2, 4]]


@pytest.mark.parametrize(
    ("content", "roles", "message"),
    [
        (TABLE, {"features": ["x", "y"]}, "'y' is given two roles"),
        (TABLE, {"ignore": ["twon"]}, "--ignore.*Did you mean 'town'"),
        ("x,w,y\n1,1,1\n1,-2,3\n", {"weights": "w"}, "row 3, column 'w'.*negative"),
        ("x,y\na,1\n,2\n", {"encode": ["x"]}, "row 3, column 'x'.*missing"),
        ("x,y\nOslo,1\noslo,2\n", {"encode": ["x"]}, "both 'Oslo' and 'oslo'"),
        ("x,y\n,1\n", {"drop_missing": True}, "every row"),
        (TABLE, {"features": ["w"], "encode": ["id"]}, "more than 3 different"),
    ],
)
def test_a_fault_is_named(write, read, monkeypatch, content, roles, message):
    monkeypatch.setattr(columns, "MAX_LEVELS", 3)
    with pytest.raises(InputError, match=message):
        read(write(content), **roles)


def levels_file(write, *levels):
    return write("g,y\n" + "".join(f"{level},{i}\n" for i, level in enumerate(levels)))


def test_a_word_for_missing_is_no_level_unless_the_user_says_so(write, read):
    path = levels_file(write, "gas", "N/A", "null", "NaN", "?", "<NA>", "NA", "-", "None", "Na")
    roles = {"encode": ["g"], "drop_missing": True}
    assert read(path, **roles)[0] == ("g=Na", "g=None", "g=gas")
    assert read(path, **roles, missing=["None", "Na"], not_missing=["NA"])[0] == ("g=NA", "g=gas")
    assert read(levels_file(write, "+", "-"), **roles)[0] == ("g=+", "g=-")


def test_none_is_in_doubt_if_nothing_else_could_be_dropped(write, read):
    path = levels_file(write, "gas", "None")
    assert read(path, encode=["g"])[0] == ("g=None", "g=gas")
    with pytest.raises(InputError, match="--not-missing None"):
        read(path, encode=["g"], drop_missing=True)


FRAME = pd.DataFrame(np.random.default_rng(0).integers(10, 99, (24, 3)), columns=["a", "b", "y"])
ROWS = FRAME.to_numpy().tolist()


@pytest.mark.parametrize(
    "name", ["Unnamed: 0", "index", "level_0", "X.1", "id", "flat_id", "No.", "#"]
)
@pytest.mark.parametrize("start", [0, 1, 1001])
def test_a_column_that_labels_the_rows_is_left_out(write, read, name, start):
    path = write(FRAME.assign(**{name: FRAME.index + start}).iloc[:, [3, 0, 1, 2]].to_csv())
    assert read(path)[:2] == (("a", "b"), ROWS)
    assert read(path, keep=[name])[0] == (name, "a", "b")


def test_row_labels_that_r_wrote_twice(write, read):
    assert read(write(FRAME.rename_axis("X").reset_index().to_csv()))[:2] == (("a", "b"), ROWS)


@pytest.mark.parametrize(("name", "start"), [("year", 1990), ("t", 0), ("trend", 1), ("dose", 5)])
def test_a_trend_is_a_feature(write, read, name, start):
    path = write(FRAME.assign(**{name: FRAME.index + start}).to_csv(index=False))
    assert read(path)[0] == ("a", "b", name)


def test_a_counter_with_no_telling_name_is_in_doubt(write, read):
    for frame in (FRAME.assign(flat=FRAME.index + 1), FRAME.assign(id=FRAME.index[::-1] * 3)):
        with pytest.raises(InputError, match=r"--ignore (flat|id) if it does, or --keep"):
            read(write(frame.to_csv(index=False)))
    assert read(write(FRAME[["y"]].assign(x=FRAME.index).to_csv(index=False)))[0] == ("x",)


def with_rows(**rows):
    return pd.concat([FRAME.rename(index="flat {}".format), pd.DataFrame(rows).T])


SUMMARISED = {
    "total": with_rows(Total=FRAME.sum()).to_csv(),
    "mean and total": with_rows(
        Mean=FRAME.mean().round(1), Sum=FRAME.sum(), Max=FRAME.max()
    ).to_csv(),
    "only y": with_rows(Gesamt=FRAME[["y"]].sum()).to_csv(),
    "caption among numbers": FRAME.to_csv(index=False)
    + f"\nTOTAL,{FRAME.b.sum()},{FRAME.y.sum()}\n",
    "subtotals": pd.concat(
        [
            FRAME[:9],
            FRAME[:9].sum().to_frame("North total").T,
            FRAME[9:],
            FRAME[9:].sum().to_frame("South total").T,
            FRAME.sum().to_frame("Grand total").T,
        ]
    ).to_csv(),
}


@pytest.mark.parametrize("content", SUMMARISED.values(), ids=SUMMARISED)
def test_summary_rows_are_left_out(write, read, content):
    _, rows, notes = read(write(content))
    assert rows == ROWS
    assert "totals" in notes[-1]


IN_DOUBT = {
    "no caption": with_rows(Total=FRAME.sum()).to_csv(index=False),
    "other numbers": with_rows(Total=FRAME.sum() * 2).to_csv(),
    "at the top": with_rows(Total=FRAME.sum()).iloc[np.arange(-1, 24)].to_csv(),
}


@pytest.mark.parametrize("content", IN_DOUBT.values(), ids=IN_DOUBT)
def test_the_user_settles_a_row_that_may_be_a_total(write, read, content):
    with pytest.raises(InputError, match="--totals drop"):
        read(write(content))
    assert read(write(content), totals="drop")[1] == ROWS
    assert len(read(write(content), totals="keep")[1]) == len(ROWS) + 1


def test_rows_that_only_resemble_summaries_are_kept(write, read):
    large = with_rows(mansion=FRAME.sum() + np.array([3, -7, 11]))
    rated = FRAME.set_axis(["Good", "Average"] * 12)
    oil = FRAME.rename(index={0: "Total", 7: "Total SA", 23: "Max"})
    for frame in (large, rated, oil):
        assert read(write(frame.to_csv()))[1] == frame.to_numpy().tolist()
