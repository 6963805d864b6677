"""The solver under test: what it supports, and how it fares on each problem."""

import os
import time
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from pyverify.errors import InputError, PyverifyError
from pyverify.models import conventions

from . import capabilities, kernels
from .attempts import FATAL, Attempt, assess, read_answer
from .comparison import Answer
from .connection import START_SECONDS, Connection
from .generate import single_precision
from .judge import Judge, is_kernel_fit
from .problem import Problem
from .protocol import Message, checked
from .settings import Scope

# A solver that takes this long on a problem may well need the time limit for one twice the size.
SLOW_SECONDS = 0.05
# Beyond it, textbook methods overflow or underflow in single precision.
FLOAT32_RANGE = (1e-13, 1e13)


def _crowding() -> float:
    """How many times slower than usual a process now runs; a busy machine is not a hang."""
    load = os.getloadavg()[0] if hasattr(os, "getloadavg") else 0
    return min(max(load / (os.cpu_count() or 1), 1), 10)


class Subject:
    def __init__(
        self,
        connection: Connection,
        greeting: Message,
        judge: Judge,
        scope: Scope,
        *,
        timeout: float,
        single: bool,
    ) -> None:
        self.connection, self.greeting, self.scope = connection, greeting, scope
        self.timeout, self.single = timeout, single
        self.about = about = checked(connection.ask(greeting, START_SECONDS))
        if "error" in about:
            raise PyverifyError(f"cannot load the solver: {about['error']}")
        if "kernel" in about:
            kernels.check_kernel(about["kernel"])
        self.judge = replace(
            judge,
            convention=judge.convention or conventions.parse(about.get("convention", "")),
            minimum_norm=judge.minimum_norm or bool(about.get("minimum_norm")),
        )
        self.takes = set(np.ravel(about.get("takes", [])))
        self.pins = self._checked(about.get("pins", dict(greeting["options"])))
        self.untested: dict[str, str] = {}
        self._probes: list[Attempt] = []
        self._probed: dict[Any, bool] = {}
        self.by_target: bool | None = None
        self._slowest, self._always_warns, self._max_rows = 0.0, False, np.inf
        self._hangs_when_large = False
        self._usual: Answer = {}
        self._given: frozenset[str] = frozenset()
        self.baseline: frozenset[str] = frozenset()
        self._meet()

    @staticmethod
    def _checked(pins: dict[str, Any]) -> dict[str, Any]:
        pins = {key: pins[key] for key in ("lam", "intercept") if key in pins}
        if not isinstance(pins.get("intercept", True), bool):
            raise InputError(
                f"the intercept option must be true or false, not {pins['intercept']!r}"
            )
        if "lam" not in pins:
            return pins
        lam = np.array(pins["lam"]).squeeze()
        if lam.dtype.kind not in "iuf" or lam.ndim > 1 or not (np.isfinite(lam) & (lam >= 0)).all():
            raise InputError(f"λ must be a number ≥ 0 or a list of them, not {pins['lam']!r}")
        return {**pins, "lam": lam.astype(float) if lam.ndim else float(lam)}

    def _meet(self) -> None:
        """Learn from one benign fit what the description does not say."""
        pinned = self.pins.get("lam", 0)
        rows, columns = self.about.get("least", (1, 1))
        self._benign = capabilities.benign(max(3, np.size(pinned), columns, rows // 2))
        first = self._ask(self._pin(self._benign) or self._benign)
        if np.ndim(pinned) and not first.answer:
            self.pins["lam"] = pinned[None, :]  # not one λ per column, so one per target
            self._benign = capabilities.benign(np.size(pinned) + 1)
            first = self._ask(self._pin(self._benign) or self._benign)
        answer = self._usual = first.answer
        if is_kernel_fit(answer):
            self._max_rows = kernels.MAX_ROWS
        if "intercept" not in self.takes and "intercept" not in self.pins:
            at_origin = answer.get("predictions", [0])[-1] if self._max_rows == np.inf else 0
            self.pins["intercept"] = bool(np.any(answer.get("intercept", at_origin)))
        first.problem = self._pin(self._benign) or self._benign
        self.baseline, self._given = first.problem.regimes, capabilities.needed_by(first.problem)
        self._always_warns = "warning" in first.reply
        self._first = self._assess(first)
        self._probes.append(first)

    def take_probes(self) -> list[Attempt]:
        """The benign problems tried since the last call, which count like any others."""
        taken, self._probes = self._probes, []
        return taken

    def _pin(self, problem: Problem) -> Problem | None:
        """The problem with what the user pinned; None if it cannot take that."""
        changes = dict(self.pins)
        lam = changes.get("lam", 0)
        if np.ndim(lam) == 1:
            if problem.X.shape[1] < len(lam) or problem.y.shape[1:] == lam.shape:
                return None
            changes["X"] = problem.X[:, : len(lam)]
        elif np.ndim(lam) == 2:
            first = problem.y.reshape(len(problem.y), -1)[:, 0]
            changes["y"] = np.column_stack([np.roll(first, j) for j in range(lam.size)])
        if changes.get("intercept") is problem.intercept:
            del changes["intercept"]
        pinned = replace(problem, **changes) if changes else problem
        return single_precision(pinned) if self.single else pinned

    def needs(self, problem: Problem) -> frozenset[str]:
        """The problem's regimes, less those that every problem of this solver is in."""
        return problem.regimes - self.baseline

    def adapt(self, problem: Problem) -> Problem | None:
        """The problem as this solver is to get it, or None if it is out of scope."""
        if (self.single or problem.X.dtype == np.float32) and not problem.within(*FLOAT32_RANGE):
            return None
        pinned = self._pin(problem)
        if pinned is None or len(pinned.X) > self._max_rows:
            return None
        if (np.array(pinned.X.shape) < self.about.get("least", 1)).any():
            return None
        if self.needs(pinned) & self.scope.skip or not pinned.within(*self.scope.magnitudes):
            return None
        wanted = capabilities.needed_by(pinned) - self._given
        if wanted <= self.takes and all(self._supports(name, pinned) for name in sorted(wanted)):
            return pinned
        return None

    def _probe(self, base: Problem, names: frozenset[str], like: Problem) -> Attempt:
        problem = capabilities.equip(base, names, like=like)
        return self._assess(self._ask(self._pin(problem) or problem))

    def _supports(self, name: str, like: Problem) -> bool:
        typed = name in ("integer", "float32")
        key = (name, like.X.dtype, like.y.dtype) if typed else name
        if key not in self._probed:
            attempt = self._probe(self._benign, frozenset({name}), like)
            reason = self._why_unsupported(name, attempt)
            self._probed[key] = not reason and attempt.reply.get("blame") not in FATAL
            if reason:
                self.untested[name] = reason
            else:
                self._probes.append(attempt)
        return self._probed[key]

    def _why_unsupported(self, name: str, probe: Attempt) -> str | None:
        if "error" in probe.reply:
            return None if probe.reply.get("blame") in FATAL else str(probe.reply["error"])
        broken, answer = probe.verdict.broken, probe.answer
        if broken is None or (name != "per-column" and self._first.verdict.broken):
            return None
        function = self.about.get("function")
        if function and name == "many-targets" and broken.quantity == "intercept":
            if capabilities.pools_the_targets(probe.problem, answer["coef"], answer["intercept"]):
                return "it takes one mean of all the targets, as code for one target does"
        elif name == "per-column" or (function and name in ("list", "frame")):
            return "the answer to a benign problem is wrong, so it is taken not to be offered"
        return None

    def _unsupported_together(self, problem: Problem) -> str | None:
        """The error on a benign problem that mixes the same capabilities, if there is one."""
        names = capabilities.needed_by(problem) - self._given - {"zero-penalty", "refit"}
        if not names & capabilities.UNPROMISED:
            return None
        wide = "wide" in problem.regimes
        key = (names, wide, problem.intercept, problem.X.dtype, problem.y.dtype)
        label = " + ".join([*sorted(names), *sorted(problem.regimes & {"wide", "no-intercept"})])
        if key not in self._probed:
            base = capabilities.benign(wide=True) if wide else self._benign
            reply = self._probe(replace(base, intercept=problem.intercept), names, problem).reply
            self._probed[key] = "error" not in reply
            if "error" in reply:
                self.untested[label] = str(reply["error"])
        return None if self._probed[key] else self.untested[label]

    def _ask(self, problem: Problem) -> Attempt:
        prepare = partial(self.judge.prepare, problem, self._usual) if self._usual else None
        start = time.monotonic()
        reply = checked(self.connection.ask(problem.request(), self.timeout * _crowding(), prepare))
        if reply.get("blame") != "hang":
            self._slowest = max(self._slowest, time.monotonic() - start)
        attempt = Attempt(problem, reply)
        if "error" not in reply:
            try:
                p, k = problem.X.shape[1], problem.Y.shape[1]
                if self.by_target is None and 1 != k != p != 1:
                    self.by_target = np.shape(reply.get("coef", ())) == (k, p)
                attempt.answer = read_answer(problem, reply, by_target=bool(self.by_target))
            except (TypeError, ValueError) as error:
                reply.update(error=f"the result cannot be read: {error}", blame="crash")
        return attempt

    def _assess(self, attempt: Attempt) -> Attempt:
        if attempt.reply.get("blame") == "hang":
            # The verdict is in, so further hangs need not cost as much.
            self.timeout = min(self.timeout, max(1.0, 20 * self._slowest))
            self._hangs_when_large |= "large" in attempt.problem.regimes
        attempt.ordinary = not self.needs(attempt.problem)
        return assess(attempt, self.judge, always_warns=self._always_warns)

    def _merely_slow(self, problem: Problem) -> bool:
        """After a large problem ran out of time: is the solver slow on half of it too?"""
        while "large" in problem.regimes and not self._hangs_when_large:
            rows, columns = (slice((size + 1) // 2) for size in problem.X.shape)
            half = Problem(problem.X[rows, columns], problem.Y[rows, 0], 1.0)
            problem = self._pin(half) or half
            start = time.monotonic()
            reply = self.connection.ask(problem.request(), self.timeout * _crowding() / 8)
            if reply.get("blame") not in FATAL:
                return time.monotonic() - start > SLOW_SECONDS
        return False

    def attempt(self, problem: Problem) -> Attempt:
        attempt = self._ask(problem)
        if attempt.reply.get("blame") == "hang" and self._merely_slow(problem):
            self.untested["large"] = f"too slow: {attempt.reply['error']}"
            attempt.status = "not tested"
            return attempt
        self._assess(attempt)
        went_wrong = attempt.status != "passed" and attempt.reply.get("blame") not in FATAL
        if went_wrong and (reason := self._unsupported_together(problem)):
            attempt.excuse("not tested", reason)
        return attempt
