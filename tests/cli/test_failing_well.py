"""What every command shares: errors, warnings, Ctrl-C, control characters and output files."""

import os
import signal
import stat
import subprocess
import sys
import warnings

import click
import psutil
import pytest
from click.testing import CliRunner
from rich.text import Text

from pyverify import InputError
from pyverify.cli import claims, main, printing
from pyverify.output import replacing, write_text

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals, links and pipes")


def run_with(callback, monkeypatch):
    monkeypatch.setattr(claims, "command", click.command("claims")(callback))
    return CliRunner(env={"PYVERIFY_DEBUG": None}).invoke(main, ["claims"])


def test_a_fault_of_our_own_is_no_verdict_and_no_traceback(monkeypatch):
    result = run_with(lambda: [][0], monkeypatch)
    assert result.exit_code == 2
    assert "failed with IndexError" in result.stderr


def test_a_warning_from_a_library_is_not_shown(monkeypatch):
    def warn():
        warnings.warn("overflow encountered", RuntimeWarning, stacklevel=1)

    with warnings.catch_warnings(record=True) as shown:
        assert run_with(warn, monkeypatch).exit_code == 0
    assert not shown


def test_control_characters_stay_text(monkeypatch):
    name = "\x1b[2J\x9b\u202earea"

    def show():
        table = printing.table("name")
        table.add_row(name)
        printing.console().print(table, Text(name))
        raise InputError(name)

    assert run_with(show, monkeypatch).output.count(r"\x1b[2J\x9b\u202earea") == 3


DEAF = """
import os, sys
from pyverify.cli import fit, main

def deaf(**options):
    print(os.getpid(), flush=True)
    sum(range(10**12))  # one native call

fit.command.callback = deaf
main(["fit", sys.executable, "--target", "y"])
"""


@posix
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_a_native_call(number):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", DEAF], **pipes) as process:
        worker = int(process.stdout.readline())
        process.send_signal(number)
        try:
            assert process.wait(30) == 130
        finally:
            survived = psutil.pid_exists(worker)
            if survived:
                os.kill(worker, signal.SIGKILL)
        assert not survived
        assert process.stderr.read() == "Error: interrupted\n"


@posix
def test_links_pipes_and_permissions_are_kept(tmp_path):
    real, soft, hard, pipe = (tmp_path / name for name in ("real", "soft", "hard", "pipe"))
    real.touch(0o600)
    soft.symlink_to(real)
    write_text(soft, "one")
    assert (soft.is_symlink(), real.read_text()) == (True, "one")
    assert stat.S_IMODE(real.stat().st_mode) == 0o600
    hard.hardlink_to(real)
    write_text(hard, "two")
    assert real.read_text() == "two"
    os.mkfifo(pipe)
    with pipe.open("r+b", buffering=0) as reader:
        write_text(pipe, "three")
        assert (pipe.is_fifo(), reader.read(5)) == (True, b"three")


def test_a_failed_write_leaves_the_old_file(tmp_path):
    write_text(tmp_path / "out", "old")
    with pytest.raises(ZeroDivisionError), replacing(tmp_path / "out") as scratch:
        scratch.write_text(str(1 / 0))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
