"""A solver's process ends with the check, and nothing that it prints can hurt the check."""

import os
import signal
import subprocess
import sys
import time

import pytest

from pyverify import PyverifyError, check
from pyverify.checker import process
from pyverify.checker.process import split_command

PARENT_OF_A_SLEEPER = """
import subprocess, sys, time

# Both hold the pipe open, so its reader sees the end only when both are gone.
pipe = open(sys.argv[1], "w")
subprocess.Popen([sys.executable, "-c", "import time; time.sleep(100)"], stdout=pipe)
print("started", file=pipe, flush=True)
time.sleep(100)
"""


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGKILL"])
def test_the_solver_and_its_children_end_with_the_check(tmp_path, name):
    os.mkfifo(pipe := tmp_path / "pipe")
    command = [sys.executable, "-c", PARENT_OF_A_SLEEPER, str(pipe)]
    start = f"from pyverify.checker.process import Process; Process({command}); print(); input()"
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-uc", start], **streams) as run, pipe.open() as reader:
        assert reader.readline() == "started\n"
        run.stdout.readline()
        run.send_signal(getattr(signal, name))
        killed = time.monotonic()
        assert reader.read() == ""
        assert time.monotonic() - killed < 50


@pytest.mark.parametrize(
    ("stream", "text", "message"),
    [("stdout", ".", "printed over"), ("stderr", ".", "printed over"), ("stdout", "{", "longer")],
)
def test_endless_output_ends_the_solver(monkeypatch, stream, text, message):
    monkeypatch.setattr(process, "MAX_PRINTED_BYTES", 2**22)
    monkeypatch.setattr(process, "MAX_REPLY_BYTES", 2**20)
    program = f"import sys\nwhile True: sys.{stream}.write({text!r} * 9999)"
    with pytest.raises(PyverifyError, match=message):
        check(command=[sys.executable, "-c", program])


def test_control_characters_in_last_words_stay_text():
    with pytest.raises(PyverifyError, match=r"a\\x1b\[2Jb c"):
        check(command=[sys.executable, "-c", r"raise SystemExit('a\x1b[2Jb\nc')"])


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (r"C:\R\bin\Rscript.exe  examples\r\a.R", [r"C:\R\bin\Rscript.exe", r"examples\r\a.R"]),
        (r'"C:\Program Files\R.exe" it\'s ""', [r"C:\Program Files\R.exe", r"it\'s", ""]),
        (r'a\\\b d"e f"g h', [r"a\\\b", "de fg", "h"]),
        (r"a\\\"b c d", [r"a\"b", "c", "d"]),
        (r'a\\\\"b c" d e', [r"a\\b c", "d", "e"]),
        (r'a"b"" c d', ['ab" c d']),
    ],
)
def test_windows_splits_a_command_its_own_way(line, words):
    assert split_command(line, windows=True) == words
    assert split_command(subprocess.list2cmdline(words), windows=True) == words
