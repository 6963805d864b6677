import numpy as np
import pytest

from . import hard_problems


@pytest.fixture(scope="session")
def campaign():
    return hard_problems


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((30, 3)) + np.array([0, 5, -2])
    return X, X @ [1, -2, 0.5] + rng.standard_normal(30)
