import importlib

import pytest

import pyverify
from pyverify.checker import REGIMES


def _example_module(root, name):
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(root / "examples" / "faults")
        return importlib.import_module(name)


@pytest.fixture(scope="session")
def textbook(root):
    return _example_module(root, "textbook")


@pytest.fixture(scope="session")
def planted(root):
    return _example_module(root, "planted")


@pytest.fixture(scope="session")
def check():
    """`pyverify.check` on the named regimes only, which is quicker than on them all."""

    def run(solver, *regimes, **settings):
        skip = set(REGIMES) - {"ordinary", *regimes}
        return pyverify.check(solver, skip=skip, **settings)

    return run
