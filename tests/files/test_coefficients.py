import gzip
import json

import numpy as np
import pandas as pd
import pytest

from pyverify import InputError
from pyverify.files import Roles, open_table, read_model


@pytest.fixture
def read_coefficients(write):
    def read(path, names):
        data = write(",".join([*names, "y"]) + "\n" + "0.5," * len(names) + "1\n", "table.csv")
        return read_model(open_table(data, "y"), Roles("y"), path)[1]

    return read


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
    "R write.table": '"x"\n"(Intercept)" 3\n"body.mass" 0.1\n"sexmale" -2.5\n',
    "R write.table summary": '"Estimate" "Std. Error"\n"(Intercept)" 3 1\n"body.mass" 0.1 1\n'
    '"sexmale" -2.5 1\n',
    "R write.table row": '"(Intercept)" "body.mass" "sexmale"\n"1" 3 0.1 -2.5\n',
    "R print": "(Intercept)   body.mass \n        3.0         0.1 \n    sexmale \n       -2.5 \n",
    "R print lm.ridge": "     body.mass sexmale\n 3.0       0.1    -2.5\n",
    "printed series": str(SERIES),
    "savetxt": "# fitted today\n# const body_mass sex_male\n3.0e+00 1.0e-01 -2.5e+00\n",
    "comments": "# lambda, 5\n" + LONG.to_csv(index=False) + "\nSource: our fit, 2020\n",
    "units": "const,$3\nbody mass,10%\nsex_male,-2.5\n".replace("10%", "$0.10"),
    "missing last field": "term,coef,note\nconst,3\nbody mass,0.1,big\nsex_male,-2.5\n",
    "json feature_names": json.dumps(
        {"feature_names": NAMES[::-1], "coef": [-2.5, 0.1], "intercept": 3, "model": "ridge"}
    ),
    "json scikit-learn": json.dumps(
        {"feature_names_in_": NAMES[::-1], "coef_": [[-2.5, 0.1]], "intercept_": [3]}
    ),
    "json text": json.dumps({"names": NAMES, "coef": ["0.1", "-2.5"], "intercept": "3"}),
    "json split": SERIES.to_json(orient="split"),
    "json columns": LONG.to_json(),
    "json pairs": json.dumps(list(SERIES.items())),
    "jsonlite": '{"(Intercept)":[3],"body.mass":[0.1],"sexmale":[-2.5]}',
    "json": SERIES.to_json(),
    "json frame": SERIES.to_frame("s0").to_json(),
    "json records": LONG.to_json(orient="records"),
    "json row": SERIES.to_frame().T.to_json(orient="records"),
    "json nested": '{"lam": 1, "intercept": 3, "coef": {"Body Mass": 0.1, "sex=male": -2.5}}',
    "json in order": '{"intercept_": 3, "coef_": [0.1, -2.5]}',
}


@pytest.mark.parametrize("content", WRITTEN.values(), ids=WRITTEN)
def test_what_other_tools_write(write, read_coefficients, content):
    found = read_coefficients(write(content), NAMES)
    assert (found.coef.tolist(), found.intercept) == ([0.1, -2.5], 3)


def test_a_feature_may_be_named_like_an_intercept(write, read_coefficients):
    found = read_coefficients(write("const,1\nx,2\n"), ["x", "const"])
    assert (found.coef.tolist(), found.intercept) == ([2, 1], None)


def test_features_may_be_numbered(write, read_coefficients):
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
        ("a,1\nb,two\n", "'b': 'two' is not a number"),
        (",s0,s1\na,1,2\nb,3,4\n", "one column of coefficients.*'s0', 's1'"),
        ('{"a": 1, "a": 2, "b": 3}', "'a' is given twice"),
        ('{"a": 1, "b": null}', "'b' is None"),
        ('{"a": 1, "b": 1e999}', "not finite"),
        ("[1, 2, 3]", "3 unnamed values for 2"),
        ('{"a": 1,', "line 2"),
        ("[" * 100_000, "nested too deeply"),
        ('{"feature_names": ["a", "b", "c"], "coef": [1, 2]}', "2 coefficients, but 3 names"),
        ('{"feature_names": ["a", "c"], "coef": [1, 2]}', "'c' is none"),
        ("a,1\nb,2\nconst\n", "intercept is missing"),
        ("a,1\nb,2\nconst,?\n", "intercept is missing"),
        ('a,1\n"b,2\nconst,3\n', "row 2 opens a quote"),
        ("term,coef\nconst,n/a\na,1\nb,2\n", "intercept is missing"),
        ("const,about 3\na,1\nb,2\n", "'const': 'about 3' is not a number"),
        ("a;930\nb;1,100\n", "--decimal"),
        ("1\n2\n3\n", "which is the intercept"),
    ],
    ids=lambda text: text[:30],
)
def test_a_fault_is_named(write, read_coefficients, content, message):
    with pytest.raises(InputError, match=message):
        read_coefficients(write(content), ["a", "b"])


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("c.csv.gz", lambda path: path.write_bytes(gzip.compress(SERIES.to_csv().encode()))),
        ("c.zip", SERIES.to_csv),
        ("c.xlsx", SERIES.to_excel),
        ("c.parquet", LONG.to_parquet),
    ],
)
def test_other_formats(tmp_path, read_coefficients, name, save):
    save(tmp_path / name)
    found = read_coefficients(tmp_path / name, NAMES)
    assert (found.coef.tolist(), found.intercept) == ([0.1, -2.5], 3)


@pytest.mark.parametrize(("name", "save"), [("c.txt", np.savetxt), ("c.npy", np.save)])
@pytest.mark.parametrize("shape", [(2,), (1, 2)])
def test_values_with_no_names_follow_the_columns(tmp_path, read_coefficients, name, save, shape):
    save(tmp_path / name, np.reshape([0.1, -2.5], shape))
    found = read_coefficients(tmp_path / name, NAMES)
    assert (found.coef.tolist(), found.intercept) == ([0.1, -2.5], None)


def test_a_nameless_intercept_is_no_feature(write, read_coefficients):
    found = read_coefficients(write('"","x"\n"",1\n"x",2\n"X2019",3\n'), ["x", "2019"])
    assert (found.coef.tolist(), found.intercept) == ([2, 3], 1)


def test_a_heading_may_be_a_features_name(write, read_coefficients):
    assert read_coefficients(write('"","x"\n"x",2\n'), ["x"]).coef.tolist() == [2]
    found = read_coefficients(write('"","s0"\n"(Intercept)",1\n"s",2\n'), ["s"])
    assert (found.coef.tolist(), found.intercept) == ([2], 1)
