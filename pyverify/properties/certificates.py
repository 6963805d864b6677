"""Laws of the error bounds that certificates and error budgets rest on."""

import numpy as np

import pyverify
from pyverify.data import Array

from .cases import Case, norm, ridge
from .law import at_most, law


class _Guess:
    """A β near the fit, for a model that may have an intercept and weights."""

    def __init__(self, c: Case) -> None:
        model = c.model()
        self._X, self._y = c.centred(**model)
        self._lam = c.lam
        fit = pyverify.fit(c.X, c.y, c.lam, **model)
        self.error = c.vector("move", c.p) * c.pick("step", 1.0, 1e-2, 1e-5)
        self.best, self.beta = fit.coef, fit.coef - self.error
        self.curvatures = c.lam, c.lam + np.linalg.eigvalsh(self._X.T @ self._X)[0]
        intercept = fit.intercept if model["intercept"] else None
        self.certificate = pyverify.certify(
            c.X, c.y, c.lam, self.beta, intercept=intercept, weights=model["weights"]
        )

    def gradient_norm(self, beta: Array) -> float:
        """‖g(β)‖."""
        return norm(self._X.T @ (self._y - self._X @ beta) - self._lam * beta)


@law("residual-bound")
def gradient_bounds_the_error(c: Case) -> None:
    guess = _Guess(c)
    distance = norm(guess.error)
    for mu in guess.curvatures:
        at_most("β̂ has no gradient", guess.gradient_norm(guess.best) / mu, 0)
        at_most(
            f"‖β − β̂‖ ≤ ‖g(β)‖/μ for μ = {mu:g}", distance, guess.gradient_norm(guess.beta) / mu
        )
    at_most("the certificate's upper bound holds", distance, guess.certificate.upper)
    at_most(
        "it is within twice ‖g(β)‖/λ",
        guess.certificate.upper,
        2 * guess.gradient_norm(guess.beta) / c.lam,
    )


@law("error-enclosure")
def corrections_enclose_the_error(c: Case) -> None:
    guess = _Guess(c)
    distance = norm(guess.error)
    correction = guess.error + c.vector("miss", c.p) * c.pick("size of the miss", 1e-6, 0.01, 1.0)
    for mu in guess.curvatures:
        reach = guess.gradient_norm(guess.beta + correction) / mu
        at_most("‖β − β̂‖ is within ‖g(β + δ)‖/μ of ‖δ‖", abs(distance - norm(correction)), reach)
        at_most("each (β̂ − β)ⱼ is as close to δⱼ", np.abs(guess.error - correction), reach)
    certificate = guess.certificate
    lows = np.append(certificate.coef_bounds[:, 0], certificate.lower)
    highs = np.append(certificate.coef_bounds[:, 1], certificate.upper)
    enclosed = np.append(guess.best, distance)
    at_most("the certificate's lower bounds on β̂ and the error", lows, enclosed)
    at_most("the certificate's upper bounds on β̂ and the error", enclosed, highs)


@law("perturbation")
def small_changes_move_the_fit_little(c: Case) -> None:
    X_change = c.vector("change of X", c.n * c.p).reshape(c.n, c.p)
    y_change, beta = c.vector("change of y", c.n), ridge(c.X, c.y, c.lam)
    for size in (1e-5, 3e-4, 1e-3, 3e-3, 0.01, 1.0):  # a jump shows only at about its own size
        dX, dy = size * X_change, size * y_change
        X = c.X + dX
        moved = norm(ridge(X, c.y + dy, c.lam) - beta)
        for mu in (c.lam, c.lam + np.linalg.eigvalsh(X.T @ X)[0]):
            reach = norm(dX.T @ (c.y - c.X @ beta)) / mu + norm(dy - dX @ beta) / np.sqrt(mu)
            clause = f"β̂ moves by at most ‖ΔXᵀr‖/μ + ‖Δy − ΔXβ̂‖/√μ for μ = {mu:g}"
            at_most(f"with the changes times {size:g}, {clause}", moved, reach)
