import shutil
import subprocess

import pytest


@pytest.fixture
def pdflatex(tmp_path):
    """Compiles a document twice, and requires that all of it fits and every reference works."""
    if shutil.which("pdflatex") is None:
        pytest.skip("pdflatex is not installed")

    def run(*command):
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    def compile_(source):
        if "{beamer}" in source and run("kpsewhich", "beamer.cls", "pgfmath.sty").returncode:
            pytest.skip("Beamer is not installed")
        (tmp_path / "main.tex").write_text(source, encoding="ascii")
        for _ in range(2):
            result = run("pdflatex", "-interaction=nonstopmode", "-halt-on-error", "main.tex")
            assert result.returncode == 0, result.stdout[-2000:]
        complaints = ("Overfull", "undefined", "does not exist", "multiply defined")
        assert [x for x in result.stdout.splitlines() if any(c in x for c in complaints)] == []

    return compile_
