"""Ways to reach a solver: in this process, or in another that speaks JSON lines."""

import collections
import contextlib
import itertools
import json
import os
import queue
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any, Protocol

from pyverify.errors import InputError, MissingToolError

from . import driver

Message = dict[str, Any]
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


def encode(request: Message) -> str:
    """Python writes the shortest decimal that reads back as the same float."""
    return json.dumps(request, default=lambda array: array.tolist())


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
        start = time.monotonic()
        try:
            with _alarm(timeout):
                return {**self._driver.answer(request), "seconds": time.monotonic() - start}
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
        self._process: subprocess.Popen[bytes] | None = None
        self._start()

    @classmethod
    def python(cls, executable: str | Path, target: str) -> "Child":
        return cls([str(executable), "-c", BOOTSTRAP, driver.__file__, target])

    def _start(self) -> None:
        pipe = subprocess.PIPE
        try:
            self._process = process = subprocess.Popen(
                self.command, stdin=pipe, stdout=pipe, stderr=pipe, process_group=0
            )
        except OSError as error:
            raise MissingToolError(f"cannot run {self.command[0]}: {error.strerror}") from error
        self._requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._replies: queue.SimpleQueue[Message | None] = queue.SimpleQueue()
        self._written = threading.Event()
        self._errors: collections.deque[bytes] = collections.deque(maxlen=3)
        self._threads = [
            threading.Thread(target=target, args=arguments, daemon=True)
            for target, *arguments in (
                (_keep_tail, process.stderr, self._errors),
                (_write, process.stdin, self._requests, self._written),
                (_read, process.stdout, self._replies),
            )
        ]
        for thread in self._threads:
            thread.start()

    def ask(self, request: Message, timeout: float, meanwhile: Task | None = None) -> Message:
        if request["op"] == "describe":
            self._greeting = request
        elif self._process is None and self._greeting:
            self._start()
            self.ask(self._greeting, START_SECONDS)
        number = next(self._ids)
        self._written.clear()
        try:
            self._requests.put(f"{encode({'id': number, **request})}\n".encode())
        except AttributeError as error:
            raise InputError("options for a solver in another process must be JSON") from error
        if meanwhile and self._written.wait(0.01):
            meanwhile()
        start = time.monotonic()
        try:
            while reply := self._replies.get(timeout=max(start + timeout - time.monotonic(), 0)):
                if reply["id"] == number:
                    return {**reply, "seconds": time.monotonic() - start}
        except queue.Empty:
            self.close()
            return _hang(timeout)
        return {"error": self._last_words(), "blame": "death"}

    def _last_words(self) -> str:
        process = self._process
        assert process
        self._threads[0].join(timeout=1)
        self.close()
        status = process.returncode
        how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        said = b"".join(self._errors).decode(errors="replace").strip()
        return f"the process ended ({how})" + (f": {said}" if said else "")

    def close(self) -> None:
        if self._process:
            self._requests.put(b"")
            if hasattr(os, "killpg"):
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(self._process.pid, signal.SIGKILL)
            self._process.kill()
            self._process.wait()
            self._process = None


def _write(stream: IO[bytes], requests: queue.SimpleQueue[bytes], written: threading.Event) -> None:
    with contextlib.suppress(OSError), stream:
        while line := requests.get():
            stream.write(line)
            stream.flush()
            written.set()


def _read(stream: IO[bytes], replies: "queue.SimpleQueue[Message | None]") -> None:
    """Pass on the lines that end in a reply, and drop whatever else was printed."""
    with stream:
        for line in stream:
            with contextlib.suppress(ValueError):
                reply = json.loads(line[line.index(b"{") :])
                if "id" in reply:
                    replies.put(reply)
    replies.put(None)


def _keep_tail(stream: IO[bytes], tail: collections.deque[bytes]) -> None:
    with stream:
        tail.extend(iter(lambda: stream.readline(400), b""))
