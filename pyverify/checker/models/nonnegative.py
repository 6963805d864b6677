"""Least squares, ridge, the lasso or the elastic net, with every coefficient at least 0.

As for the lasso, the minimiser need not be unique, so the objective is judged.
"""

from dataclasses import replace

import numpy as np

from pyverify import exact

from ..answers import GRADIENT_TOLERANCE, LAM, Answer, Comparison, Expected, ratio
from ..budget import Standard, norms
from ..problem import Floats, Problem
from ..quantities.quantity import Law
from .elastic_net import L1, ElasticNet, ElasticNetReference
from .ridge import RidgeReference, ridge_reference

STATEMENTS = {
    "answer": "there is a minimiser to return",
    "coef": "no coefficient is negative",
    "optimality": "the objective is at its least over β ≥ 0",
    "predictions": "they are b + xβ",
    "objective": "it is no worse than at β = 0",
}


class NonnegativeReference(ElasticNetReference):
    def minimiser(self) -> exact.Fit:
        return exact.nonnegative(self.data, self.l1, lam2=self.l2, start=self._start())

    def _start(self) -> Floats:
        """Each wrong sign costs an exact solve, which on a large problem takes long."""
        if self.problem.small:
            return self.slopes
        from scipy.optimize import nnls

        Z, z, p = self._centred[:, :-1], self._centred[:, -1], len(self.slopes)
        stacked = np.vstack([Z, np.sqrt(self.l2) * np.eye(p)])
        stacked /= (lengths := np.fmax(norms(stacked), np.finfo(float).tiny))
        try:
            # The least vector whose products with the columns are λ₁/2 carries the linear term.
            shift = np.linalg.lstsq(stacked.T, self.l1 / 2 / lengths)[0]
            start = nnls(stacked, np.append(z, np.zeros(p)) - shift)[0] / lengths
        except (RuntimeError, ValueError):  # it did not converge, or the numbers overflowed
            return self.slopes
        return start if np.isfinite(start).all() else self.slopes

    def coef(self, answer: Answer) -> Expected:
        """Only their signs: each is compared with the nearest number that is at least 0."""
        scale = ratio(self.size, self.x_norms)[:, None]
        allowed = np.nan_to_num((self.gamma + self.accuracy) * scale, posinf=0)
        return Expected(np.fmax(self.got, 0), allowed, np.abs(self.slopes).max())

    def optimality(self, answer: Answer) -> Comparison | None:
        best = self.minimiser()
        found = self.against(best)
        if not (found.failed and self.finite):
            return found
        if self.meets_rule(answer):
            return replace(found, excess=1.0)
        rounding = self._rounding(best.coef)
        return self.against(best, rounding) if np.isfinite(rounding) else None

    def meets_rule(self, answer: Answer) -> bool:
        """Whether the projected gradient of half the objective is within tolerance."""
        problem, slopes = self.problem, self.slopes
        centred = exact.rounded(self.data.centred)
        residuals = problem.Y[:, 0] - exact.rounded(self.data.y_mean) - centred @ slopes
        gradient = self.l2 * slopes + self.l1 / 2 - (problem.w * residuals) @ centred
        return bool((np.abs(np.minimum(gradient, slopes)) < self.tolerance).all())

    def _rounding(self, best: Floats) -> float:
        """What an active-set method may lose in its unconstrained fits, which are ridge fits."""
        for columns in slice(None), (best > 0) | (self.slopes > 0):
            part = self.problem.part(columns=columns)
            ridge = ridge_reference(part, np.array(self.l2), Standard()) if part.X.size else None
            if isinstance(ridge, RidgeReference):
                return np.inf if ridge.hopeless else float(ridge.budget.fitted[0]) ** 2
        return 0.0


class Nonnegative(ElasticNet):
    name = "nonnegative"
    objective = "Σ wᵢ(yᵢ − b − xᵢβ)² + λ‖β‖² over β ≥ 0, plus λ₁‖β‖₁ if the solver states an l1"
    parameters = (L1, GRADIENT_TOLERANCE)
    own_quantities = ()
    own_laws = tuple(
        Law(f"nonnegative-{key}", "nonnegative-kkt", key, text) for key, text in STATEMENTS.items()
    )

    @property
    def reference_type(self) -> type[ElasticNetReference]:
        return NonnegativeReference

    def recognises(self, answer: Answer) -> bool:
        return False

    def penalties(self, problem: Problem, answer: Answer) -> tuple[float | Floats, Floats]:
        lam = answer.get(LAM, np.zeros(())) if "l1" in answer else answer.lam(problem)
        return answer.get(L1, 0.0), lam
