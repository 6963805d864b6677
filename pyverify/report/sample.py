"""The made-up regression that the site's figures share. Its true coefficients are known."""

import numpy as np

from pyverify.data import Array

BETA = np.array([1.5, -1.0, 0.8, 0.0, 0.4])
SIGMA = 1.5
ROWS = 30
CORRELATION = 0.85
DESCRIPTION = (
    f"{ROWS} simulated rows of {len(BETA)} predictors whose neighbours have correlation "
    f"{CORRELATION}, with true coefficients ({', '.join(f'{b:g}' for b in BETA)}) "
    f"and σ\u00a0=\u00a0{SIGMA}"
).replace("-", "−")


def simulate() -> tuple[Array, Array]:
    random, places = np.random.default_rng(3), np.arange(len(BETA))
    covariance = CORRELATION ** np.abs(places - places[:, None])
    X = random.standard_normal((ROWS, len(BETA))) @ np.linalg.cholesky(covariance).T
    return X, X @ BETA + SIGMA * random.standard_normal(ROWS)
