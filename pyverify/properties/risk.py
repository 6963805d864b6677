"""Laws of risk and of the Bayesian view.

Expectations are exact, so no law here has a chance of a false alarm: the noise takes 2n values,
with mean 0 and covariance σ²I, and the solver is run on all of them.
"""

import math

import numpy as np

import pyverify
from pyverify.data import Array

from .cases import FULL_RANK, Case, norm, operator, ridge, squared
from .law import agree, at_most, holds, law, never_falls, never_rises


def _white(size: int, sigma: float) -> Array:
    """Equally likely columns with mean 0 and covariance σ²I."""
    return np.asarray(sigma * np.sqrt(size) * np.hstack([np.eye(size), -np.eye(size)]))


class _Truth:
    """y = Xβ + ε, with a column of `responses` for each value of ε."""

    def __init__(self, c: Case, X: Array) -> None:
        self.X = X
        self.beta, self.sigma = c.vector("beta", c.p), c.pick("sigma", 1.0, 2.0, 3.0)
        self.responses = (X @ self.beta)[:, None] + _white(c.n, self.sigma)

    def errors(self, lam: float) -> Array:
        return np.asarray(ridge(self.X, self.responses, lam) - self.beta[:, None])

    def second_moment(self, lam: float) -> Array:
        errors = self.errors(lam)
        return np.asarray(errors @ errors.T / errors.shape[1])

    def mse(self, lam: float) -> float:
        return float(np.trace(self.second_moment(lam)))


def _semidefinite(clause: str, greater: Array, lesser: Array) -> None:
    at_most(clause, 0, np.linalg.eigvalsh(greater - lesser), unit=np.trace(greater))


@law("bias-variance")
def risk_is_bias_plus_variance(c: Case) -> None:
    truth = _Truth(c, c.X)
    beta, variance = truth.beta, truth.sigma**2
    errors = truth.errors(c.lam)
    bias, covariance = errors.mean(axis=1), np.atleast_2d(np.cov(errors, bias=True))
    mse = squared(bias) + np.trace(covariance)
    if len(c.d) == c.p:
        terms = ((c.lam * c.V.T @ beta) ** 2 + variance * c.d**2) / (c.d**2 + c.lam) ** 2
        agree("MSE = Σ (λ²α² + σ²d²)/(d² + λ)²", mse, terms.sum())
    lams = [c.lam, *c.lams, 1e16]
    risk = pyverify.risk(c.X, lams, beta=beta, sigma=truth.sigma, intercept=False)
    agree("the reported bias", risk.bias[0], bias)
    agree("the reported variance", risk.variance[0], np.trace(covariance))
    agree("the reported MSE", risk.mse[0], mse)
    never_falls("the squared bias", risk.squared_bias[1:])
    never_rises("the variance", risk.variance[1:])
    agree("the variance tends to 0", risk.variance[-1], 0)


@law("hoerl-kennard-derivative", FULL_RANK)
def risk_starts_downhill(c: Case) -> None:
    truth, squares = _Truth(c, c.X), c.d**2
    alpha, variance = c.V.T @ truth.beta, truth.sigma**2

    def slope(lam: float, reach: float) -> float:
        """From the polynomial through the MSE at Chebyshev points a little above λ."""
        nodes = lam + reach / 32 * (1 + np.polynomial.chebyshev.chebpts2(9))
        curve = np.polynomial.Chebyshev.fit(nodes, [truth.mse(node) for node in nodes], 8)
        return float(curve.deriv()(lam))

    for lam in (c.lam, 0.0):
        reach = squares.min() + lam
        right = np.sum(2 * squares * (lam * alpha**2 - variance) / (squares + lam) ** 3)
        # Numerical differentiation loses digits, in proportion to the MSE over the interval.
        unit, found = 100 * truth.mse(lam + reach / 16) / reach, slope(lam, reach)
        agree(f"MSE′({lam}) = Σ 2d²(λα² − σ²)/(d² + λ)³", found, right, unit=unit)
    agree("MSE′(0) = −2σ² Σ 1/d⁴", found, -2 * variance * np.sum(squares**-2), unit=unit)
    holds("MSE′(0) < 0", found < 0)


@law("hoerl-kennard", FULL_RANK)
def small_penalties_beat_least_squares(c: Case) -> None:
    truth = _Truth(c, c.X)
    largest = np.max((c.V.T @ truth.beta) ** 2)
    limit = 2 * truth.sigma**2 / largest if largest else c.lam
    for lam in (limit, limit / 2, limit / 20):
        holds(f"MSE({lam:g}) < MSE(0)", truth.mse(lam) < truth.mse(0))


@law("gauss-markov", FULL_RANK)
def least_squares_is_the_best_unbiased(c: Case) -> None:
    truth, least_squares = _Truth(c, c.X), operator(c.X, 0)
    agree("least squares is unbiased", truth.errors(0).mean(axis=1), 0)
    # Every linear unbiased estimator adds to it something that vanishes on X's columns.
    residual = np.eye(c.n) - c.U @ c.U.T
    change = np.outer(c.vector("direction", c.p), c.vector("contrast", c.n)) / 100
    rival = np.linalg.pinv(c.X) + change @ residual
    ours = truth.sigma**2 * least_squares @ least_squares.T
    agree("the covariance of least squares", truth.second_moment(0), ours)
    clause = "the eigenvalues of a rival's covariance less that of least squares"
    _semidefinite(clause, truth.sigma**2 * rival @ rival.T, ours)
    if truth.beta.any():
        holds("ridge is biased", norm(truth.errors(c.lam).mean(axis=1)) > 1e-8)


@law("optimism")
def training_error_is_optimistic_by_the_trace(c: Case) -> None:
    truth, intercept = _Truth(c, c.X), c.pick("intercept", False, True)
    fitted = pyverify.fit(c.X, truth.responses, c.lam, intercept=intercept).predict(c.X)
    training = np.mean((truth.responses - fitted) ** 2)
    fresh = np.mean((truth.responses[:, None, :] - fitted[:, :, None]) ** 2)
    df = pyverify.decompose(c.X, c.y, intercept=intercept).df(c.lam)
    right = training + 2 * truth.sigma**2 * df / c.n
    agree("fresh error = training error + 2σ²·tr H/n", fresh, right)


@law("posterior")
def posterior_is_the_conditioned_prior(c: Case) -> None:
    sigma = c.pick("sigma", 1.0, 0.5, 3.0)
    posterior = pyverify.posterior(c.X, c.y, c.lam, sigma=sigma, intercept=False)
    agree("the mean is β̂", posterior.mean, ridge(c.X, c.y, c.lam))
    agree("the covariance is σ²A⁻¹", posterior.covariance, sigma**2 * np.linalg.inv(c.A))
    beta = c.vector("beta", c.p)
    away = beta - posterior.mean
    by_bayes = (c.objective(beta, c.lam) - c.objective(posterior.mean, c.lam)) / sigma**2
    gaussian = away @ np.linalg.solve(posterior.covariance, away)
    agree("the Gaussian's log density is that of likelihood times prior", gaussian, by_bayes)
    upper = posterior.credible_interval(math.erf(math.sqrt(2)))[1]
    deviations = np.sqrt(posterior.covariance.diagonal())
    agree("a 95.45% interval reaches two deviations", upper, posterior.mean + 2 * deviations)


@law("bayes-risk")
def prior_variance_gives_the_least_average_risk(c: Case) -> None:
    sigma = c.pick("sigma", 1.0, 0.5, 3.0)
    betas = np.repeat(_white(c.p, sigma / np.sqrt(c.lam)), 2 * c.n, axis=1)
    responses = c.X @ betas + np.tile(_white(c.n, sigma), 2 * c.p)
    best, *rivals = (
        squared(ridge(c.X, responses, factor * c.lam) - betas) / betas.shape[1]
        for factor in (1, 0.1, 0.9, 1.1, 10)
    )
    at_most("the average MSE is least at λ = σ²/τ²", best, min(rivals), unit=0)
    agree("the least average MSE is σ²·tr A⁻¹", best, sigma**2 * np.trace(np.linalg.inv(c.A)))
