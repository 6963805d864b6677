from decimal import Decimal
from fractions import Fraction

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
        with pytest.raises(InputError, match="has integers past"):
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


@pytest.mark.parametrize(
    "value",
    [
        [[2**53 + 1, 0.5]],
        [[2**64 + 1]],
        [[np.uint64(2**63 + 1), -1]],
        np.array([[2**63 - 1]]),
        [[Decimal("1700000000000000100")]],
        [[Decimal("1700000000.000000037")]],
        [[Fraction(1, 3)]],
        [[10**400]],
        pd.DataFrame({"a": pd.Categorical([2**60 + 1]), "b": [0.5]}),
    ],
)
def test_numbers_that_float64_would_round_are_refused(value):
    with pytest.raises(InputError, match="float64 cannot hold"):
        as_matrix(value)


def test_a_short_decimal_is_read_as_a_float_literal_is():
    assert as_matrix([[Decimal("0.1"), Fraction(1, 4), Fraction(3, 10)]]).tolist() == [
        [0.1, 0.25, 0.3]
    ]


def test_a_setting_may_be_rounded():
    assert as_number(10**30, "lam") == 1e30
    assert as_grid([Fraction(1, 3)]) == 1 / 3


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (pd.DataFrame({"zip": ["02134"]}), "column 'zip' must hold real numbers, not '02134'"),
        (np.array([[np.timedelta64(1, "s"), 1.0]], dtype=object), "must hold real numbers"),
        (pd.DataFrame({"a": [pd.NA, 1]}), r"X\[0, 0\] is NaN"),
        (list(np.ma.masked_equal(X, 0)), "masked"),
    ],
)
def test_what_is_no_number_is_not_made_one(value, message):
    with pytest.raises(InputError, match=message):
        as_matrix(value)
