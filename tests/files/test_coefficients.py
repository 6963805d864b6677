import pandas as pd
import pytest

from pyverify import InputError
from pyverify.files import read_coefficients

NAMES = ("body mass", "sex=male")
SERIES = pd.Series({"sex_male": -2.5, "const": 3.0, "body mass": 0.1})
LONG = SERIES.rename_axis("feature").reset_index(name="coef")

WRITTEN = {
    "R": '"","x"\n"(Intercept)",3\n"body.mass",0.1\n"sexmale",-2.5\n',
    "R csv2": '"";"s0"\n"(Intercept)";3\n"body.mass";0,1\n"sexmale";-2,5\n',
    "R lm.ridge": '"","x"\n"",3\n"body.mass",0.1\n"sexmale",-2.5\n',
    "R summary": ",Estimate,Std. Error\n(Intercept),3,1\nbody.mass,0.1,1\nsexmale,-2.5,1\n",
    "R row": '"","","body.mass","sexmale"\n"1",3,0.1,-2.5\n',
    "series": SERIES.to_csv(),
    "series without a header": SERIES.to_csv(header=False),
    "long": LONG.to_csv(index=False),
    "values first": LONG[["coef", "feature"]].to_csv(index=False),
    "long with an index": LONG.to_csv(),
    "row": SERIES.to_frame().T.to_csv(),
    "row without an index": SERIES.to_frame().T.to_csv(index=False),
    "title and utf-16": ("My fit\r\n\r\n" + LONG.to_csv(index=False)).encode("utf-16"),
    "json": SERIES.to_json(),
    "json frame": SERIES.to_frame("s0").to_json(),
    "json records": LONG.to_json(orient="records"),
    "json row": SERIES.to_frame().T.to_json(orient="records"),
    "json nested": '{"lam": 1, "intercept": 3, "coef": {"Body Mass": 0.1, "sex=male": -2.5}}',
    "json in order": '{"intercept_": 3, "coef_": [0.1, -2.5]}',
}


@pytest.mark.parametrize("content", WRITTEN.values(), ids=WRITTEN)
def test_what_other_tools_write(write, content):
    found = read_coefficients(write(content), NAMES)
    assert (found.coef.tolist(), found.intercept) == ([0.1, -2.5], 3)


def test_a_feature_may_be_named_like_an_intercept(write):
    found = read_coefficients(write("const,1\nx,2\n"), ["x", "const"])
    assert (found.coef.tolist(), found.intercept) == ([2, 1], None)


def test_features_may_be_numbered(write):
    found = read_coefficients(write(pd.Series([0.5, 2.0]).to_csv()), ["0", "1"])
    assert (found.coef.tolist(), found.intercept) == ([0.5, 2], None)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "none of the features"),
        ("a,1\n", "no coefficient for 'b'"),
        ("c,3\na,1\nb,2\n", "'c' is none of the features"),
        ("a,1\nb,2\na,3\n", "'a' is given twice"),
        ("a,1\nb,NA\n", "'b' is missing"),
        ("a,1\nb,two\n", "'b' is 'two'"),
        (",s0,s1\na,1,2\nb,3,4\n", "one column of coefficients.*'s0', 's1'"),
        ('{"a": 1, "a": 2, "b": 3}', "'a' is given twice"),
        ('{"a": 1, "b": null}', "'b' is None"),
        ('{"a": 1, "b": 1e999}', "not finite"),
        ("[1, 2, 3]", "3 unnamed values for 2"),
        ('{"a": 1,', "line 1"),
    ],
)
def test_a_fault_is_named(write, content, message):
    with pytest.raises(InputError, match=message):
        read_coefficients(write(content), ["a", "b"])
