"""Reads one reply of a solver, and decides whether it is a failure, an excuse or a pass."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .connection import Message
from .driver.calls import QUANTITIES
from .judge import Comparison, Judge, Verdict
from .problem import Problem
from .reference import Answer

# With fewer right digits than this a result is called wrong, rather than imprecise.
FEW_DIGITS = 2
# A fit this many times further out than β = 0 has diverged, whatever else is wrong with it.
DIVERGED = 1e12
FATAL = ("hang", "death")


@dataclass(frozen=True)
class Failure:
    quantity: str
    kind: str
    message: str
    comparison: Comparison | None = None


@dataclass
class Attempt:
    """`status` is passed, failed, refused, warned, not tested or not judged."""

    problem: Problem
    reply: Message
    answer: Answer = field(default_factory=dict)
    verdict: Verdict = field(default_factory=Verdict)
    failures: list[Failure] = field(default_factory=list)
    status: str = "failed"
    note: str = ""

    def failure(self, quantity: str) -> Failure | None:
        return next((f for f in self.failures if f.quantity == quantity), None)

    def excuse(self, status: str, note: str) -> None:
        self.failures = [f for f in self.failures if f.quantity == "inputs"]
        self.status, self.note = "failed" if self.failures else status, note

    @property
    def circumstances(self) -> set[str]:
        """What selects a law, besides the regimes."""
        holds = {
            "bayesian": "covariance" in self.answer,
            "kernel": "kernel" in self.answer or "dual_coef" in self.answer,
            "unpenalised": not np.any(self.problem.lam),
        }
        return {name for name, true in holds.items() if true}


def _numbers(value: Any) -> Any:
    """Numbers from JSON, where a string may hold a hexadecimal float, NaN or an infinity."""
    if isinstance(value, list):
        return [_numbers(entry) for entry in value]
    return float.fromhex(value) if isinstance(value, str) and "x" in value.lower() else value


def read_answer(problem: Problem, reply: Message, *, by_target: bool) -> Answer:
    """The reply's quantities, with targets on the last axis; ValueError if one is misshapen.

    `by_target` says that the solver gives a row of coefficients for each target.
    """
    (n, p), k, m = problem.X.shape, problem.Y.shape[1], len(problem.X_new)
    shapes: dict[str, tuple[int, ...]] = {
        "coef": (k, p) if by_target else (p, k),
        "intercept": (k,),
        "predictions": (m, k),
        "covariance": (p, p),
        "predictive_variance": (m,),
        **dict.fromkeys(("dual_coef", "loo_predictions", "loo_losses"), (n, k)),
        **dict.fromkeys(("noise_variance", "l1", "accuracy"), ()),
    }
    answer = {"kernel": reply["kernel"]} if "kernel" in reply else {}
    for quantity in QUANTITIES:
        if reply.get(quantity) is None:
            continue
        value = np.array(_numbers(reply[quantity]), dtype=float)
        shape = shapes.get(quantity, value.shape)
        if quantity == "intercept" and value.size == 1:
            value = np.full(k, value.item())
        if value.squeeze().shape != tuple(size for size in shape if size != 1):
            raise ValueError(f"{quantity} has shape {value.shape}, where {shape} is due")
        answer[quantity] = value.reshape(shape)
    if not {"coef", "predictions", "dual_coef"} & set(answer):
        raise ValueError("it holds neither coefficients nor predictions")
    if by_target and "coef" in answer:
        answer["coef"] = answer["coef"].T
    if "lam" in answer:
        lam = answer["lam"] = answer["lam"].squeeze()
        if lam.shape not in ((), (p,), (k,)) or not (np.isfinite(lam) & (lam >= 0)).all():
            raise ValueError(f"it reports λ = {lam}")
    return answer


def _error(attempt: Attempt, judge: Judge, *, ordinary: bool) -> None:
    problem, message = attempt.problem, str(attempt.reply["error"])
    blame = attempt.reply.get("blame", "refused")
    kind = {"hang": "hang", "refused": "refusal"}.get(blame, "crash")
    attempt.failures.append(Failure("answer", kind, message))
    if blame in FATAL or ordinary:
        return
    with np.errstate(all="ignore"):
        lam = np.min(problem.lam) if np.ndim(problem.lam) == 2 else problem.lam
        reference = judge.ridge(problem, {}, lam)
    hopeless = reference is None or reference.hopeless
    if blame == "refused" or (blame == "breakdown" and problem.hard) or hopeless:
        attempt.excuse("refused", message)


def _mismatch(comparison: Comparison) -> Failure:
    right, supported = comparison.digits_right, comparison.digits_supported
    message = comparison.remark or f"{right:.1f} digits are right; the data support {supported:.1f}"
    kind = "wrong-result" if right < FEW_DIGITS else "lost-digits"
    return Failure(comparison.quantity, kind, message, comparison)


def _worse_than_zero(attempt: Attempt) -> Failure:
    verdict, comparison = attempt.verdict, attempt.verdict.broken
    if comparison is None and verdict.exact_coef is not None:
        got, right = attempt.answer["coef"][:, -verdict.exact_coef.shape[1] :], verdict.exact_coef
        allowed = np.full_like(right, np.abs(right).max())
        comparison = Comparison("coef", got, right, allowed, np.inf, 0, 0)
    finite = np.isfinite(verdict.worse_than_zero)
    message = "the objective is worse than at β = 0" if finite else "the result is not finite"
    if "warning" in attempt.reply:
        message += f", which no warning excuses ({attempt.reply['warning']})"
    return Failure("objective", "wrong-result", message, comparison)


def assess(attempt: Attempt, judge: Judge, *, ordinary: bool, always_warns: bool) -> Attempt:
    reply = attempt.reply
    if reply.get("modified"):
        names = " and ".join(reply["modified"])
        attempt.failures.append(Failure("inputs", "modified-input", f"the fit changed {names}"))
    if "error" in reply:
        _error(attempt, judge, ordinary=ordinary)
        return attempt
    # An earlier fit that changed the data has spoilt this one, through no second fault.
    if not (attempt.failures and attempt.problem.refit):
        attempt.verdict = judge(attempt.problem, attempt.answer)
    verdict = attempt.verdict
    warned = "warning" in reply and not ordinary and (attempt.problem.hard or not always_warns)
    unexplained = warned or verdict.broken is None
    if verdict.worse_than_zero > (1 if unexplained else DIVERGED):
        attempt.failures.append(_worse_than_zero(attempt))
    elif verdict.broken and warned:
        attempt.excuse("warned", str(reply["warning"]))
    elif verdict.broken:
        attempt.failures.append(_mismatch(verdict.broken))
    elif not attempt.failures:
        attempt.status = "passed" if verdict.comparisons else "not judged"
    return attempt
