"""The calculations that exercises can set: worked examples of the lessons, with fresh numbers."""

from collections.abc import Callable
from random import Random
from typing import NamedTuple

Numbers = dict[str, object]


class Calculation(NamedTuple):
    task: str
    draw: Callable[[Random], Numbers]


def _design(random: Random, rows: int = 3) -> list[list[int]]:
    """Two independent columns, neither of them constant, small enough to work by hand."""
    while True:
        first, second = ([random.randint(-1, 2) for _ in range(rows)] for _ in range(2))
        minors = (
            a * d - b * c
            for a, b in zip(first, second, strict=True)
            for c, d in zip(first, second, strict=True)
        )
        if any(minors) and len(set(first)) > 1 and len(set(second)) > 1:
            return [list(row) for row in zip(first, second, strict=True)]


def _matrix(random: Random) -> Numbers:
    return {"X": _design(random), "lam": random.randint(1, 3)}


def _data(random: Random) -> Numbers:
    return _matrix(random) | {"y": random.sample(range(-2, 6), 3)}


def _column(random: Random) -> Numbers:
    return _data(random) | {"X": random.sample(range(1, 5), 3)}


def _spectrum(random: Random) -> Numbers:
    return {"d": sorted(random.sample(range(1, 6), 3), reverse=True), "lam": random.randint(1, 6)}


def _signal(random: Random) -> Numbers:
    return {"alpha": random.sample([-3, -2, -1, 1, 2, 3], 2), "sigma": random.randint(1, 3)}


def _model(random: Random) -> Numbers:
    return _signal(random) | {"d": [random.randint(2, 3), 1], "lam": random.randint(1, 3)}


def _prior(random: Random) -> Numbers:
    numbers = _data(random) | {"sigma": random.randint(1, 3), "tau": random.randint(1, 2)}
    return {name: value for name, value in numbers.items() if name != "lam"}


def _orthonormal(random: Random) -> Numbers:
    y = [5 * value for value in random.sample([-2, -1, 1, 2], 2)]
    X = [["3/5", "4/5"], ["4/5", "-3/5"]]
    return {"X": X, "y": y, "lam1": 2 * random.randint(1, 4), "lam": random.randint(0, 2)}


def _lasso(random: Random) -> Numbers:
    return _data(random) | {"lam1": 2 * random.randint(1, 3)}


def _classes(random: Random) -> Numbers:
    return _matrix(random) | {"y": random.sample([0, 1, random.randint(0, 1)], 3)}


def _counts(random: Random) -> Numbers:
    return _matrix(random) | {"y": random.sample(range(5), 3)}


_NEWTON = "Take one Newton step from $b = 0$ and $β = 0$, with all weights $1$, for the {} loss."
CALCULATIONS = {
    "one-predictor": Calculation(
        "Find the least-squares slope, the shrinkage factor and the ridge slope.", _column
    ),
    "closed-form": Calculation("Find $A⁻¹$, the fit $β̂$, and the least value of $J$.", _data),
    "push-through": Calculation(
        "Find $β̂$ twice: from a $p × p$ system, and from an $n × n$ one.", _data
    ),
    "intercept": Calculation("Fit ridge with an unpenalised intercept $b$.", _data),
    "sample-weights": Calculation(
        "Find $β̂$ when the first row has the weight $2$ and the others $1$.", _data
    ),
    "equivariance": Calculation("Find $β̂$. Then find it for $2X$ and $4λ$.", _data),
    "hat-matrix": Calculation("Find $H$, and the traces of $H$ and of $H − H²$.", _matrix),
    "degrees-of-freedom": Calculation(
        "Find the shrinkage factors $dⱼ²/(dⱼ² + λ)$ and the degrees of freedom.", _spectrum
    ),
    "monotone-path": Calculation(
        "Compare $‖β̂‖²$ and the training error at $λ$ with those at $λ + 1$.", _data
    ),
    "bias-variance": Calculation(
        "Find the squared bias, the variance and $MSE(λ)$, and compare $MSE(0)$.", _model
    ),
    "hoerl-kennard-derivative": Calculation("Find $MSE′(0)$ and $MSE′(λ)$.", _model),
    "orthonormal-optimum": Calculation(
        "The design is orthonormal. Find the best $λ$, and $MSE(λ)$ there.", _signal
    ),
    "leave-one-out": Calculation(
        "Find the leave-one-out residuals and their mean square, with no refit.", _data
    ),
    "gcv": Calculation("Find the leave-one-out score and the GCV score.", _data),
    "k-fold": Calculation("Fit without the first row, and find the squared error on it.", _data),
    "posterior": Calculation("Find the mean and the covariance of $β$ given $y$.", _prior),
    "bayes-risk": Calculation(
        "The columns are independent. Find the $λ$ with the least average of $MSE(λ)$ over the "
        "prior, and that average.",
        lambda random: {
            "d": [random.randint(2, 4), 1],
            "sigma": random.randint(1, 3),
            "tau": random.randint(1, 2),
        },
    ),
    "representer": Calculation("Write $β̂$ as a combination of the rows of $X$.", _data),
    "gaussian-process": Calculation(
        "A Gaussian process has the kernel $k(x, x′) = xᵀx′$ and noise of variance $λ$. Find its "
        "mean and variance at $x = (1, 1)$, given $y$.",
        _data,
    ),
    "soft-threshold": Calculation("Check that $XᵀX = I$, and minimise $F(β)$.", _orthonormal),
    "elastic-net-kkt": Calculation("Minimise $F(β)$, and check the conditions.", _lasso),
    "nonnegative-kkt": Calculation("Minimise $F(β)$ over the $β$ with no negative entry.", _lasso),
    "residual-bound": Calculation(
        "Round $β̂$ to one decimal place, and call that $β$. Compare $‖β − β̂‖²$ with $‖g(β)‖²/λ²$.",
        _data,
    ),
    "perturbation": Calculation(
        "Add $1$ to the first response. Find the square of the distance that $β̂$ moves, and its "
        "bound for $μ = λ$.",
        _data,
    ),
    "logistic-ridge": Calculation(_NEWTON.format("logistic"), _classes),
    "poisson-ridge": Calculation(_NEWTON.format("Poisson"), _counts),
}
