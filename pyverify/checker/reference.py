"""The exact value of each quantity that a ridge solver may expose, and the error allowed in it."""

from functools import cached_property
from typing import Any

import numpy as np

from pyverify import exact

from .budget import Budget, Standard, norms
from .comparison import Answer, Expected
from .problem import SMALL_COLUMNS, SMALL_ROWS, Floats, Problem

# Past Cholesky's reach the first-order bound on the fitted values is only a guide.
FITTED_MARGIN = 100
# There an explicit inverse, too, is now and then worse than β = 0, but seldom by this factor.
HOPELESS_FACTOR = 1e4


def sample(count: int, small: int) -> Any:
    """All of a few indices; of many, the ends, since each costs an exact solve."""
    return np.arange(count) if count <= small else np.array([0, count - 1])


class RidgeReference:
    """For a problem with one penalty for all its targets, given here for each column."""

    def __init__(self, problem: Problem, penalty: Floats, standard: Standard) -> None:
        self.problem, self.penalty = problem, penalty
        model = self.model
        self.rank = model.rank(penalty)
        self.fit = model.fit(penalty)
        self.root_w = np.sqrt(problem.w)[:, None]
        self.x_mean = exact.rounded(model.x_mean)
        self.budget = Budget(
            Z=self.root_w * self._centred(problem.X, model.x_mean),
            z=self.root_w * self._centred(problem.Y, model.y_mean),
            x_norms=norms(self.root_w * problem.X),
            y_norms=norms(self.root_w * problem.Y),
            penalty=penalty,
            coef=self.fit.coef,
            rank=self.rank,
            intercept=problem.intercept,
            eps=problem.eps,
            standard=standard,
        )
        self.condition = self.budget.condition
        self.hopeless = not np.isfinite(self.budget.coefficients).all()

    @cached_property
    def model(self) -> exact.Ridge:
        problem = self.problem
        return exact.Ridge(
            problem.X, problem.Y, intercept=problem.intercept, weights=problem.weights
        )

    @staticmethod
    def _centred(values: Any, mean: Any) -> Floats:
        """Right to rounding, from the mean split into two floats."""
        head = exact.rounded(mean)
        return np.asarray(values - head - exact.rounded(mean - exact.rational(head)))

    def _at(self, rows: Any) -> Floats:
        """The error allowed in predictions at these rows."""
        budget, total = self.budget, np.sqrt(self.problem.w.sum())
        level = (budget.moved + budget.standard.accuracy * budget.y_norms) / total
        products = np.abs(rows) @ np.abs(self.fit.coef) + np.abs(self.fit.intercept)
        slopes = np.abs(rows - self.x_mean) @ budget.coefficients
        return np.asarray(slopes + level * self.problem.intercept + budget.gamma * products)

    def coef(self, answer: Answer) -> Expected:
        d = np.where(self.budget.d > 0, self.budget.d, 1)[:, None]
        scale = np.abs(d * self.fit.coef).max(axis=0) / d
        return Expected(self.fit.coef, self.budget.coefficients, scale)

    def intercept(self, answer: Answer) -> Expected:
        allowed = self._at(np.zeros((1, len(self.x_mean))))[0] if self.problem.intercept else 0
        scale = np.maximum(np.abs(self.fit.intercept), np.abs(self.problem.Y).max(axis=0))
        return Expected(self.fit.intercept, allowed + np.zeros_like(scale), scale)

    @cached_property
    def _predictions(self) -> Expected:
        values = self.fit.predict(self.problem.X_new)
        return Expected(values, self._at(self.problem.X_new), np.abs(values).max(axis=0))

    def predictions(self, answer: Answer) -> Expected:
        return self._predictions

    @cached_property
    def loo_residuals(self) -> Expected:
        w, Y = self.problem.w, self.problem.Y
        values, allowed = np.zeros_like(Y), np.full_like(Y, np.inf)
        if np.count_nonzero(w) > 1 and self.penalty.all():
            rows = sample(len(w), SMALL_ROWS)
            rows = rows[w[rows] > 0]
            remainders = 1 - self.model.leverages(self.penalty, rows)
            residuals = self.model.y[rows] - self.fit.rational_predict(self.problem.X[rows])
            values[rows] = exact.rounded(residuals / remainders[:, None])
            root_w = self.root_w[rows]
            scaled = self.budget.leave_one_out(
                rows, exact.rounded(remainders), root_w * values[rows]
            )
            allowed[rows] = scaled / root_w
        return Expected(values, allowed, None)

    def loo_predictions(self, answer: Answer) -> Expected:
        residuals, allowed, _ = self.loo_residuals
        Y = self.problem.Y
        rounding = self.budget.gamma * (np.abs(Y).max(axis=0) + np.abs(residuals))
        return Expected(Y - residuals, allowed + rounding, np.abs(residuals).max(axis=0))

    def loo_losses(self, answer: Answer) -> Expected:
        residuals, allowed, _ = self.loo_residuals
        w = self.problem.w[:, None]
        losses = w * residuals**2
        return Expected(losses, w * allowed * (2 * np.abs(residuals) + allowed), losses.max(axis=0))

    @cached_property
    def _inverse(self) -> Expected:
        p = len(self.penalty)
        columns = sample(p, SMALL_COLUMNS)
        values, allowed = self.budget.inverse.copy(), np.full((p, p), np.inf)
        units = np.eye(p, dtype=object)[:, columns]
        values[:, columns] = exact.rounded(exact.solve(self.model.gram(self.penalty), units))
        allowed[:, columns] = self.budget.covariance()[:, columns]
        return Expected(values, allowed, np.sqrt(np.outer(np.diag(values), np.diag(values))))

    def covariance(self, answer: Answer) -> Expected:
        return Expected(*(answer.get("noise_variance", 1.0) * part for part in self._inverse))

    def predictive_variance(self, answer: Answer) -> Expected:
        """σ²(1 + x̃ᵀA⁻¹x̃), which leaves out the intercept's own variance."""
        inverse, allowed, _ = self._inverse
        X_new, gamma = self.problem.X_new, self.budget.gamma
        rows = self._centred(X_new, self.model.x_mean)
        shifts = gamma * (np.abs(X_new) + self.budget.x_norms / np.sqrt(self.problem.w.sum()))
        sizes = np.abs(rows) + shifts
        error = (sizes @ allowed + 2 * shifts @ np.abs(inverse)) * sizes
        values = 1 + ((rows @ inverse) * rows).sum(axis=1)
        noise = answer.get("noise_variance", 1.0)
        return Expected(
            noise * values, noise * (error.sum(axis=1) + gamma * values), noise * values
        )

    def worse_than_zero(self, answer: Answer) -> bool:
        """Whether the objective is worse than that of β = 0, by more than rounding explains.

        The objective exceeds its least value by the squared distance from β̂ in A's norm.
        """
        if "coef" not in answer:
            return loss_worse_than_zero(self.problem, answer, self._predictions.allowed)
        budget, total = self.budget, self.problem.w.sum()
        margin = budget.fitted * (FITTED_MARGIN if self.hopeless else 1)
        if self.hopeless and not (margin <= budget.y_norms).all():
            return False

        def squared_length(coef: Floats) -> Floats:
            return np.asarray(norms(budget.Z @ coef) ** 2 + self.penalty @ coef**2)

        error = answer["coef"] - self.fit.coef
        squared_distance = squared_length(error)
        if "intercept" in answer and self.problem.intercept:
            level = answer["intercept"] - self.fit.intercept + self.x_mean @ error
            squared_distance += total * level**2
            margin = margin + budget.gamma * budget.x_norms @ np.abs(answer["coef"])
        limit = np.sqrt(squared_length(self.fit.coef)) + margin
        limit *= HOPELESS_FACTOR if self.hopeless else 1
        return not (np.isfinite(limit) & (np.sqrt(squared_distance) <= limit)).all()


def loss_worse_than_zero(problem: Problem, answer: Answer, allowed: Floats) -> bool:
    """The same question from predictions alone: their loss is a part of the objective."""
    rows, w = problem.predicted_rows, problem.w
    if "predictions" not in answer or not np.isfinite(allowed).all():
        return False
    root_w, count = np.sqrt(w[rows, None]), len(rows)
    loss = norms(root_w * (problem.Y[rows] - answer["predictions"][:count]))
    centre = np.average(problem.Y, axis=0, weights=w) * problem.intercept
    zero = np.sqrt(w @ (problem.Y - centre) ** 2)
    return not (loss <= zero + norms(root_w * allowed[:count])).all()
