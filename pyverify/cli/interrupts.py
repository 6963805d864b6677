"""Lets Ctrl-C stop a long factorisation.

Python handles a signal only between native calls, and one LAPACK call can take minutes. So the
work runs in a child process, which the parent can stop at any time.
"""

import contextlib
import os
import select
import signal
import sys
import threading
from collections.abc import Callable
from typing import NoReturn

import click

_SECONDS_TO_TIDY_UP = 0.5
_SHOW_CURSOR = "\x1b[?25h\n"


def can_run_apart() -> bool:
    """Not on Windows, nor where the caller captures the output in its own memory."""
    return hasattr(os, "fork") and sys.stdout is sys.__stdout__ and sys.stderr is sys.__stderr__


def run_apart(work: Callable[[], object]) -> int:
    """The exit status of `work`, or minus the signal that killed it."""
    sys.stdout.flush()
    # Each process learns of the other's end when the pipe that the other holds open closes.
    (parent_gone, parent_alive), (child_gone, child_alive) = os.pipe(), os.pipe()
    if (child := os.fork()) == 0:
        os.close(parent_alive)
        threading.Thread(target=_exit_after, args=[parent_gone], daemon=True).start()
        _exit_with_status(work)
    os.close(child_alive)
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    except BaseException:
        _stop(child, child_gone)
        raise
    finally:
        signal.signal(signal.SIGTERM, previous)
        for descriptor in parent_gone, parent_alive, child_gone:
            os.close(descriptor)


def _exit_after(descriptor: int) -> None:
    os.read(descriptor, 1)
    os._exit(1)


def _exit_with_status(work: Callable[[], object]) -> NoReturn:
    # A terminal signals both processes. The parent speaks for them, and passes the signal on once.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    status = 2
    try:
        work()
        status = 0
    except click.exceptions.Exit as ending:
        status = ending.exit_code
    except click.ClickException as error:
        error.show()
        status = error.exit_code
    except BrokenPipeError:
        status = 1
    except Exception:
        sys.excepthook(*sys.exc_info())
    finally:
        with contextlib.suppress(OSError):
            sys.stdout.flush()
        os._exit(status)


def _stop(child: int, child_gone: int) -> None:
    os.kill(child, signal.SIGTERM)
    if not select.select([child_gone], [], [], _SECONDS_TO_TIDY_UP)[0]:
        os.kill(child, signal.SIGKILL)
        if sys.stderr.isatty():  # its progress bar hid the cursor
            sys.stderr.write(_SHOW_CURSOR)
    os.waitpid(child, 0)
