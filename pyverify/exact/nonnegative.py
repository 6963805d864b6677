"""Exact fits of one target with β ≥ 0: Σ wᵢ(yᵢ − b − xᵢβ)² + λ₁Σβⱼ + λ₂‖β‖², with b free."""

from typing import Any

import numpy as np

from .lasso import _descend, _penalties
from .rational import matmul, rational
from .regression import Fit, Ridge


def nonnegative(data: Ridge, lam: Any = 0, *, lam2: Any = 0, start: Any = None) -> Fit:
    """A minimiser, by an active-set method. A `start` near the answer saves rounds.

    It ends where the gradient is 0 at each positive coefficient and at least 0 at the others.
    """
    lam, lam2 = _penalties(data, lam, lam2)
    gram = data.gram(lam2)
    moments = matmul(data.centred.T, data.weights * (data.y - data.y_mean)) - lam / 2
    coef = moments * 0 if start is None else rational(start, "start")
    coef[coef < 0] *= 0
    signs = np.sign(coef)
    while True:
        while not _descend(gram, moments, signs, coef):
            signs = np.sign(coef)
        descent = moments - matmul(gram, coef)
        entering = np.argmax(descent)
        if descent[entering] <= 0:
            return data.with_intercept(coef)
        signs = np.sign(coef)
        signs[entering] = 1
