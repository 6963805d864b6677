"""How far from the minimiser Newton's method, or a solver with a stopping rule, may end.

Both end where the gradient is small, so with H the Hessian at the minimiser the error allowed is
|H⁻¹|(G + S). G is the gradient's own rounding error, with what rounding η passes on and the
backward error of solving for a step. S is what the stopping rule leaves: a multiple of a declared
gradient tolerance, or a declared accuracy times the gradient's size at the start. Where G could
move a linear predictor by ½, nothing is judged.

Unless the standard is strict, two more habits of textbooks are allowed for. A line search stalls
once the objective's progress is lost in its rounding u, which leaves an error of √(2u) in the norm
of H. And the columns may be centred first, which spreads a far row's size over all the rows.

θ has a row for each column and then the intercept, and a column for each linear predictor.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .answers import Expected
from .budget import NEGLECT, TOLERANCE_MARGIN, Standard, beyond_first_order, rounding_units
from .problem import Floats

# A solver with a stopping rule may also stop when the objective falls by less than this times γ.
RESOLUTION = 16
# Newton's line search tries many steps, so it stalls only on a fall of less than this times ε.
NEWTON_RESOLUTION = 2


class Likelihood(NamedTuple):
    """A row's loss is cumulant(η) − y·η. The mean is its gradient, and the variance its Hessian."""

    cumulant: Callable[[Floats], Floats]
    mean: Callable[[Floats], Floats]
    is_probability: bool

    def variances(self, means: Floats) -> Floats:
        diagonal = means[:, :, None] * np.eye(means.shape[1])
        return diagonal - self.is_probability * means[:, :, None] * means[:, None, :]


@dataclass(frozen=True, eq=False)
class Objective:
    likelihood: Likelihood
    design: Floats
    Y: Floats
    w: Floats
    offset: Floats
    penalty: Floats

    def _terms(self, theta: Floats) -> Floats:
        eta = self.design @ theta + self.offset
        losses = [self.likelihood.cumulant(eta), -(self.Y * eta).sum(axis=1)]
        return np.append(self.w * losses, self.penalty @ theta**2 / 2)

    def value(self, theta: Floats) -> float:
        return float(self._terms(theta).sum())

    def size(self, theta: Floats) -> float:
        """That against which the value is rounded."""
        return float(np.abs(self._terms(theta)).sum() + self.w.sum())

    def means(self, theta: Floats) -> Floats:
        return self.likelihood.mean(self.design @ theta + self.offset)

    def gradient(self, theta: Floats) -> Floats:
        residuals = self.w[:, None] * (self.means(theta) - self.Y)
        return np.asarray(self.design.T @ residuals + self.penalty[:, None] * theta)


class GlmBudget:
    def __init__(
        self, objective: Objective, theta: Floats, columns: int, eps: float, standard: Standard
    ) -> None:
        self.objective, self.theta, self.columns, self.eps = objective, theta, columns, eps
        self.standard = standard
        design, w, (q, k) = objective.design, objective.w, theta.shape
        self.gamma, self.spectral = rounding_units(eps, len(design), theta.size)
        self._means = objective.means(theta)
        self._variances = objective.likelihood.variances(self._means)
        scaled = (w[:, None, None] * self._variances)[:, :, None] * design[:, None, :, None]
        hessian = (design.T @ scaled.reshape(len(design), -1)).reshape(q * k, -1)
        hessian += np.diag(np.repeat(objective.penalty, k))
        self.d = np.sqrt(np.diag(hessian)).reshape(q, k)
        if k > 1:  # give some curvature to the shifts that change nothing
            gauge = (objective.penalty == 0) * self.d.min(axis=1) ** 2
            hessian += np.kron(np.diag(gauge), np.ones((k, k)))
        self.inverse = _inverse(hessian, self.d.ravel())
        self._share = self.gamma * float(self.d.ravel() ** 2 @ np.diag(self.inverse))
        self.condition = float(np.sum(self.d**2) * np.trace(self.inverse))
        moves = np.abs(self._mapped(design)) @ self.rounding.ravel()
        self._share = max(self._share, float(np.nan_to_num(moves.max(), nan=np.inf)))
        self.hopeless = not self._share < 0.5

    @cached_property
    def _centre(self) -> Floats:
        means = np.average(self.objective.design, axis=0, weights=self.objective.w)
        return np.append(means[: self.columns], 0.0)

    @cached_property
    def centred(self) -> "GlmBudget | None":
        """The budget of the same problem in centred columns, where a solver may use those."""
        objective, theta = self.objective, self.theta
        if self.standard.strict or len(theta) == self.columns or objective.penalty[-1]:
            return None
        moved = replace(objective, design=objective.design - self._centre)
        theta = np.vstack([theta[:-1], theta[-1] + self._centre @ theta])
        return GlmBudget(moved, theta, self.columns, self.eps, self.standard)

    @cached_property
    def _predictor_sizes(self) -> Floats:
        """That against which each η is rounded."""
        objective = self.objective
        return np.asarray(np.abs(objective.design) @ np.abs(self.theta) + np.abs(objective.offset))

    @cached_property
    def rounding(self) -> Floats:
        """The error in the gradient, and that of solving for a step by Cholesky or an SVD."""
        objective, theta, d = self.objective, np.abs(self.theta), self.d
        sizes = np.abs(objective.design)
        moved = np.einsum("ikl,il->ik", np.abs(self._variances), self._predictor_sizes)
        rows = objective.w[:, None] * (self._means + objective.Y + moved)
        summed = sizes.T @ rows + objective.penalty[:, None] * theta + d * (d * theta).sum()
        slopes = slice(self.columns)
        normwise = d * np.linalg.norm(d[slopes]) * np.linalg.norm(theta[slopes])
        return np.asarray(self.gamma * summed + self.spectral * normwise)

    @cached_property
    def _start(self) -> tuple[Floats, float]:
        """Each column's length, and the residuals', in a fit that starts from a constant."""
        objective = self.objective
        w, Y = objective.w, objective.Y
        variance = 0.25 if objective.likelihood.is_probability else w @ Y[:, 0] / w.sum()
        lengths = np.sqrt(variance * w @ objective.design**2 + objective.penalty)
        return lengths[:, None], float(np.sqrt((w @ Y**2).sum() / variance))

    @cached_property
    def scales(self) -> Floats:
        """That against which the digits of each coefficient count: the largest effect of any."""
        lengths, residuals = self._start
        largest = np.abs(lengths * self.theta)[: self.columns].max() or residuals
        return np.asarray(largest / np.where(lengths > 0, lengths, 1) + 0 * self.theta)

    def stopping_slack(self, tolerance: Floats) -> Floats:
        """The gradient that a stopping rule leaves: `tolerance`, or a declared share."""
        absolute = np.append(np.broadcast_to(tolerance, self.columns), tolerance.min())
        lengths, residuals = self._start
        size = np.linalg.norm(lengths * self.theta) + residuals
        relative = self.standard.accuracy * size * np.minimum(lengths.max(), NEGLECT * lengths)
        slack = TOLERANCE_MARGIN * absolute[: len(self.theta), None] + relative
        return np.asarray(slack + 0 * self.theta)

    @cached_property
    def _objective_size(self) -> float:
        """That against which the objective is rounded, with what rounding η passes on."""
        objective = self.objective
        passed_on = objective.w @ (np.abs(self._means - objective.Y) * self._predictor_sizes)
        return objective.size(self.theta) + float(passed_on.sum())

    def _mapped(self, rows: Floats) -> Floats:
        """rows·H⁻¹, for each linear predictor."""
        q, k = self.theta.shape
        return np.asarray(rows @ self.inverse.reshape(q, -1)).reshape(len(rows), k, q * k)

    def _response(self, rows: Floats, slack: Floats) -> Floats:
        """The first-order change in rows·θ that such a gradient, or a stalled search, allows."""
        (q, k), mapped = self.theta.shape, self._mapped(rows)
        change = np.abs(mapped) @ (self.rounding + slack).ravel()
        if not (slack.any() or (self.standard.may_stall and not self.standard.strict)):
            return np.asarray(change)
        resolution = RESOLUTION * self.gamma if slack.any() else NEWTON_RESOLUTION * self.eps
        spread = np.einsum("ikjk,ij->ik", mapped.reshape(len(rows), k, q, k), rows)
        return np.asarray(change + np.sqrt(2 * resolution * self._objective_size * np.abs(spread)))

    def largest_move(self, slack: Floats) -> float:
        return float(np.nan_to_num(self._response(self.objective.design, slack).max(), nan=np.inf))

    def _allowed_in_these_columns(self, rows: Floats, slack: Floats) -> Floats:
        return beyond_first_order(self._response(rows, slack), self._share)

    def allowed(self, rows: Floats, slack: Floats) -> Floats:
        """The error allowed in rows·θ."""
        allowed = self._allowed_in_these_columns(rows, slack)
        if self.centred is None:
            return allowed
        moved = rows - rows[:, -1:] * self._centre
        return np.maximum(allowed, self.centred._allowed_in_these_columns(moved, 0 * slack))

    def meets_rule(self, theta: Floats, slack: Floats) -> bool:
        """Where the curvature varies, a small gradient can lie further out than H⁻¹ suggests."""
        return bool((np.abs(self.objective.gradient(theta)) <= slack + self.rounding).all())

    def free_shift(self, theta: Floats) -> Floats:
        """The part of θ that all classes share, in the rows that have no penalty."""
        free = (self.objective.penalty == 0) & (theta.shape[1] > 1)
        shared = np.nan_to_num(theta.mean(axis=1), posinf=0, neginf=0)
        return np.where(free, shared, 0)[:, None]

    def means(
        self, rows: Floats, theta: Floats, allowed: float | Floats, offset: float | Floats
    ) -> Expected:
        """The means at these rows, whose linear predictors may be out by `allowed` and rounding."""
        likelihood, eta = self.objective.likelihood, rows @ theta + offset
        moves = allowed + self.gamma * (np.abs(rows) @ np.abs(theta) + np.abs(offset) + 1)
        moves = moves.max(axis=1, keepdims=True) * min(theta.shape[1], 2)
        values = likelihood.mean(eta)
        # Solvers keep means off 0 and 1, or subtract them from 1, so tiny ones are not owed.
        floor = RESOLUTION * self.gamma
        error = np.expm1(moves) * values + floor
        largest = np.finfo(np.float32 if self.eps > 1e-10 else float).max
        error = np.where(values + error < largest, error, np.inf)
        scale = 1.0 if likelihood.is_probability else np.maximum(values, floor)
        return Expected(values, error, scale)


def _inverse(hessian: Floats, roots: Floats) -> Floats:
    """Infinite where the Hessian is singular to working precision."""
    scales = np.outer(roots, roots)
    if np.isfinite(hessian / scales).all():
        values, vectors = np.linalg.eigh(hessian / scales)
        if values[0] > 0:
            return np.asarray((vectors / values) @ vectors.T / scales)
    return np.full_like(hessian, np.inf)
