"""Ends a program that we started, with its children, however we ourselves end."""

import os
import subprocess
import sys


def start_watchdog(pid: int) -> "subprocess.Popen[bytes]":
    """A process that ends `pid` and its children on a line of input, or at the end of input.

    The system closes that input however we end, so this works where no signal handler could.
    `pid` has to lead a session of its own.
    """
    command = ["/bin/sh", "-c", f"read line; kill -s KILL -- -{pid}"]
    if os.name == "nt":
        kill = f"subprocess.run('taskkill /T /F /PID {pid}')"
        command = [sys.executable, "-c", f"import subprocess, sys; sys.stdin.readline(); {kill}"]
    nowhere = subprocess.DEVNULL
    return subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=nowhere, stderr=nowhere, start_new_session=True
    )
