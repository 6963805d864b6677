"""What logistic and Poisson regression share: their problems, right answers and comparisons."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from pyverify import exact
from pyverify.errors import InputError
from pyverify.models import conventions
from pyverify.models.conventions import Convention

from ..answers import GRADIENT_TOLERANCE, Answer, Expected, Parameter, one_number
from ..budget import Standard
from ..glm_budget import GlmBudget, Likelihood, Objective
from ..problem import Floats, Problem
from ..quantities.quantity import Law, Reference
from .model import Model

# Past these, one right answer takes more than a second. Each row has a curvature for each pair of
# linear predictors, and counts that many times.
MAX_ROWS, MAX_UNKNOWNS = 30_000, 101


INTERCEPT_LAM = Parameter("intercept_lam", one_number)


def laws_for(claim: str, mean: str) -> tuple[Law, ...]:
    statements = {
        "answer": "there is a minimiser to return",
        "inputs": "a fit leaves its inputs as they were",
        "coef": "the coefficients solve the score equations",
        "intercept": "so does the intercept",
        "predictions": f"the predicted means are {mean}",
        "objective": "the objective is no worse than at β = 0",
    }
    return tuple(Law(f"{claim}-{key}", claim, key, text) for key, text in statements.items())


class Glm(Model):
    parameters: tuple[Parameter[Any], ...] = (GRADIENT_TOLERANCE, INTERCEPT_LAM)
    share = 0.25
    searches_lines = True

    def likelihood(self, problem: Problem) -> Likelihood:
        raise NotImplementedError

    def weighted(self, problem: Problem, answer: Answer) -> Problem:
        """With the weights that the objective gives to the rows."""
        return problem

    def solve(
        self, problem: Problem, X: Floats, penalty: Floats, *, intercept: bool
    ) -> exact.GlmFit:
        raise NotImplementedError

    def escapes(self, problem: Problem, design: Floats) -> bool:
        """Whether the loss falls for ever along some combination of these columns."""
        raise NotImplementedError

    def with_a_minimiser(self, problem: Problem) -> Problem:
        """A like problem that has a minimiser even without a penalty."""
        raise NotImplementedError

    def if_well_posed(self, problem: Problem, *, may_change: bool) -> Problem | None:
        (n, p), predictors = problem.X.shape, max(problem.Y.shape[1] - 1, 1)
        if n * predictors**2 > MAX_ROWS or (p + 1) * predictors > MAX_UNKNOWNS:
            return None
        if np.all(problem.lam):
            return problem
        if "has a minimiser" not in problem.cache:
            with np.errstate(all="ignore"):
                problem.cache["has a minimiser"] = self._has_minimiser(problem)
        if problem.cache["has a minimiser"]:
            return problem
        if may_change and problem.small and n > p:
            return self.if_well_posed(self.with_a_minimiser(problem), may_change=False)
        return None

    def _has_minimiser(self, problem: Problem) -> bool:
        kept = problem.part(rows=problem.w > 0)
        free = kept.X[:, np.broadcast_to(kept.lam, kept.X.shape[1]) == 0].astype(float)
        if problem.intercept:
            free = np.column_stack([free - np.median(free, axis=0), np.ones(len(free))])
        sizes = np.abs(free).max(axis=0)
        if not sizes.all() or np.linalg.matrix_rank(free / sizes) < len(sizes):
            return False
        # A search in floats is cheap, but the right answer's bound has the last word.
        return not self.escapes(kept, free / sizes) and bool(
            self.reference(problem, Answer(), Standard())
        )

    def has_intercept(self, answer: Answer) -> bool:
        if "intercept" in answer or "predictions" not in answer:
            return bool(np.any(answer.outputs.get("intercept", 0)))
        return not np.isin(answer["predictions"][-1], (0.5, 1)).all()  # the means at η = 0

    def conventions(self) -> Iterator[Convention]:
        return (terms for terms in conventions.candidates() if "y-deviation" not in terms)

    def prepare(self, problem: Problem, usual: Answer, standard: Standard) -> None:
        if "lam" not in usual:
            self.reference(problem, usual, standard)

    def reference(self, problem: Problem, answer: Answer, standard: Standard) -> Reference | None:
        weighted, lam = self.weighted(problem, answer), answer.lam(problem)
        penalty = weighted.penalties(lam, standard.convention)
        own = penalty[0] if "penalized-intercept" in standard.convention else 0.0
        penalty = np.append(penalty, [answer.get(INTERCEPT_LAM, own)] * problem.intercept)
        if not (np.isfinite(penalty) & (penalty >= 0)).all():
            return None
        key = self.name, penalty.tobytes(), weighted.w.tobytes()
        if key not in problem.cache:
            problem.cache[key] = self._minimiser(weighted, penalty)
        if (theta := problem.cache[key]) is None:
            return None
        if (key, standard) not in problem.cache:
            objective, p = self._objective(weighted, penalty), problem.X.shape[1]
            problem.cache[key, standard] = GlmBudget(objective, theta, p, problem.eps, standard)
        return GlmReference(problem, problem.cache[key, standard], answer)

    def _objective(self, problem: Problem, penalty: Floats) -> Objective:
        design = with_ones(problem.X, intercept=problem.intercept)
        kept, offset = problem.w > 0, np.broadcast_to(offsets_of(problem), problem.Y.shape)
        design, Y, w, offset = (values[kept] for values in (design, problem.Y, problem.w, offset))
        return Objective(self.likelihood(problem), design, Y, w, offset, penalty)

    def _minimiser(self, problem: Problem, penalty: Floats) -> Floats | None:
        free = problem.intercept and not penalty[-1]
        X = with_ones(problem.X, intercept=problem.intercept and not free)
        try:
            fit = self.solve(problem, X, penalty[: X.shape[1]], intercept=free)
        except InputError:  # there is no minimiser, or not just one
            return None
        theta = np.append(fit.coef, np.ravel(fit.intercept) if free else [])
        return theta.reshape(len(penalty), -1)

    def implied_penalty(self, problem: Problem, answer: Answer) -> float | None:
        """From the score equations: the gradient of the loss is −λβ."""
        theta = own_fit(problem, answer)
        if theta is None:
            return None
        loss = self._objective(self.weighted(problem, answer), np.zeros(len(theta)))
        coef = answer["coef"]
        lam = -(loss.gradient(theta)[: len(coef)] * coef).sum() / np.sum(coef**2)
        return float(lam) if 0 < lam < np.inf else None


def with_ones(X: Floats, *, intercept: bool) -> Floats:
    return np.column_stack([X.astype(float), np.ones((len(X), int(intercept)))])


def offsets_of(problem: Problem) -> Floats:
    return np.reshape(np.asarray(problem.extras.get("offset", 0.0), float), (-1, 1))


def own_fit(problem: Problem, answer: Answer) -> Floats | None:
    """The solver's coefficients over its intercept, if it returned all that it fitted."""
    if "coef" not in answer or (problem.intercept and "intercept" not in answer):
        return None
    return np.vstack([answer["coef"], answer["intercept"]]) if problem.intercept else answer["coef"]


def has_ray(rising: Floats, level: Floats | None = None) -> bool:
    """Whether some d has rising·d ≥ 0, not all 0, and level·d = 0."""
    from scipy.optimize import linprog

    equal = {} if level is None else {"A_eq": level, "b_eq": np.zeros(len(level))}
    best = linprog(-rising.sum(axis=0), -rising, np.zeros(len(rising)), bounds=(-1, 1), **equal)
    return not best.success or bool(-best.fun > 1e-9)


class GlmReference(Reference):
    """A fit is right if it is within the budget of the minimiser, or meets its stopping rule."""

    threshold = 0.5

    def __init__(self, problem: Problem, budget: GlmBudget, answer: Answer) -> None:
        self.problem, self.budget, self.own = problem, budget, own_fit(problem, answer)
        self.condition = budget.condition
        self.hopeless = budget.hopeless or bool(budget.centred and budget.centred.hopeless)
        self.p = problem.X.shape[1]
        self.slack = budget.stopping_slack(answer.get(GRADIENT_TOLERANCE, np.zeros(())))

    @cached_property
    def _fit(self) -> Expected:
        budget = self.budget
        best, allowed = budget.theta, budget.allowed(np.eye(len(budget.theta)), self.slack)
        if self.own is not None:
            # With several classes, a number added to an unpenalised row changes no probability.
            best = best + budget.free_shift(self.own)
            if budget.meets_rule(self.own, self.slack):
                allowed = np.maximum(allowed, 2 * np.abs(self.own - best))
        return Expected(best, allowed, budget.scales)

    def coef(self, answer: Answer) -> Expected:
        values, allowed, _ = self._fit
        scales = self.budget.scales[: self.p]
        # A bound that is larger than the coefficients themselves is too rough to accuse by.
        allowed = np.where(allowed[: self.p] < scales, allowed[: self.p], np.inf)
        return Expected(values[: self.p], allowed, scales)

    def intercept(self, answer: Answer) -> Expected | None:
        values, allowed, _ = self._fit
        if not self.problem.intercept:
            return Expected(0 * values[0], 0 * values[0], 1.0)
        if self.own is None and values.shape[1] > 1:
            return None
        return Expected(values[-1], allowed[-1], np.maximum(np.abs(values[-1]), 1))

    def held_out(self, rows: Problem) -> Expected:
        return self._predicted(rows.X, offsets_of(rows))

    def _predicted(self, rows: Floats, offset: float | Floats) -> Expected:
        design, budget = with_ones(rows, intercept=self.problem.intercept), self.budget
        allowed = budget.allowed(design, self.slack)
        if budget.largest_move(self.slack) > 0.5:  # the curvature may change too much on the way
            allowed = np.full_like(allowed, np.inf)
        return budget.means(design, budget.theta, allowed, offset)

    def predictions(self, answer: Answer) -> Expected | None:
        """They must agree with the solver's own coefficients, which are judged apart."""
        if self.own is None:
            return self._predicted(self.problem.X_new, 0.0)
        if self.budget.hopeless:
            return None
        design = with_ones(self.problem.X_new, intercept=self.problem.intercept)
        return self.budget.means(design, self.own, 0.0, 0.0)

    def worse_than_zero(self, answer: Answer) -> bool:
        if self.own is None or self.budget.hopeless:
            return False
        objective = self.budget.objective
        limit = objective.value(0 * self.own)
        # A solver that stops early may be a little worse off than it started.
        return not objective.value(self.own) <= limit + objective.size(0 * self.own)
