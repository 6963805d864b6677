import numpy as np
import pandas as pd
import pytest
import scipy.sparse

from pyverify import InputError
from pyverify.data import as_arrays, as_grid, as_matrix, as_number, as_penalty, as_weights

X = np.array([[1, 0], [0, 1], [1, 1]])


@pytest.mark.parametrize(
    "form",
    [
        np.ndarray.tolist,
        np.float32,
        np.bool_,
        np.uint64,
        np.ma.masked_array,
        pd.DataFrame,
        lambda X: pd.DataFrame(X).astype({0: "Int64", 1: bool}),
        scipy.sparse.coo_matrix,
        scipy.sparse.lil_array,
    ],
)
def test_every_form_gives_the_same_float64_array(form):
    got, _, _ = as_arrays(form(X), [1, 2, 3])
    assert (type(got), got.dtype) == (np.ndarray, np.float64)
    assert np.array_equal(got, X)


def test_repeated_sparse_entries_are_summed_in_a_copy():
    given = scipy.sparse.csr_matrix(([1.0, 2.0], [0, 0], [0, 2]), shape=(1, 2))
    assert as_matrix(given, sparse=True).data.tolist() == [3]
    assert given.data.tolist() == [1, 2]


def test_large_integers_pass_only_if_float64_holds_them():
    assert as_matrix([[2**60]]) == 2.0**60
    for X in [[2**60 + 1]], pd.DataFrame({"a": [2**60 + 1], "b": [0.5]}):
        with pytest.raises(InputError, match="X has integers past"):
            as_matrix(X)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (None, "X is missing"),
        ([1, 2], "X must be 2-D"),
        ([[]], "X is empty"),
        ([[1], [1, 2]], "X must be a rectangular array"),
        ([["a"]], "X must hold real numbers"),
        ([[1j]], "X must hold real numbers"),
        ([[1, None]], r"X\[0, 1\] is NaN"),
        (pd.DataFrame({"a": [1], "town": ["x"]}), "X's column 'town'"),
        (pd.DataFrame({"a": [1.0], "b": pd.array([None], "Int64")}), r"X\[0, 1\] is NaN"),
        (np.ma.masked_equal(X, 0), "X has masked values"),
        (scipy.sparse.csc_array([[0, 1], [np.inf, 0]]), r"X\[1, 0\] is infinite"),
    ],
)
def test_bad_matrices(value, message):
    with pytest.raises(InputError, match=message):
        as_matrix(value)


def test_bad_numbers():
    with pytest.raises(InputError, match="sigma must be one number"):
        as_number([1, 2], "sigma")
    with pytest.raises(InputError, match="lams must be a non-empty list"):
        as_grid([[1, 2]])
    with pytest.raises(InputError, match="weights are all zero"):
        as_weights([0, 0], 2)


@pytest.mark.parametrize(
    ("shape", "p", "k", "expected"),
    [((), 3, None, (1, 1)), ((3,), 3, 2, (3, 1)), ((2,), 3, 2, (1, 2)), ((1, 2), 2, 2, (1, 2))],
)
def test_penalties_by_column_and_by_target(shape, p, k, expected):
    assert as_penalty(np.ones(shape), p, k).shape == expected
