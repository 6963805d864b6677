import subprocess
import sys

HEAVY = {"numpy", "scipy", "sympy", "hypothesis", "matplotlib", "pyarrow", "flint", "numba", "rich"}


def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "pyverify", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & HEAVY
