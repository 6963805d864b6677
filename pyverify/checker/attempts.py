"""Reads one reply of a solver, and decides whether it is a failure, an excuse or a pass."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .comparison import Answer, Comparison, Verdict, digits
from .driver.calls import QUANTITIES
from .judge import Judge, is_kernel_fit
from .problem import Problem
from .protocol import Message

# With fewer right digits than this a result is called wrong, rather than imprecise.
FEW_DIGITS = 2
FATAL = ("hang", "death")


@dataclass(frozen=True)
class Failure:
    quantity: str
    kind: str
    message: str
    comparison: Comparison | None = None

    @property
    def error(self) -> float:
        return self.comparison.error if self.comparison else 1.0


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
    ordinary: bool = False  # in no regime but those that the solver is always in

    @property
    def labels(self) -> frozenset[str]:
        return self.problem.regimes | ({"ordinary"} if self.ordinary else set())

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
            "kernel": is_kernel_fit(self.answer),
            "lasso": "l1" in self.answer,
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
    if not ({"coef"} if "l1" in answer else {"coef", "predictions", "dual_coef"}) & set(answer):
        raise ValueError("it holds neither coefficients nor predictions")
    if by_target and "coef" in answer:
        answer["coef"] = answer["coef"].T
    if "lam" in answer:
        lam = answer["lam"] = answer["lam"].squeeze()
        if lam.shape not in ((), (p,), (k,)):
            raise ValueError(f"lam has shape {lam.shape}")
    return answer


def _error(attempt: Attempt, judge: Judge) -> None:
    problem, message = attempt.problem, str(attempt.reply["error"])
    blame = attempt.reply.get("blame", "refused")
    kind = {"hang": "hang", "refused": "refusal"}.get(blame, "crash")
    attempt.failures.append(Failure("answer", kind, message))
    if blame in FATAL or attempt.ordinary:
        return
    with np.errstate(all="ignore"):
        lam = np.min(problem.lam) if np.ndim(problem.lam) == 2 else problem.lam
        reference = judge.ridge(problem, {}, lam)
    hopeless = reference is None or reference.hopeless
    if blame == "refused" or (blame == "breakdown" and problem.hard) or hopeless:
        attempt.excuse("refused", message)


def _mismatch(comparison: Comparison) -> Failure:
    right, supported = digits(comparison.error), digits(comparison.supported)
    message = comparison.remark or f"{right:.1f} digits are right; the data support {supported:.1f}"
    if not np.isfinite(comparison.got).all():
        message = f"the result is not finite; the data support {supported:.1f} digits"
    kind = "wrong-result" if right < FEW_DIGITS else "lost-digits"
    return Failure(comparison.quantity, kind, message, comparison)


def _worse_than_zero(attempt: Attempt) -> Failure:
    comparison, right = attempt.verdict.broken, attempt.verdict.exact_coef
    if comparison is None and right is not None:
        allowed = np.full_like(right, np.abs(right).max())
        comparison = Comparison("coef", attempt.answer["coef"], right, allowed, np.inf, 1.0, 1.0)
    message = "the objective is worse than at β = 0"
    if "warning" in attempt.reply:
        message += f", which no warning excuses ({attempt.reply['warning']})"
    return Failure("objective", "wrong-result", message, comparison)


def assess(attempt: Attempt, judge: Judge, *, always_warns: bool) -> Attempt:
    problem, reply = attempt.problem, attempt.reply
    if reply.get("modified"):
        names = " and ".join(reply["modified"])
        attempt.failures.append(Failure("inputs", "modified-input", f"the fit changed {names}"))
        if problem.refit:  # the earlier fit has spoilt this one, through no second fault
            return attempt
    if "error" in reply:
        _error(attempt, judge)
        return attempt
    verdict = attempt.verdict = judge(problem, attempt.answer)
    warned = "warning" in reply and not attempt.ordinary and (problem.hard or not always_warns)
    if verdict.worse_than_zero and (warned or not verdict.broken):
        attempt.failures.append(_worse_than_zero(attempt))
    elif verdict.broken and warned:
        attempt.excuse("warned", str(reply["warning"]))
    elif verdict.broken:
        attempt.failures.append(_mismatch(verdict.broken))
    elif not attempt.failures:
        attempt.status = "passed" if verdict.comparisons else "not judged"
    return attempt
