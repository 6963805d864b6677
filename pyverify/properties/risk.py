"""Laws of risk and of the Bayesian view.

Expectations are exact, so no law here has a chance of a false alarm: the noise takes 2n values,
with mean 0 and covariance σ²I, and the solver is run on all of them.
"""

import math

import numpy as np

import pyverify
from pyverify.data import Array

from .cases import FULL_RANK, Case, ridge, squared
from .law import agree, holds, law, never_falls, never_rises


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

    def mse(self, lam: float) -> float:
        return squared(self.errors(lam)) / len(self.responses.T)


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
    """The slope at λ = 0 itself, which the formula cannot state."""
    truth, reach = _Truth(c, c.X), c.d.min() ** 2
    nodes = reach / 32 * (1 + np.polynomial.chebyshev.chebpts2(9))
    curve = np.polynomial.Chebyshev.fit(nodes, [truth.mse(node) for node in nodes], 8)
    # Numerical differentiation loses digits, in proportion to the MSE over the interval.
    found, unit = float(curve.deriv()(0)), 100 * truth.mse(reach / 16) / reach
    agree("MSE′(0) = −2σ² Σ 1/d⁴", found, -2 * truth.sigma**2 * np.sum(c.d**-4), unit=unit)
    holds("MSE′(0) < 0", found < 0)


@law("hoerl-kennard", FULL_RANK)
def small_penalties_beat_least_squares(c: Case) -> None:
    """With the sharper bound on λ, by the largest αⱼ² and not ‖β‖²."""
    truth = _Truth(c, c.X)
    largest = np.max((c.V.T @ truth.beta) ** 2)
    limit = 2 * truth.sigma**2 / largest if largest else c.lam
    for lam in (limit, limit / 2, limit / 20):
        holds(f"MSE({lam:g}) < MSE(0)", truth.mse(lam) < truth.mse(0))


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
