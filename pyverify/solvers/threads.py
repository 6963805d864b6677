"""Small work runs on one thread.

Threads gain nothing on it. And NumPy and SciPy often have a BLAS each, whose threads spin for a
while after a call. A call to the other one then waits milliseconds for a core at each of its steps.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from typing import Any

import scipy.linalg  # noqa: F401  (its BLAS must be loaded to be found)
from threadpoolctl import ThreadpoolController

from pyverify.data import Array

_WORTH_THREADS = 2e8


@cache
def _libraries() -> Any:
    """OpenBLAS with threads of its own. Others share one pool, or free buffers when it shrinks."""
    found = ThreadpoolController().select(internal_api="openblas")
    return found.select(threading_layer="pthreads").lib_controllers


def threads_for(A: Array, columns: int | None = None) -> AbstractContextManager[None]:
    """For factorising A, or for applying the factor A to so many `columns`."""
    return one_thread(A.size * (columns or min(A.shape)) < _WORTH_THREADS)


@contextmanager
def one_thread(wanted: bool) -> Iterator[None]:
    """The setting is the process's. A call restores only what it lowered, so calls may overlap."""
    lowered = [(blas, n) for blas in _libraries() if wanted and (n := blas.num_threads or 1) > 1]
    try:
        for blas, _ in lowered:
            blas.set_num_threads(1)
        yield
    finally:
        for blas, n in lowered:
            blas.set_num_threads(n)
