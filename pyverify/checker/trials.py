"""One problem put to a solver, and whether the outcome is a pass, a failure or excused."""

from dataclasses import dataclass, field

import numpy as np

from .answers import Answer, Comparison, digits
from .judge import Judge
from .problem import Problem
from .protocol import Reply
from .regimes import is_hard, regimes_of

# With fewer right digits than this a result is called wrong, rather than imprecise.
FEW_DIGITS = 2
SEVERITIES = ("low", "medium", "high", "critical")


def is_natural(problem: Problem) -> bool:
    """Whether its numbers have the sizes that real tables and real choices of λ have."""
    factors = np.append(problem.w, problem.lam)
    factors = factors[factors > 0]
    return problem.within(1e-5, 1e10) and bool(1e-8 <= factors.min() <= factors.max() <= 1e8)


@dataclass(frozen=True)
class Failure:
    """`kind` is wrong-result, lost-digits, modified-input, crash, refusal, hang or missing."""

    quantity: str
    kind: str
    message: str
    comparison: Comparison | None = None

    @property
    def error(self) -> float:
        return self.comparison.error if self.comparison else 1.0

    @property
    def finite(self) -> bool:
        """False if the solver returned NaN or an infinity."""
        return self.comparison is None or bool(np.isfinite(self.comparison.got).all())

    def gravity(self, problem: Problem) -> int:
        """The place in SEVERITIES of this failure on that problem."""
        natural = is_natural(problem) or self.kind == "missing"
        if self.kind != "lost-digits" or self.comparison is None:
            return 3 if natural else 2
        lost_most = digits(self.error) < digits(self.comparison.supported) / 2
        return 1 if natural and lost_most else 0


@dataclass(eq=False)
class Trial:
    """`status` is passed, failed, refused, warned, not tested or not judged."""

    problem: Problem
    reply: Reply
    answer: Answer = field(default_factory=Answer)
    # The problem's regimes, less those that every problem of this solver is in.
    needs: frozenset[str] = frozenset()
    comparisons: list[Comparison] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    status: str = "failed"
    excuse: str = ""
    swept: bool = False  # its problem is one of those that every run with this seed tries

    @property
    def regimes(self) -> frozenset[str]:
        return regimes_of(self.problem) | (frozenset() if self.needs else {"ordinary"})

    @property
    def judged(self) -> bool:
        return self.status in ("passed", "failed")

    @property
    def circumstances(self) -> frozenset[str]:
        """What selects a law, besides the regimes."""
        return frozenset(self.answer.outputs) | (
            set() if np.any(self.problem.lam) else {"unpenalised"}
        )

    @property
    def first_failed(self) -> Comparison | None:
        return next((comparison for comparison in self.comparisons if comparison.failed), None)

    @property
    def headline(self) -> Comparison | None:
        """The first comparison that failed, or else the first: as a rule, the coefficients."""
        return self.first_failed or next(iter(self.comparisons), None)

    def failure(self, quantity: str) -> Failure | None:
        return next((f for f in self.failures if f.quantity == quantity), None)

    def let_off(self, status: str, excuse: str) -> None:
        """Nothing excuses a change to the inputs."""
        self.failures = [failure for failure in self.failures if failure.quantity == "inputs"]
        self.status, self.excuse = "failed" if self.failures else status, excuse

    def assess(self, judge: Judge, *, warns_routinely: bool) -> None:
        self.failures, self.status, self.excuse = [], "failed", ""
        if self.reply.modified:
            names = " and ".join(self.reply.modified)
            self.failures.append(Failure("inputs", "modified-input", f"the fit changed {names}"))
            if self.problem.refit:  # the earlier fit has spoilt this one, through no second fault
                return
        if self.reply.error is None:
            self._assess_answer(judge, warns_routinely=warns_routinely)
        else:
            self._assess_error(judge, self.reply.error)

    def _assess_error(self, judge: Judge, message: str) -> None:
        problem, blame = self.problem, self.reply.blame
        kind = {"hang": "hang", "refused": "refusal"}.get(blame or "", "crash")
        self.failures.append(Failure("answer", kind, message))
        if self.reply.fatal or not self.needs:
            return
        broke_down = blame == "breakdown" and is_hard(problem)
        if blame == "refused" or broke_down or not judge.owes_answer(problem):
            self.let_off("refused", message)

    def _assess_answer(self, judge: Judge, *, warns_routinely: bool) -> None:
        self.comparisons = judge(self.problem, self.answer)
        failed, warning = self.first_failed, self.reply.warning
        if failed is None:
            if not self.failures:
                self.status = "passed" if self.comparisons else "not judged"
            return
        diverged = next((c for c in self.comparisons if c.quantity == "objective"), None)
        # A warning is no excuse on a problem that gives no cause for it.
        excuse = warning if self.needs and (is_hard(self.problem) or not warns_routinely) else None
        if diverged and (excuse or failed is diverged):
            remark = diverged.remark + (
                f", which no warning excuses ({warning})" if warning else ""
            )
            self.failures.append(Failure("objective", "wrong-result", remark, diverged))
        elif excuse:
            self.let_off("warned", excuse)
        else:
            self.failures.append(_mismatch(failed))


def _mismatch(comparison: Comparison) -> Failure:
    right, supported = digits(comparison.error), digits(comparison.supported)
    message = comparison.remark or f"{right:.1f} digits are right; the data support {supported:.1f}"
    if not np.isfinite(comparison.got).all():
        message = f"the result is not finite; the data support {supported:.1f} digits"
    kind = "wrong-result" if right < FEW_DIGITS else "lost-digits"
    return Failure(comparison.quantity, kind, message, comparison)
