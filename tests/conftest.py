import json
import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from pyverify.cli import main

ROOT = Path(__file__).parents[1]

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)  # fmt: skip
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def shared():
    """The folder of public data sets that no package ships, kept beside the checkout."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip(f"the public data sets are not in {folder}")
    return folder


@pytest.fixture(scope="session")
def real_fault():
    """Loads an input on which a released library is wrong, with its right answer."""
    folder = ROOT / "examples" / "faults" / "real"
    return lambda name: json.loads((folder / f"{name}.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="session")
def needs_lean():
    if shutil.which("lake") is None:
        if os.environ.get("CI") == "true":
            pytest.fail("Lean is not on PATH, and CI may not skip what needs only Lean")
        pytest.skip("Lean is not on PATH; install it with elan")


@pytest.fixture
def cli():
    """Runs a command in this process; an unexpected exception fails the test."""
    runner = CliRunner(env={"PYVERIFY_DEBUG": "1"})
    return lambda *args: runner.invoke(main, [str(a) for a in args], catch_exceptions=False)
