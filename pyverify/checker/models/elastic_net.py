"""The elastic net and the lasso.

The minimiser need not be unique, so the objective is judged, and the rest must agree with the
coefficients that were returned.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq

from pyverify import exact
from pyverify.models import conventions
from pyverify.models.conventions import Convention

from ..answers import (
    GRADIENT_TOLERANCE,
    LAM,
    Answer,
    Comparison,
    Expected,
    Parameter,
    one_number,
    ratio,
)
from ..budget import TOLERANCE_MARGIN, Standard, norms, rounding_units
from ..problem import Floats, Problem
from ..quantities.quantity import Law, Quantity, Reference
from .model import Model
from .ridge import residual_correlations

L1 = Parameter("l1", one_number)
L1_RATIO = Parameter("l1_ratio", one_number)

ZEROS = Quantity(
    "zeros",
    (Law("lasso-zeros", "elastic-net-kkt", "zeros", "a column that is not needed gets exactly 0"),),
    needs="coef",
)


class ElasticNet(Model):
    name = "elastic-net"
    objective = (
        "Σ wᵢ(yᵢ − b − xᵢβ)² + λ₁‖β‖₁ + λ₂‖β‖², where λ₁ and λ₂ are the solver's l1 and lam, "
        "or else ρλ and (1 − ρ)λ/2 for its l1_ratio ρ, by default ½"
    )
    parameters: tuple[Parameter[Any], ...] = (L1, L1_RATIO, GRADIENT_TOLERANCE)
    own_quantities: tuple[Quantity, ...] = (ZEROS,)
    own_laws: tuple[Law, ...] = (
        Law("lasso-answers", "elastic-net-kkt", "answer", "there is a minimiser to return"),
        Law("lasso-predictions", "elastic-net-kkt", "predictions", "they are b + xβ"),
        Law("lasso-minimises", "elastic-net-kkt", "objective", "it is no worse than at β = 0"),
    )
    sufficient = ("coef",)
    one_target = True

    def recognises(self, answer: Answer) -> bool:
        return "l1" in answer and bool(answer.get(LAM, np.zeros(())).any())

    def conventions(self) -> Iterator[Convention]:
        """Those that rescale both penalties, for all columns alike."""
        for terms in conventions.candidates():
            if all(conventions.TERMS[term].group in ("constant", "count") for term in terms):
                yield terms

    def penalties(self, problem: Problem, answer: Answer) -> tuple[float | Floats, Floats]:
        if "l1" in answer:
            return answer.get(L1, 0.0), answer.get(LAM, np.zeros(()))
        lam, share = answer.lam(problem), answer.get(L1_RATIO, 0.5)
        return lam * share, lam * (1 - share) / 2

    def reference(self, problem: Problem, answer: Answer, standard: Standard) -> Reference | None:
        if "penalized-intercept" in standard.convention:
            return None
        factors = problem.penalties(1.0, standard.convention)
        l1, l2 = (factors[0] * penalty for penalty in self.penalties(problem, answer))
        if np.ptp(factors) or np.ndim(l1 + l2) or not 0 <= min(l1, l2) <= l1 + l2 < np.inf:
            return None
        got = answer.outputs.get("coef", np.full((problem.X.shape[1], 1), np.nan))
        reference = self.reference_type(problem, got, float(l1), float(l2), standard.accuracy)
        reference.tolerance = TOLERANCE_MARGIN * answer.get(GRADIENT_TOLERANCE, np.zeros(()))
        return reference

    @property
    def reference_type(self) -> "type[ElasticNetReference]":
        return ElasticNetReference


class Lasso(ElasticNet):
    name = "lasso"
    objective = "Σ wᵢ(yᵢ − b − xᵢβ)² + λ‖β‖₁"

    def recognises(self, answer: Answer) -> bool:
        return "l1" in answer and not super().recognises(answer)

    def penalties(self, problem: Problem, answer: Answer) -> tuple[float | Floats, Floats]:
        return answer.get(L1, 0.0) if "l1" in answer else answer.lam(problem), np.zeros(())


def implied_penalties(problem: Problem, answer: Answer) -> tuple[float, float] | None:
    """λ₁ and λ₂ from Zⱼᵀ(z − Zβ) = λ₁·sign(βⱼ)/2 + λ₂βⱼ, if more than two columns say so."""
    if "coef" not in answer or problem.Y.shape[1] > 1:
        return None
    coef = answer["coef"][:, 0]
    if np.count_nonzero(coef) < 3 or not np.isfinite(coef).all():
        return None
    correlations = residual_correlations(problem, answer["coef"])[:, 0]
    terms = np.column_stack([np.sign(coef) / 2, coef])
    l1, l2 = np.linalg.lstsq(terms[coef != 0], correlations[coef != 0])[0]
    return float(l1), max(float(l2), 0.0)


class ElasticNetReference(Reference):
    tolerance: float | Floats = 0.0  # of the gradient, if the solver stops by that

    def __init__(
        self, problem: Problem, got: Floats, l1: float, l2: float, accuracy: float
    ) -> None:
        self.problem, self.got, self.l1, self.l2, self.accuracy = problem, got, l1, l2, accuracy
        X, y, root_w = problem.X.astype(float), problem.Y[:, 0], np.sqrt(problem.w)
        table = np.column_stack([X, y])
        # Starting from a row that counts makes a constant column exactly 0 once it is centred.
        origin = table[problem.w.argmax()] * problem.intercept
        shift = np.average(table - origin, axis=0, weights=problem.w) * problem.intercept
        self._means, self._centred = origin + shift, root_w[:, None] * (table - origin - shift)
        self.finite = bool(np.isfinite(got).all())
        self.slopes = got[:, 0] if self.finite else np.zeros(len(got))
        self.gamma = gamma = rounding_units(problem.eps, *X.shape)[0]
        self.at_zero = zero = norms(self._centred[:, -1]) ** 2
        self.x_norms = norms(root_w[:, None] * X)
        self.size = size = self.x_norms @ np.abs(self.slopes) + norms(root_w * y)
        self.allowed = float(2 * accuracy * zero + gamma * size * (np.sqrt(zero) + gamma * size))

    @cached_property
    def data(self) -> exact.Ridge:
        X, y = self.problem.X.astype(float), self.problem.Y[:, 0]
        return exact.Ridge(X, y, intercept=self.problem.intercept, weights=self.problem.w)

    def _gap_in_floats(self) -> float:
        """An upper bound on the duality gap, which spares most passing fits any exact work."""
        Z, z, slopes, l1, l2 = (
            self._centred[:, :-1],
            self._centred[:, -1],
            self.slopes,
            self.l1,
            self.l2,
        )
        residuals = z - Z @ slopes
        length, error = norms(residuals), self.gamma * self.size
        correlations = 2 * (np.abs(residuals @ Z) + self.gamma * self.x_norms * length)
        share = 1.0 if l2 or correlations.max() <= l1 else l1 / correlations.max()
        conjugate = (np.maximum(correlations - l1, 0) ** 2).sum() / (4 * l2) if l2 else 0.0
        primal = (length + error) ** 2 + l1 * np.abs(slopes).sum() + l2 * slopes @ slopes
        dual = share * residuals @ (2 * z - share * residuals) - conjugate - 4 * length * error
        return float(primal - dual + self.gamma * (primal + conjugate))

    def _objective(self, slopes: Floats) -> fmpq:
        return exact.elastic_net_objective(self.data, self.l1, slopes, lam2=self.l2)

    def minimiser(self) -> exact.Fit:
        return exact.elastic_net(self.data, self.l1, lam2=self.l2, start=self.slopes)

    def optimality(self, answer: Answer) -> Comparison | None:
        # A small duality gap settles it, and costs far less than the minimiser.
        if self.finite:
            gap = self._gap_in_floats()
            if not gap <= self.allowed:
                precise = exact.duality_gap(self.data, self.l1, self.slopes, lam2=self.l2)
                gap = float(exact.rounded(precise))
            if gap <= self.allowed:
                return self._compared(self.got, gap, self.allowed)
        found = self.against(self.minimiser())
        return replace(found, excess=1.0) if found.failed and self.meets_rule(answer) else found

    def meets_rule(self, answer: Answer) -> bool:
        """Whether the least subgradient of half the objective is within a stated tolerance."""
        if not (self.finite and GRADIENT_TOLERANCE.name in answer):
            return False
        violation = exact.rounded(
            exact.kkt_violation(self.data, self.l1, self.slopes, lam2=self.l2)
        )
        return bool((violation / 2 < self.tolerance).all())

    def against(self, best: exact.Fit, further_allowed: float = 0.0) -> Comparison:
        gap = exact.rounded(self._objective(self.slopes) - self._objective(best.rational_coef))
        allowed = self.allowed + further_allowed
        return self._compared(best.coef[:, None], float(gap) if self.finite else np.inf, allowed)

    def _compared(self, best: Floats, gap: float, allowed: float) -> Comparison:
        halfway = np.full_like(best, np.nan_to_num(np.abs(self.got - best).max() / 2))
        excess = float(ratio(gap, allowed))
        # The objective is quadratic in the coefficients' error.
        error, supported = (float(ratio(part, self.at_zero)) ** 0.5 for part in (gap, allowed))
        remark = f"the objective is {gap:.3g} above its least value; {allowed:.3g} is allowed"
        return Comparison(
            "optimality", "coef", self.got, best, halfway, excess, error, supported, remark
        )

    def zeros(self, answer: Answer) -> Comparison | None:
        """Only where no fit within the budget comes near to needing the column."""
        problem = self.problem
        X, y = problem.X.astype(float), problem.Y[:, 0]
        residuals = y - X @ self.slopes
        if problem.intercept:
            residuals = residuals - np.average(residuals, weights=problem.w)
        slack = 2 * np.sqrt(self.allowed) + self.gamma * self.size
        unneeded = 2 * (np.abs((problem.w * residuals) @ X) + self.x_norms * slack) < self.l1 / 2
        if not (self.finite and unneeded.any()):
            return None
        # Coordinate descent that stops early may leave a few; a fit with no zero selects nothing.
        wrong = bool(self.slopes.all())
        right = np.where(unneeded[:, None], 0.0, self.got)
        allowed = np.where(unneeded[:, None], 0.0, np.inf)
        error = float(ratio(self.x_norms @ (np.abs(self.slopes) * unneeded), self.size))
        remark = "no coefficient is exactly 0, though the minimiser has some that plainly are"
        return Comparison("zeros", "coef", self.got, right, allowed, 2.0 * wrong, error, 0, remark)

    def _agreeing(self, rows: Floats) -> Expected:
        """The predictions of the solver's own coefficients, with the best intercept for them."""
        if self.accuracy > 1e3 * self.gamma:  # beside which the rounding of floats is nothing
            values = self._means[-1] + (rows - self._means[:-1]) @ self.slopes
        else:
            values = self.data.with_intercept(exact.rational(self.got)).predict(rows)
        values = values[:, None]
        largest = (np.abs(self.problem.X_new.astype(float)) @ np.abs(self.got)).max()
        level = largest + self.size / np.sqrt(self.problem.w.sum())
        return Expected(values, np.full_like(values, (self.gamma + self.accuracy) * level), level)

    def intercept(self, answer: Answer) -> Expected | None:
        if not self.finite:
            return None
        values, allowed, scale = self._agreeing(np.zeros((1, len(self.got))))
        return Expected(values[0], allowed[0], scale)

    def predictions(self, answer: Answer) -> Expected | None:
        rows = self.problem.X_new.astype(float)
        return self._agreeing(rows) if self.finite else None

    def held_out(self, rows: Problem) -> Expected | None:
        """The objective exceeds its least value by at least the squared distance in A's norm."""
        fit, gram = self.minimiser(), exact.rounded(self.data.gram(self.l2))
        roots = np.sqrt(np.diag(gram))
        if not roots.all() or np.linalg.cond(scaled := gram / np.outer(roots, roots)) > 1e10:
            return None
        X = rows.X.astype(float)
        centred = (X - exact.rounded(self.data.x_mean)) / roots
        solved = np.linalg.solve(scaled, centred.T).T
        leverages = (centred * solved).sum(axis=1)
        size = self.size + self.x_norms @ np.abs(fit.coef)
        gap = self.allowed + self.gamma * size * (np.sqrt(self.at_zero) + self.gamma * size)
        rounding = self.gamma * (np.abs(X) @ np.abs(fit.coef) + np.abs(fit.intercept))
        allowed = np.sqrt(gap * (leverages + 1 / self.problem.w.sum())) + rounding
        if np.any(self.tolerance):  # a gradient g leaves at most ‖g‖ in the norm of A⁻¹
            lengths = np.sqrt(np.diag(np.linalg.inv(scaled))) / roots
            allowed = allowed + np.sqrt(leverages) * np.sum(lengths * self.tolerance)
        return Expected(fit.predict(X)[:, None], allowed[:, None], 1.0)

    def worse_than_zero(self, answer: Answer) -> bool:
        value = exact.rounded(self._objective(self.slopes))
        return not (self.finite and value <= self.at_zero + self.allowed)
