"""The verdicts of `pyverify decide` on the tests' sheets, and the share that Lean checks.

Lean's share is 0 without a built Mathlib. benchmarks/speed.py times the command.
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from harness import machine, print_table

SHEETS = Path(__file__).parents[1] / "tests" / "statements"


def decided(sheet):
    with tempfile.TemporaryDirectory() as folder:
        line = [sys.executable, "-m", "pyverify", "decide", "--file", sheet, "--json"]
        line += ["--lean", Path(folder, "Sheet.lean")]
        return json.loads(subprocess.run(line, stdout=subprocess.PIPE).stdout)


def summary(name, answers):
    counts = Counter(answer["verdict"] for answer in answers)
    checked = sum(answer["lean"] == "checked" for answer in answers)
    tally = [str(counts[verdict]) for verdict in ("true", "false", "open")]
    return name, *tally, f"{checked} of {len(answers)} ({checked / len(answers):.0%})"


if __name__ == "__main__":
    sheets = [Path(name) for name in sys.argv[1:]] or [SHEETS / "true.txt", SHEETS / "false.txt"]
    answers = {sheet.name: decided(sheet) for sheet in sheets}
    print(machine(), end="\n\n")
    rows = [summary(*pair) for pair in answers.items()]
    print_table(["sheet", "true", "false", "open", "checked by Lean"], rows)
    for name, found in answers.items():
        for answer in (answer for answer in found if answer["lean"] != "checked"):
            print(f"{name}:{answer['line']}: {answer['lean_reason'] or answer['summary']}")
