"""Picks the exact answer that fits what a solver exposes, and compares each quantity with it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pyverify.models.conventions import Convention

from . import kernels
from .budget import Standard
from .comparison import Answer, Comparison, Expected, Verdict, compare
from .elastic_net import judge_elastic_net
from .laws import QUANTITIES
from .problem import Problem
from .reference import RidgeReference

# The quantities whose last axis runs over the targets.
PER_TARGET = ("coef", "intercept", "predictions", "dual_coef", "loo_predictions", "loo_losses")


def is_kernel_fit(answer: Answer) -> bool:
    return "kernel" in answer or "dual_coef" in answer


@dataclass(frozen=True)
class Judge:
    convention: Convention = ()
    strict: bool = False
    accuracy: float = 0.0
    minimum_norm: bool = False

    def __call__(self, problem: Problem, answer: Answer) -> Verdict:
        lam = answer.get("lam", problem.lam)
        own_penalties = np.ndim(problem.lam) == 2 or ("grid" in answer and np.ndim(lam) == 1)
        with np.errstate(all="ignore"):
            if problem.y.ndim == 2 and (own_penalties or "l1" in answer):
                return self._each_target(problem, answer, lam)
            return self._judge(problem, answer, lam)

    def _standard(self, answer: Answer) -> Standard:
        accuracy = self.accuracy or float(answer.get("accuracy", 0))
        return Standard(self.strict, accuracy, dual=is_kernel_fit(answer))

    def ridge(self, problem: Problem, answer: Answer, lam: Any) -> RidgeReference | None:
        """None where the objective has no single minimiser that the solver owes."""
        penalty = problem.penalties(lam, self.convention)
        if not (np.isfinite(penalty) & (penalty >= 0)).all():
            return None
        key = (penalty.tobytes(), self._standard(answer))
        if key not in problem.answers:
            problem.answers[key] = RidgeReference(problem, penalty, key[1])
        reference: RidgeReference = problem.answers[key]
        # Under a convention, which norm is the least is an open question.
        least_norm = self.minimum_norm and not penalty.any() and not self.convention
        return reference if reference.rank == len(penalty) or least_norm else None

    def prepare(self, problem: Problem, usual: Answer) -> None:
        """Work out ahead of time what an answer like `usual` will be compared with."""
        if not ({"lam", "l1"} & set(usual) or is_kernel_fit(usual) or np.ndim(problem.lam) == 2):
            with np.errstate(all="ignore"):
                reference = self.ridge(problem, usual, problem.lam)
                if reference and "predictions" in usual:
                    reference.predictions(usual)

    def _references(self, problem: Problem, answer: Answer, lam: Any) -> list[Any]:
        if not is_kernel_fit(answer):
            return [*filter(None, [self.ridge(problem, answer, lam)])]
        kernel, found = answer.get("kernel", {"name": "linear"}), list[Any]()
        if kernel["name"] == "linear" and "coef" in answer:
            found.append(self.ridge(problem, answer, lam))
        penalty = problem.penalties(lam, self.convention)
        if 0 < penalty.min() == penalty.max() < np.inf and len(problem.X) <= kernels.MAX_ROWS:
            accuracy = self._standard(answer).accuracy
            found.append(kernels.KernelReference(problem, penalty[0], kernel, accuracy))
        return [*filter(None, found)]

    def _judge(self, problem: Problem, answer: Answer, lam: Any) -> Verdict:
        if "l1" in answer:
            return self._elastic_net(problem, answer)
        if "penalized-intercept" in self.convention and problem.intercept:
            return self._with_ones(problem, answer, lam)
        references = self._references(problem, answer, lam)
        if not references:
            return Verdict()
        first = references[0]
        verdict = Verdict(condition=first.condition)
        for quantity in filter(answer.__contains__, QUANTITIES):
            if knowing := [getattr(r, quantity) for r in references if hasattr(r, quantity)]:
                verdict.comparisons += compare(quantity, answer[quantity], knowing[0](answer))
        if first.hopeless or verdict.broken:
            verdict.worse_than_zero = first.worse_than_zero(answer)
            verdict.exact_coef = first.fit.coef if isinstance(first, RidgeReference) else None
        if "grid" in answer and not is_kernel_fit(answer) and "large" not in problem.regimes:
            verdict.comparisons += self._choice(problem, answer, float(lam))
        return verdict

    def _elastic_net(self, problem: Problem, answer: Answer) -> Verdict:
        """A convention rescales both penalties, and must do so for all columns alike."""
        factors = problem.penalties(1.0, self.convention)
        l1, l2 = factors[0] * answer["l1"], factors[0] * answer.get("lam", 0)
        if not (np.ptp(factors) == 0 and np.ndim(l2) == 0 and 0 <= min(l1, l2) <= l1 + l2 < np.inf):
            return Verdict()
        return judge_elastic_net(problem, answer, l1, l2, self._standard(answer).accuracy)

    def _each_target(self, problem: Problem, answer: Answer, lam: Any) -> Verdict:
        whole = Verdict()
        for j, own in enumerate(np.broadcast_to(np.ravel(lam), problem.y.shape[1])):
            if j not in problem.answers:
                problem.answers[j] = replace(problem, y=problem.y[:, j], lam=0.0)
            sliced = {key: answer[key][..., j : j + 1] for key in PER_TARGET if key in answer}
            if "lam" in answer:
                sliced["lam"] = own
            part = self._judge(problem.answers[j], answer | sliced, own)
            whole.comparisons += [replace(found, target=j) for found in part.comparisons]
            whole.worse_than_zero |= part.worse_than_zero and part.broken is not None
            whole.condition = part.condition
        return whole

    def _with_ones(self, problem: Problem, answer: Answer, lam: Any) -> Verdict:
        """A penalised intercept is the coefficient of a column of ones."""
        if np.ndim(lam) or "coef" not in answer or "intercept" not in answer:
            return Verdict()
        ones = np.ones((len(problem.X), 1), problem.X.dtype)
        widened = replace(problem, X=np.hstack([problem.X, ones]), intercept=False)
        reference = self.ridge(widened, answer, lam)
        if reference is None:
            return Verdict()
        verdict, expected = Verdict(condition=reference.condition), reference.coef(answer)
        for quantity, rows in ("coef", slice(-1)), ("intercept", -1):
            part = Expected(*(array[rows] for array in expected))
            verdict.comparisons += compare(quantity, answer[quantity], part)
        stacked = {"coef": np.vstack([answer["coef"], answer["intercept"]])}
        verdict.worse_than_zero = bool(verdict.broken) and reference.worse_than_zero(stacked)
        return verdict

    def _choice(self, problem: Problem, answer: Answer, chosen: float) -> list[Comparison]:
        """A choice is wrong only if another λ wins whatever the rounding."""
        grid, kept, scores = answer["grid"].ravel(), problem.w > 0, []
        for lam in (chosen, *grid):
            reference = self.ridge(problem, answer, lam)
            if reference is None:
                return []
            losses, allowed, _ = reference.loo_losses(answer)
            scores.append((losses[kept].sum(), allowed[kept].sum()))
        (score, slack), *rivals = scores
        best = int(np.argmin([sum(rival) for rival in rivals]))
        listed = np.isclose(grid, chosen, rtol=1e-6, atol=0).any()
        if listed and not np.isfinite(slack + sum(rivals[best])):
            return []
        wrong = not listed or score - slack > sum(rivals[best])
        remark = f"its leave-one-out loss is {score:.6g}, and the least is {rivals[best][0]:.6g}"
        got, right = np.array([chosen]), grid[best : best + 1]
        excess = np.inf if wrong else 0.0
        return [Comparison("lam", got, right, right * 1e-6, excess, float(wrong), 0.0, remark)]
