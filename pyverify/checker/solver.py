"""The solver under test: its description, its model, and its trial on any one problem."""

import os
import time
from dataclasses import replace
from functools import partial

import numpy as np

from pyverify.errors import InputError
from pyverify.models import conventions

from .answers import Answer
from .connection import START_SECONDS, Connection
from .judge import Judge, read_answer
from .models import ALL, MODELS, PARAMETERS, find_model
from .models.model import Model
from .problem import Problem
from .protocol import Description, Message, NotAvailableError, Reply, as_numbers, as_text
from .regimes import regimes_of
from .settings import Settings
from .trials import Trial

# A solver that takes this long on a problem may well need the time limit for one twice the size.
SLOW_SECONDS = 0.05
# A run is seldom suspended more often than this, but a solver that hangs at random times out more.
MOST_LONE_TIMEOUTS = 2
CORES = os.cpu_count() or 1


class OutOfTime(BaseException):
    """The run's time limit has come. It is no Exception, so that Hypothesis lets it through."""


def _crowding() -> float:
    """How many times slower than usual a process now runs; a busy machine is not a hang."""
    load = os.getloadavg()[0] if hasattr(os, "getloadavg") else 0
    return min(max(load / CORES, 1), 10)


def benign(columns: int = 3, *, wide: bool = False) -> Problem:
    """Its rows, columns and targets all differ in number, so that no broadcast passes by luck."""
    n, p = (4, 7) if wide else (2 * columns + 5, columns)
    data = np.random.default_rng(1).integers(-5, 10, (n, p + 1)).astype(float)
    return Problem(data[:, :p].copy(), data[:, p].copy(), 2.0)


def _checked_fixed(given: Message) -> Message:
    fixed: Message = {key: given[key] for key in ("lam", "intercept") if key in given}
    if not isinstance(fixed.get("intercept", True), bool):
        raise InputError(f"the intercept option must be true or false, not {fixed['intercept']!r}")
    if "lam" not in fixed:
        return fixed
    lam = np.array(fixed["lam"]).squeeze()
    if lam.dtype.kind not in "iuf" or lam.ndim > 1 or not (np.isfinite(lam) & (lam >= 0)).all():
        raise InputError(f"λ must be a number ≥ 0 or a list of them, not {fixed['lam']!r}")
    return {**fixed, "lam": lam.astype(float) if lam.ndim else float(lam)}


class Solver:
    def __init__(self, connection: Connection, settings: Settings) -> None:
        self.connection, self.settings = connection, settings
        self.timeout, self.deadline = settings.timeout, settings.deadline
        patience = min(START_SECONDS, max(self.deadline - time.monotonic(), 1))
        greeting = connection.ask(settings.greeting, patience)
        self.description = about = Description.read(greeting)
        self.fixed = _checked_fixed(settings.options if about.fixed is None else about.fixed)
        # Whether it gives a row of coefficients for each target; None until an answer shows it.
        self.by_target: bool | None = None
        self._slowest, self._hangs_when_large = 0.0, False
        self.lone_timeouts = 0  # fits that ran out of time, and answered when asked again
        self._hangs_in: list[frozenset[str]] = []  # the regimes of those that did not
        # A program may describe its parameters, such as its kernel, once for all fits.
        self._stated = {name: greeting[name] for name in PARAMETERS if name in greeting}
        self._usual: Answer | None = None

        named = settings.model or (find_model(about.model) if about.model else None)
        unpenalised = settings.penalty == "none" or not about.penalised
        model = named or MODELS["least-squares" if unpenalised else "ridge"]
        if unpenalised or not model.penalised:
            self.fixed["lam"] = 0.0
        standard = replace(
            settings.standard,
            convention=settings.standard.convention or conventions.parse(about.convention),
            minimum_norm=settings.standard.minimum_norm or about.minimum_norm,
        )
        self.judge = Judge(model, standard, self._answer)
        self.first = self._meet(model_is_named=named is not None)

    @property
    def model(self) -> Model:
        return self.judge.model

    @property
    def share(self) -> float:
        """Of the pairs and mixtures of regimes that a run tries."""
        return self.model.share * self.description.share

    def _meet(self, *, model_is_named: bool) -> Trial:
        """Learn from one benign fit what the description does not say."""
        given, (rows, columns) = self.fixed.get("lam", 0), self.description.least
        self.benign = benign(max(3, np.size(given), columns, rows // 2))
        reply, answer = self._ask(self.pose(self.benign) or self.benign)
        if np.ndim(given) and reply.error:
            self.fixed["lam"] = given[None, :]  # not one λ per column, so one per target
            self.benign = benign(np.size(given) + 1)
            reply, answer = self._ask(self.pose(self.benign) or self.benign)
        lasting = {k: value for k, value in answer.parameters.items() if PARAMETERS[k].lasting}
        self.judge = replace(self.judge, lasting=lasting)
        if not model_is_named:
            shown = next((model for model in ALL if model.recognises(answer)), self.model)
            self.judge = replace(self.judge, model=shown)
        if "intercept" not in self.description.takes and "intercept" not in self.fixed:
            self.fixed["intercept"] = self.model.has_intercept(answer)
        problem = self.pose(self.benign) or self.benign
        self._usual = answer
        # The sets of regimes in which its warnings are routine, and so excuse nothing that is easy.
        self.warns_in: list[frozenset[str]] = [] if reply.warning is None else [frozenset()]
        self._usual_regimes = regimes_of(problem)
        return self._assessed(problem, reply, answer)

    def pose(self, problem: Problem) -> Problem | None:
        """The model's problem, with what the user's options fix; None if there is none."""
        changes = dict(self.fixed)
        lam = changes.get("lam", 0)
        if np.ndim(lam) == 1:
            if problem.X.shape[1] < len(lam) or problem.y.shape[1:] == lam.shape:
                return None
            changes["X"] = problem.X[:, : len(lam)]
        elif np.ndim(lam) == 2 and problem.y.shape[1:] != (lam.size,):
            first = problem.y.reshape(len(problem.y), -1)[:, 0]
            changes["y"] = np.column_stack([np.roll(first, j) for j in range(lam.size)])
        if columns := self.description.columns:
            if problem.X.shape[1] < columns:
                return None
            if problem.X.shape[1] > columns:
                changes["X"] = problem.X[:, :columns]
        if changes.get("intercept") is problem.intercept:
            del changes["intercept"]
        given = replace(problem, **changes) if changes else problem
        return self.model.pose(given.in_single_precision() if self.settings.float32 else given)

    def needs(self, problem: Problem) -> frozenset[str]:
        """The problem's regimes, less those that every problem of this solver is in."""
        return regimes_of(problem) - self._usual_regimes

    def trial(self, problem: Problem, *, tighten: bool = False) -> Trial:
        """With `tighten`, the solver's own tolerance is set as low as it will go."""
        reply, answer = self._ask(problem, tighten=tighten)
        if reply.blame == "hang":
            if tighten or self._merely_slow(problem):
                excuse = f"too slow: {reply.error}"
                return Trial(
                    problem, reply, answer, self.needs(problem), [], [], "not tested", excuse
                )
            # The verdict is in, so further hangs need not cost as much.
            self.timeout = min(self.timeout, max(1.0, 20 * self._slowest))
            self._hangs_when_large |= not problem.small
        return self._assessed(problem, reply, answer)

    def _assessed(self, problem: Problem, reply: Reply, answer: Answer) -> Trial:
        if reply.error is None and not any(name in answer for name in self.model.sufficient):
            wanted = " or ".join(self.model.sufficient)
            reply = replace(reply, error=f"the result holds no {wanted}", blame="crash")
        trial = Trial(problem, reply, answer, self.needs(problem))
        self.assess(trial)
        return trial

    def assess(self, trial: Trial) -> None:
        routinely = any(regimes <= trial.needs for regimes in self.warns_in)
        trial.assess(self.judge, warns_routinely=routinely)

    def _answer(self, problem: Problem) -> Answer | None:
        reply, answer = self._ask(problem)
        return answer if reply.error is None else None

    def _send(self, request: Message, timeout: float, problem: Problem | None = None) -> Reply:
        start, usual = time.monotonic(), self._usual
        timeout = min(timeout * _crowding(), self.deadline - start)
        if timeout <= 0:
            raise OutOfTime
        meanwhile = partial(self.judge.prepare, problem, usual) if problem and usual else None
        reply = Reply.read({**self._stated, **self.connection.ask(request, timeout, meanwhile)})
        if reply.blame != "hang":
            self._slowest = max(self._slowest, time.monotonic() - start)
        elif time.monotonic() >= self.deadline:
            raise OutOfTime
        return reply

    def _ask(self, problem: Problem, *, tighten: bool = False) -> tuple[Reply, Answer]:
        p, k = problem.X.shape[1], problem.Y.shape[1]
        if self.by_target is None and p == k > 1:
            # A square answer cannot show which way round it is, so ask with a column more.
            self._ask(problem.part(columns=np.arange(p + 1) % p))
        request = {**problem.request(), **({"tighten": True} if tighten else {})}
        reply = self._send(request, self.timeout, problem)
        if reply.blame == "hang" and not tighten:
            reply = self._ask_again(problem) or reply
        if reply.error is not None:
            return reply, Answer()
        try:
            if self.by_target is None and 1 != k != p != 1:
                self.by_target = as_numbers(reply.entries.get("coef", [])).shape == (k, p)
            return reply, read_answer(problem, reply, by_target=bool(self.by_target))
        except InputError:
            raise
        except NotAvailableError as error:
            return replace(reply, error=str(error), blame="breakdown"), Answer()
        except ValueError as error:
            message = as_text(f"the result cannot be read: {error}")
            return replace(reply, error=message, blame="crash"), Answer()

    def _ask_again(self, problem: Problem) -> Reply | None:
        """After a time-out, since the clock also runs while the job or its machine is suspended."""
        regimes = regimes_of(problem)
        confirmed = any(known <= regimes for known in self._hangs_in)
        if confirmed or self.lone_timeouts >= MOST_LONE_TIMEOUTS:
            return None
        reply = self._send(problem.request(), self.timeout)
        if reply.blame == "hang":
            self._hangs_in.append(regimes)
        else:
            self.lone_timeouts += 1
        return reply

    def _merely_slow(self, problem: Problem) -> bool:
        """After a large problem ran out of time: is the solver slow on half of it too?"""
        while not problem.small and not self._hangs_when_large:
            rows, columns = (slice((size + 1) // 2) for size in problem.X.shape)
            half = Problem(problem.X[rows, columns], problem.Y[rows, 0], 1.0)
            problem, start = self.pose(half) or half, time.monotonic()
            if not self._send(problem.request(), self.timeout / 8).fatal:
                return time.monotonic() - start > SLOW_SECONDS
        return False
