"""Rows of one Dask frame stay together, however each pass orders them."""

import itertools

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import pyverify as pv
from pyverify.estimators import Ridge

RNG = np.random.default_rng(0)
N, NAMES = 400, list("abc")
TABLE = pd.DataFrame(RNG.normal(size=(N, 3)), columns=NAMES)
TABLE["y"] = TABLE @ [1, 2, 3] + RNG.normal(size=N)
TABLE = TABLE.assign(w=RNG.uniform(size=N), id=RNG.permutation(N), group=np.arange(N) % 7)
TABLE.loc[17, "a"] = 1e7  # leave-one-out finds this row in one pass, and skips it in the next
PASSES = itertools.count()


def lazy():
    return dd.from_pandas(TABLE, npartitions=3)


def merged():
    return lazy().merge(dd.from_pandas(TABLE[["id"]].assign(k=1.0), npartitions=3), on="id")


def anew(part):
    return part.sample(frac=1, random_state=next(PASSES)).reset_index(drop=True)


REORDERED = {
    "merge": merged,
    "sort": lambda: lazy().sort_values("group"),
    "shuffle": lambda: lazy().shuffle("group", ignore_index=True),
    "index": lambda: lazy().set_index("group"),
    "anew": lambda: lazy().map_partitions(anew),
    "moving": lambda: lazy().map_partitions(anew).clear_divisions().repartition(npartitions=5),
}


def assert_right(frame):
    right, data = (
        {"X": table[NAMES], "y": table.y, "weights": table.w} for table in (TABLE, frame)
    )
    fit, certificate = pv.certified_fit(**data, lam=1)
    np.testing.assert_allclose(fit.coef, pv.fit(**right, lam=1).coef)
    assert certificate.digits > 10
    for options in {}, {"method": "gcv"}:
        got, wanted = (pv.select(**each, lams=[1], **options).score for each in (data, right))
        np.testing.assert_allclose(got, wanted)


@pytest.mark.parametrize("how", REORDERED)
def test_on_threads(how):
    with dask.config.set(scheduler="threads"):
        assert_right(REORDERED[how]())


def test_folds_keep_their_rows_from_pass_to_pass():
    frame = REORDERED["anew"]()
    rows = pv.data.as_rows(frame[NAMES], frame.y)
    X, y, _, _ = rows.load()
    got, right = (pv.select(*data, [1], method="kfold").score for data in ((rows, None), (X, y)))
    np.testing.assert_allclose(got, right)


def test_an_estimator_takes_a_merged_frame():
    frame = merged()
    right = Ridge().fit(TABLE[NAMES], TABLE.y).coef_
    np.testing.assert_allclose(Ridge().fit(frame[NAMES], frame.y).coef_, right)


@pytest.mark.parametrize(
    "split",
    [
        lambda f: (f[NAMES], TABLE.y),
        lambda f: (f[NAMES], lazy().y),
        lambda f: (TABLE[NAMES], f.y),
        lambda f: (f[NAMES].to_dask_array(lengths=True), f.y.to_dask_array(lengths=True)),
    ],
)
def test_rows_that_went_through_different_shuffles_are_refused(split):
    with pytest.raises(pv.InputError, match="no fixed order"):
        pv.fit(*split(merged()), 1)


def test_fold_labels_are_refused_beside_a_shuffle():
    frame = merged()
    with pytest.raises(pv.InputError, match="X and folds cannot be paired"):
        pv.select(frame[NAMES], frame.y, method="kfold", folds=TABLE.group)


def test_labels_are_compared_across_different_partitions():
    y = dd.from_pandas(TABLE.y, npartitions=4)
    np.testing.assert_allclose(
        pv.fit(lazy()[NAMES], y, 1).coef, pv.fit(TABLE[NAMES], TABLE.y, 1).coef
    )
    with pytest.raises(pv.InputError, match="different row labels"):
        pv.fit(lazy()[NAMES], TABLE.y.sample(frac=1, random_state=0), 1)


def test_data_that_change_between_passes_are_refused():
    X = da.from_array(TABLE[NAMES].to_numpy(), 100).map_blocks(lambda part: part + next(PASSES))
    with pytest.raises(pv.InputError, match="differ each time"):
        pv.certified_fit(X, TABLE.y, 1)


def test_a_series_is_no_matrix():
    with pytest.raises(pv.InputError, match="X must be 2-D"):
        pv.fit(lazy().a, lazy().y, 1)
    with pytest.raises(pv.InputError, match="y must be a Dask array or frame"):
        pv.fit(lazy()[NAMES], lazy().y.mean(), 1)


@pytest.mark.parametrize("how", ["merge", "moving"])
def test_on_a_cluster(how, cluster):
    assert_right(REORDERED[how]())
