"""The noise and the prior that Bayesian ridge regression estimates from the evidence."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..answers import NOISE_VARIANCE, Answer, Comparison, Expected, Parameter, compare, one_number
from ..problem import Floats, Problem
from ..regimes import is_hard
from .quantity import Context, Law, Quantity, Reference

# An iteration may magnify rounding, so only easy problems are judged, and only to this accuracy.
ALLOWED = 1e-6
MOST_REPEATS = 400


class Updates(NamedTuple):
    """MacKay's updates of the two precisions: how many, from where, under which Gamma priors."""

    steps: float
    noise_precision: float
    prior_precision: float
    noise_shape: float = 0.0
    noise_rate: float = 0.0
    prior_shape: float = 0.0
    prior_rate: float = 0.0

    @classmethod
    def read(cls, value: object, problem: Problem) -> "Updates":
        if not (isinstance(value, dict) and set(cls._fields[:3]) <= set(value) <= set(cls._fields)):
            raise ValueError(f"it must have three or more of the keys {', '.join(cls._fields)}")
        return cls(**{key: one_number(number, problem) for key, number in value.items()})

    def estimates(self, problem: Problem) -> Floats:
        """The noise's variance and λ at the end, for rows without weights."""
        X, y = problem.X.astype(float), problem.Y[:, 0]
        if problem.intercept:
            X, y = X - X.mean(axis=0), y - y.mean()
        U, singular, _ = np.linalg.svd(X, full_matrices=False)
        noise, prior, along = self.noise_precision, self.prior_precision, U.T @ y
        outside = np.sum((y - U @ along) ** 2)
        for _ in range(int(min(self.steps, 1e5))):
            denominators = singular**2 + prior / noise
            freedom = np.sum(singular**2 / denominators)
            length = np.sum((singular * along / denominators) ** 2)
            rss = outside + np.sum((along * prior / noise / denominators) ** 2)
            prior = (freedom + 2 * self.prior_shape) / (length + 2 * self.prior_rate)
            noise = (len(y) - freedom + 2 * self.noise_shape) / (rss + 2 * self.noise_rate)
        return np.array([1 / noise, prior / noise])


UPDATES = Parameter("evidence_updates", Updates.read)


def _estimates(problem: Problem, answer: Answer) -> Floats:
    return np.append(answer.get(NOISE_VARIANCE, np.nan), answer.lam(problem))


class _Evidence(Quantity):
    def compare(
        self, context: Context, problem: Problem, answer: Answer, reference: Reference
    ) -> Comparison | None:
        w, got = problem.w, _estimates(problem, answer)
        tall = np.count_nonzero(w) > problem.X.shape[1] + 1
        if (
            is_hard(problem)
            or not tall
            or problem.eps > 1e-10
            or problem.y.ndim > 1
            or len(got) > 2
        ):
            return None
        if problem.weights is None:
            updates = answer.get(UPDATES, Updates(0, 1, 1))
            right, remark = updates.estimates(problem), "MacKay's updates give"
        elif (w == np.round(w)).all() and w.sum() <= MOST_REPEATS:
            rows = np.repeat(np.arange(len(w)), w.astype(int))
            repeated = context.solve(replace(problem.part(rows), weights=None))
            if repeated is None:
                return None
            right, remark = _estimates(problem, repeated), "with the rows repeated it gives"
        else:
            return None
        # Where y is fitted exactly, the estimate of the noise is only rounding.
        if not right[0] > 1e-6 * np.mean(problem.Y**2):
            return None
        worst = int(abs(got[0] - right[0]) <= ALLOWED * right[0])
        output, value = (NOISE_VARIANCE.name, "lam")[worst], right[worst, None]
        found = compare(self.name, got[worst, None], Expected(value, ALLOWED * value, value))
        remark = f"its {output} is {got[worst]:.6g}, but {remark} {value[0]:.6g}"
        return found and replace(found, output=output, remark=remark)


EVIDENCE = _Evidence(
    "evidence",
    (
        Law(
            "weights-repeat-rows",
            "sample-weights",
            "evidence",
            "a weight repeats its row",
            "weights",
        ),
        Law(
            "evidence-updates",
            "posterior",
            "evidence",
            "the noise and prior follow MacKay's updates",
        ),
    ),
    needs=UPDATES.name,
    parameters=(UPDATES,),
)
