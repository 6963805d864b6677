"""The exact elastic net of one target: Σ wᵢ(yᵢ − b − xᵢβ)² + λ₁‖β‖₁ + λ₂‖β‖².

Each function takes the data as a `Ridge`, and sets b to its best value for β. As in
`pyverify.fit_lasso`, `lam` is λ₁ and `lam2` is λ₂.
"""

from typing import Any

import numpy as np

from pyverify.errors import InputError

from .rational import Rationals, matmul, rational, solve
from .regression import Fit, Ridge


def _penalties(data: Ridge, lam: Any, lam2: Any) -> tuple[Any, Any]:
    values = rational([lam, lam2], "lam and lam2")
    if values.shape != (2,) or (values < 0).any() or data.y.ndim != 1:
        raise InputError("the elastic net takes one target, and two penalties that are at least 0")
    return values[0], values[1]


def _residuals(data: Ridge, coef: Rationals) -> Rationals:
    return np.asarray(data.y - data.y_mean - matmul(data.centred, coef))


def _correlations(data: Ridge, residuals: Rationals) -> Rationals:
    return np.asarray(2 * matmul(data.centred.T, data.weights * residuals))


def elastic_net_objective(data: Ridge, lam: Any, coef: Any, *, lam2: Any = 0) -> Any:
    lam, lam2 = _penalties(data, lam, lam2)
    slopes = rational(coef, "coef")
    loss = (data.weights * _residuals(data, slopes) ** 2).sum()
    return loss + lam * np.abs(slopes).sum() + lam2 * (slopes**2).sum()


def kkt_violation(data: Ridge, lam: Any, coef: Any, *, lam2: Any = 0) -> Rationals:
    """How far each column's gradient is from the optimality condition; all 0 at a minimiser."""
    lam, lam2 = _penalties(data, lam, lam2)
    slopes = rational(coef, "coef")
    gradient = _correlations(data, _residuals(data, slopes)) - 2 * lam2 * slopes
    at_zero = np.maximum(np.abs(gradient) - lam, 0)
    elsewhere = np.abs(gradient - lam * np.sign(slopes))
    return np.asarray(np.where(slopes == 0, at_zero, elsewhere))


def duality_gap(data: Ridge, lam: Any, coef: Any, *, lam2: Any = 0) -> Any:
    """An upper bound on how far the objective at `coef` is above its least value."""
    lam, lam2 = _penalties(data, lam, lam2)
    theta = _residuals(data, rational(coef, "coef"))
    correlations = np.abs(_correlations(data, theta))
    conjugate = (np.maximum(correlations - lam, 0) ** 2).sum() / (4 * lam2) if lam2 else 0
    if not lam2 and correlations.max() > lam:
        theta = theta * (lam / correlations.max())
    dual = (data.weights * theta * (2 * (data.y - data.y_mean) - theta)).sum() - conjugate
    return elastic_net_objective(data, lam, coef, lam2=lam2) - dual


def elastic_net(data: Ridge, lam: Any, *, lam2: Any = 0, start: Any = None) -> Fit:
    """A minimiser, by an active-set method: each round lowers the objective, so it ends.

    A `start` near the answer saves rounds.
    """
    lam, lam2 = _penalties(data, lam, lam2)
    gram = data.gram(lam2)
    moments = _correlations(data, data.y - data.y_mean) / 2
    coef = moments * 0 if start is None else rational(start, "start")
    signs = np.sign(coef)
    while True:
        while not _descend(gram, moments - lam * signs / 2, signs, coef):
            signs = np.sign(coef)
        gradient = moments - matmul(gram, coef)
        entering = np.argmax(np.abs(gradient))
        if 2 * abs(gradient[entering]) <= lam:
            return data.with_intercept(coef)
        signs = np.sign(coef)
        signs[entering] = np.sign(gradient[entering])


def _descend(gram: Rationals, rhs: Rationals, signs: Rationals, coef: Rationals) -> bool:
    """Move `coef` toward the least value with these signs; False if an entry reached 0 first."""
    active = signs != 0
    if not active.any():
        return True
    block = gram[np.ix_(active, active)]
    descent = rhs[active] - matmul(block, coef[active])
    step = solve(block, descent)
    # On dependent columns the objective may fall without end along the block's null space.
    ray = descent - matmul(block, step)
    unbounded = (ray != 0).any()
    direction = ray if unbounded else step
    closing = direction * signs[active] < 0
    lengths = [*(-coef[active][closing] / direction[closing]), *([] if unbounded else [1])]
    coef[active] += min(lengths) * direction
    return bool(not unbounded and min(lengths) == 1)
