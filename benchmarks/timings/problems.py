"""Seeded data, as (name, X, y)."""

import numpy as np
import scipy.sparse
from sklearn.datasets import load_diabetes
from statsmodels.datasets import randhie

SHAPES = [(442, 10), (20_000, 8), (100_000, 100), (20_000, 1_000), (1_000, 1_000), (500, 20_000)]


def with_response(name, X, used=None):
    """A noisy linear response to the first `used` columns, or to all."""
    rng, (n, p) = np.random.default_rng(1), X.shape
    signal = X[:, :used] @ rng.standard_normal(used or p)
    y = signal / signal.std() + 0.5 * rng.standard_normal(n)
    return f"{n:,} × {p:,}, {name}", X, y.astype(X.dtype)


def gaussian(n, p, used=None, dtype=np.float64):
    """Independent columns, with means away from 0."""
    rng = np.random.default_rng(0)
    X = rng.standard_normal((n, p), dtype)
    X += rng.uniform(-3, 3, p).astype(dtype)
    return with_response("Gaussian", X, used)


def common_factor(n, p, used=None):
    X = gaussian(n, p)[1]
    X += 2 * np.random.default_rng(2).standard_normal((n, 1))
    return with_response("common factor", X, used)


def spectra(n, p, noise, peaks=20):
    """Mixtures of overlapping Gaussian peaks, with a little noise."""
    rng = np.random.default_rng(0)
    centres, widths = rng.uniform([[0], [0.01]], [[1], [0.1]], (2, peaks))[:, :, None]
    shapes = np.exp(-(((np.linspace(0, 1, p) - centres) / widths) ** 2))
    X = rng.random((n, peaks)) @ shapes + noise * rng.standard_normal((n, p))
    return with_response(f"spectra, noise {noise:g}", X)


def low_rank(n, p, noise, rank):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((n, rank)) @ rng.standard_normal((rank, p))
    return with_response(f"rank {rank}, noise {noise:g}", X + noise * rng.standard_normal((n, p)))


def sparse(n, p, density, used=None, *, skewed=False):
    """Skewed data have a few common columns and many rare ones, as counts of words do."""
    rng, stored = np.random.default_rng(0), int(n * p * density)
    columns = (p ** rng.random(stored) - 1).astype(int) if skewed else rng.integers(p, size=stored)
    places = np.array([rng.integers(n, size=stored), columns], np.int32)
    X = scipy.sparse.csr_array((rng.random(stored), places), (n, p))
    return with_response("sparse" + " and skewed" * skewed, X, used)


def one_hot(n, factors, levels):
    rng = np.random.default_rng(0)
    indicators = [np.eye(levels)[rng.integers(levels, size=n)] for _ in range(factors)]
    return with_response("one-hot", np.hstack([rng.random((n, 1)), *indicators]))


def standard():
    """Each of the SHAPES, and two public data sets."""
    yield from (gaussian(*shape) for shape in SHAPES)
    yield "diabetes", *load_diabetes(return_X_y=True, scaled=False)
    insurance = randhie.load_pandas()
    yield "health insurance", insurance.exog.to_numpy(float), insurance.endog.to_numpy(float)


def nearly_low_rank():
    yield spectra(80, 700, 1e-4)
    yield spectra(200, 4_000, 1e-3)
    yield spectra(400, 8_000, 1e-5)
    yield low_rank(300, 3_000, 1e-4, 10)
    yield low_rank(500, 10_000, 1e-6, 50)
