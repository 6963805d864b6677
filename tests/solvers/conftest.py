"""One table of hard problems, on which every ridge feature is compared with exact arithmetic."""

from typing import NamedTuple

import numpy as np
import pytest

from pyverify.solvers import problem, refinement


class Case(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    lam: float
    model: dict


def _cases():
    rng = np.random.default_rng(0)
    for shape, (n, p) in {"tall": (24, 5), "wide": (6, 9)}.items():
        X, y = rng.integers(-99, 100, (n, p)) / 16, rng.integers(-99, 100, n) / 16
        units, first = 2.0 ** np.linspace(30, -30, p).round(), np.arange(p) == 0
        uneven, some = 10 ** rng.uniform(-6, 6, n), np.arange(n) % 3 * 1.0
        variants = {
            "ordinary": (X, y, 2.0, {}),
            "no-intercept": (X, y, 2.0, {"intercept": False}),
            "least-squares": (X, y, 0.0, {}),
            "tiny-lam": (X, y, 1e-14, {}),
            "huge-lam": (X, y, 1e16, {}),
            "offset": (X + 1.7e12 * first, y + 1e9, 2.0, {}),
            "column-scales": (X * units, y, 1e-6, {}),
            "correlated": (X + 64 * X[:, :1], y, 1e-3, {}),
            "equal-huge-columns": (np.c_[X, X[:, 0]] * np.r_[units, units[0]], y, 1e-12, {}),
            "dependent-columns": (np.c_[X, X[:, 0] + X[:, 1]], y, 0.0, {}),
            "constant-column": (np.c_[X, np.full(n, 0.1)], y, 2.0, {"standardize": True}),
            "own-intercept": (
                np.c_[X, np.ones(n)], y, 2.0, {"standardize": True, "intercept": False},
            ),
            "lone-indicator": (np.c_[X, np.arange(n) == 1], y, 1e-12, {}),
            "repeated-row": (np.r_[X[:-1], X[:1]], y, 1e-12, {}),
            "tiny-units": (X * 2.0**-400, y, 2.0**-800, {}),
            "huge-units": (X * 2.0**400, y, 2.0**800, {}),
            "uneven-weights": (X, y, 2.0, {"weights": uneven}),
            "zero-weights": (X, y, 2.0, {"weights": some, "standardize": True}),
            "tiny-weights": (X, y, 1e-250, {"weights": (some + 1) * 1e-250}),
            "many-targets": (X, rng.integers(-9, 10, (n, 11)) * 1.0, 2.0, {}),
        }  # fmt: skip
        for name, fields in variants.items():
            yield pytest.param(Case(*fields), id=f"{shape}-{name}")


@pytest.fixture(params=list(_cases()))
def case(request):
    return request.param


@pytest.fixture(params=["as-small", "as-large"])
def size(request, monkeypatch):
    """Small problems get extra care; "as-large" gives them many blocks and none of that care."""
    if request.param == "as-large":
        monkeypatch.setattr(refinement, "_ALWAYS_REFINED_VALUES", 0)
        monkeypatch.setattr(problem, "_SMALL_VALUES", 0)
        monkeypatch.setattr(problem, "BLOCK_VALUES", 32)
        monkeypatch.setattr("pyverify.solvers.summaries._MANY_COLUMNS", 0)


@pytest.fixture(scope="session")
def assert_close():
    """Compares in the maximum norm, relative to the right answer."""

    def compare(got, right, tolerance=1e-10):
        right = np.asarray(right, dtype=float)
        assert np.shape(got) == right.shape
        assert np.abs(got - right).max() <= tolerance * np.abs(right).max()

    return compare
