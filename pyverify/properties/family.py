"""Laws of the right answers and certificates for logistic, Poisson, non-negative and GP fits."""

import numpy as np
from scipy.special import expit

import pyverify
from pyverify import exact
from pyverify.certificates import convex
from pyverify.certificates.objective import Objective
from pyverify.certificates.observations import Observations
from pyverify.data import Array, as_rows

from .cases import SEVERAL_ROWS, Case, norm
from .law import agree, at_most, holds, law


class _Glm:
    """A problem that has a minimiser, and its right answer. θ is the slopes, then any intercept."""

    def __init__(self, c: Case, loss: str, *, intercept: bool = True) -> None:
        self.counts = loss == "poisson"
        self.y = c.vector("outcomes", c.n, 0, 9 if self.counts else 1)
        self.y[:2] = 0, 1
        self.weights, self.offset = c.weights(), c.vector("offset, in quarters", c.n) / 4
        self.Z = np.column_stack([c.X, np.ones((c.n, int(intercept)))])
        self.penalty = np.append(np.full(c.p, c.lam), [0] * intercept)
        fit = getattr(exact, loss)(
            c.X, self.y, c.lam, intercept=intercept, weights=self.weights, offset=self.offset
        )
        self.best = np.append(fit.coef, [fit.intercept] * intercept)
        move = c.vector("move", len(self.best)) / (1 + np.abs(self.Z).sum(axis=0))
        self.guess = self.best + move * c.pick("step", 1e-4, 0.02, 1.0)

    def moments(self, theta: Array) -> tuple[Array, Array]:
        """Each row's mean and variance."""
        eta = self.Z @ theta + self.offset
        if self.counts:
            return np.exp(eta), np.exp(eta)
        return expit(eta), expit(eta) * expit(-eta)

    def value(self, theta: Array) -> float:
        eta = self.Z @ theta + self.offset
        cumulant = np.exp(eta) if self.counts else np.logaddexp(0, eta)
        return float(self.weights @ (cumulant - self.y * eta) + self.penalty @ theta**2 / 2)

    def gradient(self, theta: Array) -> Array:
        residuals = self.y - self.moments(theta)[0]
        return np.asarray(self.penalty * theta - self.Z.T @ (self.weights * residuals))

    def hessian(self, theta: Array) -> Array:
        curvatures = self.weights * self.moments(theta)[1]
        return np.asarray((self.Z.T * curvatures) @ self.Z + np.diag(self.penalty))


def _score_equations_and_newton_step(c: Case, loss: str) -> None:
    glm = _Glm(c, loss)
    best, guess = glm.best, glm.guess
    agree("the score equations at the minimiser", glm.gradient(best), 0)
    at_most("their solution minimises f", glm.value(best), glm.value(guess))
    chord = (glm.value(best) + glm.value(guess)) / 2
    at_most("f is convex", glm.value((best + guess) / 2), chord)

    means, variances = glm.moments(guess)
    working = glm.Z @ guess + (glm.y - means) / variances
    fit = pyverify.fit(c.X, working, c.lam, weights=glm.weights * variances)
    newton = guess - np.linalg.solve(glm.hessian(guess), glm.gradient(guess))
    agree("a Newton step is a weighted ridge fit", np.append(fit.coef, fit.intercept), newton)


@law("logistic-ridge", SEVERAL_ROWS)
def logistic_fit_solves_the_score_equations(c: Case) -> None:
    _score_equations_and_newton_step(c, "logistic")


@law("poisson-ridge", SEVERAL_ROWS)
def poisson_fit_solves_the_score_equations(c: Case) -> None:
    _score_equations_and_newton_step(c, "poisson")


@law("convex-loss", SEVERAL_ROWS)
def gradient_bounds_the_error_of_a_convex_loss(c: Case) -> None:
    glm = _Glm(c, c.pick("loss", "poisson", "logistic"), intercept=False)
    agree("the minimiser has no gradient", glm.gradient(glm.best), 0)
    # With the deviance for L, the claim's gradient is twice this one.
    reach = norm(glm.gradient(glm.guess)) / c.lam
    at_most("β is within ‖∇f(β)‖/(2λ) of the minimiser", norm(glm.guess - glm.best), reach)


@law("glm-error-bound", SEVERAL_ROWS)
def curvature_bounds_the_error_of_a_glm(c: Case) -> None:
    loss = c.pick("loss", "logistic", "poisson")
    glm = _Glm(c, loss)
    error, gradient = glm.best - glm.guess, glm.gradient(glm.guess)
    M = glm.hessian(glm.guess) * c.pick("share of the Hessian", 1.0, 0.5)
    inverse = np.linalg.inv(M)
    lengths = np.sqrt(((glm.Z @ inverse) * glm.Z).sum(axis=1))
    nu, R = np.sqrt(gradient @ inverse @ gradient), lengths[glm.weights > 0].max()
    if R * nu < 1:
        rho = nu / (1 - R * nu)
        at_most("eᵀMe ≤ ρ²", np.sqrt(error @ M @ error), rho)
        at_most("each coefficient's error", np.abs(error), rho * np.sqrt(inverse.diagonal()))
        at_most("each linear predictor's error", np.abs(glm.Z @ error), rho * lengths)

    data = Observations(as_rows(c.X, glm.y, glm.weights), glm.offset)
    found = convex.certify_convex(data, Objective(loss, c.lam), glm.guess[None])
    holds("the certificate proves that there is one minimiser", found.unique)
    lows, highs = np.vstack(
        [found.coef_bounds, np.asarray(found.intercept_bounds), [found.lower, found.upper]]
    ).T
    enclosed = np.append(glm.best, norm(error[:-1]))
    at_most("the certificate's lower bounds on the minimiser and the error", lows, enclosed)
    at_most("the certificate's upper bounds on the minimiser and the error", enclosed, highs)


@law("pitfall-separation", SEVERAL_ROWS)
def separated_classes_need_a_penalty(c: Case) -> None:
    signs = np.append([-1, 1], 2 * c.vector("other classes", c.n - 2, 0, 1) - 1)
    X, y = (signs * (1 + np.abs(c.y)))[:, None], (signs + 1) / 2
    fit = exact.logistic(X, y, c.lam)
    residuals = y - fit.means(X)
    scores = np.append(residuals @ X - c.lam * fit.coef, residuals.sum())
    agree("the score equations at λ > 0", scores, 0)
    data, theta = Observations(as_rows(X, y, None)), np.append(fit.coef, fit.intercept)
    for lam in (c.lam, 0.0):
        found = convex.certify_convex(data, Objective("logistic", lam), theta[None])
        holds("a minimiser is certified if and only if λ > 0", found.bounded == (lam > 0))


@law("nonnegative-kkt", SEVERAL_ROWS)
def nonnegative_fit_meets_the_kkt_conditions(c: Case) -> None:
    model = c.model()
    lam1, lam2 = c.pick("lam1", 0.0, 1.0, 10.0), c.pick("lam2", c.lam, 0.0)
    X, y = c.centred(**model)

    def breaches(beta: Array) -> Array:
        excess = 2 * X.T @ (y - X @ beta) - 2 * lam2 * beta - lam1
        return np.where(beta > 0, np.abs(excess), np.maximum(excess, 0))

    best = exact.nonnegative(exact.Ridge(c.X, c.y, **model), lam1, lam2=lam2).coef
    holds("no coefficient is negative", best >= 0)
    agree("the breaches of the conditions", breaches(best), 0, unit=1 + norm(X.T @ y))
    other = c.vector("beta", c.p, 0, 3)
    least, there = (
        norm(y - X @ beta) ** 2 + lam1 * beta.sum() + lam2 * beta @ beta for beta in (best, other)
    )
    at_most("a β ≥ 0 that meets the conditions minimises F", least, there)
    if breaches(other).max() > 0.01:
        holds("a β ≥ 0 that breaches them does not", least < there)


@law("gaussian-process")
def process_mean_is_kernel_ridge(c: Case) -> None:
    X = c.X / 8  # or distinct rows would hardly be correlated
    new = np.vstack([X, c.vector("new row", c.p) / 4])
    posterior = exact.gaussian_process(exact.matern_kernel, X, c.y, c.lam, new)
    ridge = pyverify.fit_kernel(X, c.y, c.lam, kernel="rbf", gamma=0.5, intercept=False)
    agree("the mean is the kernel ridge prediction", posterior.mean, ridge.predict(new))
    k = np.exp(-0.5 * np.square(new[:, None] - X).sum(axis=2))
    explained = (k * np.linalg.solve(k[:-1] + c.lam * np.eye(c.n), k.T).T).sum(axis=1)
    agree("the variance k(x, x) − k(x)ᵀ(K + λI)⁻¹k(x)", posterior.variance, 1 - explained)
    holds("it lies between 0 and k(x, x)", (posterior.variance >= 0) & (posterior.variance <= 1))
