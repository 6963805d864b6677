"""Gaussian-process regression at a fixed covariance function.

The budget is that of Cholesky's method, as in Rasmussen and Williams's Algorithm 2.1: it solves
exactly with a matrix that is within rounding of K + λI. An explicit inverse does not.
"""

from collections.abc import Iterator

import numpy as np

from pyverify import exact
from pyverify.models import conventions
from pyverify.models.conventions import Convention

from ..answers import Answer, Comparison, Expected, Parameter, one_number
from ..budget import Standard, beyond_first_order, rounding_units
from ..covariances import Covariance
from ..problem import Problem
from ..quantities.quantity import Law, Quantity, Reference
from .model import Model

MAX_ROWS = 80

COVARIANCE_FUNCTION = Parameter("covariance_function", Covariance.read, lasting=True)
NORMALIZED_Y = Parameter("normalized_y", one_number)

STATEMENTS = {
    "answer": "K + λI is invertible, so there is a posterior",
    "dual_coef": "they are (K + λI)⁻¹y",
    "predictions": "the mean is kᵀ(K + λI)⁻¹y",
    "predictive_variance": "the variance is k(x, x) − kᵀ(K + λI)⁻¹k",
    "predictive_covariance": "the covariance is k(x, x′) − kᵀ(K + λI)⁻¹k′",
    "log_marginal_likelihood": "it is −(yᵀ(K + λI)⁻¹y + log det(K + λI) + n·log 2π)/2",
}


class GaussianProcess(Model):
    name = "gaussian-process"
    objective = (
        "the posterior of f ~ GP(0, k) given yᵢ = f(xᵢ) + noise of variance λ/wᵢ, where k is the "
        "solver's covariance_function"
    )
    parameters = (COVARIANCE_FUNCTION, NORMALIZED_Y)
    own_quantities = (
        Quantity("predictive_covariance", shape=lambda problem: 2 * problem.X_new.shape[:1]),
        Quantity("log_marginal_likelihood", shape=lambda _: ()),
    )
    own_laws = tuple(
        Law(f"gp-{key}", "gaussian-process", key, text) for key, text in STATEMENTS.items()
    )
    sufficient = ("predictions",)
    share = 0.3

    def recognises(self, answer: Answer) -> bool:
        return COVARIANCE_FUNCTION.name in answer

    def has_intercept(self, answer: Answer) -> bool:
        return False

    def conventions(self) -> Iterator[Convention]:
        for terms in conventions.candidates():
            if all(conventions.TERMS[term].group in ("constant", "count") for term in terms):
                yield terms

    def pose(self, problem: Problem) -> Problem | None:
        """A row of weight 0 has infinite noise, and so no likelihood."""
        plain = not np.ndim(problem.lam) and problem.lam > 0 and problem.w.all()
        return problem if plain and len(problem.X) <= MAX_ROWS else None

    def reference(self, problem: Problem, answer: Answer, standard: Standard) -> Reference | None:
        kernel = answer.get(COVARIANCE_FUNCTION, None)
        lam = problem.penalties(answer.lam(problem), standard.convention)
        if kernel is None or np.ptp(lam) or not 0 < lam[0] < np.inf or not problem.w.all():
            return None
        if not kernel.fits(problem.X.shape[1]):
            return None
        normalized = bool(answer.get(NORMALIZED_Y, 0.0))
        constant = ~np.ptp(problem.Y, axis=0).astype(bool)
        # Libraries differ on how small a deviation counts as none.
        if normalized and not (constant | (problem.Y.std(axis=0) > 1e-12)).all():
            return None
        kind = MeanOnlyReference if normalized and constant.any() else GaussianProcessReference
        return kind(problem, kernel, lam[0], normalized, standard.accuracy)


class GaussianProcessReference(Reference):
    def __init__(
        self, problem: Problem, kernel: Covariance, lam: float, normalized: bool, accuracy: float
    ) -> None:
        X, new, noise = problem.X.astype(float), problem.X_new.astype(float), lam / problem.w
        self.centre = problem.Y.mean(axis=0) * normalized
        self.unit = np.where(normalized * np.ptp(problem.Y, axis=0), problem.Y.std(axis=0), 1)
        Y = (problem.Y - self.centre) / self.unit
        self.y_sizes = (np.abs(problem.Y) + np.abs(self.centre)) / self.unit
        self.unit_sizes = 1 + normalized * self.y_sizes.max()
        self.posterior = posterior = exact.gaussian_process(kernel, X, Y, noise, new)
        self.gamma = gamma = (
            rounding_units(problem.eps, *X.shape)[0] + 3 * len(X) * problem.eps + accuracy
        )
        # Cholesky's error in an entry is against the diagonal, however small the entry.
        own = kernel.sizes(X, X)
        roots = np.sqrt(np.diag(posterior.system))
        self.change = gamma * (own + np.outer(roots, roots))
        self.cross_change = gamma * kernel.sizes(new, X)
        self.prior_change = gamma * kernel.sizes(new, new)
        self.inverse, self.solved = np.abs(posterior.inverse), np.abs(posterior.smoother)
        self.share = float((self.inverse * self.change).sum())
        self.condition = float(roots @ roots * np.trace(self.inverse))
        self.hopeless = not self.share < 0.5
        self.dual = np.abs(posterior.dual_coef)
        self.residual = self.change @ self.dual + gamma * self.y_sizes

    def dual_coef(self, answer: Answer) -> Expected:
        allowed = beyond_first_order(self.inverse @ self.residual, self.share)
        return Expected(self.posterior.dual_coef, allowed, self.dual.max(axis=0))

    def predictions(self, answer: Answer) -> Expected:
        values = self.posterior.mean * self.unit + self.centre
        error = self.unit * (self.solved @ self.residual + self.cross_change @ self.dual)
        allowed = beyond_first_order(error + self.gamma * np.abs(values), self.share)
        return Expected(values, allowed, np.abs(values).max(axis=0))

    def predictive_covariance(self, answer: Answer) -> Expected:
        """Of the last target, since each has a unit of its own if y is normalised."""
        crossed = self.solved @ self.cross_change.T
        through = crossed + crossed.T + self.solved @ self.change @ self.solved.T
        values, square = self.posterior.covariance, self.unit[-1] ** 2
        rounding = self.prior_change + through + self.gamma * np.abs(values) * self.unit_sizes
        scale = np.sqrt(np.outer(np.diag(values), np.diag(values)))
        allowed = beyond_first_order(rounding, self.share)
        return Expected(square * values, square * allowed, square * scale)

    def predictive_variance(self, answer: Answer) -> Expected:
        return Expected(*map(np.diag, self.predictive_covariance(answer)))

    def log_marginal_likelihood(self, answer: Answer) -> Expected:
        value = np.array(self.posterior.log_marginal_likelihood)
        logarithms = np.abs(np.log(np.diag(self.posterior.system))).sum() + 2 * len(self.dual)
        volume = self.dual.shape[1] * (self.share + self.gamma * logarithms)
        error = 2 * (self.dual * self.residual).sum() + volume + self.gamma * np.abs(value)
        return Expected(value, beyond_first_order(error, self.share), np.maximum(np.abs(value), 1))


class MeanOnlyReference(GaussianProcessReference):
    """A constant y has no unit to be normalised by. Only the mean is the same for any unit."""

    def expected(self, quantity: str, answer: Answer) -> Expected | Comparison | None:
        return self.predictions(answer) if quantity == "predictions" else None
