"""Builds the proved checker on first use, and runs it."""

import hashlib
import platform
import shutil
import subprocess
import tempfile
from pathlib import Path

import platformdirs

from pyverify.errors import MissingToolError, PyverifyError

_PROGRAM = "ridge-check.exe" if platform.system() == "Windows" else "ridge-check"


def sources() -> dict[Path, bytes]:
    """The checker's Lake package: inside the wheel, or else in the checkout."""
    here = Path(__file__).parent
    root = here / "checker" if (here / "checker").is_dir() else here.parents[1] / "lean" / "checker"
    patterns = ("lakefile.toml", "lean-toolchain", "*.lean", "Checker/*.lean")
    paths = sorted(path for pattern in patterns for path in root.glob(pattern))
    return {path.relative_to(root): path.read_bytes() for path in paths}


def location() -> Path:
    """Where the checker is kept. It may use the libraries of the Lean that built it."""
    inputs = [platform.machine(), shutil.which("lake"), *sources().values()]
    key = hashlib.sha256(repr(inputs).encode()).hexdigest()
    return platformdirs.user_cache_path("pyverify") / f"checker-{key[:16]}" / _PROGRAM


def is_available() -> bool:
    """Whether Lean is there to build the checker."""
    return shutil.which("lake") is not None


def build() -> Path:
    """The checker, built with its proofs if it is not there yet.

    Each build has its own folder and ends in one rename, so that neither a second process nor an
    interrupted build can leave part of a program behind.
    """
    program = location()
    if program.exists():
        return program
    if not is_available():
        raise MissingToolError(
            "the checker needs Lean, and `lake` is not on PATH; "
            "install it with elan (https://lean-lang.org/install/). Mathlib is not needed"
        )
    program.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=program.parent) as folder:
        for name, contents in sources().items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(contents)
        done = subprocess.run(
            ["lake", "build", "--wfail"],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if done.returncode != 0:
            toolchain = Path(folder, "lean-toolchain").read_text().strip()
            raise PyverifyError(
                f"the checker, which is written for {toolchain}, did not build:\n"
                + (done.stdout + done.stderr)[-2000:]
            )
        Path(folder, ".lake", "build", "bin", _PROGRAM).replace(program)
    return program


def run(contents: bytes) -> tuple[bool, str]:
    """Whether the checker accepts a file, and what it says."""
    done = subprocess.run([build()], input=contents, capture_output=True)
    if done.returncode not in (0, 1) or not done.stdout:
        raise PyverifyError(
            f"the checker {location()} stopped with status {done.returncode}: "
            + done.stderr.decode(errors="replace")[-500:]
        )
    return done.returncode == 0, done.stdout.decode().strip()
