import importlib.util
import sys

import numpy as np
import pytest


@pytest.fixture(scope="session")
def campaign(root):
    """The hard problems and the exact audit that the long campaign uses."""
    name = "certificate_campaign"
    spec = importlib.util.spec_from_file_location(name, root / "benchmarks" / f"{name}.py")
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((30, 3)) + np.array([0, 5, -2])
    return X, X @ [1, -2, 0.5] + rng.standard_normal(30)
