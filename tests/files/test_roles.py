import pytest

from pyverify import InputError
from pyverify.files import dataset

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
    monkeypatch.setattr(dataset, "MAX_LEVELS", 3)
    with pytest.raises(InputError, match=message):
        read(write(content), **roles)
