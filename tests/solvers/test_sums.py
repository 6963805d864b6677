"""Gram sums in each of their layouts, and the threads that BLAS is given."""

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from pyverify.certificates.balls import gamma
from pyverify.data import Block
from pyverify.exact import matmul, rational
from pyverify.solvers import sums, threads

FORMS = {
    "rows": np.ascontiguousarray,
    "columns": np.asfortranarray,
    "strided": lambda X: np.repeat(X, 2, axis=1)[:, ::2],
    "float32": lambda X: X.astype(np.float32),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
@pytest.mark.parametrize("shape", [(1, 1), (9, 3), (20_001, 3), (4_001, 20), (701, 60)])
@pytest.mark.parametrize(("weighted", "offset"), [(False, 0), (False, 2**20), (True, 2**20)])
@pytest.mark.parametrize("targets", [1, 6])
def test_sums_of_small_integers_are_exact(form, shape, weighted, offset, targets):
    rng, (n, p) = np.random.default_rng(0), shape
    Z = np.c_[np.ones(n), rng.integers(-9, 10, (n, p + targets))]
    weights = rng.integers(0, 4, n) ** 2.0 if weighted else None
    shift = offset * rng.integers(1, 8, p + targets).astype(float)
    X, y = np.hsplit(Z[:, 1:] + shift, [p])
    X = form(X)
    X.flags.writeable = False
    found, _ = sums.shifted_sums(Block(X, y, weights, 0), shift, n // 4 + 1)
    assert (found == (Z[:, : 1 + p].T * (weights if weighted else 1)) @ Z).all()


@pytest.mark.parametrize(("step", "depth"), [(1, 300), (20, 34), (299, 300), (1000, 300)])
def test_the_depth_bounds_the_rounding(step, depth):
    """After a large first term, each of the others is lost whole."""
    X = np.r_[1.0, np.full(299, 2.0**-26.6)][:, None]
    found, counted = sums.shifted_sums(Block(X.astype(np.float32), X, None, 0), np.zeros(2), step)
    values = rational(X.astype(np.float32))
    right = matmul(values.T, values)[0, 0]
    assert counted == depth
    assert abs(rational(found)[1, 1] - right) <= rational(gamma(counted)) * right


def blas_threads():
    known = {blas.filepath for blas in threads._libraries()}
    return {info["num_threads"] for info in threadpool_info() if info["filepath"] in known}


@pytest.mark.skipif(not threads._libraries(), reason="this BLAS has no setting for its threads")
def test_small_work_gets_one_thread_and_the_setting_comes_back():
    with threadpool_limits(2, "blas"):
        before = blas_threads()
        with threads.threads_for(np.empty((1000, 1000))):
            assert blas_threads() == before
        first, second = (threads.threads_for(np.eye(3)) for _ in range(2))
        for call in first, second:
            call.__enter__()
            assert blas_threads() == {1}
        for call in first, second:  # in the order of two threads' calls that overlap
            call.__exit__(None, None, None)
        assert blas_threads() == before
        with pytest.raises(np.linalg.LinAlgError), threads.one_thread(wanted=True):
            np.linalg.cholesky(-np.eye(2))
        assert blas_threads() == before
