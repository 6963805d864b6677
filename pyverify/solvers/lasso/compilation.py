"""The loops run as plain Python until compiling them, which takes seconds, is worth the wait.

That is at once for a large problem, and for small ones after they have taken a while in all. numba
keeps the result on disk, and from then on every process uses it.
"""

import inspect
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.extending import register_jitable

from . import loops

_SMALL_VALUES = 20_000
_PATIENCE_SECONDS = 2.0
# Reordering sums lets the dot products use vector instructions.
_OPTIONS: dict[str, Any] = {"fastmath": {"reassoc", "contract"}, "error_model": "numpy"}

_seconds_interpreted = 0.0

for _, _function in inspect.getmembers(loops, inspect.isfunction):
    if _function.__module__ == loops.__name__:
        register_jitable(**_OPTIONS)(_function)  # so that a compiled loop can call it


def is_worth_compiling(n_values: int) -> bool:
    if n_values > _SMALL_VALUES or _seconds_interpreted > _PATIENCE_SECONDS:
        return True
    return _is_on_disk() or bool(getattr(_compiled(loops.follow), "overloads", ()))


def run(loop: Callable[..., Any], n_values: int, *arguments: Any) -> Any:
    """Calls one of the `loops`, for a problem that stores `n_values` values."""
    global _seconds_interpreted
    if is_worth_compiling(n_values):
        return _compiled(loop)(*arguments)
    start = time.thread_time()
    with np.errstate(all="ignore"):
        result = loop(*arguments)
    _seconds_interpreted += time.thread_time() - start
    return result


@cache
def _compiled(loop: Callable[..., Any]) -> Any:
    """numba compiles it, or loads it, at its first call."""
    try:
        return numba.njit(cache=True, nogil=True, **_OPTIONS)(loop)
    except RuntimeError:  # Neither the package nor the user's cache folder can be written.
        return numba.njit(nogil=True, **_OPTIONS)(loop)


@cache
def _is_on_disk() -> bool:
    """Whether numba has an index that is newer than the loops. A wrong guess only costs time."""
    folder = getattr(getattr(_compiled(loops.follow), "stats", None), "cache_path", None)
    indices = Path(folder).glob("loops.follow-*.nbi") if folder else ()
    return any(index.stat().st_mtime >= Path(loops.__file__).stat().st_mtime for index in indices)
