"""Limits the time spent on a statement. Loops that can run long call `check`.

The clock is the thread's CPU time, so that a busy machine gives the same verdicts as an idle one.
"""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from pyverify.statements.errors import TooHardError

_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)


@contextmanager
def limited_to(seconds: float) -> Iterator[None]:
    """An inner limit can shorten an outer one, but not extend it."""
    token = _deadline.set(min(_deadline.get(), time.thread_time() + seconds))
    try:
        yield
    finally:
        _deadline.reset(token)


def is_spent() -> bool:
    return time.thread_time() > _deadline.get()


def check() -> None:
    if is_spent():
        raise TooHardError("the time limit was reached")


class Timer:
    """A limit that starts to run when it is first asked about."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._end = seconds, math.inf

    def has_run_out(self) -> bool:
        self._end = min(self._end, time.thread_time() + self._seconds)
        return time.thread_time() > self._end
