"""Ways to reach a solver: in this process, or in another that speaks JSON lines."""

import contextlib
import itertools
import signal
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Protocol

from pyverify.errors import InputError

from . import driver
from .process import Process
from .protocol import Message, encode

Task = Callable[[], object]

START_SECONDS = 120.0
# Loads the driver by its path, as the other Python need not have pyverify.
BOOTSTRAP = """\
import importlib.util, sys
spec = importlib.util.spec_from_file_location("pyverify_driver", sys.argv[1])
module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(module)
module.serve(sys.argv[2])
"""


class Connection(Protocol):
    def ask(self, request: Message, timeout: float, meanwhile: Task | None = None) -> Message:
        """The reply. `meanwhile` is work worth doing if another process is busy with it."""

    def close(self) -> None: ...


def _hang(timeout: float) -> Message:
    return {"error": f"no answer within {timeout:g} s", "blame": "hang"}


class _TimeUp(BaseException):
    pass


@contextlib.contextmanager
def _alarm(seconds: float) -> Iterator[None]:
    """Interrupts Python code, where a timer signal exists and nobody else is using it."""
    main = threading.current_thread() is threading.main_thread()
    if not (main and hasattr(signal, "setitimer")) or signal.getitimer(signal.ITIMER_REAL)[0]:
        yield
        return

    def interrupt(*_: object) -> None:
        raise _TimeUp

    previous = signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


class InProcess:
    def __init__(self, solver: object) -> None:
        self._driver = driver.Driver(solver)

    def ask(self, request: Message, timeout: float, meanwhile: Task | None = None) -> Message:
        try:
            with _alarm(timeout):
                return self._driver.answer(request)
        except _TimeUp:
            return _hang(timeout)

    def close(self) -> None:
        pass


class Child:
    """A program that is started again whenever it dies or has to be stopped."""

    def __init__(self, command: list[str]) -> None:
        self.command = command
        self._ids = itertools.count()
        self._greeting: Message | None = None
        self._process: Process | None = Process(command)

    @classmethod
    def python(cls, executable: str | Path, target: str) -> "Child":
        return cls([str(executable), "-c", BOOTSTRAP, driver.__file__, target])

    def ask(self, request: Message, timeout: float, meanwhile: Task | None = None) -> Message:
        if request["op"] == "describe":
            self._greeting = request
        elif self._process is None and self._greeting:
            described = self.ask(self._greeting, START_SECONDS)
            if self._process is None:
                return described
        process = self._process = self._process or Process(self.command)
        number = next(self._ids)
        try:
            process.send(number, encode({"id": number, **request}))
        except (AttributeError, TypeError) as error:
            raise InputError("options for a solver in another process must be JSON") from error
        if meanwhile and process.written.wait(0.01):
            meanwhile()
        try:
            return process.receive(timeout)
        except TimeoutError:
            self.close()
            return _hang(timeout)
        except ChildProcessError as error:
            self.close()
            return {"error": str(error), "blame": "death"}

    def close(self) -> None:
        if self._process:
            self._process.close()
            self._process = None
