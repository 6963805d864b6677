"""The same sums, and so the same fits, from every kind of storage."""

import os
import sys

import dask.array as da
import numpy as np
import psutil
import pytest

import pyverify
from pyverify import InputError
from pyverify.data import Rows, as_rows

RNG = np.random.default_rng(4)
X = RNG.normal(size=(600, 4)) + np.array([1.7e9, 0, 5, 0])
Y = X[:, 1] + RNG.normal(size=600)
W = np.where(np.arange(600) < 70, 0, RNG.uniform(size=600))
HARD = np.c_[X, X[:, 1], np.arange(600) == 300]


class Stream(Rows):
    def __init__(self, X, y, weights, length=64):
        self.n_rows, self.n_columns = X.shape
        self.arrays, self.length, self.tasks = (X, y, weights), length, []

    def chunks(self, task):
        self.tasks.append(task)
        for start in range(0, len(self.arrays[0]), self.length):
            yield tuple(array[start : start + self.length] for array in self.arrays)


def results(X, y, weights):
    """The fit and each kind of selection; on the way, a certificate must find a known error."""
    fit = pyverify.fit(X, y, 1e-9, weights=weights)
    found = [fit.coef, fit.intercept]
    for options in {"method": "loo"}, {"method": "gcv"}, {"method": "kfold", "seed": 1}:
        found.append(pyverify.select(X, y, [1e-9, 10], weights=weights, **options).scores)
    moved = pyverify.fit(X, y, 1, weights=weights).coef + np.eye(len(fit.coef))[2]
    bounds = pyverify.certify(X, y, 1, moved, intercept=0.0, weights=weights)
    assert 0.9 < bounds.lower <= 1 + 1e-9
    assert 1 - 1e-9 <= bounds.upper < 1.1
    return found


def assert_same(got, right):
    for ours, theirs in zip(got, right, strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-8)


@pytest.mark.parametrize("X", [X, HARD], ids=["easy", "hard"])
def test_a_stream_and_a_memory_map_give_the_results_of_an_array(X, tmp_path):
    right = results(X, Y, W)
    assert_same(results(Stream(X, Y, W), None, None), right)
    np.save(tmp_path / "X.npy", X)
    assert_same(results(np.load(tmp_path / "X.npy", mmap_mode="r"), Y, W), right)


@pytest.mark.parametrize("X", [X, HARD], ids=["easy", "hard"])
def test_dask_gives_the_results_of_an_array(X, cluster):
    lazy = da.from_array(X, chunks=((200, 0, 130, 270), -1)), da.from_array(Y, chunks=250), W
    assert_same(results(*lazy), results(X, Y, W))


def test_dask_works_on_the_workers(cluster):
    rows = as_rows(da.from_array(X, chunks=(30, -1)), Y)
    seen = rows.reduce(lambda block: [(block.start, os.getpid())], list.__add__, task="")
    starts, processes = zip(*seen, strict=True)
    assert starts == tuple(range(0, 600, 30))
    assert set(processes) <= set(cluster.run(os.getpid).values())


def test_dask_with_split_columns_unknown_lengths_and_a_bad_value(cluster):
    lazy, keep = da.from_array(X, chunks=(200, 3)), da.from_array(Y > 0, chunks=200)
    got = pyverify.fit(lazy[keep], Y[Y > 0], 1)
    assert_same([got.coef], [pyverify.fit(X[Y > 0], Y[Y > 0], 1).coef])
    with pytest.raises(InputError, match=r"y\[599\] is NaN"):
        pyverify.fit(lazy, np.r_[Y[1:], np.nan], 1)


def test_a_wide_stream_is_loaded():
    got = pyverify.select(Stream(X[:3], Y[:3], np.ones(3), length=2), None, [1])
    assert_same([got.score], [pyverify.select(X[:3], Y[:3], [1]).score])


def test_selection_with_its_fit_and_trace_takes_two_passes():
    stream = Stream(*(np.concatenate([array] * 3) for array in (X, Y, W)))
    whole = pyverify.decompose(stream, None)
    whole.path(whole.select().lams)
    assert stream.tasks == ["Summing", "Cross-validating"]


def test_faulty_streams():
    with pytest.raises(InputError, match="y and weights must be None"):
        pyverify.fit(Stream(X, Y, W), Y, 1)
    with pytest.raises(InputError, match="weights are all zero"):
        pyverify.fit(Stream(X, Y, 0 * W), None, 1)
    with pytest.raises(InputError, match="X has masked values"):
        pyverify.fit(Stream(np.ma.masked_less(X, 0), Y, W), None, 1)
    narrow = Stream(X, Y, W)
    narrow.n_columns += 1
    with pytest.raises(InputError, match=r"should have \(5, 1\) columns"):
        pyverify.fit(narrow, None, 1)
    short = Stream(X, Y, W)
    short.n_rows += 1
    with pytest.raises(InputError, match="should have 601 rows"):
        pyverify.fit(short, None, 1)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux frees the pages at once")
def test_a_memory_map_does_not_stay_resident(tmp_path):
    n, p = 400_000, 50
    mapped = np.lib.format.open_memmap(tmp_path / "X.npy", "w+", float, (n, p))
    rows, process = as_rows(np.asarray(mapped)[:, 1:], np.zeros(n)), psutil.Process()
    before = process.memory_info().rss
    peak = rows.reduce(lambda _: process.memory_info().rss, max, task="")
    assert peak - before < mapped.nbytes / 2


def test_changes_to_a_private_memory_map_survive(tmp_path):
    np.save(tmp_path / "X.npy", X)
    mapped = np.load(tmp_path / "X.npy", mmap_mode="c")
    mapped[0, 0] = 7
    pyverify.fit(mapped, Y, 1)
    assert mapped[0, 0] == 7
