"""Compares what a solver returned with the exact answer."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from pyverify import exact

from . import conventions
from .budget import Standard, norms
from .conventions import Convention
from .kernels import KernelReference
from .laws import QUANTITIES
from .problem import Floats, Problem
from .reference import Answer, Expected, RidgeReference

# The quantities whose last axis runs over the targets.
PER_TARGET = ("coef", "intercept", "predictions", "dual_coef", "loo_predictions", "loo_losses")
ALL_DIGITS = 17.0


def _digits(error: float, scale: float) -> float:
    share = error / scale if scale else np.inf if error else 0.0
    return min(float(-np.log10(share)), ALL_DIGITS) if share < 1 else 0.0


@dataclass(frozen=True)
class Comparison:
    """`excess` is the error over the error allowed, at the entry where that is largest."""

    quantity: str
    got: Floats
    exact: Floats
    allowed: Floats
    excess: float
    digits_right: float
    digits_supported: float
    remark: str = ""


def compare(quantity: str, got: Floats, expected: Expected) -> Comparison | None:
    """None if no entry can be judged."""
    judged = np.isfinite(expected.allowed)
    if not judged.any():
        return None
    error = np.abs(got - expected.exact)
    error[np.isnan(error)] = np.inf
    excess = np.where(judged, np.where(error > 0, error / expected.allowed, 0), -1)
    worst = np.unravel_index(excess.argmax(), excess.shape)
    scale = np.broadcast_to(expected.scale, error.shape)[worst]
    digits = _digits(error[worst], scale), _digits(expected.allowed[worst], scale)
    return Comparison(quantity, got, expected.exact, expected.allowed, excess[worst], *digits)


@dataclass
class Verdict:
    comparisons: list[Comparison] = field(default_factory=list)
    worse_than_zero: float = 0.0
    condition: float = np.inf
    hopeless: bool = True  # some textbook method may return anything here
    exact_coef: Floats | None = None

    @property
    def broken(self) -> Comparison | None:
        """The first quantity that is out of budget."""
        failed = (c for c in self.comparisons if c.excess > 1)
        return min(failed, key=lambda c: QUANTITIES.index(c.quantity), default=None)


@dataclass(frozen=True)
class Judge:
    convention: Convention = ()
    strict: bool = False
    accuracy: float = 0.0
    minimum_norm: bool = False

    def __call__(self, problem: Problem, answer: Answer) -> Verdict:
        verdict = Verdict()
        with np.errstate(all="ignore"):
            for part, answered in _by_penalty(problem, answer):
                self._judge(part, answered, verdict)
        return verdict

    def _standard(self, answer: Answer) -> Standard:
        accuracy = self.accuracy or float(answer.get("accuracy", 0))
        return Standard(self.strict, accuracy, dual="dual_coef" in answer)

    def ridge(self, problem: Problem, answer: Answer, lam: Any) -> RidgeReference | None:
        """None where the objective has no single minimiser that the solver owes."""
        penalty = conventions.penalties(problem, lam, self.convention)
        if not (np.isfinite(penalty) & (penalty >= 0)).all():
            return None
        key = (penalty.tobytes(), self._standard(answer))
        if key not in problem.answers:
            problem.answers[key] = RidgeReference(problem, penalty, key[1])
        reference: RidgeReference = problem.answers[key]
        owed = reference.rank == len(penalty) or (self.minimum_norm and not penalty.any())
        return reference if owed else None

    def _judge(self, problem: Problem, answer: Answer, verdict: Verdict) -> None:
        lam = answer.get("lam", problem.lam)
        if "penalized-intercept" in self.convention and problem.intercept:
            self._judge_with_ones(problem, answer, verdict)
            return
        if "l1" in answer:
            _judge_elastic_net(problem, answer, self._standard(answer), verdict)
            return
        references: list[Any] = []
        kernel = answer.get("kernel", {"name": "linear"})
        if "dual_coef" in answer or "kernel" in answer:
            penalty = conventions.penalties(problem, lam, self.convention)
            if 0 < penalty.min() == penalty.max() < np.inf and len(problem.X) <= exact.MAX_ORDER:
                standard = self._standard(answer)
                references.append(KernelReference(problem, penalty[0], kernel, standard))
        if "coef" in answer or not ("dual_coef" in answer or "kernel" in answer):
            references = [*filter(None, [self.ridge(problem, answer, lam)]), *references]
        for quantity in filter(answer.__contains__, QUANTITIES):
            knows = next((r for r in references if hasattr(r, quantity)), None)
            if knows and (
                found := compare(quantity, answer[quantity], getattr(knows, quantity)(answer))
            ):
                verdict.comparisons.append(found)
        if references:
            first = references[0]
            verdict.condition, verdict.hopeless = first.condition, first.hopeless
            verdict.exact_coef = first.fit.coef if "coef" in answer else None
            if first.hopeless or verdict.broken:
                worse = first.times_worse_than_zero(answer)
                verdict.worse_than_zero = max(verdict.worse_than_zero, worse)
        if "grid" in answer and (choice := self._judge_choice(problem, answer)):
            verdict.comparisons.append(choice)

    def _judge_with_ones(self, problem: Problem, answer: Answer, verdict: Verdict) -> None:
        """A penalised intercept is the coefficient of a column of ones."""
        if np.ndim(problem.lam) or "coef" not in answer or "intercept" not in answer:
            return
        ones = np.ones((len(problem.X), 1), problem.X.dtype)
        widened = replace(problem, X=np.hstack([problem.X, ones]), intercept=False)
        stacked = {key: answer[key] for key in ("lam", "accuracy") if key in answer}
        stacked["coef"] = np.vstack([answer["coef"], answer["intercept"]])
        self._judge(widened, stacked, verdict)

    def _judge_choice(self, problem: Problem, answer: Answer) -> Comparison | None:
        """A choice is wrong only if another λ wins whatever the rounding."""
        grid, chosen = answer["grid"].ravel(), float(answer["lam"])
        kept, scores = problem.w > 0, []
        for lam in (chosen, *grid):
            reference = self.ridge(problem, answer, lam)
            if reference is None or "large" in problem.regimes:
                return None
            losses, allowed, _ = reference.loo_losses(answer)
            scores.append((losses[kept].sum(), allowed[kept].sum()))
        (score, error), *rivals = scores
        best = int(np.argmin([rival + slack for rival, slack in rivals]))
        listed = np.isclose(grid, chosen, rtol=1e-6, atol=0).any()
        if listed and not np.isfinite(error + rivals[best][1]):
            return None
        wrong = not listed or score - error > sum(rivals[best])
        remark = f"its leave-one-out loss is {score:.6g}, and the least is {rivals[best][0]:.6g}"
        got, right = np.array([chosen]), grid[best : best + 1]
        excess, digits = (np.inf, 0.0) if wrong else (0.0, ALL_DIGITS)
        return Comparison("lam", got, right, right * 1e-6, excess, digits, ALL_DIGITS, remark)


def _by_penalty(problem: Problem, answer: Answer) -> Iterator[tuple[Problem, Answer]]:
    """Targets that have their own λ, or an ℓ₁ penalty, are separate problems."""
    lam = answer.get("lam", problem.lam)
    chosen_each = "grid" in answer and np.ndim(lam) == 1
    if problem.y.ndim == 1 or not (np.ndim(problem.lam) == 2 or chosen_each or "l1" in answer):
        yield problem, answer
        return
    for j, own in enumerate(np.broadcast_to(np.ravel(lam), problem.y.shape[1])):
        if j not in problem.answers:
            problem.answers[j] = replace(problem, y=problem.y[:, j], lam=0.0)
        sliced = {key: answer[key][..., j : j + 1] for key in PER_TARGET if key in answer}
        yield problem.answers[j], {**answer, **sliced, "lam": own}


def _judge_elastic_net(
    problem: Problem, answer: Answer, standard: Standard, verdict: Verdict
) -> None:
    """The minimiser need not be unique, so the objective is judged, and the rest must agree."""
    coef, l1, l2 = answer["coef"], float(answer["l1"]), float(answer.get("lam", 0))
    data = exact.Ridge(problem.X, problem.Y[:, 0], intercept=problem.intercept, weights=problem.w)
    finite = np.isfinite(coef).all()
    best = exact.elastic_net(data, l1, l2, start=coef[:, 0] if finite else None)

    def objective(slopes: Any) -> Any:
        return exact.elastic_net_objective(data, l1, l2, slopes)

    least = objective(best.rational_coef)
    zero = float(exact.rounded(objective(best.coef * 0)))
    gap = float(exact.rounded(objective(coef[:, 0]) - least)) if finite else np.inf
    root_w, gamma = np.sqrt(problem.w)[:, None], (sum(problem.X.shape) + 32) * problem.eps
    sizes = norms(root_w * problem.X) @ np.abs(best.coef) + norms(root_w * problem.Y)[0]
    allowed = 2 * standard.accuracy * zero + gamma * sizes * (np.sqrt(zero) + gamma * sizes)
    right = best.coef[:, None]
    verdict.comparisons.append(
        Comparison(
            "optimality",
            coef,
            right,
            np.full_like(right, np.nan_to_num(np.abs(coef - right).max() / 2)),
            gap / allowed if gap else 0.0,
            _digits(gap, zero),
            _digits(allowed, zero),
            f"the objective is {gap:.3g} above its least value, {exact.rounded(least):.6g}",
        )
    )
    verdict.hopeless, verdict.exact_coef = False, right
    above = (gap + float(exact.rounded(least))) / (zero + allowed) if gap else 0.0
    verdict.worse_than_zero = max(verdict.worse_than_zero, np.sqrt(above))
    if not finite:
        return
    own = data.with_intercept(exact.rational(coef))
    level = (np.abs(problem.X) @ np.abs(coef) + np.abs(problem.Y)).max()
    for quantity, values in (
        ("intercept", own.intercept),
        ("predictions", own.predict(problem.X_new)),
    ):
        if quantity in answer:
            values = np.reshape(values, answer[quantity].shape)
            slack = np.full_like(values, (problem.X.shape[1] * gamma + standard.accuracy) * level)
            found = compare(quantity, answer[quantity], Expected(values, slack, level))
            verdict.comparisons.extend(filter(None, [found]))
