"""A solver's process: it ends with ours, and what it prints takes bounded memory."""

import contextlib
import json
import os
import queue
import shlex
import signal
import subprocess
import threading
from collections.abc import Iterator, Sequence
from typing import IO

from pyverify.errors import InputError, MissingToolError
from pyverify.limits import MAX_PRINTED_BYTES, MAX_REPLY_BYTES
from pyverify.watchdog import start_watchdog

from .protocol import Message

_CHUNK_BYTES = 2**16
_LAST_WORDS_BYTES = 400


def split_command(command: str | Sequence[str], *, windows: bool = os.name == "nt") -> list[str]:
    """The words of a command line, by the rules of a POSIX shell or of Windows' C runtime."""
    try:
        if isinstance(command, str):
            command = list(_windows_words(command)) if windows else shlex.split(command)
    except ValueError as error:
        raise InputError(f"cannot read the command {command!r}: {error}") from error
    if not command:
        raise InputError("the command is empty")
    return [str(word) for word in command]


def _windows_words(line: str) -> Iterator[str]:
    """Only double quotes group, and backslashes are plain unless a double quote follows them."""
    word, begun, quoted, after_closing = "", False, False, False
    for character in line:
        if character == '"':
            slashes = 0 if after_closing else len(word) - len(word.rstrip("\\"))
            word = word[: len(word) - (slashes + 1) // 2]
            literal = slashes % 2 == 1
            if literal or after_closing:  # within quotes, "" stands for one quote
                word += '"'
            after_closing = quoted and not literal
            begun, quoted = True, quoted if literal else not quoted
            continue
        after_closing = False
        if quoted or character not in " \t":
            word, begun = word + character, True
        elif begun:
            yield word
            word, begun = "", False
    if begun:
        yield word


class Process:
    """Takes requests as lines, and picks each one's reply out of whatever is printed."""

    def __init__(self, command: list[str]) -> None:
        pipe = subprocess.PIPE
        try:
            self._process = process = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
            )
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", error)
            raise MissingToolError(f"cannot run {command[0]}: {reason}") from error
        self._watchdog = start_watchdog(process.pid)
        self.written = threading.Event()
        self._requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        # A reply, or why there will be none; the empty reason means that the output ended.
        self._replies: queue.SimpleQueue[Message | str] = queue.SimpleQueue()
        self._awaited: int | None = None
        self._printed, self._last_words = 0, b""
        self._error_reader = threading.Thread(
            target=self._read_errors, args=[process.stderr], daemon=True
        )
        self._error_reader.start()
        threading.Thread(target=self._write, args=[process.stdin], daemon=True).start()
        threading.Thread(target=self._read_replies, args=[process.stdout], daemon=True).start()

    def send(self, number: int, line: str) -> None:
        self._awaited, self._printed = number, 0
        self.written.clear()
        self._requests.put(f"{line}\n".encode())

    def receive(self, timeout: float) -> Message:
        """The reply. Raises TimeoutError, or ChildProcessError with the reason that none came."""
        try:
            reply = self._replies.get(timeout=timeout)
        except queue.Empty:
            raise TimeoutError from None
        if isinstance(reply, str):
            raise ChildProcessError(reply or self._how_it_ended())
        return reply

    def close(self) -> None:
        if self._watchdog.returncode is None:
            self._requests.put(b"")
            self._watchdog.communicate(b"\n")
            self._process.kill()
            self._process.wait()

    def _how_it_ended(self) -> str:
        self._error_reader.join(timeout=1)
        self.close()
        status = self._process.returncode
        how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        said = " ".join(self._last_words.decode(errors="replace").strip().splitlines()[-3:])
        return f"the process ended ({how})" + (f": {said}" if said else "")

    def _write(self, stream: IO[bytes]) -> None:
        with contextlib.suppress(OSError), stream:
            while line := self._requests.get():
                stream.write(line)
                stream.flush()
                self.written.set()

    def _chunks(self, stream: IO[bytes]) -> Iterator[bytes]:
        """Lines, with long ones in pieces, until the stream ends or too much has been printed."""
        with stream:
            while chunk := stream.readline(_CHUNK_BYTES):
                self._printed += len(chunk)
                if self._printed > MAX_PRINTED_BYTES:
                    self._replies.put(f"it printed over {MAX_PRINTED_BYTES >> 20} MB in one call")
                    return
                yield chunk

    def _read_errors(self, stream: IO[bytes]) -> None:
        for chunk in self._chunks(stream):
            self._last_words = (self._last_words + chunk)[-_LAST_WORDS_BYTES:]

    def _read_replies(self, stream: IO[bytes]) -> None:
        line = bytearray()  # from its first brace on
        for chunk in self._chunks(stream):
            if line or b"{" in chunk:
                line += chunk if line else chunk[chunk.index(b"{") :]
            if len(line) > MAX_REPLY_BYTES:
                self._replies.put(f"its reply is longer than {MAX_REPLY_BYTES >> 20} MB")
                return
            if line and chunk.endswith(b"\n"):
                self._offer(line)
                line.clear()
        self._offer(line)
        self._replies.put("")

    def _offer(self, line: bytearray) -> None:
        with contextlib.suppress(ValueError, RecursionError):
            reply = json.loads(line.decode(errors="replace"))
            if self._awaited is not None and reply.get("id") == self._awaited:
                self._awaited = None
                self._replies.put(reply)
